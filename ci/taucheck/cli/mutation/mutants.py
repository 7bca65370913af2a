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

from taucheck.cli.mutation import operators
from taucheck.spec import parameters
from taucheck.spec.errors import BadInput, quoted

NAMED = Path(__file__).with_name("named.toml")
ARGUMENTS = Path(__file__).with_name("equivalent.toml")
FOLDERS = ("portable", "simd", "src", "variants")

LAYERS = {
    # The first pattern that matches a file's path.
    "portable kernels": r"portable/",
    "SIMD kernels": r"simd/",
    "field": r"src/(field|matrices|kernels|shape|template/(kernel|instance|pair|products))",
    "scalar": r"src/(scalar|multiword|tau)",
    "protocols and API": r"src/(api/|backend\.c|declassify|once|status|wipe)",
    "curve": r"src/",
    "variants": r"",
}
_ONE_FIELD = re.compile(
    rb"^#(?:ifdef BEC_WITH_GF|if M == )(\d+)\s.*?^#e|^#define BEC_\w+_(\d+) (?:[^\n]*\\\r?\n)*[^\n]*",
    re.MULTILINE | re.DOTALL,
)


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


def _in_file(file: str, text: bytes) -> Iterator[Mutant]:
    """A name depends on the definition that the mutant is in, and on nothing else in the file."""
    regions = [(match.span(), int(match[1] or match[2])) for match in _ONE_FIELD.finditer(text)]
    toy = {field.m for field in parameters.fields(toy=True)}
    for edit in operators.edits(text):
        degree = next((m for (start, end), m in regions if start <= edit.start < end), None)
        parts = text[edit.span[0] : edit.start], text[edit.start : edit.end], text[edit.end : edit.span[1]]
        code = repr([part.split() for part in (*parts, edit.replacement)])
        name = f"{file}:{edit.owner}:{hashlib.sha256(code.encode()).hexdigest()[:8]}"
        if degree not in toy:
            yield Mutant(name, edit.kind, file, text, edit.start, edit.end, edit.replacement, degree)


def population(source: Path) -> list[Mutant]:
    """Of the library and the variants, but for generated files and the constants of the toy fields."""
    found: dict[str, Mutant] = {}
    for path in sorted(path for folder in FOLDERS for path in (source / folder).rglob("*.[ch]")):
        if not (text := path.read_bytes()).startswith(b"/* Generated"):
            found |= {m.name: m for m in _in_file(path.relative_to(source).as_posix(), text)}
    return list(found.values())


def shuffled(mutants: Iterable[Mutant], seed: int) -> list[Mutant]:
    """Each prefix is a uniform sample. An edit to one function leaves the order of the others' mutants."""
    return sorted(mutants, key=lambda mutant: hashlib.sha256(f"{seed} {mutant.name}".encode()).digest())


def within(mutants: Sequence[Mutant], patterns: Sequence[str]) -> list[Mutant]:
    """A pattern is a file, a folder or a glob, with or without `impl/` before it."""
    files, kept = {mutant.file for mutant in mutants}, set()
    for pattern in patterns:
        glob = pattern.strip().lower().removeprefix("./").removeprefix("impl/").rstrip("/")
        matches = {file for file in files if fnmatch(f"/{file}/".lower(), f"*/{glob}/*")}
        if not matches:
            raise BadInput(
                f"no file with mutants matches {quoted(pattern)}; they are in {', '.join(FOLDERS)}"
            )
        kept |= matches
    return [mutant for mutant in mutants if mutant.file in kept or not patterns]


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


def chosen(source: Path, mutants: Sequence[Mutant], names: Sequence[str]) -> tuple[list[Mutant], list[str]]:
    """Those that are not left to chance, as `named` gives them: by default, the faults in the same files."""
    (faults, stale), files = named(source), {mutant.file for mutant in mutants}
    if not names:
        return [fault for fault in faults if fault.file in files], stale
    known = {mutant.name.lower(): mutant for mutant in (*mutants, *faults, *named(source, "control")[0])}
    for name in names:
        if name.strip().lower() not in known:
            raise BadInput(
                f"there is no mutant {quoted(name)}; a name changes with the function that it is in"
            )
    return list(dict.fromkeys(known[name.strip().lower()] for name in names)), []
