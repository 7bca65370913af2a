"""Reads ELF objects, shared libraries and archives.

The large tables are unpacked here: pyelftools takes seconds over those of a big library.
"""

import io
import stat
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from elftools.elf.elffile import ELFFile

from taucheck.proofs.machine.relocations import AARCH64, X86_64
from taucheck.spec.errors import BadInput, TaucheckError, quoted

LARGEST_FILE = 1 << 30

UNDEFINED, ABSOLUTE, COMMON = 0, 0xFFF1, 0xFFF2
"""In place of a symbol's section."""
LOCAL, GLOBAL, WEAK = range(3)
KINDS = {0: "STT_NOTYPE", 1: "STT_OBJECT", 2: "STT_FUNC", 10: "STT_GNU_IFUNC"}
"""The kinds of symbols that people name."""
WRITE, ALLOC, EXECUTE, GROUP, TLS = 0x1, 0x2, 0x4, 0x200, 0x400
SYMTAB, RELA, NOBITS, REL = 2, 4, 8, 9

_ARCHITECTURES = {62: X86_64, 183: AARCH64}
_64_BIT_LITTLE_ENDIAN, _RELOCATABLE, _SHARED = b"\2\1", 1, 3
_ELF, _ARCHIVE = b"\x7fELF", b"!<arch>\n"
_HINTS = {b"!<th": "; it is a thin archive, so name its objects", b"BC\xc0\xde": "; compile without -flto"}
ENTRY_BYTES = 24
"""Of a symbol, and of a relocation."""


class Section(NamedTuple):
    name: str
    kind: int
    flags: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int


class Entry(NamedTuple):
    """Of a symbol table."""

    name: str
    kind: str
    binding: int
    section: int
    value: int
    size: int


class Relocation(NamedTuple):
    offset: int
    kind: int
    symbol: int
    addend: int


@contextmanager
def reading(name: object) -> Iterator[None]:
    try:
        yield
    except TaucheckError:
        raise
    except Exception as error:  # a damaged file raises many kinds
        raise BadInput(f"{name} is a damaged file: {quoted(str(error))}") from error


def _text(table: bytes, start: int) -> str:
    return table[start : table.index(0, start)].decode(errors="replace")


