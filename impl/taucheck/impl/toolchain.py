"""Finds the compilers, valgrind, QEMU and Java: the machine's own if they do the job, else pinned ones.

Whether a tool does the job is settled by using it on a tiny program. A success is remembered for as long
as the tool's file stays the same. A failure is not, since installing a package may mend it.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from taucheck.impl.packages import Pin
from taucheck.runtime import children
from taucheck.runtime.cache import cache_directory
from taucheck.runtime.digests import digest
from taucheck.runtime.progress import say
from taucheck.spec.backends import ON_AARCH64
from taucheck.spec.errors import CouldNotCheck, printable, quoted

OLDEST_CLANG = 14
PROBE_SECONDS = 120

_MAIN = "int main(int argc, char **argv) { return argc != 1 || !argv[0]; }\n"
_FUZZER = f"""
#include <string.h>
#if __clang_major__ < {OLDEST_CLANG}
#error this clang is too old
#endif
int LLVMFuzzerTestOneInput(const char *data, size_t size) {{ return 0; }}
"""
_SYSTEM_ROOT = ("--sysroot=/",)
_PMULL = """
#include <arm_neon.h>
int main(int argc, char **argv) { return vmull_p64(argc + 2, 3) != 5; }
"""
_EMULATED_CPU = "cortex-a72"  # Armv8.0 with PMULL: any later instruction faults


Probe = Callable[[Path, Path], None]


class CannotRunHere(CouldNotCheck):
    """No build of a tool can run on this machine, and only root can change that."""


class _Unsuitable(Exception):
    """Why a tool does not do the job."""


def _run(*command: str | Path, source: str = "", cwd: Path | None = None) -> str:
    try:
        done = children.run(command, input=source, cwd=cwd, timeout=PROBE_SECONDS)
    except CouldNotCheck as error:
        raise _Unsuitable(str(error)) from None
    if done.returncode:
        raise _Unsuitable(done.stderr.strip().partition("\n")[0] or children.ending(done.returncode))
    return done.stdout


def _symbolizer_of(compiler: Path) -> Path:
    beside = compiler.resolve().with_name("llvm-symbolizer")
    if found := shutil.which(beside) or shutil.which(beside.name):
        return Path(found)
    raise _Unsuitable("there is no llvm-symbolizer beside it or on the path")


def _probe_clang(compiler: Path, scratch: Path) -> None:
    _run(_symbolizer_of(compiler), "--version")
    program = scratch / "probe"
    _run(compiler, "-fsanitize=fuzzer,address,undefined", "-xc", "-", "-o", program, source=_FUZZER)
    _run(program, "-runs=1", "-detect_leaks=0", cwd=scratch)


def _probe_sanitizer(name: str, compiler: Path, scratch: Path) -> None:
    _run(compiler, f"-fsanitize={name}", "-xc", "-", "-o", scratch / "probe", source=_MAIN)
    for _ in range(16):  # a runtime may crash at only some of the addresses that the kernel picks
        _run(scratch / "probe")


def _probe_memory(compiler: Path, scratch: Path) -> None:
    _probe_sanitizer("memory", compiler, scratch)


def _probe_thread(compiler: Path, scratch: Path) -> None:
    _probe_sanitizer("thread", compiler, scratch)


def _probe_system_root(compiler: Path, scratch: Path) -> None:
    _run(compiler, *_SYSTEM_ROOT, "-fsanitize=fuzzer", "-xc", "-", "-o", scratch / "probe", source=_FUZZER)


def _probe_valgrind(program: Path, _: Path) -> None:
    version = tuple(map(int, re.findall(r"\d+", _run(program, "--version"))[:2]))
    if version < (3, 23):
        raise _Unsuitable("it is older than 3.23, and may not decode an AVX move that clang emits")
    try:
        _run(program, "--quiet", "--tool=memcheck", shutil.which("true") or "true")
    except _Unsuitable as reason:
        if "a function redirection" in str(reason):
            raise CannotRunHere(
                "valgrind cannot run without the C library's debug symbols (libc6-dbg, glibc-debuginfo)"
            ) from None
        raise


def _probe_aarch64_compiler(compiler: Path, scratch: Path) -> None:
    _run(compiler, "-march=armv8-a+crypto", "-xc", "-", "-o", scratch / "probe", source=_PMULL)


def _emulation(qemu: Path) -> tuple[str, ...]:
    loader = _run(aarch64_compiler(), "-print-file-name=ld-linux-aarch64.so.1").strip()
    return str(qemu), "-cpu", _EMULATED_CPU, "-L", str(Path(loader).parent.resolve().parent)


def _probe_qemu(qemu: Path, scratch: Path) -> None:
    version = tuple(map(int, re.findall(r"\d+", _run(qemu, "-version").partition(" version ")[2])[:2]))
    if not (9, 1) <= version < (11,) or "-plugin" not in _run(qemu, "-h"):
        raise _Unsuitable("the constant-time check needs the plugin interface of QEMU 9.1 to 10")
    _probe_aarch64_compiler(aarch64_compiler(), scratch)
    _run(*_emulation(qemu), scratch / "probe")


def _probe_java(program: Path, _: Path) -> None:
    if not re.search(r"^jdk\.compiler@(1[1-9]|[2-9]\d)", _run(program, "--list-modules"), re.MULTILINE):
        raise _Unsuitable("it is older than 11, or has no compiler")


def _fault(program: Path, probe: Probe) -> str | None:
    """Why the program fails the probe, or None if it passes."""
    status = program.stat()
    identity = (probe.__name__, program.resolve(), status.st_size, status.st_mtime_ns, os.uname().release)
    passed = cache_directory("toolchains", "probed") / digest(identity)
    if not passed.exists():
        with tempfile.TemporaryDirectory(dir=passed.parent) as scratch:
            try:
                probe(program, Path(scratch))
            except _Unsuitable as reason:
                return printable(str(reason))
        passed.touch()
    return None


def _on_path(name: str) -> Iterator[Path]:
    """`name` and then `name-N`, the newest first."""
    found = {path.name for folder in os.get_exec_path() for path in Path(folder).glob(f"{name}-[0-9]*")}
    versions = [int(match[1]) for text in found if (match := re.fullmatch(rf"{name}-(\d+)", text))]
    for candidate in (name, *(f"{name}-{version}" for version in sorted(versions, reverse=True))):
        if path := shutil.which(candidate):
            yield Path(path).absolute()


def _named_by(variable: str) -> Path | None:
    if not (name := os.environ.get(variable, "").strip()):
        return None
    if path := shutil.which(name):
        return Path(path).absolute()
    raise CouldNotCheck(f"{variable} is {quoted(name)}, which is not a program")


def _find(name: str, variable: str, pin: Pin, probe: Probe, wish: Probe | None = None) -> Path:
    """The machine's own program is preferred to the pinned one only if it passes `wish` too."""
    program = _named_by(variable)
    if not program and pin.installed() and _fault(pin.program, probe):
        pin.forget()  # it is damaged
    if not program and not pin.installed():
        suitable = (path for path in _on_path(name) if not _fault(path, probe))
        program = next((path for path in suitable if not (wish and _fault(path, wish))), None)
    program = program or pin.install()
    if reason := _fault(program, probe):
        raise CouldNotCheck(f"this needs {pin.purpose}, and {program} does not work here: {reason}")
    return program


