"""Evidence as a table for the terminal, as JSON and as JUnit."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import NoReturn, TypeVar
from xml.etree import ElementTree

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from taucheck.evidence import files
from taucheck.evidence.record import TESTED_ONLY, About, Evidence, Outcome, verdict
from taucheck.gate.provenance import Run
from taucheck.runtime.progress import say
from taucheck.spec.errors import Exit, printable

SHOWN_PROBLEMS = 20

_STYLES = {
    Outcome.PROVED: "green",
    Outcome.PASSED: "green",
    Outcome.FAILED: "bold red",
    Outcome.UNKNOWN: "bold yellow",
    Outcome.NOT_RUN: "yellow",
}
_VERDICTS = {
    Exit.HELD: ("all held", "bold green"),
    Exit.FINDING: ("FAILED", "bold red"),
    Exit.COULD_NOT_CHECK: ("COULD NOT CHECK", "bold yellow"),
}
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def _grouped(items: Sequence[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _counted(records: Iterable[Evidence]) -> Text:
    counts = Counter(record.outcome for record in records)
    return Text(", ").join(Text(f"{counts[o]:,} {o}", _STYLES[o]) for o in Outcome if counts[o])


def totals(records: Sequence[Evidence]) -> Text:
    """What held of a model is counted apart, and what held in the bookkeeping is not counted."""
    tally = _counted(r for r in records if r.about is About.CODE or not r.outcome.held)
    if of_models := _counted(r for r in records if r.about is About.MODEL and r.outcome.held):
        return Text("; ").join(filter(None, (tally, Text("of models: ") + of_models)))
    return tally


def _title(record: Evidence) -> str:
    return " ".join(filter(None, dict.fromkeys((record.subject, record.domain, record.target))))


def _table(records: Sequence[Evidence]) -> Table:
    table = Table(
        "stage", "method", "targets", "claims", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False
    )
    table.add_column("cases", justify="right", no_wrap=True)
    for stage, of_stage in _grouped([r for r in records if r.counts], lambda r: r.stage).items():
        for (method, emulated), group in _grouped(of_stage, lambda r: (r.method, r.emulated)).items():
            targets = " ".join(dict.fromkeys(r.target for r in group if r.target))
            texts = stage, method, f"{targets} (emulated)" if emulated else targets
            table.add_row(
                *map(Text, map(printable, texts)), totals(group), f"{sum(r.count for r in group):,}"
            )
            stage = ""  # it heads its first row only
    return table


def _problem(group: Sequence[Evidence]) -> Text:
    record, alike = group[0], len(group) - 1
    heading = " ".join(filter(None, (record.target, record.cause))) if record.cause else _title(record)
    text = Text.assemble("\n", (record.outcome.upper(), _STYLES[record.outcome]))
    text.append(printable(f" {record.stage}: {heading}") + (f" (and {alike} more)" if alike else ""))
    lines = [f"claim: {record.claim}", *record.detail.splitlines()]
    if record.cause:
        lines[0] = f"a difference of contract in {', '.join(dict.fromkeys(r.subject for r in group))}"
    lines += [f"at: {record.location}"] if record.location else []
    lines += (
        [f"again: {record.reproduce}"] if record.reproduce and record.reproduce not in record.detail else []
    )
    return text.append("".join(f"\n  {printable(line)}" for line in lines))


def _cause(record: Evidence) -> tuple[str, ...]:
    if record.outcome is Outcome.UNKNOWN:
        return (record.detail,)
    if record.cause:
        return record.target, record.cause
    # One operation of an outside target may be wrong in several ways, and it has no locations.
    fault = "" if record.location else record.detail.partition("\n")[0].partition(":")[0]
    replayed = fault and record.reproduce.startswith("taucheck replay")  # `diff` and `fuzz` find the same
    return "" if replayed else record.stage, record.location or record.subject, fault


def show(records: Sequence[Evidence], status: Exit) -> None:
    """The table, then whatever did not hold, then the verdict."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, 140)
    console.print(_table(records))
    problems = [r for outcome in (Outcome.FAILED, Outcome.UNKNOWN) for r in records if r.outcome is outcome]
    # One fault often fails many claims. Each place is shown once, the stages take turns, and differences of
    # contract come after the rest.
    places = list(_grouped(problems, _cause).values())
    stages = _grouped(places, lambda place: place[0].stage).values()
    turns = [(bool(place[0].cause), turn, place) for stage in stages for turn, place in enumerate(stage)]
    for *_, group in sorted(turns, key=lambda turn: turn[:2])[:SHOWN_PROBLEMS]:
        console.print(_problem(group), soft_wrap=True)
    if len(places) > SHOWN_PROBLEMS:
        console.print(f"\n... and {len(places) - SHOWN_PROBLEMS} more places; --json FILE lists them all")
    skipped = [r for r in records if r.outcome is Outcome.NOT_RUN]
    for group in _grouped(skipped, lambda r: (r.stage, r.target, r.detail)).values():
        what = _title(group[0]) if len(group) == 1 else f"{len(group)} claims {group[0].target}".strip()
        console.print(
            Text(printable(f"not run: {group[0].stage}: {what}: {group[0].detail}")), soft_wrap=True
        )
    for target, group in _grouped(
        [r for r in records if "unsupported" in r.figures], lambda r: r.target
    ).items():
        lost = sum({(r.stage, r.subject, r.domain): r.figures["unsupported"] for r in group}.values())
        console.print(Text(printable(f"unsupported: {target}: {lost:,} cases")), soft_wrap=True)
    for target, group in _grouped([r for r in records if r.emulated], lambda r: r.target).items():
        stages_run = ", ".join(dict.fromkeys(r.stage for r in group))
        line = f"emulated: {target}, which this processor cannot run, in {stages_run}"
        console.print(Text(printable(line)), soft_wrap=True)
    if unproved := dict.fromkeys(r.subject for r in records if r.method == TESTED_ONLY):
        console.print(Text(printable(f"{TESTED_ONLY}: {', '.join(unproved)}")), soft_wrap=True)
    console.print(Text.assemble("\n", _VERDICTS[status], ": ", totals(records) or "nothing was checked"))


