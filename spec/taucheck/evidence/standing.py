"""Which records of many runs still stand, and which of those are about the present source."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from taucheck.evidence.files import Stored
from taucheck.evidence.provenance import PARTS, Provenance
from taucheck.evidence.record import Evidence, Outcome
from taucheck.spec import parameter_files
from taucheck.spec.backends import BACKENDS
from taucheck.spec.errors import BadInput
from taucheck.spec.registry import Registry

OURS = ("", "sage", "libbec", *BACKENDS)
"""The targets whose source has a digest."""


def _check(r: Evidence) -> Hashable:
    return r.stage, r.subject, r.domain, r.target, r.method, r.claim


@dataclass(frozen=True, eq=False)
class Origin:
    """A run, as seen from the present source."""

    stored: Stored
    differs: tuple[str, ...]
    """The `PARTS` that are not known to be the present ones."""

    @property
    def run(self) -> Provenance:
        return self.stored.provenance

    @cached_property
    def _outcomes(self) -> dict[Hashable, set[Outcome]]:
        found: dict[Hashable, set[Outcome]] = {}
        for record in self.stored.records:
            found.setdefault(_check(record), set()).add(record.outcome)
        return found

    @cached_property
    def complete(self) -> bool:
        """Whether each of its checks reached a verdict."""
        return all(record.outcome is not Outcome.UNKNOWN for record in self.stored.records)

    @cached_property
    def _gaps(self) -> set[tuple[str, str]]:
        gaps = (Outcome.UNKNOWN, Outcome.NOT_RUN)
        return {(r.stage, r.target) for r in self.stored.records if r.outcome in gaps}

    def _as_wide(self, older: "Origin", key: str) -> bool:
        ours, theirs = self.run.scope.get(key), older.run.scope.get(key)
        return ours is None or (theirs is not None and {*theirs} <= {*ours})

    def _includes(self, older: "Origin", record: Evidence) -> bool:
        """Whether this run did all that the older one did in the record's stage."""
        return (
            not self.run.timed
            and record.stage in self.run.scope.get("stage", ())
            and self._gaps.isdisjoint({(record.stage, record.target), (record.stage, "")})
            and all(self._as_wide(older, key) for key in self.run.scope if key != "stage")
        )

    def replaces(self, older: "Origin", record: Evidence) -> bool:
        if self.differs and not older.differs:
            return False
        if not record.domain and not self._as_wide(older, "curve"):
            return False  # it is about all the curves of its run
        new, old = self.run, older.run
        outcomes = self._outcomes.get(_check(record), set())
        again = bool(outcomes if record.outcome is Outcome.NOT_RUN else outcomes - {Outcome.NOT_RUN})
        if record.outcome is Outcome.FAILED:
            changed = new.source != old.source or record.target not in OURS
            return bool(
                old.date
                and (new.seed, new.compiler, new.timed) == (old.seed, old.compiler, old.timed)
                and (changed or (not old.timed and new.cpu == old.cpu))
                and (outcomes - {Outcome.NOT_RUN, Outcome.UNKNOWN} or self._includes(older, record))
            )
        if record.outcome.held and not older.differs:
            return again and new.compiler == old.compiler
        return again or self._includes(older, record)


class Fact(NamedTuple):
    record: Evidence
    origin: Origin

    @property
    def stale(self) -> bool:
        return bool(self.origin.differs)


def with_parameters(runs: Sequence[Stored], registry: Registry) -> tuple[list[Stored], Registry]:
    """The registry with the runs' own curves. A run is stale if a name of its has since got other values."""
    found = []
    for run in sorted(runs, key=lambda run: run.provenance.date, reverse=True):
        try:
            registry = parameter_files.loads(run.provenance.parameters, registry)
        except BadInput:
            source = run.provenance.source | {"catalogue": ""}
            run = replace(run, provenance=replace(run.provenance, source=source))
        found.append(run)
    return sorted(found, key=lambda run: [r.file for r in runs].index(run.file)), registry


def standing(runs: Sequence[Stored], present: Mapping[str, str]) -> list[Fact]:
    """Newest first. A run without a date counts as older than any that has one."""
    origins = [
        Origin(run, tuple(part for part in PARTS if run.provenance.source.get(part) != present[part]))
        for run in sorted(runs, key=lambda run: run.provenance.date)[::-1]
    ]
    facts = []
    failures: set[tuple[Evidence, bool]] = set()
    for i, origin in enumerate(origins):
        for record in origin.stored.records:
            # What the present source has shown needs no stale copy, whichever is newer.
            rivals = origins[:i]
            if origin.differs and record.outcome is not Outcome.FAILED:
                rivals += [other for other in origins[i + 1 :] if not other.differs]
            fact = Fact(record, origin)
            if any(rival.replaces(origin, record) for rival in rivals) or (record, fact.stale) in failures:
                continue
            if record.outcome is Outcome.FAILED:
                failures.add((record, fact.stale))
            facts.append(fact)
    return facts
