"""`taucheck fuzz`: a libFuzzer campaign."""

import os
import sys
import textwrap
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from taucheck.cli import options
from taucheck.spec.errors import BadInput, CouldNotCheck, Exit, printable

if TYPE_CHECKING:
    from taucheck.fuzz.campaign import Campaign, Result

MAX_JOBS = 256
LOG_SECONDS = 10
"""Between lines of progress, when they do not go to a terminal."""


class Against(StrEnum):
    BOTH = "both"
    SAGE = "sage"
    BACKENDS = "backends"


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
    ops: options.Ops = None,
    against: Annotated[
        Against,
        typer.Option(case_sensitive=False, help="What answers are compared with; `both` halves the time."),
    ] = Against.BOTH,
    seed: options.Seed = 0,
    impl: options.Impl = None,
    known: options.Known = None,
    timeout: options.Timeout = None,
) -> None:
    """Fuzz under the sanitizers, backend against backend and against Sage. Resumes from the corpus in DIR."""
    from taucheck.diff.scope import Scope, is_outside
    from taucheck.spec.parameters import BACKENDS
    from taucheck.spec.stage import Selection, Settings

    scope, selection = Scope.named(ops or ()), Selection.named(curves or ())

    from taucheck.diff import launch, stage
    from taucheck.fuzz import builds, campaign
    from taucheck.fuzz.plan import Mode

    names = tuple(dict.fromkeys(map(launch.target_name, targets or ())))
    named, others = ([name for name in names if (name in BACKENDS) == ours] for ours in (True, False))
    if others and named:
        raise BadInput(f"fuzz {others[0]} and libbec's backends in separate campaigns")
    if others and against is Against.BACKENDS:
        raise BadInput("--against backends is for libbec's own backends")
    (directory / "findings").mkdir(parents=True, exist_ok=True)
    guests = tuple(launch.prepare(name, selection, impl, timeout) for name in others)
    differences = stage.differences(guests, known or ())
    built = builds.sanitized(selection.fields, impl)
    if missing := [name for name in named if name not in built.backends]:
        raise CouldNotCheck(f"this CPU cannot run the backend {missing[0]}")
    # For another target, libbec's fastest backend only supplies the coverage that guides the search.
    backends = built.backends[-1:] if others else tuple(b for b in built.backends if b in named or not named)
    if against is Against.BACKENDS and len(backends) < 2:
        raise (BadInput if named else CouldNotCheck)("--against backends needs two backends at least")
    modes = {Against.BOTH: Mode.HALF_THE_TIME, Against.SAGE: Mode.ALL, Against.BACKENDS: Mode.DISPUTES}
    plan = campaign.Campaign(
        Settings(selection, names or backends, seed, impl, directory),
        scope,
        built,
        backends,
        modes[against] if len(backends) > 1 else Mode.ALL,
        seconds,
        jobs or (1 if any(map(is_outside, others)) else len(os.sched_getaffinity(0))),
        guests,
        differences,
    )
    ending = f"for {seconds:g} s" if seconds else "until Ctrl-C"
    _say(f"fuzzing {', '.join(others or backends)} {ending} with {plan.jobs} worker(s), in {directory}")
    display = _Display()
    try:
        result = campaign.run(plan, display.show)
    finally:
        display.clear()
    raise typer.Exit(_summarise(plan, result))


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def _status(result: "Result") -> str:
    p = result.progress
    rate = p.executions / p.seconds if p.seconds else 0
    return (
        f"{p.seconds:.0f} s: {p.executions:,} executions ({rate:,.0f}/s), {p.judged:,} judged by Sage, "
        f"coverage {p.coverage:,}, corpus {p.entries:,}, findings {len(result.findings)}"
    )


class _Display:
    """One line that a terminal rewrites, or a line now and then in a log."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._announced: set[Path] = set()
        self._next = 0.0

    def clear(self) -> None:
        if self._terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def show(self, result: "Result") -> None:
        for path in result.findings.keys() - self._announced:
            self._announced.add(path)
            self.clear()
            _say(f"found: {result.findings[path].fault}; saved as {path}")
        if self._terminal:
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 120
            line = _status(result) if result.progress.executions else "deriving the boundary cases"
            print(f"\r{line[: width - 1]}\x1b[K", end="", file=sys.stderr, flush=True)
        elif result.progress.seconds >= 1 and time.monotonic() > self._next:
            self._next = time.monotonic() + LOG_SECONDS
            _say(_status(result))


def _summarise(campaign: "Campaign", result: "Result") -> Exit:
    from taucheck.diff.findings import replay_command

    for path, finding in sorted(result.findings.items()):
        name, domain = finding.request.split()[:2]
        body = textwrap.indent(f"{finding.describe()}\nreplay   {replay_command(path)}", "  ")
        print(printable(f"FAILED {name} on {domain}, {finding.target}\n{body}\n"))
    progress = result.progress
    print(_status(result))
    reached = sum(progress.forms.values())
    print(f"reached {reached:,} of {len(progress.forms):,} operations and variants, counted on each curve")
    for guest in campaign.guests:
        print(printable(f"{guest.name}: {progress.answers[guest.name]:,} answers compared"))
    if result.findings:
        print(printable(f"{len(result.findings)} finding(s) in {campaign.settings.directory / 'findings'}"))
        return Exit.FINDING
    if not reached or not all(progress.answers[guest.name] for guest in campaign.guests):
        raise CouldNotCheck("nothing was compared")
    print("no findings")
    return Exit.HELD
