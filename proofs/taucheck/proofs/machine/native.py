"""Calls a function of an image on the real CPU, in a child process, between guard pages."""

import json
import platform
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from taucheck.proofs.machine.elf import BASE, Image
from taucheck.proofs.machine.executor import LIBC
from taucheck.spec.errors import CouldNotCheck

SECONDS = 60
ATTEMPTS = 8
OCCUPIED = 75
"""The child's exit status if something else lies where the image must."""


@dataclass(frozen=True)
class Block:
    """A buffer, with its content on entry."""

    words: list[int]
    writable: bool
    offset: int | None = None
    """How many bytes after a guard page it begins. By default it ends at one."""


@dataclass(frozen=True)
class Call:
    entry: int
    blocks: list[Block]
    arguments: list[int | str]
    """A number, or `"@i"` for the address of block i."""


@dataclass(frozen=True)
class Return:
    result: int
    blocks: list[list[int]]


class Crash(Exception):
    """The code was ended by the signal named."""


def run(image: Image, calls: Sequence[Call]) -> list[Return]:
    if platform.machine() != "x86_64" or sys.platform != "linux":
        raise CouldNotCheck("this machine cannot run x86-64 ELF code")
    imports = [(address, name) for address, name in image.imports.items() if name in LIBC]
    header = {"base": BASE, "occupied": OCCUPIED, "imports": imports, "calls": calls}
    request = json.dumps(header, default=vars).encode() + b"\n" + image.memory
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("child.py"))]
    for _ in range(ATTEMPTS):  # the child's heap is placed at random
        try:
            done = subprocess.run(command, input=request, capture_output=True, timeout=SECONDS, check=False)
        except subprocess.TimeoutExpired:
            raise CouldNotCheck(f"the code did not return within {SECONDS} s") from None
        if done.returncode != OCCUPIED:
            break
    if done.returncode == -signal.SIGILL:
        raise CouldNotCheck("this CPU lacks an instruction that the code uses")
    if -done.returncode in (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGABRT):
        raise Crash(signal.Signals(-done.returncode).name)
    if done.returncode:
        raise CouldNotCheck(f"the process that runs the code ended with status {done.returncode}")
    return [Return(*row) for row in json.loads(done.stdout)]
