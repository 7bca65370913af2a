"""The digits of the table methods: bytes that each stand for an odd multiplier."""

from collections.abc import Iterable
from fractions import Fraction
from math import floor

from taucheck.proofs.machine.words import Value
from taucheck.proofs.scalars.ring import SIGN_SHIFT, DigitSet, Element
from taucheck.proofs.whole.integers import Integer, unknown
from taucheck.proofs.whole.paths import Bits, need
from taucheck.proofs.whole.points import Multiplier


def binary(width: int) -> DigitSet:
    return DigitSet(tuple(Element(x, 0) for x in range(1, 1 << width, 2)), Element(1 << width, 0))


def multiplier(r: Element) -> Multiplier:
    return Multiplier.of(r.x, r.y)


class Digits:
    def __init__(self, bits: Bits):
        self.bits = bits
        self._values: dict[Value, tuple[DigitSet, Multiplier]] = {}
        self._unknowns: list[tuple[DigitSet, Integer, Integer]] = []

    def fresh(self, of: DigitSet, value: Multiplier | None = None) -> Value:
        """Any digit, or the one that has this value."""
        if value is None:
            xs, ys = zip(*((alpha.x // 2, alpha.y) for alpha in of.codes.values()), strict=True)
            half, y = unknown(min(xs), max(xs)), unknown(min(ys), max(ys)) * int(any(ys))
            self._unknowns.append((of, half, y))
            value = Multiplier.of(half * 2 + 1, y)
        word = self.bits.fresh("a digit", len(of.entries) - 1 | 1 << SIGN_SHIFT)
        self._values[word] = of, value
        return word

    def value(self, of: DigitSet, byte: Value) -> Multiplier:
        own, value = self._values.get(self.bits.canonical(byte), (None, Multiplier.of(0)))
        need(own == of, "a byte that must be a digit need not be one")
        return value

    def total(self, of: DigitSet, digits: Iterable[Value], first: int = 0) -> Multiplier:
        """The first digit has the place `first`."""
        power, xs, ys = of.radix**first, [], []
        for digit in digits:
            term = multiplier(power) * self.value(of, digit)
            xs.append((1, term.x))
            ys.append((1, term.y))
            power *= of.radix
        return Multiplier.of(Integer.sum(xs), Integer.sum(ys))

    def reach(self, value: Integer) -> int:
        """A bound on its magnitude, from the pairs of coordinates that digits really have."""
        terms, low, high = dict(value.expanded.terms), Fraction(0), Fraction(0)
        for of, *coordinates in self._unknowns:
            u, v = (sum(terms.pop(monomial, 0) for monomial in part.terms) for part in coordinates)
            shares = [u * (alpha.x // 2) + v * alpha.y for alpha in of.codes.values()]
            low, high = low + min(shares), high + max(shares)
        least, most = Integer(terms).extremes
        return floor(max(-low - least, high + most))
