"""Shifts, and words cut into elements: what the instruction sets have in common."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import TypeAlias

from taucheck.proofs.machine.words import Graph, Op, Value, Word, may, ones, positions

Words: TypeAlias = list[Value]


def split(g: Graph, words: Words, bits: int) -> Words:
    return [g.field(word, low, bits) for word in words for low in range(0, 64, bits)]


def join(g: Graph, elements: Iterable[Value], bits: int) -> Words:
    """The inverse of `split`: it gives the very word that was split. Each element is cut to its width."""
    parts, count = [g.and_(element, ones(bits)) for element in elements], 64 // bits
    if bits >= 64:
        return parts
    return [_word_of(g, parts[i : i + count], bits) for i in range(0, len(parts), count)]


def _word_of(g: Graph, parts: Words, bits: int) -> Value:
    source = next((part for part in parts if isinstance(part, Word)), None)
    while isinstance(source, Word) and source.op < Op.MUL and len(parts) * bits == 64:
        if all(part == g.field(source, bits * i, bits) for i, part in enumerate(parts)):
            return source
        source = source.x if source.op in (Op.AND, Op.SHIFT) and isinstance(source.y, int) else None
    return reduce(g.xor, (g.shift(part, bits * i) for i, part in enumerate(parts)))


def reverse(g: Graph, x: Value, unit: int, bits: int) -> Value:
    """The low `bits` bits of x, in the opposite order of their groups of `unit`."""
    return join(g, reversed(split(g, [x], unit)[: bits // unit]), unit)[0]


def window(g: Graph, words: Words, start: int) -> Words:
    """Sixteen bytes from byte `start` on, with zeros on both sides."""
    index, low = start // 8, 8 * (start % 8)
    padded = [words[i] if 0 <= i < len(words) else 0 for i in range(index, index + 3)]
    return [g.xor(g.shift(padded[i], -low), g.shift(padded[i + 1], 64 - low)) for i in (0, 1)]


def by_count(g: Graph, x: Value, count: Value, step: Callable[[Value, int], Value]) -> Value:
    """`step(x, count)`, as a barrel shifter if the count is symbolic."""
    if isinstance(count, int):
        return step(x, count)
    for i in positions(may(count)):
        x = g.select(g.bit(count, i), step(x, 1 << i), x)
    return x


def _rotate(g: Graph, x: Value, n: int, bits: int) -> Value:
    return g.and_(g.xor(g.shift(x, n % bits), g.shift(x, n % bits - bits)), ones(bits))


SHIFTS: dict[str, Callable[[Graph, Value, int, int], Value]] = {
    "shl": lambda g, x, n, bits: g.and_(g.shift(x, n), ones(bits)),
    "shr": lambda g, x, n, bits: g.shift(x, -n),
    "sar": lambda g, x, n, bits: g.shift_signed(x, n, bits),
    "rol": _rotate,
    "ror": lambda g, x, n, bits: _rotate(g, x, -n, bits),
}
