"""What differs between two folders of evidence: the functions whose code changed, and the claims."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from taucheck.bench.measurements import BENCH, CHAIN
from taucheck.evidence import files
from taucheck.evidence.provenance import PARTS, Provenance
from taucheck.evidence.record import About, Evidence
from taucheck.evidence.standing import standing
from taucheck.spec.errors import BadInput


class Code(NamedTuple):
    how: str
    """`changed`, `added` or `removed`."""
    file: str
    name: str
    """Empty for what the file has outside its functions."""


class Claim(NamedTuple):
    record: Evidence
    """The first of those that differ only in their curves and targets."""
    where: str


@dataclass(frozen=True)
class _Side:
    """A folder as it stood after its newest run, whatever the source is today."""

    run: Provenance
    held: dict[tuple[str, ...], Evidence]

    @classmethod
    def of(cls, runs: Sequence[files.Stored]) -> "_Side":
        newest = max((stored.provenance for stored in runs), key=lambda run: run.date)
        facts = standing(runs, {part: newest.source.get(part, "") for part in PARTS})
        found: dict[tuple[str, ...], list[Evidence]] = defaultdict(list)
        for r in (fact.record for fact in facts if not fact.stale):
            if r.about is not About.BOOKKEEPING and r.stage not in (BENCH, CHAIN):
                found[r.stage, r.subject, r.claim, r.domain, r.target].append(r)
        return cls(newest, {key: own[0] for key, own in found.items() if all(r.outcome.held for r in own)})


def _claims(records: Iterable[Evidence]) -> list[Claim]:
    alike: dict[tuple[str, ...], list[Evidence]] = defaultdict(list)
    for r in records:
        alike[r.stage, r.subject, r.claim].append(r)
    return [
        Claim(
            own[0],
            ", ".join(filter(None, dict.fromkeys([*(r.domain for r in own), *(r.target for r in own)]))),
        )
        for _, own in sorted(alike.items())
    ]


@dataclass(frozen=True)
class Changes:
    before: Provenance
    after: Provenance
    code: list[Code] | None
    """None if the C differs, and a side does not have the digests of its functions."""
    lost: list[Claim]
    gained: list[Claim]

    @classmethod
    def between(cls, earlier: Path, runs: Sequence[files.Stored]) -> "Changes":
        if not (old_runs := files.load(earlier)):
            raise BadInput(f"{earlier} has no evidence; --since takes a folder that was given as --dir")
        if not runs:
            raise BadInput("there is no evidence to compare with that of --since; run `taucheck gate` first")
        old, new = _Side.of(old_runs), _Side.of(runs)
        before, after, code = old.run.functions, new.run.functions, None
        if before and after:
            differing = (key for key in sorted({*before, *after}) if before.get(key) != after.get(key))
            code = [
                Code(
                    "added" if key not in before else "changed" if key in after else "removed",
                    *key.partition(":")[::2],
                )
                for key in differing
            ]
        elif (digest := old.run.source.get("c")) and digest == new.run.source.get("c"):
            code = []
        lost = _claims(record for key, record in old.held.items() if key not in new.held)
        gained = _claims(record for key, record in new.held.items() if key not in old.held)
        return cls(old.run, new.run, code, lost, gained)
