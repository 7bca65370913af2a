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

import capstone
from capstone import x86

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
_VEX3, _EVEX = 0xC4, 0x62
_GATHERS_AND_SCATTERS = {*range(0x90, 0x94), *range(0xA0, 0xA4), 0xC6, 0xC7}
# The C library's AVX-512 string functions load and store under masks, which a trace does not record.
_TUNABLES = "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ"

_ptrace = ctypes.CDLL(None, use_errno=True).ptrace
_ptrace.argtypes = (ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p)
_decoder = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
_decoder.detail = True


class Instruction(NamedTuple):
    text: str
    exposes: tuple[tuple[tuple[int, int, int], ...], ...]
    """Sums of terms (register, mask, scale). A displacement is the same in every run, and is left out."""


def _term(name: str, scale: int = 1) -> tuple[int, int, int]:
    if name in _REGISTERS:
        return _REGISTERS.index(name), 2**64 - 1, scale
    for whole in (f"r{name[1:]}", name.removesuffix("d")):
        if name[0] in "er" and whole in _REGISTERS:
            return _REGISTERS.index(whole), 2**32 - 1, scale
    raise CouldNotCheck(f"cannot follow an address or a divisor in the register {name}")


def _addressing_alike(code: bytes) -> bytes:
    """A `vpxor` with the address registers of a VEX or EVEX instruction, of which Capstone lacks many."""
    opcode = 4 if code[0] == _EVEX else 3
    masked, in_memory = code[0] == _EVEX and code[3] & 7, code[opcode + 1] < 0xC0
    if (masked and in_memory) or (code[1] & 7 == 2 and code[opcode] in _GATHERS_AND_SCATTERS):
        raise CouldNotCheck(f"cannot tell what memory the instruction {code.hex()} touches")
    return bytes([_VEX3, code[1] & 0xE0 | 1, 0x79, 0xEF]) + code[opcode + 1 :]


@cache
def decode(code: bytes) -> Instruction:
    found = next(_decoder.disasm(code, 0, 1), None)
    text = f"{found.mnemonic} {found.op_str}".strip() if found else code.hex()
    if code[0] == _EVEX or (found is None and code[0] == _VEX3):
        found = next(_decoder.disasm(_addressing_alike(code), 0, 1), None)
    if found is None:
        raise CouldNotCheck(f"cannot decode the instruction {code.hex()}")
    name, exposes = found.mnemonic, []
    memory = [operand.mem for operand in found.operands if operand.type == x86.X86_OP_MEM]
    for operand in memory if name not in ("lea", "nop") else ():
        parts = ((operand.base, 1), (operand.index, operand.scale))
        names = [(found.reg_name(register), scale) for register, scale in parts if register]
        exposes.append(tuple(_term(*part) for part in names if part[0] not in ("rip", "riz", "eiz")))
    registers = [found.reg_name(operand.reg) for operand in found.operands if operand.type == x86.X86_OP_REG]
    if name in ("div", "idiv"):  # their time depends on their operands
        exposes += [(_term(register),) for register in ("rax", "rdx", *registers)]
    elif name in ("bt", "btc", "btr", "bts") and memory:  # the bit's number is part of the address
        exposes += [(_term(register),) for register in registers]
    elif name == "xlatb" or "maskmov" in name:
        raise CouldNotCheck(f"cannot tell what memory `{name}` touches")
    return Instruction(text, tuple(filter(None, exposes)))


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
        while len(trace) < MAX_STEPS:
            if _ptrace(_GETREGS, self._pid, None, registers):
                raise CouldNotCheck(f"cannot read the registers: {os.strerror(ctypes.get_errno())}")
            address = registers[_RIP]
            text, exposes = self.instructions.get(address) or self._decode(address)
            if not self._resume(_SINGLESTEP):
                raise CouldNotCheck("the traced program ended inside a stretch")
            if text == "int3":
                return trace
            values = [sum((registers[r] & mask) * scale for r, mask, scale in terms) for terms in exposes]
            trace.append((address, registers[_RSP], *values))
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
