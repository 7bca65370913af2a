"""Where the marks of a plot go. The page draws them, so that they follow its colours."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from taucheck.bench.measurements import BENCH, BYTES, CHAIN, PICOSECONDS, PREDICTED
from taucheck.evidence.standing import Fact
from taucheck.report.rows import Row

WIDTH, LEFT, RIGHT, TOP, BOTTOM, LINE = 440, 74, 26, 10, 22, 16


class Point(NamedTuple):
    x: float
    y: float
    series: str
    title: str
    stale: bool


@dataclass(frozen=True)
class Plot:
    height: int
    across: Sequence[tuple[float, str]]
    up: Sequence[tuple[float, str]]
    points: Sequence[Point]
    stairs: bool = False

    @property
    def series(self) -> list[str]:
        return sorted({point.series for point in self.points})


def duration(picoseconds: float) -> str:
    unit, size = next(((u, s) for u, s in (("ms", 1e9), ("µs", 1e6)) if picoseconds >= s), ("ns", 1e3))
    return f"{float(f'{picoseconds / size:.3g}'):g} {unit}"


def size(count: int) -> str:
    return f"{count / 2**20:.3g} MiB" if count >= 1000 << 10 else f"{count / 2**10:.3g} KiB"


def _logarithmic(values: Sequence[int], base: int, left: float) -> tuple[Callable[[int], float], list[int]]:
    low = math.floor(math.log(min(values), base))
    high = max(low + 1, math.ceil(math.log(max(values), base)))
    step = (WIDTH - RIGHT - left) / (high - low)
    return lambda value: round(left + step * (math.log(value, base) - low), 1), [
        base**e for e in range(low, high + 1)
    ]


def timings(facts: Iterable[Fact]) -> dict[str, list[Fact]]:
    """By operation, without its variants."""
    found = defaultdict(list)
    for fact in facts:
        record = fact.record
        if record.stage == BENCH and "/" not in record.subject and record.figures.get(PICOSECONDS, 0) > 0:
            found[record.subject].append(fact)
    return found


def of_timings(facts: Sequence[Fact]) -> Plot:
    x, ticks = _logarithmic([fact.record.figures[PICOSECONDS] for fact in facts], 10, LEFT)
    y = {name: TOP + LINE * i for i, name in enumerate(dict.fromkeys(fact.record.domain for fact in facts))}
    points = []
    for fact in facts:
        r, time = fact.record, fact.record.figures[PICOSECONDS]
        points.append(Point(x(time), y[r.domain], r.target, f"{r.target}: {duration(time)}", fact.stale))
    across = [(x(tick), duration(tick)) for tick in ticks]
    return Plot(TOP + LINE * len(y) + BOTTOM, across, [(place, name) for name, place in y.items()], points)


def frontiers(facts: Iterable[Fact]) -> list[Row]:
    """The plans of each search, by growing memory."""
    found = defaultdict(list)
    for fact in facts:
        r = fact.record
        if r.stage == CHAIN and r.figures.get(PREDICTED, 0) > 0 and r.figures.get(BYTES, -1) >= 0:
            found[fact.origin, r.subject].append(fact)
    return [Row(sorted(plans, key=lambda fact: fact.record.figures[BYTES])) for plans in found.values()]


def cost(fact: Fact, thousandths: float) -> str:
    return duration(thousandths) if PICOSECONDS in fact.record.figures else f"{thousandths / 1000:g}"


def of_frontier(search: Row) -> Plot:
    """Memory is logarithmic, with a place of its own for none."""
    height = 240
    figures = [fact.record.figures for fact in search.facts]
    x, ticks = _logarithmic([f[BYTES] for f in figures if f[BYTES]] or [1024], 4, LEFT + 50)
    most = max(max(f[PREDICTED], f.get(PICOSECONDS, 0)) for f in figures)
    step: int = next(s * 10**e for e in range(20) for s in (1, 2, 5) if 5 * s * 10**e >= most or e == 19)
    top = step * math.ceil(most / step)

    def y(value: int) -> float:
        return round(height - BOTTOM - (height - BOTTOM - TOP) * value / top, 1)

    points = []
    for series, key in (("predicted", PREDICTED), ("measured", PICOSECONDS)):
        for fact, f in zip(search.facts, figures, strict=True):
            if key in f:
                title = f"{size(f[BYTES])}, {series} {cost(fact, f[key])}"
                points.append(Point(x(f[BYTES]) if f[BYTES] else LEFT, y(f[key]), series, title, fact.stale))
    across = [(LEFT, "0"), *((x(tick), size(tick)) for tick in ticks[:: 1 + len(ticks) // 7])]
    up = [(y(value), cost(search.first, value)) for value in range(0, top + 1, max(step, top // 5))]
    return Plot(height, across, up, points, stairs=True)
