"""Points as multiples of a few base points, and the elements that are their coordinates.

On the subgroup, s = μτ acts as a root λ of s² − s + 2 modulo n, so two multiples are equal if their
multipliers are congruent. A multiple is not infinity if its multiplier is odd and has a norm below n.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeAlias

from taucheck.proofs.scalars.claims import Unproved
from taucheck.proofs.scalars.ring import Element, delta
from taucheck.proofs.whole.elements import ONE, ZERO, Elements, Polynomial, Unit, variable
from taucheck.proofs.whole.integers import Integer
from taucheck.spec import polynomials
from taucheck.spec.parameters import Curve

Vector: TypeAlias = dict[Hashable, int]
"""A multiple modulo n, by base point and monomial."""


@dataclass(frozen=True)
class Multiplier:
    """x + y·s"""

    x: Integer
    y: Integer

    @staticmethod
    def of(x: Integer | int, y: Integer | int = 0) -> "Multiplier":
        return Multiplier(Integer(Integer.of(x).terms), Integer(Integer.of(y).terms))

    def __add__(self, other: "Multiplier") -> "Multiplier":
        return Multiplier.of(self.x + other.x, self.y + other.y)

    def __mul__(self, other: "Multiplier") -> "Multiplier":
        if not isinstance(other, Multiplier):
            return NotImplemented
        both = self.y * other.y
        return Multiplier.of(self.x * other.x - both * 2, self.x * other.y + self.y * other.x + both)

    def over(self, divisor: int) -> "Multiplier":
        x, y = (Integer({m: c // divisor for m, c in part.terms.items()}) for part in (self.x, self.y))
        return Multiplier(x, y)

    def is_short(self, n: int) -> bool:
        """Whether, but for factors 2 and s, it is odd and has a norm below n. It is then no multiple of n."""
        r = self
        while (r.x.terms or r.y.terms) and r.x.divisible(2):
            common = min(c & -c for part in (r.x, r.y) for c in map(int, part.terms.values()))
            r = r.over(common) if common > 1 else (r * Multiplier.of(1, -1)).over(2)  # 2 = s(1 − s)
        x, y = (max(map(abs, part.interval)) for part in (r.x, r.y))
        size = x * x + x * y + 2 * y * y if y else x
        return (r.x - 1).divisible(2) and size < n


@dataclass(frozen=True)
class Point:
    """A sum of multiples of base points."""

    parts: frozenset[tuple[Hashable, Multiplier]] = frozenset()

    def __add__(self, other: "Point") -> "Point":
        parts = dict(self.parts)
        for base, multiplier in other.parts:
            parts[base] = parts[base] + multiplier if base in parts else multiplier
        return Point(frozenset((b, k) for b, k in parts.items() if k.x.terms or k.y.terms))

    def __rmul__(self, k: Multiplier | Integer | int) -> "Point":
        factor = k if isinstance(k, Multiplier) else Multiplier.of(k)
        return Point() + Point(frozenset((base, factor * own) for base, own in self.parts))

    def __sub__(self, other: "Point") -> "Point":
        return self + -1 * other


def base_point(name: Hashable) -> Point:
    return Point(frozenset([(name, Multiplier.of(1))]))


GENERATOR = base_point("G")


@dataclass(frozen=True)
class Stray:
    """Names a base point that need not be in the subgroup."""

    x: Polynomial


@cache
def _roots(curve: Curve) -> list[int]:
    """b, its square root and its fourth root."""
    return [polynomials.frobenius(curve.b, curve.field.m - k, curve.field.modulus) for k in range(3)]


@cache
def tau_power(mu: int, exponent: int) -> Multiplier:
    power = Element(0, mu) ** exponent
    return Multiplier.of(power.x, power.y)


def _reduced(vector: Vector, basis: Sequence[Vector], n: int) -> Vector:
    """What is left after elimination by vectors whose first entries are 1, and not in those after them."""
    for row in basis:
        if factor := vector.get(next(iter(row))):
            vector = {k: c for k in vector | row if (c := (vector.get(k, 0) - factor * row.get(k, 0)) % n)}
    return vector


def _monic(vector: Vector, n: int) -> Vector:
    first = min(vector, key=hash)
    scale = pow(vector[first], -1, n)
    return {k: vector[k] * scale % n for k in (first, *vector)}


class Points:
    def __init__(self, elements: Elements, curve: Curve):
        self.elements, self.bits, self.curve = elements, elements.bits, curve
        self.relations: list[Integer] = []
        """These are multiples of n, since the digits in them are those of a recoding."""
        self._by_abscissa: dict[Hashable, tuple[Point, Polynomial]] = {}
        """For the variable x of a finite point, the point and its λ."""
        self._by_ratio: dict[tuple[Polynomial, Polynomial], Point] = {}
        self._named: dict[Hashable, tuple[Polynomial, Polynomial]] = {}
        self._count = 0
        self.c = ONE if curve.b == 1 else variable(Unit("c"))
        """The fourth root of b."""
        for k, root in enumerate(_roots(curve)):
            elements.constants.setdefault(root, self.c ** (4 >> k))
        self.a, self.b = elements.known(curve.a), elements.known(curve.b)
        self.generator = x, y = elements.known(curve.gx), elements.known(curve.gy)
        elements.constants.setdefault(curve.gx ^ curve.gy, x + y)  # the ordinate of −G

    @cached_property
    def eigenvalue(self) -> int:
        """Z[s]/δ maps onto Z/n."""
        d = delta(self.curve.field.m, self.curve.mu)
        if not self.curve.koblitz or d.y % self.curve.n == 0:
            raise Unproved("it uses the Frobenius map, whose action on this curve's subgroup is not known")
        return -d.x * pow(d.y, -1, self.curve.n) % self.curve.n

    def residue(self, k: Multiplier) -> Integer:
        return (k.x + k.y * self.eigenvalue if k.y.terms else k.x).modulo(self.curve.n)

    def _vector(self, P: Point) -> Vector:
        return {(base, m): int(c) for base, k in P.parts for m, c in self.residue(k).terms.items()}

    def _is_zero(self, P: Point) -> bool:
        """Whether that follows from the recodings and from what this path has decided."""
        if any(isinstance(base, Stray) for base, _ in P.parts):
            return False
        if not (vector := self._vector(P)):
            return True
        zeros = [self._vector(r * base_point(base)) for base, _ in P.parts for r in self.relations]
        for question, answer in self.bits.path.answers.items():
            if answer and isinstance(question, tuple) and question[0] == "infinite":
                zeros.append(dict(question[1]))
        basis: list[Vector] = []
        for zero in zeros:
            if rest := _reduced(zero, basis, self.curve.n):
                basis.append(_monic(rest, self.curve.n))
        return not _reduced(vector, basis, self.curve.n)

    def same(self, P: Point, Q: Point) -> bool:
        return P == Q or self._is_zero(P - Q)

    def is_infinite(self, P: Point) -> bool:
        n = self.curve.n
        if any(isinstance(base, Stray) for base, _ in P.parts):
            return bool(self.bits.choose(("a stray multiple is infinite", P)))
        for _, k in P.parts if len(P.parts) == 1 else ():
            if k.is_short(n) or (not k.y.terms and k.x.within(1, n)):
                return False
            if self.residue(k).constant is not None:
                return self.residue(k).constant == 0
        if self._is_zero(P):
            return True
        return bool(self.bits.choose(("infinite", frozenset(_monic(self._vector(P), n).items()))))

    def _variable(self, what: str) -> Polynomial:
        self._count += 1
        return variable(Unit((what, self._count)))

    def x_lambda(self, P: Point) -> tuple[Polynomial, Polynomial]:
        """For a finite point of the subgroup, whose x is not 0."""
        self._count += 1
        x, lam = Unit(("x", self._count)), variable(("λ", self._count))
        self._by_abscissa[x] = P, lam
        return variable(x), lam

    def xy(self, P: Point) -> tuple[Polynomial, Polynomial]:
        """Equal multiples get the same variables."""
        if (key := frozenset(self._vector(P).items())) not in self._named:
            x, lam = self.x_lambda(P)
            self._named[key] = x, x * (x + lam)
        return self._named[key]

    def projective(self, P: Point) -> tuple[Polynomial, ...]:
        z = self._variable("z")
        if self.is_infinite(P):
            return z, z, ZERO
        x, lam = self.x_lambda(P)
        return x * z, lam * z, z

    def xs(self, P: Point) -> tuple[Polynomial, ...]:
        """(X, S, Z) of a finite point. S is XL."""
        z, (x, lam) = self._variable("z"), self.x_lambda(P)
        return x * z, x * lam * z * z, z

    def entry(self, P: Point) -> tuple[Polynomial, Polynomial]:
        """A finite point as a table holds it: (Z, S) on a Koblitz curve, and else (x, λ)."""
        x, lam = self.x_lambda(P)
        return (x**-1, lam * x**-1) if self.curve.koblitz else (x, lam)

    def abscissa(self, P: Point) -> tuple[Polynomial, ...]:
        """(X : Z). Whether Z is 0 is decided only if something asks."""
        self._count += 1
        X, Z = variable(("X", self._count)), variable(name := ("Z", self._count))
        self._by_ratio[X, Z] = P
        self.elements.vanishes[name] = lambda: self.is_infinite(P)
        return X, Z

    def of_x_lambda(self, x: Polynomial, lam: Polynomial) -> Point | None:
        """The point with these coordinates, if it was made here, or is such a one negated or under τ^k."""
        name, exponent = x.power or (None, 0)
        if name not in self._by_abscissa or exponent.bit_count() != 1 or exponent < 0:
            y = x * (x + lam)
            opposite = self.member(x, x + y)
            return self.member(x, y) or (opposite and -1 * opposite)
        P, own = self._by_abscissa[name]
        if (change := lam + own**exponent) not in (ZERO, ONE) or (exponent > 1 and not self.curve.koblitz):
            return None
        if exponent > 1:
            P = tau_power(self.curve.mu, exponent.bit_length() - 1) * P
        return -1 * P if change == ONE else P

    def member(self, x: Polynomial, y: Polynomial) -> Point | None:
        """The generator, or a caller's point that has passed the test for the subgroup on this path."""
        if (x, y) == self.generator:
            return GENERATOR
        return base_point((x, y)) if self.bits.path.answers.get(("member", x, y)) else None

    def of_projective(self, X: Polynomial, L: Polynomial, Z: Polynomial) -> Point | None:
        """For a finite point."""
        if len(Z.terms) != 1 or not all(isinstance(name, Unit) for term in Z.terms for name, _ in term):
            return None
        return self.of_x_lambda(X * Z**-1, L * Z**-1)

    def of_xs(self, X: Polynomial, S: Polynomial, Z: Polynomial) -> Point | None:
        return self.of_projective(X * X, S, X * Z)

    def of_entry(self, first: Polynomial, second: Polynomial) -> Point | None:
        return self.of_xs(ONE, second, first) if self.curve.koblitz else self.of_x_lambda(first, second)

    def of_xy(self, x: Polynomial, y: Polynomial) -> Point | None:
        return self.member(x, y) or self.of_projective(x * x, x * x + y, x)

    def of_x(self, x: Polynomial) -> Point:
        """One of the two points with this abscissa, on the curve or its twist."""
        name, exponent = x.power or (None, 0)
        if x == self.generator[0]:
            return GENERATOR
        return (
            self._by_abscissa[name][0]
            if name in self._by_abscissa and exponent == 1
            else base_point(Stray(x))
        )

    def of_abscissas(self, pairs: Iterable[Sequence[Polynomial]], x: Polynomial) -> list[Point | None]:
        """Each (X : Z), where (x : 1) is taken for `of_x(x)`."""
        starts = {(ONE, ZERO): Point(), (x, ONE): self.of_x(x)}
        return [self._by_ratio.get((X, Z), starts.get((X, Z))) for X, Z in pairs]

    def is_on_curve(self, x: Polynomial, y: Polynomial) -> bool:
        return self.elements.is_zero(y * y + x * y + x * x * (x + self.a) + self.b)
