"""The mutants: all that the operators give, a sample of them, and those that are written out by name."""

import difflib
import hashlib
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from taucheck.impl.index import File, index
from taucheck.mutation import operators
from taucheck.spec.errors import BadInput, quoted

NAMED = Path(__file__).with_name("named.toml")
ARGUMENTS = Path(__file__).with_name("equivalent.toml")
FOLDERS = ("portable", "simd", "src", "variants")

LAYERS = {
    # The first pattern that matches a file's path.
    "portable kernels": r"portable/",
    "SIMD kernels": r"simd/",
    "field": r"src/(field|matrices|halftrace|kernels|shape|template/(kernel|instance|pair|products))",
    "scalar": r"src/(scalar|multiword|tau)",
    "protocols and API": r"src/(api/|backend\.c|declassify|once|status|wipe)",
    "curve": r"src/",
    "variants": r"",
}
_ONE_FIELD = re.compile(rb"^#if POLYNOMIAL_IS\((\d+),.*?^#e", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Mutant:
    name: str
    kind: str
    file: str
    original: bytes
    start: int
    end: int
    replacement: bytes
    degree: int | None = None
    """Of the only field that the changed text is about, if there is one."""

    @property
    def text(self) -> bytes:
        return self.original[: self.start] + self.replacement + self.original[self.end :]

    @property
    def layer(self) -> str:
        return next(layer for layer, pattern in LAYERS.items() if re.match(pattern, self.file))

    @property
    def location(self) -> str:
        return f"impl/{self.file}:{len(self.original[: self.start + 1].splitlines())}"

    def diff(self) -> str:
        old, new = (text.decode(errors="replace").splitlines() for text in (self.original, self.text))
        names = f"a/impl/{self.file}", f"b/impl/{self.file}"
        return "\n".join(difflib.unified_diff(old, new, *names, n=2, lineterm=""))


def _in_file(parsed: File) -> Iterator[Mutant]:
    """A name depends on the definition that the mutant is in, and on nothing else in the file."""
    file, text = parsed.name, parsed.content
    regions = [(match.span(), int(match[1])) for match in _ONE_FIELD.finditer(text)]
    for edit in operators.edits(parsed):
        degree = next((m for (start, end), m in regions if start <= edit.start < end), None)
        parts = text[edit.span[0] : edit.start], text[edit.start : edit.end], text[edit.end : edit.span[1]]
        code = repr([part.split() for part in (*parts, edit.replacement)])
        name = f"{file}:{edit.owner}:{hashlib.sha256(code.encode()).hexdigest()[:8]}"
        yield Mutant(name, edit.kind, file, text, edit.start, edit.end, edit.replacement, degree)


def files(source: Path, patterns: Sequence[str] = ()) -> list[str]:
    """Of the library and the variants. A pattern is a file, a folder or a glob, with or without `impl/`."""
    paths = (path for folder in FOLDERS for path in (source / folder).rglob("*.[ch]") if path.is_file())
    every, kept = sorted(path.relative_to(source).as_posix() for path in paths), set()
    for pattern in patterns:
        glob = pattern.strip().lower().removeprefix("./").removeprefix("impl/").rstrip("/")
        if not (matches := {file for file in every if fnmatch(f"/{file}/".lower(), f"*/{glob}/*")}):
            raise BadInput(f"no file of {', '.join(FOLDERS)} matches {quoted(pattern)}")
        kept |= matches
    return sorted(kept) or every


def population(source: Path, of: Iterable[str]) -> list[Mutant]:
    """Of these files, but for generated ones."""
    found: dict[str, Mutant] = {}
    for file in map(index(source).files.__getitem__, of):
        if not file.content.startswith(b"/* Generated"):
            found |= {mutant.name: mutant for mutant in _in_file(file)}
    return list(found.values())


def shuffled(mutants: Iterable[Mutant], seed: int) -> list[Mutant]:
    """Each prefix is a uniform sample. An edit to one function leaves the order of the others' mutants."""
    return sorted(mutants, key=lambda mutant: hashlib.sha256(f"{seed} {mutant.name}".encode()).digest())


def _rows(path: Path, table: str) -> list[dict[str, Any]]:
    return list(tomllib.loads(path.read_text(encoding="utf-8")).get(table, ()))


def named(source: Path, table: str = "fault") -> tuple[list[Mutant], list[str]]:
    """Those that fit this copy of the C, and the names of those whose text it does not have just once."""
    fitting, stale = [], []
    for row in _rows(NAMED, table):
        path, old, new = source / row["file"], row["old"].encode(), row["new"].encode()
        text = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else b""
        if text.count(old) == 1:
            start = text.index(old)
            fitting.append(Mutant(row["name"], table, row["file"], text, start, start + len(old), new))
        else:
            stale.append(row["name"])
    return fitting, stale


def arguments() -> dict[str, str]:
    """Why a mutant is equivalent to the original, by its name."""
    return {name: " ".join(r["why"].split()) for r in _rows(ARGUMENTS, "argument") for name in r["mutants"]}


def called(source: Path, names: Sequence[str]) -> list[Mutant]:
    wanted = {name.strip().lower(): name for name in names}
    mentioned = (file for file in files(source) if any(key.startswith(f"{file.lower()}:") for key in wanted))
    candidates = *population(source, mentioned), *named(source)[0], *named(source, "control")[0]
    known = {mutant.name.lower(): mutant for mutant in candidates}
    for key in (key for key in wanted if key not in known):
        raise BadInput(f"there is no mutant {quoted(wanted[key])}; a name changes with its function")
    return [known[key] for key in wanted]
