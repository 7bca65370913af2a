"""`taucheck source`: a copy of libbec to change, build or check."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.impl.source import copy_source
from taucheck.spec.errors import printable


def register(app: typer.Typer) -> None:
    app.command()(source)


def source(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Copy libbec's C into a folder, which `--impl` then takes."""
    copy_source(out)
    print(printable(f"libbec is in {out}"))
