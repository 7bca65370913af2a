"""Affine coordinates (x, y, 1): the chord and tangent law."""

from taucheck.model.coordinates.formulas import Coefficients, Coordinates
from taucheck.model.runtime import Element


def neg(C: Coefficients, P: Coordinates) -> Coordinates:
    x, y, Z = P
    return x, x + y, Z


def frobenius(C: Coefficients, P: Coordinates) -> Coordinates:
    x, y, Z = P
    return x**2, y**2, Z


def double(C: Coefficients, P: Coordinates) -> Coordinates:
    x1, y1, Z = P
    lam = x1 + y1 / x1
    x3 = lam**2 + lam + C.a
    y3 = x1**2 + lam * x3 + x3
    return x3, y3, Z


def add(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    return add_inverted(C, P, Q, 1 / (P[0] + Q[0]))


def add_inverted(C: Coefficients, P: Coordinates, Q: Coordinates, inverse: Element) -> Coordinates:
    """P + Q, given the inverse of x1 + x2, so that several additions can share an inversion."""
    (x1, y1, Z), (x2, y2, _) = P, Q
    lam = (y1 + y2) * inverse
    x3 = lam**2 + lam + x1 + x2 + C.a
    y3 = lam * (x1 + x3) + x3 + y1
    return x3, y3, Z
