"""What a campaign is to do, and each worker's part of it. Nothing here imports Sage."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from taucheck.diff import launch, linked, support
from taucheck.diff.known import Difference
from taucheck.diff.launch import Launcher
from taucheck.diff.linked import Adapter
from taucheck.diff.scope import Scope, is_outside
from taucheck.diff.targets import is_unsupported
from taucheck.evidence.stage import Settings
from taucheck.fuzz import builds
from taucheck.fuzz.against import Against
from taucheck.impl.build import Build
from taucheck.impl.source import source_directory
from taucheck.spec.backends import BACKENDS, NATIVE_BACKENDS
from taucheck.spec.catalogue import Operation
from taucheck.spec.errors import BadInput, CouldNotCheck
from taucheck.spec.parameters import Domain
from taucheck.spec.registry import BUILT_IN

Subject: TypeAlias = tuple[Operation, Domain]
Suspect: TypeAlias = tuple[str, tuple[str, ...]]
"""The request of a finding that an earlier run saved, and those that it needs before it."""


@dataclass(frozen=True)
class Programs:
    """Those of a campaign, built for one machine."""

    built: Build
    backends: tuple[str, ...]
    followers: tuple[Launcher, ...] = ()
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
    def followers(self) -> list[str]:
        """The targets that are asked what Sage is asked, while libbec's coverage guides the search."""
        return [name for name in self.settings.targets if name not in BACKENDS]

    @property
    def compared(self) -> list[str]:
        """The targets under test, unless they are libbec's backends."""
        return [self.adapter.name] if self.adapter else self.followers

    def check_usage(self) -> None:
        settings = self.settings
        source_directory(settings.impl)
        if self.adapter and (settings.targets or settings.impl):
            raise BadInput("--link takes the place of libbec, so it goes with neither --target nor --impl")
        if self.followers and settings.backends:
            raise BadInput(f"fuzz {self.followers[0]} and libbec's backends in separate campaigns")
        if self.compared and self.against is Against.BACKENDS:
            raise BadInput("--against backends is for libbec's own backends")
        if not self.variants and any(variant for _, variant in self.scope.wanted):
            raise BadInput("--op names a variant, and --no-variants leaves it out")

    def subjects(self) -> list[Subject]:
        selection = self.settings.selection
        if self.adapter:
            with launch.adapter_launcher(self.adapter, self.timeout).open() as target:
                answers = support.typical_answers(target, self.scope.questions(selection, outside=True))
                return [(request.op, request.domain) for request, a in answers if not is_unsupported(a)]
        targets = self.settings.targets or NATIVE_BACKENDS
        if not self.followers:
            selection = selection.within_libbec()
        return [
            (op, domain)
            for op, domain in self.scope.questions(selection, outside=any(map(is_outside, targets)))
            if any(self.scope.choices(op, domain, target) for target in targets)
        ]

    def build(self) -> Programs:
        """Build what this machine needs."""
        settings = self.settings
        if self.adapter:
            launcher = launch.adapter_launcher(self.adapter, self.timeout)
            return Programs(linked.build(self.adapter), (linked.BACKEND,), adapter=launcher)
        followers = tuple(
            launch.prepare(n, settings.selection, settings.impl, self.timeout) for n in self.followers
        )
        domains = settings.selection.domains
        if followers and not settings.selection.within_libbec().domains:
            domains = BUILT_IN.fields()[:1]  # the fuzz target needs some field to be built with
        built, named = builds.sanitized(domains, settings.impl), settings.backends
        if followers:
            return Programs(built, built.backends[-1:], followers)
        if missing := [name for name in named if name not in built.backends]:
            raise CouldNotCheck(f"this CPU cannot run the backend {missing[0]}")
        backends = tuple(name for name in built.backends if name in named or not named)
        if self.against is Against.BACKENDS and len(backends) < 2:
            raise (BadInput if named else CouldNotCheck)("--against backends needs two backends at least")
        return Programs(built, backends)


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
    suspects: list[Suspect]
    elapsed: float
    """Seconds that other workers have already spent on the shard."""
