"""Holds the stages to their duty: nothing passes the gate because a stage overlooked it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from taucheck.diff.scope import is_outside
from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Settings
from taucheck.impl.index import index
from taucheck.spec.backends import FOREIGN_BACKENDS, cross_built
from taucheck.spec.catalogue import operations

STAGE = "evidence"
_METHOD = "the catalogue and the public header against the records"
_SHOWN = 10
HOLDS_NO_SECRET = re.compile(r"_vartime$|^bec_(curve_|status_message|field_size|scalar_size)")

Duty: TypeAlias = tuple[str, str]
"""A subject, and the curve or field that it must have evidence on."""


def _catalogued(settings: Settings, backend: str) -> Iterator[Duty]:
    for op in operations().values():
        for domain in settings.selection.curves if op.on == "curve" else settings.selection.fields:
            if op.applies(domain):
                yield op.name, domain.name
                yield from ((f"{op.name}/{choice}", domain.name) for choice in op.choices(domain, backend))


def _constant_time(settings: Settings, _: str) -> Iterator[Duty]:
    for function in (item.name for item in index(settings.impl).public):
        if not HOLDS_NO_SECRET.search(function):
            curves = settings.selection.curves  # a key in DER needs an OID
            yield from ((function, c.name) for c in curves if c.oid_octets or not function.endswith("_der"))


_DUTIES = {
    "diff": ("every operation and variant was compared with Sage", _catalogued),
    "fuzz": ("every operation and variant was fuzzed", _catalogued),
    "ct": ("every public function that may hold a secret was checked for constant time", _constant_time),
}


def unchecked(records: Sequence[Evidence], settings: Settings) -> Iterator[Evidence]:
    """The claims about Sage hold whatever the target, so they must not pass an outside one by themselves."""
    reached = {record.target for record in records if record.outcome is not Outcome.NOT_RUN}
    for name in settings.targets:
        if is_outside(name) and name not in reached:
            detail = "nothing was compared: it is missing, or gave no answer that counts"
            claim, method = "some answer was compared with Sage", "the targets against the records"
            yield Evidence(
                STAGE,
                name,
                claim,
                method,
                Outcome.UNKNOWN,
                target=name,
                detail=detail,
                about=About.BOOKKEEPING,
            )


def left_out(stage: str = STAGE) -> Iterator[Evidence]:
    """What a run on the default targets says of the backends that are not among them."""
    for name in FOREIGN_BACKENDS:
        detail = "this CPU cannot run it"
        if cross_built(name):
            detail += f"; --target {name} checks it under an emulator"
        claim, method = "was checked", "the targets against the backends"
        yield Evidence(stage, name, claim, method, Outcome.NOT_RUN, target=name, detail=detail)


def check(records: Sequence[Evidence], stages: Sequence[str], settings: Settings) -> list[Evidence]:
    """A stage that has failed on a backend, or could not check it, has already said so."""
    comparing = {"diff", "vectors", "fuzz"}.intersection(stages)
    found = list(unchecked([r for r in records if r.stage in comparing or not comparing], settings))
    for stage in (stage for stage in stages if stage in _DUTIES):
        claim, duties = _DUTIES[stage]
        for backend in settings.backends:
            own = [r for r in records if r.stage == stage and r.target in (backend, "")]
            outcomes = {record.outcome for record in own}
            if outcomes == {Outcome.NOT_RUN} or outcomes & {Outcome.FAILED, Outcome.UNKNOWN}:
                continue
            wanted = set(
                duties(replace(settings, selection=settings.selection.within_libbec(backend)), backend)
            )
            missing = sorted(wanted - {(r.subject, r.domain) for r in own if r.outcome.held})
            detail = "".join(
                f"no evidence for {subject} on {domain}\n" for subject, domain in missing[:_SHOWN]
            )
            outcome = Outcome.FAILED if missing else Outcome.PASSED
            if wanted:
                found.append(
                    Evidence(
                        STAGE,
                        stage,
                        claim,
                        _METHOD,
                        outcome,
                        "",
                        backend,
                        len(wanted),
                        detail=detail,
                        about=About.BOOKKEEPING,
                    )
                )
    return found
