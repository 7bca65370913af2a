"""Every place in a C file where a fault can be planted, and the faults that fit there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import tree_sitter_c
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_c.language()))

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

# libbec's macros in places where C has no room for a name. They are hidden from the parser, at equal length.
_SPECIFIERS = re.compile(
    rb"\b(BEC_(UNROLL|INLINE|NOINLINE|MAYBE_UNUSED|API)|KERNEL_FUNCTION|PRODUCT|SQUARE)\b(?=\s+\w)"
    rb"|\b_Alignas\(\w+\)|\b_Static_assert\((?:[^;\"]|\"[^\"]*\")*;"
)
_PASTED_NAMES = re.compile(rb"\b(FE|VEC|KERNEL)\(\w*\)|##|(?<=[ (])#(?=\w)")
_FORMULA = re.compile(rb"^FORMULA\((\w+),", re.MULTILINE)
_DIRECTIVE = re.compile(rb"^#(?:define +(\w+)(?:\([^)]*\))?)?((?:.*\\\r?\n)*.*)", re.MULTILINE)
_COMMENT = re.compile(rb"/\*.*?\*/", re.DOTALL)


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


def _blank(match: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b" ", match[0])


def _plain(text: bytes) -> bytes:
    text = _PASTED_NAMES.sub(lambda match: re.sub(rb"\W", b"_", match[0]), _SPECIFIERS.sub(_blank, text))
    return _FORMULA.sub(lambda match: b"void    " + match[1] + b"(", text)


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
    size = node.child_by_field_name("size") if node.type == "array_declarator" else None
    for child in node.named_children:
        yield from _edits(child, text, in_size or child == size)


def _name(node: Node, text: bytes) -> str:
    while inner := node.child_by_field_name("declarator"):
        node = inner
    words = re.findall(rb"(?!(?:enum|struct|CURVE)\b)\b[A-Za-z_]\w*", text[node.start_byte : node.end_byte])
    return str(words[0].decode().strip("_")) if words else "top"


def edits(text: bytes) -> Iterator[Edit]:
    """In the code and in the bodies of macros; not in comments, `#if` lines or static assertions."""
    bare = _COMMENT.sub(_blank, text)
    code = _plain(_DIRECTIVE.sub(_blank, bare))
    for node in _PARSER.parse(code).root_node.named_children:
        for found in _edits(node, text):
            if found.kind != "statement" or node.type == "function_definition":
                yield replace(found, owner=_name(node, code), span=node.byte_range)
    for macro in _DIRECTIVE.finditer(bare):
        if macro[1]:
            # The body is parsed where it stands, as that of a function.
            body = _plain(macro[2].replace(b"\\", b" "))
            wrapped = b"int f(){".ljust(macro.start(2)) + body + b";}"
            for found in _edits(_PARSER.parse(wrapped).root_node, text):
                if found.end <= macro.end():
                    yield replace(found, owner=macro[1].decode(), span=macro.span())
