"""A user's C adapter, linked into a program that speaks the line protocol, and into the fuzz target."""

import io
import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import ninja

from taucheck.diff import sanitizers
from taucheck.impl import toolchain
from taucheck.impl.build import NINJA, Build
from taucheck.runtime import children
from taucheck.runtime.cache import cache_directory, exclusive
from taucheck.runtime.digests import short_digest
from taucheck.runtime.pool import cores
from taucheck.spec import resources
from taucheck.spec.errors import BadInput, CouldNotCheck, quoted

PREFIX = "link:"
BACKEND = "adapter"
"""What the plan calls it."""
_HARNESS, _GLUE = resources.path("fuzz/harness"), resources.path("fuzz/adapter")
_SOURCES, _BINARIES = (".c", ".cc", ".cpp", ".s", ".S"), (".o", ".a")
_PATH_FLAGS = ("-I", "-isystem", "-iquote", "-include", "-L")
_WRAPPED = ("cmp4", "cmp8", "const_cmp4", "const_cmp8")
_ERRORS = ("error:", "undefined reference", "undefined symbol", "cannot find")
_SHOWN_LINES = 12


def _with_paths(flags: Iterable[str], change: Callable[[str], Path]) -> Iterator[str]:
    words = iter(flags)
    for word in words:
        if flag := next((flag for flag in _PATH_FLAGS if word.startswith(flag)), None):
            if not (path := word.removeprefix(flag) or next(words, "")):
                raise BadInput(f"the flag {flag} needs a path")
            word = f"{flag}{change(path)}"
        yield word


def _absolute(path: str | Path) -> Path:
    return Path(os.path.normpath(Path(path).absolute()))


def _split(text: str, what: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise BadInput(f"{what} {quoted(text)}: {str(error).lower()}") from None


@dataclass(frozen=True)
class Adapter:
    files: tuple[Path, ...]
    flags: tuple[str, ...]
    """Like the files, they hold absolute paths."""
    root: Path = Path("/")
    """Where those paths begin. On a cluster's worker it is a copy."""

    @classmethod
    def of(cls, files: Iterable[Path], flags: Iterable[str]) -> "Adapter":
        """Each of `flags` may hold several, as a shell would read them."""
        words = [word for text in flags for word in _split(text, "the flags")]
        adapter = cls(tuple(dict.fromkeys(map(_absolute, files))), tuple(_with_paths(words, _absolute)))
        if not adapter.files:
            raise BadInput("an adapter needs a source file")
        if not all(word.isprintable() for word in (*map(str, adapter.files), *adapter.flags)):
            raise BadInput("an adapter's file names and flags must be printable")
        for file in adapter.files:
            if not file.is_file():
                raise BadInput(f"{file} is not a file")
            if file.suffix not in (*_SOURCES, *_BINARIES):
                raise BadInput(
                    f"cannot link {file}: its name must end in one of {' '.join((*_SOURCES, *_BINARIES))}"
                )
        return adapter

    @classmethod
    def named(cls, name: str) -> "Adapter":
        words = _split(name.removeprefix(PREFIX), "the target")
        count = next((i for i, word in enumerate(words) if word.startswith("-")), len(words))
        return cls.of(map(Path, words[:count]), [shlex.join(words[count:])])

    @property
    def name(self) -> str:
        """As a finding's target, which is all that `replay` needs to build it again."""
        return PREFIX + shlex.join([*map(str, self.files), *self.flags])

    def here(self, path: str | Path) -> Path:
        return self.root / Path(path).relative_to("/")


def _rules(adapter: Adapter) -> str:
    def words(*parts: object) -> str:
        return shlex.join(map(str, parts)).replace("$", "$$")

    writer = ninja.Writer(text := io.StringIO(), width=1 << 20)
    system = toolchain.clang_for_system_libraries()
    clang = words(toolchain.clang(), *system, "-Wno-unused-command-line-argument")
    writer.rule("compile", "$compiler $flags -MMD -MF $out.d -c $in -o $out", depfile="$out.d", deps="gcc")
    writer.rule("link", "$compiler $in $flags -o $out")
    files = list(map(adapter.here, adapter.files))
    their_flags = list(_with_paths(adapter.flags, adapter.here))

    @cache
    def compiled(source: Path, compiler: str, *flags: str) -> str:
        output = f"{source.stem}-{short_digest(source, compiler, flags)}.o"
        variables = {"compiler": compiler, "flags": words(f"-I{_GLUE}", *flags)}
        writer.build([output], "compile", [str(source).replace("$", "$$")], variables={**variables})
        return output

    def program(name: str, compiler: str, flags: Sequence[str], main: Iterable[Path], *own: str) -> None:
        """`flags` are for the user's sources, the macros of `own` for ours, and all for the linker."""
        ours = (*main, _GLUE / "call.c", _GLUE / "secrets.c")
        macros = [flag for flag in own if flag.startswith("-D")]
        objects = [compiled(f, compiler, "-O2", "-fno-builtin", f"-I{_HARNESS}", *macros) for f in ours]
        objects += [compiled(f, compiler, *flags, *their_flags) for f in files if f.suffix in _SOURCES]
        objects += [str(file).replace("$", "$$") for file in files if file.suffix in _BINARIES]
        variables = {"compiler": compiler, "flags": words(*flags, *their_flags, *own)}
        writer.build([name], "link", objects, variables={**variables})

    fuzzer = [_GLUE / "subject.c", *(f for f in sorted(_HARNESS.glob("*.c")) if f.name != "libbec.c")]
    wraps = (f"-Wl,--wrap=__sanitizer_cov_trace_{name}" for name in _WRAPPED)
    program("bec-fuzz", clang, sanitizers.INSTRUMENTATION, fuzzer, "-fsanitize=fuzzer", *wraps)
    program("bec-eval", clang, sanitizers.INSTRUMENTATION, [_GLUE / "serve.c"])
    program(
        "bec-ct", words(toolchain.default_compiler()), ("-O2", "-g"), [_GLUE / "serve.c"], "-DONLY_SECRETS"
    )
    writer.default(["bec-fuzz", "bec-eval"])
    return text.getvalue()


def _ninja(directory: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return children.run([NINJA, "-j", str(cores()), *arguments], cwd=directory)


def build(adapter: Adapter, *programs: str) -> Build:
    """Bring these up to date. By default they are `bec-eval` and `bec-fuzz`, which have the sanitizers.

    `bec-ct` is compiled as a release would be.
    """
    rules = _rules(adapter)
    with exclusive(cache_directory("build", f"linked-{short_digest(rules)}")) as directory:
        (directory / "build.ninja").write_text(rules, encoding="utf-8")
        done = _ninja(directory, *programs)
    if done.returncode:
        lines = (done.stdout + done.stderr).splitlines()
        causes = [line for line in lines if any(words in line for words in _ERRORS)]
        shown = [line[:300] for line in dict.fromkeys(causes or lines)][:_SHOWN_LINES]
        raise CouldNotCheck("\n".join(["building the adapter failed:", *shown]))
    return Build(directory, adapter.root)


def inputs(adapter: Adapter) -> set[Path]:
    """Its files, and the headers that they include from outside the system's folders."""
    listing = _ninja(build(adapter, "bec-eval").directory, "-t", "deps").stdout.splitlines()
    read = {_absolute(line.strip()) for line in listing if line.startswith("    /")}
    return {*adapter.files, *(path for path in read if path.parent not in (_HARNESS, _GLUE))}
