"""Calls a function of an image in a child process, between guard pages: on this CPU, or else under QEMU."""

import json
import platform
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from taucheck.proofs.machine.aarch64 import child
from taucheck.proofs.machine.calls import OCCUPIED, Call, Return
from taucheck.proofs.machine.elf import BASE, Image
from taucheck.proofs.machine.executor import LIBC
from taucheck.proofs.machine.relocations import AARCH64
from taucheck.spec.errors import CouldNotCheck

SECONDS = 60
ATTEMPTS = 8


class Crash(Exception):
    """The code was ended by the signal named."""


def run(image: Image, calls: Sequence[Call]) -> list[Return]:
    imports = [(address, name) for address, name in image.imports.items() if name in LIBC]
    if image.architecture == AARCH64:
        return child.returns(_ask(child.command(), child.request(image, imports, calls)), calls)
    if platform.machine() != "x86_64" or sys.platform != "linux":
        raise CouldNotCheck("this machine cannot run x86-64 ELF code")
    header = {"base": BASE, "occupied": OCCUPIED, "imports": imports, "calls": calls}
    request = json.dumps(header, default=vars).encode() + b"\n" + image.memory
    command = [sys.executable, "-I", "-S", str(Path(__file__).parent / "x86" / "child.py")]
    return [Return(*row) for row in json.loads(_ask(command, request))]


def _ask(command: list[str], request: bytes) -> bytes:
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
    return done.stdout
