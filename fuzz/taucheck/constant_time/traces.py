"""Compares the traces of one call for different secrets."""

from collections.abc import Sequence

from taucheck.constant_time.driver import Driver, Item, Leak, Verdict
from taucheck.constant_time.stepper import Step, Tracee, traced
from taucheck.impl import toolchain
from taucheck.runtime import children

SETS = ("random", "the smallest", "the largest")
"""The driver's sets of secrets."""


def _function(tracee: Tracee, address: int) -> str:
    file, offset = tracee.locate(address)
    command = [str(toolchain.symbolizer()), f"--obj={file}", "--relative-address", hex(offset)]
    return children.run(command).stdout.partition("\n")[0]


def _difference(driver: Driver, tracee: Tracee, first: list[Step], other: list[Step], name: str) -> Leak:
    index = next((i for i, (a, b) in enumerate(zip(first, other, strict=False)) if a != b), None)
    assert index is not None, "a trace ends at the same trap as any other"
    branched = first[index][0] != other[index][0]
    address = first[index - 1 if branched else index][0]
    function = _function(tracee, address)
    return Leak(
        f"{'a branch' if branched else 'an address'} differs between {SETS[0]} secrets and {name}: "
        f"`{tracee.instructions[address].text}` in {function}, at step {index:,} of {len(first):,}",
        driver.locate(function),
    )


def run(driver: Driver, items: Sequence[Item], seed: int, sets: int) -> list[Verdict]:
    """The verdicts in order. Only the first `sets` are stepped through."""
    found: list[Verdict] = []
    for item in items:
        with traced([driver.program, "step", str(seed), str(item)]) as tracee:
            first, leak = tracee.stretch() or [], None
            for name in SETS[1:sets] if first else ():
                if (other := tracee.stretch()) is not None and other != first:
                    leak = _difference(driver, tracee, first, other, name)
                    break
            found.append(leak or tracee.finish().strip().rpartition(f"{item} ")[2])
    return found
