"""Words as Z3 integers. Sums with carries are easy there, and slow as bit-vectors.

Two things are known only by bounds, which can lose a proof and cannot make a false one: the product of two
words, and the AND of two words that overlap and of which neither is a constant or a mask.
"""

import itertools
import re
from collections import Counter

import z3

from taucheck.proofs.machine.words import MEANING, ONES, Op, Value, Word, cone, may, signed
from taucheck.proofs.solver import Term

W = 1 << 64
MOST_DECIDERS = 4
MOST_DOUBLINGS = 4
"""A longer shift to the left is taken for the move of a field, and not for a multiple."""


def largest(value: Value) -> int:
    if isinstance(value, Word) and value.op is Op.MUL:
        return may(value.x) * may(value.y)
    return may(value)


def _value(word: Value, known: dict[Value, int]) -> int:
    if isinstance(word, int):
        return word
    if word not in known:
        known[word] = MEANING[word.op](_value(word.x, known), _value(word.y, known))
    return known[word]


def _linear(word: Word) -> list[tuple[int, Value]]:
    """The word as a sum of multiples of its operands, modulo 2^64; empty if it is none."""
    x, y = word.x, word.y
    match word.op:
        case Op.ADD | Op.SUB:
            return [(1, x), (1 if word.op is Op.ADD else -1, y)]
        case Op.XOR if y == ONES:
            return [(1, ONES), (-1, x)]
        case Op.SHIFT if 0 <= y <= MOST_DOUBLINGS and x.op < Op.MUL:
            return [(1 << y, x)]
        case Op.SHIFT if y == 0 and x.op is Op.MUL and isinstance(x.y, int):
            return [(x.y, x.x)]
    return []


def _choose(rows: list[tuple[Term, Term]]) -> Term:
    """The value whose condition holds; exactly one does."""
    *others, (_, term) = rows
    for when, value in others:
        term = z3.If(when, value, term)
    return term


