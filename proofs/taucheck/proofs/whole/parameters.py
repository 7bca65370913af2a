"""The parameters of the public functions: all that a caller can pass, and what `bec.h` says of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from taucheck.proofs.machine.words import DATA, ONES, PUBLIC, Value, ones
from taucheck.proofs.whole.contracts.keys import Status, callers_generator
from taucheck.proofs.whole.coordinates import Affine
from taucheck.proofs.whole.elements import ZERO, Polynomial
from taucheck.proofs.whole.kinds import Element, Octets, Raw, Span
from taucheck.proofs.whole.paths import MOST_VALUES, Words, known, need
from taucheck.proofs.whole.run import Run

ROOM = 11
"""The words of a coordinate, in a `bec_point` or a `bec_element`."""
Size = Callable[[Run], int]


class Refused(Exception):
    def __init__(self, status: Status):
        self.status = status


def unless(condition: object, status: Status) -> None:
    if not condition:
        raise Refused(status)


class Parameter:
    """One is made for each case of a call. The cases of null pointers are made here."""

    output = False

    def __init__(self, run: Run, name: str):
        self.run, self.name = run, name
        self.registers: list[Value] = []

    def _pointer(
        self, what: str, length: Value, taint: int = 0, alignment: int = 1, *, writable: bool = False
    ) -> Value:
        null = self.run.bits.choose(("null", what))
        writable = writable or self.output
        return (
            0
            if null
            else self.run.process.buffer(what, length, taint, writable=writable, alignment=alignment)
        )

    def faults(self) -> Iterator[Status]:
        """What is wrong with it, whatever its content."""
        if self.registers[0] == 0:
            yield Status.ARGUMENT

    def read(self) -> Any:
        """An input's value. Raises `Refused` if it has none."""
        raise NotImplementedError

    def check_room(self, value: Any) -> None:
        """Raises `Refused` if an output cannot take the value."""

    def holds(self, value: Any) -> bool:
        raise NotImplementedError

    def is_zeroed(self) -> bool:
        raise NotImplementedError


class Handle(Parameter):
    def __init__(self, run: Run, name: str):
        super().__init__(run, name)
        self.registers = [0 if run.bits.choose(("null", name)) else run.library.handles["C"]]


class Random(Parameter):
    def __init__(self, run: Run, name: str):
        super().__init__(run, name)
        self.registers = [callers_generator(run)]

    def read(self) -> Value:
        return self.registers[0]


class Form(Parameter):
    def __init__(self, run: Run, name: str):
        super().__init__(run, name)
        self.registers = [run.g.input(name, taint=PUBLIC)]

    def read(self) -> int:
        bits, form = self.run.bits, self.run.g.and_(self.registers[0], ones(32))
        unless(any(bits.holds(bits.equal([form], [value])) for value in (2, 4, 6)), Status.ARGUMENT)
        return bits.number(form)


class _Opaque(Parameter):
    """A `bec_point` or a `bec_element`: some elements, then for a point the bit of infinity, then a tag."""

    type_: str
    elements: int

    def __init__(self, run: Run, name: str):
        super().__init__(run, name)
        self.count = self.elements * (ROOM + 1)
        self.registers = [self._pointer(name, 8 * self.count, 0 if self.output else DATA, 8)]
        if not self.output and self.registers[0] != 0:
            self.too_wide = run.bits.choose(("too wide", name))
            top, mask = run.N - 1, run.elements.masks[-1]
            words = {
                i * ROOM + top: run.bits.fresh(name, ONES if self.too_wide else mask)
                for i in range(self.elements)
            }
            run.memory.regions[name].words |= words
            if self.too_wide:
                run.bits.assume(
                    run.bits.is_zero([run.g.and_(word, ONES ^ mask) for word in words.values()]), 0
                )

    def _words(self) -> list[Value]:
        return self.run.memory.load(self.registers[0], 8 * self.count)

    def _coordinates(self) -> list[Polynomial]:
        words, run = self._words(), self.run
        return [Element(Raw(run.N)).value(run, words[i * ROOM :]) for i in range(self.elements)]

    def _read(self) -> list[Polynomial]:
        bits, tags = self.run.bits, self.run.library.tags
        need(self.type_ in tags, f"no function that makes a {self.type_} is proved")
        unless(
            not self.too_wide and bits.holds(bits.equal(self._words()[-1:], [tags[self.type_]])),
            Status.ARGUMENT,
        )
        return self._coordinates()

    def _holds(self, coordinates: Sequence[Polynomial], flags: Words) -> bool:
        run, words = self.run, self._words()
        tag = known([run.bits.canonical(words[-1])])
        need(
            tag and tag == run.library.tags.setdefault(self.type_, tag),
            f"the {self.type_} has not the tag of all",
        )
        spare = [words[i * ROOM + j] for i in range(self.elements) for j in range(run.N, ROOM)]
        rest = Raw().same(run, [*spare, *words[self.elements * ROOM : -1]], [*(0 for _ in spare), *flags])
        return rest and all(map(run.elements.same, self._coordinates(), coordinates))

    def is_zeroed(self) -> bool:
        return self.registers[0] == 0 or self.run.bits.certain(
            self.run.bits.equal(self._words(), [0] * self.count)
        )


