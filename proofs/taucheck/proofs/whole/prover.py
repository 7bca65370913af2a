"""Proves each public function of one curve and backend, and on the way every step that it calls."""

import gc
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from taucheck.evidence.record import Outcome
from taucheck.proofs.machine.memory import Stop, Violation
from taucheck.proofs.machine.words import Value
from taucheck.proofs.scalars.claims import Unproved
from taucheck.proofs.solver import Solver
from taucheck.proofs.whole import steps
from taucheck.proofs.whole.calls import Call, Getter
from taucheck.proofs.whole.contracts import CONTRACTS, keys
from taucheck.proofs.whole.elements import Elements
from taucheck.proofs.whole.kinds import Narrow
from taucheck.proofs.whole.paths import Bits, Path, Ranges, need
from taucheck.proofs.whole.process import Hook
from taucheck.proofs.whole.public import FUNCTIONS, GETTERS
from taucheck.proofs.whole.run import Library, Run
from taucheck.proofs.whole.sharing import Sharing, Trace
from taucheck.spec.errors import BadInput

DEEPEST = 50_000
"""The graph of a long computation is walked by recursion."""
COLLECT_AFTER = 200_000
"""Words live as long as their graph, so to look for garbage more often only costs time."""
_NO_SHAPE = steps.Shape((), ())


class Trial(Protocol):
    run: Run
    registers: list[Value]
    possible: bool

    def check(self, result: Value) -> None: ...


@dataclass
class Verdict:
    """On a function, for all the shapes of call that it was asked about."""

    outcome: Outcome = Outcome.PROVED
    detail: str = ""
    paths: int = 0
    uses: dict[str, None] = field(default_factory=dict)


class StepUnproved(Exception):
    def __init__(self, name: str):
        self.name = name


