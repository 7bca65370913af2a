"""The registers, and the procedure call standard."""

from itertools import chain

from taucheck.proofs.machine.aarch64.operands import CONDITIONS, LINK, SP, ZERO, Reg, Scalar, Shifted, Vec
from taucheck.proofs.machine.executor import Machine, Path, Program
from taucheck.proofs.machine.flags import UNDEFINED, condition
from taucheck.proofs.machine.lanes import SHIFTS, Words, join, split
from taucheck.proofs.machine.memory import STACK, Violation
from taucheck.proofs.machine.words import Graph, Value, ones

ARGUMENTS = RESULT = 8
PRESERVED = (*range(19, 30), SP)
PRESERVED_VECTORS = range(8, 16)
"""A function preserves their low halves."""
SHIFT_KINDS = {"lsl": "shl", "lsr": "shr", "asr": "sar", "ror": "ror"}
EXTENDED = {"b": 8, "h": 16, "w": 32, "x": 64}


class Cpu(Machine):
    """The c of its flags is the complement of the processor's C."""

    def __init__(self, program: Program, graph: Graph, path: Path):
        super().__init__(program, graph, path)
        self.registers: Words = [*(self.junk(f"x{n} on entry") for n in range(SP)), graph.address(STACK), 0]
        self.vectors = [[self.junk(f"v{n}.d[{i}] on entry") for i in (0, 1)] for n in range(32)]
        self.signed: dict[Value, tuple[str, Value, Value]] = {}
        """For each signed return address: the key, the stack pointer, and the address."""
        self._on_entry = self._preserved()

    def _preserved(self) -> dict[str, Value]:
        general = {"sp" if n == SP else f"x{n}": self.registers[n] for n in PRESERVED}
        return general | {f"d{n}": self.vectors[n][0] for n in PRESERVED_VECTORS}

    def enter(self, arguments: list[Value]) -> None:
        first, rest = arguments[:ARGUMENTS], arguments[ARGUMENTS:]
        self.registers[: len(first)] = first
        self.stack.span = range(self.stack.span.start, 8 * len(rest))
        self.stack.words |= dict(enumerate(rest))
        self.registers[LINK] = self.caller

    def leave(self) -> Value:
        for name, value in self._preserved().items():
            if value is not self._on_entry[name]:
                raise Violation(f"returns without having restored {name}")
        return self.registers[0]

    def argument(self, number: int) -> Value:
        if number < ARGUMENTS:
            return self.registers[number]
        return self.memory.load(self.g.add(self.registers[SP], 8 * (number - ARGUMENTS)), 8)[0]

    def return_(self, result: Value | None = None) -> None:
        self.next = self.registers[LINK]
        self.clobber()
        if result is not None:
            self.registers[0] = result

    def clobber(self) -> None:
        self._lose_what_is_below_the_stack()
        when = self.stack.epoch
        for n in range(SP):
            if n not in PRESERVED:
                self.registers[n] = self.junk(f"x{n} {when}")
        for n, (low, _) in enumerate(self.vectors):
            kept = low if n in PRESERVED_VECTORS else self.junk(f"v{n}.d[0] {when}")
            self.vectors[n] = [kept, self.junk(f"v{n}.d[1] {when}")]
        self.flags = UNDEFINED

    def pass_others(self, vectors: list[Words], result: Value | None) -> None:
        for n, words in enumerate(vectors):
            self.vectors[n] = words + self.vectors[n][len(words) :]
        if result is not None:
            self.registers[RESULT] = result

    def results(self) -> tuple[Words, Words]:
        return self.registers[:2], list(self.vectors[0])

    def all_registers(self) -> Words:
        return list(chain(self.registers, *self.vectors))

    def set_all_registers(self, words: Words) -> None:
        count = len(self.registers)
        self.registers, self.vectors = words[:count], [words[i : i + 2] for i in range(count, len(words), 2)]

    def stack_pointer(self) -> Value:
        return self.registers[SP]

    def holds(self, name: str) -> Value:
        return condition(self.g, self.flags, CONDITIONS[name])

    def read(self, operand: Scalar, bits: int = 64) -> Value:
        """`bits` is the width of the operation, to which an immediate or an extended register is cut."""
        g = self.g
        if isinstance(operand, Reg):
            value = self.registers[operand.number]
            return value if operand.bits == 64 else g.and_(value, ones(32))
        if not isinstance(operand, Shifted):
            return operand & ones(bits)
        value, kind, by = self.read(operand.operand), operand.kind, operand.by
        if kind in SHIFT_KINDS:
            return SHIFTS[SHIFT_KINDS[kind]](g, value, by, bits)
        if kind == "msl":
            return g.xor(g.shift(value, by), ones(by))
        value = g.and_(value, ones(EXTENDED[kind[-1]]))
        return SHIFTS["shl"](
            g, g.sign_extend(value, EXTENDED[kind[-1]]) if kind[0] == "s" else value, by, bits
        )

    def write(self, operand: Reg, value: Value) -> None:
        """Write the low bits of `value`. A write of 32 bits clears the upper 32."""
        if operand.number != ZERO:
            self.registers[operand.number] = value if operand.bits == 64 else self.g.and_(value, ones(32))

    def words(self, operand: Vec | Reg) -> Words:
        """A register's bits, as a fresh list of words."""
        if isinstance(operand, Reg):
            return [self.read(operand)]
        if operand.lane is None and operand.size >= 8:
            return self.vectors[operand.number][: operand.size // 8]
        index, low = divmod((operand.lane or 0) * operand.bits, 64)
        return [self.g.field(self.vectors[operand.number][index], low, 8 * operand.size)]

    def put(self, operand: Vec | Reg, words: Words) -> None:
        """Write the low bits of `words`. Only a write to a lane keeps the rest of the register."""
        if isinstance(operand, Reg):
            self.write(operand, words[0])
        elif operand.size == 16:
            self.vectors[operand.number] = words[:2]
        elif operand.lane is None:
            self.vectors[operand.number] = [self.g.and_(words[0], ones(8 * operand.size)), 0]
        else:
            index, low = divmod(operand.lane * operand.bits, 64)
            vector = self.vectors[operand.number]
            vector[index] = self.g.insert(
                vector[index], low, operand.bits, self.g.and_(words[0], ones(operand.bits))
            )

    def elements(self, operand: Vec) -> Words:
        return split(self.g, self.words(operand), operand.bits)[: operand.count]

    def put_elements(self, operand: Vec, elements: Words) -> None:
        self.put(operand, join(self.g, elements, operand.bits))
