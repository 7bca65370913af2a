"""`taucheck fuzz`: a libFuzzer campaign."""

import os
import sys
import textwrap
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from taucheck.cli import options
from taucheck.fuzz.against import Against
from taucheck.spec.errors import BadInput, CouldNotCheck, Exit, printable

if TYPE_CHECKING:
    from taucheck.fuzz.campaign import Campaign
    from taucheck.fuzz.supervisor import Result

MAX_JOBS = 256
LOG_SECONDS = 10
"""Between lines of progress, when they do not go to a terminal."""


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
    variants: Annotated[
        bool, typer.Option(" /--no-variants", help="Only each operation's default implementation.")
    ] = True,
    link: Annotated[
        list[Path] | None,
        typer.Option("--link", metavar="FILE", help="Fuzz a C adapter and its library; repeatable."),
    ] = None,
    cflags: Annotated[
        list[str] | None,
        typer.Option("--cflags", metavar="FLAGS", help="For compiling and linking those files."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Fuzz under the sanitizers, backend against backend and against Sage. Resumes from the corpus in DIR."""
    from taucheck.diff import launch
    from taucheck.diff.scope import Scope, is_outside
    from taucheck.evidence.stage import Selection, Settings
    from taucheck.fuzz import supervisor
    from taucheck.fuzz.campaign import Campaign
    from taucheck.fuzz.crew import Crew, LocalCrew
    from taucheck.fuzz.linked import Adapter
    from taucheck.gate.campaigns import Keeper
    from taucheck.spec.backends import FOREIGN_BACKENDS

    names = tuple(dict.fromkeys(map(launch.target_name, targets or ())))
    campaign = Campaign(
        Settings(Selection.named(curves or ()), names, seed, impl, directory),
        Scope.named(ops or ()),
        against,
        seconds,
        variants,
        timeout,
        adapter=Adapter.of(link, cflags or ()) if link else None,
    )
    _check_usage(campaign, cflags)
    if outsiders := _compared(campaign):
        from taucheck.diff.stage import differences

        campaign = replace(campaign, known=differences(map(launch.Launcher, outsiders), known or ()))
    (directory / "findings").mkdir(parents=True, exist_ok=True)
    jobs = jobs or (1 if any(map(is_outside, names)) else None)
    display, keeper = _Display(), Keeper(campaign, outsiders, ops or ())

    def show(result: "Result") -> None:
        keeper.findings(result)
        display.show(result)

    with ExitStack() as stack:
        stack.callback(display.clear)
        crew: Crew
        if scheduler is None:
            rig = campaign.equip()
            fuzzed = outsiders or list(rig.backends)
            crew = stack.enter_context(closing(LocalCrew(jobs or len(os.sched_getaffinity(0)))))
        else:
            from taucheck.fuzz.cluster import connect

            fuzzed = outsiders or list(names) or ["libbec"]
            crew = stack.enter_context(connect(scheduler, campaign, jobs, display.notice))
        ending = f"for {seconds:g} s" if seconds else "until Ctrl-C"
        _say(f"fuzzing {', '.join(fuzzed)} {ending} with {crew.vacancies()} worker(s), in {directory}")
        for name in () if names or link or scheduler else FOREIGN_BACKENDS:
            _say(f"{name}: not run: this CPU cannot run it under libFuzzer")
        result = supervisor.run(campaign, crew, show)
    keeper.end(result)
    raise typer.Exit(_summarise(campaign, result))


def _compared(campaign: "Campaign") -> list[str]:
    """The targets under test, unless they are libbec's backends."""
    return [campaign.adapter.name] if campaign.adapter else campaign.guests


def _check_usage(campaign: "Campaign", cflags: list[str] | None) -> None:
    from taucheck.impl.source import source_directory

    settings = campaign.settings
    source_directory(settings.impl)
    if cflags and not campaign.adapter:
        raise BadInput("--cflags is for the files of --link")
    if campaign.adapter and (settings.targets or settings.impl):
        raise BadInput("--link takes the place of libbec, so it goes with neither --target nor --impl")
    if campaign.guests and settings.backends:
        raise BadInput(f"fuzz {campaign.guests[0]} and libbec's backends in separate campaigns")
    if _compared(campaign) and campaign.against is Against.BACKENDS:
        raise BadInput("--against backends is for libbec's own backends")
    if not campaign.variants and any(variant for _, variant in campaign.scope.wanted):
        raise BadInput("--op names a variant, and --no-variants leaves it out")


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

    def notice(self, message: str) -> None:
        self.clear()
        _say(message)

    def show(self, result: "Result") -> None:
        for path in result.findings.keys() - self._announced:
            self._announced.add(path)
            self.notice(f"found: {result.findings[path].fault}; saved as {path}")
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
    if result.error and not result.findings:
        raise result.error
    print(_status(result))
    if progress.cpu_seconds > 0:
        rate = progress.executions / progress.cpu_seconds
        print(f"{rate:,.0f} executions a second per core ({progress.cpu_seconds:,.1f} CPU seconds in all)")
    reached = sum(progress.forms.values())
    print(f"reached {reached:,} of {len(progress.forms):,} operations and variants, counted on each curve")
    for name in _compared(campaign):
        print(printable(f"{name}: {progress.answers[name]:,} answers compared"))
    if result.error:
        _say(f"the campaign ended early: {result.error}")
    if result.findings:
        print(printable(f"{len(result.findings)} finding(s) in {campaign.settings.directory / 'findings'}"))
        return Exit.FINDING
    unjudged = campaign.against is not Against.BACKENDS and not progress.judged
    if not reached or unjudged or not all(progress.answers[name] for name in _compared(campaign)):
        raise CouldNotCheck("nothing was compared")
    if result.interrupted and campaign.seconds:
        _say(f"no findings so far, but the campaign was stopped before its {campaign.seconds:g} s were over")
        raise KeyboardInterrupt
    print("no findings")
    return Exit.HELD
