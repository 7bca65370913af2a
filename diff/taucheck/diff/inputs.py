"""Which classes a finding's input belongs to, and whether it is only a difference of contract.

A library may draw the line between good and bad input elsewhere than the specification does. That is a
difference of contract. Any other finding is a wrong value or a breakdown.
"""

from collections.abc import Iterator

from taucheck.diff.findings import ACCEPTED, REJECTED, InputClass
from taucheck.model import encoding, structures
from taucheck.model.oracle import Case
from taucheck.spec.kinds import Value
from taucheck.spec.parameters import Curve
from taucheck.spec.protocol import Request

_REFUSALS = {
    # Words of the specification's reason for a refusal.
    "or higher set": InputClass.TOO_WIDE,
    "the degree is above": InputClass.TOO_WIDE,
    "bad prefix or length": InputClass.BAD_ENCODING,
    "hybrid prefix": InputClass.HYBRID,
    "not on the curve": InputClass.OFF_THE_CURVE,
    "has this abscissa": InputClass.OFF_THE_CURVE,
    "outside the prime-order subgroup": InputClass.OUTSIDE_THE_SUBGROUP,
    "at infinity": InputClass.INFINITY,
    "outside 1..n-1": InputClass.OUT_OF_RANGE,
    "not below n": InputClass.OUT_OF_RANGE,
    "zero has no inverse": InputClass.ZERO,
    "there is no root": InputClass.NO_ROOT,
}


def _of_point(curve: Curve, octets: bytes) -> Iterator[InputClass]:
    C = structures.curve(curve)
    P, form = encoding.decode(C, octets), octets[0] & ~1
    if P == C.O:
        yield InputClass.INFINITY
    if not C.in_subgroup(P):
        yield InputClass.OUTSIDE_THE_SUBGROUP
    if form == encoding.COMPRESSED:
        yield InputClass.COMPRESSED
    if form == encoding.HYBRID:
        yield InputClass.HYBRID


def _of_argument(request: Request, kind: str, value: Value) -> Iterator[InputClass]:
    domain = request.domain
    if isinstance(value, int) and not value:
        yield InputClass.ZERO
    elif isinstance(domain, Curve) and kind == "scalar" and isinstance(value, int) and value >= domain.n:
        yield InputClass.OUT_OF_RANGE
    elif isinstance(domain, Curve) and kind == "point" and isinstance(value, bytes):
        yield from _of_point(domain, value)


def classes(request: Request, fault: str) -> tuple[str, ...]:
    """An input that must be refused has only the class for which it is."""
    if reason := Case(request.op, request.domain, request.args).answer().message:
        return tuple(name for words, name in _REFUSALS.items() if words in reason)[:1]
    if fault == ACCEPTED:  # a file of vectors asks for a refusal, and the specification does not
        return ()
    arguments = zip(request.op.args, request.args, strict=True)
    found = {name for slot, value in arguments for name in _of_argument(request, slot.kind.name, value)}
    return tuple(name for name in InputClass if name in found)


def contract_class(request: Request, fault: str, of_input: tuple[str, ...]) -> str:
    """The class of input on which the two contracts differ, if that is all that is wrong."""
    if fault not in (ACCEPTED, REJECTED) or not of_input:
        return ""
    # Where an operation has no result, to accept is its answer. It may only trust a signature's key.
    on_the_key = len(request.args) > 1 and of_input[0] != InputClass.OUT_OF_RANGE
    return of_input[0] if request.op.results or fault == REJECTED or on_the_key else ""
