"""Addition chains as Itoh–Tsujii inversion uses them."""

from dataclasses import dataclass
from typing import NamedTuple


class Step(NamedTuple):
    """β_a = β_(a−b)^(2^b) · β_b, where β_a = x^(2^a − 1). The b squarings are direct, or one table's."""

    a: int
    b: int
    table: bool = False


@dataclass(frozen=True)
class Chain:
    """A chain for m − 1, so that 1/x = β_(m−1)². Only a valid one can be made."""

    m: int
    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        terms = [1]
        for a, b, _ in self.steps:
            if a <= terms[-1] or b not in terms or a - b not in terms:
                raise ValueError(f"{a} = {a - b} + {b} does not extend the chain {terms}")
            terms.append(a)
        if terms[-1] != self.m - 1:
            raise ValueError(f"the chain ends at {terms[-1]}, not at {self.m - 1}")

    @property
    def terms(self) -> tuple[int, ...]:
        return (1, *(step.a for step in self.steps))

    @property
    def tables(self) -> tuple[int, ...]:
        """The distinct b that have a table, in increasing order."""
        return tuple(sorted({step.b for step in self.steps if step.table}))

    @property
    def lookups(self) -> int:
        return sum(step.table for step in self.steps)

    @property
    def squarings(self) -> int:
        """The direct ones, without the last, which follows the chain."""
        return sum(step.b for step in self.steps if not step.table)
