"""Words that depend on only a few bits, and so can be tabulated.

An *atom* is one bit of some word. Atoms are taken to be independent. Where they are not, a table has rows
that no input reaches, and is still right in the others.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import TypeAlias, TypeVar

from taucheck.proofs.machine.words import LAYOUT, ONES, Graph, Op, Value, Word, cone, may, must, positions

MOST_ATOMS = 10
Atom: TypeAlias = tuple[Word, int]
T = TypeVar("T")


def above(roots: Iterable[Value], known: Mapping[Word, object], floor: int = 0) -> list[Word]:
    """The cone of the roots, operands first, down to the words that are `known` or older than `floor`."""
    pending, seen = list(roots), set()
    while pending:
        word = pending.pop()
        if isinstance(word, Word) and word.index >= floor and word not in seen and word not in known:
            seen.add(word)
            pending += word.x, word.y
    return sorted(seen, key=lambda word: word.index)


def rebuilt(g: Graph, word: Word, x: Value, y: Value) -> Value:
    """The word's operation on other operands. A product stands for itself until a shift takes it."""
    if word.op is Op.SHIFT:
        return g.shift(x, word.y)
    if word.op >= Op.MUL:
        return g.product(word.op, x, y)
    methods = {Op.XOR: g.xor, Op.AND: g.and_, Op.OR: g.or_, Op.ADD: g.add, Op.SUB: g.sub, Op.LESS: g.less}
    return methods[word.op](x, y)


def substitute(g: Graph, words: list[Word], values: dict[Value, Value]) -> dict[Value, Value]:
    """Extend `values` to those of `words`, operands first, that are computed from its keys."""
    for word in words:
        if word not in values and word.op > Op.ADDRESS and (word.x in values or word.y in values):
            values[word] = rebuilt(g, word, values.get(word.x, word.x), values.get(word.y, word.y))
    return values


def _is_wiring(word: Word) -> bool:
    """Whether each of its bits is a constant, or one bit of an operand, or the complement of that."""
    if word.op is Op.SHIFT:
        return bool(word.x.op < Op.MUL)
    if word.op in (Op.XOR, Op.AND, Op.OR):
        return not (word.x.may ^ word.x.must) & (may(word.y) ^ must(word.y))
    return False


