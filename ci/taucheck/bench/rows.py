"""What is timed: rows of varying, valid inputs, each with a check of its result."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from taucheck.model import encoding, oracle, structures
from taucheck.model.coordinates.lift import lift
from taucheck.model.values import from_sage
from taucheck.spec.catalogue import Choice, Operation, find_operation
from taucheck.spec.errors import BadInput
from taucheck.spec.kinds import Kind, Value
from taucheck.spec.parameters import Curve, Domain
from taucheck.spec.protocol import Reply, Request, Status

BASELINE = " baseline"
"""After a backend's name, the same backend in the build that is compared with."""
YARDSTICKS, YARDSTICK_CURVE = ("x25519", "p256"), "sect283k1"
"""What a user might pick in place of a binary curve, and the binary curve of their strength."""
INPUTS = 8
BATCH = 8
_TRIES = 40
_XS233_METHODS = {
    ("point.mul", "sect233k1"): ("frob", "ladder", "window"),
    ("point.mulgen", "sect233k1"): ("frob", "window"),
    ("point.mul", "sect233r1"): ("ladder", "window"),
    ("point.mulgen", "sect233r1"): ("window",),
}
_OPENSSL_OPERATIONS = ("point.mul", "point.mulgen", "point.mul2", "ecdh", "ecdsa.sign", "ecdsa.verify")


@dataclass(frozen=True)
class Input:
    line: str
    check: Callable[[str], str | None]
    """Says what is wrong with a reply."""


@dataclass(frozen=True)
class Row:
    op: str
    curve: str
    target: str
    inputs: tuple[Input, ...]


def _curve_value(kind: Kind, curve: Curve, rng: random.Random) -> Value:
    if kind.name in ("scalar", "residue"):
        return rng.randrange(1, curve.n)
    if kind.name == "integer":
        return rng.getrandbits(curve.field.m // 2 - 2)
    C = structures.curve(curve)
    batch = kind.name in ("points", "lds")
    points = [C.multiply(rng.randrange(1, curve.n), C.G) for _ in range(BATCH if batch else 1)]
    if kind.name in ("point", "points"):
        return from_sage(kind, C, points if batch else points[0])
    z = C.field.element(rng.getrandbits(C.m))
    return from_sage(kind, C, [c for P in points for c in lift("ld" if batch else kind.name, C, P, z) or ()])


def _value(kind: Kind, domain: Domain, rng: random.Random) -> Value:
    m = domain.field.m
    makers: dict[str, Callable[[], Value]] = {
        "element": lambda: rng.getrandbits(m),
        "elements": lambda: tuple(rng.getrandbits(m) for _ in range(BATCH)),
        "wide": lambda: rng.getrandbits(2 * m - 1),
        "count": lambda: m // 2,
        "digest": lambda: rng.randbytes(32),
        "octets": lambda: rng.randbytes(32),
        "digits": lambda: tuple(rng.choice((-1, 0, 0, 1)) for _ in range(m)),
    }
    return (
        _curve_value(kind, domain, rng)
        if kind.name not in makers and isinstance(domain, Curve)
        else makers[kind.name]()
    )


def _public_key(curve: Curve, d: Value) -> bytes:
    C = structures.curve(curve)
    assert isinstance(d, int)
    return encoding.encode(C, C.multiply(d, C.G))


def _random_arguments(op: Operation, domain: Domain, rng: random.Random) -> tuple[Value, ...]:
    if op.name == "ecdsa.verify" and isinstance(domain, Curve):
        sign = find_operation("ecdsa.sign")
        d, _, digest = args = _random_arguments(sign, domain, rng)
        return (_public_key(domain, d), digest, *oracle.Case(sign, domain, args).answer().values)
    return tuple(_value(slot.kind, domain, rng) for slot in op.args)


@cache
def _cases(op: Operation, domain: Domain, seed: int) -> list[tuple[tuple[Value, ...], oracle.Case]]:
    """Random inputs that must be answered; for an operation that admits next to none, its own rare cases."""
    rng = random.Random(f"{seed} {domain.name}")
    found = []
    for source in (
        (_random_arguments(op, domain, rng) for _ in range(_TRIES)),
        oracle.rare_cases(op, domain),
    ):
        for args in source:
            case = oracle.Case(op, domain, args)
            if case.answer().status is Status.OK and not case.may_refuse:
                found.append((args, case))
            if len(found) == INPUTS:
                return found
    return found


def _judge(request: Request, case: oracle.Case, line: str) -> str | None:
    try:
        reply = Reply.parse(line, request.op)
    except BadInput as error:
        return str(error)
    if request.name == "ecdsa.sign" and reply.status is Status.OK and isinstance(request.domain, Curve):
        d, _, digest = request.args  # the target drew a nonce of its own
        signed = (_public_key(request.domain, d), digest, *reply.values)
        return oracle.Case(find_operation("ecdsa.verify"), request.domain, signed).answer().message or None
    return case.judge(reply, request.choice)


def catalogue_row(op: Operation, choice: Choice | None, domain: Domain, target: str, seed: int) -> Row:
    requests = [(Request(op, domain, args, choice), case) for args, case in _cases(op, domain, seed)]
    inputs = tuple(Input(str(request), partial(_judge, request, case)) for request, case in requests)
    return Row(f"{op.name}/{choice}" if choice else op.name, domain.name, target, inputs)


def _self_checked(line: str) -> Input:
    return Input(line, lambda reply: None if reply == "ok" else reply)


def peer_rows(op: Operation, curve: Curve, seed: int) -> Iterator[Row]:
    if op.name in _OPENSSL_OPERATIONS and curve.name.startswith("sect"):
        yield catalogue_row(op, None, curve, "openssl", seed)
    for method in _XS233_METHODS.get((op.name, curve.name), ()):
        rng = random.Random(seed)
        pairs = [
            (rng.randrange(curve.n), rng.randrange(curve.n) if len(op.args) > 1 else 1) for _ in range(INPUTS)
        ]
        lines = (f"{op.name}/{method} {curve.name} {k:x} {j:x} {k * j % curve.n:x}" for k, j in pairs)
        yield Row(op.name, curve.name, "xs233", tuple(map(_self_checked, lines)))


def yardstick_rows(seed: int) -> Iterator[Row]:
    rng = random.Random(seed)
    for curve in YARDSTICKS:
        lines = (
            f"point.mul {curve} {rng.getrandbits(255):x} {rng.getrandbits(255):x}" for _ in range(INPUTS)
        )
        yield Row("point.mul", curve, "openssl", tuple(map(_self_checked, lines)))
