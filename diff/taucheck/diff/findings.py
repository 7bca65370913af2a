"""A finding is one request that one target answered wrongly. Each is a small JSON file."""

import errno
import hashlib
import json
import os
import re
import shlex
import tempfile
from contextlib import suppress
from dataclasses import MISSING, asdict, dataclass, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from taucheck.runtime.cache import cache_directory
from taucheck.runtime.progress import say
from taucheck.spec import parameter_files
from taucheck.spec.errors import BadInput, printable
from taucheck.spec.protocol import MAX_LINE
from taucheck.spec.registry import BUILT_IN, Registry

FORMAT = "taucheck-finding"
VERSION = 1
MAX_BYTES = 32 * MAX_LINE

ACCEPTED = "answered an input that must be refused"
REJECTED = "refused an input that must be answered"
SHUTDOWN = "the target failed at shutdown"
_FIRST_KEYS = ("target", "request", "fault", "expected", "got", "log", "origin", "impl")
"""Always written. The others are written only where they say something."""


class InputClass(StrEnum):
    """The more telling come first."""

    TOO_WIDE = "too wide"
    BAD_ENCODING = "bad encoding"
    OFF_THE_CURVE = "off the curve"
    INFINITY = "infinity"
    OUTSIDE_THE_SUBGROUP = "outside the subgroup"
    OUT_OF_RANGE = "out of range"
    ZERO = "zero"
    NO_ROOT = "no root"
    HYBRID = "hybrid"
    COMPRESSED = "compressed"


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
    before: tuple[str, ...] = ()
    """The requests that the same process must be sent first, if the fault does not show alone."""
    intermittent: bool = False
    """It did not show again even then."""
    classes: tuple[str, ...] = ()
    """Of the input, for an outside target."""
    contract: str = ""
    """If this is only a difference of contract, the class of input that it is about."""
    parameters: str = ""
    """A parameter file with the curves of the requests, unless all are built in."""

    @property
    def cause(self) -> str:
        """What a difference of contract has in common with others, in whatever operation."""
        verb = "accepts" if self.fault == ACCEPTED else "refuses"
        return f'{verb} input of the class "{self.contract}"' if self.contract else ""

    @property
    def signature(self) -> str:
        """The same for every input that shows this kind of fault in this operation, curve and target."""
        kind = re.sub(r"\b[0-9a-fx]*\d[0-9a-fx]*\b", "#", self.fault.partition(":")[0])
        return _digest(self.target, *self.request.split()[:2], kind, *filter(None, [self.contract]))[:12]

    def describe(self) -> str:
        """The request and both answers."""
        rows = [("request", self.request), ("expected", self.expected), ("got", self.got)]
        if self.before:
            rows.append(("after", f"{len(self.before)} earlier request(s), which the saved finding has"))
        if self.intermittent:
            rows.append(("note", "it did not show again in a new process"))
        lines = [self.fault, *(f"{label:<9}{text}" for label, text in rows), self.log]
        return printable("\n".join(filter(None, lines)))


def make_folder(directory: Path) -> None:
    """Before the work, so that a mistyped name does not cost its findings. A full disk stops nothing."""
    try:
        (directory / "findings").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise


def save(finding: Finding, directory: Path, registry: Registry = BUILT_IN) -> Path:
    """Write it under `directory/findings`, whole or not at all, in place of any with its signature.

    If it cannot be written it is a finding all the same, and there may be no file at the path.
    """
    label = re.sub(r"[^\w.]+", "-", " ".join(finding.request.split()[:2]))[:100]
    names = {name for line in (*finding.before, finding.request) for name in line.split()[1:2]}
    if parameters := finding.parameters or parameter_files.dumps(
        filter(None, map(registry.get, sorted(names)))
    ):
        finding, label = replace(finding, parameters=parameters), f"{label}-{_digest(parameters)[:6]}"
    path = directory / "findings" / f"{label}-{finding.signature}.json"
    values = {name: value for name, value in asdict(finding).items() if value or name in _FIRST_KEYS}
    try:
        _write(path, {"format": FORMAT, "version": VERSION, "signature": finding.signature} | values)
    except OSError as error:
        say(f"could not save a finding in {path.parent}: {error.strerror}")
    with suppress(OSError):
        _receipt(finding).touch()
    return path


def _write(path: Path, record: dict[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        with (draft := Path(scratch, "draft")).open("w", encoding="utf-8") as file:
            file.write(json.dumps(record, indent=2) + "\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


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
    values: dict[str, Any] = {}
    for field in fields(Finding):
        value = record.get(field.name, field.default)
        value = values[field.name] = tuple(value) if isinstance(value, list) else value
        kind = str if field.default is MISSING else type(field.default)
        if not isinstance(value, kind) or (isinstance(value, tuple) and not all(map(_is_line, value))):
            wanted = {str: "text", bool: "true or false", tuple: "a list of lines"}[kind]
            raise BadInput(f"{path}: `{field.name}` is missing or is not {wanted}")
    return Finding(**values)


def _is_line(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and value.isprintable()


def replay_command(path: Path) -> str:
    """Empty if the finding could not be saved."""
    return f"taucheck replay {shlex.quote(str(path))}" if path.exists() else ""


def announcement(finding: Finding, path: Path) -> str:
    return f"found: {finding.fault}" + (f"; saved as {path}" if path.exists() else "")


def made_here(finding: Finding) -> bool:
    """Whether this user has run its target and its copy of the C before.

    Both are programs, and a finding may come from a stranger.
    """
    return _receipt(finding).exists()


def _receipt(finding: Finding) -> Path:
    return cache_directory("targets") / _digest(finding.target, finding.impl)


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
