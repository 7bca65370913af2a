"""The heuristic and the optimiser against exhaustive search on small targets."""

import math
import random
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement

import pytest

from taucheck.chains import search
from taucheck.chains.chain import Chain, Step
from taucheck.chains.costs import Costs, TableKind, price, table_bytes
from taucheck.chains.deadline import Deadline
from taucheck.chains.heuristic import Heuristic
from taucheck.chains.optimiser import Model, frontier, optimise
from taucheck.chains.shortest import binary_chain, shortest_chain

MUL, SQR = 45, 11
"""The costs of both counterexamples in the errata."""


def exhaustive(p, mul, sqr, tau, n):
    """The true cost to go, with no pruning, and a dictionary that fills with it for every state met."""
    states = {}

    def to_go(terms, tables):
        if terms[-1] == p:
            return 0
        if (terms, tables) not in states:
            options = []
            for b, c in combinations_with_replacement(terms, 2):
                if terms[-1] < b + c <= p:
                    longer = (*terms, b + c)
                    options.append(b * sqr + to_go(longer, tables))
                    options += [tau + to_go(longer, tables | {t}) for t in (b, c) if len(tables | {t}) <= n]
            states[terms, tables] = mul + min(options)
        return states[terms, tables]

    return to_go, states


@cache
def least_time(p, mul, sqr, tau, n):
    return exhaustive(p, mul, sqr, tau, n)[0]((1,), frozenset())


def printed_h1(w, a, t, tau, *, repaired):
    """Section 6.3 where a table exists and no more may be added, so that h = g_τ at w = p."""
    u, r = (w - a) // t, (w - a if repaired else w) % t
    return u * (tau + MUL) + (MUL + min(tau, r * SQR) if r else 0)


def test_printed_remainder_overestimates():
    true = exhaustive(18, MUL, SQR, 20, 1)[0]((1, 2, 4, 8, 9, 17), frozenset({8}))
    assert (printed_h1(18, 17, 8, 20, repaired=False), true) == (65, 56)
    assert printed_h1(18, 18, 8, 20, repaired=False) > 0
    assert Heuristic(18, MUL, SQR, 20).row(8, 0, 0)[17] == 56


def test_printed_heuristic_overestimates_with_the_remainder_repaired():
    start = (Step(2, 1), Step(3, 1))
    witness = Chain(23, (*start, Step(5, 2, True), Step(10, 5), Step(20, 10), Step(22, 2, True)))
    whole = price(Costs(23, Fraction(MUL), Fraction(SQR)), witness, TableKind(8, (Fraction(12),))).time
    assert (printed_h1(22, 3, 2, 12, repaired=True), whole - 2 * (MUL + SQR)) == (569, 369)
    assert Heuristic(22, MUL, SQR, 12).row(2, 0, 0)[3] <= 369


def overestimates(h, p, mul, sqr, tau, n):
    to_go, states = exhaustive(p, mul, sqr, tau, n)
    to_go((1,), frozenset())
    length = least_time(p, 1, 0, 0, 0)
    return sum(
        h(terms[-1], max(tables, default=0), n - len(tables), length - len(terms) + 1) > true
        for (terms, tables), true in states.items()
    )


SETTINGS = [(MUL, SQR, 20), (MUL, SQR, 12), (1, 10, 25), (100, 3, 1), (2, 5, 1), (7, 7, 30)]


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(
    "targets", [range(2, 14), pytest.param(range(14, 16), marks=pytest.mark.slow)], ids=["small", "larger"]
)
def test_heuristic_never_overestimates(setting, targets):
    for p in targets:
        heuristic = Heuristic(p, *setting)
        for n in range(4 if p < 12 else 3):
            assert not overestimates(lambda a, *key: heuristic.row(*key)[a], p, *setting, n)  # noqa: B023


def test_the_same_check_catches_the_printed_heuristic():
    def h(a, t, r, owed):
        return printed_h1(13, a, t, 12, repaired=True) if t * SQR > 12 else 0

    assert overestimates(h, 13, MUL, SQR, 12, 1)


@pytest.mark.parametrize("setting", SETTINGS)
def test_closed_form_is_the_optimum_of_the_relaxed_problem(setting):
    """The exchange argument, at targets that exhaustive search over chains cannot reach."""
    mul, sqr, tau = setting
    p = 64  # a power of 2, where the bound on steps adds nothing

    @cache
    def relaxed(a, t, r):
        if a >= p:
            return 0
        options = [d * sqr + relaxed(a + d, t, r) for d in range(1, a + 1)]
        options += [tau + relaxed(a + t, t, r)] if t else []
        options += [tau + relaxed(2 * a, a, r - 1)] if r else []
        return mul + min(options)

    heuristic = Heuristic(p, *setting)
    for r in range(4):
        for a in range(1, p + 1):
            assert all(heuristic.row(t, r, 0)[a] == relaxed(a, t, r) for t in range(a + 1))


