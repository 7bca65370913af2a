"""A digest of each function of the C, so that two runs can tell which of them differ."""

import json
from contextlib import suppress
from pathlib import Path

from taucheck.impl.source import source_directory
from taucheck.runtime.cache import cache_directory
from taucheck.runtime.digests import short_digest, source_digest

_FOLDERS = ("include/", "src/", "portable/", "simd/", "variants/")


def _computed(impl: Path | None) -> dict[str, str]:
    from taucheck.impl.index import index

    parts: dict[str, list[bytes]] = {}
    for file in (file for name, file in index(impl).files.items() if name.startswith(_FOLDERS)):
        text = bytearray(file.content)
        for start, end in file.layers.comments:
            text[start:end] = b" " * (end - start)
        rest = text.copy()
        for item in file.functions:
            parts.setdefault(f"{file.name}:{item.name}", []).extend(
                bytes(text[item.start : item.end]).split()
            )
            rest[item.start : item.end] = b" " * (item.end - item.start)
        parts[f"{file.name}:"] = bytes(rest).split()
    return {key: short_digest(words) for key, words in parts.items()}


def fingerprints(impl: Path | None) -> dict[str, str]:
    """By `FILE:NAME`, and `FILE:` for a file's macros, types and data. Comments and layout do not count."""
    key = short_digest(source_digest(source_directory(impl)), Path(__file__).read_bytes())
    entry = cache_directory("fingerprints") / f"{key}.json"
    with suppress(OSError, ValueError, TypeError):
        check, kept = json.loads(entry.read_bytes())
        if check == short_digest(kept):
            return dict(kept)
    found = _computed(impl)
    with suppress(OSError):
        entry.write_text(json.dumps([short_digest(found), found]), encoding="utf-8")
    return found
