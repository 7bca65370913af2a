"""Reads llvm-cov's counts, and merges the copies of each function that templates and headers make."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from taucheck.impl import toolchain
from taucheck.impl.build import Build
from taucheck.impl.index import KERNEL, File, Item, index
from taucheck.runtime import children
from taucheck.spec.parameters import Field

_OBJECT = re.compile(r"CMakeFiles/bec_(?:common|variants|x86_variants|(gf[\d_]+)_(\w+))\.dir/")
_EXPANSION = 1

Span: TypeAlias = tuple[int, ...]
"""First line and column, last line and column."""
Branch: TypeAlias = tuple[tuple[Span, ...], bool]
"""A condition, after the uses of macros that lead to it, and one of its two values."""


@dataclass
class Function:
    """One function of the source. A line or branch is covered if any compiled copy ran it."""

    name: str
    file: str
    """Relative to the folder `impl`."""
    line: int
    lines: dict[int, bool] = field(default_factory=dict)
    branches: dict[Branch, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class _Copy:
    """A function as one object file has it."""

    lines: dict[int, bool]
    branches: list[tuple[Branch, bool]]
    compiled: bool
    """For a function that an object does not use, clang records only its extent, comments included."""


def _llvm(tool: str, *arguments: str | Path) -> str:
    return children.output([toolchain.llvm_tool(tool), *arguments], tool)


def _objects(built: Build, fields: Iterable[Field]) -> Iterator[Path]:
    """All of the library's, linked or not. A build folder may also hold the fields of earlier runs."""
    chosen = {None, *(each.identifier for each in fields)}
    for entry in json.loads((built.directory / "compile_commands.json").read_bytes()):
        match = _OBJECT.search(entry["command"])
        if match and match[1] in chosen and match[2] not in built.emulates:  # its emulation has the counts
            yield built.directory / entry["command"][match.start() :].partition(" -c ")[0].strip('"')


def _lines(lcov: str) -> dict[str, dict[int, bool]]:
    """By file, the lines that have code, and whether each ran."""
    return {
        record.partition("\n")[0]: {
            int(line): count != "0" for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.MULTILINE)
        }
        for record in f"\n{lcov}".split("\nSF:")[1:]
    }


def _branches(function: dict[str, Any]) -> Iterator[tuple[Branch, bool]]:
    uses = {region[6]: region for region in function["regions"] if region[7] == _EXPANSION}
    for branch in function["branches"]:
        spans, file = [tuple(branch[:4])], branch[6]
        while file in uses:
            spans.insert(0, tuple(uses[file][:4]))
            file = uses[file][5]
        yield (tuple(spans), True), branch[4] > 0
        yield (tuple(spans), False), branch[5] > 0


def _copies(object_file: Path, profile: Path) -> Iterator[tuple[Path, int, _Copy]]:
    """Each with its file, and the line where its body begins."""
    export = ("export", object_file, "-instr-profile", profile, "-skip-expansions", "-num-threads=1")
    if b"__llvm_covfun" not in object_file.read_bytes():  # it holds data only
        return
    lines = _lines(_llvm("llvm-cov", *export, "-format=lcov", "-skip-functions"))
    for function in json.loads(_llvm("llvm-cov", *export))["data"][0]["functions"]:
        file, (first, _, last, *_) = function["filenames"][0], function["regions"][0]
        own = {line: ran for line, ran in lines[file].items() if first <= line <= last}
        compiled = bool(function["count"] or function["regions"][1:])
        yield Path(file).resolve(), first, _Copy(own, list(_branches(function)), compiled)


def _merged(file: File, body: int, copies: list[_Copy]) -> Function:
    """Named after the function whose body begins on that line, or the macro that defines it."""
    owner = file.owner(body)
    if isinstance(owner, Item):
        function = Function(owner.name.removeprefix(KERNEL), file.name, owner.line)
    else:
        function = Function(owner.name if owner else f"{Path(file.name).name}:{body}", file.name, body)
    for copy in [copy for copy in copies if copy.compiled] or copies:
        for number, ran in copy.lines.items():
            function.lines[number] = function.lines.get(number, False) or ran
        for branch, taken in copy.branches:
            function.branches[branch] = function.branches.get(branch, False) or taken
    return function


def functions(built: Build, fields: Iterable[Field], profiles: Path) -> list[Function]:
    """What the processes that left their counts in the folder `profiles` reached together."""
    merged = profiles / "merged.profdata"
    _llvm("llvm-profdata", "merge", "-o", merged, *profiles.glob("*.profraw"))
    files = {(built.source / name).resolve(): file for name, file in index(built.source).files.items()}
    copies = defaultdict(list)
    for object_file in _objects(built, fields):
        for file, body, copy in _copies(object_file, merged):
            if file in files:
                copies[file, body].append(copy)
    return [_merged(files[path], body, copies[path, body]) for path, body in sorted(copies)]
