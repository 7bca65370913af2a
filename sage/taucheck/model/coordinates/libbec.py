"""The formulas of libbec that `formulas` lacks or groups otherwise, under their C names less `bec_`.

`replay` follows the C through these, a field operation at a time. In impl/src/formulas.h a λ-affine point is
(x, λ) and an affine one is (x, y). In impl/src/affine.c a third element is 1 for infinity, and else 0.
"""

from typing import Protocol

from taucheck.model.coordinates.formulas import (
    Coefficients,
    Coordinates,
    Pair,
    lambda_projective,
    lopez_dahab,
    one,
)
from taucheck.model.runtime import Element


class Context(Coefficients, Protocol):
    """The curve with its cofactor, and the linear maps of its field."""

    h: int

    def trace(self, c: Element) -> int: ...
    def halftrace(self, c: Element) -> Element: ...
    def sqrt(self, c: Element) -> Element: ...


def formula_lopez_dahab_add_mixed_negre_robert_ab_ac(
    C: Context, P: Coordinates, Q: Coordinates
) -> Coordinates:
    """Y3 is regrouped, so that E·X2 and E·X3 share their factor."""
    (X1, Y1, Z1), (X2, Y2, _) = P, Q
    X3, _, Z3 = lopez_dahab.add_mixed_negre_robert(C, P, Q)
    E = (Y2 * Z1**2 + Y1) * (Z1 * (X2 * Z1 + X1))
    return X3, E * X3 + Z3 * (X3 + E * X2 + Y2 * Z3), Z3


lambda_add = lambda_projective.add


def lambda_add_mixed(C: Context, P: Coordinates, Q: Coordinates) -> Coordinates:
    return lambda_projective.add_mixed(C, P, (*Q, one(Q[0])))


def lambda_double(C: Context, P: Coordinates, a: Element) -> Coordinates:
    return lambda_projective.double(C, P)


def lambda_from_affine(C: Context, P: Coordinates) -> Coordinates:
    x, y = P
    return x**2, x**2 + y, x


def lambda_to_affine(C: Context, P: Coordinates, inverse: Element) -> Coordinates:
    X, L, _ = P
    x = X * inverse
    return x, x * ((X + L) * inverse)


def ladder_step(C: Context, P: Coordinates, Q: Coordinates, x: Element, c: Element) -> Pair:
    """2P and P + Q, where x is the abscissa of Q − P and c⁴ = b."""
    (XP, ZP), (XQ, ZQ) = P, Q
    A, B = XP * ZQ, XQ * ZP
    Z = (A + B) ** 2
    return (((XP + c * ZP) ** 2) ** 2, (XP * ZP) ** 2), (x * Z + A * B, Z)


def ladder_recover(C: Context, P: Coordinates, Q: Coordinates, D: Coordinates) -> Coordinates:
    """P in λ-coordinates, from the abscissas of P and Q, and D = Q − P."""
    (XP, ZP), (XQ, ZQ), (x, y) = P, Q, D
    U, V = XP + x * ZP, XQ + x * ZQ
    W = U * V + (x**2 + y) * (ZP * ZQ)
    X, Z = x * ZQ * ZP * XP, x * ZQ * ZP * ZP
    Y = U * W + y * Z
    return X**2, X**2 + Y * Z, X * Z


def affine_from_slope(C: Context, P: Coordinates, Q: Coordinates, slope: Element, a: Element) -> Coordinates:
    t = slope**2 + slope + a + Q[0]
    x = t + P[0]
    return x, t * slope + x + P[1]


def affine_neg(C: Context, P: Coordinates) -> Coordinates:
    x, y, infinity = P
    return x, x + y, infinity


def affine_frobenius(C: Context, P: Coordinates) -> Coordinates:
    x, y, infinity = P
    return x**2, y**2, infinity


def affine_add(C: Context, P: Coordinates, Q: Coordinates) -> Coordinates:
    if P[2] or Q[2]:
        return P if Q[2] else Q
    rise, run = P[1] + Q[1], P[0] + Q[0]
    if not rise and not run:
        rise, run = P[0] ** 2 + P[1], P[0]
    if not run:
        return run, run, one(run)
    return *affine_from_slope(C, P, Q, rise / run, C.a), P[2]


def affine_double(C: Context, P: Coordinates) -> Coordinates:
    return affine_add(C, P, P)


def affine_halve(C: Context, P: Coordinates) -> Coordinates:
    """Of the two halves, the one in the subgroup."""

    def half(u: Element, v: Element) -> tuple[Element, Element]:
        lam = C.halftrace(u + C.a)
        return u * lam + u + v, lam

    u, v, infinity = P
    if infinity:
        return P
    xx, lam = half(u, v)
    x = C.sqrt(xx)
    y = x * lam + xx
    if C.trace(x) if C.h == 2 else not (C.trace(x) or C.trace(half(x, y)[0])):
        return x, y, infinity
    x = C.sqrt(xx + u)
    return x, x * (lam + 1) + (xx + u), infinity
