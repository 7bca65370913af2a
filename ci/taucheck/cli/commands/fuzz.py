"""`taucheck fuzz`: a libFuzzer campaign."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.fuzz.against import Against

MAX_JOBS = 256


def register(app: typer.Typer) -> None:
    app.command()(fuzz)


def fuzz(
    targets: options.Targets = None,
    seconds: Annotated[
        float | None, options.seconds("--time", "Fuzz for this long, not until Ctrl-C.")
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", metavar="N", min=1, max=MAX_JOBS, help="Workers; one for each core if unset."),
    ] = None,
    directory: options.Directory = Path(".taucheck"),
    curves: options.Curves = None,
    params: options.Params = None,
    ops: options.Ops = None,
    against: Annotated[
        Against,
        typer.Option(case_sensitive=False, help="What answers are compared with; `both` halves the time."),
    ] = Against.BOTH,
    seed: options.Seed = 0,
    impl: options.Impl = None,
    known: options.Known = None,
    timeout: options.Timeout = None,
    variants: Annotated[
        bool,
        typer.Option(
            " /--no-variants", show_default=False, help="Only each operation's default implementation."
        ),
    ] = True,
    link: options.Link = None,
    cflags: options.Cflags = None,
    scheduler: Annotated[
        str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Fuzz under the sanitizers, backend against backend and against Sage. Resumes from the corpus in DIR."""
    from taucheck.diff.launch import target_names
    from taucheck.diff.scope import Scope
    from taucheck.evidence.stage import Settings
    from taucheck.fuzz.campaign import Campaign
    from taucheck.gate import campaigns

    settings = Settings(
        options.selection(curves, params), target_names(targets, link, cflags), seed, impl, directory
    )
    campaign = Campaign(settings, Scope.named(ops or ()), against, seconds, variants, timeout)
    raise typer.Exit(campaigns.command(campaigns.prepared(campaign, known or ()), ops or (), jobs, scheduler))
