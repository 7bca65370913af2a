"""Kim–Kim coordinates (X, Y, Z, T) for a = 1: López–Dahab coordinates that keep T = Z².

The doubling and the mixed addition are those of Negre and Robert (2013), section 4.1.1.
"""

from taucheck.model.coordinates.formulas import Coefficients, Coordinates, lopez_dahab
from taucheck.model.runtime import Element


def from_affine(C: Coefficients, P: Coordinates) -> Coordinates:
    x, y, Z = P
    return x, y, Z, Z


def to_affine(C: Coefficients, P: Coordinates) -> Coordinates:
    """P is normalised."""
    x, y, Z, _ = P
    return x, y, Z


def scale(C: Coefficients, P: Coordinates, inverse: Element) -> Coordinates:
    """P normalised, given the inverse of Z."""
    return from_affine(C, lopez_dahab.scale(C, P[:3], inverse))


def neg(C: Coefficients, P: Coordinates) -> Coordinates:
    X, Y, Z, T = P
    return X, X * Z + Y, Z, T


def frobenius(C: Coefficients, P: Coordinates) -> Coordinates:
    X, Y, _, T = P
    return X**2, Y**2, T, T**2


def double(C: Coefficients, P: Coordinates) -> Coordinates:
    """b·T², b·T1 is AB, AC, and Y1 is AB + CD."""
    X, Y, _, T = P
    A, B = X**2, Y**2
    Z1 = T * A
    T1 = Z1**2
    X1 = A**2 + C.b * T**2
    Y1 = B * (B + X1 + Z1) + C.b * T1 + T1
    return X1, Y1, Z1, T1


def add(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """The López–Dahab addition: Kim and Kim's own is mixed."""
    X3, Y3, Z3 = lopez_dahab.add(C, P[:3], Q[:3])
    return X3, Y3, Z3, Z3**2


def add_mixed(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """Q is affine. C·(B + C), C·A² is AB, AC, and Y3 is AB + CD."""
    (X1, Y1, Z1, T1), (X2, Y2, _, _) = P, Q
    A = X1 + X2 * Z1
    B = Y1 + Y2 * T1
    C_ = A * Z1
    D = C_ * (B + C_)
    Z3 = C_**2
    T3 = Z3**2
    X3 = B**2 + C_ * A**2 + D
    Y3 = (X3 + X2 * Z3) * D + (X2 + Y2) * T3
    return X3, Y3, Z3, T3
