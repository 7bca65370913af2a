"""How many inputs each implementation of an operation gets. These are counts, so a run is repeatable."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from taucheck.diff.generators.boundary import Input, Rank, multiplies
from taucheck.diff.generators.families import Source
from taucheck.spec.catalogue import Operation

T = TypeVar("T")


@dataclass(frozen=True)
class Portion:
    """How inputs are shared among the forms of one variant, which are its choices of parameters."""

    each: Rank | None
    """Every form gets the typical input, and all inputs up to this rank."""
    between: Rank
    """The others up to this rank are dealt out, so that the variant as a whole meets them."""
    extra: int
    """Every form also gets this many of the rest, at random."""
    rare: int | None = None
    """The most that a form gets of its own rare cases."""
    split: bool = False
    """The backends share out a form's inputs, but for the typical one. A variant's C is the same on all."""

    def part(self, items: Sequence[T], place: int, backends: int) -> Sequence[T]:
        """What the backend in this place gets of a form's inputs."""
        return items[place::backends] if self.split else items

    def deal(self, inputs: Sequence[Input], hands: int, source: Source) -> list[set[int]]:
        """The positions in `inputs` for each hand."""
        common = {0} | {
            i for i, case in enumerate(inputs) if self.each is not None and case.rank <= self.each
        }
        others = [i for i in range(len(inputs)) if i not in common]
        shared = [i for i in others if inputs[i].rank <= self.between]
        rest = [i for i in others if inputs[i].rank > self.between and not inputs[i].malformed]
        shift = source.below(hands)  # so that another curve or seed pairs them differently
        return [
            common
            | set(shared[(hand + shift) % hands :: hands])
            | {source.pick(rest) for _ in range(self.extra if rest else 0)}
            for hand in range(hands)
        ]


@dataclass(frozen=True)
class Budget:
    """The default implementation of an operation gets every input; its variants get portions."""

    further: int | None
    """Boundary cases beyond those that reach every class."""
    search: int
    """Inputs from one run of Hypothesis."""
    shrink: int
    """Attempts to simplify a failing input."""
    code: Portion
    model: Portion

    def select(self, boundary: list[Input]) -> list[Input]:
        """A malformed input costs nothing to refuse, so all of those are kept."""
        further = [case for case in boundary if case.rank > Rank.CLASS and not case.malformed]
        dropped = set() if self.further is None else {case.args for case in further[self.further :]}
        return [case for case in boundary if case.args not in dropped]


_ROUND = 50
"""Inputs from one run of Hypothesis, in a search that is limited by time."""
_ALL = Portion(Rank.SEARCH, Rank.SEARCH, 0)
_FIELD = Budget(120, 20, 600, Portion(Rank.CLASS, Rank.SEARCH, 0), Portion(Rank.ESSENTIAL, Rank.CLASS, 4))
_GROUP = replace(_FIELD, further=40, search=6, code=replace(_FIELD.code, split=True))
_JUDGED = Budget(30, 6, 200, Portion(Rank.ESSENTIAL, Rank.CLASS, 1), Portion(None, Rank.CLASS, 0))
_MULTIPLICATION = Budget(
    16, 4, 60, Portion(Rank.ESSENTIAL, Rank.CLASS, 2, split=True), Portion(None, Rank.ESSENTIAL, 0, rare=2)
)


def budget(op: Operation, *, thorough: bool) -> Budget:
    """A `thorough` run gives every boundary case to every form of every variant."""
    counted = (
        _MULTIPLICATION if multiplies(op) else _JUDGED if op.judge else _FIELD if op.on == "field" else _GROUP
    )
    return Budget(None, _ROUND, 2 * counted.shrink, _ALL, _ALL) if thorough else counted
