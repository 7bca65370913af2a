"""The specification at the Sage prompt. `spec/prompt.md` is the tour.

>>> C = curve("K-283")                                # C.field, C.E, C.G, C.n, C.h
>>> run("point.mul/wtnaf:w=4", C, 1000, C.G) == 1000 * C.G
True
>>> run("tau.recode", C, 9)
(1, 0, 0, 1, 0, -1)
>>> cost(formula("lopez_dahab.double"), C, C.G)
3M+5S
"""

import importlib
import inspect
import operator
import pkgutil
from collections.abc import Callable
from functools import cache
from typing import Any

from taucheck.model import encoding, oracle, structures
from taucheck.model.coordinates import formulas
from taucheck.model.counting import Cost, Counter
from taucheck.model.runtime import Element
from taucheck.model.structures import Curve, Domain, Field, Refused
from taucheck.model.values import to_sage
from taucheck.spec import parameter_files, parameters
from taucheck.spec.catalogue import Slot, find_operation
from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.kinds import Atom, Kind
from taucheck.spec.protocol import Request, Status
from taucheck.spec.registry import BUILT_IN

__all__ = ["Refused", "cost", "curve", "field", "formula", "run"]

_registry = BUILT_IN


def add_curves(text: str) -> None:
    """Those of `--params`, as a parameter file in TOML."""
    global _registry
    _registry = parameter_files.loads(text, _registry)


def field(which: str | parameters.Domain) -> Field:
    """The field of that name, or of that curve."""
    return structures.field(_registry.find(which) if isinstance(which, str) else which)


def curve(which: str | parameters.Curve) -> Curve:
    return structures.curve(_registry.curve(which) if isinstance(which, str) else which)


def run(operation: str, on: Domain | str, *arguments: Any) -> Any:
    """The result of `OP`, by its definition, or of `OP/VARIANT`, by that algorithm, on a curve or field.

    Each argument is a Sage or Python value, or a string as the line protocol writes it. An integer where an
    element belongs is read as its bits. Several results come as a tuple. Raises `Refused` for an input
    outside the contract.
    """
    name, slash, variant = operation.strip().partition("/")
    op = find_operation(name)
    if not isinstance(on, Field | Curve | str):
        raise BadInput(f"{op.name} takes a curve or field, or its name, before its arguments")
    where = on if isinstance(on, str) else on.params.name
    domain: Domain = curve(where) if op.on == "curve" else field(where)
    if len(arguments) != len(op.args):
        names = ", ".join(slot.name for slot in op.args) or "nothing more"
        raise BadInput(f"after the {op.on}, {op.name} takes {names}")
    values = (_read(slot, domain, argument) for slot, argument in zip(op.args, arguments, strict=True))
    request = Request(op, domain.params, tuple(values), op.choose(variant) if slash else None)

    reply = oracle.answer(request)
    if reply.status is Status.UNSUPPORTED:
        raise BadInput(f"{request.name} does not apply to {domain.params.name}")
    if reply.status is Status.REFUSED:
        raise Refused(reply.message)
    results = tuple(to_sage(s.kind, domain, v) for s, v in zip(op.results, reply.values, strict=True))
    return results[0] if len(results) == 1 else results or None


def _read(slot: Slot, domain: Domain, argument: Any) -> Any:
    """By way of the protocol's text, so that the prompt takes just what a request may hold."""
    kind = slot.kind
    try:
        if not isinstance(argument, str):
            items = argument if kind.lengths is not None else [argument]
            argument = kind.format(tuple(_atom(kind, domain, item) for item in items), domain.params)
        return kind.parse(argument.strip())
    except (TypeError, BadInput) as error:
        cause = f" ({error})" if isinstance(error, BadInput) else ""
        raise BadInput(f"{slot.name} must be {kind.meaning}, on {domain.params.name}{cause}") from None


def _atom(kind: Kind, domain: Domain, item: Any) -> Any:
    if kind.atom is Atom.OCTETS:
        if isinstance(domain, Curve) and hasattr(item, "curve") and item.curve() == domain.E:
            return encoding.encode(domain, item)
        return bytes(memoryview(item))
    if kind.padding == "field" and _is_element(domain, item):
        return domain.field.integer(item)
    if (number := operator.index(item)) < 0 and kind.atom is Atom.NATURAL:
        raise BadInput("it is negative")
    return number


def _is_element(domain: Domain, value: Any) -> bool:
    return hasattr(value, "parent") and value.parent() == domain.field.K


@cache
def _formulas() -> dict[str, Callable[..., Any]]:
    found: dict[str, Callable[..., Any]] = {}
    for system in pkgutil.iter_modules(formulas.__path__):
        module = importlib.import_module(f"{formulas.__name__}.{system.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not name.startswith("_"):
                found[f"{system.name}.{name}"] = function
    return found


def formula(name: str) -> Callable[..., Any]:
    """A bare formula of `spec/formulas.md`, such as `lopez_dahab.double`.

    It takes the curve, or anything else that has `a` and `b`, and then each point as its coordinates, in any
    ring of characteristic 2. It checks nothing, and handles no exceptional input.
    """
    if found := _formulas().get(name.strip().lower()):
        return found
    system = name.strip().lower().partition(".")[0]
    near = [known for known in _formulas() if known.startswith(f"{system}.")]
    hint = ", ".join(near or dict.fromkeys(known.partition(".")[0] + ".*" for known in _formulas()))
    raise BadInput(f"unknown formula {quoted(name)}; there are {hint}")


def cost(function: Callable[..., Any], C: Domain, *arguments: Any) -> Cost:
    """The inversions, multiplications and squarings that `function(C, *arguments)` does.

    The function is a formula, or your own code. Each argument is an element, a point or a tuple of
    coordinates. `x**2` is a squaring and `x * x` a multiplication.
    """
    counter = Counter()

    def counted(value: Any) -> Element:
        if _is_element(C, value):
            return counter(value)
        if isinstance(value, str | bytes) or not hasattr(value, "__getitem__"):
            raise BadInput(f"{quoted(str(value))} is not an element of {C.field.params.name}, nor holds any")
        return tuple(map(counted, value))

    function(C, *map(counted, arguments))
    return counter.take()
