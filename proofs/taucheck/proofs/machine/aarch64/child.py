"""Builds `child.c`, and speaks its protocol."""

import hashlib
import struct
import subprocess
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from filelock import FileLock

from taucheck.impl import toolchain
from taucheck.proofs.machine.calls import OCCUPIED, Call, Return
from taucheck.proofs.machine.elf import BASE, Image
from taucheck.proofs.machine.words import ONES
from taucheck.runtime.cache import cache_directory
from taucheck.spec.errors import CouldNotCheck

SOURCE = Path(__file__).with_suffix(".c")
ARGUMENTS = 8
NAME_BYTES = 32


def command() -> list[str]:
    """The emulated processor has every extension, since other people's code may use any."""
    compiler, emulator = toolchain.aarch64_compiler(), toolchain.aarch64_emulator()
    folder = cache_directory("replay", hashlib.sha256(bytes(compiler) + SOURCE.read_bytes()).hexdigest()[:12])
    program, partial = folder / "child", folder / "child.part"
    with FileLock(folder / "lock"):
        if not program.exists():
            words = list(map(str, (compiler, "-O1", SOURCE, "-ldl", "-o", partial)))
            done = subprocess.run(words, capture_output=True, text=True, errors="replace")
            if done.returncode:
                raise CouldNotCheck(
                    f"the program that runs AArch64 code did not compile: {done.stderr.strip()}"
                )
            partial.replace(program)
    return [*emulator, *(("-cpu", "max") if emulator else ()), str(program)]


def _pack(*words: int) -> bytes:
    return struct.pack(f"<{len(words)}Q", *words)


def request(image: Image, imports: Sequence[tuple[int, str]], calls: Sequence[Call]) -> bytes:
    parts = [_pack(OCCUPIED, BASE, len(image.memory)), bytes(image.memory), _pack(len(imports))]
    parts += (_pack(address) + name.encode().ljust(NAME_BYTES, b"\0") for address, name in imports)
    parts.append(_pack(len(calls)))
    for call in calls:
        if max(len(call.arguments), len(call.blocks)) > ARGUMENTS:
            raise CouldNotCheck(f"a function of more than {ARGUMENTS} arguments cannot be run")
        parts.append(_pack(call.entry, len(call.blocks)))
        for b in call.blocks:
            parts.append(_pack(len(b.words), b.writable, ONES if b.offset is None else b.offset, *b.words))
        for a in [*call.arguments, *[0] * ARGUMENTS][:ARGUMENTS]:
            parts.append(_pack(True, int(a[1:])) if isinstance(a, str) else _pack(False, a & ONES))
    return b"".join(parts)


def returns(reply: bytes, calls: Sequence[Call]) -> list[Return]:
    """For each call, the reply has its result and then the words of each block."""
    count = sum(1 + sum(len(b.words) for b in call.blocks) for call in calls)
    if len(reply) != 8 * count:
        raise CouldNotCheck("the process that runs the code gave no full answer")
    words = iter(struct.unpack(f"<{count}Q", reply))
    return [Return(next(words), [list(islice(words, len(b.words))) for b in call.blocks]) for call in calls]
