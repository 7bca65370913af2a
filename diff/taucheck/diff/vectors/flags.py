"""The fault classes that an exported case probes."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from taucheck.diff.generators.boundary import RARE, RELATED, Input
from taucheck.model import encoding, structures
from taucheck.model.multiply.halving import member_by_traces
from taucheck.model.structures import Refused
from taucheck.spec.catalogue import Operation
from taucheck.spec.parameters import Curve, Domain
from taucheck.spec.protocol import Reply

_KEYS = {"residue": "scalar", RELATED: "related"}


@cache
def table() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def of_class(op: Operation, kind: str, name: str) -> list[str]:
    if (kind, name) == RARE:
        return ["SignatureEdgeCase" if op.name.startswith(("ecdsa", "dstu")) else "RecodingEdgeCase"]
    return [flag for flag, row in table().items() if name in row.get(_KEYS.get(kind, kind), ())]


def _of_values(op: Operation, curve: Curve, case: Input, answer: Reply) -> Iterator[str]:
    C, points = structures.curve(curve), []
    for slot, value in zip(op.args + op.results, case.args + answer.values, strict=False):
        if slot.kind.name == "residue" and not 0 < value < C.n:
            yield "OutOfRange"
        elif slot.kind.name == "point":
            with suppress(Refused):
                points.append(encoding.decode(C, value))
    yield from (flag for flag, P in (("Infinity", C.O), ("OrderTwo", C.T)) if P in points)
    by_traces = C.m % 2 == 1 and C.h in (2, 4)  # far quicker
    if not all(member_by_traces(C, P) if by_traces else C.in_subgroup(P) for P in points):
        yield "NotInSubgroup"
    if op.name == "point.add" and answer.values and points[0] in (points[1], -points[1]):
        yield "ExceptionalAddition"


def flags(op: Operation, domain: Domain, case: Input, answer: Reply) -> list[str]:
    """In the table's order. `Typical` is for a case that has no other."""
    found = {flag for kind, name in case.classes for flag in of_class(op, kind, name)}
    if len(set(case.args)) < len(case.args):
        found.add("RelatedArguments")
    if isinstance(domain, Curve):
        found.update(_of_values(op, domain, case, answer))
    return [flag for flag in table() if flag in found - {"Typical"}] or ["Typical"]
