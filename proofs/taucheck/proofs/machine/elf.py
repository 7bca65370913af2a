"""Links ELF objects, archives and shared libraries into one flat image.

A member is placed when something refers to it, and a section is relocated when it is first read. Whatever
depends on the rest of the user's program, as the address of an undefined weak symbol does, stays unknown.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from elftools.elf.constants import P_FLAGS

from taucheck.proofs.machine import names, objects, relocations
from taucheck.proofs.machine.image import BASE, Image, Symbol, no_symbol
from taucheck.proofs.machine.objects import ABSOLUTE, COMMON, LOCAL, UNDEFINED, WEAK, Entry, File, Section
from taucheck.runtime.digests import digest
from taucheck.spec.errors import BadInput, quoted

__all__ = ["BASE", "Files", "Image", "Linker", "Symbol", "load"]

Definition = tuple[File, Entry]
_UNDEFINED_BYTES = 256
"""The room for the value of a variable that no file defines."""
_RELRO = re.compile(r"\.data\.rel\.ro(\..*)?")
"""The writable sections that the loader protects before any code runs."""


class _Undecided(Exception):
    """A symbol's address depends on the final link."""


def _is_named(entry: Entry) -> bool:
    marker = entry.kind == "STT_NOTYPE" and entry.name.startswith("$")  # of where code or data begins
    return bool(entry.name and entry.kind) and not marker and entry.section not in (UNDEFINED, ABSOLUTE)


class Files:
    """What is to be linked, with an index of what it defines."""

    def __init__(self, paths: Sequence[Path]):
        self.paths = paths
        self.files = [file for path in paths for file in objects.read(path)]
        self.digest = digest(*(file.data for file in self.files))
        self.definitions: defaultdict[str, list[Definition]] = defaultdict(list)
        for file in self.files:
            if file.architecture != self.files[0].architecture:
                raise BadInput(f"{file} and {self.files[0]} are for different architectures")
            for entry in dict.fromkeys(filter(_is_named, file.dynamic_symbols + file.symbols)):
                self.definitions[entry.name].append((file, entry))

    def __str__(self) -> str:
        return " with ".join(map(str, self.paths))

    def candidates(self, found: Sequence[Definition]) -> list[Definition]:
        """Those that a linker might choose: strong before weak before common before static, and one of the
        copies of an inline function."""
        for chosen in (
            [(f, e) for f, e in found if e.binding not in (LOCAL, WEAK) and e.section != COMMON],
            [(f, e) for f, e in found if e.binding == WEAK],
            [(f, e) for f, e in found if e.section == COMMON][:1],
            found,
        ):
            distinct = {(f, e.section, e.value): (f, e) for f, e in chosen}.values()
            if distinct:
                copies = len({e.name for _, e in distinct}) == 1 and all(_in_group(*d) for d in distinct)
                return list(distinct)[: 1 if copies else None]
        return []

    def find(self, name: str) -> Definition | None:
        """By its own name or its C++ or Rust name, before which `member.o:` may stand."""
        within = re.fullmatch(r"([^:]+\.[\w.]+):(?!:)(.+)", name)
        texts = {bare: bare} if (bare := within[2] if within else name) in self.definitions else {}
        texts = texts or names.matching(bare, self.definitions)
        found = [definition for symbol in texts for definition in self.definitions[symbol]]
        if within and found:
            homes = ", ".join(dict.fromkeys(file.name for file, _ in found[:6]))
            if not (found := [(file, entry) for file, entry in found if file.name == within[1]]):
                raise BadInput(f"{quoted(bare)} is not in {quoted(within[1])}, but in {homes}")
        chosen = self.candidates(found) if len(texts) == 1 else self._overloads(found)
        if len(chosen) > 1:
            options = [f"{f.name}:{texts[e.name]}" for f, e in chosen]
            if len(set(options)) < len(options):
                options = [f"{f.name}:{e.name}" for f, e in chosen]
            raise BadInput(
                f"{quoted(name)} means {len(chosen)} symbols; say which: {', '.join(map(repr, options[:6]))}"
            )
        return chosen[0] if chosen else None

    def _overloads(self, found: list[Definition]) -> list[Definition]:
        each = (
            self.candidates([d for d in found if d[1].name == n])
            for n in dict.fromkeys(e.name for _, e in found)
        )
        return list({(f, e.section, e.value): (f, e) for chosen in each for f, e in chosen}.values())


def _in_group(file: File, entry: Entry) -> bool:
    sections = file.sections[entry.section : entry.section + 1]
    return entry.binding != LOCAL and not file.shared and any(s.flags & objects.GROUP for s in sections)


