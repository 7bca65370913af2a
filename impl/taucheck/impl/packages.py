"""Installs the pinned tools of `toolchain.toml` into the user's cache, without root."""

import asyncio
import hashlib
import os
import shutil
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from taucheck.impl import mirrors
from taucheck.runtime import children
from taucheck.runtime.cache import cache_directory, preferred_cache
from taucheck.runtime.progress import say
from taucheck.spec.errors import CouldNotCheck

OPT_OUT = "TAUCHECK_NO_INSTALL"
_STAMP = "installed"
"""Written last: a folder without it is the remains of an interrupted install."""


def forbidden() -> bool:
    return os.environ.get(OPT_OUT, "") not in ("", "0")


@dataclass(frozen=True)
class Pin:
    name: str
    purpose: str
    size: str
    channel: str
    packages: list[str]
    executable: str = ""
    """The main program, if it has not the pin's name."""
    header: str = ""
    """What stands for the main program in a library of headers."""

    @classmethod
    def named(cls, name: str) -> "Pin":
        pins = tomllib.loads(Path(__file__).with_name("toolchain.toml").read_text(encoding="utf-8"))
        return cls(name, **pins[name])

    @property
    def prefix(self) -> Path:
        """Free of links: the installer writes it into the programs, and a link may not last."""
        digest = hashlib.sha256(repr((self.channel, self.packages)).encode()).hexdigest()
        name = f"{self.name}-{digest[:12]}"
        kept = preferred_cache() / "toolchains" / name  # of use even if it is read-only
        return (kept if os.access(kept / _STAMP, os.F_OK) else cache_directory("toolchains") / name).resolve()

    @property
    def program(self) -> Path:
        if self.header:
            return self.prefix / "include" / self.header
        return self.prefix / "bin" / (self.executable or self.name)

    def installed(self) -> bool:
        return (self.prefix / _STAMP).exists() and self.program.exists()

    def forget(self) -> None:
        """Have it installed afresh."""
        (self.prefix / _STAMP).unlink(missing_ok=True)

    def install(self) -> Path:
        """The program, installed first if need be. Concurrent callers wait for one install."""
        if self.installed():
            return self.program
        if forbidden():
            raise CouldNotCheck(f"this needs {self.purpose}, none was found, and {OPT_OUT} is set")
        lock = FileLock(self.prefix.with_suffix(".lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            say(f"waiting for another run to install {self.purpose}")
            lock.acquire()
        try:
            if not self.installed():
                self._install()
        finally:
            lock.release()
        return self.program

    def _install(self) -> None:
        say(f"installing {self.purpose} from {self.channel} into {self.prefix}")
        say(f"this takes about {self.size}, once; set {OPT_OUT}=1 to forbid it")
        shutil.rmtree(self.prefix, ignore_errors=True)
        # In a process of its own: the installer starts threads that it cannot stop.
        if children.run([sys.executable, "-P", "-m", __name__, self.name], stdout=2, stderr=2).returncode:
            raise CouldNotCheck(f"could not install {self.purpose}; mend the cause above and try again")
        (self.prefix / _STAMP).touch()


async def _download(pin: Pin) -> None:
    import rattler

    scratch = pin.prefix / "downloads"
    config = rattler.Config.load_from_default_locations("pixi")  # its mirrors, proxies and certificates
    client = rattler.Client.from_config(config)
    say(f"resolving {', '.join(pin.packages)}")
    records = await rattler.solve(
        [mirrors.locate(pin.channel)],
        pin.packages,
        gateway=rattler.Gateway(cache_dir=scratch / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    say(f"downloading {len(records)} packages, {sum(r.size or 0 for r in records) // 10**6} MB")
    await rattler.install(
        records, pin.prefix, cache_dir=scratch / "packages", execute_link_scripts=False, client=client
    )
    shutil.rmtree(scratch)
    say(f"installed {pin.purpose}")


if __name__ == "__main__":
    status = 1
    try:
        asyncio.run(_download(Pin.named(sys.argv[1])))
        status = 0
    except KeyboardInterrupt:
        pass
    except Exception as error:  # the installer's errors have no common base
        say(" ".join(str(error).split()))
    os._exit(status)  # its threads may outlive the interpreter's shutdown
