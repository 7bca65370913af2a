"""Puts a file's cases to targets."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from taucheck.diff.findings import Finding
from taucheck.diff.known import Difference
from taucheck.diff.process import MAX_HANGS, Breakdown, Failure
from taucheck.diff.targets import Answer, Target, show
from taucheck.diff.vectors.cases import Check, Vector
from taucheck.diff.vectors.files import vectors
from taucheck.spec.errors import Exit
from taucheck.spec.parameters import Domain
from taucheck.spec.protocol import Reply, Request, Status


@dataclass
class Tally:
    """What became of one file's cases on one target."""

    target: Target
    known: Sequence[Difference] = ()
    passed: int = 0
    failed: int = 0
    other_curves: int = 0
    other_operations: int = 0
    unsupported: int = 0
    excused: int = 0
    abandoned: int = 0
    """Not asked, because the target kept hanging."""
    hangs: int = 0

    @property
    def status(self) -> Exit:
        if self.failed:
            return Exit.FINDING
        whole = self.passed and not self.other_operations and not self.abandoned
        return Exit.HELD if whole else Exit.COULD_NOT_CHECK

    def __str__(self) -> str:
        reasons = {
            "on other curves": self.other_curves,
            "of operations that this taucheck lacks": self.other_operations,
            "unsupported": self.unsupported,
            "known differences": self.excused,
            "after repeated hangs": self.abandoned,
        }
        why = ", ".join(f"{count} {reason}" for reason, count in reasons.items() if count)
        text = f"{self.passed} passed, {self.failed} failed, {sum(reasons.values())} skipped"
        return text + f" ({why})" * bool(why) + "; no case ran" * (self.passed + self.failed == 0)


Report = Callable[[Tally, Vector, Finding], None]
"""Called for each failed case."""


def run(
    path: Path,
    targets: Sequence[Target],
    domains: Collection[Domain],
    known: Mapping[str, Sequence[Difference]],
    report: Report,
) -> list[Tally]:
    tallies = [Tally(target, known.get(target.name, ())) for target in targets]
    for vector in vectors(path):
        for tally in tallies:
            if vector.domain not in domains:
                tally.other_curves += 1
            elif not vector.checks:
                tally.other_operations += 1
            elif tally.hangs >= MAX_HANGS:
                tally.abandoned += 1
            else:
                _run_case(vector, tally, report)
    return tallies


def _run_case(vector: Vector, tally: Tally, report: Report) -> None:
    target, requests = tally.target, [check.request for check in vector.checks]
    if target.outside and _has_empty_point(requests[0]):
        tally.unsupported += 1
        return
    answers = list(target.stream(requests))
    tally.hangs += sum(isinstance(answer, Failure) and answer.kind is Breakdown.HANG for answer in answers)
    lacks = [target.outside and isinstance(a, Reply) and a.status is Status.UNSUPPORTED for a in answers]
    excused = False
    for check, answer, lacking in zip(vector.checks, answers, lacks, strict=True):
        if not lacking and (fault := _fault(check, answer)):
            request = check.request
            found = Finding(
                target.name, str(request), fault, show(check.expected, request), show(answer, request)
            )
            if target.outside:
                from taucheck.diff import inputs  # Sage, which a run without failures does not need

                classes = inputs.classes(request, fault)
                found = replace(
                    found, classes=classes, contract=inputs.contract_class(request, fault, classes)
                )
            if not any(difference.covers(found) for difference in tally.known):
                tally.failed += 1
                report(tally, vector, found)
                return
            excused = True
    if excused:
        tally.excused += 1
    elif lacks[0]:
        tally.unsupported += 1
    else:
        tally.passed += 1


def _has_empty_point(request: Request) -> bool:
    """The protocol asks outsiders to read `-` as a digest only."""
    return any(s.kind.name == "point" and not v for s, v in zip(request.op.args, request.args, strict=True))


def _fault(check: Check, answer: Answer) -> str | None:
    """What is wrong, in the words of `diff`, so that the same known differences apply."""
    if isinstance(answer, Failure):
        return f"the target {answer.kind}"
    if answer.status not in (Status.OK, Status.REFUSED):
        return f"the reply is `{answer.status}`"
    if check.expected.status is Status.REFUSED:
        return None if answer.status is Status.REFUSED else "answered an input that must be refused"
    if answer.status is Status.REFUSED:
        return None if check.may_refuse else "refused an input that must be answered"
    if check.example:
        from taucheck.model.oracle import Case  # a second's work, which no other case needs

        case = Case(check.request.op, check.request.domain, check.request.args)
        if fault := case.judge(check.expected):
            return f"the file's example is wrong: {fault}"
        return None if answer.values == check.expected.values else case.judge(answer)
    return None if answer.values == check.expected.values else "wrong result"
