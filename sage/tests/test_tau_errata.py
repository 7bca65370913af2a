"""spec/errata/*-tau.md: each printed form fails and each corrected form holds."""

import random

import pytest

from taucheck.model.structures import curve
from taucheck.model.tau import cases, contracts, digits, hooks, recoding, ring, schemes
from taucheck.model.tau.schemes import parse

K283 = curve("K-283")
SCALARS = [random.Random(seed).randrange(K283.n) for seed in range(50)]


def algorithm_3(C, k, s, *, printed_line=None, radix=None):
    """Aranha et al.'s listing for w = 5, on the multiples of P as integers modulo n."""
    us, q, tau = hooks.wtnaf(C, k, 5, "hmv"), C.m // s, ring.eigenvalue(C)
    us += [0] * (s * q - len(us))
    P = [
        {
            u: cases.scalar(C, alpha) * (radix or tau) ** (j * q)
            for u, alpha in digits.by_rounding(C.mu, 5).items()
        }
        for j in range(s)
    ]
    Q = 0
    for i in reversed(range(s * q, len(us))):
        Q *= tau
        if us[i]:
            Q += (1 if us[i] > 0 else -1) * P[0 if printed_line == 11 else s - 1][abs(us[i])]
    for i in reversed(range(q)):
        Q = Q * tau % C.n
        for j in range(s):
            if u := us[i + j * q]:
                Q += (1 if (us[i] if printed_line == 19 else u) > 0 else -1) * P[j][abs(u)]
    return Q % C.n


def test_aranha_algorithm_3_line_11():
    overhanging = [k for k in SCALARS if len(hooks.wtnaf(K283, k, 5, "hmv")) > 4 * 70]
    assert overhanging
    assert all(algorithm_3(K283, k, 4, printed_line=11) != k for k in overhanging)
    assert all(algorithm_3(K283, k, 4) == k for k in SCALARS)


@pytest.mark.parametrize("s", [2, 3, 4])
def test_aranha_algorithm_3_line_19(s):
    assert all(algorithm_3(K283, k, s, printed_line=19) != k == algorithm_3(K283, k, s) for k in SCALARS[:10])


def test_aranha_the_factor_of_the_second_half():
    assert all(
        algorithm_3(K283, k, 2, radix=2) != k == algorithm_3(K283, k, 2, radix=None) for k in SCALARS[:5]
    )


def value_of(mu, name, w, row):
    """What a row gives, from the scheme's correct digits. Here t is μτ."""
    return digits.of_rows(mu, (*schemes.scheme(name, w), parse(row)))[parse(row).u]


@pytest.mark.parametrize(
    ("w", "a", "printed", "gives", "corrected"),
    [
        (5, 0, "Q15 = -t2Q5 - Q5", (1, -1), "Q15 = t2Q5 - Q5"),
        (5, 1, "Q7 = t3P - P", (-3, -1), "Q7 = -t3P - P"),
        (5, 1, "Q9 = t3Q5 + P", (5, -2), "Q9 = -t3Q5 + P"),
        (8, 0, "Q15 = t2Q93 - Q93", (-7, -5), "Q15 = -t2Q93 - Q93"),
        (8, 0, "Q17 = t2Q93 + Q91", (-3, -3), "Q17 = -t2Q93 - Q91"),
    ],
)
def test_aranha_expressions_for_digits(w, a, printed, gives, corrected):
    mu, u = 2 * a - 1, parse(printed).u
    assert value_of(mu, "hmv", w, printed) == gives
    assert ring.residue(mu, gives, w) != u
    assert value_of(mu, "hmv", w, corrected) == digits.by_rounding(mu, w)[u]


def test_aranha_tnaf_of_alpha_25():
    one, alpha = {1: (1, 0)}, digits.by_rounding(1, 8)[25]
    assert recoding.evaluate(1, [1, 0, 0, 1, 0, 0, 1], one) != alpha
    assert recoding.evaluate(1, [1, 0, 0, 1, 0, 0, -1], one) == alpha == (-3, -6)


def test_aranha_tau_as_a_complex_number():
    for mu in (-1, 1):
        root = 2 * contracts.tau(mu) - mu
        assert root**2 == -7
        for real, right in ((-1, mu == -1), (mu, True)):
            tau = (real + root) / 2
            assert (tau**2 == mu * tau - 2) == right


@pytest.mark.parametrize("w", range(2, 9))
def test_both_papers_range_of_digits(w):
    """With their signs, the digits below 2^(w−1) meet each odd class once; those below 2^w meet it twice."""
    for bound, times in ((2**w, 2), (2 ** (w - 1), 1)):
        classes = [sign * u % 2**w for u in range(1, bound, 2) for sign in (1, -1)]
        assert sorted(classes) == sorted(times * list(range(1, 2**w, 2)))


@pytest.mark.parametrize("mu", [-1, 1])
def test_yu_xu_table_14_c_5(mu):
    assert (ring.residue(mu, (5, 7 * mu), 7), ring.norm(mu, (5, 7 * mu))) == (15, 158)
    assert digits.of_scheme(mu, "yu-xu", 7)[5] == (-5, 7 * mu)
    assert (-5, 7 * mu) in digits.plane_search(mu, 7)[5]


@pytest.mark.parametrize("mu", [-1, 1])
def test_yu_xu_table_15_c_21(mu):
    assert value_of(mu, "yu-xu", 8, "Q21 = TQ49") == (-11, -7 * mu)
    assert value_of(mu, "yu-xu", 8, "Q21 = TQ79") == (7, -3 * mu)
    assert ring.residue(mu, (7, -3 * mu), 8) == 21 != ring.residue(mu, (-11, -7 * mu), 8)


@pytest.mark.parametrize("mu", [-1, 1])
def test_yu_xu_c_1_must_be_1(mu):
    alpha = digits.by_rounding(mu, 5)
    assert (-5, mu) in digits.plane_search(mu, 5)[1]
    assert recoding.wtnaf(mu, (1, 0), 5, alpha) == [1]
    alpha[1], r, seen = (-5, mu), (1, 0), set()
    while r not in seen:
        seen.add(r)
        u = recoding.mods(ring.residue(mu, r, 5), 5) if r[0] % 2 else 0
        r = recoding.step(mu, r, digits.signed(alpha, u))
    assert (0, 0) not in seen


def test_aranha_algorithm_3_needs_the_subgroup():
    C = curve("K-283")
    r0, r1 = ring.partial_reduce(C, C.n)
    assert (r0, r1) == (0, 0)
    assert C.n * C.T == C.T != C.O == C.n * C.G
