"""Digit sets: for each odd u below 2^(w−1), an α_u ≡ u (mod τ^w) of norm below 2^w, with α_1 = 1.

>>> by_rounding(1, 4)
{1: (1, 0), 3: (-3, 1), 5: (-1, 1), 7: (1, 1)}
"""

from functools import cache
from math import isqrt
from typing import TypeAlias

from taucheck.model.tau import ring
from taucheck.model.tau.ring import Pair
from taucheck.model.tau.schemes import Scheme, Term, scheme

DigitSet: TypeAlias = dict[int, Pair]


def odd(w: int) -> range:
    """I_w."""
    return range(1, 1 << (w - 1), 2)


def signed(alpha: DigitSet, u: int) -> Pair:
    """α_u for any digit: α_0 = 0 and α_(−u) = −α_u."""
    g, h = alpha[abs(u)] if u else (0, 0)
    return (g, h) if u > 0 else (-g, -h)


def by_rounding(mu: int, w: int) -> DigitSet:
    """Solinas's α_u = u mod τ^w, the remainder of least norm. Here u/τ^w = u·τ̄^w/2^w."""
    power = ring.tau_power(mu, w)
    c0, c1 = (c << (ring.FRACTION_BITS - w) for c in ring.conjugate(mu, power))
    alpha = {}
    for u in odd(w):
        p0, p1 = ring.multiply(mu, ring.round_off(mu, (u * c0, u * c1)), power)
        alpha[u] = u - p0, -p1
    return alpha


def plane_search(mu: int, w: int) -> dict[int, list[Pair]]:
    """R_i, every element of the class i with norm below 2^w (Yu and Xu, Algorithm 2)."""
    R: dict[int, list[Pair]] = {i: [] for i in odd(w)}
    g_max, h_max = isqrt((4 << w) // 3), isqrt(1 << w)
    for g in range(-g_max | 1, g_max + 1, 2):
        for h in range(-h_max, h_max + 1):
            i = ring.residue(mu, (g, h * mu), w)
            if i in R and g * g + g * h + 2 * h * h < 1 << w:
                R[i].append((g, h * mu))
    return R


def of_rows(mu: int, rows: Scheme) -> DigitSet:
    """The digits that a scheme computes: its rows run in Z[τ], from P = 1."""
    alpha = {1: (1, 0)}

    def value(term: Term) -> Pair:
        r = signed(alpha, term.sign * term.u)
        for _ in range(term.power):
            r = ring.multiply(mu, (0, mu), r)
        return r

    for u, A, B in rows:
        if B is None:
            alpha[u] = ring.multiply(mu, (1, -mu), value(A))
        else:
            (a0, a1), (b0, b1) = value(A), value(B)
            alpha[u] = a0 + b0, a1 + b1
    return dict(sorted(alpha.items()))


@cache
def of_scheme(mu: int, name: str, w: int) -> DigitSet:
    return of_rows(mu, scheme(name, w))
