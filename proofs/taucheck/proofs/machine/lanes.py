"""Shifts, and words cut into elements: what the instruction sets have in common."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from taucheck.proofs.machine.words import Graph, Value, may, ones, positions

Words: TypeAlias = list[Value]


def split(g: Graph, words: Words, bits: int) -> Words:
    return [g.field(word, low, bits) for word in words for low in range(0, 64, bits)]


def join(g: Graph, elements: Iterable[Value], bits: int) -> Words:
    """The inverse of `split`. Each element is cut to its width."""
    words: Words = []
    for i, element in enumerate(elements):
        low = i * bits % 64
        part = g.shift(g.and_(element, ones(bits)), low)
        words.append(g.xor(words.pop(), part) if low else part)
    return words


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
