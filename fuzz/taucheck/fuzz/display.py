"""What a campaign shows while it runs."""

import os
import sys
import time
from pathlib import Path

from taucheck.diff.findings import announcement
from taucheck.fuzz.supervisor import Result
from taucheck.spec.errors import printable

LOG_SECONDS = 10
"""Between lines of progress, when they do not go to a terminal."""


def status(result: Result) -> str:
    p = result.progress
    rate = p.executions / p.seconds if p.seconds else 0
    return (
        f"{p.seconds:.0f} s: {p.executions:,} executions ({rate:,.0f}/s), {p.judged:,} judged by Sage, "
        f"coverage {p.coverage:,}, corpus {p.entries:,}, findings {len(result.findings)}"
    )


class Display:
    """One line that a terminal rewrites, or a line now and then in a log."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._announced: set[Path] = set()
        self._next = 0.0

    def clear(self) -> None:
        if self._terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def notice(self, message: str) -> None:
        self.clear()
        print(printable(message), file=sys.stderr, flush=True)

    def show(self, result: Result) -> None:
        for path in result.findings.keys() - self._announced:
            self._announced.add(path)
            self.notice(announcement(result.findings[path], path))
        if self._terminal:
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 120
            line = status(result) if result.progress.executions else "deriving the boundary cases"
            print(f"\r{line[: width - 1]}\x1b[K", end="", file=sys.stderr, flush=True)
        elif result.progress.seconds >= 1 and time.monotonic() > self._next:
            self._next = time.monotonic() + LOG_SECONDS
            self.notice(status(result))
