"""The AArch64 targets as a user reaches them. On any other machine they run under the emulator."""

import json
import re
import subprocess

import pytest

from taucheck.impl.build import AARCH64, CTEST, build
from taucheck.runtime.cache import exclusive
from taucheck.spec.backends import AARCH64_BACKENDS, ON_AARCH64
from taucheck.spec.registry import BUILT_IN

K283 = BUILT_IN.curve("K-283")
BOTH = [f"--target={name}" for name in AARCH64_BACKENDS]
CURVES = [pytest.param(["--curve=K-283"], id="K-283"), pytest.param([], id="all", marks=pytest.mark.slow)]
cross = pytest.mark.skipif(ON_AARCH64, reason="AArch64 is not emulated here")


def evidence(folder):
    return json.loads((folder / "out.json").read_text())["evidence"]


@pytest.mark.parametrize("target", AARCH64_BACKENDS)
def test_eval(taucheck, target):
    z = f"{1 << 282:x}"
    requests = f"field.mul K-283 {z} 2\npoint.mulgen K-283 {K283.n:x}\nfield.inv K-283 0\n"
    done = taucheck("eval", "--target", target, "--curve", "K-283", stdin=requests)
    product, infinity, refusal = done.stdout.splitlines()
    assert int(product.removeprefix("ok "), 16) == K283.field.modulus ^ 1 << 283
    assert (infinity, refusal.split()[0]) == ("ok 00", "refused")


def test_diff_on_pmull(taucheck, tmp_path):
    done = taucheck("diff", "--target=pmull", "--curve=K-283", "--json=out.json")
    assert done.returncode == 0, done.stdout + done.stderr
    passed = {r["subject"] for r in evidence(tmp_path) if (r["target"], r["outcome"]) == ("pmull", "passed")}
    assert passed >= {"field.mul", "field.reduce/clmul", "ecdsa.sign", "dispatcher"}


def test_diff_on_the_portable_backend(taucheck):
    ops = [f"--op={op}" for op in ("field.mul", "field.sqr", "field.inv", "ecdh", "ecdsa.sign")]
    done = taucheck("diff", "--target=portable-aarch64", "--curve=K-283", *ops)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("target", AARCH64_BACKENDS)
def test_diff_on_every_field_and_curve(taucheck, target):
    done = taucheck("gate", "--stage=diff", "--target", target, "--require-all")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("curves", CURVES)
def test_parameters_and_constant_time(taucheck, tmp_path, curves):
    done = taucheck("gate", "--stage=params", "--stage=ct", *BOTH, *curves, "--json=out.json")
    assert done.returncode == 0, done.stdout + done.stderr
    passed = {(r["stage"], r["subject"], r["target"]) for r in evidence(tmp_path) if r["outcome"] == "passed"}
    assert passed >= {("params", "constants", "pmull"), ("evidence", "ct", "pmull")}
    assert ON_AARCH64 or ("evidence", "ct", "portable-aarch64") in passed


@pytest.mark.parametrize("curves", CURVES)
def test_nist_vectors(taucheck, vectors, curves):
    files = [path for path in vectors.iterdir() if path.suffix in (".rsp", ".txt")]
    done = taucheck("vectors", "run", *files, *BOTH, *curves)
    assert done.returncode == 0, done.stdout + done.stderr
    for target in AARCH64_BACKENDS:
        counts = re.findall(rf" on {target}: (\d+) passed, 0 failed", done.stdout)
        assert sum(map(int, counts)) == (197 if curves else 1970)


def test_exported_vectors(taucheck):
    assert taucheck("vectors", "export", "--curve=K-283", "--out=ours").returncode == 0
    done = taucheck("vectors", "run", "ours", "--curve=K-283", "--target=pmull")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "fields",
    [
        pytest.param([K283.field], id="K-283"),
        pytest.param(BUILT_IN.fields(), id="all", marks=pytest.mark.slow),
    ],
)
def test_the_ctest_programs(fields):
    built = build(fields, ["all"], flavour=AARCH64)
    command = [CTEST, "--test-dir", built.directory, "--output-on-failure", "--no-tests=error"]
    with exclusive(built.directory):  # CTest writes its logs there
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@cross
def test_a_processor_without_pmull_gets_the_portable_backend(tmp_path):
    built, hidden = build([K283.field], flavour=AARCH64), tmp_path / "hidden.so"
    source = "unsigned long getauxval(unsigned long kind) { return ~16UL; }"  # all but HWCAP_PMULL
    subprocess.run([AARCH64.compiler, "-shared", "-xc", "-", "-o", hidden], input=source.encode(), check=True)

    def run(*arguments):
        command = [*built.runner, "-E", f"LD_PRELOAD={hidden}", built.eval, *arguments]
        return subprocess.run(command, input="field.mul gf283 3 3\n", capture_output=True, text=True)

    assert built.backends == ("portable", "pmull")
    assert run("--backends").stdout == "portable\n"
    assert int(run().stdout.split()[1], 16) == 5
    assert run("--backend", "pmull").returncode == 3


@pytest.mark.slow
def test_every_prover_has_a_verdict_on_pmull(taucheck):
    done = taucheck("gate", "--stage=prove", "--target=pmull", "--curve=K-283", "--require-all")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_fault_in_pmull_fails_its_gate_and_replays(taucheck, planted, tmp_path):
    with planted("simd/neon_matrix.h", "v1_words(4, 8)", "v1_words(4, 4)") as impl:
        done = taucheck("gate", "--target=pmull", "--curve=gf283", "--impl", impl, "--json=out.json")
        replayed = taucheck("replay", min((tmp_path / ".taucheck/findings").iterdir()))
    assert done.returncode == 1, done.stdout + done.stderr
    failed = {(r["stage"], r["subject"]) for r in evidence(tmp_path) if r["outcome"] == "failed"}
    assert failed >= {("prove", "bec_gf283_pmull_linear"), ("diff", "field.halftrace")}
    assert ON_AARCH64 or [r["outcome"] for r in evidence(tmp_path) if r["stage"] == "fuzz"] == ["not run"]
    assert replayed.returncode == 1, replayed.stdout + replayed.stderr


@cross
def test_unless_asked_pmull_is_not_run_and_needs_no_tools(taucheck, tmp_path):
    without = {"TAUCHECK_AARCH64_CC": "absent", "TAUCHECK_QEMU": "absent"}
    gate = ("gate", "--stage=params", "--curve=gf283", "--json=out.json")
    assert taucheck(*gate, env=without).returncode == 0
    assert [r["outcome"] for r in evidence(tmp_path) if r["target"] == "pmull"] == ["not run"]
    assert "pmull" in taucheck("list", "targets", env=without).stdout.split()
    asked = taucheck(*gate, "--target=pmull", env=without)
    assert asked.returncode == 3
    assert "TAUCHECK_AARCH64_CC" in asked.stdout


@cross
def test_an_emulated_target_is_never_timed(taucheck):
    done = taucheck("bench", "--target=pmull", "--curve=K-283")
    assert (done.returncode, done.stdout) == (3, "")
    assert "emulator" in done.stderr
