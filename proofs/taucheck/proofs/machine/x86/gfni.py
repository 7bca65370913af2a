"""The meaning of GFNI, on the eight bytes of a word at once."""

from collections.abc import Callable
from functools import partial, reduce

from taucheck.proofs.machine.lanes import Words
from taucheck.proofs.machine.words import ONES, Graph, Value
from taucheck.proofs.machine.x86.vector import Meaning, apply, bitwise

EACH_BYTE = ONES // 0xFF
REDUCTION = 0x1B
"""z⁸, in the field of AES."""


def affine(g: Graph, x: Value, matrix: Value) -> Value:
    """Bit i of each byte is the parity of that byte AND byte 7 − i of the matrix. It goes by diagonals."""
    total: Value = 0
    for by in range(-7, 8):
        rows = (i for i in range(8) if 0 <= i - by < 8)
        diagonal = (g.spread(g.bit(matrix, 8 * (7 - i) + i - by), EACH_BYTE << i) for i in rows)
        total = g.xor(total, g.and_(g.shift(x, by), reduce(g.xor, diagonal)))
    return total


def multiply(g: Graph, x: Value, y: Value) -> Value:
    def bits_times(word: Value, i: int, byte: int) -> Value:
        return g.clmul(g.and_(g.shift(word, -i), EACH_BYTE), byte)[0]

    total: Value = 0
    for i in range(8):
        total = g.xor(total, g.and_(x, bits_times(y, i, 0xFF)))
        x = g.xor(g.and_(g.shift(x, 1), 0xFE * EACH_BYTE), bits_times(x, 7, REDUCTION))
    return total


def invert(g: Graph, x: Value) -> Value:
    """x²⁵⁴, which is the product of x², x⁴, ... x¹²⁸."""
    total: Value = EACH_BYTE
    for _ in range(7):
        x = multiply(g, x, x)
        total = multiply(g, total, x)
    return total


def transform(inverse: bool, g: Graph, x: Words, matrices: Words, imm: int) -> Words:
    pairs = zip(x, matrices, strict=True)
    return [g.xor(affine(g, invert(g, u) if inverse else u, matrix), imm * EACH_BYTE) for u, matrix in pairs]


_MEANINGS: dict[str, Meaning] = {
    "gf2p8affineqb": partial(transform, False),
    "gf2p8affineinvqb": partial(transform, True),
    "gf2p8mulb": bitwise(multiply),
}
TABLE: dict[str, Callable[..., None]] = {
    **{name: partial(apply, meaning, False, True) for name, meaning in _MEANINGS.items()},
    **{f"v{name}": partial(apply, meaning, True, False) for name, meaning in _MEANINGS.items()},
}
