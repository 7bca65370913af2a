"""A call of compiled code, and what comes of it."""

from dataclasses import dataclass

OCCUPIED = 75
"""A child's exit status if something else lies where the image must."""


@dataclass(frozen=True)
class Block:
    """A buffer, with its content on entry."""

    words: list[int]
    writable: bool
    offset: int | None = None
    """How many bytes after a guard page it begins. By default it ends at one."""


@dataclass(frozen=True)
class Call:
    entry: int
    blocks: list[Block]
    arguments: list[int | str]
    """A number, or `"@i"` for the address of block i."""


@dataclass(frozen=True)
class Return:
    result: int
    blocks: list[list[int]]
