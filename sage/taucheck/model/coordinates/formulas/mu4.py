"""The μ₄ normal form of a Koblitz curve: X0² + X2² = X1·X3 + a·X0·X2 and X1² + X3² = X0·X2.

X2 plays the part of Z. The formulas are those of Yu and Xu (2021), sections 2.2 and 3, where Uij = Xi·Yj.
"""

from taucheck.model.coordinates.formulas import Coefficients, Coordinates, Pair, one
from taucheck.model.runtime import Element


def from_affine(C: Coefficients, P: Coordinates) -> Coordinates:
    x, y, Z = P
    X0 = x**2
    return X0, X0 + y, Z, X0 + y + x


def to_affine(C: Coefficients, P: Coordinates) -> Coordinates:
    """P is normalised."""
    X0, X1, X2, X3 = P
    return X1 + X3, X0 + X1, X2


def scale(C: Coefficients, P: Coordinates, inverse: Element) -> Coordinates:
    """P normalised, given the inverse of X2."""
    X0, X1, _, X3 = P
    return X0 * inverse, X1 * inverse, one(X0), X3 * inverse


def neg(C: Coefficients, P: Coordinates) -> Coordinates:
    X0, X1, X2, X3 = P
    return X0, X3, X2, X1


def frobenius(C: Coefficients, P: Coordinates) -> Coordinates:
    X0, X1, X2, X3 = P
    return X0**2, X1**2, X2**2, X3**2


def frobenius_affine(C: Coefficients, P: Coordinates) -> Coordinates:
    X0, X1, X2, X3 = P
    return X0**2, X1**2, X2, X3**2


def mu_tau_bar(C: Coefficients, P: Coordinates) -> Coordinates:
    """μτ̄P = P − μτP. Equation 4."""
    X0, X1, X2, X3 = P
    S02, S13 = (X0 + X2) ** 2, (X1 + X3) ** 2
    R1 = (X0 + X1) * (X2 + X3) + (S02 if C.a == 1 else S02 + S13)
    return S02, R1, S13, (X0 + X2) * (X1 + X3) + R1


def double(C: Coefficients, P: Coordinates) -> Coordinates:
    """τ(μτ̄P) is 2μP."""
    R = frobenius(C, mu_tau_bar(C, P))
    return R if C.a == 1 else neg(C, R)


def add(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """The second law, as Lemmas 1 and 2 compute it."""
    (X0, X1, X2, X3), (Y0, Y1, Y2, Y3) = P, Q
    return _second_law(C, X0 * Y0, X1 * Y1, X2 * Y2, X3 * Y3, _h(C, P, Q))


def add_mixed(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """Q is affine."""
    (X0, X1, X2, X3), (Y0, Y1, _, Y3) = P, Q
    return _second_law(C, X0 * Y0, X1 * Y1, X2, X3 * Y3, _h(C, P, Q))


def add_affine(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """Both are affine."""
    (X0, X1, _, X3), (Y0, Y1, _, Y3) = P, Q
    return _second_law(C, X0 * Y0, X1 * Y1, 1, X3 * Y3, _h(C, P, Q))


def add_first_law(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    (X0, X1, X2, X3), (Y0, Y1, Y2, Y3) = P, Q
    U02, U20, U13, U31, H = X0 * Y2, X2 * Y0, X1 * Y3, X3 * Y1, _h(C, P, Q)
    R1 = U02 * (U31 + H) + U20 * (U13 + H)
    return (U13 + U31) ** 2, R1, (U02 + U20) ** 2, (U02 + U20) * (U13 + U31) + R1


def add_sub(C: Coefficients, P: Coordinates, Q: Coordinates) -> Pair:
    """P + Q and P − Q, for an affine P. Equations 2 and 3."""
    return _add_sub(C, P, Q, P[0] * Q[2], Q[2])


def add_sub_affine(C: Coefficients, P: Coordinates, Q: Coordinates) -> Pair:
    """Both are affine."""
    return _add_sub(C, P, Q, P[0], 1)


def _h(C: Coefficients, P: Coordinates, Q: Coordinates) -> Element:
    """aH, where H = (X1 + X3)(Y1 + Y3)."""
    return (P[1] + P[3]) * (Q[1] + Q[3]) if C.a == 1 else 0


def _second_law(
    C: Coefficients, U00: Element, U11: Element, U22: Element, U33: Element, H: Element
) -> Coordinates:
    R1 = U00 * (U11 + H) + U22 * (U33 + H)
    return (U00 + U22) ** 2, R1, (U11 + U33) ** 2, (U00 + U22) * (U11 + U33) + R1


def _add_sub(C: Coefficients, P: Coordinates, Q: Coordinates, U02: Element, U22: Element) -> Pair:
    (X0, X1, _, X3), (Y0, Y1, _, Y3) = P, Q
    U11, U33, U20, H = X1 * Y1, X3 * Y3, Y0, _h(C, P, Q)
    total = _second_law(C, X0 * Y0, U11, U22, U33, H)
    D1 = U02 * (U33 + H) + U20 * (U11 + H)
    return total, (total[2], D1, (U02 + U20) ** 2, (U02 + U20) * (U11 + U33) + D1)
