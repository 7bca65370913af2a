"""Every place in a C file where a fault can be planted, and the faults that fit there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node

from taucheck.impl.index import File
from taucheck.impl.syntax import walk

_SHIFTS = {"<<": ">>", ">>": "<<", "<<=": ">>=", ">>=": "<<="}
_ARITHMETIC = {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "^": "|", "|": "&", "&": "|"}
_OPERATORS = {
    **_ARITHMETIC,
    **{f"{old}=": f"{new}=" for old, new in _ARITHMETIC.items()},
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "==": "!=",
    "!=": "==",
    "&&": "||",
    "||": "&&",
    "++": "--",
    "--": "++",
}
_NUMBER = re.compile(rb"([-+]?)(0x[0-9a-f]+|0|[1-9]\d*)([ul]*)", re.IGNORECASE)
_HEX_STRING = re.compile(rb'"[0-9a-f]+"')
_LENGTH = re.compile(rb"(?:\w+->)*(?:n|N|\w*(?:words|length|size|count|bytes|room|bits))|sizeof .*")
"""A name that libbec gives to numbers of words, bytes or bits."""
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_RARE = b"UINT64_C(0x9e3779b97f4a7c15)"


@dataclass(frozen=True)
class Edit:
    kind: str
    start: int
    end: int
    replacement: bytes
    owner: str = ""
    """The function, macro or table that it is in."""
    span: tuple[int, int] = (0, 0)
    """Where that begins and ends."""


def _constants(node: Node, text: bytes, in_size: bool) -> Iterator[bytes]:
    if node.type in ("true", "false"):
        yield b"false" if node.type == "true" else b"true"
    elif node.type == "string_literal" and _HEX_STRING.fullmatch(text):
        yield b'%s%x"' % (text[:-2], int(text[-2:-1], 16) ^ 1)
    elif node.type == "number_literal" and (match := _NUMBER.fullmatch(text)):
        sign, digits, suffix = match.groups()
        form = b"%s0x%x%s" if digits[1:2] in (b"x", b"X") else b"%s%d%s"
        for step in (-1,) if in_size else (-1, 1):  # an array that is too long is no fault
            if 0 <= (value := int(digits, 0) + step) < 2**64:
                yield form % (sign, value, suffix)


def _near_misses(node: Node, text: bytes) -> Iterator[Edit]:
    """Faults that leave almost every answer right."""

    def of(part: Node) -> bytes:
        return text[part.start_byte : part.end_byte]

    def edit(kind: str, part: Node, form: bytes) -> Edit:
        return Edit(kind, part.start_byte, part.end_byte, form.replace(b"@", of(part)))

    field = node.child_by_field_name
    operator, left, right, kind = map(field, ("operator", "left", "right", "type"))
    if node.type == "argument_list":
        yield from (
            edit("short", last, b"@ - 1")
            for last in node.named_children[1:][-1:]
            if _LENGTH.fullmatch(of(last))
        )
    elif node.type == "binary_expression" and operator and left and right and operator.type in _COMPARISONS:
        if node.parent and node.parent.type == "for_statement" and operator.type in ("<", "<="):
            step = node.parent.child_by_field_name("update")
            stride = step and step.child_by_field_name("right")
            yield edit("short", left, b"@ + (%s)" % (of(stride) if stride else b"1"))
        elif re.fullmatch(rb"\w*length|\*room", of(left)):
            yield edit("narrow", left, b"(uint8_t)@")
    elif (
        node.type in ("declaration", "parameter_declaration")
        and kind
        and of(kind) in (b"uint64_t", b"int64_t")
    ):
        if not re.search(rb"[*\[]", of(node).partition(b"=")[0]):
            yield edit("narrow", kind, of(kind).replace(b"64", b"32"))
    elif node.type == "expression_statement" and node.named_child_count:
        word = node.named_children[0].child_by_field_name("left")
        is_word = word and word.type == "subscript_expression" and not any(walk(word, "update_expression"))
        if word and is_word and of(node).endswith(b";"):
            yield edit("trigger", node, b"{ @ %s ^= (uint64_t)(%s) == %s; }" % (of(word), of(word), _RARE))


def _edits(node: Node, text: bytes, in_size: bool = False) -> Iterator[Edit]:
    def of(part: Node) -> bytes:
        return text[part.start_byte : part.end_byte]

    def edit(kind: str, part: Node, replacement: bytes) -> Edit:
        return Edit(kind, part.start_byte, part.end_byte, replacement)

    yield from (edit("constant", node, new) for new in _constants(node, of(node), in_size))
    if operator := node.child_by_field_name("operator"):
        if node.type == "unary_expression":
            yield edit("operator", operator, b"")
        elif operator.type in _SHIFTS:
            yield edit("shift", operator, _SHIFTS[operator.type].encode())
        elif operator.type in _OPERATORS and node.type != "pointer_expression":
            yield edit("operator", operator, _OPERATORS[operator.type].encode())
        if operator.type in ("&&", "||"):
            yield from (edit("condition", node, of(side)) for side in node.named_children)
    if node.type in ("if_statement", "conditional_expression") and (
        condition := node.child_by_field_name("condition")
    ):
        yield from (edit("condition", condition, new) for new in (b"(0)", b"(1)"))
    acts = node.type == "expression_statement" and re.match(rb"(?!\(void\)).*[(=+-].*;$", of(node), re.DOTALL)
    if acts or node.type in ("break_statement", "continue_statement") or of(node) == b"return;":
        yield edit("statement", node, b";")
    yield from _near_misses(node, text)
    size = node.child_by_field_name("size") if node.type == "array_declarator" else None
    for child in node.named_children:
        yield from _edits(child, text, in_size or child == size)


def _name(node: Node) -> str:
    while inner := node.child_by_field_name("declarator"):
        node = inner
    words = re.findall(rb"(?!(?:enum|struct|CURVE)\b)\b[A-Za-z_]\w*", node.text or b"")
    return str(words[0].decode().strip("_")) if words else "top"


def edits(file: File) -> Iterator[Edit]:
    """In the code and in the bodies of macros; not in comments, `#if` lines or static assertions."""
    for node in file.root.named_children:
        owner = _name(node)
        for found in _edits(node, file.content):
            if found.kind not in ("statement", "trigger") or node.type == "function_definition":
                yield replace(found, owner=owner, span=node.byte_range)
    for macro in file.macros:
        for found in _edits(file.dialect.parse_macro(macro), file.content):
            if found.end <= macro.end:
                yield replace(found, owner=macro.name, span=(macro.start, macro.end))
