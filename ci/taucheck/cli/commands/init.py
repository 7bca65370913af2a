"""`taucheck init`: a starter for someone else's library."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.gate import starter
from taucheck.spec.errors import printable


def register(app: typer.Typer) -> None:
    app.command()(init)


def init(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The root of your repository.")] = Path(),
    language: Annotated[
        starter.Language, typer.Option(case_sensitive=False, help="Of the adapter.")
    ] = starter.Language.C,
) -> None:
    """Write an adapter, a contract and a CI workflow for your own library."""
    for path in starter.write(out, language):
        print(printable(f"wrote {path}"))
    print(printable(f"Run {out / starter.SCRIPT}, then put your library in the stand-in's place."))
