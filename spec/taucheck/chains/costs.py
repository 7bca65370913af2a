"""The cost model of Maitin-Shepard (2015), section 6. Costs are exact fractions in any one unit of time."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from taucheck.chains.chain import Chain
from taucheck.spec.errors import BadInput

KIB = 1024


@dataclass(frozen=True)
class TableKind:
    """One way to tabulate a multi-squaring. All the tables of a chain are of one kind."""

    block: int | None
    """B, the bits of the operand that index each part; None for a bit matrix, read whole in constant time."""
    times: tuple[Fraction, ...]
    """τ_(B,n) for n = 1, 2, ...: one lookup while n tables are in use. The last holds for any greater n."""
    limit: int | None = None
    """The most tables for which `times` is known to hold."""

    def __post_init__(self) -> None:
        if any(later < earlier for earlier, later in pairwise(self.times)):
            raise BadInput(f"the costs for {self.name} must not fall as more tables are in use")

    @property
    def name(self) -> str:
        return "bit matrix" if self.block is None else f"B = {self.block}"

    def tau(self, n: int) -> Fraction:
        return self.times[min(n, len(self.times)) - 1]


def table_bytes(m: int, block: int | None, word_bits: int = 64) -> int:
    """s_(m,B): ⌈m/B⌉ parts of 2^B elements. A bit matrix has m elements."""
    elements = m if block is None else -(-m // block) << block
    return elements * -(-m // word_bits) * word_bits // 8


@dataclass(frozen=True)
class Costs:
    m: int
    mul: Fraction
    sqr: Fraction
    kinds: tuple[TableKind, ...] = ()
    memory_cost: Fraction = Fraction(0)
    """c_mem, for each KiB of tables."""
    max_memory: int | None = None
    max_tables: int | None = None
    word_bits: int = 64

    def memory(self, kind: TableKind | None, n: int) -> int:
        return n * table_bytes(self.m, kind.block, self.word_bits) if kind else 0

    def c_mem(self, kind: TableKind | None, n: int) -> Fraction:
        return self.memory_cost * self.memory(kind, n) / KIB

    def allows(self, kind: TableKind, n: int) -> bool:
        limits = ((n, kind.limit), (n, self.max_tables), (self.memory(kind, n), self.max_memory))
        return all(limit is None or value <= limit for value, limit in limits)


@dataclass(frozen=True)
class Plan:
    """A chain with its kind of table, and what it costs."""

    chain: Chain
    kind: TableKind | None
    time: Fraction
    """The steps alone, as the paper counts: the inversion takes one more squaring."""
    memory: int
    cost: Fraction
    """`time` and the cost of the memory."""


def price(costs: Costs, chain: Chain, kind: TableKind | None = None) -> Plan:
    n = len(chain.tables)
    time = len(chain.steps) * costs.mul + chain.squarings * costs.sqr
    if not n:
        return Plan(chain, None, time, 0, time)
    if kind is None:
        raise ValueError("a chain with tables needs their kind")
    time += chain.lookups * kind.tau(n)
    return Plan(chain, kind, time, costs.memory(kind, n), time + costs.c_mem(kind, n))
