"""A finding is one request that one target answered wrongly. Each is a small JSON file."""

import hashlib
import json
import os
import re
import shlex
import tempfile
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from taucheck.runtime.cache import cache_directory
from taucheck.spec.errors import BadInput, printable
from taucheck.spec.protocol import MAX_LINE

FORMAT = "taucheck-finding"
VERSION = 1
MAX_BYTES = 4 * MAX_LINE


@dataclass(frozen=True)
class Finding:
    target: str
    request: str
    """The request line."""
    fault: str
    """What is wrong. Particulars follow a colon, and are not part of the signature."""
    expected: str
    """The specification's reply."""
    got: str
    """The target's reply, or what it did instead."""
    log: str = ""
    """The end of the target's standard error, or a sanitizer's report."""
    origin: str = "diff"
    """The command that found it."""
    impl: str = ""
    """The copy of the C library, if it was not the one that ships."""

    @property
    def signature(self) -> str:
        """The same for every input that shows this kind of fault in this operation, curve and target."""
        kind = re.sub(r"\b[0-9a-fx]*\d[0-9a-fx]*\b", "#", self.fault.partition(":")[0])
        return _digest(self.target, *self.request.split()[:2], kind)[:12]

    def describe(self) -> str:
        """The request and both answers."""
        rows = [("request", self.request), ("expected", self.expected), ("got", self.got)]
        lines = [self.fault, *(f"{label:<9}{text}" for label, text in rows)]
        return printable("\n".join(lines + [self.log] * bool(self.log)))


def save(finding: Finding, directory: Path) -> Path:
    """Write it under `directory/findings`, whole or not at all, in place of any with its signature."""
    folder = directory / "findings"
    folder.mkdir(parents=True, exist_ok=True)
    label = re.sub(r"[^\w.]+", "-", " ".join(finding.request.split()[:2]))[:100]
    path = folder / f"{label}-{finding.signature}.json"
    record = {"format": FORMAT, "version": VERSION, "signature": finding.signature} | asdict(finding)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        with (draft := Path(scratch, "draft")).open("w", encoding="utf-8") as file:
            file.write(json.dumps(record, indent=2) + "\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    _receipt(finding).touch()
    return path


def load(path: Path) -> Finding:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        record = json.loads(data) if len(data) <= MAX_BYTES else None
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise BadInput(f"{path} is not a finding that taucheck saved")
    if record.get("version") != VERSION:
        raise BadInput(f"{path} is not in version {VERSION} of the format, which is what this taucheck reads")
    values = {field.name: record.get(field.name, field.default) for field in fields(Finding)}
    for name, value in values.items():
        if not isinstance(value, str):
            raise BadInput(f"{path}: `{name}` is missing or is not text")
    return Finding(**values)


def replay_command(path: Path) -> str:
    return f"taucheck replay {shlex.quote(str(path))}"


def made_here(finding: Finding) -> bool:
    """Whether this user has run its target and its copy of the C before.

    Both are programs, and a finding may come from a stranger.
    """
    return _receipt(finding).exists()


def _receipt(finding: Finding) -> Path:
    return cache_directory("targets") / _digest(finding.target, finding.impl)


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
