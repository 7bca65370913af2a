"""Squaring, which puts a zero between any two bits and reduces, and multi-squaring a ↦ a^(2^k)."""

from collections.abc import Iterator

from taucheck.chains.library import table_chain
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


def halving_powers(m: int) -> list[int]:
    """⌊m/2⌋, ⌊m/4⌋, …: with these few tables, any k leaves fewer than 12 squarings."""
    return [m >> i for i in range(1, m.bit_length()) if m >> i >= SHORTEST_TABLE]


def multisqr_tables(F: Field, a: Element, k: int, block: int) -> Element:
    k %= F.m
    for power in halving_powers(F.m):
        while k >= power:
            a, k = multisqr_by_table(F, a, power, block), k - power
    return multisqr_repeated(F, a, k)


def multisqr_matrices(F: Field, a: Element, k: int) -> Element:
    """With the matrices that inversion needs anyway."""
    k %= F.m
    for power in reversed(table_chain(F.m).tables):
        while k >= power:
            a, k = multisqr_by_matrix(F, a, power), k - power
    return multisqr_repeated(F, a, k)


def table_boundaries(F: Field, block: int) -> Iterator[tuple[Element, int]]:
    """Each table alone and just missed, on the element that takes the last entry of every row."""
    for power in halving_powers(F.m):
        yield from ((F.element(2**F.m - 1), k) for k in (power, power - 1))
