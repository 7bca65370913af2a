"""Builds libbec with clang's source-based coverage, and makes the jobs that exercise it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from taucheck.diff import stage
from taucheck.diff.comparison import Options
from taucheck.diff.launch import Launcher
from taucheck.diff.process import Failure
from taucheck.diff.scope import Scope
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Job, Settings
from taucheck.fuzz import corpus
from taucheck.impl.build import Build, Flavour, build
from taucheck.spec.backends import BACKENDS
from taucheck.spec.protocol import Request
from taucheck.spec.registry import Registry

STAGE = "coverage"
TIMEOUT = 60.0

COUNTING = Flavour(
    "coverage",
    clang=True,
    build_type="None",
    flags=(
        *("-O1", "-DBEC_NO_UNROLL", "-fprofile-instr-generate=/dev/null", "-fcoverage-mapping"),
        # With %c in the profile's name, the counters live in that file, however the process ends.
        *("-mllvm", "-runtime-counter-relocation", "-Wno-unused-command-line-argument"),
    ),
    extra=(Path(__file__).resolve().parent,),
)


OTHER_SHAPES = (
    *("gf19", "gf113", "gf:457,16,0", "gf:601,201,0"),  # of 1, 2, 8 and 10 words
    "gf:127,126,0",  # one fold does not reduce a word
    "c2tnb191v3",  # the cofactor is neither 2 nor 4
)
"""libbec has code for these that no default curve runs."""


def _on_all_curves(settings: Settings) -> bool:
    return set(settings.selection.curves) >= set(settings.registry.curves())


def widened(settings: Settings) -> Settings:
    """A run on all curves takes in the other shapes."""
    if not _on_all_curves(settings):
        return settings
    chosen, others = settings.selection, map(settings.registry.find, OTHER_SHAPES)
    return replace(settings, selection=chosen.only([*chosen.domains, *others]))


def counting(settings: Settings) -> Build:
    stage.refuse_toys(settings.selection)
    return build(settings.selection.domains, flavour=COUNTING, impl=settings.impl)


def launchers(built: Build, profiles: Path) -> list[Launcher]:
    """Each backend that this CPU runs. Every process leaves its counts in the folder `profiles`."""
    program = ("env", f"LLVM_PROFILE_FILE={profiles}/%c%p.profraw", str(built.eval))
    return [Launcher(name, (*program, "--backend", name), TIMEOUT) for name in built.backends]


def narrowed(settings: Settings, built: Build) -> str:
    """Why this run cannot reach all of the code that was built, if it cannot."""
    if not _on_all_curves(settings):
        return "only some curves were run"
    for backend in BACKENDS:
        if backend not in built.backends and any(built.directory.glob(f"CMakeFiles/bec_gf*_{backend}.dir")):
            return f"this CPU cannot run the backend {backend}"
    return ""


def stored(settings: Settings) -> list[str]:
    """The corpus that the gate's stage `fuzz` puts to Sage, for the chosen curves."""
    lines = map(
        partial(corpus.canonical, registry=settings.registry),
        [*corpus.seeds(), *corpus.Store(settings.directory).lines()],
    )
    chosen = {f.name for f in settings.selection.fields} | {c.name for c in settings.selection.curves}
    return [line for line in lines if line and line.split()[1] in chosen]


def jobs(settings: Settings, targets: list[Launcher], lines: list[str]) -> list[Job]:
    """The gate's stage `diff`, and a replay of these lines, also on the backend that libbec chooses."""
    by_default = replace(targets[0], name="auto", argv=targets[0].argv[:-2])
    compared = stage.split(stage.plan(settings, Scope(), targets), Options(settings))
    return compared + [
        Job(STAGE, f"corpus on {t.name}", partial(_replay, t, lines, settings.registry))
        for t in (*targets, by_default)
    ]


def _replay(launcher: Launcher, lines: list[str], registry: Registry) -> Iterator[Evidence]:
    requests = [request for line in lines if (request := Request.parse(line, registry)).applies()]
    with launcher.open() as target:
        for request, answer in zip(requests, target.stream(requests), strict=True):
            if isinstance(answer, Failure):
                yield Evidence(
                    STAGE,
                    request.name,
                    "answers the corpus",
                    "replay",
                    Outcome.FAILED,
                    request.domain.name,
                    target.name,
                    detail=f"at `{request}` the target {answer}",
                )
