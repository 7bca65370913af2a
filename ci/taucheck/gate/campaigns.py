"""A fuzzing campaign from start to verdict, and as evidence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from taucheck.diff import findings, launch, linked, stage, triage
from taucheck.diff.campaign import failed
from taucheck.diff.findings import Finding
from taucheck.diff.scope import MODEL, is_outside
from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.fuzz import supervisor
from taucheck.fuzz.against import Against
from taucheck.fuzz.campaign import Campaign
from taucheck.fuzz.display import Display, status
from taucheck.fuzz.stage import STAGE
from taucheck.fuzz.supervisor import Result
from taucheck.fuzz.workers import LocalWorkers, Workers
from taucheck.gate import provenance
from taucheck.runtime.pool import cores
from taucheck.runtime.progress import say
from taucheck.spec.backends import FOREIGN_BACKENDS, emulated
from taucheck.spec.errors import CouldNotCheck, Exit, printable

_FEW_CASES = 32
"""If a campaign had time for fewer, it says nothing that they were refused or unsupported."""
_CLAIM = "no sanitizer report, and no difference among the answers compared"


def prepared(campaign: Campaign, known: Iterable[Path]) -> Campaign:
    """With its known differences, and with a linked target as its adapter."""
    names = campaign.settings.targets
    if name := next((name for name in names if name.startswith(linked.PREFIX)), None):
        settings = replace(campaign.settings, targets=tuple(other for other in names if other != name))
        campaign = replace(campaign, settings=settings, adapter=linked.Adapter.named(name))
    campaign.check_usage()
    return replace(campaign, known=stage.differences(map(launch.Launcher, campaign.compared), known))


def run(
    campaign: Campaign,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: Callable[[Result], None] = lambda _: None,
) -> Result:
    settings, display = campaign.settings, Display()
    findings.make_folder(settings.directory)
    jobs = jobs or (1 if any(map(is_outside, settings.targets)) else None)  # it may drive a device

    def show(result: Result) -> None:
        watch(result)
        display.show(result)

    with ExitStack() as stack:
        stack.callback(display.clear)
        workers: Workers
        if scheduler is None:
            backends = campaign.build().backends
            workers = stack.enter_context(closing(LocalWorkers(jobs or cores())))
        else:
            from taucheck.fuzz.cluster import connect

            backends = settings.targets or ("libbec",)
            workers = stack.enter_context(connect(scheduler, campaign, jobs, display.notice))
        ending = f"for {campaign.seconds:g} s" if campaign.seconds else "until Ctrl-C"
        fuzzed = ", ".join(f"{n} (emulated)" if emulated(n) else n for n in campaign.compared or backends)
        display.notice(f"fuzzing {fuzzed} {ending} with {workers.free()} worker(s), in {settings.directory}")
        for name in () if settings.targets or campaign.adapter or scheduler else FOREIGN_BACKENDS:
            display.notice(f"{name}: not run: this CPU cannot run it under libFuzzer")
        return supervisor.run(campaign, workers, show)


def _record(campaign: Campaign, request: str, target: str) -> Evidence:
    subject, domain = request.split()[:2]
    method = f"libFuzzer campaign, against {Against.SAGE if campaign.compared else campaign.against}"
    about = About.MODEL if target == MODEL else About.CODE
    seed = campaign.settings.seed
    record = Evidence(STAGE, subject, _CLAIM, method, Outcome.PASSED, domain, target, seed=seed, about=about)
    return replace(record, emulated=emulated(target))


def failure(campaign: Campaign, finding: Finding, path: Path) -> Evidence:
    record = _record(campaign, finding.request, finding.target)
    if finding.fault.startswith(findings.SHUTDOWN):
        record = replace(record, subject="shutdown", domain="")
    return failed(replace(record, location=finding.fault.partition(": at ")[2]), finding, path)


def without_findings(campaign: Campaign, result: Result) -> Iterator[Evidence]:
    """A record for each operation, curve and target that ran and has no finding."""
    wrong = {(*finding.request.split()[:2], finding.target) for finding in result.findings.values()}
    progress = result.progress
    for head, target in progress.counts if campaign.compared else +progress.runs:
        if (*head.split(), target) in wrong:
            continue
        record = _record(campaign, head, target)
        if not campaign.compared:
            yield replace(record, count=progress.runs[head, target])
        elif (counts := progress.counts[head, target]).asked:
            outcome, detail = counts.outcome()
            if outcome is Outcome.UNKNOWN and counts.asked < _FEW_CASES:
                outcome, detail = Outcome.NOT_RUN, "too few cases in the time"
            yield replace(
                record, outcome=outcome, detail=detail, count=counts.compared, figures=counts.figures
            )


def command(campaign: Campaign, ops: Sequence[str], jobs: int | None, scheduler: str | None) -> Exit:
    """Each finding is kept as evidence at once, since a campaign is often killed."""
    named = replace(campaign.settings, targets=tuple(campaign.compared) or campaign.settings.targets)
    begun, kept = provenance.begin(named, STAGE, timed=True, op=ops), set[Path]()

    def keep(result: Result) -> None:
        for path in result.findings.keys() - kept:
            kept.add(path)
            begun.keep([failure(campaign, result.findings[path], path)])

    result = run(campaign, jobs, scheduler, keep)
    keep(result)
    begun.keep(records := list(without_findings(campaign, result)))
    for group in triage.groups(result.findings):
        print(group.describe(), end="\n\n")
    if result.error and not result.findings:
        raise result.error
    _summarise(campaign, result, records)
    return _verdict(campaign, result, records)


def _summarise(campaign: Campaign, result: Result, records: Sequence[Evidence]) -> None:
    progress = result.progress
    print(status(result))
    if progress.cpu_seconds > 0:
        rate = progress.executions / progress.cpu_seconds
        print(f"{rate:,.0f} executions a second per core ({progress.cpu_seconds:,.1f} CPU seconds in all)")
    reached = sum(progress.forms.values())
    print(f"reached {reached:,} of {len(progress.forms):,} operations and variants, counted on each curve")
    for name in campaign.compared:
        own = [counts for (_, target), counts in progress.counts.items() if target == name]
        compared, unsupported = sum(n.compared for n in own), sum(n.unsupported for n in own)
        print(printable(f"{name}: {compared:,} answers compared, {unsupported:,} cases unsupported"))
    for record in records:
        if not record.outcome.held and record.detail != "unsupported":
            word = "not run" if record.outcome is Outcome.NOT_RUN else "could not check"
            print(f"{word}: {record.subject} on {record.domain}: {record.detail}")


def _verdict(campaign: Campaign, result: Result, records: Sequence[Evidence]) -> Exit:
    if result.error:
        say(f"the campaign ended early: {result.error}")
    if result.findings:
        print(printable(f"{len(result.findings)} finding(s) in {campaign.settings.directory / 'findings'}"))
        return Exit.FINDING
    if unknown := sum(1 for record in records if record.outcome is Outcome.UNKNOWN):
        raise CouldNotCheck(f"could not check {unknown} operation(s)")
    passed = {record.target for record in records if record.outcome.held}
    unjudged = campaign.against is not Against.BACKENDS and not result.progress.judged
    if not passed or unjudged or not passed >= set(campaign.compared):
        raise CouldNotCheck("nothing was compared")
    if result.interrupted and campaign.seconds:
        say(f"no findings so far, but the campaign was stopped before its {campaign.seconds:g} s were over")
        raise KeyboardInterrupt
    print("no findings")
    return Exit.HELD
