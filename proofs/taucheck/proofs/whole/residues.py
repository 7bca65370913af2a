"""Numbers modulo the order n, each as the one polynomial of its class."""

from functools import cache

from taucheck.proofs.machine.words import Value
from taucheck.proofs.whole.integers import Integer, Integers, Unknown, unknown
from taucheck.proofs.whole.paths import Words, need
from taucheck.spec.parameters import Curve


class Residues:
    def __init__(self, integers: Integers, curve: Curve):
        self.integers, self.n, self._words = integers, curve.n, curve.field.words
        self._least = cache(self._make_least)
        self._inverse = cache(lambda _: unknown(0, curve.n - 1))

    def _make_least(self, value: Integer) -> Integer:
        return value if value.within(0, self.n) else Integer.of(Unknown(0, self.n - 1, exact=value))

    def least(self, value: Integer) -> Integer:
        """From 0 to n − 1."""
        return self._least(value.modulo(self.n))

    def words(self, value: Integer) -> list[Value]:
        return self.integers.words(self.least(value), self._words)

    def read(self, words: Words) -> Integer:
        value = self.integers.natural(words)
        need(value.within(0, self.n) or self.is_key(value), "a number that must be below n need not be")
        return value.modulo(self.n)

    def is_key(self, value: Integer) -> bool:
        """Whether 1 ≤ it < n."""
        if value.constant is not None or value.within(1, self.n):
            return value.within(1, self.n)
        return bool(self.integers.bits.choose(("from 1 to n − 1", value)))

    def product(self, a: Integer, b: Integer) -> Integer:
        return (a.modulo(self.n) * b.modulo(self.n)).modulo(self.n)

    def inverse(self, value: Integer) -> Integer:
        """0 for 0."""
        return self._inverse(value.modulo(self.n))

    def same(self, a: Integer, b: Integer) -> bool:
        return not (a - b).modulo(self.n).terms
