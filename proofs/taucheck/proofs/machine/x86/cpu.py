"""The registers, and the System V calling convention."""

from itertools import chain

from taucheck.proofs.machine.executor import Machine, Path, Program
from taucheck.proofs.machine.flags import UNDEFINED
from taucheck.proofs.machine.memory import STACK, Unsupported, Violation
from taucheck.proofs.machine.words import Graph, Value, ones
from taucheck.proofs.machine.x86.operands import (
    K0,
    NAMES,
    RAX,
    RBP,
    RBX,
    RCX,
    RDI,
    RDX,
    RSI,
    RSP,
    Mem,
    Operand,
    Reg,
    Vec,
)

ARGUMENTS = (RDI, RSI, RDX, RCX, 8, 9)
PRESERVED = (RBX, RBP, RSP, 12, 13, 14, 15)
ZEROS: list[Value] = [0] * 8
CANARY = Mem(64, offset=0x28, segment="fs")


class Cpu(Machine):
    red_zone = 128

    def __init__(self, program: Program, graph: Graph, path: Path):
        super().__init__(program, graph, path)
        self.registers: list[Value] = [0] * 16
        self.vectors: list[list[Value]] = []
        """Eight words each, or none while it holds junk that nothing has read. Then the mask registers."""
        self._scrambled = ""
        self._scramble("on entry", ())
        self.registers[RSP] = graph.address(STACK)
        self._on_entry = list(self.registers)

    def _scramble(self, when: str, but: tuple[int, ...]) -> None:
        for n, name in enumerate(NAMES):
            if n not in but:
                self.registers[n] = self.junk(f"{name} {when}")
        self.vectors, self._scrambled = [[] for _ in range(K0 + 8)], when
        self.flags = UNDEFINED

    def vector(self, number: int) -> list[Value]:
        if not self.vectors[number]:
            name = f"zmm{number}" if number < K0 else f"k{number - K0}"
            self.vectors[number] = [self.junk(f"{name}[{i}] {self._scrambled}") for i in range(8)]
        return self.vectors[number]

    def enter(self, arguments: list[Value]) -> None:
        for number, value in zip(ARGUMENTS, arguments, strict=False):
            self.registers[number] = value
        rest = arguments[len(ARGUMENTS) :]
        self.stack.span = range(self.stack.span.start, 8 * len(rest))
        self.stack.words |= dict(enumerate(rest))
        self.push(self.caller)

    def leave(self) -> Value:
        for number in PRESERVED:
            if self.registers[number] is not self._on_entry[number]:
                raise Violation(f"returns without having restored {NAMES[number]}")
        return self.registers[RAX]

    def argument(self, number: int) -> Value:
        if number < len(ARGUMENTS):
            return self.registers[ARGUMENTS[number]]
        return self.read(Mem(64, Reg(RSP), offset=8 * (number - len(ARGUMENTS) + 1)))

    def return_(self, result: Value | None = None) -> None:
        self.next = self.pop()
        self.clobber()
        if result is not None:
            self.registers[RAX] = result

    def clobber(self) -> None:
        self._lose_what_is_below_the_stack()
        self._scramble(self.stack.epoch, PRESERVED)

    def pass_others(self, vectors: list[list[Value]], result: Value | None) -> None:
        for n, words in enumerate(vectors):
            self.vectors[n] = words + self.vector(n)[len(words) :]

    def results(self) -> tuple[list[Value], list[Value]]:
        return [self.registers[RAX], self.registers[RDX]], self.vector(0)

    def all_registers(self) -> list[Value]:
        return list(chain(self.registers, *map(self.vector, range(len(self.vectors)))))

    def set_all_registers(self, words: list[Value]) -> None:
        self.registers, self.vectors = words[:16], [words[i : i + 8] for i in range(16, len(words), 8)]

    def stack_pointer(self) -> Value:
        return self.registers[RSP]

    def push(self, value: Value) -> None:
        self.registers[RSP] = self.g.sub(self.registers[RSP], 8)
        self.memory.store(self.registers[RSP], 8, [value])

    def pop(self) -> Value:
        (value,) = self.memory.load(self.registers[RSP], 8)
        self.registers[RSP] = self.g.add(self.registers[RSP], 8)
        return value

    def offset(self, operand: Mem) -> Value:
        g = self.g
        total: Value = operand.offset
        if operand.base:
            total = g.add(self.read(operand.base), total)
        if operand.index:
            total = g.add(total, g.shift(self.read(operand.index), operand.scale.bit_length() - 1))
        narrow = operand.base or operand.index
        return g.and_(total, ones(narrow.bits)) if narrow and narrow.bits < 64 else total

    def address(self, operand: Mem) -> Value:
        if operand.segment:
            raise Unsupported("uses thread-local storage")
        return self.offset(operand)

    def read(self, operand: Operand, bits: int = 64) -> Value:
        """An operand of at most 64 bits. `bits` is the width of an immediate."""
        if isinstance(operand, Reg):
            value = self.registers[operand.number]
            return value if operand.bits == 64 else self.g.field(value, operand.low, operand.bits)
        if isinstance(operand, int):
            return operand & ones(bits)
        if isinstance(operand, Mem) and operand.segment and operand == CANARY:
            return self.junk("the stack protector's canary")
        return self.words(operand)[0]

    def write(self, operand: Operand, value: Value) -> None:
        """Write the low bits of `value`. As in the CPU, a write of 32 bits clears the upper 32."""
        if isinstance(operand, Mem):
            return self.put(operand, [value])
        assert isinstance(operand, Reg)
        if operand.bits < 64:
            value = self.g.and_(value, ones(operand.bits))
            if operand.bits < 32:
                value = self.g.insert(self.registers[operand.number], operand.low, operand.bits, value)
        self.registers[operand.number] = value
        return None

    def words(self, operand: Operand) -> list[Value]:
        """Any operand, as a fresh list of words."""
        if isinstance(operand, Vec):
            return (self.vectors[operand.number] or self.vector(operand.number))[: operand.bits // 64]
        if isinstance(operand, Mem):
            return self.memory.load(self.address(operand), operand.bits // 8, operand.alignment)
        return [self.read(operand)]

    def put(self, operand: Operand, words: list[Value], vex: bool = True) -> None:
        """Write words, cut or padded with zeros to the operand's size. Without VEX the rest is kept."""
        if isinstance(operand, Vec):
            low = words[: operand.bits // 64]
            whole = low + ZEROS if vex else (low + ZEROS)[:2] + self.vector(operand.number)[2:]
            self.vectors[operand.number] = whole[:8]
        elif isinstance(operand, Mem):
            self.memory.store(self.address(operand), operand.bits // 8, words, operand.alignment)
        else:
            self.write(operand, words[0])
