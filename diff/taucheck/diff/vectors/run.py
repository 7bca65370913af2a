"""Puts a file's cases to targets."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from taucheck.diff.process import MAX_HANGS, Breakdown, Failure
from taucheck.diff.targets import Answer, Target, show
from taucheck.diff.vectors.cavp import Check, Vector, vectors
from taucheck.spec.errors import Exit
from taucheck.spec.parameters import Curve
from taucheck.spec.protocol import Reply, Status


@dataclass
class Tally:
    """What became of one file's cases on one target."""

    target: Target
    passed: int = 0
    failed: int = 0
    other_curves: int = 0
    unsupported: int = 0
    abandoned: int = 0
    """Not asked, because the target kept hanging."""
    hangs: int = 0

    @property
    def status(self) -> Exit:
        return Exit.FINDING if self.failed else Exit.HELD if self.passed else Exit.COULD_NOT_CHECK

    def __str__(self) -> str:
        reasons = {
            "on other curves": self.other_curves,
            "unsupported": self.unsupported,
            "after repeated hangs": self.abandoned,
        }
        why = ", ".join(f"{count} {reason}" for reason, count in reasons.items() if count)
        text = f"{self.passed} passed, {self.failed} failed, {sum(reasons.values())} skipped"
        return text + f" ({why})" * bool(why) + "; no case ran" * (self.status is Exit.COULD_NOT_CHECK)


Report = Callable[[Tally, Vector, str], None]
"""Called for each failed case, with the request and both answers."""


def run(path: Path, targets: Sequence[Target], curves: Collection[Curve], report: Report) -> list[Tally]:
    tallies = [Tally(target) for target in targets]
    for vector in vectors(path):
        for tally in tallies:
            if vector.curve not in curves:
                tally.other_curves += 1
            elif tally.hangs >= MAX_HANGS:
                tally.abandoned += 1
            else:
                _run_case(vector, tally, report)
    return tallies


def _run_case(vector: Vector, tally: Tally, report: Report) -> None:
    answers = list(tally.target.stream([check.request for check in vector.checks]))
    tally.hangs += sum(isinstance(answer, Failure) and answer.kind is Breakdown.HANG for answer in answers)
    lacks = [tally.target.outside and _status(answer) is Status.UNSUPPORTED for answer in answers]
    for check, answer, lacking in zip(vector.checks, answers, lacks, strict=True):
        if not lacking and not _agrees(check, answer):
            tally.failed += 1
            expected, got = show(check.expected, check.request), show(answer, check.request)
            report(tally, vector, f"request  {check.request}\nexpected {expected}\ngot      {got}")
            return
    tally.unsupported += lacks[0]
    tally.passed += not lacks[0]


def _status(answer: Answer) -> Status | None:
    return answer.status if isinstance(answer, Reply) else None


def _agrees(check: Check, answer: Answer) -> bool:
    expected = check.expected
    return isinstance(answer, Reply) and (answer.status, answer.values) == (expected.status, expected.values)
