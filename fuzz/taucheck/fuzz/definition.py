"""From the text of a case straight to the text of the definition's reply.

A `Case` and a `Reply` cost more than Sage's field arithmetic. The judge makes them only for an answer that is
not, letter for letter, this one.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from operator import call
from typing import Any

from taucheck.model.oracle import hook, structure
from taucheck.model.structures import Domain, Refused
from taucheck.model.values import from_sage, to_sage
from taucheck.spec import parameters
from taucheck.spec.catalogue import Operation
from taucheck.spec.kinds import KINDS, Kind


@lru_cache(maxsize=512)
def _value(kind: str, structure: Domain, word: str) -> Any:
    """Remembered, since a mutant keeps all but one of its parent's arguments."""
    if kind == "element":
        return structure.field.element(int(word, 16))
    return to_sage(KINDS[kind], structure, KINDS[kind].parse(word))


def _writer(kind: Kind, D: Domain, domain: parameters.Domain) -> Callable[[Any], str]:
    if kind.name == "element":
        integer, style = D.field.integer, f"0{2 * domain.field.bytes}x"
        return lambda value: format(integer(value), style)
    return lambda value: kind.format(from_sage(kind, D, value), domain)


class Definition:
    """Of an operation whose result is unique."""

    def __init__(self, op: Operation, domain: parameters.Domain) -> None:
        self._structure = D = structure(op, domain)
        self._readers = [partial(_value, slot.kind.name, D) for slot in op.args]
        self._writers = [_writer(slot.kind, D, domain) for slot in op.results]
        self._admit, self._compute = hook(op.admit) if op.admit else None, hook(op.definition)

    def reply(self, arguments: str) -> str:
        """A refusal has no reason."""
        try:
            args = tuple(map(call, self._readers, arguments.split()))
            if self._admit:
                self._admit(self._structure, *args)
            result = self._compute(self._structure, *args)
        except Refused:
            return "refused"
        if len(self._writers) == 1:
            return "ok " + self._writers[0](result)
        return " ".join(["ok", *map(call, self._writers, result or ())])
