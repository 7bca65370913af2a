"""`taucheck source`: a copy of libbec to change, build or check."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from taucheck.spec import resources
from taucheck.spec.errors import BadInput, printable


def register(app: typer.Typer) -> None:
    app.command()(source)


def source(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Copy libbec's C into a folder, which `--impl` then takes."""
    impl = resources.path("impl")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise BadInput(f"{out} is in the way; --out takes a new or empty folder")
    if out.resolve().is_relative_to(impl):
        raise BadInput(f"{out} is inside the folder that is to be copied")
    # Contents only: the copy is writable even if the install is not.
    for path in sorted(impl.rglob("*")):
        name = path.relative_to(impl)
        if path.is_file() and path.suffix != ".py" and {"taucheck", "__pycache__"}.isdisjoint(name.parts):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, out / name)
    shutil.copyfile(resources.path("LICENSE"), out / "LICENSE")
    print(printable(f"libbec is in {out}"))
