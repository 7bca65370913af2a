"""spec/errata/*-formulas.md: each printed form fails, and each corrected one holds."""

import pytest

from taucheck.model.coordinates.formulas import kim_kim, ladder, lambda_projective, lopez_dahab, mu4
from taucheck.model.coordinates.lift import lift, project
from taucheck.model.definitions.point import frobenius
from taucheck.model.structures import Refused, curve

A0, A1, B163 = curve("sect233k1"), curve("sect163k1"), curve("sect163r2")


def raw(kind, C, P):
    return lift(kind, C, P, C.field.z**90 + C.field.z)


def unit(kind, C, P):
    return lift(kind, C, P, C.field.one)


def point(kind, C, coordinates):
    """None if they are not those of a point of the curve."""
    try:
        return project(kind, C, coordinates)
    except Refused:
        return None


def test_fong_negation():
    C, P = B163, B163.G
    X, Y, Z = raw("ld", C, P)
    assert point("ld", C, (X, X + Y, Z)) is None
    assert point("ld", C, lopez_dahab.neg(C, (X, Y, Z))) == -P


@pytest.mark.parametrize("add", [lopez_dahab.add_mixed, lopez_dahab.add_mixed_fong])
def test_exceptions_of_the_mixed_addition(add):
    C, G = A0, tuple(A0.G)
    assert add(C, raw("ld", C, C.G), G) == add(C, raw("ld", C, C.O), G) == (0, 0, 0)
    assert point("ld", C, add(C, raw("ld", C, -C.G), G)) == C.O


@pytest.mark.parametrize("C", [A0, A1])
def test_aranha_mixed_addition(C):
    (X1, Y1, Z1), (X2, Y2, _) = P, Q = raw("ld", C, 2 * C.G), tuple(C.G)
    A, B = Y1 + Y2 * Z1**2, X1 + X2 * Z1
    C_ = B * Z1
    Z3, E = C_**2, A * C_
    X3 = E + (A**2 + C_ * B**2)
    Y3 = (X2 * Z3 + X3) * (E + Z3) + (Y2 + X2) * Z3**2
    assert (point("ld", C, (X3, Y3, Z3)) == 3 * C.G) == (C.a == 0)
    assert point("ld", C, lopez_dahab.add_mixed(C, P, Q)) == 3 * C.G


def kim_kim_point(C, P):
    X, Y, Z = raw("ld", C, P)
    return X, Y, Z, Z**2


def test_kim_kim_doubling():
    C = B163
    X1, Y1, Z1, T1 = kim_kim.double(C, kim_kim_point(C, C.G))
    assert point("ld", C, (X1, Y1 + T1, Z1)) is None
    assert point("ld", C, (X1, Y1, Z1)) == 2 * C.G


def test_kim_kim_needs_a_to_be_one():
    C, P = A0, kim_kim_point(A0, 2 * A0.G)
    assert point("ld", C, kim_kim.double(C, P)[:3]) != 4 * C.G
    assert point("ld", C, kim_kim.add_mixed(C, P, (*C.G, 1))[:3]) != 3 * C.G


@pytest.mark.parametrize("C", [B163, A0])
def test_negre_robert_table_6(C):
    (X1, Y1, Z1), (X2, Y2, _) = P, Q = raw("ld", C, 2 * C.G), tuple(C.G)
    A, B = Y2 * Z1**2 + Y1, X2 * Z1 + X1
    C_ = Z1 * B
    D, E, Z3 = B**2 * (C_ + Z1**2), A * C_, C_**2
    F, G, X3 = E + Z3, X2 * E + Y2 * Z3, A**2 + D + E
    assert (point("ld", C, (X3, X3 * E + Z3 * G, Z3)) == -3 * C.G) == (C.a == 1)
    assert (point("ld", C, (X3, X3 * F + Z3 * G, Z3)) == 3 * C.G) == (C.a == 1)
    assert point("ld", C, lopez_dahab.add_mixed_negre_robert(C, P, Q)) == 3 * C.G


def test_negre_robert_table_7():
    C, G = B163, B163.G
    results = ladder.step_negre_robert(C, raw("xz", C, 2 * G), raw("xz", C, 3 * G), tuple(G))
    abscissas = [X / Z for X, Z in results]
    assert abscissas != [(4 * G)[0], (5 * G)[0]]
    assert abscissas == [(5 * G)[0], (6 * G)[0]]


@pytest.mark.parametrize("C", [A0, A1])
def test_yu_xu_theorem_4(C):
    X, Y, Z = P = raw("ld", C, C.G)
    a, image = C.a, C.G - C.mu * frobenius(C, C.G)
    X1, Z1 = (X + Z) ** 2, X * Z
    Y1 = (Y + (1 - a) * X1) * (Y + a * X1 + Z1) + (1 - a) * Z1**2
    assert point("ld", C, (X1, Y1, Z1)) == (image if a == 1 else -image)
    assert point("ld", C, lopez_dahab.mu_tau_bar(C, P)) == image
    assert point("ld", C, lopez_dahab.neg_mu_tau_bar(C, P)) == -image


@pytest.mark.parametrize("C", [A0, A1])
def test_exceptions_of_the_mu4_laws(C):
    G, zero = C.G, (0, 0, 0, 0)
    P, shifted, opposite = (raw("mu4", C, R) for R in (G, G + C.T, -G))
    assert mu4.add_first_law(C, P, P) == zero
    assert point("mu4", C, mu4.add(C, P, P)) == 2 * G
    assert mu4.add(C, P, shifted) == zero
    assert point("mu4", C, mu4.add_first_law(C, P, shifted)) == 2 * G + C.T
    assert mu4.add_sub(C, unit("mu4", C, G), opposite)[1] == zero
    assert point("mu4", C, mu4.add(C, P, mu4.neg(C, opposite))) == 2 * G


def test_the_map_back_from_mu4():
    C = A1
    assert mu4.to_affine(C, raw("mu4", C, C.O)) == (0, 0, 0)
    X, Y, Z = mu4.to_affine(C, raw("mu4", C, C.G))
    assert point("ld", C, (X, Y, Z)) is None
    assert C.point(X / Z, Y / Z) == C.G


def test_yu_xu_theorem_5():
    C, P = A1, unit("lambda", A1, A1.G)
    assert lambda_projective.add_sub(C, P, raw("lambda", C, C.T - C.G))[0][2] == 0
    assert lambda_projective.add_sub(C, P, raw("lambda", C, C.T + C.G))[1][2] == 0
    both = lambda_projective.add_sub(C, P, raw("lambda", C, 2 * C.G))
    assert [point("lambda", C, R) for R in both] == [3 * C.G, -C.G]
