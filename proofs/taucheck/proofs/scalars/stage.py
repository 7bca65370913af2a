"""The scalar prover's jobs: one for each function of the machine code, and one for each curve's bounds."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Job, Settings
from taucheck.impl.build import Build, Flavour, build
from taucheck.impl.index import index
from taucheck.proofs.cache import cached
from taucheck.proofs.kernels.library import loaded
from taucheck.proofs.kernels.stage import exporting_apart, flavour_of
from taucheck.proofs.machine.programs import program_of
from taucheck.proofs.scalars import digit_sets, lemmas, limbs, multiword, prover, sizes, steps
from taucheck.proofs.scalars.prover import Contract
from taucheck.proofs.scalars.sizes import Sizes
from taucheck.proofs.solver import Solver
from taucheck.spec.backends import cross_built
from taucheck.spec.errors import BadInput, CouldNotCheck
from taucheck.spec.parameters import Curve
from taucheck.spec.processor import ARCHITECTURE

BY_Z3 = "a model, not the C; Z3"
BY_ARITHMETIC = "a model with the C's constants and sizes; exact arithmetic"
BY_SEARCH = "a model with the C's digits and sizes; exact arithmetic, and every element of a disc"
_WRITTEN_IN = {"tau.digits": "bec_digits_of_scheme", "Z[τ]": "bec_ztau_norm_vartime"}


def product_contracts(of: Sizes, *, small: bool = False) -> list[Contract]:
    recoding = [] if small else [steps.tau_step()]
    return [*multiword.contracts(of["BEC_INT_WORDS"]), *recoding, steps.divsteps()]


def variant_contracts(of: Sizes, *, simd: bool = True) -> list[Contract]:
    precisions = range(1, of["BEC_MAX_STEP_WORDS"] + 1)
    return [
        *multiword.integer_contracts(of["BEC_INT_WORDS"]),
        *map(steps.variant_step, precisions),
        *limbs.contracts(x86=simd and ARCHITECTURE == "x86_64"),
    ]


def judge(
    subject: str, claim: str, method: str, conditions: digit_sets.Conditions, domain: str = ""
) -> Evidence:
    """The conditions are read no further than the first that is false, as later ones may rest on it."""
    record, count = Evidence("prove", subject, claim, method, Outcome.PROVED, domain, about=About.MODEL), 0
    try:
        for condition, holds in conditions:
            if not holds:
                return replace(record, outcome=Outcome.FAILED, detail=f"the argument needs that {condition}")
            count += 1
    except CouldNotCheck as reason:
        return replace(record, outcome=Outcome.UNKNOWN, detail=str(reason))
    return replace(record, count=count)


def curve_bounds(curve: Curve, of: Sizes) -> Iterator[Evidence]:
    """Those that need nothing but the sizes."""
    naf = digit_sets.naf_length(curve, of)
    yield judge("bec_wnaf_vartime", "the digits fit their buffer", BY_ARITHMETIC, naf, curve.name)
    if curve.koblitz:
        claim, conditions = "N(ρ) < 3n/5, with no overflow", digit_sets.reduction(curve, of)
        yield judge("bec_ztau_partial_reduce_vartime", claim, BY_ARITHMETIC, conditions, curve.name)


def recoding_bounds(curve: Curve, of: Sizes, found: digit_sets.Recodings) -> Iterator[Evidence]:
    ends = digit_sets.termination(found)
    yield judge("tau.digits", "with each digit set, every expansion ends", BY_SEARCH, ends, curve.name)
    rows = [
        ("wtnaf_branchfree", "every step is within its proved range", BY_ARITHMETIC, digit_sets.precision),
        (
            "wtnaf",
            "there are at most m + w digits, which fit the buffers",
            BY_SEARCH,
            digit_sets.window_lengths,
        ),
        (
            "regular",
            "the last digit ends the expansion, which fits the buffers",
            BY_SEARCH,
            digit_sets.regular_lengths,
        ),
    ]
    for name, claim, method, conditions in rows:
        yield judge(f"bec_recode_{name}_vartime", claim, method, conditions(curve, of, found), curve.name)


def _place(source: Path, subject: str) -> str:
    if not subject.startswith("bec_step_"):
        return index(source).locate(_WRITTEN_IN.get(subject, subject))
    return index(source).files["variants/tau/step.c"].function("step").place


@dataclass(frozen=True)
class Scalars:
    settings: Settings
    build: Build
    sizes: Sizes
    target: str = ""
    """Empty for the ordinary build, whose backends share this code."""

    def function(self, file: Path, symbol: str) -> list[Evidence]:
        contracts = (*product_contracts(self.sizes), *variant_contracts(self.sizes))
        (contract,) = (c for c in contracts if c.symbol == symbol)
        image = loaded(file)

        def prove() -> Iterator[Evidence]:
            try:
                verdict = prover.prove(program_of(image), contract, Solver.of(self.settings))
            except BadInput as error:
                verdict = prover.Verdict(Outcome.UNKNOWN, 0, str(error))
            record = Evidence("prove", symbol, contract.statement, contract.method, verdict.outcome)
            yield replace(record, count=verdict.count, detail=verdict.detail)

        return self._cached([symbol, image.digest], prove)

    def general(self) -> list[Evidence]:
        def prove() -> Iterator[Evidence]:
            for i, lemma in enumerate(lemmas.lemmas(self.sizes)):
                answer = Solver.of(self.settings).prove(f"scalars.lemma.{i + 1}", lemma.claim)
                detail = (
                    f"it is false at {answer.model}" if answer.outcome is Outcome.FAILED else answer.reason
                )
                record = Evidence("prove", lemma.subject, lemma.statement, BY_Z3, answer.outcome, count=1)
                yield replace(record, detail=detail, about=About.MODEL)

        return self._cached(["lemmas"], prove)

    def curves(self, curves: tuple[Curve, ...]) -> list[Evidence]:
        code = self.build.eval.read_bytes()
        return [r for c in curves for r in self._cached([repr(c), code], partial(self._curve, c))]

    def _curve(self, curve: Curve) -> Iterator[Evidence]:
        yield from curve_bounds(curve, self.sizes)
        if curve.koblitz:
            yield from recoding_bounds(curve, self.sizes, digit_sets.read(self.build, curve, self._rows))

    @cached_property
    def _rows(self) -> list[str]:
        return self.build.describe("--list")

    def _cached(self, inputs: list[bytes | str], prove: Callable[[], Iterator[Evidence]]) -> list[Evidence]:
        records = cached(self.settings, ["scalars", repr(self.sizes), *inputs], prove)
        return [self._placed(record) for record in records]

    def _placed(self, record: Evidence) -> Evidence:
        """Places are added after the cache, since a line can move while the code stays the same."""
        settings = self.settings
        command = ["taucheck", "prove", "--only=scalars"]
        command += [f"--curve={record.domain or settings.selection.curves[0].name}"]
        command += [f"--target={self.target}"] * bool(self.target)
        command += [f"--impl={settings.impl}"] * bool(settings.impl)
        command += [f"--compiler={settings.compiler}"] * bool(settings.compiler)
        place = _place(self.build.source, record.subject)
        reproduce = "" if record.outcome.held else shlex.join(command)
        return replace(record, target=self.target, location=place, reproduce=reproduce)


def jobs(settings: Settings, flavour: Flavour | None = None) -> list[Job]:
    if not settings.selection.curves:
        return []
    labels = dict.fromkeys(target if cross_built(target) else "" for target in settings.backends)
    return [job for target in labels for job in _jobs(settings, target, flavour)]


def _jobs(settings: Settings, target: str, flavour: Flavour | None) -> list[Job]:
    curves, flavour = settings.selection.curves, flavour or flavour_of(settings.compiler, target)
    built = build(settings.selection.domains, ("bec_shared", "bec-eval"), flavour=flavour, impl=settings.impl)
    of = sizes.read(built)
    scalars = Scalars(exporting_apart(settings, target), built, of, target)
    files = (
        (built.library, product_contracts(of, small=built.small)),
        (built.eval, variant_contracts(of, simd=not (target or built.small))),
    )
    return [
        *(
            Job("prove", contract.symbol, partial(scalars.function, file, contract.symbol))
            for file, contracts in files
            for contract in contracts
        ),
        Job("prove", "the lemmas on scalars", scalars.general),
        Job("prove", "the bounds on scalars", partial(scalars.curves, curves), cost=len(curves) / 4),
    ]
