"""One run of a function: the library that it is in, its machine, and what its words stand for."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from taucheck.impl.parameters import handle_symbol
from taucheck.proofs.machine.executor import Program
from taucheck.proofs.scalars.sizes import Sizes
from taucheck.proofs.whole.cuts import Steps
from taucheck.proofs.whole.digits import Digits
from taucheck.proofs.whole.elements import Elements
from taucheck.proofs.whole.integers import Integers
from taucheck.proofs.whole.paths import Bits
from taucheck.proofs.whole.points import Points
from taucheck.proofs.whole.process import Process
from taucheck.proofs.whole.residues import Residues
from taucheck.spec.backends import Backend
from taucheck.spec.parameters import Curve

T = TypeVar("T")


@dataclass
class Library:
    """One curve and backend of a build. The sizes only shape the contracts: a wrong one loses the proof."""

    program: Program
    curve: Curve
    backend: Backend
    sizes: Sizes
    tags: dict[str, int] = field(default_factory=dict)
    """The word that marks a public type, as the first function to write one has it."""

    def __post_init__(self) -> None:
        image, m = self.program.image, self.curve.field.m
        self.handles = {
            role: image.symbol(handle_symbol(domain, self.backend.name)).address
            for role, domain in (("C", self.curve), ("F", self.curve.field))
        }
        own = f"bec_{self.curve.field.identifier}_{self.backend.name}_"
        functions = (symbol for symbol in image.symbols if symbol.kind == "STT_FUNC")
        self.names = {
            s.address: s.name.removeprefix(f"step_{own}").replace(own, "kernel/") for s in functions
        }
        """Of the functions at these addresses, as the contracts have them."""
        self.names |= image.imports
        self.room = image.symbol("bec_fe_one").size // 8
        """The words of a `bec_fe` or a `bec_scalar`."""
        self.parts = max(2, self.backend.lanes)
        self.tau_steps = self.sizes.steps("BEC_TAU_DIGITS", m, self.parts)
        self.base_steps = self.sizes.steps("BEC_BASE_DIGITS", m, self.parts)
        self.base_width = self.sizes.of("BEC_BASE_WIDTH", m)


class Run:
    def __init__(self, library: Library, bits: Bits, elements: type[Elements] = Elements):
        self.library, self.bits, self.g = library, bits, bits.g
        self.curve, self.field, self.N = library.curve, library.curve.field, library.curve.field.words
        self.process = Process(library.program, bits)
        self.machine, self.memory = self.process.machine, self.process.memory
        self.integers, self.elements = Integers(bits), elements(bits, self.field)
        self.memory.computes_elements = elements is Steps
        self.residues = Residues(self.integers, self.curve)
        self.points, self.digits = Points(self.elements, self.curve), Digits(bits)
        self._once: dict[Hashable, Any] = {}

    @property
    def notes(self) -> dict[Hashable, Any]:
        return self.bits.path.notes

    def log(self, what: str, entry: object) -> None:
        self.notes[what] = (*self.logged(what), entry)

    def logged(self, what: str) -> tuple[Any, ...]:
        return tuple(self.notes.get(what, ()))

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """For what is a function of the key alone, on every path."""
        if key not in self._once:
            self._once[key] = make()
        found: T = self._once[key]
        return found
