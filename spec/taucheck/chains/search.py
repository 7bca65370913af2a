"""A* over increasing addition chains, for one cost of a lookup and one bound on the number of tables.

Fixing those two makes the cost a plain sum over the steps. `optimiser` tries each pair that could win.
"""

import heapq
from collections.abc import Iterator
from typing import TypeAlias

from taucheck.chains.chain import Chain, Step
from taucheck.chains.deadline import Deadline
from taucheck.chains.heuristic import Heuristic, doublings

BEAM_WIDTH = 3
PATIENCE = 20_000
"""States that A* expands before it starts again with a sharper estimate."""
DENSE_STATES = 3_000
"""States that each search for that estimate may expand."""
QUEUE_LIMIT = 1_000_000
"""States, of about 400 bytes each. Past it the search goes on depth first."""

State: TypeAlias = tuple[int, int, tuple[int, ...], tuple[int, ...]]
"""(g + h, −g, terms, tables), the last two largest first. Of equal estimates, the most advanced is least."""


class Search:
    """Chains for p. With n = None any step may have a table, and states need not say which do."""

    def __init__(self, p: int, mul: int, sqr: int, tau: int, n: int | None, length: int) -> None:
        """`length` is a lower bound on the number of steps."""
        self._p, self._mul, self._sqr, self._tau, self._length = p, mul, sqr, tau, length
        self._n, self._free = (p.bit_length(), True) if n is None else (n, False)
        self._heuristic = Heuristic(p, mul, sqr, tau)
        self._root: State = (self._heuristic.row(0, self._n, length)[1], 0, (1,), ())
        # From `_sharpen`, by last term: the least cost to go if the first table comes next, or at any time.
        self._opening: list[int] = []
        self._before_tables: list[int] = []
        self.expanded = 0

    @property
    def lower_bound(self) -> int:
        return self._root[0]

    def beam(self, bound: int, deadline: Deadline) -> Iterator[Chain]:
        """Ever cheaper chains below `bound`, quickly: only the best few states for each last term go on."""
        buckets: list[list[State]] = [[] for _ in range(self._p)]
        buckets[1].append(self._root)
        for bucket in buckets:
            for state in heapq.nsmallest(BEAM_WIDTH, bucket):
                deadline.check()
                for child in self._successors(state, bound):
                    if child[2][0] < self._p:
                        buckets[child[2][0]].append(child)
                    elif child[0] < bound:
                        bound = child[0]
                        yield self._chain(child)
            bucket.clear()

    def astar(self, bound: int, deadline: Deadline) -> Iterator[Chain]:
        """Ever cheaper chains below `bound`. The last is optimal; if there is none, none is below `bound`."""
        queue = [self._root]
        stack: list[State] = []
        sharpen_at = None if self._free else self.expanded + PATIENCE
        while stack or (queue and queue[0][0] < bound):
            deadline.check()
            if self.expanded == sharpen_at:
                self._sharpen(bound, deadline)
                queue, stack, sharpen_at = [self._root], [], None
            state = stack.pop() if stack else heapq.heappop(queue)
            if state[0] >= bound:
                continue
            for child in self._successors(state, bound):
                if child[2][0] == self._p:
                    if child[0] < bound:
                        bound = child[0]
                        yield self._chain(child)
                elif len(queue) < QUEUE_LIMIT:
                    heapq.heappush(queue, child)
                else:
                    stack.append(child)

    def _direct(self, a: int, w: int) -> int:
        """g_δ: no run of direct steps from a to w costs less."""
        return doublings(a, w) * self._mul + (w - a) * self._sqr

    def _sharpen(self, bound: int, deadline: Deadline) -> None:
        """Finds a better estimate for the states that have no table yet.

        The heuristic cannot see how hard it is to land exactly on p, and thousands of openings lead to the
        same first table. One search from all of 1, ..., w bounds the rest of every opening that ends at w.
        """
        p, h = self._p, self._heuristic.row(0, self._n, 0)
        opening = [0] * (p + 1)
        for w in range(1, p):
            g = self._direct(1, w)
            if g + h[w] >= bound:
                opening[w] = h[w]
                continue
            dense: State = (0, -g, tuple(range(w, 0, -1)), ())
            # The goal that costs `bound` stands for everything that is cut off.
            queue: list[State] = [(bound, 0, (p,), ())]
            queue += (s for s in self._successors(dense, bound) if s[3])
            heapq.heapify(queue)
            stop = self.expanded + DENSE_STATES
            while queue[0][2][0] < p and self.expanded < stop:
                deadline.check()
                for child in self._successors(heapq.heappop(queue), bound):
                    heapq.heappush(queue, child)
            opening[w] = queue[0][0] - g
        self._before_tables = [0] + [
            min(self._direct(a, w) + opening[w] for w in range(a, p + 1)) for a in range(1, p + 1)
        ]
        self._opening = opening

    def _successors(self, state: State, bound: int) -> list[State]:
        """The extensions by one step a = c + b, with b ≤ c, whose estimate is below `bound`.

        A new table is tried only where neither squarings nor an old table are as cheap: it can wait.
        """
        self.expanded += 1
        _, minus_g, terms, tables = state
        p, sqr, tau, free, row = self._p, self._sqr, self._tau, self._free, self._heuristic.row
        last, t, r = terms[0], tables[0] if tables else 0, self._n - len(tables)
        owed = self._length - len(terms)
        g = self._mul - minus_g
        slack = bound - g
        h = row(t, r, owed)
        cheapest: dict[int, int] = {}
        new_tables = []
        for i, c in enumerate(terms):
            if 2 * c <= last:
                break
            for b in terms[i:]:
                a = c + b
                if a <= last:
                    break
                if a > p:
                    continue
                cost = b * sqr
                if cost > tau:
                    if free or b in tables or c in tables:
                        cost = tau
                    elif r and tau + h[a] < slack:
                        new_tables.append((a, b))
                        if c != b:
                            new_tables.append((a, c))
                if cost < cheapest.get(a, slack):
                    cheapest[a] = cost
        children = [
            (g + cost + h[a], -g - cost, (a, *terms), tables)
            for a, cost in cheapest.items()
            if cost + h[a] < slack
        ]
        for a, b in new_tables:
            if cheapest.get(a, slack) > tau and (f := g + tau + row(max(t, b), r - 1, owed)[a]) < bound:
                children.append((f, -g - tau, (a, *terms), tuple(sorted((b, *tables), reverse=True))))
        if self._opening and not tables:
            children = [(f, *child[1:]) for child in children if (f := self._sharper(state, child)) < bound]
        return children

    def _sharper(self, parent: State, child: State) -> int:
        f, minus_g, (a, w, *_), tables = child
        if not tables:
            return max(f, self._before_tables[a] - minus_g)
        # From all of 1, ..., w, a step that squarings make as cheaply was never tried with a table.
        return max(f, self._opening[w] - parent[1]) if (a - w) * self._sqr > self._tau else f

    def _chain(self, state: State) -> Chain:
        """The cheapest step to each term. Where tables are free, it prefers one that is there already."""
        terms, tables = sorted(state[2]), set(state[3])
        steps = []
        for a in terms[1:]:
            parts = [b for b in terms if a - b in terms]
            tabled = [b for b in parts if b in tables] or (parts if self._free else [])
            if tabled and parts[0] * self._sqr > self._tau:
                tables.add(tabled[0])
                steps.append(Step(a, tabled[0], table=True))
            else:
                steps.append(Step(a, parts[0]))
        return Chain(self._p + 1, tuple(steps))