class Narrow:
    def __init__(self, graph: Graph):
        self.g = graph
        self._atoms: dict[Word, frozenset[Atom] | None] = {}
        """For a word that is computed from few atoms, those; None for any other."""
        self._sources: dict[Atom, tuple[Atom, int]] = {}

    def source(self, word: Word, i: int) -> tuple[Atom, int]:
        """The atom that is wired to an unknown bit, and 1 if it is complemented on the way."""
        start, flip = (word, i), 0
        while (word, i) not in self._sources and _is_wiring(word):
            if word.op is Op.SHIFT:
                word, i = word.x, i - word.y
            else:
                x, y = (word.x, word.y) if (word.x.may ^ word.x.must) >> i & 1 else (word.y, word.x)
                word, flip = x, flip ^ (must(y) >> i & 1 if word.op is Op.XOR else 0)
        atom, further = self._sources.get((word, i), ((word, i), 0))
        self._sources[start] = atom, flip ^ further
        return self._sources[start]

    def _support(self, value: Value) -> frozenset[Atom] | None:
        if isinstance(value, int) or value.op is Op.ADDRESS:
            return frozenset()
        if (atoms := self._atoms[value]) is not None:
            return atoms
        unknown = value.may ^ value.must
        if unknown.bit_count() > MOST_ATOMS or value.op >= Op.MUL:
            return None
        return frozenset(self.source(value, i)[0] for i in positions(unknown))

    def atoms(self, word: Word) -> list[Atom] | None:
        """Those that decide it, apart from the addresses of buffers, if they are few."""
        for new in above([word], self._atoms):
            self._atoms[new] = None
            if new.op <= Op.ADDRESS:
                continue
            if _is_wiring(new) and not any(self._atoms.get(operand) for operand in (new.x, new.y)):
                continue
            left, right = self._support(new.x), self._support(new.y)
            if left is not None and right is not None and len(left | right) <= MOST_ATOMS:
                self._atoms[new] = left | right
        found = self._support(word)
        return None if found is None else sorted(found, key=lambda atom: (atom[0].index, atom[1]))

    def is_computed(self, word: Word) -> bool:
        """Whether it is a function of few atoms, and more than their wiring."""
        return bool(self.atoms(word) and self._atoms[word])

    def rows(self, word: Word) -> Iterator[Value]:
        """Its value for each value of its atoms, if they are few. Bit j of a row's number is atom j."""
        if (atoms := self.atoms(word)) is None:
            return
        inner, leaves, pending = set(), set(), [word]
        while pending:
            if isinstance(each := pending.pop(), Word) and each.op is not Op.ADDRESS and each not in inner:
                if self._atoms[each] is None:
                    leaves.add(each)
                else:
                    inner.add(each)
                    pending += each.x, each.y
        order = sorted(inner, key=lambda each: each.index)
        columns = {leaf: self._column(leaf, atoms) for leaf in leaves}
        for n in range(1 << len(atoms)):
            row: dict[Value, Value] = {leaf: column[n] for leaf, column in columns.items()}
            yield substitute(self.g, order, row).get(word, word)

    def _column(self, leaf: Word, atoms: list[Atom]) -> list[int]:
        first, changes = leaf.must, dict.fromkeys(atoms, 0)
        for i in positions(leaf.may ^ leaf.must):
            atom, flip = self.source(leaf, i)
            first, changes[atom] = first | flip << i, changes[atom] | 1 << i
        column = [first]
        for change in changes.values():
            column += [value ^ change for value in column]
        return column

    def monomial(self, atoms: Sequence[tuple[Value, int]], chosen: int) -> Value:
        """The product of the atoms that the bits of `chosen` name. It is the same word whoever asks."""
        return reduce(self.g.and_, [1, *(self.g.bit(*atoms[j]) for j in positions(chosen))])

    def expanded(self, roots: list[Value]) -> list[Value]:
        """The same values, with each function of few atoms written as a polynomial in them.

        Masks such as `((d | -d) >> 63) - 1` then hold no carries, and equal monomials are one word.
        """
        g, words = self.g, [word for word in cone(roots) if word.op > Op.ADDRESS]
        computed = {word for word in words if not word.taint & LAYOUT and self.is_computed(word)}
        used = {x for word in words if word not in computed for x in (word.x, word.y)} | {*roots}
        curved: set[Value] = set()
        values: dict[Value, Value] = {}
        for word in words:
            linear = word.op in (Op.XOR, Op.SHIFT) or (word.op is Op.AND and isinstance(word.y, int))
            if word in computed and (not linear or word.x in curved or word.y in curved):
                curved.add(word)
            if word in curved and word in used and word.op < Op.MUL:
                atoms = [(values.get(x, x), i) for x, i in self.atoms(word) or ()]
                terms = enumerate(coefficients(list(map(must, self.rows(word))), int.__xor__))
                values[word] = reduce(
                    g.xor, [0, *(g.spread(self.monomial(atoms, n), c) for n, c in terms if c)]
                )
            else:
                substitute(g, [word], values)
        return [values.get(root, root) for root in roots]

    def cancelled(self, word: Word) -> Value:
        """The same value, as a number or a plain address if the data cancels out of it."""
        if isinstance(total := self._summed(word), int) or total.op is Op.ADDRESS:
            return total
        rows = self.rows(word)
        first = next(rows, word)
        return first if all(row == first for row in rows) else word

    def _summed(self, word: Word) -> Value:
        """The same sum, with equal terms collected."""
        g, multiples, total = self.g, defaultdict[Value, int](int, {word: 1}), []
        while terms := [term for term in multiples if isinstance(term, Word)]:
            term = max(terms, key=lambda term: term.index)
            times = multiples.pop(term) & ONES
            if term.op in (Op.ADD, Op.SUB):
                multiples[term.x] += times
                multiples[term.y] += times if term.op is Op.ADD else -times
            elif term.op is Op.SHIFT and term.y > 0 and term.x.op < Op.MUL and term.x.may == ONES:
                multiples[term.x] += times << term.y
            elif times:
                total.append((term, times))
        value: Value = sum(must(constant) * times for constant, times in multiples.items()) & ONES
        for term, times in sorted(total, key=lambda pair: pair[0].op is not Op.ADDRESS):
            value = g.sub(value, term) if times == ONES else g.add(value, g.mul(term, times)[0])
        return value


def coefficients(rows: list[T], add: Callable[[T, T], T]) -> list[T]:
    """Möbius's transform: the table is the sum of these, each times the monomial that its number names."""
    found, step = list(rows), 1
    while step < len(found):
        for n in range(len(found)):
            if n & step:
                found[n] = add(found[n], found[n ^ step])
        step *= 2
    return found
