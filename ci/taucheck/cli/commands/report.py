"""`taucheck report`: the stored evidence as a static site."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.spec.errors import printable


def report(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder for the site.")],
    directory: options.Directory = Path(".taucheck"),
    given: options.EvidenceFiles = None,
    curves: options.Curves = None,
    params: options.Params = None,
    impl: options.Impl = None,
    since: Annotated[
        Path | None,
        typer.Option(
            "--since", metavar="DIR", help="Also list what changed since the evidence in this folder."
        ),
    ] = None,
) -> None:
    """Write the evidence that earlier commands kept as a static site. It checks nothing itself."""
    from taucheck.report import output

    selection = options.selection(curves, params)
    output.check(out, "index.html")

    from taucheck.report import site, terminal
    from taucheck.report.changes import Changes
    from taucheck.report.overview import Overview, stored_runs

    runs = stored_runs(directory, given or [])
    changes = Changes.between(since, runs) if since else None
    overview = Overview.of(runs, selection, impl)
    output.write(out, dict(site.pages(overview, changes)))
    if changes:
        terminal.changes(changes)
    terminal.verdict(overview)
    print(printable(f"The report is {out / 'index.html'}"))


def register(app: typer.Typer) -> None:
    app.command()(report)
