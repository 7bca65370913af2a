"""Case distinctions. A path is one answer to each question that has come up, and a proof covers them all."""

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from typing import Any, TypeVar

from taucheck.proofs.kernels.algebra import Forms
from taucheck.proofs.machine.narrow import rebuilt
from taucheck.proofs.machine.smt import Translation
from taucheck.proofs.machine.words import DATA, JUNK, ONES, Graph, Op, Value, Word, cone, may, ones, positions
from taucheck.proofs.scalars.claims import Session, Unproved
from taucheck.proofs.solver import Solver

MOST_VALUES = 260
"""A length or a byte is tried with each of its values, if it has no more than these."""
Words = Sequence[Value]
T = TypeVar("T")


class Fork(Exception):
    """The path does not answer this question. Whatever asked it is run again for each answer."""

    def __init__(self, question: Hashable, answers: Iterable[int]):
        self.question, self.answers = question, list(answers)


@dataclass
class Path:
    answers: dict[Hashable, int] = field(default_factory=dict)
    facts: dict[Word, frozenset[Word]] = field(default_factory=dict)
    """For an input, the answered words that it is in, or that share inputs with those."""
    notes: dict[Hashable, Any] = field(default_factory=dict)
    """What has happened on the way, such as calls of the generator. The values are never changed in place."""

    def copy(self) -> "Path":
        return Path(dict(self.answers), dict(self.facts), dict(self.notes))


class Rewriter:
    """Makes words again in a graph, with some replaced, and so folds whatever has become known."""

    def __init__(self, graph: Graph, replacement: Callable[[Word], Value | None]):
        self._replacement, self._done = replacement, dict[Word, Value]()
        self._g = graph

    def __call__(self, value: Value) -> Value:
        if isinstance(value, int):
            return value
        if value not in self._done:
            replaced = self._replacement(value)
            if replaced is None and value.op > Op.ADDRESS:
                replaced = rebuilt(self._g, value, self(value.x), self(value.y))
            self._done[value] = value if replaced is None else replaced
        return self._done[value]


def need(condition: object, what: str) -> None:
    if not condition:
        raise Unproved(what)


class Ranges:
    """Finds all the values that a word can have, with Z3. A question is asked once, wherever it recurs."""

    def __init__(self, solver: Solver, name: str):
        self.session = Session(solver, name)
        self._found: dict[Hashable, list[int]] = {}
        self._count = 0
        self._term = term = Translation()
        self._equation = cache(lambda fact, answer: term(fact) == answer)

    def of(self, word: Word, facts: Sequence[Word], answers: tuple[int, ...]) -> list[int]:
        """Given that each of the facts has its answer."""
        renamed, _ = self.session.excerpts.take((word, *facts))
        if (renamed, answers) not in self._found:
            self._count += 1
            self._found[renamed, answers] = self._enumerate(renamed, answers)
        return self._found[renamed, answers]

    def _enumerate(self, words: Words, answers: Sequence[int]) -> list[int]:
        word, assuming = self._term(words[0]), list(map(self._equation, words[1:], answers))
        most = min(1 << may(words[0]).bit_count(), MOST_VALUES + 1)
        found = self.session.solver.values(f"{self.session.name}.range.{self._count}", word, assuming, most)
        if found is None:
            raise Unproved("the solver gave up on a condition")
        need(len(found) <= MOST_VALUES, f"a length or an address has more than {MOST_VALUES} values")
        return sorted(found)


