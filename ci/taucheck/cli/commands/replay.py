"""`taucheck replay`: reproduce a finding."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options


def register(app: typer.Typer) -> None:
    app.command()(replay)


def replay(
    path: Annotated[
        Path, typer.Argument(metavar="FINDING", help="A file that diff, fuzz or the gate saved.")
    ],
    target: Annotated[
        str | None, typer.Option("--target", metavar="T", help="Ask this target instead.")
    ] = None,
    curves: options.Curves = None,
    params: options.Params = None,
    impl: options.Impl = None,
    timeout: options.Timeout = None,
) -> None:
    """Reproduce a finding and show where it diverges. Exits with 0 if the fault is gone."""
    from taucheck.gate import replays

    raise typer.Exit(
        replays.run(path, options.selection(curves, params), bool(curves), target, impl, timeout)
    )
