"""The evidence as a whole: one verdict, and what it leaves out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from taucheck.bench.measurements import BENCH, CHAIN
from taucheck.evidence import files
from taucheck.evidence.provenance import PARTS
from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection
from taucheck.evidence.standing import OURS, Fact, Origin, standing, with_parameters
from taucheck.gate import provenance, views
from taucheck.impl.source import source_directory
from taucheck.report.assurance import Proofs
from taucheck.report.entries import SHARED, Entries
from taucheck.report.marks import PROBLEMS, State, combined
from taucheck.report.matrix import title
from taucheck.report.rows import Row, rows
from taucheck.spec.backends import BACKENDS
from taucheck.spec.errors import BadInput
from taucheck.spec.parameters import Domain

STAGES = {
    # What each stage is, and the command that runs it.
    "params": ("Curve parameters", "gate"),
    "prove": ("Proofs", "gate"),
    "diff": ("Differential tests", "gate"),
    "fuzz": ("Fuzzing", "gate"),
    "ct": ("Constant time", "gate"),
    "ctest": ("C test programs", "gate"),
    "evidence": ("Nothing overlooked", "gate"),
    "coverage": ("Coverage", "coverage"),
    "mutate": ("Mutation", "mutate"),
    "vectors": ("Test vectors", "vectors run FILE"),
}
_OF_ANY_LIBRARY = ("prove", "diff", "vectors", "fuzz", "ct")


def _records(count: int) -> str:
    return "1 record" if count == 1 else f"{count:,} records"


def _is_outside(facts: Sequence[Fact]) -> bool:
    """Whether another library was checked, and libbec was not."""
    checked = {
        f.record.target for f in facts if f.record.stage != BENCH and f.record.outcome is not Outcome.NOT_RUN
    }
    return bool(checked - {*OURS}) and checked.isdisjoint({SHARED, *BACKENDS})


def stored_runs(directory: Path, given: Sequence[Path]) -> list[files.Stored]:
    if directory.exists() and not directory.is_dir():
        raise BadInput(f"--dir takes a folder, and {directory} is a file; --json takes a file")
    return [*map(files.read, dict.fromkeys(given)), *files.load(directory)]


@dataclass(frozen=True)
class Overview:
    entries: Entries
    impl: Path | None
    present: dict[str, str]
    """The digests of the source as it is now."""

    outside: bool = False
    """The evidence is of someone else's library."""

    @classmethod
    def of(cls, runs: Sequence[files.Stored], selection: Selection, impl: Path | None) -> "Overview":
        """Without --curve it is about the default curves, and any other that has evidence."""
        runs, registry = with_parameters(runs, selection.registry)
        if selection.domains == Selection.named((), selection.registry).domains:
            checked = {record.domain for run in runs for record in run.records}
            own = (d for d in registry.domains if d.name in checked and not d.field.toy)
            selection = replace(selection, registry=registry).only([*selection.domains, *own])
        present = provenance.source(impl)
        facts = standing(runs, present)
        outside = _is_outside(facts)
        return cls(
            Entries(None if outside else source_directory(impl), selection, facts), impl, present, outside
        )

    @cached_property
    def checks(self) -> list[Fact]:
        """What counts in a total."""
        return [f for f in self.entries.facts if f.record.stage not in (BENCH, CHAIN) and f.record.counts]

    @cached_property
    def proofs(self) -> Proofs:
        return Proofs(self.entries)

    @cached_property
    def others(self) -> dict[str, dict[str, list[Fact]]]:
        """The evidence of outside targets, by subject and stage."""
        found: dict[str, dict[str, list[Fact]]] = defaultdict(lambda: defaultdict(list))
        for fact in self.checks:
            if fact.record.target not in OURS and fact.record.subject != fact.record.domain:
                found[fact.record.subject][fact.record.stage].append(fact)
        return dict(sorted(found.items()))

    @cached_property
    def targets(self) -> list[str]:
        """The outside ones."""
        return sorted({fact.record.target for fact in self.checks} - {*OURS})

    def ran_with(self, key: str) -> list[str]:
        """From the provenance of the runs that are about the present source, or else of all."""
        origins = [origin for origin in self.origins if not origin.differs] or self.origins
        values = (getattr(origin.run, key) for origin in origins)
        if key == "commit":
            values = (o.run.commit[:12] + (", with changes" if o.run.dirty else "") for o in origins)
        return list(filter(None, dict.fromkeys(map(str, values))))

    @cached_property
    def origins(self) -> list[Origin]:
        return list(dict.fromkeys(fact.origin for fact in self.entries.facts))

    @cached_property
    def tallies(self) -> dict[str, Counter[tuple[str, str]]]:
        """For each stage, how many records have each style, and each word for their outcome."""
        found: dict[str, Counter[tuple[str, str]]] = {stage: Counter() for stage in self._stages}
        for fact in self.entries.facts:
            record, row = fact.record, Row([fact])
            if record.stage not in (BENCH, CHAIN) and (record.counts or not fact.stale):
                word = row.outcome if row.state.held else row.state.value
                found.setdefault(record.stage, Counter())[row.style, word] += 1
        return found

    @property
    def _stages(self) -> dict[str, tuple[str, str]]:
        return {stage: STAGES[stage] for stage in _OF_ANY_LIBRARY} if self.outside else STAGES

    @cached_property
    def problems(self) -> list[Row]:
        """Wrong values come before differences of contract."""
        found = rows((fact for fact in self.checks if State.of(fact) in PROBLEMS), by_subject=True)
        return sorted(found, key=lambda row: bool(row.record.cause))

    @cached_property
    def skipped(self) -> list[tuple[str, str, str]]:
        """Stage, target and reason."""
        records = (f.record for f in self.checks if f.record.outcome is Outcome.NOT_RUN and not f.stale)
        return sorted({(r.stage, r.target, r.detail[:300]) for r in records if r.target})

    @cached_property
    def idle(self) -> list[str]:
        """The backends with no evidence at all."""
        reached = {fact.record.target for fact in self.checks if State.of(fact) is not State.NOT_RUN}
        return [backend for backend in BACKENDS if backend not in reached]

    @cached_property
    def domains(self) -> dict[Domain, State]:
        """Each curve, and each field without one: how far it has what a gate owes, on backends that ran."""
        if self.outside:
            return {}
        states: dict[str, set[State]] = defaultdict(set)
        idle = self.idle if len(self.idle) < len(BACKENDS) else ()
        for entry in self.entries:
            for cell, state in entry.cells.items():
                if (cell in entry.owed and cell.target not in idle) or (
                    state in PROBLEMS and cell.target in OURS
                ):
                    states[cell.domain].add(State.HELD if state.held else state)
        for fact in self.checks:
            if State.of(fact) in PROBLEMS and fact.record.target in OURS:
                states[fact.record.domain].add(State.of(fact))
        selection = self.entries.selection
        alone = (f for f in selection.fields if all(curve.field != f for curve in selection.curves))
        domains: list[Domain] = [*selection.curves, *alone]
        found = {d: combined(states[d.name] | states[d.field.name]) for d in domains}
        # A curve has not been checked merely because another over its field, or of its shape, has.
        return found | {
            d: State.NOT_RUN
            for d in domains
            if found[d] is State.PARTLY and states[d.name] == {State.NOT_RUN}
        }

    @cached_property
    def verdict(self) -> tuple[State, str, list[str]]:
        """A state, a headline, and all that qualifies it."""
        states = Counter(State.HELD if (state := State.of(fact)).held else state for fact in self.checks)
        stale = sum(fact.stale for fact in self.checks)
        ran = {
            f.record.stage
            for f in self.entries.facts
            if not f.stale and f.record.outcome is not Outcome.NOT_RUN
        }
        unchecked = [
            name if name.startswith("C ") else name.lower()
            for s, (name, command) in self._stages.items()
            if command == "gate" and s not in ran
        ]
        notes = []
        if states[State.FAILED] and states[State.UNKNOWN]:
            notes.append(f"No verdict in {_records(states[State.UNKNOWN])}.")
        if stale:
            parts = dict.fromkeys(PARTS[part] for origin in self.origins for part in origin.differs)
            notes.append(f"Stale: {_records(stale)} from other source than the present ({', '.join(parts)}).")
        if failed := states[State.FAILED_STALE]:
            notes.append(f"Of those, {failed:,} failed, and the same check has not held since.")
        if states[State.HELD]:
            lacking = {
                "Checked in part": [title(d) for d, own in self.domains.items() if own is State.PARTLY],
                "Curves not run": [title(d) for d, own in self.domains.items() if own is State.NOT_RUN],
                "Stages not run": unchecked,
                "Backends not run": [] if self.outside else self.idle,
                "Tested under emulation": sorted({f.record.target for f in self.checks if f.record.emulated}),
            }
            notes += [f"{lead}: {', '.join(names)}." for lead, names in lacking.items() if names]

        if states[State.FAILED]:
            return State.FAILED, f"Failed: a finding in {_records(states[State.FAILED])}", notes
        if states[State.UNKNOWN]:
            return State.UNKNOWN, f"Could not check: no verdict in {_records(states[State.UNKNOWN])}", notes
        if not states[State.HELD]:
            notes.append("Run `taucheck gate` first, with the same --dir and --impl.")
            if stale:
                return State.STALE, "Stale: no evidence is about the present source", notes
            return State.NOT_RUN, "Not run: there is no evidence", notes
        whole = set(self.domains.values()) <= {State.HELD} and not unchecked and not failed
        totals = views.totals([fact.record for fact in self.checks if not fact.stale]).plain
        if whole:
            return State.HELD, f"All held: {totals}", notes
        return State.PARTLY, f"Checked in part, and nothing failed: {totals}", notes
