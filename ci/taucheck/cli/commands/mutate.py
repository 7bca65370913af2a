"""`taucheck mutate`: how many planted faults the gate catches."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.evidence.stage import Job, Settings
from taucheck.spec.backends import BACKENDS, NATIVE_BACKENDS
from taucheck.spec.errors import BadInput, CouldNotCheck, printable, quoted

DEFAULT_COUNT = 20


def mutate(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[MUTANT]...", help="Only these mutants, and no sample.")
    ] = None,
    count: Annotated[
        int, typer.Option("--count", metavar="N", min=0, help="Sample until this many mutants count.")
    ] = DEFAULT_COUNT,
    files: Annotated[
        list[str] | None,
        typer.Option("--file", metavar="PATH", help="Only this file, folder or glob of impl/; repeatable."),
    ] = None,
    stages: Annotated[
        list[str] | None, typer.Option("--stage", metavar="S", help="Only this stage; repeatable.")
    ] = None,
    curves: options.Curves = None,
    params: options.Params = None,
    targets: options.Targets = None,
    seed: options.Seed = 0,
    impl: options.Impl = None,
    directory: Annotated[
        Path, typer.Option("--dir", metavar="DIR", help="Where results are kept, for a run to resume from.")
    ] = Path(".taucheck"),
    json_file: options.Json = None,
    workers: Annotated[
        int | None,
        typer.Option("--jobs", metavar="N", min=1, max=1024, help="Mutants at a time; one a core if unset."),
    ] = None,
    show: Annotated[
        bool, typer.Option("--show", help="Print the mutants as diffs, and run nothing.")
    ] = False,
) -> None:
    """Plant faults in a copy of the C, and report which stage of the gate catches each."""
    from taucheck.gate import provenance, runner, views
    from taucheck.impl.source import source_directory
    from taucheck.mutation import mutants, results, trial

    wanted = tuple(dict.fromkeys(name.strip().lower() for name in stages or trial.STAGES))
    for name in wanted:
        if name not in trial.STAGES:
            raise BadInput(f"unknown stage {quoted(name)}; the stages are {', '.join(trial.STAGES)}")
    backends = tuple(dict.fromkeys(name.strip().lower() for name in targets or NATIVE_BACKENDS))
    for name in backends:
        if name not in BACKENDS:
            raise BadInput(f"{quoted(name)} is no backend of libbec; they are {', '.join(BACKENDS)}")
    settings = Settings(options.selection(curves, params), backends, seed, impl, directory.absolute())
    source = source_directory(impl)
    options.check_writable(json_file)
    scope = [] if names else mutants.files(source, files or ())
    population, (faults, stale) = mutants.population(source, scope), mutants.named(source)
    fixed = mutants.called(source, names or ()) + [fault for fault in faults if fault.file in scope]
    waiting, count = mutants.shuffled(population, seed), 0 if names else count
    if show:
        for mutant in (*fixed, *waiting[:count]):
            print(printable(f"{mutant.name}\n{mutant.diff()}\n"))
        return
    options.check_writable(directory / "mutation" / "results")

    begun = provenance.begin(
        settings, results.STAGE, checks=stages, file=files, mutant=names, count=[str(count)]
    )
    bench = trial.Bench(source, settings, wanted, trial.identity(source, settings))
    for failure in runner.run_jobs([Job(results.STAGE, "the unmutated code", bench.first_baseline)]):
        raise CouldNotCheck(failure.detail)
    narrowed = {"curve": curves, "target": targets, "stage": stages}
    again = [f"--{option}={value}" for option, values in narrowed.items() for value in values or ()]
    again += [f"--seed={seed}"] * bool(seed) + [f"--impl={impl}"] * bool(impl)
    arguments = mutants.arguments()

    def run(batch: list[mutants.Mutant]) -> results.Rows:
        judge = partial(results.judge, bench, again)
        jobs = [Job(results.STAGE, m.name, partial(judge, m, arguments.get(m.name, ""))) for m in batch]
        return list(zip(batch, runner.run_jobs(jobs, workers=workers), strict=True))

    rows, sample = run(fixed + waiting[:count]), slice(len(fixed), None)
    while more := waiting[len(rows[sample]) :][: count - sum(results.counts(r) for _, r in rows[sample])]:
        rows += run(more)
    summary = [results.rates([r for _, r in rows[sample]], len(population), seed)] if count else []
    results.show(rows, summary[0].detail if summary else "")
    stale = [] if names or files else stale
    unplanted = [runner.no_verdict(results.STAGE, name, "the C lacks the text it changes") for name in stale]
    views.conclude([record for _, record in rows] + unplanted + summary, run=begun, json_file=json_file)


def register(app: typer.Typer) -> None:
    app.command()(mutate)
