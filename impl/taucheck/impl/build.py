"""Builds libbec and its tools with CMake and Ninja, incrementally, in the user's cache."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cmake
import ninja

from taucheck.impl import parameters, toolchain
from taucheck.impl.source import source_directory
from taucheck.runtime import children
from taucheck.runtime.cache import cache_directory, exclusive
from taucheck.runtime.digests import digest, file_digests, short_digest
from taucheck.runtime.pool import cores
from taucheck.runtime.progress import say
from taucheck.spec.backends import cross_built, emulated, lacking
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Curve, Domain
from taucheck.spec.registry import BUILT_IN

CMAKE = Path(cmake.CMAKE_BIN_DIR) / "cmake"
CTEST = CMAKE.with_name("ctest")
NINJA = Path(ninja.BIN_DIR) / "ninja"
QUIET_SECONDS = 2
LOG_LINES = 12
DESCRIBE_SECONDS = 120


@dataclass(frozen=True)
class Flavour:
    """One way to compile the library. Each has a build folder of its own."""

    name: str
    clang: bool = False
    """Use the clang that has the sanitizers, and not the machine's default compiler."""
    flags: tuple[str, ...] = ()
    build_type: str = "Release"
    """With `None`, the flags alone say how to optimise."""
    options: tuple[str, ...] = ()
    """Further arguments for CMake."""
    extra: tuple[Path, ...] = ()
    """Folders whose CMakeLists.txt adds targets."""
    aarch64: bool = False
    """Build for AArch64, whatever this machine is."""

    @property
    def compiler(self) -> Path:
        if self.clang:
            return toolchain.clang()
        return toolchain.aarch64_compiler() if self.aarch64 else toolchain.default_compiler()


RELEASE = Flavour("release")
RELEASE_CLANG = Flavour("release-clang", clang=True)
NO_INT128 = Flavour("no-int128", flags=("-DBEC_NO_INT128",), options=("-DBEC_SIMD=OFF",))
AARCH64 = Flavour("aarch64", aarch64=True)


def aarch64_clang() -> Flavour:
    return Flavour("aarch64-clang", clang=True, flags=toolchain.clang_for_aarch64(), aarch64=True)


def flavour_for(target: str, native: Flavour = RELEASE) -> Flavour:
    """The build that holds one of `BACKENDS`."""
    return AARCH64 if cross_built(target) else native


@dataclass(frozen=True)
class Build:
    directory: Path
    source: Path
    runner: tuple[str, ...] = ()
    """The words to put before one of its programs: an emulator, or none if this machine runs them."""
    emulates: tuple[str, ...] = ()
    """The backends that its tools have over SIMDe."""

    def program(self, name: str) -> Path:
        return self.directory / name

    @property
    def header_flags(self) -> list[str]:
        """With which another program sees the internal headers as this build does."""
        generated = self.directory / "generated"
        record = generated / "definitions"  # an older copy of the C writes none
        definitions = record.read_text().split(";") if record.exists() else []
        folders = [generated, *(self.source / name for name in ("include", "src", "variants"))]
        return [*(f"-I{folder}" for folder in folders), *(f"-D{text}" for text in definitions if text)]

    @property
    def small(self) -> bool:
        """With `BEC_SMALL` it has no matrices, no τ-adic method and no SIMD."""
        return "-DBEC_SMALL=1" in self.header_flags

    @property
    def eval(self) -> Path:
        return self.program("bec-eval")

    @property
    def library(self) -> Path:
        """The shared library (the target `bec_shared`). The static one has the same objects."""
        return self.directory / "libbec.so"

    def describe(self, *arguments: str) -> list[str]:
        """The lines that `bec-eval` prints for `--list`, `--constants`, `--tables` or `--backends`."""
        command = [*self.runner, str(self.eval), *arguments]
        what = f"bec-eval {' '.join(arguments)}"
        return children.output(command, what, timeout=DESCRIBE_SECONDS).splitlines()

    @cached_property
    def backends(self) -> tuple[str, ...]:
        """Those that the tools run here, natively or emulated. The libraries hold no emulation."""
        listed = self.describe("--backends")
        if self.runner:
            return tuple(listed)
        return tuple(name for name in listed if name in self.emulates or name not in lacking())


