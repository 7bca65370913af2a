"""Operands, parsed from Capstone's syntax. An immediate is a plain number, and a condition is its name."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeAlias

from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.words import ONES

LINK, SP, ZERO = 30, 31, 32
WIDTHS = {"b": 8, "h": 16, "s": 32, "d": 64, "q": 128}
CONDITIONS = {
    "eq": "e",
    "ne": "ne",
    "lo": "b",
    "hs": "ae",
    "mi": "s",
    "pl": "ns",
    "vs": "o",
    "vc": "no",
    "hi": "a",
    "ls": "be",
    "ge": "ge",
    "lt": "l",
    "gt": "g",
    "le": "le",
}
"""With the name that each has in `machine.flags`."""


@dataclass(frozen=True, slots=True)
class Reg:
    number: int
    bits: int = 64


@dataclass(frozen=True, slots=True)
class Vec:
    """The low `count` elements of a vector register, or the one in `lane`."""

    number: int
    bits: int
    count: int = 1
    lane: int | None = None

    @property
    def size(self) -> int:
        return self.bits * self.count // 8


@dataclass(frozen=True, slots=True)
class Shifted:
    """A register or an immediate, with the shift or the extension that is written after it."""

    operand: Reg | int
    kind: str
    by: int


Scalar: TypeAlias = Reg | Shifted | int


@dataclass(frozen=True, slots=True)
class Mem:
    base: Reg
    offset: Scalar = 0
    write_back: bool = False


Operand: TypeAlias = Scalar | Vec | tuple[Vec, ...] | Mem | float | str

REGISTERS: dict[str, Reg | Vec] = {
    **{f"{letter}{n}": Reg(n, bits) for letter, bits in (("x", 64), ("w", 32)) for n in range(31)},
    "sp": Reg(SP),
    "wsp": Reg(SP, 32),
    "xzr": Reg(ZERO),
    "wzr": Reg(ZERO, 32),
    **{f"{letter}{n}": Vec(n, bits) for letter, bits in WIDTHS.items() for n in range(32)},
}
_PART = re.compile(r"\[[^]]*\]!?|\{[^}]*\}(?:\[\w+\])?|[^, ][^,]*")
_NUMBER = re.compile(r"#?(-?(?:0x[0-9a-f]+|0+|[1-9]\d*))")
_REAL = re.compile(r"#(-?\d+\.\d+)")
_MODIFIER = re.compile(r"(lsl|lsr|asr|ror|msl|[us]xt[bhwx])(?: #(\w+))?")
_VECTOR = re.compile(r"v(\d+)\.(?:(\d+)([bhsdq])|([bhsd])\[(\w+)\])")
_LIST = re.compile(r"\{([^}]*)\}(\[\w+\])?")
_MEMORY = re.compile(r"\[([^]]*)\](!?)")


@lru_cache(maxsize=1 << 16)
def parse(text: str) -> tuple[Operand, ...]:
    operands: list[Operand] = []
    for part in _PART.findall(text):
        match = _MODIFIER.fullmatch(part)
        if match and operands and isinstance(last := operands[-1], Reg | int):
            operands[-1] = Shifted(last, match[1], int(match[2] or "0", 0))
        else:
            operands.append(_operand(part))
    return tuple(operands)


def _operand(text: str) -> Operand:
    if text in REGISTERS:
        return REGISTERS[text]
    if text in CONDITIONS:
        return text
    if match := _NUMBER.fullmatch(text):
        return int(match[1], 0) & ONES
    if match := _REAL.fullmatch(text):
        return float(match[1])
    if _VECTOR.fullmatch(text):
        return _vector(text)
    if match := _LIST.fullmatch(text):
        return tuple(_vector(member.strip() + (match[2] or "")) for member in match[1].split(","))
    if match := _MEMORY.fullmatch(text):
        match parse(match[1]):
            case (Reg() as base,):
                return Mem(base, 0, text.endswith("!"))
            case (Reg() as base, Reg() | Shifted() | int() as offset):
                return Mem(base, offset, text.endswith("!"))
    raise Unsupported("has an operand that is not modelled")


def _vector(text: str) -> Vec:
    if not (match := _VECTOR.fullmatch(text)):
        raise Unsupported("has an operand that is not modelled")
    vector = Vec(int(match[1]), WIDTHS[match[3] or match[4]], int(match[2] or 1))
    return replace(vector, lane=int(match[5], 0)) if match[5] else vector
