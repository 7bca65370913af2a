"""The gate for someone else's library: each stage that applies to an outside target.

The stages run one after another, with one process of the target at a time, since it may drive a device.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property

from taucheck.constant_time import adapter
from taucheck.diff import campaign, findings, launch, stage, support
from taucheck.diff.comparison import Options
from taucheck.diff.known import Difference
from taucheck.diff.launch import Launcher
from taucheck.diff.scope import Scope
from taucheck.diff.targets import is_unsupported
from taucheck.diff.vectors import files
from taucheck.diff.vectors.stage import STAGE as VECTORS
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Settings
from taucheck.fuzz.campaign import Campaign, Subject
from taucheck.gate import campaigns, library_vectors, runner
from taucheck.gate.stages import Outside
from taucheck.runtime.progress import say
from taucheck.spec.errors import CouldNotCheck

FUZZ_SECONDS = 10.0
"""Without a time budget."""
_SHARES = {"diff": 0.5, "vectors": 0.25, "fuzz": 0.25}
"""Of a time budget."""


@dataclass(frozen=True)
class _Library:
    settings: Settings
    outside: Outside
    launcher: Launcher
    known: dict[str, tuple[Difference, ...]]

    @cached_property
    def subjects(self) -> list[Subject]:
        """What it supports. The stages leave out the curves on which it has nothing."""
        with self.launcher.open() as target:
            answers = support.typical_answers(
                target, Scope().questions(self.settings.selection, outside=True)
            )
            return [(request.op, request.domain) for request, answer in answers if not is_unsupported(answer)]

    @property
    def narrowed(self) -> Settings:
        selection = self.settings.selection.only(domain for _, domain in self.subjects)
        return replace(self.settings, selection=selection, targets=(self.launcher.name,), impl=None)

    def seconds(self, stage_name: str) -> float | None:
        return self.outside.seconds and self.outside.seconds * _SHARES[stage_name]


def _lacking(library: _Library) -> Iterator[Evidence]:
    asked = Scope().questions(library.settings.selection, outside=True)
    supported, name = {domain for _, domain in library.subjects}, library.launcher.name
    for domain in dict.fromkeys(domain for _, domain in asked if domain not in supported):
        record = Evidence(
            campaign.STAGE, domain.name, "agrees with the Sage definitions", "", Outcome.NOT_RUN
        )
        yield replace(record, method=campaign.METHOD, domain=domain.name, target=name, detail="unsupported")


def _diff(library: _Library) -> Iterable[Evidence]:
    settings = library.narrowed
    options = Options(settings, library.known, library.seconds("diff"))
    return campaign.compare(stage.plan(settings, Scope(), [library.launcher]), options)


def _vectors(library: _Library) -> Iterator[Evidence]:
    with library.launcher.open() as target, ExitStack() as stack:
        given, seconds = files.find(library.outside.vectors, stack), library.seconds("vectors")
        yield from library_vectors.check(target, library.narrowed, library.known, given, seconds)
        for record in campaign.shutdown(target, Options(library.narrowed, library.known)):
            yield replace(record, stage=VECTORS)


def _constant_time(library: _Library) -> Iterable[Evidence]:
    return adapter.check(library.launcher.name, library.subjects, library.settings.seed)


def _fuzz(library: _Library) -> Iterator[Evidence]:
    scope = Scope.named({op.name: None for op, _ in library.subjects})
    seconds, outside = library.seconds("fuzz") or FUZZ_SECONDS, library.outside
    plan = Campaign(library.narrowed, scope, seconds=seconds, timeout=outside.timeout)
    result = campaigns.run(plan := campaigns.prepared(plan, outside.known), jobs=1)
    if result.interrupted:
        raise KeyboardInterrupt
    yield from (campaigns.failure(plan, finding, path) for path, finding in result.findings.items())
    yield from campaigns.without_findings(plan, result)
    if result.error:
        raise result.error


_STAGES: dict[str, Callable[[_Library], Iterable[Evidence]]] = {
    "diff": _diff,
    "vectors": _vectors,
    "ct": _constant_time,
    "fuzz": _fuzz,
}


def check(name: str, stages: Sequence[str], settings: Settings, outside: Outside) -> list[Evidence]:
    stage.refuse_toys(settings.selection)
    outside = replace(outside, vectors=list(files.listed(outside.vectors)))
    known = stage.differences([Launcher(name)], outside.known)
    findings.make_folder(settings.directory)
    try:
        library = _Library(
            settings, outside, launch.prepare(name, settings.selection, None, outside.timeout), known
        )
        records = list(_lacking(library))
    except CouldNotCheck as error:
        return [replace(runner.no_verdict(campaign.STAGE, "set-up", str(error)), target=name)]
    for title, run in _STAGES.items():
        if title in stages and library.subjects:
            say(f"{title}: {name}")
            try:
                records.extend(run(library))
            except (CouldNotCheck, OSError) as error:
                records.append(replace(runner.no_verdict(title, name, str(error)), target=name))
    return records
