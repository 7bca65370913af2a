"""A long run on several cores, which keeps its corpus."""

import ctypes
import multiprocessing
import os
import signal
import time
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from multiprocessing import connection
from multiprocessing.connection import Connection
from pathlib import Path

from filelock import FileLock, Timeout

from taucheck.diff.findings import Finding
from taucheck.diff.known import Difference
from taucheck.diff.launch import Launcher
from taucheck.diff.scope import Scope, is_outside
from taucheck.fuzz import corpus
from taucheck.fuzz.engine import Engine
from taucheck.fuzz.judge import Judge
from taucheck.fuzz.plan import Lane, Mode, Plan
from taucheck.impl.build import Build
from taucheck.spec.catalogue import Operation
from taucheck.spec.errors import BadInput, CouldNotCheck, TaucheckError
from taucheck.spec.parameters import Domain
from taucheck.spec.stage import Settings

_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Campaign:
    settings: Settings
    scope: Scope
    built: Build
    backends: tuple[str, ...]
    mode: Mode
    seconds: float | None
    """Of fuzzing, from when a worker has its boundary cases. None runs until interrupted."""
    jobs: int
    guests: tuple[Launcher, ...] = ()
    known: dict[str, tuple[Difference, ...]] = field(default_factory=dict)

    def shards(self) -> list[list[tuple[Operation, Domain]]]:
        """The work, shared out by field, since backends have code of their own for each."""
        outside = any(is_outside(guest.name) for guest in self.guests)
        questions = [
            (op, domain)
            for op, domain in self.scope.questions(self.settings.selection, outside=outside)
            if any(self.scope.choices(op, domain, t) for t in [g.name for g in self.guests] or self.backends)
        ]
        fields = sorted({domain.field for _, domain in questions}, key=lambda f: f.m)
        count = min(self.jobs, len(fields))
        return [[q for q in questions if q[1].field in fields[i::count]] for i in range(count)]


@dataclass
class Progress:
    """Of one worker, or the sum for all."""

    seconds: float = 0
    executions: int = 0
    judged: int = 0
    coverage: int = 0
    """Edges reached. Workers count separately, so code that they share counts for each."""
    entries: int = 0
    forms: dict[str, bool] = field(default_factory=dict)
    """At the end: whether each operation and variant ran, on each curve."""
    answers: Counter[str] = field(default_factory=Counter)
    """At the end: how many answers Sage judged, by target."""
    redundant: set[str] = field(default_factory=set)
    """At the end: corpus entries that reach nothing which shorter ones do not."""
    needed: set[str] = field(default_factory=set)


def total(parts: Sequence[Progress]) -> Progress:
    whole = Progress(max((part.seconds for part in parts), default=0))
    for part in parts:
        whole.executions += part.executions
        whole.judged += part.judged
        whole.coverage += part.coverage
        whole.entries += part.entries
        whole.forms |= {head: ran or whole.forms.get(head, False) for head, ran in part.forms.items()}
        whole.answers += part.answers
        whole.redundant |= part.redundant
        whole.needed |= part.needed
    return whole


@dataclass
class Result:
    progress: Progress
    findings: dict[Path, Finding]
    interrupted: bool


def run(campaign: Campaign, show: Callable[[Result], None]) -> Result:
    """`show` is called with the state so far, several times a second. Ctrl-C ends the campaign in order."""
    if not (shards := campaign.shards()):
        raise CouldNotCheck("nothing to fuzz: none of these operations applies to these curves and targets")
    store = corpus.Store(campaign.settings.directory)
    store.folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(store.folder / "lock").acquire(timeout=0)
    except Timeout:
        raise BadInput(f"another campaign is using {store.folder}; give this one another --dir") from None
    with lock:
        stored = [*corpus.seeds(), *store.fold()]
        result = _supervise(campaign, shards, stored, show)
        # What is redundant on some backends, without value profiles, or while some code is switched off, may
        # not be so otherwise.
        whole = campaign.backends == campaign.built.backends and campaign.mode is not Mode.DISPUTES
        whole &= not result.findings
        kept = store.fold(result.progress.redundant - result.progress.needed if whole else ())
    return replace(result, progress=replace(result.progress, entries=len(kept)))


