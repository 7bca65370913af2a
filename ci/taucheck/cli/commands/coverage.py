"""`taucheck coverage`: how much of libbec the differential tests and the fuzz corpus reach."""

from pathlib import Path

import typer

from taucheck.cli import options
from taucheck.spec.errors import printable


def register(app: typer.Typer) -> None:
    app.command()(coverage)


def coverage(
    curves: options.Curves = None,
    directory: options.Directory = Path(".taucheck"),
    seed: options.Seed = 0,
    impl: options.Impl = None,
    json_file: options.Json = None,
) -> None:
    """Measure the lines and branches of libbec that the differential tests and the corpus reach."""
    import tempfile

    from taucheck.coverage import figures, measure, profile
    from taucheck.evidence.stage import Selection, Settings
    from taucheck.gate import provenance, runner, views

    settings = Settings(Selection.named(curves or ()), seed=seed, impl=impl, directory=directory)
    options.check_writable(json_file)
    run = provenance.begin(settings, measure.STAGE)
    stored, built = measure.stored(settings), measure.counting(settings)
    with tempfile.TemporaryDirectory(prefix="taucheck-coverage-") as scratch:
        tested = runner.run_jobs(measure.jobs(settings, measure.launchers(built, Path(scratch)), stored))
        functions = profile.functions(built, settings.selection.fields, Path(scratch))
    records = figures.evidence(functions, seed, measure.narrowed(settings, built))
    for record in records:
        if record.location and record.detail and record.outcome.held:
            print(printable(f"{record.location}: {record.subject}: {record.detail}"))
    print()
    for record in records:
        if not record.location:
            print(f"{record.subject}: {record.detail}")
    print()
    views.conclude([r for r in tested if not r.outcome.held] + records, run=run, json_file=json_file)
