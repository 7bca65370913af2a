"""The bounds that the constant-time code states, for one curve, in exact arithmetic.

Each function yields the conditions of one argument, as what must hold and whether it does. They model the C:
its constants and sizes are its own, and the way that it uses them is restated here.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TypeAlias

from taucheck.proofs.machine.words import signed
from taucheck.proofs.scalars.lemmas import odd_rounding
from taucheck.proofs.scalars.ring import ALPHA, COORDINATE, ONE, Element, S, delta, odd_elements, root
from taucheck.proofs.scalars.sizes import Sizes
from taucheck.spec.parameters import Curve

Conditions: TypeAlias = Iterator[tuple[str, bool]]

DIGITS = frozenset((*ALPHA, *(-alpha for alpha in ALPHA)))
LARGEST = root(max(alpha.norm for alpha in ALPHA))
SPACING = 4
"""The power of s that `bec_tau_step` is proved to divide by."""


def tau_constants(sizes: Sizes) -> Conditions:
    yield "the digits stand as far apart as a step divides", sizes["BEC_TAU_SPACING"] == SPACING
    yield "S_MOD_32 is s modulo s⁵", sizes["S_MOD_32"] == S.residue(SPACING + 1)
    for i, alpha in enumerate(ALPHA):
        same = [r.norm for r in odd_elements(LARGEST) if r.residue(SPACING + 1) == 2 * i + 1]
        least = alpha.residue(SPACING + 1) == 2 * i + 1 and alpha.norm == min(same)
        yield f"digit {i} has the least norm in the class of {2 * i + 1}", least
    steps, bits = sizes["BLOCK_STEPS"], sizes["BLOCK_BITS"]
    jump = Element(sizes["JUMP_0"], sizes["JUMP_1"])
    yield (
        "JUMP_0 + JUMP_1·s = 2^BLOCK_BITS/s^(4·BLOCK_STEPS)",
        jump * S ** (SPACING * steps) == Element(2**bits, 0),
    )
    yield "the high part is a multiple of s⁵ at each step of a block", bits > SPACING * steps
    yield "the low part is in a step's range", bits <= sizes["STEP_BITS"]
    later = (root(Element(2**bits, 2**bits).norm) + LARGEST) / 4  # a step takes this bound below itself
    yield (
        "the low part stays in a step's range",
        3 * later > LARGEST and COORDINATE * later < 2 ** sizes["STEP_BITS"],
    )


def tau_reduction(curve: Curve, sizes: Sizes, stored: Mapping[str, int]) -> Conditions:
    """`stored` has the constants that the library derived."""
    words, half = curve.field.words, sizes.of("BEC_TAU_WORDS", curve.field.m)
    d = delta(curve.field.m, curve.mu)
    yield "δ has norm n, and is odd", d.norm == curve.n and d.odd
    yield (
        "r and k/δ fit their arrays",
        half <= min(words, sizes["MAX_HALF"]) and words + 1 + half <= sizes["MAX_PRODUCT"],
    )
    for j, column in enumerate((-d, -d * S)):
        entries = (signed(stored[f"minus_delta_{i}{j}"], 64 * half) for i in (0, 1))
        yield f"column {j} of minus_delta multiplies by −δ", Element(*entries) == column
    for i, exact in enumerate((d.x + d.y, -d.y)):
        inverse = Fraction(signed(stored[f"inverse_{i}"], 64 * (words + 1 + half)), 2 ** (64 * (words + 1)))
        error = abs(inverse - Fraction(exact, curve.n)) * 2 ** (64 * words)
        yield f"coordinate {i} of k/δ is right to 2⁻⁶⁴ for every k", error <= Fraction(1, 2**64)
    yield "|r| < 1.001·√(2n)", odd_rounding() < 2 * Fraction(1001, 1000) ** 2


def tau_recoding(curve: Curve, sizes: Sizes) -> Conditions:
    m = curve.field.m
    count, held = 2 * sizes.steps("BEC_TAU_DIGITS", m), sizes.of("BEC_TAU_WORDS", m)
    yield f"the buffer holds {count} digits", count <= sizes.array("multiply_by_tau.digits")
    radius = [root(odd_rounding() * curve.n)]
    for _ in range(count - 1):
        radius.insert(0, (radius[0] + LARGEST) / 4)
    for left, bound in enumerate(radius):
        stated = bound < 3 * 4**left and COORDINATE * bound < 2 ** sizes.of("COORDINATE_BITS", left)
        yield f"with {left} steps to go, |r| and its coordinates are as stated", stated
        yield f"with {left} steps to go, r fits BEC_TAU_WORDS", COORDINATE * bound < 2 ** (64 * held - 1)
        in_block = sizes.of("COORDINATE_BITS", left) > sizes["STEP_BITS"]
        yield (
            f"with {left} steps to go, a block does not overrun",
            not in_block or left >= sizes["BLOCK_STEPS"],
        )
    small = radius[0] <= LARGEST and DIGITS.issuperset(odd_elements(radius[0]))
    yield "what is left after the last step is a digit", small


def tau_additions(curve: Curve, sizes: Sizes) -> Conditions:
    """rP is infinity only if δ divides r, which for r ≠ 0 needs N(r) ≥ n."""
    steps = sizes.steps("BEC_TAU_DIGITS", curve.field.m)
    yield "every digit is odd", all(alpha.odd for alpha in ALPHA)
    norm = max(alpha.norm for alpha in ALPHA) * sum(4**i for i in range(steps)) ** 2
    yield "a sum of a half's digits has a norm below (16/9)·16^steps", norm < Fraction(16, 9) * 16**steps
    yield "(16/9)·16^steps < n", Fraction(16, 9) * 16**steps < curve.n
    table = [
        (S, ONE),
        (S, S + ONE),
        (S, S - ONE),
        (S * S, ONE),
        (S * S, S - ONE),
        (S, S + S + ONE),
        (S, S + S - ONE),
    ]
    for a, b in table:
        yield f"tau_table can add {a} and ±({b})", all(0 < r.norm < curve.n for r in (a, b, a + b, a - b))


def fixed_base(curve: Curve, sizes: Sizes) -> Conditions:
    width, steps = sizes.of("BEC_BASE_WIDTH", curve.field.m), sizes.steps("BEC_BASE_DIGITS", curve.field.m)
    yield f"the buffer holds {2 * steps} digits", 2 * steps <= sizes.array("multiply_generator.digits")
    yield "the digits reach n", curve.n < 2 ** (2 * width * steps)
    yield "an index leaves the sign's bit free", width - 1 <= sizes["BEC_DIGIT_SIGN_SHIFT"]
    yield "2^(width·steps) < n", 2 ** (width * steps) < curve.n
    yield "the table's sums and differences are below n", 2**width < curve.n


def naf_length(curve: Curve, sizes: Sizes) -> Conditions:
    yield "a NAF of a scalar fits its buffer", 8 * curve.field.bytes + 1 <= sizes.array("bec_digits.digit")
