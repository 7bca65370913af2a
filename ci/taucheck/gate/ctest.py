"""The gate's stage `ctest`: libbec's own test programs.

They check what no request of the line protocol can: null pointers and wrong lengths, what a call leaves on
the stack, and races for a table.
"""

import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from taucheck.diff import sanitizers
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Job, Selection, Settings
from taucheck.fuzz import builds
from taucheck.impl.build import RELEASE, Build, Flavour, build
from taucheck.impl.source import source_directory
from taucheck.runtime import children
from taucheck.spec.backends import NATIVE_BACKENDS, on_processor
from taucheck.spec.errors import CouldNotCheck, printable
from taucheck.spec.parameters import Curve

STAGE = "ctest"
SECONDS = 300
_CLAIM, _METHOD = "every check of the program holds", "C test programs"
_SANITIZED = ("misuse", "tau_variants")
_OF_THE_BINARY = ("stack",)
"""An emulation would say nothing of what these measure."""
_TOY_CURVES = ("toy5k0", "toy5k1")
_SHOWN_LINES = 12


def _programs(impl: Path | None) -> list[str]:
    """Those for the toy curves need a build of their own."""
    sources = sorted((source_directory(impl) / "tests").glob("*.c"))
    if not sources:
        raise CouldNotCheck(f"{source_directory(impl)} has no test programs in tests/")
    return [path.stem for path in sources if not path.stem.startswith("toy_")]


def _run(built: Build, name: str, method: str, only: Sequence[str]) -> Iterator[Evidence]:
    program, words = built.program(f"test-{name}"), " ".join(only)
    environment = {"BEC_TEST_ONLY": words} | (sanitizers.environment() if name in _SANITIZED else {})
    try:
        done = children.run([program], env=environment, stderr=subprocess.STDOUT, timeout=SECONDS)
        said = printable("\n".join(done.stdout.splitlines()[:_SHOWN_LINES]))
        fault = f"it ended with status {done.returncode}\n{said}".strip() if done.returncode else ""
    except children.TimedOut:
        fault = f"it did not end within {SECONDS} s"
    yield Evidence(
        STAGE,
        f"test-{name}",
        _CLAIM,
        method,
        Outcome.FAILED if fault else Outcome.PASSED,
        target="libbec",
        count=1,
        location=f"impl/tests/{name}.c:1",
        detail=fault,
        reproduce=f"BEC_TEST_ONLY='{words}' {program}" if fault else "",
    )


def _jobs(
    settings: Settings, names: Sequence[str], curves: Sequence[Curve], flavour: Flavour, method: str
) -> list[Job]:
    if not curves or not set(settings.backends) & set(NATIVE_BACKENDS):
        return []
    targets = ["bec-eval", *(f"test-{name}" for name in names)]
    built = build(settings.selection.domains, targets, flavour=flavour, impl=settings.impl)
    found = []
    for name in names:
        running = on_processor() if name in _OF_THE_BINARY else built.backends
        if backends := [backend for backend in settings.backends if backend in running]:
            only = [*(curve.name for curve in curves), *backends]
            emulated = ", ".join(backend for backend in backends if backend in built.emulates)
            label = f"{method}, with {emulated} emulated" if emulated else method
            found.append(Job(STAGE, f"{name}, {method}", partial(_run, built, name, label, only)))
    return found


def release_jobs(settings: Settings) -> list[Job]:
    return _jobs(settings, _programs(settings.impl), settings.selection.curves, RELEASE, _METHOD)


def sanitized_jobs(settings: Settings) -> list[Job]:
    """The smallest curve has the most room for a stray length, and the largest fills the buffers."""
    curves = sorted(settings.selection.curves, key=lambda curve: curve.field.m)
    ends = list(dict.fromkeys(curves[:1] + curves[-1:]))
    return _jobs(settings, _SANITIZED, ends, builds.SANITIZED, "C test programs under ASan and UBSan")


def toy_jobs(settings: Settings) -> list[Job]:
    """The smallest fields take a path through the multiplications that no real curve does."""
    if "portable" not in settings.backends or not settings.selection.curves:
        return []
    toys = replace(settings, selection=Selection.named(_TOY_CURVES))
    return _jobs(toys, ["toy_multiply"], toys.selection.curves, RELEASE, "every scalar on toy curves")


def _absent(settings: Settings) -> list[Job]:
    lacking = [name for name in settings.backends if name not in on_processor()]
    if not lacking or not settings.selection.curves:
        return []
    emulates = (
        build(settings.selection.domains, impl=settings.impl).emulates
        if set(lacking) & set(NATIVE_BACKENDS)
        else ()
    )
    record = partial(Evidence, STAGE, claim=_CLAIM, method=_METHOD, outcome=Outcome.NOT_RUN)
    records = [
        record(f"test-{program}" if program else name, target=name, detail="this CPU cannot run it")
        for name in lacking
        for program in (_OF_THE_BINARY if name in emulates else [""])
    ]
    return [Job(STAGE, "absent backends", partial(list, records), 0)]


def jobs(settings: Settings) -> list[Job]:
    return release_jobs(settings) + sanitized_jobs(settings) + toy_jobs(settings) + _absent(settings)
