"""Links `tracer.c` against a build of libbec, and asks it.

A request names a function, and then either a curve, or `trace` with the numbers of a and b, the cofactor and
the answers to the function's tests. Then come eight slots of four elements, each after the number of the slot
that the parameter at that position points to. The reply is a line for each field operation, and then `end`
and the slots.
"""

import hashlib
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from taucheck.impl import toolchain
from taucheck.impl.build import Build, Flavour, build
from taucheck.proofs.formulas.functions import Function, functions
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Field

SLOTS = 8
SECONDS = 60
_SOURCE = Path(__file__).with_name("tracer.c")
_WRAPPED = ("inv", "div", "halftrace", "is_zero", "equal")


@dataclass(frozen=True)
class Reply:
    log: list[list[str]]
    words: list[int]


@dataclass(frozen=True)
class Tracer:
    build: Build
    flavour: Flavour
    functions: tuple[Function, ...]
    program: Path
    degrees: frozenset[int]
    """Of the fields that it was asked to have."""

    def ask(self, requests: Sequence[str]) -> list[Reply]:
        try:
            done = subprocess.run(
                [self.program], input="\n".join(requests), capture_output=True, text=True, timeout=SECONDS
            )
        except subprocess.TimeoutExpired:
            raise CouldNotCheck(f"the formula did not return within {SECONDS} s") from None
        if done.returncode:
            raise CouldNotCheck(
                f"the tracer stopped with status {done.returncode}; it lacks a kernel, or the formula crashed"
            )
        replies: list[Reply] = []
        log: list[list[str]] = []
        for line in map(str.split, done.stdout.splitlines()):
            if line[0] == "end":
                replies.append(Reply(log, list(map(int, line[1:]))))
                log = []
            else:
                log.append(line)
        return replies


def _calls(found: Iterable[Function]) -> str:
    lines = ["static void call(const bec_curve *C, const char *name, void **p) {"]
    for f in found:
        for symbol in f.symbols if f.parameters and len(f.parameters) <= SLOTS else ():
            pointers = "".join(f", p[{i}]" for i, _ in enumerate(f.parameters or ()))
            lines.append(
                f'    if (strcmp(name, "{symbol}") == 0) {{ {symbol}({f.context}{pointers}); return; }}'
            )
    return "\n".join([*lines, "    exit(EXIT_FAILURE);", "}", ""])


def prepare(fields: Iterable[Field], flavour: Flavour, impl: Path | None) -> Tracer:
    fields = tuple(fields)
    built = build(fields, ("bec_variants", "bec_static"), flavour=flavour, impl=impl)
    return link(built, flavour, built.directory / "formulas", fields)


def link(built: Build, flavour: Flavour, folder: Path, fields: Iterable[Field]) -> Tracer:
    """Brings the tracer in `folder` up to date."""
    tracer = Tracer(
        built, flavour, tuple(functions(built)), folder / "tracer", frozenset(field.m for field in fields)
    )
    calls = _calls(tracer.functions)
    folder.mkdir(exist_ok=True)
    libraries = [built.directory / name for name in ("libbec_variants.a", "libbec.a")]
    includes = [
        folder,
        built.directory / "generated",
        *(built.source / d for d in ("include", "src", "variants")),
    ]
    state = hashlib.sha256(calls.encode())
    for path in (_SOURCE, *libraries, *sorted(built.source.glob("src/**/*.h"))):
        state.update(path.read_bytes())
    with FileLock(folder / "lock"):
        stamp = folder / "stamp"
        if not (tracer.program.exists() and stamp.exists() and stamp.read_bytes() == state.digest()):
            (folder / "calls.h").write_text(calls, encoding="utf-8")
            compiler = toolchain.clang() if flavour.clang else toolchain.default_compiler()
            options = ["-std=c11", "-O2", "-w", "-pthread", *(f"-I{path}" for path in includes)]
            options += [f"-Wl,--wrap=bec_fe_{name}" for name in _WRAPPED]
            output = folder / "linked"
            done = subprocess.run(
                [compiler, *options, _SOURCE, *libraries, "-o", output],
                capture_output=True,
                text=True,
                errors="replace",
            )
            if done.returncode:
                raise CouldNotCheck(f"building the formula tracer failed:\n{done.stderr[:2000]}")
            output.replace(tracer.program)
            stamp.write_bytes(state.digest())
    return tracer
