"""The catalogue's fields and curves as Sage objects.

>>> C = curve("K-283")
>>> C.in_subgroup(C.G), C.in_subgroup(C.G + C.T)
(True, False)
"""

from functools import cache, cached_property, lru_cache
from typing import TypeAlias

from taucheck.model.runtime import GF, ZZ, Element, EllipticCurve, Point, PolynomialRing
from taucheck.spec import parameters
from taucheck.spec.registry import BUILT_IN


class Refused(Exception):
    """The input is outside the operation's contract."""


class Field:
    """GF(2^m) in the polynomial basis 1, z, …, z^(m−1). Bit i of an integer is the coefficient of z^i."""

    def __init__(self, params: parameters.Field) -> None:
        self.params = params
        self.m = params.m
        self.R = PolynomialRing(GF(2), "z")
        self.f = self.polynomial(params.modulus)
        # Sage's default modulus differs between distributions, so it is always given.
        self.K = GF(2**self.m, "z", modulus=self.f)
        self.z = self.K.gen()
        self.zero = self.K.zero()
        self.one = self.K.one()

    def __repr__(self) -> str:
        return f"{self.params.name}: GF(2)[z]/({self.f})"

    @property
    def field(self) -> "Field":
        return self

    def polynomial(self, bits: int) -> Element:
        coefficients = list(self.R.base_ring())  # converting each bit by itself is the slow part
        return self.R([coefficients[bit] for bit in ZZ(bits).bits()])

    def element(self, bits: int) -> Element:
        """Not `K(bits)`, which is `bits` mod 2."""
        if bits >> self.m:
            raise Refused(f"an element has bit {self.m} or higher set")
        return self.K.from_integer(bits)

    def integer(self, a: Element) -> int:
        return int(a.to_integer())

    def trace(self, a: Element) -> int:
        return int(a.trace())

    @cached_property
    def trace_one(self) -> Element:
        """The first power of z that has trace 1: for odd m, 1 itself."""
        return next(self.z**i for i in range(self.m) if self.trace(self.z**i))

    def solve(self, c: Element) -> Element:
        """A root of x² + x = c, for Tr(c) = 0. The other is x + 1.

        With Tr(δ) = 1, one is the sum of (c + c² + … + c^(2^(i−1)))·δ^(2^i) over 0 < i < m.
        """
        if self.m % 2:
            return self.halftrace(c)
        x, partial_trace, delta = self.zero, self.zero, self.trace_one
        for _ in range(1, self.m):
            partial_trace, delta = partial_trace * partial_trace + c, delta * delta
            x += partial_trace * delta
        return x

    def halftrace(self, a: Element) -> Element:
        """For odd m."""
        total = a
        for _ in range((self.m - 1) // 2):
            a = a * a
            a = a * a
            total += a
        return total


class Curve:
    """y² + xy = x³ + ax² + b, with G of prime order n, the cofactor h, infinity O, and T of order 2."""

    def __init__(self, params: parameters.Curve) -> None:
        self.params = params
        self.field = F = _field(params.field)
        self.m, self.n, self.h, self.mu = F.m, params.n, params.h, params.mu
        self.a, self.b = F.element(params.a), F.element(params.b)
        self.E = EllipticCurve(F.K, [1, self.a, 0, 0, self.b])
        self.O = self.E(0)
        self.G = self.point(F.element(params.gx), F.element(params.gy))

    def __repr__(self) -> str:
        return f"{self.params.name} over {self.field}"

    @cached_property
    def T(self) -> Point:
        return self.point(self.field.zero, self.b.sqrt())

    def point(self, x: Element, y: Element) -> Point:
        if y * y + x * y != (x + self.a) * x * x + self.b:
            raise Refused("the point is not on the curve")
        return self.E.point([x, y, self.field.one], check=False)  # Sage's own check is 100 times slower

    def lift(self, x: Element, bit: int = 0) -> Point:
        """The point with abscissa x for which y/x has this low bit (SEC 1, section 2.3.4)."""
        F = self.field
        if x == 0:
            return self.T
        c = x + self.a + self.b / (x * x)
        if F.trace(c):
            raise Refused("no point of the curve has this abscissa")
        root = F.solve(c)
        return self.point(x, x * (root if F.integer(root) % 2 == bit else root + 1))

    def in_subgroup(self, P: Point) -> bool:
        """By the definition: nP = O."""
        return bool(self.multiply(self.n, P) == self.O)

    def multiply(self, k: int, P: Point) -> Point:
        """kP by Sage's group law. Recent products are remembered: many variants get the same question."""
        return _multiply(self, k, P)


Domain: TypeAlias = Field | Curve


@lru_cache(maxsize=64)
def _doublings(_: Curve, P: Point) -> list[Point]:
    """P, 2P, 4P, …, as far as they have been needed."""
    return [P]


@lru_cache(maxsize=1024)
def _multiply(C: Curve, k: int, P: Point) -> Point:
    """Σ d·(the sum of 16^i·P over the places i where k has the hexadecimal digit d), after Yao (1976).

    Unlike Sage's `k * P`, products of one point share its doublings.
    """
    if k < 0:
        return -_multiply(C, -k, P)
    digits, doublings = list(map(int, ZZ(k).digits(16))), _doublings(C, P)
    while len(doublings) <= 4 * (len(digits) - 1):
        doublings.append(doublings[-1] + doublings[-1])
    product = at_least = C.O
    for d in range(max(digits, default=0), 0, -1):
        at_least = sum((doublings[4 * i] for i, digit in enumerate(digits) if digit == d), at_least)
        product += at_least
    return product


_field = cache(Field)
_curve = cache(Curve)


def field(which: str | parameters.Domain) -> Field:
    """The field of that name, or of that curve."""
    return _field((BUILT_IN.find(which) if isinstance(which, str) else which).field)


def curve(which: str | parameters.Curve) -> Curve:
    return _curve(BUILT_IN.curve(which) if isinstance(which, str) else which)
