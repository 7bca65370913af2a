"""Runs a function on symbolic data. Nothing here knows an instruction set.

Pointers are symbols too, so a run covers every placement of the buffers. A branch on data stops it. A branch
on the placement (an alignment, or a compiler's test for overlap) is followed both ways.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias, TypeVar

from taucheck.proofs.machine.flags import UNDEFINED, Flags
from taucheck.proofs.machine.image import Image
from taucheck.proofs.machine.memory import (
    LARGEST_ALIGNMENT,
    STACK,
    Dependence,
    Fork,
    Memory,
    Region,
    Stop,
    Unsupported,
    Violation,
)
from taucheck.proofs.machine.words import JUNK, LAYOUT, ONES, PUBLIC, Graph, Value, Word

MOST_STEPS = 3_000_000
MOST_PATHS = 256
STACK_BYTES = 1 << 20
T = TypeVar("T")
Meaning: TypeAlias = tuple[Callable[..., None], tuple[Any, ...]]


class Instruction(NamedTuple):
    text: str
    after: int
    """The address of the next instruction."""
    meaning: Callable[..., None]
    """Called with the machine and the operands."""
    operands: tuple[Any, ...]


def _refuse(machine: "Machine", reason: str) -> None:
    raise Unsupported(reason)


class Program(ABC):
    """An image, decoded as far as it has been run."""

    longest: int
    """The most bytes in an instruction."""

    def __init__(self, image: Image):
        self.image = image
        self.instructions: dict[int, Instruction] = {}
        self.extensions: set[str] = set()
        """The flags of `/proc/cpuinfo` that those instructions need."""

    @abstractmethod
    def disassemble(self, code: bytes, address: int) -> tuple[int, str, Callable[[], Meaning]] | None:
        """The first instruction's size and text, and how to look up its meaning and its operands.

        That raises `Unsupported` if the tables have none.
        """

    @abstractmethod
    def machine(self, graph: Graph, path: "Path") -> "Machine": ...

    def decode(self, address: int) -> Instruction:
        """Add the instruction there to `instructions`. One that is not modelled raises when it is run."""
        image = self.image
        part = next((part for part in image.code if address in part), None)
        if part is None:
            raise Unsupported("is not in the file's code")
        code = image.read(address, min(self.longest, part.stop - address))
        if (found := self.disassemble(code, address)) is None:
            raise Unsupported(f"cannot be decoded (bytes {code.hex(' ')})")
        size, text, look_up = found
        try:
            if what := image.undecided(address, size):
                raise Unsupported(f"holds {what}")
            meaning = look_up()
        except Unsupported as reason:
            meaning = _refuse, (str(reason),)
        self.instructions[address] = Instruction(text, address + size, *meaning)
        return self.instructions[address]

    def quote(self, address: int) -> str:
        instruction = self.instructions.get(address)
        text = f"`{instruction.text}`" if instruction else "the code"
        return f"{text} at {self.image.describe(address)}"

    def explore(self, graph: Graph, run: Callable[["Machine"], T]) -> Iterator[T]:
        """What `run` makes of a fresh machine, on each path that the buffers' placement can select."""
        pending, count = [Path([])], 0
        while pending:
            path, count = pending.pop(), count + 1
            if count > MOST_PATHS:
                raise Unsupported(f"has more than {MOST_PATHS} paths, chosen by where its buffers lie")
            yield run(self.machine(graph, path))
            pending += path.others


class Path:
    """A sequence of two-way choices. Past those that it was given, it takes 0 and notes the other way."""

    def __init__(self, given: list[int]):
        self.choices, self.made = given, 0
        self.others: list[Path] = []

    def choose(self) -> int:
        if self.made == len(self.choices):
            if self.made == MOST_PATHS:
                raise Unsupported("loops on where its buffers lie")
            self.others.append(Path([*self.choices, 1]))
            self.choices.append(0)
        self.made += 1
        return self.choices[self.made - 1]


class State(NamedTuple):
    """All that instructions change."""

    next: Value
    registers: list[Value]
    flags: Flags
    contents: dict[str, tuple[dict[int, Value], str]]
    """Each region's words and epoch."""


