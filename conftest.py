"""Fixtures that tests in several folders share."""

import gc
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import sage  # noqa: F401  Unless SageMath has the name first, pytest gives it to the folder sage/.
from filelock import FileLock

from taucheck.impl.source import source_directory
from taucheck.runtime.cache import cache_directory

ROOT = Path(__file__).parent

# A shell's background job ignores interrupts, and so would the commands that tests interrupt.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _usual_garbage_collection():
    """A prover makes collections rare in its process, which outside the tests is a worker."""
    thresholds = gc.get_threshold()
    yield
    gc.set_threshold(*thresholds)


@pytest.fixture(scope="session")
def vectors():
    """The folder of NIST's CAVP files, which the project does not ship."""
    folder = Path(os.environ.get("TAUCHECK_VECTORS") or ROOT.parent / "shared" / "vectors")
    if not folder.is_dir():
        pytest.skip("no CAVP files; set TAUCHECK_VECTORS to their folder")
    return folder


@pytest.fixture
def taucheck(tmp_path):
    """Run the command in an empty folder: `taucheck("list", "curves")` gives the completed process."""

    def run(*arguments, stdin="", env=None):
        command = [Path(sys.executable).with_name("taucheck"), *map(str, arguments)]
        environment = os.environ | (env or {})
        return subprocess.run(
            command, input=stdin, capture_output=True, text=True, cwd=tmp_path, env=environment
        )

    return run


def _mirror(source, copy, changed):
    """Touch only the files that differ, so that the build that follows is incremental."""
    files = (p for p in source.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    wanted = {copy / p.relative_to(source): p.read_bytes() for p in files} | changed
    for stale in [p for p in copy.rglob("*") if p.is_file() and p not in wanted]:
        stale.unlink()
    for path, content in wanted.items():
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


@pytest.fixture(scope="session")
def planted():
    """`with planted("src/affine.c", old, new) as impl:` gives a copy of the C with that one fault in it.

    The copy and its builds are kept between tests. Plant on K-283 where possible: each further field is one
    more for every later test to compile.
    """
    source = source_directory()
    home = cache_directory("planted", "-".join(source.parts[1:]))

    @contextmanager
    def plant(file, old, new):
        text = (source / file).read_text(encoding="utf-8")
        assert text.count(old) == 1, f"{file} has {text.count(old)} places for this fault"
        with FileLock(home / "lock"):
            copy = home / "impl"
            _mirror(source, copy, {copy / file: text.replace(old, new).encode()})
            yield copy

    return plant
