"""Writes the generators' boundary cases, with the answers of the Sage definitions, as JSON files."""

import itertools
import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from taucheck.diff.generators import boundary
from taucheck.diff.generators.boundary import Input, Rank
from taucheck.diff.generators.space import space
from taucheck.diff.vectors import flags, recodings
from taucheck.diff.vectors.exported import FORMAT, SCHEMA, VERSION
from taucheck.evidence.stage import Selection
from taucheck.model import oracle, structures
from taucheck.model.oracle import Case
from taucheck.model.tau.ring import eigenvalue
from taucheck.runtime import pool
from taucheck.spec.catalogue import Operation, Slot, operations
from taucheck.spec.kinds import MAX_DIGITS, Kind, Value
from taucheck.spec.parameters import Curve, Domain
from taucheck.spec.protocol import Request, Status

HEADER = (
    "Test vectors for binary curves. The answers are from SageMath's fields, curves and integers.",
    "A valid case must be answered, with its output. An invalid case must be refused. An acceptable case may "
    "be refused, but if it is answered then the answer must be right.",
    "Every operation refuses an element with bit m or higher set, and a point that is badly encoded or off "
    "the curve. An operation with no outputs only accepts or refuses.",
    "Numbers are big-endian hexadecimal, to be compared by value. Points and digests are hexadecimal bytes. "
    "Inputs may be longer than the field, and must reach the code under test as they are.",
    "In a group with conditions, many results are right. Check the conditions, and do not compare with the "
    "example.",
    "Run each case on every backend, into an output that holds other data, and again with the output in an "
    "input's memory: libraries have shipped faults that show in only one of these ways.",
)
_RECODINGS = ("scalar.naf", "scalar.recode", "tau.reduce", "tau.recode", "tau.recode.regular")
_PARSERS = ("field.add", "field.reduce", "point.decode", "point.validate")
"""These get every malformed input. The other operations get one of each class."""


def _topic(op: Operation) -> str | None:
    return "recoding" if op.name in _RECODINGS else op.name.partition(".")[0] if op.core else None


def _wanted(op: Operation, case: Input) -> bool:
    if op.name == "scalar.naf" and case.args[0].bit_length() >= MAX_DIGITS:
        return False  # no reply could hold the answer
    if case.rank is not Rank.MEMBER:
        return case.rank < Rank.MEMBER
    if case.malformed:
        return op.name in _PARSERS
    return op.name == "point.mulgen" or not (boundary.multiplies(op) or op.name in _RECODINGS)


def _written(kind: Kind, value: Value, domain: Domain) -> Any:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, bytes):
        return value.hex()
    digits = kind.format(abs(value), domain)
    return ("-" if value < 0 else "") + digits.zfill(len(digits) + len(digits) % 2)


def _values(slots: tuple[Slot, ...], values: tuple[Value, ...], domain: Domain) -> dict[str, Any]:
    return {slot.name: _written(slot.kind, value, domain) for slot, value in zip(slots, values, strict=True)}


def _test(op: Operation, domain: Domain, given: Input, unique: bool) -> dict[str, Any]:
    case = Case(op, domain, given.args)
    answer = case.answer()
    test = {
        "comment": "; ".join(f"{kind}: {name}" for kind, name in given.classes) or "typical",
        "flags": flags.flags(op, domain, given, answer),
        "result": "invalid",
        "input": _values(op.args, given.args, domain),
    }
    if answer.status is Status.REFUSED:
        return test | {"reason": oracle.refusal(Request(op, domain, given.args))}
    return test | {
        "result": "acceptable" if case.may_refuse else "valid",
        "output" if unique else "example": _values(op.results, answer.values, domain),
    }


