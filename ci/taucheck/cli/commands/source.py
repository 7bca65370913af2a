"""`taucheck source`: a copy of libbec to change, build or check."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.impl import parameters
from taucheck.impl.source import copy_source
from taucheck.spec.errors import BadInput, printable


def register(app: typer.Typer) -> None:
    app.command()(source)


def source(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="A new or empty folder.")],
    curves: options.Curves = None,
    params: options.Params = None,
) -> None:
    """Copy libbec's C into a folder, which `--impl` then takes. CMake builds it for the curves named."""
    selection = options.selection(curves, params)
    for domain in reversed(selection.domains):
        if reason := domain.beyond_libbec:
            raise BadInput(f"there is no library for {domain.name}: {reason}")
    copy_source(out)
    if curves or params:
        (out / parameters.FILE).write_text(parameters.header_for(selection.domains))
    print(printable(f"libbec is in {out}"))
