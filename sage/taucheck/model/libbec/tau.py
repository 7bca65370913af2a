"""impl/src/tau.c: the regular τ-adic recoding of the constant-time multiplication on Koblitz curves.

It works with s = μτ, for which s² = s − 2 on both kinds of curve and s⁴ = τ⁴. A pair is r0 + r1·s, whose norm
is r0² + r0·r1 + 2·r1², and |r| is its square root. An element is odd if r0 is. A digit is an odd u from −15
to 15, and stands for α(u), the element of least norm that is u modulo s⁵.

First k becomes an odd r = k mod δ, where δ = (τ^m − 1)/(τ − 1), with |r| < 1.001·√(2n). A step takes the
digit that leaves (r − α)/s⁴ odd. As |α| ≤ 4, L steps leave |r| < 1.001·√(2n)/4^L + 4/3, which is below 3 once
4L ≥ m − 1. Every odd element that small is itself a digit, the last one.
"""

from functools import cache

from taucheck.model.libbec.observation import observe
from taucheck.model.structures import Curve
from taucheck.model.tau import ring
from taucheck.model.tau.ring import Pair

SPACING = 4
S_MOD_32 = 6
"""The even root of s² − s + 2 modulo 32, which maps Z[s]/s⁵ onto Z/32."""
_POSITIVE = {1: (1, 0), 3: (-3, 1), 5: (-1, 1), 7: (1, 1), 9: (-3, 2), 11: (-1, 2), 13: (1, 2), 15: (1, -3)}
ALPHA = _POSITIVE | {-u: (-a0, -a1) for u, (a0, a1) in _POSITIVE.items()}

BLOCK_STEPS = 14
BLOCK_BITS = SPACING * BLOCK_STEPS + 1
JUMP = ring.multiply(1, (2, 0), ring.conjugate(1, ring.tau_power(1, BLOCK_BITS - 1)))
"""2⁵⁷/s⁵⁶ = 2(1 − s)⁵⁶."""
STEP_BITS = 58


def steps(m: int, parts: int) -> int:
    """How many digits each part gets."""
    return -(-((m + 2) // 4 + 1) // parts)


@cache
def delta(C: Curve) -> Pair:
    d0, d1 = ring.delta(C.mu, C.m)
    return d0, C.mu * d1


def norm_of_delta(C: Curve) -> int:
    """The number of points, over the 2 or 4 that GF(2) has. For those cofactors, it is n."""
    d0, d1 = delta(C)
    return d0 * d0 + d0 * d1 + 2 * d1 * d1


def _inverse(C: Curve, fraction: int) -> list[int]:
    """2^fraction/δ, rounded toward zero. 1/δ is its conjugate over its norm."""
    norm = norm_of_delta(C)
    return [
        (c << fraction) // norm if c > 0 else -((-c << fraction) // norm) for c in ring.conjugate(1, delta(C))
    ]


def reduce(C: Curve, k: int) -> Pair:
    """r = k − qδ, for a k within the field's words.

    Of k/δ, q1 is the nearest integer, and q0 the neighbour that makes r odd. The errors are within 1 and 1/2
    (and 2^−64 for the rounded inverse), whose norm is at most 2.
    """
    fraction = 64 * (C.field.params.words + 1)
    inverse = _inverse(C, fraction)
    q0, q1 = k * inverse[0] >> fraction, (k * inverse[1] + 2 ** (fraction - 1)) >> fraction
    q0 += (q0 + k + 1) % 2
    product = ring.multiply(1, (q0, q1), delta(C))
    return k - product[0], -product[1]


def digit_of_class(u: int) -> int:
    """The digit that is congruent to the odd u modulo s⁵."""
    return (u + 16) % 32 - 16


def class_of(r: Pair) -> int:
    return r[0] + S_MOD_32 * r[1]


def last_digit(r: Pair) -> int:
    """The digit that is r itself, for an odd r with |r| < 3."""
    return digit_of_class(class_of(r))


def tau_step(r: Pair) -> tuple[int, Pair]:
    """The digit of an odd r, and (r − α)/s⁴, which is odd again."""
    digit = digit_of_class(class_of(r) - 16)
    r0, r1 = r[0] - ALPHA[digit][0], r[1] - ALPHA[digit][1]
    return digit, ((-r0 - 6 * r1) // 16, (3 * r0 + 2 * r1) // 16)  # 1/s⁴ = (3s − 1)/16


def recode_block(r: Pair) -> tuple[list[int], Pair]:
    """Write r = low + 2⁵⁷·high. As 2 = s(1 − s), fourteen steps see only `low`, which fits in words."""
    low, high = (r[0] % 2**BLOCK_BITS, r[1] % 2**BLOCK_BITS), (r[0] >> BLOCK_BITS, r[1] >> BLOCK_BITS)
    digits = []
    for _ in range(BLOCK_STEPS):
        digit, low = tau_step(low)
        digits.append(digit)
    jumped = ring.multiply(1, high, JUMP)
    return digits, (low[0] + jumped[0], low[1] + jumped[1])


def tau_recode(C: Curve, count: int, k: int) -> list[int]:
    """`count` digits, whose sum of α(u_i)·τ^(4i) is k modulo δ."""
    r = observe("remainder", reduce(C, k))
    digits, left = [], count - 1
    while 2 * left + 2 > STEP_BITS:  # with `left` steps to go, |r| < 3·4^left
        block, r = recode_block(r)
        digits += block
        left -= BLOCK_STEPS
    for _ in range(left):
        digit, r = tau_step(r)
        digits.append(digit)
    return [*digits, last_digit(r)]
