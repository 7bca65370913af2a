"""The one record that every stage emits. Terminal output, JSON and JUnit are views of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from taucheck.spec.errors import Exit

TESTED_ONLY = "tested only"
"""The method of the record that a public function has no whole proof."""


class Outcome(StrEnum):
    PROVED = "proved"
    """Holds for all inputs, by the method named."""
    PASSED = "passed"
    """Held in every case that was tried."""
    FAILED = "failed"
    UNKNOWN = "unknown"
    """The check was attempted and reached no verdict."""
    NOT_RUN = "not run"
    """The check cannot run on this machine, or was not asked for."""

    @property
    def held(self) -> bool:
        return self in (Outcome.PROVED, Outcome.PASSED)


class About(StrEnum):
    """What a claim speaks of. Totals count the first two apart, and leave out the last."""

    CODE = "code"
    """The code under test: libbec's C or machine code and its constants, or an outside target."""
    MODEL = "model"
    """The specification, the parameters, or a model of an algorithm. It holds whatever the C does."""
    BOOKKEEPING = "bookkeeping"
    """The run itself: what its inputs reached, or that nothing was overlooked. It can fail, but not pass."""


@dataclass(frozen=True)
class Evidence:
    stage: str
    subject: str
    """What was checked: `OP`, `OP/VARIANT`, a C symbol, or a named table or parameter set."""
    claim: str
    method: str
    outcome: Outcome
    domain: str = ""
    """The curve or field; empty if the claim is about all of them."""
    target: str = ""
    count: int = 0
    """Cases tried, or obligations discharged."""
    seed: int | None = None
    location: str = ""
    """Where the subject's source is, as `file:line`."""
    detail: str = ""
    """For anything but success, what went wrong and the counterexample."""
    reproduce: str = ""
    """A command that shows it again."""
    figures: dict[str, int] = field(default_factory=dict, hash=False)
    """What was counted on the way, by name: `lines` and `lines covered`, say, or `instructions`."""
    about: About = About.CODE
    emulated: bool = False
    """The code ran under emulation, since this processor cannot run it."""
    cause: str = ""
    """For a failure that is only a difference of contract, what it has in common with others."""
    uses: list[str] = field(default_factory=list, hash=False)
    """Of a proof: the subjects whose contracts it relies on, a kernel as `kernel/mul`."""

    @property
    def counts(self) -> bool:
        """Whether it belongs in a total. Bookkeeping does only where something is amiss."""
        return self.about is not About.BOOKKEEPING or not self.outcome.held


def verdict(records: Iterable[Evidence], *, require_all: bool = False) -> Exit:
    """A finding outranks a check that gave up. Where nothing held, nothing has been checked."""
    outcomes = {record.outcome for record in records if record.counts}
    if Outcome.FAILED in outcomes:
        return Exit.FINDING
    if Outcome.UNKNOWN in outcomes or (require_all and Outcome.NOT_RUN in outcomes):
        return Exit.COULD_NOT_CHECK
    return Exit.HELD if any(outcome.held for outcome in outcomes) else Exit.COULD_NOT_CHECK
