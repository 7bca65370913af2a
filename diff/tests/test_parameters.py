"""The `params` stage holds on the catalogue, and fails on each kind of wrong number."""

import pickle
import shutil
from dataclasses import replace

import pytest

from taucheck.diff import parameters as stage
from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.impl.build import build
from taucheck.impl.parameters import header
from taucheck.impl.source import source_directory
from taucheck.model import derivations, structures
from taucheck.spec import parameters
from taucheck.spec.parameters import Curve, Field
from taucheck.spec.registry import BUILT_IN

K163, B163, K233 = map(BUILT_IN.curve, ("K-163", "B-163", "K-233"))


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
    assert not failures(stage.derive(*BUILT_IN.fields(toy=True), *BUILT_IN.curves(toy=True)))


@pytest.mark.parametrize(
    ("exponents", "reason"),
    [
        ((163, 7, 6, 2, 0), "factor"),
        ((163, 7, 6, 3, 1), "factor z"),
        ((163, 6, 7, 3, 0), "decreasing"),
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
    ],
)
def test_a_wrong_curve_parameter_is_caught(curve, expected):
    assert set(failures(stage.derive(curve))) == expected


def test_a_small_embedding_degree_is_found_and_is_not_denied():
    small = Curve("small", Field("gf5", (5, 2, 0)), 1, 1, 0xA, 0x12, 11, 2)
    assert derivations.TRANSFER.fault(small) == "the embedding degree is 2"
    assert derivations.TRANSFER not in derivations.claims(small)
    assert all(derivations.TRANSFER in derivations.claims(curve) for curve in BUILT_IN.curves())


def test_a_failure_names_the_row():
    file, line = failures(stage.derive(replace(B163, h=4)))["order"].location.split(":")
    rows = (parameters.DATA / file.rpartition("/")[2]).read_text().splitlines()
    assert rows[int(line) - 1] == 'name = "sect163r2"'


TOY = Selection(BUILT_IN.curves(toy=True), BUILT_IN.fields(toy=True))


@pytest.mark.parametrize("selection", [TOY, Selection.named(["K-163", "sect163r1"])], ids=["toy", "gf163"])
def test_libbec_holds_the_derived_constants(selection):
    records = [r for r in run(Settings(selection, targets=("portable",))) if r.subject == "constants"]
    assert len(records) == len(selection.curves) + len(selection.fields)
    assert {record.outcome for record in records} == {Outcome.PASSED}


def test_a_backend_that_cannot_run_is_not_passed():
    (record,) = stage.compare(build(TOY.fields), "pmull", *TOY.curves)
    assert record.outcome is Outcome.NOT_RUN


def test_a_curve_that_libbec_lacks_is_caught():
    (record,) = stage.compare(build(TOY.fields), "portable", B163)
    assert record.outcome is Outcome.FAILED
    assert "libbec lacks n" in record.detail


def _line(curve, member):
    return next(line.strip(" \\") for line in header([curve]).splitlines() if member in line)


def test_wrong_constants_in_the_c_are_caught(tmp_path, monkeypatch):
    monkeypatch.setenv("TAUCHECK_CACHE", str(tmp_path / "cache"))
    copy = shutil.copytree(source_directory(), tmp_path / "impl")
    for file, right, wrong in [
        ("src/parameters.h", ".n.w = {0x100c1}", ".n.w = {0x100c3}"),
        (
            "src/parameters.h",
            _line(BUILT_IN.curve("toy17k1"), "minus_delta[1][1]"),
            ".tau.minus_delta[1][1] = {1},",
        ),
    ]:
        text = (copy / file).read_text()
        assert text.count(right) == 1
        (copy / file).write_text(text.replace(right, wrong))
    records = run(Settings(Selection.named(["toy17k1", "toy17r2"]), targets=("portable",), impl=copy))
    failed = {record.domain: record for record in records if record.outcome is Outcome.FAILED}
    assert set(failed) == {"toy17k1", "toy17r2"}
    assert failed["toy17k1"].detail.startswith("minus_delta_11 is")
    assert failed["toy17r2"].detail == "n is 100c3 in libbec, and should be 100c1"
    file, line = failed["toy17r2"].location.split(":")
    assert "toy17r2" in (tmp_path / file).read_text().splitlines()[int(line) - 1]
