"""The papers' cost tables against counts of the running code. spec/costs.md lists the cells that differ."""

import random
import re
import tomllib
from fractions import Fraction
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest

from taucheck.model.coordinates.systems import System
from taucheck.model.counting import Cost, Counter
from taucheck.model.structures import curve
from taucheck.model.tau import costs, multiply, precompute, schemes
from taucheck.model.tau.costs import Method, Prices, point_operations, precomputation

PAGE = Path(__file__).parents[2] / "spec" / "costs.md"
EXPECTED = tomllib.loads((Path(__file__).parent / "data" / "yu_xu_expected.toml").read_text())["expected"]
PRICES = {s: Prices(Fraction(i), Fraction(s)) for s, i in (("0", 10), ("0.2", 10), ("0.5", 150))}

# Printed figures. `x/y` is for a = 0 and a = 1.
OPERATIONS = {
    ("Table 2", "ld"): {"τ": "3S", "affine τ": "2S", "addition": "13M+4S", "mixed addition": "8M+5S"},
    ("Table 2", "lambda"): {"τ": "3S", "affine τ": "2S", "addition": "11M+2S", "mixed addition": "8M+2S"},
    ("Table 2", "mu4"): {
        "τ": "4S",
        "affine τ": "3S",
        "addition": "7M+2S/8M+2S",
        "mixed addition": "6M+2S/7M+2S",
    },
    ("Table 6", "mu4"): {"P ± Q": "10M+3S/11M+3S", "μτ̄": "2M+2S"},
    ("§2.2", "mu4"): {"affine addition": "5M+2S/6M+2S"},
    ("§B", "ld"): {"affine addition": "5M+5S", "negation": "M", "P ± Q": "12M+6S", "μτ̄": "2M+2S/2M+S"},
    ("§C", "lambda"): {"affine addition": "5M+2S", "P ± Q": "12M+5S", "μτ̄": "5M+3S"},
}
# (place, coordinates, scheme, first width): the costs from that width on.
SCHEMES = {
    ("Table 1", "mu4", "solinas", 4): "15M+15S/18M+15S 38M+38S/45M+38S",
    ("Table 1", "mu4", "hmv", 4): "15M+15S/18M+15S 40M+35S/47M+35S 89M+67S/104M+67S",
    ("Table 1", "mu4", "trost-xu", 4): "15M+12S/18M+12S 39M+20S/46M+20S 87M+36S/102M+36S",
    ("Table 1", "mu4", "yu-xu", 4): "6M+6S 18M+17S/19M+17S 44M+32S/47M+32S",
    ("§2.3", "mu4", "hmv", 6): "89M+75S/104M+75S",
    ("Table 7", "mu4", "yu-xu", 4): "6M+6S 18M+17S/19M+17S 44M+32S/47M+32S",
    ("Table 14", "mu4", "yu-xu", 7): "88M+62S/93M+62S",
    ("Table 15", "mu4", "yu-xu", 8): "186M+123S/198M+123S",
    ("Abstract", "mu4", "yu-xu", 4): "6M+6S 18M+17S/19M+17S 44M+32S/46M+32S 88M+62S/90M+62S",
    ("Theorem 2", "mu4", "yu-xu", 7): "88M+62S/93M+72S 186M+123S/198M+123S",
    ("Table 16", "ld", "solinas", 4): "15M+21S 45M+52S",
    ("Table 16", "ld", "hmv", 4): "15M+21S 54M+49S 125M+105S",
    ("Table 16", "ld", "trost-xu", 4): "15M+19S 48M+39S 120M+79S",
    ("Table 16", "ld", "yu-xu", 4): "5M+6S/5M+3S 19M+19S/19M+13S 51M+40S/51M+29S",
    ("§B.2", "ld", "yu-xu", 7): "99M+76S/99M+53S 214M+158S/214M+113S",
    ("Table 18", "lambda", "solinas", 4): "15M+12S 44M+31S",
    ("Table 18", "lambda", "hmv", 4): "15M+12S 50M+29S 117M+63S",
    ("Table 18", "lambda", "trost-xu", 4): "12M+8S 44M+18S 108M+36S",
    ("Table 18", "lambda", "yu-xu", 4): "7M+5S 26M+16S 66M+36S",
    ("§C.2", "lambda", "yu-xu", 7): "135M+72S 282M+148S",
}
SAVED_BY_PM = {
    "solinas": {4: "2M+S", 5: "4M+2S"},
    "hmv": {4: "2M+S", 5: "4M+2S", 6: "10M+5S"},
    "trost-xu": {6: "4M+2S"},
}


def for_both_a(text):
    return [Cost.parse(part) for part in (text.split("/") * 2)[:2]]


def spelled(pair):
    return str(pair[0]) if pair[0] == pair[1] else f"{pair[0]} / {pair[1]}"


def counted_scheme(coordinates, a, scheme, w):
    """As the paper counts: P ± Q in its own scheme alone, which in λ has its own rows for w = 6 and 8."""
    own = scheme == "yu-xu"
    name = "yu-xu-lambda" if own and coordinates == "lambda" and w in (6, 8) else scheme
    return precomputation(coordinates, a, name, w, pm=own)


