"""The stage `vectors` of the gate for someone else's library."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from taucheck.diff import findings
from taucheck.diff.campaign import failed
from taucheck.diff.findings import Finding
from taucheck.diff.known import Difference
from taucheck.diff.targets import Target
from taucheck.diff.vectors import export
from taucheck.diff.vectors.files import Format, Source
from taucheck.diff.vectors.run import Tally
from taucheck.diff.vectors.stage import STAGE, interest_in
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Settings
from taucheck.gate import provenance
from taucheck.runtime.cache import cache_directory, exclusive
from taucheck.runtime.digests import short_digest
from taucheck.spec.parameters import Domain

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
    source: Source, name: str, target: Target, settings: Settings, known: Mapping[str, Sequence[Difference]]
) -> Iterator[Evidence]:
    found: dict[str, Finding] = {}
    tally = Tally(target, known.get(target.name, ()), settings.selection.curves)
    for vector in source.vectors(interest_in(settings.selection)):
        if finding := tally.run(vector):
            found.setdefault(finding.signature, replace(finding, origin=STAGE))
    record = replace(_RECORD, subject=name, target=target.name, count=tally.passed)
    for finding in found.values():
        subject, domain = finding.request.split()[:2]
        saved = findings.save(finding, settings.directory, settings.registry)
        yield failed(replace(record, subject=subject, domain=domain, count=1), finding, saved)
    if tally.outcome is Outcome.PASSED:
        yield record
    elif tally.outcome is Outcome.UNKNOWN:
        yield replace(record, outcome=Outcome.UNKNOWN, detail="\n".join([str(tally), *tally.doubts()]))
    elif not found:
        yield replace(record, outcome=Outcome.NOT_RUN, detail="no case ran")


def check(
    target: Target,
    settings: Settings,
    known: Mapping[str, Sequence[Difference]],
    given: Sequence[Source],
    seconds: float | None,
) -> Iterator[Evidence]:
    """The `given` files and then the exported ones. No file is begun once the target has had its time."""
    domains: list[Domain] = [*settings.selection.fields, *settings.selection.curves]
    exported = (
        (Source(path, path, Format.EXPORTED), path.name)
        for domain in domains
        for path in _exported(domain, settings.seed)
    )
    spent = 0.0
    for source, name in chain(((source, str(source.path)) for source in given), exported):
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
        yield from _file(source, name, target, settings, known)
        spent += time.monotonic() - start
