"""The machine that a whole function runs on. It follows every branch on public data, and none on a secret."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from taucheck.proofs.machine import executor
from taucheck.proofs.machine.executor import LIBC, Program
from taucheck.proofs.machine.image import BASE, Image
from taucheck.proofs.machine.memory import Dependence, Memory, Region, Stop, Unsupported, Violation
from taucheck.proofs.machine.words import DATA, LAYOUT, PUBLIC, Graph, Op, Value, Word
from taucheck.proofs.whole.paths import Bits, Fork

MOST_STEPS = 20_000_000
"""On all the paths of one function together."""
MOST_TERMS = 15_000_000
"""Words, and terms of their affine forms, for one function. That many take about 6 GB."""
GLOBALS = "the library's variables"
Hook = Callable[[], None]
"""Runs in place of an instruction. It may raise `Fork` until it changes the machine."""


class _Deciding(Graph):
    """Shares its words with the proof's graph, and answers each comparison of public words as it is made."""

    def __init__(self, bits: Bits):
        self._words, self.place, self._bits = bits.g._words, 0, bits
        self.apart: set[frozenset[str]] = set()
        """The pairs of buffers that are known not to be one."""

    def and_(self, x: Value, y: Value) -> Value:
        """A public byte may share its register with anything."""
        found = super().and_(x, y)
        if isinstance(found, Word) and found.taint & PUBLIC and found.taint != PUBLIC and found.may <= 0xFF:
            return self._bits.plain(found)
        return found

    def less(self, x: Value, y: Value) -> Value:
        found = super().less(x, y)
        if isinstance(found, Word) and found.taint & PUBLIC and found.taint != PUBLIC:
            found = super().less(self._bits.plain(x), self._bits.plain(y))
        if isinstance(found, Word) and found.taint == PUBLIC:
            return self._bits.number(found)
        return 0 if y == 1 and self._is_not_zero(x) else found

    def _is_not_zero(self, x: Value) -> bool:
        if isinstance(x, Word) and x.op is Op.XOR and x.taint == LAYOUT:
            x = self.sub(x.x, x.y)
        if isinstance(x, int) or x.op is not Op.ADDRESS:
            return isinstance(x, int) and x != 0
        multiples = sorted(multiple for _, multiple in x.x)
        return multiples == [-1, 1] and x.y == 0 and frozenset(name for name, _ in x.x) in self.apart


@dataclass(frozen=True)
class Extent:
    """Of a caller's buffer."""

    length: Value
    taint: int = 0
    """That of an input's bytes. An output has none."""


