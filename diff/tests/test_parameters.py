"""The `params` stage holds on the catalogue, and fails on each kind of wrong number."""

import pickle
from dataclasses import replace

import pytest

from taucheck.diff import parameters as stage
from taucheck.model import structures
from taucheck.spec import parameters
from taucheck.spec.evidence import Outcome
from taucheck.spec.parameters import Curve, Field, find_curve
from taucheck.spec.stage import Selection, Settings

K163, B163, K233 = map(find_curve, ("K-163", "B-163", "K-233"))


def failures(records):
    return {record.subject: record for record in records if record.outcome is Outcome.FAILED}


def run(settings):
    return [record for job in stage.jobs(settings) for record in pickle.loads(pickle.dumps(job)).run()]


def test_every_claim_is_derived_for_a_selected_curve():
    records = run(Settings(Selection.named(["B-163"]), targets=("sage",)))
    subjects = {"polynomial", "equation", "prime", "generator", "order", "cofactor", "transfer"}
    assert {record.subject for record in records} == subjects
    assert {record.outcome for record in records} == {Outcome.PROVED}


def test_the_toy_parameters_hold():
    assert not failures(stage.derive(*parameters.fields(toy=True), *parameters.curves(toy=True)))


@pytest.mark.parametrize(
    ("exponents", "reason"),
    [
        ((163, 7, 6, 2, 0), "factor"),
        ((163, 7, 6, 3, 1), "factor z"),
        ((163, 6, 7, 3, 0), "decreasing"),
        ((4, 1, 0), "even"),
    ],
)
def test_a_wrong_polynomial_is_caught(exponents, reason):
    field = Field("gf163", exponents)
    assert reason in failures(stage.derive(field))["polynomial"].detail
    assert reason in failures(stage.derive(replace(K163, field=field)))["equation"].detail


def moved_by_the_point_of_order_two(curve):
    C = structures.curve(curve)
    x, y = map(C.field.integer, (C.G + C.T).xy())
    return replace(curve, gx=x, gy=y)


@pytest.mark.parametrize(
    ("curve", "expected"),
    [
        (replace(B163, b=0), {"equation"}),
        (replace(B163, gx=B163.gx ^ B163.field.modulus), {"equation"}),
        (replace(B163, gy=B163.gy ^ 1), {"generator"}),
        (moved_by_the_point_of_order_two(B163), {"generator"}),
        (replace(B163, b=B163.b ^ 2), {"generator", "order"}),
        (replace(B163, n=K163.n), {"generator", "order"}),
        (replace(B163, n=3 * B163.n), {"prime", "order"}),
        (replace(B163, h=4), {"order", "cofactor"}),
        (replace(K233, n=2 * K233.n, h=2), {"prime", "cofactor"}),
        (Curve("small", Field("gf5", (5, 2, 0)), 1, 1, 0xA, 0x12, 11, 2), {"transfer"}),
    ],
)
def test_a_wrong_curve_parameter_is_caught(curve, expected):
    assert set(failures(stage.derive(curve))) == expected


def test_a_failure_names_the_row():
    file, line = failures(stage.derive(replace(B163, h=4)))["order"].location.split(":")
    rows = (parameters.DATA / file.rpartition("/")[2]).read_text().splitlines()
    assert rows[int(line) - 1] == 'name = "sect163r2"'
