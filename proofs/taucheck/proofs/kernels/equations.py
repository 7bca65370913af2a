"""A contract's equation, such as `c = a*b/z^128`, as a polynomial in its inputs."""

import ast
import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from taucheck.proofs.machine.words import positions
from taucheck.spec import polynomials
from taucheck.spec.errors import BadInput, quoted

LONGEST = 500
"""Characters."""
LARGEST_EXACT_DEGREE = 8192
LARGEST_EXPONENT_BITS = 4100

Monomial: TypeAlias = tuple[tuple[str, int], ...]
"""The factors (a, k) of a product of powers a^(2^k). Each is linear over GF(2)."""
Terms: TypeAlias = dict[Monomial, int]
"""Each monomial's coefficient, a polynomial in z."""
_GRAMMAR = "write names, z, 0 and 1 with + * / ^ and sqrt, as in c = a*b/z^128"


@dataclass(frozen=True)
class Equation:
    output: str
    terms: Terms
    inputs: tuple[str, ...]
    """The names on the right."""


def _sum(x: Terms, y: Terms) -> Terms:
    total = {monomial: x.get(monomial, 0) ^ y.get(monomial, 0) for monomial in x | y}
    return {monomial: c for monomial, c in total.items() if c}


@dataclass(frozen=True)
class _Ring:
    modulus: int | None
    """None for GF(2)[z]."""

    def times(self, a: int, b: int) -> int:
        if self.modulus:
            return polynomials.times(a, b, self.modulus)
        if a.bit_length() + b.bit_length() > LARGEST_EXACT_DEGREE:
            raise BadInput(f"has a degree above the limit of {LARGEST_EXACT_DEGREE}")
        return polynomials.clmul(a, b)

    def turns(self, k: int) -> int:
        """The number of squarings that gives a^(2^k)."""
        if self.modulus:
            return k % (self.modulus.bit_length() - 1)
        if not 0 <= k < LARGEST_EXACT_DEGREE.bit_length():
            raise BadInput("has a root or too high a power, which an exact claim cannot have")
        return k

    def product(self, x: Terms, y: Terms) -> Terms:
        total: Terms = {}
        for u, c in x.items():
            for v, d in y.items():
                factors = Counter(u + v)
                while twice := [factor for factor, count in factors.items() if count > 1]:
                    factors -= Counter({twice[0]: 2})
                    factors[twice[0][0], self.turns(twice[0][1] + 1)] += 1
                if len(factors) > 2:
                    raise BadInput("has a product of more than two inputs; squares and roots count as one")
                total = _sum(total, {tuple(sorted(factors)): self.times(c, d)})
        return total

    def frobenius(self, x: Terms, k: int) -> Terms:
        def coefficient(c: int) -> int:
            return reduce(lambda d, _: self.times(d, d), range(self.turns(k)), c)

        return {tuple(sorted((a, self.turns(j + k)) for a, j in u)): coefficient(c) for u, c in x.items()}

    def inverse(self, x: Terms) -> Terms:
        if x == {(): 1}:
            return x
        if list(x) != [()] or not self.modulus:
            raise BadInput("divides by something other than a constant that is not 0 modulo f")
        return self.power(x, Fraction(2 ** (self.modulus.bit_length() - 1) - 2))

    def power(self, x: Terms, exponent: Fraction) -> Terms:
        if exponent.denominator.bit_count() != 1:
            raise BadInput("has a root other than a square root, or a root of that")
        x = self.frobenius(self.inverse(x) if exponent < 0 else x, 1 - exponent.denominator.bit_length())
        total: Terms = {(): 1}
        done = 0
        for k in positions(abs(exponent.numerator)):
            x, done = self.frobenius(x, k - done), k
            total = self.product(total, x)
        return total

    def value(self, node: ast.expr) -> Terms:
        match node:
            case ast.Name("_z"):
                return {(): 2}
            case ast.Name(name):
                return {((name[1:], 0),): 1}
            case ast.Constant(int(number)) if number in (0, 1):
                return _sum({(): number}, {})
            case ast.Call(ast.Name("_sqrt"), [argument], []):
                return self.frobenius(self.value(argument), -1)
            case ast.BinOp(x, ast.Add() | ast.Sub(), y):
                return _sum(self.value(x), self.value(y))
            case ast.BinOp(x, ast.Mult(), y):
                return self.product(self.value(x), self.value(y))
            case ast.BinOp(x, ast.Div(), y):
                return self.product(self.value(x), self.inverse(self.value(y)))
            case ast.BinOp(x, ast.Pow(), y):
                return self.power(self.value(x), _exponent(y))
        raise BadInput(f"is malformed; {_GRAMMAR}")


def _exponent(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(int(number)):
            return Fraction(number)
        case ast.UnaryOp(ast.USub(), x):
            return -_exponent(x)
        case ast.BinOp(x, ast.Div(), y) if _exponent(y):
            return _exponent(x) / _exponent(y)
        case ast.BinOp(ast.Constant(2), ast.Pow(), y) if (k := _exponent(y)).denominator == 1:
            if abs(k) < LARGEST_EXPONENT_BITS:
                return Fraction(2) ** k.numerator
    raise BadInput("has an exponent that is not an integer, a fraction or a power of 2 below 2^4100")


def _tree(text: str) -> ast.expr:
    """Names get a prefix, so that none is a keyword."""
    python = re.sub(r"\b[A-Za-z_]\w*", r"_\g<0>", " ".join(text.split())).replace("^", "**")
    try:
        return ast.parse(re.sub(r"\b0+(?=\d)", "", python), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise BadInput(f"is malformed; {_GRAMMAR}") from None


def parse(text: str, modulus: int | None) -> Equation:
    """The left side is an output, perhaps squared or times a constant."""
    try:
        if len(text) > LONGEST:
            raise BadInput(f"is longer than the limit of {LONGEST} characters")
        if text.count("=") != 1 or not re.fullmatch(r"[\w\s=+*/^()-]*", text, re.ASCII):
            raise BadInput(f"is not one equation; {_GRAMMAR}")
        ring, sides = _Ring(modulus), [_tree(side) for side in text.split("=")]
        left, right = map(ring.value, sides)
        if len(left) != 1 or len(next(iter(left))) != 1:
            raise BadInput("must have one output on its left")
        ((((output, k),), c),) = left.items()
        terms = ring.frobenius(ring.product(right, ring.inverse({(): c})), -k)
    except BadInput as error:
        raise BadInput(f"{quoted(text)} {error}") from None
    names = re.findall(r"\b[A-Za-z_]\w*", text.partition("=")[2])
    return Equation(output, terms, tuple(dict.fromkeys(n for n in names if n not in ("z", "sqrt"))))
