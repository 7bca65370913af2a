"""Writes the pages of `spec/` that restate the catalogue and the formulas: `python ci/spec_pages.py`.

What a page has above its `MARK` is prose, and is kept.
"""

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from taucheck.proofs.formulas.catalogue import CLAIMS
from taucheck.proofs.formulas.claims import Claim
from taucheck.proofs.formulas.interpreted import formulas
from taucheck.spec import parameters, resources
from taucheck.spec.catalogue import Operation, Slot, Variant, operations
from taucheck.spec.kinds import KINDS
from taucheck.spec.registry import BUILT_IN

MARK = "<!-- The rest of this page is written by: .venv/bin/python ci/spec_pages.py -->"

GROUPS = {
    "field": "Field elements",
    "scalar": "Scalars",
    "point": "Points",
    "ecdh": "Key agreement",
    "ecdsa": "Signatures",
    "der": "Signatures in DER",
    "tau": "Z[τ]",
    "ld": "López–Dahab coordinates",
    "lambda": "λ-projective coordinates",
    "lambda_affine": "λ-affine coordinates",
    "mu4": "The μ₄ normal form",
    "xz": "Abscissas",
}
SYSTEMS = {
    "affine": "Affine coordinates",
    "lopez_dahab": "López–Dahab coordinates",
    "kim_kim": "Kim–Kim coordinates",
    "lambda_affine": "λ-affine coordinates",
    "lambda_projective": "λ-projective coordinates",
    "mu4": "The μ₄ normal form",
    "ladder": "Montgomery's ladder",
    "halving_step": "Halving",
}
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _text(text: str) -> str:
    return text.replace("|", "\\|").replace("*", "\\*")


