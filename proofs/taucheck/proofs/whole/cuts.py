"""Proves code in which products are inlined, by cutting it where the formula has an operand.

Trial runs suggest which words of the code hold each operand of a product or a square. Each is then proved
from the operands before it, taken as free. That is a statement about all inputs whatever the suggestion was,
so a wrong one can only lose the proof.
"""

import random
from collections.abc import Hashable
from dataclasses import dataclass
from functools import reduce

from taucheck.proofs.kernels import claims
from taucheck.proofs.kernels.algebra import Forms
from taucheck.proofs.machine.words import MEANING, Graph, Op, Value, Word, cone, evaluate, positions
from taucheck.proofs.scalars.claims import Unproved
from taucheck.proofs.whole.elements import Element, Elements, carryless, congruent, reduced_by
from taucheck.proofs.whole.paths import Bits, Rewriter, Words, constant, known, need
from taucheck.spec.parameters import Field

_CHOICES = (0, 0xAA, 0xFF)
"""For a word of up to eight secret bits. Each bit, and each sum of two neighbours, takes both its values."""
_CAREFUL_ROUNDS = 10
"""Of trials with each choice."""


@dataclass(eq=False)
class Step:
    """A value of the formula: an input, or a sum, product or square of earlier ones."""

    op: str
    args: tuple["Step", ...] = ()
    words: Words = ()
    """An input's. A `bit` has one, which is 0 or 1."""

    def __add__(self, other: "Step") -> "Step":
        return Step("sum", (self, other))

    def __mul__(self, other: "Step") -> "Step":
        return Step("product", (self, other))

    def __pow__(self, exponent: int) -> "Step":
        """A power of 2."""
        return self if exponent == 1 else Step("square", (self,)) ** (exponent // 2)


def _terms(step: Step, stops: set[Step]) -> list[Step]:
    """The terms of a sum, as far down as `stops`."""
    if step.op != "sum":
        return [step]
    return [term for arg in step.args for term in ([arg] if arg in stops else _terms(arg, stops))]


class Cuts:
    def __init__(self, bits: Bits, field: Field, *, careful: bool):
        """The quick way may confuse words that differ in only a few bits. It also cuts between two squares,
        where a compiler may have taken some bits of the second straight from the operand of the first.
        """
        self.bits, self.field, self._careful = bits, field, careful
        self._tried: dict[Step, list[int]] = {}
        spare = 64 * field.words - field.m
        self._loose = tuple(e + spare for e in field.exponents)
        """A loose element that a reduction leaves is the remainder by z^spare·f."""
        self._g, self._forms = Graph(), Forms()
        self._proved: set[Hashable] = set()
        self._holders: dict[Step, list[list[Value]]] = {}
        """For each word of an operand, the words of the code that seem to hold it, the earliest first."""
        self._support: dict[Step, list[Step]] = {}
        self._equal: set[tuple[Value, Value]] = set()
        self._inputs: list[dict[Word, int]] = []
        self._values: list[dict[Value, int]] = []
        self._by_trials: dict[tuple[Value, ...], list[Value]] = {}
        self._small: dict[Word, Word | None] = {}
        """For a word that depends on nothing but a word of a few bits, that word."""

    def prove(self, outputs: list[tuple[Words, Step, bool]]) -> None:
        """Each output is congruent to its step, and reduced if so marked. Else raises `Unproved`."""
        self._try(cone(word for words, _, _ in outputs for word in words))
        for words, step, _ in outputs:
            for values, inputs, wanted in zip(self._values, self._inputs, self._trials(step), strict=True):
                if reduced_by(wanted ^ (known([values.get(w, w) for w in words]) or 0), self.field.exponents):
                    raise Unproved("its result is not the formula's", inputs)
        for words, step, reduced in outputs:
            self._segment(words, step, self.field.m if reduced else 64 * self.field.words)

    def _try(self, words: list[Word]) -> None:
        rng = random.Random(0)
        for choice in _CHOICES * (_CAREFUL_ROUNDS if self._careful else 1):
            inputs, values = dict[Word, int](), dict[Value, int]()
            get = values.get
            for word in words:
                if word.op <= Op.ADDRESS:
                    values[word] = inputs[word] = (
                        rng.getrandbits(64) if word.may > 0xFF else choice
                    ) & word.may
                else:
                    values[word] = MEANING[word.op](get(word.x, word.x), get(word.y, word.y))
            self._inputs.append(inputs)
            self._values.append(values)
        for word in words:
            self._by_trials.setdefault(tuple([values[word] for values in self._values]), []).append(word)
            if word.op <= Op.ADDRESS:
                self._small[word] = word if word.may <= 0xFF else None
            else:
                sources = {self._small[x] for x in (word.x, word.y) if isinstance(x, Word)}
                self._small[word] = sources.pop() if len(sources) == 1 else None

    def _trials(self, step: Step) -> list[int]:
        if step not in self._tried:
            if step.words:
                self._tried[step] = [known(evaluate([*step.words], inputs)) or 0 for inputs in self._inputs]
            else:
                pairs = zip(self._trials(step.args[0]), self._trials(step.args[-1]), strict=True)
                self._tried[step] = [
                    x ^ y if step.op == "sum" else reduced_by(carryless(x, y), self._loose) for x, y in pairs
                ]
        return self._tried[step]

    def _held(self, step: Step) -> list[list[Value]]:
        if step.words:
            return [[word] for word in step.words]
        columns = zip(*(constant(value, self.field.words) for value in self._trials(step)), strict=True)
        return [self._by_trials.get(column, []) for column in columns]

    def _cut(self, step: Step) -> None:
        if step not in self._holders:
            need(
                all(holders := self._held(step)), "no words of the code hold an operand that the formula has"
            )
            if not step.words:
                self._segment([words[0] for words in holders], step, 64 * self.field.words)
            self._holders[step] = holders

    def _factors(self, term: Step) -> tuple[Step, ...]:
        """A masked sum is cut at its two terms where the code has them: a swap may start from either."""
        masked_sum = [arg.op for arg in term.args] == ["bit", "sum"]
        if masked_sum and all(all(self._held(part)) for part in term.args[1].args):
            return term.args[0], *term.args[1].args
        return term.args or (term,)

    def _operands(self, step: Step) -> list[Step]:
        if step not in self._support:
            terms = _terms(step, set())
            masked = [
                f for term in terms if term.args and term.args[0].op == "bit" for f in self._factors(term)
            ]
            others = (
                f for term in _terms(step, set(masked)) if term not in masked for f in self._factors(term)
            )
            self._support[step] = list(dict.fromkeys((*masked, *others)))
        return self._support[step]

    def _freed(self, step: Step) -> Rewriter:
        """Copies words, with a free input for each word of the operands that the step is made from."""
        g, operands = self._g, self._operands(step)
        while self._careful and step.op == operands[0].op == "square":
            self._cut(operands[0])
            operands = self._operands(operands[0])
        places: dict[Value, tuple[int, Step, int]] = {}
        for i, operand in enumerate(operands):
            self._cut(operand)
            for j, holders in enumerate(self._holders[operand] if operand.op != "bit" else ()):
                places |= {word: (i, operand, j) for word in holders if word not in places}

        def replacement(word: Word) -> Value | None:
            if word in places:
                i, operand, j = places[word]
                first = self._holders[operand][j][0]
                assert isinstance(first, Word)
                self._same(first, word, operand)
                return g.input(f"operand {i}[{j}]", first.may)
            if word.op <= Op.ADDRESS:
                return g.input(str(word.x), word.may)
            return self._affine(word, source) if (source := self._small.get(word)) else None

        return Rewriter(g, replacement)

    def _affine(self, word: Word, source: Word) -> Value | None:
        """A mask as a sum over the bits that it comes from, if all their values show that it is one."""
        g, free = self._g, self._g.input(str(source.x), source.may)
        table = [evaluate([word], {source: value})[0] for value in range(source.may + 1)]
        changes = {i: table[0] ^ table[1 << i] for i in positions(source.may)}
        for value, entry in enumerate(table):
            if entry != reduce(int.__xor__, (changes[i] for i in positions(value & source.may)), table[0]):
                return None
        return reduce(g.xor, [table[0], *(g.spread(g.bit(free, i), mask) for i, mask in changes.items())])

    def _same(self, first: Value, other: Value, step: Step) -> None:
        """The compiler may compute a word twice."""
        if first is not other and (first, other) not in self._equal:
            copy = self._freed(step)
            self._decide([copy(first)], claims.exactly([(copy(other), 1)], 64))
            self._equal.add((first, other))

    def _segment(self, words: Words, step: Step, bits: int) -> None:
        g, copy, value = self._g, self._freed(step), claims.Polynomial()

        def free(operand: Step) -> list[Value]:
            return [copy(holders[0]) for holders in self._holders[operand]]

        stops = set(self._operands(step))
        for term in _terms(step, stops):
            if term in stops:
                value += claims.polynomial(free(term))
            elif term.op == "square":
                value += claims.square(g, free(term.args[0]))
            elif term.args[0].op == "bit":
                mask = g.spread(g.and_(free(term.args[0])[0], 1))
                for part in self._factors(term)[1:]:
                    value += claims.polynomial([g.and_(word, mask) for word in free(part)])
            else:
                value += claims.product(g, *map(free, term.args))
        self._decide(list(map(copy, words)), claims.Result(value, self.field.modulus, bits))

    def _decide(self, output: list[Value], result: claims.Result) -> None:
        if (key := (*output, *result.value, result.bits)) not in self._proved:
            need(congruent(self.bits, output, result, self._forms), "a stretch of it is not the formula's")
            self._proved.add(key)


class Steps(Elements):
    """Elements as the words that hold them. A comparison is only noted, and `prove` decides them all."""

    def __init__(self, bits: Bits, field: Field):
        super().__init__(bits, field)
        self._reduced: set[tuple[Value, ...]] = set()
        self._outputs: list[tuple[Words, Step, bool]] = []
        self._proved: set[Hashable] = set()

    def any(self) -> Element:
        return self.read([self.bits.fresh("an element") for _ in self.masks])

    def words(self, value: Element, *, loose: bool = False) -> list[Value]:
        assert loose
        return list(value.words)

    def read(self, given: Words) -> Element:
        return Step("input", words=tuple(given))

    def is_reduced(self, words: Words) -> bool:
        self._reduced.add(tuple(words))
        return True

    def same(self, f: Element, g: Element) -> bool:
        self._outputs.append((f.words, g, f.words in self._reduced))
        return True

    def prove(self) -> None:
        """Runs that differ only in where the stack lies leave the same words."""
        outputs, self._outputs = self._outputs, []
        if outputs and (key := tuple(words for words, _, _ in outputs)) not in self._proved:
            try:
                Cuts(self.bits, self.field, careful=False).prove(outputs)
            except Unproved:
                Cuts(self.bits, self.field, careful=True).prove(outputs)
            self._proved.add(key)
