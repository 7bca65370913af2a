"""The stage `diff`, at the speed of the C.

For one seed the stage always sends the same requests. So it runs once, on the unmutated code, and all that
was said is kept. A mutant gets those requests, and only a reply that differs goes to the stage's judge.
"""

import gzip
import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock

from taucheck.diff import stage
from taucheck.diff.campaign import METHOD, STAGE
from taucheck.diff.comparison import Options, finding
from taucheck.diff.launch import Launcher
from taucheck.diff.process import Failure, LineProcess
from taucheck.diff.scope import Scope
from taucheck.diff.targets import Program, Target
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Settings
from taucheck.model.oracle import Case
from taucheck.spec.protocol import Request

TURNS = (0, 100, 500, 2000, None)
"""Where the processes take turns. The first requests of each meet every operation, and most mutants."""

Conversation: TypeAlias = tuple[str, list[tuple[str, str]]]
"""A backend, and the requests and replies of one process of it."""


class _Tap(LineProcess):
    def __init__(self, launcher: Launcher, said: list[tuple[str, str]]) -> None:
        super().__init__(launcher.argv, launcher.timeout)
        self._said = said

    def exchange(self, lines: Sequence[str]) -> list[str | Failure]:
        replies = super().exchange(lines)
        self._said += zip(lines, map(str, replies), strict=False)
        return replies


@dataclass(frozen=True)
class _Recorder(Launcher):
    conversations: list[Conversation] = field(default_factory=list, compare=False)

    def open(self) -> Target:
        self.conversations.append((self.name, []))
        return Program(self.name, _Tap(self, self.conversations[-1][1]))


class _Heard(LineProcess):
    """Gives a reply that has come already, so that a `Program` can read it."""

    def __init__(self, reply: str | Failure) -> None:
        super().__init__(())
        self._reply = reply

    def exchange(self, lines: Sequence[str]) -> list[str | Failure]:
        return [self._reply]


def record(settings: Settings, path: Path) -> Iterator[Evidence]:
    """Run the stage, unless its transcript is there. Nothing is kept of a run that does not pass."""
    with FileLock(path.with_name("lock")):
        if path.exists():
            return
        said: list[Conversation] = []
        targets = [_Recorder(t.name, t.argv, conversations=said) for t in stage.launchers(settings)[0]]
        jobs = stage.split(stage.plan(settings, Scope(), targets), Options(settings))
        records = [evidence for job in jobs for evidence in job.run()]
        if all(evidence.outcome.held for evidence in records):
            for older in sorted(path.parent.glob("*.json.gz"), key=lambda p: p.stat().st_mtime)[:-3]:
                older.unlink()
            path.with_suffix(".part").write_bytes(gzip.compress(json.dumps(said).encode(), 1))
            path.with_suffix(".part").replace(path)
    yield from records


@lru_cache(maxsize=3)
def _load(path: Path) -> list[Conversation]:
    return list(json.loads(gzip.decompress(path.read_bytes())))


def _judged(settings: Settings, backend: str, line: str, reply: str | Failure) -> Iterator[Evidence]:
    request = Request.parse(line, settings.registry)
    target = Program(backend, _Heard(reply))
    case = Case(request.op, request.domain, request.args)
    if found := finding(target, request, case, target.ask([request])[0], None):
        claim, where = "agrees with the Sage definition", (request.domain.name, backend)
        yield Evidence(STAGE, request.name, claim, METHOD, Outcome.FAILED, *where, detail=found.describe())


def replay(settings: Settings, path: Path) -> Iterator[Evidence]:
    """The findings, as they come. Each process gets its requests in the stage's own order."""
    ready = {launcher.name: launcher for launcher in stage.launchers(settings)[0]}
    with ExitStack() as stack:
        talks = []
        for backend, said in _load(path):
            if backend in ready:  # the gate does not run a backend that the mutant fails to detect
                process = LineProcess(ready[backend].argv, ready[backend].timeout)
                stack.callback(process.kill)
                talks.append([(backend, process, said[i:j]) for i, j in itertools.pairwise(TURNS)])
        for backend, process, turn in itertools.chain(*zip(*talks, strict=True)):
            replies = process.exchange([line for line, _ in turn])
            for (line, before), reply in zip(turn, replies, strict=False):
                if reply != before:
                    yield from _judged(settings, backend, line, reply)
