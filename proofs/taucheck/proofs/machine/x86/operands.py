"""Operands, parsed from Capstone's Intel syntax. An immediate is a plain integer."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeAlias

from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.words import ONES

RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI = range(8)
NAMES = ("rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *(f"r{i}" for i in range(8, 16)))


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


Operand: TypeAlias = Reg | Vec | Mem | int


def _registers() -> dict[str, Reg | Vec]:
    table: dict[str, Reg | Vec] = {}
    for n, name in enumerate(NAMES):
        stem = name[1:]
        narrow = (f"e{stem}", stem, stem.removesuffix("x") + "l") if n < 8 else [name + s for s in "dwb"]
        table |= {text: Reg(n, bits) for text, bits in zip((name, *narrow), (64, 32, 16, 8), strict=True)}
        table |= {f"xmm{n}": Vec(n, 128), f"ymm{n}": Vec(n, 256)}
    return table | {f"{letter}h": Reg(n, 8, 8) for n, letter in enumerate("acdb")}


REGISTERS = _registers()
_SIZES = {None: 0, "byte": 8, "word": 16, "dword": 32, "qword": 64, "xmmword": 128, "ymmword": 256}
_MEMORY = re.compile(r"(?:(\w+) ptr )?(?:(\w+):)?\[([^]]+)\]")
_NUMBER = re.compile(r"-?(0x[0-9a-f]+|\d+)")


def parse(text: str, after: int) -> Operand:
    """`after` is the address of the next instruction, from which rip counts."""
    if "[rip" not in text:
        return _parse(text)
    operand = _parse(text.replace("[rip", "[0"))
    assert isinstance(operand, Mem)
    return replace(operand, offset=(operand.offset + after) & ONES)


@lru_cache(maxsize=1 << 16)
def _parse(text: str) -> Operand:
    if text in REGISTERS:
        return REGISTERS[text]
    if _NUMBER.fullmatch(text):
        return int(text, 0) & ONES
    match = _MEMORY.fullmatch(text)
    if not match or match[1] not in _SIZES:
        raise Unsupported("has an operand that is not modelled")
    base = index = None
    scale, offset = 1, 0
    for term in match[3].replace(" - ", " + -").split(" + "):
        name, _, factor = term.partition("*")
        register = REGISTERS.get(name)
        if _NUMBER.fullmatch(term):
            offset += int(term, 0)
        elif not isinstance(register, Reg):
            raise Unsupported("has an address that is not modelled")
        elif factor or base:
            index, scale = register, int(factor or 1)
        else:
            base = register
    segment = match[2] if match[2] in ("fs", "gs") else ""  # the others have base 0
    return Mem(_SIZES[match[1]], base, index, scale, offset & ONES, segment)
