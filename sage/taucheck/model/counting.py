"""A ring that counts what is done in it, so that a cost is measured by running the code.

>>> from taucheck.model.structures import field
>>> counter = Counter()
>>> x = counter(field("gf163").z)
>>> y = x**4 + x * x + 1 / x
>>> print(counter.take())
1I+1M+2S

`x * y` is a multiplication even if x is y, and `x**2` is a squaring. An element that has not been through the
counter is a constant: a product by the constant 0 or 1 is free, and by any other it is a multiplication.
"""

import re
from collections.abc import Callable
from dataclasses import astuple, dataclass, fields
from typing import Any

from taucheck.model.runtime import Element


@dataclass(frozen=True, kw_only=True, repr=False)
class Cost:
    """Inversions, multiplications, squarings, square roots and half-traces."""

    I: int = 0
    M: int = 0
    S: int = 0
    R: int = 0
    H: int = 0

    @classmethod
    def parse(cls, text: str) -> "Cost":
        """From the papers' notation: `8M+5S`, `I+2M+S`, `0`."""
        total = cls()
        for term in text.replace(" ", "").split("+"):
            if match := re.fullmatch(r"(\d*)([IMSRH])", term):
                total += cls(**{match[2]: int(match[1] or 1)})
            elif term != "0":
                raise ValueError(f"{term!r} is not a count of I, M, S, R or H")
        return total

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(**{f.name: getattr(self, f.name) + getattr(other, f.name) for f in fields(self)})

    def __rmul__(self, times: int) -> "Cost":
        return Cost(**{f.name: times * getattr(self, f.name) for f in fields(self)})

    def __sub__(self, other: "Cost") -> "Cost":
        return self + -1 * other

    def __repr__(self) -> str:
        terms = [f"{n}{f.name}" for f, n in zip(fields(self), astuple(self), strict=True) if n]
        return "+".join(terms) or "0"


class Counter:
    """Calling it on an element gives the same element, counted."""

    def __init__(self) -> None:
        self._tally: dict[str, int] = {}

    def __call__(self, value: Element) -> "Counted":
        return Counted(plain(value), self)

    def charge(self, operation: str, times: int = 1) -> None:
        self._tally[operation] = self._tally.get(operation, 0) + times

    def apply(self, operation: str, function: Callable[[Element], Element], x: Element) -> "Counted":
        """function(x) as one operation, however it is computed: `apply("H", F.halftrace, x)`."""
        self.charge(operation)
        return self(function(plain(x)))

    def take(self) -> Cost:
        """The cost of everything since the last `take`."""
        tally, self._tally = self._tally, {}
        return Cost(**tally)


class Counted:
    __slots__ = ("counter", "value")

    def __init__(self, value: Element, counter: Counter) -> None:
        self.value, self.counter = value, counter

    def __add__(self, other: Element) -> "Counted":
        return Counted(self.value + plain(other), self.counter)

    __radd__ = __sub__ = __rsub__ = __add__

    def __mul__(self, other: Element) -> "Counted":
        if isinstance(other, Counted) or other not in (0, 1):
            self.counter.charge("M")
        return Counted(self.value * plain(other), self.counter)

    __rmul__ = __mul__

    def __pow__(self, exponent: int) -> "Counted":
        if exponent < 0 or exponent & (exponent - 1):
            raise ValueError("only 0 and powers of 2 are exponents with an evident cost")
        self.counter.charge("S", max(int(exponent).bit_length() - 1, 0))
        return Counted(self.value**exponent, self.counter)

    def __invert__(self) -> "Counted":
        return self.counter.apply("I", lambda x: 1 / x, self)

    def __truediv__(self, other: Element) -> "Counted":
        return self * (~other if isinstance(other, Counted) else 1 / other)

    def __rtruediv__(self, other: Element) -> "Counted":
        return (~self).__mul__(other)

    def sqrt(self) -> "Counted":
        return self.counter.apply("R", lambda x: x.sqrt(), self)

    def trace(self) -> Element:
        return self.value.trace()

    def to_integer(self) -> Any:
        return self.value.to_integer()

    def __eq__(self, other: object) -> bool:
        return bool(self.value == plain(other))

    def __hash__(self) -> int:
        return hash(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __repr__(self) -> str:
        return repr(self.value)


def plain(x: Element) -> Element:
    """The element itself, whether or not it is counted."""
    return x.value if isinstance(x, Counted) else x
