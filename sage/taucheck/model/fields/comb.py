"""Comb multiplication (López and Dahab 2000), and its forms AB,AC and AB+CD (Negre and Robert 2013)."""

from collections.abc import Sequence

from taucheck.model.fields.reduction import reduce_shift
from taucheck.model.fields.registers import align, registers_of, shl64, shr64
from taucheck.model.fields.words import WORD, W, Words, join, words_of, zeros
from taucheck.model.runtime import Element
from taucheck.model.structures import Field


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


def accumulate(m: int, terms: Sequence[tuple[list[Words], Words]]) -> Words:
    """The sum of A·B over the pairs (table of A, B): one nibble of every word of B, then R ← R·z⁴."""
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


def comb_mul(m: int, A: Words, B: Words) -> Words:
    """Negre and Robert, Algorithms 1 and 6; Fong et al. (2003), Algorithm 2.1 with w = 4."""
    return accumulate(m, [(table(m, A), B)])


def comb_mul_abac(m: int, A: Words, B: Words, C: Words) -> tuple[Words, Words]:
    """One table serves both products."""
    T = table(m, A)
    return accumulate(m, [(T, B)]), accumulate(m, [(T, C)])


def comb_mul_abcd(m: int, A: Words, B: Words, C: Words, D: Words) -> Words:
    """Algorithm 3: one accumulator, shifted once for both products."""
    return accumulate(m, [(table(m, A), B), (table(m, C), D)])


def comb128(m: int, terms: Sequence[tuple[list[Words], Words]]) -> Words:
    """`accumulate` in 128-bit registers, where only shifts by whole bytes are cheap.

    Two passes take the high and then the low nibble of every byte of B. Within a pass R moves a byte at a
    time, so that a single shift by four bits remains, between the passes.
    """
    N = len(terms[0][1])
    in_registers = [([registers_of(join(entry), N // 2 + 1) for entry in T], B) for T, B in terms]

    def one_pass(nibble: int) -> list[int]:
        R = [0] * (N + 1)
        for k in reversed(range(16)):
            R = [align(R[i], R[i - 1] if i else 0, 120) for i in range(N + 1)]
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


def _sum_of_products(F: Field, width: int, *terms: tuple[list[Words], Element]) -> Element:
    comb = {64: accumulate, 128: comb128}[width]
    return reduce_shift(F, join(comb(F.m, [(T, words_of(F, b)) for T, b in terms])))


def mul(F: Field, a: Element, b: Element, width: int = 64) -> Element:
    return _sum_of_products(F, width, (table(F.m, words_of(F, a)), b))


def mul_right_to_left(F: Field, a: Element, b: Element) -> Element:
    return reduce_shift(F, join(right_to_left(words_of(F, a), words_of(F, b))))


def mul_abac(F: Field, a: Element, b: Element, c: Element, width: int) -> tuple[Element, Element]:
    T = table(F.m, words_of(F, a))
    return _sum_of_products(F, width, (T, b)), _sum_of_products(F, width, (T, c))


def mul_abcd(F: Field, a: Element, b: Element, c: Element, d: Element, width: int) -> Element:
    return _sum_of_products(F, width, (table(F.m, words_of(F, a)), b), (table(F.m, words_of(F, c)), d))
