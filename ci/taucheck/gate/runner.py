"""Runs jobs in worker processes, on all cores, and gathers their evidence."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Job, Settings
from taucheck.runtime import pool
from taucheck.runtime.progress import progress_bar
from taucheck.spec.errors import CouldNotCheck

Stage = Callable[[Settings], list[Job]]


def no_verdict(stage: str, subject: str, reason: str) -> Evidence:
    return Evidence(stage, subject, "the check runs to its end", "none", Outcome.UNKNOWN, detail=reason)


def _perform(job: Job) -> list[Evidence]:
    """A job that breaks keeps the evidence that it gave before, and adds that it has no verdict."""
    records: list[Evidence] = []
    if error := pool.attempt(lambda: records.extend(job.run())).error:
        records.append(no_verdict(job.stage, job.label, str(error)))
    return records


def run_jobs(jobs: Sequence[Job], *, workers: int | None = None) -> list[Evidence]:
    """The evidence of all jobs, in the order of the jobs. One that kills its worker has no verdict."""
    order = sorted(range(len(jobs)), key=lambda i: jobs[i].cost)[::-1]
    queue = [jobs[i] for i in order]
    results: dict[int, list[Evidence]] = {}
    with progress_bar() as bar:
        line = bar.add_task("", total=len(jobs))

        def show(running: list[int]) -> None:
            doing = ", ".join(f"{queue[i].stage} {queue[i].label}" for i in running)
            bar.update(line, description=doing, completed=len(results))

        for i, ended in pool.run_all([partial(_perform, job) for job in queue], workers, show):
            job = queue[i]
            results[order[i]] = (
                [no_verdict(job.stage, job.label, str(ended.error))] if ended.error else ended.result
            )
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
