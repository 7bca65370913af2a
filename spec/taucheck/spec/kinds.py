"""The kinds of argument and result, and how the line protocol writes each."""

import re
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias

from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.parameters import Curve, Domain

Value: TypeAlias = int | bytes | tuple[int, ...] | tuple[bytes, ...]

MAX_BATCH = 64
"""The most elements or points in a list."""
MAX_DIGITS = 1024
MAX_OCTETS = 1024

_NATURAL = re.compile(r"(?:0[xX])?([0-9a-fA-F]+|(?:[0-9a-fA-F]{2}:)+[0-9a-fA-F]{2})")
_EMPTY = "-"


class Atom(Enum):
    NATURAL = "a hexadecimal number"
    INTEGER = "a hexadecimal number, with a minus sign if negative"
    OCTETS = "hexadecimal bytes"


@dataclass(frozen=True)
class Kind:
    name: str
    atom: Atom
    meaning: str
    lengths: range | None = None
    """For a comma-separated list, how many atoms it may hold."""
    padding: str | None = None
    """Whose byte length a reply pads each number to: the `field`'s or the `order`'s."""

    def parse(self, text: str) -> Value:
        if self.lengths is None:
            return self._octets(text) if self.atom is Atom.OCTETS else self._number(text)
        items = [] if text == _EMPTY else text.split(",")
        if len(items) not in self.lengths:
            first, last, step = self.lengths[0], self.lengths[-1], self.lengths.step
            wanted = str(first) if first == last else f"at most {last}"
            if first != last and step > 1:
                wanted += f", in groups of {step}"
            raise BadInput(f"{len(items)} comma-separated values where there must be {wanted}")
        if self.atom is Atom.OCTETS:
            return tuple(map(self._octets, items))
        return tuple(map(self._number, items))

    def format(self, value: Value, domain: Domain) -> str:
        if isinstance(value, tuple):
            return ",".join(self.format(item, domain) for item in value) or _EMPTY
        if isinstance(value, bytes):
            return value.hex() or _EMPTY
        width = 0
        if self.padding == "field":
            width = domain.field.bytes
        elif self.padding == "order" and isinstance(domain, Curve):
            width = domain.order_bytes
        return f"{value:0{2 * width}x}"

    def _digits(self, text: str, whole: str) -> str:
        if match := _NATURAL.fullmatch(text):
            return match[1].replace(":", "")  # bytes as OpenSSL prints them
        raise BadInput(f"{quoted(whole)} is not {self.atom.value}")

    def _number(self, text: str) -> int:
        if self.atom is Atom.INTEGER and text.startswith("-"):
            return -int(self._digits(text[1:], text), 16)
        return int(self._digits(text, text), 16)

    def _octets(self, text: str) -> bytes:
        if text == _EMPTY:
            return b""
        digits = self._digits(text, text)
        if len(digits) % 2:
            raise BadInput(f"{quoted(text)} has an odd number of hexadecimal digits")
        if len(digits) > 2 * MAX_OCTETS:
            raise BadInput(f"{len(digits) // 2} bytes where the limit is {MAX_OCTETS}")
        return bytes.fromhex(digits)


def _coordinates(name: str, meaning: str, count: int) -> Kind:
    return Kind(name, Atom.NATURAL, meaning, range(count, count + 1), "field")


KINDS = {
    kind.name: kind
    for kind in (
        Kind("element", Atom.NATURAL, "a field element; bit i is the coefficient of z^i", padding="field"),
        Kind("elements", Atom.NATURAL, "a list of field elements", range(MAX_BATCH + 1), "field"),
        Kind("wide", Atom.NATURAL, "a binary polynomial of degree at most 2m − 2"),
        Kind("count", Atom.NATURAL, "a number of squarings, which matters only modulo m"),
        Kind("scalar", Atom.NATURAL, "a multiplier: any natural number"),
        Kind("residue", Atom.NATURAL, "a number that belongs below the order n", padding="order"),
        Kind("integer", Atom.INTEGER, "an integer, such as a coordinate in Z[τ]"),
        Kind("digits", Atom.INTEGER, "a recoding, least significant digit first", range(MAX_DIGITS + 1)),
        Kind("point", Atom.OCTETS, "a point in SEC 1 or X9.62 hybrid form; uncompressed in a reply"),
        Kind("points", Atom.OCTETS, "a list of points", range(MAX_BATCH + 1)),
        Kind("octets", Atom.OCTETS, "a string of bytes"),
        Kind("digest", Atom.OCTETS, "a hash value"),
        _coordinates("ld", "López–Dahab coordinates X,Y,Z of (X/Z, Y/Z²)", 3),
        _coordinates("lambda", "λ-projective coordinates X,L,Z with x = X/Z and x + y/x = L/Z", 3),
        _coordinates("lambda_affine", "λ-affine coordinates x,λ with λ = x + y/x", 2),
        _coordinates("mu4", "coordinates X0,X1,X2,X3 in the μ₄ normal form", 4),
        _coordinates("xz", "an abscissa as X,Z with x = X/Z", 2),
        Kind("lds", Atom.NATURAL, "a list of `ld` triples", range(0, 3 * MAX_BATCH + 1, 3), "field"),
    )
}
