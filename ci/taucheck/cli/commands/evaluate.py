"""`taucheck eval`: answer requests."""

import io
import sys
from collections.abc import Iterable
from itertools import takewhile
from typing import Annotated, cast

import typer

from taucheck.cli import options, streams
from taucheck.spec.errors import BadInput, Exit, printable, quoted


def register(app: typer.Typer) -> None:
    app.command("eval", context_settings={"ignore_unknown_options": True})(evaluate)  # -5 is an integer


def evaluate(
    request: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REQUEST]",
            help="The operation, with any variant after a slash; the curve; the arguments.",
        ),
    ] = None,
    target: Annotated[
        str | None, typer.Option("--target", metavar="T", help="Who answers; sage if unset.")
    ] = None,
    curves: options.Curves = None,
    params: options.Params = None,
    impl: options.Impl = None,
    timeout: options.Timeout = None,
    link: options.Link = None,
    cflags: options.Cflags = None,
) -> None:
    """Answer the request, or each line of standard input."""
    from taucheck.diff import evaluation, launch, lines
    from taucheck.spec.backends import BACKENDS
    from taucheck.spec.protocol import Request

    [name] = launch.target_names(None if target is None else [target], link, cflags) or ["sage"]
    selection = options.selection(curves, params)
    if impl and name not in BACKENDS:
        raise BadInput(f"--impl is a copy of the C, so --target must be one of {', '.join(BACKENDS)}")
    if stray := [word for word in request or () if word.startswith("--")]:
        raise BadInput(f"no such option: {quoted(stray[0])}")
    if not request and sys.stdin is None:
        raise BadInput("there is no request, and standard input is closed")
    batches: Iterable[list[Request | BadInput]]
    if request:
        only = evaluation.parse(" ".join(request), selection)
        if isinstance(only, BadInput):
            print("error", printable(str(only)))
            raise typer.Exit(Exit.BAD_INPUT)
        batches, selection = [[only]], selection if curves else selection.only([only.domain])
    else:
        arrivals = lines.batches(cast(io.BufferedIOBase, sys.stdin.buffer))
        wanted = takewhile(lambda _: not streams.output_failure(), arrivals)
        batches = (evaluation.parse_all(batch, selection) for batch in wanted)
    with evaluation.Evaluator(name, selection, bool(curves), impl, timeout) as evaluator:
        statuses = set(map(evaluator.answer, batches))
    raise typer.Exit(min(statuses - {Exit.HELD}, default=Exit.HELD))
