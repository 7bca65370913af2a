"""`taucheck coverage`: how much of libbec the differential tests and the fuzz corpus reach."""

from pathlib import Path

import typer

from taucheck.cli import options
from taucheck.spec.errors import printable


def register(app: typer.Typer) -> None:
    app.command()(coverage)


def coverage(
    curves: options.Curves = None,
    params: options.Params = None,
    directory: options.Directory = Path(".taucheck"),
    seed: options.Seed = 0,
    impl: options.Impl = None,
    json_file: options.Json = None,
) -> None:
    """Measure the lines and branches of libbec that the differential tests and the corpus reach."""
    from taucheck.coverage import figures, measure
    from taucheck.evidence.stage import Settings
    from taucheck.gate import provenance, views

    settings = Settings(options.selection(curves, params), seed=seed, impl=impl, directory=directory)
    options.check_writable(json_file)
    run = provenance.begin(settings, measure.STAGE)
    records = figures.measured(settings)
    print(printable(figures.listing(records)))
    views.conclude(records, run=run, json_file=json_file)
