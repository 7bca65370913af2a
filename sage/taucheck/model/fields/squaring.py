"""Squaring, which puts a zero between any two bits and reduces, and multi-squaring a ↦ a^(2^k)."""

from taucheck.model.fields.linear import by_matrix, multisqr_columns, multisqr_table
from taucheck.model.fields.reduction import reduce_shift
from taucheck.model.fields.registers import interleave, nibbles_of, registers_of, shuffle
from taucheck.model.fields.words import W, join, mult64, split, words_of
from taucheck.model.runtime import Element
from taucheck.model.structures import Field

SHORTEST_TABLE = 6
"""Below this many squarings a table does not pay (Aranha et al. 2012, section 2)."""

_SQUARES = [mult64(u, u)[0] for u in range(16)]
_LOW_HALVES = {s: join([(1 << s) - 1] * (32 // s), 2 * s) for s in (16, 8, 4, 2, 1)}


def spread(half: int) -> int:
    """The square of 32 bits: each step moves the upper half of every group up by its own length."""
    for s, mask in _LOW_HALVES.items():
        half = (half | half << s) & mask
    return half


def sqr_spread(F: Field, a: Element) -> Element:
    return reduce_shift(F, join([spread(half) for half in split(F.integer(a), 2 * F.params.words, 32)]))


def sqr_shuffle(F: Field, a: Element) -> Element:
    """A nibble squares to a byte, so one shuffle squares sixteen (Negre and Robert 2013, section 4.2)."""
    R = []
    for register in registers_of(F.integer(a), (F.params.words + 1) // 2):
        low, high = nibbles_of(register)
        R += interleave(shuffle(_SQUARES, low), shuffle(_SQUARES, high))
    return reduce_shift(F, join(R, 2 * W))


def sqr_wide(F: Field, a: Element) -> int:
    """The cross terms cancel, which leaves one carry-less product for each word."""
    return join([half for word in words_of(F, a) for half in mult64(word, word)])


def sqr_clmul(F: Field, a: Element) -> Element:
    return reduce_shift(F, sqr_wide(F, a))


def multisqr_repeated(F: Field, a: Element, k: int) -> Element:
    for _ in range(k % F.m):
        a = a * a
    return a


def multisqr_by_table(F: Field, a: Element, k: int, block: int) -> Element:
    """For a fixed k < m, with a table of its own."""
    return multisqr_table(F, k, block)(F.integer(a))


def multisqr_by_matrix(F: Field, a: Element, k: int) -> Element:
    """For a fixed k < m, with a matrix of its own."""
    return by_matrix(F, multisqr_columns(F, k), a)


def halving_steps(m: int, k: int) -> tuple[list[int], int]:
    """k mod m as a sum of terms ⌊m/2⌋, ⌊m/4⌋, … and a short rest, so that a few tables serve every k."""
    k, steps, step = k % m, [], m // 2
    while step >= SHORTEST_TABLE:
        count, k = divmod(k, step)
        steps += [step] * count
        step //= 2
    return steps, k


def multisqr_tables(F: Field, a: Element, k: int, block: int) -> Element:
    steps, rest = halving_steps(F.m, k)
    for step in steps:
        a = multisqr_by_table(F, a, step, block)
    return multisqr_repeated(F, a, rest)


def multisqr_matrices(F: Field, a: Element, k: int) -> Element:
    steps, rest = halving_steps(F.m, k)
    for step in steps:
        a = multisqr_by_matrix(F, a, step)
    return multisqr_repeated(F, a, rest)
