"""Decodes x86-64 with Capstone, and looks each instruction up in the tables."""

from collections.abc import Iterable
from dataclasses import replace

import capstone

from taucheck.proofs.machine.elf import Image
from taucheck.proofs.machine.executor import Meaning, Path, Program
from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.words import Graph
from taucheck.proofs.machine.x86 import scalar, vector
from taucheck.proofs.machine.x86.cpu import Cpu
from taucheck.proofs.machine.x86.operands import Mem, Vec, parse

_PREFIXES = bytes.fromhex("262e363e64656667f0f2f3")
_EVEX = b"\x62"
_SAME_AS = {"repz ret": "ret", "sal": "shl"}


class X86(Program):
    longest = 15

    def __init__(self, image: Image):
        super().__init__(image)
        self._capstone = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)

    def machine(self, graph: Graph, path: Path) -> Cpu:
        return Cpu(self, graph, path)

    def disassemble(self, code: bytes, address: int) -> Iterable[tuple[int, int, str, str]]:
        return list(self._capstone.disasm_lite(code, address))

    def look_up(self, address: int, size: int, mnemonic: str, operand_text: str) -> Meaning:
        after, code = address + size, self.image.read(address, size)
        opcode = code.lstrip(_PREFIXES)
        if opcode.startswith(_EVEX):
            raise Unsupported("is an AVX-512 instruction, and those are not modelled")
        name = _SAME_AS.get(mnemonic, mnemonic).removeprefix("notrack ").removeprefix("bnd ")
        if name not in scalar.TABLE and name not in vector.TABLE:
            raise Unsupported("is an instruction that is not modelled")
        if name == "nop":
            return scalar.nothing, ()
        operands = [parse(part, after) for part in operand_text.split(", ") if part]
        has_vector = any(isinstance(o, Vec) for o in operands)
        if name in vector.TABLE and (has_vector or name not in scalar.TABLE):
            operands = [
                replace(o, alignment=vector.alignment(name, o)) if isinstance(o, Mem) else o for o in operands
            ]
            return vector.TABLE[name], tuple(operands)
        # With an operand-size prefix these move the stack by two bytes, or differ between makers.
        control = name[0] == "j" or name in ("call", "ret", "push", "pop", "leave")
        if (control and 0x66 in code[: size - len(opcode)]) or (name == "ret" and operands):
            raise Unsupported("is a form of the instruction that is not modelled")
        return scalar.TABLE[name], tuple(operands)
