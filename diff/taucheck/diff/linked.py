"""A user's C adapter, linked into a program that speaks the line protocol, and into the fuzz target."""

import io
import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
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
    compiler = words(toolchain.clang(), *system, "-Wno-unused-command-line-argument", f"-I{_GLUE}")
    writer.rule("compile", f"{compiler} $flags -MMD -MF $out.d -c $in -o $out", depfile="$out.d", deps="gcc")
    writer.rule("link", f"{compiler} $in $flags -o $out")

    def compiled(source: Path, flags: str) -> str:
        output = f"{source.stem}-{short_digest(source)}.o"
        writer.build([output], "compile", [str(source).replace("$", "$$")], variables={"flags": flags})
        return output

    def ours(*sources: Path) -> list[str]:
        return [compiled(source, words("-O2", "-fno-builtin", f"-I{_HARNESS}")) for source in sources]

    flags = words(*sanitizers.INSTRUMENTATION, *_with_paths(adapter.flags, adapter.here))
    files = list(map(adapter.here, adapter.files))
    common = ours(_GLUE / "call.c") + [compiled(f, flags) for f in files if f.suffix in _SOURCES]
    common += [str(file).replace("$", "$$") for file in files if file.suffix in _BINARIES]
    fuzzer = ours(_GLUE / "subject.c", *(f for f in sorted(_HARNESS.glob("*.c")) if f.name != "libbec.c"))
    wraps = words(*(f"-Wl,--wrap=__sanitizer_cov_trace_{name}" for name in _WRAPPED))
    writer.build(
        ["bec-fuzz"], "link", fuzzer + common, variables={"flags": f"{flags} -fsanitize=fuzzer {wraps}"}
    )
    writer.build(["bec-eval"], "link", ours(_GLUE / "serve.c") + common, variables={"flags": flags})
    return text.getvalue()


def _ninja(directory: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return children.run([NINJA, "-j", str(cores()), *arguments], cwd=directory)


def build(adapter: Adapter, *programs: str) -> Build:
    """Bring these up to date, under the sanitizers: `bec-eval`, `bec-fuzz`, or by default both."""
    rules = _rules(adapter)
    with exclusive(cache_directory("build", f"linked-{short_digest(rules)}")) as directory:
        (directory / "build.ninja").write_text(rules, encoding="utf-8")
        done = _ninja(directory, *programs)
    if done.returncode:
        lines = (done.stdout + done.stderr).splitlines()
        causes = [line for line in lines if "error:" in line or "undefined " in line or "cannot find" in line]
        shown = [line[:300] for line in dict.fromkeys(causes or lines)][:_SHOWN_LINES]
        raise CouldNotCheck("\n".join(["building the adapter failed:", *shown]))
    return Build(directory, adapter.root)


def inputs(adapter: Adapter) -> set[Path]:
    """Its files, and the headers that they include from outside the system's folders."""
    listing = _ninja(build(adapter).directory, "-t", "deps").stdout.splitlines()
    read = {_absolute(line.strip()) for line in listing if line.startswith("    /")}
    return {*adapter.files, *(path for path in read if path.parent not in (_HARNESS, _GLUE))}
