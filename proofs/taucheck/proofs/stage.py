"""The `prove` stage: the jobs of every prover."""

import importlib

from taucheck.evidence.stage import Job, Settings

PROVERS: dict[str, str] = {
    # Each prover's name, and the module that holds its `jobs(settings)`.
    "kernels": "taucheck.proofs.kernels.stage",
    "formulas": "taucheck.proofs.formulas.stage",
    "scalars": "taucheck.proofs.scalars.stage",
    "whole": "taucheck.proofs.whole.stage",
}


def jobs(settings: Settings, provers: tuple[str, ...] = ()) -> list[Job]:
    """The jobs of the provers named, or of all."""
    return [
        job for name in provers or PROVERS for job in importlib.import_module(PROVERS[name]).jobs(settings)
    ]
