"""Answers requests from the model, and judges other targets' answers."""

import importlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from operator import attrgetter
from typing import Any

from taucheck.model import structures
from taucheck.model.structures import Domain, Refused
from taucheck.model.values import from_sage, to_sage
from taucheck.spec import parameters
from taucheck.spec.catalogue import Choice, Operation, Slot
from taucheck.spec.kinds import Value
from taucheck.spec.protocol import Reply, Request, Status

_CONDITIONS = {
    "point": "definitions.point:admit_public_key",
    "residue": "definitions.scalar:admit_units",
}
"""What operations ask of one argument of a kind."""


@cache
def hook(name: str) -> Callable[..., Any]:
    """The function that the catalogue writes as `module:function`, or `module:object.method`."""
    module, function = name.split(":")
    found: Callable[..., Any] = attrgetter(function)(importlib.import_module(f"taucheck.model.{module}"))
    return found


def structure(op: Operation, domain: parameters.Domain) -> Domain:
    """What the operation's hooks take first."""
    if op.on == "curve" and isinstance(domain, parameters.Curve):
        return structures.curve(domain)
    return structures.field(domain)


def _to_sage(slots: tuple[Slot, ...], domain: Domain, values: tuple[Value, ...]) -> tuple[Any, ...]:
    return tuple(to_sage(slot.kind, domain, value) for slot, value in zip(slots, values, strict=True))


def _from_sage(slots: tuple[Slot, ...], domain: Domain, values: tuple[Any, ...]) -> tuple[Value, ...]:
    return tuple(from_sage(slot.kind, domain, value) for slot, value in zip(slots, values, strict=True))


class Case:
    """One input to one operation. The definition is evaluated once, however many answers are judged."""

    def __init__(self, op: Operation, domain: parameters.Domain, args: tuple[Value, ...]) -> None:
        self.op = op
        self._domain = structure(op, domain)
        self._answers: dict[Choice | None, Reply] = {}
        self._refusal: Reply | None = None
        try:
            self._args = _to_sage(op.args, self._domain, args)
            if op.admit:
                hook(op.admit)(self._domain, *self._args)
        except Refused as refusal:
            self._refusal = Reply(Status.REFUSED, message=str(refusal))

    def answer(self, choice: Choice | None = None) -> Reply:
        """The definition's reply, or that of the Sage algorithm for a variant."""
        if choice not in self._answers:
            self._answers[choice] = self._refusal or self._compute(choice)
        return self._answers[choice]

    def _compute(self, choice: Choice | None) -> Reply:
        name, settings = (choice.variant.sage, choice.parameters) if choice else (self.op.definition, ())
        try:
            result = hook(name)(self._domain, *self._args, **dict(settings))
        except Refused as refusal:
            return Reply(Status.REFUSED, message=str(refusal))
        results = (result,) if len(self.op.results) == 1 else result or ()
        return Reply(Status.OK, _from_sage(self.op.results, self._domain, results))

    @cached_property
    def may_refuse(self) -> bool:
        """Whether the contract leaves it to the target to answer this input or to refuse it."""
        if self._refusal or not self.op.optional:
            return False
        return bool(hook(self.op.optional)(self._domain, *self._args))

    def judge(self, reply: Reply, choice: Choice | None = None) -> str | None:
        """What is wrong with a target's reply, or None if the contract allows it."""
        if reply.status not in (Status.OK, Status.REFUSED):
            return f"the reply is `{reply.status}`"
        if self.answer().status is Status.REFUSED:
            return None if reply.status is Status.REFUSED else "answered an input that must be refused"
        if reply.status is Status.REFUSED:
            return None if self.may_refuse else "refused an input that must be answered"
        if self.op.judge:
            return self._judge_properties(self.op.judge, reply, choice)
        return None if reply.values == self.answer().values else "wrong result"

    def _judge_properties(self, judge: str, reply: Reply, choice: Choice | None) -> str | None:
        try:
            results = _to_sage(self.op.results, self._domain, reply.values)
            fault: str | None = hook(judge)(self._domain, self._args, results, choice)
        except Refused as refusal:
            return f"malformed result: {refusal}"
        if not fault and choice and choice.variant.canonical and reply.values != self.answer(choice).values:
            return "the result differs from the Sage algorithm's"
        return fault


def answer(request: Request) -> Reply:
    """The reply of the target `sage`."""
    if not request.applies():
        return Reply(Status.UNSUPPORTED)
    return Case(request.op, request.domain, request.args).answer(request.choice)


def refusal(request: Request) -> str:
    """Why the definition refuses, after the name of the argument if one alone is to blame; else empty."""
    if not request.applies() or not (reason := answer(replace(request, choice=None)).message):
        return ""
    D = structure(request.op, request.domain)
    for slot, value in zip(request.op.args, request.args, strict=True):
        try:
            converted = to_sage(slot.kind, D, value)
            if condition := _CONDITIONS.get(slot.kind.name):
                hook(condition)(D, converted)
        except Refused as refused:
            if str(refused) == reason:
                return f"{slot.name}: {reason}"
    return reason


def rare_cases(
    op: Operation, domain: parameters.Domain, choice: Choice | None = None
) -> Iterator[tuple[Value, ...]]:
    """The arguments that the operation's `cases` hook yields, or the variant's."""
    name, settings = (choice.variant.cases, choice.parameters) if choice else (op.cases, ())
    if name:
        D = structure(op, domain)
        for args in hook(name)(D, **dict(settings)):
            yield _from_sage(op.args, D, args)
