"""Comb multiplication (López and Dahab 2000), and its forms AB,AC and AB+CD (Negre and Robert 2013)."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from taucheck.model.fields.reduction import reduce_shift
from taucheck.model.fields.registers import align, registers_of, shl64, shr64
from taucheck.model.fields.words import WORD, W, Words, join, words_of, zeros
from taucheck.model.runtime import Element
from taucheck.model.structures import Field

Terms: TypeAlias = Sequence[tuple[list[Words], Words]]
"""The products of a sum, each as (table of A, B)."""
Comb: TypeAlias = Callable[[int, Terms], Words]


def table(m: int, A: Words) -> list[Words]:
    """T[u] = u·A for deg u < 4. An entry has m + 3 bits: for m = 127 that is one word more than A has."""
    A = A + zeros(A, (m + 3 + W - 1) // W - len(A))
    T = [zeros(A, len(A)), A]
    for k in range(1, 8):
        half = T[k]
        T.append([(half[0] << 1) % WORD])
        T[-1] += [(half[i] << 1) % WORD ^ (half[i - 1] >> 63) for i in range(1, len(A))]
        T.append([t ^ a for t, a in zip(T[-1], A, strict=True)])
    return T


def accumulate(m: int, terms: Terms) -> Words:
    """The sum of the terms: one nibble of every word of each B, then R ← R·z⁴."""
    N, n = len(terms[0][1]), (m + 3) // 4
    R = zeros(terms[0][1], 2 * N)
    for k in reversed(range(16)):
        for T, B in terms:
            for j in range(N if 16 * (N - 1) + k < n else N - 1):
                u = (B[j] >> (4 * k) if k else B[j]) & 0xF
                for i, word in enumerate(T[u]):
                    R[i + j] ^= word
        if k:
            carry = 0
            for i, word in enumerate(R):
                R[i], carry = (word << 4) % WORD ^ carry, word >> 60
    return R


def comb_mul(m: int, A: Words, B: Words, comb: Comb = accumulate) -> Words:
    """Negre and Robert, Algorithms 1 and 6; Fong et al. (2003), Algorithm 2.1 with w = 4."""
    return comb(m, [(table(m, A), B)])


def comb_mul_abac(m: int, A: Words, B: Words, C: Words, comb: Comb = accumulate) -> tuple[Words, Words]:
    """One table serves both products."""
    T = table(m, A)
    return comb(m, [(T, B)]), comb(m, [(T, C)])


def comb_mul_abcd(m: int, A: Words, B: Words, C: Words, D: Words, comb: Comb = accumulate) -> Words:
    """Algorithm 3: one accumulator, shifted once for both products."""
    return comb(m, [(table(m, A), B), (table(m, C), D)])


def accumulate128(m: int, terms: Terms) -> Words:
    """`accumulate` in 128-bit registers, where only shifts by whole bytes are cheap.

    Two passes take the high and then the low nibble of every byte of B. Within a pass R moves a byte at a
    time, so that a single shift by four bits remains, between the passes.
    """
    N = len(terms[0][1])
    in_registers = [([registers_of(join(entry), N // 2 + 1) for entry in T], B) for T, B in terms]

    def one_pass(nibble: int) -> list[int]:
        R = [0] * N
        for k in reversed(range(16)):
            R = [align(R[i], R[i - 1] if i else 0, 120) for i in range(N)]
            for T, B in in_registers:
                for j in range(k // 8, N, 2):
                    for i, register in enumerate(T[B[j] >> (8 * (k % 8) + nibble) & 0xF], j // 2):
                        R[i] ^= register
        return R

    high, low = one_pass(4), one_pass(0)
    carries = [shr64(align(high[i], high[i - 1] if i else 0, 64), 60) for i in range(N)]
    R = [low[i] ^ shl64(high[i], 4) ^ carries[i] for i in range(N)]
    return [word for register in R for word in (register % WORD, register >> W)]


def right_to_left(A: Words, B: Words) -> Words:
    """The comb without a table: bit k of every word of A, then B ← B·z."""
    R, B = zeros(A, 2 * len(A)), B + zeros(B, 1)
    for k in range(W):
        for j, a in enumerate(A):
            if a >> k & 1:
                for i, word in enumerate(B, j):
                    R[i] ^= word
        if k != W - 1:
            B = [(word << 1) % WORD ^ below >> 63 for word, below in zip(B, [0, *B], strict=False)]
    return R


def mul_right_to_left(F: Field, a: Element, b: Element) -> Element:
    return reduce_shift(F, join(right_to_left(words_of(F, a), words_of(F, b))))


def mul(F: Field, a: Element, b: Element, comb: Comb = accumulate) -> Element:
    return reduce_shift(F, join(comb_mul(F.m, words_of(F, a), words_of(F, b), comb)))


def mul_ab_ac(
    F: Field, a: Element, b: Element, c: Element, comb: Comb = accumulate
) -> tuple[Element, Element]:
    R, S = comb_mul_abac(F.m, words_of(F, a), words_of(F, b), words_of(F, c), comb)
    return reduce_shift(F, join(R)), reduce_shift(F, join(S))


def mul_ab_cd(F: Field, a: Element, b: Element, c: Element, d: Element, comb: Comb = accumulate) -> Element:
    A, B, C, D = (words_of(F, x) for x in (a, b, c, d))
    return reduce_shift(F, join(comb_mul_abcd(F.m, A, B, C, D, comb)))


def mul128(F: Field, a: Element, b: Element) -> Element:
    return mul(F, a, b, accumulate128)


def mul_ab_ac128(F: Field, a: Element, b: Element, c: Element) -> tuple[Element, Element]:
    return mul_ab_ac(F, a, b, c, accumulate128)


def mul_ab_cd128(F: Field, a: Element, b: Element, c: Element, d: Element) -> Element:
    return mul_ab_cd(F, a, b, c, d, accumulate128)
