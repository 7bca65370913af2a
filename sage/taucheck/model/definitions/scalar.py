"""Arithmetic modulo the order n, and what makes a recoding of the constant-time multiplication right."""

from collections.abc import Iterator
from itertools import product

from taucheck.model.libbec import tau
from taucheck.model.runtime import ZZ
from taucheck.model.structures import Curve, Refused
from taucheck.spec.catalogue import Choice


def reduce(C: Curve, k: int) -> int:
    return k % C.n


def add(C: Curve, a: int, b: int) -> int:
    return (a + b) % C.n


def mul(C: Curve, a: int, b: int) -> int:
    return a * b % C.n


def mul_wide(C: Curve, a: int, b: int) -> int:
    return a * b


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
    return 2 * tau.steps(m, 2)


def recode(C: Curve, k: int) -> list[int]:
    """Odd digits u_i, as many for every k, with the sum of α(u_i)·τ^(4i) equal to k modulo δ."""
    return tau.tau_recode(C, length(C.m), k % tau.norm_of_delta(C) if k >> 8 * C.field.params.bytes else k)


def _sums_to(C: Curve, digits: tuple[int, ...], k: int) -> bool:
    """δ divides r exactly if its norm divides both coordinates of r times its conjugate."""
    r0 = r1 = 0
    for u in reversed(digits):
        a0, a1 = tau.ALPHA[u]
        r0, r1 = 2 * r0 + 6 * r1 + a0, -3 * r0 - r1 + a1  # s⁴ = 2 − 3s
    (d0, d1), r0, norm = tau.delta(C), r0 - k, tau.norm_of_delta(C)
    return (r0 * (d0 + d1) + 2 * r1 * d1) % norm == 0 == (r1 * d0 - r0 * d1) % norm


def judge_recoding(
    C: Curve, args: tuple[int], results: tuple[tuple[int, ...]], _: Choice | None
) -> str | None:
    (k,), (digits,) = args, results
    if len(digits) != length(C.m) or any(u not in tau.ALPHA for u in digits):
        return f"the digits are not {length(C.m)} odd numbers from -15 to 15"
    return None if _sums_to(C, digits, k) else "the digits do not sum to k modulo δ"
