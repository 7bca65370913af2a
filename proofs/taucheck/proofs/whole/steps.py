"""Both uses of a contract: proving it of a function, and putting it in the place of a call."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from taucheck.proofs.machine.memory import Region
from taucheck.proofs.machine.words import Value
from taucheck.proofs.whole.contract import Contract, Values
from taucheck.proofs.whole.cuts import Steps
from taucheck.proofs.whole.kinds import Kind, Narrow, Span
from taucheck.proofs.whole.paths import need
from taucheck.proofs.whole.run import Run

_UNSIGNED = Narrow(32)


@dataclass(frozen=True)
class Shape:
    """What a proof of a contract is for, and so what a call must have in common with it."""

    publics: tuple[int, ...]
    shared: tuple[int, ...]
    """For each parameter, the first that is the same buffer."""


def _parameters(run: Run, contract: Contract, publics: tuple[int, ...]) -> Iterator[tuple[str, Any]]:
    """Each role, with its handle, its public word or its kind."""
    kinds, words = iter(contract.kinds(run, *publics)), iter(publics)
    for role in contract.roles:
        yield role, run.library.handles[role] if role in "CF" else next(words if role in "pP" else kinds)


def _publics(run: Run, contract: Contract) -> tuple[int, ...]:
    """No public word comes after a value that takes two registers."""
    m, found = run.machine, []
    for i, role in enumerate(contract.roles):
        if role in "pP":
            word = m.argument(i) if role == "p" else _UNSIGNED.value(run, [m.argument(i)])
            found.append(m.known(word, "passes a length that"))
    return tuple(found)


def _sharing(run: Run, buffers: dict[int, tuple[Value, int, bool]], count: int) -> tuple[int, ...]:
    """Of pointers with their sizes and whether they are written. Inputs may overlap in any way."""
    shared = list(range(count))
    places = {i: run.memory.locate(run.memory.definite(pointer)) for i, (pointer, _, _) in buffers.items()}
    for (i, (_, size, written)), (j, (_, other_size, also)) in combinations(buffers.items(), 2):
        first, second = places[i], places[j]
        if first and second and first[0] is second[0] and (written or also):
            if first[1] == second[1] and size == other_size and not (written and also):
                shared[j] = shared[i]
            else:
                apart = first[1] + size <= second[1] or second[1] + other_size <= first[1]
                need(apart, "an output overlaps another buffer")
    return tuple(shared)


def call(run: Run, contract: Contract) -> tuple[Shape, list[Any], list[tuple[Kind, Value | None]]]:
    """On entry to the function: the shape of the call, its arguments, and the places of its outputs."""
    m, publics, register = run.machine, _publics(run, contract), 0
    arguments, outputs, buffers = [], list[tuple[Kind, Value | None]](), dict[int, tuple[Value, int, bool]]()
    for i, (role, kind) in enumerate(_parameters(run, contract, publics)):
        if role == "r":
            outputs.append((kind, None))
            continue
        words = [m.argument(register + j) for j in range(kind.registers if role == "v" else 1)]
        register += len(words)
        if role in "CF":
            need(words == [kind], "it passes another curve's or backend's handle")
        elif role in "pP":
            arguments.append(kind)
        elif role == "v":
            arguments.append(value := kind.value(run, words))
            if isinstance(value, Span) and value.region and value.region.writable:
                buffers[i] = words[0], run.bits.number(value.length), False
        else:
            buffers[i] = words[0], kind.size, role != "i"
            if role != "o":
                arguments.append(kind.load(run, words[0]))
            if role != "i":
                outputs.append((kind, run.memory.definite(words[0])))
    need(not contract.requires or contract.requires(run, *arguments), "its precondition need not hold")
    return Shape(publics, _sharing(run, buffers, len(contract.roles))), arguments, outputs


def replace(
    run: Run, contract: Contract, arguments: list[Any], outputs: list[tuple[Kind, Value | None]]
) -> None:
    """Every question is asked before the machine changes."""
    effect, result = contract.reading or contract.effect, None
    assert effect
    written = [
        kind.words(run, value) for (kind, _), value in zip(outputs, effect(run, *arguments), strict=True)
    ]
    for (kind, pointer), words in zip(outputs, written, strict=True):
        if pointer is None:
            (result,) = words
        else:
            kind.store(run, pointer, words)
    run.machine.return_(result)


class Trial:
    """A call on the most general arguments of a shape."""

    def __init__(self, run: Run, contract: Contract, shape: Shape):
        self.run, self.contract = run, contract
        self.registers: list[Value] = []
        self.arguments: list[Any] = []
        self.outputs: list[tuple[Kind, Value | None]] = []
        rows, filled = list(_parameters(run, contract, shape.publics)), dict[int, Kind]()
        for i, (role, kind) in enumerate(rows):
            owner = shape.shared[i]
            if role in "CF":
                self.registers.append(kind)
            elif role in "pP":
                self.registers += [kind] if role == "p" else _UNSIGNED.words(run, kind)
                self.arguments.append(kind)
            elif role == "v":
                need(owner == i, "an output overlaps an input's bytes")
                self.arguments.append(kind.any(run))
                self.registers += kind.words(run, self.arguments[-1])
            elif role == "r":
                self.outputs.append((kind, None))
            else:
                written = any(rows[j][0] in "ou" for j, other in enumerate(shape.shared) if other == owner)
                self._buffer(role, kind, owner, written, filled)
        regions = run.memory.regions.values()
        pairs = combinations(regions, 2)
        run.process.graph.apart = {frozenset((a.name, b.name)) for a, b in pairs if a.writable or b.writable}
        self.possible = not contract.requires or contract.requires(run, *self.arguments)

    def _buffer(self, role: str, kind: Kind, owner: int, written: bool, filled: dict[int, Kind]) -> None:
        run, name = self.run, f"argument {owner + 1}"
        if name not in run.memory.regions:
            run.memory.add(Region(name, range(kind.size), written, kind.alignment))
        self.registers.append(pointer := run.g.address(name))
        if role != "o" and owner in filled:
            self.arguments.append(kind.load(run, pointer))
            need(filled[owner] == kind, "two inputs of different kinds are one buffer")
        elif role != "o":
            self.arguments.append(kind.any(run))
            run.memory.regions[name].words |= enumerate(kind.words(run, self.arguments[-1]))
            filled[owner] = kind
        if role != "i":
            self.outputs.append((kind, pointer))

    def check(self, result: Value) -> None:
        run, contract = self.run, self.contract
        got: Values = [
            kind.value(run, [result]) if pointer is None else kind.load(run, pointer)
            for kind, pointer in self.outputs
        ]
        if contract.holds:
            right = contract.holds(run, *self.arguments, *got)
        else:
            assert contract.effect
            wanted = contract.effect(run, *self.arguments)
            right = all(
                kind.same(run, *pair) for (kind, _), *pair in zip(self.outputs, got, wanted, strict=True)
            )
        need(right, "what it leaves is not shown to be what its contract says")
        if isinstance(run.elements, Steps):
            run.elements.prove()
