"""`taucheck explain`: one entry of the report, in the terminal."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options


def explain(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="An operation, OP/VARIANT, C function, kernel or formula.")
    ],
    directory: options.Directory = Path(".taucheck"),
    given: options.EvidenceFiles = None,
    curves: options.Curves = None,
    params: options.Params = None,
    impl: options.Impl = None,
) -> None:
    """Show what something claims, its Sage and its C, and the evidence that earlier commands kept."""
    selection = options.selection(curves, params)

    from taucheck.report import lookup, terminal
    from taucheck.report.description import Description
    from taucheck.report.overview import Overview, stored_runs

    overview = Overview.of(stored_runs(directory, given or []), selection, impl)
    terminal.explain(Description(lookup.find(overview.entries, name), overview.entries), overview)


def register(app: typer.Typer) -> None:
    app.command()(explain)
