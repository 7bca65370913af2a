"""Maps that are linear over GF(2), given by their columns: the images of 1, z, …, z^(m−1)."""

from collections.abc import Sequence
from functools import cache, lru_cache

from taucheck.model.runtime import Element
from taucheck.model.structures import Field


def by_matrix(F: Field, columns: Sequence[Element], a: Element) -> Element:
    """The sum of the columns that the bits of a select. The C reads every column and masks it."""
    bits = F.integer(a)
    return sum((column for i, column in enumerate(columns) if bits >> i & 1), F.zero)


class Table:
    """For each block of input bits, the images of all its values (Maitin-Shepard 2015, section 4)."""

    def __init__(self, F: Field, columns: Sequence[Element], block: int) -> None:
        self.zero, self.block = F.zero, block
        self.rows = []
        for start in range(0, len(columns), block):
            row = [F.zero]
            for column in columns[start : start + block]:
                row += [entry + column for entry in row]
            self.rows.append(row)

    def __call__(self, bits: int) -> Element:
        size = 1 << self.block
        return sum((row[(bits >> (self.block * i)) % size] for i, row in enumerate(self.rows)), self.zero)


@lru_cache(maxsize=256)
def multisqr_columns(F: Field, k: int) -> list[Element]:
    """(z^i)^(2^k) = (z^(2^k))^i."""
    image, columns = F.z ** (2**k), [F.one]
    while len(columns) < F.m:
        columns.append(columns[-1] * image)
    return columns


@lru_cache(maxsize=64)
def multisqr_table(F: Field, k: int, block: int) -> Table:
    return Table(F, multisqr_columns(F, k), block)


@cache
def halftrace_column(F: Field, i: int) -> Element:
    """H(z^i). H commutes with squaring."""
    return halftrace_column(F, i // 2) ** 2 if i and i % 2 == 0 else F.halftrace(F.z**i)
