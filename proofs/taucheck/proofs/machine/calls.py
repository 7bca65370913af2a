"""A call of compiled code, and what comes of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Generic, TypeAlias, TypeVar

from taucheck.proofs.machine.relocations import AARCH64, X86_64

GENERAL_REGISTERS = {X86_64: 6, AARCH64: 8}
VECTOR_REGISTERS = 8
"""How many carry arguments."""
RETURNED_WORDS = 2
"""A larger structure is returned through a hidden pointer."""

T = TypeVar("T")
Datum: TypeAlias = int | str
"""A number, or `"@i"` for the address of block i."""


class Passing(StrEnum):
    POINTER = "pointer"
    VALUE = "value"
    """As an integer, or a structure of integers."""
    VECTOR = "vector"


@dataclass
class Frame(Generic[T]):
    """Where the arguments are on entry."""

    words: list[T] = field(default_factory=list)
    """The general registers, and then the stack."""
    vectors: list[list[T]] = field(default_factory=list)
    result: T | None = None
    """AArch64's x8, which points to a large result."""


def frame(
    architecture: str, arguments: Iterable[tuple[Passing, list[T], int]], unused: T, result: T | None = None
) -> Frame[T]:
    """Lay out arguments, each with its words and its alignment, as the C calling convention does."""
    room, x86 = GENERAL_REGISTERS[architecture], architecture == X86_64
    general: list[T] = [result] if x86 and result is not None else []
    stack: list[T] = []
    vectors = []
    for passing, words, alignment in arguments:
        if passing is Passing.VECTOR:
            vectors.append(words)
            continue
        wide = alignment >= 16 and passing is Passing.VALUE
        if wide and not x86 and len(general) % 2:
            general.append(unused)
        if len(words) <= RETURNED_WORDS and len(general) + len(words) <= room and (x86 or not stack):
            general += words
        else:
            stack += [unused, *words] if wide and len(stack) % 2 else words
    padding = [unused] * (room - len(general)) if stack else []
    return Frame(general + padding + stack, vectors, None if x86 else result)


@dataclass(frozen=True)
class Block:
    """A buffer, with its content on entry."""

    words: list[int]
    writable: bool
    offset: int | None = None
    """How many bytes after a guard page it begins. By default it ends at one."""
    size: int | None = None
    """In bytes, if its last word is short."""
    alignment: int = 1
    pointers: Mapping[int, str] = field(default_factory=dict)
    """The words that hold the address of a block instead."""


@dataclass(frozen=True)
class Call:
    entry: int
    blocks: list[Block]
    arguments: list[Datum]
    vectors: Sequence[Sequence[Datum]] = ()
    result: Datum | None = None
    """These three are a `Frame`."""
    before: Sequence["Call"] = ()
    """Other functions to call first, on the same blocks."""
    width: int = 2
    """The words of the widest vector that is passed or returned."""


@dataclass(frozen=True)
class Return:
    general: list[int]
    vector: list[int]
    blocks: list[list[int]]

    @property
    def result(self) -> int:
        return self.general[0]
