"""Words as Z3 bit-vectors."""

import operator
from collections.abc import Callable, Iterable
from functools import reduce

import z3

from taucheck.proofs.machine.words import Op, Value, Word, cone, may, positions
from taucheck.proofs.solver import Answer, Term

_PLAIN: dict[Op, Callable[[Term, Term], Term]] = {
    Op.XOR: operator.xor,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.LESS: lambda x, y: z3.If(z3.ULT(x, y), z3.BitVecVal(1, 64), z3.BitVecVal(0, 64)),
}


def resize(x: Term, bits: int, by: int = 0) -> Term:
    """x shifted left by `by`, or right by `-by`, and cut or extended to `bits` bits."""
    low, high = max(0, -by), min(x.size(), bits - by)
    if low >= high:
        return z3.BitVecVal(0, bits)
    part = x if high - low == x.size() else z3.Extract(high - 1, low, x)
    above, below = bits - high - by, low + by
    part = z3.Concat(part, z3.BitVecVal(0, below)) if below else part
    return z3.Concat(z3.BitVecVal(0, above), part) if above else part


def total(terms: Iterable[Term], bits: int) -> Term:
    parts = list(terms)
    return reduce(operator.xor, parts) if parts else z3.BitVecVal(0, bits)


def when(x: Term, bit: int, term: Term) -> Term:
    """`term` if that bit of x is set, else 0."""
    return z3.If(z3.Extract(bit, bit, x) == 1, term, z3.BitVecVal(0, term.size()))


class Translation:
    """Each input is a free 64-bit constant, masked to the bits that it may set."""

    def __init__(self) -> None:
        self.terms: dict[Word, Term] = {}
        self.inputs: dict[Word, Term] = {}

    def __call__(self, value: Value) -> Term:
        if isinstance(value, int):
            return z3.BitVecVal(value, 64)
        if value not in self.terms:
            self.prepare([value])
        return self.terms[value]

    def prepare(self, roots: Iterable[Value]) -> None:
        for word in cone(roots):
            if word not in self.terms:
                self.terms[word] = self.translate(word)

    def translate(self, word: Word) -> Term:
        if word.op <= Op.ADDRESS:
            name = word.x if word.op is Op.INPUT else f"address {word.index}"
            free = self.inputs[word] = z3.BitVec(name, 64)
            return free if word.may.bit_count() == 64 else free & word.may
        if word.op is Op.SHIFT:
            return resize(self(word.x), 64, word.y)
        if word.op in _PLAIN:
            return _PLAIN[word.op](self(word.x), self(word.y))
        x, y = self(word.x), self(word.y)
        if word.x.may == 1:
            return when(x, 0, resize(y, 128))
        if word.op is Op.MUL:
            return resize(x, 128) * resize(y, 128)
        if word.x is word.y:  # the cross terms of a square cancel
            return z3.Concat(*(z3.ZeroExt(1, z3.Extract(i, i, x)) for i in reversed(range(64))))
        rows = ((i, resize(x, 128, i)) for i in positions(may(word.y)))
        return total((row if isinstance(word.y, int) else when(y, i, row) for i, row in rows), 128)

    def counterexample(self, answer: Answer) -> dict[Word, int]:
        return {word: answer.value(term) for word, term in self.inputs.items()}
