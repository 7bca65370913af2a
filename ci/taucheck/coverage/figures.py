"""Coverage as evidence: a record for each function, and the totals."""

import itertools
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from taucheck.coverage import measure, profile
from taucheck.coverage.measure import STAGE
from taucheck.coverage.profile import Function
from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Settings
from taucheck.gate import runner

THRESHOLDS = {"lines": 98, "branches": 95}
"""Per cent, for the product library and the variants together."""
METHOD = "source-based coverage"
PARTS = PRODUCT, VARIANTS, TOTAL = "product library", "variants", "total"


def _figures(functions: Iterable[Function]) -> dict[str, int]:
    figures = Counter(dict.fromkeys(("lines", "lines covered", "branches", "branches covered"), 0))
    for function in functions:
        for kind, reached in (("lines", function.lines), ("branches", function.branches)):
            figures[kind] += len(reached)
            figures[f"{kind} covered"] += sum(reached.values())
    return dict(figures)


def share(figures: dict[str, int], kind: str) -> str:
    """Rounded down, so that a miss never reads as the threshold."""
    covered, all_ = figures[f"{kind} covered"], figures[kind]
    return f"{covered:,} of {all_:,} {kind}" + (f" ({1000 * covered // all_ / 10}%)" if all_ else "")


def _ranges(numbers: Iterable[int]) -> str:
    groups = itertools.groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    runs = ([number for _, number in group] for _, group in groups)
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _gaps(function: Function) -> str:
    lines = _ranges(line for line, ran in function.lines.items() if not ran)
    branches = ", ".join(
        f"{spans[0][0]}:{spans[0][1]} {str(value).lower()}"
        for (spans, value), taken in sorted(function.branches.items())
        if not taken
    )
    gaps = {"uncovered lines": lines, "uncovered branches": branches}
    return "; ".join(f"{what}: {where}" for what, where in gaps.items() if where)


def _of_function(function: Function, seed: int) -> Evidence:
    return Evidence(
        STAGE,
        function.name,
        "is run by the differential tests or the corpus",
        METHOD,
        Outcome.PASSED if any(function.lines.values()) else Outcome.NOT_RUN,
        seed=seed,
        location=f"impl/{function.file}:{function.line}",
        detail=_gaps(function),
        figures=_figures([function]),
        about=About.BOOKKEEPING,
    )


def _of_part(part: str, functions: Sequence[Function], seed: int, narrowed: str) -> Evidence:
    figures = _figures(functions)
    detail = ", ".join(share(figures, kind) for kind in THRESHOLDS)
    claim, outcome = "has its lines and branches counted", Outcome.PASSED
    if part == TOTAL:
        claim = "the tests cover " + " and ".join(f"{n}% of the {kind}" for kind, n in THRESHOLDS.items())
        met = (100 * figures[f"{kind} covered"] >= n * figures[kind] > 0 for kind, n in THRESHOLDS.items())
        if not all(met):
            outcome = Outcome.UNKNOWN if narrowed else Outcome.FAILED
            detail += f"; that is too little, but {narrowed}" if narrowed else ""
    about = About.CODE if part == TOTAL else About.BOOKKEEPING
    return Evidence(
        STAGE, part, claim, METHOD, outcome, seed=seed, detail=detail, figures=figures, about=about
    )


def evidence(functions: Sequence[Function], seed: int, narrowed: str = "") -> list[Evidence]:
    """`narrowed` says why the run could not reach all the code, if so. A low total then has no verdict."""
    parts = {
        PRODUCT: [function for function in functions if not function.file.startswith("variants/")],
        VARIANTS: [function for function in functions if function.file.startswith("variants/")],
        TOTAL: list(functions),
    }
    records = [_of_function(function, seed) for function in functions]
    return records + [_of_part(part, members, seed, narrowed) for part, members in parts.items()]


def measured(settings: Settings) -> list[Evidence]:
    """Run the tests on a counting build. Of their own records, only those that did not hold are kept."""
    settings = measure.widened(settings)
    stored, built = measure.stored(settings), measure.counting(settings)
    with tempfile.TemporaryDirectory(prefix="taucheck-coverage-") as scratch:
        tested = runner.run_jobs(measure.jobs(settings, measure.launchers(built, Path(scratch)), stored))
        functions = profile.functions(built, settings.selection.fields, Path(scratch))
    problems = [record for record in tested if not record.outcome.held]
    return problems + evidence(functions, settings.seed, measure.narrowed(settings, built))


def listing(records: Sequence[Evidence]) -> str:
    """The gaps of each function that was entered, and then the totals."""
    own = [record for record in records if record.method == METHOD]
    gaps = [
        f"{r.location}: {r.subject}: {r.detail}" for r in own if r.location and r.detail and r.outcome.held
    ]
    return "\n".join([*gaps, "", *(f"{r.subject}: {r.detail}" for r in own if not r.location), ""])