class _Memory(Memory):
    """Adds buffers of any length, public indices, and tables that are built once."""

    def __init__(self, bits: Bits, graph: Graph, image: Image, stack_floor: Callable[[], int]):
        super().__init__(graph, image, stack_floor)
        self.bits = bits
        self.extents: dict[str, Extent] = {}
        self.reads: set[tuple[int, int]] = set()
        """Of the library's own data: addresses and sizes."""
        self.variables = Region(GLOBALS, range(len(image.memory)), writable=True, alignment=64)
        self.add(self.variables)
        self.computes_elements = False
        """A part of a secret word is then left as it is: to expand it is to expand each product before it."""

    def split(self, pointer: Value) -> tuple[Region, Value] | None:
        """Its buffer and its offset, which is public."""
        if isinstance(pointer, Word) and pointer.op in (Op.ADD, Op.SUB):
            for base, index in [(pointer.x, pointer.y), (pointer.y, pointer.x)][: 1 + (pointer.op is Op.ADD)]:
                if (isinstance(index, int) or index.taint == PUBLIC) and (found := self.split(base)):
                    g = self.bits.g
                    return found[0], (g.add if pointer.op is Op.ADD else g.sub)(found[1], index)
        found = self.locate(pointer)
        return found and (found[0], found[1] % (1 << 64))

    def definite(self, pointer: Value) -> Value:
        if isinstance(pointer, Word) and pointer.taint == PUBLIC:
            pointer = self.bits.number(pointer)
        if isinstance(pointer, Word) and pointer.op is not Op.ADDRESS and (found := self.split(pointer)):
            return self.graph.address(found[0].name, self.bits.number(found[1]))
        if isinstance(pointer, int) and not any(pointer in part for part in self.image.constant):
            if pointer - BASE not in self.variables.span:
                raise Violation(f"uses the address {pointer:#x}")
            return self.graph.address(GLOBALS, pointer - BASE)
        return pointer

    def load(self, pointer: Value, size: int, alignment: int = 1) -> list[Value]:
        words = super().load(self.definite(pointer), size, alignment)
        if size % 8 == 0 or isinstance(last := words[-1], int):
            return words
        if self.computes_elements and last.taint == DATA and last.may > 0xFF:
            return words
        return [*words[:-1], self.bits.plain(last)]

    def store(self, pointer: Value, size: int, values: list[Value], alignment: int = 1) -> None:
        super().store(self.definite(pointer), size, values, alignment)

    def cleared(self, pointer: Value, byte: Value, length: Value) -> bool:
        bits, target = self.bits, self.locate(pointer)
        if isinstance(length, int) or not target or target[0].name not in self.extents:
            return False
        region, whole = target[0], self.extents[target[0].name].length
        if not (region.writable and bits.certain(bits.equal([target[1], byte, length], [0, 0, whole]))):
            return False
        self.touch("writes", region, 0, length)
        region.words.clear()
        bits.path.notes["zeroed", region.name] = True
        return True

    def word(self, region: Region, index: int) -> Value:
        if index in region.words:
            return region.words[index]
        if (extent := self.extents.get(region.name)) and extent.taint:
            return self.graph.input(f"{region.name}[{index}]", taint=extent.taint)
        # Only words that start as zero are ever written, so any other is a constant.
        return (region is self.variables and self._initial(index)) or super().word(region, index)

    def _constant(self, address: int, size: int, alignment: int) -> bytes:
        self.reads.add((address, size))
        return super()._constant(address, size, alignment)

    def _initial(self, index: int) -> int:
        self.reads.add((address := BASE + 8 * index, 8))
        data = self.image.read(address, 8)
        return 0 if self.image.undecided(address, 8) else int.from_bytes(data, "little")

    def _access(self, verb: str, pointer: Word, size: int, alignment: int) -> tuple[Region, int]:
        region, offset = super()._access(verb, pointer, size, alignment)
        if region.name in self.extents:
            self.touch(verb, region, offset, size)
        elif region is self.variables and verb == "writes":
            indices = range(offset // 8, (offset + size + 7) // 8)
            if not self.bits.path.notes.get("building") or any(map(self._initial, indices)):
                raise Violation(
                    f"writes to {self.image.describe(BASE + offset)}, which is no table in the making"
                )
        return region, offset

    def touch(self, verb: str, region: Region, offset: Value, size: Value) -> None:
        """Since a caller's buffers may overlap in any way, no input is read once an output is written."""
        bits, g, extent = self.bits, self.bits.g, self.extents[region.name]
        beyond = g.or_(g.less(extent.length, size), g.less(g.sub(extent.length, size), offset))
        if not bits.certain(g.xor(beyond, 1)):
            raise Violation(f"{verb} beyond the end of {region.name}")
        if verb == "writes":
            if bits.path.notes.get(("pieces", region.name)):
                raise Unsupported(f"writes to {region.name} after a step has")
            bits.path.notes["written"] = True
        elif extent.taint and bits.path.notes.get("written"):
            raise Violation(f"reads {region.name} after writing an output, which may overlap it")


class _Placements(executor.Path):
    def __init__(self, bits: Bits):
        super().__init__([])
        self.bits = bits

    def choose(self) -> int:
        notes = self.bits.path.notes
        answer = self.bits.choose(("placement", notes.get("placements", 0)))
        notes["placements"] = notes.get("placements", 0) + 1
        return answer


def _copied(state: dict[str, Any]) -> dict[str, Any]:
    return {name: value.copy() if isinstance(value, list | dict) else value for name, value in state.items()}


class Process:
    def __init__(self, program: Program, bits: Bits):
        self.program, self.bits, self.graph = program, bits, _Deciding(bits)
        self.machine = m = program.machine(self.graph, _Placements(bits))
        self.memory = m.memory = _Memory(bits, self.graph, program.image, m.memory.stack_floor)
        self.memory.add(m.stack)
        m.decide = bits.number

    def buffer(
        self, name: str, length: Value, taint: int = 0, *, writable: bool, alignment: int = 1
    ) -> Value:
        self.memory.extents[name] = Extent(length, taint)
        return self.memory.add(Region(name, range(1 << 62), writable, alignment))

    def step(self) -> None:
        """The next instruction, whatever hook it has."""
        m, address = self.machine, self.machine.next
        assert isinstance(address, int)
        _, m.next, meaning, operands = self.program.instructions.get(address) or self.program.decode(address)
        meaning(m, *operands)

    def _library_call(self, name: str) -> None:
        m = self.machine
        if name not in LIBC:
            raise Unsupported(f"calls {name}, whose code is not in this file")
        if name == "memset" and self.memory.cleared(*map(m.argument, range(3))):
            return m.return_(m.argument(0))
        return m.return_(LIBC[name](m))

    def paths(self, entry: int, arguments: list[Value], hooks: Mapping[int, Hook]) -> Iterator[Value]:
        """The result on each path, with the machine and the path as they are at its end."""
        m, bits = self.machine, self.bits
        m.enter(arguments)
        m.next = self.graph.place = entry
        pending, first = [(self._saved(), bits.path)], m.steps
        while pending:
            restore, bits.path = pending.pop()
            restore()
            try:
                with m.placing():
                    self._run(hooks, first)
                    result = m.leave()
            except Fork as fork:
                restore = self._saved()
                pending += ((restore, bits.answered(bits.path, fork.question, a)) for a in fork.answers)
            else:
                yield result

    def _saved(self) -> Callable[[], None]:
        """Instructions change only the attributes of the machine and its regions, and their items."""
        owners = (self.machine, *self.memory.regions.values())
        states = [_copied(vars(owner)) for owner in owners]
        del states[0]["steps"]

        def restore() -> None:
            for owner, state in zip(owners, states, strict=True):
                vars(owner).update(_copied(state))

        return restore

    def _run(self, hooks: Mapping[int, Hook], first: int) -> None:
        """To the return, or to a `Fork`, which leaves the machine before the instruction that raised it."""
        m, graph, imports, path = self.machine, self.graph, self.program.image.imports, self.bits.path
        while isinstance(address := m.next, int):
            registers, flags, notes = m.registers[:], m.flags, path.notes
            m.steps += 1
            try:
                if address in hooks and m.steps > first + 1:
                    path.notes = dict(notes)
                    hooks[address]()
                elif address in imports:
                    self._library_call(imports[address])
                else:
                    graph.place = address
                    self.step()
            except Fork:
                m.next, m.registers, m.flags, path.notes = address, registers, flags, notes
                m.steps -= m.steps == first + 1
                raise
            if m.steps > MOST_STEPS:
                raise Stop(f"is still running after {MOST_STEPS:,} instructions")
            if m.steps % 64 == 0 and graph.size + self.bits.forms.size > MOST_TERMS:
                raise Stop(f"takes more than {MOST_TERMS:,} terms to describe")
        if address is not m.caller:
            raise Dependence("jumps to an address that", address)