def as_junit(records: Sequence[Evidence]) -> str:
    tags = {Outcome.FAILED: "failure", Outcome.UNKNOWN: "error", Outcome.NOT_RUN: "skipped"}

    def counts(group: Sequence[Evidence]) -> dict[str, str]:
        tally = Counter(record.outcome for record in group)
        failures, errors, skipped = (str(tally[outcome]) for outcome in tags)
        return {"tests": str(len(group)), "failures": failures, "errors": errors, "skipped": skipped}

    records = [record for record in records if record.counts]
    root = ElementTree.Element("testsuites", counts(records), name="taucheck")
    del root.attrib["skipped"]  # Jenkins' schema allows it on a suite only
    for stage, group in _grouped(records, lambda r: r.stage).items():
        suite = ElementTree.SubElement(root, "testsuite", counts(group), name=stage)
        for record in group:
            notes = [record.method]
            if record.about is About.MODEL:
                notes.append("of a model")
            if record.emulated:
                notes.append("emulated")
            name = printable(f"{_title(record)}: {record.claim} [{'; '.join(notes)}]")
            case = ElementTree.SubElement(suite, "testcase", classname=stage, name=name)
            if record.outcome in tags:
                detail = printable(
                    "\n".join(filter(None, (record.detail, record.location, record.reproduce)))
                )
                ElementTree.SubElement(
                    case, tags[record.outcome], message=detail.partition("\n")[0]
                ).text = detail
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def _save(path: Path, text: str) -> bool:
    """A full disk must not hide a finding."""
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        say(f"could not write {path}: {error.strerror}")
        return False
    return True


def conclude(
    records: Sequence[Evidence],
    *,
    run: Run | None = None,
    json_file: Path | None = None,
    junit_file: Path | None = None,
    require_all: bool = False,
) -> NoReturn:
    """Keep the evidence of a `run`, write the files asked for, show it, and end with the verdict."""
    status = verdict(records, require_all=require_all)
    provenance = files.undated(run.keep(records)) if run else None
    saved = True
    if json_file:
        saved &= _save(json_file, json.dumps(files.document(records, status, provenance), indent=1) + "\n")
    if junit_file:
        saved &= _save(junit_file, as_junit(records))
    if not saved and status is Exit.HELD:
        status = Exit.COULD_NOT_CHECK
    show(records, status)
    raise typer.Exit(status)
