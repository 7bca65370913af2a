"""The models of the variants' bounds, on the shipped C's sizes and on planted faults."""

from dataclasses import replace
from fractions import Fraction

import pytest

from taucheck.evidence.record import About, Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.impl.build import build
from taucheck.proofs.scalars import digit_sets, lemmas, sizes, stage
from taucheck.proofs.scalars.digit_sets import DigitSet, Recodings
from taucheck.proofs.scalars.ring import ONE, Element, odd_elements, root
from taucheck.proofs.solver import Solver
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.registry import BUILT_IN

K283, K701 = BUILT_IN.curve("K-283"), BUILT_IN.curve("k1-701")


@pytest.fixture(scope="module")
def shipped(built):
    return sizes.read(built)


@pytest.fixture(scope="module")
def built():
    return build([K283.field])


@pytest.fixture(scope="module")
def recodings(built):
    return digit_sets.read(built, K283, built.describe("--list"))


def unmet(conditions):
    return next((condition for condition, holds in conditions if not holds), "")


def failures(records):
    return {record.subject for record in records if record.outcome is not Outcome.PROVED}


def changed(of, name, by):
    if name in of.tables:
        return replace(of, tables=of.tables | {name: tuple(value + by for value in of.tables[name])})
    part = "arrays" if name in of.arrays else "constants"
    return replace(of, **{part: getattr(of, part) | {name: getattr(of, part)[name] + by}})


def test_the_bounds_hold_on_every_curve(shipped):
    for curve in (*BUILT_IN.curves(), *BUILT_IN.curves(toy=True)):
        assert failures(stage.curve_bounds(curve, shipped)) == set()


def test_bounds_and_lemmas_count_as_claims_about_models(built, shipped):
    scalars = stage.Scalars(Settings(Selection.named(["K-283"])), built, shipped)
    records = [*scalars.general(), *stage.curve_bounds(K283, shipped)]
    assert {record.about for record in records} == {About.MODEL}


def test_the_lemmas_hold_and_a_smaller_radius_does_not(shipped, monkeypatch):
    def false():
        answers = ((lemma, Solver().prove("lemma", lemma.claim)) for lemma in lemmas.lemmas(shipped))
        return [(lemma.subject, a.outcome) for lemma, a in answers if a.outcome is not Outcome.PROVED]

    assert false() == []
    monkeypatch.setattr(lemmas, "NEAREST", Fraction(399, 700))
    assert false() == [("bec_ztau_partial_reduce_vartime", Outcome.FAILED)]


@pytest.mark.parametrize(
    ("name", "by", "subject"),
    [
        ("bec_digits.digit", -1, "bec_wnaf_vartime"),
        ("BEC_FRACTION_BITS", -9, "bec_ztau_partial_reduce_vartime"),
        ("BEC_INT_WORDS", -8, "bec_ztau_partial_reduce_vartime"),
    ],
)
def test_a_wrong_size_is_caught(shipped, name, by, subject):
    assert subject in failures(stage.curve_bounds(K701, changed(shipped, name, by)))


def test_sizes_come_from_the_declarations(shipped, built, planted):
    with planted("src/backend.h", "(((m) + 2) / 4 + 1)", "(((m) + 2) / 4 + 2)") as impl:
        assert sizes.read(replace(built, source=impl)) == changed(shipped, "BEC_TAU_DIGITS", 1)
    broken = planted("src/backend.h", "#define BEC_MAX_PARTS 4", "#error broken")
    with broken as impl, pytest.raises(CouldNotCheck, match="broken"):
        sizes.read(replace(built, source=impl))


def test_the_variants_recodings_are_bounded(shipped, recodings):
    assert {D.w for D in recodings.sets} == {*range(2, 9)}
    assert failures(stage.recoding_bounds(K283, shipped, recodings)) == set()


def test_a_digit_set_that_cycles_is_caught(recodings):
    """With 1 − s⁵, of norm 22, in place of the digit 1, the element 1 is its own quotient."""
    good = next(D for D in recodings.sets if D.w == 5)
    D = replace(good, alpha=(ONE - Element(0, 1) ** 5, *good.alpha[1:]))
    assert "ends the expansion" in unmet(digit_sets.termination(Recodings((D,), {})))


def test_a_digit_of_the_wrong_class_is_caught():
    D = DigitSet("D", 3, (ONE, Element(1, 1)))
    assert "each odd class" in unmet(digit_sets.termination(Recodings((D,), {})))


def test_short_recodings_and_buffers_are_caught(shipped, recodings):
    def caught(of=shipped, curve=K283, found=recodings):
        return failures(stage.recoding_bounds(curve, of, found))

    shorter = {w: length - 1 for w, length in recodings.regular_lengths.items()}
    assert caught(found=replace(recodings, regular_lengths=shorter)) == {"bec_recode_regular_vartime"}
    assert "bec_recode_wtnaf_vartime" in caught(curve=replace(K283, n=K283.n << 5))
    spare = shipped.arrays[buffer := "bec_koblitz_double_vartime.v"] - (K283.field.m + 8)
    assert caught(changed(shipped, buffer, -spare)) == set()
    assert "bec_recode_wtnaf_vartime" in caught(changed(shipped, buffer, -spare - 1))
    assert caught(changed(shipped, "BEC_STEP_WORDS", -1)) == {"bec_recode_wtnaf_branchfree_vartime"}


def test_the_disc_has_every_odd_element():
    square = (Element(x, y) for x in range(-20, 21) for y in range(-20, 21))
    assert {*odd_elements(root(128))} == {r for r in square if r.x % 2 and r.norm <= 128}
