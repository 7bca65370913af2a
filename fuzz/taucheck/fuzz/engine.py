"""Runs libFuzzer, with the judge at the other end of its pipe."""

import fcntl
import os
import re
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from taucheck.diff import sanitizers
from taucheck.diff.process import Breakdown, Failure
from taucheck.fuzz.judge import Judge
from taucheck.fuzz.plan import MAX_INPUT, Mode
from taucheck.runtime.children import Child
from taucheck.spec.errors import CouldNotCheck, printable

_FLAGS = (
    f"-max_len={MAX_INPUT}",
    "-entropic=0",  # it credits a mutant to the entry that it offered, which the mutator is free to pass over
    "-timeout=0",  # waiting for the judge would count; `Engine` watches for hangs itself
    "-reduce_inputs=0",  # entries have nearly fixed lengths, and the search for shorter ones is slow
    "-rss_limit_mb=0",
    "-detect_leaks=0",
    "-print_funcs=0",
)
_PIPE_BYTES = {True: 1 << 16, False: 4096}
"""By whether every case is cheap to judge. The target must not get many seconds ahead of the judge."""
_KEPT_LOG = 1 << 15
_TICK = 0.2
_ENDED_FROM_OUTSIDE = (72, -signal.SIGKILL, -signal.SIGHUP)
"""libFuzzer exits with the first after SIGINT or SIGTERM."""
_STATUS = re.compile(r"\bcov: (\d+) ft: \d+ corp: (\d+)")


@dataclass
class Engine:
    judge: Judge
    proceed: Callable[["Engine"], bool] = lambda _: True
    """Asked several times a second."""
    timeout: float | None = None
    """For one case, in place of `sanitizers.TIMEOUT`."""
    coverage: int = 0
    """Edges of the library's control-flow graph that were reached."""
    entries: int = 0
    loaded: bool = False
    """Whether libFuzzer has run all of the corpus that it was given."""
    _child: int | None = None

    def cpu_seconds(self) -> float:
        """Of this process, of its children that have ended, and of libFuzzer if it is running."""
        seconds = sum(os.times()[:4])
        if self._child:
            user, system = Path(f"/proc/{self._child}/stat").read_text().rpartition(")")[2].split()[11:13]
            seconds += (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
        return seconds

    def run(self, mode: Mode, folders: Sequence[Path], flags: Sequence[str], *, timed: bool) -> bool:
        """Start it again after each crash. True if it came to its own end. It writes to the first folder."""
        self.judge.timed = timed
        while not self.judge.enough:
            with tempfile.TemporaryDirectory(prefix="taucheck-fuzz-") as scratch:
                outcome = self._once(mode, [*flags, *(str(f.absolute()) for f in folders)], Path(scratch))
            if isinstance(outcome, bool):
                return outcome
            if not (running := self.judge.shared.running()):
                said = printable("\n".join(outcome.log.splitlines()[-12:]))
                raise CouldNotCheck(f"the fuzzer itself {outcome}\n{said}")
            self.judge.shared.forget_running()
            self.judge.broke_down(*running, outcome)
        return False

    def _once(self, mode: Mode, arguments: list[str], scratch: Path) -> bool | Failure:
        judge, shared = self.judge, self.judge.shared.descriptor
        reading, writing = os.pipe()
        with open(reading, "rb", buffering=0) as pipe:  # noqa: PTH123 (a descriptor)
            try:
                fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES[judge.quick])
                plan = scratch / "plan"
                plan.write_text(judge.plan.text(mode, timed=judge.timed, judge=writing, shared=shared))
                process = Child(
                    [judge.built.program("bec-fuzz"), *_FLAGS, *arguments],
                    cwd=scratch,
                    env=sanitizers.environment() | {"TAUCHECK_FUZZ_PLAN": str(plan)},
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=(writing, shared),
                )
            finally:
                os.close(writing)
            with process:
                try:
                    self._child = process.pid
                    return self._attend(process, pipe.fileno())
                finally:
                    self._child = None
                    process.kill()

    def _attend(self, process: Child, pipe: int) -> bool | Failure:
        assert process.stdout
        events, partial, log = select.poll(), {pipe: b"", process.stdout.fileno(): b""}, ""
        for descriptor in partial:
            events.register(descriptor, select.POLLIN)
        executions, cases, stalled, tick = -1, -1, 0.0, 0.0
        last: int | None = None  # the case that was under way when the run was to end
        while partial:
            for descriptor, _ in events.poll(1000 * _TICK):
                if not (chunk := os.read(descriptor, 1 << 16)):
                    events.unregister(descriptor)
                    del partial[descriptor]
                    continue
                complete, _, rest = (partial[descriptor] + chunk).rpartition(b"\n")
                partial[descriptor] = rest if descriptor == pipe else rest[-_KEPT_LOG:]
                if text := complete.decode(errors="replace"):
                    if descriptor == pipe:
                        self._weigh(text)
                    else:
                        self._note(text)
                        log = f"{log}{text}\n"[-_KEPT_LOG:]
            if self.judge.enough:
                return False
            if time.monotonic() > tick:
                tick = time.monotonic() + _TICK
                running = self.judge.shared.running()
                if not self.proceed(self) and last is None:
                    last = self.judge.shared.executions
                if last is not None and not (running and last == self.judge.shared.executions):
                    return False  # only once that case has its answer, or a hang would pass
                # In ticks and not by the clock, so that a machine that was suspended has not hung.
                stalled = stalled + _TICK if (executions, cases) == self._counts() else 0
                executions, cases = self._counts()
                if stalled > (limit := self.timeout if running and self.timeout else sanitizers.TIMEOUT):
                    return Failure(Breakdown.HANG, f"no reply within {limit:g} s")
        status = process.wait()
        if status in _ENDED_FROM_OUTSIDE:
            raise CouldNotCheck("something outside taucheck ended the fuzzer")
        crashed = status or self.judge.shared.running()
        return Failure(Breakdown.CRASH, f"exit status {status}", log) if crashed else True

    def _counts(self) -> tuple[int, int]:
        return self.judge.shared.executions, self.judge.cases

    def _weigh(self, lines: str) -> None:
        for line in lines.split("\n"):
            if self.judge.found and self.judge.enough:
                return
            self.judge.weigh(line)

    def _note(self, text: str) -> None:
        self.loaded |= "\tINITED" in text
        for coverage, entries in _STATUS.findall(text)[-1:]:
            self.coverage, self.entries = int(coverage), int(entries)
