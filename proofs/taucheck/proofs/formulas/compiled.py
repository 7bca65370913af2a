"""The C formulas, read by running the compiled code over kernels that write down what they are asked."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TypeAlias

from taucheck.model.runtime import Element
from taucheck.model.structures import Curve
from taucheck.proofs.formulas.algebra import Unproved
from taucheck.proofs.formulas.functions import Function, Parameter
from taucheck.proofs.formulas.group import Shape
from taucheck.proofs.formulas.program import Program, Sizes, Step
from taucheck.proofs.formulas.tracer import SLOTS, Reply, Tracer, prepare

# The numbers of traced elements, as in tracer.c.
A, B, ROOT_B, FOURTH_ROOT_B, FIRST_INPUT, FIRST_STEP = 2, 3, 4, 5, 6, 64
JUNK = 2**40
MAX_TESTS = 8
_COEFFICIENTS = ("a", "c")
"""Parameters of these names take the curve's a, and the fourth root of its b."""

# How far a value is reduced. A double-length one is in two halves, which are added separately.
REDUCED, LOOSE, LOW, HIGH = "reduced", "partly reduced", "unreduced (low half)", "unreduced (high half)"
_SINGLE = (REDUCED, LOOSE)
_OPERATIONS: dict[str, tuple[str, list[tuple[str, ...]], str]] = {
    # The ring's operation, what each operand may be, and what the result is: the contracts of src/kernels.h.
    "mul": ("mul", [_SINGLE, _SINGLE], REDUCED),
    "sqr": ("square", [_SINGLE], REDUCED),
    "mul_wide": ("mul", [_SINGLE, _SINGLE], LOW),
    "sqr_wide": ("square", [_SINGLE], LOW),
    "high": ("same", [(LOW,)], HIGH),
    "reduce": ("same", [(LOW,), (HIGH,)], REDUCED),
    "reduce_loose": ("same", [(LOW,), (HIGH,)], LOOSE),
    "normalize": ("same", [_SINGLE], REDUCED),
    "sqrt": ("sqrt", [(REDUCED,)], REDUCED),
    "inv": ("inv", [(REDUCED,)], REDUCED),
    "halftrace": ("halftrace", [(REDUCED,)], REDUCED),
}


class _Reading:
    """A trace as steps, with a check that each routine gets values as reduced as it needs."""

    def __init__(self, log: list[list[str]]) -> None:
        self._steps: dict[Step, int] = {}
        constants = [self._step(name) for name in "01ab"]
        c = self._step("c")
        inputs = [self._step("input", i) for i in range(FIRST_STEP - FIRST_INPUT)]
        self._values = [(step, REDUCED) for step in (*constants, self._step("mul", c, c), c, *inputs)]
        self.guards: list[tuple[Program, bool]] = []
        for op, *words in log:
            numbers = list(map(int, words))
            if op in ("trace", "is_zero"):
                tested = self.program(numbers[:1], op)
                self.guards += [(tested, bool(numbers[1]))] * (op == "is_zero")
            else:
                self._values.append(self._add(*numbers) if op == "add" else self._apply(op, numbers))

    def _step(self, op: str, *args: int) -> int:
        return self._steps.setdefault((op, args), len(self._steps))

    def _operand(self, number: int, allowed: tuple[str, ...], user: str) -> int:
        if number < 0:
            raise Unproved(f"{user} gets a value that no field operation has written")
        step, state = self._values[number]
        if state not in allowed:
            raise Unproved(f"{user} gets a value that is {state}, and needs one that is {allowed[0]}")
        return step

    def _add(self, *numbers: int) -> tuple[int, str]:
        states = [self._values[number][1] for number in numbers]
        allowed = _SINGLE if states[0] in _SINGLE else (states[0],)
        step = self._step("add", *(self._operand(number, allowed, "add") for number in numbers))
        return step, LOOSE if LOOSE in states else states[0]

    def _apply(self, op: str, numbers: list[int]) -> tuple[int, str]:
        ring, allowed, state = _OPERATIONS[op]
        args = [self._operand(number, states, op) for number, states in zip(numbers, allowed, strict=True)]
        if ring == "same":
            if len(set(args)) > 1:
                raise Unproved(f"{op} gets the halves of two different values")
            return args[0], state
        return (self._step("mul", *args, *args) if ring == "square" else self._step(ring, *args)), state

    def program(self, numbers: Sequence[int], user: str) -> Program:
        return Program.pruned(list(self._steps), [self._operand(n, (REDUCED,), user) for n in numbers])