def _supervise(
    campaign: Campaign,
    shards: list[list[tuple[Operation, Domain]]],
    stored: list[str],
    show: Callable[[Result], None],
) -> Result:
    context = multiprocessing.get_context("spawn")  # Sage does not survive a fork in every state
    result, latest = Result(Progress(), {}, False), {}
    with ExitStack() as stack:
        for number in range(campaign.jobs):
            ours, theirs = context.Pipe()
            shard = number % len(shards)
            names = {domain.name for _, domain in shards[shard]}
            lines = [line for line in stored if names.intersection(line.split()[1:2])]
            arguments = (campaign, number, str(shard), shards[shard], lines, theirs, os.getpid())
            worker = context.Process(target=_worker, args=arguments)
            worker.start()
            theirs.close()
            stack.callback(worker.join)
            stack.callback(worker.kill)
            latest[ours] = Progress()

        def interrupt(*_: object) -> None:
            if result.interrupted:
                raise KeyboardInterrupt
            result.interrupted = True

        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, interrupt))
        active = list(latest)
        while active:
            ready = connection.wait(active, 0.2)
            for pipe in [pipe for pipe in active if pipe in ready]:
                try:
                    message = pipe.recv()
                except (EOFError, ConnectionError):
                    raise CouldNotCheck("a worker died; the corpus and the findings are kept") from None
                if isinstance(message, TaucheckError):
                    raise message
                if isinstance(message, Progress):
                    latest[pipe] = message
                    pipe.send(not result.interrupted)
                elif message is None:
                    active.remove(pipe)
                else:
                    result.findings[message[1]] = message[0]
            result.progress = total(list(latest.values()))
            show(result)
    return result


def _worker(
    campaign: Campaign,
    number: int,
    shard: str,
    questions: list[tuple[Operation, Domain]],
    stored: list[str],
    pipe: Connection,
    parent: int,
) -> None:
    """Sends findings, progress (to which the reply is whether to go on), and last None or an error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        return
    try:
        with ExitStack() as stack:
            _fuzz(campaign, number, shard, questions, stored, pipe, stack)
        pipe.send(None)
    except TaucheckError as error:
        pipe.send(error)
    except OSError as error:
        pipe.send(CouldNotCheck(str(error)))
    except Exception:
        pipe.send(CouldNotCheck(f"internal error in a worker:\n{traceback.format_exc(-4).strip()}"))


def _fuzz(
    campaign: Campaign,
    number: int,
    shard: str,
    questions: list[tuple[Operation, Domain]],
    stored: list[str],
    pipe: Connection,
    stack: ExitStack,
) -> None:
    settings, live = campaign.settings, corpus.Store(campaign.settings.directory).live
    variants = not campaign.guests or not all(is_outside(guest.name) for guest in campaign.guests)
    plan = Plan(questions, campaign.backends, campaign.scope, settings.seed, thorough=True, variants=variants)
    heads = {form.head for form in plan.forms}
    stored = [line for line in stored if corpus.head(line) in heads]
    folder, features = corpus.unpack(stored, live / shard), live / f"{shard}.features"
    features.mkdir(exist_ok=True)
    judge = Judge(
        plan,
        campaign.built,
        settings,
        stack,
        campaign.guests,
        campaign.known,
        lambda *found: pipe.send(found),
    )
    start = time.monotonic()

    def progress(engine: Engine) -> Progress:
        elapsed = time.monotonic() - start
        return Progress(elapsed, judge.shared.executions, judge.cases, engine.coverage, engine.entries)

    def proceed(engine: Engine) -> bool:
        pipe.send(now := progress(engine))
        return pipe.recv() and now.seconds < (campaign.seconds or float("inf")) and not judge.exhausted

    # The corpus is part of the seed, so that a resumed campaign does not repeat itself.
    seed = 1 + int(corpus.name(f"{settings.seed} {number} {stored}"), 16) % (2**31 - 1)
    flags = [f"-seed={seed}", "-reload=10", f"-features_dir={features.absolute()}"]
    # A value profile finds what a comparison wants bit by bit. It is dear where nothing waits for Sage.
    flags.append(f"-use_value_profile={campaign.mode is not Mode.DISPUTES:d}")
    engine = Engine(judge, proceed)
    engine.run(campaign.mode, [folder], flags, timed=True)

    final = progress(engine)
    for index, form in enumerate(plan.forms):
        final.forms[form.head] = any(judge.shared.runs(Lane(index, i)) for i in range(len(plan.backends)))
    for (_, target), count in judge.verdicts.items():
        final.answers[target] += count
    # libFuzzer loads the shortest entries first, and writes a file of features for those that add any.
    useful = {path.name for path in features.iterdir()}
    final.needed = {line for line in stored if not engine.loaded or corpus.name(line) in useful}
    final.redundant = set(stored) - final.needed
    pipe.send(final)
    pipe.recv()
