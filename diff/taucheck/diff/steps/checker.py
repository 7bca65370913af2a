"""Holds the steps of a traced scalar multiplication against the values that Sage gives them."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

from taucheck.diff.steps.formulas import Departure
from taucheck.diff.steps.trace import Event, cells, label, lanes, written
from taucheck.model.coordinates.tables import TABLES
from taucheck.model.runtime import Element, Point
from taucheck.model.structures import Curve


class Parted(Exception):
    def __init__(self, what: str, event: Event, found: str, right: str) -> None:
        self.departure = Departure(what, event.place, [("C", found), ("Sage", right)])
        self.position = event.position


class Unobserved(Exception):
    """The trace lacks this step: the C left it out, stopped before it, or has no probe there."""


def _affine(kind: str, c: Sequence[Element]) -> tuple[Element, ...]:
    """(x, y), or (x,) from an abscissa, or () for infinity. It need not be on the curve."""
    if kind == "xy":
        return () if c[2] else (c[0], c[1])
    if kind == "xz":
        return (c[0] / c[1],) if c[1] else ()
    if kind == "x_lambda":
        return c[0], c[0] * (c[0] + c[1])
    if kind == "zs":
        return _affine("xs", (c[0] ** 0, c[1], c[0]))
    if not c[2]:
        return ()
    if kind == "xs":
        return c[0] / c[2], (c[0] ** 2 + c[1]) / c[2] ** 2
    kind, inverse = TABLES[kind].kind, 1 / c[2]
    if kind == "mu4":
        return (c[1] + c[3]) * inverse, (c[0] + c[1]) * inverse
    return c[0] * inverse, (c[0] * (c[0] + c[1]) if kind.startswith("lambda") else c[1]) * inverse**2


def _signed(event: Event) -> list[int]:
    return [int.from_bytes(bytes.fromhex(value), signed=True) for value in event.values]


class Checker:
    """Each method takes the next event of its kind. It raises `Parted` or `Unobserved` unless that agrees."""

    def __init__(self, C: Curve, events: Iterable[Event]) -> None:
        self.C = C
        self.term = ""
        """Which product of kG + lQ the steps belong to."""
        self.agreed: Counter[str] = Counter()
        self._events: dict[str, deque[Event]] = defaultdict(deque)
        for event in events:
            if event.kind == "scalar" and not self._events["scalar"]:
                self._events.clear()  # a test of membership may have run the ladder
            self._events[event.kind].append(event)

    @property
    def parts(self) -> int:
        """Into how many the backend cuts the digits of the constant-time loops."""
        return next((lanes(event.values[0]) for event in self._events["table"]), 2)

    def _named(self, step: str) -> str:
        return f"{step} for {self.term}" if self.term else step

    def _take(self, kind: str, step: str) -> Event:
        if not self._events[kind]:
            raise Unobserved(self._named(step))
        return self._events[kind].popleft()

    def _point(self, step: str, event: Event, value: str, P: Point, lane: int = 0) -> None:
        F, kind = self.C.field, label(value)
        found = _affine(kind, [cell.value for cell in cells(F, value, lane)])
        if isinstance(P, tuple):  # from libbec's own algorithm, in the same coordinates
            right = _affine(kind, P)
        else:
            right = () if P.is_zero() else (P[0],) if kind == "xz" else (P[0], P[1])
        if found != right:
            raise Parted(self._named(step), event, *(written(F, *xy) or "infinity" for xy in (found, right)))

    def _number(self, kind: str, step: str, right: int) -> None:
        event = self._take(kind, step)
        if (found := int(event.values[0], 16)) != right:
            raise Parted(self._named(step), event, f"{found:x}", f"{right:x}")

    def scalar(self, k: int) -> None:
        self._number("scalar", "the scalar that reaches the multiplication", k)

    def residue(self, r: int) -> None:
        self._number("residue", "the reduction modulo n", r)
        self.agreed["reduction"] += 1

    def remainder(self, example: tuple[int, int], right: Callable[[int, int], bool]) -> tuple[int, int]:
        """Several are right. The later steps are held against the one that the C chose."""
        event = self._take("remainder", step := "the reduction modulo δ")
        r0, r1 = _signed(event)
        if not right(r0, r1):
            raise Parted(self._named(step), event, f"{r0:x},{r1:x}", "{:x},{:x}".format(*example))
        self.agreed["reduction"] += 1
        return r0, r1

    def digits(self, digits: Sequence[int], first: int = 0) -> None:
        event = self._take("digits", "the recoding")
        for i, (found, right) in enumerate(zip_longest(event.values, map(str, digits), fillvalue="none")):
            if found != right:
                raise Parted(self._named(f"digit {first + i} of the recoding"), event, found, right)
            self.agreed["digit"] += 1

    def table(self, *parts: Sequence[tuple[str, Point]]) -> None:
        """The named entries in each lane. The trace may stop at the last that the digits use."""
        event = self._take("table", "the table")
        for value, *entries in zip(event.values, *parts, strict=False):
            for lane, (name, P) in enumerate(entries):
                self._point(f"table entry {name}", event, value, P, lane)
            self.agreed["table entry"] += len(dict(entries))  # all lanes may hold the same one

    def iteration(self, i: int, *parts: Sequence[tuple[str, Point]]) -> None:
        """The named points in each lane, once digit i has been added."""
        event = self._take("iteration", step := f"loop iteration {i}")
        if int(event.values[0]) != i:
            raise Unobserved(self._named(step))
        for value, *points in zip(event.values[1:], *parts, strict=False):
            for lane, (name, P) in enumerate(points):
                self._point(f"{step} ({name})", event, value, P, lane)
        self.agreed["iteration"] += 1

    def batch(self, number: int, state: Sequence[int]) -> None:
        event = self._take("batch", step := f"the start of batch {number} of the inversion modulo n")
        for name, found, right in zip("ηfgde", _signed(event), state, strict=True):
            if found != right:
                raise Parted(f"{name} at {step}", event, f"{found:x}", f"{right:x}")
        self.agreed["batch"] += 1

    def conversion(self, P: Point, R: Point) -> None:
        self.term = ""
        event = self._take("conversion", step := "the final conversion")
        self._point("the point that is put together after the loop", event, event.values[0], P)
        self._point(step, event, event.values[1], R)
        self.agreed["conversion"] += 1
