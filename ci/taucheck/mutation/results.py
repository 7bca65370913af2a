"""Verdicts as evidence, and the table of what caught them."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from rich import box
from rich.console import Console
from rich.table import Table

from taucheck.evidence.record import Evidence, Outcome
from taucheck.mutation.mutants import LAYERS, Mutant
from taucheck.mutation.trial import STAGES, Result, Setup, Trial, Verdict

STAGE = "mutate"
CLAIM = "the gate catches this fault"
EQUIVALENT = "equivalent"
_CAUGHT_BY = "caught by "
_APART = (Result.UNCHANGED, Result.BROKEN)

Rows: TypeAlias = list[tuple[Mutant, Evidence]]


def evidence(mutant: Mutant, verdict: Verdict, argument: str, again: Sequence[str]) -> Evidence:
    """Its method is what became of the mutant. One that the gate need not catch is `not run`."""
    method, outcome, detail = str(verdict.result), Outcome.NOT_RUN, str(verdict.result)
    if verdict.result is Result.CAUGHT:
        method, outcome = _CAUGHT_BY + verdict.stage, Outcome.PASSED
        detail = f"{mutant.diff()}\n{verdict.detail}"
    elif verdict.result is Result.NO_VERDICT:
        outcome, detail = Outcome.UNKNOWN, f"{mutant.diff()}\n{verdict.stage}: {verdict.detail}"
    elif verdict.result is Result.SURVIVED and argument:
        method, detail = EQUIVALENT, f"equivalent, by a model-labelled argument: {argument}"
    elif verdict.result is Result.SURVIVED:
        outcome, detail = Outcome.FAILED, mutant.diff()
    command = shlex.join(["taucheck", "mutate", mutant.name, *again])
    where = verdict.domain, "", int(method not in _APART), None, mutant.location
    return Evidence(STAGE, mutant.name, CLAIM, method, outcome, *where, detail, command)


def judge(setup: Setup, again: Sequence[str], mutant: Mutant, argument: str) -> Iterator[Evidence]:
    yield evidence(mutant, Trial(setup, mutant, bool(argument)).verdict(), argument, again)


def counts(record: Evidence) -> bool:
    return record.method not in _APART


def _column(record: Evidence) -> str:
    return Result.NO_VERDICT if record.outcome is Outcome.UNKNOWN else record.method.removeprefix(_CAUGHT_BY)


def _rate(caught: int, total: int) -> str:
    return f"{caught} of {total}" + (f" ({1000 * caught // total / 10}%)" if total else "")


def rates(records: Sequence[Evidence], population: int, seed: int) -> Evidence:
    """The figures of a sample. The mutants' own records decide the verdict."""
    tally = Counter(map(_column, records))
    caught, counted = sum(tally[stage] for stage in STAGES), sum(map(counts, records))
    figures = {"population": population, "drawn": len(records), "counted": counted, "caught": caught}
    figures |= {str(name): tally[name] for name in (EQUIVALENT, Result.SURVIVED, Result.NO_VERDICT, *_APART)}
    detail = (
        f"Drew {len(records)} of {population:,} mutants with seed {seed}. Not counted: "
        f"{tally[Result.BROKEN]} that do not compile, and "
        f"{tally[Result.UNCHANGED]} that change no object code.\n"
        f"Caught: {_rate(caught, counted)}; "
        f"without those argued to be equivalent, {_rate(caught, counted - tally[EQUIVALENT])}."
    )
    gaps = tally[Result.SURVIVED] + tally[Result.NO_VERDICT]
    return Evidence(
        STAGE,
        "sample",
        "each sampled mutant is caught, or argued to be equivalent",
        "tally of the sample",
        Outcome.FAILED
        if tally[Result.SURVIVED]
        else Outcome.UNKNOWN
        if gaps or not caught
        else Outcome.PASSED,
        count=counted,
        seed=seed,
        detail=detail,
        figures=figures,
    )


def show(rows: Rows, summary: str) -> None:
    """By layer, and by the first stage to catch each mutant."""
    columns = (*STAGES, EQUIVALENT, Result.SURVIVED, Result.NO_VERDICT)
    table = Table("layer", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for name in ("mutants", *columns):
        table.add_column(name, justify="right")
    for layer in (*LAYERS, "named faults"):
        tally = Counter(
            _column(record)
            for mutant, record in rows
            if counts(record) and layer == ("named faults" if mutant.kind == "fault" else mutant.layer)
        )
        if tally:
            table.add_row(layer, str(tally.total()), *(str(tally[name] or "") for name in columns))
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, 140)
    console.print(table)
    console.print(f"\n{summary}\n" if summary else "", markup=False, soft_wrap=True)
