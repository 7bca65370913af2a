"""The cost model of Maitin-Shepard (2015), section 6. Costs are exact fractions in any one unit of time."""

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from taucheck.model.chains.chain import Chain
from taucheck.spec.errors import BadInput, quoted

MAX_DEGREE = 2048
MAX_BLOCK = 16
COST_DIGITS = 12
KIB = 1024
_NUMBER = r"(?:[0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})(?:e[+-]?[0-9]{1,3})?"


def check_degree(m: int) -> None:
    if not 2 <= m <= MAX_DEGREE:
        raise BadInput(f"the degree must be from 2 to {MAX_DEGREE}, not {quoted(str(m))}")


def parse_positive(text: str, name: str) -> Fraction:
    """A decimal number, such as a cost. `name` says in a refusal which one it was."""
    if not re.fullmatch(f"[+-]?{_NUMBER}", text.strip().lower()):
        raise BadInput(f"{name} must be a finite decimal number, not {quoted(text)}")
    value = Fraction(text)
    if value <= 0:
        raise BadInput(f"{name} must be positive, not {quoted(text)}")
    if not Fraction(1, 10**COST_DIGITS) <= value <= 10**COST_DIGITS:
        raise BadInput(f"{name} must be from 1e-{COST_DIGITS} to 1e{COST_DIGITS}, not {quoted(text)}")
    return value


def parse_size(text: str, name: str) -> int:
    """Bytes, from `4096`, `170KiB`, `1.5 MiB`, `64k` (binary) or `100kB` (decimal)."""
    match = re.fullmatch(rf"({_NUMBER})\s*(?:([kmg])(ib|i|b)?|b)?", text.strip().lower())
    if not match:
        raise BadInput(f"{name} must be a size such as 65536 or 170KiB, not {quoted(text)}")
    number, prefix, suffix = match.groups()
    base = 1000 if suffix == "b" else KIB
    return int(Fraction(number) * base ** ("kmg".index(prefix) + 1 if prefix else 0))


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
        if self.block is not None and not 1 <= self.block <= MAX_BLOCK:
            raise BadInput(f"a block size must be from 1 to {MAX_BLOCK}, not {self.block}")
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

    def __post_init__(self) -> None:
        check_degree(self.m)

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
