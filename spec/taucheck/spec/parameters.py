"""The fields and curves, as plain integers, and the names that users may call them by."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from taucheck.spec.errors import BadInput, quoted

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


def _rows(file: str, table: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = tomllib.loads((DATA / file).read_text(encoding="utf-8"))[table]
    return rows


@cache
def _all_fields() -> dict[str, Field]:
    rows = _rows("fields.toml", "field")
    return {r["name"]: Field(r["name"], tuple(r["exponents"]), r.get("toy", False)) for r in rows}


@cache
def _all_curves() -> dict[str, Curve]:
    def curve(row: dict[str, Any]) -> Curve:
        a, b, gx, gy, n = (int(row[key], 16) for key in ("a", "b", "gx", "gy", "n"))
        return Curve(row["name"], _all_fields()[row["field"]], a, b, gx, gy, n, row["h"], row.get("nist"))

    return {row["name"]: curve(row) for row in _rows("curves.toml", "curve")}


def fields(*, toy: bool = False) -> tuple[Field, ...]:
    """The full-size fields, or the toy ones."""
    return tuple(f for f in _all_fields().values() if f.toy == toy)


def curves(*, toy: bool = False) -> tuple[Curve, ...]:
    """The full-size curves, or the toy ones."""
    return tuple(c for c in _all_curves().values() if c.field.toy == toy)


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


@cache
def _by_key() -> dict[str, Domain]:
    names: dict[str, Domain] = {_key(name): d for name, d in (_all_fields() | _all_curves()).items()}
    for c in _all_curves().values():
        if c.nist:
            names[_key(c.nist)] = names["nist" + _key(c.nist)] = c
    return names


def find_domain(name: str) -> Domain:
    """The curve or field of that name, however it is typed: `sect283k1`, `K-283`, `b233`, `GF127`."""
    if found := _by_key().get(_key(name)):
        return found
    raise BadInput(f"unknown curve or field {quoted(name)}; `taucheck list curves` names the curves")


def find_curve(name: str) -> Curve:
    found = find_domain(name)
    if isinstance(found, Field):
        raise BadInput(f"{found.name} is a field, and a curve is needed here")
    return found
