"""The main loops, in any coordinate system. Digits are least significant first."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TypeAlias

from taucheck.model.coordinates.formulas import Coordinates
from taucheck.model.coordinates.systems import System
from taucheck.model.multiply.halving import Halvable, Halving

Table: TypeAlias = dict[int, Coordinates]
"""The normalised point that each positive digit stands for."""
Term: TypeAlias = tuple[Sequence[int], Table]
"""The digits of a scalar, with the table of the point that it multiplies."""


def odd_multiples(S: System, P: Coordinates, w: int) -> Table:
    """iP for i = 1, 3, …, 2^(w−1) − 1."""
    indices = range(1, 2 ** (w - 1), 2)
    points = [P]
    if w > 2:
        twice = S.double(P)
        points.append(S.add_mixed(twice, P))
        while len(points) < len(indices):
            points.append(S.add(points[-1], twice))
    return dict(zip(indices, S.normalise_all(points), strict=True))


def _signed(S: System, P: Coordinates, digit: int) -> Coordinates:
    return P if digit > 0 else S.neg_affine(P)


def _columns(S: System, terms: Sequence[Term]) -> list[list[Coordinates]]:
    """For each position, the points that its digits stand for."""
    return [
        [
            _signed(S, table[abs(digit)], digit)
            for digit, (_, table) in zip(column, terms, strict=True)
            if digit
        ]
        for column in zip_longest(*(digits for digits, _ in terms), fillvalue=0)
    ]


def double_and_add(S: System, *terms: Term) -> Coordinates:
    """The sum of all kᵢ·2^i·P. Fong et al. (2003), Algorithm 4.12; with two terms, their interleaving."""
    Q = S.infinity
    for column in reversed(_columns(S, terms)):
        Q = S.double(Q)
        for P in column:
            Q = S.add_mixed(Q, P)
    return Q


def halve_and_add_ltr(S: System, *terms: Term) -> Coordinates:
    """The sum of all kᵢ·2^(i−t)·P, for digits 0 … t. Fong et al. (2003), Algorithm 4.15.

    It is the accumulator that is halved, so S keeps every point normalised.
    """
    H = Halving(S)
    Q: Halvable = S.infinity
    for column in _columns(S, terms):
        Q = H.halve(Q)
        for P in column:
            Q = S.add_mixed(H.normalised(Q), P)
    return H.normalised(Q)


def knuth_sum(S: System, Q: Table) -> Coordinates:
    """Σ i·Qᵢ over odd i: after Qᵢ ← Qᵢ + Qᵢ₊₂ from the top down, it is Q₁ + 2(Q₃ + Q₅ + …)."""
    Q = dict(Q)
    total = S.infinity
    for i in range(max(Q) - 2, 0, -2):
        total = S.add(total, Q[i + 2])
        Q[i] = S.add(Q[i], Q[i + 2])
    return S.add(Q[1], S.double(total))


def halve_and_add_rtl(S: System, digits: Sequence[int], point: Coordinates, w: int) -> Coordinates:
    """The sum of all kᵢ·2^(i−t)·P, for digits 0 … t. Fong et al. (2003), Algorithm 4.14.

    It is P that is halved, so the accumulators Qᵢ may be projective.
    """
    H = Halving(S)
    P: Halvable = point
    Q = dict.fromkeys(range(1, 2 ** (w - 1), 2), S.infinity)
    for i in reversed(range(len(digits))):
        if k := digits[i]:
            Q[abs(k)] = S.add_mixed(Q[abs(k)], _signed(S, H.normalised(P), k))
        if i:
            P = H.halve(P)
    return knuth_sum(S, Q)
