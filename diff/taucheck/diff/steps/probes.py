"""The tracing build: a copy of the C with probes put into its lines, compiled without optimisation.

The library's own source has no hooks, so nothing here can change the code that ships.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

from filelock import FileLock

from taucheck.impl.build import Build, Flavour, build
from taucheck.impl.formulas import is_formula
from taucheck.impl.index import File, Item, index
from taucheck.impl.source import source_directory
from taucheck.runtime.cache import cache_directory
from taucheck.runtime.digests import short_digest, source_files
from taucheck.spec.backends import cross_built
from taucheck.spec.parameters import Domain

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
    "src/scalar.c": [("division_batch", At.ENTRY, "TRACE_DIVISION(eta, state, LONG_WORDS(C->field->m))")],
    "src/tau.c": [
        ("reduce", At.EXIT, 'TRACE("remainder", TRACE_NUMBER(r[0], half), TRACE_NUMBER(r[1], half))'),
    ],
    "src/template/loops.h": [
        ("sum_parts", At.ENTRY, "TRACE_SUM_PARTS(digits, steps, table, (with_tau ? 0 : BASE_ENTRIES), mu)"),
        ("sum_parts", At.ITERATION, 'TRACE_ITERATION(i, TRACE_PARTS(mu ? "xs" : "lambda", R, 1))'),
        ("ladder_loop", At.ENTRY, 'TRACE("residue", TRACE_SCALAR(k))'),
        (
            "ladder_loop",
            At.ITERATION,
            'TRACE_ITERATION(bits, TRACE_EACH(j, 2, TRACE_ELEMENTS("xz", state + 2 * j, 2)))',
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

Insertion = tuple[int, str]
"""An offset in a file, and what goes there."""


def insertion(function: Item, at: At, probe: str) -> Insertion | None:
    body = function.body
    if at is not At.ITERATION:
        return body.start_byte + 1 if at is At.ENTRY else body.end_byte - 1, f"{probe};"
    for loop in body.named_children:
        inside = loop.child_by_field_name("body")
        if not inside or inside.type != "compound_statement":
            continue
        if loop.type == "while_statement":
            return inside.end_byte - 1, f"{probe};"
        if loop.type == "for_statement":  # in its last clause, where a `continue` comes too
            if update := loop.child_by_field_name("update"):
                return update.start_byte, f"{probe},"
            return loop.children[-2].start_byte, probe
    return None


def _formula_probes(formula: Item) -> Iterator[tuple[At, str]]:
    """They show the arguments on entry, and the results on return. In-place arguments are both."""
    inputs, outputs = [], []
    for p in formula.parameters:
        label = f'"const {p.name}"' if p.const else f'"{p.name}"'
        elements = f"TRACE_ELEMENTS({label}, {p.name}, {p.length or 1})"
        forms = {
            "bec_affine": f"TRACE_AFFINE({label}, {p.name})",
            "bec_coords": f"TRACE_ELEMENTS({label}, {p.name}->c, 4)",
            "bec_fe": elements,
            "ELEMENT": elements,
        }
        if p.type in forms:
            inputs.append(forms[p.type])
            outputs += [] if p.const else [forms[p.type]]
    for at, kind, shown in ((At.ENTRY, "enter", inputs), (At.EXIT, "leave", outputs)):
        yield at, f'TRACE("{kind}", TRACE_WORD("{formula.name}"); {"; ".join(shown)})'


def _instrumented(file: File) -> bytes:
    """Every line keeps its number."""
    formulas = list(filter(is_formula, file.functions))
    probes = [(formula, *probe) for formula in formulas for probe in _formula_probes(formula)]
    for name, at, probe in PROBES.get(file.name, ()):
        probes += [(function, at, probe) for function in file.functions if function.name == name]
    if not probes:
        return file.content
    text = file.content
    for offset, probe in sorted(filter(None, (insertion(*row) for row in probes)), reverse=True):
        text = text[:offset] + probe.encode() + text[offset:]
    if formulas:
        operations = b"|".join(re.findall(rb"#define TRACED_(\w+)", _HEADER.read_bytes()))
        text = re.sub(rb"\b(%b)\(" % operations, rb"TRACED_\1(", text)
    heading = f'#include "{_HEADER.name}"\n#line 1 "impl/{file.name}"\n'
    return heading.encode() + text.removeprefix(codecs.BOM_UTF8)


def _mirror(source: Path, copy: Path) -> None:
    """Touches only the files that differ, so that the build is incremental."""
    wanted = {copy / path.relative_to(source): path.read_bytes() for path in source_files(source)}
    wanted |= {copy / name: _instrumented(file) for name, file in index(source).files.items()}
    wanted |= {copy / path.relative_to(source): path.read_bytes() for path in source.glob("examples/*.c")}
    wanted[copy / "src" / _HEADER.name] = _HEADER.read_bytes()
    for stale in [path for path in copy.rglob("*") if path.is_file() and path not in wanted]:
        stale.unlink()
    for path, content in wanted.items():
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


@contextmanager
def tracing_build(domain: Domain, target: str, impl: Path | None) -> Iterator[Build]:
    """No other process changes it while it is in use."""
    source = source_directory(impl)
    home = cache_directory("tracing", short_digest(source))
    flavour = Flavour("tracing", flags=("-O0", "-w"), build_type="None", aarch64=cross_built(target))
    with FileLock(home / "lock"):
        _mirror(source, home / "impl")
        yield replace(build([domain], flavour=flavour, impl=home / "impl"), source=source)
