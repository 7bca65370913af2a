"""The models of the scalars' bounds, on the shipped C's sizes and on planted faults."""

import shutil
from dataclasses import replace
from fractions import Fraction

import pytest

from taucheck.evidence.record import Outcome
from taucheck.impl.build import build
from taucheck.impl.source import source_directory
from taucheck.proofs.scalars import bounds, digit_sets, lemmas, sizes, stage
from taucheck.proofs.scalars.digit_sets import DigitSet, Recodings
from taucheck.proofs.scalars.ring import ONE, Element, odd_elements, root
from taucheck.proofs.solver import Solver
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.registry import BUILT_IN

K283, K701 = BUILT_IN.curve("K-283"), BUILT_IN.curve("k1-701")


@pytest.fixture(scope="module")
def shipped():
    return sizes.read(source_directory())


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
    assert unmet(bounds.tau_constants(shipped)) == ""
    for curve in (*BUILT_IN.curves(), *BUILT_IN.curves(toy=True)):
        assert failures(stage.curve_bounds(curve, shipped)) == set()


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
        ("multiply_by_tau.digits", -1, "bec_tau_recode"),
        ("BEC_TAU_DIGITS", -2, "bec_tau_recode"),
        ("BEC_TAU_WORDS", -1, "bec_tau_recode"),
        ("COORDINATE_BITS", -1, "bec_tau_recode"),
        ("BEC_TAU_DIGITS", 180, "tau_loop"),
        ("multiply_generator.digits", -1, "base_loop"),
        ("BEC_BASE_DIGITS", -2, "base_loop"),
        ("bec_digits.digit", -1, "bec_wnaf_vartime"),
        ("BEC_FRACTION_BITS", -9, "bec_ztau_partial_reduce_vartime"),
        ("BEC_INT_WORDS", -8, "bec_ztau_partial_reduce_vartime"),
    ],
)
def test_a_wrong_size_is_caught(shipped, name, by, subject):
    assert subject in failures(stage.curve_bounds(K701, changed(shipped, name, by)))


@pytest.mark.parametrize("name", ["JUMP_0", "JUMP_1", "S_MOD_32", "BLOCK_BITS", "BLOCK_STEPS"])
def test_a_wrong_constant_is_caught(shipped, name):
    assert name in unmet(bounds.tau_constants(changed(shipped, name, 1)))


def test_sizes_come_from_the_declarations(shipped, tmp_path):
    copy = shutil.copytree(source_directory(), tmp_path / "impl")
    file = copy / "src/multiply.c"
    text = file.read_text(encoding="utf-8")
    file.write_text(
        text.replace("digits[BEC_MAX_PARTS * BEC_TAU", "digits[-1 + BEC_MAX_PARTS * BEC_TAU"), "utf-8"
    )
    assert sizes.read(copy) == changed(shipped, "multiply_by_tau.digits", -1)
    file.write_text("#error broken\n", "utf-8")
    with pytest.raises(CouldNotCheck, match="broken"):
        sizes.read(copy)


def test_a_wrong_stored_constant_is_caught(shipped, built):
    rows = (row.split() for row in built.describe("--constants"))
    stored = {name: int(value, 16) for domain, name, value in rows if domain == K283.name}
    assert unmet(bounds.tau_reduction(K283, shipped, stored)) == ""
    assert "minus_delta" in unmet(bounds.tau_reduction(K283, shipped, stored | {"minus_delta_10": 1}))
    off = {"inverse_1": stored["inverse_1"] + 2}
    assert "coordinate 1" in unmet(bounds.tau_reduction(K283, shipped, stored | off))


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
    assert "bec_recode_wtnaf_vartime" in caught(changed(shipped, "bec_koblitz_double_vartime.v", -421))
    assert caught(changed(shipped, "BEC_STEP_WORDS", -1)) == {"bec_recode_wtnaf_branchfree_vartime"}


def test_the_disc_has_every_odd_element():
    square = (Element(x, y) for x in range(-20, 21) for y in range(-20, 21))
    assert {*odd_elements(root(128))} == {r for r in square if r.x % 2 and r.norm <= 128}