def _run(command: list[str | Path], what: str) -> None:
    """Run a build tool. It stays silent unless it takes a while, and then shows how far it is."""
    log: list[str] = []
    start, announced = time.monotonic(), False
    environment = {"NINJA_STATUS": "[%f/%t] "}
    with children.Child(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
    ) as process:
        for raw in process.stdout or ():
            line = raw.decode(errors="replace")
            if not line.startswith("["):
                log.append(line.rstrip()[:300])
            elif sys.stderr.isatty() and time.monotonic() - start > QUIET_SECONDS:
                print(f"\rtaucheck: {what} {line.split()[0]}", end="", file=sys.stderr, flush=True)
                announced = True
            elif not announced and time.monotonic() - start > QUIET_SECONDS:
                say(what)
                announced = True
        process.wait()
    if announced and sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    if process.returncode:
        causes = [line for line in log if re.search(r"\berror:|undefined reference", line)]
        raise CouldNotCheck("\n".join([f"{what} failed:", *(causes or log)[:LOG_LINES]]))


def _forget_if_misled(directory: Path, folders: Iterable[Path]) -> None:
    """Start the build afresh if a source has changed and yet is no newer, which Ninja would not notice.

    `mv`, `cp -p`, `tar` and some installers leave such files.
    """
    now = {str(folder / name): value for folder in folders for name, value in file_digests(folder).items()}
    record, log = directory / "sources.json", directory / ".ninja_log"
    before = json.loads(record.read_bytes()) if record.exists() else {}
    changed = [Path(name) for name in now if before.get(name, now[name]) != now[name]]
    if log.exists() and any(path.stat().st_mtime_ns <= log.stat().st_mtime_ns for path in changed):
        (directory / "configured").unlink(missing_ok=True)  # CMake runs again
        log.unlink()  # Ninja repeats every command of which it has no record
    if before != now:
        record.write_text(json.dumps(before | now))


def _home(source: Path) -> Path:
    """A copy for mutants has its builds beside it, so that they are saved and put back together."""
    for_mutants = source.is_relative_to((cache_directory() / "mutation").resolve())
    return source.parent / "build" if for_mutants else cache_directory("build")


def _emulated(flavour: Flavour) -> tuple[str, ...]:
    """The backends that this processor lacks, if SIMDe can be had."""
    wanted = tuple(filter(emulated, lacking()))
    if flavour.aarch64 or "-DBEC_SIMD=OFF" in flavour.options:
        return ()
    return wanted if wanted and toolchain.simde() else ()


def _beyond_default(domains: Iterable[Domain]) -> list[Domain]:
    """Those that neither the default build nor the toy build has, in an order that depends on them alone."""
    usual = {*BUILT_IN.default, *BUILT_IN.fields(toy=True), *BUILT_IN.curves(toy=True)}
    return sorted(set(domains) - usual, key=lambda domain: domain.identifier)


def _more_parameters(directory: Path, source: Path, domains: Iterable[Domain]) -> Path | str:
    """CMake's BEC_PARAMETERS: a header with those that the source's own lacks, if there are any."""
    lacking = [domain for domain in domains if not parameters.defines(source, domain)]
    if not lacking:
        return ""
    path = directory / "given_parameters.h"
    path.write_text(parameters.header(lacking, command="taucheck --params"))
    return path