class Integers:
    """The terms mean what the words do wherever `facts` hold, and the facts hold in every run."""

    def __init__(self, roots: tuple[Value, ...]):
        self.facts: list[Term] = []
        self.inputs: dict[Word, Term] = {}
        self._terms: dict[Word, Term] = {}
        self._splits: dict[tuple[Word, int], tuple[Term, Term]] = {}
        self._deciders: dict[Value, set[Word]] = {}
        """For a word that is a function of a few one-bit words (a mask, or an entry of a table), those."""
        self._tables: dict[Value, dict[int, Term]] = {}
        self._count = 0
        for word in cone(roots):
            unknown = [o for o in (word.x, word.y) if isinstance(o, Word)]
            bits = set[Word]().union(*(self._deciders.get(o, ()) for o in unknown))
            if unknown and all(o in self._deciders for o in unknown) and len(bits) <= MOST_DECIDERS:
                self._deciders[word] = bits
            elif word.may == 1:
                self._deciders[word] = {word}

    def __call__(self, value: Value) -> Term:
        if isinstance(value, int):
            return z3.IntVal(value)
        if value not in self._terms:
            if self._deciders.get(value, {value}) == {value}:
                self._terms[value] = self._translate(value)
            else:
                rows = self._table(value).items()
                self._terms[value] = _choose([(when, z3.IntVal(entry)) for entry, when in rows])
        return self._terms[value]

    def fresh(self, low: int, high: int) -> Term:
        self._count += 1
        variable = z3.Int(f"n{self._count}")
        self.facts += [low <= variable, variable <= high]
        return variable

    def _table(self, word: Value) -> dict[int, Term]:
        """The condition under which the word takes each of its values; empty unless a few bits decide it."""
        if word not in self._tables:
            bits = sorted(self._deciders.get(word, ()), key=lambda bit: bit.index)
            rows: dict[int, list[Term]] = {}
            for values in itertools.product((0, 1), repeat=len(bits)) if bits else ():
                when = z3.And([self(bit) == value for bit, value in zip(bits, values, strict=True)])
                rows.setdefault(_value(word, dict(zip(bits, values, strict=True))), []).append(when)
            self._tables[word] = {value: z3.Or(whens) for value, whens in rows.items()}
        return self._tables[word]

    def _gather(self, value: Value, factor: int, form: Counter[Value]) -> None:
        """Add factor·value to a linear form, modulo 2^64."""
        if isinstance(value, int):
            form[1] += factor * value
        elif value in self._deciders or not (parts := _linear(value)):
            form[value] += factor
        else:
            for multiple, part in parts:
                self._gather(part, factor * multiple, form)

    def _wrapped(self, word: Word) -> Term:
        """A whole chain of sums wraps around once."""
        form = Counter[Value]()
        for multiple, part in _linear(word):
            self._gather(part, multiple, form)
        constant = form.pop(1, 0) % W
        terms = [(signed(c % W), part) for part, c in form.items()]
        low = constant + sum(c * may(part) for c, part in terms if c < 0)
        high = constant + sum(c * may(part) for c, part in terms if c > 0)
        wraps = self.fresh(low // W, high // W) if low // W < high // W else low // W
        term = z3.Sum([z3.IntVal(constant), *(c * self(part) for c, part in terms)]) - W * wraps
        self.facts += [term >= 0, term <= word.may]
        return term

    def _selection(self, word: Word) -> Term | None:
        """x XOR ((x XOR y) AND mask), which is how `Graph.select` chooses."""
        for x, masked in ((word.x, word.y), (word.y, word.x)):
            if isinstance(masked, Word) and masked.op is Op.AND:
                change, table = masked.x, self._table(masked.y)
                if table.keys() == {0, ONES} and change.op is Op.XOR and x in (change.x, change.y):
                    return z3.If(table[0], self(x), self(change.y if x is change.x else change.x))
        return None

    def _translate(self, word: Word) -> Term:
        x, y = word.x, word.y
        if _linear(word):
            return self._wrapped(word)
        match word.op:
            case Op.INPUT:
                unit = word.may & -word.may
                self.inputs[word] = unit * self.fresh(0, word.may // unit)
                return self.inputs[word]
            case Op.SHIFT if y >= 0:
                return self._split(x, 64 - y)[1] * (1 << y)
            case Op.SHIFT if x.may >> -y <= ONES:
                return self._split(x, -y)[0]
            case Op.AND:
                return self._and(x, y)
            case Op.XOR if (chosen := self._selection(word)) is not None:
                return chosen
            case Op.OR | Op.XOR:
                return self(x) + self(y) - (1 if word.op is Op.OR else 2) * self._and(x, y)
            case Op.LESS if y == 1 and x.op is Op.XOR:
                return z3.If(self(x.x) == self(x.y), 1, 0)
            case Op.LESS:
                return z3.If(self(x) < self(y), 1, 0)
            case Op.MUL if isinstance(y, int):
                return self(x) * y
            case Op.MUL:
                product = z3.Function("product", *[z3.IntSort()] * 3)
                term = product(self(x), self(y))
                self.facts += [term == product(self(y), self(x)), term >= 0, term <= largest(word)]
                return term
        return self.fresh(0, word.may)

    def _split(self, x: Word, bits: int) -> tuple[Term, Term]:
        """The quotient and the remainder by 2^bits."""
        if not bits:
            return self(x), z3.IntVal(0)
        if not x.may >> bits:
            return z3.IntVal(0), self(x)
        if (x, bits) not in self._splits:
            high, low = self._splits[x, bits] = self.fresh(0, x.may >> bits), self.fresh(0, (1 << bits) - 1)
            self.facts.append(self(x) == high * (1 << bits) + low)
        return self._splits[x, bits]

    def _and(self, x: Word, y: Value) -> Term:
        if not x.may & may(y):
            return z3.IntVal(0)
        if isinstance(y, int):
            runs = (run.span() for run in re.finditer("1+", f"{y:b}"[::-1]))
            return z3.Sum([self._split(x, stop)[1] - self._split(x, start)[1] for start, stop in runs])
        for mask, other in ((x, y), (y, x)):
            if table := self._table(mask):
                return _choose([(when, self._and(other, entry)) for entry, when in table.items()])
        both = self.fresh(0, x.may & y.may)
        self.facts += [both <= self(x), both <= self(y), self(x) + self(y) - both <= ONES]
        return both
