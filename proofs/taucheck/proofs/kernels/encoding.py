"""A kernel's obligation as a formula over bit-vectors, for Z3 and for export."""

from collections import defaultdict

import z3

from taucheck.proofs.kernels import algebra
from taucheck.proofs.kernels.claims import Result, Words, polynomial
from taucheck.proofs.machine.smt import Translation, resize, total, when
from taucheck.proofs.machine.words import Op, Word, cone, may, positions, product_carries, shifted, sumset
from taucheck.proofs.solver import Solver, Term


def holds(terms: Translation, output: Words, result: Result) -> Term:
    """The output is short enough, and its difference from the result leaves no remainder."""
    parts = [(x, weight) for x, weight in polynomial(output) + result.value if may(x)]
    bits = max((may(x).bit_length() + weight.bit_length() - 1 for x, weight in parts), default=1)
    difference = total(
        (
            when(terms(x), 0, z3.BitVecVal(weight, bits))
            if may(x) == 1
            else total((resize(terms(x), bits, e) for e in positions(weight)), bits)
            for x, weight in parts
        ),
        bits,
    )
    *lower, m = positions(result.modulus)
    while bits > m:  # z^m is the sum of the modulus's other terms
        high, bits = resize(difference, bits - m, -m), max(m, bits - m + lower[-1])
        difference = total(
            [resize(resize(difference, m), bits), *(resize(high, bits, e) for e in lower)], bits
        )
    excess = [resize(terms(x), 64, min(0, 64 * i - result.bits)) for i, x in enumerate(output)]
    bitwise = (z3.Extract(i, i, difference) == 0 for i in range(bits))
    return z3.And(*bitwise, *(word == 0 for word in excess[result.bits // 64 :]))


class Expansion(Translation):
    """Leaves the products uninterpreted, since no solver finishes a bit-blasted multiplication.

    Each product of two words is expanded, by bilinearity, into free variables for the products of pieces of
    input words. Further obligations justify that: each operand is that XOR of pieces, and each integer
    product is the carry-less one in the columns where it is taken to be.
    """

    def __init__(self, forms: algebra.Forms):
        super().__init__()
        self.forms = forms
        self.pieces: dict[Word, list[int]] = {}
        self.products: set[Word] = set()

    def export(self, solver: Solver, name: str, output: Words, result: Result) -> None:
        roots = [*output, *(x for x, _ in result.value)]
        self._find_products(cone(roots))
        self.prepare(roots)
        solver.write(name, [z3.Not(holds(self, output, result))], "QF_BV")
        if not self.products:
            return
        ordered = sorted(self.products, key=lambda word: word.index)
        operands = dict.fromkeys(x for word in ordered for x in (word.x, word.y))
        equal = (self(x) == self._form(self.forms.of(x).terms) for x in operands)
        solver.write(f"{name}.operands", [z3.Not(z3.And(*equal))], "QF_BV")
        for u, v in {(word.x.may, word.y.may) for word in ordered if word.op is Op.MUL}:
            x, y = z3.BitVec("x", 64) & u, z3.BitVec("y", 64) & v
            carryless = total((when(y, i, resize(x, 128, i)) for i in positions(v)), 128)
            differ = (resize(x, 128) * resize(y, 128) ^ carryless) & (algebra.ALL ^ product_carries(u, v))
            solver.write(f"carries.{u:016x}.{v:016x}", [differ != 0], "QF_BV")

    def _find_products(self, words: list[Word]) -> None:
        """All products are expanded, or none: an expansion forgets how they relate to the input bits."""
        products = [w for w in words if w.op >= Op.MUL and isinstance(w.y, Word)]
        if any(w.x is w.y or w.x.may == 1 for w in products) or any(
            w.op is Op.AND and isinstance(w.y, Word) for w in words
        ):
            return
        masks: defaultdict[Word, list[int]] = defaultdict(list)
        for form in (self.forms.of(x) for word in products for x in (word.x, word.y)):
            if form.constant or any(x.op is not Op.INPUT for x, _ in form.terms):
                return
            for (x, s), mask in form.terms.items():
                masks[x].append(shifted(mask, -s))
        self.products = set(products)
        self.pieces = {x: algebra.partition(used) for x, used in masks.items()}

    def _form(self, terms: algebra.Terms) -> Term:
        return total((resize(self(x), 64, s) & mask for (x, s), mask in terms.items()), 64)

    def _pieces(self, operand: Word) -> list[tuple[Word, int, int]]:
        terms = self.forms.of(operand).terms.items()
        return [(x, p, s) for (x, s), mask in terms for p in self.pieces[x] if p & shifted(mask, -s)]

    def translate(self, word: Word) -> Term:
        if word not in self.products:
            return super().translate(word)
        parts = []
        for a, p, s in self._pieces(word.x):
            for b, q, t in self._pieces(word.y):
                name = " * ".join(sorted((f"({a.x} & {p:x})", f"({b.x} & {q:x})")))
                parts.append(resize(z3.BitVec(name, 128) & sumset(p, q), 128, s + t))
        if word.op is Op.MUL:
            parts.append(z3.BitVec(f"carries {word.index}", 128) & product_carries(word.x.may, word.y.may))
        return total(parts, 128)
