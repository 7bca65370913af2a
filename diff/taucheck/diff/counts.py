"""What became of the cases of one operation, and the one rule for when that is a pass."""

from dataclasses import astuple, dataclass

from taucheck.evidence.record import Outcome
from taucheck.spec.protocol import Reply, Status


@dataclass
class Counts:
    """For one operation on one curve and target."""

    compared: int = 0
    """Replies that were held against the specification."""
    answered: int = 0
    """Of those, the ones with a result. A target that refuses everything gets every bad input right."""
    unsupported: int = 0
    excused: int = 0
    """By a known difference."""

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def count(self, answer: object) -> None:
        """One more that was compared."""
        self.compared += 1
        if isinstance(answer, Reply) and answer.status is Status.OK:
            self.answered += 1

    @property
    def asked(self) -> int:
        return self.compared + self.unsupported + self.excused

    @property
    def figures(self) -> dict[str, int]:
        """For `Evidence.figures`."""
        lost = {"unsupported": self.unsupported, "known differences": self.excused}
        return {name: count for name, count in lost.items() if count}

    def outcome(self) -> tuple[Outcome, str]:
        """With its detail, given that no reply was wrong."""
        if not self.asked:
            return Outcome.NOT_RUN, "not reached in time"
        if self.unsupported == self.asked:
            return Outcome.NOT_RUN, "unsupported"
        if not self.answered and self.figures:
            return Outcome.NOT_RUN, "no answer was compared: each is unsupported or a known difference"
        if not self.answered:
            return Outcome.UNKNOWN, "only refusals were compared"
        lost = f"{self.unsupported:,} of {self.asked:,} cases were unsupported"
        if 2 * self.unsupported > self.asked:
            return Outcome.UNKNOWN, f"{lost}, which is over half"
        return Outcome.PASSED, lost if self.unsupported else ""
