"""Programs that are right, wrong, partial and badly behaved."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from taucheck.diff import launch
from taucheck.diff.process import Breakdown, Failure, LineProcess
from taucheck.impl.toolchain import default_compiler
from taucheck.spec.protocol import Request

EXAMPLES = Path(__file__).parents[1] / "examples"
ADD = ("--curve", "K-163", "--op", "field.add")
MISDEEDS = {
    "crashed": "os.abort()",
    "hung": "time.sleep(600)",
    "flooded its output": "sys.stdout.write('x' * 10**7)",
    "broke the line protocol": "print('\\x1b[2J', flush=True); continue",
    "gave a malformed result": "print('ok malformed-point', flush=True); continue",
    "reported an error": "print('error no', flush=True); continue",
}


def saved(folder=".taucheck"):
    return [json.loads(path.read_text()) for path in sorted(Path(folder, "findings").iterdir())]


def passed(file):
    evidence = json.loads(Path(file).read_text())["evidence"]
    return {(e["subject"], e["domain"]) for e in evidence if e["outcome"] == "passed" and e["target"]}


def test_a_partial_target_is_checked_on_what_it_supports(cli, adder):
    result = cli("diff", "--target", adder(), *ADD, "--op", "field.sqr")
    assert result.status == 0
    assert "unsupported: field.sqr" in result.out
    assert re.search(r"classes reached, element .*all ones", result.out)


def test_a_target_that_supports_nothing_is_not_a_pass(cli, adder):
    assert cli("diff", "--target", adder(), "--curve", "K-233", "--op", "field.add").status == 3


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_misbehaviour_is_a_finding_and_the_run_goes_on(cli, adder, misdeed):
    target = adder(f"if a == 1 << 162 and curve == 'sect163k1': {MISDEEDS[misdeed]}")
    result = cli("diff", "--target", target, *ADD, "--curve", "B-163", "--timeout", 2, "--json", "out")
    assert result.status == 1
    [finding] = saved()
    assert finding["fault"] == f"the target {misdeed}"
    assert Request.parse(finding["request"]).args[0] == 1 << 162
    assert passed("out") == {("field.add", "sect163r2")}
    assert "\x1b" not in result.out + result.err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("no-such-program", "not found"),
        ("true", "exit status 0"),
        ("yes", "does not answer"),
        ("cat", "reply"),
    ],
)
def test_a_program_that_answers_nothing_is_an_error(cli, command, cause):
    result = cli("diff", "--target", f"cmd:{command}", *ADD)
    assert (result.status, result.err.count("\n")) == (3, 1)
    assert cause in result.err


def test_a_program_that_does_not_flush_is_told_so(cli):
    result = cli("diff", "--target", "cmd:cat >/dev/null; true", *ADD, "--timeout", 0.1)
    assert result.status == 3
    assert "flush" in result.err


def test_a_noisy_standard_error_blocks_nothing(cli, adder):
    assert cli("diff", "--target", adder("sys.stderr.write('x' * 10**5)"), *ADD).status == 0


def test_a_second_line_is_a_failure():
    process = LineProcess(["sh", "-c", "read x; printf 'ok 1\\nok 1\\n'; read x"])
    [answer] = process.exchange(["request"])
    assert answer.kind is Breakdown.FLOOD


def test_a_long_pipeline_does_not_deadlock():
    process, lines = LineProcess(["cat"]), [f"{i:01000}" for i in range(2000)]
    assert process.exchange(lines) == lines
    process.close()


def test_what_a_hung_target_started_is_ended_too(tmp_path):
    os.mkfifo(fifo := tmp_path / "held")
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    process = LineProcess(
        ["sh", "-c", f"(echo up; exec sleep 600) 3>{shlex.quote(str(fifo))} & wait"], timeout=1
    )
    assert process.exchange(["first"]) == ["up"]
    assert isinstance(process.exchange(["second"])[0], Failure)
    os.set_blocking(reader, True)
    assert os.read(reader, 1) == b""  # only once the last writer has gone
    os.close(reader)


def test_a_mismatch_is_shrunk_saved_and_replayed(cli, adder):
    fault = "c ^= (a >> 100 & b >> 7 & 1) << 70"
    result = cli("diff", "--target", adder(fault), *ADD)
    [finding] = saved()
    assert Request.parse(finding["request"]).args == (1 << 100, 1 << 7)
    assert all(finding[part] in result.out for part in ("request", "expected", "got"))

    command = shlex.split(re.search(r"taucheck (replay .*)", result.out)[1])
    again = cli(*command)
    assert again.status == 1
    assert "c: bit 70 (64-bit word 1)" in again.out
    assert cli(*command, "--target", "sage").status == 0

    assert cli("diff", "--target", adder(fault), *ADD, "--seed", 1).status == 1
    assert len(saved()) == 1
    adder()
    assert cli(*command).status == 0


def test_known_differences_excuse_only_what_they_describe(cli, script, tmp_path):
    source = """
        import sys
        for line in sys.stdin:
            a, b = (int(arg, 16) for arg in line.split()[2:])
            print(f"ok {a ^ b ^ FAULT:x}", flush=True)
        """
    (tmp_path / "known.toml").write_bytes(
        b'\xef\xbb\xbfversion = 1\r\n[[difference]]\r\nreason = "no range check"\r\n'
        b'request = "field.add *"\r\nfault = "answered an input that must be refused"\r\n'
    )
    lax = script(source.replace("FAULT", "0"))
    assert cli("diff", "--target", lax, *ADD).status == 1
    result = cli("diff", "--target", lax, *ADD, "--known", "known.toml")
    assert result.status == 0
    assert "known difference: no range check" in result.out
    wrong = script(source.replace("FAULT", "(a == 1)"))
    assert cli("diff", "--target", wrong, *ADD, "--known", "known.toml").status == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[", "not TOML"),
        ("version = 2", "version = 1"),
        ("version = 1\n[[difference]]\nreason = 'x'", "needs `request`"),
        ("version = 1\n[[difference]]\nop = 'x'", "the key 'op'"),
    ],
)
def test_a_bad_file_of_known_differences(cli, adder, tmp_path, text, cause):
    (tmp_path / "known.toml").write_text(text)
    result = cli("diff", "--target", adder(), *ADD, "--known", "known.toml")
    assert result.status == 2
    assert cause in result.err


def test_the_python_example(cli, script):
    target = script((EXAMPLES / "adapter.py").read_text())
    assert cli("diff", "--target", target, "--curve", "K-163", "--op", "point.add").status == 0
    listed = cli("list", "operations", "--target", target, "--curve", "K-163").out.split()
    assert listed == ["field.mul", "field.inv", "point.add", "point.mul", "point.mulgen"]


def test_the_c_example(cli, tmp_path):
    flags = ["-std=c11", "-O2", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(
        [default_compiler(), *flags, "-o", tmp_path / "adapter", EXAMPLES / "adapter.c"], check=True
    )
    result = cli("diff", "--target", "cmd:./adapter", *ADD, "--op", "field.mul", "--json", "out")
    assert result.status == 0
    assert len(passed("out")) == 2


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "status"), [("k == N - 1", 1), ("False", 0)])
def test_a_slow_target_meets_the_boundary_cases(cli, script, fault, status):
    source = (EXAMPLES / "adapter.py").read_text()
    slow = f"    __import__('time').sleep(0.05)\n    k += {fault}\n    R = None\n"
    source = "N = 0x4000000000000000000020108A2E0CC0D99F8A5EF\n" + source.replace("    R = None\n", slow)
    assert cli("diff", "--target", script(source), "--curve", "sect163k1", "--time", 20).status == status


needs_openssl = pytest.mark.skipif(not launch.available("openssl"), reason="no libcrypto with binary curves")


@needs_openssl
def test_openssl_differs_only_as_listed(cli):
    ops = ("field.mul", "field.solve", "point.neg", "point.validate")
    result = cli(
        "diff", "--target", "OpenSSL", "--curve", "K-233", *(f"--op={op}" for op in ops), "--json", "out"
    )
    assert result.status == 0, result.out
    assert len(passed("out")) == len(ops)
    assert "BN_GF2m functions take polynomials of any degree" in result.out


@needs_openssl
@pytest.mark.slow
def test_openssl_on_every_operation(cli):
    result = cli("diff", "--target", "openssl", "--curve", "K-163", "--curve", "B-233", "--curve", "K-283")
    assert result.status == 0, result.out


def test_a_missing_libcrypto_is_not_a_pass(cli, monkeypatch):
    monkeypatch.setenv("TAUCHECK_LIBCRYPTO", "no-such-library.so")
    result = cli("diff", "--target", "openssl", *ADD)
    assert result.status == 3
    assert "cannot load libcrypto" in result.err
