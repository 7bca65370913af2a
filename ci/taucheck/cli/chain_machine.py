"""This machine's costs for the chain optimiser, by the method of Maitin-Shepard (2015), section 5."""

import subprocess
from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from statistics import linear_regression

from taucheck.impl.build import build
from taucheck.model.chains.costs import Costs, Plan, TableKind, table_bytes
from taucheck.spec.errors import BadInput, CouldNotCheck, quoted
from taucheck.spec.parameters import BACKENDS, fields

PROGRAM = "bec-chain-timing"
BLOCKS = (None, 4, 6, 8, 10, 12, 16)
MAX_TABLES = 8
MAX_BYTES = 64 << 20
RUNS = (*range(1, 11), 16, 32, 64)
"""Numbers of squarings. The paper stops at 10; the longer runs fix the slope for the large steps."""


def _cost(nanoseconds: float) -> Fraction:
    if nanoseconds < 0.01:
        raise CouldNotCheck("the timings are too noisy to give every cost; measure on an idle machine")
    return Fraction(round(100 * nanoseconds), 100)


class Machine:
    def __init__(self, m: int, target: str | None) -> None:
        field = next((field for field in fields() if field.m == m), None)
        if field is None:
            degrees = ", ".join(str(field.m) for field in fields())
            raise BadInput(f"libbec has no field of degree {m} to measure; it has {degrees}")
        self._backend = "auto" if target is None else target.strip().lower()
        if target is not None and self._backend not in BACKENDS:
            raise BadInput(f"--measure needs a backend ({', '.join(BACKENDS)}), not {quoted(target)}")
        self._m, self._program = m, build([field], [PROGRAM]).program(PROGRAM)
        self._pages: set[str] = set()

    @property
    def description(self) -> str:
        return f"{self._backend}, {' and '.join(sorted(self._pages))} pages"

    def _times(self, request: str, *numbers: int) -> list[float]:
        command = [str(self._program), self._backend, str(self._m), request, *map(str, numbers)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode:
            cause = done.stderr.strip() or f"status {done.returncode}"
            raise CouldNotCheck(f"cannot measure {self._backend}: {cause}")
        self._backend, pages, *times = done.stdout.split()
        self._pages.add(pages)
        return [float(time) for time in times]

    def costs(self, blocks: Iterable[int | None]) -> Costs:
        """In nanoseconds. A block size is left out if one table alone passes `MAX_BYTES`."""
        sqr, mul = linear_regression(RUNS, self._times("steps", *RUNS))
        kinds = []
        for block in blocks:
            if count := min(MAX_TABLES, MAX_BYTES // table_bytes(self._m, block)):
                times = [_cost(time - mul) for time in self._times("tables", block or 0, count)]
                # More tables never make a lookup faster, so a time above a later one is noise.
                rising = list(accumulate(reversed(times), min))[::-1]
                kinds.append(TableKind(block, tuple(rising), limit=count))
        return Costs(self._m, _cost(mul), _cost(sqr), tuple(kinds))

    def inversions(self, plans: Iterable[Plan]) -> dict[Plan, float]:
        """The time of a whole inversion by each, once its result is seen to be the inverse."""
        times = {}
        for plan in plans:
            block = plan.kind.block if plan.kind else None
            steps = (int(number) for step in plan.chain.steps for number in step)
            times[plan] = self._times("invert", block or 0, *steps)[0]
        return times
