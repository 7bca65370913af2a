"""The half-trace and the square root as tables, since halving needs one of each for every bit of a scalar."""

from collections.abc import Callable
from functools import cache, lru_cache, partial, reduce
from operator import getitem, xor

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

    @lru_cache(maxsize=4 * F.m)  # many variants are asked about one point, and halve it alike
    def image_of(bits: int) -> Element:
        return F.element(reduce(xor, map(getitem, rows, bits.to_bytes(len(rows), "little"))))

    return lambda c: image_of(F.integer(c))


def _apply(unit: str, linear: Map, c: Element) -> Element:
    return c.counter.apply(unit, linear, c) if isinstance(c, Counted) else linear(c)


class LinearMaps:
    """The three GF(2)-linear maps of halving, on plain or counted elements."""

    def __init__(self, F: Field) -> None:
        self.trace = F.trace
        self.halftrace = partial(_apply, "H", _tabulated(F, definitions.halftrace))
        self.sqrt = partial(_apply, "R", _tabulated(F, definitions.sqrt))
