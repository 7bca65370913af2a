"""The 128-bit vector instructions that the papers' listings use, on integers below 2^128."""

from collections.abc import Sequence

from taucheck.model.fields.words import WORD, join, split

REGISTER = 1 << 128
LOW_NIBBLES = join([0x0F] * 16, 8)


def registers_of(bits: int, count: int) -> list[int]:
    return split(bits, count, 128)


def shl64(x: int, bits: int) -> int:
    """PSLLQ: each half on its own."""
    return join([(half << bits) % WORD for half in split(x, 2)])


def shr64(x: int, bits: int) -> int:
    """PSRLQ: each half on its own."""
    return join([half >> bits for half in split(x, 2)])


def align(high: int, low: int, bits: int) -> int:
    """PALIGNR: the 128 bits of (high, low) that start at a multiple of 8."""
    return (join([low, high], 128) >> bits) % REGISTER


def shuffle(table: Sequence[int], nibbles: int) -> int:
    """PSHUFB: sixteen look-ups at once in a table of sixteen bytes."""
    return int.from_bytes(bytes(table[u] for u in nibbles.to_bytes(16, "little")), "little")


def nibbles_of(x: int) -> tuple[int, int]:
    """The low and the high nibble of each byte."""
    return x & LOW_NIBBLES, shr64(x, 4) & LOW_NIBBLES


def interleave(even: int, odd: int) -> list[int]:
    """PUNPCKLBW and PUNPCKHBW: two registers that take their bytes from `even` and `odd` in turn."""
    pairs = zip(split(even, 16, 8), split(odd, 16, 8), strict=True)
    return registers_of(join([byte for pair in pairs for byte in pair], 8), 2)
