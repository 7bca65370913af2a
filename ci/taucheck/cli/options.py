"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from taucheck.evidence.stage import Selection
from taucheck.runtime.progress import say
from taucheck.spec import parameter_files, validation
from taucheck.spec.errors import BadInput
from taucheck.spec.registry import BUILT_IN

MAX_SECONDS = 2_000_000

Curves = Annotated[
    list[str] | None,
    typer.Option(
        "--curve", metavar="C", help="Only this curve or field (K-283, gf127, gf:89,38,0); repeatable."
    ),
]
Params = Annotated[
    list[Path] | None,
    typer.Option("--params", metavar="FILE", help="Curves of your own, in TOML, PEM or DER; repeatable."),
]
Targets = Annotated[
    list[str] | None, typer.Option("--target", metavar="T", help="Only this target; repeatable.")
]
Ops = Annotated[
    list[str] | None,
    typer.Option("--op", metavar="OP[/VARIANT]", help="Only this operation or variant; repeatable."),
]
Known = Annotated[
    list[Path] | None,
    typer.Option("--known", metavar="FILE", help="Known differences of an outside target; repeatable."),
]
Link = Annotated[
    list[Path] | None,
    typer.Option(
        "--link", metavar="FILE", help="A file of a C adapter or its library, as the target; repeatable."
    ),
]
Cflags = Annotated[
    list[str] | None, typer.Option("--cflags", metavar="FLAGS", help="For compiling and linking those files.")
]
Seed = Annotated[int, typer.Option("--seed", min=0, max=2**31 - 1, help="Seed of every random choice.")]
Impl = Annotated[
    Path | None, typer.Option("--impl", metavar="DIR", help="Check this copy of the C library's folder.")
]
Directory = Annotated[
    Path, typer.Option("--dir", metavar="DIR", help="Where evidence, findings and corpora are kept.")
]
Json = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Also write the result as JSON.")]
EvidenceFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--json", metavar="FILE", help="Also read this evidence, as `gate --json` wrote it; repeatable."
    ),
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Prove again what was proved before.")]


def selection(curves: list[str] | None, params: list[Path] | None) -> Selection:
    """What `--curve` and `--params` choose. A weak curve gets a warning, and is checked like any other."""
    chosen = Selection.named(curves or (), parameter_files.load(params or ()))
    for curve in chosen.curves:
        built_in_toy = curve.field.toy and curve in BUILT_IN.domains
        if not built_in_toy and (weaknesses := list(validation.weaknesses(curve))):
            say(f"warning: {curve.name} is weak: {'; '.join(weaknesses)}")
    return chosen


def _seconds(value: float | None) -> float | None:
    if value is not None and not 0 < value <= MAX_SECONDS:
        raise typer.BadParameter(f"must be more than 0 and at most {MAX_SECONDS}")
    return value


def seconds(name: str, purpose: str) -> Any:
    return typer.Option(name, metavar="SECONDS", callback=_seconds, help=purpose)


Timeout = Annotated[
    float | None, seconds("--timeout", "How long a target may take over one reply; 10 if unset.")
]


def check_writable(*paths: Path | None) -> None:
    """Call before the work, so that a mistyped file name does not cost its result."""
    for path in filter(None, paths):
        if path.is_dir():
            raise BadInput(f"cannot write {path}: it is a folder")
        existed = path.exists()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.open("a").close()
        except OSError as error:
            raise BadInput(f"cannot write {path}: {error.strerror}") from None
        if not existed:
            path.unlink()
