"""Loads an ELF relocatable object or shared library into one flat, relocated image."""

import difflib
import hashlib
import io
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile

from taucheck.proofs.machine import relocations
from taucheck.proofs.machine.relocations import AARCH64, X86_64
from taucheck.spec.errors import BadInput, CouldNotCheck, quoted

BASE = 0x2000_0000
"""Where the image lies, in a proof and in a replay. It is low enough for 32-bit absolute addresses."""
LARGEST = 256 << 20
"""The limit on a file, and on its image, in bytes."""
STUB = 16
"""The room that stands for each symbol that the file does not define."""

_ARCHITECTURES = {"EM_X86_64": X86_64, "EM_AARCH64": AARCH64}
_INDIRECT = ("STT_LOOS", "STT_GNU_IFUNC")


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int
    size: int
    kind: str
    local: bool


@dataclass
class Image:
    path: Path
    digest: str
    """Of the whole file."""
    memory: bytearray = field(default_factory=bytearray)
    """The bytes from `BASE` on."""
    code: list[range] = field(default_factory=list)
    constant: list[range] = field(default_factory=list)
    """The addresses whose content is fixed once the file is loaded."""
    unresolved: dict[int, str] = field(default_factory=dict)
    """The bytes that a relocation of an unmodelled type would change."""
    symbols: list[Symbol] = field(default_factory=list)
    imports: dict[int, str] = field(default_factory=dict)
    shared: bool = False
    architecture: str = X86_64

    def symbol(self, name: str) -> Symbol:
        named = [s for s in self.symbols if s.name == name]
        found = {s.address: s for s in [s for s in named if not s.local] or named}
        if not found:
            if name in self.imports.values():
                raise BadInput(f"{self.path} uses the symbol {quoted(name)} but does not define it")
            names = sorted({s.name for s in self.symbols if s.kind == "STT_FUNC"})
            near = [n for n in names if name and name in n][:3] or difflib.get_close_matches(name, names)
            hint = f"; it has {', '.join(map(quoted, near))}" if near else ""
            raise BadInput(f"{self.path} has no symbol {quoted(name)}{hint}")
        if len(found) > 1:
            raise BadInput(f"{self.path} has {len(found)} different symbols named {quoted(name)}")
        return found.popitem()[1]

    def function(self, name: str) -> Symbol:
        symbol = self.symbol(name)
        if symbol.kind in _INDIRECT:
            raise CouldNotCheck(f"{quoted(name)} is chosen at load time (ifunc); name one of its versions")
        if symbol.kind == "STT_OBJECT" or not any(symbol.address in part for part in self.code):
            raise BadInput(f"the symbol {quoted(name)} of {self.path} is not a function")
        return symbol

    def describe(self, address: int) -> str:
        """An address as a disassembler would show it."""
        if name := self.imports.get(address - address % STUB):
            return name
        before = [s for s in self.symbols if s.address <= address < s.address + (s.size or LARGEST)]
        if not before:
            return f"{address - BASE:#x}"
        symbol = max(before, key=lambda s: s.address)
        return f"{symbol.name}+{address - symbol.address:#x}"

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.memory[address - BASE : address - BASE + size])

    def _reserve(self, size: int, alignment: int) -> int:
        start = len(self.memory) + -len(self.memory) % max(alignment, 1)
        if start + size > LARGEST:
            raise BadInput(f"{self.path} needs more than the limit of {LARGEST >> 20} MiB once loaded")
        self.memory.extend(bytes(start + size - len(self.memory)))
        return BASE + start

    def _put(self, address: int, data: bytes) -> None:
        if not BASE <= address <= BASE + len(self.memory) - len(data):
            raise ValueError("an address lies outside the file")
        self.memory[address - BASE : address - BASE + len(data)] = data

    def _point(self, address: int, target: int) -> None:
        self._put(address, target.to_bytes(8, "little", signed=target < 0))

    def _import(self, name: str) -> int:
        address = self._reserve(STUB, STUB)
        self.imports[address] = name
        return address

    def _leave(self, address: int, size: int, kind: str) -> None:
        self.unresolved |= dict.fromkeys(range(address, address + size), kind)

    def _define(self, entry: Any, address: int) -> None:
        kind, bind = entry["st_info"]["type"], entry["st_info"]["bind"]
        marker = kind == "STT_NOTYPE" and entry.name.startswith("$")  # of where code or data begins
        if entry.name and not marker and kind not in ("STT_SECTION", "STT_FILE", "STT_TLS"):
            self.symbols.append(Symbol(entry.name, address, entry["st_size"], kind, bind == "STB_LOCAL"))


def load(path: Path) -> Image:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise BadInput(f"{path} is not a regular file")
    if status.st_size > LARGEST:
        raise BadInput(f"{path} is larger than the limit of {LARGEST >> 20} MiB")
    data = path.read_bytes()
    if not data.startswith(b"\x7fELF"):
        hint = {b"!<ar": "; extract the object with `ar x`", b"BC\xc0\xde": "; compile without -flto"}
        raise BadInput(f"{path} is not an ELF object or shared library{hint.get(data[:4], '')}")
    image = Image(path, hashlib.sha256(data).hexdigest())
    try:
        elf = ELFFile(io.BytesIO(data))
        if elf["e_machine"] not in _ARCHITECTURES or elf.elfclass != 64 or not elf.little_endian:
            kind = f"{elf.elfclass}-bit {'' if elf.little_endian else 'big-endian '}{elf.get_machine_arch()}"
            raise BadInput(f"{path} is for {kind}, not for x86-64 or little-endian AArch64")
        image.architecture = _ARCHITECTURES[elf["e_machine"]]
        if elf["e_type"] == "ET_REL":
            _link_object(elf, image)
        elif elf["e_type"] == "ET_DYN":
            _link_library(elf, image)
        else:
            raise BadInput(f"{path} is neither a relocatable object nor a shared library")
    except BadInput:
        raise
    except Exception as error:  # the parser raises many kinds on a damaged file
        raise BadInput(f"{path} is a damaged ELF file: {quoted(str(error))}") from error
    return image


