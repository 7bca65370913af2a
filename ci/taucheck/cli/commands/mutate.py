"""`taucheck mutate`: how many planted faults the gate catches."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.evidence.stage import Settings
from taucheck.spec.backends import BACKENDS, NATIVE_BACKENDS
from taucheck.spec.errors import BadInput, printable, quoted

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
    from taucheck.gate import provenance, views
    from taucheck.impl.source import source_directory
    from taucheck.mutation import campaign, results, trial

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
    choice = campaign.Choice.of(source, names or (), files or (), count, seed)
    if show:
        for mutant in (*choice.fixed, *choice.population[: choice.count]):
            print(printable(f"{mutant.name}\n{mutant.diff()}\n"))
        return
    options.check_writable(directory / "mutation" / "results")

    begun = provenance.begin(
        settings, results.STAGE, checks=stages, file=files, mutant=names, count=[str(choice.count)]
    )
    given: dict[str, Sequence[object] | None] = {
        "curve": curves,
        "params": params,
        "target": targets,
        "stage": stages,
    }
    again = [f"--{option}={value}" for option, values in given.items() for value in values or ()]
    again += [f"--{option}={value}" for option, value in (("seed", seed), ("impl", impl)) if value]
    views.conclude(
        campaign.run(choice, source, settings, wanted, again, workers), run=begun, json_file=json_file
    )


def register(app: typer.Typer) -> None:
    app.command()(mutate)
