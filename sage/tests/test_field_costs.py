"""The word-operation counts of `spec/field-algorithms.md`, counted in the running algorithms."""

from collections import Counter

import pytest

from taucheck.model.fields import comb, karatsuba
from taucheck.model.fields.words import counted
from taucheck.spec.registry import BUILT_IN

# The comb's counts assume that u·A fits the words of A, which fails for m = 127 alone.
COMB_DEGREES = [f.m for f in BUILT_IN.fields() if f.m != 127]


def count(algorithm, operands, N, *first):
    tally = Counter()
    algorithm(*first, *(counted([1] * N, tally) for _ in range(operands)))
    return dict(tally)


def sizes(m):
    return -(-m // 64), -(-m // 4)


@pytest.mark.parametrize("m", COMB_DEGREES)
def test_comb_has_the_counts_of_tables_2_and_3(m):
    N, n = sizes(m)
    assert count(comb.table, 1, N, m) == {"WXOR": 14 * N - 7, "WShift": 14 * N - 7}
    assert count(comb.comb_mul, 2, N, m) == {"WXOR": n * N + 44 * N - 7, "WShift": n + 73 * N - 7, "WAND": n}
    assert count(comb.comb_mul_abac, 3, N, m) == {
        "WXOR": 2 * n * N + 74 * N - 7,
        "WShift": 2 * n + 132 * N - 7,
        "WAND": 2 * n,
    }
    assert count(comb.comb_mul_abcd, 4, N, m) == {
        "WXOR": 2 * n * N + 58 * N - 14,
        "WShift": 2 * n + 86 * N - 14,
        "WAND": 2 * n,
    }


@pytest.mark.parametrize(
    ("m", "totals"),
    [(127, [408, 746, 636]), (233, [808, 1518, 1256]), (409, [1732, 3282, 2834])],
)
def test_comb_totals(m, totals):
    """Table 4 prints 1511 for 1518, and has no m = 127."""
    forms = [(comb.comb_mul, 2), (comb.comb_mul_abac, 3), (comb.comb_mul_abcd, 4)]
    assert [sum(count(form, operands, sizes(m)[0], m).values()) for form, operands in forms] == totals


@pytest.mark.parametrize("s", [1, 2, 3, 4])
def test_karatsuba_counts(s):
    N, leaves = 2**s, 3**s
    # Printed: 8·3^s − 8N.
    assert count(karatsuba.karat_rec, 2, N) == {"WXOR": 7 * leaves - 7 * N, "Mult64": leaves}
    assert count(karatsuba.karat_rec_abac, 3, N) == {"WXOR": 13 * leaves - 13 * N, "Mult64": 2 * leaves}
    # Printed: 10·3^s − 9N, which takes the two-word sum at a leaf for one operation.
    assert count(karatsuba.karat_rec_abcd, 4, N) == {"WXOR": 11 * leaves - 9 * N, "Mult64": 2 * leaves}


def test_five_words_take_13_products_and_32_register_additions():
    assert count(karatsuba.five_words, 2, 5) == {"Mult64": 13, "WXOR": 2 * 32}
