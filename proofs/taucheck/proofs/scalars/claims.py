"""What can be claimed of a function's outputs, and how each kind of claim is cut into questions for Z3."""

import operator
import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import z3

from taucheck.evidence.record import Outcome
from taucheck.proofs.machine.smt import Translation
from taucheck.proofs.machine.words import Graph, Op, Value, Word, cone, evaluate
from taucheck.proofs.scalars.excerpts import Excerpts
from taucheck.proofs.scalars.integers import Integers, W, largest
from taucheck.proofs.solver import Solver, Term

DEEPEST = 4
"""An induction step that fails is tried again from further back, by up to so many steps."""


class Unproved(Exception):
    """A claim was not proved. It is false only if some input shows that on the compiled code."""

    def __init__(self, reason: str, suspect: dict[Word, int] | None = None):
        super().__init__(reason)
        self.suspect = suspect or {}


@dataclass
class Session:
    """The questions about one function. Each is asked once, whatever the lengths and places it recurs at."""

    solver: Solver
    name: str
    excerpts: Excerpts = field(default_factory=Excerpts)
    answers: dict[Hashable, dict[Word, int] | None] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return sum(answer is None for answer in self.answers.values())

    def refute(
        self, key: Hashable, logic: str, pose: Callable[[], tuple[Term, list[Term], dict[Word, Term]]]
    ) -> dict[Word, int] | None:
        """None if the claim follows from the assumptions, and else the inputs' values where it does not."""
        if key not in self.answers:
            claim, assuming, inputs = pose()
            name = f"{self.name}.{self.count + 1}"  # a refuted attempt's file is replaced by the next
            answer = self.solver.prove(name, claim, assuming, logic=logic)
            if answer.outcome is Outcome.UNKNOWN:
                raise Unproved(answer.reason)
            refuted = answer.outcome is Outcome.FAILED
            self.answers[key] = {w: answer.value(term) for w, term in inputs.items()} if refuted else None
        return self.answers[key]

    def refute_bits(self, holds: Callable[..., Term], words: tuple[Value, ...]) -> dict[Word, int] | None:
        def pose() -> tuple[Term, list[Term], dict[Word, Term]]:
            terms = Translation()
            return holds(*map(terms, words)), [], terms.inputs

        return self.refute((holds, words), "QF_BV", pose)

    def refute_numbers(self, holds: Callable[..., Term], words: tuple[Value, ...]) -> dict[Word, int] | None:
        def pose() -> tuple[Term, list[Term], dict[Word, Term]]:
            terms = Integers(words)
            return holds(*map(terms, words)), terms.facts, terms.inputs

        return self.refute((holds, words), "QF_UFLIA", pose)


class Claim(Protocol):
    def prove(self, session: Session) -> None:
        """Return, or raise `Unproved`."""


def _restored(values: dict[Word, int], origins: dict[Word, Word]) -> dict[Word, int]:
    return {origins[word]: value for word, value in values.items()}


@dataclass(frozen=True)
class Bits:
    """`holds` is true of the words, as bit-vectors."""

    holds: Callable[..., Term]
    words: Sequence[Value]

    def prove(self, session: Session) -> None:
        words, origins = session.excerpts.take(self.words)
        if (values := session.refute_bits(self.holds, words)) is not None:
            raise Unproved("Z3 refutes the contract", _restored(values, origins))


@dataclass(frozen=True)
class ByCases:
    """Whatever value `selector` has, `holds` is true of that value and of the words, as integers.

    Trial runs suggest which words of the code the selector decides, as it does a table's entries. Z3 proves
    that on bit-vectors, and the rest on integers with those words replaced by their values.
    """

    selector: Value
    values: Sequence[int]
    holds: Callable[..., Term]
    words: Sequence[Value]

    def prove(self, session: Session) -> None:
        Bits(lambda s: z3.Or([s == value for value in self.values]), [self.selector]).prove(session)
        inner: list[Value] = [word for word in cone(self.words) if word.op < Op.MUL]
        inputs = [word for word in cone([self.selector, *inner]) if word.op is Op.INPUT]
        rng = random.Random(0)
        trials = ({word: rng.getrandbits(64) for word in inputs} for _ in range(64 * len(self.values)))
        runs = [evaluate([self.selector, *inner], trial) for trial in trials]
        for value in self.values:
            columns = zip(*(run[1:] for run in runs if run[0] == value), strict=True)
            fixed = {word: seen[0] for word, seen in zip(inner, columns, strict=False) if len({*seen}) == 1}
            self._case(session, value, fixed)

    def _case(self, session: Session, value: int, fixed: dict[Value, int]) -> None:
        def are_fixed(terms: Sequence[Term]) -> Term:
            return z3.And([term == known for term, known in zip(terms, fixed.values(), strict=True)])

        def holds(*terms: Term) -> Term:
            return z3.Implies(are_fixed(terms[: len(fixed)]), self.holds(value, *terms[len(fixed) :]))

        Bits(lambda s, *rest: z3.Implies(s == value, are_fixed(rest)), [self.selector, *fixed]).prove(session)
        words, origins = session.excerpts.take([*fixed, *self.words], lambda w: w if w in fixed else None)
        if (values := session.refute_numbers(holds, words)) is not None:
            raise Unproved("Z3 refutes the contract", _restored(values, origins))


