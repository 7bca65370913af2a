"""The functions of libbec as text: each one's definitions, its declaration, and the functions it calls."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from taucheck.impl.formulas import TEMPLATE
from taucheck.impl.index import KERNEL, KERNEL_HEADER, PUBLIC_HEADER, File, Index, Item
from taucheck.impl.syntax import Macro, walk

_FOLDERS = ("include/", "src/", "portable/", "simd/", "variants/")
_BACKENDS = ("portable/", "simd/")
_ARITHMETIC = (*_BACKENDS, "src/template/lanes.h", "src/template/products.h")


@dataclass(frozen=True)
class Excerpt:
    file: str
    line: int
    text: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def _excerpt(file: File, start: int, end: int) -> Excerpt:
    start = file.content.rfind(b"\n", 0, start) + 1
    text = file.content[start:end].decode(errors="replace").replace("\r\n", "\n")
    return Excerpt(f"impl/{file.name}", file.line(start), text)


def excerpt(item: Item) -> Excerpt:
    return _excerpt(item.file, *item.commented)


def preamble(header: File) -> Excerpt | None:
    """The comment that opens a header, which says what holds for all that it declares."""
    return next((_excerpt(header, *span) for span in header.layers.comments[:1] if span[0] == 0), None)


@dataclass
class Function:
    """One function. The branches of an `#if`, and for a kernel the backends, may each define it."""

    name: str
    """As in the C. Static functions of different files may share one."""
    definitions: list[Item] = field(default_factory=list)
    declaration: Item | None = None
    calls: list[str] = field(default_factory=list)
    """Keys of `functions`."""

    @property
    def comment(self) -> str:
        """On one line. It may be about the declarations beside this one too."""
        return next(
            (item.comment for item in (self.declaration, *self.definitions) if item and item.comment), ""
        )

    @property
    def is_arithmetic(self) -> bool:
        """A part of a backend, which kernels and loops have inlined."""
        files = [item.file.name for item in self.definitions]
        return not self.name.startswith(KERNEL) and any(name.startswith(_ARITHMETIC) for name in files)


class _Calls:
    """What the names in a function mean: through macros, and through the members of tables."""

    def __init__(self, code: Index, files: list[File]) -> None:
        self.code, self.files, self.visible = code, files, cache(self._visible)
        self.macros: dict[str, list[tuple[File, Macro]]] = defaultdict(list)
        self.members: dict[str, list[Item]] = defaultdict(list)
        for file in files:
            for macro in file.macros:
                self.macros[macro.name].append((file, macro))
            for pair in walk(file.root, "initializer_pair") if file.name.startswith("src/") else ():
                member, value = (file.text_of(pair.child_by_field_name(n)) for n in ("designator", "value"))
                self.members[member] += code.resolve(value, file)

    def _visible(self, name: str) -> set[str]:
        """The file, and those that it includes."""
        found, pending = set(), [name]
        while pending:
            found.add(current := pending.pop())
            for path in re.findall(rb'#\s*include\s*"(.*?)"', self.code.files[current].content):
                named = [f.name for f in self.files if f.name.endswith(f"/{path.decode(errors='replace')}")]
                beside = [n for n in named if n.rpartition("/")[0] == current.rpartition("/")[0]]
                pending += set(beside or named) - found
        return found

    def _meant(self, file: File, others: list[File]) -> set[str]:
        """Those that the file includes. Failing that, a header has them from the backend that includes it."""
        names = {other.name for other in others if other in self.files}
        around = (file.name.rpartition("/")[0], *(_BACKENDS if file.name.startswith("src/") else ()))
        inherited = {
            name
            for name in names
            if name.startswith(around) and (name.endswith(".h") or name.startswith(_BACKENDS))
        }
        return names & self.visible(file.name) or (inherited if file.name.endswith(".h") else set())

    def _named(self, name: str, file: File, seen: set[str]) -> Iterator[Item]:
        items = self.code.resolve(name, file)
        meant = self._meant(file, [item.file for item in items if item.static])
        yield from (item for item in items if not item.static or item.file.name in meant)
        yield from self.members.get(name, ())
        if not items:  # an instance of the template has a prefix
            yield from (
                item for item in self.code.named(name.partition("_")[2]) if item.file.name == TEMPLATE
            )
        if name in self.macros and name not in seen:
            seen.add(name)
            meant = self._meant(file, [home for home, _ in self.macros[name]])
            for home, macro in self.macros[name]:
                for called in re.findall(r"(\w+)(?:\(|$)", macro.value) if home.name in meant else ():
                    yield from self._named(called, home, seen)

    def of(self, caller: Item) -> Iterator[Item]:
        """A bare name that is not called may be a variable's."""
        seen: set[str] = set()
        for name in caller.mentions:
            if name in caller.calls or name.startswith(("bec_", KERNEL)):
                yield from self._named(name, caller.file, seen)


def functions(code: Index) -> dict[str, Function]:
    """By name, or by `NAME@FILE` for a static function whose name another file has too."""
    files = [file for folder in _FOLDERS for name, file in code.files.items() if name.startswith(folder)]
    homes: dict[str, set[str]] = defaultdict(set)
    for item in (item for file in files for item in file.functions):
        homes[item.name].add(item.file.name)

    def key(item: Item) -> str:
        shared = item.static and len(homes[item.name]) > 1 and not item.name.startswith(KERNEL)
        return f"{item.name}@{item.file.name}" if shared else item.name

    found: dict[str, Function] = {}
    for item in (item for file in files for item in file.functions):
        found.setdefault(key(item), Function(item.name)).definitions.append(item)
    declared = {item.name: item for f in reversed(files) if f.name.endswith(".h") for item in f.prototypes}
    declared |= {KERNEL + member.name: member for member in code.kernels}
    for name, item in declared.items():
        if name in found or item.file.name in (PUBLIC_HEADER, KERNEL_HEADER):
            found.setdefault(name, Function(name)).declaration = item
    calls = _Calls(code, files)
    for name, function in found.items():
        called = (key(item) for own in function.definitions for item in calls.of(own))
        function.calls = [other for other in dict.fromkeys(called) if other in found and other != name]
    return found


def reached(code: Index) -> dict[str, list[str]]:
    """For each name, the C test programs that call it, and the operations whose handlers do."""
    found: dict[str, list[str]] = defaultdict(list)
    for file in code.files.values():
        own = {item.name: item.mentions for item in file.functions}
        rows: dict[str, list[str]] = {}
        if test := re.fullmatch(r"tests/(\w+)\.c", file.name):
            rows[f"test-{test[1]}"] = ["main"]
        elif file.name.startswith("dispatch/ops/"):
            # A row names its operation, or a macro makes that name from the handler's.
            prefixes = re.findall(r'\.op = "(\w+\.)" #', file.content.decode(errors="replace"))
            for row in (
                file.text_of(row)
                for table in walk(file.root, "initializer_list")
                for row in table.named_children
            ):
                handlers = [word for word in re.findall(r"\w+", re.sub(r'".*?"', "", row)) if word in own]
                ops = re.findall(r'"([\w.]+)"', row)[:1] + [
                    p + name for p in prefixes for name in handlers[:1]
                ]
                rows |= dict.fromkeys(ops if handlers and ".variant" not in row else (), handlers)
        for subject, handlers in rows.items():
            names = list(handlers)
            for name in names:  # which grows
                names += [other for other in own.get(name, ()) if other not in names]
                found[name].append(subject)
    return found
