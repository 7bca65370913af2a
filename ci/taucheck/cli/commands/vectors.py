"""`taucheck vectors`: test-vector files."""

import contextlib
import multiprocessing
import os
import sys
import textwrap
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from taucheck.cli import options
from taucheck.evidence.record import Evidence, Outcome
from taucheck.spec.errors import BadInput, CouldNotCheck, Exit, printable
from taucheck.spec.parameters import Domain

if TYPE_CHECKING:
    from taucheck.diff.findings import Finding
    from taucheck.diff.vectors.cases import Vector
    from taucheck.diff.vectors.run import Tally

STAGE = "vectors"
SHOWN_FAILURES = 10


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Export JSON test vectors, or run those and CAVP files.", no_args_is_help=True)
    group.command()(export)
    group.command()(run)
    app.add_typer(group, name="vectors")


def export(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write to.")],
    curves: options.Curves = None,
    params: options.Params = None,
    seed: options.Seed = 0,
) -> None:
    """Write JSON vectors for field, point, recoding, ECDH and ECDSA operations, and their schema."""
    from taucheck.diff.vectors.exported import SCHEMA

    selection = options.selection(curves, params)
    if out.exists() and not out.is_dir():
        raise BadInput(f"cannot write to {out}: it is not a folder")
    options.check_writable(out / SCHEMA)

    from taucheck.diff.vectors import export as exporter

    exporter.write_schema(out)
    domains = [*sorted(selection.curves, key=lambda curve: -curve.field.m), *selection.fields]
    files = cases = 0
    workers = min(len(domains), len(os.sched_getaffinity(0)))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:  # Sage is loaded once
        for written in pool.map(partial(exporter.write, out, seed), domains):
            for path, count in written:
                print(printable(f"{path}: {count} cases"), flush=True)
                files, cases = files + 1, cases + count
    print(printable(f"{cases} cases in {files} files, described by {out / SCHEMA}"))


def run(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Exported or NIST CAVP files, or folders of them.")
    ],
    targets: options.Targets = None,
    curves: options.Curves = None,
    params: options.Params = None,
    impl: options.Impl = None,
    known: options.Known = None,
    timeout: options.Timeout = None,
    directory: options.Directory = Path(".taucheck"),
) -> None:
    """Run exported vectors and NIST's CAVP files, by default on the model and on every backend."""
    from taucheck.diff import launch
    from taucheck.diff.scope import is_outside
    from taucheck.diff.vectors import files
    from taucheck.diff.vectors import run as runner
    from taucheck.diff.vectors.exported import IsSchema
    from taucheck.evidence.stage import Settings
    from taucheck.gate import completeness, provenance

    selection, found = options.selection(curves, params), files.find(paths)
    names = list(dict.fromkeys(map(launch.target_name, targets or Settings().targets)))
    excused = {}
    if known or any(map(is_outside, names)):
        from taucheck.diff.stage import differences

        excused = differences(map(launch.Launcher, names), known or ())
    needed = selection
    if not curves and (domains := files.domains(found)) is not None:
        needed = selection.only(domains or selection.fields[:1])
    chosen: set[Domain] = {*selection.domains, *needed.domains}
    statuses: set[Exit] = set()
    settings = Settings(selection, tuple(names), impl=impl, directory=directory)
    begun, records = provenance.begin(settings, STAGE, file=map(str, found)), []
    with contextlib.ExitStack() as stack:
        opened = []
        for name in names:
            try:
                opened.append(stack.enter_context(launch.prepare(name, needed, impl, timeout).open()))
            except launch.Unavailable as reason:
                print(f"{name}: not run: {reason}")
                statuses |= {Exit.COULD_NOT_CHECK} if targets else set()
        for record in () if targets else completeness.left_out():
            print(f"{record.target}: not run: {record.detail}")
        for path in found:
            if curves and (about := files.domains([path])) and about.isdisjoint(chosen):
                print(printable(f"{path}: not run: --curve leaves it out"), flush=True)
                continue
            try:
                for tally in runner.run(path, opened, chosen, excused, partial(_report, path, statuses)):
                    print(printable(f"{path} on {tally.target.name}: {tally}"), flush=True)
                    statuses.add(tally.status)
                    records.append(_evidence(path, tally))
            except IsSchema:
                pass
            except BadInput as error:  # the other files still run
                print(f"taucheck: {printable(str(error))}", file=sys.stderr, flush=True)
                statuses.add(error.status)
    begun.keep(records)
    if not statuses:
        raise CouldNotCheck("no case ran: there is only the schema, or what --curve leaves out")
    raise typer.Exit(min(statuses - {Exit.HELD}, default=Exit.HELD))


def _evidence(path: Path, tally: "Tally") -> Evidence:
    outcomes = {Exit.HELD: Outcome.PASSED, Exit.FINDING: Outcome.FAILED}
    return Evidence(
        STAGE,
        str(path),
        "each case gives the result in the file",
        "test vectors",
        outcomes.get(tally.status, Outcome.UNKNOWN if tally.passed else Outcome.NOT_RUN),
        target=tally.target.name,
        count=tally.passed + tally.failed,
        detail=str(tally),
    )


def _report(path: Path, statuses: set[Exit], tally: "Tally", vector: "Vector", finding: "Finding") -> None:
    statuses.add(Exit.FINDING)  # at once, since the rest of the file may be malformed
    if tally.failed <= SHOWN_FAILURES:
        heading = f"{path}:{vector.line}: FAILED on {tally.target.name}" + f": {vector.label}" * bool(
            vector.label
        )
        print(printable(f"{heading}\n{textwrap.indent(finding.describe(), '  ')}"), flush=True)
