"""The fields and curves, as plain integers."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

DATA = Path(__file__).parent / "data"


def byte_length(bits: int) -> int:
    return (bits + 7) // 8


@dataclass(frozen=True)
class Field:
    """GF(2)[z]/(f), where f is the sum of z^e over `exponents`, highest first."""

    name: str
    exponents: tuple[int, ...]
    toy: bool = False
    """Small enough to try every input; built for tests only."""

    @property
    def m(self) -> int:
        return self.exponents[0]

    @property
    def modulus(self) -> int:
        return sum(1 << e for e in self.exponents)

    @property
    def words(self) -> int:
        return (self.m + 63) // 64

    @property
    def bytes(self) -> int:
        return byte_length(self.m)

    @property
    def field(self) -> "Field":
        """Itself, so that a field and a curve can be asked the same question."""
        return self

    @property
    def traits(self) -> frozenset[str]:
        """What the catalogue's `where` lists may ask of it."""
        shape = "trinomial" if len(self.exponents) == 3 else "pentanomial"
        return frozenset({self.name, shape, f"words={self.words}", "toy" if self.toy else "full-size"})


@dataclass(frozen=True)
class Curve:
    """y² + xy = x³ + ax² + b, with the generator (gx, gy) of prime order n and the cofactor h."""

    name: str
    field: Field
    a: int
    b: int
    gx: int
    gy: int
    n: int
    h: int
    nist: str | None = None

    @property
    def koblitz(self) -> bool:
        return self.a in (0, 1) and self.b == 1

    @property
    def mu(self) -> int:
        """On a Koblitz curve, the μ of τ² = μτ − 2."""
        return 1 if self.a else -1

    @property
    def order_bytes(self) -> int:
        return byte_length(self.n.bit_length())

    @property
    def traits(self) -> frozenset[str]:
        """What the catalogue's `where` lists may ask of it."""
        a = f"a={self.a}" if self.a in (0, 1) else "a=general"
        return self.field.traits | {self.name, a, f"h={self.h}", "koblitz" if self.koblitz else "random"}


Domain: TypeAlias = Field | Curve
"""What an operation is asked on."""
