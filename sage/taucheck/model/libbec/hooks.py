"""libbec's algorithms as operations of the catalogue: on Sage's points, and with the C's refusals."""

from collections.abc import Callable
from typing import Any

from taucheck.model.libbec import affine, multiply, scalar
from taucheck.model.libbec.formulas import Coordinates
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve, Refused


def coordinates(C: Curve, P: Point) -> Coordinates:
    return (C.field.zero, C.field.zero, 1) if P.is_zero() else (P[0], P[1], 0)


def _point(C: Curve, P: Coordinates) -> Point:
    return C.O if P[2] else C.point(P[0], P[1])


def _short(C: Curve, k: int) -> int:
    if k.bit_length() > 8 * C.field.params.bytes:
        raise Refused("the scalar is longer than the field")
    return k


def _in_subgroup(C: Curve, P: Point) -> Coordinates:
    if not affine.affine_in_subgroup(C, coordinates(C, P)):
        raise Refused("the point is outside the prime-order subgroup")
    return coordinates(C, P)


def _on_points(function: Callable[..., Coordinates], C: Curve, *points: Any) -> Point:
    return _point(C, function(C, *(coordinates(C, P) for P in points)))


def reduce(C: Curve, k: int) -> int:
    return scalar.scalar_reduce(C, _short(C, k))


def add(C: Curve, P: Point, Q: Point) -> Point:
    return _on_points(affine.affine_add, C, P, Q)


def halve(C: Curve, P: Point) -> Point:
    return _on_points(affine.affine_halve, C, P)


def mul(C: Curve, k: int, P: Point, parts: int = 2) -> Point:
    return _point(C, multiply.affine_mul(C, _short(C, k), _in_subgroup(C, P), parts))


def mulgen(C: Curve, k: int, parts: int = 2) -> Point:
    return _point(C, multiply.affine_mulgen(C, _short(C, k), parts))


def mul2(C: Curve, k: int, l: int, Q: Point, parts: int = 2) -> Point:
    return _point(C, multiply.affine_mul2(C, _short(C, k), _short(C, l), _in_subgroup(C, Q), parts))
