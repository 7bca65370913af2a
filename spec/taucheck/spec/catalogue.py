"""The operations and their variants, read from `data/operations/*.toml`.

A `hook` is a function of the model, written `module:function` relative to `taucheck.model`. It takes the
model's field or curve, then the operation's arguments as Sage values.
"""

import itertools
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, TypeAlias

from taucheck.spec.backends import BACKENDS, having
from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.kinds import KINDS, Kind
from taucheck.spec.parameters import DATA, Curve, Domain

Parameter: TypeAlias = int | str
Parameters: TypeAlias = tuple[tuple[str, Parameter], ...]


def _has(domain: Domain, trait: str) -> bool:
    """One of the domain's `traits`, or a bound on the degree such as `m<=701` or `m>=5`."""
    if trait.startswith("m<="):
        return domain.field.m <= int(trait[3:])
    if trait.startswith("m>="):
        return domain.field.m >= int(trait[3:])
    return trait in domain.traits


@lru_cache(maxsize=4096)
def _meets(where: tuple[str, ...], domain: Domain) -> bool:
    """Every condition must hold: a trait, or several joined by `|`, of which one must; `!` negates it."""
    return all(any(_has(domain, t) for t in c.lstrip("!").split("|")) != c.startswith("!") for c in where)


@dataclass(frozen=True)
class Slot:
    """A named argument or result."""

    name: str
    kind: Kind


@dataclass(frozen=True, eq=False)
class Variant:
    """One algorithm for an operation, in Sage and in C."""

    op: str
    name: str
    summary: str
    sage: str
    """Hook that computes the results; the parameters come as keywords."""
    c: str
    """The C function."""
    reference: str = ""
    where: tuple[str, ...] = ()
    backends: tuple[str, ...] = BACKENDS
    """The targets that have it. A row names each by its backend, or by a feature that the backend needs."""
    parameters: Mapping[str, list[Parameter]] = field(default_factory=dict)
    """The values that each parameter may take. The first is its default."""
    exclude: tuple[Mapping[str, list[Parameter]], ...] = ()
    """Combinations that do not exist: each rules out those that match all of its entries."""
    canonical: bool = False
    """Though the operation's result is not unique, this algorithm's is: C must give exactly Sage's."""
    cases: str | None = None
    """Hook of the domain and the parameters alone, which yields arguments that reach its rare paths."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _find_variant, (self.op, self.name)  # each process has one object for each row

    def applies(self, domain: Domain) -> bool:
        return _meets(self.where, domain)

    def runs_on(self, target: str | None) -> bool:
        return target is None or target in self.backends

    def _exists(self, chosen: Mapping[str, Parameter]) -> bool:
        return not any(all(chosen[key] in values for key, values in rule.items()) for rule in self.exclude)

    @cache  # noqa: B019  (a row lives as long as the process)
    def product(self) -> list["Choice"]:
        """Every combination of parameter values, the defaults first."""
        rows = itertools.product(*self.parameters.values())
        combinations = (dict(zip(self.parameters, row, strict=True)) for row in rows)
        return [Choice(self, tuple(c.items())) for c in combinations if self._exists(c)]

    @cache  # noqa: B019
    def pairwise(self) -> list["Choice"]:
        """Few combinations among which every possible pair of values occurs, the defaults first."""
        pairs = {
            c: set(itertools.combinations(c.parameters, min(2, len(c.parameters)))) for c in self.product()
        }
        missing = set().union(*pairs.values())
        chosen = []
        while missing:
            best = max(pairs, key=lambda c: len(pairs[c] & missing))
            chosen.append(best)
            missing -= pairs[best]
        return chosen

    def choose(self, text: str) -> "Choice":
        """The combination written as `w=5,s=2`. What it leaves out takes the first value that fits."""
        given: dict[str, Parameter] = {}
        for item in filter(None, text.split(",")):
            key, _, spelled = item.partition("=")
            if key not in self.parameters:
                known = ", ".join(self.parameters) or "none"
                raise BadInput(f"{self.op}/{self.name} has no parameter {quoted(key)}; it has {known}")
            if key in given:
                raise BadInput(f"the parameter {key} is given twice")
            values = {str(value): value for value in sorted(self.parameters[key], key=str)}
            if spelled not in values:
                raise BadInput(f"{key} is {quoted(spelled)} and must be one of {', '.join(values)}")
            given[key] = values[spelled]
        for choice in self.product():
            if given.items() <= dict(choice.parameters).items():
                return choice
        raise BadInput(f"{self.op}/{self.name} has no form with {text}")


@dataclass(frozen=True)
class Choice:
    """A variant with a value for each of its parameters."""

    variant: Variant
    parameters: Parameters = ()

    def __str__(self) -> str:
        settings = ",".join(f"{key}={value}" for key, value in self.parameters)
        return self.variant.name + (f":{settings}" if settings else "")


@dataclass(frozen=True, eq=False)
class Operation:
    """A contract: what is asked, what is answered, and what must or may be refused."""

    name: str
    on: str
    """`field` or `curve`."""
    args: tuple[Slot, ...]
    results: tuple[Slot, ...]
    summary: str
    definition: str
    """Hook that computes the results from Sage's own structures."""
    c: str
    """The C function that answers when no variant is named."""
    where: tuple[str, ...] = ()
    refuses: str = ""
    admit: str | None = None
    """Hook that raises `Refused` for what `refuses` describes. It runs before any algorithm."""
    may_refuse: str = ""
    optional: str | None = None
    """Hook that is true for what `may_refuse` describes."""
    judge: str | None = None
    """For a result that is not unique: hook of (domain, args, results, choice) that says what is wrong."""
    cases: str | None = None
    """Hook of the domain alone, which yields arguments that reach the contract's rare cases."""
    core: bool = False
    """One of the operations that any implementation can be expected to have."""
    variants: dict[str, Variant] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        return find_operation, (self.name,)

    def applies(self, domain: Domain) -> bool:
        return (self.on == "field" or isinstance(domain, Curve)) and _meets(self.where, domain)

    def choices(self, domain: Domain, backend: str | None = None, *, every: bool = False) -> Iterator[Choice]:
        """The variants that apply, with their parameters covered pairwise or in `every` combination."""
        for variant in self.variants.values():
            if self.applies(domain) and variant.applies(domain) and variant.runs_on(backend):
                yield from variant.product() if every else variant.pairwise()

    def choose(self, text: str) -> Choice:
        """The variant written as `wtnaf:w=5,s=2`."""
        name, _, settings = text.lower().partition(":")
        if name not in self.variants:
            known = ", ".join(self.variants) or "none"
            raise BadInput(f"{self.name} has no variant {quoted(name)}; it has {known}")
        return self.variants[name].choose(settings)


