"""All that can be looked up: operations, variants and C functions, each with its evidence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from taucheck.evidence.record import Evidence
from taucheck.evidence.stage import Selection
from taucheck.evidence.standing import OURS, Fact
from taucheck.gate.completeness import HOLDS_NO_SECRET
from taucheck.impl.formulas import claim_name, is_formula
from taucheck.impl.index import KERNEL, PUBLIC_HEADER, Index, index
from taucheck.proofs.formulas.catalogue import CLAIMS
from taucheck.proofs.kernels.contracts import library_claims
from taucheck.report import c_source, sage_source
from taucheck.report.c_source import Function
from taucheck.report.marks import Mark, State, combined, judged
from taucheck.spec.backends import BACKENDS
from taucheck.spec.catalogue import Operation, Variant, operations
from taucheck.spec.parameters import Domain

SAGE, SHARED = "sage", "libbec"
"""`SHARED` is the column of the C that is compiled once for all backends."""
KERNEL_SYMBOL = re.compile(rf"bec_gf[\d_]+_(?:{'|'.join(BACKENDS)})_(\w+)")


class Kind(StrEnum):
    OPERATION = "operation"
    VARIANT = "variant"
    PUBLIC = "public function"
    KERNEL = "kernel"
    FORMULA = "formula"
    FUNCTION = "C function"
    STAGE = "other evidence"


class Cell(NamedTuple):
    mark: Mark
    target: str
    domain: str


@dataclass(eq=False)
class Entry:
    name: str
    kind: Kind
    op: Operation | None = None
    variant: Variant | None = None
    function: Function | None = None
    formula: str = ""
    """The name of its claim, which is also that of the Sage formula."""
    code: "Entry | None" = None
    """The C function of an operation or variant."""
    answers: list["Entry"] = field(default_factory=list)
    """The operations and variants whose C function this is."""
    reached_by: list["Entry"] = field(default_factory=list)
    """For a public function that answers none: the operations whose handlers call it."""
    programs: list[str] = field(default_factory=list)
    """For a public function: the C test programs that call it."""
    facts: list[Fact] = field(default_factory=list)
    owed: dict[Cell, Sequence[str]] = field(default_factory=dict)
    """The cells that a whole gate fills, each with the forms that it must cover."""
    cells: dict[Cell, State] = field(default_factory=dict)

    def owe(self, mark: Mark, targets: Iterable[str], domains: Sequence[Domain]) -> None:
        self.owed |= {Cell(mark, target, domain.name): () for target in targets for domain in domains}


def _of_operations(selection: Selection) -> Iterator[Entry]:
    for op in sorted(operations().values(), key=lambda op: (not op.core, op.name)):
        domains = [d for d in (selection.curves if op.on == "curve" else selection.fields) if op.applies(d)]
        entry = Entry(op.name, Kind.OPERATION, op)
        entry.owe(Mark.T, BACKENDS, domains)
        entry.owe(Mark.F, BACKENDS, domains)
        yield entry
        for variant in op.variants.values():
            entry = Entry(f"{op.name}/{variant.name}", Kind.VARIANT, op, variant)
            own = [domain for domain in domains if variant.applies(domain)]
            entry.owe(Mark.T, (SAGE, *variant.backends), own)
            entry.owe(Mark.F, variant.backends, own)
            forms = tuple(f"{op.name}/{form}" for form in variant.pairwise())
            entry.owed = dict.fromkeys(entry.owed, forms)
            yield entry


def _of_functions(code: Index, selection: Selection) -> Iterator[Entry]:
    kernels = {(f, backend): library_claims(f, backend) for f in selection.fields for backend in BACKENDS}
    for name, function in c_source.functions(code).items():
        entry = Entry(name, Kind.FUNCTION, function=function)
        keys = (claim_name(own.file.name, own.name) for own in function.definitions if is_formula(own))
        if name.startswith(KERNEL):
            entry.kind = Kind.KERNEL
            for (f, backend), claims in kernels.items():
                if name.removeprefix(KERNEL) in claims:
                    entry.owe(Mark.P, [backend], [f])
                    entry.owe(Mark.C, [backend], [f])
        elif function.declaration and function.declaration.file.name == PUBLIC_HEADER:
            entry.kind = Kind.PUBLIC
            entry.owe(Mark.C, () if HOLDS_NO_SECRET.search(name) else BACKENDS, selection.curves)
        elif key := next((key for key in keys if key in CLAIMS), ""):
            entry.kind, entry.formula = Kind.FORMULA, key
            curves = [curve for curve in selection.curves if sage_source.applies(key, curve)]
            entry.owe(Mark.P, [SHARED], curves)
            entry.owe(Mark.M, [SAGE] if sage_source.of_formula(key) else [], curves)
        yield entry


def domains_of(fact: Fact, entry: Entry, selection: Selection) -> list[str]:
    """A record without a curve is about those of its run."""
    if fact.record.domain:
        return [fact.record.domain]
    scope = fact.origin.run.scope.get("curve")
    names = {cell.domain for cell in entry.owed} or {curve.name for curve in selection.curves}
    return [name for name in names if scope is None or name in scope]


def _unowed(entry: Entry, selection: Selection) -> Iterator[Cell]:
    """A check that no list asks for is missing from each domain that no complete run has passed over."""
    by_mark: dict[Mark, list[Fact]] = defaultdict(list)
    for fact in entry.facts:
        if mark := Mark.of(fact.record):
            by_mark[mark].append(fact)
    for mark in by_mark.keys() - {cell.mark for cell in entry.owed}:
        facts = by_mark[mark]
        on_fields = facts[0].record.domain in {f.name for f in selection.fields}
        names = {d.name for d in (selection.fields if on_fields else selection.curves)}
        for origin in {fact.origin for fact in facts}:
            if origin.complete:
                names -= set(origin.run.scope.get("curve", names))
        names |= {name for fact in facts for name in domains_of(fact, entry, selection)}
        seen = {fact.record.target or SHARED for fact in facts}
        targets = seen if SHARED in seen else BACKENDS
        yield from (Cell(mark, target, name) for target in targets for name in names)


def _judge(entry: Entry, selection: Selection) -> None:
    found: dict[Cell, list[Fact]] = {cell: [] for cell in entry.owed}
    if entry.function:
        found |= {cell: [] for cell in _unowed(entry, selection)}
    for fact in entry.facts:
        if mark := Mark.of(fact.record):
            for domain in domains_of(fact, entry, selection):
                found.setdefault(Cell(mark, fact.record.target or SHARED, domain), []).append(fact)
    if entry.op:  # a target that owes nothing, such as an outside one, still lacks what it has not shown
        domains = {cell.domain for cell in entry.owed}
        for mark, target in {cell[:2] for cell in found} - {cell[:2] for cell in entry.owed}:
            found = {Cell(mark, target, domain): [] for domain in domains} | found
    entry.cells = {
        cell: judged(facts, entry.owed.get(cell, ())) if facts else State.NOT_RUN
        for cell, facts in found.items()
    }


def _share(function: Entry, selection: Selection) -> None:
    """A function is tested as its operations are, and they are constant time if it is. No proof is shared."""
    tested: dict[Cell, list[State]] = defaultdict(list)
    kin = {f.name: [f.name, *(c.name for c in selection.curves if c.field == f)] for f in selection.fields}
    kin |= {curve.name: [curve.name, curve.field.name] for curve in selection.curves}
    for entry in function.answers or function.reached_by:
        for cell in [cell for cell in entry.owed if cell.target in BACKENDS]:
            tested[cell].append(entry.cells[cell])
            if cell.mark is Mark.T and function.answers and not function.name.endswith("_vartime"):
                states = (function.cells.get(Cell(Mark.C, cell.target, name)) for name in kin[cell.domain])
                entry.cells[cell._replace(mark=Mark.C)] = combined(filter(None, states))
    function.cells |= {cell: combined(states) for cell, states in tested.items()}


class Entries:
    """With the facts that are about the selection. An outside library has no `source`, and owes nothing."""

    def __init__(self, source: Path | None, selection: Selection, facts: Iterable[Fact]) -> None:
        self.operations = {entry.name: entry for entry in _of_operations(selection)}
        self.functions: dict[str, Entry] = {}
        if source:
            self._add_functions(index(source), selection)
        else:
            for entry in self.operations.values():
                entry.owed = {}
        self.selection = selection
        self.stages: dict[str, Entry] = {}
        self.facts: list[Fact] = []
        self.formulas: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.functions.values():
            if entry.formula:
                self.formulas[entry.formula].append(entry)
        for entry in self.operations.values():
            row = entry.variant or entry.op
            if row and (code := self.functions.get(row.c)):
                entry.code = code
                code.answers.append(entry)

        left_out = {d.name for d in selection.registry.domains} - {d.name for d in selection.domains}
        for fact in facts:
            about = [fact.record.domain] if fact.record.domain else fact.origin.run.scope.get("curve", [""])
            if not left_out.issuperset(about):
                self.facts.append(fact)
                for entry in self.about(fact.record):
                    entry.facts.append(fact)
        for entry in (*self.operations.values(), *self.functions.values()):
            _judge(entry, selection)
        for entry in self.functions.values():
            _share(entry, selection)
        if not source:
            self.operations = {name: entry for name, entry in self.operations.items() if entry.facts}

    def _add_functions(self, code: Index, selection: Selection) -> None:
        self.functions = {entry.name: entry for entry in _of_functions(code, selection)}
        for name, ops in c_source.reached(code).items():
            if (entry := self.functions.get(name)) and entry.kind is Kind.PUBLIC:
                entry.programs = [subject for subject in ops if subject.startswith("test-")]
                entry.reached_by = [self.operations[op] for op in dict.fromkeys(ops) if op in self.operations]

    def __iter__(self) -> Iterator[Entry]:
        return iter((*self.operations.values(), *self.functions.values(), *self.stages.values()))

    def about(self, record: Evidence) -> list[Entry]:
        """Where a record belongs. A Sage formula's proof belongs to each of its forms in C."""
        subject, found = record.subject, None
        if record.stage == "prove" and record.target == SAGE and subject in self.formulas:
            return self.formulas[subject]
        if record.stage not in ("prove", "ct", "coverage") or record.target not in OURS:
            found = self.operations.get(subject.partition(":")[0])
        elif record.target in ("", SHARED, *BACKENDS):
            kernel = KERNEL_SYMBOL.fullmatch(subject)
            found = self._function(KERNEL + kernel[1] if kernel else subject, record)
        return [found or self.stages.setdefault(record.stage, Entry(record.stage, Kind.STAGE))]

    def _function(self, name: str, record: Evidence) -> Entry | None:
        """Its place tells apart static functions of one name."""
        there = self.at(record.location)
        named = self._by_name.get(name) or self._by_name.get(name.partition("/")[0], [])
        if there and (there in named or record.stage == "coverage"):
            return there
        return named[0] if named else None

    @cached_property
    def _by_name(self) -> dict[str, list[Entry]]:
        """The one that is not static comes first, and then the library's."""
        found: dict[str, list[Entry]] = defaultdict(list)
        for key in sorted(self.functions, key=lambda key: ("@" in key, "@src/" not in key)):
            found[key.partition("@")[0]].append(self.functions[key])
        return found

    def proved_as(self, subject: str) -> Entry | None:
        """The function that a proof means by a name in `uses`."""
        named = self._by_name.get(subject) or self._by_name.get(subject.partition("/")[0], [])
        proved = (entry for entry in named if any(Mark.of(f.record) is Mark.P for f in entry.facts))
        return named[0] if len(named) == 1 else next(proved, named[0]) if named else None

    def called_by(self, entry: Entry) -> list[Entry]:
        return [self.functions[name] for name in entry.function.calls] if entry.function else []

    @cached_property
    def callers(self) -> dict[Entry, list[Entry]]:
        found: dict[Entry, list[Entry]] = defaultdict(list)
        for entry in self.functions.values():
            for callee in self.called_by(entry):
                found[callee].append(entry)
        return found

    def defined(self, file: str, name: str) -> Entry | None:
        homes = (
            (e, {own.file.name for own in e.function.definitions})
            for e in self._by_name.get(name, ())
            if e.function
        )
        return next((entry for entry, files in homes if file in files), None)

    def reaching(self, entry: Entry) -> list[Entry]:
        """The public functions that may call it."""
        found = [entry]
        for callee in found:  # which grows
            found += [caller for caller in self.callers.get(callee, ()) if caller not in found]
        return [caller for caller in found if caller.kind is Kind.PUBLIC]

    def at(self, place: str) -> Entry | None:
        """The function in which `impl/FILE:LINE` lies."""
        return self._lines.get(place)

    @cached_property
    def _lines(self) -> dict[str, Entry]:
        return {
            f"{own.file}:{own.line + i}": entry
            for entry in self.functions.values()
            for own in map(c_source.excerpt, entry.function.definitions if entry.function else ())
            for i in range(own.text.count("\n") + 1)
        }
