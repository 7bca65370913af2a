"""λ-projective coordinates (X, L, Z), with x = X/Z and λ = L/Z. A normalised point is a λ-affine one.

The doubling and the additions are those of Oliveira et al. (2014); the equations are Yu and Xu's (2021). A
chained point (X, L, Z, W) has X·W² = Z², which makes the next μτ̄ cheaper.
"""

from taucheck.model.coordinates.formulas import Coefficients, Coordinates, Pair, one
from taucheck.model.runtime import Element


def scale(C: Coefficients, P: Coordinates, inverse: Element) -> Coordinates:
    """P normalised, given the inverse of Z."""
    X, L, _ = P
    return X * inverse, L * inverse, one(X)


def neg(C: Coefficients, P: Coordinates) -> Coordinates:
    X, L, Z = P
    return X, L + Z, Z


def frobenius(C: Coefficients, P: Coordinates) -> Coordinates:
    X, L, Z = P
    return X**2, L**2, Z**2


def double(C: Coefficients, P: Coordinates) -> Coordinates:
    X, L, Z = P
    LZ, SZ = L * Z, Z**2
    T = L**2 + LZ + C.a * SZ
    X3 = T**2
    Z3 = T * SZ
    return X3, (X * Z) ** 2 + X3 + T * LZ + Z3, Z3


def add(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    (XP, LP, ZP), (XQ, LQ, ZQ) = P, Q
    A = LP * ZQ + LQ * ZP
    U, V = XP * ZQ, XQ * ZP
    B = (U + V) ** 2
    AV, ABZ = A * V, A * B * ZQ
    return A * U * AV, (AV + B) ** 2 + ABZ * (LP + ZP), ABZ * ZP


def add_mixed(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """Q is affine."""
    (XP, LP, ZP), (xQ, lamQ, _) = P, Q
    A = LP + lamQ * ZP
    V = xQ * ZP
    B = (XP + V) ** 2
    AV, AB = A * V, A * B
    return A * XP * AV, (AV + B) ** 2 + AB * (LP + ZP), AB * ZP


def add_affine(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """Both are affine."""
    (xP, lamP, _), (xQ, lamQ, _) = P, Q
    A = lamP + lamQ
    B = (xP + xQ) ** 2
    AV, AB = A * xQ, A * B
    return A * xP * AV, (AV + B) ** 2 + AB * (lamP + 1), AB


def add_sub(C: Coefficients, P: Coordinates, Q: Coordinates) -> Pair:
    """P + Q and P − Q, for an affine P. Equation 6."""
    (xP, lamP, _), (XQ, LQ, ZQ) = P, Q
    A = lamP * ZQ + LQ
    B = (xP * ZQ + XQ) ** 2
    C_ = XQ * ZQ
    D = xP * C_
    X = A**2 * D
    Z = B * A * ZQ
    L = (A * XQ + B) ** 2 + Z * (lamP + 1)
    SZ = ZQ**2
    BZ = B * SZ
    return (X, L, Z), (X + D * SZ, L + C_**2 + BZ * (lamP + 1), Z + BZ)


def add_sub_affine(C: Coefficients, P: Coordinates, Q: Coordinates) -> Pair:
    """Both are affine: `add_sub` with ZQ = 1."""
    (xP, lamP, _), (xQ, lamQ, _) = P, Q
    A = lamP + lamQ
    B = (xP + xQ) ** 2
    D = xP * xQ
    X = A**2 * D
    Z = B * A
    L = (A * xQ + B) ** 2 + Z * (lamP + 1)
    return (X, L, Z), (X + D, L + xQ**2 + B * (lamP + 1), Z + B)


def mu_tau_bar(C: Coefficients, P: Coordinates) -> Coordinates:
    """μτ̄P = P − μτP on a Koblitz curve, chained. Equation 7."""
    X, L, Z = P
    alpha = X * Z
    SX = X**2
    A1 = SX + Z**2
    return A1**2, alpha * SX + X * L * A1, A1 * alpha, alpha


def mu_tau_bar_chained(C: Coefficients, P: Coordinates) -> Coordinates:
    """μτ̄P, chained, for a chained P. Equation 8 (W = α) and equation 9 (W is the Z before P's)."""
    X, L, Z, W = P
    A = X + W**2
    return A**2, X * Z + L * A, Z * A, Z


def mu_tau_bar_affine(C: Coefficients, P: Coordinates) -> Coordinates:
    """μτ̄P, chained, for an affine P: the first half of equation 10."""
    return _mu_tau_bar_affine(C, P, P[0] ** 2)


def mu_tau_bar_twice_affine(C: Coefficients, P: Coordinates) -> Pair:
    """μτ̄P and (μτ̄)²P, both chained, for an affine P. Equation 10."""
    x, lam, _ = P
    beta = x**2
    X1, _, Z1, _ = first = _mu_tau_bar_affine(C, P, beta)
    A2 = X1 + beta
    Z2 = A2 * Z1
    return first, (A2**2, Z2 * lam + x, Z2, Z1)


def add_mu_tau(C: Coefficients, P: Coordinates) -> Coordinates:
    """P + μτP = ((x⁴ + x² + 1)/(x³ + x), λ + x⁶/(x⁶ + 1)), at the cost of Trost and Xu (2016)."""
    X, L, Z = P
    alpha = X * Z
    SX = X**2
    A1 = SX + Z**2
    B = (A1 + alpha) ** 2
    W = B * A1
    return B**2, alpha * SX * SX**2 + X * W * L, W * alpha


def add_sub_mu_tau_affine(C: Coefficients, P: Coordinates) -> Pair:
    """P + μτP and P − μτP, for an affine P: `add_mu_tau` and equation 7 with Z = 1, and no product twice."""
    x, lam, _ = P
    SX = x**2
    A1 = SX + 1
    B = (A1 + x) ** 2
    cube = x * SX
    Z1, Z2 = A1 * x, B * A1 * x
    return (B**2, cube * SX**2 + Z2 * lam, Z2), (A1**2, cube + Z1 * lam, Z1)


def _mu_tau_bar_affine(C: Coefficients, P: Coordinates, beta: Element) -> Coordinates:
    x, lam, _ = P
    Z1 = x * beta + x
    return beta**2 + 1, (lam + 1) * Z1 + x, Z1, x
