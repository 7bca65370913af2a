"""The memory that a function may touch: its arguments' buffers, its stack and its file's constants."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from taucheck.proofs.machine.image import Image
from taucheck.proofs.machine.narrow import Narrow
from taucheck.proofs.machine.words import DATA, JUNK, Graph, Op, Value, Word, ones, signed

STACK = "the stack"
LARGEST_ALIGNMENT = 64
INDEXES = "memory (as a table look-up does) at an address that"


class Stop(Exception):
    """Execution cannot go on. The message continues a sentence that begins with the instruction."""

    place = 0
    """The instruction's address."""
    certain = True
    """False if it was reached by assuming where buffers lie, which may be impossible."""


class Unsupported(Stop):
    """The model does not cover this."""


class Violation(Stop):
    """The code breaks the calling convention, or touches memory that is not its own."""


class Dependence(Stop):
    """A branch or an address is not the same for all inputs."""

    def __init__(self, what: str, word: Word):
        source = (
            "the data"
            if word.taint & DATA
            else "an uninitialised value"
            if word.taint & JUNK
            else "a pointer"
        )
        super().__init__(f"{what} depends on {source}")
        self.word = word


class Fork(Dependence):
    """A conditional branch is not the same for all inputs. Nothing has changed but the machine's `next`."""


class Indexed(Protocol):
    """What to do at an address that depends on the data, in place of stopping."""

    def load(self, pointer: Word, size: int, alignment: int) -> list[Value]: ...

    def store(self, pointer: Word, size: int, values: list[Value], alignment: int) -> None: ...


@dataclass
class Region:
    name: str
    span: range
    """The offsets that belong to it."""
    writable: bool
    alignment: int = 8
    """The base address is `residue` modulo this."""
    residue: int = 0
    words: dict[int, Value] = field(default_factory=dict)
    epoch: str = "on entry"
    """Names the junk in the words that are missing."""
    last_read: dict[int, int] = field(default_factory=dict)
    first_write: dict[int, int] = field(default_factory=dict)
    """For each word's index, the time on the memory's clock."""

    def written_before_read(self, source: "Region") -> bool:
        """Whether, if this were the same buffer as `source`, a read of that could see a write to this."""
        return any(time < source.last_read.get(i, 0) for i, time in self.first_write.items())