def printed_scheme(coordinates, a, scheme, w):
    """The first figure that a table prints for it."""
    for (_, system, name, first), row in SCHEMES.items():
        if (system, name) == (coordinates, scheme) and 0 <= w - first < len(row.split()):
            return for_both_a(row.split()[w - first])[a]
    return None


def yu_xu_counts():
    for (place, coordinates), row in OPERATIONS.items():
        for name, text in row.items():
            counted = [point_operations(coordinates, a)[name] for a in (0, 1)]
            yield f"{place}, {coordinates}, {name}", spelled(for_both_a(text)), spelled(counted)
    for (place, coordinates, scheme, first), row in SCHEMES.items():
        for w, text in enumerate(row.split(), first):
            counted = [counted_scheme(coordinates, a, scheme, w) for a in (0, 1)]
            yield f"{place}, {scheme}, w = {w}", spelled(for_both_a(text)), spelled(counted)
    for scheme, row in SAVED_BY_PM.items():
        for w, text in row.items():
            saved = precomputation("mu4", 0, scheme, w, pm=False) - precomputation("mu4", 0, scheme, w)
            yield f"§3, saving, {scheme}, w = {w}", str(Cost.parse(text)), str(saved)
    for w in range(4, 9):
        n = 2 ** (w - 2) - 1
        for coordinates, M, S in (("mu4", 6 * n - 3, 0), ("ld", 5 * n - 3, n), ("lambda", 5 * n - 3, 0)):
            counted = costs.normalisation(coordinates, 0, w)
            yield f"normalisation, {coordinates}, w = {w}", str(Cost(I=1, M=M, S=S)), str(counted)


def best(m, a, table, scheme, prices):
    """The least expected cost, written as the paper writes it."""
    coordinates, regular = table["coordinates"], table["regular"]
    if scheme == "none":
        return decimal(costs.expected(m, a, Method(coordinates, 2, regular, False), Cost(), prices))
    options = []
    for w in range(4, 9):
        if pre := printed_scheme(coordinates, a, scheme, w):
            for affine in (False, True):
                cost = costs.expected(m, a, Method(coordinates, w, regular, affine), pre, prices)
                options.append((cost, w, affine))
    cost, w, affine = min(options)
    return f"{decimal(cost)}({w}{',M' * affine})"


def decimal(x):
    """To one place, with halves rounded up."""
    return f"{int(10 * x + Fraction(1, 2)) / 10:.1f}".removesuffix(".0")


def yu_xu_expected():
    for table in EXPECTED:
        for scheme in ("none", "trost-xu", "yu-xu"):
            for (s, prices), row in zip(PRICES.items(), table[scheme], strict=True):
                for name, text in zip(table["curves"].split(), row.split(), strict=True):
                    derived = best(int(name[-3:]), int(name[1] == "1"), table, scheme, prices)
                    place = f"Table {table['table']}, {scheme}, S = {s}, {name}"
                    yield place, text.replace(".0(", "("), derived


def aranha_estimate():
    """Section 4.1: the table, m applications of τ, ⌊m/6⌋ additions, and the conversion."""
    cost = point_operations("ld", 0)
    loop = 283 * cost["τ"] + 47 * cost["mixed addition"]
    return precomputation("ld", 0, "hmv", 5, "direct") + loop + cost["normalisation"]


def aranha_counts():
    yield "§3.4, projective", "1I+84M+50S", str(precomputation("ld", 0, "hmv", 5, "affine", pm=False))
    yield "§3.4, affine", "2I+29M+7S", str(precomputation("ld", 0, "hmv", 5, "direct"))
    yield "§4.1, estimate", "3I+407M+1092S", str(aranha_estimate())


@cache
def cells():
    return [*yu_xu_counts(), *yu_xu_expected(), *aranha_counts()]


def listed():
    return re.findall(
        r"^\| `(.+?)` \| (.+?) \| (.+?) \| (Slip|Counting)\. .* \|$", PAGE.read_text(), re.MULTILINE
    )


def test_the_page_lists_exactly_the_cells_that_differ():
    assert sorted(row[:3] for row in listed()) == sorted(cell for cell in cells() if cell[1] != cell[2])