def build(
    domains: Iterable[Domain],
    targets: Iterable[str] = ("bec-eval",),
    *,
    flavour: Flavour = RELEASE,
    impl: Path | None = None,
) -> Build:
    """Bring CMake `targets` up to date with at least these fields and curves, but for those beyond libbec.

    A field brings its default curves. A folder keeps every field that it was ever asked for, so that
    narrowing a command rebuilds nothing.
    Toy fields get a folder of their own, and so does each set of fields and curves beyond the default ones.
    """
    asked = [each for domain in domains for each in (domain.field, domain)]
    wanted = [domain for domain in asked if not domain.beyond_libbec]
    if not wanted:
        raise CouldNotCheck(asked[0].beyond_libbec if asked else "no field was selected")
    special = _beyond_default(wanted)
    source = source_directory(impl)
    compiler = flavour.compiler
    runner = toolchain.aarch64_emulator() if flavour.aarch64 else ()
    # Only the project's own CI: a newer compiler's new warning must not stop a user's gate.
    strict = impl is None and bool(os.environ.get("TAUCHECK_WERROR"))
    emulates = _emulated(flavour)
    emulation = {"BEC_EMULATE": ";".join(emulates), "BEC_SIMDE": toolchain.simde()} if emulates else {}
    identity = (
        source,
        compiler,
        flavour,
        emulation,
        strict,
        CMAKE,
        any(d.field.toy for d in wanted),
        *special,
    )
    directory = _home(source) / f"{flavour.name}-{short_digest(identity)}"
    what = f"building libbec ({flavour.name})"
    with exclusive(directory):
        _forget_if_misled(directory, (source, *flavour.extra))
        record = (
            directory / "configured"
        )  # written once CMake has finished, so an interrupted run starts again
        present = set(record.read_text().split()) if record.exists() else set()
        fields = sorted(present | {domain.field.identifier for domain in wanted}, key=lambda f: (len(f), f))
        if len(fields) > len(present):
            settings = {
                "CMAKE_MAKE_PROGRAM": NINJA,
                "CMAKE_C_COMPILER": compiler,
                "CMAKE_C_FLAGS": " ".join(flavour.flags),
                "CMAKE_BUILD_TYPE": flavour.build_type,
                "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
                "BEC_TOOLS": "ON",
                "BEC_WERROR": "ON" if strict else "OFF",
                "BEC_FIELDS": ";".join(f.removeprefix("gf") for f in fields),  # as release 0.1.0 has them
                "BEC_CURVES": ";".join(d.name for d in special if isinstance(d, Curve)),
                "BEC_PARAMETERS": _more_parameters(directory, source, special),
                "BEC_EXTRA_DIRS": ";".join(map(str, flavour.extra)),
                **emulation,
            }
            if runner:
                settings |= {
                    "CMAKE_SYSTEM_NAME": "Linux",
                    "CMAKE_SYSTEM_PROCESSOR": "aarch64",
                    "CMAKE_CROSSCOMPILING_EMULATOR": ";".join(runner),
                }
            definitions = [f"-D{name}={value}" for name, value in settings.items()]
            _run([CMAKE, "-G", "Ninja", "-S", source, "-B", directory, *definitions, *flavour.options], what)
            record.write_text(" ".join(fields))
        _run([NINJA, "-C", directory, "-j", str(cores()), *targets], what)
    return Build(directory, source, runner, emulates)


def compiled(
    command: Sequence[str | Path], inputs: Iterable[Path] = (), *, source: str | None = None
) -> Path:
    """What a compiler's command makes, kept in the cache until the command or one of the `inputs` changes.

    `source` is the compiler's standard input.
    """
    folder = cache_directory("compiled", short_digest(command))
    output, stamp = folder / "output", folder / "stamp"
    identity = digest(source, Path(command[0]).stat().st_mtime_ns, *(path.read_bytes() for path in inputs))
    with exclusive(folder):
        if not stamp.exists() or stamp.read_text() != identity:
            children.output([*command, "-o", folder / "partial"], input=source)
            (folder / "partial").replace(output)  # another run may be using the old one
            stamp.write_text(identity)
    return output
