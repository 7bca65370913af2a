"""The fields and curves that a command knows, and the names that users may call them by."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.parameters import DATA, Curve, Domain, Field


def _key(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _names(domain: Domain) -> Iterator[str]:
    yield domain.name
    if isinstance(domain, Curve) and domain.nist:
        yield from (domain.nist, f"NIST {domain.nist}")


@dataclass(frozen=True)
class Registry:
    """A value: it is handed to whoever reads a name, and it pickles, so workers get the same one."""

    domains: tuple[Domain, ...] = field(default=(), repr=False)

    def including(self, *added: Domain) -> "Registry":
        """With these too, and their fields. A name keeps its meaning, and a polynomial has one name."""
        larger = Registry(tuple(dict.fromkeys([*self.domains, *(d.field for d in added), *added])))
        by_polynomial = {d.exponents: d for d in larger.domains if isinstance(d, Field)}
        for domain in larger.domains:
            for name in _names(domain):
                if larger.find(name) != domain:
                    raise BadInput(f"the name {quoted(name)} is given to two sets of parameters")
            if isinstance(domain, Field) and (twin := by_polynomial[domain.exponents]) != domain:
                raise BadInput(f"the fields {domain.name} and {twin.name} have the same polynomial")
        return larger

    def fields(self, *, toy: bool = False) -> tuple[Field, ...]:
        """The full-size fields, or the toy ones."""
        return tuple(d for d in self.domains if isinstance(d, Field) and d.toy == toy)

    def curves(self, *, toy: bool = False) -> tuple[Curve, ...]:
        """The full-size curves, or the toy ones."""
        return tuple(d for d in self.domains if isinstance(d, Curve) and d.field.toy == toy)

    @cached_property
    def _by_key(self) -> dict[str, Domain]:
        return {_key(name): domain for domain in self.domains for name in _names(domain)}

    def find(self, name: str) -> Domain:
        """The curve or field of that name, however it is typed: `sect283k1`, `K-283`, `b233`, `GF127`."""
        if found := self._by_key.get(_key(name)):
            return found
        raise BadInput(f"unknown curve or field {quoted(name)}; `taucheck list curves` names the curves")

    def curve(self, name: str) -> Curve:
        found = self.find(name)
        if isinstance(found, Field):
            raise BadInput(f"{found.name} is a field, and a curve is needed here")
        return found


def _rows(file: str, table: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = tomllib.loads((DATA / file).read_text(encoding="utf-8"))[table]
    return rows


def _built_in() -> Registry:
    rows = _rows("fields.toml", "field")
    fields = {r["name"]: Field(r["name"], tuple(r["exponents"]), r.get("toy", False)) for r in rows}

    def curve(row: dict[str, Any]) -> Curve:
        a, b, gx, gy, n = (int(row[key], 16) for key in ("a", "b", "gx", "gy", "n"))
        return Curve(row["name"], fields[row["field"]], a, b, gx, gy, n, row["h"], row.get("nist"))

    return Registry().including(*fields.values(), *map(curve, _rows("curves.toml", "curve")))


BUILT_IN = _built_in()
"""What `data/` lists."""
