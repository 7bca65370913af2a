"""The tracing build: a copy of the C with probes put into its lines, compiled without optimisation.

The library's own source has no hooks, so nothing here can change the code that ships.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto
from fnmatch import fnmatchcase
from pathlib import Path

from filelock import FileLock

from taucheck.impl.build import Build, Flavour, build
from taucheck.impl.source import source_directory
from taucheck.runtime.cache import cache_directory
from taucheck.spec.backends import cross_built
from taucheck.spec.parameters import Field

_HEADER = Path(__file__).with_suffix(".h")


class At(Enum):
    ENTRY = auto()
    EXIT = auto()
    ITERATION = auto()
    """The end of each turn of the function's first outermost loop with braces."""


_SCALAR = 'TRACE("scalar", TRACE_SCALAR(k->w))'
_TERMS = "TRACE_TERMS(S, terms, count)"
PROBES = {
    "src/multiply.c": [
        ("multiply", At.ENTRY, _SCALAR),
        ("multiply_generator", At.ENTRY, _SCALAR),
        ("recode_odd", At.ENTRY, 'TRACE("residue", TRACE_SCALAR(k->w))'),
        (
            "to_affine",
            At.EXIT,
            'TRACE("conversion", TRACE_ELEMENTS("lambda", P->c, 3), TRACE_AFFINE("xy", R))',
        ),
    ],
    "src/tau.c": [
        ("reduce", At.EXIT, 'TRACE("remainder", TRACE_NUMBER(r[0], half), TRACE_NUMBER(r[1], half))'),
    ],
    "src/template/loops.h": [
        ("sum_parts", At.ENTRY, "TRACE_SUM_PARTS(digits, steps, table, stride)"),
        ("sum_parts", At.ITERATION, 'TRACE_ITERATION(i, TRACE_PARTS("lambda", R, 1))'),
        ("ladder_loop", At.ENTRY, 'TRACE("residue", TRACE_SCALAR(k))'),
        (
            "ladder_loop",
            At.ITERATION,
            'TRACE_ITERATION(i, TRACE_EACH(j, 2, TRACE_ELEMENTS("xz", j == swapped ? P : Q, 2)))',
        ),
    ],
    "variants/tau/ring.c": [
        (
            "bec_ztau_partial_reduce_vartime",
            At.EXIT,
            'TRACE("remainder", TRACE_NUMBER(rho->r0.w, BEC_INT_WORDS), '
            "TRACE_NUMBER(rho->r1.w, BEC_INT_WORDS))",
        ),
    ],
    "variants/tau/multiply.c": [
        ("fold", At.ENTRY, "TRACE_DIGITS(u, length)"),
        ("fold", At.ENTRY, "TRACE_TABLE(how->system, tables, s * BEC_TAU_ENTRIES(how->scheme->w))"),
        ("horner", At.ITERATION, "TRACE_ITERATION(i, TRACE_POINT(S, &Q))"),
    ],
    "variants/multiply/naf.c": [
        ("bec_scalar_shift_mod_vartime", At.EXIT, 'TRACE("residue", TRACE_SCALAR(r->w))'),
    ],
    "variants/multiply/loops.c": [
        ("bec_double_and_add_vartime", At.ENTRY, _TERMS),
        ("bec_double_and_add_vartime", At.ITERATION, "TRACE_ITERATION(i, TRACE_POINT(S, Q))"),
        ("bec_halve_and_add_ltr_vartime", At.ENTRY, _TERMS),
        ("bec_halve_and_add_ltr_vartime", At.ITERATION, "TRACE_ITERATION(i, TRACE_HALVABLE(S, &Q))"),
        ("bec_halve_and_add_rtl_vartime", At.ENTRY, "TRACE_DIGITS(digits->digit, digits->count)"),
        (
            "bec_halve_and_add_rtl_vartime",
            At.ITERATION,
            "TRACE_ITERATION(i, TRACE_HALVABLE(S, &P); "
            "TRACE_EACH(u, BEC_ODD_MULTIPLES(w), TRACE_POINT(S, &Q[u])))",
        ),
    ],
    "variants/multiply/variable_base.c": [
        (
            "bec_mul_ladder_vartime",
            At.ITERATION,
            'TRACE_ITERATION(i, TRACE_ELEMENTS("xz", P1.c, 2), TRACE_ELEMENTS("xz", P2.c, 2))',
        ),
    ],
    "variants/coordinates/system.c": [
        (
            "bec_system_to_point_vartime",
            At.EXIT,
            'TRACE("conversion", TRACE_POINT(S, P), TRACE_AFFINE("xy", R))',
        ),
    ],
}
"""By file: the function, the place in it, and the probe. One whose place is missing is left out."""

