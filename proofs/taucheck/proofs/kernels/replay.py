"""Runs a counterexample on the compiled code, or on the model if this processor cannot run that."""

from collections.abc import Mapping
from dataclasses import replace

from taucheck.proofs.kernels import calling
from taucheck.proofs.kernels.calling import Sharing
from taucheck.proofs.kernels.claims import Claim, Words
from taucheck.proofs.kernels.obligations import is_met
from taucheck.proofs.machine import native
from taucheck.proofs.machine.calls import Block, Call, Datum, Passing
from taucheck.proofs.machine.executor import Path, Program
from taucheck.proofs.machine.memory import Stop, Violation
from taucheck.proofs.machine.words import Graph, evaluate
from taucheck.spec import processor
from taucheck.spec.errors import CouldNotCheck

Contents = Mapping[str, list[int]]


def number(words: list[int]) -> int:
    return sum(word << 64 * i for i, word in enumerate(words))


def _line(label: str, value: int) -> str:
    shown = (
        f"{value:#x}"
        if value.bit_length() <= 4096 or value.bit_count() > 1
        else f"z^{value.bit_length() - 1}"
    )
    return f"  {label} = {shown}"


def _values(contents: Contents) -> dict[str, Words]:
    return {name: [*words] for name, words in contents.items()}


def listing(claim: Claim, contents: Contents, sharing: Sharing) -> list[str]:
    """The inputs, and what an output held before unless that was 0 or an input."""
    inputs = {b.name: _values(contents)[b.name] for b in claim.buffers if b.is_input}
    named = claim.inputs(Graph(), inputs) if claim.inputs else inputs
    return [_line(name, number(evaluate(words, {}))) for name, words in named.items()] + [
        _line(f"{b.name} on entry", number(contents[b.name]))
        for b in claim.buffers
        if not b.is_input and any(contents[b.name]) and b.name not in sharing.values()
    ]


def _wrong(claim: Claim, contents: Contents, outputs: Mapping[str, Words]) -> list[str]:
    g = Graph()
    results = claim.results(g, {b.name: [*contents[b.name]] for b in claim.buffers if b.is_input})
    for name, result in results.items():
        if not is_met(output := evaluate(result.output(g, name, outputs), {}), result):
            loose = result.bits >= result.modulus.bit_length()
            wanted = "expected, modulo the polynomial" if loose else "expected"
            return [_line(name, number(output)), _line(wanted, result.concrete())]
    return []


def _on_processor(
    program: Program, entry: int, claim: Claim, contents: Contents, sharing: Sharing
) -> list[str]:
    if lacked := program.extensions - processor.flags():
        raise native.CannotRun(f"this processor lacks {', '.join(sorted(lacked))}")
    groups = calling.groups(claim, sharing)
    slots = {b.name: i for i, group in enumerate(groups.values()) for b in group}
    data: dict[str, list[Datum]] = {name: [*words] for name, words in contents.items()}
    width = max([2, *(1 << (b.words - 1).bit_length() for b in claim.buffers if b.passing is Passing.VECTOR)])

    def address(name: str) -> Datum:
        return f"@{slots[name]}"

    steps = []
    for step in claim.steps(entry):
        frame = calling.frame_of(
            program.image.architecture, step.arguments, step.returned, data, address, int, 0
        )
        steps.append(Call(step.entry, [], frame.words, frame.vectors, frame.result, width=width))

    for placement in (None, 0, 1):  # against the guard page above, against that below, and least aligned
        blocks = []
        for group in groups.values():
            largest, alignment = max(group, key=lambda b: b.bytes), max(b.alignment for b in group)
            pointers = {i: f"@{slots[name]}" for i, name in largest.pointers.items()}
            writable, offset = any(b.output for b in group), placement and alignment
            blocks.append(Block(contents[largest.name], writable, offset, largest.bytes, alignment, pointers))
        try:
            (back,) = native.run(program.image, [replace(steps[-1], blocks=blocks, before=steps[:-1])])
        except native.Crash as crash:
            return [f"  it crashes ({crash}) with guard pages around its buffers and read-only inputs"]
        after = {name: back.blocks[slot] for name, slot in slots.items()}
        outputs = calling.outputs_of(claim, back.general, back.vector, after)
        if lines := _wrong(claim, contents, _values(outputs)):
            return lines
    return []


def _on_model(program: Program, entry: int, claim: Claim, contents: Contents, sharing: Sharing) -> list[str]:
    machine = program.machine(Graph(), Path([]))
    machine.apart = calling.apart(machine.g, claim, sharing)
    try:
        outputs = calling.execute(machine, entry, claim, _values(contents), sharing)
    except Stop as stop:
        return [f"  it {stop}"] if isinstance(stop, Violation) and stop.certain else []
    numbers = {name: evaluate(words, {}) for name, words in outputs.items()}
    return [] if machine.assumed else _wrong(claim, contents, _values(numbers))


def show_fault(
    program: Program, entry: int, claim: Claim, contents: Contents, sharing: Sharing
) -> tuple[list[str], bool]:
    """How the code goes wrong on these contents, and whether it was the model that ran it.

    Raises `CouldNotCheck` if it does not.
    """
    try:
        where, emulated = "the compiled code", False
        lines = _on_processor(program, entry, claim, contents, sharing)
    except native.CannotRun as reason:
        where, emulated = f"the model of the processor, since {reason}", True
        lines = _on_model(program, entry, claim, contents, sharing)
    if not lines:
        raise CouldNotCheck("the compiled code did not go wrong when it was run")
    shared = "".join(f", with {output} the same buffer as {name}" for name, output in sharing.items())
    return [
        f"counterexample, replayed on {where}{shared}:",
        *listing(claim, contents, sharing),
        *lines,
    ], emulated
