"""One interface to every coordinate system, right for every point of the curve.

>>> from taucheck.model.structures import curve
>>> C, counter = curve("K-283"), Counter()
>>> S = System("ld", C, counter)
>>> G = S.from_point(C.G)
>>> R = S.add_mixed(S.double(G), G)
>>> print(counter.take())
11M+10S
>>> S.to_point(R) == 3 * C.G
True

A point is a tuple of coordinates. It is *normalised*, or affine, if its denominator is 1 or if it is one of
the points whose denominator is 0: infinity, and T in λ-coordinates. Each method runs a bare formula. Where
that gives a denominator of 0, the input may be exceptional, and the affine group law answers.
"""

from collections.abc import Callable, Sequence
from typing import Any

from taucheck.model.coordinates.formulas import Coordinates, Pair, affine, ladder
from taucheck.model.coordinates.tables import TABLES, Formula
from taucheck.model.counting import Counter, plain
from taucheck.model.runtime import Element, Point
from taucheck.model.structures import Curve


def invert_all(a: Sequence[Element]) -> list[Element]:
    """Montgomery's trick, for I + 3(n − 1)M (Yu and Xu 2021, Algorithm 1). No element may be zero."""
    if not a:
        return []
    c = [a[0]]
    for ai in a[1:]:
        c.append(c[-1] * ai)
    d = 1 / c[-1]
    b = []
    for i in range(len(a) - 1, 0, -1):
        b.append(c[i - 1] * d)
        d = a[i] * d
    return [d, *reversed(b)]


