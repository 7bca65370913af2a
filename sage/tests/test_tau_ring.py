"""Z[τ], digit sets and recodings: the bounds that size buffers, and judges that can say no."""

import tomllib
from itertools import product
from pathlib import Path

import pytest

from taucheck.model.structures import curve
from taucheck.model.tau import cases, contracts, digits, hooks, recoding, ring, schemes
from taucheck.spec.catalogue import find_operation

MUS = (-1, 1)
PRINTED = tomllib.loads((Path(__file__).parent / "data" / "aranha_digits.toml").read_text())["table"]


def disc(mu, bound):
    """Every element of norm below the bound."""
    side = range(-2 * int(bound**0.5), 2 * int(bound**0.5) + 1)
    return [r for r in product(side, side) if ring.norm(mu, r) < bound]


@pytest.mark.parametrize("mu", MUS)
def test_s_w_is_as_yu_and_xu_print_it(mu):
    for w, s in enumerate((2, 6, 6, 6, 38, 38, 166, 422, 934), 2):
        assert ring.s_lucas(mu, w) == ring.s_hensel(mu, w) == s * mu % 2**w


@pytest.mark.parametrize("name", ["toy5k0", "toy5k1"])
def test_rounding_finds_a_nearest_element(name):
    C, grid = curve(name), range(-1 << 15, 1 << 15, 2341)
    for l in product(grid, grid):
        assert contracts.judge_round(C, l, ring.round_off(C.mu, l), None) is None


@pytest.mark.parametrize("name", ["K-163", "K-283"])
def test_delta_has_norm_n_and_tau_acts_as_its_eigenvalue(name):
    C = curve(name)
    assert ring.norm(C.mu, ring.delta(C.mu, C.m)) == C.n
    assert ring.eigenvalue(C) * C.G == C.point(C.G[0] ** 2, C.G[1] ** 2)


@pytest.mark.parametrize("mu", MUS)
def test_no_class_has_more_than_three_short_elements(mu):
    for w in range(3, 11):
        assert {len(R) for R in digits.plane_search(mu, w).values()} <= {1, 2, 3}


@pytest.mark.parametrize("mu", MUS)
@pytest.mark.parametrize(("name", "w"), schemes.schemes())
def test_a_scheme_computes_a_digit_set(mu, name, w):
    alpha, R = digits.of_scheme(mu, name, w), digits.plane_search(mu, w)
    assert list(alpha) == list(digits.odd(w))
    assert all(alpha[u] in R[u] for u in alpha)
    if not name.startswith("yu-xu"):
        assert alpha == digits.by_rounding(mu, w)
    # The length bounds rest on this: the odd elements of least norm are digits.
    small = {r for r in disc(mu, {2: 2, 3: 4}.get(w, 7)) if r[0] % 2}
    assert small <= {digits.signed(alpha, sign * u) for u in alpha for sign in (1, -1)}


@pytest.mark.parametrize("table", PRINTED, ids=lambda t: f"w={t['w']},a={t['a']}")
def test_aranhas_tables_are_derived(table):
    mu, w = 2 * table["a"] - 1, table["w"]
    derived = [
        f"{g},{h}," + "".join("0+-"[u] for u in reversed(recoding.tnaf(mu, (g, h))))
        for g, h in digits.by_rounding(mu, w).values()
    ]
    rows = zip(digits.odd(w), table["entries"].split(), derived, strict=True)
    misprints = [(25, "-3,-6,+00+00+", "-3,-6,-00+00+")] if (w, mu) == (8, 1) else []
    assert [row for row in rows if row[1] != row[2]] == misprints


@pytest.mark.parametrize("mu", MUS)
@pytest.mark.parametrize(("name", "w"), [key for key in schemes.schemes() if key[0] in ("hmv", "yu-xu")])
def test_every_element_within_the_bound_has_at_most_m_plus_w_digits(mu, name, w):
    m, alpha = 9, digits.of_scheme(mu, name, w)
    for r in disc(mu, 2 ** (m - 1)):
        us = recoding.wtnaf(mu, r, w, alpha)
        assert len(us) <= m + w
        assert recoding.evaluate(mu, us, alpha) == r
        assert recoding.wtnaf_branchfree(mu, r, m, w, alpha) == us


@pytest.mark.parametrize("name", ["toy5k0", "toy5k1", "toy7k0", "toy7k1"])
def test_the_regular_recoding_ends_on_a_digit_for_every_scalar(name):
    C = curve(name)
    for (scheme, w), k in product(schemes.schemes(), range(C.n)):
        if w > 2:
            us = hooks.regular(C, k, w, scheme)
            value = recoding.evaluate(C.mu, us, digits.of_scheme(C.mu, scheme, w), w - 1)
            assert cases.scalar(C, value) == k


def test_one_word_too_few_is_noticed(monkeypatch):
    C, enough = curve("K-283"), recoding.precision
    monkeypatch.setattr(recoding, "precision", lambda bits: enough(bits - 12))
    assert any(
        hooks.wtnaf_branchfree(C, k, 5, "hmv") != hooks.wtnaf(C, k, 5, "hmv") for (k,) in cases.recodings(C)
    )


def test_the_judges_name_what_is_wrong():
    C, k = curve("K-163"), 0xFEDCBA9876543210FEDCBA9876543210
    (r0, r1), (d0, d1) = ring.partial_reduce(C, k), ring.delta(C.mu, C.m)
    assert "congruent" in contracts.judge_reduce(C, (k,), (r0 + 1, r1), None)
    assert "norm" in contracts.judge_reduce(C, (k,), (r0 + 2 * d0, r1 + 2 * d1), None)
    assert "nearer" in contracts.judge_round(C, (0x7000, 0x7000), (0, 0), None)

    choice = find_operation("tau.recode").choose("wtnaf:w=5")
    us = hooks.wtnaf(C, k, 5, "hmv")
    faults = {
        "congruent": [*us[:-1], -us[-1]],
        "outside": [*us[:-1], 17],
        "leading": [*us, 0],
        "apart": hooks.tnaf(C, k),
        "more than": [1] + [0] * (C.m + 4) + [1],
    }
    assert contracts.judge_recode(C, (k,), (us,), choice) is None
    for word, wrong in faults.items():
        assert word in contracts.judge_recode(C, (k,), (wrong,), choice)

    us = hooks.regular(C, k, 5, "hmv")
    for word, wrong in {"number": us[1:], "zero": [0, *us[1:]], "congruent": [-us[0], *us[1:]]}.items():
        assert word in contracts.judge_recode_regular(C, (k,), (wrong,), None)

    g, h = hooks.digits_by_rounding(C, 5)
    assert "class" in contracts.judge_digits(C, (), ([1, g[1] + 2, *g[2:]], h), None)
    assert "below" in contracts.judge_digits(C, (), ([1, g[1] + 32, *g[2:]], h), None)
    assert "least" in contracts.judge_digits(C, (), hooks.digits_of_scheme(C, 5, "yu-xu"), None)

    Q = contracts.table(C, C.G)
    assert "entry 15" in contracts.judge_table(C, (C.G,), ([*Q[:-1], -Q[-1]],), None)
    assert "8 points" in contracts.judge_table(C, (C.G,), (Q[:-1],), None)
