"""The evidence as a whole: one verdict, and what it leaves out."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from taucheck.bench.measurements import BENCH, CHAIN
from taucheck.evidence import files
from taucheck.evidence.provenance import PARTS
from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection
from taucheck.evidence.standing import OURS, Fact, Origin, standing, with_parameters
from taucheck.gate import provenance
from taucheck.impl.source import source_directory
from taucheck.report.entries import Entries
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


def _records(count: int) -> str:
    return f"{count:,} record{'s' * (count != 1)}"


@dataclass(frozen=True)
class Overview:
    entries: Entries
    impl: Path | None
    present: dict[str, str]
    """The digests of the source as it is now."""

    @classmethod
    def load(cls, directory: Path, given: list[Path], selection: Selection, impl: Path | None) -> "Overview":
        if directory.exists() and not directory.is_dir():
            raise BadInput(f"--dir takes a folder, and {directory} is a file; --json takes a file")
        runs = [*map(files.read, dict.fromkeys(given)), *files.load(directory)]
        runs, registry = with_parameters(runs, selection.registry)
        if selection.domains == Selection.named((), selection.registry).domains:  # then all that was checked
            checked = {record.domain for run in runs for record in run.records}
            own = (d for d in registry.domains if d.name in checked and not d.field.toy)
            selection = replace(selection, registry=registry).only([*selection.domains, *own])
        present = provenance.source(impl)
        return cls(Entries(source_directory(impl), selection, standing(runs, present)), impl, present)

    @cached_property
    def checks(self) -> list[Fact]:
        return [fact for fact in self.entries.facts if fact.record.stage not in (BENCH, CHAIN)]

    @cached_property
    def origins(self) -> list[Origin]:
        return list(dict.fromkeys(fact.origin for fact in self.entries.facts))

    @cached_property
    def tallies(self) -> dict[str, Counter[tuple[State, str]]]:
        """For each stage, how many records are in each state, by the word for it."""
        found: dict[str, Counter[tuple[State, str]]] = {stage: Counter() for stage in STAGES}
        for fact in self.checks:
            state = State.of(fact)
            word = fact.record.outcome.value if state is State.HELD else state.value
            found.setdefault(fact.record.stage, Counter())[state, word] += 1
        return found

    @cached_property
    def problems(self) -> list[Row]:
        return rows((fact for fact in self.checks if State.of(fact) in PROBLEMS), by_subject=True)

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
        states: dict[str, set[State]] = defaultdict(set)
        idle = self.idle if len(self.idle) < len(BACKENDS) else ()
        for entry in self.entries:
            for cell, state in entry.cells.items():
                if (cell in entry.owed and cell.target not in idle) or (
                    state in PROBLEMS and cell.target in OURS
                ):
                    states[cell.domain].add(state)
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
        states = Counter(State.of(fact) for fact in self.checks)
        stale = sum(fact.stale for fact in self.checks)
        ran = {
            s for s, tally in self.tallies.items() for own, _ in tally if own in (State.HELD, *PROBLEMS[:2])
        }
        unchecked = [
            name.lower() for s, (name, command) in STAGES.items() if command == "gate" and s not in ran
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
            for state, lead in ((State.PARTLY, "Checked in part"), (State.NOT_RUN, "Curves not run")):
                names = [title(domain) for domain, own in self.domains.items() if own is state]
                notes += [f"{lead}: {', '.join(names)}."] * bool(names)
            notes += [f"Stages not run: {', '.join(unchecked)}."] * bool(unchecked)
            notes += [f"Backends not run: {', '.join(self.idle)}."] * bool(self.idle)

        if states[State.FAILED]:
            return State.FAILED, f"Failed: a finding in {_records(states[State.FAILED])}", notes
        if states[State.UNKNOWN]:
            return State.UNKNOWN, f"Could not check: no verdict in {_records(states[State.UNKNOWN])}", notes
        if not states[State.HELD]:
            notes.append("Run `taucheck gate` first, with the same --dir and --impl.")
            if stale:
                return State.STALE, "Stale: no evidence is about the present source", notes
            return State.NOT_RUN, "Not run: there is no evidence", notes
        whole = set(self.domains.values()) == {State.HELD} and not unchecked and not failed
        headline = f"{_records(states[State.HELD])} held, and none failed on the present source"
        return (
            (State.HELD, headline, notes) if whole else (State.PARTLY, f"Checked in part: {headline}", notes)
        )
