"""A child process that answers each line with a line, and that cannot hang, flood or crash the harness."""

import contextlib
import os
import select
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from taucheck.runtime.children import Child, ending
from taucheck.spec.errors import CouldNotCheck, printable, quoted
from taucheck.spec.protocol import MAX_LINE

TIMEOUT = 10.0
"""Seconds allowed for one reply."""
START_UP = 3
"""A process's first reply may take this many times as long."""
MAX_HANGS = 3
"""After this many hangs a target is asked nothing more, since each costs the whole timeout."""
KEPT_STDERR = 6000
_CHUNK = 1 << 16
_EXIT_WAIT = 1.0
_POLL_SECONDS = 0.05


class Breakdown(StrEnum):
    CRASH = "crashed"
    HANG = "hung"
    FLOOD = "flooded its output"
    RUBBISH = "broke the line protocol"
    MALFORMED = "gave a malformed result"


@dataclass(frozen=True)
class Failure:
    """What a target did in place of replying."""

    kind: Breakdown
    cause: str
    log: str = ""
    """The end of its standard error, or a traceback."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.cause}"


def hung(answer: object) -> bool:
    return isinstance(answer, Failure) and answer.kind is Breakdown.HANG


class LineProcess:
    """Starts at the first question, and again after each failure."""

    def __init__(
        self, argv: Sequence[str], timeout: float = TIMEOUT, environment: Mapping[str, str] | None = None
    ) -> None:
        self._argv, self._timeout = list(argv), timeout
        self._environment = environment
        self._child: Child | None = None
        self._log = b""
        self._warm = False

    @property
    def running(self) -> bool:
        return self._child is not None

    def exchange(self, lines: Sequence[str]) -> list[str | Failure]:
        """Send the lines without waiting between them. The replies stop at the first failure, if any."""
        replies: list[str | Failure] = []
        try:
            failure = self._pump("".join(f"{line}\n" for line in lines).encode(), len(lines), replies)
        except BaseException:
            self.kill()
            raise
        if failure:
            self.kill()
            replies.append(self._failure(*failure))
        self._log = b""
        return replies

    def kill(self) -> None:
        """End the process and all that it started."""
        if child := self._child:
            self._child = None
            child.kill()
            child.end()

    def finish(self, patience: float | None = None) -> Failure | None:
        """End its input, and let it end by itself. A status other than 0 is a failure; staying on is none."""
        if not (child := self._child) or not child.stdin:
            return None
        _, stdout, stderr = _descriptors(child)
        deadline = time.monotonic() + (patience or self._timeout)
        try:
            child.stdin.close()
            while child.returncode is None and time.monotonic() < deadline:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
                with contextlib.suppress(BlockingIOError):  # a full pipe would keep it from ending
                    self._read_log(stderr)
                with contextlib.suppress(BlockingIOError):
                    os.read(stdout, _CHUNK)
            return self._failure(Breakdown.CRASH, ending(child.returncode)) if child.returncode else None
        finally:
            self._log = b""
            self.kill()

    def close(self) -> None:
        """It gets a moment, in which to write its coverage data."""
        self.finish(_EXIT_WAIT)

    def _failure(self, kind: Breakdown, cause: str) -> Failure:
        return Failure(kind, cause, printable(self._log.decode(errors="replace")).strip())

    def _start(self) -> Child:
        pipe = subprocess.PIPE
        try:
            child = Child(self._argv, env=self._environment, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe)
        except OSError as error:
            raise CouldNotCheck(f"cannot start {quoted(self._argv[0])}: {error.strerror}") from None
        for descriptor in _descriptors(child):
            os.set_blocking(descriptor, False)
        self._child, self._warm = child, False
        return child

    def _pump(self, data: bytes, wanted: int, replies: list[str | Failure]) -> tuple[Breakdown, str] | None:
        child = self._child or self._start()
        stdin, stdout, stderr = _descriptors(child)
        events = select.poll()
        events.register(stdin, select.POLLOUT)
        events.register(stdout, select.POLLIN)
        events.register(stderr, select.POLLIN)
        unsent, partial = memoryview(data), b""
        limit = self._timeout * (1 if self._warm else START_UP)
        deadline = time.monotonic() + limit
        while len(replies) < wanted:
            ready = dict(events.poll(1000 * max(0, deadline - time.monotonic())))
            if stderr in ready and not self._read_log(stderr):
                events.unregister(stderr)
            if stdin in ready and not (unsent := _write(stdin, unsent)):
                events.unregister(stdin)
            if stdout in ready:
                if not (chunk := os.read(stdout, _CHUNK)):
                    return Breakdown.CRASH, self._ending(child)
                *complete, partial = (partial + chunk).split(b"\n")
                missing = wanted - len(replies)
                if len(complete) > missing or (len(complete) == missing and partial):
                    replies += (line.decode(errors="replace") for line in complete[: missing - 1])
                    extra = b"\n".join([*complete[missing - 1 :], partial]).decode(errors="replace")
                    return Breakdown.FLOOD, f"more than one line for a request: {quoted(extra)}"
                replies += (line.decode(errors="replace") for line in complete)
                if len(partial) > MAX_LINE:
                    return Breakdown.FLOOD, f"a line of more than {MAX_LINE} characters"
                if complete:
                    self._warm, limit = True, self._timeout
                    deadline = time.monotonic() + limit
            if time.monotonic() > deadline:
                return Breakdown.HANG, f"no reply within {limit:g} s"
        return None

    def _read_log(self, stderr: int) -> bool:
        chunk = os.read(stderr, _CHUNK)
        self._log = (self._log + chunk)[-KEPT_STDERR:]
        return bool(chunk)

    def _ending(self, child: Child) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(_EXIT_WAIT)
        with contextlib.suppress(BlockingIOError):
            self._read_log(_descriptors(child)[2])
        return "it closed its standard output" if child.returncode is None else ending(child.returncode)


def _descriptors(child: Child) -> list[int]:
    return [pipe.fileno() for pipe in (child.stdin, child.stdout, child.stderr) if pipe]


def _write(descriptor: int, data: memoryview) -> memoryview:
    """What is left to write. If the reader has gone, the end of its output will say so."""
    try:
        return data[os.write(descriptor, data[:_CHUNK]) :]
    except BlockingIOError:
        return data
    except BrokenPipeError:
        return data[:0]
