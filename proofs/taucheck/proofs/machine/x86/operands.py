"""Operands, from the decoder's. An immediate is a plain integer."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from iced_x86 import MemorySizeExt, OpKind, Register

from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.words import ONES

RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI = range(8)
NAMES = ("rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *(f"r{i}" for i in range(8, 16)))
K0 = 32
"""The mask registers follow the vector registers, as vectors of one word."""


@dataclass(frozen=True, slots=True)
class Reg:
    number: int
    bits: int = 64
    low: int = 0
    """8 for ah, ch, dh and bh."""


@dataclass(frozen=True, slots=True)
class Vec:
    number: int
    bits: int


@dataclass(frozen=True, slots=True)
class Mem:
    bits: int
    base: Reg | None = None
    index: Reg | None = None
    scale: int = 1
    offset: int = 0
    segment: str = ""
    alignment: int = 1
    """What the instruction demands of the address."""
    broadcast: bool = False
    """Whether it is one element, which fills a vector."""


Operand: TypeAlias = Reg | Vec | Mem | int


def _registers() -> dict[int, Reg | Vec]:
    table: dict[str, Reg | Vec] = {f"{letter}h": Reg(n, 8, 8) for n, letter in enumerate("acdb")}
    for n, name in enumerate(NAMES):
        stem = name[1:]
        narrow = (f"e{stem}", stem, stem.removesuffix("x") + "l") if n < 8 else [name + s for s in "dwl"]
        table |= {text: Reg(n, bits) for text, bits in zip((name, *narrow), (64, 32, 16, 8), strict=True)}
    table |= {f"{size}mm{n}": Vec(n, 128 << i) for i, size in enumerate("xyz") for n in range(K0)}
    table |= {f"k{n}": Vec(K0 + n, 64) for n in range(8)}
    return {getattr(Register, name.upper()): register for name, register in table.items()}


REGISTERS = _registers()
_SEGMENTS = {Register.FS: "fs", Register.GS: "gs"}
"""The others have base 0."""
_IMMEDIATES = {kind for name, kind in vars(OpKind).items() if name.startswith("IMMEDIATE")}


def _address_register(register: int) -> Reg | None:
    found = REGISTERS.get(register)
    if register != Register.NONE and not isinstance(found, Reg):
        raise Unsupported("has an address that is not modelled")
    return found if isinstance(found, Reg) else None


def operand(decoded: Any, number: int) -> Operand:
    kind = decoded.op_kind(number)
    if kind == OpKind.REGISTER and (register := REGISTERS.get(decoded.op_register(number))):
        return register
    if kind in _IMMEDIATES:
        return int(decoded.immediate(number)) & ONES
    if kind == OpKind.NEAR_BRANCH64:
        return int(decoded.near_branch_target)
    bits, segment = 8 * MemorySizeExt.size(decoded.memory_size), _SEGMENTS.get(decoded.memory_segment, "")
    if kind == OpKind.MEMORY_ESRDI:
        return Mem(bits, Reg(RDI))
    if kind == OpKind.MEMORY_SEG_RSI:
        return Mem(bits, Reg(RSI), segment=segment)
    if kind != OpKind.MEMORY:
        raise Unsupported("has an operand that is not modelled")
    base = None if decoded.memory_base == Register.RIP else _address_register(decoded.memory_base)
    index, offset = _address_register(decoded.memory_index), decoded.memory_displacement & ONES
    return Mem(bits, base, index, decoded.memory_index_scale, offset, segment, 1, decoded.is_broadcast)
