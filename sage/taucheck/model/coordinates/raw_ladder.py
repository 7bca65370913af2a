"""The catalogue's operations on the ladder's abscissas.

Two operands come as López–Dahab points, whose X and Z are the abscissas and whose Y fixes P2 − P1.
"""

from collections.abc import Sequence
from typing import Any

from taucheck.model.coordinates.formulas import Coordinates, Pair, ladder
from taucheck.model.coordinates.lift import lift, project
from taucheck.model.coordinates.systems import LADDER_STEPS, ladder_recover
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve, Refused


def admit_double(C: Curve, P: Coordinates) -> Point:
    return project("xz", C, P)


def double_by_definition(C: Curve, P: Coordinates) -> Any:
    A = project("xz", C, P)
    return lift("xz", C, A + A, C.field.one)


def judge_double(
    C: Curve, args: Sequence[Coordinates], results: Sequence[Coordinates], _: object
) -> str | None:
    return _judge(results, [double_by_definition(C, *args)])


def admit(C: Curve, P1: Coordinates, P2: Coordinates) -> tuple[Point, Point]:
    points = project("ld", C, P1), project("ld", C, P2)
    if points[0] == points[1]:
        raise Refused("the difference of the points is infinity")
    return points


def step_by_definition(C: Curve, P1: Coordinates, P2: Coordinates) -> Any:
    A, B = admit(C, P1, P2)
    return tuple(lift("xz", C, R, C.field.one) for R in (A + B, B + B))


def judge_step(
    C: Curve, args: Sequence[Coordinates], results: Sequence[Coordinates], _: object
) -> str | None:
    return _judge(results, step_by_definition(C, *args))


def recover_by_definition(C: Curve, P1: Coordinates, P2: Coordinates) -> Point:
    A, B = admit(C, P1, P2)
    if B - A == C.T and C.O not in (A, B):
        raise Refused("the abscissas and the difference T are also those of the opposite points")
    return A


def double(C: Curve, P: Coordinates) -> Coordinates:
    return ladder.double(C, P)


def step(C: Curve, P1: Coordinates, P2: Coordinates, form: str) -> Pair:
    return LADDER_STEPS[form](C, *_operands(C, P1, P2))


def recover(C: Curve, P1: Coordinates, P2: Coordinates) -> Point:
    A, B, P = _operands(C, P1, P2)
    return ladder_recover(C, A, B, P)


def _operands(C: Curve, P1: Coordinates, P2: Coordinates) -> tuple[Coordinates, ...]:
    A, B = admit(C, P1, P2)
    return P1[::2], P2[::2], tuple(B - A)


def _judge(results: Sequence[Coordinates], expected: Sequence[Coordinates]) -> str | None:
    right = all((X or Z) and X * z == x * Z for (X, Z), (x, z) in zip(results, expected, strict=True))
    return None if right else "the abscissa is another point's"
