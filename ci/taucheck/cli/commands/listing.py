"""`taucheck list`: the names that other commands take."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.evidence.stage import Selection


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
    params: options.Params = None,
) -> None:
    """Print one name a line. The targets are those that this machine can run."""
    selection = options.selection(curves, params)
    if not curves and what in (Listed.CURVES, Listed.FIELDS):  # also those that no default has
        registry = selection.registry
        listed = [d for d in registry.domains if not d.field.toy or d in registry.default]
        selection = selection.only([*selection.domains, *listed])
    for name in dict.fromkeys(_names(what, target, selection)):
        print(name)


def _names(what: Listed, target: str | None, selection: Selection) -> Iterator[str]:
    from taucheck.diff import launch, support

    name = launch.target_name(target or "sage")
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