class System:
    """The system that `TABLES` names, on one curve. With a counter, the points that it makes are counted."""

    def __init__(self, name: str, C: Curve, counter: Counter | None = None) -> None:
        self.name, self.C, self.table = name, C, TABLES[name]
        if self.table.where and self.table.where not in C.params.traits:
            raise ValueError(f"{name} coordinates do not apply to {C.params.name}")
        self._embed: Callable[[Element], Element] = counter or plain
        self.infinity = self._constant(self.table.infinity)

    # Conversions

    def from_point(self, P: Point) -> Coordinates:
        """Normalised."""
        if P.is_zero():
            return self.infinity
        return self._from_affine(tuple(map(self._embed, (P[0], P[1], self.C.field.one))))

    def to_point(self, P: Coordinates) -> Point:
        A = self._to_affine(P)
        return self.C.O if A is None else self.C.point(plain(A[0]), plain(A[1]))

    def is_infinity(self, P: Coordinates) -> bool:
        return not P[2] and bool(P[0])

    def normalise(self, P: Coordinates) -> Coordinates:
        return self.normalise_all([P])[0]

    def normalise_all(self, points: Sequence[Coordinates]) -> list[Coordinates]:
        """With one inversion. A point whose denominator is 0 or 1 takes no part in it."""
        inverses = iter(invert_all([P[2] for P in points if P[2] not in (0, 1)]))

        def normalised(P: Coordinates) -> Coordinates:
            if not P[2]:
                return self._from_affine(self._to_affine(P))
            return self.table.scale(self.C, P, next(inverses)) if self.table.scale and P[2] != 1 else P

        return [normalised(P) for P in points]

    # The group law

    def neg(self, P: Coordinates) -> Coordinates:
        return self.table.neg(self.C, P) if P[2] else P

    def neg_affine(self, P: Coordinates) -> Coordinates:
        """P is normalised, and so is the result."""
        return (self.table.neg_affine or self.table.neg)(self.C, P) if P[2] else P

    def double(self, P: Coordinates) -> Coordinates:
        if not P[2]:
            return self.infinity
        return self._attempt(self.table.double, P) or self._by_affine_law(P, P)

    def add(self, P: Coordinates, Q: Coordinates) -> Coordinates:
        return self._add(self.table.add, P, Q)

    def add_mixed(self, P: Coordinates, Q: Coordinates) -> Coordinates:
        """Q is normalised."""
        return self._add(self.table.add_mixed or self.table.add, P, Q)

    def add_affine(self, P: Coordinates, Q: Coordinates) -> Coordinates:
        """Both are normalised. The result need not be."""
        return self._add(self.table.add_affine or self.table.add_mixed or self.table.add, P, Q)

    def add_sub(self, P: Coordinates, Q: Coordinates) -> Pair:
        """P + Q and P − Q, for a normalised P."""
        both = self._attempt_pair(self.table.add_sub, P, Q)
        return both or (self.add_mixed(Q, P), self.add_mixed(self.neg(Q), P))

    def add_sub_affine(self, P: Coordinates, Q: Coordinates) -> Pair:
        """P + Q and P − Q, where both are normalised."""
        both = self._attempt_pair(self.table.add_sub_affine, P, Q)
        return both or (self.add_affine(P, Q), self.add_affine(P, self.neg_affine(Q)))

    # Koblitz curves

    def frobenius(self, P: Coordinates) -> Coordinates:
        return self.table.frobenius(self.C, P) if P[2] else P

    def frobenius_affine(self, P: Coordinates) -> Coordinates:
        """P is normalised, and so is the result."""
        formula = self.table.frobenius_affine
        return formula(self.C, P) if formula and P[2] else self.frobenius(P)

    def mu_tau_bar(self, P: Coordinates, sign: int = 1, *, normalised: bool = False) -> Coordinates:
        """±μτ̄P, where μτ̄ = 1 − μτ."""
        return self.mu_tau_bar_chain(P, [sign], normalised=normalised)[0]

    def mu_tau_bar_chain(
        self, P: Coordinates, signs: Sequence[int], *, normalised: bool = False
    ) -> list[Coordinates]:
        """Q₁, Q₂, … with Q₀ = P and Qᵢ = signᵢ·μτ̄·Qᵢ₋₁. In λ-coordinates each step makes the next cheaper."""
        t, size = self.table, len(P)
        chain: list[Coordinates] = []
        if normalised and len(signs) > 1 and (both := self._attempt_pair(t.mu_tau_bar_twice_affine, P)):
            chain = [self._signed(both[0], signs[0]), self._signed(both[1], signs[0] * signs[1])]
        for sign in signs[len(chain) :]:
            Q = chain[-1] if chain else P
            chain.append(self._mu_tau_bar(Q, sign, normalised=normalised and not chain))
        return [Q[:size] for Q in chain]

    def trost_xu(self, P: Coordinates) -> list[Coordinates] | None:
        """P + μτP, P − μτP and P − τ²P = μτ̄(P + μτP) for a normalised P, if special formulas give them."""
        both = self._attempt_pair(self.table.add_sub_mu_tau_affine, P)
        third = both and self._attempt(self.table.mu_tau_bar, both[0])
        return [*both, third[: len(P)]] if both and third else None

    def _mu_tau_bar(self, P: Coordinates, sign: int, *, normalised: bool) -> Coordinates:
        t, size = self.table, len(self.infinity)
        if len(P) > size:
            plus, minus = t.mu_tau_bar_chained, None
        elif normalised:
            plus, minus = t.mu_tau_bar_affine or t.mu_tau_bar, t.neg_mu_tau_bar_affine
        else:
            plus, minus = t.mu_tau_bar, t.neg_mu_tau_bar
        if sign < 0 and (R := self._attempt(minus, P)):
            return R
        if not (R := self._attempt(plus, P)):
            tau_P = self.frobenius(P[:size])
            R = self.add(P[:size], self.neg(tau_P) if self.C.mu == 1 else tau_P)
        return self._signed(R, sign)

    def _signed(self, P: Coordinates, sign: int) -> Coordinates:
        """±P. What a chained point carries beyond its coordinates is the same for both."""
        size = len(self.infinity)
        return P if sign > 0 else self.neg(P[:size]) + P[size:]

    # Exceptional inputs

    def _run(self, formula: Callable[..., Any] | None, *points: Coordinates) -> Any:
        if formula is None or not all(P[2] for P in points):
            return None
        try:
            return formula(self.C, *points)
        except ZeroDivisionError:
            return None

    def _attempt(self, formula: Formula | None, *points: Coordinates) -> Coordinates | None:
        """The formula's result, if there is a formula and its inputs and result are finite."""
        R: Coordinates | None = self._run(formula, *points)
        return R if R and R[2] else None

    def _attempt_pair(self, formula: Callable[..., Pair] | None, *points: Coordinates) -> Pair | None:
        both: Pair | None = self._run(formula, *points)
        return both if both and both[0][2] and both[1][2] else None

    def _add(self, formula: Formula, P: Coordinates, Q: Coordinates) -> Coordinates:
        if self.is_infinity(P):
            return Q
        if self.is_infinity(Q):
            return P
        return self._attempt(formula, P, Q) or self._by_affine_law(P, Q)

    def _by_affine_law(self, P: Coordinates, Q: Coordinates) -> Coordinates:
        A, B = self._to_affine(P), self._to_affine(Q)
        if A is None or B is None:
            return self._from_affine(A or B)
        if A[0] != B[0]:
            return self._from_affine(affine.add(self.C, A, B))
        return self._from_affine(affine.double(self.C, A) if A[0] and A[1] == B[1] else None)

    def _constant(self, bits: Sequence[int]) -> Coordinates:
        return tuple(self._embed(self.C.field.element(bit)) for bit in bits)

    def _from_affine(self, A: Coordinates | None) -> Coordinates:
        if A is None:
            return self.infinity
        if self.table.order_two and not A[0]:
            return self._constant(self.table.order_two)
        return self.table.from_affine(self.C, A) if self.table.from_affine else A

    def _to_affine(self, P: Coordinates) -> Coordinates | None:
        """(x, y, 1), or None for infinity."""
        if not P[2]:
            return None if P[0] else tuple(map(self._embed, self.C.T))
        P = self.normalise(P)
        return self.table.to_affine(self.C, P) if self.table.to_affine else P


LADDER_STEPS = {
    "plain": ladder.step,
    "lazy": ladder.step,
    "ab_ac": ladder.step_negre_robert,
    "ab_cd": ladder.step_negre_robert,
}
"""(P1 + P2, 2·P2) from (C, P1, P2, P) in each form. P = (x, y, 1) is finite; there is no other condition."""


def ladder_recover(C: Curve, P1: Coordinates, P2: Coordinates, P: Coordinates) -> Point:
    """The point whose abscissa is P1, given that of P2 = P1 + P and the finite point P = (x, y, 1).

    If P = T, then P1 must be a multiple of it, so that P1 or P2 is infinity.
    """
    if not P1[1]:
        return C.O
    x, y, _ = ladder.recover(C, P1, P2, P) if P2[1] else affine.neg(C, P)
    return C.point(plain(x), plain(y))
