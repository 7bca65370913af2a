"""Calls a function on the model, with the arguments that its claim describes."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from itertools import permutations
from operator import and_
from typing import TypeAlias, TypeVar

from taucheck.proofs.kernels.claims import RETURNED, Argument, Buffer, Claim, Piece, Words
from taucheck.proofs.machine import calls
from taucheck.proofs.machine.calls import Frame, Passing
from taucheck.proofs.machine.executor import Machine
from taucheck.proofs.machine.memory import Region
from taucheck.proofs.machine.words import JUNK, ONES, Graph, Value

T = TypeVar("T")
Sharing: TypeAlias = Mapping[str, str]
"""For each input that is the same buffer as an output or an earlier input, that one."""


def groups(claim: Claim, sharing: Sharing) -> dict[str, list[Buffer]]:
    """The buffers that are one, under the name of their owner."""
    found: dict[str, list[Buffer]] = {}
    for b in claim.buffers:
        found.setdefault(sharing.get(b.name, b.name), []).append(b)
    return found


def contents_of(g: Graph, claim: Claim, sharing: Sharing) -> dict[str, Words]:
    """What each buffer holds on entry. A shared one meets the preconditions of all its inputs."""
    contents: dict[str, Words] = {}
    for owner, group in groups(claim, sharing).items():
        words: Words = []
        for i in range(max(b.words for b in group)):
            if sources := [b for b in group if b.is_input and i < b.words]:
                free = g.input(f"{sources[0].name}[{i}]", reduce(and_, (b.masks[i] for b in sources)))
                words.append(g.xor(free, sources[0].constants.get(i, 0)))
            else:
                words.append(g.input(f"{owner}[{i}] on entry", taint=JUNK))
        contents |= {b.name: words[: b.words] for b in group}
    return contents


def apart(g: Graph, claim: Claim, sharing: Sharing) -> set[Value]:
    """The equalities of pointers that another sharing covers, or that the claim excludes."""
    owners = [b for b in claim.buffers if b.name not in sharing]
    return {
        g.is_zero(differ(g.address(b.name), g.address(c.name)))
        for b, c in permutations(owners, 2)
        if b.output or c.output or b.masks == c.masks
        for differ in (g.sub, g.xor)
    }


def frame_of(
    architecture: str,
    arguments: Iterable[Argument],
    returned: Buffer | None,
    contents: Mapping[str, list[T]],
    address: Callable[[str], T],
    number: Callable[[int], T],
    unused: T,
) -> Frame[T]:
    def passed(argument: Argument) -> tuple[Passing, list[T], int]:
        if isinstance(argument, int):
            return Passing.VALUE, [number(argument & ONES)], 8
        if isinstance(argument, Piece):
            return Passing.VALUE, [contents[argument.buffer.name][argument.index]], 8
        if argument.passing is Passing.POINTER:
            return Passing.POINTER, [address(argument.name)], 8
        return argument.passing, contents[argument.name], argument.alignment

    hidden = address(returned.name) if returned and returned.passing is Passing.POINTER else None
    return calls.frame(architecture, map(passed, arguments), unused, hidden)


def outputs_of(
    claim: Claim, general: list[T], vector: list[T], memory: Mapping[str, list[T]]
) -> dict[str, list[T]]:
    registers = {Passing.VALUE: general, Passing.VECTOR: vector}
    return {RETURNED: general[:1]} | {
        b.name: (registers.get(b.passing) or memory[b.name])[: b.words] for b in claim.buffers if b.output
    }


def execute(
    machine: Machine,
    entry: int,
    claim: Claim,
    contents: Mapping[str, Words],
    sharing: Sharing,
    call: Callable[[int, Words], Value] | None = None,
) -> dict[str, Words]:
    """The outputs, after the claim's set-up and the function. `call` is the machine's own by default."""
    g, regions = machine.g, machine.memory.regions

    def address(name: str) -> Value:
        return g.address(sharing.get(name, name))

    for owner, group in groups(claim, sharing).items():
        largest = max(group, key=lambda b: b.bytes)
        words = dict(enumerate(contents[largest.name])) | {i: address(b) for i, b in largest.pointers.items()}
        writable, alignment = any(b.output for b in group), max(b.alignment for b in group)
        if largest.passing is Passing.POINTER:
            machine.memory.add(Region(owner, range(largest.bytes), writable, alignment, words=words))
    architecture, unused = machine.program.image.architecture, machine.junk("a register that is skipped")
    for i, step in enumerate(claim.steps(entry)):
        if i:
            machine.clobber()
        frame = frame_of(architecture, step.arguments, step.returned, contents, address, int, unused)
        machine.pass_others(frame.vectors, frame.result)
        (call or machine.call)(step.entry, frame.words)
    memory = {
        b.name: [regions[b.name].words[i] for i in range(b.words)] for b in claim.buffers if b.name in regions
    }
    return outputs_of(claim, *machine.results(), memory)