class Prover:
    def __init__(
        self, library: Library, solver: Solver, sharing: Sharing, elsewhere: Callable[[str], Verdict]
    ):
        """`elsewhere` gives the verdict on a step whose contract has no claim here: another prover has it."""
        self.library, self.elsewhere = library, elsewhere
        self.ranges = Ranges(solver, f"whole.{library.curve.name}.{library.backend.name}")
        self.verdicts: dict[str, Verdict] = {}
        self.sharing, self._own = sharing, {a for a in library.names if sharing.place(a) != a}
        self._proved: dict[Hashable, bool] = {}
        self._tables: dict[Value, frozenset[int]] = {}
        """For the flag of each table, the words that were written while it was being built."""

    def public(self, name: str) -> Verdict:
        sys.setrecursionlimit(max(DEEPEST, sys.getrecursionlimit()))
        gc.set_threshold(COLLECT_AFTER)
        verdict = self.verdicts[name] = Verdict()
        try:
            entry = self.library.program.image.function(name).address
        except BadInput as error:
            verdict.outcome, verdict.detail = Outcome.UNKNOWN, str(error)
            return verdict
        if name in GETTERS:
            self._prove(name, entry, _NO_SHAPE, partial(Getter, value=GETTERS[name][1]))
        else:
            self._prove(name, entry, _NO_SHAPE, partial(Call, function=FUNCTIONS[name]))
        return verdict

    def _require(self, caller: str, name: str, entry: int, shape: steps.Shape) -> None:
        """A step that is still being proved counts as unproved, so no proof rests on itself."""
        contract, key = CONTRACTS[name], (entry, shape)
        self.verdicts[caller].uses[name] = None
        if key not in self._proved:
            self._proved[key] = False
            if not contract.claim:
                self.verdicts[name] = self.verdicts.get(name) or self.elsewhere(name)
                self._proved[key] = self.verdicts[name].outcome.held
            else:
                self.verdicts.setdefault(name, Verdict())
                trial = partial(steps.Trial, contract=contract, shape=shape)
                self._proved[key] = self._prove(name, entry, shape, trial)
        if not self._proved[key]:
            raise StepUnproved(name)

    def _explore(self, name: str, entry: int, make: Callable[[Run], Trial]) -> Trace:
        contract, bits = CONTRACTS.get(name), Bits(self.ranges)
        elements, again = (contract.elements, contract.builds_table) if contract else (Elements, False)
        trace = Trace(own=name in GETTERS or entry in self._own)
        for trial in bits.cases(Path(), lambda: make(Run(self.library, bits, elements)), afresh=True):
            if trial.possible:
                trace.paths += self._check(trial, entry, self._hooks(trial.run, name, entry, trace), again)
                trace.reads |= trial.run.memory.reads
        need(trace.paths, "no path of it ends")
        return trace

    def _prove(self, name: str, entry: int, shape: steps.Shape, make: Callable[[Run], Trial]) -> bool:
        verdict = self.verdicts[name]
        try:
            if (trace := self.sharing.find(entry, shape)) is None:
                self.sharing.offer(entry, shape, trace := self._explore(name, entry, make))
            for call in trace.calls:
                self._require(name, *call)
            verdict.paths += trace.paths
        except StepUnproved as cause:
            step = self.verdicts[cause.name]
            failure = Outcome.UNKNOWN if step.outcome.held else step.outcome
            detail = f"in {cause.name}: {step.detail or 'it calls itself'}"
        except Unproved as reason:
            failure, detail = Outcome.UNKNOWN, str(reason)
        except Stop as stop:
            where = self.library.program.quote(stop.place) if stop.place else "it"
            failure, detail = Outcome.UNKNOWN, f"{where} {stop}"
        else:
            return True
        if verdict.outcome.held:
            verdict.outcome, verdict.detail = failure, detail
        return False

    def _check(self, trial: Trial, entry: int, hooks: dict[int, Hook], again: bool) -> int:
        """The count of paths."""
        process, bits, count = trial.run.process, trial.run.bits, 0
        for result in process.paths(entry, trial.registers, hooks):
            need(not bits.path.notes.get("building"), "it leaves a table half built")
            path = bits.path
            count += sum(1 for _ in bits.cases(path, partial(trial.check, result)))
            if again:
                bits.path = path
                count += self._check(trial, entry, hooks, again=False)
        return count

    def _hooks(self, run: Run, name: str, entry: int, trace: Trace) -> dict[int, Hook]:
        """A jump to its own entry is a loop, and no call."""
        m, contract = run.machine, CONTRACTS.get(name)
        special: dict[str, Hook] = {"bec_declassify": partial(_declassify, run)}
        hooks: dict[int, Hook] = {}
        if name == "bec_scalar_draw":
            special["getentropy"] = lambda: keys.generate(run, "the system", m.argument(0), m.argument(1))
            hooks[keys.FILL] = lambda: keys.generate(run, m.argument(0), m.argument(1), m.argument(2))
        if contract and contract.builds_table:
            special |= {"bec_once_begin": partial(self._begin, run), "bec_once_end": partial(self._end, run)}

        def enter_the_backend() -> None:
            trace.own = True
            run.process.step()

        for address, callee in self.library.names.items():
            if callee in special:
                hooks[address] = special[callee]
            elif callee in CONTRACTS and address != entry and not (contract and contract.leaf):
                hooks[address] = partial(self._call, run, name, trace, address)
            elif address in self._own:
                hooks[address] = enter_the_backend
        return hooks

    def _call(self, run: Run, caller: str, trace: Trace, entry: int) -> None:
        contract = CONTRACTS[name := self.library.names[entry]]
        trace.own |= entry in self._own and not name.startswith("kernel/")
        try:
            shape, arguments, outputs = steps.call(run, contract)
            trace.calls[name, entry, shape] = None
            self._require(caller, name, entry, shape)
            steps.replace(run, contract, arguments, outputs)
        except Unproved as reason:
            raise Unproved(f"where it calls {name}, {reason}") from None

    def _begin(self, run: Run) -> None:
        """True for the first call, as once.h promises."""
        flag, notes = run.machine.known(run.machine.argument(0), "has a flag whose place"), run.notes
        need(not notes.get("building"), "it builds one table within another")
        notes["building"] = None if ("built", flag) in notes else flag
        run.machine.return_(Narrow(8).words(run, int(bool(notes["building"])))[0])

    def _end(self, run: Run) -> None:
        flag, variables = run.machine.argument(0), run.memory.variables
        need(run.notes.pop("building", None) == flag, "it ends a table that it has not begun")
        run.notes["built", flag] = True
        place = run.memory.locate(run.memory.definite(flag))
        written = frozenset(variables.words)
        need(place and place[1] // 8 not in written, "a table overlaps its flag")
        if self._tables.setdefault(flag, written) != written or any(
            other != flag and words & written for other, words in self._tables.items()
        ):
            raise Violation("shares its flag or its memory with another table")
        run.machine.return_()


def _declassify(run: Run) -> None:
    """Each value that the words can have is a case, in which they are public. The function runs too."""
    m = run.machine
    pointer, size = m.argument(0), m.known(m.argument(1), "declassifies a number of bytes that")
    run.memory.store(pointer, size, list(map(run.bits.number, run.memory.load(pointer, size))))
    run.process.step()
