"""Constants and buffer sizes as the C has them, read by compiling it."""

import struct
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from taucheck.impl import toolchain
from taucheck.impl.build import Build
from taucheck.proofs.machine import elf
from taucheck.runtime import children
from taucheck.spec.errors import CouldNotCheck

SOURCES = ("src/backend.h", "variants/tau/recoding.c", "variants/multiply/naf.h")
CONSTANTS = ("BEC_INT_WORDS", "BEC_MAX_STEP_WORDS", "BEC_FRACTION_BITS", "BEC_NAF_MAX_WIDTH")
FUNCTIONS = ("BEC_TAU_DIGITS", "BEC_BASE_WIDTH", "BEC_BASE_DIGITS", "BEC_STEP_WORDS", "FULL_WORDS")
"""Macros of one argument."""
ARGUMENTS = range(-16, 768)


@dataclass(frozen=True)
class Sizes:
    constants: dict[str, int]
    tables: dict[str, tuple[int, ...]]
    arrays: dict[str, int]
    """The lengths of the arrays of digits, by `function.variable` or `structure.member`."""

    def __getitem__(self, name: str) -> int:
        return self.constants[name]

    def of(self, macro: str, argument: int) -> int:
        return self.tables[macro][ARGUMENTS.index(argument)]

    def steps(self, digits: str, m: int, parts: int) -> int:
        """The length of each part, for one of the macros that count digits."""
        return -(-self.of(digits, m) // parts)

    def array(self, name: str) -> int:
        if name not in self.arrays:
            raise CouldNotCheck(f"the C has no array of digits {name}, whose size the bounds need")
        return self.arrays[name]


def _compile(built: Build, text: str, target: Path) -> Path:
    (source := target.with_suffix(".c")).write_text(text, encoding="utf-8")
    flags = ["-std=c11", "-g", "-w", f"-I{built.source}", *built.header_flags]
    children.output(
        [toolchain.default_compiler(), *flags, "-c", source, "-o", target], "reading the C's constants"
    )
    return target


def _digit_arrays(entry: Any, owner: str = "") -> Iterator[tuple[str, int]]:
    def name(of: Any) -> str:
        return of.attributes["DW_AT_name"].value.decode() if "DW_AT_name" in of.attributes else ""

    for child in entry.iter_children():
        if child.tag in ("DW_TAG_subprogram", "DW_TAG_structure_type", "DW_TAG_lexical_block"):
            yield from _digit_arrays(child, name(child) or owner)
        elif child.tag in ("DW_TAG_variable", "DW_TAG_member") and "DW_AT_type" in child.attributes:
            array = child.get_DIE_from_attribute("DW_AT_type")
            is_array = array.tag == "DW_TAG_array_type"
            if is_array and name(array.get_DIE_from_attribute("DW_AT_type")) == "int16_t":
                extent = next(array.iter_children()).attributes
                count = extent.get("DW_AT_count")
                yield (
                    f"{owner}.{name(child)}",
                    count.value if count else extent["DW_AT_upper_bound"].value + 1,
                )


def read(built: Build) -> Sizes:
    values = [*CONSTANTS, *(f"{macro}({x})" for macro in FUNCTIONS for x in ARGUMENTS)]
    probe = "".join(f'#include "{file}"\n' for file in SOURCES)
    probe += f"const int64_t values[] = {{{', '.join(values)}}};\nbec_digits naf;\n"
    arrays: dict[str, int] = {}
    with tempfile.TemporaryDirectory() as folder:
        objects = [
            _compile(built, probe, Path(folder, "probe.o")),
            _compile(built, '#include "variants/tau/multiply.c"\n', Path(folder, "variants.o")),
        ]
        image = elf.load(objects[0])
        for path in objects:
            with path.open("rb") as stream:
                for unit in ELFFile(stream).get_dwarf_info().iter_CUs():
                    arrays |= _digit_arrays(unit.get_top_DIE())
    numbers = struct.unpack(f"<{len(values)}q", image.read(image.symbol("values").address, 8 * len(values)))
    starts = range(len(CONSTANTS), len(values), len(ARGUMENTS))
    tables = {macro: numbers[i : i + len(ARGUMENTS)] for macro, i in zip(FUNCTIONS, starts, strict=True)}
    return Sizes(dict(zip(CONSTANTS, numbers, strict=False)), tables, arrays)
