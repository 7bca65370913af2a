"""A ring that notes every value that a Sage formula computes, and the line that computes it."""

import inspect
import itertools
from collections.abc import Callable
from functools import reduce
from operator import add, mul
from pathlib import Path
from typing import Any

from taucheck.model.runtime import Element

_MAX_PARTS = 10


class Recording:
    def __init__(self) -> None:
        self._places: dict[Element, str] = {}
        self._chains: list[tuple[Recorded, str]] = []

    def note(self, value: Element, op: Any = None, parts: tuple[Element, ...] = ()) -> "Recorded":
        frame = inspect.currentframe()
        while frame and "/taucheck/model/" not in frame.f_code.co_filename:
            frame = frame.f_back
        file = Path(frame.f_code.co_filename).as_posix().rpartition("/taucheck/")[2] if frame else ""
        place = f"sage/taucheck/{file}:{frame.f_lineno}" if frame else ""
        self._places.setdefault(value, place)
        self._chains.append((result := Recorded(self, value, op, parts), place))
        return result

    def mapped(self, function: Callable[[Element], Element]) -> Callable[["Recorded"], "Recorded"]:
        return lambda c: self.note(function(c.value))

    def values(self) -> dict[Element, str]:
        """With every part of each sum and of each product, since the C may take their terms in any order."""
        found = dict(self._places)
        for chain, place in self._chains:
            for size in range(2, len(chain.parts)):
                for some in itertools.combinations(chain.parts, size):
                    found.setdefault(reduce(chain.op, some), place)
        return found


class Recorded:
    def __init__(self, recording: Recording, value: Element, op: Any, parts: tuple[Element, ...]) -> None:
        self.recording, self.value, self.op, self.parts = recording, value, op, parts

    def _join(self, op: Any, other: Any) -> "Recorded":
        if not isinstance(other, Recorded):
            other = self.recording.note(self.value * 0 + other)
        parts = tuple(part for x in (self, other) for part in (x.parts if x.op is op else (x.value,)))
        pair = self.value, other.value
        return self.recording.note(op(*pair), op, parts if len(parts) <= _MAX_PARTS else pair)

    def __add__(self, other: Any) -> "Recorded":
        return self._join(add, other)

    def __mul__(self, other: Any) -> "Recorded":
        return self._join(mul, other)

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, exponent: int) -> "Recorded":
        return self.recording.note(self.value**exponent)

    def sqrt(self) -> "Recorded":
        return self.recording.note(self.value.sqrt())

    def __truediv__(self, other: "Recorded") -> "Recorded":
        return self * other**-1

    def __rtruediv__(self, other: int) -> "Recorded":
        return self**-1 * other

    def __eq__(self, other: object) -> bool:
        return bool(self.value == (other.value if isinstance(other, Recorded) else other))

    def __bool__(self) -> bool:
        return bool(self.value)
