"""Table 5 of Fong et al. (2003), counted by running the loops on B-163, against spec/multiplication.md."""

import random
from collections import Counter as Tally
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import pytest

from taucheck.model import structures
from taucheck.model.coordinates.systems import System
from taucheck.model.counting import Counter
from taucheck.model.multiply import loops, naf
from taucheck.model.multiply.halving import Halving

C = structures.curve("B-163")
T = 163
PAGE = (Path(__file__).parents[2] / "spec/multiplication.md").read_text(encoding="utf-8")


class Row(NamedTuple):
    method: str
    w: int
    additions: int
    """In the main loop, as the paper has it."""
    printed: dict[str, str]

    @property
    def loads(self):
        """Additions to an accumulator that is still at infinity, which cost nothing."""
        return 2 ** (self.w - 2) if self.method == "4.14" else 1

    @property
    def name(self):
        return f"{self.method}, w = {self.w}"


ROWS = [
    Row("4.12", 2, 54, {"affine": "217M+217V = 2173", "ld_fong": "1089M+1I = 1097"}),
    Row("4.14", 2, 54, {"affine": "435M+54V = 924", "ld_fong": "817M+1I = 825"}),
    Row("4.12", 5, 27, {"affine": "198M+198V = 1982", "ld_fong": "879M+8V+1I = 959"}),
    Row("4.14", 4, 30, {"ld_fong": "671M+2I = 687"}),
    Row("4.15", 5, 27, {"affine": "388M+35V = 705"}),
]


def multiply(row, S, table, digits):
    P = S.from_point(C.G)
    if row.method == "4.14":
        return loops.halve_and_add_rtl(S, digits, P, row.w)
    return (loops.double_and_add if row.method == "4.12" else loops.halve_and_add_ltr)(S, (digits, table))


def nominal_digits(row):
    """Digits 0 … 163 that take exactly the paper's number of additions, and that use every digit value."""
    weight, values = row.additions + row.loads, range(1, 2 ** (row.w - 1), 2)
    digits = [0] * (T + 1)
    for j in range(weight):
        digits[j * T // (weight - 1)] = values[j % len(values)] * (-1) ** (j % 3)
    return digits


def field_cost(row, system):
    """In the paper's units: a halving is 2M, and squarings are free. Tables are made in affine form."""
    counter, digits = Counter(), nominal_digits(row)
    A, S = System("affine", C, counter), System(system, C, counter)
    table = loops.odd_multiples(A, A.from_point(C.G), row.w) if row.method != "4.14" else None
    R = multiply(row, S, table, digits)
    loop = counter.take()
    k = sum(digit << i for i, digit in enumerate(digits)) * pow(2, 0 if row.method == "4.12" else -T, C.n)
    assert S.to_point(R) == k * C.G
    last = counter.take()
    assert loop.H == loop.R == (0 if row.method == "4.12" else T)
    M, V, I = loop.M + loop.H - loop.I + last.M, loop.I, last.I
    terms = "+".join(f"{count}{unit}" for count, unit in ((M, "M"), (V, "V"), (I, "I")) if count)
    return f"{terms} = {M + 9 * V + 8 * I}"


@pytest.mark.parametrize(("row", "system"), [(row, system) for row in ROWS for system in row.printed])
def test_the_field_operations_are_those_on_the_page(row, system):
    coordinates = "affine" if system == "affine" else "projective"
    assert f"| {row.name} | {coordinates} | {row.printed[system]} | {field_cost(row, system)} |" in PAGE


def recode(row, k):
    return naf.wnaf(k, row.w) if row.method == "4.12" else naf.halving_digits(k, C.n, T, row.w)


def point_operations(row, digits):
    """The main loop's doublings or halvings, and additions, that have no operand at infinity."""
    places = [i for i, digit in enumerate(digits) if digit]
    steps = {"4.12": places[-1], "4.14": T, "4.15": T - places[0]}[row.method]
    return steps, len(places) - (len({abs(d) for d in digits if d}) if row.method == "4.14" else 1)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_the_point_operations_are_those_on_the_page(row, monkeypatch):
    rng = random.Random(0)
    recodings = [recode(row, rng.randrange(1, C.n)) for _ in range(10_000)]
    steps, additions = map(mean, zip(*(point_operations(row, digits) for digits in recodings), strict=True))
    unit = "D" if row.method == "4.12" else "H"
    assert f"| {row.name} | 163{unit}+{row.additions}A | {steps:.1f}{unit}+{additions:.1f}A |" in PAGE

    # The loops do just what `point_operations` reads off the digits.
    S, tally = System("affine", C), Tally()
    table = loops.odd_multiples(S, S.from_point(C.G), row.w)

    def watch(owner, name, label):
        method = getattr(owner, name)

        def watched(self, *points):
            tally[label] += S.infinity not in points
            return method(self, *points)

        monkeypatch.setattr(owner, name, watched)

    watch(*((System, "double") if unit == "D" else (Halving, "halve")), "steps")
    watch(System, "add_mixed", "additions")
    for digits in recodings[:10]:
        tally.clear()
        multiply(row, S, table, digits)
        assert (tally["steps"], tally["additions"]) == point_operations(row, digits)
