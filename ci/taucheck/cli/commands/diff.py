"""`taucheck diff`: compare targets with the specification."""

import sys
import textwrap
from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from taucheck.cli import options
from taucheck.evidence.record import Evidence, Outcome
from taucheck.spec.errors import CouldNotCheck, printable

if TYPE_CHECKING:
    from taucheck.diff.findings import Finding

WIDTH = 110


def register(app: typer.Typer) -> None:
    app.command()(diff)


def diff(
    targets: options.Targets = None,
    ops: options.Ops = None,
    curves: options.Curves = None,
    seconds: Annotated[
        float | None, options.seconds("--time", "Search for this long, instead of the gate's counts.")
    ] = None,
    directory: options.Directory = Path(".taucheck"),
    seed: options.Seed = 0,
    impl: options.Impl = None,
    known: options.Known = None,
    timeout: options.Timeout = None,
    json_file: options.Json = None,
) -> None:
    """Compare targets with the Sage definitions: boundary cases first, then Hypothesis."""
    from taucheck.diff.scope import Scope, is_outside
    from taucheck.evidence.stage import Selection, Settings

    scope = Scope.named(ops or ())
    settings = Settings(
        Selection.named(curves or ()), tuple(targets or Settings().targets), seed, impl, directory
    )

    from taucheck.diff import campaign, stage
    from taucheck.diff.comparison import Options
    from taucheck.gate import completeness, provenance, runner, views

    run = provenance.begin(settings, campaign.STAGE, timed=bool(seconds), op=ops)
    ready, records = stage.launchers(settings, timeout)
    if targets and records:
        raise CouldNotCheck(records[0].detail)
    plan, differences = stage.plan(settings, scope, ready), stage.differences(ready, known or ())
    if not plan.questions:
        raise CouldNotCheck(
            "nothing to compare: none of these operations applies to these curves and targets"
        )
    options.check_writable(json_file)
    (directory / "findings").mkdir(parents=True, exist_ok=True)
    if seconds or any(is_outside(target.name) for target in ready):
        records += campaign.compare(plan, Options(settings, differences, seconds, _announce))
    else:
        jobs = stage.split(plan, Options(settings))
        records += runner.run_jobs(jobs if ops else jobs + stage.dispatchers(settings, ready))
    for kind, names in campaign.classes_reached(records).items():
        _wrapped(f"classes reached, {kind} ({len(names)}): {'; '.join(names)}")
    _remarks([record for record in records if record.target and record.domain])
    print()
    records += () if targets else completeness.left_out("diff")
    views.conclude(records, run=run, json_file=json_file)


def _announce(finding: "Finding", path: Path) -> None:
    print(printable(f"found: {finding.fault}; saved as {path}"), file=sys.stderr, flush=True)


def _wrapped(text: str) -> None:
    print(textwrap.fill(printable(text), WIDTH, subsequent_indent="    ", break_on_hyphens=False))


def _remarks(records: list[Evidence]) -> None:
    """What each target lacks, where it is known to differ, and what the time did not reach."""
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
