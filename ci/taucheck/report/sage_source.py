"""The Sage side of an entry: its source, and for a formula its claim and its counted cost."""

import inspect
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from taucheck.impl.index import Item
from taucheck.model import libbec, oracle, structures
from taucheck.model.counting import Cost, Counter
from taucheck.proofs.formulas.catalogue import CLAIMS
from taucheck.proofs.formulas.interpreted import formulas
from taucheck.report.c_source import Excerpt
from taucheck.spec.parameters import DATA, Curve
from taucheck.spec.registry import BUILT_IN

_KINDS_OF_CURVE = {
    "a = 0, b = 1": "sect233k1",
    "a = 1, b = 1": "sect163k1",
    "a = 1, any b": "sect163r2",
    "any a and b": "sect163r1",
}


class Count(NamedTuple):
    curves: str
    counted: str
    printed: str = ""
    reference: str = ""
    agrees: bool = True


@cache
def _excerpt(function: Callable[..., Any]) -> Excerpt:
    lines, first = inspect.getsourcelines(function)
    inside = Path(function.__code__.co_filename).as_posix().rpartition("/taucheck/model/")[2]
    return Excerpt(f"sage/taucheck/model/{inside}", first, "".join(lines).rstrip())


def _with_helpers(function: Callable[..., Any]) -> list[Excerpt]:
    """The function, then those of the model that it calls by name."""
    function = inspect.unwrap(getattr(function, "__func__", function))
    if not inspect.isfunction(function):
        return []
    names = function.__code__.co_names
    values = [function.__globals__.get(name) for name in names]
    values += [getattr(module, name, None) for module in values if inspect.ismodule(module) for name in names]
    called = (inspect.unwrap(value) for value in values if callable(value))
    own = (f for f in called if inspect.isfunction(f) and f.__module__.startswith("taucheck.model."))
    return list(dict.fromkeys(map(_excerpt, (function, *own))))


def of_c_function(definitions: Iterable[Item]) -> list[Excerpt]:
    """libbec's own algorithm, which has the C's name."""
    functions = (libbec.counterpart(item.file.name, item.name) for item in definitions)
    return [excerpt for function in functions if function for excerpt in _with_helpers(function)]


def of_hook(name: str) -> list[Excerpt]:
    try:
        return _with_helpers(oracle.hook(name))
    except (ImportError, AttributeError):  # which the gate reports as a finding
        return []


@cache
def _formulas() -> dict[str, Callable[..., Any]]:
    return {formula.key: formula.function for formula in formulas()}


def of_formula(key: str) -> list[Excerpt]:
    return [_excerpt(_formulas()[key])] if key in _formulas() else []


def applies(key: str, curve: Curve) -> bool:
    return CLAIMS[key].is_about(curve)


@cache
def _printed() -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = tomllib.loads((DATA / "costs.toml").read_text(encoding="utf-8"))["printed"]
    return rows


def _count(key: str, curve: Curve) -> Cost:
    C, counter = structures.curve(curve), Counter()
    x, y = C.G[0], C.G[1]
    points = [
        [counter(x ** (i + 2) + y**j) for j in range(size)] for i, size in enumerate(CLAIMS[key].sizes.inputs)
    ]
    _formulas()[key](C, *(tuple(point) if len(point) > 1 else point[0] for point in points))
    return counter.take()


@cache
def counts(key: str) -> list[Count]:
    """From a run of the Sage formula on the counting ring, for each kind of curve."""
    if key not in _formulas() or key.startswith(("halving_step.", "product.")):
        return []
    found = []
    for kind, name in _KINDS_OF_CURVE.items():
        if applies(key, curve := BUILT_IN.curve(name)):
            cost = _count(key, curve)
            rows = [row for row in _printed() if row["formula"] == key and name in row]
            for row in rows:
                agrees = Cost.parse(row[name]) == (cost if row.get("squarings", True) else replace(cost, S=0))
                reference = row["reference"] + ("" if row.get("squarings", True) else ", without squarings")
                found.append(Count(kind, str(cost), row[name], reference, agrees))
            if not rows:
                found.append(Count(kind, str(cost)))
    return found
