"""Whatever becomes of the output, the exit status is the verdict."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TAUCHECK = Path(sys.executable).with_name("taucheck")
WRONG = ["diff", "--curve", "K-163", "--op", "field.add", "--target", "cmd:while read _; do echo ok 1; done"]


def status(arguments, tmp_path, **options):
    return subprocess.run([TAUCHECK, *arguments], cwd=tmp_path, timeout=300, **options).returncode


@pytest.fixture
def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize(("arguments", "verdict"), [(["list", "curves"], 0), (["--help"], 0), (WRONG, 1)])
def test_a_closed_pipe(arguments, verdict, closed_pipe, tmp_path):
    assert status(arguments, tmp_path, stdout=closed_pipe, stderr=closed_pipe) == verdict


def test_eval_stops_when_nobody_reads_its_answers(closed_pipe, tmp_path):
    with subprocess.Popen(["yes", "field.add K-163 2 3"], stdout=subprocess.PIPE) as requests:
        assert status(["eval", "--target", "sage"], tmp_path, stdin=requests.stdout, stdout=closed_pipe) == 0


def test_output_that_a_full_disk_loses_is_no_success(tmp_path, capfd):
    with Path("/dev/full").open("w") as full:
        assert status(["list", "curves"], tmp_path, stdout=full) == 3
    assert "No space left" in capfd.readouterr().err


def test_a_latin_1_terminal_and_a_read_only_home(tmp_path, capfdbinary):
    hidden = ("TAUCHECK_CACHE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "DOT_SAGE")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment |= {"PYTHONIOENCODING": "latin-1", "HOME": "/proc/self", "TMPDIR": str(tmp_path)}
    assert (
        status(
            ["diff", "--target", "sage", "--curve", "K-163", "--op", "field.sqr"], tmp_path, env=environment
        )
        == 0
    )
    assert b"all held" in capfdbinary.readouterr().out
    assert status(["explain", "point.frobenius"], tmp_path, env=environment) == 0
    assert b"\\u03c4" in capfdbinary.readouterr().out
