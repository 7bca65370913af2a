"""The half-trace and the square root as tables, since halving needs one of each for every bit of a scalar."""

from collections.abc import Callable
from functools import cache, partial

from taucheck.model.counting import Counted
from taucheck.model.definitions import field as definitions
from taucheck.model.runtime import Element
from taucheck.model.structures import Field

Map = Callable[[Element], Element]


@cache
def _tabulated(F: Field, definition: Callable[[Field, Element], Element]) -> Map:
    """A GF(2)-linear map is the sum of its values on the bytes of its argument."""
    rows = []
    for first in range(0, F.m, 8):
        row = [0]
        for i in range(first, min(first + 8, F.m)):
            image = F.integer(definition(F, F.element(1 << i)))
            row += [value ^ image for value in row]
        rows.append(row)

    def apply(c: Element) -> Element:
        total = 0
        for row, byte in zip(rows, F.integer(c).to_bytes(len(rows), "little"), strict=True):
            total ^= row[byte]
        return F.element(total)

    return apply


def _apply(unit: str, linear: Map, c: Element) -> Element:
    return c.counter.apply(unit, linear, c) if isinstance(c, Counted) else linear(c)


class LinearMaps:
    """The three GF(2)-linear maps of halving, on plain or counted elements."""

    def __init__(self, F: Field) -> None:
        self.trace = F.trace
        self.halftrace = partial(_apply, "H", _tabulated(F, definitions.halftrace))
        self.sqrt = partial(_apply, "R", _tabulated(F, definitions.sqrt))
