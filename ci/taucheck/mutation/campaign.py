"""One run of `mutate`: the named faults, and a sample that grows until enough of it counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from taucheck.evidence.record import Evidence
from taucheck.evidence.stage import Job, Settings
from taucheck.gate import runner
from taucheck.mutation import mutants, results, trial
from taucheck.mutation.mutants import Mutant
from taucheck.spec.errors import CouldNotCheck


@dataclass(frozen=True)
class Choice:
    """Which mutants a run is about."""

    fixed: list[Mutant]
    population: list[Mutant]
    """In the order in which they are drawn."""
    count: int
    stale: list[str]
    """Named faults that no longer fit the C."""

    @classmethod
    def of(cls, source: Path, names: Sequence[str], files: Sequence[str], count: int, seed: int) -> "Choice":
        if names:
            return cls(mutants.called(source, names), [], 0, [])
        scope, (faults, stale) = mutants.files(source, files), mutants.named(source)
        population = mutants.shuffled(mutants.population(source, scope), seed)
        return cls(
            [fault for fault in faults if fault.file in scope], population, count, [] if files else stale
        )


def run(
    choice: Choice,
    source: Path,
    settings: Settings,
    stages: tuple[str, ...],
    again: Sequence[str],
    workers: int | None,
) -> list[Evidence]:
    """Prints the table. `again` has the options with which one mutant is run again."""
    setup = trial.Setup(source, settings, stages, trial.identity(source, settings))
    for failure in runner.run_jobs([Job(results.STAGE, "the unmutated code", setup.first_baseline)]):
        raise CouldNotCheck(failure.detail)
    arguments, judge = mutants.arguments(), partial(results.judge, setup, again)

    def judged(batch: list[Mutant]) -> results.Rows:
        jobs = [Job(results.STAGE, m.name, partial(judge, m, arguments.get(m.name, ""))) for m in batch]
        return list(zip(batch, runner.run_jobs(jobs, workers=workers), strict=True))

    rows = judged(choice.fixed + choice.population[: choice.count])
    while True:
        sample = [record for _, record in rows[len(choice.fixed) :]]
        if not (more := choice.population[len(sample) :][: choice.count - sum(map(results.counts, sample))]):
            break
        rows += judged(more)
    summary = [results.rates(sample, len(choice.population), settings.seed)] if choice.count else []
    results.show(rows, summary[0].detail if summary else "")
    unplanted = [
        runner.no_verdict(results.STAGE, name, "the C lacks the text it changes") for name in choice.stale
    ]
    return [record for _, record in rows] + unplanted + summary
