"""Arithmetic modulo the order n, and the recoding that libbec's constant-time multiplication uses."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from taucheck.model.runtime import ZZ, PolynomialRing
from taucheck.model.structures import Curve, Refused
from taucheck.spec.catalogue import Choice

_s = PolynomialRing(ZZ, "s").gen()
ALPHA = {
    1: _s**0,
    3: _s - 3,
    5: _s - 1,
    7: _s + 1,
    9: 2 * _s - 3,
    11: 2 * _s - 1,
    13: 2 * _s + 1,
    15: 1 - 3 * _s,
}
"""The element of least norm in each odd class modulo s⁵, where s = μτ."""
_MINIMAL = _s**2 - _s + 2


def reduce(C: Curve, k: int) -> int:
    return k % C.n


def add(C: Curve, a: int, b: int) -> int:
    return (a + b) % C.n


def mul(C: Curve, a: int, b: int) -> int:
    return a * b % C.n


def inv(C: Curve, a: int) -> int:
    return int(ZZ(a).inverse_mod(C.n))


def admit_residues(C: Curve, *values: int) -> None:
    if any(value >= C.n for value in values):
        raise Refused("a residue is not below n")


def admit_units(C: Curve, *values: int) -> None:
    if not all(0 < value < C.n for value in values):
        raise Refused("a value is outside 1..n-1")


def carrying_values(C: Curve) -> list[int]:
    """Residues whose sums and products carry across every word, or land next to n or to a power of 2."""
    B = 2 ** (64 * C.field.params.words)
    values = [1, 2, C.n - 1, C.n - 2, C.n // 2, C.n // 2 + 1, 2 ** (C.n.bit_length() - 1) - 1]
    values += [B, -B, pow(B, -1, C.n), -pow(B, -1, C.n)]  # 1 and −1 on either side of Montgomery's form
    return [value % C.n for value in (*values, 2**64 - 1, (B - 1) // (2**64 + 1) >> 8)]


def carrying_pairs(C: Curve) -> Iterator[tuple[int, int]]:
    yield from product(carrying_values(C), repeat=2)
    for a in filter(None, carrying_values(C)):
        yield from ((a, target * inv(C, a) % C.n) for target in (1, C.n - 1))


def hard_inverses(C: Curve) -> Iterator[tuple[int]]:
    """Also powers of 2 and their neighbours, which make long runs of one kind of division step."""
    powers = (2**e + offset for e in (61, 62, 63, 124, C.n.bit_length() - 2) for offset in (-1, 0, 1))
    for a in (*carrying_values(C), *(sign * power % C.n for power in powers for sign in (1, -1))):
        yield (a,)
        yield (inv(C, a) if a else 0,)


def multiples_of_n(C: Curve) -> Iterator[tuple[int]]:
    for shift in range(8 * C.field.params.bytes - C.n.bit_length() + 1):
        yield from (((C.n << shift) + offset,) for offset in (-1, 0, 1))


def length(m: int) -> int:
    """How many digits `recode` gives."""
    return 2 * (((m + 2) // 4 + 2) // 2)


@cache
def _delta(C: Curve) -> tuple[int, int]:
    """(τ^m − 1)/(τ − 1) as d0 + d1·s."""
    d0, d1 = (((C.mu * _s) ** C.m - 1) // (C.mu * _s - 1) % _MINIMAL).padded_list(2)
    return int(d0), int(d1)


def alpha(u: int) -> tuple[int, int]:
    """α(u) as a0 + a1·s, for a digit of either sign."""
    a0, a1 = ALPHA[abs(u)].padded_list(2)
    return (int(a0), int(a1)) if u > 0 else (-int(a0), -int(a1))


def recode(C: Curve, k: int) -> list[int]:
    """Odd digits u_i, as many for every k, with the sum of α(u_i)·τ^(4i) equal to k modulo δ."""
    return expand(C, *remainder(C, k))


def remainder(C: Curve, k: int) -> tuple[int, int]:
    """An odd r0 + r1·s that is k modulo δ, of norm about 2n at most."""
    d0, d1 = _delta(C)
    q0, q1 = k * (d0 + d1) // C.n, (C.n - 2 * k * d1) // (2 * C.n)  # k/δ is k(d0 + d1 − d1·s)/n
    q0 += (q0 + k + 1) % 2
    return k - q0 * d0 + 2 * q1 * d1, -q0 * d1 - q1 * (d0 + d1)


def expand(C: Curve, r0: int, r1: int) -> list[int]:
    """The digits of such a remainder."""
    digits = []
    for _ in range(length(C.m) - 1):
        digits.append((r0 + 6 * r1) % 32 - 16)  # s is 6 modulo s⁵
        a0, a1 = alpha(digits[-1])
        r0, r1 = (a0 - r0 - 6 * (r1 - a1)) // 16, (3 * (r0 - a0) + 2 * (r1 - a1)) // 16  # 1/s⁴ = (3s − 1)/16
    return [*digits, (r0 + 6 * r1 + 16) % 32 - 16]


def _value(C: Curve, digits: tuple[int, ...]) -> int:
    d0, d1 = _delta(C)
    s = -d0 * inv(C, d1) % C.n  # Z[s]/δ is Z/n
    return sum((a0 + a1 * s) * pow(s, 4 * i, C.n) for i, (a0, a1) in enumerate(map(alpha, digits))) % C.n


def judge_recoding(
    C: Curve, args: tuple[int], results: tuple[tuple[int, ...]], _: Choice | None
) -> str | None:
    (k,), (digits,) = args, results
    if len(digits) != length(C.m) or any(abs(u) not in ALPHA for u in digits):
        return f"the digits are not {length(C.m)} odd numbers from -15 to 15"
    return None if _value(C, digits) == k % C.n else "the digits do not sum to k modulo δ"
