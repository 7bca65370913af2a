"""A family is a named class of values of one kind, and a source is where its random choices come from."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


class Source(ABC):
    """Generators are written once against this, and run on a seeded stream or under Hypothesis."""

    @abstractmethod
    def below(self, bound: int) -> int:
        """A small choice: 0 ≤ result < bound, and 0 is the simplest."""

    @abstractmethod
    def bits(self, count: int) -> int:
        """A number of at most `count` bits, all of them random."""

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]


class Seeded(Source):
    """A stream that depends on its labels alone, not on what else has run."""

    def __init__(self, *labels: object) -> None:
        self._random = random.Random(" ".join(map(str, labels)))

    def below(self, bound: int) -> int:
        return self._random.randrange(bound)

    def bits(self, count: int) -> int:
        return self._random.getrandbits(count)


@dataclass(frozen=True)
class Family:
    """Either a list of boundary values, the most telling first, or a way to draw a member."""

    name: str
    values: tuple[Any, ...] = ()
    draw: Callable[[Source], Any] | None = None
    essential: bool = False
    """Its first member reaches every variant on every curve, whatever the budget."""
    malformed: bool = False
    """Its members are refused by every operation, so they never reach an algorithm."""

    def sample(self, source: Source) -> Any:
        return self.draw(source) if self.draw else source.pick(self.values)

    def members(self, source: Source) -> tuple[Any, ...]:
        """What the boundary cases use: all the listed values, or two drawn ones."""
        return self.values or (self.sample(source), self.sample(source))

    def map(self, convert: Callable[[Any, Source], Any], source: Source) -> "Family":
        """The same class in another representation. `source` converts the listed values."""
        values = tuple(convert(value, source) for value in self.values)
        return Family(self.name, values, lambda s: convert(self.sample(s), s), self.essential, self.malformed)


def listed(name: str, values: Iterable[Any], *, essential: bool = False, malformed: bool = False) -> Family:
    return Family(name, tuple(dict.fromkeys(values)), None, essential, malformed)


def drawn(
    name: str, draw: Callable[[Source], Any], *, essential: bool = False, malformed: bool = False
) -> Family:
    return Family(name, (), draw, essential, malformed)
