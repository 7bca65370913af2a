"""Digests of values and of source folders, and the one rule for what a folder's sources are."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

SHORT = 12
"""Hex digits that are enough to name a folder or a file."""

_SUFFIXES = (".c", ".h", ".def", ".in", ".inc", ".inl", ".s", ".S", ".cmake", ".java", ".py", ".toml")
_NOT_SOURCE = ("examples", "taucheck", "__pycache__")


def digest(*parts: object) -> str:
    """Of bytes as they are, and of any other value's `repr`."""
    state = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        state.update(len(data).to_bytes(8, "little") + data)
    return state.hexdigest()


def short_digest(*parts: object) -> str:
    return digest(*parts)[:SHORT]


def source_files(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """In a fixed order, and through symbolic links, as a compiler goes. Build folders are left out."""
    above = _above | {folder.resolve()}
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir():
            is_build = (path / "CMakeCache.txt").exists()
            if path.name not in _NOT_SOURCE and not is_build and path.resolve() not in above:
                yield from source_files(path, above)
        elif path.suffix in _SUFFIXES or path.name == "CMakeLists.txt":
            python_test = folder.name == "tests" and path.suffix == ".py"  # an install has none
            if path.is_file() and not python_test:
                yield path


def file_digests(folder: Path) -> dict[str, str]:
    """Of each source file, by its name in the folder, and the same with either kind of line end."""
    found = {}
    for path in source_files(folder):
        with suppress(OSError):  # what cannot be read cannot have been compiled
            found[str(path.relative_to(folder))] = digest(path.read_bytes().replace(b"\r\n", b"\n"))
    return found


def source_digest(*folders: Path) -> str:
    """The same in a checkout, a copy and an install."""
    return digest(*map(file_digests, folders))
