"""`taucheck gate`: every stage, one verdict."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.evidence.stage import Settings
from taucheck.gate.stages import NAMES, Outside


def gate(
    stages: Annotated[
        list[str] | None,
        typer.Option("--stage", metavar="S", help=f"Only this stage ({', '.join(NAMES)}); repeatable."),
    ] = None,
    targets: options.Targets = None,
    curves: options.Curves = None,
    params: options.Params = None,
    impl: options.Impl = None,
    small: Annotated[
        bool, typer.Option("--small", help="Check the library that BEC_SMALL=ON builds.")
    ] = False,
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
    link: options.Link = None,
    cflags: options.Cflags = None,
    known: options.Known = None,
    contracts: Annotated[
        list[Path] | None, typer.Option("--contract", metavar="FILE", help="Prove these kernels; repeatable.")
    ] = None,
    vectors: Annotated[
        list[Path] | None,
        typer.Option("--vectors", metavar="PATH", help="Also run these on an outside target; repeatable."),
    ] = None,
    timeout: options.Timeout = None,
    seconds: Annotated[
        float | None, options.seconds("--time", "Test an outside target for this long, and not by counts.")
    ] = None,
) -> None:
    """Run every stage, on libbec or on your own library, and give one verdict."""
    from taucheck.diff.launch import target_names
    from taucheck.gate import completeness, provenance, views
    from taucheck.gate import stages as gate_stages
    from taucheck.impl.source import small_copy, source_directory

    names, given = gate_stages.named(stages), target_names(targets, link, cflags)
    if small:
        impl, given = small_copy(impl), given or ("sage", "portable")
    chosen = given if given or contracts else Settings.targets
    outside = Outside(known or (), contracts or (), vectors or (), timeout, seconds)
    outside.check_usage(chosen)
    settings = Settings(
        options.selection(curves, params),
        chosen,
        seed,
        impl,
        directory,
        not no_cache,
        require_all=require_all,
    )
    source_directory(impl)
    options.check_writable(json_file, junit_file)

    files = {"contract": map(str, outside.contracts), "file": map(str, outside.vectors)}
    run = provenance.begin(settings, *names, completeness.STAGE, timed=bool(seconds), **files)
    records = gate_stages.run(names, settings, outside)
    records += () if given or contracts else completeness.left_out()
    views.conclude(records, run=run, json_file=json_file, junit_file=junit_file, require_all=require_all)


def register(app: typer.Typer) -> None:
    app.command()(gate)
