"""The syntax of NIST's CAVP response files: `[headings]`, `name = value` lines and `#` comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.protocol import MAX_LINE

MAX_ENTRIES = 32
_CLAUSE = re.compile(r"[A-Za-z]\.\d")  # [B.4.2 Key Pair Generation by Testing Candidates]
_PARAMETER_SET = re.compile(r"(?i)(e[a-e])\s*(?:-.*)?")  # [EB] declares one, and [EB - SHA224] uses it
_SELECTED = re.compile(r"(?i)curve selected\s*:(.*)")
_COUNTERS = ("n", "count")


@dataclass(frozen=True)
class Heading:
    curve: str
    hash: str
    line: int


@dataclass
class Record:
    """One case."""

    path: Path
    line: int
    entries: dict[str, tuple[str, int]] = field(default_factory=dict)
    """The value and the line of each name, in lower case and in the file's order."""

    def error(self, message: str, line: int | None = None) -> BadInput:
        return BadInput(f"{self.path}:{line or self.line}: {message}")

    def error_at(self, name: str, message: str) -> BadInput:
        return self.error(f"{message} (`{name}`)", self.entries[name][1])

    def text(self, name: str) -> str:
        if name not in self.entries:
            raise self.error(f"the case has no `{name}`")
        return self.entries[name][0]

    def add(self, name: str, value: str, line: int) -> None:
        self.entries[name] = value, line
        if len(self.entries) > MAX_ENTRIES:
            raise self.error(f"the case has more than {MAX_ENTRIES} values")


def lines(path: Path, file: TextIO) -> Iterator[tuple[int, str]]:
    """Numbered, and stripped."""
    for number, raw in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
        if len(raw) > MAX_LINE:
            raise BadInput(f"{path}:{number}: the line is longer than {MAX_LINE} characters")
        yield number, raw.strip().strip("\ufeff\x1a")


@dataclass
class _Headings:
    """A KAS file gives each parameter set its curve, among other settings, and later names only the set."""

    current: Heading | None = None
    parameter_set: str = ""
    declared: dict[str, Heading] = field(default_factory=dict)

    def read(self, text: str, line: int) -> None:
        if named := _PARAMETER_SET.fullmatch(text):
            self.parameter_set = named[1].upper()
            self.current = self.declared.get(self.parameter_set, Heading(text, "", line))
        elif selected := _SELECTED.fullmatch(text):
            self.current = self.declared[self.parameter_set] = Heading(selected[1].strip(), "", line)
        elif not self.parameter_set and not _CLAUSE.match(text):
            curve, _, hash_name = (part.strip() for part in text.partition(","))
            self.current = Heading(curve, hash_name, line)


def records(path: Path, file: TextIO) -> Iterator[tuple[Heading, Record]]:
    """A case ends where one of its names comes again, so blank lines do not matter."""
    headings, record = _Headings(), None
    for number, line in lines(path, file):
        if not (text := line.partition("#")[0].strip()):
            continue
        name, equals, value = (part.strip() for part in text.partition("="))
        is_heading = text.startswith("[") and (text.endswith("]") or ":" in text)  # CAVS leaves some open
        if record and headings.current and (is_heading or name.lower() in (*record.entries, *_COUNTERS)):
            yield headings.current, record
            record = None
        if is_heading:
            headings.read(text.strip("[]").strip(), number)
        elif not equals or not name.isidentifier():
            raise BadInput(f"{path}:{number}: {quoted(text)} is neither `[curve]` nor `name = value`")
        elif headings.current is None:
            raise BadInput(f"{path}:{number}: a case comes before any heading such as [K-283]")
        elif name.lower() not in _COUNTERS:
            record = record or Record(path, number)
            record.add(name.lower(), value, number)
    if record and headings.current:
        yield headings.current, record
