"""Polynomial identities modulo 2 and the curve's equations, with certificates that Z3 checks.

To show that a goal vanishes wherever the equations do, Sage divides by them over GF(2). What is left of the
goal over the integers is then even, and Z3 checks  goal = Σ cofactor·equation + 2·witness  as an identity of
integer polynomials. That holds in every ring, so the goal vanishes in every field of characteristic 2. Z3 is
given the goal as the program computed it, step by step: Sage only suggests the cofactors and the witness.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import z3

from taucheck.model.runtime import GF, ZZ, Element, PolynomialRing
from taucheck.proofs.solver import Answer, Solver

VARIABLES = ("x1", "y1", "z1", "x2", "y2", "z2", "z3", "a", "c", "h", "r1", "r2", "r3")
MOD2 = PolynomialRing(GF(2), VARIABLES)
INTEGERS = PolynomialRing(ZZ, VARIABLES)

Polynomial: TypeAlias = Element
"""An element of `MOD2`."""


class Unproved(Exception):
    """There is no certificate; the message says for what."""


def _lifted(p: Polynomial) -> Element:
    return INTEGERS(dict.fromkeys(p.exponents(), 1))


def _smt(p: Element) -> str:
    def monomial(exponents: Element, c: int) -> str:
        factors = "".join(f" {VARIABLES[i]}" * e for i, e in exponents.sparse_iter())
        constant = str(c) if c > 0 else f"(- {-c})"
        return f"(* {constant}{factors})" if factors else constant

    terms = [monomial(exponents, int(c)) for exponents, c in p.dict().items()]
    return f"(+ {' '.join(terms)})" if len(terms) > 1 else terms[0] if terms else "0"


class Term:
    """A polynomial written out with coefficients 0 and 1, or a sum or product of two terms."""

    def __init__(self, mod2: Polynomial, op: str = "", args: tuple["Term", ...] = ()) -> None:
        self.mod2, self.op, self.args = mod2, op, args

    def __add__(self, other: "Term") -> "Term":
        return Term(self.mod2 + other.mod2, "+", (self, other))

    def __mul__(self, other: "Term") -> "Term":
        return Term(self.mod2 * other.mod2, "*", (self, other))

    @cached_property
    def integer(self) -> Element:
        if not self.op:
            return _lifted(self.mod2)
        left, right = (arg.integer for arg in self.args)
        return left + right if self.op == "+" else left * right


def times(term: Term, powers: Mapping[Polynomial, int]) -> Term:
    for base, exponent in powers.items():
        for _ in range(exponent):
            term *= Term(base)
    return term


class Fraction:
    """A term times powers, of either sign, of polynomials that are known or assumed not to be zero."""

    def __init__(self, term: Term, powers: Mapping[Polynomial, int] | None = None) -> None:
        self.term, self.powers = term, powers or {}

    @classmethod
    def of(cls, value: "Fraction | int | str") -> "Fraction":
        """From 0, 1 or a variable's name."""
        if isinstance(value, Fraction):
            return value
        return cls(Term(MOD2.gen(VARIABLES.index(value)) if isinstance(value, str) else MOD2(value)))

    def __add__(self, other: "Fraction | int") -> "Fraction":
        f, g = self, Fraction.of(other)
        common = {p: min(f.powers.get(p, 0), g.powers.get(p, 0)) for p in {**f.powers, **g.powers}}
        left, right = (times(h.term, {p: h.powers.get(p, 0) - k for p, k in common.items()}) for h in (f, g))
        return Fraction(left + right, common)

    def __mul__(self, other: "Fraction | int") -> "Fraction":
        f, g = self, Fraction.of(other)
        powers = {p: f.powers.get(p, 0) + g.powers.get(p, 0) for p in {**f.powers, **g.powers}}
        return Fraction(f.term * g.term, powers)

    __radd__, __rmul__ = __add__, __mul__


