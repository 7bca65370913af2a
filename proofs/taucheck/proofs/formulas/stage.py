"""The formula prover's jobs. Sage is imported by the workers alone."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Job, Settings
from taucheck.proofs.cache import cached
from taucheck.proofs.formulas.functions import Function
from taucheck.proofs.formulas.tracer import Tracer, prepare
from taucheck.proofs.kernels.stage import flavour_of


def _sage(settings: Settings) -> Iterator[Evidence]:
    from taucheck.proofs.formulas import interpreted, prover

    formulas = list(interpreted.formulas())
    yield prover.none_missed("sage", (formula.key for formula in formulas))
    for formula in formulas:
        yield from prover.prove(settings, "sage", formula)


def _compiled(settings: Settings, tracer: Tracer, functions: Sequence[Function]) -> list[Evidence]:
    """The functions of one file. While the linked code is the same, they are not even traced again."""

    def prove() -> Iterator[Evidence]:
        from taucheck.proofs.formulas import catalogue, compiled, prover

        for function in functions:
            claim = catalogue.CLAIMS.get(function.key)
            if tracer.build.small and claim and claim.law.halves:
                record = Evidence("prove", function.name, str(claim), "", Outcome.NOT_RUN, target="libbec")
                yield replace(
                    record, detail="a trace shows the half-trace only as a matrix, and there is none"
                )
            else:
                yield from prover.prove(settings, "libbec", compiled.CompiledFormula(tracer, function))

    inputs = tracer.program.read_bytes(), repr(functions), repr(tracer.curves)
    return cached(settings, inputs, prove)


def _found(tracer: Tracer) -> list[Evidence]:
    from taucheck.proofs.formulas import prover

    return [prover.none_missed("libbec", (function.key for function in tracer.functions))]


def _lemmas(settings: Settings) -> Iterator[Evidence]:
    from taucheck.proofs.formulas import prover

    return prover.prove_lemmas(settings)


def jobs(settings: Settings) -> list[Job]:
    if not settings.selection.curves:
        return []
    found = [Job("prove", "the group law", partial(_lemmas, settings))]
    if "sage" in settings.targets:
        found.append(Job("prove", "the Sage formulas", partial(_sage, settings), cost=8))
    if settings.backends:  # the formulas are compiled once, for all backends
        tracer = prepare(settings.selection, flavour_of(settings.compiler), settings.impl)
        found.append(Job("prove", "the list of formulas", partial(_found, tracer), cost=0))
        for file, group in itertools.groupby(tracer.functions, lambda function: function.file):
            functions = tuple(group)
            run = partial(_compiled, settings, tracer, functions)
            found.append(Job("prove", f"the formulas of {file}", run, cost=len(functions) / 4))
    return found