@dataclass(frozen=True)
class Congruence:
    """Σ coefficient·number ≡ 0 modulo 2^(64·length), where a number is its words, least significant first.

    That is so if each column, with the carry from those below it, is a multiple of 2^64. By induction on the
    columns, a step forgets all that was computed from lower words, and keeps only the bounds of the carry.
    """

    length: int
    terms: Sequence[tuple[int, Sequence[Value]]]
    positions: dict[Word, int]
    """For each word of the inputs, its index in its number."""

    def prove(self, session: Session) -> None:
        columns = [[(c, words[i]) for c, words in self.terms if i < len(words)] for i in range(self.length)]
        level: dict[Value, int] = {}
        for word in cone(value for column in columns for _, value in column):
            level[word] = max(self.positions.get(word, -1), level.get(word.x, -1), level.get(word.y, -1))
        carries = [(0, 0)]
        for column in columns:
            low = carries[-1][0] + sum(c * largest(value) for c, value in column if c < 0)
            high = carries[-1][1] + sum(c * largest(value) for c, value in column if c > 0)
            carries.append((-(-low // W), high // W))

        for i in range(self.length):
            for first in range(max(i - 1, 0), max(i - DEEPEST, 0) - 1, -1):
                suspect = self._step(session, columns[first : i + 1], carries[first : i + 1], level, first)
                if suspect is None:
                    break
            else:
                raise Unproved(f"word {i} of the result does not follow from those below it", suspect)

    @staticmethod
    def _step(
        session: Session,
        columns: list[list[tuple[int, Value]]],
        carries: list[tuple[int, int]],
        level: dict[Value, int],
        first: int,
    ) -> dict[Word, int] | None:
        words, origins = session.excerpts.take(
            (value for column in columns for _, value in column),
            lambda word: word if 0 <= level[word] < first else None,
        )
        coefficients = tuple(tuple(c for c, _ in column) for column in columns)

        def pose() -> tuple[Term, list[Term], dict[Word, Term]]:
            terms, remaining = Integers(words), iter(words)
            carry = [terms.fresh(*bounds) for bounds in carries]
            totals = [
                sum((c * terms(next(remaining)) for c in row), into)
                for row, into in zip(coefficients, carry, strict=True)
            ]
            below = [total == W * out for total, out in zip(totals, carry[1:], strict=False)]
            return totals[-1] % W == 0, [*terms.facts, *below], terms.inputs

        values = session.refute((words, coefficients, tuple(carries)), "QF_UFLIA", pose)
        return None if values is None else _restored(values, origins)


State = tuple[Value, ...]


@dataclass(frozen=True)
class Iteration:
    """The outputs are what `count` applications of `step` make of `start`.

    Trial runs suggest which words of the code hold the state after each step. Z3 then proves each such word
    right from those of the step before, so a wrong suggestion can only lose the proof.
    """

    graph: Graph
    step: Callable[[Graph, State], State]
    count: int
    start: State
    outputs: Sequence[tuple[Value, int]]
    """A word, and the index in the last state of what it must equal."""
    trial: Callable[[random.Random, Word], int]

    def prove(self, session: Session) -> None:
        holders = self._holders()
        holders[-1] = list(self.outputs)
        for i in range(1, self.count + 1):
            for first in range(i - 1, max(i - DEEPEST, 0) - 1, -1):
                suspect = self._step(session, holders, first, i)
                if suspect is None:
                    break
            else:
                raise Unproved(f"step {i} does not follow from those before it", suspect)

    def _holders(self) -> list[list[tuple[Value, int]]]:
        words: list[Value] = [w for w in cone(word for word, _ in self.outputs) if w.op < Op.MUL]
        inputs = [word for word in cone([*words, *self.start]) if word.op is Op.INPUT]
        rng = random.Random(0)
        trials = [{word: self.trial(rng, word) for word in inputs} for _ in range(64)]
        by_values: dict[tuple[int, ...], list[Value]] = {}
        for word, *values in zip(words, *(evaluate(words, trial) for trial in trials), strict=True):
            by_values.setdefault(tuple(values), []).append(word)

        def states(trial: dict[Word, int]) -> Iterator[State]:
            state: State = tuple(evaluate([*self.start], trial))
            yield state
            for _ in range(self.count):
                state = self.step(self.graph, state)
                yield state

        runs = [list(states(trial)) for trial in trials]
        for trial, run in zip(trials, runs, strict=True):
            if evaluate([word for word, _ in self.outputs], trial) != [run[-1][j] for _, j in self.outputs]:
                raise Unproved("a trial run contradicts the contract", trial)
        return [
            [
                (word, j)
                for j, values in enumerate(zip(*row, strict=True))
                for word in by_values.get(values, ())
            ]
            for row in zip(*runs, strict=True)
        ]

    def _step(
        self, session: Session, holders: list[list[tuple[Value, int]]], first: int, last: int
    ) -> dict[Word, int] | None:
        state = self.start
        labels: dict[Value, Hashable] = {}
        if first:
            state = tuple(self.graph.input(f"state {j}") for j in range(len(state)))
            labels = {word: word for row in holders[1:first] for word, _ in row}
            labels |= dict(holders[first]) | {word: j for j, word in enumerate(state)}
        for _ in range(first, last):
            state = self.step(self.graph, state)
        for word, j in holders[last]:
            words, origins = session.excerpts.take((word, state[j]), labels.get)
            if (values := session.refute_numbers(operator.eq, words)) is not None:
                return _restored(values, origins)
        return None
