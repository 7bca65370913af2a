"""Finds the C functions that are formulas, and what their parameters are for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from taucheck.impl.build import Build

TEMPLATE = "src/formulas.h"
GROUP_LAW = "src/affine.c"
_BARE = ("variants/coordinates/formulas/*.c", "variants/multiply/halving_step.c")

_FUNCTION = re.compile(r"^void (\w+)\(([^;{}]*)\) \{", re.MULTILINE)
_FORMULA = re.compile(r"^FORMULA\((\w+),([^;{}]*)\) \{", re.MULTILINE)
_PARAMETER = re.compile(r"\s*(const )?(\w+) \*?(\w+)(?:\[\d\])?\s*")
_GROUP_LAW = re.compile(r"bec_affine_(neg|add|double|frobenius|halve)")


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    written: bool


@dataclass(frozen=True)
class Function:
    name: str
    key: str
    """Its claim's name."""
    file: str
    line: int
    context: str
    """What it takes first, as a C expression in the curve C."""
    parameters: tuple[Parameter, ...] | None
    """The others. None if they cannot be read from the source."""

    @property
    def symbols(self) -> tuple[str, ...]:
        """What the tracer calls it. It instantiates the template twice."""
        return (self.name, f"lanes_{self.name}") if self.file == TEMPLATE else (self.name,)


def _function(file: str, match: re.Match[str]) -> Function:
    name, context, texts = match[1], "C->field", match[2].split(",")
    if file != TEMPLATE:
        context = "C" if "bec_curve" in texts.pop(0) else context
    found = [_PARAMETER.fullmatch(text) for text in texts]
    parameters = tuple(Parameter(m[2], m[3], not m[1]) for m in found if m) if all(found) else None
    return Function(
        name,
        claim_name(file, name),
        file,
        match.string.count("\n", 0, match.start()) + 1,
        context,
        parameters,
    )


def claim_name(file: str, name: str) -> str:
    if file in (TEMPLATE, GROUP_LAW):
        return f"product.{name.removeprefix('bec_')}"
    module = Path(file).stem
    return module + "." + re.sub(rf"^bec_(formula_{module}|halving(_step)?)_|_(lazy|ab_ac|ab_cd)$", "", name)


def _exported(build: Build, file: str) -> Iterator[str]:
    with (build.directory / "CMakeFiles" / "bec_variants.dir" / f"{file}.o").open("rb") as stream:
        for symbol in ELFFile(stream).get_section_by_name(".symtab").iter_symbols():
            info = symbol["st_info"]
            if (
                info["type"] == "STT_FUNC"
                and info["bind"] != "STB_LOCAL"
                and symbol["st_shndx"] != "SHN_UNDEF"
            ):
                yield symbol.name


def functions(build: Build) -> list[Function]:
    """Those of the product's template, its affine group law, and all that a file of bare formulas exports."""

    def defined(file: str, pattern: re.Pattern[str]) -> dict[str, Function]:
        text = (build.source / file).read_text(encoding="utf-8", errors="replace")
        return {match[1]: _function(file, match) for match in pattern.finditer(text)}

    found = list(defined(TEMPLATE, _FORMULA).values())
    found += [f for name, f in defined(GROUP_LAW, _FUNCTION).items() if _GROUP_LAW.fullmatch(name)]
    for path in sorted(path for pattern in _BARE for path in build.source.glob(pattern)):
        file = path.relative_to(build.source).as_posix()
        known = defined(file, _FUNCTION)
        found += [
            known.get(n) or Function(n, claim_name(file, n), file, 1, "", None)
            for n in _exported(build, file)
        ]
    return found