def _table(head: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [f"| {' | '.join(_text(str(cell)) for cell in row)} |" for row in rows]
    return "\n".join([f"| {head} |", "|---" * (head.count("|") + 1) + "|", *lines])


def _link(name: str) -> str:
    return f"[`{name}`](#{name.replace('.', '').lower()})"


def _polynomial(field: parameters.Field) -> str:
    return " + ".join("z" + str(e).translate(_SUPERSCRIPTS) * (e > 1) if e else "1" for e in field.exponents)


def parameters_page() -> Iterator[str]:
    listed = [domain for domain in BUILT_IN.domains if not domain.field.toy]
    fields = [domain for domain in listed if isinstance(domain, parameters.Field)]
    curves = [domain for domain in listed if isinstance(domain, parameters.Curve)]
    yield "## Fields"
    yield _table(
        "Field | f | L, in bytes | Words",
        ((f"`{f.name}`", _polynomial(f), f.bytes, f.words) for f in fields),
    )
    yield "## Curves"
    yield _table(
        "Curve | Other names | m | Koblitz | h | t, the bits of n",
        (
            (
                _link(c.name),
                ", ".join(c.names[1:]),
                c.field.m,
                f"a = {c.a}" if c.koblitz else "",
                c.h,
                c.n.bit_length(),
            )
            for c in curves
        ),
    )
    for c in curves:
        numbers = {"a": c.a, "b": c.b, "Gx": c.gx, "Gy": c.gy, "n": c.n, "h": c.h}
        yield f"### {c.name}"
        lines = (f"{name:2} = {value:x}" for name, value in numbers.items())
        yield "\n".join(["```text", f"f  = {_polynomial(c.field)}", *lines, "```"])
    yield "## Toy curves"
    yield _table(
        "Curve | f | a | b | Gx | Gy | n | h",
        (
            (f"`{c.name}`", _polynomial(c.field), *(f"{v:x}" for v in (c.a, c.b, c.gx, c.gy, c.n, c.h)))
            for c in BUILT_IN.curves(toy=True)
        ),
    )


def _where(conditions: Iterable[str | None]) -> str:
    grouped = (f"({c.replace('|', ' or ')})" if "|" in c else c for c in conditions if c)
    return " and ".join(grouped).replace("(!", "not (").replace("!", "not ")


def _slots(slots: tuple[Slot, ...]) -> str:
    return ", ".join(f"{slot.name}: `{slot.kind.name}`" for slot in slots) or "nothing"


def _hook(name: str) -> str:
    module, function = name.split(":")
    return f"[`{function}`](../sage/taucheck/model/{module.replace('.', '/')}.py)"


def _variant(v: Variant) -> tuple[str, ...]:
    values = (f"`{name}`: {', '.join(map(str, values))}" for name, values in v.parameters.items())
    return f"`{v.name}`", v.summary, v.reference, _where(v.where), "; ".join(values)


def _operation(op: Operation) -> Iterator[str]:
    yield f"### {op.name}"
    yield f"{_slots(op.args)} → {_slots(op.results)}"
    terms = {
        "Gives": _text(op.summary),
        "On": f"a {op.on}" + f" that is {_where(op.where)}" * bool(op.where) + "; core" * op.core,
        "Refuses": _text(op.refuses),
        "May refuse": _text(op.may_refuse),
        "Defined by": _hook(op.definition),
        "Judged by": op.judge and _hook(op.judge),
    }
    yield "\n".join(f"- **{term}** {text}." for term, text in terms.items() if text)
    if op.variants:
        variants = sorted(op.variants.values(), key=lambda v: v.name)
        yield _table("Variant | Method | Source | Only on | Parameters", map(_variant, variants))


def operations_page() -> Iterator[str]:
    yield "## Kinds"
    yield _table("Kind | Meaning", ((f"`{k.name}`", k.meaning) for k in KINDS.values()))
    groups: dict[str, list[Operation]] = {prefix: [] for prefix in GROUPS}
    for op in sorted(operations().values(), key=lambda op: (not op.core, op.name)):
        groups.setdefault(op.name.partition(".")[0], []).append(op)
    yield "## Index"
    yield "\n".join(f"- {', '.join(_link(op.name) for op in group)}" for group in groups.values())
    for prefix, group in groups.items():
        yield f"## {GROUPS.get(prefix, prefix)}"
        for op in group:
            yield from _operation(op)


def _domain(claim: Claim) -> tuple[str, ...]:
    """What it gives, from what, on which curves, and for which inputs it does not."""
    inputs, outputs = (", ".join(r.name for r in side) for side in (claim.inputs, claim.outputs))
    proviso = ", if P is a double" if claim.law.halves else ", given that element" if claim.given else ""
    return (
        claim.law.text.replace("P/2", "a half of P"),
        f"{inputs}{', an element' if claim.given else ''} → {outputs}",
        _where(dict.fromkeys((claim.where, claim.law.where))) or "any",
        "excluded" if claim.finite else "covered",
        ("; ".join(condition.text for condition in claim.exceptions) or "never") + proviso,
    )


_DOMAIN = "Gives | Coordinates | Curves | O as input | Fails exactly if"


def _listing(function: Callable[..., Any]) -> Iterator[str]:
    """The function's docstring, and its code without that and the annotations."""
    (node,) = ast.parse(inspect.getsource(function)).body
    assert isinstance(node, ast.FunctionDef)
    code = inspect.getsource(function).splitlines()
    first = node.body[1 if function.__doc__ else 0].lineno
    yield _text(" ".join((function.__doc__ or "").split()))
    head = f"def {node.name}({', '.join(argument.arg for argument in node.args.args)}):"
    yield "\n".join(["```python", head, *code[first - 1 :], "```"])


def formulas_page() -> Iterator[str]:
    functions = {formula.key: formula.function for formula in formulas()}
    systems = dict.fromkeys([*SYSTEMS, *(key.partition(".")[0] for key in functions)])
    for system in systems:
        keys = [key for key in functions if key.startswith(f"{system}.")]
        module = inspect.getmodule(functions[keys[0]])
        yield f"## {SYSTEMS.get(system, system)}"
        yield _text(inspect.getdoc(module) or "")
        yield _table(f"Formula | {_DOMAIN}", ((_link(key), *_domain(CLAIMS[key])) for key in keys))
        for key in keys:
            yield f"### {key}"
            yield from _listing(functions[key])
        shared = [f for name, f in vars(module).items() if inspect.isfunction(f) and name.startswith("_")]
        if shared:
            yield f"### Steps shared within {system}"
            for function in shared:
                yield from _listing(function)
    yield "## The formulas of libbec's defaults"
    yield (
        "These exist in C only: the group law in [`affine.c`](../impl/src/affine.c), and the rest in\n"
        "[`formulas.h`](../impl/src/formulas.h)."
    )
    yield _table(
        f"Formula | {_DOMAIN}",
        ((f"`{key}`", *_domain(c)) for key, c in CLAIMS.items() if key not in functions),
    )


PAGES = {"parameters": parameters_page, "operations": operations_page, "formulas": formulas_page}


def pages() -> Iterator[tuple[Path, str]]:
    """Each page's place, and the text that it should have."""
    for name, blocks in PAGES.items():
        path = resources.path(f"spec/{name}.md")
        prose = path.read_text(encoding="utf-8").partition(MARK)[0].strip()
        yield path, "\n\n".join(filter(None, [prose, MARK, *blocks()])) + "\n"


if __name__ == "__main__":
    for page, text in pages():
        page.write_text(text, encoding="utf-8")
