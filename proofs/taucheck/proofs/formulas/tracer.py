"""Links `tracer.c` against a build of libbec, and asks it.

A request names a function and a curve. Then comes `run`, or `trace` with the numbers of a and b and the
answers to the function's tests; the element that each of eight parameters points to; and 32 elements of
memory. The reply is a line for each field operation, and then `end` and the memory.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from taucheck.evidence.stage import Selection
from taucheck.impl.build import Build, Flavour, build, compiled
from taucheck.proofs.formulas.functions import Function, functions
from taucheck.runtime import children
from taucheck.runtime.digests import source_files
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Curve

SLOTS = 8
"""Each parameter has four elements of its own."""
SECONDS = 300
_SOURCE = Path(__file__).with_name("tracer.c")


@dataclass(frozen=True, eq=False)
class Reply:
    log: list[list[str]]
    words: list[int]


@lru_cache(maxsize=4096)
def _reply(text: str) -> Reply:
    """Most curves give the same one."""
    *log, end = map(str.split, text.splitlines())
    return Reply(log, list(map(int, end[1:])))


@dataclass(frozen=True)
class Tracer:
    build: Build
    functions: tuple[Function, ...]
    program: Path
    curves: tuple[Curve, ...]

    def ask(self, requests: Sequence[str]) -> list[Reply]:
        done = children.run([self.program], "the formula", input="\n".join(requests), timeout=SECONDS)
        if done.returncode:
            ending = children.ending(done.returncode)
            raise CouldNotCheck(
                f"the tracer stopped with {ending}; it lacks a kernel, or the formula crashed"
            )
        return list(map(_reply, done.stdout.split("\n\n")[:-1]))


def _calls(found: Iterable[Function]) -> str:
    lines = ["static void call(const bec_curve *C, const char *name, void **p) {"]
    for f in found:
        for symbol in f.symbols if 0 < len(f.parameters) <= SLOTS else ():
            pointers = "".join(f", p[{i}]" for i, _ in enumerate(f.parameters))
            lines.append(
                f'    if (strcmp(name, "{symbol}") == 0) {{ {symbol}({f.context}{pointers}); return; }}'
            )
    return "\n".join([*lines, "    exit(EXIT_FAILURE);", "}", ""])


def prepare(selection: Selection, flavour: Flavour, impl: Path | None) -> Tracer:
    built = build(selection.domains, ("bec_variants", "bec_static"), flavour=flavour, impl=impl)
    return link(built, flavour, selection.curves)


def link(built: Build, flavour: Flavour, curves: Iterable[Curve]) -> Tracer:
    found = tuple(functions(built))
    libraries = [built.directory / name for name in ("libbec_variants.a", "libbec.a")]
    options = ["-std=c11", "-O2", "-w", "-pthread", *built.header_flags]
    options += ["-Wl,--wrap=bec_mw_is_zero,--wrap=bec_fe_inv", "-xc", "-", "-xnone"]
    headers = [path for path in source_files(built.source) if path.suffix == ".h"]
    source = _SOURCE.read_text(encoding="utf-8") + _calls(found)
    program = compiled([flavour.compiler, *options, *libraries], [*libraries, *headers], source=source)
    return Tracer(built, found, program, tuple(curves))
