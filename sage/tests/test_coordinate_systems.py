"""Every coordinate system gives Sage's group law, exceptional inputs included."""

import itertools

import pytest

from taucheck.model.coordinates.lift import lift, project
from taucheck.model.coordinates.systems import LADDER_STEPS, System, ladder_recover
from taucheck.model.coordinates.tables import TABLES
from taucheck.model.definitions.point import frobenius
from taucheck.model.structures import Refused, curve

CURVES = ["sect163k1", "sect233k1", "sect163r1", "sect163r2"]
SYSTEMS = [
    (name, c) for name, t in TABLES.items() for c in CURVES if t.where in (None, *curve(c).params.traits)
]


def points(C):
    """O, T, a point of order 4 if there is one, and points whose sums and differences are O or T."""
    order_four = [C.lift(C.field.one)] if C.h == 4 else []
    return [C.O, C.T, C.G, -C.G, C.G + C.T, C.T - C.G, 2 * C.G, *order_four]


def scaled(S, P):
    """P with a denominator other than 1, if the system has such."""
    z, kind = S.C.field.z**77 + 1, S.table.kind
    if kind == "kim_kim":
        X, Y, Z = lift("ld", S.C, P, z)
        return X, Y, Z, Z**2
    return lift(kind, S.C, P, z) if S.table.scale else S.from_point(P)


@pytest.mark.parametrize(("name", "which"), SYSTEMS)
def test_group_law(name, which):
    S = System(name, C := curve(which))
    forms = [(P, scaled(S, P), S.from_point(P)) for P in points(C)]
    assert S.normalise_all([p for _, p, _ in forms]) == [p1 for _, _, p1 in forms]
    for P, p, p1 in forms:
        assert S.to_point(S.double(p)) == P + P
        assert S.to_point(S.neg(p)) == S.to_point(S.neg_affine(p1)) == -P
    for (P, p, p1), (Q, q, q1) in itertools.product(forms, repeat=2):
        pairs = S.add_sub(p1, q), S.add_sub_affine(p1, q1)
        sums = S.add(p, q), S.add_mixed(p, q1), S.add_affine(p1, q1), *(pair[0] for pair in pairs)
        assert S.normalise_all(sums) == [S.from_point(P + Q)] * 5
        assert S.normalise_all([pair[1] for pair in pairs]) == [S.from_point(P - Q)] * 2


@pytest.mark.parametrize(("name", "which"), [(n, c) for n, c in SYSTEMS if curve(c).params.koblitz])
def test_endomorphisms(name, which):
    S = System(name, C := curve(which))
    for P in points(C):
        p, p1 = scaled(S, P), S.from_point(P)
        assert S.to_point(S.frobenius(p)) == S.to_point(S.frobenius_affine(p1)) == frobenius(C, P)
        for signs in [1], [-1], [1, -1, -1, 1], [-1, -1, 1]:
            chain = itertools.accumulate(signs, lambda Q, s: s * (Q - C.mu * frobenius(C, Q)), initial=P)
            expected = list(chain)[1:]
            assert [S.to_point(R) for R in S.mu_tau_bar_chain(p, signs)] == expected
            assert [S.to_point(R) for R in S.mu_tau_bar_chain(p1, signs, normalised=True)] == expected


@pytest.mark.parametrize("form", LADDER_STEPS)
@pytest.mark.parametrize("which", CURVES)
def test_ladder(form, which):
    C = curve(which)
    for P, k in itertools.product(points(C)[1:], range(6)):
        P1, P2 = (lift("xz", C, Q, C.field.z) for Q in (k * P, (k + 1) * P))
        assert ladder_recover(C, P1, P2, tuple(P)) == k * P
        R1, R2 = LADDER_STEPS[form](C, P1, P2, tuple(P))
        assert ladder_recover(C, R1, R2, tuple(P)) == (2 * k + 1) * P


@pytest.mark.parametrize("kind", ["ld", "lambda", "lambda_affine", "mu4"])
def test_only_the_coordinates_of_a_point_are_accepted(kind):
    C = curve("sect233k1")
    for P in points(C):
        if raw := lift(kind, C, P, C.field.z):
            assert project(kind, C, raw) == P
            with pytest.raises(Refused):
                project(kind, C, (raw[0] + C.field.z**9, raw[1] + C.field.z**5, *raw[2:]))
            with pytest.raises(Refused):
                project(kind, C, (C.field.zero,) * len(raw))
