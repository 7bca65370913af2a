"""Halving within the prime-order subgroup, and membership of that subgroup by traces.

A point is a double exactly when Tr(x) = Tr(a). With cofactor 2 the subgroup is the doubles. With cofactor 4
it is the doubles whose halves are doubles too; both halves are or neither is, since T is then a double.
"""

from typing import NamedTuple, TypeAlias

from taucheck.model.coordinates.formulas import Coordinates, lambda_affine
from taucheck.model.coordinates.systems import System
from taucheck.model.multiply import halving_step
from taucheck.model.multiply.linear import LinearMaps
from taucheck.model.runtime import Element, Point
from taucheck.model.structures import Curve, Refused


class Half(NamedTuple):
    """A finite point in λ-representation, which is how halving leaves it."""

    x: Element
    lam: Element


Halvable: TypeAlias = Half | Coordinates
"""A point of the subgroup: the result of a halving, or a normalised point of the coordinate system."""


class Halving:
    """Repeated halving, with additions in the system S."""

    def __init__(self, S: System) -> None:
        self.S, self.C, self.F = S, S.C, LinearMaps(S.C.field)
        self._adds_in_lambda = S.table.kind.startswith("lambda")

    def halve(self, Q: Halvable) -> Halvable:
        F, a = self.F, self.C.a
        if not isinstance(Q, Half) and self.S.is_infinity(Q):
            return Q
        u = Q[0]
        in_lambda = isinstance(Q, Half) or self._adds_in_lambda
        x, lam = (halving_step.from_lambda if in_lambda else halving_step.from_affine)(F, a, u, Q[1])
        # With cofactor 4 both halves have Tr(x) = 0. The right one is that whose own t has trace 0.
        if self.C.h == 4 and F.trace(x * (x + lam + F.halftrace(x + a))):
            x, lam = halving_step.other_half(F, u, x, lam)
        return Half(x, lam)

    def normalised(self, Q: Halvable) -> Coordinates:
        """Q as an operand of the system's additions. Unless those are in λ-coordinates, this costs 1M."""
        if not isinstance(Q, Half):
            return Q
        P = (Q.x, Q.lam, Q.x**0)
        if self._adds_in_lambda:
            return P
        A, convert = lambda_affine.to_affine(self.C, P), self.S.table.from_affine
        return convert(self.C, A) if convert else A


def halve(C: Curve, P: Point) -> Point:
    S = System("affine", C)
    H = Halving(S)
    return S.to_point(H.normalised(H.halve(S.from_point(P))))


def member_by_definition(C: Curve, P: Point) -> int:
    return int(C.in_subgroup(P))


def member_by_traces(C: Curve, P: Point) -> int:
    if P.is_zero():
        return 1
    F, (x, y, _) = LinearMaps(C.field), P
    if C.h == 2:
        return F.trace(x)
    return int(F.trace(x) == 0 and F.trace(y + x * F.halftrace(x + C.a)) == 0)


def require_member(C: Curve, P: Point) -> None:
    """Outside the subgroup, scalars cannot be taken modulo n and halves need not exist."""
    if not member_by_traces(C, P):
        raise Refused("the point is outside the prime-order subgroup")
