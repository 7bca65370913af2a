"""kG and kG + lQ, with a table for G that is built once (Fong et al. 2003, section 4.4)."""

from functools import cache

from taucheck.model.coordinates.systems import System
from taucheck.model.multiply import loops, naf
from taucheck.model.multiply.halving import require_member
from taucheck.model.multiply.variable_base import bounded
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve

# A normalised López–Dahab point is an affine one, so the tables serve both systems.


def comb_width(C: Curve, w: int) -> int:
    """The d for which w rows of d bits hold any residue modulo n."""
    return -(-C.n.bit_length() // w)


def comb_digits(k: int, w: int, d: int) -> list[int]:
    """The columns of k, written in w rows of d bits."""
    return [sum((k >> (j * d + i) & 1) << j for j in range(w)) for i in range(d)]


@cache
def comb_table(C: Curve, w: int) -> loops.Table:
    """For each column c, the sum of 2^(jd)·G over the bits j of c."""
    S = System("ld", C)
    points, row = [S.infinity], S.from_point(C.G)
    for _ in range(w):
        points += [S.add(P, row) for P in points]
        for _ in range(comb_width(C, w)):
            row = S.double(row)
    return dict(enumerate(S.normalise_all(points)))


@cache
def generator_multiples(C: Curve, w: int) -> loops.Table:
    S = System("ld", C)
    return loops.odd_multiples(S, S.from_point(C.G), w)


def comb(C: Curve, k: int, w: int) -> Point:
    S = System("ld", C)
    digits = comb_digits(k % C.n, w, comb_width(C, w))
    return S.to_point(loops.double_and_add(S, (digits, comb_table(C, w))))


def comb_halve(C: Curve, k: int, w: int) -> Point:
    """The loop divides by 2^(d−1), so the scalar is multiplied by that first."""
    S, d = System("affine", C), comb_width(C, w)
    digits = comb_digits((k << (d - 1)) % C.n, w, d)
    return S.to_point(loops.halve_and_add_ltr(S, (digits, comb_table(C, w))))


def interleave(C: Curve, k: int, l: int, Q: Point, w1: int, w2: int) -> Point:
    S = System("ld", C)
    first = naf.wnaf(bounded(C, k), w1), generator_multiples(C, w1)
    second = naf.wnaf(bounded(C, l), w2), loops.odd_multiples(S, S.from_point(Q), w2)
    return S.to_point(loops.double_and_add(S, first, second))


def interleave_halve(C: Curve, k: int, l: int, Q: Point, w1: int, w2: int) -> Point:
    require_member(C, Q)
    S, t = System("affine", C), C.n.bit_length()
    first = naf.halving_digits(k, C.n, t, w1), generator_multiples(C, w1)
    second = naf.halving_digits(l, C.n, t, w2), loops.odd_multiples(S, S.from_point(Q), w2)
    return S.to_point(loops.halve_and_add_ltr(S, first, second))
