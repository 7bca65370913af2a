"""`vectors run`: files of vectors on several targets, with the evidence kept."""

import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from taucheck.diff import launch
from taucheck.diff.scope import is_outside
from taucheck.diff.targets import Target
from taucheck.diff.vectors import files, stage
from taucheck.diff.vectors.cases import Interest
from taucheck.diff.vectors.files import Source
from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.gate import completeness, provenance
from taucheck.runtime.digests import short_digest
from taucheck.spec.errors import BadInput, CouldNotCheck, Exit, printable

_STATUSES = {Outcome.PASSED: Exit.HELD, Outcome.FAILED: Exit.FINDING}


def _show(text: str) -> None:
    print(printable(text), flush=True)


def _needed(settings: Settings, sources: Sequence[Source], interest: Interest) -> Selection:
    """What the files are about, so that no more is built or described to an adapter."""
    found = (domain for source in sources for domain in source.domains(settings.registry))
    wanted = [domain for domain in found if interest.wants(domain)]
    if all(domain.beyond_libbec for domain in wanted):
        wanted.append(settings.registry.fields()[0])
    return settings.selection.only(wanted)


def run(
    paths: Sequence[Path],
    settings: Settings,
    known: Sequence[Path],
    timeout: float | None,
    out: Path | None,
    *,
    narrowed: bool,
    all_needed: bool,
) -> Exit:
    """Unless it is `narrowed` to the selection, every known curve is wanted."""

    def response_path(source: Source, target: Target) -> Path:
        label = re.sub(r"\W+", "-", f"{source.path.stem}-{target.name}")[:60]
        return (
            out or settings.directory / "responses" / f"{label}-{short_digest(source.path, target.name)}.json"
        )

    interest = stage.interest_in(settings.selection) if narrowed else Interest(settings.registry)
    statuses: set[Exit] = set()
    with ExitStack() as stack:
        sources = files.find(paths, stack)
        if out and (len(settings.targets) != 1 or sum(source.is_prompt for source in sources) != 1):
            raise BadInput("--out takes one --target, and one ACVP prompt without its expected results")
        begun = provenance.begin(settings, stage.STAGE, file=(str(source.path) for source in sources))
        session = stage.Session(targets := [], interest, show=_show, response_path=response_path)
        if known or any(map(is_outside, settings.targets)):
            from taucheck.diff.stage import differences

            session.known = differences(map(launch.Launcher, settings.targets), known)
        needed = settings.selection if settings.targets == ("sage",) else _needed(settings, sources, interest)
        for name in settings.targets:
            try:
                targets.append(
                    stack.enter_context(launch.prepare(name, needed, settings.impl, timeout).open())
                )
            except launch.Unavailable as reason:
                _show(f"{name}: not run: {reason}")
                if all_needed:
                    statuses.add(Exit.COULD_NOT_CHECK)
        for record in () if all_needed else completeness.left_out():
            _show(f"{record.target}: not run: {record.detail}")
        for source in sources:
            if narrowed and (subject := source.subject(settings.registry)) and not interest.wants(subject):
                _show(f"{source.path}: not run: --curve leaves it out")
                continue
            try:
                session.run(source)
            except BadInput as error:  # the other files still run
                print(f"taucheck: {printable(str(error))}", file=sys.stderr, flush=True)
                statuses.add(error.status)
        session.finish()
    begun.keep(session.records)
    statuses |= {_STATUSES.get(record.outcome, Exit.COULD_NOT_CHECK) for record in session.records}
    if not statuses:
        raise CouldNotCheck("no case ran: there is only the schema, or what --curve leaves out")
    return min(statuses - {Exit.HELD}, default=Exit.HELD)