class Machine(ABC):
    """One run. A subclass holds an architecture's registers and its calling convention."""

    registers: list[Value]
    red_zone = 0
    """How many bytes below the stack pointer a function may use."""

    def __init__(self, program: Program, graph: Graph, path: Path):
        self.program, self.g, self.path = program, graph, path
        self.memory = Memory(graph, program.image, self._stack_floor)
        self.stack = Region(STACK, range(-STACK_BYTES, 0), writable=True, alignment=16)
        self.memory.add(self.stack)
        self.caller = self.junk("the return address")
        self.next: Value = 0
        self.flags: Flags = UNDEFINED
        self.taken: dict[Word, int] = {}
        """The value of each condition on the data that the caller of `run` has chosen to follow."""
        self.decide: Callable[[Word], Value] = lambda word: word
        """The value that a public word has in the case at hand."""
        self.steps = 0
        """How many instructions have run. A summarised function counts as one."""
        self.assumed: dict[Word, int] = {}
        self.fork = 0
        """The address of the last instruction that made an assumption."""
        self.apart: set[Value] = set()
        """Conditions that two buffers are one, which the caller of this run rules out."""
        self.compared = False
        """Whether the code has asked one of those."""

    @abstractmethod
    def enter(self, arguments: list[Value]) -> None:
        """Set the registers and the stack as a call from `self.caller` does."""

    @abstractmethod
    def leave(self) -> Value:
        """Check what a function must preserve, and give its result."""

    @abstractmethod
    def argument(self, number: int) -> Value:
        """On entry to a function, one of its arguments."""

    @abstractmethod
    def return_(self, result: Value | None = None) -> None:
        """Return from a function that is summarised, destroying all that it need not preserve."""

    @abstractmethod
    def clobber(self) -> None:
        """Destroy all that a function need not preserve."""

    @abstractmethod
    def stack_pointer(self) -> Value: ...

    @abstractmethod
    def pass_others(self, vectors: list[list[Value]], result: Value | None) -> None:
        """Before a call, set the rest of a `calls.Frame`."""

    @abstractmethod
    def results(self) -> tuple[list[Value], list[Value]]:
        """After a call, the two general registers and the vector register that can hold its result."""

    @abstractmethod
    def all_registers(self) -> list[Value]:
        """Every word of every register."""

    @abstractmethod
    def set_all_registers(self, words: list[Value]) -> None: ...

    def junk(self, name: str) -> Value:
        return self.g.input(name, taint=JUNK)

    def _stack_floor(self) -> int:
        found = self.memory.locate(self.stack_pointer())
        if found is None or found[0] is not self.stack:
            raise Unsupported("runs with a stack pointer that has left the stack")
        return found[1] - self.red_zone

    def _lose_what_is_below_the_stack(self) -> None:
        top = (self._stack_floor() + self.red_zone) // 8
        self.stack.words = {i: word for i, word in self.stack.words.items() if i >= top}
        self.stack.epoch = f"after step {self.steps}"

    def save(self) -> State:
        contents = {name: (dict(region.words), region.epoch) for name, region in self.memory.regions.items()}
        return State(self.next, self.all_registers(), self.flags, contents)

    def restore(self, state: State) -> None:
        self.next, self.flags = state.next, state.flags
        self.set_all_registers(state.registers)
        for name, (words, epoch) in state.contents.items():
            self.memory.regions[name].words, self.memory.regions[name].epoch = dict(words), epoch

    def call(
        self, entry: int, arguments: list[Value], summaries: Mapping[int, "Summary"] | None = None
    ) -> Value:
        """Run the function at `entry`. A summary stands in for the function at its address."""
        self.enter(arguments)
        self.next = self.g.place = entry
        with self.placing():
            self.run(summaries or {})
            return self.leave()

    @contextmanager
    def placing(self) -> Iterator[None]:
        """Say of a `Stop` where it happened."""
        try:
            yield
        except Stop as stop:
            stop.place, stop.certain = self.g.place, stop.certain and not self.assumed
            raise

    def run(self, summaries: Mapping[int, "Summary"], visit: Callable[[int], bool] | None = None) -> None:
        """Go on from `next` until the function returns, or `visit` is true of the next instruction."""
        program, g, imports = self.program, self.g, self.program.image.imports
        while isinstance(address := self.next, int):
            if visit and visit(address):
                return
            self.steps += 1
            if self.steps > MOST_STEPS:
                raise Unsupported(f"is still running after {MOST_STEPS:,} instructions")
            if address in summaries or address in imports:
                summary = summaries.get(address) or LIBC.get(imports[address]) or _foreign(imports[address])
                self.return_(summary(self))
                continue
            g.place = address
            _, self.next, meaning, operands = program.instructions.get(address) or program.decode(address)
            meaning(self, *operands)
        if address is not self.caller:
            raise Dependence("jumps to an address that", address)

    def known(self, value: Value, what: str) -> int:
        if isinstance(value, Word):
            value = self.decide(value) if value.taint == PUBLIC else self.memory.narrow.cancelled(value)
        if isinstance(value, Word):
            raise Dependence(what, value)
        return value

    def settle(self, condition: Value) -> Value:
        """A condition on the placement of buffers takes one value on this path, and the other on another."""
        if isinstance(condition, Word) and condition.taint == PUBLIC:
            return self.decide(condition)
        if isinstance(condition, Word) and condition.taint == LAYOUT:
            for value in (0, 1):
                if self.g.xor(condition, value) in self.apart:
                    self.compared = True
                    return value
            if condition not in self.assumed:
                self.assumed[condition], self.fork = self.path.choose(), self.g.place
            return self.assumed[condition]
        return condition

    def branch(self, condition: Value) -> int:
        value = self.settle(condition)
        if isinstance(value, int):
            return value
        if value in self.taken:
            return self.taken[value]
        if isinstance(constant := self.settle(self.memory.narrow.cancelled(value)), int):
            return constant
        raise Fork("is a branch that", value)

    def mask(self, x: Value, y: Value) -> Value:
        """x AND y, which may round a pointer down or test its alignment."""
        if isinstance(y, int) and (found := self.memory.locate(x)):
            region, offset = found
            low = min(y, y ^ ONES)
            if low < LARGEST_ALIGNMENT:
                while region.alignment <= low:
                    region.residue += region.alignment * self.path.choose()
                    region.alignment *= 2
                bits = (region.residue + offset) & low
                return bits if low == y else self.g.sub(x, bits)
        return self.g.and_(x, y)

    def set_bits(self, x: Value, y: Value) -> Value:
        """x OR y. Compilers add to an aligned pointer by setting its low bits."""
        if isinstance(y, int) and self.memory.locate(x) and isinstance(common := self.mask(x, y), int):
            return self.g.add(x, y - common)
        return self.g.or_(x, y)

    def copy(self, target: Value, source: Value, size: int) -> None:
        if size:
            self.memory.store(target, size, self.memory.load(source, size))

    def fill(self, target: Value, word: Value, size: int) -> None:
        if size > STACK_BYTES:
            raise Violation(f"fills {size} bytes")
        if size:
            self.memory.store(target, size, [word] * ((size + 7) // 8))


Summary = Callable[[Machine], Value | None]


def _length(m: Machine, number: int, checked: bool) -> int:
    size = m.known(m.argument(number), "passes a length that")
    if checked and size > m.known(m.argument(number + 1), "passes a length that"):
        raise Violation("fails its own check on a buffer's size")
    return size


def _copy(*, overlap: bool, checked: bool = False) -> Summary:
    def summary(m: Machine) -> Value:
        target, source, size = m.argument(0), m.argument(1), _length(m, 2, checked)
        gap = m.g.sub(target, source)
        if not overlap and isinstance(gap, int) and 0 < min(gap, -gap & ONES) < size:
            raise Unsupported("calls memcpy on ranges that overlap")
        m.copy(target, source, size)
        return target

    return summary


def _set(*, checked: bool = False) -> Summary:
    def summary(m: Machine) -> Value:
        word = m.g.mul(m.g.and_(m.argument(1), 0xFF), ONES // 0xFF)[0]
        m.fill(m.argument(0), word, _length(m, 2, checked))
        return m.argument(0)

    return summary


def _zero(*, checked: bool = False) -> Summary:
    return lambda m: m.fill(m.argument(0), 0, _length(m, 1, checked))


def _foreign(name: str) -> Summary:
    def summary(_: Machine) -> None:
        raise Unsupported(f"calls {name}, whose code is not in this file")

    return summary


LIBC: dict[str, Summary] = {
    "memcpy": _copy(overlap=False),
    "memmove": _copy(overlap=True),
    "memset": _set(),
    "explicit_bzero": _zero(),
    "__memcpy_chk": _copy(overlap=False, checked=True),
    "__memmove_chk": _copy(overlap=True, checked=True),
    "__memset_chk": _set(checked=True),
    "__explicit_bzero_chk": _zero(checked=True),
}
"""The functions of the C library that are taken on trust."""
