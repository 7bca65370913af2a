"""The catalogue's operations on points, by way of a coordinate system."""

from collections.abc import Sequence

from taucheck.model.coordinates.formulas import Coordinates
from taucheck.model.coordinates.lift import lift, project
from taucheck.model.coordinates.raw import enter, mu_tau_bar
from taucheck.model.coordinates.systems import System
from taucheck.model.runtime import Element, Point
from taucheck.model.structures import Curve

CHAIN_SIGNS = (-1, 1, 1, -1)
"""Four steps reach each of equations 7 to 10 of Yu and Xu, and both signs."""


def neg(C: Curve, P: Point, system: str) -> Point:
    S = System(system, C)
    return S.to_point(S.neg_affine(S.from_point(P)))


def double(C: Curve, P: Point, system: str) -> Point:
    S = System(system, C)
    return S.to_point(S.double(S.from_point(P)))


def frobenius(C: Curve, P: Point, system: str) -> Point:
    S = System(system, C)
    return S.to_point(S.frobenius_affine(S.from_point(P)))


def add(C: Curve, P: Point, Q: Point, system: str) -> Point:
    S = System(system, C)
    return S.to_point(S.add_affine(S.from_point(P), S.from_point(Q)))


def add_sub_by_definition(C: Curve, P: Point, Q: Point) -> tuple[Point, ...]:
    return P + Q, P - Q


def add_sub(C: Curve, P: Point, Q: Point, system: str) -> tuple[Point, ...]:
    S = System(system, C)
    return tuple(map(S.to_point, S.add_sub_affine(S.from_point(P), S.from_point(Q))))


def chain_by_definition(C: Curve, P: Point) -> list[Point]:
    chain = [P]
    for sign in CHAIN_SIGNS:
        chain.append(mu_tau_bar(C, chain[-1] if sign > 0 else -chain[-1]))
    return chain[1:]


def chain(C: Curve, P: Point, system: str, start: str) -> list[Point]:
    S = System(system, C)
    found = S.mu_tau_bar_chain(S.from_point(P), CHAIN_SIGNS, normalised=start == "affine")
    return [S.to_point(R) for R in found]


def _triples(elements: Sequence[Element]) -> list[Coordinates]:
    return [tuple(elements[i : i + 3]) for i in range(0, len(elements), 3)]


def normalise_by_definition(C: Curve, elements: Sequence[Element]) -> list[Point]:
    return [project("ld", C, raw) for raw in _triples(elements)]


def normalise(C: Curve, elements: Sequence[Element], system: str) -> list[Point]:
    """Each point enters the system with the denominator that it came with."""
    S, kind = System(system, C), "ld" if system == "kim_kim" else system
    lifted = [lift(kind, C, project("ld", C, raw), raw[2] or raw[0]) for raw in _triples(elements)]
    return [S.to_point(P) for P in S.normalise_all([enter(S, raw) for raw in lifted if raw])]
