"""Where in the source an address comes from, if the file has DWARF."""

import os
from contextlib import suppress
from typing import Any

from taucheck.proofs.machine.image import Image


def source_line(image: Image, address: int) -> str:
    """`file:line`, or the empty string."""
    # Debugging information only labels a verdict, so a fault in it must not prevent one.
    with suppress(Exception):
        span, file = next(origin for origin in image.origins if address in origin[0])
        dwarf, offset = file.elf.get_dwarf_info(follow_links=False), address - span.start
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
            return f"{os.fsdecode(folder + b'/' + file.name if folder else file.name)}:{before.line}"
        before = None if row.end_sequence else row
    return ""
