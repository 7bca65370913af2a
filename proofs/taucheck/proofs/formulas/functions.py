"""The C formulas that a build holds, and the check that a trace shows all that they do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from elftools.elf.elffile import ELFFile
from tree_sitter import Node

from taucheck.impl.build import Build
from taucheck.impl.formulas import TEMPLATE, claim_name, formulas, is_bare, operands
from taucheck.impl.index import File, Index, Item, Parameter, index
from taucheck.impl.syntax import walk

WORD_ROUTINES = ("bec_mw_is_zero", "bec_mw_select")
"""Beside the kernels, only these may see the words of an element. The scalar prover has their contracts."""
_ON_CONSTANTS = ("coefficient_is", "bec_power_matrix", "bec_halftrace_matrix")
"""These read the curve or the field alone."""
_TEMPLATE_MACROS = ("src/generic_formulas.h", "src/template/instantiate_formulas.h")


@dataclass(frozen=True)
class Function:
    name: str
    file: str
    line: int
    context: str
    """What it takes first, as a C expression in the curve C."""
    parameters: tuple[Parameter, ...]
    """The others. Empty if they cannot be read from the source."""
    hidden: str = ""
    """What it may do that no trace shows."""
    routines: tuple[str, ...] = ()
    """Those of `WORD_ROUTINES` that it may call."""

    @property
    def key(self) -> str:
        return claim_name(self.file, self.name)

    @property
    def symbols(self) -> tuple[str, ...]:
        """What the tracer calls it. It instantiates the template twice."""
        return (self.name, f"lanes_{self.name}") if self.file == TEMPLATE else (self.name,)


def _bodies(code: Index, formula: Item) -> Iterator[tuple[File, Node]]:
    """Its own, and those of the functions and macros that it may reach."""
    folder = formula.file.name.rpartition("/")[0]
    near = [f for name, f in code.files.items() if name in _TEMPLATE_MACROS or name == f"{folder}/steps.h"]
    macros = [(file, macro) for file in (formula.file, *near) for macro in file.macros]
    pending, seen = [(formula.file, formula.body)], {formula.name, *WORD_ROUTINES, *_ON_CONSTANTS}
    while pending:
        file, body = pending.pop()
        yield file, body
        for call in walk(body, "call_expression"):
            if (name := file.text_of(call.child_by_field_name("function"))) not in seen:
                seen.add(name)
                pending += [(item.file, item.body) for item in code.resolve(name, file) if not item.expansion]
                pending += [(f, f.dialect.parse_macro(macro)) for f, macro in macros if macro.name == name]


def _is_handed_on(file: File, words: Node) -> bool:
    """Whether a pointer to words goes straight to a kernel or a word routine.

    Or to a loop: the tracer has none, so a run that calls one has no proof.
    """
    parent = words.parent
    while parent and parent.type in ("binary_expression", "parenthesized_expression"):
        parent = parent.parent
    if not (parent and parent.type == "argument_list" and parent.parent):
        return False
    callee = file.text_of(parent.parent.child_by_field_name("function"))
    return callee in WORD_ROUTINES or bool(re.fullmatch(r"\w+->(kernels|loops)->\w+", callee))


def _hidden(file: File, body: Node) -> Iterator[str]:
    for node in walk(body, "field_expression", "cast_expression"):
        member = file.text_of(node.child_by_field_name("field"))
        cast = file.text_of(node.child_by_field_name("type"))
        place = f"impl/{file.name}:{file.line(node.start_byte)}"
        if (member == "w" or ("*" in cast and "bec_" not in cast)) and not _is_handed_on(file, node):
            yield f"{place} reads the words of an element"
        elif member == "backend":
            yield f"{place} asks for the backend"


def _function(code: Index, item: Item) -> Function:
    bodies = list(_bodies(code, item))
    names = {file.text_of(node) for file, body in bodies for node in walk(body, "identifier")}
    parameters = tuple(operands(item))
    return Function(
        item.name,
        item.file.name,
        item.line,
        "C" if any(p.type == "bec_curve" for p in item.parameters) else "C->field",
        parameters if all(p.pointer for p in parameters) else (),
        next((fault for file, body in bodies for fault in _hidden(file, body)), ""),
        tuple(name for name in WORD_ROUTINES if name in names),
    )


def _exported(build: Build, file: str) -> Iterator[str]:
    with (build.directory / "CMakeFiles" / "bec_variants.dir" / f"{file}.o").open("rb") as stream:
        for symbol in ELFFile(stream).get_section_by_name(".symtab").iter_symbols():
            info = symbol["st_info"]
            defined = info["type"] == "STT_FUNC" and symbol["st_shndx"] != "SHN_UNDEF"
            if defined and info["bind"] != "STB_LOCAL":
                yield symbol.name


def functions(build: Build) -> list[Function]:
    """By file. The objects have the last word on what a file of bare formulas exports."""
    code = index(build.source)
    found = {item.name: _function(code, item) for item in formulas(code)}
    for file in filter(is_bare, code.files):
        for name in _exported(build, file):
            found.setdefault(name, Function(name, file, 1, "", ()))
    return sorted(found.values(), key=lambda function: (function.file, function.line))
