"""Asks a finding's request again, and shows where the answer departs from the specification."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from taucheck.diff.comparison import finding
from taucheck.diff.findings import SHUTDOWN, Finding
from taucheck.diff.generators.boundary import multiplies
from taucheck.diff.isolation import shutdown_finding
from taucheck.diff.process import Failure
from taucheck.diff.steps.account import first_step
from taucheck.diff.targets import Answer, Target, is_unsupported
from taucheck.model.oracle import Case
from taucheck.spec.catalogue import Operation, Slot, operations
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.kinds import Atom, Value
from taucheck.spec.protocol import Reply, Request, Status

_SHOWN_BITS = 8


def _examine(target: Target, request: Request, answer: Answer, impl: Path | None) -> Finding | None:
    return finding(target, request, Case(request.op, request.domain, request.args), answer, impl)


def reproduce(target: Target, saved: Finding, request: Request, impl: Path | None) -> list[str] | None:
    """The account of the fault, or None if the target now answers correctly."""
    answer = target.ask_after(saved.before, request)
    if saved.fault.startswith(SHUTDOWN) and (failure := target.finish()):
        return [
            replace(shutdown_finding(target.name, saved.request, failure), before=saved.before).describe()
        ]
    if found := _examine(target, request, answer, impl):
        return _account(target, request, answer, replace(found, before=saved.before), impl)
    if is_unsupported(answer) and not saved.fault.startswith(SHUTDOWN):
        raise CouldNotCheck(f"{target.name} does not support this request")
    if saved.intermittent and target.name == saved.target:
        raise CouldNotCheck(
            "the fault does not show, but it did not show a second time when it was found either, "
            f"so it may still be there; run `{saved.origin}` again"
        )
    return None


def _account(
    target: Target, request: Request, answer: Answer, found: Finding, impl: Path | None
) -> list[str]:
    account = [found.describe()]
    expected = Reply.parse(found.expected, request.op) if found.expected.startswith(Status.OK) else None
    unique = not request.op.judge or (request.choice and request.choice.variant.canonical)
    if expected and unique and isinstance(answer, Reply) and answer.status is Status.OK:
        for slot, right, wrong in zip(request.op.results, expected.values, answer.values, strict=True):
            account += (f"diverges {where}" for where in _divergence(slot, right, wrong, request))
    if found.before:  # the layers beneath would be asked in another state
        return account
    if expected and (steps := first_step(target.name, request, answer, impl)):
        account += ["", *steps]
    if isinstance(answer, Failure):
        return account
    for step in _steps(request, target):
        reply = target.ask([step])[0]
        if simpler := _examine(target, step, reply, impl):
            return [*account, "", "A simpler step on the same values already fails: " + simpler.describe()]
        if isinstance(reply, Failure):
            break
    return account


def _bits(name: str, right: int, wrong: int) -> Iterator[str]:
    if (right < 0) != (wrong < 0):
        yield f"{name}: the sign"
    elif difference := abs(right) ^ abs(wrong):
        bits = [i for i in range(difference.bit_length()) if difference >> i & 1]
        words = ", ".join(map(str, sorted({i // 64 for i in bits})))
        listed = ", ".join(map(str, bits))
        which = f"bit {listed}" if len(bits) <= _SHOWN_BITS else f"{len(bits)} bits, {bits[0]} to {bits[-1]}"
        yield f"{name}: {which} (64-bit word {words})"


def _coordinates(octets: bytes, request: Request) -> list[int]:
    size = request.domain.field.bytes
    return [int.from_bytes(octets[i : i + size]) for i in range(1, len(octets), size)]


def _divergence(slot: Slot, right: Any, wrong: Any, request: Request) -> Iterator[str]:
    name = slot.name
    if isinstance(right, tuple):
        index = next(
            (i for i, pair in enumerate(zip(right, wrong, strict=False)) if len(set(pair)) > 1), None
        )
        if len(right) != len(wrong):
            yield f"{name}: {len(wrong)} items for {len(right)}"
        if index is None:
            return
        name, right, wrong = f"{name}[{index}]", right[index], wrong[index]
        if slot.kind.atom is Atom.INTEGER:
            yield f"{name}: {wrong} for {right}"
            return
    if isinstance(right, int):
        yield from _bits(name, right, wrong)
    elif len(right) != len(wrong):
        yield f"{name}: {len(wrong)} bytes for {len(right)}"
    elif right != wrong:
        if right[0] != wrong[0]:
            yield f"{name}: the first byte"
        for axis, *pair in zip(
            "xy", _coordinates(right, request), _coordinates(wrong, request), strict=False
        ):
            yield from _bits(f"{name}.{axis}", *pair)


def _steps(request: Request, target: Target) -> Iterator[Request]:
    """Requests on the same values to the layers beneath: the field, the group law, then the recodings."""
    pool: dict[str, list[Value]] = {}
    for slot, value in zip(request.op.args, request.args, strict=True):
        pool.setdefault(slot.kind.name, []).append(value)
        if slot.kind.name == "point" and isinstance(value, bytes):
            pool.setdefault("element", []).extend(_coordinates(value, request)[:2])
        elif slot.kind.padding == "field" and isinstance(value, tuple):
            pool.setdefault("element", []).extend(value)

    def layer(op: Operation) -> int:
        return 0 if op.on == "field" else 3 if multiplies(op) else 2 if "scalar" in kinds(op) else 1

    def kinds(op: Operation) -> list[str]:
        return [slot.kind.name for slot in op.args]

    for op in sorted(operations().values(), key=lambda op: (layer(op), not op.core)):
        beneath = layer(op) < layer(request.op) and (op.core or not target.outside)
        if beneath and op.applies(request.domain) and all(pool.get(kind) for kind in kinds(op)):
            args = tuple(pool[kind][i % len(pool[kind])] for i, kind in enumerate(kinds(op)))
            yield Request(op, request.domain, args)
