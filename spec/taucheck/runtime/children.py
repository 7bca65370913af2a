"""The one way to run another program. Neither it nor anything that it starts outlives this process."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from taucheck.spec.errors import CouldNotCheck, printable

Command: TypeAlias = Sequence[str | Path]

GRACE_SECONDS = 1
"""Between SIGTERM and SIGKILL. Ninja needs the warning, since its compilers have groups of their own."""
SHOWN_CHARACTERS = 2000

_WATCHDOG = f"trap '' TERM; read _; kill -TERM 0; sleep {GRACE_SECONDS}; kill -KILL 0"


class TimedOut(CouldNotCheck):
    """A program had not finished when its time was up."""


class Child(subprocess.Popen[bytes]):
    """A program in a process group of its own, so that Ctrl-C reaches the harness alone.

    The group's leader is a watchdog that waits on a pipe from this process. However this process dies,
    SIGKILL included, the pipe closes and the watchdog ends the group.
    """

    def __init__(self, command: Command, *, env: Mapping[str, str] | None = None, **options: Any) -> None:
        """`env` adds to the environment, `options` are Popen's, and standard input is empty by default."""
        quiet = subprocess.DEVNULL
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
        )
        options.setdefault("stdin", quiet)
        environment = {**os.environ, **(env or {})}
        try:
            super().__init__(command, env=environment, process_group=self._watchdog.pid, **options)
        except BaseException:
            self.kill()
            self._watchdog.communicate()
            raise

    def send_signal(self, sig: int) -> None:
        """To the whole group. So do `terminate` and `kill`."""
        if self._watchdog.returncode is None:  # until it is reaped, no other group can have its number
            os.killpg(self._watchdog.pid, sig)

    def end(self) -> None:
        """End the group, close the pipes and collect the status. Leaving a `with` block does this."""
        if self.poll() is None:
            self.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.wait(GRACE_SECONDS)
            super().send_signal(signal.SIGKILL)  # it may have left the group
        self.kill()
        if self._watchdog.returncode is None:
            self._watchdog.communicate()
        with suppress(BrokenPipeError):
            super().__exit__(None, None, None)

    def __exit__(self, *_: object) -> None:
        self.end()


def ending(status: int) -> str:
    """A return code in words."""
    if status < 0:
        return f"signal {-status} ({signal.strsignal(-status)})"
    return f"exit status {status}"


def run(
    command: Command,
    what: str = "",
    *,
    input: str | None = None,
    timeout: float | None = None,
    **options: Any,
) -> subprocess.CompletedProcess[str]:
    """Run to the end and keep the output, whatever the status.

    If it cannot start or runs out of time, `CouldNotCheck` names it as `what`. `options` are `Child`'s.
    """
    what = what or Path(command[0]).name
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    if input is not None:
        pipes["stdin"] = subprocess.PIPE
    try:
        with Child(command, **pipes | options) as child:
            streams = child.communicate((input or "").encode(), timeout)
    except subprocess.TimeoutExpired:
        raise TimedOut(f"{what} did not finish within {timeout:g} s") from None
    except OSError as error:
        raise CouldNotCheck(f"{what} could not start: {error}") from None
    out, err = ((stream or b"").decode(errors="replace") for stream in streams)
    return subprocess.CompletedProcess(command, child.returncode, out, err)


def output(command: Command, what: str = "", **options: Any) -> str:
    """The standard output of a program that must succeed. `options` are `run`'s."""
    done = run(command, what, **options)
    if done.returncode:
        cause = (done.stderr.strip() or done.stdout.strip())[:SHOWN_CHARACTERS]
        failure = f"{what or Path(command[0]).name} failed with {ending(done.returncode)}"
        raise CouldNotCheck(f"{failure}:\n{printable(cause)}" if cause else failure)
    return done.stdout
