"""A run that establishes nothing must not pass, and a stall or a full disk must not decide one."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from taucheck.diff import findings
from taucheck.diff.counts import Counts
from taucheck.evidence.record import Outcome

ADD = ("--curve", "K-163", "--op", "field.add")
COUNTED = "n = globals().get('n', 0) + 1"


def saved():
    [path] = Path(".taucheck/findings").iterdir()
    return path, findings.load(path)


@pytest.mark.parametrize(
    ("counts", "outcome"),
    [
        (Counts(), Outcome.NOT_RUN),
        (Counts(unsupported=9), Outcome.NOT_RUN),
        (Counts(compared=3, excused=9), Outcome.NOT_RUN),
        (Counts(compared=3), Outcome.UNKNOWN),
        (Counts(compared=4, answered=4, unsupported=5), Outcome.UNKNOWN),
        (Counts(compared=5, answered=1, unsupported=5), Outcome.PASSED),
    ],
)
def test_the_rule(counts, outcome):
    assert counts.outcome()[0] is outcome


def test_a_target_whose_every_answer_is_excused_has_not_passed(cli, adder):
    Path("all.toml").write_text('version = 1\n[[difference]]\nreason = "x"\nrequest = "*"\nfault = "*"\n')
    result = cli(
        "diff", "--target", adder("print('refused', flush=True); continue"), *ADD, "--known", "all.toml"
    )
    assert (result.status, "no answer was compared" in result.out, "passed" in result.out) == (3, True, False)


@pytest.mark.parametrize(("dropped", "status"), [("a | b > 3", 3), ("a == 1", 0)])
def test_unsupported_cases_are_counted(cli, adder, dropped, status):
    target = adder(f"if {dropped}: print('unsupported', flush=True); continue")
    result = cli("diff", "--target", target, *ADD, "--json", "out")
    [record] = [e for e in json.loads(Path("out").read_text())["evidence"] if e["subject"] == "field.add"]
    lost = record["figures"]["unsupported"]
    assert (result.status, f"{lost} of {lost + record['count']} cases were" in result.out) == (status, True)
    assert ("all held: 1 passed\n" in result.out) == (status == 0)  # the classes reached are not counted


@pytest.mark.parametrize(("when", "needed"), [("True", 0), ("a == 1 << 162", 1)])
def test_a_failure_at_shutdown_is_a_finding_that_replays(cli, adder, when, needed):
    target = adder(f"if {when}: __import__('atexit').register(os._exit, 23)")
    assert cli("diff", "--target", target, *ADD).status == 1
    path, finding = saved()
    assert (finding.fault, len(finding.before)) == ("the target failed at shutdown: exit status 23", needed)
    assert cli("replay", path).status == 1
    adder()
    assert cli("replay", path).status == 0


@pytest.mark.parametrize(
    ("fault", "needed"),
    [(f"{COUNTED}; c ^= n == 40", 39), ("c ^= globals().pop('bad', 0); bad = a == 1 << 162 != b", 1)],
)
def test_a_finding_keeps_the_requests_that_it_needs(cli, adder, fault, needed):
    assert cli("diff", "--target", adder(fault), *ADD).status == 1
    path, finding = saved()
    assert (len(finding.before), finding.intermittent) == (needed, False)
    assert cli("replay", path).status == 1
    adder()
    assert cli("replay", path).status == 0


def test_a_fault_that_never_showed_again_is_not_called_mended(cli, adder):
    target = adder("if a == 1 << 162 and not os.path.exists('once'): c ^= 1; os.mkdir('once')")
    assert cli("diff", "--target", target, *ADD).status == 1
    result = cli("replay", saved()[0])
    assert (result.status, "may still be there" in result.err) == (3, True)


def test_a_stall_is_no_hang(cli, adder):
    target = adder("if a == 1 << 162 and not os.path.exists('once'): os.mkdir('once'); time.sleep(600)")
    result = cli("diff", "--target", target, *ADD, "--timeout", 2)
    assert (result.status, "asked again" in result.err) == (0, True)


def test_a_hang_that_needs_earlier_requests_is_no_stall(cli, adder):
    target = adder(f"{COUNTED}; time.sleep(600 * (n == 5))")
    assert cli("diff", "--target", target, *ADD, "--timeout", 1).status == 1
    assert (saved()[1].fault, len(saved()[1].before)) == ("the target hung", 4)


def test_a_full_disk_does_not_hide_a_finding(cli, adder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("os.fsync", full)
    result = cli("diff", "--target", adder("c ^= 1"), *ADD)
    assert (result.status, "wrong result" in result.out, "No space left" in result.err) == (1, True, True)
    assert "taucheck replay" not in result.out


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_no_child_outlives_the_command(tmp_path, ending):
    os.mkfifo(fifo := tmp_path / "held")
    command = [Path(sys.executable).with_name("taucheck"), "eval", "field.add", "K-163", "1", "2"]
    target = "cmd:trap '' TERM; sleep 600 >held & wait"
    with subprocess.Popen([*command, "--target", target], cwd=tmp_path) as process, fifo.open() as held:
        process.send_signal(ending)
        assert held.read() == ""  # only once the last writer has gone


def test_eval_has_help(cli):
    assert cli("eval", "--help").status == 0
