"""Each erratum of spec/errata/*-multiplication.md: the printed form fails, and the corrected one holds."""

import random

import pytest

from taucheck.model import structures
from taucheck.model.coordinates.systems import System
from taucheck.model.multiply import halving, halving_step, naf, variable_base
from taucheck.model.multiply.linear import LinearMaps
from taucheck.model.runtime import EllipticCurve
from taucheck.spec.parameters import Field


def scalars(n, count=300):
    rng = random.Random(0)
    return [rng.randrange(1, n) for _ in range(count)]


def right_to_left(n, digits, first=0):
    """The multiple of P that the halving loop gives, if it starts at P/2^first and at the last digit."""
    return sum(digit * pow(2, -i, n) for i, digit in enumerate(reversed(digits), first)) % n


def test_negre_robert_algorithm_8_must_start_at_digit_m():
    C = structures.curve("B-233")
    wrong = 0
    for k in scalars(C.n):
        digits = naf.wnaf((k << C.m) % (C.h * C.n), 4)
        printed = right_to_left(C.n, digits)
        assert printed == (k << (C.m - len(digits) + 1)) % C.n
        assert right_to_left(C.n, naf.halving_digits(k, C.n, C.m, 4)) == k
        wrong += printed != k
    assert wrong == 241


def test_negre_robert_algorithm_9_must_start_at_half_of_p():
    C = structures.curve("B-233")
    t = variable_base.halved_positions(C, 50)
    for k in scalars(C.n):
        digits = naf.halving_digits(k, C.n, t, 4)
        doubled = sum(digit << i for i, digit in enumerate(digits[t:]))
        halved = right_to_left(C.n, digits[:t], first=1)
        assert (doubled + halved) % C.n == k
        assert (doubled + right_to_left(C.n, digits[:t])) % C.n != k


def test_negre_robert_algorithm_9_must_add_the_accumulators_once():
    C = structures.curve("B-233")
    for k in scalars(C.n, 3):
        t = variable_base.halved_positions(C, 50)
        halved = right_to_left(C.n, naf.halving_digits(k, C.n, t, 4)[:t], first=1)
        once = variable_base.parallel(C, k, C.G, 4, "ld", 50)
        assert once == k * C.G != once + halved * C.G


def test_negre_robert_recoding_needs_one_more_digit():
    C = structures.curve("B-283")
    l, wrong = C.n.bit_length(), 0
    for k in scalars(C.n):
        printed = naf.halving_digits(k, C.n, l - 1, 4)[:l]
        wrong += right_to_left(C.n, printed) != k
        corrected = naf.halving_digits(k, C.n, l, 4)
        assert len(corrected) == l + 1
        assert right_to_left(C.n, corrected) == k
    assert wrong == 61


@pytest.mark.parametrize(("name", "wrong"), [("toy7k1", 0), ("toy7r2", 0), ("toy7k0", 14), ("toy7r3", 15)])
def test_fong_algorithm_4_3_needs_a_second_test_for_cofactor_4(name, wrong):
    C = structures.curve(name)
    S, F = System("lambda_affine", C), LinearMaps(C.field)
    missed = 0
    for k in range(1, C.n):
        P = k * C.G
        Q = 2 * P
        printed = S.to_point((*halving_step.from_affine(F, C.a, Q[0], Q[1]), C.field.one))
        assert printed in (P, P + C.T)
        assert halving.halve(C, Q) == P
        missed += printed != P
    assert missed == wrong


def test_the_trace_of_x_does_not_decide_membership_for_cofactor_4():
    C = structures.curve("K-233")
    P = C.G + C.T
    assert C.field.trace(P[0]) == C.field.trace(C.a)
    assert not C.in_subgroup(P)
    assert not halving.member_by_traces(C, P)


@pytest.mark.parametrize("exponents", [(5, 2, 0), (7, 1, 0)])
def test_two_traces_give_the_even_part_of_the_cofactor(exponents):
    """For every b. Any a gives a curve isomorphic to that with a = Tr(a)."""
    F = structures.field(Field("small", exponents))
    for a in (0, 1):
        for b in map(F.element, range(1, 2**F.m)):
            twos = EllipticCurve(F.K, [1, a, 0, 0, b]).cardinality().valuation(2)
            assert (twos == 1, twos == 2) == (a == 1, a == 0 and F.trace(b) == 1)
