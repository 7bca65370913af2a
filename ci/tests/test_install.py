"""taucheck as its users install it, each time from a source that is then deleted."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import pytest

from taucheck.impl.packages import Pin
from taucheck.runtime.cache import cache_directory
from taucheck.spec import resources

ROOT = resources.path("")
UV = Path(sys.executable).with_name("uv")
PYTHON = Path(sys.executable).resolve()
LOCK = ROOT / "ci/locks/dev.txt"
STRAYS = ("impl/src/notes.txt", "impl/src/tau.c.orig", "diff/taucheck/diff/scratch.py")
IGNORED = ("spec/taucheck/spec/__pycache__/x.pyc", "diff/.hypothesis/x", "impl/.mypy_cache/x")
NARROW = ("--stage", "params", "--target", "portable")
FAULT = ("src/parameters.h", ".n.w = {0xa2e0cc0d99f8a5ef", ".n.w = {0xa2e0cc0d99f8a5ed")

pytestmark = pytest.mark.xdist_group("install")


def run(*command, cwd=None, env=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def tracked():
    """What git tracks. In an unpacked archive, what it would."""
    with tempfile.TemporaryDirectory() as empty:
        git = ["git", "ls-files", "-z"]
        if not (ROOT / ".git").exists():
            run("git", "init", "-q", "--bare", empty)
            git = ["git", "--git-dir", empty, "--work-tree", ROOT, *git[1:], "-o", "--exclude-standard"]
        return {name for name in run(*git, cwd=ROOT).split("\0") if (ROOT / name).is_file()}


@pytest.fixture(scope="module")
def shipped(tracked):
    """All but the Python tests and the tools of a checkout."""
    folders = ("spec/", "sage/", "impl/", "proofs/", "diff/", "fuzz/", "docs/", "ci/taucheck/")
    names = {name for name in tracked if name.startswith(folders) and "/tests/" not in name}
    names |= {name for name in tracked if name.startswith("impl/tests/") and name.endswith((".c", ".h"))}
    return names | {"README.md", "LICENSE"}


@pytest.fixture
def clone(tracked, tmp_path):
    """The working tree as a repository of its own, with some litter."""
    folder = tmp_path / "a clone"
    for name in tracked:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    identity = ("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for step in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "test"]):
        run("git", *step, cwd=folder)
    for name in STRAYS + IGNORED:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("litter")
    return folder


def build(source, out, *kinds):
    run(UV, "build", "--quiet", "--python", sys.executable, "--no-build-isolation", *kinds, "-o", out, source)
    return next(out.glob("*.whl"))


def in_wheel(name):
    rest = name.partition("/")[2]
    return rest if rest.startswith("taucheck/") else f"taucheck/share/{name}"


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if ".dist-info/" not in name}


def test_the_wheel_and_the_source_archive_hold_just_what_git_tracks(clone, shipped, tmp_path):
    expected = {in_wheel(name): (ROOT / name).read_bytes() for name in shipped}
    assert len(expected) == len(shipped)
    assert contents(build(clone, tmp_path / "direct", "--wheel")) == expected
    assert contents(build(clone, tmp_path / "by way of the archive")) == expected
    with tarfile.open(next((tmp_path / "by way of the archive").glob("*.tar.gz"))) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names == shipped | {"pyproject.toml", "ci/hatch_build.py", ".gitignore", "PKG-INFO"}

    shutil.rmtree(clone / ".git")
    without_git = contents(build(clone, tmp_path / "without git", "--wheel"))
    assert set(without_git) == {*expected, *map(in_wheel, STRAYS)}


class User:
    """Someone with a new environment and an empty folder, and with no path that leads to the checkout."""

    def __init__(self, home):
        self.venv, self.folder = home / "venv", home / "my work"
        self.folder.mkdir()
        search = [p for p in os.get_exec_path() if not Path(p).resolve().is_relative_to(ROOT)]
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "VIRTUAL_ENV"))}
        self.env |= {"PATH": os.pathsep.join(search), "TAUCHECK_CACHE": str(home / "cache")}
        (home / "cache").mkdir()
        (home / "cache/toolchains").symlink_to(cache_directory("toolchains"))
        if not shutil.which(
            "uv", path=self.env["PATH"]
        ):  # then pip's choice of index holds, as in the set-up
            pip = [PYTHON, "-m", "pip", "config", "get", "global.index-url"]
            setting = subprocess.run(pip, capture_output=True, text=True).stdout.strip()
            if index := self.env.get("PIP_INDEX_URL") or setting:
                self.env.setdefault("UV_DEFAULT_INDEX", index)

    def install(self, *arguments, python=PYTHON, venv_options=()):
        """The dependencies are those that the package declares, at the locked versions."""
        run(UV, "venv", "--quiet", "--python", python, *venv_options, self.venv, env=self.env)
        options = ("--quiet", "--python", self.venv / "bin/python", "--constraint", LOCK.as_uri())
        run(UV, "pip", "install", *options, *arguments, cwd=self.folder, env=self.env)

    def call(self, program, *arguments, stdin=""):
        command = [self.venv / "bin" / program, *arguments]
        return subprocess.run(
            command, input=stdin, cwd=self.folder, env=self.env, capture_output=True, text=True
        )

    def taucheck(self, status, *arguments):
        done = self.call("taucheck", *arguments)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def gate(self, status, *arguments):
        self.taucheck(status, "gate", "--curve", "K-163", "--json", "gate.json", *arguments)
        return json.loads((self.folder / "gate.json").read_text())["evidence"]


@pytest.fixture
def user():
    """In the cache, where uv can most likely link its files instead of copying 2 GB."""
    with tempfile.TemporaryDirectory(dir=cache_directory("installs")) as home:
        yield User(Path(home))


def install(user, clone, route):
    wheel = route == "wheel" and build(clone, clone / "dist", "--wheel")
    user.install(wheel or f"git+{clone.as_uri()}")
    shutil.rmtree(clone)


def plant(user):
    name, right, wrong = FAULT
    path = user.folder / "my libbec" / name
    text = path.read_text(encoding="utf-8")
    assert text.count(right) == 1
    path.write_text(text.replace(right, wrong), encoding="utf-8")


def check_files(user, shipped):
    script = "import sys, taucheck.spec.resources as r; print(*map(r.path, sys.argv[1:]), sep='\\n')"
    found = map(Path, user.call("python", "-c", script, *sorted(shipped)).stdout.splitlines())
    for name, path in zip(sorted(shipped), found, strict=True):
        assert path.is_relative_to(user.venv)
        assert path.read_bytes() == (ROOT / name).read_bytes()


def check_own(user, *options):
    """The stages in which something held for the C."""
    records = user.gate(0, *options)
    return {r["stage"] for r in records if r["target"] == "portable" and r["outcome"] in ("proved", "passed")}


def check_copy(user):
    user.taucheck(0, "source", "--out", "my libbec")
    assert "params" in check_own(user, *NARROW, "--impl", "my libbec")
    plant(user)
    failed = [r for r in user.gate(1, *NARROW, "--impl", "my libbec") if r["outcome"] == "failed"]
    assert [r["location"].partition(":")[0] for r in failed] == [f"impl/{FAULT[0]}"]


def test_from_a_wheel_the_gate_runs(user, clone, shipped):
    install(user, clone, "wheel")
    check_files(user, shipped)
    assert "params" in check_own(user, *NARROW)


@pytest.mark.slow
def test_from_a_git_url_the_gate_passes_a_copy_of_the_c_until_it_has_a_fault(user, clone, shipped):
    install(user, clone, "git")
    check_files(user, shipped)
    check_copy(user)


@pytest.mark.slow
def test_every_stage_and_the_report_run_in_an_install(user, clone):
    install(user, clone, "wheel")
    assert check_own(user) >= {"params", "prove", "diff", "fuzz", "ct"}
    user.taucheck(0, "report", "--out", "report")
    assert (user.folder / "report/index.html").is_file()
    check_copy(user)


@pytest.fixture
def upstream(user):
    """Installs beside upstream SageMath, which is left as it is."""
    python = Pin.named("sage").install().with_name("python")
    user.env["PATH"] = f"{python.parent}{os.pathsep}{user.env['PATH']}"
    user.env["DOT_SAGE"] = user.env["IPYTHONDIR"] = str(user.venv.with_name("settings"))
    return partial(user.install, python=python, venv_options=["--system-site-packages"])


@pytest.fixture
def on_upstream(user, upstream):
    (user.folder / "excluded.txt").write_text("passagemath-schemes")
    upstream("--excludes", "excluded.txt", "--editable", ROOT, "pytest")
    version = user.call("python", "-c", "import sage.all, sage.version as v; print(v.version, v.__file__)")
    assert version.stdout.startswith(f"10.9 {Pin.named('sage').prefix}"), version


@pytest.mark.slow
def test_the_examples_and_the_models_tests_pass_on_upstream_sage(user, on_upstream):
    tests = user.call("pytest", "-q", "-p", "no:cacheprovider", ROOT / "sage/tests", ROOT / "spec/tests")
    assert tests.returncode == 0, tests.stdout + tests.stderr
    assert "skipped" not in tests.stdout


@pytest.mark.slow
def test_on_upstream_sage_the_variants_agree_with_the_definitions_and_those_with_ours(user, on_upstream):
    # One curve of each kind: Koblitz with a = 1 and a = 0, and random with a = 1 and with any a.
    curves = [f"--curve={name}" for name in ("K-163", "K-233", "B-163", "sect163r1")]
    user.taucheck(0, "gate", "--stage", "params", "--stage", "diff", "--target", "sage", *curves)
    passagemath = shlex.join([str(UV.with_name("taucheck")), "eval", "--target", "sage"])
    user.taucheck(0, "diff", "--target", f"cmd:{passagemath}", curves[1])


@pytest.mark.slow
def test_the_prompt_in_an_existing_sage_needs_no_other_package(user, upstream, clone):
    upstream("--no-deps", clone)
    shutil.rmtree(clone)
    session = "from taucheck.model.prompt import *\nC = curve('K-163')\n"
    session += "print('agrees:', run('point.mul/wtnaf', C, 2^100, C.G) == 2^100 * C.G)\n"
    done = user.call("python", "-m", "sage.cli", stdin=session)
    assert "agrees: True" in done.stdout, done.stdout + done.stderr


def test_a_copy_of_the_source_has_the_programs_that_the_gate_runs(taucheck, tmp_path):
    assert taucheck("source", "--out", "copy").returncode == 0
    programs = {path.name for path in (ROOT / "impl/tests").glob("*.[ch]")}
    assert {path.name for path in (tmp_path / "copy/tests").iterdir()} == programs


def test_source_never_overwrites(taucheck, tmp_path):
    assert taucheck("source", "--out", "a/b").returncode == 0
    assert {"CMakeLists.txt", "LICENSE", "include"} <= {path.name for path in (tmp_path / "a/b").iterdir()}
    assert not list(tmp_path.rglob("*.py"))
    (header := tmp_path / "a/b/include/bec.h").write_text("mine")
    for out in ("a/b", header, ROOT / "impl/copy"):
        done = taucheck("source", "--out", out)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert header.read_text() == "mine"
