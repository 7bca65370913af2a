"""Each class of processor gets a true verdict: a backend that it lacks is proved, and tested in emulation."""

import json
import re

import pytest

from taucheck.impl.build import RELEASE_CLANG, build
from taucheck.impl.source import source_directory
from taucheck.runtime import children
from taucheck.spec import backends, processor
from taucheck.spec.registry import BUILT_IN

pytestmark = pytest.mark.skipif(processor.ARCHITECTURE != "x86_64", reason="the classes are those of x86-64")

CLASSES = {
    "avx512f": {"avx512"},
    "vpclmulqdq": {"vpclmul", "avx512"},
    "pclmulqdq": {"pclmul", "vpclmul", "avx512"},
}
"""A flag, and the backends that a processor without it lacks."""
NO_CLMUL = {processor.HIDE: "pclmulqdq"}


def evidence(tmp_path):
    return json.loads((tmp_path / "out.json").read_text())["evidence"]


@pytest.mark.parametrize("flag", CLASSES)
def test_hiding_a_flag_takes_its_backends_away(monkeypatch, flag):
    before = set(backends.lacking())
    monkeypatch.setenv(processor.HIDE, ",".join([flag, *processor.hidden()]))
    assert set(backends.lacking()) == before | CLASSES[flag]
    assert all(map(backends.emulated, CLASSES[flag]))


def test_libbec_and_the_harness_agree_on_what_this_processor_runs(monkeypatch):
    monkeypatch.delenv(processor.HIDE, raising=False)
    built = build([BUILT_IN.find("gf283")])
    assert set(built.describe("--backends")) == {*backends.on_processor(), *built.emulates}


def test_the_c_can_detect_each_feature_of_the_table():
    detected = re.findall(r"\.(\w+) = ", (source_directory() / "src/backend.c").read_text())
    assert {feature for row in backends.TABLE.values() for feature in row.features} == set(detected)


def test_a_fault_in_an_emulated_backend_alone_turns_the_gate_red(taucheck, planted, tmp_path):
    with planted("simd/zmm_matrix.h", "masks, 0xee)", "masks, 0x44)") as impl:
        options = ("--stage=diff", "--curve=gf283", "--impl", impl, "--json=out.json")
        done = taucheck("gate", *options, "--target=vpclmul", "--target=avx512", env=NO_CLMUL)
    assert done.returncode == 1, done.stdout + done.stderr
    failed = {(r["target"], r["emulated"]) for r in evidence(tmp_path) if r["outcome"] == "failed"}
    assert failed == {("avx512", True)}
    assert "emulated: vpclmul" in done.stdout


def test_the_constant_time_of_an_emulated_backend_is_not_run(taucheck, tmp_path):
    done = taucheck("gate", "--stage=ct", "--curve=gf283", "--target=avx512", "--json=out.json", env=NO_CLMUL)
    assert done.returncode == 3
    assert [(r["target"], r["outcome"]) for r in evidence(tmp_path)] == [("avx512", "not run")]


@pytest.mark.slow
def test_mutation_finds_a_leak_on_the_backends_that_run(taucheck):
    done = taucheck("mutate", "--curve=K-163", "--stage=ct", "table-indexed-by-a-secret", env=NO_CLMUL)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "caught by ct" in done.stdout


@pytest.mark.parametrize("command", [["bench", "--curve=gf283"], ["chain", "--m=283", "--measure"]])
def test_an_emulated_backend_is_never_timed(taucheck, command):
    done = taucheck(*command, "--target=pclmul", env=NO_CLMUL)
    assert done.returncode == 3
    assert "this processor lacks its instructions" in done.stderr


@pytest.mark.slow
def test_without_simde_a_lacking_backend_is_not_run(taucheck, tmp_path):
    bare = NO_CLMUL | {"TAUCHECK_NO_INSTALL": "1", "TAUCHECK_CACHE": str(tmp_path / "cache")}
    done = taucheck("gate", "--stage=params", "--curve=gf163", "--json=out.json", env=bare)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {r["target"] for r in evidence(tmp_path) if r["outcome"] == "not run"} >= CLASSES["pclmulqdq"]


@pytest.mark.slow
def test_the_tools_emulate_and_the_library_does_not(monkeypatch):
    monkeypatch.setenv(processor.HIDE, "pclmulqdq")
    built = build([BUILT_IN.find("gf163")], ["bec-eval", "bec_shared"])
    tool, library = (children.output(["objdump", "-d", path]) for path in (built.eval, built.library))
    assert ("\tvpclmul" in tool, "\tvpclmul" in library) == (False, True)


@pytest.mark.slow
def test_clang_compiles_the_emulation_without_a_warning(monkeypatch):
    monkeypatch.setenv(processor.HIDE, "pclmulqdq")
    monkeypatch.setenv("TAUCHECK_WERROR", "1")
    built = build([BUILT_IN.find("gf127")], flavour=RELEASE_CLANG)
    assert set(built.backends) >= CLASSES["pclmulqdq"]


@pytest.mark.slow
@pytest.mark.parametrize("flag", CLASSES)
def test_the_readmes_first_command(taucheck, tmp_path, flag):
    done = taucheck("gate", "--curve", "K-163", "--json=out.json", env={processor.HIDE: flag})
    assert done.returncode == 0, done.stdout + done.stderr
    for name in CLASSES[flag]:
        own = {(r["stage"], r["outcome"], r["emulated"]) for r in evidence(tmp_path) if r["target"] == name}
        assert own >= {("prove", "proved", False), ("diff", "passed", True), ("fuzz", "passed", True)}
        assert {outcome for stage, outcome, _ in own if stage == "ct"} == {"not run"}