Pointers: TypeAlias = tuple[int, ...]
"""For each parameter, the slot that it points to."""


@dataclass(frozen=True)
class _Layout:
    """Which parameters hold the claim's inputs, and which its outputs."""

    parameters: tuple[Parameter, ...]
    sizes: Sizes

    @cached_property
    def outputs(self) -> list[int]:
        return [i for i, p in enumerate(self.parameters) if p.written]

    @cached_property
    def inputs(self) -> list[int]:
        """A function that has too few other parameters works in place."""
        read = [i for i, p in enumerate(self.parameters) if not p.written and p.name not in _COEFFICIENTS]
        found = read if len(read) == len(self.sizes.inputs) else self.outputs + read
        if (len(found), len(self.outputs)) != (len(self.sizes.inputs), len(self.sizes.outputs)):
            raise Unproved("its parameters are not those that its claim is about")
        return found

    def is_flag(self, parameter: int, coordinate: int) -> bool:
        """A `bec_affine` has the bit `infinity` where another point has its third coordinate."""
        return self.parameters[parameter].type == "bec_affine" and coordinate == 2

    def aliasings(self) -> Iterator[Pointers]:
        """Every way in which the results can be different ones of the points that go in."""
        points = [i for i, size in zip(self.inputs, self.sizes.inputs, strict=True) if size > 1]
        for targets in itertools.product(*([i] if i in self.inputs else [i, *points] for i in self.outputs)):
            if len(set(targets)) == len(targets):
                moved = dict(zip(self.outputs, targets, strict=True))
                yield tuple(moved.get(i, i) for i in range(SLOTS))

    def slots(self, arguments: Sequence[Sequence[int]], a: int, c: int) -> list[list[int]]:
        given = {
            i: [{"a": a, "c": c}[p.name]] for i, p in enumerate(self.parameters) if p.name in _COEFFICIENTS
        }
        given |= {i: list(values) for i, values in zip(self.inputs, arguments, strict=True)}
        return [[*given.get(i, ()), *[JUNK] * 4][:4] for i in range(SLOTS)]

    def results(self, reply: Reply, pointers: Pointers) -> Iterator[tuple[list[int], bool]]:
        """The words that the reply gives for each output, and whether it is a flag."""
        width = len(reply.words) // (4 * SLOTS)
        for i, size in zip(self.outputs, self.sizes.outputs, strict=True):
            for j in range(size):
                start = (4 * pointers[i] + j) * width
                yield reply.words[start : start + width], self.is_flag(i, j)


def _request(symbol: str, head: str, pointers: Pointers, slots: list[list[int]], words: int = 1) -> str:
    def element(x: int) -> list[int]:
        return [(x >> 64 * k) % 2**64 for k in range(words)]

    numbers = [
        n
        for p, slot in zip(pointers, slots, strict=True)
        for n in (p, *(w for x in slot for w in element(x)))
    ]
    return f"{symbol} {head} {' '.join(f'{n:x}' for n in numbers)}"


@dataclass(frozen=True)
class _Path:
    """One run of the tracer."""

    symbol: str
    pointers: Pointers
    cofactor: int
    flags: tuple[tuple[int, int], ...]
    """The position among the inputs of each flag, and its value."""
    answers: tuple[int, ...] = ()


