"""Montgomery's ladder on abscissas (X, Z), with x = X/Z and infinity (1, 0) (López and Dahab 1999).

Throughout, P is affine and P2 − P1 = ±P. The doubling, the addition and the steps have no exceptional input.
"""

from taucheck.model.coordinates.formulas import Coefficients, Coordinates, Pair


def double(C: Coefficients, P2: Coordinates) -> Coordinates:
    X2, Z2 = P2
    U, V = X2**2, Z2**2
    return U**2 + C.b * V**2, U * V


def add(C: Coefficients, P1: Coordinates, P2: Coordinates, P: Coordinates) -> Coordinates:
    (X1, Z1), (X2, Z2), x = P1, P2, P[0]
    A, B = X1 * Z2, X2 * Z1
    Z3 = (A + B) ** 2
    return x * Z3 + A * B, Z3


def step(C: Coefficients, P1: Coordinates, P2: Coordinates, P: Coordinates) -> Pair:
    """P1 + P2 and 2·P2."""
    return add(C, P1, P2, P), double(C, P2)


def step_negre_robert(C: Coefficients, P1: Coordinates, P2: Coordinates, P: Coordinates) -> Pair:
    """Negre and Robert (2013), Table 7. U and X3 are AB + CD; the products by X1, and by Z1, are AB, AC."""
    (X1, Z1), (X2, Z2), x = P1, P2, P[0]
    U = X1 * Z2 + X2 * Z1
    Z3 = U**2
    X3 = x * Z3 + (X1 * X2) * (Z1 * Z2)
    return (X3, Z3), double(C, P2)


def recover(C: Coefficients, P1: Coordinates, P2: Coordinates, P: Coordinates) -> Coordinates:
    """P1 in affine coordinates, where P2 = P1 + P."""
    (X1, Z1), (X2, Z2), (x, y, Z) = P1, P2, P
    Z12, xZ2 = Z1 * Z2, x * Z2
    inverse = 1 / (x * Z12)
    x1 = X1 * xZ2 * inverse
    y1 = (x + x1) * ((X1 + x * Z1) * (X2 + xZ2) + (x**2 + y) * Z12) * inverse + y
    return x1, y1, Z
