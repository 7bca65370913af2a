"""Remembers what was proved, so that unchanged code is not proved twice.

The key is a hash of all that a proof depends on. Only successes are kept, and an entry that cannot be read
counts as absent.
"""

import dataclasses
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from taucheck.evidence import files
from taucheck.evidence.record import Evidence
from taucheck.evidence.stage import Settings
from taucheck.runtime.cache import cache_directory
from taucheck.runtime.digests import digest, source_digest
from taucheck.spec import polynomials

FORMAT = 1
TOOLS = ("z3-solver", "capstone", "iced-x86", "pyelftools")


@cache
def _prover() -> str:
    """The source of every prover, and the versions of the tools that they rest on."""
    arithmetic = Path(polynomials.__file__).read_bytes()
    return digest(source_digest(Path(__file__).parent), arithmetic, *map(metadata.version, TOOLS))


def cached(
    settings: Settings, inputs: Iterable[bytes | str], prove: Callable[[], Iterable[Evidence]]
) -> list[Evidence]:
    """What `prove()` gives, or gave before for the same `inputs`.

    `inputs` holds the code, its constant data, the claim, and whatever else outside this package the proof
    reads. A run that exports its obligations proves them again.
    """
    if not settings.cache:
        return list(prove())
    entry = cache_directory("proofs") / f"{digest(FORMAT, _prover(), *inputs)}.json"
    if settings.smtlib is None and (records := _read(entry)):
        return records
    records = list(prove())
    if records and all(record.outcome.held for record in records):
        _write(entry, records)
    return records


def _read(entry: Path) -> list[Evidence]:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        stored = json.loads(entry.read_bytes())
        if stored["format"] == FORMAT and stored["key"] == entry.stem:
            return files.rows(Evidence, stored["evidence"])
    return []


def _write(entry: Path, records: list[Evidence]) -> None:
    stored = {"format": FORMAT, "key": entry.stem, "evidence": [dataclasses.asdict(r) for r in records]}
    partial = entry.with_suffix(f".{os.getpid()}.part")
    with suppress(OSError):  # a full disk costs time on the next run, and takes nothing from this proof
        partial.write_text(json.dumps(stored), encoding="utf-8")
        partial.replace(entry)
