"""The variants' integer multiplications, whose sums never overflow a word, by exact expansion.

Each bit of each word is a bit of a *source*: an input, a sum or a product. With q(s, i) = ⌊s/2^i⌋, the bits
i to j − 1 of s are worth q(s, i) − 2^(j−i)·q(s, j), and q(s, 0) is the source's own value. So every word is a
polynomial in the other q, and the product is right if they all cancel. There is no solver.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

from taucheck.proofs.machine.words import Graph, Op, Value, Word, cone
from taucheck.proofs.scalars.claims import Session, Unproved
from taucheck.proofs.scalars.multiword import buffer
from taucheck.proofs.scalars.prover import Case, Contract, number

METHOD = "machine code; exact expansion into partial products, with a bound on every sum"
WORDS = 4
"""BEC_FIXED_WORDS. With any other, the code would leave its buffers or a word unwritten."""

Polynomial: TypeAlias = dict[tuple[tuple[int, int], ...], int]
"""By the q of a monomial, each as its source's index and i."""
Bits: TypeAlias = list[tuple[Word, int] | None]
"""Lowest first: a source and which bit of it, or None for zero."""


def _combination(terms: Sequence[tuple[int, Polynomial]]) -> Polynomial:
    total: Polynomial = defaultdict(int)
    for factor, p in terms:
        for monomial, c in p.items():
            total[monomial] += factor * c
    return {monomial: c for monomial, c in total.items() if c}


def _product(p: Polynomial, q: Polynomial) -> Polynomial:
    return _combination([(c, {tuple(sorted(u + v)): d for v, d in q.items()}) for u, c in p.items()])


class _Expansion:
    def __init__(self, roots: Sequence[Value]) -> None:
        self._sources: dict[Word, tuple[Polynomial, int]] = {}
        """Each one's value, and the most that it can be."""
        self._bits: dict[Word, Bits] = {}
        for word in cone(roots):
            self._bits[word] = self._expand(word)

    def _source(self, word: Word, value: Polynomial, most: int) -> Bits:
        self._sources[word] = value, most
        return [(word, i) if most >> i else None for i in range(128)]

    def _expand(self, word: Word) -> Bits:
        if word.op is Op.INPUT:
            return self._source(word, {((word.index, 0),): 1}, word.may)
        if word.op in (Op.ADD, Op.MUL):
            (p, most_p), (q, most_q) = self.value(word.x), self.value(word.y)
            if word.op is Op.MUL:
                return self._source(word, _product(p, q), most_p * most_q)
            if most_p + most_q >> 64:
                raise Unproved("a sum may overflow its word")
            return self._source(word, _combination([(1, p), (1, q)]), most_p + most_q)
        x = self._bits.get(word.x, [])
        if word.op is Op.SHIFT:
            return [x[i - word.y] if 0 <= i - word.y < len(x) else None for i in range(64)]
        if word.op is Op.AND and isinstance(word.y, int):
            return [x[i] if word.y >> i & 1 else None for i in range(64)]
        if word.op in (Op.XOR, Op.OR) and isinstance(word.y, Word):
            pairs = list(zip(x[:64], self._bits[word.y][:64], strict=True))
            if not any(u and v for u, v in pairs):
                return [u or v for u, v in pairs]
        raise Unproved(f"it has an operation {word.op.name} that does more than move bits")

    def _quotient(self, source: Word, i: int) -> Polynomial:
        value, most = self._sources[source]
        return value if i == 0 else {((source.index, i),): 1} if most >> i else {}

    def value(self, word: Value) -> tuple[Polynomial, int]:
        """And the most that it can be."""
        if isinstance(word, int):
            return {(): word}, word
        terms, most = [], 0
        placed = [(bit[0], position - bit[1], bit[1]) for position, bit in enumerate(self._bits[word]) if bit]
        for (source, shift, _), run in groupby(enumerate(placed), lambda p: (*p[1][:2], p[1][2] - p[0])):
            taken = [i for _, (_, _, i) in run]
            low, high, weight = taken[0], taken[-1] + 1, 1 << taken[0] + shift
            terms += [
                (weight, self._quotient(source, low)),
                (-weight << len(taken), self._quotient(source, high)),
            ]
            most += weight * min(self._sources[source][1] >> low, (1 << len(taken)) - 1)
        return _combination(terms), most

    def number(self, words: Sequence[Value]) -> Polynomial:
        return _combination([(1 << 64 * i, self.value(word)[0]) for i, word in enumerate(words)])


@dataclass(frozen=True)
class Product:
    """c = ab. Both sides fit in c, so it is enough that they are congruent."""

    c: Sequence[Value]
    a: Sequence[Value]
    b: Sequence[Value]

    def prove(self, session: Session) -> None:
        of = _Expansion([*self.c, *self.a, *self.b])
        difference = _combination(
            [(1, of.number(self.c)), (-1, _product(of.number(self.a), of.number(self.b)))]
        )
        if any(c % (1 << 64 * len(self.c)) for c in difference.values()):
            raise Unproved("the partial products do not add up to a·b")
        session.answers[tuple(self.c)] = None


def _cases(g: Graph) -> Iterator[Case]:
    c, a, b = buffer(g, "c", 2 * WORDS, writable=True), buffer(g, "a", WORDS), buffer(g, "b", WORDS)
    yield Case(
        "separate buffers",
        {"c": c, "a": a, "b": b},
        lambda _, out: [Product(out, a.words, b.words)],
        lambda _c, a, b, _, c: number(c) == number(a) * number(b),
    )


def contracts(*, x86: bool) -> list[Contract]:
    names = ("classical", "sse2_operands", "sse2_products") if x86 else ("classical",)
    claim = f"c = a·b, for factors of {WORDS} words that are apart from c"
    return [Contract(f"bec_mw_mul_{name}", claim, METHOD, _cases) for name in names]
