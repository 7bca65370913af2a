"""impl/src/formulas.h, line for line: straight-line code over any ring of characteristic 2.

Each function has exactly the C's products (`*`) and squares (`**2`), in the C's order, and takes the C's
arguments less the result. A point is a tuple. In λ-coordinates (Oliveira et al. 2013) it is (X, L, Z) with
x = X/Z and x + y/x = L/Z, or (x, λ) for Z = 1. These cannot hold the point with x = 0. In the (x, s)
coordinates of Pornin (2022) it is (X, S, Z) with x = X/Z and x² + y = S/Z², or (Z, S) for X = 1.
"""

from typing import Any, TypeAlias

Element: TypeAlias = Any
Coordinates: TypeAlias = tuple[Element, ...]


def xs_add_mixed_a0(P: Coordinates, Q: Coordinates) -> Coordinates:
    """P + Q for Q = (Z, S), if a = 0 and b = 1: 6M + 2S. P − Q is not the point with x = 0."""
    V = P[0] * P[2]
    ZZ = P[2] * Q[0]
    U = P[1] * Q[1]
    XX = P[0] ** 2
    V = V + P[1]
    t = Q[0] + Q[1]
    V = V * t
    ZZ = ZZ**2
    Z = U + V
    X = ZZ + XX
    return X, XX * U + ZZ * V, Z


def xs_add_mixed_a1(P: Coordinates, Q: Coordinates) -> Coordinates:
    """The same for a = 1: 7M + 2S."""
    V = P[0] * P[2]
    ZZ = P[2] * Q[0]
    U = P[1] * Q[1]
    XX = P[0] ** 2
    E = V * Q[0]
    V = V + P[1]
    t = Q[0] + Q[1]
    V = V * t
    ZZ = ZZ**2
    U = U + E
    V = V + E
    Z = U + V
    X = ZZ + XX
    return X, XX * U + ZZ * V, Z


def xs_to_lambda(P: Coordinates) -> Coordinates:
    """P in λ-coordinates, for P with x ≠ 0."""
    Z = P[0] * P[2]
    return P[0] ** 2, P[1], Z


def lambda_add_mixed(P: Coordinates, Q: Coordinates) -> Coordinates:
    """P + Q for Q = (x, λ): 8M + 2S. P and Q are finite, P is not ±Q, and P + Q has x ≠ 0."""
    A = Q[1] * P[2]
    t = Q[0] * P[2]
    A = A + P[1]
    B = P[0] + t
    B = B**2
    t = t * A
    u = P[0] * A
    A = A * B
    v = P[1] + P[2]
    B = B + t
    X = t * u
    Z = A * P[2]
    L = B**2 + A * v
    return X, L, Z


def lambda_add(P: Coordinates, Q: Coordinates) -> Coordinates:
    """P + Q: 11M + 2S. P and Q are finite, and P + Q has x ≠ 0.

    For P = −Q the result has Z = 0 and X ≠ 0, and for P = Q it is all zero.
    """
    A = P[1] * Q[2] + Q[1] * P[2]
    u, t = P[0] * Q[2], Q[0] * P[2]
    B = u + t
    B = B**2
    t, u = t * A, u * A
    A, u = A * Q[2], t * u
    A = A * B
    v = P[1] + P[2]
    B = B + t
    B = B**2
    Z, v = A * P[2], A * v
    return u, B + v, Z


def lambda_double(P: Coordinates, a: Element) -> Coordinates:
    """2P: 5M + 4S. P is finite and 2P has x ≠ 0."""
    LZ, XZ = P[1] * P[2], P[0] * P[2]
    T, ZZ = P[1] ** 2, P[2] ** 2
    t = a * ZZ
    T = T + LZ
    T = T + t
    X, XZ = T**2, XZ**2
    Z, t = T * ZZ, T * LZ
    t = t + XZ
    t = t + X
    return X, t + Z, Z


def lambda_from_affine(P: Coordinates) -> Coordinates:
    """The point P = (x, y) with x ≠ 0, in λ-coordinates."""
    x = P[0]
    xx = x**2
    return xx, xx + P[1], x


def lambda_to_affine(P: Coordinates, inverse: Element) -> Coordinates:
    """(x, y) of P, given the inverse of its Z."""
    t = P[0] + P[1]
    t, x = t * inverse, P[0] * inverse
    return x, x * t


def ladder_step(P: Coordinates, Q: Coordinates, x: Element, c: Element) -> tuple[Coordinates, Coordinates]:
    """Montgomery's step on abscissas (X, Z), as López and Dahab (1999) give it: (2P, P + Q), for 6M + 4S.

    x ≠ 0 is the abscissa of Q − P, and c⁴ = b. Infinity is (X, 0) with X ≠ 0.
    """
    A, B = P[0] * Q[1], Q[0] * P[1]
    C, D = P[0] * P[1], c * P[1]
    E = A + B
    D = D + P[0]
    ZQ, D = E**2, D**2
    E, A = x * ZQ, A * B
    ZP, XP = C**2, D**2
    return (XP, ZP), (E + A, ZQ)


def ladder_recover(P: Coordinates, Q: Coordinates, D: Coordinates) -> Coordinates:
    """P in λ-coordinates, from the abscissas (X, Z) of P and Q and from Q − P = D = (x, y) with x ≠ 0.

    The result has Z = 0 if P or Q is infinity, or if P has x = 0.
    """
    U, V = D[0] * P[1], D[0] * Q[1]
    ZZ, Z = P[1] * Q[1], V * P[1]
    U = U + P[0]
    V = V + Q[0]
    W = D[0] ** 2
    W = W + D[1]
    W = U * V + W * ZZ
    X, Z = Z * P[0], Z * P[1]
    Y = U * W + D[1] * Z  # P = (X/Z, Y/Z)
    Y, XZ = Y * Z, X * Z
    XX = X**2
    return XX, XX + Y, XZ


def affine_from_slope(P: Coordinates, Q: Coordinates, slope: Element, a: Element) -> Coordinates:
    """(x, y) of P + Q for affine points, given the slope of their chord, or of the tangent if P = Q."""
    x = slope**2
    x = x + slope
    x = x + a
    t = x + Q[0]
    x = t + P[0]
    t = t * slope
    t = t + x
    return x, t + P[1]
