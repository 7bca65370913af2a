"""`taucheck bench`"""

import dataclasses
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.evidence.stage import Settings
from taucheck.spec.backends import BACKENDS, FOREIGN_BACKENDS, NATIVE_BACKENDS
from taucheck.spec.errors import BadInput, quoted

_PLOT_FORMATS = (".svg", ".png", ".pdf")


def bench(
    curves: options.Curves = None,
    params: options.Params = None,
    targets: options.Targets = None,
    ops: Annotated[
        list[str] | None,
        typer.Option(
            "--op", metavar="OP", help="This operation and its variants, or one OP/VARIANT; repeatable."
        ),
    ] = None,
    variants: Annotated[bool, typer.Option("--variants", help="Every operation and every variant.")] = False,
    peers: Annotated[
        bool, typer.Option("--peers", help="Also OpenSSL and, if cargo is present, xs233.")
    ] = False,
    json_file: options.Json = None,
    plot: Annotated[
        Path | None,
        typer.Option(
            "--plot", metavar="FILE", help="Draw the times; --peers draws DIR/bench.svg by default."
        ),
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option("--against", metavar="DIR", help="Compare with this copy of the C library's folder."),
    ] = None,
    rounds: Annotated[
        int | None,
        typer.Option("--rounds", min=3, max=10_000, help="Samples for each row: 21, or 105 with --against."),
    ] = None,
    seed: options.Seed = 0,
    impl: options.Impl = None,
    directory: options.Directory = Path(".taucheck"),
) -> None:
    """Time libbec, and check the results that are timed."""
    from taucheck.bench import display, measurements, plan
    from taucheck.gate import provenance

    named = [target.strip().lower() for target in targets or ()]
    for target in named:
        if target not in (*BACKENDS, *plan.PEERS):
            raise BadInput(f"cannot time {quoted(target)}; bench knows {', '.join((*BACKENDS, *plan.PEERS))}")
    chosen = tuple(
        dict.fromkeys([*(named or NATIVE_BACKENDS + FOREIGN_BACKENDS), *(plan.PEERS if peers else ())])
    )
    settings = Settings(options.selection(curves, params), chosen, seed, impl, directory)
    subjects = plan.Subject.named(ops or (), variants)
    plot = plot or (settings.directory / "bench.svg" if peers else None)
    if plot and plot.suffix.lower() not in _PLOT_FORMATS:
        raise BadInput(f"the plot's name must end in one of {', '.join(_PLOT_FORMATS)}")
    options.check_writable(json_file, plot)

    rounds = rounds or (105 if against else 21)
    run = provenance.begin(settings, measurements.BENCH, timed=True)
    timings = plan.run(subjects, settings, rounds, required=named, against=against)
    run.keep(list(measurements.of_bench(timings, rounds, seed)))
    if json_file:
        json_file.write_text(
            json.dumps(list(map(dataclasses.asdict, timings)), indent=1) + "\n", encoding="utf-8"
        )
    display.show(timings)
    if plot:
        display.plot(timings, plot)
        print(f"taucheck: the plot is in {plot}", file=sys.stderr)


def register(app: typer.Typer) -> None:
    app.command()(bench)
