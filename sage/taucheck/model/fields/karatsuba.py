"""Products from word products: Karatsuba's recursion, and the five-word formula of Aranha et al. (2012)."""

from collections.abc import Callable
from typing import TypeAlias

from taucheck.model.fields.reduction import reduce_shift
from taucheck.model.fields.words import Words, join, mult64, split, words_of, xor
from taucheck.model.runtime import Element
from taucheck.model.structures import Field

Mult64: TypeAlias = Callable[[int, int], Words]

SPACING = 5


def mult64_integer(a: int, b: int, spacing: int = SPACING) -> Words:
    """`mult64` in constant time from integer products, of operands that keep one bit in five.

    A column of such a product sums at most 13 bits, so its carries stay in the four-bit gap above it. With
    one bit in four a column can reach 16, and the result is wrong.
    """
    comb = [sum(1 << k for k in range(i, 128, spacing)) for i in range(spacing)]
    product = 0
    for i in range(spacing):
        for j in range(spacing):
            product ^= (a & comb[i]) * (b & comb[j]) & comb[(i + j) % spacing]
    return split(product, 2)


def _halves(A: Words) -> tuple[Words, Words, Words]:
    """A0, A1 and A0 + A1. Of an odd number of words, A0 has the one more."""
    h = (len(A) + 1) // 2
    return A[:h], A[h:], xor(A[:h], A[h:])


def _reconstruct(R0: Words, R1: Words, R2: Words) -> Words:
    """R0 + (R0 + R1 + R2)·X + R1·X², in 5N/2 XORs: both halves of the middle hold high(R0) + low(R1)."""
    h = len(R0) // 2
    shared = xor(R0[h:], R1[:h])
    return R0[:h] + xor(xor(shared, R0[:h]), R2[:h]) + xor(xor(shared, R1[h:]), R2[h:]) + R1[h:]


def karat_rec(A: Words, B: Words, leaf: Mult64 = mult64) -> Words:
    """Negre and Robert (2013), Algorithm 2, for any number of words."""
    if len(A) == 1:
        return leaf(A[0], B[0])
    return _reconstruct(*(karat_rec(Ai, Bi, leaf) for Ai, Bi in zip(_halves(A), _halves(B), strict=True)))


def karat_rec_abcd(A: Words, B: Words, C: Words, D: Words) -> Words:
    """Algorithm 4: the sum is taken at the leaves, so that there is one reconstruction."""
    if len(A) == 1:
        return xor(mult64(A[0], B[0]), mult64(C[0], D[0]))
    parts = zip(_halves(A), _halves(B), _halves(C), _halves(D), strict=True)
    return _reconstruct(*(karat_rec_abcd(*part) for part in parts))


def karat_rec_abac(A: Words, B: Words, C: Words) -> tuple[Words, Words]:
    """Algorithm 5: the halves of A are added once."""
    if len(A) == 1:
        return mult64(A[0], B[0]), mult64(A[0], C[0])
    parts = zip(_halves(A), _halves(B), _halves(C), strict=True)
    (R0, S0), (R1, S1), (R2, S2) = (karat_rec_abac(*part) for part in parts)
    return _reconstruct(R0, R1, R2), _reconstruct(S0, S1, S2)


def five_words(a: Words, b: Words) -> Words:
    """Aranha et al., Algorithm 1, with steps 15 and 18 corrected. A register is a list of two words."""

    def add(first: Words, *others: Words) -> Words:
        return add(xor(first, others[0]), *others[1:]) if others else first

    c0, c1, c2, c3, c4 = ([a[i], b[i]] for i in range(5))
    c5, c6, c7, c8 = add(c0, c1), add(c0, c2), add(c2, c4), add(c3, c4)
    c9, c10, c11 = add(c3, c6), add(c1, c7), add(c5, c8)
    c12 = add(c2, c11)
    m = [mult64(*c) for c in (c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12)]

    # Steps 9 to 17 leave in c_i the coefficient of z^(64i).
    c0, c8 = m[0], m[4]
    c1 = add(c0, m[1])
    c1, c2 = add(c1, m[5]), add(c1, m[6], m[2])
    c7 = add(c8, m[3])
    c7, c6 = add(c7, m[8]), add(c7, m[7], m[2])
    c5 = add(m[11], m[12])
    c3 = add(c5, m[9], c0, c6)
    c4 = add(c1, c7, m[9], m[10], m[12])
    c5 = add(c5, c2, c8, m[10])

    # The odd ones straddle two registers, so they move by a word.
    c9 = [c7[1], 0]
    c7, c5, c3, c1 = [c5[1], c7[0]], [c3[1], c5[0]], [c1[1], c3[0]], [0, c1[0]]
    return add(c0, c1) + add(c2, c3) + add(c4, c5) + add(c6, c7) + add(c8, c9)


def mul_wide(F: Field, a: Element, b: Element) -> int:
    return join(karat_rec(words_of(F, a), words_of(F, b)))


def mul(F: Field, a: Element, b: Element) -> Element:
    return reduce_shift(F, mul_wide(F, a, b))


def mul_integer(F: Field, a: Element, b: Element) -> Element:
    return reduce_shift(F, join(karat_rec(words_of(F, a), words_of(F, b), mult64_integer)))


def mul_five_words(F: Field, a: Element, b: Element) -> Element:
    return reduce_shift(F, join(five_words(words_of(F, a), words_of(F, b))))


def mul_ab_ac(F: Field, a: Element, b: Element, c: Element) -> tuple[Element, Element]:
    R, S = karat_rec_abac(words_of(F, a), words_of(F, b), words_of(F, c))
    return reduce_shift(F, join(R)), reduce_shift(F, join(S))


def mul_ab_cd(F: Field, a: Element, b: Element, c: Element, d: Element) -> Element:
    return reduce_shift(F, join(karat_rec_abcd(*(words_of(F, x) for x in (a, b, c, d)))))
