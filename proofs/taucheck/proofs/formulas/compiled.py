"""The C formulas, read by running the compiled code over kernels that write down what they are asked."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from taucheck.impl.index import KERNEL, Parameter
from taucheck.model.runtime import Element
from taucheck.model.structures import Curve
from taucheck.proofs.formulas.algebra import Unproved
from taucheck.proofs.formulas.catalogue import CLAIMS
from taucheck.proofs.formulas.functions import Function
from taucheck.proofs.formulas.group import Shape
from taucheck.proofs.formulas.program import Program, Sizes, Step
from taucheck.proofs.formulas.tracer import SLOTS, Reply, Tracer
from taucheck.spec import parameters

# The numbers of traced elements, as in tracer.c.
A, B, ROOT_B, FOURTH_ROOT_B, FIRST_INPUT, FIRST_STEP = 2, 3, 4, 5, 6, 64
JUNK = 2**20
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
    "sqr4": ("squarings:4", [_SINGLE], REDUCED),
    "halftrace": ("halftrace", [(REDUCED,)], REDUCED),
}


def _kernel(op: str) -> str:
    return "linear" if op.startswith(("squarings:", "halftrace")) else op.removeprefix("kernel:")


class _Reading:
    """A trace as steps, with a check that each routine gets values as reduced as it needs."""

    def __init__(self, log: list[list[str]], m: int) -> None:
        self._steps: dict[Step, int] = {}
        self._inverting = 2**m - 2
        self._powers: dict[int, tuple[int, int]] = {}
        """Of a step that only raises an earlier one to a power: that one, and the exponent."""
        constants = [self._step(name) for name in "01ab"]
        c = self._step("c")
        inputs = [self._step("input", i) for i in range(FIRST_STEP - FIRST_INPUT)]
        self._values = [(step, REDUCED) for step in (*constants, self._step("mul", c, c), c, *inputs)]
        self.guards: list[tuple[Program, bool]] = []
        for op, *words in log:
            numbers = list(map(int, words))
            if op in ("trace", "is_zero"):
                tested = self.program(numbers[:1], op)
                if op == "is_zero":
                    self.guards.append((tested, bool(numbers[1])))
            elif not op.startswith("kernel:"):  # which only names the kernel whose parts follow
                self._values.append(self._add(*numbers) if op == "add" else self._apply(op, numbers))

    def _step(self, op: str, *args: int) -> int:
        return self._steps.setdefault((op, args), len(self._steps))

    def _operand(self, number: int, allowed: tuple[str, ...], user: str) -> int:
        if number < 0:
            raise Unproved(f"{user} gets part of an element, or one that no field operation has written")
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
        ring, allowed, state = _OPERATIONS.get(op) or (op, [(REDUCED,)], REDUCED)
        args = [self._operand(number, states, op) for number, states in zip(numbers, allowed, strict=True)]
        if ring == "same":
            if len(set(args)) > 1:
                raise Unproved(f"{op} gets the halves of two different values")
            return args[0], state
        if ring == "square":
            ring, args = "mul", args * 2
        return self._recognised(ring, args), state

    def _recognised(self, op: str, args: list[int]) -> int:
        """Inversion has no stand-in: its steps are traced too, and are seen to raise to the power 2^m − 2."""
        step = self._step(op, *args)
        bases, exponents = zip(*(self._powers.get(arg, (arg, 1)) for arg in args), strict=True)
        if len(set(bases)) > 1 or not op.startswith(("mul", "squarings:")):
            return step
        exponent = sum(exponents) << int(op.partition(":")[2] or 0)
        if exponent % self._inverting == 0:
            wanted = bases[0], exponent // self._inverting
            for earlier, power in ((bases[0], (bases[0], 1)), *self._powers.items()):
                if power == wanted:
                    return self._step("inv", earlier)
        self._powers[step] = bases[0], exponent
        return step

    def program(self, numbers: Sequence[int], user: str) -> Program:
        return Program.pruned(list(self._steps), [self._operand(n, (REDUCED,), user) for n in numbers])


Pointers: TypeAlias = tuple[int, ...]
"""For each parameter, the element of memory that it points to."""


@dataclass(frozen=True)
class _Layout:
    """Which parameters hold the claim's inputs, and which its outputs."""

    parameters: tuple[Parameter, ...]
    sizes: Sizes

    @cached_property
    def outputs(self) -> list[int]:
        return [i for i, p in enumerate(self.parameters) if not p.const]

    @cached_property
    def inputs(self) -> list[int]:
        """A function that has too few other parameters works in place."""
        read = [i for i, p in enumerate(self.parameters) if p.const and p.name not in _COEFFICIENTS]
        found = read if len(read) == len(self.sizes.inputs) else self.outputs + read
        if (len(found), len(self.outputs)) != (len(self.sizes.inputs), len(self.sizes.outputs)):
            raise Unproved("its parameters are not those that its claim is about")
        return found

    def is_flag(self, parameter: int, coordinate: int) -> bool:
        """A `bec_affine` has the bit `infinity` where another point has its third coordinate."""
        return self.parameters[parameter].type == "bec_affine" and coordinate == 2

    @cached_property
    def _lengths(self) -> dict[int, int]:
        """How many elements each parameter has."""
        found = dict.fromkeys(range(len(self.parameters)), 1)
        found |= zip(self.inputs, self.sizes.inputs, strict=True)
        return found | dict(zip(self.outputs, self.sizes.outputs, strict=True))

    def aliasings(self) -> Iterator[Pointers]:
        """Every way for arguments to lie in results: a point as a result, an element as any coordinate."""
        read = [i for i in self._lengths if i not in self.outputs]

        def places(i: int) -> Iterator[int]:
            yield 4 * i
            for output in (output for output in self.outputs if output not in self.inputs):
                yield from range(
                    4 * output, 4 * output + (self._lengths[output] if self._lengths[i] == 1 else 1)
                )

        for chosen in itertools.product(*map(places, read)):
            moved = dict(zip(read, chosen, strict=True))
            taken = [start + j for i, start in moved.items() for j in range(self._lengths[i])]
            if len(set(taken)) == len(taken):
                yield tuple(moved.get(i, 4 * i) for i in range(SLOTS))

    def sharing(self, pointers: Pointers) -> Iterator[str]:
        for i, parameter in enumerate(self.parameters):
            owner, offset = divmod(pointers[i], 4)
            if owner != i:
                coordinate = f"[{offset}]" if self._lengths[i] == 1 else ""
                yield f"{self.parameters[owner].name}{coordinate} in the memory of {parameter.name}"

    def memory(self, pointers: Pointers, arguments: Sequence[Sequence[int]], a: int, c: int) -> list[int]:
        given: dict[int, Sequence[int]] = {
            i: [{"a": a, "c": c}[p.name]] for i, p in enumerate(self.parameters) if p.name in _COEFFICIENTS
        }
        memory = [JUNK] * (4 * SLOTS)
        for i, values in (*given.items(), *zip(self.inputs, arguments, strict=True)):
            memory[pointers[i] : pointers[i] + len(values)] = values
        return memory

    def results(self, reply: Reply, pointers: Pointers) -> Iterator[tuple[list[int], bool]]:
        """The words that the reply gives for each output, and whether it is a flag."""
        width = len(reply.words) // (4 * SLOTS)
        for i, size in zip(self.outputs, self.sizes.outputs, strict=True):
            for j in range(size):
                start = (pointers[i] + j) * width
                yield reply.words[start : start + width], self.is_flag(i, j)


