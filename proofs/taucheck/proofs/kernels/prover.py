"""Proves a claim about one function: its values, its aliasing, its memory, and its freedom from branches."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from taucheck.evidence.record import Outcome
from taucheck.proofs.kernels import algebra, calling, replay
from taucheck.proofs.kernels.calling import Sharing
from taucheck.proofs.kernels.claims import Claim, Words
from taucheck.proofs.kernels.obligations import Obligation, samples
from taucheck.proofs.kernels.variable_time import Follower
from taucheck.proofs.machine.calls import Passing
from taucheck.proofs.machine.executor import Machine, Program
from taucheck.proofs.machine.memory import Dependence, Stop, Violation
from taucheck.proofs.machine.words import DATA, JUNK, Graph, Word, evaluate
from taucheck.proofs.solver import Solver
from taucheck.spec.errors import CouldNotCheck

EXECUTION = "symbolic execution"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    method: str
    count: int = 0
    detail: str = ""
    place: int = 0
    """The address of the instruction at fault, if one can be named."""
    aliased: bool = False
    """Whether it went wrong only once an output was an input's buffer."""
    instructions: int = 0
    """How many run with separate buffers, on the longest path."""
    emulated: bool = False
    """Whether a counterexample was replayed on the model."""
    leaks: Mapping[int, Dependence] = field(default_factory=dict)
    """The branches and addresses that depend on the data, by their instruction."""
    leak_is_shown: bool = False
    """Whether the first of those was seen to differ between two inputs."""

    @property
    def figures(self) -> dict[str, int]:
        return {"instructions": self.instructions} if self.instructions else {}


