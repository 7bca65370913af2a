"""Reduction modulo f = z^m + r, by z^m ≡ r."""

from taucheck.model.fields.registers import REGISTER, align, registers_of, shl64, shr64
from taucheck.model.fields.words import W, clmul, join, split
from taucheck.model.runtime import Element
from taucheck.model.structures import Field


def fold(F: Field, c: int, top: int) -> int:
    """Brings c below degree `top` ≥ m: what lies above is added back, shifted once for each term of r."""
    while high := c >> top:
        c %= 1 << top
        for e in F.params.exponents[1:]:
            c ^= high << (top - F.m + e)
    return c


def remainder(F: Field, c: int) -> int:
    return fold(F, c, F.m)


def reduce_loose(F: Field, c: int) -> int:
    """LR2 (Negre and Robert 2013, section 4.2): only as far as fits the words of an element."""
    return fold(F, c, W * F.params.words)


def reduce_shift(F: Field, c: int) -> Element:
    """Whole words first, then the bits of the top word from m up."""
    return F.element(remainder(F, reduce_loose(F, c)))


def reduce_clmul(F: Field, c: int) -> Element:
    """The same two folds, where one carry-less product with r replaces a word's shifts."""
    r = F.params.modulus ^ 1 << F.m
    for top in (W * F.params.words, F.m):
        while high := c >> top:
            c %= 1 << top
            for i, word in enumerate(split(high, F.params.words)):
                c ^= clmul(word, r << (top - F.m)) << (W * i)
    return F.element(c)


def factored_283(c: int) -> int:
    """Aranha et al. (2012), Algorithm 2, for r = (z⁷ + 1)(z⁵ + 1). Exact up to degree 575."""
    c0, c1, c2, c3, c4 = registers_of(c, 5)
    # (c4, c3, c2) ← c div z^283
    t2, t0, t1 = c2, align(c3, c2, 64), align(c4, c3, 64)
    c4, c3, c2 = shr64(c4, 27), shr64(c3, 27) ^ shl64(t1, 37), shr64(c2, 27) ^ shl64(t0, 37)
    for e in (7, 5):  # steps 4 to 6, then 7 to 9: times z^e + 1
        c4 ^= shr64(align(c4, c3, 120), 8 - e)
        c3 ^= shl64(c3, e) ^ shr64(align(c3, c2, 64), 64 - e)
        c2 ^= shl64(c2, e) ^ shr64((c2 << 64) % REGISTER, 64 - e)
    c0, c1, c2 = c0 ^ c2, c1 ^ c3, t2 ^ c4
    # What this has put above degree 282 is folded in the same way.
    t0 = shr64(c4, 27)
    t1 = t0 ^ shl64(t0, 5)
    t0 = t1 ^ shl64(t1, 7)
    return join([c0 ^ t0, c1, c2 & 0x7FFFFFF], 128)


def reduce_factored(F: Field, c: int) -> Element:
    return F.element(factored_283(c))
