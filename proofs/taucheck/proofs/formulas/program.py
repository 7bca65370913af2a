"""Straight-line programs, and the formulas that they are read from."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, TypeAlias

from taucheck.model.runtime import Element
from taucheck.model.structures import Curve
from taucheck.proofs.formulas.algebra import Unproved
from taucheck.proofs.formulas.group import Shape
from taucheck.spec import parameters

Step: TypeAlias = tuple[str, tuple[int, ...]]
"""An operation, and the earlier steps that it takes. `input` takes the input's position."""


@dataclass(frozen=True)
class Sizes:
    """How many elements each input and each output has."""

    inputs: tuple[int, ...]
    outputs: tuple[int, ...]


@dataclass(frozen=True)
class Program:
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]
    guards: tuple[tuple["Program", bool], ...] = ()
    """The function takes this path if the output of each of these is zero, or is not, as given."""

    @classmethod
    def pruned(cls, steps: Sequence[Step], outputs: Sequence[int]) -> "Program":
        """Only the steps that an output depends on, in an order that does not depend on the schedule."""
        kept: dict[Step, int] = {}

        @cache
        def keep(i: int) -> int:
            op, args = steps[i]
            return kept.setdefault((op, args if op == "input" else tuple(map(keep, args))), len(kept))

        results = tuple(map(keep, outputs))
        return cls(tuple(kept), results)

    def run(
        self, a: Element, c: Element, inputs: Sequence[Element], **functions: Callable[[Element], Element]
    ) -> list[Element]:
        """On the curve with b = c⁴. `functions` gives the operations beyond the ring's, such as `inv`."""
        constants = {"a": a, "b": (c * c) * (c * c), "c": c, "0": a * 0, "1": a * 0 + 1}
        values: list[Element] = []
        for op, args in self.steps:
            if op == "input":
                values.append(inputs[args[0]])
            elif op in constants:
                values.append(constants[op])
            elif op in ("add", "mul"):
                left, right = (values[i] for i in args)
                values.append(left + right if op == "add" else left * right)
            elif op in functions:
                values.append(functions[op](values[args[0]]))
            else:
                raise Unproved(f"it uses the operation {op}, which its claim does not provide for")
        return [values[i] for i in self.outputs]


class Formula(Protocol):
    """A function of the C or of the Sage code."""

    @property
    def name(self) -> str: ...

    @property
    def key(self) -> str:
        """Its claim's name."""

    @property
    def location(self) -> str: ...

    @property
    def curves(self) -> Sequence[parameters.Curve] | None:
        """Those that it can be run on. None if it is a model, which takes any."""

    @property
    def uses(self) -> Collection[str]:
        """The subjects whose contracts its programs rely on."""

    def programs(self, shape: Shape, sizes: Sizes) -> list[Program]:
        """All that it may do on such a curve."""

    def runs(
        self, C: Curve, arguments: Sequence[Sequence[Element]], sizes: Sizes
    ) -> Iterator[tuple[str, list[Element] | None]]:
        """Runs the function itself in each way that it may be called: the way, and the outputs.

        They are None if it divides by zero.
        """


def flatten(value: Any) -> list[Element]:
    return [x for item in value for x in flatten(item)] if isinstance(value, tuple | list) else [value]
