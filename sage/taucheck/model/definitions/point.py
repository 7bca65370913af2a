"""The core point operations."""

from taucheck.model import encoding
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve, Refused


def decode(C: Curve, P: Point) -> Point:
    return P


def compress(C: Curve, P: Point) -> bytes:
    return encoding.encode(C, P, encoding.COMPRESSED)


def validate(C: Curve, Q: Point) -> None:
    """There is no result: the operation is its refusals."""


def neg(C: Curve, P: Point) -> Point:
    return -P


def double(C: Curve, P: Point) -> Point:
    return P + P


def add(C: Curve, P: Point, Q: Point) -> Point:
    return P + Q


def frobenius(C: Curve, P: Point) -> Point:
    return P if P == C.O else C.point(P[0] ** 2, P[1] ** 2)


def halve(C: Curve, P: Point) -> Point:
    return C.multiply((C.n + 1) // 2, P)


def mul(C: Curve, k: int, P: Point) -> Point:
    return C.multiply(k % (C.h * C.n), P)  # the group's order, so that a huge k costs no more


def mulgen(C: Curve, k: int) -> Point:
    return mul(C, k, C.G)


def mul2(C: Curve, k: int, l: int, Q: Point) -> Point:
    return mulgen(C, k) + mul(C, l, Q)


def admit_subgroup(C: Curve, P: Point) -> None:
    if not C.in_subgroup(P):
        raise Refused("the point is outside the prime-order subgroup")


def admit_public_key(C: Curve, Q: Point) -> None:
    if Q == C.O:
        raise Refused("the point is at infinity")
    admit_subgroup(C, Q)


def optional_mulgen(C: Curve, k: int) -> bool:
    return k.bit_length() > 8 * C.field.params.bytes


def optional_mul(C: Curve, k: int, P: Point) -> bool:
    return optional_mulgen(C, k) or not C.in_subgroup(P)


def optional_mul2(C: Curve, k: int, l: int, Q: Point) -> bool:
    return optional_mulgen(C, k) or optional_mul(C, l, Q)
