"""From a target's name to something that can be asked."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from taucheck.diff import linked, sanitizers
from taucheck.diff.process import TIMEOUT, Failure, LineProcess, hung
from taucheck.diff.scope import MODEL, is_outside
from taucheck.diff.targets import Model, Outside, Program, Target
from taucheck.evidence.stage import Selection
from taucheck.impl import packages
from taucheck.impl.build import Build, build, flavour_for
from taucheck.spec.backends import BACKENDS, backend_name, emulated, on_processor
from taucheck.spec.errors import BadInput, CouldNotCheck, quoted
from taucheck.spec.protocol import Request

COMMAND = "cmd:"
BOUNCY_CASTLE = "bouncycastle"
LIBRARIES = ("openssl", BOUNCY_CASTLE)
BUILT_IN = (MODEL, *BACKENDS, *LIBRARIES)
_GREETINGS = ("field.add sect163k1 2 3", "point.mulgen sect283k1 5")


class Unavailable(CouldNotCheck):
    """The target does not exist on this machine."""


def target_name(text: str) -> str:
    """The canonical form of a name as a person may type it."""
    name = text.strip()
    if name.lower().startswith(COMMAND):
        if not (command := name[len(COMMAND) :].strip()) or "\0" in command:
            raise BadInput("the target cmd: needs a command after the colon")
        return COMMAND + command
    if name.lower().startswith(linked.PREFIX):
        return linked.Adapter.named(linked.PREFIX + name[len(linked.PREFIX) :]).name
    if name.lower() not in BUILT_IN:
        raise BadInput(
            f"unknown target {quoted(name)}; the targets are {', '.join(BUILT_IN)} and cmd:COMMAND"
        )
    return name.lower()


def target_names(
    targets: Iterable[str] | None, link: Sequence[Path] | None = None, cflags: Sequence[str] | None = None
) -> tuple[str, ...]:
    """Those of `--target`, or the one adapter of `--link` and `--cflags`."""
    if cflags and not link:
        raise BadInput("--cflags is for the files of --link")
    if link and targets:
        raise BadInput("--link takes the place of libbec, so it goes with neither --target nor --impl")
    if link:
        return (linked.Adapter.of(link, cflags or ()).name,)
    return tuple(dict.fromkeys(map(target_name, targets or ())))


@dataclass(frozen=True)
class Launcher:
    """A target that is built and ready to start. It pickles, so a worker process can start it."""

    name: str
    argv: tuple[str, ...] = ()
    timeout: float = TIMEOUT
    library: Build | None = None

    def open(self) -> Target:
        if self.name == MODEL:
            return Model()
        process = LineProcess(self.argv, self.timeout)
        if not is_outside(self.name):
            return Program(self.name, process)
        target = Outside(self.name, process)
        _greet(target)
        return target


def _greet(target: Target) -> None:
    """A program that can answer nothing at all is badly set up, which says nothing about its arithmetic."""
    for line in _GREETINGS:
        if not isinstance(reply := target.ask([Request.parse(line)])[0], Failure):
            return
        answer = reply
        if hung(answer):
            break
    hint = "; does it flush each reply?" if hung(answer) else ""
    said = f"; it said {answer.log.splitlines()[-1][:200]!r}" if answer.log else ""
    raise CouldNotCheck(f"{quoted(target.name)} does not answer; at `{line}` it {answer}{said}{hint}")


def available(name: str) -> bool:
    """Nothing is built or installed to find out: a target installs what it needs when it is used."""
    if name == BOUNCY_CASTLE and not packages.forbidden():
        return True
    if name in BACKENDS:
        return backend_name(name) in on_processor() or emulated(name)
    try:
        prepare(name, Selection())
    except Unavailable:
        return False
    return True


def _adapter(library: str, selection: Selection) -> tuple[str, ...]:
    from taucheck.diff.adapters import bouncycastle, libcrypto, rows

    described = [rows.row(domain) for domain in selection.domains]
    try:
        if library == BOUNCY_CASTLE:
            return (*bouncycastle.command(), *described)
        libcrypto.load()
    except CouldNotCheck as error:
        raise Unavailable(str(error)) from None
    return sys.executable, "-P", "-m", "taucheck.diff.adapters.openssl", *described


def adapter_launcher(adapter: linked.Adapter, timeout: float | None = None) -> Launcher:
    program = linked.build(adapter, "bec-eval").eval
    return Launcher(adapter.name, sanitizers.command(program), timeout or sanitizers.TIMEOUT)


def prepare(
    text: str, selection: Selection, impl: Path | None = None, timeout: float | None = None
) -> Launcher:
    """Build what the target needs for these curves. Raises `Unavailable` if this machine cannot run it."""
    name = target_name(text)
    if name.startswith(linked.PREFIX):
        return adapter_launcher(linked.Adapter.named(name), timeout)
    timeout = timeout or TIMEOUT
    if name == MODEL:
        return Launcher(name)
    if name in BACKENDS:
        if not selection.within_libbec().domains:
            raise Unavailable(selection.fields[0].beyond_libbec)
        library, backend = build(selection.domains, flavour=flavour_for(name), impl=impl), backend_name(name)
        if backend not in library.backends:
            raise Unavailable(f"this CPU cannot run the backend {name}")
        return Launcher(name, (*library.runner, str(library.eval), "--backend", backend), timeout, library)
    if name in LIBRARIES:
        return Launcher(name, _adapter(name, selection), timeout)
    return Launcher(name, ("/bin/sh", "-c", name.removeprefix(COMMAND)), timeout)
