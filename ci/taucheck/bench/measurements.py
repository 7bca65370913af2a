"""What `bench` and `chain` find, as records. Figures are whole numbers, so times are in thousandths."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from taucheck.evidence.record import Evidence, Outcome

if TYPE_CHECKING:
    from taucheck.bench.timing import Timing
    from taucheck.chains.costs import Costs
    from taucheck.chains.optimiser import Result
    from taucheck.chains.report import Timings

BENCH, CHAIN = "bench", "chain"
PICOSECONDS = "picoseconds"
SPREAD = "spread in thousandths"
PREDICTED = "cost in thousandths"
BYTES = "bytes"


def of_bench(timings: Iterable["Timing"], rounds: int, seed: int) -> Iterator[Evidence]:
    claim, method = "the results that were timed are right", "median time of one call"
    for t in (t for t in timings if not t.of_baseline):
        figures = {PICOSECONDS: round(1000 * t.ns), SPREAD: round(1000 * t.spread)}
        yield Evidence(
            BENCH, t.op, claim, method, Outcome.PASSED, t.curve, t.target, rounds, seed, figures=figures
        )


def of_chain(
    costs: "Costs", result: "Result", timings: "Timings", question: str, backend: str
) -> Iterator[Evidence]:
    """One record for each plan. Measured costs are in nanoseconds."""
    for plan in result.plans:
        figures = {BYTES: plan.memory, PREDICTED: round(1000 * (plan.time + costs.sqr))}
        if plan in timings:
            figures[PICOSECONDS] = round(1000 * timings[plan])
        yield Evidence(
            CHAIN,
            f"m = {costs.m}",
            question,
            "search, on measured costs" if timings else "search, on given costs",
            Outcome.PASSED if result.optimal else Outcome.UNKNOWN,
            target=backend,
            detail=f"{plan.kind.name if plan.kind else 'table-free'}: {' '.join(map(str, plan.chain.terms))}",
            figures=figures,
        )
