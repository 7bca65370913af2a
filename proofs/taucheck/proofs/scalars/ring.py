"""Z[s] with s² = s − 2, which is Z[τ] for s = μτ, and upper bounds on its absolute values."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import floor, isqrt


@dataclass(frozen=True)
class Element:
    """x + y·s."""

    x: int
    y: int

    def __add__(self, other: "Element") -> "Element":
        return Element(self.x + other.x, self.y + other.y)

    def __neg__(self) -> "Element":
        return Element(-self.x, -self.y)

    def __sub__(self, other: "Element") -> "Element":
        return self + -other

    def __mul__(self, other: "Element") -> "Element":
        return Element(
            self.x * other.x - 2 * self.y * other.y, self.x * other.y + self.y * (other.x + other.y)
        )

    def __pow__(self, exponent: int) -> "Element":
        power = ONE
        for _ in range(exponent):
            power *= self
        return power

    def __str__(self) -> str:
        return f"{self.x}{self.y:+}s"

    @property
    def norm(self) -> int:
        return self.x**2 + self.x * self.y + 2 * self.y**2

    @property
    def odd(self) -> bool:
        """Not a multiple of s."""
        return self.x % 2 == 1

    def over_s(self) -> "Element":
        """For an even element."""
        return Element(self.y + self.x // 2, -self.x // 2)

    def residue(self, w: int) -> int:
        """The integer from 0 to 2^w − 1 that is congruent to it modulo s^w."""
        root = 0
        for _ in range(w):  # s = s² + 2 contracts 2-adically to the even root
            root = (root * root + 2) % 2**w
        return int((self.x + self.y * root) % 2**w)


ZERO, ONE, S = Element(0, 0), Element(1, 0), Element(0, 1)

SIGN_SHIFT = 7


@dataclass(frozen=True)
class DigitSet:
    """A digit's low bits choose an entry, and its top bit negates that."""

    entries: tuple[Element, ...]
    radix: Element

    @property
    def codes(self) -> dict[int, Element]:
        signs = (0, 1)
        return {i | s << SIGN_SHIFT: -a if s else a for i, a in enumerate(self.entries) for s in signs}


_ALPHA = (1, 0), (-3, 1), (-1, 1), (1, 1), (-3, 2), (-1, 2), (1, 2), (1, -3)
TAU = DigitSet(tuple(Element(*pair) for pair in _ALPHA), S**4)
"""The digits that tau.h states."""


def delta(m: int, mu: int) -> Element:
    """1 + τ + … + τ^(m−1)."""
    total = ZERO
    for _ in range(m):
        total = ONE + total * Element(0, mu)
    return total


def root(x: Fraction | int) -> Fraction:
    """A rational just above √x."""
    x = Fraction(x)
    return Fraction(isqrt(x.numerator * x.denominator << 128) + 1, x.denominator << 64)


def shrink(places: int) -> Fraction:
    """A rational just above |s^−places|."""
    return root(Fraction(2) ** -places)


COORDINATE = root(Fraction(8, 7))
"""No coordinate of r exceeds this times |r|."""


def odd_elements(radius: Fraction) -> Iterator[Element]:
    """All those with |r| ≤ radius."""
    reach, norm = floor(COORDINATE * radius), floor(radius**2)
    square = (Element(x, y) for x in range(-reach, reach + 1) for y in range(-reach, reach + 1))
    return (r for r in square if r.odd and r.norm <= norm)
