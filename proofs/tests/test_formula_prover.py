"""The formula prover proves the Sage formulas, and rejects what is wrong."""

import inspect
import itertools
from dataclasses import replace

import pytest

from taucheck.evidence.record import About, Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.model.coordinates.formulas import lopez_dahab, mu4
from taucheck.model.libbec import formulas as product
from taucheck.model.multiply import halving_step
from taucheck.model.structures import curve
from taucheck.proofs.formulas import algebra, claims, interpreted, prover
from taucheck.proofs.formulas.algebra import Fraction, Identity
from taucheck.proofs.formulas.catalogue import CLAIMS
from taucheck.proofs.formulas.group import Group, Shape
from taucheck.proofs.formulas.interpreted import SageFormula
from taucheck.proofs.formulas.replay import SageGroup, Search
from taucheck.proofs.solver import Solver

FRESH = Settings(cache=False)
FORMULAS = {formula.key: formula for formula in interpreted.formulas()}


def prove(key, function=None, claim=None, settings=FRESH):
    (record,) = prover.prove(settings, "sage", SageFormula(key, function or FORMULAS[key].function), claim)
    return record


def mutant(module, name, old, new):
    source = inspect.getsource(module)
    assert old in source
    exec(source.replace(old, new), scope := {})
    return scope[name]


def test_every_formula_and_lemma_is_proved():
    settings = replace(FRESH, selection=Selection.named(["sect163k1"]))
    keys = FORMULAS.keys() - {other := "product.xs_add_mixed_a0"}
    records = [prove(key, settings=settings) for key in keys] + list(prover.prove_lemmas(settings))
    assert [r for r in records if r.outcome is not Outcome.PROVED or not r.count] == []
    assert all(r.claim.endswith("(a=1,b=1)") and r.about is About.MODEL for r in records)
    record = prove(other, settings=replace(FRESH, selection=Selection.named(["sect283k1"])))
    assert (record.outcome, record.about) == (Outcome.PROVED, About.MODEL)
    assert record.count
    assert record.claim.endswith("(a=0,b=1)")


@pytest.mark.parametrize(
    ("module", "name", "old", "new", "reason"),
    [
        (lopez_dahab, "add_mixed", "(Y2 + X2) * Z3**2", "Y2 * Z3**2", "coordinate 2"),
        (lopez_dahab, "add_mixed", "B**2) + C.a * Z3", "B**2)", "for a=1,b=1"),
        (lopez_dahab, "double", "C.b * TZ", "TZ", "b=any"),
        (lopez_dahab, "double", "C.a * Z1", "C.a * C.a * Z1", "for a=any,b=any"),
        (lopez_dahab, "neg", "X * Z + Y", "X + Y", "coordinate 2"),
        (mu4, "double", "R if C.a == 1 else neg(C, R)", "R", "for a=0,b=1"),
        (product, "ladder_step", "c * P[1]", "P[1]", "b=any"),
        (halving_step, "from_affine", "t + (1 - c) * u", "t + u", "the half"),
        (halving_step, "other_half", "x + F.sqrt(u), lam_P + 1", "x, lam_P", "not the other half"),
    ],
)
def test_a_wrong_term_is_found_and_replayed(module, name, old, new, reason):
    (key,) = (key for key, formula in FORMULAS.items() if formula.function is getattr(module, name))
    record = prove(key, mutant(module, name, old, new))
    assert record.outcome is Outcome.FAILED
    assert reason in record.detail
    assert "replayed on " in record.detail


def test_an_all_zero_formula_is_rejected():
    record = prove("lopez_dahab.add", lambda C, P, Q: (0, 0, 0))
    assert record.outcome is Outcome.FAILED
    assert "the output is zero" in record.detail


def test_a_formula_with_one_more_exception_is_rejected():
    def scaled_by_x(C, P, Q):
        X, Y, Z = lopez_dahab.add(C, P, Q)
        return X * P[0], Y * P[0] ** 2, Z * P[0]

    assert prove("lopez_dahab.add", scaled_by_x).outcome is Outcome.FAILED


def test_an_exception_that_no_sample_meets_is_never_a_pass():
    def scaled(C, P):
        X, Y, Z = lopez_dahab.neg(C, P)
        s = P[0] ** 3 + P[0] * P[2] ** 2 + P[2] ** 3
        return X * s, Y * s**2, Z * s

    record = prove("lopez_dahab.neg", scaled, replace(CLAIMS["lopez_dahab.neg"], where="koblitz"))
    assert record.outcome is Outcome.UNKNOWN
    assert "x1^3 + x1 + 1 = 0" in record.detail


@pytest.mark.parametrize("exceptions", [(), (claims.EQUAL,), (claims.DIFFERENCE_IS_T, claims.SUM_IS_T)])
def test_the_exceptions_must_be_exact(exceptions):
    assert prove("mu4.add", claim=replace(CLAIMS["mu4.add"], exceptions=exceptions)).outcome is Outcome.FAILED


def test_a_formula_without_a_claim_fails():
    record = prove("lopez_dahab.triple", lopez_dahab.double)
    assert (record.outcome, record.claim) == (Outcome.FAILED, "has a proof")


def test_a_formula_may_not_look_at_its_inputs():
    record = prove("lopez_dahab.neg", lambda C, P: P if P[0] == 0 else lopez_dahab.neg(C, P))
    assert record.outcome is Outcome.FAILED
    assert "branches" in record.detail


def test_z3_does_not_take_sages_word():
    x, y = Fraction.of("x1"), Fraction.of("y1")
    true, false = (x + y) * (x + y) + x * x + y * y, x * x + x  # the second vanishes on GF(2) alone
    assert algebra.check(Solver(), "true", [Identity(true.term, ())]).outcome is Outcome.PROVED
    assert algebra.check(Solver(), "false", [Identity(false.term, ())]).outcome is Outcome.FAILED


def test_obligations_are_exported(tmp_path):
    prove("mu4.double", settings=replace(FRESH, smtlib=tmp_path))
    assert len(list(tmp_path.glob("formula.sage.mu4.double.*.smt2"))) == 2


def groups(C):
    return (SageGroup(C, P, Q) for P, Q in itertools.product(C.E.points(), repeat=2))


@pytest.mark.parametrize("name", ["toy5k0", "toy5k1", "toy5r2"])
def test_the_provers_group_law_is_sages(name):
    C = curve(name)
    for sage in groups(C):
        own = Group(sage.field, C.a, C.b, sage.P, sage.Q)
        for law in (claims.ADD_SUB, *[claims.MU_TAU_BAR] * C.params.koblitz):
            assert law.results(own) == law.results(sage)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["toy5k0", "toy5k1", "toy5r2"])
def test_every_claim_holds_on_every_pair_of_points(name):
    C = curve(name)
    for key, formula in FORMULAS.items():
        if Shape.of(C.params) in CLAIMS[key].shapes:
            assert (
                Search(formula, CLAIMS[key]).on(C, None if CLAIMS[key].law.halves else groups(C)) is None
            ), key