def _content(part: Any, size: int) -> bytes:
    data: bytes = part.data()
    if len(data) != size:
        raise ValueError("it is cut short")
    return data


def _link_object(elf: Any, image: Image) -> None:
    sections = list(elf.iter_sections())
    starts: dict[int, int] = {}
    for number, section in enumerate(sections):
        flags, size = section["sh_flags"], section["sh_size"]
        if not flags & SH_FLAGS.SHF_ALLOC:
            continue
        start = starts[number] = image._reserve(size, section["sh_addralign"])
        if section["sh_type"] != "SHT_NOBITS":
            image._put(start, _content(section, size))
        if not flags & SH_FLAGS.SHF_WRITE or section.name.startswith(".data.rel.ro"):
            image.constant.append(range(start, start + size))
            if flags & SH_FLAGS.SHF_EXECINSTR:
                image.code.append(range(start, start + size))
    if not any(image.code) and any(section.name.startswith(".gnu.lto_") for section in sections):
        raise BadInput(f"{image.path} holds no machine code; compile without -flto")

    addresses: list[int] = []
    for table in elf.iter_sections("SHT_SYMTAB"):
        for entry in table.iter_symbols():
            if entry["st_shndx"] in starts:
                address = starts[entry["st_shndx"]] + entry["st_value"]
                image._define(entry, address)
                chosen = entry["st_info"]["type"] in _INDIRECT
                addresses.append(image._import(f"{entry.name} (ifunc)") if chosen else address)
            else:
                addresses.append(
                    entry["st_value"] if entry["st_shndx"] == "SHN_ABS" else image._import(entry.name)
                )

    entries = [
        (starts[table["sh_info"]] + entry["r_offset"], relocations.name(image.architecture, entry), entry)
        for table in sections
        if table["sh_type"] in ("SHT_RELA", "SHT_REL") and table["sh_info"] in starts
        for entry in table.iter_relocations()
    ]
    indirect = sorted({entry["r_info_sym"] for _, kind, entry in entries if kind in relocations.THROUGH_GOT})
    got = image._reserve(8 * len(indirect), relocations.PAGE)
    image.constant.append(range(got, got + 8 * len(indirect)))
    slots = {symbol: got + 8 * i for i, symbol in enumerate(indirect)}
    for symbol, slot in slots.items():
        image._point(slot, addresses[symbol])
    for place, kind, entry in entries:
        target = (slots if kind in relocations.THROUGH_GOT else addresses)[entry["r_info_sym"]]
        if image.imports.get(target) == "_GLOBAL_OFFSET_TABLE_":
            target = got
        patch = relocations.apply(kind, image.read(place, 4), place, target, entry["r_addend"], got)
        if patch is None:
            image._leave(place, 8 if kind.endswith("64") else 4, kind)
        else:
            image._put(place, patch)


def _link_library(elf: Any, image: Image) -> None:
    image.shared = True
    loads = list(elf.iter_segments("PT_LOAD"))
    image._reserve(max(s["p_vaddr"] + s["p_memsz"] for s in loads), 1)
    for segment in [*loads, *elf.iter_segments("PT_GNU_RELRO")]:
        span = range(BASE + segment["p_vaddr"], BASE + segment["p_vaddr"] + segment["p_memsz"])
        if segment["p_type"] == "PT_LOAD":
            image._put(span.start, _content(segment, segment["p_filesz"]))
        if segment["p_type"] == "PT_GNU_RELRO" or not segment["p_flags"] & P_FLAGS.PF_W:
            image.constant.append(span)
            if segment["p_flags"] & P_FLAGS.PF_X:
                image.code.append(span)

    def define(entries: Iterable[Any]) -> None:
        for entry in entries:
            if isinstance(entry["st_shndx"], int):
                image._define(entry, BASE + entry["st_value"])

    for table in elf.iter_sections("SHT_SYMTAB"):
        define(table.iter_symbols())
    for dynamic in elf.iter_segments("PT_DYNAMIC"):
        entries = list(dynamic.iter_symbols())
        define(entries)
        for name, table in dynamic.get_relocation_tables().items():
            for entry in table.iter_relocations():
                place = BASE + entry["r_offset"]
                if name == "RELR":
                    image._point(place, BASE + int.from_bytes(image.read(place, 8), "little"))
                    continue
                kind = relocations.name(image.architecture, entry)
                if kind in ("R_X86_64_RELATIVE", "R_AARCH64_RELATIVE"):
                    image._point(place, BASE + entry["r_addend"])
                elif (slot := kind.endswith(("GLOB_DAT", "JUMP_SLOT"))) or kind in relocations.POINTERS:
                    target = _bind(image, dynamic.get_symbol(entry["r_info_sym"]))
                    image._point(place, target + (0 if slot and "X86" in kind else entry["r_addend"]))
                    if slot:
                        image.constant.append(range(place, place + 8))
                elif not kind.endswith("_NONE"):
                    image._leave(place, 8, kind)


def _bind(image: Image, symbol: Any) -> int:
    """A library's own definition of a symbol is taken to be the one that it uses."""
    if symbol["st_info"]["type"] in _INDIRECT:
        return image._import(f"{symbol.name} (ifunc)")
    return BASE + symbol["st_value"] if isinstance(symbol["st_shndx"], int) else image._import(symbol.name)