class Memory:
    def __init__(self, graph: Graph, image: Image, stack_floor: Callable[[], int]):
        self.graph, self.image, self.stack_floor = graph, image, stack_floor
        self.regions: dict[str, Region] = {}
        self.clock = 0
        self.narrow = Narrow(graph)
        self.indexed: Indexed | None = None

    def add(self, region: Region) -> Value:
        self.regions[region.name] = region
        return self.graph.address(region.name)

    def locate(self, pointer: Value) -> tuple[Region, int] | None:
        if isinstance(pointer, Word) and pointer.op is Op.ADDRESS and len(pointer.x) == 1:
            ((name, multiple),) = pointer.x
            if multiple == 1:
                return self.regions[name], signed(pointer.y)
        return None

    def load(self, pointer: Value, size: int, alignment: int = 1) -> list[Value]:
        """`size` bytes as words, of which the last may be short."""
        if isinstance(pointer, Word) and pointer.op is not Op.ADDRESS:
            pointer = self.narrow.cancelled(pointer)
            if self.indexed and isinstance(pointer, Word) and pointer.op is not Op.ADDRESS:
                return self.indexed.load(pointer, size, alignment)
        if isinstance(pointer, int):
            data = self._constant(pointer, size, alignment)
            return [int.from_bytes(data[i : i + 8], "little") for i in range(0, size, 8)]
        region, offset = self._access("reads", pointer, size, alignment)
        g, loaded = self.graph, []
        for start in range(offset, offset + size, 8):
            index, low, bits = start >> 3, 8 * (start & 7), 8 * min(8, offset + size - start)
            region.last_read[index] = self.clock
            value = self.word(region, index)
            if low + bits > 64:
                region.last_read[index + 1] = self.clock
                value = g.xor(g.shift(value, -low), g.shift(self.word(region, index + 1), 64 - low))
                low = 0
            loaded.append(g.field(value, low, bits) if bits < 64 else value)
        return loaded

    def store(self, pointer: Value, size: int, values: list[Value], alignment: int = 1) -> None:
        if isinstance(pointer, Word) and pointer.op is not Op.ADDRESS:
            pointer = self.narrow.cancelled(pointer)
            if self.indexed and isinstance(pointer, Word) and pointer.op is not Op.ADDRESS:
                self.indexed.store(pointer, size, values, alignment)
                return
        if isinstance(pointer, int):
            raise Unsupported(f"writes to the global {self.image.describe(pointer)}")
        region, offset = self._access("writes", pointer, size, alignment)
        if not region.writable:
            raise Violation(f"writes to byte {offset} of the input {region.name}")
        g = self.graph
        for start, value in zip(range(offset, offset + size, 8), values, strict=False):
            index, low, bits = start >> 3, 8 * (start & 7), 8 * min(8, offset + size - start)
            region.first_write.setdefault(index, self.clock)
            if bits == 64 and low == 0:
                region.words[index] = value
                continue
            value = g.and_(value, ones(bits))
            region.words[index] = g.insert(self.word(region, index), low, bits, value)
            if (over := low + bits - 64) > 0:
                region.first_write.setdefault(index + 1, self.clock)
                region.words[index + 1] = g.insert(
                    self.word(region, index + 1), 0, over, g.shift(value, low - 64)
                )

    def cleared(self, pointer: Value, byte: Value, length: Value) -> bool:
        """Whether it has zeroed a whole buffer whose length is not known. Here every length is."""
        return False

    def is_apart(self, first: Value, second: Value, size: int) -> bool:
        """Whether two ranges are sure not to overlap, however a caller shares its buffers."""
        one, other = self.locate(first), self.locate(second)
        if one and other and one[0] is other[0]:
            return abs(one[1] - other[1]) >= size
        return any(place and place[0].name == STACK for place in (one, other)) and all(
            place or isinstance(pointer, int) for place, pointer in ((one, first), (other, second))
        )

    def word(self, region: Region, index: int) -> Value:
        value = region.words.get(index)
        return self.junk(region.name, index, region.epoch) if value is None else value

    def junk(self, name: str, index: int, epoch: str) -> Value:
        return self.graph.input(f"{name}[{index}] {epoch}", taint=JUNK)

    def _access(self, verb: str, pointer: Word, size: int, alignment: int) -> tuple[Region, int]:
        found = self.locate(pointer)
        if found is None:
            raise Dependence(f"{verb} {INDEXES}", pointer)
        region, offset = found
        first = max(region.span.start, self.stack_floor()) if region.name == STACK else region.span.start
        if offset < first or offset + size > region.span.stop:
            if region.name == STACK:
                raise Violation(f"{verb} the stack outside its own frame")
            where = f"bytes {offset} to {offset + size - 1} of {region.name}"
            raise Violation(f"{verb} {where}, which has {len(region.span)} bytes")
        if alignment > 1:
            self.check_alignment(pointer, alignment)
        self.clock += 1
        return region, offset

    def check_alignment(self, pointer: Value, alignment: int) -> None:
        if isinstance(pointer, int) and pointer % alignment:
            raise Violation(f"needs {alignment}-byte alignment, which {self.image.describe(pointer)} lacks")
        if found := self.locate(pointer):
            region, offset = found
            if alignment > region.alignment or (region.residue + offset) % alignment:
                raise Violation(f"needs {alignment}-byte alignment, which {region.name} need not have there")

    def _constant(self, address: int, size: int, alignment: int) -> bytes:
        image = self.image
        data = image.read(address, size)
        if not any(address in part and address + size <= part.stop for part in image.constant):
            raise Unsupported(
                f"reads the global {image.describe(address)}, which is not a constant of this file"
            )
        if what := image.undecided(address, size):
            raise Unsupported(f"reads {what}")
        self.check_alignment(address, alignment)
        return data
