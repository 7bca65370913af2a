"""The one pool of worker processes.

Each worker is a fresh interpreter, since Sage and Z3 do not survive a fork, and runs one task at a time on
its main thread, since Sage crashes on any other. Tasks and what they send must pickle: a `functools.partial`
of a module's function, say.
"""

import gc
import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Generic, Self, TypeVar

from taucheck.runtime.children import Child, ending
from taucheck.spec.errors import CouldNotCheck, TaucheckError

Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")

EXIT_SECONDS = 2


def cores() -> int:
    return len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Ended:
    """A task's last message: what it returned, or why it did not."""

    result: Any = None
    error: TaucheckError | None = None


@dataclass(frozen=True)
class _Start:
    task: Callable[[Connection], object]


def _serve(descriptor: int) -> None:
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # it may write to the terminal from the background
    gc.set_threshold(50_000)  # by default a tenth of the time goes on looking through Sage's modules
    os.set_inheritable(descriptor, False)
    connection = Connection(descriptor)
    with suppress(EOFError, ConnectionError):
        while True:
            if isinstance(message := connection.recv(), _Start):  # anything else was for an earlier task
                connection.send(attempt(partial(message.task, connection)))


def attempt(task: Callable[[], object]) -> Ended:
    """A fault of the machine or the harness says nothing about the code under test."""
    try:
        return Ended(task())
    except TaucheckError as error:
        return Ended(error=error)
    except OSError as error:
        return Ended(error=CouldNotCheck(str(error)))
    except Exception:
        return Ended(error=CouldNotCheck(f"internal error\n{traceback.format_exc()}"))


class _Worker:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            program = f"from {__name__} import _serve; _serve({theirs.fileno()})"
            # Standard output belongs to the command.
            self.child = Child([sys.executable, "-P", "-c", program], pass_fds=[theirs.fileno()], stdout=2)

    def end(self, patience: float = 0) -> None:
        self.connection.close()
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(patience)
        self.child.end()


class Pool(Generic[Key]):
    """Runs each task as soon as it is given, in an idle worker or a new one. Use it in a `with` block."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._busy: dict[Key, _Worker] = {}

    @property
    def running(self) -> list[Key]:
        return list(self._busy)

    def start(self, key: Key, task: Callable[[Connection], object]) -> None:
        """The task may send messages on its connection, and receives there what `tell` sends."""
        self._busy[key] = self._idle.pop() if self._idle else _Worker()
        self.tell(key, _Start(task))

    def tell(self, key: Key, message: object) -> None:
        with suppress(ConnectionError):  # `gather` will report the worker's death
            self._busy[key].connection.send(message)

    def cancel(self, key: Key) -> None:
        """End a task at once, with its worker. Nothing more is heard of it."""
        self._busy.pop(key).end()

    def gather(self, timeout: float | None = None) -> list[tuple[Key, Any]]:
        """Wait for messages. A task's last one is an `Ended`, even if its worker dies."""
        wait([worker.connection for worker in self._busy.values()], timeout)
        messages = []
        for key, worker in list(self._busy.items()):
            while key in self._busy and worker.connection.poll():
                messages.append((key, self._receive(key, worker)))
        return messages

    def _receive(self, key: Key, worker: _Worker) -> Any:
        try:
            message = worker.connection.recv()
        except (EOFError, OSError):
            self._busy.pop(key).end(EXIT_SECONDS)
            cause = f"the worker process ended with {ending(worker.child.returncode)}"
            return Ended(error=CouldNotCheck(cause))
        if isinstance(message, Ended):
            self._idle.append(self._busy.pop(key))
        return message

    def close(self) -> None:
        for key in self.running:
            self.cancel(key)
        for worker in self._idle:
            worker.connection.close()
        while self._idle:
            self._idle.pop().end(EXIT_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _alone(task: Callable[[], Result], _: Connection) -> Result:
    return task()


def run_all(
    tasks: Sequence[Callable[[], object]],
    workers: int | None = None,
    show: Callable[[list[int]], None] | None = None,
) -> Iterator[tuple[int, Ended]]:
    """Start the tasks in order, one on each core, and give each one's index and end as it comes.

    `show` is told which are running, whenever that changes.
    """
    waiting = list(enumerate(tasks))[::-1]
    with Pool[int]() as pool:
        while waiting or pool.running:
            while waiting and len(pool.running) < (workers or cores()):
                index, task = waiting.pop()
                pool.start(index, partial(_alone, task))
            if show:
                show(pool.running)
            yield from pool.gather()
