"""Decodes x86-64 with Capstone, and looks each instruction up in the tables."""

from dataclasses import replace

import capstone

from taucheck.proofs.machine.elf import Image
from taucheck.proofs.machine.executor import Instruction, Path, Program
from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.words import Graph
from taucheck.proofs.machine.x86 import scalar, vector
from taucheck.proofs.machine.x86.cpu import Cpu
from taucheck.proofs.machine.x86.operands import Mem, Vec, parse

LONGEST = 15
CHUNK = 512
_PREFIXES = bytes.fromhex("262e363e64656667f0f2f3")
_EVEX = b"\x62"
_SAME_AS = {"repz ret": "ret", "sal": "shl"}


def _refuse(cpu: Cpu, reason: str) -> None:
    raise Unsupported(reason)


class X86(Program):
    def __init__(self, image: Image):
        super().__init__(image)
        self._capstone = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
        self._texts: dict[int, tuple[int, str, str]] = {}

    def machine(self, graph: Graph, path: Path) -> Cpu:
        return Cpu(self, graph, path)

    def decode(self, address: int) -> Instruction:
        if address not in self._texts:
            part = next((part for part in self.image.code if address in part), None)
            if part is None:
                raise Unsupported("is not in the file's code")
            code = self.image.read(address, min(CHUNK, part.stop - address))
            self._texts |= {row[0]: row[1:] for row in self._capstone.disasm_lite(code, address)}
        if address not in self._texts:
            raise Unsupported(f"cannot be decoded (bytes {self.image.read(address, LONGEST).hex(' ')})")
        size, mnemonic, operands = self._texts[address]
        text = f"{mnemonic} {operands}".strip()
        try:
            instruction = self._look_up(text, address, size, mnemonic, operands)
        except Unsupported as reason:
            instruction = Instruction(text, address + size, _refuse, (str(reason),))
        self.instructions[address] = instruction
        return instruction

    def _look_up(self, text: str, address: int, size: int, mnemonic: str, operand_text: str) -> Instruction:
        after, code = address + size, self.image.read(address, size)
        opcode = code.lstrip(_PREFIXES)
        if opcode.startswith(_EVEX):
            raise Unsupported("is an AVX-512 instruction, and those are not modelled")
        for byte in range(address, after) if self.image.unresolved else ():
            if byte in self.image.unresolved:
                raise Unsupported(f"has an {self.image.unresolved[byte]} relocation, which is not modelled")
        name = _SAME_AS.get(mnemonic, mnemonic).removeprefix("notrack ").removeprefix("bnd ")
        if name not in scalar.TABLE and name not in vector.TABLE:
            raise Unsupported("is an instruction that is not modelled")
        if name == "nop":
            return Instruction(text, after, scalar.nothing, ())
        operands = [parse(part, after) for part in operand_text.split(", ") if part]
        has_vector = any(isinstance(o, Vec) for o in operands)
        if name in vector.TABLE and (has_vector or name not in scalar.TABLE):
            operands = [
                replace(o, alignment=vector.alignment(name, o)) if isinstance(o, Mem) else o for o in operands
            ]
            return Instruction(text, after, vector.TABLE[name], tuple(operands))
        # With an operand-size prefix these move the stack by two bytes, or differ between makers.
        control = name[0] == "j" or name in ("call", "ret", "push", "pop", "leave")
        if (control and 0x66 in code[: size - len(opcode)]) or (name == "ret" and operands):
            raise Unsupported("is a form of the instruction that is not modelled")
        return Instruction(text, after, scalar.TABLE[name], tuple(operands))
