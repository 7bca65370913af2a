"""What a cell of the matrix may say, and how cells add up without claiming more than their records."""

from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum

from taucheck.constant_time.stage import CONTROL
from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.standing import Fact

THIN_EXECUTIONS = 30
"""Fuzzing with fewer executions than this is shown as thin."""


class Mark(StrEnum):
    """A kind of evidence."""

    P = "proved"
    M = "proved of a model"
    T = "tested"
    F = "fuzzed"
    C = "constant time"

    @classmethod
    def of(cls, record: Evidence) -> "Mark | None":
        if not record.counts:
            return None
        if record.stage == "prove":
            of_model = record.about is About.MODEL or record.target == "sage"
            return cls.M if of_model or record.method.startswith("a model") else cls.P
        if record.stage == "ct":
            return None if record.claim == CONTROL else cls.C
        return {"diff": cls.T, "fuzz": cls.F}.get(record.stage)


class State(StrEnum):
    """The first three outrank all that follow them."""

    FAILED = "failed"
    UNKNOWN = "no verdict"
    FAILED_STALE = "failed, stale"
    THIN = "thin"
    EMULATED = "emulated"
    HELD = "held"
    PARTLY = "in part"
    STALE = "stale"
    NOT_RUN = "not run"

    @property
    def held(self) -> bool:
        return self in (State.THIN, State.EMULATED, State.HELD)

    @classmethod
    def of(cls, fact: Fact) -> "State":
        record, outcome = fact.record, fact.record.outcome
        if outcome is Outcome.FAILED:
            return cls.FAILED_STALE if fact.stale else cls.FAILED
        if outcome.held and fact.stale:
            return cls.STALE
        if outcome.held and record.stage == "fuzz" and record.count < THIN_EXECUTIONS:
            return cls.THIN
        if outcome.held:
            return cls.EMULATED if record.emulated else cls.HELD
        return cls.UNKNOWN if outcome is Outcome.UNKNOWN and not fact.stale else cls.NOT_RUN


PROBLEMS = (State.FAILED, State.UNKNOWN, State.FAILED_STALE)
_STRENGTH = (State.STALE, State.NOT_RUN, State.THIN, State.EMULATED, State.HELD)


def combined(states: Iterable[State]) -> State:
    """Of several things, all of which should hold."""
    found = set(states)
    worst = next((state for state in State if state in found), State.NOT_RUN)
    return State.PARTLY if worst.held and not all(state.held for state in found) else worst


def judged(facts: Sequence[Fact], forms: Collection[str] = ()) -> State:
    """Of one cell. Each of a variant's `forms` must have held, and each method that was tried."""
    best: dict[tuple[str, str], State] = {}
    states = []
    for fact in facts:
        state, check = State.of(fact), (fact.record.subject, fact.record.method)
        if state in PROBLEMS or (state is State.NOT_RUN and fact.record.count and not fact.stale):
            states.append(state)  # cases that ran and were not judged are a known difference
        elif state is not State.NOT_RUN or not fact.stale:
            best[check] = max(state, best.get(check, state), key=_STRENGTH.index)
    held = {subject for (subject, _), state in best.items() if state.held}
    # Once the present source has its evidence, what is left from other source takes nothing away.
    states += [state for state in best.values() if not (held and state is State.STALE)]
    return combined(states + [State.NOT_RUN for form in forms if held and form not in held])


def words(mark: Mark, state: State) -> str:
    return mark.value if state is State.HELD else f"{mark.value}: {state.value}"


def symbol(mark: Mark, state: State) -> str:
    """Each state differs in its text, so that neither colour nor style is needed to tell them apart."""
    return {
        State.HELD: mark.name,
        State.THIN: f"{mark.name}·",
        State.EMULATED: f"{mark.name}*",
        State.PARTLY: mark.name.lower(),
        State.STALE: "~",
        State.NOT_RUN: "–",
        State.FAILED: "✗",
        State.FAILED_STALE: "~✗",
        State.UNKNOWN: "?",
    }[state]