class File:
    """One object or shared library. `member` is its name in an archive."""

    def __init__(self, path: Path, data: bytes, member: str = ""):
        self.path, self.data, self.member = path, data, member
        self.name = member or path.name
        with reading(self):
            form, kind, machine, *table = struct.unpack_from("<4x2s10xHH20xQ12xHH", data)
            if form != _64_BIT_LITTLE_ENDIAN or machine not in _ARCHITECTURES:
                elf = self.elf
                name = (
                    f"{elf.elfclass}-bit {'' if elf.little_endian else 'big-endian '}{elf.get_machine_arch()}"
                )
                raise BadInput(f"{self} is for {name}, not for x86-64 or little-endian AArch64")
            if kind not in (_RELOCATABLE, _SHARED):
                raise BadInput(f"{self} is neither a relocatable object nor a shared library")
            self.architecture, self.shared = _ARCHITECTURES[machine], kind == _SHARED
            self.sections = self._sections(*table)
            tables = [(s, self.sections[s.link]) for s in self.sections if s.kind == SYMTAB]
            self.symbols = [
                e for s, names in tables for e in self._entries(self.content(s), self.content(names))
            ]
            self.dynamic_symbols = self._dynamic_symbols() if self.shared else []

    def __str__(self) -> str:
        return f"{self.path}({self.member})" if self.member else str(self.path)

    def part(self, offset: int, size: int) -> bytes:
        if offset + size > len(self.data):
            raise ValueError("it is cut short")
        return self.data[offset : offset + size]

    def content(self, section: Section) -> bytes:
        return self.part(section.offset, section.size)

    @cached_property
    def elf(self) -> Any:
        return ELFFile(io.BytesIO(self.data))

    def _sections(self, start: int, count: int, strings: int) -> list[Section]:
        if start and not count:  # too many for the header to say
            count, strings = self.elf.num_sections(), self.elf.get_shstrndx()
        rows = list(struct.iter_unpack("<IIQ8xQQIIQ8x", self.part(start, 64 * count)))
        names = self.part(*rows[strings][3:5]) if rows else b""
        return [Section(_text(names, name), *rest) for name, *rest in rows]

    @staticmethod
    def _entries(table: bytes, names: bytes) -> list[Entry]:
        return [
            Entry(_text(names, name), KINDS.get(info & 15, ""), info >> 4, section, value, size)
            for name, info, section, value, size in struct.iter_unpack("<IBxHQQ", table)
        ]

    @cached_property
    def _dynamic(self) -> Any:
        return next(self.elf.iter_segments("PT_DYNAMIC"))

    def _table(self, start: str, size: str) -> bytes:
        sizes = [tag["d_val"] for tag in self._dynamic.iter_tags(size)]
        return self.part(self._dynamic.get_table_offset(start)[1], sizes[0]) if sizes and sizes[0] else b""

    def _dynamic_symbols(self) -> list[Entry]:
        start = self._dynamic.get_table_offset("DT_SYMTAB")[1]
        sizes = [s.size for s in self.sections if s.offset == start and s.name == ".dynsym"]
        size = sizes[0] if sizes else ENTRY_BYTES * self._dynamic.num_symbols()
        return self._entries(self.part(start, size), self._table("DT_STRTAB", "DT_STRSZ"))

    def dynamic_relocations(self) -> Iterator[Relocation]:
        if any(self._dynamic.iter_tags("DT_REL")):
            raise ValueError("it has relocations without addends")
        return relocations_in(self._table("DT_RELA", "DT_RELASZ") + self._table("DT_JMPREL", "DT_PLTRELSZ"))

    def packed_relocations(self) -> list[int]:
        """The offsets of the pointers that DT_RELR lists."""
        table = self._dynamic.get_relocation_tables().get("RELR")
        return [entry["r_offset"] for entry in table.iter_relocations()] if table else []


def relocations_in(table: bytes) -> Iterator[Relocation]:
    return map(Relocation._make, struct.iter_unpack("<QIIq", table))


def _members(path: Path, data: bytes) -> Iterator[File]:
    start, long_names = len(_ARCHIVE), b""
    while start < len(data):
        name, size, mark = struct.unpack_from("16s32x10s2s", data, start)
        content = data[start + 60 : start + 60 + int(size)]
        if mark != b"`\n" or len(content) != int(size):
            raise ValueError("a member is cut short")
        start, name = start + 60 + len(content) + len(content) % 2, name.rstrip()
        if name == b"//":
            long_names = content
        elif content.startswith(_ELF):
            if name.startswith(b"/"):
                name = long_names[int(name[1:]) :].partition(b"\n")[0]
            yield File(path, content, name.removesuffix(b"/").decode(errors="replace"))


def read(path: Path) -> list[File]:
    """The file, or the members of an archive."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise BadInput(f"{path} is not a regular file")
    if status.st_size > LARGEST_FILE:
        raise BadInput(f"{path} is larger than the limit of {LARGEST_FILE >> 20} MiB")
    data = path.read_bytes()
    if not data.startswith((_ELF, _ARCHIVE)):
        raise BadInput(f"{path} is not an ELF object, archive or shared library{_HINTS.get(data[:4], '')}")
    with reading(path):
        files = [File(path, data)] if data.startswith(_ELF) else list(_members(path, data))
    sections = [section for file in files for section in file.sections]
    if not any(s.flags & EXECUTE and s.size for s in sections) and (
        not files or any(s.name.startswith(".gnu.lto_") for s in sections)
    ):
        raise BadInput(f"{path} holds no machine code; compile without -flto")
    return files
