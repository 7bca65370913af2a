"""Decides whether an output, as a graph of words, is the result that a claim asks for."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import z3

from taucheck.evidence.record import Outcome
from taucheck.proofs.kernels import algebra
from taucheck.proofs.kernels.claims import Result, Words, polynomial
from taucheck.proofs.kernels.disjoint import with_xors
from taucheck.proofs.kernels.encoding import Expansion, holds
from taucheck.proofs.machine.narrow import Narrow
from taucheck.proofs.machine.smt import Translation
from taucheck.proofs.machine.words import ONES, Graph, Op, Value, Word, cone, evaluate, ones, shifted
from taucheck.proofs.solver import Solver
from taucheck.spec.polynomials import remainder

Z3 = "Z3"
NORMAL_FORM = "algebraic normal form"
CARRY_BOUND = "algebraic normal form with a bound on carries"
SEARCH = "search for a counterexample"
LAST_RESORT_SECONDS = 15.0
"""Z3's time on a multiplication that the normal form cannot reach, which it seldom finishes."""


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    method: str
    inputs: dict[Word, int] = field(default_factory=dict)
    """If it failed, a counterexample. The inputs not named are 0."""
    reason: str = ""
    obstacle: algebra.OutOfReach | None = None


def samples(roots: Words) -> Iterator[dict[Word, int]]:
    """Inputs that are likely to show a fault. Carries need dense words."""
    inputs = [word for word in cone(roots) if word.op is Op.INPUT]
    rng = random.Random(0)
    yield {}
    yield dict.fromkeys(inputs, ONES)
    for _ in range(8):
        yield {word: rng.getrandbits(64) for word in inputs}
        yield {word: rng.choice((0, ONES)) for word in inputs}


def is_met(output: list[int], result: Result) -> bool:
    value = sum(word << 64 * i for i, word in enumerate(output))
    return not value >> result.bits and remainder(value, result.modulus) == result.concrete()


class Obligation:
    def __init__(
        self,
        name: str,
        output: Words,
        result: Result,
        solver: Solver,
        forms: algebra.Forms,
        graph: Graph | None = None,
    ):
        """With the words' `graph`, what the normal form cannot reach is rewritten and tried again."""
        self.graph = graph
        self.name, self.output, self.result, self.solver, self.forms = name, output, result, solver, forms
        self.roots: list[Value] = [*output, *(x for x, _ in result.value)]

    def decide(self, by_solver: bool) -> Decision:
        try:
            decision = self._by_algebra_on_any_form()
        except algebra.OutOfReach as obstacle:
            return replace(self._by_other_means(obstacle.word), obstacle=obstacle)
        except TimeoutError:
            return Decision(
                Outcome.UNKNOWN, NORMAL_FORM, reason=f"the solver gave up on {self.name}: timeout"
            )
        if decision.outcome is not Outcome.PROVED:
            return decision
        if by_solver:
            return self._by_solver(self.solver)
        if self.solver.export:
            Expansion(self.forms).export(self.solver, self.name, self.output, self.result)
        return decision

    def _by_algebra_on_any_form(self) -> Decision:
        try:
            return self._by_algebra(self.output)
        except algebra.OutOfReach:
            if not (g := self.graph):
                raise
            output = with_xors(g, Narrow(g).expanded(self.output), self.forms, self.solver.seconds)
            if output == self.output:
                raise
        return self._by_algebra(output)

    def _by_algebra(self, output: Words) -> Decision:
        modulus, bits = self.result.modulus, self.result.bits
        difference = algebra.Sum(modulus, self.forms, self.solver.seconds)
        for x, weight in polynomial(output) + self.result.value:
            difference.add(x, remainder(weight, modulus))
        excess = algebra.Sum(1 << 64 * len(output) | 1, self.forms, self.solver.seconds)
        for i, (x, weight) in enumerate(polynomial(output)):
            excess.add(x, weight, ONES & ~shifted(ones(bits), -64 * i))
        for total in (difference, excess):
            if (inputs := total.counterexample()) is not None:
                return Decision(Outcome.FAILED, NORMAL_FORM, inputs)
        return Decision(Outcome.PROVED, CARRY_BOUND if difference.used_carry_bound else NORMAL_FORM)

    def _by_solver(self, solver: Solver) -> Decision:
        terms = Translation()
        terms.prepare(self.roots)
        answer = solver.prove(self.name, holds(terms, self.output, self.result), logic="QF_BV")
        inputs = terms.counterexample(answer) if answer.outcome is Outcome.FAILED else {}
        return Decision(answer.outcome, Z3, inputs, answer.reason)

    def _by_other_means(self, obstacle: Word) -> Decision:
        brief = replace(self.solver, seconds=min(self.solver.seconds, LAST_RESORT_SECONDS))
        for inputs in self._suspects(obstacle, replace(brief, export=None)):
            values = evaluate(self.roots, inputs)
            weights = (weight for _, weight in self.result.value)
            expected = replace(self.result, value=list(zip(values[len(self.output) :], weights, strict=True)))
            if not is_met(values[: len(self.output)], expected):
                return Decision(Outcome.FAILED, SEARCH, inputs)
        multiplies = any(word.op >= Op.MUL and isinstance(word.y, Word) for word in cone(self.roots))
        return self._by_solver(brief if multiplies else self.solver)

    def _suspects(self, obstacle: Word, solver: Solver) -> Iterator[dict[Word, int]]:
        """The samples; then, since a comparison may hold at one input only, some with each outcome."""
        general = list(samples(self.roots))
        yield from general
        for outcome in (0, 1) if obstacle.op is Op.LESS else ():
            terms = Translation()
            answer = solver.prove(self.name, z3.Not(terms(obstacle) == outcome), logic="QF_BV")
            if answer.outcome is Outcome.FAILED:
                yield from (inputs | terms.counterexample(answer) for inputs in general[:4])
