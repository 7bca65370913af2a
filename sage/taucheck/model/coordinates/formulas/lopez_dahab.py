"""López–Dahab coordinates (X, Y, Z), with x = X/Z and y = Y/Z². A normalised point is an affine one."""

from taucheck.model.coordinates.formulas import Coefficients, Coordinates, Pair, one
from taucheck.model.runtime import Element


def scale(C: Coefficients, P: Coordinates, inverse: Element) -> Coordinates:
    """P normalised, given the inverse of Z."""
    X, Y, _ = P
    return X * inverse, Y * inverse**2, one(X)


def neg(C: Coefficients, P: Coordinates) -> Coordinates:
    X, Y, Z = P
    return X, X * Z + Y, Z


def frobenius(C: Coefficients, P: Coordinates) -> Coordinates:
    X, Y, Z = P
    return X**2, Y**2, Z**2


def double(C: Coefficients, P: Coordinates) -> Coordinates:
    """López and Dahab (1998), with the names of Negre and Robert (2013), Table 6."""
    X, Y, Z = P
    SX, SZ, SY = X**2, Z**2, Y**2
    TX, TZ = SX**2, SZ**2
    U = C.b * TZ
    X1 = TX + U
    Z1 = SX * SZ
    Y1 = U * Z1 + X1 * (C.a * Z1 + SY + U)
    return X1, Y1, Z1


def add(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """The chord law over the common denominator Z1·Z2·(A1 + A2)²."""
    (X1, Y1, Z1), (X2, Y2, Z2) = P, Q
    A1, A2 = X1 * Z2, X2 * Z1
    B1, B2 = A1**2, A2**2
    D = B1 + B2
    E1, E2 = Y1 * Z2**2, Y2 * Z1**2
    G = (A1 + A2) * (E1 + E2)
    Z3 = Z1 * Z2 * D
    X3 = A1 * (E2 + B2) + A2 * (E1 + B1)
    Y3 = (A1 * G + E1 * D) * D + (G + Z3) * X3
    return X3, Y3, Z3


def add_mixed(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """Q is affine. Aranha et al. (2012), section 3.2, for any a. Lazily, X3 and Y3 are reduced once."""
    (X1, Y1, Z1), (X2, Y2, _) = P, Q
    A = Y1 + Y2 * Z1**2
    B = X1 + X2 * Z1
    C_ = B * Z1
    Z3 = C_**2
    D = X2 * Z3
    E = A * C_
    X3 = E + (A**2 + C_ * B**2) + C.a * Z3
    Y3 = (D + X3) * (E + Z3) + (Y2 + X2) * Z3**2
    return X3, Y3, Z3


def add_mixed_fong(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """Q is affine. Fong et al. (2003), appendix."""
    (X1, Y1, Z1), (X2, Y2, _) = P, Q
    SZ = Z1**2
    A = Y2 * SZ + Y1
    B = X2 * Z1 + X1
    C_ = Z1 * B
    D = B**2 * (C_ + C.a * SZ)
    Z3 = C_**2
    E = A * C_
    X3 = A**2 + D + E
    F = X3 + X2 * Z3
    G = (X2 + Y2) * Z3**2
    Y3 = (E + Z3) * F + G
    return X3, Y3, Z3


def add_mixed_negre_robert(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """Q is affine. Negre and Robert (2013), Table 6, for any a. AB+CD: G, Y3. AB,AC: E·X2, E·X3."""
    (X1, Y1, Z1), (X2, Y2, _) = P, Q
    SZ = Z1**2
    A = Y2 * SZ + Y1
    B = X2 * Z1 + X1
    C_ = Z1 * B
    D = B**2 * (C_ + C.a * SZ)
    E = A * C_
    Z3 = C_**2
    X3 = A**2 + D + E
    F = E + Z3
    G = X2 * E + Y2 * Z3
    Y3 = X3 * F + Z3 * G
    return X3, Y3, Z3


def add_affine(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """Both are affine: `add_mixed` with Z1 = 1."""
    (X1, Y1, _), (X2, Y2, _) = P, Q
    A = Y1 + Y2
    B = X1 + X2
    Z3 = B**2
    D = X2 * Z3
    E = A * B
    X3 = E + A**2 + B * Z3 + C.a * Z3
    Y3 = (D + X3) * (E + Z3) + (Y2 + X2) * Z3**2
    return X3, Y3, Z3


def add_sub(C: Coefficients, P: Coordinates, Q: Coordinates) -> Pair:
    """P + Q and P − Q, for an affine P. Yu and Xu (2021), equation 5."""
    (XP, YP, _), (XQ, YQ, ZQ) = P, Q
    A = ZQ**2 * YP + YQ
    B = ZQ * XP + XQ
    C_ = ZQ * B
    Z = C_**2
    D, E, F = Z * XP, XP + YP, A * C_
    X = A**2 + C_ * (A + B**2 + C.a * C_)
    Y = (D + X) * (F + Z) + Z**2 * E
    XZ = XQ * ZQ
    G = XZ * C_
    H = XZ**2 + G
    return (X, Y, Z), (X + H, Y + H * (G + F + Z) + (D + X) * G, Z)


def add_sub_affine(C: Coefficients, P: Coordinates, Q: Coordinates) -> Pair:
    """Both are affine: `add_sub` with ZQ = 1."""
    (XP, YP, _), (XQ, YQ, _) = P, Q
    A = YP + YQ
    B = XP + XQ
    Z = B**2
    D, E, F = Z * XP, XP + YP, A * B
    X = A**2 + B * (A + Z + C.a * B)
    Y = (D + X) * (F + Z) + Z**2 * E
    G = XQ * B
    H = XQ**2 + G
    return (X, Y, Z), (X + H, Y + H * (G + F + Z) + (D + X) * G, Z)


def mu_tau_bar(C: Coefficients, P: Coordinates) -> Coordinates:
    """μτ̄P = P − μτP on a Koblitz curve. Yu and Xu (2021), Theorem 4, corrected for a = 0."""
    X, Y, Z = P
    return _mu_tau_bar(C, (X + Z) ** 2, Y, X * Z)


def mu_tau_bar_affine(C: Coefficients, P: Coordinates) -> Coordinates:
    X, Y, _ = P
    return _mu_tau_bar(C, (X + 1) ** 2, Y, X)


def neg_mu_tau_bar(C: Coefficients, P: Coordinates) -> Coordinates:
    """−μτ̄P, which saves the multiplication that a negation costs."""
    X, Y, Z = P
    return _neg_mu_tau_bar(C, (X + Z) ** 2, Y, X * Z)


def neg_mu_tau_bar_affine(C: Coefficients, P: Coordinates) -> Coordinates:
    X, Y, _ = P
    return _neg_mu_tau_bar(C, (X + 1) ** 2, Y, X)


def _mu_tau_bar(C: Coefficients, X1: Element, Y: Element, Z1: Element) -> Coordinates:
    Y1 = Y * (Y + X1 + Z1)
    return X1, Y1 if C.a == 1 else Y1 + Z1**2, Z1


def _neg_mu_tau_bar(C: Coefficients, X1: Element, Y: Element, Z1: Element) -> Coordinates:
    Y1 = (Y + X1) * (Y + Z1)
    return X1, Y1 if C.a == 1 else Y1 + Z1**2, Z1
