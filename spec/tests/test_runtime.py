"""Children end with their parent, digests follow links, and a damaged or read-only cache is no obstacle."""

import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from taucheck.runtime import children, pool
from taucheck.runtime.cache import cache_directory, exclusive
from taucheck.runtime.digests import source_digest
from taucheck.spec.errors import CouldNotCheck

# Deaf to SIGTERM, with a child of its own. Both hold standard error open for as long as they live.
STUBBORN = ["sh", "-c", "trap '' TERM; sleep 600 & echo started >&2; wait"]
PARENTS = {
    "child": f"children.run({STUBBORN}, stderr=2)",
    "worker's child": f"list(pool.run_all([functools.partial(children.run, {STUBBORN}, stderr=2)]))",
}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("call", PARENTS.values(), ids=PARENTS)
def test_nothing_outlives_the_parent(call, ending):
    program = f"import functools; from taucheck.runtime import children, pool; {call}"
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as parent:
        assert parent.stderr.readline() == b"started\n"
        parent.send_signal(ending)
        parent.communicate(timeout=120)  # the pipe ends with the last process that holds it
    assert parent.returncode == -ending


def test_a_program_that_fails_is_named_with_the_cause():
    assert children.output(["cat"], input="é") == "é"
    with pytest.raises(CouldNotCheck, match=r"the probe failed with exit status 4:\n\\x1bno$"):
        children.output(["sh", "-c", r"printf '\033no' >&2; exit 4"], "the probe")
    with pytest.raises(CouldNotCheck, match="absent could not start"):
        children.run(["/no/such/absent"])
    with pytest.raises(children.TimedOut, match=r"sh did not finish within 0\.1 s"):
        children.run(STUBBORN, timeout=0.1)


def test_the_pool_goes_on_after_a_task_that_raises_or_dies():
    tasks = [partial(os._exit, 7), partial(int, "x"), partial(int, "5"), os.getpid, os.getpid]
    ended = dict(pool.run_all(tasks, workers=1))
    assert "exit status 7" in str(ended[0].error)
    assert "ValueError" in str(ended[1].error)
    assert ended[2] == pool.Ended(5)
    assert ended[3].result == ended[4].result != os.getpid()


def test_a_digest_sees_through_links_and_ignores_line_ends_and_builds(tmp_path):
    source, elsewhere = tmp_path / "impl", tmp_path / "elsewhere"
    for folder in (source / "build", elsewhere):
        folder.mkdir(parents=True)
    (source / "simd").symlink_to(elsewhere)
    (elsewhere / "loop").symlink_to(source)
    (elsewhere / "a.h").write_bytes(b"int a;\n")
    before = source_digest(source)
    (elsewhere / "a.h").write_bytes(b"int a;\r\n")
    for name in ("CMakeCache.txt", "made.c"):
        (source / "build" / name).touch()
    assert source_digest(source) == before
    (elsewhere / "a.h").write_bytes(b"int b;\n")
    assert source_digest(source) != before


@pytest.mark.parametrize("damage", [Path.unlink, partial(Path.write_bytes, data=b"\xff")])
@pytest.mark.parametrize("name", ["objects/a.o", "inventory.json"])
def test_a_damaged_folder_is_emptied_and_an_intact_one_is_not(tmp_path, name, damage):
    with exclusive(tmp_path):
        (tmp_path / "objects").mkdir()
        (tmp_path / "objects/a.o").write_text("code")
    (tmp_path / "log").write_text("written by a program that ran from here")
    with exclusive(tmp_path):
        assert (tmp_path / "objects/a.o").exists()
    damage(tmp_path / name)
    with exclusive(tmp_path):
        assert not (tmp_path / "objects").exists()


def test_a_cache_that_cannot_be_written_gives_way_to_a_private_one(tmp_path, monkeypatch):
    monkeypatch.setenv("TAUCHECK_CACHE", "/proc/self/cache")  # not even root can write there
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    folder = cache_directory("build")
    assert folder.is_dir()
    assert folder.parent.parent == tmp_path
    folder.parent.chmod(0o777)
    with pytest.raises(CouldNotCheck, match="not yours alone"):
        cache_directory("build")
