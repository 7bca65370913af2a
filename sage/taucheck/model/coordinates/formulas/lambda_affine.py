"""λ-affine coordinates (x, λ, 1), with λ = x + y/x (Oliveira et al. 2014)."""

from taucheck.model.coordinates.formulas import Coefficients, Coordinates


def from_affine(C: Coefficients, P: Coordinates) -> Coordinates:
    x, y, Z = P
    return x, x + y / x, Z


def to_affine(C: Coefficients, P: Coordinates) -> Coordinates:
    x, lam, Z = P
    return x, x * (lam + x), Z


def neg(C: Coefficients, P: Coordinates) -> Coordinates:
    x, lam, Z = P
    return x, lam + 1, Z


def frobenius(C: Coefficients, P: Coordinates) -> Coordinates:
    x, lam, Z = P
    return x**2, lam**2, Z


def double(C: Coefficients, P: Coordinates) -> Coordinates:
    x, lam, Z = P
    S = lam**2
    x3 = S + lam + C.a
    return x3, x**2 / x3 + S + C.a + 1, Z


def add(C: Coefficients, P: Coordinates, Q: Coordinates) -> Coordinates:
    """Yu and Xu (2021), appendix C."""
    (xP, lamP, Z), (xQ, lamQ, _) = P, Q
    x3 = xP * xQ * (lamP + lamQ) / (xP + xQ) ** 2
    return x3, xQ * (x3 + xP) ** 2 / (x3 * xP) + lamP + 1, Z


def mu_tau_bar(C: Coefficients, P: Coordinates) -> Coordinates:
    """μτ̄P = P − μτP on a Koblitz curve. Yu and Xu (2021), appendix C.1."""
    x, lam, Z = P
    S = x**2
    return (S + 1) / x, S / (S + 1) + lam, Z
