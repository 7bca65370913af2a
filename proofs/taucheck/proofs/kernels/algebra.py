"""Decides whether Σ wₖ·xₖ(z) = 0 modulo g for all inputs, where each xₖ is a word read as a polynomial.

The sum is rewritten backwards through the graph until only input bits are left. A word's *weights* say what
each of its bits adds to the sum: a cell (mask, w) gives bit i of the mask the weight w·zⁱ. Shifts, masks and
XORs keep that shape, so real code needs few cells to a word, and the cost is linear in its length.

What is left is the sum's algebraic normal form, which is unique. So it vanishes exactly if the claim holds,
and otherwise a term of least degree is a counterexample. Only bits that have weight are ever rewritten: an
integer sum or product counts as carry-less in the columns that no carry can reach, and any other use of it,
like any term of degree above two, raises `OutOfReach`.
"""

import heapq
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from taucheck.proofs.machine.words import (
    ONES,
    Op,
    Value,
    Word,
    may,
    must,
    ones,
    positions,
    product_carries,
    shifted,
    sum_carries,
    sumset,
)
from taucheck.spec.polynomials import clmul, times, times_power

ALL = ones(128)
_CURVED = "is not linear, and its result is multiplied again"
Cells: TypeAlias = list[tuple[int, int]]
"""Disjoint masks, each with a weight that is not 0."""
Weights: TypeAlias = defaultdict[int, int]
"""Masks with their weights, which add where the masks overlap."""
Terms: TypeAlias = dict[tuple[Word, int], int]
"""{(x, s): mask} is the XOR of the words (x << s) & mask."""


class OutOfReach(Exception):
    def __init__(self, word: Word, reason: str):
        super().__init__(reason)
        self.word = word


class Shape(NamedTuple):
    """A word is the XOR of (x << s) & mask over its parts, plus a product of its operands, plus carries."""

    parts: list[tuple[Value, int, int]]
    product: int = 0
    """The bits that the product can set."""
    carries: int = 0
    """The bits that a carry, a borrow or a comparison can change."""


def shape(word: Word) -> Shape:
    op, x, y = word.op, word.x, word.y
    if op is Op.SHIFT:
        return Shape([(x, y, ONES)])
    both: list[tuple[Value, int, int]] = [(x, 0, ONES), (y, 0, ONES)]
    if op is Op.XOR:
        return Shape(both)
    if op is Op.AND:
        return Shape([(x, 0, y)]) if isinstance(y, int) else Shape([], word.may)
    if op is Op.OR:
        return Shape([(x, 0, ONES ^ y), (y, 0, ONES)]) if isinstance(y, int) else Shape(both, x.may & y.may)
    if op is Op.ADD:
        return Shape(both, carries=sum_carries(may(x), may(y)) & ONES)
    if op is Op.SUB:
        borrows = may(y) & ~must(x)
        return Shape(both, carries=-2 * (borrows & -borrows) & ONES)
    if op is Op.LESS:
        return Shape([], carries=1)
    carries = product_carries(x.may, may(y)) if op is Op.MUL else 0
    if isinstance(y, int):
        return Shape([(x, i, ALL) for i in positions(y)], carries=carries)
    if x is y:
        return Shape([(x, i, 1 << 2 * i) for i in positions(x.may)], carries=carries)
    return Shape([], sumset(x.may, y.may), carries)


class Form(NamedTuple):
    """A word as an affine function of the inputs, and of those bits of other words that are not affine."""

    terms: Terms
    constant: int


class Forms:
    def __init__(self, floor: int = 0) -> None:
        """Words older than `floor` count as inputs."""
        self._floor = floor
        self._known: dict[Word, Form] = {}
        self.size = 0
        """The terms that it keeps."""

    def of(self, value: Value) -> Form:
        if isinstance(value, int):
            return Form({}, value)
        pending = [value]
        while pending:
            word = pending.pop()
            if word in self._known:
                continue
            if word.op <= Op.ADDRESS or word.index < self._floor:
                self._known[word] = Form({(word, 0): word.may}, 0)
                continue
            parts, product, carries = shape(word)
            if missing := {x for x, _, _ in parts if isinstance(x, Word) and x not in self._known}:
                pending += [word, *missing]
            else:
                self._known[word] = form = self._combine(word, parts, (product | carries) & word.may)
                self.size += len(form.terms)
        return self._known[value]

    def _combine(self, word: Word, parts: list[tuple[Value, int, int]], opaque: int) -> Form:
        terms, constant = {(word, 0): opaque}, 0
        for x, by, mask in parts:
            form, keep = self.of(x), mask & word.may & ~opaque
            constant ^= shifted(form.constant, by) & keep
            for (source, s), bits in form.terms.items():
                terms[source, s + by] = terms.get((source, s + by), 0) ^ shifted(bits, by) & keep
        return Form({key: bits for key, bits in terms.items() if bits}, constant)


