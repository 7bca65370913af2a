"""The τ-adic algorithms against the definitions, and that their rare cases reach what they are meant to."""

import pytest

from taucheck.model import oracle
from taucheck.model.coordinates.systems import System
from taucheck.model.structures import Refused, curve
from taucheck.model.tau import cases, multiply
from taucheck.spec.catalogue import operations
from taucheck.spec.registry import BUILT_IN

VARIANTS = [v for op in operations().values() for v in op.variants.values() if v.sage.startswith("tau.")]
EVENTS = {"P = Q", "P = −Q", "on from infinity"}


@pytest.mark.parametrize("name", ["toy5k0", "toy7k1", "K-163"])
@pytest.mark.parametrize("variant", VARIANTS, ids=lambda v: f"{v.op}/{v.name}")
def test_a_variant_meets_its_contract_on_the_rare_cases(name, variant):
    op, domain = operations()[variant.op], BUILT_IN.curve(name)
    for choice in variant.pairwise():
        arguments = (
            [*oracle.rare_cases(op, domain), *oracle.rare_cases(op, domain, choice)] if op.args else [()]
        )
        assert arguments
        for args in arguments:
            case = oracle.Case(op, domain, args)
            assert case.judge(case.answer(choice), choice) is None, (str(choice), args)


@pytest.fixture
def events(monkeypatch):
    """What the additions of `horner` meet."""
    seen, horner = set(), multiply.horner

    class Spy(System):
        cancelled = False

        def _add(self, formula, P, Q):
            A, B = self.to_point(P), self.to_point(Q)
            if A and A in (B, -B):
                seen.add("P = Q" if A == B else "P = −Q")
                self.cancelled |= A == -B
            elif self.cancelled and B and not A:
                seen.add("on from infinity")
            return super()._add(formula, P, Q)

    monkeypatch.setattr(multiply, "horner", lambda S, lanes: horner(Spy(S.name, S.C), lanes))
    return seen


@pytest.mark.parametrize("name", ["K-163", "K-233"])
@pytest.mark.parametrize("s", [1, 2, 3, 4])
def test_the_digit_strings_reach_every_exception(events, name, s):
    for us, P in cases.expansions(curve(name)):
        multiply.evaluate(curve(name), us, P, s, "ld", "projective")
    assert events == EVENTS


@pytest.mark.parametrize("s", [1, 2, 4])
def test_the_related_points_reach_every_exception(events, s):
    C = curve("K-233")
    for k, l, Q in cases.double(C):
        multiply.double(C, k, l, Q, 8, 5, s)
    assert events == EVENTS


@pytest.mark.parametrize("w", [4, 5, 6, 7, 8])
def test_the_regular_method_is_driven_into_its_last_addition(events, w):
    C = curve("K-163")
    for k, P in cases.regular(C, w, "yu-xu"):
        multiply.regular(C, k, P, w, "yu-xu", "ld", "affine")
    assert events == {"P = Q", "P = −Q"}


def test_on_a_toy_curve_a_scalar_does_reach_an_exception(events):
    C = curve("toy7k0")
    assert multiply.wtnaf(C, 12, C.G, 4, 1, "hmv", "ld", "affine") == 12 * C.G
    assert events == {"P = Q"}


def test_a_point_outside_the_subgroup_is_refused():
    C = curve("K-163")
    with pytest.raises(Refused, match="subgroup"):
        multiply.wtnaf(C, 5, C.G + C.T, 5, 1, "hmv", "ld", "affine")
