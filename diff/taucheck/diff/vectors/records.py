"""The syntax of NIST's CAVP response files: `[headings]`, `name = value` lines and `#` comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.protocol import MAX_LINE

MAX_ENTRIES = 16
_CLAUSE = re.compile(r"[A-Za-z]\.\d")  # [B.4.2 Key Pair Generation by Testing Candidates]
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
    heading: Heading
    line: int
    entries: dict[str, tuple[str, int]] = field(default_factory=dict)
    """The value and the line of each name, in lower case and in the file's order."""

    def error(self, message: str, line: int | None = None) -> BadInput:
        return BadInput(f"{self.path}:{line or self.line}: {message}")


def records(path: Path, file: TextIO) -> Iterator[Record]:
    """A case ends where one of its names comes again, so blank lines do not matter."""
    heading, record = None, None
    for number, raw in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
        if len(raw) > MAX_LINE:
            raise BadInput(f"{path}:{number}: the line is longer than {MAX_LINE} characters")
        text = raw.partition("#")[0].strip().strip("\ufeff\x1a")
        if not text:
            continue
        name, equals, value = (part.strip() for part in text.partition("="))
        is_heading = text.startswith("[") and text.endswith("]")
        if record and (is_heading or name.lower() in (*record.entries, *_COUNTERS)):
            yield record
            record = None
        if is_heading:
            curve, _, hash_name = (part.strip() for part in text[1:-1].partition(","))
            heading = heading if _CLAUSE.match(curve) else Heading(curve, hash_name, number)
        elif not equals or not name.isidentifier():
            raise BadInput(f"{path}:{number}: {quoted(text)} is neither `[curve]` nor `name = value`")
        elif heading is None:
            raise BadInput(f"{path}:{number}: a case comes before any heading such as [K-283]")
        elif name.lower() not in _COUNTERS:
            record = record or Record(path, heading, number)
            record.entries[name.lower()] = value, number
            if len(record.entries) > MAX_ENTRIES:
                raise record.error(f"the case has more than {MAX_ENTRIES} values")
    if record:
        yield record
