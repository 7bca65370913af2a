"""`taucheck gate`: every stage, one verdict."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.evidence.stage import Selection, Settings
from taucheck.spec.errors import BadInput, quoted

STAGES = {
    # Each stage's name, and the module that holds its `jobs(settings)`.
    "params": "taucheck.diff.parameters",
    "prove": "taucheck.proofs.stage",
    "diff": "taucheck.diff.stage",
    "fuzz": "taucheck.fuzz.stage",
    "ct": "taucheck.constant_time",
    "ctest": "taucheck.gate.ctest",
}


def gate(
    stages: Annotated[
        list[str] | None,
        typer.Option("--stage", metavar="S", help=f"Only this stage ({', '.join(STAGES)}); repeatable."),
    ] = None,
    targets: options.Targets = None,
    curves: options.Curves = None,
    impl: options.Impl = None,
    json_file: options.Json = None,
    junit_file: Annotated[
        Path | None, typer.Option("--junit", metavar="FILE", help="Also write the result as JUnit XML.")
    ] = None,
    seed: options.Seed = 0,
    directory: options.Directory = Path(".taucheck"),
    no_cache: options.NoCache = False,
    require_all: Annotated[
        bool, typer.Option("--require-all", help="Exit with 3 if anything was not run, such as a backend.")
    ] = False,
) -> None:
    """Run every stage, and give one verdict."""
    import importlib

    from taucheck.diff.launch import target_name
    from taucheck.gate import completeness, provenance, runner, views
    from taucheck.impl.source import source_directory

    names = list(dict.fromkeys(name.strip().lower() for name in stages or STAGES))
    for name in names:
        if name not in STAGES:
            raise BadInput(f"unknown stage {quoted(name)}; the stages are {', '.join(STAGES)}")
    chosen = tuple(dict.fromkeys(map(target_name, targets or Settings.targets)))
    settings = Settings(
        Selection.named(curves or ()), chosen, seed, impl, directory, not no_cache, require_all=require_all
    )
    source_directory(impl)
    options.check_writable(json_file, junit_file)

    run = provenance.begin(settings, *names, completeness.STAGE)
    records = runner.run_stages([(n, importlib.import_module(STAGES[n]).jobs) for n in names], settings)
    records += completeness.check(records, names, settings)
    records += () if targets else completeness.left_out()
    views.conclude(records, run=run, json_file=json_file, junit_file=junit_file, require_all=require_all)


def register(app: typer.Typer) -> None:
    app.command()(gate)
