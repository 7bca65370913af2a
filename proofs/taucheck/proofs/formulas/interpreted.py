"""The Sage formulas, read by running them on a ring that writes down what is done in it."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

from taucheck.model.coordinates import formulas as package
from taucheck.model.libbec import formulas as product
from taucheck.model.multiply import halving_step
from taucheck.model.multiply.linear import LinearMaps
from taucheck.model.runtime import Element
from taucheck.model.structures import Curve
from taucheck.proofs.formulas.algebra import Unproved
from taucheck.proofs.formulas.group import Shape
from taucheck.proofs.formulas.program import Program, Sizes, Step, flatten


class Traced:
    """A ring element that writes down what is done to it, and cannot be inspected."""

    def __init__(self, steps: list[Step], op: str, *args: int) -> None:
        self._steps, self.index = steps, len(steps)
        steps.append((op, args))

    def apply(self, op: str, *others: "Traced | int") -> "Traced":
        return Traced(self._steps, op, self.index, *(_traced(self._steps, x).index for x in others))

    def __add__(self, other: "Traced | int") -> "Traced":
        return self.apply("add", other)

    def __mul__(self, other: "Traced | int") -> "Traced":
        return self.apply("mul", other)

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, exponent: int) -> "Traced":
        if exponent < 0:
            return 1 / self**-exponent
        return (
            _traced(self._steps, 1)
            if exponent == 0
            else self
            if exponent == 1
            else self * self ** (exponent - 1)
        )

    def __truediv__(self, other: "Traced") -> "Traced":
        return self * other.apply("inv")

    def __rtruediv__(self, other: int) -> "Traced":
        return self.apply("inv") * other

    def __bool__(self) -> NoReturn:
        raise Unproved("it branches on a field element")

    def __eq__(self, other: object) -> bool:
        if self._steps[self.index][0] in ("a", "b") and other in (0, 1):
            return False  # a coefficient that is 0 or 1 is traced as that constant
        return bool(self)


def _traced(steps: list[Step], x: Traced | int) -> Traced:
    return x if isinstance(x, Traced) else Traced(steps, str(x % 2))


class _TracedMaps:
    """Stands for `LinearMaps`. The traces take the values given, and then 0."""

    def __init__(self, bits: tuple[int, ...]) -> None:
        self._bits = bits
        self.traces = 0

    def trace(self, c: Traced) -> int:
        self.traces += 1
        return self._bits[self.traces - 1] if self.traces <= len(self._bits) else 0

    def halftrace(self, c: Traced) -> Traced:
        return c.apply("halftrace")

    def sqrt(self, c: Traced) -> Traced:
        return c.apply("sqrt")


@dataclass(frozen=True)
class SageFormula:
    key: str
    function: Callable[..., Any]
    curves: None = None
    uses: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.key

    @property
    def location(self) -> str:
        code = self.function.__code__
        _, found, path = Path(code.co_filename).as_posix().rpartition("/taucheck/model/")
        return f"{'sage' if found else ''}{found}{path}:{code.co_firstlineno}"

    def _call(self, C: Any, c: Element, maps: Any, arguments: Sequence[Sequence[Element]]) -> list[Element]:
        """A halving step takes elements. Any other formula takes each point as a tuple. c⁴ = b."""
        parameters = list(inspect.signature(self.function).parameters)
        if parameters[0] == "F":
            coefficients = [C.a] if "a" in parameters else []
            return flatten(self.function(maps, *coefficients, *flatten(arguments)))
        points = (tuple(v) if len(v) > 1 else v[0] for v in arguments)
        given = {"C": C, "a": C.a, "c": c}
        return flatten(
            self.function(*(given[name] if name in given else next(points) for name in parameters))
        )

    def programs(self, shape: Shape, sizes: Sizes, bits: tuple[int, ...] = ()) -> list[Program]:
        """One for each sequence of values of its traces that starts with `bits`."""
        steps: list[Step] = []
        coefficients = {"a": shape.a, "b": shape.b, "c": shape.b}
        a, b, c = (Traced(steps, name) if v is None else v for name, v in coefficients.items())
        positions = iter(range(sum(sizes.inputs)))
        arguments = [[Traced(steps, "input", next(positions)) for _ in range(size)] for size in sizes.inputs]
        results = self._call(SimpleNamespace(a=a, b=b), c, maps := _TracedMaps(bits), arguments)
        if maps.traces > len(bits):
            return [program for bit in (0, 1) for program in self.programs(shape, sizes, (*bits, bit))]
        return [Program.pruned(steps, [_traced(steps, x).index for x in results])]

    def runs(
        self, C: Curve, arguments: Sequence[Sequence[Element]], sizes: Sizes
    ) -> Iterator[tuple[str, list[Element] | None]]:
        try:
            outputs = [
                C.field.zero + x for x in self._call(C, C.b.sqrt().sqrt(), LinearMaps(C.field), arguments)
            ]
        except ZeroDivisionError:
            outputs = None
        yield "", outputs


def formulas() -> Iterator[SageFormula]:
    """Every public function of the modules that hold bare formulas."""
    names = [f"{package.__name__}.{found.name}" for found in pkgutil.iter_modules(package.__path__)]
    modules = {m.__name__.rpartition(".")[2]: m for m in (*map(importlib.import_module, names), halving_step)}
    for prefix, module in (modules | {"product": product}).items():
        for name, function in vars(module).items():
            if inspect.isfunction(function) and function.__module__ == module.__name__ and name[0] != "_":
                yield SageFormula(f"{prefix}.{name}", function)
