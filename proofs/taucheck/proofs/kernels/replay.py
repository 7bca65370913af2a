"""Runs a counterexample on the compiled code."""

from collections.abc import Mapping

from taucheck.proofs.kernels.claims import RETURNED, Buffer, Claim, Words
from taucheck.proofs.kernels.obligations import is_met
from taucheck.proofs.machine import native
from taucheck.proofs.machine.calls import Block, Call
from taucheck.proofs.machine.elf import Image
from taucheck.proofs.machine.words import Graph
from taucheck.spec.errors import CouldNotCheck


def number(words: list[int]) -> int:
    return sum(word << 64 * i for i, word in enumerate(words))


def _line(label: str, value: int) -> str:
    shown = (
        f"{value:#x}"
        if value.bit_length() <= 4096 or value.bit_count() > 1
        else f"z^{value.bit_length() - 1}"
    )
    return f"  {label} = {shown}"


def listing(claim: Claim, contents: Mapping[str, list[int]], sharing: Mapping[str, str]) -> list[str]:
    """The inputs, and what an output held before unless that was 0 or an input."""
    return [
        _line(f"{b.name} on entry" if b.output else b.name, number(contents[b.name]))
        for b in claim.buffers
        if not b.output or (any(contents[b.name]) and b.name not in sharing.values())
    ]


def show_fault(
    image: Image, entry: int, claim: Claim, contents: Mapping[str, list[int]], sharing: Mapping[str, str]
) -> list[str]:
    """How the real code goes wrong on these contents. Raises `CouldNotCheck` if it does not."""
    inputs: dict[str, Words] = {b.name: [*contents[b.name]] for b in claim.buffers if not b.output}
    results = claim.results(Graph(), inputs)
    owners = [b for b in claim.buffers if b.name not in sharing]
    slots = {b.name: i for i, b in enumerate(owners)}
    slots |= {name: slots[output] for name, output in sharing.items()}
    arguments: list[int | str] = [
        f"@{slots[a.name]}" if isinstance(a, Buffer) else a for a in claim.arguments
    ]
    shared = "".join(f", with {output} the same buffer as {name}" for name, output in sharing.items())
    lines = [f"counterexample, replayed on the compiled code{shared}:", *listing(claim, contents, sharing)]

    for placement in (None, 0, 1):  # against the guard page above, against that below, and least aligned
        blocks = [
            Block(
                max((contents[name] for name in slots if slots[name] == i), key=len),
                b.output,
                placement and b.alignment,
            )
            for i, b in enumerate(owners)
        ]
        try:
            (returned,) = native.run(image, [Call(entry, blocks, arguments)])
        except native.Crash as crash:
            return [
                *lines,
                f"  it crashes ({crash}) with guard pages around its buffers and read-only inputs",
            ]
        outputs = {b.name: returned.blocks[slots[b.name]][: b.words] for b in claim.buffers}
        outputs[RETURNED] = [returned.result]
        for name, result in results.items():
            if not is_met(output := result.select(name, outputs), result):
                loose = result.bits >= result.modulus.bit_length()
                wanted = "expected, modulo the polynomial" if loose else "expected"
                return [*lines, _line(name, number(output)), _line(wanted, result.concrete())]
    raise CouldNotCheck("the compiled code did not go wrong when it was run")