@cache
def clang() -> Path:
    """A clang with libFuzzer, ASan, UBSan and a symbolizer. `$TAUCHECK_CLANG` names one."""
    return _find("clang", "TAUCHECK_CLANG", Pin.named("clang"), _probe_clang, wish=_probe_memory)


def require_sanitizer(name: Literal["memory", "thread"]) -> None:
    """These two need an address layout that a container or `vm.mmap_rnd_bits` may deny them."""
    if reason := _fault(clang(), _probe_memory if name == "memory" else _probe_thread):
        raise CannotRunHere(f"clang's {name} sanitizer does not run on this machine: {reason}")


@cache
def clang_for_system_libraries() -> tuple[str, ...]:
    """The flags with which `clang()` finds the machine's headers and libraries, if the machine has any.

    The pinned clang has a C library of its own, and by default looks nowhere else.
    """
    return () if _fault(clang(), _probe_system_root) else _SYSTEM_ROOT


def symbolizer() -> Path:
    """The `llvm-symbolizer` that goes with `clang()`."""
    return _symbolizer_of(clang())


def llvm_tool(name: str) -> Path:
    """The `llvm-cov` or `llvm-profdata` that goes with `clang()`."""
    if found := shutil.which(clang().resolve().with_name(name)) or shutil.which(name):
        return Path(found)
    raise CouldNotCheck(f"there is no {name} beside {clang()} or on the path")


