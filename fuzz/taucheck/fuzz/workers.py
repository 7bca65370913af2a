"""The workers of a campaign, and those of one machine."""

from functools import partial
from multiprocessing.connection import Connection
from typing import Protocol

from taucheck.fuzz.campaign import Assignment
from taucheck.fuzz.progress import Message, Progress
from taucheck.runtime.pool import Ended, Pool

TICK = 0.2


class Workers(Protocol):
    """They are known by their numbers, wherever they run."""

    def free(self) -> int:
        """How many more there are cores for."""

    def start(self, assignment: Assignment) -> bool:
        """Start one even if no core is free. False if there is nowhere to."""

    def stop(self, worker: int) -> None:
        """Ask it to end in order."""

    def gather(self) -> list[tuple[int, Message]]:
        """Wait a moment for messages."""

    def survives(self, error: Exception) -> bool:
        """Whether the campaign goes on after a worker has ended with this error."""


def _work(assignment: Assignment, pipe: Connection) -> None:
    from taucheck.fuzz import worker  # Sage, which a Dask worker must not import

    worker.run(assignment, pipe)


class LocalWorkers:
    def __init__(self, jobs: int) -> None:
        self._free = jobs
        self._pool = Pool[int]()
        self._fuzzing: set[int] = set()
        self._stopped: set[int] = set()
        self._cancelled: list[tuple[int, Message]] = []

    @property
    def idle(self) -> bool:
        return not self._pool.running and not self._cancelled

    def free(self) -> int:
        return self._free

    def start(self, assignment: Assignment) -> bool:
        self._pool.start(assignment.worker, partial(_work, assignment))
        self._free -= 1
        return True

    def stop(self, worker: int) -> None:
        if worker not in self._pool.running or worker in self._stopped:
            return
        self._stopped.add(worker)
        if worker in self._fuzzing:
            self._pool.tell(worker, None)
        else:  # it has nothing to save, and may be minutes from looking at its pipe
            self._pool.cancel(worker)
            self._cancelled.append((worker, Ended()))

    def gather(self) -> list[tuple[int, Message]]:
        messages, self._cancelled = self._cancelled + self._pool.gather(TICK), []
        self._fuzzing.update(worker for worker, message in messages if isinstance(message, Progress))
        return messages

    def survives(self, error: Exception) -> bool:
        return False

    def close(self) -> None:
        self._pool.close()
