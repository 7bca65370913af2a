"""What a worker tells the supervisor."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from taucheck.diff.counts import Counts
from taucheck.diff.findings import Finding
from taucheck.runtime.pool import Ended


@dataclass
class Progress:
    """Of one worker, or of all together."""

    shard: int = 0
    seconds: float = 0
    executions: int = 0
    judged: int = 0
    coverage: int = 0
    """Edges reached. Shards count separately, so code that they share counts for each."""
    entries: int = 0
    cpu_seconds: float = 0
    """Of the worker, in which Sage runs, and of the fuzz target and any other, while they fuzzed."""
    forms: dict[str, bool] = field(default_factory=dict)
    """At the end: whether each operation and variant ran, on each curve."""
    runs: Counter[tuple[str, str]] = field(default_factory=Counter)
    """At the end: how often each of them ran on each backend."""
    counts: dict[tuple[str, str], Counts] = field(default_factory=dict)
    """At the end: what became of the cases of each of them, on each target that is not a backend."""
    redundant: set[str] = field(default_factory=set)
    """At the end: corpus entries that reach nothing which shorter ones do not."""
    needed: set[str] = field(default_factory=set)


def total(parts: Iterable[Progress]) -> Progress:
    whole, by_shard = Progress(), defaultdict(list)
    for part in parts:
        by_shard[part.shard].append(part)
        whole.seconds = max(whole.seconds, part.seconds)
        whole.executions += part.executions
        whole.judged += part.judged
        whole.cpu_seconds += part.cpu_seconds
        whole.forms |= {head: ran or whole.forms.get(head, False) for head, ran in part.forms.items()}
        whole.runs += part.runs
        whole.counts |= {key: whole.counts.get(key, Counts()) + n for key, n in part.counts.items()}
        whole.redundant |= part.redundant
        whole.needed |= part.needed
    for alike in by_shard.values():  # they read each other's entries
        whole.coverage += max(part.coverage for part in alike)
        whole.entries += max(part.entries for part in alike)
    return whole


@dataclass(frozen=True)
class Found:
    """Sent when a finding is saved, and again when it has been shrunk."""

    finding: Finding
    path: Path


Message: TypeAlias = Progress | Found | Ended
