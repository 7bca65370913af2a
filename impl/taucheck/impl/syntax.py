"""Parses C as it is written, without a preprocessor.

Comments, directives, and macros in places where C has no room for a name are hidden from tree-sitter at
equal length. So a node's bytes are those of the file, and every branch of an `#if` is in the tree.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import tree_sitter_c
from tree_sitter import Language, Node, Parser

_C = Language(tree_sitter_c.language())

_LITERAL_OR_COMMENT = re.compile(
    rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(/\*.*?\*/|//(?:\\\r?\n|[^\n])*)""", re.DOTALL
)
_DIRECTIVE = re.compile(
    rb"^[ \t]*#[ \t]*(?:define[ \t]+(\w+)(?:\(([^)]*)\))?)?((?:.*\\\r?\n)*.*)", re.MULTILINE
)
_BALANCED = rb"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
_ATTRIBUTE = rb"\b(?:__attribute__|_Pragma|_Alignas)\s*\(%s\)" % _BALANCED
_UNPARSED = re.compile(_ATTRIBUTE + rb'|\b_Static_assert\s*\((?:[^;"]|"[^"]*")*;|\b__extension__\b')
_PASTED = re.compile(rb"\b(?:FE|VEC|KERNEL)\s*\(\s*\w*\s*\)|##|(?<=[ (])#(?=\w)")
_FORMULA = re.compile(rb"\bFORMULA(\s*\(\s*)(\w+\s*),")
_CALL = re.compile(rb"\b(\w+)\s*\((%s)\)" % _BALANCED)
_UNTERMINATED = re.compile(rb"\b[A-Z][A-Z0-9_]*\(%s\)\s(?=\s*(?:\w|\Z))" % _BALANCED)
_ARGUMENT = re.compile(rb"(?:[^(),]|\((?:[^()]|\([^()]*\))*\))+")


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: tuple[str, ...] | None
    body: bytes
    """As long as in the file, where it ends at `end`, with blanks for comments and backslashes."""
    start: int
    end: int

    @property
    def value(self) -> str:
        return " ".join(self.body.decode(errors="replace").split())

    def expand(self, arguments: bytes) -> bytes:
        names = (name.encode() for name in self.parameters or ())
        values = dict(zip(names, map(bytes.strip, _ARGUMENT.findall(arguments)), strict=False))
        return re.sub(
            rb"\s*##\s*", b"", re.sub(rb"\w+", lambda word: values.get(word[0], word[0]), self.body)
        )


@dataclass(frozen=True)
class Dialect:
    """What the parser must know of a source tree's macros."""

    specifiers: frozenset[str]
    """Those that stand for `static`, `inline`, attributes or pragmas."""
    static: frozenset[str]
    definers: tuple[Macro, ...]
    """Those that stand for whole definitions of functions."""

    @staticmethod
    def of(macros: Iterable[Macro]) -> "Dialect":
        plain, definers, others = [], {}, []
        for macro in macros:
            if macro.parameters is None and macro.value:
                plain.append(
                    (macro.name, set(_UNPARSED.sub(b"", macro.body).decode(errors="replace").split()))
                )
            elif re.match(rb"\s*(?!do\b)\w[\w\s*]*[\s*][\w#()]+\([^;{}]*\)\s*\{", macro.body):
                definers[macro.name] = macro
            else:
                others.append(macro)
        definers |= {m.name: m for m in others if m.value.partition("(")[0] in definers}
        keywords = {"static", "inline"}
        specifiers, static = set(keywords), {"static"}
        while found := [
            (name, words) for name, words in plain if words <= specifiers and name not in specifiers
        ]:
            specifiers |= {name for name, _ in found}
            static |= {name for name, words in found if words & static}
        return Dialect(frozenset(specifiers - keywords), frozenset(static), tuple(definers.values()))

    def definitions_made(self, code: bytes) -> Iterator[tuple[re.Match[bytes], bytes]]:
        """Each use of a macro that defines functions, and its expansion."""
        for macro in self.definers:
            for name in re.finditer(rb"\b%s\b" % macro.name.encode(), code):
                if use := _CALL.match(code, name.start()):
                    yield use, macro.expand(use[2])

    def parse(self, code: bytes) -> Node:
        """Of a text without comments and directives."""
        code = _UNPARSED.sub(_blank, code)
        if self.specifiers:
            code = re.sub(rb"\b(?:%s)\b" % "|".join(sorted(self.specifiers)).encode(), _blank, code)
        code = _PASTED.sub(lambda match: re.sub(rb"\W", b"_", match[0]), code)
        code = _UNTERMINATED.sub(_terminated, code + b" ")
        code = _FORMULA.sub(
            lambda match: b"void".ljust(match.start(2) - match.start()) + match[2] + b"(", code
        )
        return Parser(_C).parse(code).root_node

    def parse_macro(self, macro: Macro) -> Node:
        """Its body where it stands in the file, as that of a function which ends after it."""
        return self.parse(b"int f(){".ljust(macro.end - len(macro.body)) + macro.body + b";}")


@dataclass(frozen=True)
class Layers:
    """A file taken apart. All offsets are the file's."""

    code: bytes
    comments: tuple[tuple[int, int], ...]
    macros: tuple[Macro, ...]


def _blank(match: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b" ", match[0])


def _terminated(use: re.Match[bytes]) -> bytes:
    """Outside braces, a macro that stands by itself lacks only a semicolon to be C."""
    before = use.string[: use.start()]
    return use[0][:-1] + b";" if before.count(b"{") == before.count(b"}") else use[0]


def layers(text: bytes) -> Layers:
    comments = tuple(match.span() for match in _LITERAL_OR_COMMENT.finditer(text) if match[1])
    bare = _LITERAL_OR_COMMENT.sub(lambda match: b" " * len(match[0]) if match[1] else match[0], text)
    bare = re.sub(rb"\A\xef\xbb\xbf", _blank, bare)
    macros = []
    for match in _DIRECTIVE.finditer(bare):
        if match[1]:
            names = None if match[2] is None else tuple(map(bytes.decode, re.findall(rb"\w+", match[2])))
            macros.append(
                Macro(match[1].decode(), names, re.sub(rb"\\(?=\r?\n)", b" ", match[3]), *match.span())
            )
    return Layers(_DIRECTIVE.sub(_blank, bare), comments, tuple(macros))


def walk(node: Node, *types: str) -> Iterator[Node]:
    """The node and all below it in the order of the text; only those of these types, if any are given."""
    pending = [node]
    while pending:
        node = pending.pop()
        if not types or node.type in types:
            yield node
        pending += reversed(node.named_children)


def declarators(node: Node) -> list[Node]:
    """From a declaration's own down to the name: `*f(int)`, `f(int)`, `f`."""
    found: list[Node] = []
    while True:
        parenthesized = node.type == "parenthesized_declarator"
        inner = node.named_child(0) if parenthesized else node.child_by_field_name("declarator")
        if inner is None:
            return found
        found.append(node := inner)
