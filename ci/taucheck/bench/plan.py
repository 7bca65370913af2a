"""One run of the benchmark: which rows, by which programs."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from taucheck.bench import peers, rows
from taucheck.bench.timing import Timing, measure
from taucheck.diff.process import LineProcess
from taucheck.evidence.stage import Settings
from taucheck.impl.build import build
from taucheck.runtime.progress import say
from taucheck.spec.backends import cross_built, on_processor
from taucheck.spec.catalogue import Choice, Operation, find_operation, operations
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Curve, Domain

PEERS = ("openssl", "xs233")
HEADLINE = (
    *("field.mul", "field.sqr", "field.inv"),
    *("point.mul", "point.mulgen", "point.mul2", "ecdh", "ecdsa.sign", "ecdsa.verify"),
)
_REPLY_SECONDS = 60


@dataclass(frozen=True)
class Subject:
    """An operation, with its variants if `variants`, or only those that `only` describes."""

    op: Operation
    variants: bool = False
    only: str = ""

    @classmethod
    def named(cls, names: Sequence[str], variants: bool) -> list["Subject"]:
        if not names:
            return [cls(op, variants) for op in operations().values() if variants or op.name in HEADLINE]
        parts = (name.strip().lower().partition("/") for name in names)
        return [cls(find_operation(op), variants or not only, only) for op, _, only in parts]

    def choices(self, domain: Domain, backend: str) -> list[Choice | None]:
        if not self.only:
            return [None, *(self.op.choices(domain, backend) if self.variants else ())]
        chosen = self.op.choose(self.only)
        exists = self.op.choices(domain, backend, every=":" in self.only)
        return [c for c in exists if (c == chosen if ":" in self.only else c.variant is chosen.variant)]


def _commands(settings: Settings, required: Sequence[str], against: Path | None) -> dict[str, list[str]]:
    """OpenSSL and the `required` targets have to be there; any other is reported as not run."""
    fields = settings.selection.fields
    built = build(settings.selection.domains, ["bec-eval", "bec-time"], impl=settings.impl)
    baseline = build(settings.selection.domains, ["bec-eval", "bec-time"], impl=against) if against else None
    builders: dict[str, Callable[[], Path]] = {
        "openssl": partial(peers.openssl, settings.selection.domains, settings.impl),
        "xs233": peers.xs233,
    }
    commands = {}
    for target in settings.targets:
        try:
            if target in on_processor():
                commands[target] = [str(built.program("bec-time")), target]
                if baseline and target in baseline.backends:
                    commands[target + rows.BASELINE] = [str(baseline.program("bec-time")), target]
            elif cross_built(target):
                raise CouldNotCheck("it needs an AArch64 processor, since an emulator's times mean nothing")
            elif target not in builders:
                raise CouldNotCheck("this processor lacks its instructions")
            elif target == "openssl" or target in required or any(field.m == 233 for field in fields):
                commands[target] = [str(builders[target]())]
        except CouldNotCheck as error:
            if target == "openssl" or target in required:
                raise CouldNotCheck(f"cannot time {target}: {error}") from None
            say(f"not run: {target}: {error}")
    return commands


def _rows(
    subjects: Sequence[Subject], domain: Domain, targets: Sequence[str], seed: int
) -> Iterator[rows.Row]:
    for subject in subjects:
        op = subject.op
        if (op.on == "curve") != isinstance(domain, Curve) or not op.applies(domain):
            continue
        backends = [target for target in targets if target not in PEERS]
        choices = {name: subject.choices(domain, name.removesuffix(rows.BASELINE)) for name in backends}
        for choice in dict.fromkeys(choice for own in choices.values() for choice in own):
            for name in (name for name in backends if choice in choices[name]):
                yield rows.catalogue_row(op, choice, domain, name, seed)
        if isinstance(domain, Curve):
            yield from (row for row in rows.peer_rows(op, domain, seed) if row.target in targets)
            if (op.name, domain.name) == ("point.mul", rows.YARDSTICK_CURVE) and "openssl" in targets:
                yield from rows.yardstick_rows(seed)


def run(
    subjects: Sequence[Subject],
    settings: Settings,
    rounds: int,
    *,
    required: Sequence[str],
    against: Path | None,
) -> list[Timing]:
    """The rows of one curve take turns; the curves follow one another."""
    for subject in subjects:
        if subject.only:
            subject.op.choose(subject.only)  # a wrong name is refused before anything is built
    commands = _commands(settings, required, against)
    if not any(subject.variants or subject.only for subject in subjects):  # some variants need two cores
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # so all programs have the same core's luck
    timings: list[Timing] = []
    with ExitStack() as stack:
        programs = {target: LineProcess(command, _REPLY_SECONDS) for target, command in commands.items()}
        for program in programs.values():
            stack.callback(program.kill)
        domains: list[Domain] = [*settings.selection.fields, *settings.selection.curves]
        for domain in domains:
            if group := list(_rows(subjects, domain, list(programs), settings.seed)):
                say(f"timing {domain.name}")
                timings += measure(group, programs, rounds)
    if not timings:
        raise CouldNotCheck("nothing to time: these operations do not exist on these curves and targets")
    return timings
