"""Which operations and variants a run is about, and which of them each target is asked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from taucheck.evidence.stage import Selection
from taucheck.spec.backends import BACKENDS
from taucheck.spec.catalogue import Choice, Operation, find_operation, operations
from taucheck.spec.parameters import Domain

MODEL = "sage"


def is_outside(target: str) -> bool:
    return target not in (MODEL, *BACKENDS)


@dataclass(frozen=True)
class Scope:
    wanted: tuple[tuple[Operation, str], ...] = ()
    """Each an operation and what followed its slash. None at all mean everything."""

    @classmethod
    def named(cls, names: Iterable[str]) -> "Scope":
        """`OP` takes in its variants, and `OP/VARIANT` with no parameters takes in all its forms."""
        wanted = []
        for name in names:
            op_name, slash, variant = name.strip().lower().partition("/")
            op = find_operation(op_name)
            if slash:
                op.choose(variant)
            wanted.append((op, variant))
        return cls(tuple(wanted))

    def operations(self) -> list[Operation]:
        return list(dict.fromkeys(op for op, _ in self.wanted)) or list(operations().values())

    def questions(self, selection: Selection, *, outside: bool) -> Iterator[tuple[Operation, Domain]]:
        """Other libraries know their fields by their curves' names, so they are asked under those."""
        bare = [f for f in selection.fields if all(curve.field != f for curve in selection.curves)]
        for domain in (*(bare if outside else selection.fields), *selection.curves):
            for op in self.operations():
                if op.applies(domain) and (outside or op.on == "curve" or domain == domain.field):
                    yield op, domain

    def choices(
        self, op: Operation, domain: Domain, target: str, *, every: bool = False
    ) -> list[Choice | None]:
        """What the target is asked. None stands for its default."""
        texts = [text for wanted, text in self.wanted if wanted is op] or [""]
        if is_outside(target):
            return [None] if "" in texts and (op.core or self.wanted) else []
        backend = None if target == MODEL else target
        # The definition cannot differ from itself, but it can lack the properties asked of a result.
        found: list[Choice | None] = [None] if "" in texts and (backend or op.judge) else []
        found += [c for c in op.choices(domain, backend, every=every) if {"", c.variant.name} & set(texts)]
        if exact := {op.choose(text) for text in texts if ":" in text}:
            found += [c for c in op.choices(domain, backend, every=True) if c in exact and c not in found]
        return found