@cache
def valgrind() -> Path:
    """A valgrind whose memcheck runs here. `$TAUCHECK_VALGRIND` names one."""
    return _find("valgrind", "TAUCHECK_VALGRIND", Pin.named("valgrind"), _probe_valgrind)


@cache
def java() -> Path:
    """A Java that runs a source file. `$TAUCHECK_JAVA` names one."""
    return _find("java", "TAUCHECK_JAVA", Pin.named("java"), _probe_java)


@cache
def simde() -> Path | None:
    """The folder that holds SIMDe's `simde/`, or None if it cannot be had. `$TAUCHECK_SIMDE` names one."""
    pin = Pin.named("simde")
    if named := os.environ.get("TAUCHECK_SIMDE", "").strip():
        if not Path(named, pin.header).is_file():
            raise CouldNotCheck(f"TAUCHECK_SIMDE is {quoted(named)}, which holds no {pin.header}")
        return Path(named).absolute()
    try:
        pin.install()
    except CouldNotCheck as reason:
        say(str(reason))
        return None
    return pin.prefix / "include"


def default_compiler() -> Path:
    """The compiler of the release build: `$CC`, else the machine's, else `clang()`."""
    if named := _named_by("CC"):
        return named
    found = shutil.which("cc") or shutil.which("gcc") or shutil.which("clang")
    return Path(found).absolute() if found else clang()


@cache
def aarch64_compiler() -> Path:
    """A compiler for AArch64 Linux. Where that takes a cross compiler, `$TAUCHECK_AARCH64_CC` names one."""
    if ON_AARCH64:
        return default_compiler()
    pin = Pin.named("aarch64")
    return _find("aarch64-linux-gnu-gcc", "TAUCHECK_AARCH64_CC", pin, _probe_aarch64_compiler)


@cache
def clang_for_aarch64() -> tuple[str, ...]:
    """The flags with which `clang()` uses the headers, libraries and linker of `aarch64_compiler()`."""

    def ask(option: str) -> str:
        return _run(aarch64_compiler(), option).strip()

    sysroot, runtime = ask("-print-sysroot"), Path(ask("-print-libgcc-file-name")).parent
    root = [f"--sysroot={sysroot}"] if sysroot else []
    tools = (f"--gcc-install-dir={runtime}", f"--ld-path={ask('-print-prog-name=ld')}", "-Qunused-arguments")
    return f"--target={ask('-dumpmachine')}", *root, *tools


@cache
def aarch64_emulator() -> tuple[str, ...]:
    """The words to put before a program of `aarch64_compiler()`: none on AArch64, and else QEMU, which
    `$TAUCHECK_QEMU` names, with its options."""
    if ON_AARCH64:
        return ()
    pin = replace(Pin.named("aarch64"), executable="qemu-execve-aarch64")
    return _emulation(_find("qemu-aarch64", "TAUCHECK_QEMU", pin, _probe_qemu))
