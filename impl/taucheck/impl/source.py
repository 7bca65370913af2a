"""Where the C is, and where in it a function is defined."""

import re
from functools import cache
from pathlib import Path

from taucheck.spec import resources
from taucheck.spec.errors import BadInput

_DEFINITION = re.compile(
    r"^(?:FORMULA\((\w+),|\w[^;=(\n]*?\b(?:KERNEL\((\w+)\)|(FE\(\w+\))|(\w+))\([^;{}]*\) ?\{)", re.MULTILINE
)


def _is_library(directory: Path) -> bool:
    return (directory / "CMakeLists.txt").is_file() and (directory / "include" / "bec.h").is_file()


def source_directory(impl: Path | None = None) -> Path:
    """The folder with libbec's CMakeLists.txt: the user's copy (or the checkout that holds it), else ours."""
    if impl is None:
        return resources.path("impl")
    for candidate in (impl, impl / "impl"):
        if _is_library(candidate):
            return candidate.resolve()
    problem = "has no CMakeLists.txt and include/bec.h" if impl.is_dir() else "is not a folder"
    raise BadInput(f"{impl} {problem}; --impl takes a copy of the folder impl")


@cache
def definitions(path: Path) -> list[tuple[str, int, int]]:
    """Each function of a file: its name, and the first and last line of its heading."""
    text = path.read_text(encoding="utf-8", errors="replace")

    def line(offset: int) -> int:
        return text.count("\n", 0, offset) + 1

    return [
        (match[match.lastindex or 0], line(match.start()), line(text.find("{", match.start())))
        for match in _DEFINITION.finditer(text)
    ]


@cache
def _definitions(source: Path) -> dict[str, str]:
    places: dict[str, str] = {}
    # The kernels come first, since static functions elsewhere have their short names.
    for path in sorted(source.glob("*/**/*.[ch]"), key=lambda p: (p.name != "kernel_functions.h", p)):
        for name, line, _ in definitions(path):
            places.setdefault(name, f"impl/{path.relative_to(source)}:{line}")
    return places


def locate(function: str, impl: Path | None = None) -> str:
    """`impl/FILE:LINE` of a C function's definition, or the empty string if there is none."""
    return _definitions(source_directory(impl)).get(function, "")
