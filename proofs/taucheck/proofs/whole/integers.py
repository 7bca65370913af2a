"""Words as exact integer polynomials, in unknowns and in quotients of earlier polynomials.

A carry is a quotient, and a word that wraps is P − 2⁶⁴·⌊P/2⁶⁴⌋. So a congruence is read off the coefficients.
For a bound, each quotient is expanded to (P − r)/M with 0 ≤ r < M. The parts of one number then add up to it
again, and intervals are tight.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count
from math import ceil, floor
from typing import TypeAlias

from taucheck.proofs.machine.narrow import Narrow
from taucheck.proofs.machine.words import ONES, Op, Value, Word, may, must
from taucheck.proofs.whole.paths import Bits, Words, runs

W = 1 << 64
Rational: TypeAlias = int | Fraction
_serial = count()


@dataclass(eq=False)
class Unknown:
    """An integer."""

    low: int
    high: int
    quotient: tuple["Integer", int] | None = None
    """It is ⌊P/M⌋."""
    expansion: "Integer | None" = None
    """Its value, in unknowns that have no expansion."""
    exact: "Integer | None" = None
    """Its value, if it is the result of a division that leaves nothing."""

    def __post_init__(self) -> None:
        self.serial = next(_serial)


Monomial: TypeAlias = tuple[Unknown, ...]


class Integer:
    """A polynomial. Its coefficients are integers, except in an expansion."""

    def __init__(self, terms: Mapping[Monomial, Rational], parts: Iterable[tuple[Rational, "Integer"]] = ()):
        self.terms = {monomial: c for monomial, c in terms.items() if c}
        self._parts = tuple(parts)
        """It is this combination, of which the expansions may be known already."""

    @staticmethod
    def of(value: "Integer | Unknown | int") -> "Integer":
        if isinstance(value, Integer):
            return value
        return Integer({(): value} if isinstance(value, int) else {(value,): 1})

    @staticmethod
    def sum(parts: Iterable[tuple[Rational, "Integer"]]) -> "Integer":
        parts, terms = list(parts), dict[Monomial, Rational]()
        for factor, part in parts:
            for monomial, c in part.terms.items():
                terms[monomial] = terms.get(monomial, 0) + factor * c
        return Integer(terms, parts)

    def __add__(self, other: "Integer | int") -> "Integer":
        return Integer.sum([(1, self), (1, Integer.of(other))])

    def __sub__(self, other: "Integer | int") -> "Integer":
        return Integer.sum([(1, self), (-1, Integer.of(other))])

    def __neg__(self) -> "Integer":
        return self * -1

    def __mul__(self, other: "Integer | Rational") -> "Integer":
        if isinstance(other, int | Fraction):
            return Integer.sum([(other, self)])
        if not isinstance(other, Integer):
            return NotImplemented
        for one, two in ((self, other), (other, self)):
            if one.terms.keys() <= {()}:
                return two * one.terms.get((), 0)
        terms: dict[Monomial, Rational] = {}
        for first, c in self.terms.items():
            for second, d in other.terms.items():
                monomial = tuple(sorted(first + second, key=lambda unknown: unknown.serial))
                terms[monomial] = terms.get(monomial, 0) + c * d
        return Integer(terms)

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Integer) and self.terms == other.terms

    @property
    def constant(self) -> int | None:
        return int(self.terms.get((), 0)) if self.terms.keys() <= {()} else None

    @property
    def unknown(self) -> Unknown | None:
        """The unknown that it is, if it is one."""
        ((monomial, c),) = self.terms.items() if len(self.terms) == 1 else [((), 0)]
        return monomial[0] if len(monomial) == 1 and c == 1 else None

    @cached_property
    def expanded(self) -> "Integer":
        parts = [(factor, part.expanded) for factor, part in self._parts]
        for monomial, c in () if parts else self.terms.items():
            product = Integer.of(1)
            for unknown in monomial:
                product *= unknown.expansion or Integer.of(unknown)
            parts.append((c, product))
        return Integer(Integer.sum(parts).terms)

    @cached_property
    def interval(self) -> tuple[int, int]:
        return ceil(self.extremes[0]), floor(self.extremes[1])

    @cached_property
    def extremes(self) -> tuple[Rational, Rational]:
        """Bounds from those of its unknowns alone."""
        low: Rational = 0
        high: Rational = 0
        for monomial, c in self.terms.items():
            ends = [c]
            for unknown in monomial:
                ends = [
                    end * bound for end in (min(ends), max(ends)) for bound in (unknown.low, unknown.high)
                ]
            low, high = low + min(ends), high + max(ends)
        return low, high

    @cached_property
    def bounds(self) -> tuple[int, int]:
        (low, high), (finer_low, finer_high) = self.interval, self.expanded.interval
        return max(low, finer_low), min(high, finer_high)

    def within(self, low: int, high: int) -> bool:
        """Whether low ≤ it < high is sure."""
        if low <= self.interval[0] and self.interval[1] < high:
            return True
        return low <= self.bounds[0] and self.bounds[1] < high

    def divisible(self, modulus: int) -> bool:
        return all(c % modulus == 0 for c in self.terms.values())

    def less_multiples(self, modulus: int) -> "Integer":
        """A congruent polynomial, with bounds as narrow as dropping or shrinking coefficients makes them."""
        dropped = Integer({monomial: c for monomial, c in self.terms.items() if c % modulus})
        least = Integer({m: (c + modulus // 2) % modulus - modulus // 2 for m, c in dropped.terms.items()})
        return dropped if least == dropped else min(dropped, least, key=lambda x: max(map(abs, x.bounds)))

    def modulo(self, prime: int) -> "Integer":
        """The one form of all that are congruent to it."""
        terms: dict[Monomial, Rational] = dict(self.terms)
        while exact := [m for m in terms if len(m) == 1 and m[0].exact]:
            (unknown,) = last = max(exact, key=lambda m: m[0].serial)
            assert unknown.exact
            factor = terms.pop(last) % prime
            for monomial, c in unknown.exact.terms.items():
                share = c.numerator * pow(c.denominator, -1, prime)
                terms[monomial] = (terms.get(monomial, 0) + factor * share) % prime
        return Integer({monomial: c % prime for monomial, c in terms.items()})


def unknown(low: int, high: int) -> Integer:
    """A new one, from low to high inclusive."""
    return Integer.of(Unknown(low, high))


def exactly(value: Integer) -> Integer:
    """A new unknown for a polynomial with fractions that is known to be an integer."""
    return Integer.of(Unknown(*value.bounds, expansion=value.expanded, exact=value))


class Integers:
    """Between words and polynomials."""

    def __init__(self, bits: Bits):
        self.bits = bits
        self._narrow = Narrow(bits.g)
        self._floors: dict[Hashable, Integer] = {}
        self._of: dict[Word, Integer] = {}
        self._words: dict[tuple[Integer, int], Value] = {}

    def floor(self, P: Integer, M: int) -> Integer:
        """⌊P/M⌋"""
        low, high = P.interval
        if M == 1 or low // M == high // M:
            return P if M == 1 else Integer.of(low // M)
        whole = Integer({m: c // M for m, c in P.terms.items() if c % M == 0})
        if whole.terms and not P.divisible(M) and P.bounds[0] // M == P.bounds[1] // M:
            return Integer.of(P.bounds[0] // M)
        rest = P - whole * M
        if (inner := rest.unknown) and inner.quotient:
            return whole + self.floor(inner.quotient[0], inner.quotient[1] * M)
        low, high = rest.bounds
        if low // M == high // M:
            return whole + low // M
        match [monomial for monomial in rest.terms if monomial]:
            case [(bit,)] if bit.high == bit.low + 1:  # any function of two values is linear
                first, second = (
                    (rest.terms[bit,] * x + rest.terms.get((), 0)) // M for x in (bit.low, bit.high)
                )
                return whole + (Integer.of(bit) - bit.low) * (second - first) + first
        key = (rest, "sign" if low >= -M and high < M else M)
        if key not in self._floors:
            expansion = ((rest - unknown(0, M - 1)) * Fraction(1, M)).expanded
            self._floors[key] = Integer.of(Unknown(low // M, high // M, (rest, M), expansion))
        return whole + self._floors[key]

    def mod(self, P: Integer, M: int) -> Integer:
        return P - self.floor(P, M) * M

    def of(self, value: Value) -> Integer:
        word = self.bits.revealed(value)
        if isinstance(word, int):
            return Integer.of(word)
        if word not in self._of:
            found = self._tabulated(word) or self._translated(word)
            self._of[word] = unknown(0, word.may) if found is None else found
        return self._of[word]

    def _tabulated(self, word: Word) -> Integer | None:
        """A function of one or two bits, however the compiler moves a carry between flags and registers."""
        if not self._narrow.is_computed(word) or len(atoms := self._narrow.atoms(word) or ()) > 2:
            return None
        rows = [must(row) for row in self._narrow.rows(word)]
        x, y, *_ = *(self.of(self.bits.g.bit(*atom)) for atom in atoms), Integer.of(0)
        none, first, second, both = (rows * 2)[:4]
        found = x * (first - none) + y * (second - none) + none
        return found + self.floor(x + y, 2) * (both - first - second + none) if len(atoms) == 2 else found

    def _translated(self, word: Word) -> Integer | None:
        x, y, of = word.x, word.y, self.of
        match word.op:
            case Op.ADD:
                return self.mod(of(x) + of(y), W)
            case Op.SUB:
                return self.mod(of(x) - of(y), W)
            case Op.LESS:
                return -self.floor(of(x) - of(y), W)
            case Op.SHIFT if x.op is Op.MUL:
                return (self.floor if y else self.mod)(of(x.x) * of(x.y), W)
            case Op.SHIFT if x.op < Op.MUL:
                return self.floor(of(x), 1 << -y) if y < 0 else self.mod(of(x), W >> y) * (1 << y)
            case Op.XOR | Op.OR if not x.may & may(y):
                return of(x) + of(y)
            case Op.XOR | Op.OR | Op.AND if isinstance(y, int) or x.may == y.may == 1:
                both = self._and(x, y) if isinstance(y, int) else self.floor(of(x) + of(y), 2)
                return both if word.op is Op.AND else of(x) + of(y) - both * (2 if word.op is Op.XOR else 1)
        return None

    def _and(self, x: Word, mask: int) -> Integer:
        if not x.may & ~mask:
            return self.of(x)
        if mask == 1 and x.op in (Op.XOR, Op.AND) and len((form := self.bits.forms.of(x)).terms) > 1:
            low = [(source, by) for (source, by), bits in form.terms.items() if bits & 1]
            if all(source is not x and source.op < Op.MUL for source, _ in low):
                total = Integer.sum((1, self.floor(self.of(source), 1 << -by)) for source, by in low)
                return self.mod(total + form.constant % 2, 2)
        parts = (
            self.mod(self.floor(self.of(x), 1 << r.start), 1 << len(r)) * (1 << r.start) for r in runs(mask)
        )
        return Integer.sum((1, part) for part in parts)

    def natural(self, words: Words) -> Integer:
        return Integer.sum((W**i, self.of(word)) for i, word in enumerate(words))

    def residue(self, words: Words) -> Integer:
        """Something congruent to the number modulo B: what it was before it wrapped around."""
        return self.natural(words).less_multiples(W ** len(words))

    def signed(self, words: Words) -> Integer:
        """In two's complement."""
        B, value = W ** len(words), self.residue(words)
        return value if value.within(-B // 2, B // 2) else self.mod(value + B // 2, B) - B // 2

    def word(self, value: Integer, can: int = ONES) -> Value:
        """For a value that fits one. Its bounds may hold on this path only, so the word hides them."""
        if (number := value.constant) is not None:
            return self.bits.hidden(number, can)
        if (value, can) not in self._words:
            word = self._words[value, can] = self.bits.fresh("a number", can)
            assert isinstance(word, Word)
            self._of[word] = value
        return self._words[value, can]

    def words(self, value: Integer, length: int) -> list[Value]:
        """Of the value modulo B."""
        found = []
        for _ in range(length):
            above = self.floor(value, W)
            found.append(self.word(value - above * W))
            value = above
        return found

    def is_odd(self, value: Integer) -> bool:
        """By its coefficients, or by a bit on which this path has decided."""
        decided = [
            (w, bit) for w, bit in self.bits.path.answers.items() if isinstance(w, Word) and w.may == 1
        ]
        zeros = [Integer.of(0), *(self.of(word) - bit for word, bit in decided)]
        return any((value + zero - 1).divisible(2) for zero in zeros)
