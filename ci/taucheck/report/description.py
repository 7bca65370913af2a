"""What is said of one entry, on its page and in the terminal alike."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from taucheck.bench.measurements import BENCH, PICOSECONDS
from taucheck.evidence.standing import Fact
from taucheck.impl.index import KERNEL
from taucheck.proofs.formulas.catalogue import CLAIMS
from taucheck.report import c_source, sage_source
from taucheck.report.c_source import Excerpt
from taucheck.report.entries import Entries, Entry, Kind
from taucheck.report.marks import Mark
from taucheck.report.prose import Section, errata
from taucheck.report.rows import Row, rows
from taucheck.spec.catalogue import Operation, Slot, Variant

MAX_EXCERPTS = 6
COVERAGE = "coverage"
_NAME = r"[A-Z][a-zà-ž]+(?:-[A-Z][a-z]+)?"
_CITATION = re.compile(rf"\b({_NAME}(?: et al\.|(?:, {_NAME})* and {_NAME})?)(?:'s)? \(?((?:19|20)\d\d)\b")

_ALWAYS_REFUSED = {
    "element": "an element with bit m or higher set",
    "point": "a point that is badly encoded or off the curve",
}
_TAU = r"point\.mul\w*/(wtnaf|tau_regular)$"
_TOPICS = {
    "fields": r"^field\.",
    "formulas": r"^(ld|lambda|lambda_affine|mu4|xz|point)\.",
    "multiplication": r"^(point\.(mul|halve|member)|scalar\.naf|field\.solve)",
    "tau": rf"^tau\.|{_TAU}",
}
_COUNTS = {
    r"field\.mul\w*/(comb|karat-rec|five-words)$": Section("spec/field-algorithms.md", "Word operations"),
    r"point\.mul/(wnaf|halve_...)$": Section("spec/multiplication.md", "Operation counts"),
    r"tau\.table": Section("spec/costs.md", "Yu and Xu: point operations and precomputation"),
    _TAU: Section("spec/costs.md", "Yu and Xu: expected costs and best widths"),
    r"point\.mul/wtnaf$": Section("spec/costs.md", "Aranha et al."),
}
_EXCEPTIONS = {
    rf"(?!{_TAU})point\.mul\w*/": Section("spec/multiplication.md", "Exceptional additions"),
    rf"{_TAU}|tau\.evaluate": Section("spec/tau-adic.md", "Exceptional additions"),
}


def _slots(slots: Iterable[Slot]) -> str:
    return "\n".join(f"{slot.name}: {slot.kind.meaning}" for slot in slots)


def signature(op: Operation) -> str:
    return f"{op.name}({', '.join(slot.name for slot in op.args)}) gives {op.summary}"


def _of_variant(variant: Variant) -> Iterator[tuple[str, str]]:
    yield "Algorithm", variant.summary
    yield "Parameters", "\n".join(f"{k}: {', '.join(map(str, v))}" for k, v in variant.parameters.items())


@dataclass(frozen=True)
class Description:
    entry: Entry
    entries: Entries

    @property
    def _code(self) -> Entry:
        return self.entry.code or self.entry

    @cached_property
    def _served(self) -> list[Entry]:
        """Itself if it is an operation or variant, else those that this C answers."""
        entry, functions = self.entry, self.entries.functions
        if entry.op:
            return [entry]
        if entry.kind is Kind.KERNEL:
            wrapper = functions.get("bec_fe_" + entry.name.removeprefix(KERNEL))
            return wrapper.answers if wrapper else []
        return entry.answers

    @property
    def summary(self) -> str:
        entry = self.entry
        if row := entry.variant or entry.op:
            return row.summary
        if entry.formula:
            return str(CLAIMS[entry.formula])
        comment = entry.function.comment if entry.function else ""
        return comment or "; ".join(dict.fromkeys(e.op.summary for e in self._served[:1] if e.op))

    @cached_property
    def references(self) -> list[str]:
        served = self._served
        if self.entry.formula:
            served = [e for form in self.entries.formulas[self.entry.formula] for e in form.answers]
        found = [part for e in served if e.variant for part in re.split(r"; (?=[A-Z])", e.variant.reference)]
        if function := self.entry.function:
            texts = [function.comment, *(excerpt.text for excerpt in self.counterpart[:1])]
            cited = (m for text in texts for m in _CITATION.finditer(" ".join(text.split())))
            found += [f"{m[1]} {m[2]}" for m in cited if not any(m[1] in known for known in found)]
        return list(filter(None, dict.fromkeys(found)))

    @cached_property
    def counterpart(self) -> list[Excerpt]:
        function = self._code.function
        return sage_source.of_c_function(function.definitions) if function else []

    @cached_property
    def claims(self) -> list[str]:
        """What the provers state of the code, whatever became of it."""
        return list(dict.fromkeys(f.record.claim for f in self.entry.facts if Mark.of(f.record) is Mark.P))

    @property
    def errata(self) -> list[str]:
        """Those of the papers cited. Where a paper has a page of them for each topic, that of this topic."""
        cited = [*self.references, *(count.reference for count in self.counts)]
        papers = (re.match(r"([\w-]+).*?(\d{4})", reference.lower()) for reference in cited)
        names = [entry.name for entry in self._served]
        topics = {topic for topic, pattern in _TOPICS.items() for name in names if re.search(pattern, name)}
        topics = {"formulas"} if self._code.formula and not topics else topics
        wanted = [rf"/{paper[1]}.*-{paper[2]}(-({'|'.join(topics)}))?\.md" for paper in papers if paper]
        return [file for file in errata() if any(re.search(pattern, file) for pattern in wanted)]

    @cached_property
    def contract(self) -> list[tuple[str, str]]:
        entry, found = self.entry, []
        if op := entry.op:
            found += [
                ("Operation", signature(op)),
                ("Arguments", _slots(op.args)),
                ("Results", _slots(op.results)),
            ]
            found += _of_variant(entry.variant) if entry.variant else ()
            where = (*op.where, *(entry.variant.where if entry.variant else ()))
            found.append(("Only where", ", ".join(where).replace("|", " or ").replace("!", "not ")))
        elif entry.formula:
            found.append(("Claim", self.summary))
        else:
            found.append(("Claim", "\n".join(self.claims[:MAX_EXCERPTS])))
            found.append(("Comment", entry.function.comment if entry.function else ""))
            found.append(
                ("Operation", "\n".join(dict.fromkeys(signature(e.op) for e in self._served if e.op)))
            )
        if self._code.name.endswith("_vartime"):
            found.append(("Time", "depends on the data, so this is for public values only"))
        found.append(("Paper", "\n".join(self.references) or ("none is cited" if entry.op else "")))
        return [(label, text) for label, text in found if text]

    @property
    def declaration(self) -> Excerpt | None:
        function = self._code.function
        return c_source.excerpt(function.declaration) if function and function.declaration else None

    @property
    def preamble(self) -> Excerpt | None:
        function = self._code.function
        if self._code.kind in (Kind.PUBLIC, Kind.KERNEL) and function and function.declaration:
            return c_source.preamble(function.declaration.file)
        return None

    @property
    def exceptional(self) -> list[str]:
        found = []
        for op in dict.fromkeys(e.op for e in self._served if e.op and self.entry.kind is not Kind.KERNEL):
            if self.entry.op or self.entry.kind is Kind.PUBLIC:
                kinds = {slot.kind.name.removesuffix("s") for slot in op.args}
                refused = [text for kind, text in _ALWAYS_REFUSED.items() if kind in kinds]
                found += [f"{op.name} refuses {text}." for text in filter(None, (*refused, op.refuses))]
                if op.may_refuse:
                    found.append(f"{op.name} may refuse {op.may_refuse}.")
        if claim := CLAIMS.get(self._code.formula):
            cases = " or ".join(condition.text for condition in claim.exceptions)
            found.append(
                f"The bare formula gives no result exactly if {cases}, where O is infinity and T has order 2."
                if cases
                else "The bare formula has no exceptional input within its claim."
            )
            if claim.preconditions:
                found.append(f"Its claim holds only if {' and '.join(claim.preconditions)}.")
        if self.entry.op:
            found.append("Every other input must be answered.")
        return found

    @property
    def counts(self) -> list[sage_source.Count]:
        return sage_source.counts(self._code.formula)

    def _sections(self, table: dict[str, Section]) -> list[Section]:
        return [s for pattern, s in table.items() if any(re.match(pattern, e.name) for e in self._served)]

    @property
    def on_counts(self) -> list[Section]:
        return self._sections(_COUNTS)

    @property
    def on_exceptions(self) -> list[Section]:
        return self._sections(_EXCEPTIONS)

    @cached_property
    def sage(self) -> list[Excerpt]:
        """Its own algorithm, if the model has it, and then the definitions of its operations."""
        if found := sage_source.of_formula(self._code.formula):
            return found
        found = self.counterpart[:1]
        for entry in self._served:
            if entry.op and not entry.variant and not found and (own := entry.op.variants.get("libbec")):
                inner = self.entries.functions.get(own.c)
                found += Description(inner, self.entries).counterpart[: MAX_EXCERPTS - 2] if inner else ()
            if entry.op:
                found += sage_source.of_hook(entry.variant.sage if entry.variant else entry.op.definition)
        return list(dict.fromkeys(found))[:MAX_EXCERPTS]

    @cached_property
    def own_c(self) -> list[Excerpt]:
        function = self._code.function
        return list(dict.fromkeys(map(c_source.excerpt, function.definitions))) if function else []

    @property
    def c(self) -> list[Excerpt]:
        """The function; then, if something is claimed of it, what it calls in its own file, and kernels."""
        files, found = {own.file for own in self.own_c}, list(self.own_c)
        for callee in self._calls if self._code.cells and self._code.kind is not Kind.KERNEL else ():
            excerpts = Description(callee, self.entries).own_c
            found += [own for own in excerpts if own.file in files or callee.kind is Kind.KERNEL]
        return list(dict.fromkeys(found))[: max(MAX_EXCERPTS, len(self.own_c))]

    @property
    def arithmetic(self) -> dict[str, list[Excerpt]]:
        """Of a kernel: all that it has inlined, by the backends' folder, the outermost first."""
        reached = [self.entry] if self.entry.kind is Kind.KERNEL else []
        for entry in reached:  # which grows
            reached += [e for e in self.entries.called_by(entry) if e not in reached]
        found: dict[str, list[Excerpt]] = {}
        for own in (own for entry in reached[1:] for own in Description(entry, self.entries).own_c):
            found.setdefault(own.file.rpartition("/")[0], []).append(own)
        return found

    @property
    def _calls(self) -> list[Entry]:
        return self.entries.called_by(self._code)

    @cached_property
    def kin(self) -> list[Entry]:
        """The entries whose evidence a reader of this one will want next."""
        entry, operations = self.entry, self.entries.operations
        if entry.op:
            others = (
                [entry.op.name] if entry.variant else [f"{entry.name}/{name}" for name in entry.op.variants]
            )
            found = [self._code, *self._calls, *filter(None, map(operations.get, others))]
        else:
            found = [
                *self._served,
                *entry.reached_by,
                *self.entries.formulas.get(entry.formula, ()),
                *self._calls,
            ]
        return [other for other in dict.fromkeys(found) if other is not entry and other.cells]

    @cached_property
    def neighbours(self) -> dict[str, list[Entry]]:
        found = {"Calls": self._calls, "Called by": self.entries.callers.get(self._code, [])}
        return {label: others for label, others in found.items() if others}

    @property
    def coverage(self) -> list[Row]:
        return rows((f for f in self._code.facts if f.record.stage == COVERAGE), by_subject=True)

    @property
    def timings(self) -> list[Fact]:
        return [
            fact
            for fact in self.entry.facts
            if fact.record.stage == BENCH and PICOSECONDS in fact.record.figures
        ]

    @property
    def without_evidence(self) -> str:
        """What to say if no record is about the entry itself."""
        if self.entry.owed:
            return "not run; `taucheck gate` checks it"
        if self.entry.answers or self.entry.reached_by:
            return "No record names this function. It is tested and fuzzed as its operations are."
        if self.entry.op:
            return "It does not apply to the curves selected."
        return "No record names this function. The checks reach it only through its callers, if at all."

    @cached_property
    def evidence(self) -> list[Row]:
        if self.entry.kind is Kind.STAGE:
            return rows(self.entry.facts, by_subject=True)
        facts = (f for f in self.entry.facts if f.record.stage != BENCH)
        return rows(f for f in facts if f.record.stage != COVERAGE or not self.entry.function)
