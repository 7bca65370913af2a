"""Single-steps an x86-64 Linux program and records the address of each instruction and of what it touches.

The program marks each stretch to be recorded with an `int3` before it and an `int3` after it. Between
stretches it runs at full speed.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

import iced_x86 as iced

from taucheck.spec.errors import CouldNotCheck

Step: TypeAlias = tuple[int, ...]
"""The instruction's address, the stack pointer, and whatever else the instruction exposes."""

MAX_STEPS = 20_000_000

_TRACEME, _CONT, _SINGLESTEP, _GETREGS, _SETOPTIONS, _EXITKILL = 0, 7, 9, 12, 0x4200, 1 << 20
_REGISTERS = "r15 r14 r13 r12 rbp rbx r11 r10 r9 r8 rax rcx rdx rsi rdi orig_rax rip cs eflags rsp".split()  # noqa: SIM905
"""The start of the kernel's `user_regs_struct`."""
_RIP, _RSP = _REGISTERS.index("rip"), _REGISTERS.index("rsp")
_REGISTER_WORDS = 27
_LONGEST_INSTRUCTION = 15
_TUNABLES = "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ"
"""The C library's AVX-512 string functions access memory under masks that no trace can show."""
_NAMES = {number: name.lower() for name, number in vars(iced.Register).items() if name.isupper()}

_ptrace = ctypes.CDLL(None, use_errno=True).ptrace
_ptrace.argtypes = (ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p)

Term: TypeAlias = tuple[int, int, int]
"""A register's place, a mask of its bits, and a scale."""


class Instruction(NamedTuple):
    text: str
    exposes: tuple[tuple[Term, ...], ...]
    """Sums of terms. A displacement is the same in every run, and is left out."""
    masked_by: str = ""
    """The mask register that says which memory it touches."""
    sets_masks: tuple[tuple[str, Term | None], ...] = ()
    """Each mask register that it writes, and from where if that is a general register."""


def _term(register: int, scale: int = 1) -> Term:
    info = iced.RegisterInfo(register)
    if _NAMES[info.full_register] not in _REGISTERS or _NAMES[register] in ("ah", "bh", "ch", "dh"):
        raise CouldNotCheck(f"cannot follow an address or a divisor in the register {_NAMES[register]}")
    return _REGISTERS.index(_NAMES[info.full_register]), 2 ** (8 * info.size) - 1, scale


@cache
def decode(code: bytes) -> Instruction:
    found = iced.Decoder(64, code).decode()
    if found.is_invalid:
        raise CouldNotCheck(f"cannot decode the instruction {code.hex()}")
    text, info = f"{found:i}", iced.InstructionInfoFactory().info(found)
    name, memory = text.partition(" ")[0], info.used_memory()
    if "maskmov" in name:
        raise CouldNotCheck(f"cannot tell what memory `{name}` touches")
    exposes = [
        tuple(_term(*part) for part in ((used.base, 1), (used.index, used.scale)) if part[0])
        for used in memory
    ]
    operands = (i for i in range(found.op_count) if found.op_kind(i) == iced.OpKind.REGISTER)
    registers = list(map(found.op_register, operands))
    if name in ("div", "idiv"):  # their time depends on their operands
        exposes += [(_term(register),) for register in (iced.Register.RAX, iced.Register.RDX, *registers)]
    elif name in ("bt", "btc", "btr", "bts") and memory:  # the bit's number is part of the address
        exposes += [(_term(register),) for register in registers]
    general = [register for register in registers if iced.RegisterExt.is_gpr(register)]
    source = _term(general[0]) if name.startswith("kmov") and general else None
    written = (
        used.register
        for used in info.used_registers()
        if iced.RegisterExt.is_k(used.register) and used.access != iced.OpAccess.READ
    )
    return Instruction(
        text,
        tuple(filter(None, exposes)),
        _NAMES[found.op_mask] if found.has_op_mask and memory else "",
        tuple((_NAMES[register], source) for register in written),
    )


