"""The group law that the formulas are held to, and the cases that cover all their inputs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from taucheck.model.runtime import Element
from taucheck.proofs.formulas.algebra import Algebra, Fraction
from taucheck.spec import parameters

Affine: TypeAlias = tuple[Element, Element] | None
"""A point (x, y), or None for infinity."""

SCALES = ("z1", "z2", "z3")
"""The variables that scale a formula's inputs."""


@dataclass(frozen=True)
class Shape:
    """The curves with these coefficients. None stands for any value, other than 0 in the case of b."""

    a: int | None
    b: int | None

    @classmethod
    def of(cls, curve: parameters.Curve) -> "Shape":
        return cls(curve.a if curve.a in (0, 1) else None, 1 if curve.b == 1 else None)

    @property
    def traits(self) -> set[str]:
        return {f"a={self.a}"} | ({"koblitz"} if self.a is not None and self.b else set())

    def __str__(self) -> str:
        return ",".join(f"{k}={'any' if v is None else v}" for k, v in (("a", self.a), ("b", self.b)))


SHAPES = tuple(Shape(a, b) for b in (1, None) for a in (0, 1, None))


class Arithmetic(Protocol):
    def is_zero(self, f: Element) -> bool: ...
    def inverse(self, f: Element) -> Element: ...
    def simplify(self, f: Element) -> Element: ...


@dataclass
class Group:
    """The curve y² + xy = x³ + ax² + b, with two points on it."""

    field: Arithmetic
    a: Element
    b: Element
    P: Affine
    Q: Affine = None

    def equation(self, x: Element, y: Element) -> Element:
        return y * y + x * y + (x + self.a) * x * x + self.b

    def neg(self, P: Affine) -> Affine:
        return P and (P[0], P[0] + P[1])

    def slope(self, P: tuple[Element, Element], Q: tuple[Element, Element]) -> Element | None:
        """Of the chord, or of the tangent if P = Q. None if that line is vertical."""
        F, (x1, y1), (x2, y2) = self.field, P, Q
        if not F.is_zero(x1 + x2):
            return (y1 + y2) * F.inverse(x1 + x2)
        return None if F.is_zero(x1 + y1 + y2) else x1 + y1 * F.inverse(x1)

    def add(self, P: Affine, Q: Affine) -> Affine:
        """The chord and tangent law (SEC 1, section 2.2.2)."""
        if P is None or Q is None:
            return P or Q
        F, (x1, y1), (x2, _) = self.field, P, Q
        if (slope := self.slope(P, Q)) is None:
            return None
        x3 = F.simplify(slope * slope + slope + x1 + x2 + self.a)
        return x3, F.simplify(slope * (x1 + x3) + x3 + y1)

    def sub(self, P: Affine, Q: Affine) -> Affine:
        return self.add(P, self.neg(Q))

    def double(self, P: Affine) -> Affine:
        return self.add(P, P)

    def tau(self, P: Affine) -> Affine:
        return P and (P[0] * P[0], P[1] * P[1])

    def one_minus_mu_tau(self, P: Affine) -> Affine:
        """P − μτP, which defines μτ̄P."""
        return self.add(P, self.tau(P) if self.field.is_zero(self.a) else self.neg(self.tau(P)))

    def one_plus_mu_tau(self, P: Affine) -> Affine:
        return self.add(P, self.neg(self.tau(P)) if self.field.is_zero(self.a) else self.tau(P))

    def mu_tau_bar(self, P: Affine) -> Affine:
        """A closed form of `one_minus_mu_tau`, which needs fewer cases. A lemma proves that they agree."""
        if P is None or self.field.is_zero(P[0]):
            return None
        F, (x, y) = self.field, P
        x3, slope = x + F.inverse(x), y * F.inverse(x)
        return F.simplify(x3), F.simplify(slope * (slope + x3 + 1) + self.a + 1)


@dataclass(frozen=True)
class Case:
    name: str
    algebra: Algebra
    group: Group
    c: Fraction
    """The fourth root of b."""


Cases: TypeAlias = Callable[[Shape], Iterator[Case]]


def _case(shape: Shape, name: str, *points: str) -> Case:
    """A point is `O`, `T`, `x=1`, `any` (finite, with x ≠ 0), or for the second `P` or `−P`."""
    F, of = Algebra(), Fraction.of
    c = of(shape.b or "c")  # b = c⁴, as every b is in the field's algebraic closure
    root = c * c
    g = Group(F, of("a" if shape.a is None else shape.a), root * root, None)
    F.assume_nonzero(*map(of, SCALES), c)
    made: list[Affine] = []
    for i, which in enumerate(points, 1):
        if which in ("any", "x=1"):
            x, y = of(f"x{i}" if which == "any" else 1), of(f"y{i}")
            F.assume_zero(g.equation(x, y), f"y{i}")
            F.assume_nonzero(x)
            made.append((x, y))
        elif which in ("P", "−P"):
            made.append(made[0] if which == "P" else g.neg(made[0]))
        else:
            made.append((of(0), root) if which == "T" else None)
    g.P, g.Q = (*made, None)[:2]
    if points == ("any", "any"):
        F.assume_nonzero(of("x1") + of("x2"))
    return Case(name, F, g, c)


def one_point(shape: Shape) -> Iterator[Case]:
    yield _case(shape, "P ≠ O, T", "any")
    yield _case(shape, "P = T", "T")
    yield _case(shape, "P = O", "O")


def one_koblitz_point(shape: Shape) -> Iterator[Case]:
    """The points with x = 1 are apart, since P and τP then have the same abscissa."""
    general, *special = one_point(shape)
    general.algebra.assume_nonzero(Fraction.of("x1") + 1)
    yield from (general, _case(shape, "x(P) = 1", "x=1"), *special)


def two_points(shape: Shape) -> Iterator[Case]:
    yield _case(shape, "P ≠ ±Q, and neither is O or T", "any", "any")
    yield _case(shape, "P = Q ≠ O, T", "any", "P")
    yield _case(shape, "P = −Q ≠ O, T", "any", "−P")
    for p in ("any", "T", "O"):
        for q in ("any", "T", "O")[p == "any" :]:
            name = ", ".join(f"{v} ≠ O, T" if w == "any" else f"{v} = {w}" for v, w in (("P", p), ("Q", q)))
            yield _case(shape, name, p, q)
