"""A lower bound on the cost of finishing a chain. spec/chain-heuristic.md proves that it is admissible."""

from collections.abc import Callable
from functools import cache


def doublings(a: int, w: int) -> int:
    """⌈log₂(w/a)⌉, or 0 if a ≥ w."""
    return ((w - 1) // a).bit_length()


def fewest_steps(a: int, p: int) -> int:
    """A lower bound on the steps from a last term a to exactly p.

    Of j steps that do not all double, take the last that does not: it gives p over a power of 2. Unless it is
    the first, it adds two different terms, so p ≤ (2 + 1)·a·2^(j−2).
    """
    j = doublings(a, p)
    if j == 0 or p % (1 << (j - 1)) == 0 or 4 * p <= 3 * a << j:
        return j
    return j + 1


def growth(s: int, r: int) -> int:
    """The largest factor by which s steps with r new tables multiply a term.

    A table used q − 1 times multiplies by q, and the product is largest when the uses are spread evenly.
    """
    uses, more = divmod(s, r)
    return int((uses + 2) ** more * (uses + 1) ** (r - more))


@cache
def _starts(p: int, r: int) -> tuple[tuple[int, int], ...]:
    """The pairs (w, s): s steps with r new tables reach p from w, but not from less, and no fewer do."""
    starts, s = [(p, 0)], 0
    while r and starts[-1][0] > 1:
        s += 1
        w = -(-p // growth(s, r))
        if w < starts[-1][0]:
            starts.append((w, s))
    return tuple(starts)


class _Row(dict[int, int]):
    """A function's values, each computed when it is first read."""

    def __init__(self, function: Callable[[int], int]) -> None:
        self._function = function

    def __missing__(self, a: int) -> int:
        value = self[a] = self._function(a)
        return value


class Heuristic:
    """The least cost of the relaxed problem: reach p or more, with all integers to the last term at hand."""

    def __init__(self, p: int, mul: int, sqr: int, tau: int) -> None:
        self._p, self._mul, self._sqr, self._tau = p, mul, sqr, tau
        self._rows: dict[tuple[int, int, int], _Row] = {}
        self._finishes: dict[tuple[int, int, int], int] = {}

    def row(self, t: int, r: int, owed: int) -> dict[int, int]:
        """h by last term: t is the largest table (or 0), r more may be added, `owed` steps must follow."""
        key = (t, r, owed if owed > 0 else 0)
        if key not in self._rows:
            self._rows[key] = _Row(lambda a: self._h(a, t, r, max(owed, fewest_steps(a, self._p))))
        return self._rows[key]

    def _h(self, a: int, t: int, r: int, steps: int) -> int:
        """j steps with the table t, then `_finish`."""
        best, spent = self._finish(a, r, steps), 0
        while t and a < self._p and spent < best:
            a, steps, spent = min(a + t, self._p), max(steps - 1, 0), spent + self._mul + self._tau
            best = min(best, spent + self._finish(a, r, steps))
        return best

    def _finish(self, a: int, r: int, steps: int) -> int:
        """Direct steps from a to w, then s steps with new tables; at least `steps` multiplications in all."""
        key = (a, r, steps)
        if key not in self._finishes:
            costs = []
            for w, s in _starts(self._p, r):
                multiplications = max(doublings(a, w) + s, steps)
                costs.append(multiplications * self._mul + max(w - a, 0) * self._sqr + s * self._tau)
                if w <= a:
                    break
            self._finishes[key] = min(costs)
        return self._finishes[key]
