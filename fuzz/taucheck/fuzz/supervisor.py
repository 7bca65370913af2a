"""Runs a campaign: keeps a worker on every shard until its time is spent, and keeps the corpus."""

import itertools
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from taucheck.diff import findings
from taucheck.diff.findings import Finding
from taucheck.fuzz import corpus
from taucheck.fuzz.campaign import Assignment, Campaign, Subject, Suspect, shards
from taucheck.fuzz.progress import Found, Message, Progress, total
from taucheck.fuzz.workers import Workers
from taucheck.spec import parameter_files
from taucheck.spec.errors import BadInput, CouldNotCheck, TaucheckError


@dataclass
class Result:
    progress: Progress = field(default_factory=Progress)
    findings: dict[Path, Finding] = field(default_factory=dict)
    interrupted: bool = False
    error: TaucheckError | None = None
    """What ended the campaign before its time."""


@dataclass
class _Shard:
    subjects: list[Subject]
    workers: set[int] = field(default_factory=set)
    elapsed: float = 0
    finished: bool = False


def run(campaign: Campaign, workers: Workers, show: Callable[[Result], None]) -> Result:
    """`show` is called with the state so far, several times a second. Ctrl-C ends the campaign in order."""
    if not (subjects := campaign.subjects()):
        raise CouldNotCheck("nothing to fuzz: none of these operations applies to these curves and targets")
    store = corpus.Store(campaign.settings.directory)
    store.folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(store.folder / "lock").acquire(timeout=0)
    except Timeout:
        raise BadInput(f"another campaign is using {store.folder}; give this one another --dir") from None
    with lock:
        store.fold()
        supervisor = _Supervisor(campaign, workers, store, shards(subjects, max(1, workers.free())))
        result = supervisor.result
        with _interruptible(result):
            try:
                while supervisor.step():
                    show(result)
            except TaucheckError as error:
                result.error = error  # workers may still be writing, so the next campaign folds the corpus
                return result
        # What is redundant while some code is switched off may not be so otherwise.
        redundant = () if result.findings else result.progress.redundant - result.progress.needed
        try:
            result.progress.entries = len(store.fold(redundant))
        except OSError as error:  # a full disk must not hide a finding
            result.error = CouldNotCheck(f"could not write {store.file}: {error.strerror}")
    return result


def _suspects(directory: Path) -> list[Suspect]:
    """A failing input need not be in the corpus, and a resumed campaign may not come upon it again."""
    suspects = set()
    for path in (directory / "findings").glob("*.json"):
        with suppress(BadInput, OSError):  # some other file
            finding = findings.load(path)
            if line := corpus.canonical(finding.request, parameter_files.loads(finding.parameters)):
                suspects.add((line, finding.before))
    return sorted(suspects)


@contextmanager
def _interruptible(result: Result) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        if result.interrupted:
            raise KeyboardInterrupt
        result.interrupted = True

    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, interrupt))
        yield


class _Supervisor:
    def __init__(
        self, campaign: Campaign, workers: Workers, store: corpus.Store, work: list[list[Subject]]
    ) -> None:
        self.result = Result()
        self._campaign, self._workers, self._store = campaign, workers, store
        self._shards = [_Shard(subjects) for subjects in work]
        self._latest: dict[int, Progress] = {}
        self._numbers = itertools.count()
        self._suspects = _suspects(campaign.settings.directory)

    def step(self) -> bool:
        """False when the campaign is over."""
        for shard in self._shards:
            shard.finished |= self.result.interrupted
            for worker in shard.workers if shard.finished else ():
                self._workers.stop(worker)
        if all(shard.finished and not shard.workers for shard in self._shards):
            return False
        self._start_workers()
        for worker, message in self._workers.gather():
            self._receive(worker, message)
        self.result.progress = total(self._latest.values())
        return True

    def _start_workers(self) -> None:
        unfinished, lines = [shard for shard in self._shards if not shard.finished], None
        while unfinished:
            shard = min(unfinished, key=lambda s: len(s.workers))
            if shard.workers and self._workers.free() <= 0:
                return
            lines = lines or [*corpus.seeds(), *self._store.lines()]
            names = {name for _, domain in shard.subjects for name in (domain.name, domain.field.name)}
            stored = [line for line in lines if names.intersection(line.split()[1:2])]
            worker, index = next(self._numbers), self._shards.index(shard)
            assignment = Assignment(
                self._campaign, worker, index, shard.subjects, stored, self._suspects, shard.elapsed
            )
            if not self._workers.start(assignment):
                return
            shard.workers.add(worker)

    def _receive(self, worker: int, message: Message) -> None:
        shard = next(shard for shard in self._shards if worker in shard.workers)
        if isinstance(message, Progress):
            self._latest[worker] = message
            shard.elapsed = max(shard.elapsed, message.seconds)
        elif isinstance(message, Found):
            self.result.findings[message.path] = message.finding
        else:
            shard.workers.remove(worker)
            shard.finished |= not message.error
            if message.error and not self._workers.survives(message.error):
                raise message.error
