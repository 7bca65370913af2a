"""`taucheck eval`: answer requests."""

import io
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, cast

import typer

from taucheck.cli import options
from taucheck.spec.errors import BadInput, Exit, printable, quoted

if TYPE_CHECKING:
    from taucheck.diff.targets import Target
    from taucheck.evidence.stage import Selection
    from taucheck.spec.protocol import Request


def register(app: typer.Typer) -> None:
    app.command("eval", context_settings={"ignore_unknown_options": True})(evaluate)  # -5 is an integer


def evaluate(
    request: Annotated[
        list[str] | None, typer.Argument(metavar="[REQUEST]", help="OP[/VARIANT] CURVE ARG...")
    ] = None,
    target: Annotated[str, typer.Option("--target", metavar="T", help="Who answers.")] = "sage",
    curves: options.Curves = None,
    impl: options.Impl = None,
    timeout: options.Timeout = None,
) -> None:
    """Answer the request, or each line of standard input."""
    from taucheck.diff import launch, lines
    from taucheck.evidence.stage import Selection
    from taucheck.spec.backends import BACKENDS

    name, selection = launch.target_name(target), Selection.named(curves or ())
    if impl and name not in BACKENDS:
        raise BadInput(f"--impl is a copy of the C, so --target must be one of {', '.join(BACKENDS)}")
    if stray := [word for word in request or () if word.startswith("--")]:
        raise BadInput(f"no such option: {quoted(stray[0])}")
    if not request and sys.stdin is None:
        raise BadInput("there is no request, and standard input is closed")
    batches: Iterable[list[Request | BadInput]]
    if request:
        only = _parse(" ".join(request), selection)
        if isinstance(only, BadInput):
            print("error", printable(str(only)))
            raise typer.Exit(Exit.BAD_INPUT)
        batches, selection = [[only]], selection if curves else selection.only([only.domain])
    else:
        arrivals = lines.batches(cast(io.BufferedIOBase, sys.stdin.buffer))
        batches = (
            [_parse(line, selection) for line in batch if line.strip()[:1] not in ("", "#")]
            for batch in arrivals
        )
    with launch.prepare(name, selection, impl, timeout).open() as opened:
        statuses = {_answer(batch, opened, selection if curves else None) for batch in batches}
    raise typer.Exit(min(statuses - {Exit.HELD}, default=Exit.HELD))


def _parse(line: str, selection: "Selection") -> "Request | BadInput":
    from taucheck.spec.protocol import Request

    try:
        return Request.parse(line, selection.registry)
    except BadInput as error:
        return error


def _answer(batch: "list[Request | BadInput]", target: "Target", selection: "Selection | None") -> Exit:
    """Print one line for each item."""
    from taucheck.diff.process import Failure
    from taucheck.spec.protocol import Reply, Status

    def asked(item: "Request") -> bool:
        return item.applies() and (not selection or item.domain in (*selection.curves, *selection.fields))

    answers = target.stream([item for item in batch if not isinstance(item, BadInput) and asked(item)])
    status = Exit.HELD
    for item in batch:
        if isinstance(item, BadInput):
            line, status = f"error {item}", status or Exit.BAD_INPUT
        elif isinstance(answer := next(answers) if asked(item) else Reply(Status.UNSUPPORTED), Failure):
            line, status = f"error the target {answer}", Exit.FINDING
            print(answer.log, end="\n" * bool(answer.log), file=sys.stderr)
        else:  # the request was well formed, so an `error` is the target's own fault
            line, status = answer.format(item), Exit.FINDING if answer.status is Status.ERROR else status
        print(printable(line), flush=True)
    return status