def exposed(instruction: Instruction, registers: Sequence[int], masks: dict[str, int]) -> list[int]:
    """What it shows to an observer. It keeps in `masks` the mask registers whose values are known."""

    def value(*terms: Term) -> int:
        return sum((registers[place] & mask) * scale for place, mask, scale in terms)

    values = [value(*terms) for terms in instruction.exposes]
    if instruction.masked_by:
        if instruction.masked_by not in masks:
            raise CouldNotCheck(f"cannot tell what memory `{instruction.text}` touches")
        values.append(masks[instruction.masked_by])
    for name, source in instruction.sets_masks:
        masks.pop(name, None)
        if source:
            masks[name] = value(source)
    return values


def _become_tracee() -> None:
    if _ptrace(_TRACEME, 0, None, None):
        raise OSError


class Tracee:
    """A running program, stopped between stretches."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process, self._pid, self._ended = process, process.pid, False
        self.instructions: dict[int, Instruction] = {}

    def _resume(self, request: int) -> bool:
        """Whether it stopped again, as opposed to exiting with success."""
        if self._ended:
            return False
        _ptrace(request, self._pid, None, None)
        _, status = os.waitpid(self._pid, os.WUNTRACED)
        if os.WIFSTOPPED(status) and os.WSTOPSIG(status) == signal.SIGTRAP:
            return True
        if os.WIFSTOPPED(status):
            raise CouldNotCheck(f"the traced program got the signal {signal.strsignal(os.WSTOPSIG(status))}")
        self._ended, self._process.returncode = True, os.waitstatus_to_exitcode(status)
        if status:
            raise CouldNotCheck(f"the traced program ended with status {self._process.returncode}")
        return False

    def _decode(self, address: int) -> Instruction:
        with Path(f"/proc/{self._pid}/mem").open("rb", buffering=0) as memory:
            code = os.pread(memory.fileno(), _LONGEST_INSTRUCTION, address)
        self.instructions[address] = decode(code)
        return self.instructions[address]

    def stretch(self) -> list[Step] | None:
        """The trace of the next stretch, or None if the program has ended."""
        if not self._resume(_CONT):
            return None
        registers = (ctypes.c_uint64 * _REGISTER_WORDS)()
        trace: list[Step] = []
        masks: dict[str, int] = {}
        while len(trace) < MAX_STEPS:
            if _ptrace(_GETREGS, self._pid, None, registers):
                raise CouldNotCheck(f"cannot read the registers: {os.strerror(ctypes.get_errno())}")
            address = registers[_RIP]
            instruction = self.instructions.get(address) or self._decode(address)
            if not self._resume(_SINGLESTEP):
                raise CouldNotCheck("the traced program ended inside a stretch")
            if instruction.text == "int3":
                return trace
            trace.append((address, registers[_RSP], *exposed(instruction, registers[:], masks)))
        raise CouldNotCheck(f"a stretch is longer than {MAX_STEPS} instructions")

    def finish(self) -> str:
        """Run to the end at full speed. Gives its standard error, which must be short."""
        while self._resume(_CONT):
            pass
        return self._process.stderr.read() if self._process.stderr else ""

    def locate(self, address: int) -> tuple[Path, int]:
        """The file that holds this instruction, and its distance from where the file is loaded."""
        bases: dict[str, int] = {}
        for line in Path(f"/proc/{self._pid}/maps").read_text(errors="replace").splitlines():
            span, *_, file = line.split(maxsplit=5)
            start, end = (int(bound, 16) for bound in span.split("-"))
            base = bases.setdefault(file, start)
            if start <= address < end:
                return Path(file), address - base
        raise CouldNotCheck(f"no file is mapped at {address:#x}")


@contextlib.contextmanager
def traced(command: Sequence[str | Path]) -> Iterator[Tracee]:
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"GLIBC_TUNABLES": _TUNABLES},
            preexec_fn=_become_tracee,
        )
    except subprocess.SubprocessError:
        raise CouldNotCheck("this system forbids ptrace") from None
    # The two processes take turns, which costs far less on one core than across two.
    cores = os.sched_getaffinity(0)
    core = {ctypes.CDLL(None).sched_getcpu()}
    try:
        os.waitpid(process.pid, os.WUNTRACED)
        _ptrace(_SETOPTIONS, process.pid, None, _EXITKILL)
        for pid in (0, process.pid):
            os.sched_setaffinity(pid, core)
        yield Tracee(process)
    finally:
        os.sched_setaffinity(0, cores)
        with process:  # closes the pipe and waits
            process.kill()
