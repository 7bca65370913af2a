"""How far a public function is proved, and the tree of steps that this rests on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache

from taucheck.evidence.record import Evidence
from taucheck.report.description import Description
from taucheck.report.entries import SAGE, SHARED, Entries, Entry, Kind, domains_of
from taucheck.report.marks import PROBLEMS, Mark, State, combined, words
from taucheck.report.matrix import title
from taucheck.spec.backends import BACKENDS
from taucheck.spec.parameters import Curve

WHOLE = "whole function"
"""How the method of such a proof begins."""


class Level(StrEnum):
    FAILED = "failed"
    UNKNOWN = "no verdict"
    WHOLE = "proved whole"
    PARTS = "proved in parts"
    TESTED = "tested only"
    STALE = "stale"
    NOT_RUN = "not checked"


@dataclass(frozen=True)
class Assurance:
    level: Level
    notes: list[str]


@dataclass
class Step:
    entry: Entry
    repeated: bool
    """It stands elsewhere in the tree, with what is below it."""
    relied_on: bool
    """A proof above it names it. Otherwise the source only shows that it is called."""
    below: list["Step"] = field(default_factory=list)
    between: list[Entry] = field(default_factory=list)
    """What it calls that is no step."""


class Proofs:
    def __init__(self, entries: Entries) -> None:
        self.entries, self.of, self.next = entries, cache(self._of), cache(self._next)
        reached = {fact.record.target for fact in entries.facts if State.of(fact) is not State.NOT_RUN}
        self.backends = [backend for backend in BACKENDS if backend in reached]
        """Those with any evidence. The verdict names the others."""
        self._records = cache(self._proof_records)

    def _proof_records(self, entry: Entry) -> dict[tuple[str, str], list[Evidence]]:
        """The present ones about the code, by domain and target."""
        found: dict[tuple[str, str], list[Evidence]] = {}
        for fact in entry.facts:
            if Mark.of(fact.record) is Mark.P and not fact.stale and State.of(fact) is not State.NOT_RUN:
                for domain in domains_of(fact, entry, self.entries.selection):
                    found.setdefault((domain, fact.record.target or SHARED), []).append(fact.record)
        return found

    def _on(self, entry: Entry, curve: Curve, backend: str) -> list[Evidence]:
        records, domains = self._records(entry), (curve.name, curve.field.name)
        return [
            r for domain in domains for target in (backend, SHARED) for r in records.get((domain, target), ())
        ]

    def _gaps(self, top: Entry, curve: Curve, backend: str) -> Iterator[str]:
        """What the proof relies on, at any depth, that is not itself proved there."""
        pending, seen = [(top.name, top)], {top}
        while pending:
            name, entry = pending.pop()
            records = self._on(entry, curve, backend)
            if not records or not all(record.outcome.held for record in records):
                yield name
            for name in (name for record in records for name in record.uses):
                if (used := self.entries.proved_as(name)) is None:
                    yield name
                elif used not in seen:
                    seen.add(used)
                    pending.append((name, used))

    def _of(self, entry: Entry) -> Assurance:
        """A proof of something that it calls does not count, unless its own proof relies on that."""
        cells = {cell: state for cell, state in entry.cells.items() if cell.mark is not Mark.M}
        notes = [
            words(mark, combined(own))
            for mark in (Mark.T, Mark.F, Mark.C)
            if (
                own := [
                    state
                    for cell, state in cells.items()
                    if cell.mark is mark and cell.target in self.backends
                ]
            )
        ]
        if problems := [state for state in PROBLEMS if state in cells.values()]:
            return Assurance(Level.UNKNOWN if problems[0] is State.UNKNOWN else Level.FAILED, [])

        curves = self.entries.selection.curves
        places = [(curve, backend) for curve in curves for backend in self.backends]
        whole = [
            place for place in places if any(r.method.startswith(WHOLE) for r in self._on(entry, *place))
        ]
        if not whole:
            if any(state.held or state is State.PARTLY for state in cells.values()):
                return Assurance(Level.TESTED, notes)
            passed = {f.record.subject for f in self.entries.facts if State.of(f).held}
            if programs := [name for name in entry.programs if name in passed]:
                return Assurance(Level.TESTED, [f"called by {', '.join(programs)}"])
            return Assurance(Level.STALE if State.STALE in cells.values() else Level.NOT_RUN, [])
        gaps = list(dict.fromkeys(gap for place in whole for gap in self._gaps(entry, *place)))
        if gaps:
            return Assurance(Level.PARTS, [f"its proof assumes {', '.join(gaps)}", *notes])
        if whole == places:
            return Assurance(Level.WHOLE, notes)
        alike: dict[str, list[str]] = {}
        for curve in dict.fromkeys(curve for curve, _ in whole):
            alike.setdefault(", ".join(b for c, b in whole if c == curve), []).append(title(curve))
        where = "; ".join(f"{', '.join(names)} ({backends})" for backends, names in alike.items())
        return Assurance(Level.PARTS, [f"whole only on {where}", *notes])

    def state(self, entry: Entry) -> tuple[str, str] | None:
        """A style and some words for the proofs about this very function."""
        for mark in (Mark.P, Mark.M):
            cells = entry.cells.items()
            own = [
                state
                for cell, state in cells
                if cell.mark is mark and cell.target in (*self.backends, SAGE, SHARED)
            ]
            if (state := combined(own)) is not State.NOT_RUN:
                return "model" if (mark, state) == (Mark.M, State.HELD) else state.name.lower(), words(
                    mark, state
                )
        return None

    def _uses(self, entry: Entry) -> list[Entry]:
        names = dict.fromkeys(name for own in self._records(entry).values() for r in own for name in r.uses)
        return list(filter(None, map(self.entries.proved_as, names)))

    def _is_step(self, entry: Entry) -> bool:
        """The rest moves data or checks arguments."""
        proved = any(Mark.of(fact.record) in (Mark.P, Mark.M) for fact in entry.facts)
        return (
            proved
            or entry.kind in (Kind.KERNEL, Kind.FORMULA)
            or bool(Description(entry, self.entries).counterpart)
        )

    def _next(self, entry: Entry) -> tuple[list[Entry], list[Entry]]:
        """The steps that it calls, and the other functions on the way to them."""
        steps: list[Entry] = []
        between = [entry]
        for caller in between if entry.kind is not Kind.KERNEL else ():  # which grows
            for callee in self.entries.called_by(caller):
                if callee.function and not callee.function.is_arithmetic and callee not in (*steps, *between):
                    (steps if self._is_step(callee) else between).append(callee)
        return steps, between[1:]

    def tree(self, top: Entry) -> Step:
        """Down to the kernels. A step is unfolded where the source first leads to it, else under its user."""
        proved, user = [top], {top: top}
        for entry in proved:  # which grows
            for used in (used for used in self._uses(entry) if used not in user):
                user[used] = entry
                proved.append(used)
        steps = [Step(top, False, False)]
        unfolded = {top: steps[0]}

        def attach(above: Step, entry: Entry) -> None:
            above.below.append(step := Step(entry, entry in unfolded, entry in user))
            if entry not in unfolded:
                unfolded[entry] = step
                steps.append(step)

        for step in steps:  # which grows
            called, step.between = self.next(step.entry)
            for entry in called:
                attach(step, entry)
            if step is steps[-1] and (left := next((e for e in proved if e not in unfolded), None)):
                attach(unfolded[user[left]], left)
        return steps[0]
