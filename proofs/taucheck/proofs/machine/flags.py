"""The status flags, computed only when something reads them.

Flags and conditions have their x86-64 names, and after a subtraction c is the borrow.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.words import Graph, Value, ones


class Flags:
    """Flags that are all undefined."""

    __slots__ = ()

    def get(self, g: Graph, flag: str) -> Value:
        """`flag` is one of the letters c, o, z, s and p."""
        raise Unsupported(f"reads the flag {flag.upper()}F where it is undefined")

    def less(self, g: Graph) -> Value:
        return g.xor(self.get(g, "s"), self.get(g, "o"))

    def but(self, **changes: Callable[[], Value] | None) -> "Flags":
        """These flags with some replaced; None makes one undefined."""
        return Changed(self, changes)


UNDEFINED = Flags()


@dataclass(slots=True)
class Changed(Flags):
    before: Flags
    changes: Mapping[str, Callable[[], Value] | None]

    def get(self, g: Graph, flag: str) -> Value:
        if flag not in self.changes:
            return self.before.get(g, flag)
        change = self.changes[flag]
        return change() if change else UNDEFINED.get(g, flag)

    def but(self, **changes: Callable[[], Value] | None) -> Flags:
        return Changed(self.before, {**self.changes, **changes})


@dataclass(slots=True)
class Logic(Flags):
    result: Value
    bits: int

    def get(self, g: Graph, flag: str) -> Value:
        if flag == "z":
            return g.is_zero(self.result)
        if flag == "s":
            return g.bit(self.result, self.bits - 1)
        if flag == "p":
            folded = self.result
            for by in (4, 2, 1):
                folded = g.xor(folded, g.shift(folded, -by))
            return g.xor(g.bit(folded, 0), 1)
        return 0


@dataclass(slots=True)
class Sum(Logic):
    """Of x + y + carry, or of x − y − carry."""

    x: Value
    y: Value
    carry: Value
    subtract: bool

    def get(self, g: Graph, flag: str) -> Value:
        x, y, result = self.x, self.y, self.result
        if flag == "c":
            # The two operations cannot both overflow.
            if self.carry == 0:
                return g.less(x, y) if self.subtract else g.less(result, x)
            first = g.and_((g.sub if self.subtract else g.add)(x, y), ones(self.bits))
            if self.subtract:
                return g.xor(g.less(x, y), g.less(first, self.carry))
            return g.xor(g.less(first, x), g.less(result, first))
        if flag == "o":
            return g.bit(g.and_(g.xor(x, result), g.xor(y, x if self.subtract else result)), self.bits - 1)
        return Logic.get(self, g, flag)

    def less(self, g: Graph) -> Value:
        if self.subtract and self.carry == 0:
            return g.less_signed(self.x, self.y, self.bits)
        return Flags.less(self, g)


_POSITIVE: dict[str, Callable[[Graph, Flags], Value]] = {
    "o": lambda g, f: f.get(g, "o"),
    "b": lambda g, f: f.get(g, "c"),
    "e": lambda g, f: f.get(g, "z"),
    "be": lambda g, f: g.or_(f.get(g, "c"), f.get(g, "z")),
    "s": lambda g, f: f.get(g, "s"),
    "p": lambda g, f: f.get(g, "p"),
    "l": lambda g, f: f.less(g),
    "le": lambda g, f: (
        g.xor(g.less_signed(f.y, f.x, f.bits), 1)
        if isinstance(f, Sum) and f.subtract and f.carry == 0
        else g.or_(f.less(g), f.get(g, "z"))
    ),
}
_OPPOSITE = {"no": "o", "ae": "b", "ne": "e", "a": "be", "ns": "s", "np": "p", "ge": "l", "g": "le"}
CONDITIONS = (*_POSITIVE, *_OPPOSITE)


def condition(g: Graph, flags: Flags, code: str) -> Value:
    if code in _OPPOSITE:
        return g.xor(_POSITIVE[_OPPOSITE[code]](g, flags), 1)
    return _POSITIVE[code](g, flags)
