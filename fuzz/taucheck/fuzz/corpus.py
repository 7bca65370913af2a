"""A corpus is a text file of request lines, so an entry means the same whatever the catalogue gains.

libFuzzer wants a file for each entry. Those are in `live/` during a campaign, and are folded into the text
file when it ends, or, if it was killed, when the next one starts.
"""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from taucheck.spec.errors import BadInput
from taucheck.spec.protocol import Request
from taucheck.spec.registry import BUILT_IN, Registry

VERSION = 1
_MAGIC = "# taucheck corpus, version "
MAX_BYTES = 1 << 28


def read(path: Path) -> list[str]:
    """The entries as they are written. A missing file has none."""
    if not path.exists():
        return []
    if path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{path} is longer than {MAX_BYTES} bytes")
    first, *lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines() or [""]
    if not first.startswith(_MAGIC):
        raise BadInput(f"{path} is not a corpus: its first line must be `{_MAGIC}{VERSION}`")
    if first.removeprefix(_MAGIC).strip() != str(VERSION):
        raise BadInput(f"{path} is not in version {VERSION} of the format, which is what this taucheck reads")
    return [line for line in map(str.strip, lines) if line and not line.startswith("#")]


def canonical(line: str, registry: Registry = BUILT_IN) -> str | None:
    """None for a line that this release cannot read, such as one for a later release's operation."""
    try:
        request = Request.parse(line, registry)
    except BadInput:
        return None
    domain = request.domain.field if request.op.on == "field" else request.domain
    return str(Request(request.op, domain, request.args, request.choice))


def seeds() -> list[str]:
    """The corpus that ships with taucheck."""
    return [str(Request.parse(line)) for line in read(Path(__file__).with_name("seeds.txt"))]


def head(line: str) -> str:
    return " ".join(line.split(maxsplit=2)[:2])


def name(line: str) -> str:
    """What libFuzzer calls the entry."""
    return hashlib.sha1(line.encode(), usedforsecurity=False).hexdigest()


def unpack(lines: Iterable[str], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for line in lines:
        (folder / name(line)).write_text(line)
    return folder


def entries(folder: Path, wanted: Callable[[str], bool] = lambda _: True) -> Iterator[str]:
    """What libFuzzer wrote there under a wanted name. A file that was cut short does not match its name."""
    for path in (path for path in folder.glob("*") if wanted(path.name)):
        with contextlib.suppress(FileNotFoundError):  # a campaign has just folded it
            if name(line := path.read_text(errors="replace")) == path.name:
                yield line


class Store:
    """The corpus of the campaigns in one directory."""

    def __init__(self, directory: Path) -> None:
        self.folder = directory / "corpus"
        self.file = self.folder / "requests.txt"
        self.live = self.folder / "live"

    def lines(self) -> list[str]:
        """Canonical where they can be read, and otherwise as they are."""
        found = [*read(self.file), *(line for shard in self.live.glob("*") for line in entries(shard))]
        return sorted({canonical(line) or line for line in found})

    def fold(self, redundant: Iterable[str] = ()) -> list[str]:
        """Move `live/` into the text file, which is replaced whole or not at all."""
        lines = sorted(set(self.lines()) - set(map(canonical, redundant)))
        draft = self.file.with_suffix(".draft")
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in (f"{_MAGIC}{VERSION}", *lines))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.file)
        shutil.rmtree(self.live, ignore_errors=True)
        return lines
