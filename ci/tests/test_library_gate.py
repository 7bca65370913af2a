"""The gate on someone else's library, beginning with the starter that `init` writes."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

LINKED = ("--link", "taucheck/adapter.c", "--link", "taucheck/gf163.c", "--curve", "K-163")
MASK = "        c = gf163_add(c, (gf163){{a.w[0] & mask, a.w[1] & mask, a.w[2] & mask}});\n"


def outcomes(tmp_path):
    records = json.loads((tmp_path / "gate.json").read_text())["evidence"]
    return {(record["stage"], record["outcome"]) for record in records if record["outcome"] != "not run"}


def edit(path, old, new):
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))


def starter_gate(tmp_path, *arguments):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [tmp_path / "taucheck/gate", "--json", "gate.json", *arguments]
    return subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)


def test_the_starter_passes_every_stage_and_a_leak_fails_it(taucheck, tmp_path):
    assert taucheck("init").returncode == 0
    done = starter_gate(tmp_path, "--time", "4", "--junit", "gate.xml")
    assert done.returncode == 0, done.stdout + done.stderr
    passed = {(stage, "passed") for stage in ("diff", "vectors", "ct", "fuzz")}
    assert outcomes(tmp_path) == {*passed, ("prove", "proved")}
    assert ElementTree.parse(tmp_path / "gate.xml").getroot().get("failures") == "0"

    edit(
        tmp_path / "taucheck/gf163.c", MASK, "        for (volatile uint64_t n = mask & 1; n; n = 0)\n" + MASK
    )
    done = taucheck("gate", *LINKED, "--stage", "ct")
    assert (done.returncode, "a branch depends on a secret" in done.stdout) == (1, True), done.stdout
    assert f"at: {tmp_path}/taucheck/gf163.c:" in done.stdout


@pytest.mark.slow
def test_a_wrong_product_fails_every_stage_that_looks_at_values(taucheck, tmp_path):
    taucheck("init")
    edit(tmp_path / "taucheck/gf163.c", "top << 3 | top;", "top << 3;")
    assert starter_gate(tmp_path).returncode == 1
    assert outcomes(tmp_path) >= {(stage, "failed") for stage in ("diff", "vectors", "fuzz", "prove")}


@pytest.mark.slow
def test_the_python_starter_passes(taucheck, tmp_path):
    taucheck("init", "--language", "Python")
    done = starter_gate(tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {stage for stage, _ in outcomes(tmp_path)} == {"diff", "vectors", "fuzz", "prove"}


def test_init_replaces_nothing(taucheck, tmp_path):
    (tmp_path / "taucheck").mkdir()
    (tmp_path / "taucheck/known.toml").write_text("mine")
    done = taucheck("init")
    assert (done.returncode, "nothing was written" in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["known.toml"]


@pytest.mark.parametrize("status", [0, 23])
def test_the_vectors_stage_minds_how_the_library_ends(taucheck, tmp_path, status):
    adapter = Path(__file__).parents[2] / "diff/examples/adapter.py"
    target = f"cmd:{sys.executable} {adapter}; exit {status}"
    done = taucheck(
        "gate", "--curve", "gf163", "--stage", "vectors", "--target", target, "--json", "gate.json"
    )
    assert done.returncode == (1 if status else 0), done.stdout + done.stderr
    assert (("vectors", "failed") in outcomes(tmp_path)) == bool(status)


def test_a_library_that_has_nothing_does_not_pass(taucheck):
    done = taucheck("gate", "--curve", "K-163", "--target", "cmd:while read _; do echo unsupported; done")
    assert (done.returncode, "nothing was compared" in done.stdout) == (3, True)


def test_options_for_a_library_are_refused_for_libbec(taucheck):
    done = taucheck("gate", "--time", "5")
    assert (done.returncode, "--time is for an outside target" in done.stderr) == (2, True)
