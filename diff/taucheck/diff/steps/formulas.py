"""Compares each call of a C formula with the Sage formula on the same arguments."""

import importlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from types import SimpleNamespace
from typing import Any

from taucheck.diff.steps.recording import Recording
from taucheck.diff.steps.trace import Cell, Event, cells, label, lanes, written
from taucheck.impl.formulas import claim_name
from taucheck.model import libbec
from taucheck.model.coordinates.formulas import Coordinates, lopez_dahab
from taucheck.model.libbec import formulas as product
from taucheck.model.multiply import halving_step
from taucheck.model.runtime import Element
from taucheck.model.structures import Curve, Field

_OPERATIONS: dict[str, Callable[..., Element]] = {
    "a+b": lambda F, a, b: a + b,
    "ab": lambda F, a, b: a * b,
    "aa": lambda F, a: a * a,
    "1/a": lambda F, a: 1 / a if a else a,
    "a/b": lambda F, a, b: a / b if b else b,
    "a+bc": lambda F, a, b, c: a + b * c,
    "aa+bc": lambda F, a, b, c: a * a + b * c,
    "ab+cd": lambda F, a, b, c, d: a * b + c * d,
    "sqrt": lambda F, a: a.sqrt(),
    "halftrace": Field.halftrace,
}


def _regrouped_addition(C: Curve, P: Coordinates, Q: Coordinates) -> Coordinates:
    """The C's form `ab_ac` regroups Y3, so that E·X2 and E·X3 share their factor."""
    (X1, Y1, Z1), (X2, Y2, _) = P, Q
    X3, _, Z3 = lopez_dahab.add_mixed_negre_robert(C, P, Q)
    E = (Y2 * Z1**2 + Y1) * (Z1 * (X2 * Z1 + X1))
    return X3, E * X3 + Z3 * (X3 + E * X2 + Y2 * Z3), Z3


@cache
def _counterpart(file: str, name: str) -> Callable[..., Any] | None:
    module, _, function = claim_name(file, name).partition(".")
    if module == "product":
        return libbec.counterpart(file, name)
    if name == "bec_formula_lopez_dahab_add_mixed_negre_robert_ab_ac":
        return _regrouped_addition
    if module == "halving_step":
        return getattr(halving_step, function, None)
    try:
        return getattr(
            importlib.import_module(f"taucheck.model.coordinates.formulas.{module}"), function, None
        )
    except ModuleNotFoundError:
        return None


def _size(name: str, parameter: str) -> int | None:
    """How many of the four elements of a `bec_coords` argument count."""
    if name.startswith("bec_formula_ladder"):
        return 3 if parameter == "P" and not name.endswith("double") else 2
    if name.endswith("_chained") or re.match(r"bec_formula_(mu4|kim_kim)_(?!from_affine)", name):
        return 4
    return 3


@dataclass(frozen=True)
class Operation:
    """One field operation of the C. Each operand comes from an earlier operation, or is given."""

    event: Event
    operands: list[Element]
    sources: list[int | None]
    result: Element
    which: str

    def on(self, F: Field, operands: Sequence[Element]) -> Element:
        return _OPERATIONS[self.event.kind](F, *operands)


@dataclass(frozen=True)
class Departure:
    what: str
    place: str
    rows: list[tuple[str, str]]
    """Labelled values."""


