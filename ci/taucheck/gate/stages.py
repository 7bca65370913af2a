"""The gate's stages, and which of them run for which targets."""

import importlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from taucheck.diff.scope import is_outside
from taucheck.evidence.record import Evidence
from taucheck.evidence.stage import Settings
from taucheck.spec.errors import BadInput, printable, quoted

LIBBEC = {
    # Each stage's name, and the module that holds its `jobs(settings)`.
    "params": "taucheck.diff.parameters",
    "prove": "taucheck.proofs.stage",
    "diff": "taucheck.diff.stage",
    "fuzz": "taucheck.fuzz.stage",
    "ct": "taucheck.constant_time",
    "ctest": "taucheck.gate.ctest",
}
NAMES = (*LIBBEC, "vectors")


@dataclass(frozen=True)
class Outside:
    """What the gate is told about someone else's library."""

    known: Sequence[Path] = ()
    contracts: Sequence[Path] = ()
    vectors: Sequence[Path] = ()
    """Files to run besides the exported vectors."""
    timeout: float | None = None
    seconds: float | None = None

    def check_usage(self, targets: Iterable[str]) -> None:
        given = {
            "--known": self.known,
            "--vectors": self.vectors,
            "--timeout": self.timeout,
            "--time": self.seconds,
        }
        stray = [option for option, value in given.items() if value]
        if stray and not any(map(is_outside, targets)):
            raise BadInput(f"{stray[0]} is for an outside target, which --target or --link names")


def named(names: Iterable[str] | None) -> list[str]:
    chosen = list(dict.fromkeys(name.strip().lower() for name in names or NAMES))
    for name in chosen:
        if name not in NAMES:
            raise BadInput(f"unknown stage {quoted(name)}; the stages are {', '.join(NAMES)}")
    return chosen


def run(stages: Sequence[str], settings: Settings, outside: Outside) -> list[Evidence]:
    """libbec and the model are checked only if they are among the targets."""
    from taucheck.gate import completeness, runner

    records: list[Evidence] = []
    if outside.contracts and "prove" in stages:  # first, so that a bad contract is refused at once
        from taucheck.proofs.kernels.foreign import contract_jobs, summary

        paths = dict.fromkeys(outside.contracts)
        records += runner.run_jobs([job for path in paths for job in contract_jobs(settings, path)])
        for line in summary(records):
            print(printable(line), flush=True)
    for name in filter(is_outside, settings.targets):
        from taucheck.gate import library

        records += library.check(name, stages, settings, outside)
    if ours := tuple(name for name in settings.targets if not is_outside(name)):
        modules = [(name, importlib.import_module(LIBBEC[name]).jobs) for name in stages if name in LIBBEC]
        records += runner.run_stages(modules, replace(settings, targets=ours))
    return records + completeness.check(records, stages, settings)
