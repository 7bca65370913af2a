"""Scalar multiplication on Koblitz curves. Every method fills lanes and runs the one loop, `horner`."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from taucheck.model.coordinates.formulas import Coordinates
from taucheck.model.coordinates.systems import System
from taucheck.model.definitions.point import admit_subgroup
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve
from taucheck.model.tau import digits, precompute, recoding, ring, schemes
from taucheck.model.tau.contracts import EVALUATE_WIDTH
from taucheck.model.tau.precompute import Table

FIXED_SCHEME, FIXED_COORDINATES = "hmv", "ld"
"""What Aranha et al. use for kG and kG + lQ."""


class Lane(NamedTuple):
    """Stands for Σ τ^i·P[us[i]], where P[0] is infinity and P[−u] = −P[u]."""

    us: Sequence[int]
    P: Table
    affine: bool


def horner(S: System, lanes: Sequence[Lane]) -> Coordinates:
    """The sum of the lanes, which share their applications of τ."""
    Q = S.infinity
    for i in reversed(range(max(len(lane.us) for lane in lanes))):
        Q = S.frobenius(Q)
        for us, P, affine in lanes:
            if i < len(us) and (u := us[i]):
                neg, add = (S.neg_affine, S.add_mixed) if affine or abs(u) == 1 else (S.neg, S.add)
                Q = add(Q, P[u] if u > 0 else neg(P[-u]))
    return Q


def shifted_tables(S: System, P: Table, s: int) -> list[Table]:
    """P_j = τ^(jq)·P for j < s, where q = ⌊m/s⌋. Each coordinate takes one multi-squaring."""
    tables, exponent = [P], 2 ** (S.C.m // s)
    for _ in range(s - 1):
        tables.append({u: tuple(c if c == 1 else c**exponent for c in R) for u, R in tables[-1].items()})
    return tables


def fold(S: System, us: Sequence[int], tables: Sequence[Table], affine: bool) -> list[Lane]:
    """Aranha et al., Algorithm 3: lane j has the q digits from jq on, and the last has all that remain."""
    s = len(tables)
    q = S.C.m // s
    return [Lane(us[j * q : (j + 1) * q if j < s - 1 else None], tables[j], affine) for j in range(s)]


@lru_cache(maxsize=256)
def _tables(S: System, P: Point, w: int, s: int, scheme: str, table: str) -> list[Table]:
    admit_subgroup(S.C, P)  # only there does δ vanish
    return shifted_tables(S, precompute.build(S, schemes.scheme(scheme, w), S.from_point(P), table), s)


def _lanes(S: System, us: Sequence[int], P: Point, w: int, s: int, scheme: str, table: str) -> list[Lane]:
    return fold(S, us, _tables(S, P, w, s, scheme, table), table != "projective")


def _wtnaf(C: Curve, k: int, w: int, scheme: str) -> list[int]:
    return recoding.wtnaf(C.mu, ring.partial_reduce(C, k), w, digits.of_scheme(C.mu, scheme, w))


def wtnaf_in(S: System, k: int, P: Point, w: int, s: int, scheme: str, table: str) -> Point:
    return S.to_point(horner(S, _lanes(S, _wtnaf(S.C, k, w, scheme), P, w, s, scheme, table)))


def regular_in(S: System, k: int, P: Point, w: int, scheme: str, table: str) -> Point:
    """One addition after every w − 1 applications of τ, whatever k is."""
    C = S.C
    us = recoding.regular(C.mu, ring.partial_reduce(C, k), C.m, w, digits.of_scheme(C.mu, scheme, w))
    spread = [0] * ((w - 1) * (len(us) - 1) + 1)
    spread[:: w - 1] = us
    return S.to_point(horner(S, _lanes(S, spread, P, w, 1, scheme, table)))


def _generator_lanes(S: System, k: int, w: int, s: int) -> list[Lane]:
    return _lanes(S, _wtnaf(S.C, k, w, FIXED_SCHEME), S.C.G, w, s, FIXED_SCHEME, "affine")


def double_in(S: System, k: int, l: int, Q: Point, wg: int, w: int, s: int) -> Point:
    variable = _lanes(S, _wtnaf(S.C, l, w, FIXED_SCHEME), Q, w, s, FIXED_SCHEME, "direct")
    return S.to_point(horner(S, _generator_lanes(S, k, wg, s) + variable))


def evaluate_in(S: System, us: Sequence[int], P: Point, s: int, table: str) -> Point:
    return S.to_point(horner(S, _lanes(S, us, P, EVALUATE_WIDTH, s, "hmv", table)))


# The catalogue's variants


@cache
def system(C: Curve, coordinates: str) -> System:
    """In López–Dahab coordinates the mixed addition is Aranha et al.'s lazy one."""
    return System("ld_lazy" if coordinates == "ld" else coordinates, C)


def table(C: Curve, P: Point, w: int, scheme: str, coordinates: str, table: str, pm: int) -> list[Point]:
    S = system(C, coordinates)
    Q = precompute.build(S, schemes.scheme(scheme, w), S.from_point(P), table, pm=bool(pm))
    return [S.to_point(R) for R in Q.values()]


def evaluate(C: Curve, us: Sequence[int], P: Point, s: int, coordinates: str, table: str) -> Point:
    return evaluate_in(system(C, coordinates), us, P, s, table)


def wtnaf(C: Curve, k: int, P: Point, w: int, s: int, scheme: str, coordinates: str, table: str) -> Point:
    return wtnaf_in(system(C, coordinates), k, P, w, s, scheme, table)


def regular(C: Curve, k: int, P: Point, w: int, scheme: str, coordinates: str, table: str) -> Point:
    return regular_in(system(C, coordinates), k, P, w, scheme, table)


def fixed(C: Curve, k: int, w: int, s: int) -> Point:
    S = system(C, FIXED_COORDINATES)
    return S.to_point(horner(S, _generator_lanes(S, k, w, s)))


def double(C: Curve, k: int, l: int, Q: Point, wg: int, w: int, s: int) -> Point:
    return double_in(system(C, FIXED_COORDINATES), k, l, Q, wg, w, s)
