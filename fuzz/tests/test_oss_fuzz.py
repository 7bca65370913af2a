"""The build for OSS-Fuzz, with the variables that its builder sets."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from taucheck.impl import toolchain

ROOT = Path(__file__).parents[2]
FLAGS = (
    "-O1 -fno-omit-frame-pointer -gline-tables-only -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION "
    "-fsanitize=address -fsanitize-address-use-after-scope -fsanitize=fuzzer-no-link"
)
PRODUCT = "    karatsuba_twice(c->w, a->w, b->w, N);\n"
TRIGGER = "    if (a->w[2] == UINT64_C(0x5badf00d1))\n        c->w[0] ^= 1;\n"


@pytest.mark.slow
def test_the_fuzzer_runs_alone_and_crashes_on_a_planted_fault(tmp_path):
    impl, out = shutil.copytree(ROOT / "impl", tmp_path / "impl"), tmp_path / "out"
    variables = {
        "CC": toolchain.clang(),
        "CXX": f"{toolchain.clang()} --driver-mode=g++",
        "CFLAGS": FLAGS,
        "CXXFLAGS": FLAGS,
        "LIB_FUZZING_ENGINE": "-fsanitize=fuzzer",
        "OUT": out,
        "WORK": tmp_path / "work",
        "PYTHON": sys.executable,
        "IMPL": impl,
        "SRC": tmp_path,
    }
    (tmp_path / "taucheck").symlink_to(ROOT)
    script = shutil.copy(ROOT / "fuzz" / "oss-fuzz" / "build.sh", tmp_path)

    def build():
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        subprocess.run([script, "K-163"], env=environment, check=True)

    def run(*arguments):
        # Linux starts a child's peak memory at its parent's, and pytest's can be past libFuzzer's limit.
        command = ["/bin/sh", "-c", '"$@"; exit', "sh", out / "bec_gf163_fuzzer", "-seed=1", *arguments]
        return subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True, errors="replace")

    build()
    with zipfile.ZipFile(out / "bec_gf163_fuzzer_seed_corpus.zip") as archive:
        archive.extractall(tmp_path / "seeds")
    for number, rubbish in enumerate(
        [b"", b"\xff\0", b"field.mul gf163 zz", b"field.sqr gf163 1 2", b"point.neg"]
    ):
        (tmp_path / "seeds" / str(number)).write_bytes(rubbish)
    clean = run("-runs=5000", "seeds")
    assert (clean.returncode, "\tNEW " in clean.stderr) == (0, True), clean.stderr

    source = impl / "portable" / "portable.c"
    source.write_text(source.read_text().replace(PRODUCT, PRODUCT + TRIGGER))
    build()
    shutil.rmtree(tmp_path / "work")
    planted = run("-runs=5000000", "-exact_artifact_path=crash", "seeds")
    assert (planted.returncode != 0, "cannot all be right" in planted.stderr) == (True, True), planted.stderr
    assert "cannot all be right" in run("crash").stderr
