"""Builds `fuzz/constant_time/` against a build of libbec, and says which checks it has."""

import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from taucheck.fuzz import builds
from taucheck.impl.build import Flavour, build, compiled
from taucheck.impl.index import Index, index
from taucheck.runtime import children
from taucheck.spec.backends import backend_name
from taucheck.spec.errors import CouldNotCheck, printable
from taucheck.spec.parameters import Curve, Domain

SOURCES = builds.SOURCES / "constant_time"
MEMORY = Flavour(
    "msan",
    clang=True,
    build_type="None",
    flags=(
        *("-O1", "-gline-tables-only", "-fno-omit-frame-pointer", "-DBEC_NO_UNROLL", "-fsanitize=memory"),
        "-fno-sanitize-memory-param-retval",  # passing a secret to a function does not leak it
    ),
)
_VARIANTS = ("variants/field/comb.c",)
"""What the controls need."""


class Flags(IntFlag):
    """As in `checks.h`."""

    ON_CURVE = 1
    KOBLITZ = 2
    MULTIPLIES = 4
    CONTROL = 8


class Item(NamedTuple):
    backend: str
    domain: Domain
    check: str

    def __str__(self) -> str:
        return f"{backend_name(self.backend)}/{self.domain.name}/{self.check}"

    @property
    def function(self) -> str:
        first, _, second = self.check.partition("/")
        return second if first == "kernel" else first


class Leak(NamedTuple):
    what: str
    place: str
    """`impl/FILE:LINE`, if it is known."""


Verdict = Leak | str
"""A leak, or what the driver said: `RAN`, `ABSENT`, or why the check did not get through."""
RAN, ABSENT = "ran", "absent"


def ended_early(status: int, item: Item, log: str) -> CouldNotCheck:
    return CouldNotCheck(f"bec-ct ended with {status} at {item}\n{printable(log.strip()[:1000])}")


@dataclass(frozen=True)
class Driver:
    program: Path
    source: Path
    runner: tuple[str, ...]

    def ask(self, question: str, wrapper: Iterable[str | Path] = ()) -> list[str]:
        command = [*wrapper, *self.runner, self.program, question]
        return children.output(command, f"bec-ct {question}").splitlines()

    def run(
        self,
        mode: str,
        items: Sequence[Item],
        seed: int,
        *,
        wrapper: Iterable[str],
        timeout: int,
        cwd: Path | None = None,
        env: dict[str, str] | None = None,
    ) -> subprocess.CompletedProcess[str]:
        """Go through the items, under valgrind or an emulator if `wrapper` names one."""
        command = [*wrapper, str(self.program), mode, str(seed), *map(str, items)]
        return children.run(command, "bec-ct", timeout=timeout, cwd=cwd, env=env)

    def checks(self) -> dict[str, Flags]:
        return {name: Flags(int(flags)) for name, flags in map(str.split, self.ask("list"))}

    @cached_property
    def _code(self) -> Index:
        return index(self.source)

    def locate(self, function: str) -> str:
        return self._code.locate(function)


def applies(flags: Flags, domain: Domain) -> bool:
    if not isinstance(domain, Curve):
        return Flags.ON_CURVE not in flags
    return Flags.ON_CURVE in flags and (domain.koblitz or Flags.KOBLITZ not in flags)


def make(domains: Iterable[Domain], flavour: Flavour, impl: Path | None) -> Driver:
    """It links the static library as that was built, so a release build is checked in the form that ships."""
    built = build(domains, ("bec_static",), flavour=flavour, impl=impl)
    inputs = [*sorted(SOURCES.glob("*.c")), *(built.source / name for name in _VARIANTS)]
    inputs.append(built.directory / "libbec.a")
    command: list[str | Path] = [
        flavour.compiler,
        "-std=c11",
        "-O1",
        *flavour.flags,
        *built.header_flags,
        *inputs,
    ]
    headers = [*sorted(SOURCES.glob("*.h")), *sorted(built.source.glob("[isv]*/**/*.h"))]
    return Driver(compiled(command, [*inputs, *headers]), built.source, built.runner)
