"""The formula prover's jobs. Sage is imported by the workers alone."""

from collections.abc import Iterator
from functools import partial

from taucheck.spec.evidence import Evidence
from taucheck.spec.stage import Job, Settings


def _sage(settings: Settings) -> Iterator[Evidence]:
    from taucheck.proofs.formulas import interpreted, prover

    for formula in interpreted.formulas():
        yield from prover.prove(settings, "sage", formula)


def _lemmas(settings: Settings) -> Iterator[Evidence]:
    from taucheck.proofs.formulas import prover

    return prover.prove_lemmas(settings)


def jobs(settings: Settings) -> list[Job]:
    if not settings.selection.curves:
        return []
    found = [Job("prove", "the group law", partial(_lemmas, settings))]
    if "sage" in settings.targets:
        found.append(Job("prove", "the Sage formulas", partial(_sage, settings), cost=8))
    return found
