"""What a kernel must compute, in the form that the provers and the replay share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from taucheck.proofs.machine.calls import Passing
from taucheck.proofs.machine.words import Graph, Value, ones
from taucheck.spec.polynomials import times

RETURNED = "the result"
"""The name of a function's return value among its outputs."""

T = TypeVar("T")
Words: TypeAlias = list[Value]
Polynomial: TypeAlias = list[tuple[Value, int]]
"""The pairs (x, w) of Σ w·x(z), with each word x read as a polynomial."""


@dataclass(frozen=True)
class Buffer:
    """Little-endian words that an argument points to, or is."""

    name: str
    masks: tuple[int, ...]
    """For each word, the bits that an input may set."""
    output: bool = False
    aliases: tuple[str, ...] = ()
    """The inputs that an output may be the same buffer as."""
    alignment: int = 8
    updated: bool = False
    """Whether it is an output whose content on entry is an input."""
    size: int = 0
    """In bytes, if its last word is short."""
    passing: Passing = Passing.POINTER
    constants: Mapping[int, int] = field(default_factory=dict, hash=False)
    """The words that are fixed, by their index."""
    pointers: Mapping[int, str] = field(default_factory=dict, hash=False)
    """The words that hold the address of another buffer."""

    @property
    def is_input(self) -> bool:
        return self.updated or not self.output

    @property
    def bytes(self) -> int:
        return self.size or 8 * self.words

    @property
    def words(self) -> int:
        return len(self.masks)


@dataclass(frozen=True)
class Piece:
    """One word of a buffer, as an argument of its own."""

    buffer: Buffer
    index: int


Argument: TypeAlias = Buffer | Piece | int


@dataclass(frozen=True)
class Step:
    """A call."""

    entry: int
    arguments: tuple[Argument, ...]
    returned: Buffer | None = None


def low_bits(bits: int, words: int) -> tuple[int, ...]:
    """The masks of a polynomial of degree below `bits`."""
    return tuple(ones(bits) >> 64 * i & ones(64) for i in range(words))


@dataclass(frozen=True)
class Result:
    """An output is congruent to `value` modulo `modulus`, and sets no bit from `bits` on."""

    value: Polynomial
    modulus: int
    bits: int
    part: tuple[str, slice] | None = None
    """Which words of which output it is about, if it is not about all of the output of its own name."""
    decode: Callable[[Graph, Words], Words] | None = None
    """From those words to the polynomial's, if they are not the same."""

    def output(self, g: Graph, name: str, outputs: Mapping[str, Words]) -> Words:
        words = self.select(name, outputs)
        return self.decode(g, words) if self.decode else words

    def select(self, name: str, outputs: Mapping[str, list[T]]) -> list[T]:
        name, words = self.part or (name, slice(None))
        return outputs[name][words]

    def concrete(self) -> int:
        """The least residue, if the inputs were numbers."""
        total = 0
        for x, weight in self.value:
            assert isinstance(x, int)
            total ^= times(weight, x, self.modulus)
        return total


@dataclass(frozen=True)
class Claim:
    statement: str
    arguments: tuple[Argument, ...]
    results: Callable[[Graph, Mapping[str, Words]], Mapping[str, Result]]
    """From the inputs, which may be symbolic or not, what each output must be."""
    by_solver: bool = False
    """Whether Z3 decides it, rather than the algebraic normal form."""
    others: tuple[Buffer, ...] = ()
    """The buffers that are not simply arguments."""
    returned: Buffer | None = None
    setup: tuple[Step, ...] = ()
    """The calls that come first, and fill a context, say."""
    inputs: Callable[[Graph, Mapping[str, Words]], Mapping[str, Words]] | None = None
    """From the buffers to the polynomials that a person names, if they are not the same."""

    @property
    def buffers(self) -> list[Buffer]:
        return list(dict.fromkeys(a for a in (*self.arguments, *self.others) if isinstance(a, Buffer)))

    def steps(self, entry: int) -> tuple[Step, ...]:
        return (*self.setup, Step(entry, self.arguments, self.returned))


def polynomial(words: Words) -> Polynomial:
    return [(word, 1 << 64 * i) for i, word in enumerate(words)]


def product(g: Graph, a: Words, b: Words) -> Polynomial:
    """The schoolbook product."""
    return [
        (half, 1 << 64 * (i + j + k))
        for i, x in enumerate(a)
        for j, y in enumerate(b)
        for k, half in enumerate(g.clmul(x, y))
    ]


def square(g: Graph, a: Words) -> Polynomial:
    """In characteristic 2, the cross terms cancel."""
    return [(half, 1 << 64 * (2 * i + k)) for i, x in enumerate(a) for k, half in enumerate(g.clmul(x, x))]


def linear(g: Graph, a: Words, images: list[int]) -> Polynomial:
    """The linear map that takes zⁱ to `images[i]`."""
    return [(g.bit(a[i // 64], i % 64), image) for i, image in enumerate(images) if image]


def exactly(value: Polynomial, bits: int) -> Result:
    """Polynomials of fewer than n bits are equal if they are congruent modulo zⁿ + 1."""
    return Result(value, 1 << bits | 1, bits)
