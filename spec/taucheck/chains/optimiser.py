"""The best chain under each of the paper's four cost models, and the time/memory frontier."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction

from taucheck.chains.chain import Chain
from taucheck.chains.costs import Costs, Plan, TableKind, price
from taucheck.chains.deadline import Deadline, OutOfTime
from taucheck.chains.search import Search
from taucheck.chains.shortest import binary_chain, shortest_chain

MANY_TABLES = 5
"""From here on the bound on tables seldom binds, so the far smaller search without it comes first."""


class Model(StrEnum):
    """What the search knows of the costs (section 7)."""

    TABLE_FREE = "tf"
    MINIMUM_LENGTH = "ml"
    SINGLE_TABLE_COST = "st"
    VARIABLE_TABLE_COST = "vt"

    @property
    def description(self) -> str:
        return self.name.lower().replace("_", " ").replace("table free", "table-free")


@dataclass(frozen=True)
class Result:
    plans: tuple[Plan, ...]
    """By rising memory and falling time, priced in full whatever the model. `optimise` gives one."""
    optimal: bool
    """Under the model. False if the time ran out."""
    expanded: int

    @property
    def best(self) -> Plan:
        return min(self.plans, key=lambda plan: plan.cost)


def optimise(costs: Costs, model: Model = Model.VARIABLE_TABLE_COST, seconds: float = math.inf) -> Result:
    """The chain of least cost, time and memory together."""
    run = _Run(costs, model, seconds)
    return run.result(run.minimise())


def frontier(costs: Costs, model: Model = Model.VARIABLE_TABLE_COST, seconds: float = math.inf) -> Result:
    """Every chain that is faster than all those with no more memory; one for each such point."""
    run = _Run(costs, model, seconds)
    return run.result(run.sweep())


def _pareto(plans: list[Plan]) -> list[Plan]:
    kept: list[Plan] = []
    for plan in sorted(plans, key=lambda plan: (plan.memory, plan.time)):
        if not kept or plan.time < kept[-1].time:
            kept.append(plan)
    return kept


class _Run:
    """One search for each kind of table and each number n of them, sharing the best chains so far."""

    def __init__(self, costs: Costs, model: Model, seconds: float) -> None:
        self._costs, self._model, self._deadline = costs, model, Deadline(seconds)
        self._expanded, self._optimal = 0, True
        # Each kind as the model sees it, and as it is.
        self._kinds = {
            kind if model is Model.VARIABLE_TABLE_COST else replace(kind, times=kind.times[:1]): kind
            for kind in costs.kinds
            if model is not Model.TABLE_FREE
        }
        times = [costs.mul, costs.sqr, *(tau for kind in self._kinds for tau in kind.times)]
        self._scale = math.lcm(*(time.denominator for time in times))
        try:
            self._shortest = shortest_chain(costs.m, self._deadline)
        except OutOfTime:
            self._shortest, self._optimal = binary_chain(costs.m), False
        self._length = len(self._shortest.steps)
        # No optimum has more lookups than the shortest chain has steps.
        self._cases = [(k, n) for k in self._kinds for n in range(1, self._length + 1) if costs.allows(k, n)]
        self._plans = [price(costs, self._shortest)] + [self._with_tables(k, n) for k, n in self._cases]
        self._floors: dict[Fraction, Fraction] = {}
        """By τ, a time that no chain beats with any number of tables."""

    def minimise(self) -> list[Plan]:
        costs = self._costs

        def traits(kind: TableKind, n: int) -> tuple[Fraction, ...]:
            return kind.tau(n), Fraction(-n), costs.c_mem(kind, n)

        # A case is needless if another has lookups as fast, as many tables and memory as cheap.
        cases: list[tuple[TableKind, int]] = []
        for case in sorted(self._cases, key=lambda case: (traits(*case), costs.memory(*case))):
            own = traits(*case)
            if not any(all(x <= y for x, y in zip(traits(*kept), own, strict=True)) for kept in cases):
                cases.append(case)
        cases.sort(key=lambda c: Fraction(self._search(*c).lower_bound, self._scale) + costs.c_mem(*c))
        self._solve(cases, by_memory=False)
        return [min(self._plans, key=lambda plan: (plan.cost, plan.memory))]

    def sweep(self) -> list[Plan]:
        self._solve(sorted(self._cases, key=lambda case: self._costs.memory(*case)), by_memory=True)
        return _pareto(self._plans)

    def result(self, plans: list[Plan]) -> Result:
        priced = [price(self._costs, p.chain, self._kinds[p.kind] if p.kind else None) for p in plans]
        return Result(tuple(_pareto(priced)), self._optimal, self._expanded)

    def _with_tables(self, kind: TableKind, n: int) -> Plan:
        """The shortest chain, with the n tables that save it most."""
        steps = self._shortest.steps
        saving: dict[int, Fraction] = {}
        for step in steps:
            saving[step.b] = saving.get(step.b, 0) + step.b * self._costs.sqr - kind.tau(n)
        tables = sorted((b for b in saving if saving[b] > 0), key=lambda b: -saving[b])[:n]
        chain = Chain(self._costs.m, tuple(step._replace(table=step.b in tables) for step in steps))
        return price(self._costs, chain, kind)

    def _search(self, kind: TableKind, n: int, *, free: bool = False) -> Search:
        mul, sqr, tau = (int(time * self._scale) for time in (self._costs.mul, self._costs.sqr, kind.tau(n)))
        return Search(self._costs.m - 1, mul, sqr, tau, None if free else n, self._length)

    def _solve(self, cases: list[tuple[TableKind, int]], *, by_memory: bool) -> None:
        """Good chains for all the cases first, which bound the exact searches and outlast a time-out."""
        if self._model is Model.MINIMUM_LENGTH or not self._optimal:
            return
        try:
            for exact in (False, True):
                for kind, n in cases:
                    self._deadline.check()
                    self._improve(kind, n, self._time_to_beat(kind, n, by_memory), exact)
        except OutOfTime:
            self._optimal = False

    def _time_to_beat(self, kind: TableKind, n: int, by_memory: bool) -> Fraction:
        if by_memory:
            return min(plan.time for plan in self._plans if plan.memory <= self._costs.memory(kind, n))
        return min(plan.cost for plan in self._plans) - self._costs.c_mem(kind, n)

    def _improve(self, kind: TableKind, n: int, time: Fraction, exact: bool) -> None:
        tau = kind.tau(n)
        if any(known <= tau and floor >= time for known, floor in self._floors.items()):
            return
        if exact and n >= MANY_TABLES:
            chains = list(self._chains(self._search(kind, n, free=True), time, exact))
            flat = replace(kind, times=(tau,))
            self._floors[tau] = price(self._costs, chains[-1], flat).time if chains else time
            if not chains:
                return
            if len(chains[-1].tables) <= n:
                self._plans.append(price(self._costs, chains[-1], kind))
                return
        for chain in self._chains(self._search(kind, n), time, exact):
            self._plans.append(price(self._costs, chain, kind))

    def _chains(self, search: Search, time: Fraction, exact: bool) -> Iterator[Chain]:
        method = search.astar if exact else search.beam
        try:
            yield from method(math.ceil(time * self._scale), self._deadline)
        finally:
            self._expanded += search.expanded
