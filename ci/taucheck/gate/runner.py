"""Runs jobs in worker processes, on all cores, and gathers their evidence."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Job, Selection, Settings
from taucheck.runtime import pool
from taucheck.runtime.progress import progress_bar
from taucheck.spec.errors import CouldNotCheck

Stage = Callable[[Settings], list[Job]]
ON_ANY_CURVE = ("params", "diff")
"""The other stages are about libbec alone."""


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


def beyond_libbec(stage: str, selection: Selection) -> list[Evidence]:
    return [
        Evidence(stage, "libbec", "was checked", "none", Outcome.NOT_RUN, domain.name, detail=reason)
        for domain in selection.domains
        if (reason := domain.beyond_libbec)
    ]


def _with_files(record: Evidence, settings: Settings) -> Evidence:
    """A command that names a curve needs the files that define it."""
    if "--curve" not in record.reproduce or not settings.registry.files:
        return record
    options = shlex.join(f"--params={path}" for path in settings.registry.files)
    return replace(record, reproduce=f"{record.reproduce} {options}")


def run_stages(stages: Iterable[tuple[str, Stage]], settings: Settings) -> list[Evidence]:
    """A stage that cannot even begin, for want of a tool say, has no verdict; the others still run."""
    jobs: list[Job] = []
    records: list[Evidence] = []
    for name, stage in stages:
        scoped = settings
        if name not in ON_ANY_CURVE and (reasons := beyond_libbec(name, settings.selection)):
            records += reasons
            scoped = replace(settings, selection=settings.selection.within_libbec())
        try:
            jobs += stage(scoped) if scoped.selection.domains else []
        except CouldNotCheck as error:
            records.append(no_verdict(name, "set-up", str(error)))
    return [_with_files(record, settings) for record in records + run_jobs(jobs)]
