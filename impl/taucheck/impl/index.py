"""The one index of the C: its functions, declarations and macros, by file and name.

`index(folder)` reads the files as they are now, and parses only those that it has not seen. Keep the result
for a batch of look-ups.

`KERNEL(mul)` and the member `mul` of `bec_kernels` are both named `kernel/mul`; `FE(_mul)` is `fe_mul`; a
`FORMULA` has the name that it is given.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from tree_sitter import Node

from taucheck.impl.source import source_directory
from taucheck.impl.syntax import Dialect, Layers, Macro, declarators, layers, walk
from taucheck.runtime.digests import source_files

KERNEL = "kernel/"
PUBLIC_HEADER = "include/bec.h"
KERNEL_HEADER = "src/kernels.h"

_layers = lru_cache(maxsize=1024)(layers)


def _name(written: str) -> str:
    match = re.fullmatch(r"(KERNEL|FE|VEC)\((\w*)\)", "".join(written.split()))
    return {"KERNEL": KERNEL, "FE": "fe", "VEC": "vec"}[match[1]] + match[2] if match else written


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    """Without qualifiers, stars and brackets."""
    const: bool
    pointer: bool
    """Or array."""
    length: str
    """What stands in an array's brackets."""


@dataclass(frozen=True, eq=False)
class Item:
    """A function's definition or declaration, a variable, or a member of a structure."""

    name: str
    file: "File" = field(repr=False)
    start: int
    end: int
    """Offsets in the file."""
    node: Node = field(repr=False)
    expansion: "File | None" = field(default=None, repr=False)
    """For a function that a macro such as REDUCTION(...) defines whole: the text that `node` is in."""

    @property
    def line(self) -> int:
        return self.file.line(self.start)

    @property
    def place(self) -> str:
        return f"impl/{self.file.name}:{self.line}"

    @property
    def text(self) -> str:
        return self.file.content[self.start : self.end].decode(errors="replace")

    def text_of(self, node: Node | None) -> str:
        return (self.expansion or self.file).text_of(node)

    @property
    def static(self) -> bool:
        if self.expansion:
            return self.expansion.function(self.name).static
        heading = self.file.layers.code[self.start : declarators(self.node)[-1].start_byte]
        words = re.findall(r"\w+", heading.decode(errors="replace"))
        return "FORMULA" in words or not self.file.dialect.static.isdisjoint(words)

    @property
    def body(self) -> Node:
        """Of a definition, with its braces."""
        body = self.node.child_by_field_name("body")
        assert body is not None, f"{self.name} is not a definition"
        return body

    @cached_property
    def parameters(self) -> list[Parameter]:
        lists = [d.child_by_field_name("parameters") for d in declarators(self.node)]
        found = []
        for node in [parameters.named_children for parameters in lists if parameters][-1]:
            if chain := declarators(node):
                const = any(self.text_of(child) == "const" for child in node.children)
                kind, size = node.child_by_field_name("type"), chain[0].child_by_field_name("size")
                name = self.text_of(chain[-1])
                found.append(Parameter(name, self.text_of(kind), const, len(chain) > 1, self.text_of(size)))
        return found

    def _reference(self, node: Node) -> str:
        if node.type == "field_expression":
            table = self.text_of(node.child_by_field_name("argument"))
            member = self.text_of(node.child_by_field_name("field"))
            return KERNEL + member if table.endswith("kernels") else f".{member}"
        return _name(self.text_of(node))

    @cached_property
    def calls(self) -> list[str]:
        """The function or macro of each call, in order. One through a member is `.member`, or a kernel."""
        called = (call.child_by_field_name("function") for call in walk(self.node, "call_expression"))
        return [self._reference(node) for node in called if node]

    @cached_property
    def mentions(self) -> list[str]:
        """Once each, all the names in its body: also of functions that it only passes on."""
        return list(dict.fromkeys(map(self._reference, walk(self.body, "identifier", "field_expression"))))

    @cached_property
    def commented(self) -> tuple[int, int]:
        """Its extent with its comment: the one beside it, or the one above, with all that that is about."""
        code, comments = self.file.content, self.file.layers.comments
        for start, end in comments:
            if self.end <= start and not code[self.end : start].strip(b" \t"):
                return self.start, end
        group = [self]
        if self.node.type != "function_definition":
            group = self.file.paragraph(self)
        for start, end in comments:
            alone = not code[code.rfind(b"\n", 0, start) + 1 : start].strip()
            if alone and end <= group[0].start and _adjoining(code[end : group[0].start]):
                return start, group[-1].end
        return self.start, self.end

    @property
    def comment(self) -> str:
        """That comment's words, on one line."""
        first, last = self.commented
        for start, end in self.file.layers.comments:
            if start == first or end == last:
                text = self.file.content[start:end].decode(errors="replace")
                return " ".join(re.sub(r"^/[*/]|\*/$|\n\s*\*(?!/)", " ", text).split())
        return ""


def _adjoining(gap: bytes) -> bool:
    return not gap.strip() and gap.count(b"\n") <= 1


