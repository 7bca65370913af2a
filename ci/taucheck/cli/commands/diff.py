"""`taucheck diff`: compare targets with the specification."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options


def register(app: typer.Typer) -> None:
    app.command()(diff)


def diff(
    targets: options.Targets = None,
    ops: options.Ops = None,
    curves: options.Curves = None,
    params: options.Params = None,
    seconds: Annotated[
        float | None, options.seconds("--time", "Search for this long, instead of the gate's counts.")
    ] = None,
    directory: options.Directory = Path(".taucheck"),
    seed: options.Seed = 0,
    impl: options.Impl = None,
    known: options.Known = None,
    timeout: options.Timeout = None,
    json_file: options.Json = None,
    link: options.Link = None,
    cflags: options.Cflags = None,
) -> None:
    """Compare targets with the Sage definitions: boundary cases first, then Hypothesis."""
    from taucheck.diff.launch import target_names
    from taucheck.diff.scope import Scope
    from taucheck.evidence.stage import Settings

    scope, names = Scope.named(ops or ()), target_names(targets, link, cflags)
    settings = Settings(options.selection(curves, params), names or Settings.targets, seed, impl, directory)
    options.check_writable(json_file)

    from taucheck.gate import completeness, differential, provenance, views

    run = provenance.begin(settings, differential.STAGE, timed=bool(seconds), op=ops)
    records = differential.run(settings, scope, known or (), timeout, seconds, all_needed=bool(names))
    differential.summarise(records)
    records += () if names else completeness.left_out(differential.STAGE)
    views.conclude(records, run=run, json_file=json_file)
