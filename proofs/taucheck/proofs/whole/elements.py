"""Field elements as Laurent polynomials over GF(2), and the words that stand for them."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache, reduce
from itertools import count
from typing import Any, TypeAlias

from taucheck.evidence.record import Outcome
from taucheck.proofs.kernels.algebra import Forms
from taucheck.proofs.kernels.claims import Result, low_bits, polynomial
from taucheck.proofs.kernels.obligations import Obligation
from taucheck.proofs.machine.words import ONES, Value, may
from taucheck.proofs.scalars.claims import Unproved
from taucheck.proofs.whole.paths import Bits, Words, constant, known
from taucheck.spec import polynomials
from taucheck.spec.parameters import Field

Monomial: TypeAlias = frozenset[tuple[Hashable, int]]
Element: TypeAlias = Any
"""A `Polynomial`; or a `Number` where a table is built; or a `Step` where products are inlined."""
_OBLIGATIONS = count(1)


def _times(first: Monomial, second: Monomial) -> Monomial:
    powers = dict(first)
    for variable, exponent in second:
        powers[variable] = powers.get(variable, 0) + exponent
    return frozenset(item for item in powers.items() if item[1])


@dataclass(frozen=True)
class Polynomial:
    terms: frozenset[Monomial] = frozenset()

    @staticmethod
    def of(value: "Polynomial | int") -> "Polynomial":
        return value if isinstance(value, Polynomial) else Polynomial(frozenset([frozenset()][: value % 2]))

    @staticmethod
    def sum(monomials: Iterable[Monomial]) -> "Polynomial":
        terms: set[Monomial] = set()
        for monomial in monomials:
            terms ^= {monomial}
        return Polynomial(frozenset(terms))

    def __add__(self, other: "Polynomial | int") -> "Polynomial":
        return Polynomial(self.terms ^ Polynomial.of(other).terms)

    def __mul__(self, other: "Polynomial | int") -> "Polynomial":
        return Polynomial.sum(_times(s, t) for s in self.terms for t in Polynomial.of(other).terms)

    def __pow__(self, exponent: int) -> "Polynomial":
        """A power of 2, or any power of a monomial."""
        assert len(self.terms) == 1 or (exponent > 0 and exponent.bit_count() == 1)
        return Polynomial(frozenset(frozenset((v, e * exponent) for v, e in t) for t in self.terms))

    @property
    def power(self) -> tuple[Hashable, int] | None:
        """The variable and its exponent, if it is a power of one."""
        (term,) = self.terms if len(self.terms) == 1 else [frozenset()]
        return next(iter(term)) if len(term) == 1 else None


ZERO, ONE = Polynomial.of(0), Polynomial.of(1)


def variable(name: Hashable) -> Polynomial:
    return Polynomial(frozenset([frozenset([(name, 1)])]))


@dataclass(frozen=True)
class Unit:
    """Names a variable that is not zero."""

    name: Hashable


@dataclass(frozen=True)
class Image:
    """Names the value of a linear function, of which nothing else is used."""

    function: str
    argument: Polynomial


def reduced_by(value: int, exponents: tuple[int, ...]) -> int:
    m, *taps = exponents
    while high := value >> m:
        value ^= high << m
        for tap in taps:
            value ^= high << tap
    return value


def carryless(a: int, b: int) -> int:
    """With the bits sixteen places apart, no column of the integer product carries into the next."""
    spread = (int("000".join(f"{x:b}"), 16) for x in (a, b))
    return int(f"{next(spread) * next(spread):x}"[::-4].translate(_PARITY)[::-1], 2)


_PARITY = str.maketrans("0123456789abcdef", "01" * 8)


@dataclass(frozen=True)
class Number:
    """A known element."""

    value: int
    exponents: tuple[int, ...]

    def __add__(self, other: "Number") -> "Number":
        return Number(self.value ^ other.value, self.exponents)

    def __mul__(self, other: "Number") -> "Number":
        return Number(reduced_by(carryless(self.value, other.value), self.exponents), self.exponents)

    def __pow__(self, exponent: int) -> "Number":
        """A power of 2."""
        value = self.value
        for _ in range(exponent.bit_length() - 1):
            value = reduced_by(int(f"{value:b}", 4), self.exponents)
        return Number(value, self.exponents)


def congruent(bits: Bits, output: list[Value], result: Result, forms: Forms | None = None) -> bool:
    """By the algebraic normal form."""
    name = f"{bits.session.name}.form.{next(_OBLIGATIONS)}"
    obligation = Obligation(name, output, result, bits.session.solver, forms or bits.forms)
    return obligation.decide(by_solver=False).outcome is Outcome.PROVED


class Elements:
    """Between words and elements, on the present path."""

    def __init__(self, bits: Bits, field: Field):
        self.bits, self.field = bits, field
        self.constants: dict[int, Polynomial] = {0: ZERO, 1: ONE}
        """What known words stand for."""
        self.vanishes: dict[Hashable, Callable[[], bool]] = {}
        """For a variable that is zero exactly if something else is so, the function that decides that."""
        self.masks = low_bits(field.m, field.words)
        self._values: dict[tuple[Value, ...], Polynomial] = {}
        self._owners: dict[Value, tuple[Value, ...]] = {}
        self._reduced_words = cache(self._make_reduced)

    def any(self) -> Element:
        return variable(self.bits.fresh("any element"))

    def _register(self, words: Words, value: Polynomial) -> list[Value]:
        self._values[tuple(words)] = value
        for word in words:
            self._owners.setdefault(word, tuple(words))
        return list(words)

    def _make_reduced(self, value: Polynomial) -> list[Value]:
        return self._register([self.bits.fresh("an element", mask) for mask in self.masks], value)

    def words(self, value: Element, *, loose: bool = False) -> list[Value]:
        """Two loose elements that are equal need not have the same words."""
        if loose:
            return self._register([self.bits.fresh("an element") for _ in self.masks], value)
        if (value := self.simplify(value)) in (ZERO, ONE):
            return [self.bits.hidden(int(i == 0 and value == ONE)) for i in range(self.field.words)]
        return self._reduced_words(value)

    def is_reduced(self, words: Words) -> bool:
        bits = self.bits
        return bits.holds(bits.g.is_zero(bits.canonical(bits.g.and_(words[-1], ONES ^ self.masks[-1]))))

    def known(self, number: int) -> Element:
        """A variable of its own, unless it is one more than another: the code's sum a + 1 is a number too."""
        number = reduced_by(number, self.field.exponents)
        neighbour = self.constants.get(number ^ 1)
        return self.constants.setdefault(number, neighbour + 1 if neighbour else variable(Unit(number)))

    def read(self, given: Words) -> Element:
        words = tuple(map(self.bits.canonical, given))
        if (number := known(words)) is not None:
            return self.known(number)
        if words not in self._values:
            self._pin_low_bits(words[0])
        if may(words[0]) == 1 and known(words[1:]) == 0:
            return self.known(self.bits.number(words[0]))
        if words not in self._values:
            if (near := self._but_for_bit_0(words)) is not None:
                return near
            value = self._linear(words)
            self._register(words, variable(words) if value is None else value)
        return self.simplify(self._values[words])

    def _but_for_bit_0(self, words: tuple[Value, ...]) -> Element | None:
        """Such an element is the other, or one more."""
        word, g = words[0], self.bits.g
        for source, _ in self.bits.forms.of(word).terms:
            owner = self._owners.get(source, ())
            if (
                owner
                and owner[1:] == words[1:]
                and may(self.bits.canonical(g.and_(g.xor(word, owner[0]), ONES - 1))) == 0
            ):
                return self.simplify(self._values[owner] + self.bits.number(g.bit(g.xor(word, owner[0]), 0)))
        return None

    def _linear(self, words: tuple[Value, ...]) -> Element | None:
        """The sum of the elements that the words are made from, if they are proved congruent to that."""
        forms = [self.bits.forms.of(word) for word in words]
        owners = {self._owners.get(source) for form in forms for source, _ in form.terms}
        parts = [owner for owner in owners if owner]
        if len(parts) < len(owners):
            return None
        offset = known([form.constant for form in forms]) or 0
        wordwise = ({(part[i], 0): may(part[i]) for part in parts} for i in range(len(words)))
        if not all(form.terms == terms for form, terms in zip(forms, wordwise, strict=True)):
            total = [term for part in (*parts, constant(offset, len(words))) for term in polynomial([*part])]
            if not congruent(self.bits, [*words], Result(total, self.field.modulus, 64 * len(words))):
                return None
        return reduce(Polynomial.__add__, (self._values[part] for part in parts), self.known(offset))

    def simplify(self, f: Element) -> Element:
        """Without the terms that have a variable which is zero on this path."""
        zeros: Any = self.bits.path.notes.get("zeros")
        if not zeros:
            return f
        return Polynomial(frozenset(t for t in f.terms if not any(v in zeros for v, _ in t)))

    def _settled(self, f: Element) -> Element:
        """Decides which inputs in it are zero, so that a question about it is always the same one."""
        for name in sorted({name for term in self.simplify(f).terms for name, _ in term}, key=hash):
            if not isinstance(name, Image):
                self._is_zero(name)
        return self.simplify(f)

    def is_zero(self, f: Element) -> bool:
        if len((f := self.simplify(f)).terms) > 1:
            f = self._settled(f)
        if len(f.terms) == 1:
            return any(map(self._is_zero, sorted((name for name, _ in next(iter(f.terms))), key=hash)))
        return not f.terms or bool(self.bits.choose(("zero", f)))

    def _is_zero(self, name: Hashable) -> bool:
        if isinstance(name, Unit):
            return False
        zero = self.vanishes[name]() if name in self.vanishes else self.bits.choose(("zero", variable(name)))
        if zero:
            self.bits.path.notes["zeros"] = self.bits.path.notes.get("zeros", frozenset()) | {name}
        return bool(zero)

    def _pin_low_bits(self, word: Value) -> None:
        """Of the reduced elements that the word is made from, and that have turned out to be 0 or 1."""
        bits = self.bits
        for owner in filter(None, (self._owners.get(source) for source, _ in bits.forms.of(word).terms)):
            if (value := self.simplify(self._values[owner])) in (ZERO, ONE) and self.is_reduced(owner):
                bits.assume(bits.g.bit(owner[0], 0), int(value == ONE))

    def inverse(self, f: Element) -> Element:
        """0 for 0."""
        if self.is_zero(f):
            return ZERO
        f = self.simplify(f)
        return f**-1 if len(f.terms) == 1 else variable(Unit(("inverse", f)))

    def apply(self, function: str, f: Element) -> Element:
        return variable(Image(function, f)) if (f := self._settled(f)).terms else ZERO

    def root(self, f: Element) -> Element:
        return self.apply("√", f)

    def trace(self, f: Element) -> int:
        f = self._settled(f)
        for number in (number for number, value in self.constants.items() if value == f):
            return sum(bit & number >> i for i, bit in enumerate(polynomials.traces(self.field.modulus))) % 2
        return self.bits.choose(("trace", f))

    def low_bit(self, f: Element) -> int:
        name, exponent = self.simplify(f).power or (None, 0)
        given = exponent == 1 and isinstance(name, tuple) and name in self._values and self.is_reduced(name)
        words: Any = name if given else self.words(f)
        return self.bits.number(self.bits.g.bit(words[0], 0))

    def same(self, f: Element, g: Element) -> bool:
        """Since x^(2^m) = x, a variable's exponent counts modulo 2^m − 1, once it is known not to be 0."""
        order = 2**self.field.m - 1

        def least(name: Hashable, exponent: int) -> tuple[Hashable, int]:
            return name, (exponent - 1) % order + 1

        terms = self.simplify(f + g).terms
        return not Polynomial.sum(frozenset(least(*power) for power in term) for term in terms).terms


class Numbers(Elements):
    """While a table of constants is built, every element is known, and nothing is secret."""

    def known(self, number: int) -> Element:
        return Number(reduced_by(number, self.field.exponents), self.field.exponents)

    def root(self, f: Element) -> Element:
        return f ** (1 << self.field.m - 1)

    def read(self, given: Words) -> Element:
        if (number := known(given)) is None:
            raise Unproved("it builds a table from something that is not a constant")
        return self.known(number)

    def words(self, value: Element, *, loose: bool = False) -> list[Value]:
        return constant(value.value, self.field.words)