def cells(weights: Weights) -> Cells:
    if len(weights) == 1:
        return [cell for cell in weights.items() if cell[1]]
    by_weight: dict[int, int] = {}
    seen = 0
    for mask, w in weights.items():
        if not w:
            continue
        if overlap := mask & seen:
            before, by_weight = by_weight, {}
            for v, held in before.items():
                for weight, part in ((v, held & ~mask), (v ^ w, held & mask)):
                    if part:
                        by_weight[weight] = by_weight.get(weight, 0) | part
        if mask != overlap:
            by_weight[w] = by_weight.get(w, 0) | mask ^ overlap
        seen |= mask
    return [(mask, w) for w, mask in by_weight.items() if w]


def partition(masks: Iterable[int]) -> list[int]:
    """The coarsest disjoint masks of which each given one is a union."""
    parts: list[int] = []
    for mask in set(masks):
        rest = mask & ~sum(parts)
        parts = [p for part in parts for p in (part & mask, part & ~mask) if p]
        if rest:
            parts.append(rest)
    return parts


class Sum:
    """A weighted sum of words, modulo a polynomial with a constant term."""

    def __init__(self, modulus: int, forms: Forms, seconds: float = math.inf):
        self.modulus, self.forms = modulus, forms
        self._deadline = time.monotonic() + seconds
        self.used_carry_bound = False
        self._constant = 0
        self._weights: dict[Word, Weights] = {}
        self._queue: list[tuple[int, Word]] = []
        self._products: defaultdict[tuple[Word, int, Word, int], Weights] = defaultdict(
            lambda: defaultdict(int)
        )
        """(a, u, b, v) stands for the carry-less product of a & u and b & v."""
        self._selectors: dict[Word, list[tuple[int, Terms]]] = {}

    def add(self, x: Value, weight: int, mask: int = ALL) -> None:
        """Add weight·(x & mask)."""
        if isinstance(x, int):
            self._constant ^= times(weight, x & mask, self.modulus)
        elif mask := mask & x.may:
            if x not in self._weights:
                self._weights[x] = defaultdict(int)
                if x.op > Op.ADDRESS:
                    heapq.heappush(self._queue, (-x.index, x))
            self._weights[x][mask] ^= weight

    def counterexample(self) -> dict[Word, int] | None:
        """Inputs at which the sum is not 0, if there are any. The inputs not named are 0.

        Raises `OutOfReach` or `TimeoutError` if it cannot tell.
        """
        while self._queue:
            self._check_time()
            word = heapq.heappop(self._queue)[1]
            if weights := cells(self._weights.pop(word)):
                self._rewrite(word, weights)
        monomials = list(self._monomials())
        if self._constant:
            return {}
        for word, pending in self._weights.items():
            for mask, _ in cells(pending):
                return {word: mask & -mask}
        for a, i, b, j in monomials:
            return {a: 1 << i | 1 << j} if a is b else {a: 1 << i, b: 1 << j}
        return None

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeoutError

    def _rewrite(self, word: Word, weights: Cells) -> None:
        if word.op is Op.XOR:
            for mask, w in weights:
                self.add(word.x, w, mask)
                self.add(word.y, w, mask)
            return
        parts, product, carries = shape(word)
        wanted = sum(mask for mask, _ in weights)
        if wanted & carries:
            raise OutOfReach(
                word, "is a comparison" if word.op is Op.LESS else "can carry into a bit that is used"
            )
        self.used_carry_bound |= word.op is Op.MUL and bool(product)
        if word.op >= Op.MUL and isinstance(word.y, int):
            self._scale(word.x, word.y, weights)
        else:
            for x, by, keep in parts:
                for mask, w in weights:
                    if mask & keep:
                        self.add(x, times_power(w, by, self.modulus), shifted(mask & keep, -by))
        if wanted & product:
            inside = [(mask & product, w) for mask, w in weights if mask & product]
            (self._multiply if word.op >= Op.MUL else self._conjoin)(word.x, word.y, inside)

    def _scale(self, x: Word, c: int, weights: Cells) -> None:
        """Add the carry-less product of x and a constant."""
        for mask, w in weights:
            if not sumset(x.may, c) & ~mask:
                self.add(x, times(w, c, self.modulus))
            else:
                for i in positions(c):
                    self.add(x, times_power(w, i, self.modulus), mask >> i)

    def _multiply(self, x: Word, y: Word, weights: Cells) -> None:
        """With constant parts c and d, xy = (x + c)(y + d) + cy + dx + cd."""
        (left, c), (right, d) = self.forms.of(x), self.forms.of(y)
        if c or d:
            self._scale(y, c, weights)
            self._scale(x, d, weights)
            for mask, w in weights:
                self.add(clmul(c, d), w, mask)
        self._expand(left, right, weights)

    def _conjoin(self, x: Word, y: Word, weights: Cells) -> None:
        """Add x & y. Wherever y repeats one bit, that is the product of x and the bit."""
        (left, c), (right, d) = self.forms.of(x), self.forms.of(y)
        for mask, w in weights if c or d else ():
            for part, keep in ((y, c), (x, d), (c, d)):
                self.add(part, w, mask & keep)
        if _fan_out(left) > _fan_out(right):
            y, left, right = x, right, left
        if y not in self._selectors:
            self._selectors[y] = _repeats(right)
        for where, bit in self._selectors[y]:
            self._expand(left, bit, [(mask & where, w) for mask, w in weights if mask & where])

    def _expand(self, left: Terms, right: Terms, weights: Cells) -> None:
        seconds = [(b, t, shifted(mask, -t)) for (b, t), mask in right.items()]
        for (a, s), mask_a in left.items():
            u = shifted(mask_a, -s)
            for b, t, v in seconds:
                key, reach = (a, u, b, v) if a.index <= b.index else (b, v, a, u), sumset(u, v)
                for mask, w in weights:
                    if mask := shifted(mask, -s - t) & reach:
                        self._products[key][mask] ^= times_power(w, s + t, self.modulus) if s + t else w

    def _monomials(self) -> Iterator[tuple[Word, int, Word, int]]:
        """Some of the terms aᵢbⱼ that do not cancel, if any are left. Squares move to the linear terms.

        The words are cut until their masks are equal or disjoint. Each bit of each product of two pieces is
        then a sum of monomials that no other holds, so these bits are linearly independent.
        """
        pairs: defaultdict[tuple[Word, Word], list[tuple[int, int, Cells]]] = defaultdict(list)
        for (a, u, b, v), pending in self._products.items():
            if weights := cells(pending):
                pairs[a, b].append((u, v, weights))
        for (a, b), entries in pairs.items():
            opaque = [OutOfReach(word, _CURVED) for word in (a, b) if word.op > Op.ADDRESS]
            if opaque and a is b:
                raise opaque[0]
            firsts, seconds = [u for u, _, _ in entries], [v for _, v, _ in entries]
            rows, columns = [partition(firsts + seconds)] * 2 if a is b else map(partition, (firsts, seconds))
            pieces: defaultdict[tuple[int, int], Weights] = defaultdict(lambda: defaultdict(int))
            for u, v, weights in entries:
                self._check_time()
                inside = [q for q in columns if q & v]
                for p, q in ((p, q) for p in rows if p & u for q in inside):
                    for mask, w in weights:
                        if a is b and p == q:
                            for i in positions(p):
                                self.add(a, times_power(w, i, self.modulus), (mask >> 2 * i & 1) << i)
                        elif mask := mask & sumset(p, q):
                            pieces[(q, p) if a is b and q < p else (p, q)][mask] ^= w
            for (p, q), pending in pieces.items():
                for mask, _ in cells(pending)[:1]:
                    if opaque:  # its bits are not free, so only their absence shows anything
                        raise opaque[0]
                    k = mask.bit_length() - 1
                    i = next(i for i in positions(p) if i <= k and q >> (k - i) & 1)
                    yield a, i, b, k - i


def _fan_out(terms: Terms) -> float:
    """How often a form uses each of its source bits. It only picks the cheaper of two ways to expand."""
    sources = {(x, shifted(mask, -s)) for (x, s), mask in terms.items()}
    return len(terms) / max(1, len(sources))


def _repeats(terms: Terms) -> list[tuple[int, Terms]]:
    """The distinct bits of a linear form, each as a form of one bit, with the mask of where it stands."""
    sources: defaultdict[int, list[tuple[Word, int]]] = defaultdict(list)
    for (x, s), mask in terms.items():
        for i in positions(mask):
            sources[i].append((x, s - i))
    where: defaultdict[frozenset[tuple[Word, int]], int] = defaultdict(int)
    for i, bits in sources.items():
        where[frozenset(bits)] |= 1 << i
    return [(mask, dict.fromkeys(bits, 1)) for bits, mask in where.items()]