@dataclass
class Prover:
    program: Program
    entry: int
    claim: Claim
    solver: Solver
    name: str
    """Names the exported obligations."""
    ours: bool = True
    """A branch on data is a fault in libbec. In other code it is followed, and noted."""
    graph: Graph = field(default_factory=Graph)
    forms: algebra.Forms = field(default_factory=algebra.Forms)
    _proved: dict[object, str] = field(default_factory=dict)
    _hazards: set[tuple[str, str]] = field(default_factory=set)
    _compares: bool = False
    """Whether the code asks if two of its pointers are equal."""
    _instructions: int = 0
    _leaks: dict[int, Dependence] = field(default_factory=dict)

    def prove(self) -> Verdict:
        verdict = self._of_values()
        shown = any(_varies(leak.word) for leak in itertools.islice(self._leaks.values(), 1))
        return replace(verdict, leaks=self._leaks, leak_is_shown=shown)

    def _of_values(self) -> Verdict:
        for sharing in self._sharings():
            try:
                verdict = self._check(sharing)
            except Stop as stop:
                verdict = self._stopped(stop, sharing)
            if verdict:
                return verdict
        methods = set(self._proved.values())
        methods -= {m for m in methods for longer in methods - {m} if longer.startswith(m)}
        method = " and ".join(sorted(methods))
        return Verdict(Outcome.PROVED, method, len(self._proved), instructions=self._instructions)

    def _sharings(self) -> Iterator[Sharing]:
        """Separate buffers; then each way to share them in which a write could reach a later read.

        Any other way runs exactly as separate buffers do, with the input as the output's first content.
        Code that compares its pointers is run in every way, also with two inputs the same.
        """
        yield {}
        if not self._hazards and not self._compares:
            return
        inputs = [b for b in self.claim.buffers if not b.output and b.passing is Passing.POINTER]
        options = [
            [
                None,
                *(c.name for c in self.claim.buffers if b.name in c.aliases),
                *(c.name for c in inputs[:i] if self._compares and c.masks == b.masks),
            ]
            for i, b in enumerate(inputs)
        ]
        for choice in sorted(itertools.product(*options), key=lambda c: -c.count(None))[1:]:
            sharing = {b.name: owner for b, owner in zip(inputs, choice, strict=True) if owner}
            if (self._compares or self._hazards & sharing.items()) and not sharing.keys() & sharing.values():
                yield sharing

    @property
    def _outputs(self) -> set[str]:
        return {b.name for b in self.claim.buffers if b.output}

    def _aliased(self, sharing: Sharing) -> bool:
        return not self._outputs.isdisjoint(sharing.values())

    def _run(
        self, machine: Machine, contents: dict[str, Words], sharing: Sharing
    ) -> tuple[dict[str, Words], int]:
        if self._compares or not sharing:
            machine.apart = calling.apart(self.graph, self.claim, sharing)
        follower = None if self.ours else Follower(machine, self.forms, self._leaks)
        outputs = calling.execute(
            machine, self.entry, self.claim, contents, sharing, follower.call if follower else None
        )
        if not sharing:
            regions = machine.memory.regions
            self._compares |= machine.compared
            self._instructions = max(self._instructions, machine.steps)
            self._hazards |= {
                (a, b.name)
                for b in self.claim.buffers
                for a in b.aliases
                if regions[b.name].written_before_read(regions[a])
            }
        return outputs, machine.fork

    def _check(self, sharing: Sharing) -> Verdict | None:
        contents = calling.contents_of(self.graph, self.claim, sharing)
        inputs = {b.name: contents[b.name] for b in self.claim.buffers if b.is_input}
        results = self.claim.results(self.graph, inputs)
        for outputs, fork in self.program.explore(self.graph, lambda m: self._run(m, contents, sharing)):
            for name, result in results.items():
                output = result.output(self.graph, name, outputs)
                key = (name, *output, *(word for words in inputs.values() for word in words))
                if key in self._proved:
                    continue
                title = f"{self.name}.{len(self._proved) + 1}"
                decision = Obligation(title, output, result, self.solver, self.forms, self.graph).decide(
                    self.claim.by_solver
                )
                if decision.outcome is Outcome.PROVED:
                    self._proved[key] = decision.method
                    continue
                place, cause = 0, []
                if obstacle := decision.obstacle:
                    place = obstacle.word.place
                    cause = [
                        f"{self.program.quote(place) if place else 'a product of the inputs'} {obstacle}"
                    ]
                if decision.outcome is Outcome.UNKNOWN:
                    return Verdict(
                        Outcome.UNKNOWN, decision.method, 0, ", and ".join([*cause, decision.reason]), place
                    )
                if any(word.taint == JUNK for word, value in decision.inputs.items() if value) and not cause:
                    names = ", ".join(word.x for word in decision.inputs if word.taint == JUNK)
                    cause = [f"{name} depends on {names}"] if len(decision.inputs) < 3 else []
                verdict = self._replayed(decision.method, cause, decision.inputs, sharing, place)
                if fork and verdict.outcome is Outcome.UNKNOWN:
                    doubt = "depends on where the buffers lie, and the way taken from it may be impossible"
                    detail = f"{self.program.quote(fork)} {doubt}\n{verdict.detail}"
                    return replace(verdict, detail=detail, place=fork)
                return verdict
        return None

    def _replayed(
        self, method: str, cause: list[str], inputs: Mapping[Word, int], sharing: Sharing, place: int
    ) -> Verdict:
        """A counterexample counts only once a run of the code has shown it."""
        symbolic = calling.contents_of(self.graph, self.claim, sharing)
        contents = {name: evaluate(words, inputs) for name, words in symbolic.items()}
        try:
            shown, emulated = replay.show_fault(self.program, self.entry, self.claim, contents, sharing)
            outcome = Outcome.FAILED
        except CouldNotCheck as reason:
            shown = [
                f"the proof fails at this input, but {reason}:",
                *replay.listing(self.claim, contents, sharing),
            ]
            outcome, emulated = Outcome.UNKNOWN, False
        detail = "\n".join([*cause, *shown])
        return Verdict(outcome, method, 0, detail, place, self._aliased(sharing), emulated=emulated)

    def _stopped(self, stop: Stop, sharing: Sharing) -> Verdict:
        cause = f"{self.program.quote(stop.place)} {stop}" if stop.place else f"{self.name} {stop}"
        if isinstance(stop, Violation):
            for inputs in itertools.islice(samples([*self.graph.inputs()]), 3):
                verdict = self._replayed(EXECUTION, [cause], inputs, sharing, stop.place)
                if verdict.outcome is Outcome.FAILED:
                    return verdict
        at_fault = isinstance(stop, Violation) or (isinstance(stop, Dependence) and _varies(stop.word))
        outcome = Outcome.FAILED if at_fault and self.ours and stop.certain else Outcome.UNKNOWN
        return Verdict(outcome, EXECUTION, 0, cause, stop.place, self._aliased(sharing))


def _varies(word: Word) -> bool:
    """Whether two inputs are found that give it different values."""
    return bool(word.taint & DATA) and len({evaluate([word], inputs)[0] for inputs in samples([word])}) > 1
