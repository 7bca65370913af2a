"""Entries against targets: over all curves, on one curve, or one entry on each curve."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeAlias, TypeVar

from taucheck.report.entries import SAGE, SHARED, Entry
from taucheck.report.marks import Mark, State, combined
from taucheck.spec.backends import BACKENDS
from taucheck.spec.parameters import Curve, Domain
from taucheck.spec.registry import BUILT_IN

Line: TypeAlias = Mapping[str, Mapping[Mark, State]]
"""By target."""
Label = TypeVar("Label")
_ORDER = (SAGE, SHARED, *BACKENDS)


@dataclass(frozen=True)
class Matrix(Generic[Label]):
    lines: Sequence[tuple[Label, Line]]

    @cached_property
    def columns(self) -> dict[str, list[Mark]]:
        """Each target has a place for each mark that some line gives it."""
        used: dict[str, set[Mark]] = defaultdict(set)
        for _, line in self.lines:
            for target, marks in line.items():
                used[target].update(marks)
        targets = [*filter(used.__contains__, _ORDER), *sorted(used.keys() - {*_ORDER})]
        return {target: [mark for mark in Mark if mark in used[target]] for target in targets}


def title(domain: Domain) -> str:
    return domain.nist or domain.name if isinstance(domain, Curve) else domain.name


def address(domain: Domain) -> str:
    return f"curve/{re.sub(r'[^A-Za-z0-9]', '-', domain.name)}.html"


def _line(entry: Entry, domains: Collection[str] | None) -> Line:
    found: dict[str, dict[Mark, list[State]]] = defaultdict(lambda: defaultdict(list))
    for (mark, target, domain), state in entry.cells.items():
        if domains is None or domain in domains:
            found[target][mark].append(state)
    return {target: {mark: combined(own) for mark, own in marks.items()} for target, marks in found.items()}


def of_entries(entries: Iterable[Entry], domain: Domain | None = None) -> Matrix[Entry]:
    """A curve brings its field along."""
    names = {domain.name, domain.field.name} if domain else None
    return Matrix([(entry, line) for entry in entries if (line := _line(entry, names))])


def of_domains(entry: Entry) -> Matrix[str]:
    titles = {domain.name: title(domain) for domain in BUILT_IN.domains}
    lines: dict[str, dict[str, dict[Mark, State]]] = {name: {} for name in titles}
    for (mark, target, domain), state in entry.cells.items():
        lines.setdefault(domain, {}).setdefault(target, {})[mark] = state
    return Matrix([(titles.get(name, name), line) for name, line in lines.items() if line])
