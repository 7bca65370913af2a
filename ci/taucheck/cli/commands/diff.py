"""`taucheck diff`: compare targets with the specification."""

import sys
import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from taucheck.cli import options
from taucheck.spec.errors import CouldNotCheck, Exit, printable
from taucheck.spec.evidence import Evidence, Outcome, verdict

if TYPE_CHECKING:
    from taucheck.diff.findings import Finding

SHOWN_FINDINGS = 20
WIDTH = 110


def register(app: typer.Typer) -> None:
    app.command()(diff)


def diff(
    targets: options.Targets = None,
    ops: Annotated[
        list[str] | None,
        typer.Option("--op", metavar="OP[/VARIANT]", help="Only this operation or variant; repeatable."),
    ] = None,
    curves: options.Curves = None,
    seconds: Annotated[
        float | None, options.seconds("--time", "Search for this long, instead of the gate's counts.")
    ] = None,
    directory: options.Directory = Path(".taucheck"),
    seed: options.Seed = 0,
    impl: options.Impl = None,
    known: Annotated[
        list[Path] | None,
        typer.Option("--known", metavar="FILE", help="Known differences of an outside target; repeatable."),
    ] = None,
    timeout: options.Timeout = None,
) -> None:
    """Compare targets with the Sage definitions: boundary cases first, then Hypothesis."""
    from taucheck.diff.scope import Scope, is_outside
    from taucheck.spec.stage import Selection, Settings

    scope = Scope.named(ops or ())
    settings = Settings(
        Selection.named(curves or ()), tuple(targets or Settings().targets), seed, impl, directory
    )

    from taucheck.diff import campaign, stage
    from taucheck.diff.comparison import Options

    ready, records = stage.launchers(settings, timeout)
    if targets and records:
        raise CouldNotCheck(records[0].detail)
    plan, differences = stage.plan(settings, scope, ready), stage.differences(ready, known or ())
    if not plan.questions:
        raise CouldNotCheck(
            "nothing to compare: none of these operations applies to these curves and targets"
        )
    (directory / "findings").mkdir(parents=True, exist_ok=True)
    if seconds or any(is_outside(target.name) for target in ready):
        records += campaign.compare(plan, Options(settings, differences, seconds, _announce))
    else:
        records += [r for job in stage.split(plan, Options(settings)) for r in job.run()]
    if not ops:
        records += [record for job in stage.dispatchers(settings, ready) for record in job.run()]
    _summarise([record for record in records if not record.subject.startswith(campaign.CLASSES)])
    for kind, names in campaign.classes_reached(records).items():
        _wrapped(f"classes reached, {kind} ({len(names)}): {'; '.join(names)}")
    status = verdict(records)
    failed = sum(record.outcome is Outcome.FAILED for record in records)
    endings = {Exit.HELD: "no findings", Exit.FINDING: f"{failed} finding(s) in {directory / 'findings'}"}
    print(printable(endings.get(status, "could not check")))
    raise typer.Exit(status)


def _announce(finding: "Finding", path: Path) -> None:
    print(printable(f"found: {finding.fault}; saved as {path}"), file=sys.stderr, flush=True)


def _wrapped(text: str) -> None:
    print(textwrap.fill(printable(text), WIDTH, subsequent_indent="    ", break_on_hyphens=False))


def _summarise(records: list[Evidence]) -> None:
    troubles = [record for record in records if record.outcome in (Outcome.FAILED, Outcome.UNKNOWN)]
    troubles.sort(key=lambda record: (record.outcome is Outcome.UNKNOWN, "/" in record.subject))
    for record in troubles[:SHOWN_FINDINGS]:
        place = f" ({record.location})" if record.location else ""
        where = ", ".join(filter(None, (record.domain, record.target)))
        heading = f"{record.outcome.upper()} {record.subject} on {where}{place}"
        body = record.detail + f"\nreplay   {record.reproduce}" * bool(record.reproduce)
        print(printable(f"{heading}\n{textwrap.indent(body, '  ')}\n"))
    if len(troubles) > SHOWN_FINDINGS:
        print(f"... and {len(troubles) - SHOWN_FINDINGS} more\n")
    for target in dict.fromkeys(record.target for record in records):
        own = [record for record in records if record.target == target]
        compared = {
            (r.subject, r.domain): r.count
            for r in own
            if r.count and r.domain and r.outcome is not Outcome.NOT_RUN
        }
        subjects, domains = ({key[i] for key in compared} for i in (0, 1))
        counts = f"{sum(compared.values()):,} answers compared, {len(subjects)} operations and variants"
        print(printable(f"{target}: {counts}, on {len(domains)} curves and fields"))
        remarks = [r for r in own if r.detail and r.outcome in (Outcome.PASSED, Outcome.NOT_RUN)]
        for remark in dict.fromkeys(record.detail for record in remarks):
            _wrapped(f"  {remark}: {_places([record for record in remarks if record.detail == remark], own)}")


def _places(some: list[Evidence], everything: list[Evidence]) -> str:
    """Whole curves by name, and the rest by operation."""
    marked, totals = (Counter(record.domain for record in group) for group in (some, everything))
    whole = [domain for domain in marked if marked[domain] == totals[domain]]
    subjects = dict.fromkeys(record.subject for record in some if record.domain not in whole)
    return ", ".join([*subjects, *(f"all of {domain or 'it'}" for domain in whole)])
