"""A worker's process: Sage on its main thread, and one libFuzzer as its child. `crew.py` starts it."""

import ctypes
import os
import pickle
import signal
import sys
import time
import traceback
from contextlib import ExitStack
from multiprocessing.connection import Connection

from taucheck.diff.scope import is_outside
from taucheck.fuzz import corpus
from taucheck.fuzz.against import Against
from taucheck.fuzz.campaign import Assignment
from taucheck.fuzz.engine import Engine
from taucheck.fuzz.judge import Judge
from taucheck.fuzz.plan import Lane, Mode, Plan
from taucheck.fuzz.progress import Ended, Found, Progress
from taucheck.spec.errors import CouldNotCheck, TaucheckError
from taucheck.spec.protocol import Request

_PR_SET_PDEATHSIG = 1
_MODES = {Against.BOTH: Mode.HALF_THE_TIME, Against.SAGE: Mode.ALL, Against.BACKENDS: Mode.DISPUTES}
ADAPTER_MEGABYTES = 2048
"""libbec has no heap, but another library may leak."""


def main() -> None:
    """The assignment is on standard input. Anything that arrives on the pipe means stop."""
    descriptor, parent = map(int, sys.argv[1:])
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        return
    pipe, error = Connection(descriptor), None
    try:
        with ExitStack() as stack:
            _fuzz(pickle.load(sys.stdin.buffer), pipe, stack)
    except TaucheckError as raised:
        error = raised
    except OSError as raised:
        error = CouldNotCheck(str(raised))
    except Exception:
        error = CouldNotCheck(f"internal error in a worker:\n{traceback.format_exc(-4).strip()}")
    pipe.send(Ended(error))


def _entries(stored: list[str], plan: Plan) -> list[str]:
    """Those that the plan has. A field's are stored under its own name, and outsiders know its curves'."""
    heads: dict[str, list[str]] = {}
    for form in plan.forms:
        domain = form.domain.field if form.op.on == "field" else form.domain
        heads.setdefault(f"{form.name} {domain.name}", []).append(form.head)
    return [
        head + line.removeprefix(corpus.head(line))
        for line in stored
        for head in heads.get(corpus.head(line), ())
        if corpus.canonical(line)
    ]


def _fuzz(assignment: Assignment, pipe: Connection, stack: ExitStack) -> None:
    campaign, rig = assignment.campaign, assignment.campaign.equip()
    settings, live = campaign.settings, corpus.Store(campaign.settings.directory).live
    mode = _MODES[campaign.against] if len(rig.backends) > 1 else Mode.ALL
    only_outsiders = rig.adapter or (rig.guests and all(map(is_outside, campaign.guests)))
    variants = campaign.variants and not only_outsiders
    plan = Plan(
        assignment.subjects, rig.backends, campaign.scope, settings.seed, thorough=True, variants=variants
    )
    stored = _entries(assignment.stored, plan)
    folder, features = (
        corpus.unpack(stored, live / str(assignment.shard)),
        live / f"{assignment.shard}.features",
    )
    features.mkdir(exist_ok=True)
    judge = Judge(
        plan,
        rig.built,
        settings,
        stack,
        rig.guests,
        campaign.known,
        lambda finding, path: pipe.send(Found(finding, path)),
        rig.adapter,
    )
    for line in _entries(assignment.suspects, plan):
        judge.retry(Request.parse(line, settings.registry))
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
    # A value profile finds what a comparison wants bit by bit. It is dear where nothing waits for Sage.
    flags.append(f"-use_value_profile={mode is not Mode.DISPUTES:d}")
    if rig.adapter:
        flags += [f"-rss_limit_mb={ADAPTER_MEGABYTES}", "-close_fd_mask=1"]
    engine = Engine(judge, proceed, None if rig.guests else campaign.timeout)
    engine.run(mode, [folder], flags, timed=True)

    final = progress(engine)
    for index, form in enumerate(plan.forms):
        runs = {(form.head, name): judge.shared.runs(Lane(index, i)) for i, name in enumerate(plan.backends)}
        final.forms[form.head] = any(runs.values()) and not judge.unsupported(index)
        final.runs.update(runs)
    final.answers = judge.answers()
    # What is redundant on some backends only, or without value profiles, may not be so otherwise.
    if (
        not rig.adapter
        and not rig.guests
        and rig.backends == rig.built.backends
        and mode is not Mode.DISPUTES
    ):
        # libFuzzer loads the shortest entries first, and writes a file of features for those that add any.
        useful = {path.name for path in features.iterdir()}
        final.needed = {line for line in stored if not engine.loaded or corpus.name(line) in useful}
        final.redundant = set(stored) - final.needed
    pipe.send(final)


if __name__ == "__main__":
    main()
