"""Says where a wrong answer of libbec first parts from Sage, as far as a trace shows it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from taucheck.diff.generators.boundary import multiplies
from taucheck.diff.generators.space import is_point
from taucheck.diff.process import Breakdown, Failure
from taucheck.diff.steps import formulas, probes, trace
from taucheck.diff.steps.checker import Checker, Parted, Unobserved
from taucheck.diff.steps.formulas import Departure
from taucheck.diff.steps.multiplications import STEPS
from taucheck.diff.steps.trace import Event
from taucheck.diff.targets import Answer, show
from taucheck.model import oracle, structures
from taucheck.model.values import to_sage
from taucheck.spec.backends import BACKENDS
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Curve
from taucheck.spec.protocol import Request, Status

_PLURALS = {"table entry": "table entries", "batch": "batches"}


def first_step(target: str, request: Request, answer: Answer, impl: Path | None) -> list[str]:
    """Nothing, unless libbec gave this answer by way of formulas or of steps that can be followed."""
    op = request.op
    on_points = any(is_point(slot.kind) or slot.kind.name == "points" for slot in op.results)
    if (
        target not in BACKENDS
        or not (multiplies(op) or on_points or op.name in STEPS)
        or op.name == "point.decode"
    ):
        return []
    if isinstance(answer, Failure) and answer.kind is Breakdown.HANG:
        return ["No step is named: a hang is not traced."]
    try:
        with probes.tracing_build(request.domain, target, impl) as build:
            traced, events = trace.record(build, target, request)
    except CouldNotCheck as error:
        return [f"No step is named: {error}"]
    if show(traced, request) != show(answer, request):
        return [
            "No step is named: the tracing build, which is not optimised, does not show this fault.",
            f"  it gives {show(traced, request)}",
        ]
    return list(explain(request, events, build.source))


def explain(request: Request, events: Sequence[Event], source: Path) -> Iterator[str]:
    assert isinstance(request.domain, Curve)
    C, end = structures.curve(request.domain), len(events)
    checker, followed, verdict = Checker(C, events), False, ""
    try:
        followed = _follow(checker, request)
    except Parted as parted:
        end, verdict = parted.position, "parted"
        yield from _shown("First wrong step", parted.departure, "seen at")
    except Unobserved as step:
        verdict = "unobserved"
        yield f"No step is named: the trace lacks {step}. The C left it out, stopped, or has no probe there."
    if checker.agreed:
        counts = (f"{n} {_PLURALS.get(s, s + 's') if n > 1 else s}" for s, n in checker.agreed.items())
        yield ("  agreed   " if verdict else "Every step agrees: ") + ", ".join(counts)

    count = 0
    for call in formulas.calls(C, events[:end]):
        count += 1
        if call.wrong:
            departure = call.departure()
            yield from _shown("First wrong value in a formula", departure, "at", source)
            yield from (
                f"  {'given':<9}{name} = {trace.written(C.field, *v)}" for name, v in call.arguments.items()
            )
            return
    if count:
        which = "formula calls before it" if verdict == "parted" else "formula calls"
        yield f"The {count} {which} agree with Sage's formulas."
    if not verdict:
        scope = "" if followed or not multiplies(request.op) else "; only formulas are followed in this case"
        yield f"No step is named: the fault lies outside what was observed{scope}."


def _follow(checker: Checker, request: Request) -> bool:
    """False if the request has no steps to follow, as where the C may refuse it before it multiplies."""
    op, choice, C = request.op, request.choice, checker.C
    steps = STEPS.get(f"{op.name}/{choice.variant.name}" if choice else op.name)
    case = oracle.Case(op, request.domain, request.args)
    if not steps or case.answer().status is not Status.OK or case.may_refuse:
        return False
    args = (to_sage(slot.kind, C, value) for slot, value in zip(op.args, request.args, strict=True))
    return steps(checker, *args, **dict(choice.parameters if choice else ()))


def _shown(title: str, departure: Departure, where: str, source: Path | None = None) -> Iterator[str]:
    yield f"{title}: {departure.what}"
    file, _, line = departure.place.removeprefix("impl/").rpartition(":")
    lines = (source / file).read_text(encoding="utf-8", errors="replace").split("\n") if source else None
    yield f"  {where:<9}{departure.place}" + (f": {lines[int(line) - 1].strip()}" if lines else "")
    yield from (f"  {name:<9}{value}" for name, value in departure.rows)
