"""The backends of a build share most of their code, and so most of their proofs.

A run depends on its backend only through the constants that it reads and the steps that it calls. If another
backend has the same constants, up to the names of its own symbols, the run there is the same.
"""

import re
from bisect import bisect_right
from collections.abc import Hashable
from dataclasses import dataclass, field

from taucheck.proofs.whole.run import Library
from taucheck.proofs.whole.steps import Shape

Place = int | tuple[str, int, int]
"""A number; or a symbol of a backend's own, by its size and its name less the backend's, and an offset."""


@dataclass
class Trace:
    """Of the proof of one function, for one shape of call."""

    reads: set[tuple[int, int]] = field(default_factory=set)
    """Addresses in the library, with sizes."""
    calls: dict[tuple[str, int, Shape], None] = field(default_factory=dict)
    own: bool = False
    """Whether it ran any of the backend's own code, or depends on how that lays out its data."""
    paths: int = 0


@dataclass(frozen=True)
class Shared:
    reads: dict[tuple[Place, int], list[Place]]
    calls: list[tuple[str, Place, tuple[Place, ...], tuple[int, ...]]]
    paths: int


class Sharing:
    def __init__(self, library: Library, proofs: dict[Hashable, list[Shared]]):
        """`proofs` has those of the other backends, for the same curve and build."""
        self._proofs, self.image = proofs, library.program.image
        suffix = re.compile(f"_{library.backend.name}(?=_|$)")
        self._symbols = sorted(
            (s.address, 1 if s.kind == "STT_FUNC" else s.size, suffix.sub("", s.name))
            for s in self.image.symbols
            if suffix.search(s.name)
        )
        """Of a function, only the entry counts."""
        self._addresses = {(name, size): address for address, size, name in self._symbols}

    def place(self, number: int) -> Place:
        if i := bisect_right(self._symbols, number, key=lambda symbol: symbol[0]):
            address, size, name = self._symbols[i - 1]
            if number < address + size:
                return name, size, number - address
        return number

    def _address(self, place: Place) -> int:
        return place if isinstance(place, int) else self._addresses[place[:2]] + place[2]

    def _content(self, address: int, size: int) -> list[Place]:
        data = self.image.read(address, size)
        return [self.place(int.from_bytes(data[i : i + 8], "little")) for i in range(0, size, 8)]

    def _key(self, entry: int, shape: Shape) -> Hashable:
        return entry, tuple(map(self.place, shape.publics)), shape.shared

    def offer(self, entry: int, shape: Shape, trace: Trace) -> None:
        if not trace.own:
            reads = {
                (self.place(address), size): self._content(address, size) for address, size in trace.reads
            }
            calls = [
                (name, self.place(address), tuple(map(self.place, own.publics)), own.shared)
                for name, address, own in trace.calls
            ]
            self._proofs.setdefault(self._key(entry, shape), []).append(Shared(reads, calls, trace.paths))

    def find(self, entry: int, shape: Shape) -> Trace | None:
        """A proof that holds here too, once the steps that it calls are proved here."""
        for proof in self._proofs.get(self._key(entry, shape), ()):
            try:
                if all(
                    self._content(self._address(at), size) == was for (at, size), was in proof.reads.items()
                ):
                    calls = (
                        (name, self._address(at), Shape(tuple(map(self._address, publics)), shared))
                        for name, at, publics, shared in proof.calls
                    )
                    return Trace(calls=dict.fromkeys(calls), paths=proof.paths)
            except KeyError:  # this backend has no such symbol
                continue
        return None
