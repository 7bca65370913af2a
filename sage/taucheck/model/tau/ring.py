"""Z[τ], where τ² = μτ − 2. The pair (r0, r1) of integers stands for r0 + r1·τ.

>>> norm(-1, delta(-1, 5)), s_lucas(1, 8), s_hensel(1, 8)
(11, 166, 166)
"""

from functools import cache
from typing import TypeAlias

from taucheck.model.structures import Curve, Refused

Pair: TypeAlias = tuple[int, int]

FRACTION_BITS = 16
"""`round_off` reads its coordinates as multiples of 2^−16."""


def norm(mu: int, r: Pair) -> int:
    r0, r1 = r
    return r0 * r0 + mu * r0 * r1 + 2 * r1 * r1


def conjugate(mu: int, r: Pair) -> Pair:
    """τ̄ = μ − τ."""
    r0, r1 = r
    return r0 + mu * r1, -r1


def multiply(mu: int, a: Pair, b: Pair) -> Pair:
    (a0, a1), (b0, b1) = a, b
    return a0 * b0 - 2 * a1 * b1, a0 * b1 + a1 * b0 + mu * a1 * b1


def divide_by_tau(mu: int, r: Pair) -> Pair:
    """Exact when r0 is even, since 2 = τ(μ − τ)."""
    r0, r1 = r
    return r1 + mu * (r0 // 2), -(r0 // 2)


def lucas(mu: int, k: int) -> Pair:
    """(U_(k−1), U_k), where U_0 = 0, U_1 = 1 and U_(k+1) = μU_k − 2U_(k−1). Needs k ≥ 1."""
    previous, U = 0, 1
    for _ in range(k - 1):
        previous, U = U, mu * U - 2 * previous
    return previous, U


def tau_power(mu: int, k: int) -> Pair:
    """τ^k = U_k·τ − 2U_(k−1)."""
    previous, U = lucas(mu, k)
    return (-2 * previous, U) if k else (1, 0)


@cache
def delta(mu: int, m: int) -> Pair:
    """δ = (τ^m − 1)/(τ − 1) = 1 + τ + … + τ^(m−1). Its norm is n, and it annihilates the subgroup."""
    d0, d1 = 0, 0
    for _ in range(m):
        d0, d1 = 1 - 2 * d1, d0 + mu * d1
    return d0, d1


@cache
def s_lucas(mu: int, w: int) -> int:
    """s_w, the image of τ in Z[τ]/τ^w = Z/2^w. There τ^w = 0, so s_w = 2U_(w−1)/U_w."""
    previous, U = lucas(mu, w)
    return 2 * previous * pow(U, -1, 1 << w) % (1 << w)


def s_hensel(mu: int, w: int) -> int:
    """s_w as the even root of s² − μs + 2, lifted a bit at a time: the derivative 2s − μ is odd."""
    s = 0
    for i in range(1, w):
        s += (s * s - mu * s + 2) & (1 << i)
    return s


def residue(mu: int, r: Pair, w: int) -> int:
    """The u in 0 … 2^w − 1 with r ≡ u (mod τ^w)."""
    return (r[0] + r[1] * s_lucas(mu, w)) % (1 << w)


def round_off(mu: int, l: Pair) -> Pair:
    """An element of Z[τ] nearest to λ = l/2^16, by Solinas's case analysis. N(λ − q) ≤ 4/7."""
    one = 1 << FRACTION_BITS
    f0, f1 = ((li + one // 2) >> FRACTION_BITS for li in l)
    eta0, eta1 = l[0] - f0 * one, l[1] - f1 * one
    # In this square the candidates are 0, ±1 and ±μτ. N(η) − N(η − 1) = towards_one − 1, and so on.
    towards_one = 2 * eta0 + mu * eta1
    towards_tau = eta0 + 4 * mu * eta1
    one_over_tau = towards_one - towards_tau
    h0, h1 = 0, 0
    if towards_one >= one:
        h0, h1 = (0, mu) if one_over_tau < -one else (1, 0)
    elif towards_one < -one:
        h0, h1 = (0, -mu) if one_over_tau >= one else (-1, 0)
    elif towards_tau >= 2 * one:
        h1 = mu
    elif towards_tau < -2 * one:
        h1 = -mu
    return f0 + h0, f1 + h1


def scalar_bits(C: Curve) -> int:
    """The longest scalar that every target must answer."""
    return 8 * C.field.params.bytes


@cache
def _reciprocal(C: Curve) -> Pair:
    """1/δ = δ̄/n, each coordinate rounded down to L + 16 binary places."""
    s0, s1 = conjugate(C.mu, delta(C.mu, C.m))
    places = scalar_bits(C) + FRACTION_BITS
    return (s0 << places) // C.n, (s1 << places) // C.n


def partial_reduce(C: Curve, k: int) -> Pair:
    """A ρ ≡ k (mod δ) with N(ρ) < 3n/5, without a division.

    Each coordinate of λ is less than 2^−15 below that of k/δ, so |ρ/δ| < √(4/7) + 2^−14.
    """
    L = scalar_bits(C)
    if k >> L:
        raise Refused("the scalar is longer than the field's byte length")
    g0, g1 = _reciprocal(C)
    q = round_off(C.mu, (k * g0 >> L, k * g1 >> L))
    p0, p1 = multiply(C.mu, q, delta(C.mu, C.m))
    return k - p0, -p1


@cache
def eigenvalue(C: Curve) -> int:
    """The integer as which τ acts on the subgroup: the root of δ = d0 + d1·τ modulo n."""
    d0, d1 = delta(C.mu, C.m)
    return -d0 * pow(d1, -1, C.n) % C.n
