"""`taucheck list`: the names that other commands take."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated

import typer

from taucheck.cli import options


class Listed(StrEnum):
    CURVES = "curves"
    FIELDS = "fields"
    OPERATIONS = "operations"
    TARGETS = "targets"
    VARIANTS = "variants"


def register(app: typer.Typer) -> None:
    app.command("list")(listing)


def listing(
    what: Annotated[Listed, typer.Argument(case_sensitive=False)],
    target: Annotated[
        str | None, typer.Option("--target", metavar="T", help="Only what this target has.")
    ] = None,
    curves: options.Curves = None,
) -> None:
    """Print one name a line. The targets are those that this machine can run."""
    for name in dict.fromkeys(_names(what, target, curves or [])):
        print(name)


def _names(what: Listed, target: str | None, curves: list[str]) -> Iterator[str]:
    from taucheck.diff import launch, support
    from taucheck.evidence.stage import Selection

    selection, name = Selection.named(curves), launch.target_name(target or "sage")
    if what is Listed.TARGETS:
        yield from (known for known in ([name] if target else launch.BUILT_IN) if launch.available(known))
        return
    supported = list(support.supported(name, selection))
    if what is Listed.CURVES:
        yield from (curve.name for curve in selection.curves if any(d == curve for _, d in supported))
    elif what is Listed.FIELDS:
        yield from (field.name for field in selection.fields if any(d.field == field for _, d in supported))
    elif what is Listed.OPERATIONS:
        yield from (op.name for op, _ in supported)
    else:
        yield from (f"{op.name}/{c}" for op, domain in supported for c in support.variants(name, op, domain))
