"""Decodes AArch64 with Capstone, and looks each instruction up in the tables."""

from collections.abc import Callable
from functools import partial

import capstone

from taucheck.proofs.machine.aarch64 import scalar, transfer, vector
from taucheck.proofs.machine.aarch64.cpu import Cpu
from taucheck.proofs.machine.aarch64.operands import Vec, parse
from taucheck.proofs.machine.elf import Image
from taucheck.proofs.machine.executor import Meaning, Path, Program
from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.words import Graph


class AArch64(Program):
    longest = 4

    def __init__(self, image: Image):
        super().__init__(image)
        self._capstone = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)

    def machine(self, graph: Graph, path: Path) -> Cpu:
        return Cpu(self, graph, path)

    def disassemble(self, code: bytes, address: int) -> tuple[int, str, Callable[[], Meaning]] | None:
        for _, size, mnemonic, operands in () if address % 4 else self._capstone.disasm_lite(code, address):
            return size, f"{mnemonic} {operands}".strip(), partial(self._look_up, code, mnemonic, operands)
        return None

    @staticmethod
    def _look_up(code: bytes, mnemonic: str, operand_text: str) -> Meaning:
        if mnemonic in ("smulh", "umulh") and ~code[1] & 0x7C:
            raise Unsupported("has a 0 in bits 10 to 14, which is unpredictable")
        if any(mnemonic in table for table in (scalar.TABLE, transfer.TABLE, vector.TABLE)):
            operands = () if mnemonic == "bti" else parse(operand_text)
            table = vector.TABLE if any(isinstance(o, Vec) for o in operands) else scalar.TABLE
            if entry := transfer.TABLE.get(mnemonic) or table.get(mnemonic):
                return entry, operands
        raise Unsupported("is an instruction that is not modelled")
