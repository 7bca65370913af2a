"""Compares the traces of AArch64 code for different secrets, with a plugin in the emulator."""

import re
from collections.abc import Sequence
from pathlib import Path

from taucheck.constant_time.driver import RAN, SOURCES, Driver, Item, Leak, Verdict, ended_early
from taucheck.constant_time.traces import SETS
from taucheck.impl import toolchain
from taucheck.impl.build import compiled

TIMEOUT = 1800

_ITEM = re.compile(r"((?:^bec-trace: .*\n)*)^bec-ct: \S+ (.*)\n", re.MULTILINE)
_KINDS = {"branch": "a branch", "address": "an address", "division": "an operand of a division"}


def make_plugin() -> Path:
    flags = ("-std=c11", "-O2", "-shared", "-fPIC")
    command = [toolchain.default_compiler(), *flags, str(SOURCES / "qemu/trace.c")]
    return compiled(list(map(str, command)), sorted((SOURCES / "qemu").glob("*.[ch]")))


def _verdict(driver: Driver, reports: list[str], said: str) -> Verdict:
    for name, report in zip(SETS, reports, strict=False):
        _, total, *difference = report.split()
        if difference:
            kind, symbol, address, step = difference
            function = symbol.partition(".")[0]  # without the suffix of a compiler's clone
            return Leak(
                f"{_KINDS[kind]} differs between {SETS[0]} secrets and {name}: at {address} in {function}, "
                f"within the first {int(step):,} of {int(total):,} instructions",
                driver.locate(function),
            )
    return "the emulator traced nothing" if said == RAN and len(reports) != len(SETS) else said


def run(driver: Driver, items: Sequence[Item], seed: int, plugin: Path) -> list[Verdict]:
    """The verdicts in order."""
    # QEMU reads the program's symbols only if it logs something, and it splits its options at commas.
    emulator = [*driver.runner, "-d", "plugin", "-plugin", f"file=./{plugin.name}"]
    done = driver.run("step", items, seed, wrapper=emulator, timeout=TIMEOUT, cwd=plugin.parent)
    verdicts = [_verdict(driver, reports.splitlines(), said) for reports, said in _ITEM.findall(done.stderr)]
    if len(verdicts) < len(items):
        raise ended_early(done.returncode, items[len(verdicts)], _ITEM.sub("", done.stderr))
    return verdicts
