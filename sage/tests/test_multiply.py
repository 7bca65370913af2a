"""The multiplications for any curve agree with the definition, also where their loops meet exceptions."""

import random

import pytest

from taucheck.model import oracle, structures
from taucheck.model.coordinates.systems import System
from taucheck.model.multiply import naf
from taucheck.spec.catalogue import find_operation, operations
from taucheck.spec.registry import BUILT_IN

QUICK = ["sect163r1", "sect163r2", "sect233k1"]
CURVES = [
    pytest.param(c, id=c.name, marks=() if c.name in QUICK[1:] else pytest.mark.slow)
    for c in BUILT_IN.curves()
    if c.name in QUICK or c.name in ("sect239k1", "sect283r1")
]


def choices(curve):
    for op in operations().values():
        for choice in op.choices(curve):
            if choice.variant.sage.startswith("multiply.") and choice.variant.cases:
                yield op, choice


@pytest.mark.parametrize("curve", CURVES)
def test_each_variant_gives_the_definition_on_its_rare_cases(curve):
    for op, choice in choices(curve):
        for args in oracle.rare_cases(op, curve, choice):
            case = oracle.Case(op, curve, args)
            assert case.judge(case.answer(choice), choice) is None, (op.name, str(choice), args)


@pytest.fixture
def met(monkeypatch):
    """Collects the exceptional additions and doublings that any coordinate system is asked for."""
    events = set()
    by_affine_law, add = System._by_affine_law, System._add

    def watch_law(self, P, Q):
        R = by_affine_law(self, P, Q)
        events.add("opposite" if self.is_infinity(R) else "equal")
        return R

    def watch_add(self, formula, P, Q):
        if self.is_infinity(P) or self.is_infinity(Q):
            events.add("infinity")
        return add(self, formula, P, Q)

    monkeypatch.setattr(System, "_by_affine_law", watch_law)
    monkeypatch.setattr(System, "_add", watch_add)
    return events


ALL = {"equal", "opposite", "infinity"}


@pytest.mark.parametrize(
    ("op", "variant", "curve", "expected"),
    [
        *(("point.mul", f"wnaf:w={w}", c, ALL) for w in (2, 4, 6) for c in QUICK),
        ("point.mul", "wnaf:system=lambda", "sect163r2", ALL),
        ("point.mul", "wnaf_kim_kim", "sect163r2", ALL),
        *(("point.mul2", v, c, ALL) for v in ("interleave", "interleave_halve") for c in QUICK[1:]),
        ("point.mul", "halve_rtl:w=4", "sect163r2", {"equal", "infinity"}),
        ("point.mul", "halve_rtl:w=2", "sect163r2", {"infinity"}),
        ("point.mul", "halve_rtl:w=2", "sect193r1", {"equal", "infinity"}),
        ("point.mul", "halve_ltr", "sect163r2", {"equal", "infinity"}),
        ("point.mul", "parallel", "sect163r2", {"equal", "infinity"}),
    ],
)
def test_the_rare_cases_reach_the_exceptional_additions(met, op, variant, curve, expected):
    op, C = find_operation(op), structures.curve(curve)
    choice = op.choose(variant)
    settings = dict(choice.parameters)
    for args in oracle.hook(choice.variant.cases)(C, **settings):
        if C.in_subgroup(args[-1]):
            oracle.hook(choice.variant.sage)(C, *args, **settings)
    assert met == expected


@pytest.mark.parametrize("w", range(2, 9))
def test_the_recoding_has_the_properties_of_a_naf(w):
    choice, rng = find_operation("scalar.naf").choose(f"wnaf:w={w}"), random.Random(w)
    for k in [*range(1024), *(rng.getrandbits(700) for _ in range(20))]:
        digits = naf.wnaf(k, w)
        assert naf.judge(None, (k,), (digits,), choice) is None
        assert len(digits) <= k.bit_length() + 1
        assert w > 2 or digits == naf.naf(None, k)


@pytest.mark.parametrize(
    ("k", "digits", "reason"),
    [
        (7, (1, 0, 0, 1), "sum"),
        (3, (3,), "below 2"),
        (2, (2,), "even"),
        (3, (1, 1), "consecutive"),
        (1, (1, 0), "leading"),
    ],
)
def test_the_judge_rejects_what_is_no_naf(k, digits, reason):
    assert reason in naf.judge(None, (k,), (digits,), None)


@pytest.mark.parametrize("variant", ["halve_rtl", "halve_ltr", "parallel"])
def test_halving_refuses_a_point_outside_the_subgroup(variant):
    choice, C = find_operation("point.mul").choose(variant), structures.curve(BUILT_IN.curve("K-233"))
    with pytest.raises(structures.Refused):
        oracle.hook(choice.variant.sage)(C, 3, C.G + C.T, **dict(choice.parameters))