def recounted():
    """The cells that differ in their counting, counted again in the way that the page says the paper does."""
    yield "§B, ld, affine addition", point_operations("ld", 0)["affine addition"] + Cost(S=2)
    for scheme, widths in (("solinas", (4, 5)), ("hmv", (4, 5, 6)), ("trost-xu", (4, 5, 6))):
        for w in widths:
            affine = sum(row.A.u == row.B.u == 1 for row in schemes.scheme(scheme, w))
            cheaper = min((counted_scheme("ld", a, scheme, w) for a in (0, 1)), key=lambda cost: cost.M)
            yield f"Table 16, {scheme}, w = {w}", cheaper + Cost(S=2 * affine)
    for w in (7, 8):
        pairs = (pair for pair in pairwise(schemes.scheme("yu-xu", w)) if precompute.is_pair(*pair))
        negations = Cost(M=sum(first.A != second.A for first, second in pairs))
        yield (
            f"§B.2, yu-xu, w = {w}",
            spelled([counted_scheme("ld", a, "yu-xu", w) - negations for a in (0, 1)]),
        )
    rows = schemes.scheme("trost-xu", 6)
    projective = sum(precompute.is_pair(*pair) and pair[0].B.u != 1 for pair in pairwise(rows))
    unit = point_operations("mu4", 0)
    yield "§3, saving, trost-xu, w = 6", projective * (2 * unit["mixed addition"] - unit["P ± Q"])

    unit, (table,) = point_operations("lambda", 0), (table for table in EXPECTED if table["table"] == 19)
    saving = PRICES["0.5"].of(unit["addition"] - unit["mixed addition"])
    for scheme in ("trost-xu", "yu-xu"):
        for name, text in zip(table["curves"].split(), table[scheme][2].split(), strict=True):
            m, w = int(name[-3:]), int(text.partition("(")[2][0])
            pre = printed_scheme("lambda", 0, scheme, w)
            cost = costs.expected(m, 0, Method("lambda", w, True, False), pre, PRICES["0.5"])
            cost -= Fraction(m, w - 1) / 2 ** (w - 2) * saving
            yield f"Table 19, {scheme}, S = 0.5, {name}", f"{decimal(cost)}({w})"

    unit = point_operations("ld", 0)
    yield "§3.4, projective", precomputation("ld", 0, "hmv", 5, "affine", pm=False) - 2 * unit["negation"]
    yield "§3.4, affine", precomputation("ld", 0, "hmv", 5, "direct") - 6 * unit["affine τ"]
    yield "§4.1, estimate", aranha_estimate() - 6 * unit["affine τ"]


def test_each_difference_in_counting_gives_the_printed_figure():
    again = {place: str(cost) for place, cost in recounted()}
    printed = {place: text for place, text, _, kind in listed() if kind == "Counting"}
    assert {place: again.get(place) for place in printed} == printed


def test_each_slip_contradicts_the_paper_itself():
    """Another place prints our figure, or the paper's own formulas and unit costs give it."""
    own = {(place.partition(", ")[2], printed) for place, printed, _ in yu_xu_counts()}
    own.add(("yu-xu, w = 7", str(by_unit_costs(7))))
    derived = {place for place, _, _ in yu_xu_expected()}
    for place, _, counted, kind in listed():
        assert kind == "Counting" or place in derived or (place.partition(", ")[2], counted) in own, place


def by_unit_costs(w):
    """Yu and Xu's λ scheme at the prices of their appendix C, with none of our formulas."""
    rows = schemes.scheme("yu-xu-lambda" if w in (6, 8) else "yu-xu", w)
    images = [row for row in rows if row.B is None]
    starts = sum(row.A.u not in {1, *(other.u for other in images)} for row in images)
    pairs = sum(precompute.is_pair(*pair) for pair in pairwise(rows))
    sums = len(rows) - len(images) - 2 * pairs
    counts = {"4M+3S": 1, "5M+3S": starts, "3M+2S": len(images) - 2 - starts, "12M+5S": pairs, "8M+2S": sums}
    tau = Cost(S=2 if w > 4 else 0)
    return sum((n * Cost.parse(price) for price, n in counts.items()), tau)


def test_the_papers_unit_costs_give_its_other_totals():
    widths = (4, 5, 6, 8)
    assert list(map(by_unit_costs, widths)) == [printed_scheme("lambda", 0, "yu-xu", w) for w in widths]


def test_the_page_says_how_many_cells_agree():
    agree = sum(printed == counted for _, printed, counted in cells())
    assert f"{agree} of {len(cells())} cells" in PAGE.read_text()


def mean_cost(coordinates, run):
    C, counter, rng, runs = curve("K-283"), Counter(), random.Random(1), 20
    for _ in range(runs):
        k = rng.randrange(C.n)
        assert run(System(coordinates, C, counter), k, C.G) == k * C.G
    total = counter.take()
    return total.I / runs, total.M / runs, total.S / runs


def test_aranhas_estimate_is_what_a_multiplication_costs():
    estimate = aranha_estimate()
    mean = mean_cost("ld", lambda S, k, P: multiply.wtnaf_in(S, k, P, 5, 1, "hmv", "direct"))
    assert mean == pytest.approx((estimate.I, estimate.M, estimate.S), rel=0.03)


@pytest.mark.parametrize("regular", [False, True])
@pytest.mark.parametrize("coordinates", ["mu4", "ld"])
def test_yu_and_xus_model_is_what_a_multiplication_costs(coordinates, regular):
    def run(S, k, P):
        if regular:
            return multiply.regular_in(S, k, P, 6, "yu-xu", "affine")
        return multiply.wtnaf_in(S, k, P, 6, 1, "yu-xu", "affine")

    I, M, S = mean_cost(coordinates, run)
    method, pre = Method(coordinates, 6, regular, True), precomputation(coordinates, 0, "yu-xu", 6)
    model = costs.expected(283, 0, method, pre, PRICES["0.2"])
    measured = 10 * (I - 1) + M + 0.2 * S  # the model leaves the result projective
    assert measured == pytest.approx(float(model), rel=0.03)