@dataclass
class Call:
    """One call of a formula in one lane. `events` runs from its entry to its return."""

    C: Curve
    events: Sequence[Event]
    lane: int
    function: Callable[..., Any]

    @property
    def name(self) -> str:
        return self.events[0].values[0]

    @cached_property
    def arguments(self) -> dict[str, list[Element]]:
        found = {}
        for value in self.events[0].values[1:]:
            const, _, parameter = label(value).rpartition(" ")
            if const or self.function is product.ladder_step:
                found[parameter] = [cell.value for cell in self._cells(value)][: _size(self.name, parameter)]
        return found

    def _cells(self, value: str) -> list[Cell]:
        return cells(self.C.field, value, self.lane)

    def _run(self, lifted: Callable[[Element], Any], mapped: Callable[[Any], Any]) -> list[Sequence[Any]]:
        """The Sage formula's results, in a ring that `lifted` leads to."""
        C, F = self.C, self.C.field
        maps = {"halftrace": mapped(F.halftrace), "sqrt": mapped(lambda c: c.sqrt())}
        trace = {"trace": lambda c: F.trace(getattr(c, "value", c))}
        field = SimpleNamespace(**maps, **trace)
        context = SimpleNamespace(a=lifted(C.a), b=lifted(C.b), h=C.h, n=C.n, field=field, **vars(field))
        arguments = [tuple(map(lifted, elements)) for elements in self.arguments.values()]
        if self.function.__module__ == halving_step.__name__:
            results = self.function(context, *(c for elements in arguments for c in elements))
        else:
            curve = () if self.function.__module__ == product.__name__ else (context,)
            results = self.function(*curve, *(e if len(e) > 1 else e[0] for e in arguments))
        return list(results) if isinstance(results[0], tuple) else [results]

    @cached_property
    def outputs(self) -> list[tuple[str, Cell, Element]]:
        """Each result's name, and its value in the C and in Sage. There are none if Sage cannot say."""
        try:
            results = self._run(lambda c: c, lambda f: f)
        except (ZeroDivisionError, TypeError, ValueError):  # or a copy of the C has other parameters
            return []
        return [
            (f"{label(value)}[{i}]", cell, right)
            for value, result in zip(self.events[-1].values[1:], results, strict=False)
            for i, (cell, right) in enumerate(zip(self._cells(value), result, strict=False))
        ]

    @property
    def wrong(self) -> list[tuple[str, Cell, Element]]:
        return [(name, cell, right) for name, cell, right in self.outputs if cell.value != right]

    @cached_property
    def _program(self) -> tuple[list[Operation], Callable[[Cell], int | None]]:
        """The operations, and which of them wrote a value. A copy is known by its value alone."""
        operations: list[Operation] = []
        writers: dict[Any, int | None] = {}
        for value in self.events[0].values[1:]:
            writers |= dict.fromkeys(self._cells(value) if label(value).startswith("const") else ())

        def source(cell: Cell) -> int | None:
            return writers.get(cell, writers.get(cell.value))

        for event in (event for event in self.events if event.kind in _OPERATIONS):
            operands, results = map(self._cells, event.values)
            sources, size = list(map(source, operands)), len(operands) // len(results)
            for i, result in enumerate(results):
                own = slice(i * size, (i + 1) * size)
                which = f", {('first', 'second')[i]} of the pair" if len(results) > 1 else ""
                writers[result] = writers[result.value] = len(operations)
                operations.append(
                    Operation(event, [c.value for c in operands[own]], sources[own], result.value, which)
                )
        return operations, source

    @cached_property
    def _known(self) -> dict[Element, str]:
        recording = Recording()
        self._run(recording.note, recording.mapped)
        return recording.values()

    def first_departure(self, outputs: Sequence[tuple[str, Cell, Element]]) -> int | None:
        """Of the operations that these outputs depend on, the first whose value is not Sage's."""
        operations, source = self._program
        needed = {source(cell) for _, cell, _ in outputs}
        for i in reversed(range(len(operations))):
            needed.update(operations[i].sources if i in needed else ())
        for i, op in enumerate(operations):
            if i in needed and (
                op.result not in self._known
                or op.result != op.on(self.C.field, op.operands)
                or self._misplaced(i)
            ):
                return i
        return None

    def _misplaced(self, index: int) -> bool:
        """Whether another operand would mend every result: Sage has this value then, but not at this step."""
        if not self.wrong:
            return False
        C, operations = self.C, self._program[0]
        op, earlier = operations[index], [other.result for other in operations[:index]]
        available = {C.a, C.b, C.field.one, *chain(*self.arguments.values()), *earlier}
        values = {
            op.on(C.field, [*op.operands[:i], other, *op.operands[i + 1 :]])
            for i in range(len(op.operands))
            for other in available
        }
        others = (values & self._known.keys()) - {op.result}
        return any(self._score(index, v)[0] == len(self.outputs) for v in others)

    def _score(self, start: int, value: Element) -> tuple[int, int]:
        """How many outputs, and how many later operations, agree with Sage if this one gives `value`."""
        operations, source = self._program
        values: dict[int | None, Element] = {start: value}
        for i, op in enumerate(operations[start + 1 :], start + 1):
            operands = [values.get(j, given) for j, given in zip(op.sources, op.operands, strict=True)]
            values[i] = op.result if operands == op.operands else op.on(self.C.field, operands)
        right = sum(values.get(source(cell), cell.value) == wanted for _, cell, wanted in self.outputs)
        return right, sum(later in self._known for i, later in values.items() if i != start)

    def departure(self) -> Departure:
        F, (operations, source) = self.C.field, self._program
        if (index := self.first_departure(self.wrong)) is None:
            name, cell, right = self.wrong[0]
            writer = source(cell)
            what = (
                f"the result {name} of {self.name}; each operation before it gives a value that Sage has too"
            )
            place = (self.events[0] if writer is None else operations[writer].event).place
            return Departure(what, place, [("C", written(F, cell.value)), ("Sage", written(F, right))])
        op = operations[index]
        what = f"field operation {index + 1} of {self.name}{op.which}"
        rows = [("C", written(F, op.result)), *self._counterpart(index)]
        for i in filter(self._misplaced, range(index + 1, len(operations))):  # as in a sum with a term twice
            rows.append(
                ("or", f"{operations[i].event.place}, where another operand would mend the result too")
            )
        return Departure(what, op.event.place, rows)

    def _counterpart(self, index: int) -> list[tuple[str, str]]:
        """Sage's value for an operation is the one that best mends the rest of the C's program."""
        F, op = self.C.field, self._program[0][index]
        if op.result != (right := op.on(F, op.operands)):
            cause = f"the field arithmetic itself, on {written(F, *op.operands)}"
            return [("Sage", written(F, right)), ("cause", cause)]
        scores = {value: self._score(index, value) for value in (*self._known, op.result)}
        top = max(scores.values())
        best, *ties = (value for value in scores if scores[value] == top)
        if ties or best == op.result:
            name, cell, right = self.wrong[0]
            result = f"{written(F, cell.value)} in the C, {written(F, right)} in Sage"
            return [("Sage", "has no such value, and no one value in its place"), (name, result)]
        effect = "gives Sage's result" if top[0] == len(self.outputs) else "agrees with Sage in more places"
        origin = self._known[best] or "an argument"
        return [("Sage", written(F, best)), ("from", f"{origin}; with this value the rest of the C {effect}")]


def calls(C: Curve, events: Sequence[Event]) -> Iterator[Call]:
    """Those that Sage can answer, in the order in which they return: an inner formula before its caller."""
    entries: dict[str, Event] = {}
    for event in events:
        if event.kind == "enter":
            entries[event.values[0]] = event
        elif event.kind == "leave":
            entry = entries[event.values[0]]
            function = _counterpart(entry.place.removeprefix("impl/").rpartition(":")[0], entry.values[0])
            if function and event.values[1:]:
                span = events[entry.position : event.position + 1]
                both = (Call(C, span, lane, function) for lane in range(lanes(event.values[1])))
                yield from (call for call in both if call.outputs)
