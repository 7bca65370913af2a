"""A result as text, as JSON and as a plot."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

from taucheck.chains.costs import KIB, Costs, Plan
from taucheck.chains.optimiser import Model, Result

JSON_VERSION = 1
PLOT_FORMATS = (".svg", ".png", ".pdf")
MARKERS = "os^Dv<>PX*"

Timings: TypeAlias = Mapping[Plan, float]
"""The measured time of a whole inversion; empty if nothing was measured."""


def _number(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 else float(value)


def _shown(value: Fraction | float) -> str:
    return f"{float(value):.12g}"


def _size(size: int) -> str:
    return f"{size / KIB:.1f} KiB"


def _kind(plan: Plan) -> str:
    return plan.kind.name if plan.kind else "table-free"


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _comparison(costs: Costs, plan: Plan, measured: float) -> list[str]:
    predicted = float(plan.time + costs.sqr)
    return [f"{predicted:.0f} ns", f"{measured:.0f} ns", f"{predicted / measured - 1:+.1%}"]


def costs_text(costs: Costs) -> list[str]:
    """The options that give these costs."""
    lines = [f"--m {costs.m} --mul {_shown(costs.mul)} --sqr {_shown(costs.sqr)}"]
    return lines + [f"--table {k.block or 'matrix'}={','.join(map(_shown, k.times))}" for k in costs.kinds]


def plan_text(costs: Costs, plan: Plan, timings: Timings) -> list[str]:
    chain = plan.chain
    rows = [["step", "a", "a - b", "b", "multi-squaring"]]
    for i, (a, b, table) in enumerate(chain.steps, 1):
        rows.append([*map(str, (i, a, a - b, b)), "table" if table else "direct"])
    lines = [*_columns(rows), ""]
    lines.append(
        f"multiplications {len(chain.steps)}, squarings {chain.squarings} and the final one, "
        f"lookups {chain.lookups}"
    )
    if chain.tables:
        lines.append(f"tables for {' '.join(map(str, chain.tables))} ({_kind(plan)}), {_size(plan.memory)}")
    parts = f" (time {_shown(plan.time)}, memory {_shown(plan.cost - plan.time)})"
    lines.append(f"cost {_shown(plan.cost)}{parts if plan.cost != plan.time else ''}")
    if plan in timings:
        lines.append(
            "inversion: predicted {}, measured {} ({})".format(*_comparison(costs, plan, timings[plan]))
        )
    return lines


def frontier_text(costs: Costs, plans: Sequence[Plan], timings: Timings) -> list[str]:
    times = ["predicted", "measured", "error"] if timings else ["time"]
    rows = [["memory", *times, "kind", "tables", "chain"]]
    for plan in plans:
        times = _comparison(costs, plan, timings[plan]) if timings else [_shown(plan.time)]
        tables, terms = (" ".join(map(str, values)) for values in (plan.chain.tables, plan.chain.terms))
        rows.append([_size(plan.memory), *times, _kind(plan), tables or "-", terms])
    return _columns(rows)


def as_json(
    costs: Costs, model: Model, result: Result, timings: Timings, *, frontier: bool
) -> dict[str, Any]:
    def describe(plan: Plan) -> dict[str, Any]:
        return {
            "steps": [step._asdict() for step in plan.chain.steps],
            "cost": _number(plan.cost),
            "time": _number(plan.time),
            "inversion_time": _number(plan.time + costs.sqr),
            "measured_ns": timings.get(plan),
            "memory": plan.memory,
            "block": (plan.kind.block or "matrix") if plan.kind else None,
            "tables": list(plan.chain.tables),
        }

    tables = {str(kind.block or "matrix"): [_number(tau) for tau in kind.times] for kind in costs.kinds}
    return {
        "version": JSON_VERSION,
        "m": costs.m,
        "model": model.value,
        "optimal": result.optimal,
        "costs": {"mul": _number(costs.mul), "sqr": _number(costs.sqr), "table": tables},
        **describe(result.best),
        **({"frontier": [describe(plan) for plan in result.plans]} if frontier else {}),
    }


def plot(costs: Costs, result: Result, timings: Timings, path: Path) -> None:
    """Inversion time against memory. The format is the file's suffix."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import NullFormatter, StrMethodFormatter

    def points(plans: Sequence[Plan]) -> tuple[list[float], list[float]]:
        return [plan.memory / KIB for plan in plans], [float(plan.time + costs.sqr) for plan in plans]

    plans = result.plans
    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.step(*points(plans), where="post", color="0.7", linewidth=1)
    for i, name in enumerate(dict.fromkeys(map(_kind, plans))):
        own = [plan for plan in plans if _kind(plan) == name]
        axes.plot(*points(own), MARKERS[i % len(MARKERS)], label=name, clip_on=False)
    if timings:
        axes.plot(points(plans)[0], [timings[plan] for plan in plans], "k+", label="measured", clip_on=False)
    # Logarithmic, but for a short linear stretch that gives zero memory a place.
    smallest = min((plan.memory / KIB for plan in plans if plan.memory), default=1)
    axes.set_xscale("symlog", base=2, linthresh=2 ** (int(smallest * KIB).bit_length() - 11), linscale=0.5)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlim(0, 1.5 * max(smallest, plans[-1].memory / KIB))
    axes.set_ylim(bottom=0)
    axes.set_xlabel("Memory for tables (KiB)")
    axes.set_ylabel("Inversion time" + (" (ns)" if timings else ""))
    axes.set_title(
        f"Itoh–Tsujii inversion, m = {costs.m}" + ("" if result.optimal else " (not proved optimal)")
    )
    axes.grid(alpha=0.25)
    axes.legend()
    figure.savefig(path, dpi=130)
