"""Runs jobs in worker processes, on all cores, and gathers their evidence."""

import gc
import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Job, Settings
from taucheck.spec.errors import CouldNotCheck, TaucheckError

Stage = Callable[[Settings], list[Job]]


def no_verdict(stage: str, subject: str, reason: str) -> Evidence:
    return Evidence(stage, subject, "the check runs to its end", "none", Outcome.UNKNOWN, detail=reason)


def _perform(job: Job) -> list[Evidence]:
    """A job that breaks keeps the evidence that it gave before, and adds that it has no verdict."""
    records: list[Evidence] = []
    try:
        for record in job.run():
            records.append(record)
    except TaucheckError as error:
        records.append(no_verdict(job.stage, job.label, str(error)))
    except Exception:
        records.append(no_verdict(job.stage, job.label, "internal error\n" + traceback.format_exc()))
    return records


def _serve(connection: Connection) -> None:
    os.setpgid(0, 0)  # Ctrl-C reaches the parent alone, which ends each worker together with its children
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    os.dup2(2, 1)  # standard output belongs to the command
    gc.set_threshold(50_000)  # by default a tenth of the time goes on looking through Sage's modules
    try:
        while True:
            connection.send(_perform(connection.recv()))
    except (EOFError, BrokenPipeError):
        return


@dataclass
class _Worker:
    process: BaseProcess
    connection: Connection
    job: int = -1

    @classmethod
    def start(cls) -> "_Worker":
        context = multiprocessing.get_context("spawn")  # Sage and Z3 do not survive a fork
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,))
        process.start()
        theirs.close()
        return cls(process, ours)

    def stop(self, patience: float) -> None:
        self.connection.close()
        self.process.join(patience)
        try:
            os.killpg(self.process.pid or 0, signal.SIGKILL)
        except ProcessLookupError:
            self.process.kill()
        self.process.join()


@contextmanager
def _progress(total: int) -> Iterator[Callable[[str, int], None]]:
    console = Console(stderr=True)
    columns = (
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=total)
        yield lambda doing, done: bar.update(task, description=doing, completed=done)


def run_jobs(jobs: Sequence[Job], *, workers: int | None = None) -> list[Evidence]:
    """The evidence of all jobs, in the order of the jobs. One that kills its worker has no verdict."""
    waiting = sorted(range(len(jobs)), key=lambda i: jobs[i].cost)
    results: dict[int, list[Evidence]] = {}
    pool = [_Worker.start() for _ in range(min(workers or len(os.sched_getaffinity(0)), len(jobs)))]
    terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _progress(len(jobs)) as show:
            while len(results) < len(jobs):
                for worker in pool:
                    if worker.job < 0 and waiting:
                        worker.job = waiting.pop()
                        worker.connection.send(jobs[worker.job])
                busy = [worker for worker in pool if worker.job >= 0]
                show(", ".join(f"{jobs[w.job].stage} {jobs[w.job].label}" for w in busy), len(results))
                ready = wait([worker.connection for worker in busy])
                for worker in (worker for worker in busy if worker.connection in ready):
                    job = jobs[worker.job]
                    try:
                        results[worker.job] = worker.connection.recv()
                    except (EOFError, ConnectionResetError):
                        worker.stop(patience=1)
                        reason = f"the worker process ended with status {worker.process.exitcode}"
                        results[worker.job] = [no_verdict(job.stage, job.label, reason)]
                        pool[pool.index(worker)] = _Worker.start()
                    worker.job = -1
    finally:
        signal.signal(signal.SIGTERM, terminate)
        for worker in pool:
            worker.stop(patience=2 if worker.job < 0 else 0)
    return [record for i in range(len(jobs)) for record in results[i]]


def run_stages(stages: Iterable[tuple[str, Stage]], settings: Settings) -> list[Evidence]:
    """A stage that cannot even begin, for want of a tool say, has no verdict; the others still run."""
    jobs: list[Job] = []
    records: list[Evidence] = []
    for name, stage in stages:
        try:
            jobs += stage(settings)
        except CouldNotCheck as error:
            records.append(no_verdict(name, "set-up", str(error)))
    return records + run_jobs(jobs)