def affordable(costs):
    """(memory, time, cost) of the fastest chain for each kind and number of tables, by depth-first search."""
    p, mul, sqr = costs.m - 1, int(costs.mul), int(costs.sqr)
    cases = [(k, n) for k in costs.kinds for n in range(1, 8) if costs.allows(k, n)]
    best = math.inf

    def extend(terms, tables, time, tau, n):
        nonlocal best
        # A step at most doubles, and gains no more than its squarings or its table.
        steps = math.ceil(math.log2(p / terms[-1]))
        rate = min([sqr, *(tau / t for t in tables)]) if len(tables) == n else 0
        if terms[-1] == p:
            best = min(best, time)
        elif time + steps * mul + max(steps * min(sqr, tau), int(rate * (p - terms[-1]))) < best:
            for c, b in combinations_with_replacement(terms[::-1], 2):
                if terms[-1] < b + c <= p:
                    for t in {b, c}:
                        if len(tables | {t}) <= n and tau < b * sqr:
                            extend((*terms, b + c), tables | {t}, time + mul + tau, tau, n)
                    extend((*terms, b + c), tables, time + mul + b * sqr, tau, n)

    for kind, n in [(None, 0), *cases]:
        best = int(price(costs, binary_chain(costs.m)).time)
        extend((1,), frozenset(), 0, int(kind.tau(n)) if kind else 0, n)
        yield costs.memory(kind, n), best, best + costs.c_mem(kind, n)


def random_costs(seed, degrees):
    rng = random.Random(seed)
    kinds = tuple(
        TableKind(block, tuple(sorted(Fraction(rng.randint(1, 60)) for _ in range(rng.randint(1, 4)))))
        for block in rng.sample([None, 2, 4, 8], 2)
    )
    return Costs(
        rng.choice(degrees),
        Fraction(rng.randint(30, 90)),
        Fraction(rng.randint(4, 16)),
        kinds,
        memory_cost=Fraction(rng.choice([0, 0, 1, 20])),
        max_memory=rng.choice([None, None, 2000]),
        max_tables=rng.choice([None, None, 1, 2]),
    )


@pytest.mark.parametrize(
    "seed", [*range(40), *(pytest.param(s, marks=pytest.mark.slow) for s in range(40, 56))]
)
def test_optimum_and_frontier_match_exhaustive_search(seed, monkeypatch):
    monkeypatch.setattr(search, "BEAM_WIDTH", 0)  # or the beam would find most optima before A* does
    monkeypatch.setattr(search, "QUEUE_LIMIT", 3 if seed % 2 else search.QUEUE_LIMIT)
    monkeypatch.setattr(search, "PATIENCE", 0 if seed % 4 > 1 else search.PATIENCE)
    costs = random_costs(seed, range(2, 25) if seed < 40 else range(25, 33))
    points = list(affordable(costs))
    assert optimise(costs).best.cost == min(cost for _, _, cost in points)
    pareto = {
        (s, t) for s, t, _ in points if not any(x <= s and y <= t and x + y < s + t for x, y, _ in points)
    }
    assert [(plan.memory, plan.time) for plan in frontier(costs).plans] == sorted(pareto)


@pytest.mark.parametrize("seed", range(12))
def test_sharper_estimate_keeps_the_optimum(seed, monkeypatch):
    costs = random_costs(seed, range(60, 200))
    monkeypatch.setattr(search, "BEAM_WIDTH", 0)
    monkeypatch.setattr(search, "DENSE_STATES", 5 if seed % 2 else search.DENSE_STATES)
    frontiers = []
    for patience in (math.inf, 0):
        monkeypatch.setattr(search, "PATIENCE", patience)
        frontiers.append([(plan.memory, plan.time) for plan in frontier(costs).plans])
    assert frontiers[0] == frontiers[1]


def test_no_chain_is_shorter_than_the_shortest_star_chain():
    for m in range(3, 130):
        chain = shortest_chain(m, Deadline())
        assert not list(search.Search(m - 1, 1, 0, 0, 0, 0).astar(len(chain.steps), Deadline()))


@pytest.mark.parametrize(
    ("p", "length"),
    list(zip([1, 2, 3, 5, 7, 11, 19, 29, 47, 71, 127, 191, 379, 607], range(14), strict=True)),
)
def test_least_targets_of_each_length(p, length):
    assert len(shortest_chain(p + 1, Deadline()).steps) == length


def test_each_model_improves_on_the_one_before():
    costs = Costs(283, Fraction(59), Fraction(30), (TableKind(8, tuple(map(Fraction, (80, 90, 150, 400)))),))
    tf, ml, st, vt = (optimise(costs, model).best for model in Model)
    assert not tf.chain.tables
    assert ml.chain.terms == tf.chain.terms
    assert ml.chain.tables == tuple(sorted({step.b for step in tf.chain.steps if step.b * 30 > 80}))
    assert vt.cost < min(st.cost, ml.cost) < tf.cost


def test_price():
    chain = Chain(13, (Step(2, 1), Step(4, 2), Step(8, 4, table=True), Step(12, 4, table=True)))
    kind = TableKind(4, (Fraction(7), Fraction(9)))
    plan = price(Costs(13, Fraction(10), Fraction(3), (kind,), memory_cost=Fraction(2)), chain, kind)
    assert (plan.time, plan.memory, plan.cost) == (40 + 9 + 14, 4 * 16 * 8, 64)
    assert table_bytes(283, 8, 128) == 36 * 256 * 48
    assert table_bytes(283, None) == 283 * 40


def test_out_of_time_leaves_a_valid_chain_that_is_not_called_optimal():
    result = optimise(Costs(2048, Fraction(5), Fraction(1)), seconds=-1)
    assert (result.optimal, result.best.chain) == (False, binary_chain(2048))