class PointIn(_Opaque):
    type_, elements = "bec_point", 2

    def read(self) -> Affine:
        run, (x, y) = self.run, self._read()
        infinite = all([run.elements.is_zero(x), run.elements.is_zero(y)])
        unless(run.bits.holds(run.bits.equal(self._words()[-2:-1], [int(infinite)])), Status.ARGUMENT)
        unless(infinite or run.points.is_on_curve(x, y), Status.ARGUMENT)
        return None if infinite else (run.elements.simplify(x), run.elements.simplify(y))


class PointOut(_Opaque):
    type_, elements, output = "bec_point", 2, True

    def holds(self, value: Affine) -> bool:
        return self._holds(value or (ZERO, ZERO), [int(value is None)])


class ElementIn(_Opaque):
    type_, elements = "bec_element", 1

    def read(self) -> Polynomial:
        return self._read()[0]


class ElementOut(_Opaque):
    type_, elements, output = "bec_element", 1, True

    def holds(self, value: Polynomial) -> bool:
        return self._holds([value], [])


class _Bytes(Parameter):
    def __init__(self, run: Run, name: str, taint: int, exactly: Size | None = None):
        super().__init__(run, name)
        self.length, self.exactly = run.g.input(f"the length of {name}", taint=PUBLIC), exactly
        self.registers = [self._pointer(name, self.length, taint), self.length]

    def faults(self) -> Iterator[Status]:
        run = self.run
        if self.registers[0] == 0 and (self.output or not run.bits.holds(run.g.is_zero(self.length))):
            yield Status.ARGUMENT
        if self.exactly and not run.bits.holds(run.bits.equal([self.length], [self.exactly(run)])):
            yield Status.LENGTH


class BytesIn(_Bytes):
    def __init__(
        self,
        run: Run,
        name: str,
        exactly: Size | None = None,
        parse: Callable[[Run, Span], Any] = lambda _, span: span,
        taint: int = DATA,
        *,
        first_is_public: bool = False,
    ):
        super().__init__(run, name, taint, exactly)
        self.parse, self.region = parse, run.memory.regions.get(name)
        if first_is_public and self.region:
            first = run.bits.fresh("the first byte", 0xFF, PUBLIC)
            self.region.words[0] = run.g.xor(first, run.bits.fresh(name, ONES ^ 0xFF))

    def read(self) -> Any:
        length = self.exactly(self.run) if self.exactly else self.length
        return self.parse(self.run, Span(self.region, 0, length if self.region else 0))


@dataclass(frozen=True)
class DerInteger:
    """The INTEGER of DER for these digits."""

    digits: Words
    length: Value


Piece = Words | Polynomial | DerInteger
"""Of an output: its bytes, or an element in the field's number of bytes, or an INTEGER."""


class BytesOut(_Bytes):
    output = True

    def __init__(self, run: Run, name: str, exactly: Size | None = None):
        super().__init__(run, name, 0, exactly)

    def _size(self, piece: Piece) -> Value:
        if isinstance(piece, Polynomial):
            return self.run.field.bytes
        return piece.length if isinstance(piece, DerInteger) else len(piece)

    def _total(self, value: Sequence[Piece]) -> Value:
        total: Value = 0
        for piece in value:
            total = self.run.g.add(total, self._size(piece))
        return total

    def holds(self, value: Sequence[Piece]) -> bool:
        run, region = self.run, self.run.memory.regions[self.name]
        put = list(run.notes.get(("pieces", self.name), ()))
        for i, piece in enumerate(value):
            offset, size = self._total(value[:i]), self._size(piece)
            if isinstance(piece, DerInteger):
                right = put and Raw().same(run, [put[0][0], *put.pop(0)[2]], [offset, *piece.digits])
            elif isinstance(piece, Polynomial):
                words = run.bits.big_endian(Span(region, offset, size).octets(run, run.field.bytes), run.N)
                right = run.elements.same(Element(Raw(run.N)).value(run, words), piece)
            else:
                right = Raw().same(run, Span(region, offset, size).octets(run, len(piece)), piece)
            if not right:
                return False
        return not put

    def is_zeroed(self) -> bool:
        run, pointer = self.run, self.registers[0]
        if pointer == 0 or (run.notes.get(("zeroed", self.name)) and not run.memory.regions[self.name].words):
            return ("pieces", self.name) not in run.notes
        if not run.bits.certain(run.g.less(self.length, MOST_VALUES)):
            return False
        count = run.bits.number(self.length)
        return not count or Raw().same(run, Octets(count).load(run, pointer), [0] * count)


class SizedOut(BytesOut):
    """With a pointer to its room, which becomes the count of bytes written."""

    def __init__(self, run: Run, name: str):
        super().__init__(run, name)
        self.room = self.registers[1] = self._pointer(f"{name}'s room", 8, PUBLIC, 8)
        if self.room != 0:
            run.memory.store(self.room, 8, [self.length])
            del run.notes["written"]

    def faults(self) -> Iterator[Status]:
        if 0 in self.registers:
            yield Status.ARGUMENT

    def check_room(self, value: Sequence[Piece]) -> None:
        unless(not self.run.bits.holds(self.run.g.less(self.length, self._total(value))), Status.LENGTH)

    def holds(self, value: Sequence[Piece]) -> bool:
        return Raw().same(
            self.run, self.run.memory.load(self.room, 8), [self._total(value)]
        ) and super().holds(value)

    def is_zeroed(self) -> bool:
        return self.room == 0 or (self.run.memory.load(self.room, 8) == [0] and super().is_zeroed())
