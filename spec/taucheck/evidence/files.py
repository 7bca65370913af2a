"""The evidence format, and its folder: one file for each run, written whole or not at all.

No file is ever changed, so runs need no lock, and one that is killed harms no other.
"""

import codecs
import contextlib
import dataclasses
import gzip
import json
import os
import uuid
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from taucheck.evidence.provenance import Provenance
from taucheck.evidence.record import About, Evidence, Outcome, verdict
from taucheck.runtime.digests import short_digest
from taucheck.runtime.progress import say
from taucheck.spec.errors import BadInput, Exit, quoted

FORMAT = "taucheck-evidence"
VERSION = 1
FOLDER = "evidence"
MAX_BYTES = 1 << 29
"""Of one run's JSON. A whole gate's is about 30 MB."""

_SUFFIX = ".json.gz"
Row = TypeVar("Row", Evidence, Provenance)


@dataclass(frozen=True, eq=False)
class Stored:
    file: Path
    provenance: Provenance
    records: Sequence[Evidence]


def document(records: Sequence[Evidence], status: Exit, provenance: Provenance | None) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "verdict": status.name.lower(),
        "exit": int(status),
        **({"run": dataclasses.asdict(provenance)} if provenance else {}),
        "evidence": [vars(record) for record in records],
    }


def _write(folder: Path, records: Sequence[Evidence], provenance: Provenance) -> None:
    """A run that reached every verdict also removes earlier runs of the same checks, unless they did more."""
    p, status = provenance, verdict(records)
    checks = short_digest(p.scope, p.timed, p.seed, p.impl, p.compiler, p.cpu, *filter(None, [p.parameters]))
    moment = "".join(filter(str.isdigit, p.date))
    path = folder / f"{checks}-{moment}-{uuid.uuid4().hex[:8]}{_SUFFIX}"
    folder.mkdir(parents=True, exist_ok=True)
    with (partial := path.with_suffix(".part")).open("wb") as stream:
        stream.write(gzip.compress(json.dumps(document(records, status, p)).encode(), compresslevel=3))
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(path)
    if not p.timed and all(p.source.values()) and all(r.outcome is not Outcome.UNKNOWN for r in records):
        skipped = _skipped(records)
        for earlier in (other for other in folder.glob(f"{checks}-*{_SUFFIX}") if other < path):
            with contextlib.suppress(BadInput, FileNotFoundError):
                if not skipped or skipped <= _skipped(read(earlier).records):
                    earlier.unlink()


def _skipped(records: Sequence[Evidence]) -> set[tuple[str, ...]]:
    return {(r.stage, r.subject, r.domain, r.target) for r in records if r.outcome is Outcome.NOT_RUN}


def keep(directory: Path, records: Sequence[Evidence], provenance: Provenance) -> None:
    """A folder that cannot be written costs the stored copy, and not the command's result."""
    folder = directory / FOLDER
    try:
        if records:
            _write(folder, records, provenance)
    except OSError as error:
        say(f"the evidence is not kept in {folder}: {error.strerror}")


def undated(provenance: Provenance) -> Provenance:
    """As `--json` writes it, so that the same checks give the same file."""
    return replace(provenance, command="", date="", functions={})


def _fits(value: object, kind: Any) -> bool:
    origin, inner = get_origin(kind), get_args(kind)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, inner[1]) for item in value.values())
    if origin is list:
        return isinstance(value, list) and all(_fits(item, inner[0]) for item in value)
    return isinstance(value, kind)


def rows(kind: type[Row], stored: Any) -> list[Row]:
    """Keys that a later release may add are passed over."""
    types: dict[str, Any] = {f.name: f.type for f in dataclasses.fields(kind)}
    found = []
    for row in stored:
        values = {key: row[key] for key in types.keys() & row.keys()}
        for key, value in values.items():
            if types[key] in (Outcome, About):
                values[key] = types[key](value)
            elif type(value) is not types[key] and not _fits(value, types[key]):
                raise ValueError(f"`{key}` is {quoted(json.dumps(value))}")
        found.append(kind(**values))
    return found


def _parsed(path: Path) -> Any:
    with path.open("rb") as raw:
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        content = bytearray(stream.read(1 << 12))
        if bytes(content).removeprefix(codecs.BOM_UTF8).lstrip(b"\xff\xfe\0 \t\r\n")[:1] not in (b"{", b""):
            return None
        while chunk := stream.read(1 << 24):
            content += chunk
            if len(content) > MAX_BYTES:
                raise BadInput(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB")
    return json.loads(content)


def read(path: Path) -> Stored:
    """A file of the folder, or one that `--json` wrote."""
    try:
        found = _parsed(path)
        if not isinstance(found, dict) or found.get("format") != FORMAT:
            raise BadInput(f"{path} is not an evidence file, such as `taucheck gate --json` writes")
        if found.get("version") != VERSION:
            version = quoted(str(found.get("version")))
            raise BadInput(f"{path} has version {version}, and this taucheck reads version {VERSION}")
        return Stored(path, rows(Provenance, [found.get("run", {})])[0], rows(Evidence, found["evidence"]))
    except (ValueError, EOFError, RecursionError, zlib.error, gzip.BadGzipFile) as error:
        raise BadInput(f"{path} is damaged: {str(error)[:200]}") from None
    except (TypeError, KeyError, AttributeError):
        raise BadInput(f"{path} is damaged: a record is missing or incomplete") from None


def load(directory: Path) -> list[Stored]:
    """A file that vanishes meanwhile was replaced by a newer one, which the next round finds."""
    found: dict[Path, Stored | None] = {}
    while paths := sorted(set((directory / FOLDER).glob(f"[!.]*{_SUFFIX}")) - found.keys()):
        for path in paths:
            try:
                found[path] = read(path)
            except FileNotFoundError:
                found[path] = None
    return list(filter(None, found.values()))
