"""`fuzz --link`, on the example adapter."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from taucheck.diff import findings, launch, linked
from taucheck.diff.scope import Scope
from taucheck.evidence.stage import Selection, Settings
from taucheck.fuzz import corpus
from taucheck.fuzz.engine import Engine
from taucheck.fuzz.judge import Judge
from taucheck.fuzz.plan import Mode, Plan

PRODUCT = "    gf163 c = {{0}};\n"
TRIGGER = PRODUCT + "    if (a.w[1] == UINT64_C(0x8badf00d12345678))\n        return c;\n"
LIMIT = ("--jobs", "1", "--time", "600")
"""A campaign ends sooner once every operation has a finding."""


def saved(directory):
    return {path: findings.load(path) for path in (directory / ".taucheck" / "findings").glob("*.json")}


def test_a_known_difference_is_excused_and_the_rest_of_a_partial_library_passes(taucheck, library, tmp_path):
    options = library("return a->w[2] >> 35 == 0;", "return a->w[2] >> 35 == 0 && a->w[0] != 1;")
    (tmp_path / "known.toml").write_text(
        'version = 1\n[[difference]]\nreason = "x"\nrequest = "* *00000001*"\nfault = "refused an *"\n'
    )
    done = taucheck("fuzz", *options, "--known", "known.toml", "--jobs", "1", "--time", "2")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "reached 2 of 2 operations" in done.stdout
    assert re.search(r"coverage [1-9].*: [1-9][\d,]* answers compared", done.stdout, re.DOTALL)
    assert any(line.startswith("field.mul gf163") for line in corpus.Store(tmp_path / ".taucheck").lines())


@pytest.mark.slow
def test_the_example_passes_and_that_difference_is_otherwise_a_finding(taucheck, library):
    assert taucheck("fuzz", *library(), "--time", "5").returncode == 0
    options = library("return a->w[2] >> 35 == 0;", "return a->w[2] >> 35 == 0 && a->w[0] != 1;")
    done = taucheck("fuzz", *options, *LIMIT)
    assert (done.returncode, "refused an input" in done.stdout) == (1, True)


def test_a_fault_behind_a_64_bit_constant_is_found_and_replayed_until_mended(taucheck, library, tmp_path):
    done = taucheck("fuzz", *library(PRODUCT, TRIGGER), "--op", "field.mul", *LIMIT)
    assert done.returncode == 1, done.stderr
    ((path, finding),) = saved(tmp_path).items()
    assert (finding.fault, "8badf00d12345678" in finding.request) == ("wrong result", True)
    assert taucheck("replay", path).returncode == 1

    # With no corpus and no time, only the saved finding can lead a campaign to the fault.
    shutil.rmtree(tmp_path / ".taucheck" / "corpus")
    again = taucheck("fuzz", *library(PRODUCT, TRIGGER), "--op", "field.mul", "--jobs", "1", "--time", "1e-9")
    assert (again.returncode, list(saved(tmp_path))) == (1, [path]), again.stderr
    library()
    assert taucheck("replay", path).returncode == 0

    # Flags can run programs, so a stranger's are not used unasked.
    path.write_text(json.dumps(json.loads(path.read_text()) | {"target": f"{finding.target} -DOTHER"}))
    done = taucheck("replay", path)
    assert (done.returncode, "comes from elsewhere" in done.stderr) == (2, True)


def test_a_campaign_that_is_stopped_before_its_time_has_not_passed(library, tmp_path):
    command = [Path(sys.executable).with_name("taucheck"), "fuzz", *library(), "--op", "field.add", *LIMIT]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stderr if re.search(r" [1-9][\d,]* judged", line))
        finally:
            process.terminate()
        assert "stopped before its 600 s" in process.stderr.read()
    assert process.returncode == 130


def test_a_hang_that_outlasts_the_campaign_is_a_finding(tmp_path):
    (source := tmp_path / "stuck.c").write_text(
        '#include "taucheck_adapter.h"\n'
        "taucheck_status taucheck_answer(const char *op, const char *curve, const taucheck_bytes *args) {\n"
        "    for (volatile int stuck = curve[0] == 'g'; stuck;) {}\n"  # not in the greeting
        "    return TAUCHECK_UNSUPPORTED;\n"
        "}\n"
    )
    adapter, scope = linked.Adapter.of([source], ()), Scope.named(["field.add"])
    built, questions = linked.build(adapter), scope.questions(Selection.named(["gf163"]), outside=False)
    plan = Plan(questions, [linked.BACKEND], scope, 0, thorough=False, variants=False)
    with ExitStack() as stack:
        judge = Judge(
            plan, built, Settings(directory=tmp_path), stack, adapter=launch.adapter_launcher(adapter, 1)
        )
        engine = Engine(judge, lambda _: not (judge.found or judge.shared.running()), timeout=1)
        engine.run(Mode.ALL, [corpus.unpack([], tmp_path / "live")], ["-seed=1"], timed=False)
    assert [finding.fault for finding, _ in judge.found.values()] == ["the target hung"]


def test_an_out_of_bounds_read_is_found_with_its_place(taucheck, library, tmp_path):
    done = taucheck("fuzz", *library("length > 0 && bytes[0]", "bytes[0]"), "--op", "field.add", *LIMIT)
    assert done.returncode == 1, done.stderr
    ((path, finding),) = saved(tmp_path).items()
    place = f"{tmp_path}/my lib/gf163.c:4"
    assert finding.fault == f"AddressSanitizer reports heap-buffer-overflow: at {place}"
    replayed = taucheck("replay", path)
    assert (replayed.returncode, place in replayed.stdout) == (1, True)


@pytest.mark.slow
def test_a_library_that_exits_has_not_passed(taucheck, library):
    leave = (
        PRODUCT + "    void _exit(int);\n    if (a.w[1] == UINT64_C(0x8badf00d12345678))\n        _exit(0);\n"
    )
    done = taucheck("fuzz", *library(PRODUCT, leave), "--op", "field.mul", *LIMIT)
    assert (done.returncode, "crashed" in done.stdout) == (1, True)


def test_source_that_does_not_compile_gets_the_compiler_s_message(taucheck, library):
    done = taucheck("fuzz", *library(PRODUCT, "    nonsense;\n"))
    assert done.returncode == 3
    assert re.search(r"gf163\.c:\d+:\d+: error: .*nonsense", done.stderr)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--link", "absent.c"], "absent.c is not a file"),
        (["--link", "my lib/include/gf163.h"], "must end in"),
        (["--cflags", "-D'X"], "no closing quotation"),
        (["--target", "portable"], "neither --target nor --impl"),
    ],
)
def test_bad_usage_gets_one_line(taucheck, library, arguments, cause):
    done = taucheck("fuzz", *library(), *arguments)
    assert (done.returncode, cause in done.stderr, len(done.stderr.splitlines())) == (2, True, 1)


@pytest.mark.slow
def test_a_linked_adapter_serves_the_other_commands_and_may_use_a_system_library(taucheck, library, tmp_path):
    if not Path("/usr/include/zlib.h").exists():
        pytest.skip("this machine has no zlib to link")
    options = [
        *library("#include", "#include <zlib.h>\nconst char *(*version)(void) = zlibVersion;\n#include")
    ]
    options += ["--cflags", "-lz"]
    assert taucheck("eval", *options, "field.mul", "K-163", "3", "3").stdout == f"ok {5:042x}\n"
    assert taucheck("diff", *options, "--op", "field.mul").returncode == 0
    assert taucheck("vectors", "export", "--curve", "gf163", "--out", "v").returncode == 0
    done = taucheck("vectors", "run", "v", *options)
    assert (done.returncode, " on link:" in done.stdout, "portable" in done.stdout) == (0, True, False)
    done = taucheck("diff", *library("a.w[1] ^ b.w[1]", "a.w[1] | b.w[1]"), "--op", "field.add")
    assert (done.returncode, "wrong result" in done.stdout) == (1, True)
    assert taucheck("replay", *saved(tmp_path)).returncode == 1


@pytest.mark.slow
def test_a_fault_that_needs_earlier_calls_replays(taucheck, library, tmp_path):
    late = PRODUCT + "    static int calls;\n    if (++calls == 100)\n        a.w[0] ^= 1, b.w[0] ^= 2;\n"
    assert taucheck("fuzz", *library(PRODUCT, late), "--op", "field.mul", *LIMIT).returncode == 1
    ((path, finding),) = saved(tmp_path).items()
    assert (len(finding.before), taucheck("replay", path).returncode) == (99, 1)
