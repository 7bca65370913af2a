"""Proves a claim about one function: its values, its aliasing, its memory, and its freedom from branches."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from taucheck.evidence.record import Outcome
from taucheck.proofs.kernels import algebra, replay
from taucheck.proofs.kernels.claims import RETURNED, Buffer, Claim, Words
from taucheck.proofs.kernels.obligations import Obligation, samples
from taucheck.proofs.machine.executor import Machine, Program
from taucheck.proofs.machine.memory import Dependence, Region, Stop, Violation
from taucheck.proofs.machine.words import DATA, JUNK, Graph, Value, Word, evaluate
from taucheck.proofs.solver import Solver
from taucheck.spec.errors import CouldNotCheck

EXECUTION = "symbolic execution"
Sharing = Mapping[str, str]
"""For each input that is the same buffer as an output or an earlier input, that one."""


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
    """A branch on data is a fault in libbec. In other code it is only a limit of the method."""
    graph: Graph = field(default_factory=Graph)
    forms: algebra.Forms = field(default_factory=algebra.Forms)
    _proved: dict[object, str] = field(default_factory=dict)
    _hazards: set[tuple[str, str]] = field(default_factory=set)
    _compares: bool = False
    """Whether the code asks if two of its pointers are equal."""
    _instructions: int = 0

    def prove(self) -> Verdict:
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
        inputs = [b for b in self.claim.buffers if not b.output]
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

    def _apart(self, sharing: Sharing) -> set[Value]:
        """The equalities of pointers that another sharing covers, or that the claim excludes."""
        g, owners = self.graph, [b for b in self.claim.buffers if b.name not in sharing]
        return {
            g.is_zero(differ(g.address(b.name), g.address(c.name)))
            for b, c in itertools.permutations(owners, 2)
            if b.output or c.output or b.masks == c.masks
            for differ in (g.sub, g.xor)
        }

    @property
    def _outputs(self) -> set[str]:
        return {b.name for b in self.claim.buffers if b.output}

    def _aliased(self, sharing: Sharing) -> bool:
        return not self._outputs.isdisjoint(sharing.values())

    def _contents(self, sharing: Sharing) -> dict[str, Words]:
        """What each buffer holds on entry."""
        g, contents = self.graph, {}
        for b in self.claim.buffers:
            group = [c for c in self.claim.buffers if sharing.get(c.name) == sharing.get(b.name, b.name)]
            source = min(group, key=lambda c: sum(c.masks), default=b)
            contents[b.name] = [
                g.input(f"{source.name}[{i}]", source.masks[i])
                if i < source.words and not source.output
                else g.input(f"{sharing.get(b.name, b.name)}[{i}] on entry", taint=JUNK)
                for i in range(b.words)
            ]
        return contents

    def _run(
        self, machine: Machine, contents: dict[str, Words], sharing: Sharing
    ) -> tuple[dict[str, Words], int]:
        regions = machine.memory.regions
        for b in sorted(self.claim.buffers, key=lambda b: b.words):  # of shared buffers, the largest counts
            name, words = sharing.get(b.name, b.name), dict(enumerate(contents[b.name]))
            machine.memory.add(
                Region(name, range(8 * b.words), name in self._outputs, b.alignment, words=words)
            )
        arguments: list[Value] = [
            self.graph.address(sharing.get(a.name, a.name)) if isinstance(a, Buffer) else a
            for a in self.claim.arguments
        ]
        if self._compares or not sharing:
            machine.apart = self._apart(sharing)
        outputs = {RETURNED: [machine.call(self.entry, arguments)]}
        if not sharing:
            self._compares |= machine.compared
            self._instructions = max(self._instructions, machine.steps)
        for b in self.claim.buffers:
            if b.output:
                outputs[b.name] = [regions[b.name].words[i] for i in range(b.words)]
            if not sharing:
                self._hazards |= {
                    (a, b.name) for a in b.aliases if regions[b.name].written_before_read(regions[a])
                }
        return outputs, machine.fork

    def _check(self, sharing: Sharing) -> Verdict | None:
        contents = self._contents(sharing)
        inputs = {b.name: contents[b.name] for b in self.claim.buffers if not b.output}
        results = self.claim.results(self.graph, inputs)
        for outputs, fork in self.program.explore(self.graph, lambda m: self._run(m, contents, sharing)):
            for name, result in results.items():
                output = result.select(name, outputs)
                key = (name, *output, *(word for words in inputs.values() for word in words))
                if key in self._proved:
                    continue
                title = f"{self.name}.{len(self._proved) + 1}"
                decision = Obligation(title, output, result, self.solver, self.forms).decide(
                    self.claim.by_solver
                )
                if decision.outcome is Outcome.PROVED:
                    self._proved[key] = decision.method
                    continue
                place, cause = 0, []
                if obstacle := decision.obstacle:
                    place = obstacle.word.place
                    cause = [f"{self.program.quote(place)} {obstacle}"]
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
        """A counterexample counts only once the real code has shown it."""
        contents = {name: evaluate(words, inputs) for name, words in self._contents(sharing).items()}
        try:
            shown = replay.show_fault(self.program.image, self.entry, self.claim, contents, sharing)
            outcome = Outcome.FAILED
        except CouldNotCheck as reason:
            shown = [
                f"the proof fails at this input, but {reason}:",
                *replay.listing(self.claim, contents, sharing),
            ]
            outcome = Outcome.UNKNOWN
        return Verdict(outcome, method, 0, "\n".join([*cause, *shown]), place, self._aliased(sharing))

    def _stopped(self, stop: Stop, sharing: Sharing) -> Verdict:
        cause = f"{self.program.quote(stop.place)} {stop}" if stop.place else f"{self.name} {stop}"
        if isinstance(stop, Violation):
            verdict = self._replayed(EXECUTION, [cause], {}, sharing, stop.place)
            if verdict.outcome is Outcome.FAILED:
                return verdict
        at_fault = isinstance(stop, Violation) or (
            isinstance(stop, Dependence)
            and stop.word.taint & DATA
            and len({evaluate([stop.word], inputs)[0] for inputs in samples([stop.word])}) > 1
        )
        outcome = Outcome.FAILED if at_fault and self.ours and stop.certain else Outcome.UNKNOWN
        return Verdict(outcome, EXECUTION, 0, cause, stop.place, self._aliased(sharing))
