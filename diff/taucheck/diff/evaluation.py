"""Answers lines of requests with lines of replies, for `eval`."""

import sys
from collections.abc import Iterable

from taucheck.diff.process import Failure
from taucheck.diff.targets import Target
from taucheck.evidence.stage import Selection
from taucheck.spec.errors import BadInput, Exit, printable
from taucheck.spec.protocol import Reply, Request, Status


def parse(line: str, selection: Selection) -> Request | BadInput:
    try:
        return Request.parse(line, selection.registry)
    except BadInput as error:
        return error


def parse_all(lines: Iterable[str], selection: Selection) -> list[Request | BadInput]:
    """Blank lines and comments get no reply."""
    return [parse(line, selection) for line in lines if line.strip()[:1] not in ("", "#")]


def answer(batch: list[Request | BadInput], target: Target, only: Selection | None) -> Exit:
    """Print one line for each item."""

    def asked(item: Request) -> bool:
        return item.applies() and (not only or item.domain in (*only.curves, *only.fields))

    answers = target.stream([item for item in batch if not isinstance(item, BadInput) and asked(item)])
    status = Exit.HELD
    for item in batch:
        if isinstance(item, BadInput):
            line, status = f"error {item}", status or Exit.BAD_INPUT
        elif isinstance(reply := next(answers) if asked(item) else Reply(Status.UNSUPPORTED), Failure):
            line, status = f"error the target {reply}", Exit.FINDING
            if reply.log:
                print(reply.log, file=sys.stderr)
        else:  # the request was well formed, so an `error` is the target's own fault
            line, status = reply.format(item), Exit.FINDING if reply.status is Status.ERROR else status
        print(printable(line), flush=True)
    return status
