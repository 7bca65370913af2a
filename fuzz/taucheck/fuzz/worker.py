"""A worker's task: Sage on its process's main thread, and one libFuzzer as its child."""

import os
import time
from contextlib import ExitStack
from multiprocessing.connection import Connection

from taucheck.diff.scope import is_outside
from taucheck.fuzz import corpus
from taucheck.fuzz.against import Against
from taucheck.fuzz.campaign import Assignment
from taucheck.fuzz.engine import Engine
from taucheck.fuzz.judge import Judge
from taucheck.fuzz.plan import Lane, Mode, Plan
from taucheck.fuzz.progress import Found, Progress
from taucheck.spec.protocol import Request
from taucheck.spec.registry import BUILT_IN

_MODES = {Against.BOTH: Mode.HALF_THE_TIME, Against.SAGE: Mode.ALL, Against.BACKENDS: Mode.DISPUTES}
ADAPTER_MEGABYTES = 2048
"""libbec has no heap, but another library may leak."""


def run(assignment: Assignment, pipe: Connection) -> None:
    """Anything that arrives on the pipe means stop."""
    with ExitStack() as stack:
        _fuzz(assignment, pipe, stack)


def _entries(stored: list[str], plan: Plan) -> list[str]:
    """Those that the plan has. A field's are stored under its own name, and outsiders know its curves'."""
    heads: dict[str, list[str]] = {}
    for form in plan.forms:
        domain = form.domain.field if form.op.on == "field" else form.domain
        heads.setdefault(f"{form.name} {domain.name}", []).append(form.head)
    registry = BUILT_IN.including(*{form.domain for form in plan.forms})
    return [
        head + line.removeprefix(corpus.head(line))
        for line in stored
        for head in heads.get(corpus.head(line), ())
        if corpus.canonical(line, registry)
    ]


def _fuzz(assignment: Assignment, pipe: Connection, stack: ExitStack) -> None:
    campaign, programs = assignment.campaign, assignment.campaign.build()
    settings, live = campaign.settings, corpus.Store(campaign.settings.directory).live
    mode = _MODES[campaign.against] if len(programs.backends) > 1 else Mode.ALL
    only_outsiders = programs.adapter or (programs.followers and all(map(is_outside, campaign.followers)))
    variants = campaign.variants and not only_outsiders
    plan = Plan(
        assignment.subjects,
        programs.backends,
        campaign.scope,
        settings.seed,
        thorough=True,
        variants=variants,
    )
    stored = _entries(assignment.stored, plan)
    folder, features = (
        corpus.unpack(stored, live / str(assignment.shard)),
        live / f"{assignment.shard}.features",
    )
    features.mkdir(exist_ok=True)
    judge = Judge(
        plan,
        programs.built,
        settings,
        stack,
        programs.followers,
        campaign.known,
        lambda finding, path: pipe.send(Found(finding, path)),
        programs.adapter,
    )
    for suspect, before in assignment.suspects:
        for line in _entries([suspect], plan):
            judge.retry(Request.parse(line, settings.registry), before)
    start, cpu_start = time.monotonic(), sum(os.times()[:4])

    def progress(engine: Engine) -> Progress:
        seconds = assignment.elapsed + time.monotonic() - start
        counts = judge.shared.executions, judge.cases, engine.coverage, engine.entries
        return Progress(assignment.shard, seconds, *counts, engine.cpu_seconds() - cpu_start)

    def proceed(engine: Engine) -> bool:
        pipe.send(now := progress(engine))
        return not pipe.poll() and now.seconds < (campaign.seconds or float("inf")) and not judge.exhausted

    # The corpus is part of the seed, so that a resumed campaign does not repeat itself.
    seed = 1 + int(corpus.name(f"{settings.seed} {assignment.worker} {stored}"), 16) % (2**31 - 1)
    flags = [f"-seed={seed}", "-reload=10", f"-features_dir={features.absolute()}"]
    # A value profile finds what a comparison wants bit by bit. It is slow where nothing waits for Sage.
    flags.append(f"-use_value_profile={mode is not Mode.DISPUTES:d}")
    if programs.adapter:
        flags += [f"-rss_limit_mb={ADAPTER_MEGABYTES}", "-close_fd_mask=1"]
    engine = Engine(judge, proceed, None if programs.followers else campaign.timeout)
    engine.run(mode, [folder], flags, timed=True)

    final = progress(engine)
    judge.shut_down()
    for index, form in enumerate(plan.forms):
        runs = {(form.head, name): judge.shared.runs(Lane(index, i)) for i, name in enumerate(plan.backends)}
        counts = {(form.head, name): judge.counts[index, name] for name in campaign.compared}
        compared = not counts or any(n.compared for n in counts.values())
        final.forms[form.head] = any(runs.values()) and compared
        final.runs.update(runs)
        final.counts |= counts
    # What is redundant on some backends only, or without value profiles, may not be so otherwise.
    if (
        not programs.adapter
        and not programs.followers
        and programs.backends == programs.built.backends
        and mode is not Mode.DISPUTES
    ):
        # libFuzzer loads the shortest entries first, and writes a file of features for those that add any.
        useful = {path.name for path in features.iterdir()}
        final.needed = {line for line in stored if not engine.loaded or corpus.name(line) in useful}
        final.redundant = set(stored) - final.needed
    pipe.send(final)
