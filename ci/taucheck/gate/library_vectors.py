"""The stage `vectors` of the gate for someone else's library."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from taucheck.diff import findings
from taucheck.diff.campaign import failed
from taucheck.diff.findings import Finding
from taucheck.diff.known import Difference
from taucheck.diff.targets import Target
from taucheck.diff.vectors import export, run
from taucheck.diff.vectors.exported import IsSchema
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Settings
from taucheck.gate import provenance
from taucheck.runtime.cache import cache_directory, exclusive
from taucheck.runtime.digests import short_digest
from taucheck.spec.errors import Exit
from taucheck.spec.parameters import Domain

STAGE = "vectors"
_RECORD = Evidence(STAGE, "", "each case gives the result in the file", "test vectors", Outcome.PASSED)


def _exported(domain: Domain, seed: int) -> list[Path]:
    """They are kept until the model or the generators change."""
    makers = provenance.source(None) | {"c": ""}
    with exclusive(cache_directory("vectors", short_digest(makers, domain, seed))) as folder:
        if not (folder / "complete").exists():
            export.write(folder, seed, domain)
            (folder / "complete").touch()
        return sorted(folder.glob("*_*.json"))


def _file(
    path: Path, name: str, target: Target, settings: Settings, known: Mapping[str, Sequence[Difference]]
) -> Iterator[Evidence]:
    found: dict[str, Finding] = {}
    domains: set[Domain] = {*settings.selection.curves, *settings.selection.fields}

    def report(_tally: object, _vector: object, finding: Finding) -> None:
        found.setdefault(finding.signature, replace(finding, origin=STAGE))

    [tally] = run.run(path, [target], domains, known, report)
    record = replace(_RECORD, subject=name, target=target.name, count=tally.passed)
    for finding in found.values():
        subject, domain = finding.request.split()[:2]
        saved = findings.save(finding, settings.directory, settings.registry)
        yield failed(replace(record, subject=subject, domain=domain, count=1), finding, saved)
    if tally.status is Exit.HELD:
        yield record
    elif not found and tally.passed:
        yield replace(record, outcome=Outcome.UNKNOWN, detail=str(tally))
    elif not found:
        yield replace(record, outcome=Outcome.NOT_RUN, detail="no case ran")


def check(
    target: Target,
    settings: Settings,
    known: Mapping[str, Sequence[Difference]],
    given: Sequence[Path],
    seconds: float | None,
) -> Iterator[Evidence]:
    """The `given` files and then the exported ones. No file is begun once the target has had its time."""
    domains: list[Domain] = [*settings.selection.fields, *settings.selection.curves]
    exported = ((path, path.name) for domain in domains for path in _exported(domain, settings.seed))
    spent = 0.0
    for path, name in chain(((path, str(path)) for path in given), exported):
        if seconds and spent > seconds:
            detail = "not reached in time"
            yield replace(
                _RECORD,
                subject=f"{name} and the rest",
                target=target.name,
                outcome=Outcome.NOT_RUN,
                detail=detail,
            )
            return
        start = time.monotonic()
        with suppress(IsSchema):
            yield from _file(path, name, target, settings, known)
        spent += time.monotonic() - start
