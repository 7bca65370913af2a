"""What a contract's equations ask of the buffers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial, reduce

from taucheck.proofs.kernels.claims import Polynomial, Result, Words, linear, polynomial, product, square
from taucheck.proofs.kernels.equations import Equation, Monomial, Terms
from taucheck.proofs.kernels.layouts import Layout
from taucheck.proofs.machine.words import ONES, Graph, Word
from taucheck.spec import polynomials


@dataclass(frozen=True)
class Element:
    """A name of a claim."""

    buffer: str
    layout: Layout


def exact_bits(terms: Terms, elements: Mapping[str, Element]) -> int:
    """The value's degree in GF(2)[z] is below this."""
    degrees = (
        c.bit_length() + sum(elements[a].layout.bits - 1 << k for a, k in factors)
        for factors, c in terms.items()
    )
    return max(degrees, default=1)


def _reciprocal(f: int) -> int:
    return int(f"{f:b}"[::-1], 2)


def _power(g: Graph, a: Words, k: int, f: int) -> Polynomial:
    """a^(2^k)."""
    if k < 2:
        return square(g, a) if k else polynomial(a)
    return linear(g, a, polynomials.powers(polynomials.frobenius(2, k, f), 64 * len(a), f))


def _words(g: Graph, value: Polynomial) -> Words:
    """Each weight is one power of z^64, or its word is one bit."""
    count = max((-(-weight.bit_length() // 64) for _, weight in value), default=0)
    columns = ([g.clmul(x, weight >> 64 * i & ONES)[0] for x, weight in value] for i in range(count))
    return [reduce(g.xor, column) for column in columns]


@dataclass(frozen=True)
class Meaning:
    equations: tuple[Equation, ...]
    elements: Mapping[str, Element]
    modulus: int | None
    """None if the claim is exact."""

    def inputs(self, g: Graph, buffers: Mapping[str, Words], *, mirrored: bool = False) -> dict[str, Words]:
        names = dict.fromkeys(name for equation in self.equations for name in equation.inputs)
        places = {name: self.elements[name] for name in names}
        return {name: e.layout.read(g, buffers[e.buffer], mirrored=mirrored) for name, e in places.items()}

    def results(self, g: Graph, buffers: Mapping[str, Words]) -> dict[str, Result]:
        """A proof about reflected layouts is made in y = 1/z, where their bits are in order again.

        A replay, whose inputs are numbers, reverses the bits, and so checks that step too.
        """
        symbolic = any(isinstance(word, Word) for words in buffers.values() for word in words)
        mirrored = symbolic and all(element.layout.reflected for element in self.elements.values())
        inputs = self.inputs(g, buffers, mirrored=mirrored)
        return {equation.output: self._result(g, equation, inputs, mirrored) for equation in self.equations}

    def _result(self, g: Graph, equation: Equation, inputs: dict[str, Words], mirrored: bool) -> Result:
        element = self.elements[equation.output]
        layout = element.layout
        # Polynomials of fewer than n bits are equal if they are congruent modulo zⁿ + 1.
        f = self.modulus or 1 << max(layout.width, exact_bits(equation.terms, self.elements)) | 1
        f = _reciprocal(f) if mirrored else f
        value: Polynomial = []
        for factors, c in equation.terms.items():
            powers = [_power(g, inputs[a], k, f) for a, k in factors]
            if len(powers) == 2:
                powers = [product(g, *(_words(g, power) for power in powers))]
            scale = self._mirror(factors, c, layout, f) if mirrored else c
            value += [(x, polynomials.times(scale, w, f)) for x, w in (powers[0] if powers else [(1, 1)])]
        bits = layout.width if mirrored else layout.bits
        return Result(value, f, bits, (element.buffer, slice(None)), partial(_output, layout, mirrored))

    def _mirror(self, factors: Monomial, c: int, output: Layout, f: int) -> int:
        """A term's coefficient in y. A reflected layout of w bits stores y^(w − 1) times its element."""
        c = polynomials.times_power(
            polynomials.remainder(_reciprocal(c), f), output.width - c.bit_length(), f
        )
        for name, k in factors:
            unit = polynomials.times_power(1, 1 - self.elements[name].layout.width, f)
            c = polynomials.times(c, polynomials.frobenius(unit, k, f), f)
        return c


def _output(layout: Layout, mirrored: bool, g: Graph, buffer: Words) -> Words:
    """Stray bits that the degree would not show follow as higher words, which must be 0 too."""
    words = layout.read(g, buffer, mirrored=mirrored)
    return words + layout.strays(g, buffer) if mirrored or layout.radix != layout.limb else words
