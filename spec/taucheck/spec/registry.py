"""The fields and curves that a command knows, and the names that users may call them by."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from taucheck.spec import polynomials
from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.parameters import DATA, Curve, Domain, Field

BY_POLYNOMIAL = "gf:"


def name_key(name: str) -> str:
    """Names are the same if their keys are."""
    return re.sub(r"[\s_-]", "", name).lower()


def _names(domain: Domain) -> Iterator[str]:
    yield from domain.names
    if isinstance(domain, Curve) and domain.nist:
        yield f"NIST {domain.nist}"


@dataclass(frozen=True)
class Registry:
    """A value: it is handed to whoever reads a name, and it pickles, so workers get the same one."""

    domains: tuple[Domain, ...] = field(default=(), repr=False)
    default: tuple[Domain, ...] = field(default=(), repr=False)
    """Those that a command is about when it is given no name."""
    files: tuple[Path, ...] = field(default=(), compare=False)
    """What `--params` named."""

    def including(self, *added: Domain) -> "Registry":
        """With these too, and their fields. A name keeps its meaning, and a polynomial has one name."""
        new = [*(d.field for d in added), *added]
        domains, default = (tuple(dict.fromkeys([*old, *new])) for old in (self.domains, self.default))
        larger = Registry(domains, default, self.files)
        for domain in larger.domains:
            for name in _names(domain):
                if larger._by_key[name_key(name)] != domain:
                    raise BadInput(f"the name {quoted(name)} is given to two sets of parameters")
            if isinstance(domain, Field) and (twin := larger.field_of(domain.exponents)) != domain:
                raise BadInput(f"the fields {domain.name} and {twin.name} have the same polynomial")
        return larger

    def fields(self, *, toy: bool = False) -> tuple[Field, ...]:
        """The default fields, or the toy ones."""
        return tuple(d for d in self._listed(toy) if isinstance(d, Field))

    def curves(self, *, toy: bool = False) -> tuple[Curve, ...]:
        """The default curves, or the toy ones."""
        return tuple(d for d in self._listed(toy) if isinstance(d, Curve))

    def _listed(self, toy: bool) -> tuple[Domain, ...]:
        return tuple(d for d in self.domains if d.field.toy) if toy else self.default

    @cached_property
    def _by_key(self) -> dict[str, Domain]:
        return {name_key(name): domain for domain in self.domains for name in _names(domain)}

    def field_of(self, exponents: tuple[int, ...]) -> Field:
        """The field of a polynomial, under the name that it has here or else under one that spells it out."""
        named = (d for d in self.domains if isinstance(d, Field) and d.exponents == exponents)
        return next(named, Field(BY_POLYNOMIAL + ",".join(map(str, exponents)), exponents))

    def get(self, name: str) -> Domain | None:
        return self._by_key.get(name_key(name))

    def find(self, name: str) -> Domain:
        """The curve or field of that name, however it is typed: `K-283`, `b233`, `gf:128,7,2,1,0`."""
        if found := self.get(name):
            return found
        if name_key(name).startswith(BY_POLYNOMIAL):
            return self.field_of(polynomials.parse_field(name.partition(":")[2]).exponents)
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
    """The first field of each degree m is called gf<m>."""
    fields: dict[tuple[int, ...], Field] = {}
    curves: list[Curve] = []
    default: set[Domain] = set()
    for row in (*_rows("fields.toml", "field"), *_rows("curves.toml", "curve")):
        exponents = tuple(row["exponents"])
        if exponents not in fields:
            taken = any(other[0] == exponents[0] for other in fields)
            name = Registry().field_of(exponents).name if taken else f"gf{exponents[0]}"
            fields[exponents] = Field(name, exponents, row.get("toy", False))
        domain: Domain = fields[exponents]
        if "n" in row:
            a, b, gx, gy, n = (int(row[key], 16) for key in ("a", "b", "gx", "gy", "n"))
            aliases = tuple(row.get("aliases", ()))
            domain = Curve(
                row["name"],
                domain.field,
                a,
                b,
                gx,
                gy,
                n,
                row["h"],
                row.get("nist"),
                row.get("oid"),
                aliases,
                row.get("composite", False),
            )
            curves.append(domain)
        if row.get("default"):
            default |= {domain, domain.field}
    every = Registry().including(*sorted(fields.values(), key=lambda f: (f.toy, f.m)), *curves)
    return replace(every, default=tuple(d for d in every.domains if d in default))


BUILT_IN = _built_in()
"""What `data/` lists."""
