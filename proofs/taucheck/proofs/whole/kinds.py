"""How values lie in memory and in registers.

`words(any())` must be as general as all that `value` accepts, since the first is what a function is proved on
and the second what its callers may pass.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from taucheck.proofs.machine.memory import Region
from taucheck.proofs.machine.words import DATA, ONES, PUBLIC, Value, ones
from taucheck.proofs.whole.integers import Integer, W, unknown
from taucheck.proofs.whole.paths import Words, need
from taucheck.proofs.whole.run import Run


class Kind:
    registers = 1
    """How many it takes as an argument."""

    @property
    def size(self) -> int:
        """In bytes."""
        return 8

    @property
    def alignment(self) -> int:
        return 8

    def any(self, run: Run) -> Any:
        raise NotImplementedError

    def words(self, run: Run, value: Any) -> list[Value]:
        raise NotImplementedError

    def value(self, run: Run, words: Words) -> Any:
        """Raises `Unproved` unless the words are evidently of this kind."""
        raise NotImplementedError

    def same(self, run: Run, got: Any, wanted: Any) -> bool:
        return bool(got == wanted)

    def load(self, run: Run, pointer: Value) -> Any:
        return self.value(run, run.memory.load(pointer, self.size, self.alignment))

    def store(self, run: Run, pointer: Value, words: list[Value]) -> None:
        run.memory.store(pointer, self.size, words, self.alignment)


def padded(run: Run, words: Words, count: int) -> list[Value]:
    return [*words, *(run.bits.junk() for _ in range(count - len(words)))]


@dataclass(frozen=True)
class Raw(Kind):
    """So many words, and then some that mean nothing."""

    count: int = 1
    spare: int = 0

    @property
    def size(self) -> int:
        return 8 * (self.count + self.spare)

    def any(self, run: Run) -> list[Value]:
        return [run.bits.fresh("a word") for _ in range(self.count)]

    def words(self, run: Run, value: Words) -> list[Value]:
        return padded(run, value, self.count + self.spare)

    def value(self, run: Run, words: Words) -> list[Value]:
        return list(words[: self.count])

    def same(self, run: Run, got: Words, wanted: Words) -> bool:
        return all(run.bits.certain(run.bits.equal([x], [y])) for x, y in zip(got, wanted, strict=True))


def structure(run: Run) -> Raw:
    """A `bec_fe` or a `bec_scalar`."""
    return Raw(run.N, run.library.room - run.N)


@dataclass(frozen=True)
class Octets(Kind):
    count: int
    taint: int = DATA

    @property
    def size(self) -> int:
        return self.count

    @property
    def alignment(self) -> int:
        return 1

    def any(self, run: Run) -> list[Value]:
        return [run.bits.fresh("a byte", 0xFF, self.taint) for _ in range(self.count)]

    def words(self, run: Run, value: Words) -> list[Value]:
        words: list[Value] = [0] * -(-self.count // 8)
        for i, octet in enumerate(value):
            words[i // 8] = run.g.xor(words[i // 8], run.g.shift(octet, 8 * (i % 8)))
        return words

    def value(self, run: Run, words: Words) -> list[Value]:
        octets = list(map(run.bits.plain, run.bits.octets(words, self.count)))
        public = (isinstance(octet, int) or octet.taint == PUBLIC for octet in octets)
        need(self.taint != PUBLIC or all(public), "a secret is passed where only public bytes may be")
        return octets

    def same(self, run: Run, got: Words, wanted: Words) -> bool:
        return Raw().same(run, got, wanted)


class Block(Octets):
    """Bytes that are only handed on, as the words that hold them."""

    def any(self, run: Run) -> list[Value]:
        return [
            run.bits.fresh("some bytes", ones(8 * min(8, self.count - i))) for i in range(0, self.count, 8)
        ]

    def words(self, run: Run, value: Words) -> list[Value]:
        return list(value)

    def value(self, run: Run, words: Words) -> list[Value]:
        return list(words)


@dataclass(frozen=True)
class Bit(Kind):
    """A secret, with a case for each of its values."""

    def any(self, run: Run) -> int:
        return run.bits.choose(("a bit", run.bits.fresh("its name")))

    def words(self, run: Run, value: int) -> list[Value]:
        return [run.bits.hidden(value, 1)]

    def value(self, run: Run, words: Words) -> int:
        need((bit := run.bits.number(words[0])) < 2, "a word that must be a bit need not be one")
        return bit


@dataclass(frozen=True)
class Narrow(Kind):
    """The low bits of a register. It is a number if it is public, and else a word."""

    bits: int
    public: bool = False

    def words(self, run: Run, value: Value) -> list[Value]:
        return [run.g.xor(value, run.g.and_(run.bits.junk(), ONES ^ ones(self.bits)))]

    def value(self, run: Run, words: Words) -> Value:
        low = run.bits.plain(run.g.and_(words[0], ones(self.bits)))
        return run.machine.known(low, "gives a status that") if self.public else low


@dataclass(frozen=True)
class Array(Kind):
    kind: Kind
    count: int

    @property
    def size(self) -> int:
        return self.count * self.kind.size

    @property
    def alignment(self) -> int:
        return self.kind.alignment

    def any(self, run: Run) -> tuple[Any, ...]:
        return tuple(self.kind.any(run) for _ in range(self.count))

    def words(self, run: Run, value: Any) -> list[Value]:
        return [word for each in value for word in self.kind.words(run, each)]

    def value(self, run: Run, words: Words) -> tuple[Any, ...]:
        each = self.kind.size // 8
        return tuple(self.kind.value(run, words[i : i + each]) for i in range(0, len(words), each))

    def same(self, run: Run, got: Any, wanted: Any) -> bool:
        return all(self.kind.same(run, x, y) for x, y in zip(got, wanted, strict=True))


@dataclass(frozen=True)
class View(Kind):
    """Another kind, read as something else. A subclass has `to` and `of`."""

    kind: Kind

    @property
    def size(self) -> int:
        return self.kind.size

    @property
    def alignment(self) -> int:
        return self.kind.alignment

    def to(self, run: Run, value: Any) -> Any:
        raise NotImplementedError

    def of(self, run: Run, inner: Any) -> Any:
        raise NotImplementedError

    def words(self, run: Run, value: Any) -> list[Value]:
        return self.kind.words(run, self.to(run, value))

    def value(self, run: Run, words: Words) -> Any:
        return self.of(run, self.kind.value(run, words))


@dataclass(frozen=True)
class Element(View):
    """Of the field: reduced, or else any words."""

    loose: bool = False

    def any(self, run: Run) -> Any:
        return run.elements.any()

    def to(self, run: Run, value: Any) -> list[Value]:
        return run.elements.words(value, loose=self.loose)

    def of(self, run: Run, inner: Words) -> Any:
        need(self.loose or run.elements.is_reduced(inner), "an element that must be reduced need not be")
        return run.elements.read(inner)

    def same(self, run: Run, got: Any, wanted: Any) -> bool:
        return run.elements.same(got, wanted)


def element(run: Run) -> Element:
    return Element(structure(run))


@dataclass(frozen=True)
class Natural(View):
    """Below the limit."""

    limit: int

    def any(self, run: Run) -> Integer:
        return unknown(0, self.limit - 1)

    def to(self, run: Run, value: Integer) -> list[Value]:
        assert isinstance(self.kind, Raw)
        return run.integers.words(value, self.kind.count)

    def of(self, run: Run, inner: Words) -> Integer:
        value = run.integers.natural(inner)
        need(self.limit == W ** len(inner) or value.within(0, self.limit), "a number may be too large")
        return value


def scalar(run: Run) -> Natural:
    return Natural(structure(run), W**run.N)


class Residue(View):
    def any(self, run: Run) -> Integer:
        return unknown(0, run.curve.n - 1)

    def to(self, run: Run, value: Integer) -> list[Value]:
        return run.residues.words(value)

    def of(self, run: Run, inner: Words) -> Integer:
        return run.residues.read(inner)

    def same(self, run: Run, got: Integer, wanted: Integer) -> bool:
        return run.residues.same(got, wanted)


def residue(run: Run) -> Residue:
    return Residue(structure(run))


class Table(Kind):
    """It never changes once it is built, so a function that only hands it on gets a pointer to no bytes."""

    def load(self, run: Run, pointer: Value) -> Any:
        if (found := run.memory.locate(pointer)) and not found[0].span:
            return run.once(("table at", pointer), lambda: need(False, "a pointer is to no table"))
        return self.content(run, pointer)

    def content(self, run: Run, pointer: Value) -> Any:
        return super().load(run, pointer)


@dataclass(frozen=True)
class Pointer(Kind):
    to: Table

    def words(self, run: Run, value: Any) -> list[Value]:
        region = Region(f"table {len(run.memory.regions)}", range(0), writable=False)
        pointer = run.once(("table", value), lambda: run.memory.add(region))
        run.once(("table at", pointer), lambda: value)
        return [pointer]

    def value(self, run: Run, words: Words) -> Any:
        return self.to.load(run, words[0])

    def same(self, run: Run, got: Any, wanted: Any) -> bool:
        return self.to.same(run, got, wanted)


@dataclass(frozen=True)
class Span:
    """Bytes in a buffer. Their place and their length are public, and need not be known."""

    region: Region | None
    """None for a null pointer or a constant."""
    offset: Value
    length: Value

    def octets(self, run: Run, count: int, skip: int = 0) -> list[Value]:
        if not count:
            return []
        offset = run.bits.number(self.offset) + skip
        pointer = run.g.address(self.region.name, offset) if self.region else offset
        found: list[Value] = Octets(count).load(run, pointer)
        return found


@dataclass(frozen=True)
class Bytes(Kind):
    """A pointer and a length. A null pointer goes with the length 0."""

    taint: int = DATA
    spelled_out: int = 0
    """Each length below this is a case of its own, which spares the solver."""
    registers = 2

    def any(self, run: Run) -> Span:
        bits = run.bits
        length: Value = bits.choose("the length", self.spelled_out + 2) - 1
        if length == -1:
            return Span(None, 0, 0)
        if length == self.spelled_out:
            length = bits.fresh("a length", taint=PUBLIC)
            bits.assume(run.g.less(length, self.spelled_out), 0)
        run.process.buffer("the bytes", length, self.taint, writable=False)
        return Span(run.memory.regions["the bytes"], 0, length)

    def words(self, run: Run, value: Span) -> list[Value]:
        return [run.g.address(value.region.name) if value.region else 0, value.length]

    def value(self, run: Run, words: Words) -> Span:
        pointer, length = words
        need(isinstance(length, int) or length.taint == PUBLIC, "a length depends on a secret")
        region, offset = run.memory.split(pointer) or (None, pointer)
        span = Span(region, offset, length)
        if region and (extent := run.memory.extents.get(region.name)) and extent.taint:
            need(
                self.taint & DATA or extent.taint == PUBLIC,
                "a secret is passed where only public bytes may be",
            )
            run.memory.touch("reads", region, offset, length)
        else:
            count = run.bits.number(length)
            Octets(count, self.taint).value(run, Octets(count).words(run, span.octets(run, count)))
        return span


def summed_up(run: Run, name: str, span: Span, exact: Callable[[], Any], token: Callable[[str], Any]) -> Any:
    """A function of some bytes. Where their length or place is not known, new words stand for its value.

    That is for a caller's input only, which never changes, so that the same span gives the same words again.
    """
    bits, earlier = run.bits, run.logged("spans")
    for other_name, other, value in earlier:
        alike = other_name == name and other.region is span.region
        if alike and bits.certain(bits.equal([span.offset, span.length], [other.offset, other.length])):
            return value
    unchanging = span.region and not span.region.writable
    if not unchanging or (isinstance(span.offset, int) and isinstance(span.length, int)):
        return exact()
    value = token(f"{name} {len(earlier)}")
    run.log("spans", (name, span, value))
    return value
