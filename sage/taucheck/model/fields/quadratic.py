"""Trace, half-trace and the solvers of x² + x = c (Fong et al. 2003, sections 4.2.1 and 4.2.2).

The solvers move terms from c to a partial root s, keeping c + s² + s fixed, until c has only terms z^i whose
half-trace is stored. They drop H(1) and Tr(z^i), which are 0 or 1 and only choose between the two roots.
"""

from collections.abc import Iterable
from functools import cache

from taucheck.model.fields.linear import Table, by_matrix, halftrace_column
from taucheck.model.fields.roots import even_and_odd_by_shuffles
from taucheck.model.runtime import Element
from taucheck.model.structures import Field

_ODD_163 = frozenset(range(1, 163, 2))
_TABLE_37 = _ODD_163 - {21, *range(41, 52), *range(83, 156)}
_TABLE_43 = frozenset({*range(1, 80, 2), 155, 157, 159})

SMALL_TABLES = {
    (163, 37): _TABLE_37,
    (163, 30): _TABLE_37 - {23, 25, 31, 35, 55, 59, 63},
    (163, 21): frozenset({1, 3, 5, 7, 9, 11, 13, 15, 17, 27, 29, 33, 37, 39, 53, 57, 61, 65, 69, 73, 157}),
    (233, 43): _TABLE_43,
    (233, 39): _TABLE_43 - {75, 77, 155, 157},
}
"""By (m, entries), the i whose H(z^i) Examples 4.8 and 4.9 store. The paper does not list its 30."""


@cache
def trace_mask(F: Field) -> int:
    """Bit i is Tr(z^i), the sum of the i-th powers of the roots of f, which Newton's identities give."""
    gaps = [F.m - e for e in F.params.exponents[1:]]
    mask = F.m % 2
    for i in range(1, F.m):
        mask |= sum(i if gap == i else mask >> (i - gap) for gap in gaps if gap <= i) % 2 << i
    return mask


def trace(F: Field, c: Element) -> Element:
    return F.element((F.integer(c) & trace_mask(F)).bit_count() % 2)


def halftrace_matrix(F: Field, c: Element) -> Element:
    return by_matrix(F, [halftrace_column(F, i) for i in range(F.m)], c)


@cache
def _table(F: Field, block: int, first: int, step: int) -> Table:
    return Table(F, [halftrace_column(F, i) for i in range(first, F.m, step)], block)


def halftrace_table(F: Field, c: Element, block: int) -> Element:
    return _table(F, block, 0, 1)(F.integer(c))


def halftrace_shuffle(F: Field, c: Element, block: int) -> Element:
    """Tables for the odd bits only (Negre and Robert 2013, section 4.2).

    The even bits of c are e² for the e that byte shuffles extract, and H(e²) = H(e) + e + Tr(e). Each round
    halves the length, down to a constant term.
    """
    s, odd_bits, e = 0, 0, F.integer(c)
    while e > 1:
        e, odd = even_and_odd_by_shuffles(e)
        s, odd_bits = s ^ e, odd_bits ^ odd
    s_in_field = F.element(s)
    return _table(F, block, 1, 2)(odd_bits) + s_in_field + trace(F, s_in_field) + e * halftrace_column(F, 0)


def _eliminate_even(m: int, c: int, s: int) -> tuple[int, int]:
    """H(z^(2i)) = H(z^i) + z^i."""
    for i in range((m - 1) // 2, 0, -1):
        if c >> (2 * i) & 1:
            c, s = c ^ 1 << i, s ^ 1 << i
    return c, s


def _add_stored(F: Field, c: int, s: int, stored: Iterable[int]) -> Element:
    x = sum((halftrace_column(F, i) for i in stored if c >> i & 1), F.element(s))
    return x + F.integer(x) % 2


def solve_basic(F: Field, c: Element) -> Element:
    """Algorithm 4.6: H(z^i) is stored for every odd i."""
    return _add_stored(F, *_eliminate_even(F.m, F.integer(c), 0), range(1, F.m, 2))


def reduced_table(F: Field) -> list[int]:
    """I0 ∪ I1, where f = z^m + r."""
    m, deg_r = F.params.exponents[:2]
    return [i for i in range(1, m, 2) if i <= (m - 1) // 2 or i >= m - deg_r]


def solve_reduced(F: Field, element: Element) -> Element:
    """Algorithm 4.7: between m/2 and m − deg r, z^i gives way to its square z^(2i−m)·r."""
    m, deg_r = F.params.exponents[:2]
    r = F.params.modulus ^ 1 << m
    c, s = F.integer(element), 0
    for i in range(m - deg_r - 1, (m - 1) // 2, -1):
        if i % 2 and c >> i & 1:
            c, s = c ^ r << (2 * i - m), s ^ 1 << i
    return _add_stored(F, *_eliminate_even(m, c, s), reduced_table(F))


def _add_term(F: Field, c: int, s: int, e: int) -> tuple[int, int]:
    """c + z^e, with z^e reduced mod f and each even exponent halved until it is odd."""
    if e >= F.m:
        for b in F.params.exponents[1:]:
            c, s = _add_term(F, c, s, e - F.m + b)
    elif e:
        while e % 2 == 0:
            e //= 2
            s ^= 1 << e
        c ^= 1 << e
    return c, s


def add_identity(F: Field, c: int, s: int, i: int) -> tuple[int, int]:
    """Moves z^i + z^(2i) from c to s, for i > m/2: the one identity that Examples 4.8 and 4.9 use."""
    return _add_term(F, *_add_term(F, c, s ^ 1 << i, i), 2 * i)


@cache
def schedule(F: Field, stored: frozenset[int]) -> list[tuple[int, int]]:
    """Steps (n, i) that clear each odd z^n outside `stored` by identity i, which no later step undoes.

    It is found backwards: an identity with one term that cannot be cleared yet clears that term.
    Raises ValueError if the table does not suffice.
    """
    left = sum(1 << n for n in range(1, F.m, 2) if n not in stored)
    steps: list[tuple[int, int]] = []
    while left:
        before = left
        for i in range((F.m + 1) // 2, F.m):
            terms = add_identity(F, 0, 0, i)[0] & left
            if terms.bit_count() == 1:
                steps.append((terms.bit_length() - 1, i))
                left ^= terms
        if left == before:
            raise ValueError(f"no identity clears any of the last {left.bit_count()} terms")
    return steps[::-1]


def solve_small(F: Field, element: Element, entries: int) -> Element:
    """Examples 4.8 and 4.9."""
    stored = SMALL_TABLES[F.m, entries]
    c, s = _eliminate_even(F.m, F.integer(element), 0)
    for n, i in schedule(F, stored):
        if c >> n & 1:
            c, s = add_identity(F, c, s, i)
    return _add_stored(F, c, s, stored)
