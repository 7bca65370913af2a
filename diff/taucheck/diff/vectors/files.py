"""Finds vector files, and tells their formats apart by what they hold."""

import codecs
import io
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import TextIO

from taucheck.diff.vectors import acvp, cavp, exported, stanzas
from taucheck.diff.vectors.cases import FORMATS, Interest, Vector
from taucheck.diff.vectors.events import Reader, WrongShape
from taucheck.spec.errors import BadInput
from taucheck.spec.parameters import Domain
from taucheck.spec.registry import Registry

SUFFIXES = (".fax", ".json", ".rsp", ".txt")
_JSON = re.compile(r"\s*(\{|\[\s*[{\"])")
_CAVP = re.compile(r"(?im)^[ \t]*(\[[^\n]+\][ \t]*(#.*)?$|(count|d|msg|qx|qcavsx)[ \t]*=)")
_SAYS_NOTHING = re.compile(r"(\s|#[^\n]*+)*+")
_START = 1 << 16


class Format(Enum):
    EXPORTED = auto()
    ACVP = auto()
    CAVP = auto()
    STANZAS = auto()
    UNREADABLE = auto()
    COMPANION = auto()
    """It lies beside vectors and has none: a schema, or an ACVP registration."""


@dataclass(frozen=True)
class Source:
    """A file, which can be read again and again."""

    path: Path
    copy: Path
    """The same, but for a pipe."""
    format: Format = Format.COMPANION
    problem: str = ""
    """Why it cannot be read."""
    sets: list[acvp.VectorSet] = field(default_factory=list)
    results: "Source | None" = None
    """The expected results of an ACVP prompt."""

    @property
    def is_prompt(self) -> bool:
        return not self.results and any(s.has_questions and not s.has_answers for s in self.sets)

    @contextmanager
    def opened(self) -> Iterator[TextIO]:
        """The text is UTF-8, or else UTF-16 with a byte order mark."""
        with self.copy.open("rb") as stream:
            utf16 = stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            stream.seek(0)
            with io.TextIOWrapper(stream, "utf-16" if utf16 else "utf-8-sig", "replace") as file:
                yield file

    def vectors(self, interest: Interest) -> Iterator[Vector]:
        """Raises `BadInput` at the first case that is wrong."""
        if self.problem:
            raise BadInput(self.problem)
        with self.opened() as file:
            if self.results:
                with self.results.opened() as answers:
                    yield from acvp.vectors(self.path, file, interest, (self.results.path, answers))
            else:
                reader = {
                    Format.EXPORTED: exported,
                    Format.ACVP: acvp,
                    Format.CAVP: cavp,
                    Format.STANZAS: stanzas,
                }
                yield from reader[self.format].vectors(self.path, file, interest)

    def subject(self, registry: Registry) -> Domain | None:
        """The one curve or field of an exported file."""
        if self.format is Format.EXPORTED:
            with self.opened() as file, suppress(BadInput):
                return exported.subject(self.path, file, registry)
        return None

    def domains(self, registry: Registry) -> list[Domain]:
        """All that it is about, so that no more is built."""
        if self.format is Format.EXPORTED:
            return list(filter(None, [self.subject(registry)]))
        found: dict[Domain, bool] = {}
        with suppress(BadInput):
            for _ in self.vectors(Interest(registry, lambda domain: found.setdefault(domain, False))):
                pass
        return list(found)


def _identify_json(source: Source, file: TextIO) -> Source:
    reader = Reader(source.path, file)
    for key in () if reader.is_list else reader.keys("the file"):
        if key in ("format", "$id"):
            if (mark := str(reader.value())) == exported.FORMAT:
                return replace(source, format=Format.EXPORTED)
            if mark.startswith(exported.SCHEMA_ID):
                return source
        elif key == "vsId":
            break
        else:
            reader.skip()
    file.seek(0)
    sets = list(filter(acvp.is_acvp, acvp.read(Reader(source.path, file))))
    if not sets:
        raise _unknown(source)
    with_cases = [found for found in sets if found.has_cases]
    return replace(source, format=Format.ACVP, sets=with_cases) if with_cases else source


def _unknown(source: Source) -> BadInput:
    return BadInput(f"{source.path}:1: the format is none that taucheck reads: those are {FORMATS}")


def _identify(source: Source) -> Source:
    with source.opened() as file:
        start = file.read(_START)
        file.seek(0)
        try:
            if _JSON.match(start):
                return _identify_json(source, file)
            if stanzas.OPENING.search(start):
                return replace(source, format=Format.STANZAS)
            if _CAVP.search(start) or _SAYS_NOTHING.fullmatch(start):
                return replace(source, format=Format.CAVP)
            raise _unknown(source)
        except BadInput as error:
            problem = _unknown(source) if isinstance(error, WrongShape) else error
            return replace(source, format=Format.UNREADABLE, problem=str(problem))


def _pair(sources: list[Source]) -> Iterator[Source]:
    """Expected results join the prompt with the same vector sets, that of their own folder first."""
    results = [s for s in sources if s.sets and not any(found.has_questions for found in s.sets)]
    asking = [s for s in sources if s.sets and s not in results]
    joined: dict[Path, list[Source]] = {}
    for source in results:
        fitting = [s for s in asking if all(any(map(found.goes_with, s.sets)) for found in source.sets)]
        fitting = [s for s in fitting if s.path.parent == source.path.parent] or fitting
        prompts = [s for s in fitting if s.is_prompt]
        if len(prompts) == 1:
            joined.setdefault(prompts[0].path, []).append(replace(prompts[0], results=source))
        elif prompts or not fitting:
            cause = "fit several prompts; give one at a time" if prompts else "need their prompt; give both"
            joined[source.path] = [replace(source, problem=f"{source.path}: ACVP's expected results {cause}")]
    for source in sources:
        yield from joined.get(source.path, [] if source in results else [source])


def _is_wanted(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return path.suffix.lower() in SUFFIXES and path.stem.lower() != "readme" and not (hidden or path.is_dir())


def listed(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        path.stat()
        inside = sorted(p for p in path.rglob("*") if _is_wanted(p, path)) if path.is_dir() else [path]
        if not inside:
            raise BadInput(f"{path} holds no file that ends in {', '.join(SUFFIXES)}")
        yield from inside


def find(paths: Iterable[Path], stack: ExitStack) -> list[Source]:
    """Each file, and the vector files at any depth in each folder. The stack holds the copies of pipes."""
    sources = []
    for path in dict.fromkeys(listed(paths)):
        copy = path
        if not path.is_file():
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "pipe")
            with path.open("rb") as pipe, copy.open("wb") as file:
                shutil.copyfileobj(pipe, file)
        sources.append(_identify(Source(path, copy)))
    return [source for source in _pair(sources) if source.format is not Format.COMPANION]
