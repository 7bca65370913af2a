"""Proves someone else's kernel."""

from pathlib import Path

from taucheck.evidence.record import Evidence
from taucheck.evidence.stage import Settings
from taucheck.proofs.cache import cached
from taucheck.proofs.kernels.contracts import foreign_claim
from taucheck.proofs.kernels.prover import Prover
from taucheck.proofs.machine import elf
from taucheck.proofs.machine.lines import source_line
from taucheck.proofs.machine.programs import program_of
from taucheck.proofs.solver import Solver
from taucheck.spec.polynomials import parse_field

KINDS = ("reduce", "sqr", "mul")
ALIASING_HINT = "It is right with separate buffers. If its contract forbids sharing them, pass --no-alias."


def prove_object(
    settings: Settings, path: Path, symbol: str, kind: str, exponents: str, *, aliasing: bool = True
) -> Evidence:
    field = parse_field(exponents)
    image = elf.load(path)
    function = image.function(symbol)
    claim = foreign_claim(field, kind, aliasing=aliasing)
    sharing = "also where out is an input" if aliasing else "with separate buffers"
    terms = " + ".join({0: "1", 1: "z"}.get(e, f"z^{e}") for e in field.exponents)
    statement = f"{claim.statement}, {sharing}; f = {terms}"

    def prove() -> list[Evidence]:
        verdict = Prover(
            program_of(image), function.address, claim, Solver.of(settings), function.name, ours=False
        ).prove()
        detail = f"{verdict.detail}\n{ALIASING_HINT}" if verdict.aliased else verdict.detail
        place = source_line(image, verdict.place or function.address)
        return [
            Evidence(
                "prove",
                function.name,
                statement,
                verdict.method,
                verdict.outcome,
                domain=field.name,
                count=verdict.count,
                location=place or str(path),
                detail=detail,
                figures=verdict.figures,
            )
        ]

    return cached(settings, [image.digest, str(path), function.name, statement], prove)[0]
