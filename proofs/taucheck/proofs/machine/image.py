"""The memory of linked code, with its symbols."""

import difflib
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from taucheck.proofs.machine.objects import File
from taucheck.proofs.machine.relocations import X86_64
from taucheck.spec.errors import BadInput, CouldNotCheck, quoted

BASE = 0x2000_0000
"""Where the image lies, in a proof and in a replay. It is low enough for 32-bit absolute addresses."""
LARGEST = 256 << 20
"""The limit on an image, in bytes."""
STUB = 16
"""The room for a branch to a function that no file defines."""
FAR = 1 << 16
"""Any other symbol that no file defines gets this much room above the image, so that no offset from it can
be mistaken for the address of a constant."""


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str
    address: int
    size: int
    kind: str
    local: bool


def no_symbol(where: object, name: str, functions: Iterable[str]) -> BadInput:
    names = sorted(set(functions))
    near = [n for n in names if name and name in n][:3] or difflib.get_close_matches(name, names)
    hint = f"; it has {', '.join(map(quoted, near))}" if near else ""
    return BadInput(f"{where} has no symbol {quoted(name)}{hint}")


@dataclass
class Image:
    path: Path
    digest: str
    """Of the whole of each file."""
    memory: bytearray = field(default_factory=bytearray)
    """The bytes from `BASE` on. They are relocated by `read`, or by `complete`."""
    code: list[range] = field(default_factory=list)
    constant: list[range] = field(default_factory=list)
    """The addresses whose content is fixed once the file is loaded."""
    unresolved: dict[int, str] = field(default_factory=dict)
    """The bytes that only the final link or the loader decides, with what they are."""
    symbols: list[Symbol] = field(default_factory=list)
    imports: dict[int, str] = field(default_factory=dict)
    origins: list[tuple[range, File]] = field(default_factory=list)
    """Where each shared library lies, and each object that has one section of code."""
    architecture: str = X86_64
    _starts: list[int] = field(default_factory=list)
    _deferred: dict[int, Callable[[], None]] = field(default_factory=dict)
    _far: int = BASE + LARGEST

    def symbol(self, name: str) -> Symbol:
        named = [s for s in self.symbols if s.name == name]
        found = {s.address: s for s in [s for s in named if not s.local] or named}
        if not found:
            if name in self.imports.values():
                raise BadInput(f"{self.path} uses the symbol {quoted(name)} but does not define it")
            raise no_symbol(self.path, name, (s.name for s in self.symbols if s.kind == "STT_FUNC"))
        if len(found) > 1:
            raise BadInput(f"{self.path} has {len(found)} different symbols named {quoted(name)}")
        return found.popitem()[1]

    def function(self, name: str | Symbol) -> Symbol:
        symbol = self.symbol(name) if isinstance(name, str) else name
        if symbol.kind == "STT_GNU_IFUNC":
            raise CouldNotCheck(
                f"{quoted(symbol.name)} is chosen at load time (ifunc); name one of its versions"
            )
        if symbol.kind == "STT_OBJECT" or not any(symbol.address in part for part in self.code):
            raise BadInput(f"the symbol {quoted(symbol.name)} of {self.path} is not a function")
        return symbol

    def describe(self, address: int) -> str:
        """An address as a disassembler would show it."""
        if name := self.imports.get(address - address % (FAR if address >= BASE + LARGEST else STUB)):
            return name
        before = [s for s in self.symbols if s.address <= address < s.address + (s.size or FAR)]
        if not before:
            return f"{address - BASE:#x}"
        symbol = max(before, key=lambda s: s.address)
        return f"{symbol.name}+{address - symbol.address:#x}"

    def read(self, address: int, size: int) -> bytes:
        """From one section. `unresolved` speaks only of what has been read."""
        if self._deferred and (i := bisect_right(self._starts, address)):
            self._deferred.pop(self._starts[i - 1], lambda: None)()
        return bytes(self.memory[address - BASE : address - BASE + size])

    def undecided(self, address: int, size: int) -> str:
        """What makes any of these bytes unknown, or the empty string."""
        places = range(address, address + size) if self.unresolved else ()
        return next((self.unresolved[byte] for byte in places if byte in self.unresolved), "")

    def complete(self) -> None:
        """Relocate all that is left, as real execution needs."""
        while self._deferred:
            self._deferred.popitem()[1]()

    @property
    def extent(self) -> int:
        """The bytes from `BASE` to the end of the last import."""
        return self._far - BASE if self._far > BASE + LARGEST else len(self.memory)

    # For the linker.

    def reserve(self, size: int, alignment: int) -> int:
        start = len(self.memory) + -len(self.memory) % max(alignment, 1)
        if start + size > LARGEST:
            raise BadInput(f"{self.path} needs more than the limit of {LARGEST >> 20} MiB once loaded")
        self.memory.extend(bytes(start + size - len(self.memory)))
        self._starts.append(BASE + start)
        return BASE + start

    def defer(self, start: int, relocate: Callable[[], None]) -> None:
        self._deferred[start] = relocate

    def put(self, address: int, data: bytes) -> None:
        if not BASE <= address <= BASE + len(self.memory) - len(data):
            raise ValueError("an address lies outside the file")
        self.memory[address - BASE : address - BASE + len(data)] = data

    def point(self, address: int, target: int) -> None:
        self.put(address, target.to_bytes(8, "little", signed=target < 0))

    def leave(self, address: int, size: int, what: str) -> None:
        self.unresolved |= dict.fromkeys(range(address, address + min(size, LARGEST >> 8)), what)

    def import_(self, name: str, *, near: bool) -> int:
        if near:
            address = self.reserve(STUB, STUB)
        else:
            address, self._far = self._far, self._far + FAR
        self.imports[address] = name
        return address
