"""The cost of each formula, counted by running it, against the papers and against spec/coordinates.md."""

import re
import tomllib
from pathlib import Path

import pytest

from taucheck.model.coordinates.formulas import ladder, lambda_projective
from taucheck.model.coordinates.systems import System, invert_all
from taucheck.model.counting import Cost, Counter
from taucheck.model.structures import curve
from taucheck.spec.parameters import DATA

A0, A1, RANDOM_B, RANDOM_AB = "sect233k1", "sect163k1", "sect163r2", "sect163r1"
PAGE = Path(__file__).parents[2] / "spec" / "coordinates.md"


def cost(system, operation, which):
    S = System(system, C := curve(which), counter := Counter())
    p, q = S.from_point(C.G), S.from_point(5 * C.G)
    P, Q = S.double(p), S.double(q)
    steps = {
        "add": lambda: S.add(P, Q),
        "add_mixed": lambda: S.add_mixed(P, q),
        "add_affine": lambda: S.add_affine(p, q),
        "add_sub": lambda: S.add_sub(p, Q),
        "add_sub_affine": lambda: S.add_sub_affine(p, q),
        "frobenius_affine": lambda: S.frobenius_affine(p),
        "mu_tau_bar_affine": lambda: S.mu_tau_bar(p, normalised=True),
        "neg_mu_tau_bar": lambda: S.mu_tau_bar(P, -1),
        "mu_tau_bar_twice": lambda: S.mu_tau_bar_chain(P, [1, 1]),
        "mu_tau_bar_thrice": lambda: S.mu_tau_bar_chain(P, [1, -1, 1]),
        "mu_tau_bar_twice_affine": lambda: S.mu_tau_bar_chain(p, [1, 1], normalised=True),
        "add_mu_tau": lambda: lambda_projective.add_mu_tau(C, P),
        "from_point": lambda: S.from_point(C.G),
    }
    counter.take()
    steps.get(operation, lambda: getattr(S, operation)(P))()
    return counter.take()


SYSTEMS = {"lopez_dahab": "ld", "lambda_projective": "lambda", "mu4": "mu4"}

# System, operation, and the printed costs for a = 0 and a = 1: the single formulas, then what is composed.
YU_XU = [
    (SYSTEMS[row["formula"].split(".")[0]], row["formula"].split(".")[1], row[A0], row[A1])
    for row in tomllib.loads((DATA / "costs.toml").read_text())["printed"]
    if A0 in row and A1 in row
] + [
    ("ld", "frobenius_affine", "2S", "2S"),  # Table 2 and section 2.2
    ("lambda", "frobenius_affine", "2S", "2S"),  # Table 2 and section 2.2
    ("lambda", "mu_tau_bar_twice", "5M+3S+3M+2S", "5M+3S+3M+2S"),  # appendix C
    ("lambda", "mu_tau_bar_thrice", "5M+3S+6M+4S", "5M+3S+6M+4S"),  # appendix C
]


@pytest.mark.parametrize(("system", "operation", "for_0", "for_1"), YU_XU)
def test_yu_xu(system, operation, for_0, for_1):
    assert (cost(system, operation, A0), cost(system, operation, A1)) == (
        Cost.parse(for_0),
        Cost.parse(for_1),
    )


def test_the_two_costs_of_yu_xu_that_do_not_reproduce():
    assert Cost.parse("5M+5S") - cost("ld", "add_affine", A0) == Cost(S=2)
    assert Cost.parse("9M+2S") - cost("mu4_first_law", "add", A1) == Cost(M=1)


def test_fong_appendix():
    assert cost("ld_fong", "double", RANDOM_B).M == 4
    assert cost("ld_fong", "add_mixed", RANDOM_B).M == 8


@pytest.mark.parametrize("n", [1, 2, 7])
@pytest.mark.parametrize(("system", "M", "S"), [("ld", 5, 1), ("lambda", 5, 0), ("mu4", 6, 0)])
def test_batch_normalisation(system, M, S, n):
    system = System(system, C := curve(A0), counter := Counter())
    points = [system.double(system.from_point(k * C.G)) for k in range(1, n + 1)]
    counter.take()
    system.normalise_all(points)
    assert counter.take() == Cost(I=1, M=M * n - 3, S=S * n)
    invert_all([P[2] for P in points])
    assert counter.take() == Cost(I=1, M=3 * (n - 1))


def ladder_cost(name, which):
    C, counter = curve(which), Counter()
    P = tuple(map(counter, C.G))
    P1, P2 = ((counter(Q[0]), counter(Q[2])) for Q in (2 * C.G, 3 * C.G))
    getattr(ladder, name)(C, *([P2] if name == "double" else [P1, P2, P]))
    return counter.take()


def test_the_costs_on_the_page_are_the_counted_ones():
    """A row under the heading of a system is `operation` | ... | one cost for each of four curves."""
    rows = 0
    for system, text in re.findall(r"^## .*\(`(\w+)`\)\n((?:(?!## ).*\n)*)", PAGE.read_text(), re.MULTILINE):
        for other, operation, rest in re.findall(r"^\| `(?:(\w+): )?(\w+)` \|(.*)\|$", text, re.MULTILINE):
            for which, cell in zip((A0, A1, RANDOM_B, RANDOM_AB), rest.split("|")[-4:], strict=True):
                if cell.strip():
                    found = (
                        ladder_cost(operation, which)
                        if system == "xz"
                        else cost(other or system, operation, which)
                    )
                    assert found == Cost.parse(cell), (system, operation, which)
            rows += 1
    assert rows == PAGE.read_text().count("\n| `")


def test_the_counter():
    F, counter = curve(A0).field, Counter()
    x = counter(F.z)
    assert x * 0 + F.one * x + x**0 + x**1 == 1
    assert counter.take() == Cost()
    assert (x * x / x**4).sqrt() * F.z == 1
    assert str(counter.take()) == "1I+3M+2S+1R"
    with pytest.raises(ValueError, match="exponents"):
        x**3
    with pytest.raises(ValueError, match="not a count"):
        Cost.parse("3Q")
