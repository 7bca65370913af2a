"""Finds vector files, and tells their formats apart by what they hold."""

import codecs
import contextlib
import io
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from taucheck.diff.vectors import cavp, exported
from taucheck.diff.vectors.cases import Vector
from taucheck.spec.errors import BadInput
from taucheck.spec.parameters import Domain

SUFFIXES = (".json", ".rsp", ".txt")
_JSON = re.compile(r"\s*(\{|\[\s*[{\"])")
_START = 4096


def find(paths: Iterable[Path]) -> list[Path]:
    """Each file, and the vector files at any depth in each folder."""
    found: list[Path] = []
    for path in paths:
        path.stat()
        inside = sorted(p for p in path.rglob("*") if _is_wanted(p, path)) if path.is_dir() else [path]
        if not inside:
            raise BadInput(f"{path} holds no file that ends in {', '.join(SUFFIXES)}")
        found += inside
    return list(dict.fromkeys(found))


def _is_wanted(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return path.suffix.lower() in SUFFIXES and path.stem.lower() != "readme" and not (hidden or path.is_dir())


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[TextIO, bool]]:
    """The text, which is UTF-8 or else UTF-16 with a byte order mark, and whether it is JSON."""
    with contextlib.ExitStack() as stack:
        stream: BinaryIO = stack.enter_context(path.open("rb"))
        if not stream.seekable():  # a pipe
            shutil.copyfileobj(stream, stream := stack.enter_context(tempfile.TemporaryFile()))
            stream.seek(0)
        utf16 = stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        stream.seek(0)
        file = stack.enter_context(io.TextIOWrapper(stream, "utf-16" if utf16 else "utf-8-sig", "replace"))
        is_json = bool(_JSON.match(file.read(_START))) or path.suffix.lower() == ".json"
        file.seek(0)
        yield file, is_json


def vectors(path: Path) -> Iterator[Vector]:
    with _opened(path) as (file, is_json):
        yield from (exported if is_json else cavp).vectors(path, file)


def domains(paths: Iterable[Path]) -> set[Domain] | None:
    """All that the files are about, so that no more is built; None if a file may be about any curve."""
    found = set()
    for path in paths:
        if not path.is_file():
            return None
        with _opened(path) as (file, is_json), contextlib.suppress(BadInput, exported.IsSchema):
            if not is_json:
                return None
            found.add(exported.Outline.read(path, file).domain())
    return found