def _group(op: Operation, domain: Domain, seed: int, numbers: Iterator[int]) -> dict[str, Any]:
    conditions = recodings.conditions(op, domain) if isinstance(domain, Curve) else {}
    inputs = (case for case in boundary.boundary(op, space(domain, seed)) if _wanted(op, case))
    return {
        "operation": op.name,
        "computes": op.summary,
        **{key: text for key, text in (("refuses", op.refuses), ("mayRefuse", op.may_refuse)) if text},
        "inputs": {slot.name: slot.kind.name for slot in op.args},
        "outputs": {slot.name: slot.kind.name for slot in op.results},
        **conditions,
        "tests": [{"tcId": next(numbers)} | _test(op, domain, case, not conditions) for case in inputs],
    }


def _parameters(domain: Domain) -> dict[str, Any]:
    field = {"field": {"name": domain.field.name, "exponents": domain.field.exponents}}
    if not isinstance(domain, Curve):
        return field
    numbers = {key: getattr(domain, key) for key in ("a", "b", "gx", "gy", "n")}
    curve: dict[str, Any] = {"name": domain.name} | ({"nist": domain.nist} if domain.nist else {})
    if domain.oid:
        curve["oid"] = domain.oid
    curve["h"] = domain.h
    if operations()["tau.recode"].applies(domain):
        curve["mu"], numbers["lambda"] = domain.mu, eigenvalue(structures.curve(domain))
    return field | {"curve": curve | {k: v.to_bytes(domain.field.bytes).hex() for k, v in numbers.items()}}


def _document(ops: list[Operation], domain: Domain, seed: int) -> dict[str, Any]:
    numbers = itertools.count(1)
    groups = [_group(op, domain, seed, numbers) for op in ops]
    used = {flag for group in groups for test in group["tests"] for flag in test["flags"]}
    return {
        "format": FORMAT,
        "version": VERSION,
        "schema": SCHEMA,
        "seed": seed,
        "header": HEADER,
        **_parameters(domain),
        "kinds": {slot.kind.name: slot.kind.meaning for op in ops for slot in op.args + op.results},
        "flags": {flag: row["description"] for flag, row in flags.table().items() if flag in used},
        "numberOfTests": next(numbers) - 1,
        "testGroups": groups,
    }


def _text(value: Any, depth: int = 0) -> str:
    """Indented JSON with each case on one line, so that a line number or a search finds a whole case."""
    if isinstance(value, dict) and value and "tcId" not in value:
        brackets, items = "{}", [f"{json.dumps(key)}: {_text(v, depth + 1)}" for key, v in value.items()]
    elif isinstance(value, list | tuple) and not isinstance(value[0], int):
        brackets, items = "[]", [_text(item, depth + 1) for item in value]
    else:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    margin = "\n" + " " * depth
    return brackets[0] + ",".join(f"{margin} {item}" for item in items) + margin + brackets[1]


def _write(path: Path, text: str) -> None:
    """Whole or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_schema(folder: Path) -> None:
    _write(folder / SCHEMA, Path(__file__).with_name("schema.json").read_text(encoding="utf-8"))


def write(folder: Path, seed: int, domain: Domain) -> list[tuple[Path, int]]:
    """The files of one field or curve, each with its number of cases."""
    topics: dict[str, list[Operation]] = {}
    for op in sorted(operations().values(), key=lambda op: op.name):
        if (topic := _topic(op)) and op.applies(domain) and (op.on == "curve") == isinstance(domain, Curve):
            topics.setdefault(topic, []).append(op)
    written = []
    for topic, ops in topics.items():
        stem = domain.name if isinstance(domain, Curve) else domain.identifier  # `gf:` is no name for a file
        path, document = folder / f"{stem}_{topic}.json", _document(ops, domain, seed)
        _write(path, _text(document) + "\n")
        written.append((path, document["numberOfTests"]))
    return written


def write_all(folder: Path, seed: int, selection: Selection) -> Iterator[tuple[Path, int]]:
    """The schema, and then the files of each curve and field as they are finished."""
    write_schema(folder)
    domains: list[Domain] = [*sorted(selection.curves, key=lambda curve: -curve.field.m), *selection.fields]
    for _, ended in pool.run_all([partial(write, folder, seed, domain) for domain in domains]):
        if ended.error:
            raise ended.error
        yield from ended.result
