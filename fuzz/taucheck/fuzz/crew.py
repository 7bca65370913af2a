"""The worker processes of one machine."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from multiprocessing import connection
from multiprocessing.connection import Connection
from typing import Protocol

from taucheck.fuzz.campaign import Assignment
from taucheck.fuzz.progress import Ended, Message, Progress
from taucheck.spec.errors import CouldNotCheck

TICK = 0.2


class Crew(Protocol):
    """Workers, known by their numbers, wherever they run."""

    def vacancies(self) -> int:
        """How many more workers there are cores for."""

    def start(self, assignment: Assignment) -> bool:
        """Start one even if no core is free. False if there is nowhere to."""

    def stop(self, worker: int) -> None:
        """Ask it to end in order."""

    def gather(self) -> list[tuple[int, Message]]:
        """Wait a moment for messages."""

    def excuse(self, error: Exception) -> bool:
        """Whether the campaign goes on after a worker has ended with this error."""


@dataclass
class _Worker:
    process: subprocess.Popen[bytes]
    pipe: Connection
    fuzzing: bool = False
    stopped: bool = False

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)


class LocalCrew:
    def __init__(self, jobs: int) -> None:
        self._vacancies = jobs
        self._workers: dict[int, _Worker] = {}

    @property
    def idle(self) -> bool:
        return not self._workers

    def vacancies(self) -> int:
        return self._vacancies

    def start(self, assignment: Assignment) -> bool:
        """Not by `multiprocessing`: Sage does not survive a fork, and Dask's workers may not use it."""
        ours, theirs = connection.Pipe()
        with theirs, tempfile.TemporaryFile() as orders:
            pickle.dump(assignment, orders)
            orders.seek(0)
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "taucheck.fuzz.worker", str(theirs.fileno()), str(os.getpid())],
                stdin=orders,
                pass_fds=(theirs.fileno(),),
                start_new_session=True,
            )
        self._workers[assignment.worker] = _Worker(process, ours)
        self._vacancies -= 1
        return True

    def stop(self, worker: int) -> None:
        if (found := self._workers.get(worker)) and not found.stopped:
            found.stopped = True
            with contextlib.suppress(ConnectionError):
                found.pipe.send(None)
            if not found.fuzzing:  # it has nothing to save, and may be minutes from looking at its pipe
                found.kill()

    def gather(self) -> list[tuple[int, Message]]:
        connection.wait([worker.pipe for worker in self._workers.values()], TICK)
        messages: list[tuple[int, Message]] = []
        for number, worker in list(self._workers.items()):
            while number in self._workers and worker.pipe.poll():
                try:
                    message = worker.pipe.recv()
                except (EOFError, OSError):
                    killed = worker.stopped and not worker.fuzzing
                    message = Ended(None if killed else CouldNotCheck("a worker's process died"))
                worker.fuzzing |= isinstance(message, Progress) and not worker.stopped
                if isinstance(message, Ended):
                    self._dismiss(number)
                messages.append((number, message))
        return messages

    def excuse(self, error: Exception) -> bool:
        return False

    def close(self) -> None:
        for number in list(self._workers):
            self._dismiss(number)

    def _dismiss(self, number: int) -> None:
        worker = self._workers.pop(number)
        worker.kill()
        worker.process.wait()
        worker.pipe.close()