@dataclass(frozen=True)
class Identity:
    goal: Term
    multiples: tuple[tuple[Polynomial, Polynomial], ...]
    """Each a cofactor and its equation."""

    def smt(self) -> str:
        rest = self.goal.integer - sum(_lifted(q) * _lifted(e) for q, e in self.multiples)
        witness = INTEGERS({exponents: c // 2 for exponents, c in rest.dict().items()})
        names: dict[Term, str] = {}
        bindings = []

        def name(term: Term) -> str:
            if term not in names:
                text = f"({term.op} {' '.join(map(name, term.args))})" if term.op else _smt(term.integer)
                names[term] = f"t{len(names)}"
                bindings.append(f"(let (({names[term]} {text})) ")
            return names[term]

        goal = name(self.goal)
        multiples = "".join(f" (* {_smt(_lifted(q))} {_smt(_lifted(e))})" for q, e in self.multiples)
        return f"{''.join(bindings)}(= (- {goal}{multiples} (* 2 {_smt(witness)})) 0){')' * len(bindings)}"


class Algebra:
    """Arithmetic where some equations hold and some polynomials, the units, are not zero.

    Every fact that it reports is added to `identities`, for Z3 to check.
    """

    def __init__(self) -> None:
        self.equations: list[tuple[Polynomial, Polynomial]] = []
        self.units: list[Polynomial] = []
        self.identities: list[Identity] = []

    def assume_zero(self, f: Fraction, variable: str) -> None:
        """f is the variable squared plus lower terms in it. No earlier equation has the variable."""
        self.equations.insert(0, (Fraction.of(variable).term.mod2, f.term.mod2))

    def assume_nonzero(self, *values: Fraction) -> None:
        self.units += [f.term.mod2 for f in values if f.term.mod2 != 1]

    def _divide(self, p: Polynomial) -> tuple[Polynomial, tuple[tuple[Polynomial, Polynomial], ...]]:
        multiples = []
        for variable, equation in self.equations:
            cofactor = MOD2(0)
            for degree in range(p.degree(variable), 1, -1):
                step = p.coefficient({variable: degree}) * variable ** (degree - 2)
                cofactor, p = cofactor + step, p + step * equation
            if cofactor:
                multiples.append((cofactor, equation))
        return p, tuple(multiples)

    def vanishes(self, term: Term) -> bool:
        remainder, multiples = self._divide(term.mod2)
        if not remainder:
            self.identities.append(Identity(term, multiples))
        return not remainder

    def _split(self, p: Polynomial) -> tuple[dict[Polynomial, int], Polynomial]:
        rest, _ = self._divide(p)
        powers: dict[Polynomial, int] = {}
        for unit in self.units:
            while rest and (quotient := rest // unit) * unit == rest:
                rest, powers[unit] = quotient, powers.get(unit, 0) + 1
        return powers, rest

    def simplify(self, f: Fraction) -> Fraction:
        """f as a polynomial that no unit divides, times powers. Z3 then need not expand f again."""
        powers, rest = self._split(f.term.mod2)
        if f.term.op or f.term.mod2 != rest:
            self.require(f.term + times(Term(rest), powers), "a normal form")
        return Fraction(
            Term(rest), {p: f.powers.get(p, 0) + powers.get(p, 0) for p in {**f.powers, **powers}}
        )

    def require(self, term: Term, what: str) -> None:
        if not self.vanishes(term):
            raise Unproved(what)

    def zeros(self, f: Fraction) -> Polynomial:
        """A polynomial that is zero exactly where f is: 0 if that is everywhere, 1 if it is nowhere."""
        return self.simplify(f).term.mod2

    def is_zero(self, f: Fraction) -> bool:
        if (rest := self.zeros(f)) not in (0, 1):
            raise Unproved(f"the cases do not say whether {rest} is zero")
        return not rest

    def inverse(self, f: Fraction) -> Fraction:
        """Whatever is shown of the result is shown for f ≠ 0."""
        f = self.simplify(f)
        powers = {p: -k for p, k in f.powers.items()}
        if (rest := f.term.mod2) != 1:
            powers[rest] = powers.get(rest, 0) - 1
        return Fraction(Term(MOD2(1)), powers)

    def same_zeros(self, left: Sequence[Polynomial], right: Sequence[Polynomial]) -> bool:
        """Whether some factor on the left is zero exactly where some factor on the right is."""
        sides = [list(dict.fromkeys(p for p in side if p != 1)) for side in (left, right)]
        # They do if, up to units, a product of powers of the one side is such a product of the other.
        products = [
            [
                dict(zip(side, powers, strict=True))
                for powers in itertools.product((1, 2, 4), repeat=len(side))
            ]
            for side in sides
        ]
        for pair in itertools.product(*products):
            f, g = (times(Term(MOD2(1)), powers) for powers in pair)
            (units_f, rest_f), (units_g, rest_g) = self._split(f.mod2), self._split(g.mod2)
            if rest_f == rest_g:
                return self.vanishes(times(f, units_g) + times(g, units_f))
        return False


def check(solver: Solver, name: str, identities: Iterable[Identity]) -> Answer:
    """Z3 expands each identity into a sum of monomials, where all must cancel."""
    declarations = "".join(f"(declare-const {variable} Int)" for variable in VARIABLES)
    conjuncts = " ".join(dict.fromkeys(identity.smt() for identity in identities))
    (claim,) = z3.parse_smt2_string(f"{declarations}(assert (and true {conjuncts}))")
    expand = z3.Then(z3.With("simplify", som=True, som_blowup=2**30), "smt")
    return solver.prove(name, claim, logic="QF_NIA", tactic=expand)
