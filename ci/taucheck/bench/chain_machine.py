"""This machine's costs for the chain optimiser, by the method of Maitin-Shepard (2015), section 5."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate
from statistics import linear_regression

from taucheck.chains.costs import Costs, Plan, TableKind, table_bytes
from taucheck.impl.build import build
from taucheck.runtime import children
from taucheck.spec.backends import BACKENDS, on_processor
from taucheck.spec.errors import BadInput, CouldNotCheck, quoted
from taucheck.spec.registry import BUILT_IN

PROGRAM = "bec-chain-timing"
BLOCKS = (None, 4, 6, 8, 10, 12, 16)
ROUNDS = 7
MAX_TABLES = 8
MAX_BYTES = 64 << 20
RUNS = (*range(1, 11), 16, 32, 64)
"""Numbers of squarings. The paper stops at 10; the longer runs fix the slope for the large steps."""

Request = tuple[str, tuple[int, ...]]


def _cost(nanoseconds: float) -> Fraction:
    if nanoseconds < 0.01:
        raise CouldNotCheck("the timings are too noisy to give every cost; measure on an idle machine")
    return Fraction(round(100 * nanoseconds), 100)


class Machine:
    def __init__(self, m: int, target: str | None) -> None:
        field = next((field for field in BUILT_IN.fields() if field.m == m), None)
        if field is None:
            degrees = ", ".join(str(field.m) for field in BUILT_IN.fields())
            raise BadInput(f"libbec has no field of degree {m} to measure; it has {degrees}")
        self.backend = on_processor()[-1] if target is None else target.strip().lower()
        if target is not None and self.backend not in BACKENDS:
            raise BadInput(f"--measure needs a backend ({', '.join(BACKENDS)}), not {quoted(target)}")
        if self.backend not in on_processor():
            raise CouldNotCheck(f"cannot measure {self.backend}: this processor lacks its instructions")
        self._name = field.name
        self._m, self._program = m, build([field], [PROGRAM]).program(PROGRAM)
        self._pages: set[str] = set()

    @property
    def description(self) -> str:
        return f"{self.backend}, {' and '.join(sorted(self._pages))} pages"

    def _times(self, request: str, numbers: tuple[int, ...]) -> list[float]:
        command = [str(self._program), self.backend, self._name, request, *map(str, numbers)]
        done = children.run(command)
        if done.returncode:
            cause = done.stderr.strip() or f"status {done.returncode}"
            raise CouldNotCheck(f"cannot measure {self.backend}: {cause}")
        self.backend, pages, *times = done.stdout.split()
        self._pages.add(pages)
        return [float(time) for time in times]

    def _least(self, requests: Sequence[Request]) -> list[list[float]]:
        """Each time as the least of several rounds. Other load comes in bursts, and only adds time."""
        rounds = [[self._times(*request) for request in requests] for _ in range(ROUNDS)]
        return [list(map(min, *answers)) for answers in zip(*rounds, strict=True)]

    def costs(self, blocks: Iterable[int | None]) -> Costs:
        """In nanoseconds. A block size is left out if one table alone passes `MAX_BYTES`."""
        counts = {B: n for B in blocks if (n := min(MAX_TABLES, MAX_BYTES // table_bytes(self._m, B)))}
        requests: list[Request] = [("tables", (B or 0, n)) for B, n in counts.items()]
        steps, *lookups = self._least([("steps", RUNS), *requests])
        sqr, mul = linear_regression(RUNS, steps)
        kinds = []
        for block, times in zip(counts, lookups, strict=True):
            # More tables never make a lookup faster, so a time above a later one is noise.
            falling = [_cost(time - mul) for time in accumulate(reversed(times), min)]
            kinds.append(TableKind(block, tuple(reversed(falling)), limit=len(times)))
        return Costs(self._m, _cost(mul), _cost(sqr), tuple(kinds))

    def inversions(self, plans: Sequence[Plan]) -> dict[Plan, float]:
        """The time of a whole inversion by each, once its result is seen to be the inverse."""
        requests: list[Request] = []
        for plan in plans:
            block = plan.kind.block if plan.kind else None
            requests.append(("invert", (block or 0, *(int(x) for step in plan.chain.steps for x in step))))
        return {plan: times[0] for plan, times in zip(plans, self._least(requests), strict=True)}
