"""Timings as tables and as a plot."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from taucheck.bench.ratios import Speedup
from taucheck.bench.rows import BASELINE
from taucheck.bench.timing import Timing

NOTICEABLE = 0.01
"""Two builds are said to differ if the whole confidence interval is further than this from 1."""


def _time(ns: float) -> str:
    return f"{ns:.1f} ns" if ns < 1000 else f"{ns / 1000:.2f} µs" if ns < 100_000 else f"{ns / 1000:.0f} µs"


def _table(*headings: str) -> Table:
    table = Table(*headings[:2], box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings[2:]:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _speedup(speedup: Speedup | None) -> str:
    return f"{speedup.ratio:.2f}× ±{50 * speedup.spread:2.0f}%" if speedup else ""


def _change(speedup: Speedup | None) -> str:
    if not speedup:
        return ""
    verdict = (
        "SLOWER " if speedup.high < 1 - NOTICEABLE else "faster " if speedup.low > 1 + NOTICEABLE else ""
    )
    return f"{verdict}{speedup.ratio:.3f}× ({speedup.low:.3f} to {speedup.high:.3f})"


def show(timings: Sequence[Timing]) -> None:
    console = Console(highlight=False, markup=False)
    if not console.is_terminal:
        console.width = 200
    found = {(t.op, t.curve, t.target): t for t in timings}
    targets = list(dict.fromkeys(t.target for t in timings if not t.of_baseline))
    names = list(dict.fromkeys((t.op, t.curve) for t in timings))

    times = _table("operation", "curve", *targets)
    for name in names:
        cells = (found.get((*name, target)) for target in targets)
        times.add_row(*name, *(f"{_time(t.ns)} ±{50 * t.spread:2.0f}%" if t else "" for t in cells))
    console.print(times, "Medians of one call, ± half the interquartile range.", sep="\n")

    backends = list(dict.fromkeys(t.target for t in timings if t.over))
    ratios, changes = _table("speed-up of", "over", *backends), _table("operation", "curve", *backends)
    for name in names:
        overs = [found[*name, b].over if (*name, b) in found else {} for b in backends]
        for rival in dict.fromkeys(rival for over in overs for rival in over):
            if rival == BASELINE.strip():
                changes.add_row(*name, *(_change(over.get(rival)) for over in overs))
            else:
                ratios.add_row(" ".join(name), rival, *(_speedup(over.get(rival)) for over in overs))
    for table, caption in (
        (ratios, "Medians of the ratios of neighbouring samples, ± half the interquartile range."),
        (changes, "Speed-ups over the other build, with 95% confidence intervals."),
    ):
        if table.row_count:
            console.print("", table, caption, sep="\n")


def plot(timings: Sequence[Timing], path: Path) -> None:
    """One panel for each operation, with a mark for each target on a logarithmic axis."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    panels: dict[str, list[Timing]] = {}
    for timing in timings:
        panels.setdefault(timing.op.partition("/")[0], []).append(timing)
    targets = list(dict.fromkeys(t.target for t in timings))

    def label(t: Timing) -> str:
        return f"{t.curve} {t.op.partition('/')[2]}".strip()

    labels = {op: list(dict.fromkeys(map(label, panel))) for op, panel in panels.items()}
    heights = [0.9 + 0.19 * len(names) for names in labels.values()]
    figure = Figure(figsize=(8, min(300, sum(heights) + 0.4)), layout="constrained")
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    legend = {}
    for axes, (op, panel) in zip(grid[:, 0], panels.items(), strict=True):
        for i, target in enumerate(targets):
            if own := [t for t in panel if t.target == target]:
                places = [labels[op].index(label(t)) for t in own]
                legend[target] = axes.scatter(
                    [t.ns / 1000 for t in own], places, c=f"C{i}", marker="osD^v"[i % 5]
                )
        axes.set(
            title=op, xscale="log", xlabel="µs a call", ylim=(len(labels[op]) - 0.5, -0.5), axisbelow=True
        )
        axes.set_yticks(range(len(labels[op])), labels[op], fontsize=8)
        axes.grid(alpha=0.3, which="both")
    figure.legend(legend.values(), legend.keys(), loc="outside upper center", ncols=len(legend))
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)
