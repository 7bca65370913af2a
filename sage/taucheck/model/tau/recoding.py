"""Expansions ρ = Σ α_(u_i)·τ^i, as the lists of the u_i, least significant first.

spec/tau-adic.md derives the bounds on length and precision.

>>> tnaf(1, (9, 0))
[1, 0, 0, -1, 0, 1]
"""

from collections.abc import Sequence

from taucheck.model.tau import ring
from taucheck.model.tau.digits import DigitSet, signed
from taucheck.model.tau.ring import Pair

WORD_BITS = 64


def evaluate(mu: int, digits: Sequence[int], alpha: DigitSet, spacing: int = 1) -> Pair:
    """Σ α_(u_i)·τ^(spacing·i)."""
    radix, r = ring.tau_power(mu, spacing), (0, 0)
    for u in reversed(digits):
        (r0, r1), (g, h) = ring.multiply(mu, r, radix), signed(alpha, u)
        r = r0 + g, r1 + h
    return r


def mods(t: int, w: int) -> int:
    """The residue of t modulo 2^w that lies in −2^(w−1) … 2^(w−1) − 1."""
    half = 1 << (w - 1)
    return (t + half) % (1 << w) - half


def step(mu: int, r: Pair, digit: Pair) -> Pair:
    """(r − digit)/τ."""
    return ring.divide_by_tau(mu, (r[0] - digit[0], r[1] - digit[1]))


def tnaf(mu: int, r: Pair) -> list[int]:
    """Solinas's τNAF: digits 0 and ±1, no two neighbours both nonzero."""
    digits = []
    while r != (0, 0):
        u = 2 - (r[0] - 2 * r[1]) % 4 if r[0] % 2 else 0
        digits.append(u)
        r = step(mu, r, (u, 0))
    return digits


def wtnaf(mu: int, r: Pair, w: int, alpha: DigitSet) -> list[int]:
    """The window τNAF: at most one nonzero digit in any w. If N(r) < 2^(m−1), at most m + w digits."""
    digits = []
    while r != (0, 0):
        u = mods(ring.residue(mu, r, w), w) if r[0] % 2 else 0
        digits.append(u)
        r = step(mu, r, signed(alpha, u))
    return digits


def precision(bits: int) -> int:
    """The words that hold a step's coordinates, with their signs, while |r| < 2^(bits/2) + 39."""
    return (max(bits, 0) + 6) // (2 * WORD_BITS) + 1


def wtnaf_branchfree(mu: int, r: Pair, m: int, w: int, alpha: DigitSet) -> list[int]:
    """The same digits, as Aranha et al. compute them. Needs N(r) < 2^(m−1).

    One look-up by the residue replaces the tests of parity and sign. Each step halves the norm, so the
    position alone says how many words are still needed.
    """
    digit = [mods(t, w) * (t % 2) for t in range(1 << w)]
    value = [signed(alpha, u) for u in digit]
    digits = []
    for i in range(m + w):
        bits = WORD_BITS * precision(m - i)
        r = mods(r[0], bits), mods(r[1], bits)
        t = ring.residue(mu, r, w)
        digits.append(digit[t])
        r = step(mu, r, value[t])
    while digits and not digits[-1]:
        digits.pop()
    return digits


def regular_length(m: int, w: int) -> int:
    """⌈(m + 3)/(w − 1)⌉ + 1."""
    return (m + w + 1) // (w - 1) + 1


def regular(mu: int, r: Pair, m: int, w: int, alpha: DigitSet) -> list[int]:
    """A fixed number of odd digits, to the radix τ^(w−1), whose value is r or r + δ.

    Needs w ≥ 3 and N(r) < 3n/5.
    """
    if r[0] % 2 == 0:
        d0, d1 = ring.delta(mu, m)  # δ is odd, as its norm is
        r = r[0] + d0, r[1] + d1
    digits = []
    for _ in range(regular_length(m, w) - 1):
        u = ring.residue(mu, r, w) - (1 << (w - 1))  # r − α_u ≡ 2^(w−1), so the quotient is odd again
        digits.append(u)
        r = step(mu, r, signed(alpha, u))
        for _ in range(w - 2):
            r = ring.divide_by_tau(mu, r)
    # What is left is ±1, ±τ̄ or ±τ̄², and is itself a digit.
    return [*digits, mods(ring.residue(mu, r, w), w)]