_FORMULA_FILES = (
    "src/formulas.h",
    "src/affine.c",
    "variants/coordinates/formulas/*.c",
    "variants/multiply/halving_step.c",
)
_BODY = r"\)\s*\{(?P<body>.*?)^\}"
_FLAGS = re.MULTILINE | re.DOTALL
_FORMULA = re.compile(rf"^(?:FORMULA\(|void )(?P<name>\w+)[,(](?P<parameters>[^;{{}}]*){_BODY}", _FLAGS)
_PARAMETER = re.compile(r"(const )?(ELEMENT|bec_fe|bec_coords|bec_affine) \*?(\w+)(?:\[(\d)\])?")
_LOOP = re.compile(r"^    for \([^;\n]*;[^;\n]*;(?P<increment>[^;\n]*)\) \{", re.MULTILINE)


def _probed(text: str, function: str, at: At, probe: str) -> str:
    if not (found := re.search(rf"^\w[^;=(\n]*\b{function}\([^;{{}}]*{_BODY}", text, _FLAGS)):
        return text
    if at is not At.ITERATION:
        place = found.start("body") if at is At.ENTRY else found.end("body")
        return f"{text[:place]}{probe};{text[place:]}"
    if not (loop := _LOOP.search(text, *found.span("body"))):
        return text
    place = loop.start("increment")  # a `continue` comes here too
    return text[:place] + probe + "," * bool(loop["increment"].strip()) + text[place:]


def _with_formula_probes(found: re.Match[str]) -> str:
    """Shows the arguments on entry, and the results on return. In-place arguments are both."""
    inputs, outputs = [], []
    for const, kind, name, size in _PARAMETER.findall(found["parameters"]):
        label = f'"{const}{name}"'
        shown = {
            "bec_affine": f"TRACE_AFFINE({label}, {name})",
            "bec_coords": f"TRACE_ELEMENTS({label}, {name}->c, 4)",
        }.get(kind, f"TRACE_ELEMENTS({label}, {name}, {size or 1})")
        inputs.append(shown)
        outputs += [] if const else [shown]
    head = found[0][: found.start("body") - found.start()]
    enter, leave = (
        f'TRACE("{kind}", TRACE_WORD("{found["name"]}"); {"; ".join(shown)});'
        for kind, shown in (("enter", inputs), ("leave", outputs))
    )
    return f"{head}{enter}{found['body']}{leave}}}"


def _instrumented(name: str, content: bytes) -> bytes:
    """Every line keeps its number."""
    holds_formulas = any(fnmatchcase(name, pattern) for pattern in _FORMULA_FILES)
    if not holds_formulas and name not in PROBES:
        return content
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    for probe in PROBES.get(name, ()):
        text = _probed(text, *probe)
    if holds_formulas:
        operations = "|".join(re.findall(r"#define TRACED_(\w+)", _HEADER.read_text(encoding="utf-8")))
        text = _FORMULA.sub(_with_formula_probes, re.sub(rf"\b({operations})\(", r"TRACED_\1(", text))
    return f'#include "{_HEADER.name}"\n#line 1 "impl/{name}"\n{text}'.encode()


def _mirror(source: Path, copy: Path) -> None:
    """Touches only the files that differ, so that the build is incremental."""
    wanted = {copy / "src" / _HEADER.name: _HEADER.read_bytes()}
    for path in source.rglob("*"):
        name = path.relative_to(source)
        if path.suffix in (".c", ".h", ".cmake", ".txt", ".in") and path.is_file():
            wanted[copy / name] = _instrumented(name.as_posix(), path.read_bytes())
    for stale in [path for path in copy.rglob("*") if path.is_file() and path not in wanted]:
        stale.unlink()
    for path, content in wanted.items():
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


@contextmanager
def tracing_build(field: Field, target: str, impl: Path | None) -> Iterator[Build]:
    """No other process changes it while it is in use."""
    source = source_directory(impl)
    home = cache_directory("tracing", hashlib.sha256(bytes(source)).hexdigest()[:12])
    flavour = Flavour("tracing", flags=("-O0", "-w"), build_type="None", aarch64=cross_built(target))
    with FileLock(home / "lock"):
        _mirror(source, home / "impl")
        yield replace(build([field], flavour=flavour, impl=home / "impl"), source=source)
