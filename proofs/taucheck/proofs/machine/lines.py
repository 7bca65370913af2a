"""Where in the source an address comes from, if the file has DWARF."""

import os
from contextlib import suppress
from typing import Any

from elftools.elf.elffile import ELFFile

from taucheck.proofs.machine.elf import BASE, Image


def source_line(image: Image, address: int) -> str:
    """`file:line`, or the empty string."""
    # Debugging information only labels a verdict, so a fault in it must not prevent one.
    with suppress(Exception), image.path.open("rb") as stream:
        dwarf = ELFFile(stream).get_dwarf_info(follow_links=False)
        if image.shared:
            offset = address - BASE
        else:  # each section of an object counts from 0, which is unambiguous only if there is one
            (text,) = filter(None, image.code)
            offset = address - text.start
        ranges = dwarf.get_aranges()
        for unit in [dwarf.get_CU_at(ranges.cu_offset_at_addr(offset))] if ranges else dwarf.iter_CUs():
            if found := _search(dwarf.line_program_for_CU(unit), offset):
                return found
    return ""


def _search(program: Any, offset: int) -> str:
    before = None
    for row in (entry.state for entry in program.get_entries() if entry.state):
        if before and before.address <= offset < row.address:
            first = int(program["version"] < 5)  # the index of the first file and folder
            file = program["file_entry"][before.file - first]
            folder = program["include_directory"][file.dir_index - first] if file.dir_index else b""
            return f"{os.fsdecode(folder + b'/' * bool(folder) + file.name)}:{before.line}"
        before = None if row.end_sequence else row
    return ""
