"""The kinds of points, and what the formulas do to them.

The formulas' own proofs give the rules here. A point of the subgroup is never T, the point of order 2, so of
their exceptions only infinity and equal points remain.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from taucheck.proofs.machine.words import Value
from taucheck.proofs.whole.elements import ZERO, Polynomial
from taucheck.proofs.whole.kinds import Array, Bit, Element, Kind, View, element, padded
from taucheck.proofs.whole.paths import Words, need
from taucheck.proofs.whole.points import Point, base_point
from taucheck.proofs.whole.run import Run

Coordinates: TypeAlias = Sequence[Polynomial]
Affine: TypeAlias = tuple[Polynomial, Polynomial] | None
"""None is infinity."""


def anything(run: Run, count: int) -> Coordinates:
    return [run.elements.any() for _ in range(count)]


def finite(P: Point | None) -> Point:
    need(P is not None, "some coordinates need not be those of a finite point of the subgroup")
    assert P is not None
    return P


def total(run: Run, P: Point | None, Q: Point | None) -> Coordinates:
    """What `lambda_add` gives."""
    if P is None or Q is None:
        return anything(run, 3)
    return (ZERO,) * 3 if run.points.is_infinite(P - Q) else run.points.projective(P + Q)


def twice(run: Run, P: Coordinates, a: Polynomial) -> Coordinates:
    """What `lambda_double` gives."""
    point = run.points.of_projective(*P)
    return anything(run, 3) if point is None or a != run.points.a else run.points.projective(2 * point)


def affine(run: Run, P: Point) -> Affine:
    return None if run.points.is_infinite(P) else run.points.xy(P)


def is_member(run: Run, P: Affine) -> bool:
    """Whether a point of the curve is in the subgroup."""
    return P is None or run.points.of_xy(*P) is not None or bool(run.bits.choose(("member", *P)))


@dataclass(frozen=True)
class Lanes(Kind):
    """A backend's own layout: for each lane, so many loose elements. The lanes alternate by 128 bits."""

    lanes: int
    count: int
    length: int
    """An element's words, with any that fills its last vector."""
    vectors: bool

    @property
    def size(self) -> int:
        return 8 * self.lanes * self.count * self.length

    @property
    def alignment(self) -> int:
        return 16 * self.lanes if self.vectors else 8

    def _places(self, lane: int, i: int) -> list[int]:
        first = i * self.lanes * self.length + 2 * lane
        return [first + j // 2 * 2 * self.lanes + j % 2 for j in range(self.length)]

    def any(self, run: Run) -> list[Coordinates]:
        return [anything(run, self.count) for _ in range(self.lanes)]

    def words(self, run: Run, value: Sequence[Coordinates]) -> list[Value]:
        words: dict[int, Value] = {}
        for lane, elements in enumerate(value):
            for i, each in enumerate(elements):
                own = padded(run, run.elements.words(each, loose=True), self.length)
                words |= zip(self._places(lane, i), own, strict=True)
        return [words[i] for i in range(len(words))]

    def value(self, run: Run, words: Words) -> list[Coordinates]:
        def read(lane: int, i: int) -> Any:
            return run.elements.read([words[j] for j in self._places(lane, i)[: run.N]])

        return [[read(lane, i) for i in range(self.count)] for lane in range(self.lanes)]

    def same(self, run: Run, got: Any, wanted: Any) -> bool:
        pairs = (pair for lane in zip(got, wanted, strict=True) for pair in zip(*lane, strict=True))
        return all(run.elements.same(*pair) for pair in pairs)


def lanes(run: Run, count: int, *, one: bool = False) -> Lanes:
    backend = run.library.backend
    vectors = bool(backend.features)
    return Lanes(1 if one else backend.lanes, count, run.N + run.N % 2 if vectors else run.N, vectors)


@dataclass(frozen=True)
class Constant(View):
    """An element that must be the curve's `a` or `c`."""

    name: str

    def any(self, run: Run) -> Any:
        return getattr(run.points, self.name)

    def to(self, run: Run, value: Any) -> Any:
        return value

    def of(self, run: Run, inner: Any) -> Any:
        need(inner == self.any(run), f"an element need not be the curve's {self.name}")
        return inner


@dataclass(frozen=True)
class Flagged(Kind):
    """A `bec_affine`, as its coordinates."""

    element: Element

    @property
    def size(self) -> int:
        return 2 * self.element.size + 8

    def any(self, run: Run) -> Affine:
        return None if Bit().any(run) else (run.elements.any(), run.elements.any())

    def words(self, run: Run, value: Affine) -> list[Value]:
        return Array(self.element, 2).words(run, value or (ZERO, ZERO)) + Bit().words(run, int(not value))

    def value(self, run: Run, words: Words) -> Affine:
        x, y = Array(self.element, 2).value(run, words[:-1])
        if not Bit().value(run, words[-1:]):
            return x, y
        need(run.elements.is_zero(x) and run.elements.is_zero(y), "infinity need not have x = y = 0")
        return None

    def same(self, run: Run, got: Affine, wanted: Affine) -> bool:
        if got is None or wanted is None:
            return got is wanted
        return Array(self.element, 2).same(run, got, wanted)


def flagged(run: Run) -> Flagged:
    return Flagged(element(run))


class _Multiple(View):
    """A point of the subgroup."""

    def any(self, run: Run) -> Point:
        return base_point(run.bits.fresh("a point"))

    def same(self, run: Run, got: Point, wanted: Point) -> bool:
        return run.points.same(got, wanted)


class _Finite(_Multiple):
    def to(self, run: Run, value: Point) -> Coordinates:
        return run.points.xy(value)

    def of(self, run: Run, inner: Coordinates) -> Point:
        return finite(run.points.of_xy(*inner))


class _Affine(_Multiple):
    def any(self, run: Run) -> Point:
        return Point() if Bit().any(run) else super().any(run)

    def to(self, run: Run, value: Point) -> Affine:
        return affine(run, value)

    def of(self, run: Run, inner: Affine) -> Point:
        return Point() if inner is None else finite(run.points.of_xy(*inner))


class _Lambda(_Multiple):
    def to(self, run: Run, value: Point) -> Coordinates:
        X, L, Z = run.points.projective(value)
        return (*anything(run, 2), Z) if Z == ZERO else (X, L, Z)

    def of(self, run: Run, inner: Coordinates) -> Point:
        return Point() if inner[2] == ZERO else finite(run.points.of_projective(*inner))


def finite_point(run: Run) -> Kind:
    """{x, y}"""
    return _Finite(Array(element(run), 2))


def affine_point(run: Run) -> Kind:
    """A `bec_affine` of the subgroup."""
    return _Affine(flagged(run))


def lambda_point(run: Run) -> Kind:
    """A `bec_lambda`."""
    return _Lambda(Array(element(run), 3))
