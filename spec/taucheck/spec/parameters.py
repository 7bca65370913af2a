"""The fields and curves, as plain integers."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

DATA = Path(__file__).parent / "data"
MAX_OID = 32
LIBBEC_DEGREES = range(113, 704, 2)


def byte_length(bits: int) -> int:
    return (bits + 7) // 8


def _base_128(arc: int, more: int = 0) -> bytes:
    return (_base_128(arc >> 7, 0x80) if arc >> 7 else b"") + bytes([arc & 0x7F | more])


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
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def identifier(self) -> str:
        """Its name in C: `gf283`, `gf163_8_2_1_0`."""
        return self.name.replace(":", "").replace(",", "_")

    @property
    def beyond_libbec(self) -> str | None:
        """Why libbec cannot be built for it, if it cannot."""
        if self.m % 2 == 0:
            return f"libbec takes odd degrees only, since it relies on the half-trace, and m = {self.m}"
        if self.m not in LIBBEC_DEGREES and not self.toy:
            return f"libbec takes degrees from {LIBBEC_DEGREES[0]} to {LIBBEC_DEGREES[-1]}, and m = {self.m}"
        if len(self.exponents) > 5:
            return f"libbec takes trinomials and pentanomials, and f has {len(self.exponents)} terms"
        return None

    @property
    def traits(self) -> frozenset[str]:
        """What the catalogue's `where` lists may ask of it."""
        return frozenset(
            {
                self.name,
                {3: "trinomial", 5: "pentanomial"}.get(len(self.exponents), "dense"),
                "odd-degree" if self.m % 2 else "even-degree",
                f"words={self.words}",
                "toy" if self.toy else "full-size",
                "beyond-libbec" if self.beyond_libbec else "libbec",
            }
        )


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
    oid: str | None = None
    aliases: tuple[str, ...] = ()
    composite: bool = False
    """n is not prime, as on the two Oakley curves. A user's curve may not be so."""

    @property
    def numbers(self) -> tuple[int, ...]:
        """What two curves share if they differ in their names alone."""
        return self.field.modulus, self.a, self.b, self.gx, self.gy, self.n, self.h

    @property
    def names(self) -> tuple[str, ...]:
        """All that it answers to, its own first."""
        return tuple(filter(None, (self.name, self.nist, *self.aliases, self.oid)))

    @property
    def identifier(self) -> str:
        """Its name in C: `curve_sect283k1`, `curve_k1_283`."""
        return "curve_" + re.sub(r"\W", lambda c: f"X{ord(c[0]):x}", self.name.lower().replace("-", "_"))

    @property
    def beyond_libbec(self) -> str | None:
        """Why libbec cannot be built for it, if it cannot."""
        if self.composite:
            return f"libbec needs a generator of prime order, and {self.name} has none"
        return self.field.beyond_libbec

    @property
    def oid_octets(self) -> bytes:
        """The content of its OID in DER. Empty if it has none, or one of over `MAX_OID` bytes."""
        if not self.oid:
            return b""
        first, second, *arcs = map(int, self.oid.split("."))
        octets = b"".join(map(_base_128, (40 * first + second, *arcs)))
        return octets if len(octets) <= MAX_OID else b""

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

    @cached_property
    def traits(self) -> frozenset[str]:
        """What the catalogue's `where` lists may ask of it."""
        a = f"a={self.a}" if self.a in (0, 1) else "a=general"
        kind, order = "koblitz" if self.koblitz else "random", "composite" if self.composite else "prime"
        own = self.field.traits - {"libbec"} if self.beyond_libbec else self.field.traits
        named = {"oid"} if self.oid_octets else set()
        return own | named | {self.name, a, f"h={self.h}", kind, f"{order}-order"}


Domain: TypeAlias = Field | Curve
"""What an operation is asked on."""
