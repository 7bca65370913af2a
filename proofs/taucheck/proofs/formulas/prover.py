"""From a formula to its evidence."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Settings
from taucheck.proofs import solver
from taucheck.proofs.cache import cached
from taucheck.proofs.formulas.algebra import Unproved, check
from taucheck.proofs.formulas.catalogue import C_ONLY, CLAIMS, SAGE_ONLY
from taucheck.proofs.formulas.certify import certify, lemmas
from taucheck.proofs.formulas.claims import Claim
from taucheck.proofs.formulas.group import SHAPES, Case, Shape
from taucheck.proofs.formulas.program import Formula, Program
from taucheck.proofs.formulas.replay import Search
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Curve
from taucheck.spec.registry import BUILT_IN

METHOD = f"polynomial certificates from Sage, checked over the integers by {solver.version()}"


def _selected(
    settings: Settings, shapes: Iterable[Shape], only: Sequence[Curve] | None = None
) -> list[Shape]:
    """A model is proved for every shape, unless the curves are narrowed. C is, for the curves that it has."""
    curves = settings.selection.curves
    every = only is None and set(curves) >= set(BUILT_IN.curves())
    return [shape for shape in shapes if every or shape in map(Shape.of, curves if only is None else only)]


def _record(subject: str, claim: str, shapes: Sequence[Shape], target: str, location: str) -> Evidence:
    scope = "every a and b" if tuple(shapes) == SHAPES else " and ".join(map(str, shapes))
    record = Evidence("prove", subject, f"{claim} ({scope})", METHOD, Outcome.PROVED)
    return replace(record, target=target, location=location, about=_about(target))


def _about(target: str) -> About:
    return About.MODEL if target == "sage" else About.CODE


def _command(settings: Settings, target: str) -> str:
    words = ["taucheck", "prove", "--only=formulas", f"--target={'sage' if target == 'sage' else 'portable'}"]
    if settings.selection.curves != settings.registry.curves():
        words += [f"--curve={curve.name}" for curve in settings.selection.curves]
    options = {"impl": settings.impl, "compiler": settings.compiler}
    return shlex.join(words + [f"--{name}={value}" for name, value in options.items() if value])


def _checked(settings: Settings, record: Evidence, name: str, cases: Iterable[Case]) -> Evidence:
    """The record with more obligations to its name, or with the reason why Z3 did not accept them."""
    identities = [identity for case in cases for identity in case.algebra.identities]
    answer = check(solver.Solver.of(settings), f"formula.{record.target}.{name}", identities)
    if answer.outcome is Outcome.PROVED:
        return replace(record, count=record.count + len(identities))
    return replace(
        record, outcome=Outcome.UNKNOWN, detail=answer.reason or f"Z3 rejects the certificate of {name}"
    )


def _prove(
    settings: Settings, record: Evidence, formula: Formula, claim: Claim, programs: dict[Shape, list[Program]]
) -> list[Evidence]:
    for shape, found in programs.items():
        cases = []
        for program in found:
            for case in claim.law.cases(shape):
                try:
                    certify(claim, program, case)
                except Unproved as gap:
                    detail = f"for {shape}, where {case.name}: {gap}"
                    if example := Search(formula, claim).counterexample(shape, settings.selection.curves):
                        return [replace(record, outcome=Outcome.FAILED, detail=f"{detail}\n{example}")]
                    record = replace(
                        record, outcome=Outcome.UNKNOWN, detail=f"{detail}; no counterexample was found"
                    )
                    break
                cases.append(case)
        if record.outcome.held:
            record = _checked(settings, record, f"{formula.name}.{shape}", cases)
    return [record]


def prove(settings: Settings, target: str, formula: Formula, claim: Claim | None = None) -> list[Evidence]:
    """Against the claim given, or else its own. Nothing, if that is about none of the selected curves."""
    claim = claim or CLAIMS.get(formula.key)
    if claim is None:
        detail = f"no claim is named {formula.key} in proofs/taucheck/proofs/formulas/catalogue.py"
        return [
            Evidence(
                "prove",
                formula.name,
                "has a proof",
                "enumeration",
                Outcome.FAILED,
                target=target,
                location=formula.location,
                detail=detail,
                about=_about(target),
            )
        ]
    if not (shapes := _selected(settings, claim.shapes, formula.curves)):
        return []
    record = _record(formula.name, str(claim), shapes, target, formula.location)
    try:
        programs = {shape: list(dict.fromkeys(formula.programs(shape, claim.sizes))) for shape in shapes}
        size = sum(r.size for r in claim.outputs)
        if any(len(program.outputs) != size for found in programs.values() for program in found):
            raise Unproved(f"it does not have the {size} outputs that its claim is about")
    except Unproved as fault:
        return [replace(record, outcome=Outcome.FAILED, detail=str(fault))]
    except CouldNotCheck as reason:
        return [replace(record, outcome=Outcome.UNKNOWN, detail=str(reason))]
    record = replace(record, uses=sorted(formula.uses))
    inputs = [repr(record), formula.key, repr(programs)]
    found = cached(settings, inputs, partial(_prove, settings, record, formula, claim, programs))
    return [r if r.outcome.held else replace(r, reproduce=_command(settings, target)) for r in found]


def none_missed(target: str, found: Iterable[str]) -> Evidence:
    """A formula that is not found is not proved, and must not pass in silence."""
    absent = C_ONLY if target == "sage" else SAGE_ONLY
    missing = sorted(CLAIMS.keys() - absent - set(found))
    return Evidence(
        "prove",
        "formulas",
        "each formula that has a claim was found",
        "the formulas found against the claims",
        Outcome.FAILED if missing else Outcome.PASSED,
        target=target,
        detail=f"no function was found for {', '.join(missing)}" if missing else "",
        about=About.BOOKKEEPING,
    )


def prove_lemmas(settings: Settings) -> Iterator[Evidence]:
    def attempt() -> list[Evidence]:
        found = record
        for shape in shapes:
            if found.outcome.held:
                found = _checked(settings, found, f"group_law.{shape}", lemmas(shape))
        return [found]

    if shapes := _selected(settings, SHAPES):
        claim = "what the formulas are compared with lies on the curve, and its μτ̄P is P − μτP"
        record = _record(
            "group law", claim, shapes, target="sage", location="proofs/taucheck/proofs/formulas/group.py"
        )
        yield from cached(settings, [repr(record)], attempt)
