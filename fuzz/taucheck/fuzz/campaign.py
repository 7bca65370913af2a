"""What a campaign is to do, and each worker's part of it. Nothing here imports Sage."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from taucheck.diff import launch
from taucheck.diff.known import Difference
from taucheck.diff.launch import Launcher
from taucheck.diff.scope import Scope, is_outside
from taucheck.evidence.stage import Settings
from taucheck.fuzz import builds, linked
from taucheck.fuzz.against import Against
from taucheck.fuzz.linked import Adapter
from taucheck.impl.build import Build
from taucheck.spec.backends import BACKENDS, NATIVE_BACKENDS
from taucheck.spec.catalogue import Operation
from taucheck.spec.errors import BadInput, CouldNotCheck
from taucheck.spec.parameters import Domain

Subject: TypeAlias = tuple[Operation, Domain]


@dataclass(frozen=True)
class Rig:
    """The programs of a campaign, built for one machine."""

    built: Build
    backends: tuple[str, ...]
    guests: tuple[Launcher, ...] = ()
    adapter: Launcher | None = None


@dataclass(frozen=True)
class Campaign:
    settings: Settings
    """With no targets, each machine fuzzes every backend that it runs."""
    scope: Scope
    against: Against = Against.BOTH
    seconds: float | None = None
    """Of fuzzing, from when a worker has its boundary cases. None runs until interrupted."""
    variants: bool = True
    timeout: float | None = None
    known: dict[str, tuple[Difference, ...]] = field(default_factory=dict)
    adapter: Adapter | None = None

    @property
    def guests(self) -> list[str]:
        """The targets that are asked what Sage is asked, while libbec's coverage guides the search."""
        return [name for name in self.settings.targets if name not in BACKENDS]

    def subjects(self) -> list[Subject]:
        selection = self.settings.selection
        if self.adapter:
            return linked.supported(self.adapter, self.scope.questions(selection, outside=True), self.timeout)
        targets = self.settings.targets or NATIVE_BACKENDS
        return [
            (op, domain)
            for op, domain in self.scope.questions(selection, outside=any(map(is_outside, targets)))
            if any(self.scope.choices(op, domain, target) for target in targets)
        ]

    def equip(self) -> Rig:
        """Build what this machine needs."""
        settings = self.settings
        if self.adapter:
            built = linked.build(self.adapter)
            return Rig(built, (linked.BACKEND,), adapter=linked.launcher(self.adapter, built, self.timeout))
        guests = tuple(
            launch.prepare(n, settings.selection, settings.impl, self.timeout) for n in self.guests
        )
        built, named = builds.sanitized(settings.selection.fields, settings.impl), settings.backends
        if guests:
            return Rig(built, built.backends[-1:], guests)
        if missing := [name for name in named if name not in built.backends]:
            raise CouldNotCheck(f"this CPU cannot run the backend {missing[0]}")
        backends = tuple(name for name in built.backends if name in named or not named)
        if self.against is Against.BACKENDS and len(backends) < 2:
            raise (BadInput if named else CouldNotCheck)("--against backends needs two backends at least")
        return Rig(built, backends)


def shards(subjects: Sequence[Subject], most: int) -> list[list[Subject]]:
    """The work, shared out by field, since backends have code of their own for each."""
    fields = sorted({domain.field for _, domain in subjects}, key=lambda f: f.m)
    count = min(most, len(fields))
    return [[s for s in subjects if s[1].field in fields[i::count]] for i in range(count)]


@dataclass(frozen=True)
class Assignment:
    campaign: Campaign
    worker: int
    shard: int
    subjects: list[Subject]
    stored: list[str]
    """The corpus of its fields."""
    suspects: list[str]
    """The requests of the findings that earlier runs saved."""
    elapsed: float
    """Seconds that other workers have already spent on the shard."""