class Linker:
    def __init__(self, files: Files):
        self.files = files
        self.image = Image(files.paths[0], files.digest, architecture=files.files[0].architecture)
        self._starts: dict[File, dict[int, int]] = {}
        """Where each section of an object lies. A shared library has only the entry 0."""
        self._made: dict[str, int] = {}
        """The common symbols, and the undefined ones that have been given a value."""
        self._imports: dict[tuple[str, bool], int] = {}
        self._tables: dict[File, tuple[int, dict[int, int]]] = {}

    def symbol(self, name: str) -> Symbol:
        """By any name that `Files.find` takes, or by its offset in the first file, if that is shared."""
        first = self.files.files[0]
        if first.shared and re.fullmatch("0[xX][0-9a-fA-F]{1,8}", name):
            return Symbol(name, self.place(first)[0] + int(name, 16), 0, "STT_NOTYPE", True)
        if found := self.files.find(name):
            entry = found[1]
            return Symbol(entry.name, self._address(*found), entry.size, entry.kind, entry.binding == LOCAL)
        if self._is_used(name):
            raise BadInput(f"{self.files} uses the symbol {quoted(name)} but does not define it")
        functions = (n for n, ((_, entry), *_) in self.files.definitions.items() if entry.kind == "STT_FUNC")
        raise no_symbol(self.files, name.rpartition("::")[2], functions)

    def function(self, name: str) -> Symbol:
        return self.image.function(self.symbol(name))

    def _is_used(self, name: str) -> bool:
        return any(e.name == name for file in self.files.files for e in file.symbols + file.dynamic_symbols)

    def fix(self, name: str, value: int) -> None:
        """Make a global a constant. Call it before anything is read."""
        image, size = self.image, max(4, -(-value.bit_length() // 32) * 4)
        if name not in self.files.definitions and self._is_used(name):
            size = max(size, _UNDEFINED_BYTES)
            address = self._made[name] = image.reserve(size, 16)
        else:
            symbol = self.symbol(name)
            address, size = symbol.address, symbol.size or size
            if address + size > BASE + len(image.memory) or any(address in part for part in image.constant):
                raise BadInput(f"{quoted(name)} is not a variable")
        if value >> 8 * size:
            raise BadInput(f"{value:#x} does not fit the {size} bytes of {quoted(name)}")
        image.read(address, size)
        image.put(address, value.to_bytes(size, "little"))
        image.constant.append(range(address, address + size))

    def place(self, file: File) -> dict[int, int]:
        if file not in self._starts:
            starts = self._starts[file] = {}
            with objects.reading(file):
                (self._place_library if file.shared else self._place_object)(file, starts)
                self.image.symbols += [
                    Symbol(e.name, self._address(file, e), e.size, e.kind, e.binding == LOCAL)
                    for e in filter(_is_named, file.symbols + file.dynamic_symbols)
                    if file.shared or e.section in starts
                ]
        return self._starts[file]

    def _address(self, file: File, entry: Entry) -> int:
        if entry.section == ABSOLUTE:
            return entry.value
        if entry.section == COMMON:
            if entry.name not in self._made:
                size = max(e.size for _, e in self.files.definitions[entry.name])
                self._made[entry.name] = self.image.reserve(size, 64)
                self.image.symbols.append(Symbol(entry.name, self._made[entry.name], size, entry.kind, False))
            return self._made[entry.name]
        start = self.place(file).get(0 if file.shared else entry.section)
        return self._import(entry.name, near=False) if start is None else start + entry.value

    def _import(self, name: str, *, near: bool) -> int:
        if (name, near) not in self._imports:
            self._imports[name, near] = self.image.import_(name, near=near)
        return self._imports[name, near]

    def _bind(self, file: File, entry: Entry, kind: str) -> int:
        """A file's own strong definition is the one that it uses, and so is any of a shared library's."""
        own = entry.section not in (UNDEFINED, COMMON) and (entry.binding != WEAK or file.shared)
        near = kind.endswith("26")  # AArch64's branches reach only so far
        if not own and not (_in_group(file, entry) and entry.section != UNDEFINED):
            exported = [d for d in self.files.definitions.get(entry.name, ()) if d[1].binding != LOCAL]
            found = self.files.candidates(exported)
            if len(found) > 1:
                raise _Undecided(f"the address of {entry.name}, which several files define")
            if found:
                file, entry = found[0]
                if entry.binding == WEAK and not file.shared and not _in_group(file, entry):
                    raise _Undecided(f"the address of the weak symbol {entry.name}, which may be replaced")
            elif entry.name in self._made:
                return self._made[entry.name]
            elif entry.binding == WEAK and not kind.endswith(("PLT32", "JUMP_SLOT", "26")):
                raise _Undecided(f"the address of the weak symbol {entry.name}, which may be null")
            else:
                return self._import(entry.name, near=near)
        if entry.kind == "STT_GNU_IFUNC":
            return self._import(f"{entry.name} (ifunc)", near=near)
        return self._address(file, entry)

    def _place_object(self, file: File, starts: dict[int, int]) -> None:
        image, code = self.image, []
        for number, section in enumerate(file.sections):
            if section.flags & (objects.ALLOC | objects.TLS) != objects.ALLOC or section.name == ".eh_frame":
                continue
            start = starts[number] = image.reserve(section.size or 1, section.alignment)
            span = range(start, start + section.size)
            if section.kind != objects.NOBITS:
                image.put(start, file.content(section))
            if span and (not section.flags & objects.WRITE or _RELRO.fullmatch(section.name)):
                image.constant.append(span)
                if section.flags & objects.EXECUTE:
                    code.append(span)
        image.code += code
        if len(code) == 1:  # each section counts from 0 in the debugging information
            image.origins.append((code[0], file))
        tables = defaultdict(list)
        for section in file.sections:
            if section.kind in (objects.RELA, objects.REL) and section.info in starts:
                tables[section.info].append(section)
        for number, sections in tables.items():
            image.defer(starts[number], partial(self._relocate, file, number, sections))

    def _relocate(self, file: File, number: int, tables: list[Section]) -> None:
        image = self.image
        with objects.reading(file):
            if any(table.kind == objects.REL for table in tables):
                raise ValueError("it has relocations without addends")
            for entry in objects.relocations_in(b"".join(map(file.content, tables))):
                if entry.offset >= file.sections[number].size:
                    raise ValueError("a relocation lies outside its section")
                place = self._starts[file][number] + entry.offset
                kind, symbol = relocations.name(file.architecture, entry.kind), file.symbols[entry.symbol]
                try:
                    got = self._table(file)[0] if "GOT" in kind or symbol.name == relocations.GOT else 0
                    if kind in relocations.THROUGH_GOT:
                        target = self._slot(file, entry.symbol)
                    else:
                        target = got if symbol.name == relocations.GOT else self._bind(file, symbol, kind)
                    patch = relocations.apply(kind, image.read(place, 4), place, target, entry.addend, got)
                    if patch is None:
                        raise _Undecided(f"an {kind} relocation, which is not modelled")
                    image.put(place, patch)
                except _Undecided as what:
                    image.leave(place, 8 if kind.endswith("64") else 4, str(what))

    def _table(self, file: File) -> tuple[int, dict[int, int]]:
        """An object's global offset table, and the slots that are taken."""
        if file not in self._tables:
            start = self.image.reserve(8 * len(file.symbols), relocations.PAGE)
            self.image.constant.append(range(start, start + 8 * len(file.symbols)))
            self._tables[file] = start, {}
        return self._tables[file]

    def _slot(self, file: File, number: int) -> int:
        start, slots = self._table(file)
        if number not in slots:
            slots[number] = start + 8 * len(slots)
            self._point(slots[number], file, file.symbols[number], "", 0)
        return slots[number]

    def _point(self, place: int, file: File, entry: Entry, kind: str, addend: int) -> None:
        try:
            self.image.point(place, self._bind(file, entry, kind) + addend)
        except _Undecided as what:
            self.image.leave(place, 8, str(what))

    def _place_library(self, file: File, starts: dict[int, int]) -> None:
        image, loads = self.image, list(file.elf.iter_segments("PT_LOAD"))
        size = max(s["p_vaddr"] + s["p_memsz"] for s in loads)
        base = starts[0] = image.reserve(size, 1 << 16)
        image.origins.append((range(base, base + size), file))
        for segment in [*loads, *file.elf.iter_segments("PT_GNU_RELRO")]:
            span = range(base + segment["p_vaddr"], base + segment["p_vaddr"] + segment["p_memsz"])
            if segment["p_type"] == "PT_LOAD":
                image.put(span.start, file.part(segment["p_offset"], segment["p_filesz"]))
            if segment["p_type"] == "PT_GNU_RELRO" or not segment["p_flags"] & P_FLAGS.PF_W:
                image.constant.append(span)
                if segment["p_flags"] & P_FLAGS.PF_X:
                    image.code.append(span)
        image.defer(base, partial(self._relocate_library, file, base))

    def _relocate_library(self, file: File, base: int) -> None:
        image = self.image
        with objects.reading(file):
            for offset in file.packed_relocations():
                image.point(base + offset, base + int.from_bytes(image.read(base + offset, 8), "little"))
            for entry in file.dynamic_relocations():
                place, kind = base + entry.offset, relocations.name(file.architecture, entry.kind)
                symbol = file.dynamic_symbols[entry.symbol]
                if kind in ("R_X86_64_RELATIVE", "R_AARCH64_RELATIVE"):
                    image.point(place, base + entry.addend)
                elif (slot := kind.endswith(("GLOB_DAT", "JUMP_SLOT"))) or kind in relocations.POINTERS:
                    self._point(place, file, symbol, kind, 0 if slot and "X86" in kind else entry.addend)
                    if slot:
                        image.constant.append(range(place, place + 8))
                elif not kind.endswith("_NONE"):
                    size = symbol.size if kind.endswith("COPY") else 16 if kind.endswith("DESC") else 8
                    image.leave(place, size, f"an {kind} relocation, which is not modelled")


def load(path: Path) -> Image:
    """All of one file."""
    linker = Linker(Files([path]))
    for file in linker.files.files:
        linker.place(file)
    linker.image.complete()
    return linker.image
