"""The set-up, with a stand-in for the installer that records its calls and fails on demand."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INSTALLER = """#!/bin/sh
echo "$1" >> calls
if [ "$1" = venv ]; then
    mkdir -p .venv/bin
    printf '#!/bin/sh\\n' > .venv/bin/python
    printf '#!/bin/sh\\necho ran "$@"\\n' > .venv/bin/taucheck
    chmod +x .venv/bin/*
elif [ -e interrupt ]; then
    touch .venv/half-installed
    kill -KILL $PPID
elif [ -e offline ]; then
    exit 1
fi
"""


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "ci" / "locks", tmp_path / "ci" / "locks")
    for name in ("taucheck", "pyproject.toml", "ci/bootstrap.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "uv").write_text(INSTALLER)
    (tmp_path / "uv").chmod(0o755)
    return tmp_path


def run(checkout):
    (checkout / "calls").write_text("")
    environment = {"PATH": f"{checkout}{os.pathsep}{os.defpath}"}
    command = [sys.executable, "taucheck", "list", "two words"]
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)
    return done, (checkout / "calls").read_text().split()


def test_it_sets_up_once_and_keeps_standard_output_for_the_command(checkout):
    done, calls = run(checkout)
    assert (done.stdout, calls) == ("ran list two words\n", ["venv", "pip", "pip"])
    assert "setting up" in done.stderr
    done, calls = run(checkout)
    assert (done.stdout, done.stderr, calls) == ("ran list two words\n", "", [])


def test_a_killed_set_up_starts_again(checkout):
    (checkout / "interrupt").touch()
    assert run(checkout)[0].returncode < 0
    (checkout / "interrupt").unlink()
    assert run(checkout)[0].stdout == "ran list two words\n"
    assert not (checkout / ".venv" / "half-installed").exists()


def test_a_changed_lock_updates_the_environment_in_place(checkout):
    run(checkout)
    with (checkout / "ci" / "locks" / "runtime.txt").open("a") as lock:
        lock.write("# changed\n")
    assert run(checkout)[1] == ["pip", "pip"]


def test_a_failed_set_up_is_could_not_check(checkout):
    (checkout / "offline").touch()
    done, _ = run(checkout)
    assert (done.returncode, done.stdout) == (3, "")
    assert "set-up failed while installing the pinned packages" in done.stderr
    assert "Traceback" not in done.stderr


def run_as(version, checkout):
    """With only the checkout on the path, so that there is no compiler and no other Python."""
    program = (
        f"import runpy, sys; script = runpy.run_path('ci/bootstrap.py'); sys.version_info = {version}; "
        "sys.exit(script['main']('runtime', 'taucheck'))"
    )
    command, environment = [sys.executable, "-c", program], {"PATH": str(checkout)}
    return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(("version", "cause"), [((3, 15), "has no wheels"), ((3, 13), "needs a C compiler")])
def test_a_python_that_cannot_work_is_refused_at_once_or_gives_way(checkout, version, cause):
    done = run_as(version, checkout)
    assert (done.returncode, cause in done.stderr, (checkout / "calls").exists()) == (3, True, False)
    (checkout / "python3.12").symlink_to(sys.executable)
    (checkout / "uv").write_text('#!/bin/sh\necho "$@" > calls; exit 1')
    run_as(version, checkout)
    assert f"--python {checkout}/python3.12 " in (checkout / "calls").read_text()


def test_the_locks_name_no_address():
    assert not [path.name for path in (ROOT / "ci" / "locks").iterdir() if "://" in path.read_text()]