def _request(head: str, pointers: Pointers, memory: list[int], words: int = 1) -> str:
    numbers = [*pointers, *((x >> 64 * k) % 2**64 for x in memory for k in range(words))]
    return f"{head} {' '.join(f'{n:x}' for n in numbers)}"


@dataclass(frozen=True)
class _Path:
    """One run of the tracer."""

    symbol: str
    pointers: Pointers
    curve: parameters.Curve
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

    @property
    def curves(self) -> tuple[parameters.Curve, ...]:
        return tuple(filter(CLAIMS[self.key].is_about, self.tracer.curves))

    @cached_property
    def uses(self) -> set[str]:
        """The subjects whose contracts the programs that were read so far rely on."""
        return set(self.function.routines)

    def _layout(self, sizes: Sizes) -> _Layout:
        if not self.function.parameters or len(self.function.parameters) > SLOTS:
            raise Unproved("its parameters cannot be read from its definition")
        return _Layout(self.function.parameters, sizes)

    def traces(self, shape: Shape, sizes: Sizes) -> Iterator[tuple[_Path, Reply]]:
        """On each curve of that shape: for every aliasing, value of the flags, and answer to each test."""
        layout = self._layout(sizes)
        places = [(i, j) for i, size in zip(layout.inputs, sizes.inputs, strict=True) for j in range(size)]
        flags = [[(n, 0), (n, 1)] for n, place in enumerate(places) if layout.is_flag(*place)]
        a, b = A if shape.a is None else shape.a, shape.b or B

        def request(path: _Path) -> str:
            numbers = (dict(path.flags).get(n, FIRST_INPUT + n) for n in itertools.count())
            arguments = [list(itertools.islice(numbers, size)) for size in sizes.inputs]
            answers = sum(bit << i for i, bit in enumerate(path.answers))
            memory = layout.memory(path.pointers, arguments, a, shape.b or FOURTH_ROOT_B)
            return _request(
                f"{path.symbol} {path.curve.name} trace {a} {b} {answers:x}", path.pointers, memory
            )

        curves = [curve for curve in self.curves if Shape.of(curve) == shape]
        choices = self.function.symbols, layout.aliasings(), curves, itertools.product(*flags)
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
        if self.function.hidden:
            raise Unproved(f"{self.function.hidden}, which a trace does not show")
        layout, found, seen = self._layout(sizes), [], set()
        for path, reply in self.traces(shape, sizes):
            if (trace := (reply, path.pointers, path.flags, path.curve.field.m)) in seen:
                continue
            seen.add(trace)
            reading = _Reading(reply.log, path.curve.field.m)
            self.uses.update(
                KERNEL + _kernel(line[0]) for line in reply.log if line[0] not in ("high", "is_zero")
            )
            # The tracer gives an element's number, and then its first word if that is a bit.
            outputs = [w[1] if flag else w[0] for w, flag in layout.results(reply, path.pointers)]
            flags = [(reading.program([FIRST_INPUT + n], "a flag"), not bit) for n, bit in path.flags]
            found.append(replace(reading.program(outputs, "the result"), guards=(*flags, *reading.guards)))
        return found

    def runs(
        self, C: Curve, arguments: Sequence[Sequence[Element]], sizes: Sizes
    ) -> Iterator[tuple[str, list[Element] | None]]:
        F, layout = C.field, self._layout(sizes)
        values = [[F.integer(x) for x in argument] for argument in arguments]
        a, c = F.integer(C.a), F.integer(C.b.sqrt().sqrt())
        ways = list(itertools.product(self.function.symbols, layout.aliasings()))
        requests = [
            _request(f"{symbol} {C.params.name} run", at, layout.memory(at, values, a, c), F.params.words)
            for symbol, at in ways
        ]
        complete = any(p.type == "bec_affine" for p in layout.parameters)  # such a function relies on 1/0 = 0
        for (symbol, pointers), reply in zip(ways, self.tracer.ask(requests), strict=True):
            how = list(layout.sharing(pointers))
            if symbol != self.name:
                how.append("its pairs in two lanes")
            words = [w[:1] if flag else w for w, flag in layout.results(reply, pointers)]
            outputs = [F.element(sum(x << 64 * k for k, x in enumerate(w)) % 2**F.m) for w in words]
            yield " and ".join(how), None if reply.log and not complete else outputs
