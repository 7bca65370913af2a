"""Binary polynomials as lists of 64-bit words, lowest first, and a word that counts what is done to it."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

from taucheck.model.runtime import Element
from taucheck.model.structures import Field

W = 64
WORD = 1 << W
"""`x % WORD` is what a 64-bit register keeps of x. It is no operation of its own."""

Words: TypeAlias = list[int]


def split(bits: int, count: int, width: int = W) -> Words:
    return [(bits >> (width * i)) % (1 << width) for i in range(count)]


def join(words: Sequence[int], width: int = W) -> int:
    return sum(int(word) << (width * i) for i, word in enumerate(words))


def words_of(F: Field, a: Element) -> Words:
    return split(F.integer(a), F.params.words)


def zeros(like: Words, count: int) -> Words:
    """Zero words, which count if those of `like` do."""
    return [like[0] * 0] * count


def xor(A: Words, B: Words) -> Words:
    """A + B. Words that only the longer one has are copied."""
    return [a ^ b for a, b in zip(A, B, strict=False)] + A[len(B) :] + B[len(A) :]


def clmul(a: int, b: int) -> int:
    """The carry-less product of two integers of any length."""
    product = 0
    while b:
        lowest = b & -b
        product ^= a * lowest
        b ^= lowest
    return product


def mult64(a: int, b: int) -> Words:
    """The processor's carry-less multiplication: two words from one and one."""
    product = split(clmul(int(a), int(b)), 2)
    if isinstance(a, Counted):
        a.tally["Mult64"] += 1
        return counted(product, a.tally)
    return product


class Counted(int):
    """A word that tallies the operations that Negre and Robert (2013) count.

    >>> tally = Counter()
    >>> a, b = counted([3, 5], tally)
    >>> (a << 1) % WORD ^ b, dict(tally)
    (3, {'WShift': 1, 'WXOR': 1})
    """

    tally: Counter[str]

    def _result(self, value: int, operation: str | None = None) -> "Counted":
        if operation:
            self.tally[operation] += 1
        result = Counted(value)
        result.tally = self.tally
        return result

    def __xor__(self, other: int) -> "Counted":
        return self._result(int(self) ^ int(other), "WXOR")

    def __and__(self, other: int) -> "Counted":
        return self._result(int(self) & int(other), "WAND")

    def __lshift__(self, count: int) -> "Counted":
        return self._result(int(self) << count, "WShift")

    def __rshift__(self, count: int) -> "Counted":
        return self._result(int(self) >> count, "WShift")

    def __mod__(self, size: int) -> "Counted":
        return self._result(int(self) % size)

    def __mul__(self, zero: int) -> "Counted":
        return self._result(int(self) * zero)

    __rxor__ = __xor__


def counted(words: Words, tally: Counter[str]) -> Words:
    origin = Counted(0)
    origin.tally = tally
    return [origin._result(word) for word in words]
