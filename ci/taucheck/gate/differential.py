"""The stage `diff` by itself, with a scope, a time and known differences."""

import sys
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from taucheck.diff import campaign, findings, stage
from taucheck.diff.comparison import Options
from taucheck.diff.findings import Finding
from taucheck.diff.scope import Scope, is_outside
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Settings
from taucheck.gate import completeness, runner
from taucheck.spec.errors import CouldNotCheck, printable

STAGE = campaign.STAGE
WIDTH = 110


def run(
    settings: Settings,
    scope: Scope,
    known: Iterable[Path],
    timeout: float | None,
    seconds: float | None,
    *,
    all_needed: bool,
) -> list[Evidence]:
    """Unless the targets are `all_needed`, one that this machine cannot run is recorded as not run."""
    ready, records = stage.launchers(settings, timeout)
    if all_needed and records:
        raise CouldNotCheck(records[0].detail)
    plan, differences = stage.plan(settings, scope, ready), stage.differences(ready, known)
    if not plan.questions:
        raise CouldNotCheck(
            "nothing to compare: none of these operations applies to these curves and targets"
        )
    findings.make_folder(settings.directory)
    if seconds or any(is_outside(target.name) for target in ready):
        records += campaign.compare(plan, Options(settings, differences, seconds, _announce))
        return records + list(completeness.unchecked(records, settings))
    jobs = stage.split(plan, Options(settings))
    return records + runner.run_jobs(jobs if scope.wanted else jobs + stage.dispatchers(settings, ready))


def _announce(finding: Finding, path: Path) -> None:
    print(printable(findings.announcement(finding, path)), file=sys.stderr, flush=True)


def _wrapped(text: str) -> None:
    print(textwrap.fill(printable(text), WIDTH, subsequent_indent="    ", break_on_hyphens=False))


def summarise(records: Sequence[Evidence]) -> None:
    """The classes of input reached; what each target lacks, where it differs, and what time did not reach."""
    for kind, names in campaign.classes_reached(records).items():
        _wrapped(f"classes reached, {kind} ({len(names)}): {'; '.join(names)}")
    records = [record for record in records if record.target and record.domain]
    totals = Counter((record.target, record.domain) for record in records)
    groups = defaultdict(list)
    for record in records:
        if record.detail and record.outcome in (Outcome.PASSED, Outcome.NOT_RUN):
            groups[record.target, record.detail].append(record)
    for (target, remark), group in groups.items():
        marked = Counter(record.domain for record in group)
        whole = [domain for domain, count in marked.items() if count == totals[target, domain] > 1]
        subjects = dict.fromkeys(r.subject.partition("/")[0] for r in group if r.domain not in whole)
        _wrapped(f"{target}: {remark}: {', '.join([*subjects, *(f'all of {name}' for name in whole)])}")
    print()
