"""Runs the timing programs by turns, so that a change in the machine's speed meets every row alike."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from taucheck.bench.ratios import Speedup, spread
from taucheck.bench.rows import BASELINE, YARDSTICK_CURVE, YARDSTICKS, Row
from taucheck.diff.process import LineProcess
from taucheck.spec.backends import BACKENDS
from taucheck.spec.errors import CouldNotCheck, Exit, TaucheckError

SAMPLE_NS = 400_000
"""A sample runs all of a row's inputs, as often as fits in this time."""
ROUNDS_A_LAUNCH = 7
"""A process keeps its luck with addresses and pages, which is worth some percent. So they are renewed."""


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
    over: dict[str, Speedup] = field(default_factory=dict)
    """A backend's speed-ups over the peers, the next slower backend, and itself in the other build."""

    @property
    def of_baseline(self) -> bool:
        return self.target.endswith(BASELINE)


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


def _prepare(process: LineProcess, row: Row, index: int) -> int:
    """Gives the passes over the row's inputs that make one sample."""
    if not row.inputs or set(_ask(process, row, [f"add {index} {c.line}" for c in row.inputs])) != {"ok"}:
        raise CouldNotCheck(f"{row.target} cannot time {row.op} on {row.curve}")
    _sample(process, row, index, 1)  # builds the tables that a first call builds
    return max(1, round(SAMPLE_NS / (len(row.inputs) * max(1, _sample(process, row, index, 1)))))


def _samples(rows: Sequence[Row], programs: Mapping[str, LineProcess], rounds: int) -> list[list[float]]:
    """Each row's times. Every other round runs backwards, so that no row always follows the same one."""
    samples: list[list[float]] = [[] for _ in rows]
    turns = [(programs[row.target], row, index) for index, row in enumerate(rows)]
    for start in range(0, rounds, ROUNDS_A_LAUNCH):
        for program in programs.values():
            program.kill()
        passes = [_prepare(*turn) for turn in turns]
        for number in range(start, min(rounds, start + ROUNDS_A_LAUNCH)):
            for process, row, index in reversed(turns) if number % 2 else turns:
                samples[index].append(_sample(process, row, index, passes[index]))
    for turn in turns:
        _check(*turn)
    return samples


Key = tuple[str, str, str]


def _rivals(key: Key, keys: Sequence[Key]) -> Iterator[tuple[str, Key]]:
    op, curve, target = key
    if target not in BACKENDS:
        return
    alike = [other[2] for other in keys if other[:2] == (op, curve)]
    slower = [name for name in BACKENDS[: BACKENDS.index(target)] if name in alike]
    peers = [name for name in alike if name.removesuffix(BASELINE) not in BACKENDS]
    yield from ((name, (op, curve, name)) for name in (*peers, *slower[-1:]))
    if target + BASELINE in alike:
        yield BASELINE.strip(), (op, curve, target + BASELINE)
    if curve == YARDSTICK_CURVE:
        yield from ((f"{k[2]} {k[1]}", k) for k in keys if k[0] == op and k[1] in YARDSTICKS)


def measure(rows: Sequence[Row], programs: Mapping[str, LineProcess], rounds: int) -> list[Timing]:
    """Of rows with the same names, which are one target's several methods, the fastest is kept."""
    best: dict[Key, list[float]] = {}
    for row, own in zip(rows, _samples(rows, programs, rounds), strict=True):
        key = (row.op, row.curve, row.target)
        best[key] = min(best.get(key, own), own, key=statistics.median)
    return [
        Timing(
            *key,
            round(statistics.median(own), 2),
            spread(own),
            {name: Speedup.of(own, best[rival]) for name, rival in _rivals(key, list(best))},
        )
        for key, own in best.items()
    ]
