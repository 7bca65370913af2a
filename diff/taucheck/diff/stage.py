"""The gate's stage `diff`: every operation and variant, on every target, against the Sage definitions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from taucheck.diff import known, support
from taucheck.diff.adapters import libcrypto
from taucheck.diff.campaign import STAGE, Plan, compare
from taucheck.diff.comparison import Options
from taucheck.diff.dispatcher import compare_rows
from taucheck.diff.generators.boundary import multiplies
from taucheck.diff.known import Difference
from taucheck.diff.launch import LIBRARIES, Launcher, Unavailable, prepare, target_name
from taucheck.diff.scope import Scope, is_outside
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Job, Selection, Settings
from taucheck.spec.backends import BACKENDS
from taucheck.spec.errors import BadInput, CouldNotCheck
from taucheck.spec.registry import BUILT_IN

_ADAPTERS = Path(__file__).parent / "adapters"


def refuse_toys(selection: Selection) -> None:
    """The built-in toy curves have exhaustive tests instead."""
    for curve in selection.curves:
        if curve in BUILT_IN.curves(toy=True):
            raise BadInput(f"{curve.name} is a toy, too small for differential tests; `eval` takes it")


def launchers(settings: Settings, timeout: float | None = None) -> tuple[list[Launcher], list[Evidence]]:
    """The targets that this machine can run, and a record for each of the others."""
    refuse_toys(settings.selection)
    ready, absent = [], []
    for name in dict.fromkeys(map(target_name, settings.targets)):
        try:
            if name in BACKENDS and not settings.selection.within_libbec(name).domains:
                raise Unavailable(settings.selection.fields[0].beyond_libbec or "a toy has `portable` only")
            ready.append(prepare(name, settings.selection, settings.impl, timeout))
        except Unavailable as reason:
            claim = "agrees with the Sage definitions"
            absent.append(Evidence(STAGE, name, claim, "", Outcome.NOT_RUN, target=name, detail=str(reason)))
    return ready, absent


def _built_in(name: str) -> tuple[Difference, ...]:
    stems = [name] if name in LIBRARIES else []
    with suppress(CouldNotCheck):  # starting the target will say so
        if name == "openssl" and libcrypto.before_release_3():
            stems.append("openssl-1")
    return tuple(difference for stem in stems for difference in known.load(_ADAPTERS / f"{stem}.toml"))


def differences(targets: Iterable[Launcher], files: Iterable[Path] = ()) -> dict[str, tuple[Difference, ...]]:
    """By target. A user's files apply to every outside target, and never to libbec or the model."""
    own = tuple(difference for path in files for difference in known.load(path))
    return {target.name: own + _built_in(target.name) for target in targets if is_outside(target.name)}


def plan(settings: Settings, scope: Scope, targets: Sequence[Launcher]) -> Plan:
    questions = defaultdict(list)
    for target in targets:
        for op, domain in scope.questions(
            support.reach(target.name, settings.selection), outside=is_outside(target.name)
        ):
            if scope.choices(op, domain, target.name):
                questions[op, domain].append(target)
    return Plan(dict(questions), scope)


def split(whole: Plan, options: Options) -> list[Job]:
    """A curve's multiplications make one job, because they share the oracle's products."""
    parts: dict[tuple[str, bool], Plan] = {}
    for (op, domain), targets in whole.questions.items():
        part = parts.setdefault((domain.name, multiplies(op)), Plan({}, whole.scope))
        part.questions[op, domain] = targets
    jobs = []
    for (name, multiplying), part in parts.items():
        m = next(iter(part.questions))[1].field.m
        cost = (m / 100) ** 2 if multiplying else m / 100
        jobs.append(
            Job(
                STAGE,
                f"{name} multiplications" if multiplying else name,
                partial(compare, part, options),
                cost,
            )
        )
    return jobs


def dispatchers(settings: Settings, targets: Iterable[Launcher]) -> list[Job]:
    return [
        Job(
            STAGE,
            f"{t.name} dispatcher",
            partial(compare_rows, t.library, t.name, settings.selection.within_libbec(t.name)),
            0,
        )
        for t in targets
        if t.library
    ]


def jobs(settings: Settings) -> list[Job]:
    """For libbec and the model. `gate.library` checks outside targets."""
    ready, absent = launchers(settings)
    found = split(plan(settings, Scope(), ready), Options(settings))
    if absent:
        found.append(Job(STAGE, "absent targets", partial(list, absent), 0))
    return found + dispatchers(settings, ready)
