"""Calls a function of an image in a child process, between guard pages: on this CPU, or else under QEMU."""

import signal
import struct
import subprocess
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from taucheck.impl import toolchain
from taucheck.impl.build import compiled
from taucheck.proofs.machine.calls import GENERAL_REGISTERS, VECTOR_REGISTERS, Call, Datum, Return
from taucheck.proofs.machine.executor import LIBC
from taucheck.proofs.machine.image import BASE, Image
from taucheck.proofs.machine.relocations import AARCH64
from taucheck.proofs.machine.words import ONES
from taucheck.runtime import children
from taucheck.spec import processor
from taucheck.spec.errors import CouldNotCheck

SOURCE = Path(__file__).with_name("child.c")
SECONDS = 60
ATTEMPTS = 8
OCCUPIED = 75
"""The child's exit status if something else lies where the image must."""
NAME_BYTES = 32
VECTOR_WORDS = 8
STACK_WORDS = 128


class Crash(Exception):
    """The code was ended by the signal named."""


class CannotRun(CouldNotCheck):
    """This processor cannot run the code."""


def run(image: Image, calls: Sequence[Call]) -> list[Return]:
    command = _command(image.architecture)
    image.complete()
    imports = [(address, name) for address, name in image.imports.items() if name in LIBC]
    parts = [_pack(OCCUPIED, BASE, image.extent, len(image.memory)), bytes(image.memory), _pack(len(imports))]
    parts += (_pack(address) + name.encode().ljust(NAME_BYTES, b"\0") for address, name in imports)
    parts += [_pack(len(calls)), *(_pack(*_request(call, image.architecture)) for call in calls)]
    reply = _ask(command, b"".join(parts))
    if len(reply) != 8 * sum(2 + VECTOR_WORDS + sum(len(b.words) for b in call.blocks) for call in calls):
        raise CouldNotCheck("the process that runs the code gave no full answer")
    words = iter(struct.unpack(f"<{len(reply) // 8}Q", reply))

    def take(count: int) -> list[int]:
        return list(islice(words, count))

    return [Return(take(2), take(VECTOR_WORDS), [take(len(b.words)) for b in call.blocks]) for call in calls]


def _command(architecture: str) -> list[str | Path]:
    """The emulated processor has every extension, since other people's code may use any."""
    emulator: tuple[str, ...] = ()
    if architecture == AARCH64:
        compiler, emulator = toolchain.aarch64_compiler(), toolchain.aarch64_emulator()
    elif processor.ARCHITECTURE == "x86_64":
        compiler = toolchain.default_compiler()
    else:
        raise CannotRun("this machine cannot run x86-64 code")
    program = compiled([compiler, "-O1", SOURCE, "-ldl"], [SOURCE])
    return [*emulator, "-cpu", "max", program] if emulator else [program]


def _pack(*words: int) -> bytes:
    return struct.pack(f"<{len(words)}Q", *words)


def _data(data: Sequence[Datum], count: int = 0) -> Iterator[int]:
    """Each is whether it names a block, and then the block's number or its own value."""
    for datum in [*data, *[0] * (count - len(data))]:
        yield from (1, int(datum[1:])) if isinstance(datum, str) else (0, datum & ONES)


def _request(call: Call, architecture: str) -> Iterator[int]:
    yield len(call.blocks)
    for block in call.blocks:
        size = 8 * len(block.words) if block.size is None else block.size
        yield from (size, ONES if block.offset is None else block.offset, block.alignment, block.writable)
    for block in call.blocks:
        yield from _data([block.pointers.get(i, word) for i, word in enumerate(block.words)])
    registers = GENERAL_REGISTERS[architecture]
    yield len(call.before) + 1
    for each in (*call.before, call):
        general, stack = each.arguments[:registers], each.arguments[registers:]
        if len(stack) > STACK_WORDS or len(each.vectors) > VECTOR_REGISTERS:
            raise CouldNotCheck("the function has too many arguments to be run")
        vectors = [word for v in each.vectors for word in (*v, *[0] * (VECTOR_WORDS - len(v)))]
        yield from (each.entry, each.width, *_data(general, 8), *_data([each.result or 0]))
        yield from (len(vectors), *_data(vectors), len(stack), *_data(stack))


def _ask(command: list[str | Path], request: bytes) -> bytes:
    for _ in range(ATTEMPTS):  # the child's heap is placed at random
        try:
            with children.Child(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as child:
                reply, _ = child.communicate(request, SECONDS)
        except subprocess.TimeoutExpired:
            raise CouldNotCheck(f"the code did not return within {SECONDS} s") from None
        if child.returncode != OCCUPIED:
            break
    if child.returncode == -signal.SIGILL:
        raise CannotRun("this processor lacks an instruction that the code uses")
    if -child.returncode in (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGABRT):
        raise Crash(signal.Signals(-child.returncode).name)
    if child.returncode:
        raise CouldNotCheck(f"the process that runs the code ended with {children.ending(child.returncode)}")
    return reply
