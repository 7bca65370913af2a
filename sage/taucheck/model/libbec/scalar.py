"""impl/src/scalar.c: arithmetic modulo the order n. B is 2 to the number of bits in the field's words."""

from typing import TypeAlias

from taucheck.model.libbec.observation import observe
from taucheck.model.structures import Curve

Matrix: TypeAlias = tuple[int, int, int, int]

WORD = 2**64
DIVSTEPS = 62
GROWTH_BITS = 5


def _minus_inverse(C: Curve) -> int:
    return -pow(C.n, -1, WORD) % WORD


def subtract_if_possible(a: int, b: int) -> int:
    return a if a < b else a - b


def reduce_short(C: Curve, a: int, bits: int) -> int:
    """a mod n, for a quotient below 2^bits."""
    multiple = C.n << (bits - 1)
    for _ in range(bits):
        a = subtract_if_possible(a, multiple)
        multiple >>= 1
    return a


def scalar_reduce_bits(C: Curve, a: int, bits: int) -> int:
    """For a < 2^bits."""
    return reduce_short(C, a, bits - C.n.bit_length() + 1)


def scalar_reduce(C: Curve, a: int) -> int:
    """For an a that is no longer than the field's bytes."""
    return scalar_reduce_bits(C, a, 8 * C.field.params.bytes)


def scalar_add(C: Curve, a: int, b: int) -> int:
    return subtract_if_possible(a + b, C.n)


def montgomery_mul(C: Curve, a: int, b: int) -> int:
    """ab/B mod n. Multiples of n clear the low half of ab, and leave less than (n² + Bn)/B < 2n."""
    t = a * b
    for _ in range(C.field.params.words):
        t = (t + t * _minus_inverse(C) % WORD * C.n) // WORD
    return subtract_if_possible(t, C.n)


def scalar_mul(C: Curve, a: int, b: int) -> int:
    B_squared = pow(WORD, 2 * C.field.params.words, C.n)
    return montgomery_mul(C, montgomery_mul(C, a, b), B_squared)


def divsteps(delta: int, f: int, g: int) -> tuple[int, Matrix]:
    """So many of Bernstein and Yang's (2019) steps as the low words of f and g decide, and their matrix.

    A step is (δ, f, g) → (1 − δ, g, (g − f)/2) if δ > 0 and g is odd, and otherwise
    (1 + δ, f, (g + (g mod 2)·f)/2). Where g is halved, the row of f is doubled instead.
    """
    u, v, q, r = 1, 0, 0, 1
    for _ in range(DIVSTEPS):
        positive, odd = delta > 0, g % 2 == 1
        exchange = positive and odd
        if odd:
            sign = -1 if positive else 1
            g, q, r = g + sign * f, q + sign * u, r + sign * v
        delta = 1 - delta if exchange else 1 + delta
        if exchange:
            f, u, v = f + g, u + q, v + r  # f + (g − f)
        u, v, g = 2 * u, 2 * v, g // 2
    return delta, (u, v, q, r)


def transform(x: tuple[int, int], t: Matrix, n: int = 0, minus_inverse: int = 0) -> tuple[int, int]:
    """t·x/2^DIVSTEPS. With a modulus n, the multiple of n that is least in magnitude makes that exact."""
    sums, half = [], 2 ** (DIVSTEPS - 1)
    for i in range(2):
        total = t[2 * i] * x[0] + t[2 * i + 1] * x[1]
        multiple = (total * minus_inverse + half) % 2**DIVSTEPS - half
        sums.append(total + multiple * n)
    return sums[0] >> DIVSTEPS, sums[1] >> DIVSTEPS


def _inverse_steps(bits: int) -> int:
    """Bernstein and Yang's Theorem 11.2."""
    return (49 * bits + 80) // 17


def scalar_inv(C: Curve, a: int) -> int:
    """From (f, g) = (n, a), the steps keep f = da and g = ea modulo n. They end with g = 0 and f = ±1.

    Each batch adds at most n/2 to the magnitudes of d and e, so they stay below 2^GROWTH_BITS·n.
    """
    delta, fg, de = 1, (C.n, a), (0, 1)
    for _ in range(0, _inverse_steps(C.n.bit_length()), DIVSTEPS):
        delta, t = observe("divsteps", divsteps(delta, fg[0] % WORD, fg[1] % WORD))
        fg = transform(fg, t)
        de = transform(de, t, C.n, _minus_inverse(C))
    result = (C.n << GROWTH_BITS) + (-de[0] if fg[0] < 0 else de[0])
    return reduce_short(C, result, GROWTH_BITS + 1)
