"""Arguments that reach the rare paths of the τ-adic methods.

On a full-size curve the window τNAF of a reduced scalar cannot make the accumulator meet a table entry
(spec/tau-adic.md says why). So that loop is driven there by digit strings, through `tau.evaluate`, and by
the related points of kG + lQ.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

from taucheck.model.runtime import Point
from taucheck.model.structures import Curve
from taucheck.model.tau import digits, recoding, ring
from taucheck.model.tau.contracts import MAX_S_WIDTH, MAX_SEARCH_WIDTH
from taucheck.model.tau.ring import FRACTION_BITS, Pair

_CORNERS = ((2, 3), (5, -3), (-2, 4))
"""The hexagon of the elements nearest to 0 has its corners at ±(g + hμτ)/7."""


def scalar(C: Curve, r: Pair) -> int:
    """The k below n that acts as r does."""
    return (r[0] + r[1] * ring.eigenvalue(C)) % C.n


def _corners(C: Curve) -> list[Pair]:
    """Just inside the hexagon of remainders, at its six corners, where the norm is greatest."""
    d = ring.delta(C.mu, C.m)
    sevenths = [ring.multiply(C.mu, (g, C.mu * h), d) for g, h in _CORNERS]
    return [(sign * r0 * 999 // 7000, sign * r1 * 999 // 7000) for r0, r1 in sevenths for sign in (1, -1)]


def _edges(C: Curve) -> list[int]:
    return [0, 1, C.n - 1, C.n, C.n + 1, (1 << ring.scalar_bits(C)) - 1]


@cache
def _longest(C: Curve) -> int:
    """A scalar with a nonzero digit at or past m − 1, beyond the ⌊m/s⌋ digits of the last lane."""
    return max((scalar(C, r) for r in _corners(C)), key=lambda k: len(_tnaf(C, k)))


def _tnaf(C: Curve, k: int) -> list[int]:
    return recoding.tnaf(C.mu, ring.partial_reduce(C, k))


def coordinates(C: Curve) -> Iterator[Pair]:
    """Either side of each word boundary, and the largest that must be answered."""
    top = C.m // 2 + 32
    for bits in (*range(64, top, 64), top):
        yield from product(((1 << bits) - 1, 1 - (1 << bits)), repeat=2)
        yield -1 << bits, 1 << bits


def fractions(C: Curve) -> Iterator[Pair]:
    """Around the corners of the hexagon and the midpoints of its sides, and carries across words."""
    centres = [((g << FRACTION_BITS) // 7, (h << FRACTION_BITS) // 7) for g, h in _CORNERS]
    centres += [(g << (FRACTION_BITS - 1), h << (FRACTION_BITS - 1)) for g, h in ((1, 0), (0, 1), (1, -1))]
    for (g, h), sign, (i, j) in product(centres, (1, -1), ((0, 0), (2, 0), (-2, 0), (0, 2), (0, -2))):
        yield sign * g + i, C.mu * (sign * h + j)
    yield from coordinates(C)


def s_widths(C: Curve) -> Iterator[tuple[int]]:
    return ((w,) for w in range(MAX_S_WIDTH + 2))


def search_widths(C: Curve) -> Iterator[tuple[int]]:
    return ((w,) for w in range(MAX_SEARCH_WIDTH + 2))


def recodings(C: Curve) -> Iterator[tuple[int]]:
    """The longest expansions, and remainders whose carries run through whole words."""
    ones = (1 << (C.m // 2 - 2)) - 1
    remainders = [*_corners(C), (ones, -ones), (-ones - 1, ones + 1), ring.tau_power(C.mu, C.m - 3)]
    return ((k,) for k in (*_edges(C), *(scalar(C, r) for r in remainders)))


def tables(C: Curve) -> Iterator[tuple[Point]]:
    yield from ((C.G,), (C.O,), (C.G + C.T,))


def expansions(C: Curve) -> Iterator[tuple[list[int], Point]]:
    """Since τ^m·P = P, the digits at i and m + i stand for the same multiple of τ^i·P.

    The accumulator meets an equal or an opposite entry, affine (u = 1) or not, and goes on from there.
    """
    for u, sign in product((1, 7), (1, -1)):
        yield [3, 0, sign * u] + [0] * (C.m - 1) + [u], C.G
    yield [-1] + [0] * (C.m - 1) + [1], C.G
    yield [15, -13, 11, -9, 7, -5, 3, -1] * (C.m // 8) + [1] * (C.m % 8 + 5), C.G
    yield [], C.G
    yield [5, 0, -3], C.O


def fixed(C: Curve, **_: Any) -> Iterator[tuple[int]]:
    return ((k,) for k in (*_edges(C), _longest(C)))


def wtnaf(C: Curve, **_: Any) -> Iterator[tuple[int, Point]]:
    yield from ((k, C.G) for (k,) in fixed(C))
    yield _longest(C), C.O


def regular(C: Curve, w: int, scheme: str, **_: Any) -> Iterator[tuple[int, Point]]:
    """An even ρ is recoded as ρ + δ. So 0 ends in P = −Q, and 2α_u in P = Q if its last digit is u."""
    yield from wtnaf(C)
    alpha = digits.of_scheme(C.mu, scheme, w)
    for u in (sign * u for u in alpha for sign in (1, -1)):
        k = 2 * scalar(C, digits.signed(alpha, u)) % C.n
        if recoding.regular(C.mu, ring.partial_reduce(C, k), C.m, w, alpha)[0] == u:
            yield k, C.G
            return


def double(C: Curve, **_: Any) -> Iterator[tuple[int, int, Point]]:
    """With Q = ±G, equal leading digits give P = Q or P = −Q; the lower digit goes on from there."""
    k = scalar(C, ring.tau_power(C.mu, min(C.m // 4 - 1, 20)))
    yield from ((k, (k + 1) % C.n, Q) for Q in (C.G, -C.G, C.O))
    yield from ((k, l, C.G) for k, l in ((0, 0), (C.n, 1), (1, C.n - 1), (C.n + 1, C.n + 1)))
    yield _longest(C), _longest(C), -C.G
