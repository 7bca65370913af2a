"""Each erratum of `spec/errata/*-fields.md`: the printed form fails, and the corrected one holds."""

import inspect
import random

import pytest

from taucheck.model import structures
from taucheck.model.fields import comb, karatsuba, quadratic, reduction
from taucheck.model.fields.words import WORD, clmul, join, split


def as_printed(function, corrected, printed):
    """The model's function with one step put back as the paper has it."""
    source = inspect.getsource(function)
    assert source.count(corrected) == 1
    scope = dict(function.__globals__)
    exec(source.replace(corrected, printed), scope)
    return scope[function.__name__]


def product(algorithm, N, *operands, first=()):
    return join(algorithm(*first, *(split(x, N) for x in operands)))


STEP_19 = "[c5[1], c7[0]], [c3[1], c5[0]], [c1[1], c3[0]], [0, c1[0]]"
STEP_19_IN_BITS = "(split(join(c1 + c3 + c5 + c7) << 8, 8)[i : i + 2] for i in (6, 4, 2, 0))"


@pytest.mark.parametrize(
    ("corrected", "printed", "a", "b", "wrong"),
    [
        pytest.param("c0, c6)", "c0, c10)", 1 << 64, 0, 1 << 192, id="step 15"),
        pytest.param("[c7[1], 0]", "[0, c7[0]]", 1 << 256, 1 << 192, 1 << 576 | 1 << 448, id="step 18"),
        pytest.param(STEP_19, STEP_19_IN_BITS, 1 << 64, 1, 1 << 8, id="step 19"),
    ],
)
def test_aranha_algorithm_1(corrected, printed, a, b, wrong):
    assert product(as_printed(karatsuba.five_words, corrected, printed), 5, a, b) == wrong != clmul(a, b)
    assert product(karatsuba.five_words, 5, a, b) == clmul(a, b)


def test_aranha_algorithm_2_is_exact_up_to_degree_575_only():
    """It is linear, so the powers of z decide."""
    F = structures.field("gf283")
    assert [i for i in range(577) if reduction.factored_283(1 << i) != F.integer(F.z**i)] == [576]


def test_negre_robert_algorithm_3_must_return_after_its_loop():
    accumulate = as_printed(comb.accumulate, "\n    return R", "\n        return R")
    one, zero = split(1, 4), split(0, 4)
    assert join(accumulate(233, [(comb.table(233, one), one), (comb.table(233, zero), zero)])) == 0
    assert product(comb.comb_mul_abcd, 4, 1, 1, 0, 0, first=[233]) == 1


def algorithm_6(m, A, B, *, printed=""):
    """The listing, loop by loop, on an R that starts at zero."""
    N, n, T = len(A), -(-m // 4), comb.table(m, A)
    R = [0] * (2 * N)
    for k in range(15, 0, -1):
        for j in range(N - 1 if k >= n - 16 * (N - 1) or printed == "j < N - 1" else N):
            for i in range(N):
                R[i + j] ^= T[B[j] >> 4 * k & 0xF][i]
        R = split(join(R) << 4, 2 * N)
    for j in range(N):
        for i in range(N - 1 if printed == "i < N - 1" else N):
            R[i + j] = ((R[i + j] << 4) % WORD if printed == "shift" else R[i + j]) ^ T[B[j] & 0xF][i]
    return R


@pytest.mark.parametrize(
    ("printed", "a", "b", "wrong"),
    [("j < N - 1", 1, 1 << 196, 0), ("i < N - 1", 1 << 192, 1, 0), ("shift", 1, 1 << 4, 1 << 8)],
)
def test_negre_robert_algorithm_6(printed, a, b, wrong):
    assert join(algorithm_6(233, split(a, 4), split(b, 4), printed=printed)) == wrong != clmul(a, b)
    rng = random.Random(6)
    for x, y in [(a, b), (rng.getrandbits(233), rng.getrandbits(233))]:
        assert product(algorithm_6, 4, x, y, first=[233]) == clmul(x, y)


def test_the_trace_mask_is_wrong_on_a_loose_element():
    F = structures.field("gf233")
    loose = reduction.reduce_loose(F, 1 << 233)
    assert loose & quadratic.trace_mask(F) == 0
    assert F.trace(F.z**233) == 1 == quadratic.trace(F, reduction.reduce_shift(F, loose))