@dataclass(frozen=True)
class File:
    name: str
    """Relative to the source folder, such as `src/affine.c`."""
    content: bytes = field(repr=False)
    dialect: Dialect = field(repr=False)

    @property
    def layers(self) -> Layers:
        return _layers(self.content)

    @property
    def macros(self) -> tuple[Macro, ...]:
        return self.layers.macros

    @cached_property
    def root(self) -> Node:
        """Take a node's text and line from `text_of` and `line`: what the parser saw has parts hidden."""
        return self.dialect.parse(self.layers.code)

    def line(self, offset: int) -> int:
        return self.content.count(b"\n", 0, offset) + 1

    def text_of(self, node: Node | None) -> str:
        return self.content[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def _items(self, parent: Node) -> Iterator[Item]:
        previous = parent.start_byte + 1 if parent.type.endswith("_list") else 0
        for node in parent.named_children:
            if node.type in ("linkage_specification", "declaration_list", "ERROR"):
                yield from self._items(node)
            elif node.type != "type_definition" and (chain := declarators(node)):
                # What was hidden before the node, such as BEC_INLINE, is part of it.
                before = self.layers.code[previous : node.start_byte].rpartition(b";")[2]
                start = node.start_byte - len(before.lstrip())
                yield Item(_name(self.text_of(chain[-1])), self, start, node.end_byte, node)
            previous = node.end_byte

    @cached_property
    def functions(self) -> list[Item]:
        """The definitions in order. The branches of an `#if` may each have one of the same name."""
        found = [item for item in self._items(self.root) if item.node.type == "function_definition"]
        for use, text in self.dialect.definitions_made(self.layers.code):
            for made in File(self.name, text, self.dialect).functions:
                found.append(Item(made.name, self, *use.span(), made.node, made.expansion or made.file))
        return sorted(found, key=lambda item: item.start)

    def function(self, name: str) -> Item:
        return {item.name: item for item in reversed(self.functions)}[name]

    @cached_property
    def declarations(self) -> list[Item]:
        """Of functions and variables, outside functions."""
        return [item for item in self._items(self.root) if item.node.type == "declaration"]

    @cached_property
    def prototypes(self) -> list[Item]:
        def is_function(chain: list[Node]) -> bool:
            return len(chain) > 1 and chain[-2].type == "function_declarator"

        return [item for item in self.declarations if is_function(declarators(item.node))]

    def members(self, structure: str) -> list[Item]:
        """Of `struct NAME`, in order."""
        for node in walk(self.root, "struct_specifier"):
            body = node.child_by_field_name("body")
            if body and self.text_of(node.child_by_field_name("name")) == structure:
                return list(self._items(body))
        return []

    def paragraph(self, item: Item) -> list[Item]:
        """The declarations around it, with no blank line, comment or definition between them."""
        assert item.node.parent
        groups: list[list[Item]] = []
        for other in self._items(item.node.parent):
            if other.node.type == item.node.type:
                if not groups or not _adjoining(self.content[groups[-1][-1].end : other.start]):
                    groups.append([])
                groups[-1].append(other)
        return next(group for group in groups if group[0].start <= item.start <= group[-1].start)

    def owner(self, line: int) -> Item | Macro | None:
        """The function or macro that a line is in."""
        owners: list[Item | Macro] = [*self.functions, *self.macros]
        return next((o for o in owners if self.line(o.start) <= line <= self.line(o.end)), None)


@dataclass(frozen=True)
class Index:
    files: dict[str, File]

    @cached_property
    def _by_name(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for file in self.files.values():
            for function in file.functions:
                found.setdefault(function.name, []).append(function)
        return found

    def named(self, name: str) -> list[Item]:
        """Each backend, and each file with a static function, may have a definition of its own."""
        return self._by_name.get(name, [])

    def resolve(self, name: str, file: File) -> list[Item]:
        """The definitions that a name in that file may mean."""
        if own := [item for item in self.named(name) if item.file == file]:
            return own
        anywhere = name.startswith(KERNEL) or file.name.endswith(".h")
        return [i for i in self.named(name) if anywhere or not i.static or i.file.name.endswith(".h")]

    @property
    def public(self) -> list[Item]:
        """The declarations of `bec.h`."""
        return self.files[PUBLIC_HEADER].prototypes

    @property
    def kernels(self) -> list[Item]:
        """The members of `bec_kernels`, in order, under their bare names."""
        return self.files[KERNEL_HEADER].members("bec_kernels")

    def locate(self, name: str) -> str:
        """`impl/FILE:LINE` of a kernel or else a function, the library's first; or the empty string."""
        found = self.named(KERNEL + name) or self.named(name)
        ranked = sorted(found, key=lambda item: (item.static, not item.file.name.startswith("src/")))
        return ranked[0].place if ranked else ""


_file = lru_cache(maxsize=1024)(File)


@lru_cache(maxsize=4)
def _index(contents: tuple[tuple[str, bytes], ...]) -> Index:
    dialect = Dialect.of(macro for _, content in contents for macro in _layers(content).macros)
    return Index({name: _file(name, content, dialect) for name, content in contents})


def index(impl: Path | None = None) -> Index:
    """Of what `--impl` names, or of our own C."""
    folder = source_directory(impl)
    paths = (path for path in source_files(folder) if path.suffix in (".c", ".h"))
    return _index(tuple((path.relative_to(folder).as_posix(), path.read_bytes()) for path in paths))
