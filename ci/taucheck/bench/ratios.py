"""Speed-ups, each from samples that are next to each other in time."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

_NORMAL_95 = statistics.NormalDist().inv_cdf(0.975)


def spread(values: Sequence[float]) -> float:
    """The interquartile range, over the median."""
    low, median, high = statistics.quantiles(values)
    return round((high - low) / median, 4)


@dataclass(frozen=True)
class Speedup:
    ratio: float
    """The median, over the rounds, of the other's time over ours."""
    spread: float
    low: float
    high: float
    """A 95% confidence interval of that median, from the order statistics."""

    @classmethod
    def of(cls, ours: Sequence[float], theirs: Sequence[float]) -> "Speedup":
        ratios = sorted(their / our for our, their in zip(ours, theirs, strict=True))
        outside = max(0, math.floor((len(ratios) - _NORMAL_95 * math.sqrt(len(ratios)) - 1) / 2))
        median, low, high = statistics.median(ratios), ratios[outside], ratios[-1 - outside]
        return cls(round(median, 4), spread(ratios), round(low, 4), round(high, 4))
