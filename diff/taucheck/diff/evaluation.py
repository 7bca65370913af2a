"""Answers lines of requests with lines of replies, for `eval`."""

import itertools
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from taucheck.diff import launch
from taucheck.diff.process import Failure
from taucheck.diff.targets import Target
from taucheck.evidence.stage import Selection
from taucheck.spec.backends import BACKENDS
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


class Evaluator(ExitStack):
    """A target, started on first use. libbec and the adapters are started again for a further curve."""

    def __init__(
        self, name: str, selection: Selection, narrowed: bool, impl: Path | None, timeout: float | None
    ) -> None:
        super().__init__()
        self._name, self._selection, self._narrowed = name, selection, narrowed
        self._impl, self._timeout = impl, timeout
        self._opened: dict[Selection, Target] = {}

    def _route(self, request: Request) -> Selection | Reply:
        """What the target must be prepared for, or the reply if it need not be asked."""
        selected = request.domain in self._selection.domains
        if not request.applies() or (self._narrowed and not selected):
            return Reply(Status.UNSUPPORTED)
        subject = request.domain if request.op.on == "curve" else request.domain.field
        if self._name in BACKENDS and (reason := subject.beyond_libbec):
            return Reply(Status.UNSUPPORTED, message=reason)
        if selected or self._name not in (*BACKENDS, *launch.LIBRARIES):
            return self._selection
        return self._selection.only([request.domain])

    def _replies(self, requests: list[Request]) -> Iterator[Reply | Failure]:
        for route, run in itertools.groupby(requests, self._route):
            if isinstance(route, Reply):
                yield from (route for _ in run)
                continue
            if route not in self._opened:
                launcher = launch.prepare(self._name, route, self._impl, self._timeout)
                self._opened[route] = self.enter_context(launcher.open())
            yield from self._opened[route].stream([self._as_known(request) for request in run])

    def _as_known(self, request: Request) -> Request:
        """libbec may have a curve's field and not the curve."""
        if self._name in BACKENDS and request.domain.beyond_libbec:
            return Request(request.op, request.domain.field, request.args, request.choice)
        return request

    def answer(self, batch: list[Request | BadInput]) -> Exit:
        """Print one line for each item."""
        replies = self._replies([item for item in batch if isinstance(item, Request)])
        status = Exit.HELD
        for item in batch:
            if isinstance(item, BadInput):
                line, status = f"error {item}", status or Exit.BAD_INPUT
            elif isinstance(reply := next(replies), Failure):
                line, status = f"error the target {reply}", Exit.FINDING
                if reply.log:
                    print(reply.log, file=sys.stderr)
            else:  # the request was well formed, so an `error` is the target's own fault
                line, status = reply.format(item), Exit.FINDING if reply.status is Status.ERROR else status
            print(printable(line), flush=True)
        return status
