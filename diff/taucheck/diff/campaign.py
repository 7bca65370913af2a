"""Runs many comparisons side by side, and turns their outcome into evidence."""

import contextlib
import inspect
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from taucheck.diff import findings, isolation
from taucheck.diff.comparison import Comparison, Lane, Options, Run
from taucheck.diff.findings import Finding
from taucheck.diff.launch import Launcher
from taucheck.diff.process import MAX_HANGS
from taucheck.diff.scope import Scope
from taucheck.diff.targets import Model, Target
from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.impl.index import Index
from taucheck.model import oracle
from taucheck.spec.backends import emulated
from taucheck.spec.catalogue import Operation
from taucheck.spec.parameters import Domain

STAGE = "diff"
METHOD = "boundary cases, then Hypothesis"
SHUTDOWN_CLAIM = "ends with status 0 when its input ends"
CLASSES = "inputs/"
"""How the subject of the evidence about input classes begins."""
CLASS_SEPARATOR = "; "


@dataclass(frozen=True)
class Plan:
    """The work of one job."""

    questions: dict[tuple[Operation, Domain], list[Launcher]]
    """Who is asked about each operation on each curve."""
    scope: Scope


def compare(plan: Plan, options: Options) -> list[Evidence]:
    """All the boundary cases come before any search, and every operation has its turn in both."""
    with contextlib.ExitStack() as stack:
        launchers = dict.fromkeys(itertools.chain.from_iterable(plan.questions.values()))
        targets = {launcher: stack.enter_context(launcher.open()) for launcher in launchers}
        run, comparisons = Run(options), []
        for (op, domain), asked in plan.questions.items():
            lanes = [
                Lane(targets[launcher], choice)
                for launcher in asked
                for choice in plan.scope.choices(op, domain, launcher.name, every=run.thorough)
            ]
            comparisons.append(Comparison(run, op, domain, lanes))
        _alternate(comparison.boundary() for comparison in comparisons)
        for round in itertools.count() if run.thorough else range(1):
            if run.expired or not any(comparison.active for comparison in comparisons):
                break
            _alternate([comparison.search(round) for comparison in comparisons])
        endings = [record for target in targets.values() for record in shutdown(target, options)]
    records = [record for c in comparisons for lane in c.lanes for record in _evidence(c, lane)] + endings
    return records + (_classes(plan, run) if any(record.outcome.held for record in records) else [])


def failed(record: Evidence, finding: Finding, path: Path) -> Evidence:
    command, detail = findings.replay_command(path), finding.describe()
    return replace(record, outcome=Outcome.FAILED, detail=detail, reproduce=command, cause=finding.cause)


def shutdown(target: Target, options: Options) -> Iterator[Evidence]:
    """Ends the target. There is a record only if it fails then."""
    found = isolation.at_shutdown(target)
    if found and not any(difference.covers(found) for difference in options.known.get(target.name, ())):
        record = Evidence(STAGE, "shutdown", SHUTDOWN_CLAIM, METHOD, Outcome.FAILED, target=target.name)
        yield failed(
            record, found, findings.save(found, options.settings.directory, options.settings.registry)
        )


def _alternate(workers: Iterable[Iterator[None]]) -> None:
    waiting = list(workers)
    while waiting:
        waiting = [worker for worker in waiting if next(worker, False) is None]


@cache
def _hook_location(name: str) -> str:
    function = inspect.unwrap(oracle.hook(name))
    if not inspect.isfunction(function):
        return ""
    inside = Path(function.__code__.co_filename).as_posix().rpartition("/taucheck/model/")[2]
    return f"sage/taucheck/model/{inside}:{function.__code__.co_firstlineno}"


def _location(op: Operation, lane: Lane, code: Index) -> str:
    if isinstance(lane.target, Model):
        with contextlib.suppress(ImportError, AttributeError):  # a missing hook is a finding already
            return _hook_location(lane.choice.variant.sage if lane.choice else op.definition)
    elif not lane.target.outside:
        return code.locate(lane.choice.variant.c if lane.choice else op.c)
    return ""


def _evidence(comparison: Comparison, lane: Lane) -> Iterator[Evidence]:
    op, settings = comparison.op, comparison.run.settings
    record = Evidence(
        STAGE,
        f"{op.name}/{lane.choice}" if lane.choice else op.name,
        "has the properties that the contract asks" if op.judge else "agrees with the Sage definition",
        METHOD,
        Outcome.PASSED,
        comparison.domain.name,
        lane.target.name,
        lane.counts.compared,
        settings.seed,
        _location(op, lane, comparison.run.code),
        figures=lane.counts.figures,
        about=About.MODEL if isinstance(lane.target, Model) else About.CODE,
        emulated=emulated(lane.target.name),
    )
    yield from (failed(record, finding, path) for finding, path in lane.found.values())
    for difference, count in lane.excused.items():
        detail = f"known difference: {difference.reason}"
        yield replace(record, outcome=Outcome.NOT_RUN, count=count, detail=detail, figures={})
    if lane.found:
        return
    if comparison.error:
        yield replace(record, outcome=Outcome.UNKNOWN, detail=f"the model failed:\n{comparison.error}")
    elif comparison.run.hangs[lane.target.name] >= MAX_HANGS and not lane.closed:
        yield replace(
            record, outcome=Outcome.UNKNOWN, detail=f"given up after the target's {MAX_HANGS} hangs"
        )
    elif lane.pending and lane.counts.compared and not lane.counts.answered:
        yield replace(record, outcome=Outcome.NOT_RUN, detail="not reached in time")
    else:
        outcome, detail = lane.counts.outcome()
        if lane.pending and outcome.held:
            detail = "; ".join(filter(None, ("time ran out among the boundary cases", detail)))
        yield replace(record, outcome=outcome, detail=detail)


def _classes(plan: Plan, run: Run) -> list[Evidence]:
    names = defaultdict(list)
    for kind, name in sorted(run.reached):
        names[kind].append(name)
    domains = {domain.name for _, domain in plan.questions}
    return [
        Evidence(
            STAGE,
            CLASSES + kind,
            "answers were compared on these classes of input",
            "record of the classes reached",
            Outcome.PASSED,
            domains.copy().pop() if len(domains) == 1 else "",
            seed=run.settings.seed,
            detail=CLASS_SEPARATOR.join(reached),
            about=About.BOOKKEEPING,
        )
        for kind, reached in names.items()
    ]


def classes_reached(records: Sequence[Evidence]) -> dict[str, list[str]]:
    """By kind, over all the jobs of a run."""
    names: dict[str, set[str]] = defaultdict(set)
    for record in records:
        if record.subject.startswith(CLASSES):
            names[record.subject.removeprefix(CLASSES)].update(record.detail.split(CLASS_SEPARATOR))
    return {kind: sorted(reached) for kind, reached in sorted(names.items())}