def _frozen(row: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in row.items()}


def _slots(texts: list[str]) -> tuple[Slot, ...]:
    return tuple(Slot(name, KINDS[kind]) for name, kind in (text.split(":") for text in texts))


@cache
def operations() -> Mapping[str, Operation]:
    files = [tomllib.loads(p.read_text(encoding="utf-8")) for p in sorted(DATA.glob("operations/*.toml"))]
    for file in files:  # a file's own `where` holds for each of its rows
        for row in (*file.get("operation", ()), *file.get("variant", ())):
            row["where"] = [*file.get("where", ()), *row.get("where", ())]
    found: dict[str, Operation] = {}
    for row in (row for file in files for row in file.get("operation", ())):
        row |= {"args": _slots(row["args"]), "results": _slots(row["results"])}
        op = Operation(**_frozen(row))
        if found.setdefault(op.name, op) is not op:
            raise ValueError(f"the catalogue lists {op.name} twice")
    for row in (row for file in files for row in file.get("variant", ())):
        row["backends"] = having(row.get("backends", BACKENDS))
        variant = Variant(**_frozen(row))
        if found[variant.op].variants.setdefault(variant.name, variant) is not variant:
            raise ValueError(f"the catalogue lists {variant.op}/{variant.name} twice")
    return found


def find_operation(name: str) -> Operation:
    if op := operations().get(name.strip().lower()):
        return op
    raise BadInput(f"unknown operation {quoted(name)}; `taucheck list operations` names them")


def _find_variant(op: str, name: str) -> Variant:
    return operations()[op].variants[name]
