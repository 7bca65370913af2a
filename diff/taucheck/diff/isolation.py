"""Finds what a fault needs in order to show in a new process, so that `replay` can tell when it is gone."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from taucheck.diff.findings import SHUTDOWN, Finding
from taucheck.diff.process import Failure
from taucheck.diff.shrink import pieces
from taucheck.diff.targets import Answer, Target
from taucheck.spec.protocol import Request

ATTEMPTS = 24
RESENT = 20_000
"""The most restarts, and the most requests in all, that go into shortening a list of earlier requests."""


def earlier(history: Sequence[str], request: Request) -> Sequence[str]:
    """What a process was asked before the last time that it was asked this."""
    line = str(request)
    return next((history[:i] for i in reversed(range(len(history))) if history[i] == line), ())


def _with_needed(found: Finding, before: Sequence[str], shows: Callable[[Sequence[str]], bool]) -> Finding:
    """For a fault that does not show alone."""
    if not before or not shows(before):
        return replace(found, before=tuple(before), intermittent=True)
    left, resent = set(range(len(before))), 0
    removals = (range(start, start + size) for start, size in pieces(len(before)))
    for _ in range(ATTEMPTS):
        removal = next((r for r in removals if set() < left.difference(r) < left), None)
        if removal is None or (resent := resent + len(left)) > RESENT:
            break
        if shows([before[i] for i in sorted(left.difference(removal))]):
            left.difference_update(removal)
    return replace(found, before=tuple(before[i] for i in sorted(left)))


def isolate(
    target: Target,
    request: Request,
    found: Finding,
    before: Sequence[str],
    examine: Callable[[Request, Answer], Finding | None],
    shrink: Callable[[], tuple[Request, Finding]],
) -> Finding:
    """A fault that shows alone is shrunk. Any other keeps the requests that came `before` it."""

    def shows(lines: Sequence[str], asked: Request = request) -> bool:
        again = examine(asked, target.ask_after(lines, asked))
        return again is not None and again.signature == found.signature

    if not shows(()):
        return _with_needed(found, before, shows)
    simpler, shrunk = shrink()
    return shrunk if simpler == request or shows((), simpler) else found


def shutdown_finding(name: str, request: str, failure: Failure) -> Finding:
    return Finding(
        name, request, f"{SHUTDOWN}: {failure.cause}", "(exit status 0)", f"({failure.cause})", failure.log
    )


def at_shutdown(target: Target) -> Finding | None:
    """End the target's input. That is when a leak checker, say, gives its verdict."""
    history = target.history
    if not (failure := target.finish()):
        return None
    *before, last = history

    def shows(lines: Sequence[str]) -> bool:
        target.resend([*lines, last])
        return target.finish() is not None

    found = shutdown_finding(target.name, last, failure)
    return found if shows(()) else _with_needed(found, before, shows)
