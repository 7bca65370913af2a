"""Where the C is."""

from pathlib import Path

from taucheck.spec import resources
from taucheck.spec.errors import BadInput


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
    raise BadInput(f"{impl} {problem}; a copy of the folder impl is needed")
