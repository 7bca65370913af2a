"""Runs the timing programs by turns, so that a change in the machine's speed meets every row alike."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from taucheck.bench.rows import Row
from taucheck.diff.process import LineProcess
from taucheck.spec.errors import CouldNotCheck, Exit, TaucheckError

SAMPLE_NS = 400_000
"""A sample runs all of a row's inputs, as often as fits in this time."""


class WrongResult(TaucheckError):
    status = Exit.FINDING


@dataclass(frozen=True)
class Timing:
    op: str
    curve: str
    target: str
    ns: float
    """The median time of one call."""
    spread: float
    """The samples' interquartile range, over their median."""


def _ask(process: LineProcess, row: Row, lines: Sequence[str]) -> list[str]:
    replies = process.exchange(lines)
    if not isinstance(replies[-1], str):
        raise CouldNotCheck(f"{row.target} {replies[-1]} while timing {row.op} on {row.curve}")
    return [str(reply) for reply in replies]


def _sample(process: LineProcess, row: Row, index: int, passes: int) -> float:
    return float(_ask(process, row, [f"time {index} {passes}"])[0].removeprefix("ok "))


def _check(process: LineProcess, row: Row, index: int) -> None:
    replies = _ask(process, row, [f"result {index} {i}" for i in range(len(row.inputs))])
    for case, reply in zip(row.inputs, replies, strict=True):
        if fault := case.check(reply):
            raise WrongResult(f"{row.target}: {fault}: {case.line}")


def measure(rows: Sequence[Row], programs: Mapping[str, LineProcess], rounds: int) -> list[Timing]:
    """Of rows with the same names, which are one target's several methods, the fastest is kept."""
    passes = []
    for index, row in enumerate(rows):
        process = programs[row.target]
        if not row.inputs or set(_ask(process, row, [f"add {index} {case.line}" for case in row.inputs])) != {
            "ok"
        }:
            raise CouldNotCheck(f"{row.target} cannot time {row.op} on {row.curve}")
        _sample(process, row, index, 1)  # builds the tables that a first call builds
        passes.append(max(1, round(SAMPLE_NS / (len(row.inputs) * max(1, _sample(process, row, index, 1))))))
    samples = [
        [_sample(programs[r.target], r, i, passes[i]) for i, r in enumerate(rows)] for _ in range(rounds)
    ]
    best: dict[tuple[str, str, str], Timing] = {}
    for index, (row, own) in enumerate(zip(rows, zip(*samples, strict=True), strict=True)):
        _check(programs[row.target], row, index)
        low, median, high = statistics.quantiles(own)
        key = (row.op, row.curve, row.target)
        if key not in best or median < best[key].ns:
            best[key] = Timing(*key, round(median, 2), round((high - low) / median, 4))
    for target in {row.target for row in rows}:
        programs[target].exchange(["clear"])
    return list(best.values())
