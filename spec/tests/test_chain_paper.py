"""The optimiser against the chains and costs that Maitin-Shepard (2015) prints."""

import tomllib
from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import pytest

from taucheck.chains.chain import Chain, Step
from taucheck.chains.costs import Costs, TableKind, price
from taucheck.chains.optimiser import Model, optimise
from taucheck.spec.registry import BUILT_IN

PAPER = tomllib.loads((Path(__file__).parent / "data/maitin-shepard-2015.toml").read_text())
ROWS = PAPER["chain"]
each_row = pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['m']}-{row['model']}")


def printed(row):
    steps = (Step(a, b, b in row["tables"]) for a, b in zip(row["a"], row["b"], strict=True))
    return Chain(row["m"], tuple(steps))


def joint_costs(m, machine):
    return [Fraction(PAPER["costs"][str(m)][machine][name][1]) for name in ("mul", "sqr")]


def implied_tau(row, machine):
    """The paper prints no τ, but its prediction for a chain gives it."""
    chain, (mul, sqr) = printed(row), joint_costs(row["m"], machine)
    return (row["cycles"][machine][1] - len(chain.steps) * mul - chain.squarings * sqr) / chain.lookups


@each_row
def test_chain_is_valid_and_raises_to_the_inverting_power(row):
    exponent = {1: 1}
    for a, b, _ in printed(row).steps:
        exponent[a] = (exponent[a - b] << b) + exponent[b]
    assert 2 * exponent[row["m"] - 1] == 2 ** row["m"] - 2
    assert list(printed(row).tables) == row["tables"]
    assert BUILT_IN.find(f"gf{row['m']}").field.m == row["m"]


@pytest.mark.parametrize(
    "steps",
    [[(2, 1), (4, 2)], [(2, 1), (6, 2)], [(2, 1), (3, 1), (6, 4)], [(2, 1), (4, 2), (3, 1), (6, 3)], []],
)
def test_invalid_chain_cannot_be_made(steps):
    with pytest.raises(ValueError, match="chain"):
        Chain(7, tuple(Step(*step) for step in steps))


@each_row
def test_never_dearer_than_the_paper(row):
    model = Model(row["model"].split("/")[0].split("(")[0].lower())
    for machine in row["cycles"]:
        kinds = (TableKind(8, (implied_tau(row, machine),)),) if row["tables"] else ()
        costs = Costs(row["m"], *joint_costs(row["m"], machine), kinds)
        result = optimise(costs, model)
        assert result.optimal
        assert result.best.cost <= price(costs, printed(row), *kinds).cost


@pytest.mark.parametrize("m", [127, 163, 193, 233, 239, 283, 409, 571])
def test_never_dearer_than_the_paper_when_lookups_slow_with_more_tables(m):
    rows = [row for row in ROWS if row["m"] == m]
    tau = implied_tau(rows[-1] if "haswell" in rows[-1]["cycles"] else rows[-2], "haswell")
    kind = TableKind(8, tuple(tau * Fraction(6 + n, 10) for n in range(1, 7)))
    costs = Costs(m, *joint_costs(m, "haswell"), (kind,))
    assert optimise(costs).best.cost <= min(price(costs, printed(row), kind).cost for row in rows)


def test_table_free_chains_are_the_papers_own():
    for row in (row for row in ROWS if row["model"] == "TF"):
        assert optimise(Costs(row["m"], *joint_costs(row["m"], "haswell"))).best.chain == printed(row)
        assert printed(row).squarings == row["m"] - 2


def test_eight_of_the_26_rows_are_no_running_sum():
    assert len(ROWS) == 26
    assert sum(list(accumulate(row["b"], initial=1))[1:] != row["a"] for row in ROWS) == 8
