"""The catalogue's operations on raw coordinates: their definitions, judges and algorithms.

The catalogue names a member of one of the objects at the end, as in `coordinates.raw:LD.add.judge`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from taucheck.model.coordinates.formulas import Coordinates
from taucheck.model.coordinates.lift import lift, project
from taucheck.model.coordinates.systems import System
from taucheck.model.definitions.point import frobenius
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve


def enter(S: System, raw: Coordinates) -> Coordinates:
    """The protocol leaves out Kim–Kim's T, and the 1 of a λ-affine point."""
    if S.table.kind == "kim_kim":
        return (*raw, raw[2] ** 2)
    return raw if len(raw) > 2 else (*raw, S.C.field.one)


@dataclass(frozen=True, eq=False)
class RawOperation:
    kinds: tuple[str, ...]
    """Of the arguments."""
    result: str
    """The kind of each result."""
    law: Callable[..., tuple[Point, ...]]
    """From the curve and the arguments as points, the results as points."""
    method: Callable[..., Any]
    """The same in a `System`."""

    def admit(self, C: Curve, *args: Any) -> list[Point]:
        return [
            a if kind == "point" else project(kind, C, a) for kind, a in zip(self.kinds, args, strict=True)
        ]

    def definition(self, C: Curve, *args: Any) -> Any:
        points = _expected(self, C, args)
        return _returned(
            [P if self.result == "point" else lift(self.result, C, P, C.field.one) for P in points]
        )

    def judge(self, C: Curve, args: Sequence[Any], results: Sequence[Coordinates], _: object) -> str | None:
        found = tuple(project(self.result, C, raw) for raw in results)
        return None if found == _expected(self, C, tuple(args)) else "the coordinates are another point's"

    def algorithm(self, C: Curve, *args: Any, system: str = "", **settings: int) -> Any:
        """In the system named, or else in that of the raw coordinates."""
        S = System(system or next(k for k in (*self.kinds, self.result) if k != "point"), C)
        operands = [
            S.from_point(a) if kind == "point" else enter(S, a)
            for kind, a in zip(self.kinds, args, strict=True)
        ]
        R = self.method(S, *operands, **settings)
        if self.result == "point":
            return R
        size = 3 if S.table.kind == "kim_kim" else None
        return _returned([raw[:size] for raw in (R if isinstance(R[0], tuple) else [R])])


@lru_cache(maxsize=256)  # many answers to one question are judged
def _expected(op: RawOperation, C: Curve, args: tuple[Any, ...]) -> tuple[Point, ...]:
    return op.law(C, *op.admit(C, *args))


def _returned(results: Sequence[Any]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


def mu_tau_bar(C: Curve, P: Point) -> Point:
    return P - frobenius(C, P) if C.mu == 1 else P + frobenius(C, P)


def _mu_tau_bar_by_sign(S: System, P: Coordinates, sign: int = 1) -> Coordinates:
    """With the sign −1, by way of the formula for −μτ̄."""
    return S.mu_tau_bar(P if sign > 0 else S.neg(P), sign)


class RawOperations:
    def __init__(self, kind: str, result: str) -> None:
        self.from_affine = RawOperation(("point",), result, lambda C, P: (P,), lambda S, P: P)
        self.to_affine = RawOperation((kind,), "point", lambda C, P: (P,), System.to_point)
        self.neg = RawOperation((kind,), result, lambda C, P: (-P,), System.neg)
        self.double = RawOperation((kind,), result, lambda C, P: (P + P,), System.double)
        self.add = RawOperation((kind, kind), result, lambda C, P, Q: (P + Q,), System.add)
        self.add_mixed = RawOperation((kind, "point"), result, lambda C, P, Q: (P + Q,), System.add_mixed)
        self.add_sub = RawOperation(("point", kind), result, lambda C, P, Q: (P + Q, P - Q), System.add_sub)
        self.frobenius = RawOperation((kind,), result, lambda C, P: (frobenius(C, P),), System.frobenius)
        self.mu_tau_bar = RawOperation((kind,), result, lambda C, P: (mu_tau_bar(C, P),), _mu_tau_bar_by_sign)


LD = RawOperations("ld", "ld")
LAMBDA = RawOperations("lambda", "lambda")
LAMBDA_AFFINE = RawOperations("lambda_affine", "lambda")
MU4 = RawOperations("mu4", "mu4")
