"""The gate's verdict, on the library as it is and with a fault planted in each of its layers."""

import json
from xml.etree import ElementTree

import pytest

# name: (file, right text, wrong text, the stage that must catch it, what its report must name)
FAULTS = {
    "a wrong shift count in a SIMD reduction": (
        "simd/factored.h",
        "v1_shl(t1, 37)",
        "v1_shl(t1, 36)",
        "prove",
        "bec_gf283_pclmul_reduce_factored",
    ),
    "a wrong term in an addition formula": (
        "variants/coordinates/formulas/lopez_dahab.c",
        "square_plus_product(F, f, X3, A, C_, t);",
        "square_plus_product(F, f, X3, A, B, t);",
        "prove",
        "impl/variants/coordinates/formulas/lopez_dahab.c:",
    ),
    "a wrong tau-adic digit": (
        "src/tau.c",
        "0xd22211100fffeee3",
        "0xd22211100ffeeee3",
        "diff",
        "impl/src/tau.c:",
    ),
    "a missing subgroup check": (
        "src/affine.c",
        "BEC_ERR_INFINITY : bec_affine_check_subgroup(C, Q);",
        "BEC_ERR_INFINITY : C == NULL ? BEC_ERR_ARGUMENT : BEC_OK;",
        "diff",
        "impl/src/affine.c:",
    ),
    "an out-of-bounds read": (
        "src/encoding.c",
        "    P->infinity = 0;\n",
        "    P->infinity = bec_opaque(octets[length]) & bec_opaque(0);\n",
        "fuzz",
        "impl/src/encoding.c:",
    ),
}


def gate(taucheck, *arguments):
    return taucheck("gate", "--curve", "K-283", "--target", "pclmul", "--json", "gate.json", *arguments)


def check_fault(taucheck, planted, tmp_path, name, *stages):
    file, right, wrong, stage, place = FAULTS[name]
    with planted(file, right, wrong) as impl:
        done = gate(taucheck, "--impl", impl, *stages)
    assert done.returncode == 1, done.stdout + done.stderr
    assert place in done.stdout
    records = json.loads((tmp_path / "gate.json").read_text())["evidence"]
    assert any(r["stage"] == stage and r["outcome"] == "failed" for r in records)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=() if FAULTS[name][3] == "diff" else pytest.mark.slow) for name in FAULTS],
)
def test_a_fault_fails_the_gate_and_its_place_is_named(taucheck, planted, tmp_path, name):
    check_fault(taucheck, planted, tmp_path, name, "--stage", FAULTS[name][3])


@pytest.mark.slow
def test_one_failed_stage_among_all_decides_the_verdict(taucheck, planted, tmp_path):
    check_fault(taucheck, planted, tmp_path, "a missing subgroup check")


def test_one_seed_gives_the_same_evidence(taucheck, tmp_path):
    def evidence():
        stages = ("--stage", "params", "--stage", "diff", "--stage", "FUZZ")
        done = taucheck(
            "gate", "--curve", "gf127", *stages, "--seed", 7, "--json", "g.json", "--junit", "g.xml"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads((tmp_path / "g.json").read_text())["evidence"]

    records = evidence()
    assert records == evidence()
    assert {record["stage"] for record in records} == {"params", "diff", "fuzz", "evidence"}
    claims = [r for r in records if r["about"] != "bookkeeping" or r["outcome"] != "passed"]
    assert ElementTree.parse(tmp_path / "g.xml").getroot().get("tests") == str(len(claims))


def test_a_gate_that_checks_nothing_does_not_pass(taucheck):
    done = taucheck("gate", "--stage", "ct", "--target", "sage")
    assert done.returncode == 3
    assert "nothing was checked" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--stage", "lint"], "unknown stage 'lint'"),
        (["--curve", "P-256"], "unknown curve or field 'P-256'"),
        (["--target", "avx"], "unknown target 'avx'"),
        (["--impl", "nowhere"], "nowhere is not a folder"),
        (["--junit", "."], "it is a folder"),
    ],
)
def test_bad_usage_gets_one_line(taucheck, arguments, cause):
    done = taucheck("gate", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