class Bits:
    """The words of one proof, and what the present path says of them."""

    def __init__(self, ranges: Ranges):
        self.ranges, self.session = ranges, ranges.session
        self.g, self.path, self.forms = Graph(), Path(), Forms()
        self._hidden: dict[Word, int] = {}
        self.revealed = Rewriter(self.g, self._hidden.get)
        self._alike: dict[Hashable, Value] = {}
        self._canonical: dict[Word, Value] = {}
        self._inputs: dict[Word, frozenset[Word]] = {}
        self._possible: dict[Hashable, list[int]] = {}
        self._count = 0

    def cases(self, path: Path, attempt: Callable[[], T], *, afresh: bool = False) -> Iterator[T]:
        """What `attempt` gives on each path that goes on from this one.

        If it keeps nothing from one attempt to the next, `afresh` gives it the same new words each time.
        """
        pending, count = [path], self._count
        while pending:
            start = pending.pop()
            self.path, self._count = start.copy(), count if afresh else self._count
            try:
                found = attempt()
            except Fork as fork:
                pending += (self.answered(start, fork.question, answer) for answer in fork.answers)
            else:
                yield found

    def answered(self, path: Path, question: Hashable, answer: int) -> Path:
        """A copy of the path, with what the present one has assumed since, and this answer."""
        present, self.path = self.path, Path(dict(self.path.answers), dict(self.path.facts), dict(path.notes))
        self.assume(question, answer)
        found, self.path = self.path, present
        return found

    def fresh(self, name: str, can: int = ONES, taint: int = DATA) -> Value:
        self._count += 1
        return self.g.input(f"{name} #{self._count}", can, taint)

    def junk(self) -> Value:
        return self.fresh("what a call left", taint=JUNK)

    def hidden(self, value: int, can: int = ONES) -> Value:
        """A word that has this value on this path. To the code it is a secret, and cannot steer a branch."""
        word = self.fresh(f"the secret {value:#x}", can)
        assert isinstance(word, Word)
        self._hidden[word] = value
        return word

    def canonical(self, value: Value) -> Value:
        """One word for all that hold the same bits, however they were shifted, masked and put together."""
        if isinstance(value, int):
            return value
        if value not in self._canonical:
            word = self.revealed(value)
            if isinstance(word, Word) and word.op > Op.ADDRESS:
                terms, constant = self.forms.of(word)
                word = (
                    self._alike.setdefault((frozenset(terms.items()), constant), word) if terms else constant
                )
                for (source, by), mask in terms.items() if len(terms) == 1 and not constant else ():
                    word = source if (by, mask) == (0, source.may) else word
            self._canonical[value] = word
        return self._canonical[value]

    def plain(self, value: Value) -> Value:
        """The same bits, in a word that depends on nothing which shifts and masks have removed."""
        g, (terms, number) = self.g, self.forms.of(value)
        total: Value = number
        if any(source.op >= Op.MUL for source, _ in terms):
            return value
        return reduce(
            g.xor, (g.and_(g.shift(source, by), mask) for (source, by), mask in terms.items()), total
        )

    def inputs(self, word: Word) -> frozenset[Word]:
        if word not in self._inputs:
            self._inputs[word] = frozenset(w for w in cone([word]) if w.op <= Op.ADDRESS)
        return self._inputs[word]

    def choose(self, question: Hashable, count: int = 2) -> int:
        """The answer to a question of which nothing is known, so that each answer is a case."""
        if question not in self.path.answers:
            raise Fork(question, range(count))
        return self.path.answers[question]

    def assume(self, question: Hashable, answer: int) -> None:
        self.path.answers[question] = answer
        if isinstance(question, Word):
            related = self._related(question) | {question}
            for word in related:
                self.path.facts |= dict.fromkeys(self.inputs(word), related)

    def _related(self, word: Word) -> frozenset[Word]:
        return frozenset[Word]().union(*(self.path.facts.get(leaf, ()) for leaf in self.inputs(word)))

    def possible(self, value: Value) -> list[int]:
        """All the values that a word can have on this path."""
        word = self.revealed(value)
        if isinstance(word, int):
            return [word]
        if word in self.path.answers:
            return [self.path.answers[word]]
        facts = tuple(sorted(self._related(word), key=operator.attrgetter("index")))
        answers = tuple(self.path.answers[fact] for fact in facts)
        if (key := (word, facts, answers)) not in self._possible:
            self._possible[key] = self.ranges.of(word, facts, answers)
        return self._possible[key]

    def number(self, value: Value) -> int:
        """A word's value, with a case for each that it can have."""
        values = self.possible(value)
        if len(values) != 1:
            raise Fork(self.revealed(value), values)
        return values[0]

    def holds(self, bit: Value) -> bool:
        return self.number(bit) == 1

    def count(self, length: Value, most: int) -> int:
        """The lesser of the two."""
        return self.number(length) if self.holds(self.g.less(length, most)) else most

    def certain(self, bit: Value) -> bool:
        """Whether the path implies it."""
        return 0 not in self.possible(bit)

    def equal(self, first: Words, second: Words) -> Value:
        pairs = zip(map(self.canonical, first), map(self.canonical, second), strict=True)
        return self.is_zero([self.g.xor(x, y) for x, y in pairs])

    def is_zero(self, words: Words) -> Value:
        return self.g.is_zero(reduce(self.g.or_, [0, *words]))

    def below(self, words: Words, limit: int) -> Value:
        """The bit that a number, the least significant word first, is less than the limit."""
        g = self.g
        if limit >> 64 * len(words):
            return 1
        found: Value = 0
        for i, word in enumerate(words):
            part = limit >> 64 * i & ONES
            found = g.or_(g.less(word, part), g.and_(g.is_zero(g.xor(word, part)), found))
        return found

    def field(self, words: Words, low: int, bits: int) -> Value:
        """At most 64 bits of a number."""
        g, (index, by) = self.g, divmod(low, 64)
        first, second = (words[i] if i < len(words) else 0 for i in (index, index + 1))
        return g.and_(g.xor(g.shift(first, -by), g.shift(second, 64 - by)), ones(bits))

    def octets(self, words: Words, count: int) -> list[Value]:
        """The bytes of memory that holds these words."""
        return [self.field(words, 8 * i, 8) for i in range(count)]

    def big_endian(self, octets: Words, count: int) -> list[Value]:
        """So many words of the number that the bytes spell."""
        words: list[Value] = [0] * count
        for i, octet in enumerate(reversed(octets)):
            words[i // 8] = self.g.xor(words[i // 8], self.g.shift(octet, 8 * (i % 8)))
        return list(map(self.canonical, words))


def constant(value: int, count: int) -> list[Value]:
    return [value >> 64 * i & ONES for i in range(count)]


def known(words: Words) -> int | None:
    """The number, if each of its words is known."""
    numbers = [word for word in words if isinstance(word, int)]
    return sum(w << 64 * i for i, w in enumerate(numbers)) if len(numbers) == len(words) else None


def runs(mask: int) -> list[range]:
    """Its stretches of ones."""
    starts, stops = positions(mask & ~(mask << 1)), positions(~mask & mask << 1)
    return list(map(range, starts, stops))
