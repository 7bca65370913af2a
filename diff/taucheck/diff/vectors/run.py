"""Puts one case to one target, and counts what became of it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from taucheck.diff.counts import Counts
from taucheck.diff.findings import ACCEPTED, REJECTED, Finding
from taucheck.diff.known import Difference
from taucheck.diff.process import MAX_HANGS, Failure, hung
from taucheck.diff.targets import Answer, Target, is_unsupported, show
from taucheck.diff.vectors.cases import OTHER_OPERATIONS, Check, Vector
from taucheck.diff.vectors.responses import Writer
from taucheck.evidence.record import Outcome
from taucheck.spec.backends import BACKENDS
from taucheck.spec.parameters import Curve, Domain, Field
from taucheck.spec.protocol import Reply, Request, Status

ABANDONED = "after repeated hangs"


@dataclass
class Tally:
    """What became of one file's cases on one target."""

    target: Target
    known: Sequence[Difference] = ()
    curves: Sequence[Curve] = ()
    """Under whose names an outside target may know their fields."""
    writer: Writer | None = None
    passed: int = 0
    failed: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    counts: defaultdict[tuple[str, str], Counts] = field(default_factory=lambda: defaultdict(Counts))
    """By operation and curve."""
    hangs: int = 0
    malformed: bool = False
    """The file could not be read to its end."""
    _aliases: dict[Domain, Domain] = field(default_factory=dict)

    @property
    def total(self) -> Counts:
        return sum(self.counts.values(), Counts())

    def doubts(self) -> list[str]:
        """The operations that lost too many of their cases."""
        verdicts = {key: counts.outcome() for key, counts in self.counts.items() if counts.figures}
        return [
            f"{op} on {domain}: {'could not check' if outcome is Outcome.UNKNOWN else outcome}: {detail}"
            for (op, domain), (outcome, detail) in verdicts.items()
            if outcome is not Outcome.PASSED and detail != "unsupported"
        ]

    @property
    def outcome(self) -> Outcome:
        if self.failed:
            return Outcome.FAILED
        outcomes = {c.outcome()[0] if c.figures else Outcome.PASSED for c in self.counts.values()}
        cut_short = self.malformed or self.skipped[OTHER_OPERATIONS] or self.skipped[ABANDONED]
        if Outcome.UNKNOWN in outcomes or (self.passed and cut_short):
            return Outcome.UNKNOWN
        return Outcome.PASSED if Outcome.PASSED in outcomes else Outcome.NOT_RUN

    def __str__(self) -> str:
        skipped = self.skipped + Counter(self.total.figures)
        parts = [f"{self.passed} passed, {self.failed} failed, {skipped.total()} skipped"]
        if skipped:
            parts[0] += f" ({', '.join(f'{count} {reason}' for reason, count in skipped.items())})"
        if self.malformed:
            parts.append("the rest could not be read")
        if not self.passed and not self.failed:
            parts.append("no case ran")
        return "; ".join(parts)

    def run(self, vector: Vector) -> Finding | None:
        """The finding, if the case fails."""
        if vector.skipped or self.hangs >= MAX_HANGS:
            self.skipped[vector.skipped or ABANDONED] += 1
            return None
        first = vector.checks[0].request
        counts = self.counts[first.op.name, first.domain.name]
        if not self._can_be_asked(first):
            counts.unsupported += 1
            return None
        checks, answers = self._ask(vector.checks)
        given = [(c, a) for c, a in zip(checks, answers, strict=True) if not self._lacks(c, a)]
        whole = len(given) == len(checks)
        replies = [a for a in answers if isinstance(a, Reply) and a.status in (Status.OK, Status.REFUSED)]
        if (
            self.writer
            and vector.respond
            and len(replies) == len(checks)
            and (made := vector.respond(replies))
        ):
            self.writer.add(made)
        faults = [(check, answer, fault) for check, answer in given if (fault := _fault(check, answer))]
        lost = self._lacks(checks[0], answers[0]) or (bool(vector.respond) and not whole)
        if vector.spoiled:
            breakdowns = [(check, answer, fault) for check, answer, fault in faults if answer not in replies]
            lost = not faults and not whole
            faults = (
                breakdowns
                if faults or lost
                else [(replace(checks[0], expected=_SPOILED), answers[0], ACCEPTED)]
            )
        findings = [self._finding(*fault) for fault in faults]
        for found in findings:
            if not any(difference.covers(found) for difference in self.known):
                self.failed += 1
                return found
        if findings:
            counts.excused += 1
        elif lost:
            counts.unsupported += 1
        else:
            self.passed += 1
            counts.compared += 1
            if not vector.spoiled and replies[0].status is Status.OK:
                counts.answered += 1
        return None

    def _can_be_asked(self, request: Request) -> bool:
        """The protocol asks outsiders to read `-` as a digest only."""
        if self.target.outside:
            return all(
                value or slot.kind.name != "point"
                for slot, value in zip(request.op.args, request.args, strict=True)
            )
        return self.target.name not in BACKENDS or not request.domain.beyond_libbec

    def _lacks(self, check: Check, answer: Answer) -> bool:
        return is_unsupported(answer) and (self.target.outside or not check.request.applies())

    def _ask(self, checks: Sequence[Check]) -> tuple[Sequence[Check], list[Answer]]:
        """An outside target may know a field by the name of a curve only. A name that works is kept."""
        own = checks[0].request.domain
        names: list[Domain] = [self._aliases.get(own, own)]
        if self.target.outside and isinstance(own, Field) and own not in self._aliases:
            names += [curve for curve in self.curves if curve.field == own]
        for name in names:
            asked = [replace(check, request=replace(check.request, domain=name)) for check in checks]
            answers = list(self.target.stream([check.request for check in asked]))
            self.hangs += sum(map(hung, answers))
            if not is_unsupported(answers[0]):
                self._aliases[own] = name
                break
        return asked, answers

    def _finding(self, check: Check, answer: Answer, fault: str) -> Finding:
        request = check.request
        found = Finding(
            self.target.name, str(request), fault, show(check.expected, request), show(answer, request)
        )
        if fault not in (ACCEPTED, REJECTED) and not self.target.outside:
            return found
        from taucheck.diff import inputs  # a second's work, which a case that passes does not need
        from taucheck.model import oracle

        if why := oracle.refusal(request):
            found = replace(found, log=f"because  {why}")
        if self.target.outside:
            classes = inputs.classes(request, fault)
            found = replace(found, classes=classes, contract=inputs.contract_class(request, fault, classes))
        return found


_SPOILED = Reply(Status.REFUSED, message="or another result, here or in the rest of the case")


def _fault(check: Check, answer: Answer) -> str | None:
    """What is wrong, in the words of `diff`, so that the same known differences apply."""
    if isinstance(answer, Failure):
        return f"the target {answer.kind}"
    if answer.status not in (Status.OK, Status.REFUSED):
        return f"the reply is `{answer.status}`"
    if check.expected.status is Status.REFUSED:
        return None if answer.status is Status.REFUSED else ACCEPTED
    if answer.status is Status.REFUSED:
        return None if check.may_refuse else REJECTED
    if check.example:
        from taucheck.model.oracle import Case

        case = Case(check.request.op, check.request.domain, check.request.args)
        if fault := case.judge(check.expected):
            return f"the file's example is wrong: {fault}"
        return None if answer.values == check.expected.values else case.judge(answer)
    return None if answer.values == check.expected.values else "wrong result"
