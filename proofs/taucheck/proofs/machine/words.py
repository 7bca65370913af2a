"""Symbolic 64-bit words.

A value is a Python integer if it is known, and otherwise a `Word`: a node of a graph in which equal
expressions are one object. Narrower values are words with zero high bits, and vectors are lists of words.
Every word carries the bits that may be set and the bits that must be, for all inputs.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from functools import lru_cache
from typing import Any, TypeAlias

from taucheck.spec.polynomials import clmul

ONES = (1 << 64) - 1
LOW_HALF = (1 << 32) - 1

# What a word depends on: a set of these flags.
DATA = 1
JUNK = 2
"""Registers and memory that hold no argument and have not been written."""
LAYOUT = 4
"""Where the buffers lie in memory."""
PUBLIC = 8
"""Inputs that may steer a branch, such as lengths."""


class Op(IntEnum):
    INPUT = 0
    """x is a name."""
    ADDRESS = 1
    """y plus a sum of multiples of base addresses; x holds the pairs (base's name, multiple)."""
    XOR = 2
    AND = 3
    OR = 4
    SHIFT = 5
    """The low 64 bits of x shifted left by y, or right by -y. The one operation that takes a product."""
    ADD = 6
    SUB = 7
    LESS = 8
    """1 if x < y, unsigned, else 0."""
    MUL = 9
    """The integer product, 128 bits wide."""
    CLMUL = 10
    """The carry-less product, 128 bits wide."""


class Word:
    __slots__ = ("index", "may", "must", "op", "place", "taint", "x", "y")

    def __init__(self, op: Op, x: Any, y: Any, may: int, must: int, taint: int, index: int, place: int):
        self.op, self.x, self.y = op, x, y
        self.may, self.must, self.taint = may, must, taint
        self.index = index
        """Larger than that of its operands."""
        self.place = place
        """The address of the instruction that first computed it."""


Value: TypeAlias = int | Word


def ones(bits: int) -> int:
    return (1 << bits) - 1


def signed(value: int, bits: int = 64) -> int:
    return value - (value >> (bits - 1) << bits)


def positions(mask: int) -> list[int]:
    """The indices of the set bits, lowest first."""
    found = []
    while mask:
        found.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return found


def shifted(value: int, by: int) -> int:
    return value << by if by >= 0 else value >> -by


@lru_cache(maxsize=1 << 16)
def sumset(x: int, y: int) -> int:
    """The bits that a carry-less product can set, given those that its operands can."""
    total = 0
    for i in positions(x):
        total |= y << i
    return total


def sum_carries(x: int, y: int) -> int:
    """The columns of a sum that a carry can reach. Carries are largest when every possible bit is set."""
    return (x + y) ^ x ^ y


@lru_cache(maxsize=1 << 12)
def product_carries(x: int, y: int) -> int:
    """The columns of an integer product that a carry can reach, given the bits that its operands can set.

    Column k adds at most n_k = #{(i, j) : i + j = k} ones, so the carry into the next is at most
    (n_k + carry) // 2. Where that bound is 0, the product's bit is the carry-less product's.
    """
    mirrored = sum(1 << (63 - j) for j in positions(y))
    reached = carry = 0
    for k in range(128):
        if carry:
            reached |= 1 << k
        carry = (carry + (x & shifted(mirrored, k - 63)).bit_count()) // 2
    return reached


MEANING: dict[Op, Callable[[int, int], int]] = {
    Op.XOR: operator.xor,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.SHIFT: lambda x, y: shifted(x, y) & ONES,
    Op.ADD: lambda x, y: (x + y) & ONES,
    Op.SUB: lambda x, y: (x - y) & ONES,
    Op.LESS: lambda x, y: int(x < y),
    Op.MUL: operator.mul,
    Op.CLMUL: clmul,
}


def may(value: Value) -> int:
    return value if isinstance(value, int) else value.may


def must(value: Value) -> int:
    return value if isinstance(value, int) else value.must


def cone(roots: Iterable[Value]) -> list[Word]:
    """The words that the roots are computed from, and the roots, operands first."""
    pending = [root for root in roots if isinstance(root, Word)]
    seen = set(pending)
    while pending:
        word = pending.pop()
        for operand in (word.x, word.y):
            if isinstance(operand, Word) and operand not in seen:
                seen.add(operand)
                pending.append(operand)
    return sorted(seen, key=operator.attrgetter("index"))


def evaluate(roots: list[Value], inputs: Mapping[Word, int]) -> list[int]:
    """The roots' values at `inputs`. An input or address that is not given is 0."""
    values: dict[Value, int] = {}
    for word in cone(roots):
        if word.op <= Op.ADDRESS:
            values[word] = inputs.get(word, 0) & word.may
        else:
            values[word] = MEANING[word.op](values.get(word.x, word.x), values.get(word.y, word.y))
    return [root if isinstance(root, int) else values[root] for root in roots]


class Graph:
    """Makes words. Each method folds what is known, so counters and pointers stay concrete."""

    def __init__(self) -> None:
        self._words: dict[tuple[Op, Any, Any], Word] = {}
        self.place = 0

    def _word(self, op: Op, x: Any, y: Any, can: int, sure: int = 0, taint: int = 0) -> Value:
        if can == sure:
            return sure
        word = self._words.get((op, x, y))
        if word is None:
            taint |= (x.taint if type(x) is Word else 0) | (y.taint if type(y) is Word else 0)
            word = self._words[op, x, y] = Word(op, x, y, can, sure, taint, len(self._words), self.place)
        return word

    def input(self, name: str, can: int = ONES, taint: int = DATA) -> Value:
        """A free word that sets no bit outside `can`."""
        return self._word(Op.INPUT, name, can, can, 0, taint)

    @property
    def size(self) -> int:
        """The index of the next new word."""
        return len(self._words)

    def inputs(self) -> list[Word]:
        return [word for word in self._words.values() if word.op is Op.INPUT]

    def address(self, base: str, offset: int = 0) -> Value:
        return self._word(Op.ADDRESS, ((base, 1),), offset & ONES, ONES, 0, LAYOUT)

    def xor(self, x: Value, y: Value) -> Value:
        if isinstance(x, int):
            if isinstance(y, int):
                return x ^ y
            x, y = y, x
        if x is y:
            return 0
        if y == 0:
            return x
        for outer, inner in ((x, y), (y, x)):
            if isinstance(outer, Word) and outer.op is Op.XOR and inner in (outer.x, outer.y):
                rest: Value = outer.y if outer.x is inner else outer.x
                return rest
        can, sure = (y, y) if isinstance(y, int) else (y.may, y.must)
        return self._word(Op.XOR, x, y, (x.may | can) & ~(x.must & sure), x.must & ~can | sure & ~x.may)

    def and_(self, x: Value, y: Value) -> Value:
        if isinstance(x, int):
            if isinstance(y, int):
                return x & y
            x, y = y, x
        if isinstance(y, int):
            if x.taint == LAYOUT and y == LOW_HALF and (total := self._of_low_halves(x)) is not None:
                return self.and_(total, y)
            return self._word(Op.AND, x, y, x.may & y, x.must & y) if x.may & ~y else x
        return x if x is y else self._word(Op.AND, x, y, x.may & y.may, x.must & y.must)

    def _of_low_halves(self, x: Word) -> Value | None:
        """A compiler may subtract pointers in 32 bits. The low half of that is the whole difference's."""
        if x.op not in (Op.ADD, Op.SUB):
            return None
        u, v = (w.x if isinstance(w, Word) and w.op is Op.AND and w.y == LOW_HALF else w for w in (x.x, x.y))
        return self._sum(x.op, u, v) if _affine(u) and _affine(v) else None

    def or_(self, x: Value, y: Value) -> Value:
        if isinstance(x, int):
            if isinstance(y, int):
                return x | y
            x, y = y, x
        if not x.may & may(y):
            return self.xor(x, y)
        return x if x is y else self._word(Op.OR, x, y, x.may | may(y), x.must | must(y))

    def shift(self, x: Value, by: int) -> Value:
        """Left by `by`, or right by `-by`, filling with zeros."""
        if isinstance(x, int):
            return shifted(x, by) & ONES
        if by == 0 and x.op < Op.MUL:
            return x
        return self._word(Op.SHIFT, x, by, shifted(x.may, by) & ONES, shifted(x.must, by) & ONES)

    def add(self, x: Value, y: Value) -> Value:
        return self._sum(Op.ADD, y, x) if isinstance(x, int) else self._sum(Op.ADD, x, y)

    def sub(self, x: Value, y: Value) -> Value:
        return self._sum(Op.SUB, x, y)

    def _sum(self, op: Op, x: Value, y: Value) -> Value:
        if isinstance(x, int) and isinstance(y, int):
            return MEANING[op](x, y)
        sign = 1 if op is Op.ADD else -1
        if (left := _affine(x)) and (right := _affine(y)):
            bases = left[0]
            if right[0]:
                total = dict(bases)
                for base, multiple in right[0]:
                    total[base] = total.get(base, 0) + sign * multiple
                bases = tuple(sorted(item for item in total.items() if item[1]))
            offset = (left[1] + sign * right[1]) & ONES
            return self._word(Op.ADDRESS, bases, offset, ONES, 0, LAYOUT) if bases else offset
        (u, i), (v, j) = _multiple(x), _multiple(y)
        if u is v:
            return self.mul(u, (i + sign * j) & ONES)[0]
        if not may(y) & (may(x) if op is Op.ADD else ~must(x)):
            return self.xor(x, y)
        if (cases := self._by_cases(op, x, y)) is not None:
            return cases
        can = may(x) | may(y) | sum_carries(may(x), may(y)) if op is Op.ADD else ONES
        return self._word(op, x, y, *_with_low_half(op, x, y, can & ONES))

    def less(self, x: Value, y: Value) -> Value:
        if may(x) < must(y):
            return 1
        if must(x) >= may(y) or x is y:
            return 0
        if (order := _order_within_buffer(x, y)) is not None:
            return order
        if (cases := self._by_cases(Op.LESS, x, y)) is not None:
            return cases
        if isinstance(y, int) and y > 1 and y.bit_count() == 1:
            return self.is_zero(self.shift(x, 1 - y.bit_length()))
        if isinstance(x, int):
            return self.xor(self.less(y, x + 1), 1)
        return self._word(Op.LESS, x, y, 1)

    def _by_cases(self, op: Op, x: Value, y: Value) -> Value | None:
        """If only one bit of the operands is unknown, the result as a choice between two constants."""
        if isinstance(x, Word) and isinstance(y, Word):
            return None
        word = x if isinstance(x, Word) else y
        unknown = may(word) ^ must(word)
        if unknown.bit_count() != 1:
            return None
        clear, set_ = MEANING[op](must(x), must(y)), MEANING[op](may(x), may(y))
        return self.select(self.bit(word, unknown.bit_length() - 1), set_, clear)

    def mul(self, x: Value, y: Value) -> tuple[Value, Value]:
        """The low and high words of the integer product."""
        return self._halves(Op.MUL, x, y)

    def clmul(self, x: Value, y: Value) -> tuple[Value, Value]:
        """The low and high words of the carry-less product."""
        return self._halves(Op.CLMUL, x, y)

    def _halves(self, op: Op, x: Value, y: Value) -> tuple[Value, Value]:
        if isinstance(x, int):
            x, y = y, x
        if isinstance(y, int) and y.bit_count() == 1:
            return self.shift(x, y.bit_length() - 1), self.shift(x, y.bit_length() - 65)
        product = self.product(op, x, y)
        return self.shift(product, 0), self.shift(product, -64)

    def product(self, op: Op, x: Value, y: Value) -> Value:
        """All 128 bits, which only `shift` may take."""
        if isinstance(x, int):
            x, y = y, x
        if isinstance(x, int):
            return MEANING[op](x, must(y))
        if op is Op.CLMUL and (op, y, x) in self._words:
            return self._words[op, y, x]
        can = sumset(x.may, may(y))
        if op is Op.MUL:
            return self._word(op, x, y, *_with_low_half(op, x, y, can | product_carries(x.may, may(y))))
        return self._word(op, x, y, can)

    # The rest is defined by the above.

    def field(self, x: Value, low: int, bits: int) -> Value:
        return self.and_(self.shift(x, -low), ones(bits))

    def bit(self, x: Value, i: int) -> Value:
        return self.field(x, i, 1)

    def insert(self, x: Value, low: int, bits: int, part: Value) -> Value:
        """x with `bits` bits from `low` on replaced by `part`, which is no wider."""
        return self.xor(self.and_(x, ONES & ~(ones(bits) << low)), self.shift(part, low))

    def is_zero(self, x: Value) -> Value:
        return self.less(x, 1)

    def spread(self, bit: Value, mask: int = ONES) -> Value:
        """`mask` if `bit` is 1, and 0 if it is 0."""
        return self.mul(bit, mask)[0]

    def select(self, bit: Value, if_set: Value, if_clear: Value) -> Value:
        if isinstance(bit, int):
            return if_set if bit else if_clear
        change = self.xor(if_set, if_clear)
        change = self.spread(bit, change) if isinstance(change, int) else self.and_(change, self.spread(bit))
        return self.xor(if_clear, change)

    def sign_extend(self, x: Value, bits: int, to: int = 64) -> Value:
        return self.xor(x, self.spread(self.bit(x, bits - 1), ones(to) ^ ones(bits)))

    def shift_signed(self, x: Value, right: int, bits: int = 64) -> Value:
        right = min(right, bits - 1)
        return self.sign_extend(self.shift(x, -right), bits - right, bits)

    def less_signed(self, x: Value, y: Value, bits: int = 64) -> Value:
        if isinstance(y, Word) and (order := _order_within_buffer(x, y)) is not None:
            return order
        return self.less(self.xor(x, 1 << (bits - 1)), self.xor(y, 1 << (bits - 1)))

    def lookup(self, table: list[Value], index: Value) -> Value:
        """`table[index]`, for a table whose length is a power of two above every possible index.

        Each bit of the index splits the table as t₀ + bit·(t₀ + t₁), so a linear table gives a linear word.
        """
        if isinstance(index, int):
            return table[index % len(table)]
        if len(table) == 1 or all(entry == table[0] for entry in table):
            return table[0]
        half = len(table) // 2
        low, high = table[:half], table[half:]
        bit = self.bit(index, half.bit_length() - 1)
        if isinstance(bit, int):
            return self.lookup(high if bit else low, index)
        change = self.lookup([self.xor(u, v) for u, v in zip(low, high, strict=True)], index)
        return self.xor(self.lookup(low, index), self.select(bit, change, 0))


def _with_low_half(op: Op, x: Value, y: Value, can: int) -> tuple[int, int]:
    """The bits that a sum or product may and must set. The junk above an `int` cannot reach down."""
    if (may(x) ^ must(x) | may(y) ^ must(y)) & LOW_HALF:
        return can, 0
    value = MEANING[op](must(x), must(y)) & LOW_HALF
    return can & ~LOW_HALF | value, value


def _affine(x: Value) -> tuple[tuple[tuple[str, int], ...], int] | None:
    if isinstance(x, int):
        return (), x
    return (x.x, x.y) if x.op is Op.ADDRESS else None


def _multiple(x: Value) -> tuple[Value, int]:
    """(u, c) with x = u·c modulo 2^64."""
    if isinstance(x, Word) and x.op is Op.SHIFT and x.y >= 0:
        if x.x.op < Op.MUL:
            return x.x, 1 << x.y
        if x.x.op is Op.MUL and isinstance(x.x.y, int):
            return x.x.x, x.x.y << x.y
    return x, 1


def _order_within_buffer(x: Value, y: Value) -> int | None:
    """No buffer lies at an end of the address space. So addresses near one base are ordered as their offsets,
    and none is null."""
    if y == 1 and isinstance(x, Word) and x.op is Op.ADDRESS:
        return 0 if len(x.x) == 1 and x.x[0][1] == 1 and -(1 << 20) < signed(x.y) < 1 << 20 else None
    if isinstance(x, Word) and isinstance(y, Word) and x.op is y.op is Op.ADDRESS and x.x == y.x:
        i, j = signed(x.y), signed(y.y)
        if len(x.x) == 1 and x.x[0][1] == 1 and max(abs(i), abs(j)) < 1 << 20:
            return int(i < j)
    return None
