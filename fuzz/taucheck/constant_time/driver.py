"""Builds `fuzz/constant_time/` against a build of libbec, and says which checks it has."""

import hashlib
import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from taucheck.fuzz import builds
from taucheck.impl.build import Flavour, build
from taucheck.impl.index import Index, index
from taucheck.spec.backends import backend_name
from taucheck.spec.errors import CouldNotCheck, printable
from taucheck.spec.parameters import Curve, Domain, Field

SOURCES = builds.SOURCES / "constant_time"
MEMORY = Flavour(
    "msan",
    clang=True,
    build_type="None",
    flags=(
        *("-O1", "-gline-tables-only", "-fno-omit-frame-pointer", "-DBEC_SMALL", "-fsanitize=memory"),
        "-fno-sanitize-memory-param-retval",  # passing a secret to a function does not leak it
    ),
)
_VARIANTS = ("variants/field/comb.c",)
"""What the controls need."""


class Flags(IntFlag):
    """As in `checks.h`."""

    ON_CURVE = 1
    KOBLITZ = 2
    DEAR = 4
    CONTROL = 8


class Item(NamedTuple):
    backend: str
    domain: Domain
    check: str

    def __str__(self) -> str:
        return f"{backend_name(self.backend)}:{self.domain.name}:{self.check}"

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
        done = subprocess.run(
            [*wrapper, *self.runner, self.program, question], capture_output=True, text=True, errors="replace"
        )
        if done.returncode:
            raise CouldNotCheck(f"bec-ct {question} failed: {printable(done.stderr.strip()[-500:])}")
        return done.stdout.splitlines()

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
        try:
            return subprocess.run(
                [*wrapper, self.program, mode, str(seed), *map(str, items)],
                cwd=cwd,
                env=os.environ | (env or {}),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            raise CouldNotCheck(f"bec-ct did not finish within {timeout} s") from None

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


def link(output: Path, command: Sequence[str | Path], inputs: Iterable[Path]) -> None:
    """Runs the compiler, unless the output was made by the same command from the same inputs."""
    with FileLock(output.with_name("lock")):
        times = [(path, path.stat().st_mtime_ns) for path in inputs]
        stamp, identity = output.with_suffix(".stamp"), hashlib.sha256(repr((command, times)).encode())
        if not (output.exists() and stamp.exists() and stamp.read_bytes() == identity.digest()):
            done = subprocess.run([*command, "-o", output], capture_output=True, text=True, errors="replace")
            if done.returncode:
                raise CouldNotCheck(
                    f"building {output.name} failed:\n{printable(done.stderr.strip()[:2000])}"
                )
            stamp.write_bytes(identity.digest())


def make(fields: Iterable[Field], flavour: Flavour, impl: Path | None) -> Driver:
    """It links the static library as that was built, so a release build is checked in the form that ships."""
    built = build(fields, ("bec_static",), flavour=flavour, impl=impl)
    inputs = [*sorted(SOURCES.glob("*.c")), *(built.source / name for name in _VARIANTS)]
    inputs.append(built.directory / "libbec.a")
    includes = [f"-I{built.source / name}" for name in ("include", "src", "variants")]
    includes.append(f"-I{built.directory / 'generated'}")
    program = built.program("bec-ct")
    command: list[str | Path] = [flavour.compiler, "-std=c11", "-O1", *flavour.flags, *includes, *inputs]
    link(program, command, [*inputs, *SOURCES.glob("*.h")])
    return Driver(program, built.source, built.runner)