@dataclass(frozen=True)
class CompiledFormula:
    tracer: Tracer
    function: Function

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def key(self) -> str:
        return self.function.key

    @property
    def location(self) -> str:
        return f"impl/{self.function.file}:{self.function.line}"

    def _layout(self, sizes: Sizes) -> _Layout:
        if not self.function.parameters or len(self.function.parameters) > SLOTS:
            raise Unproved("its parameters cannot be read from its definition")
        return _Layout(self.function.parameters, sizes)

    def traces(self, shape: Shape, sizes: Sizes) -> Iterator[tuple[_Path, Reply]]:
        """For every aliasing, cofactor, value of the flags, and answer to each of the function's tests."""
        layout = self._layout(sizes)
        places = [(i, j) for i, size in zip(layout.inputs, sizes.inputs, strict=True) for j in range(size)]
        flags = [[(n, 0), (n, 1)] for n, place in enumerate(places) if layout.is_flag(*place)]
        a, b = A if shape.a is None else shape.a, shape.b or B

        def request(path: _Path) -> str:
            numbers = (dict(path.flags).get(n, FIRST_INPUT + n) for n in itertools.count())
            arguments = [list(itertools.islice(numbers, size)) for size in sizes.inputs]
            head = f"trace {a} {b} {path.cofactor} {sum(bit << i for i, bit in enumerate(path.answers)):x}"
            return _request(
                path.symbol, head, path.pointers, layout.slots(arguments, a, shape.b or FOURTH_ROOT_B)
            )

        choices = self.function.symbols, layout.aliasings(), (2, 4), itertools.product(*flags)
        paths = list(itertools.starmap(_Path, itertools.product(*choices)))
        while paths:
            asked, paths = paths, []
            for path, reply in zip(asked, self.tracer.ask(list(map(request, asked))), strict=True):
                tests = sum(line[0] in ("trace", "is_zero") for line in reply.log)
                if tests > MAX_TESTS:
                    raise Unproved(f"it tests more than {MAX_TESTS} elements")
                if tests > len(path.answers):
                    paths += [replace(path, answers=(*path.answers, bit)) for bit in (0, 1)]
                else:
                    yield path, reply

    def programs(self, shape: Shape, sizes: Sizes) -> list[Program]:
        source = (self.tracer.build.source / self.function.file).read_text(encoding="utf-8", errors="replace")
        if re.search(r"(\.|->)\s*w\b", source):
            raise Unproved("its file reads the words of an element, which a trace does not show")
        layout, found = self._layout(sizes), []
        for path, reply in self.traces(shape, sizes):
            reading = _Reading(reply.log)
            # The tracer gives an element's number, and then its first word, which is all that a flag has.
            outputs = [
                (w[1] if w[1] < 2 else -1) if flag else w[0]
                for w, flag in layout.results(reply, path.pointers)
            ]
            flags = [(reading.program([FIRST_INPUT + n], "a flag"), not bit) for n, bit in path.flags]
            found.append(replace(reading.program(outputs, "the result"), guards=(*flags, *reading.guards)))
        return found

    def runs(
        self, C: Curve, arguments: Sequence[Sequence[Element]], sizes: Sizes
    ) -> Iterator[tuple[str, list[Element] | None]]:
        F, layout = C.field, self._layout(sizes)
        tracer = _tracer_for(self.tracer, C)
        values = [[F.integer(x) for x in argument] for argument in arguments]
        slots = layout.slots(values, F.integer(C.a), F.integer(C.b.sqrt().sqrt()))
        ways = list(itertools.product(self.function.symbols, layout.aliasings()))
        requests = [
            _request(symbol, C.params.name, pointers, slots, F.params.words) for symbol, pointers in ways
        ]
        complete = any(p.type == "bec_affine" for p in layout.parameters)  # such a function relies on 1/0 = 0
        for (symbol, pointers), reply in zip(ways, tracer.ask(requests), strict=True):
            names = [p.name for p in layout.parameters]
            how = [f"{names[i]} in the memory of {names[j]}" for i, j in enumerate(pointers) if i != j]
            how += ["its pairs in two lanes"] * (symbol != self.name)
            words = [w[:1] if flag else w for w, flag in layout.results(reply, pointers)]
            outputs = [F.element(sum(x << 64 * k for k, x in enumerate(w)) % 2**F.m) for w in words]
            yield " and ".join(how), None if reply.log and not complete else outputs


@cache
def _tracer_for(tracer: Tracer, C: Curve) -> Tracer:
    """One of the same library that has the curve's field in it."""
    if C.field.m in tracer.degrees:
        return tracer
    return prepare([C.field.params], tracer.flavour, tracer.build.source)
