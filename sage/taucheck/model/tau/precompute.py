"""Runs a scheme on a point P, to get the table of Q_u = α_u·P."""

from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from taucheck.model.coordinates.formulas import Coordinates, affine
from taucheck.model.coordinates.systems import System, invert_all
from taucheck.model.tau.schemes import Row, Scheme, Term

Table: TypeAlias = dict[int, Coordinates]


def _terms(S: System, Q: Table, is_affine: Callable[[int], bool]) -> Callable[[Term], Coordinates]:
    """Evaluates terms. Each Frobenius image and each negative is computed once."""

    @cache
    def frobenius(power: int, u: int) -> Coordinates:
        if not power:
            return Q[u]
        return (S.frobenius_affine if is_affine(u) else S.frobenius)(frobenius(power - 1, u))

    @cache
    def value(term: Term) -> Coordinates:
        R = frobenius(term.power, term.u)
        if term.sign * S.C.mu**term.power > 0:
            return R
        return (S.neg_affine if is_affine(term.u) else S.neg)(R)

    return value


def _chain(rows: Scheme, first: Row) -> list[Row]:
    """The rows that apply μτ̄ again and again, from this one on."""
    following = {row.A.u: row for row in rows if row.B is None}
    chain = [first]
    while chain[-1].u in following:
        chain.append(following[chain[-1].u])
    return chain


def is_pair(first: Row, second: Row) -> bool:
    """Whether one P ± Q serves both: but for signs they add the same points, and the first is affine."""
    if first.B is None or second.B is None or first.A.u != 1:
        return False
    return first.A[1:] == second.A[1:] and first.B[1:] == second.B[1:]


def _special_sums(S: System, rows: Scheme, P: Coordinates) -> Table:
    """Trost and Xu's scheme begins with P + μτP, P − μτP and P − τ²P, but for their signs and their order."""
    places = {
        (Term(sign, 0, 1), Term(sign * other, power, 1)): i
        for sign in (1, -1)
        for i, (other, power) in enumerate(((1, 1), (-1, 1), (-1, 2)))
    }
    first = [(u, A.sign, places[A, B]) for u, A, B in rows[:3] if B and (A, B) in places]
    if len(first) < 3 or not (R := S.trost_xu(P)):
        return {}
    return {u: R[i] if sign > 0 else S.neg(R[i]) for u, sign, i in first}


def projective(S: System, rows: Scheme, P: Coordinates, *, pm: bool = True) -> Table:
    """With no inversion. P is affine and stays so; `pm` allows the (P ± Q)-operation."""
    Q = {1: P} | _special_sums(S, rows, P)
    value = _terms(S, Q, lambda u: u == 1)
    for row, following in zip(rows, (*rows[1:], None), strict=False):
        u, A, B = row
        if u in Q:
            continue
        if B is None:
            chain = _chain(rows, row)
            points = S.mu_tau_bar_chain(Q[A.u], [link.A.sign for link in chain], normalised=A.u == 1)
            Q.update(zip((link.u for link in chain), points, strict=True))
        elif pm and following and is_pair(row, following):
            plus = Term(S.C.mu**B.power, B.power, B.u)  # ±B, whichever needs no negation
            total, difference = (S.add_sub_affine if B.u == 1 else S.add_sub)(value(A), value(plus))
            Q[u], other = (total, difference) if B.sign == plus.sign else (difference, total)
            Q[following.u] = other if following.A == A else S.neg(other)
        elif A.u != 1:
            Q[u] = S.add(value(A), value(B))
        else:
            Q[u] = (S.add_affine if B.u == 1 else S.add_mixed)(value(B), value(A))
    return dict(sorted(Q.items()))


def normalised(S: System, Q: Table) -> Table:
    """With one inversion."""
    return dict(zip(Q, S.normalise_all(list(Q.values())), strict=True))


def _as_sum(row: Row) -> tuple[int, Term, Term]:
    """μτ̄A = A − μτA."""
    u, A, B = row
    return u, A, B or Term(-A.sign, 1, A.u)


def direct(S: System, rows: Scheme, P: Coordinates) -> Table:
    """By affine additions (Aranha et al., section 3.4). The rows whose operands are ready share an inversion.

    S is López–Dahab, whose normalised points are affine ones.
    """
    Q = {1: P}
    value = _terms(S, Q, lambda u: True)
    sums = [_as_sum(row) for row in rows]
    while ready := [(u, value(A), value(B)) for u, A, B in sums if u not in Q and A.u in Q and B.u in Q]:
        chords = [(u, A, B) for u, A, B in ready if A[2] and B[2] and A[0] != B[0]]
        inverses = invert_all([A[0] + B[0] for _, A, B in chords])
        for (u, A, B), inverse in zip(chords, inverses, strict=True):
            Q[u] = affine.add_inverted(S.C, A, B, inverse)
        Q.update({u: S.normalise(S.add_affine(A, B)) for u, A, B in ready if u not in Q})
    return dict(sorted(Q.items()))


def build(S: System, rows: Scheme, P: Coordinates, table: str, *, pm: bool = True) -> Table:
    """The table in one of its three forms: `projective`, `affine` (normalised afterwards) or `direct`."""
    if table == "direct":
        return direct(S, rows, P)
    Q = projective(S, rows, P, pm=pm)
    return Q if table == "projective" else normalised(S, Q)
