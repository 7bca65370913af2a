"""impl/src/affine.c: the group law on affine points, halving, and membership of the subgroup.

A point is (x, y, infinity). The last is 1 for the point at infinity, whose x and y are 0, and otherwise 0.
"""

from taucheck.model.libbec.formulas import Coordinates, Element, affine_from_slope
from taucheck.model.libbec.loops import fe_inv, ladder_loop
from taucheck.model.structures import Curve


def fourth_root_b(C: Curve) -> Element:
    return C.b.sqrt().sqrt()


def half_abscissa_squared(C: Curve, P: Coordinates) -> tuple[Element, Element]:
    """(u, v) is twice a point exactly if λ² + λ = u + a has a root, which is then the half's x + y/x.

    The half has x² = v + u(λ + 1), and the other root gives the other half.
    """
    lam = C.field.halftrace(P[0] + C.a)
    return P[0] * lam + P[0] + P[1], lam


def killed_by_n(C: Curve, P: Coordinates) -> bool:
    """nP = O, by the ladder, which takes any point but the one of order 2."""
    nP, _ = ladder_loop(C.n, C.n.bit_length(), P[0], fourth_root_b(C))
    return not nP[1] and bool(P[0])


def affine_in_subgroup(C: Curve, P: Coordinates) -> bool:
    """The subgroup is 2E for cofactor 2, where Tr(a) = 1, and 4E for cofactor 4, where Tr(a) = 0."""
    if C.h == 2:
        return bool(P[2] or C.field.trace(P[0]))
    if C.h != 4:
        return bool(P[2] or killed_by_n(C, P))
    xx, _ = half_abscissa_squared(C, P)
    return bool(P[2] or not (C.field.trace(P[0]) or C.field.trace(xx)))


def affine_neg(C: Curve, P: Coordinates) -> Coordinates:
    return P[0], P[0] + P[1], P[2]


def affine_add(C: Curve, P: Coordinates, Q: Coordinates) -> Coordinates:
    rise, run = P[1] + Q[1], P[0] + Q[0]
    tangent = P[0] ** 2 + P[1]  # the tangent's slope is (x² + y)/x
    if not rise and not run:
        rise, run = tangent, P[0]
    total = (*affine_from_slope(P, Q, rise * fe_inv(run), C.a), P[2])
    if not run:  # a vertical line
        total = run, run, run + 1
    if P[2]:
        total = Q
    return P if Q[2] else total


def affine_double(C: Curve, P: Coordinates) -> Coordinates:
    return affine_add(C, P, P)


def affine_frobenius(C: Curve, P: Coordinates) -> Coordinates:
    return P[0] ** 2, P[1] ** 2, P[2]


def affine_halve(C: Curve, P: Coordinates) -> Coordinates:
    """The two halves differ by the point of order 2, so exactly one is in the subgroup."""
    xx, lam = half_abscissa_squared(C, P)
    halves = []
    for _ in range(2):
        x = xx.sqrt()
        halves.append((x, x * lam + xx, P[2]))
        xx, lam = xx + P[0], lam + 1
    half = halves[0] if affine_in_subgroup(C, halves[0]) else halves[1]
    return P if P[2] else half
