"""Make `.venv` match a lock file, then run a program from it: `bootstrap.py runtime|dev PROGRAM ARG...`.

Only the standard library is available here. A stamp is written last, so a set-up that was interrupted
at any point is simply done again. Progress goes to standard error, which leaves standard output to
the program.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
LOCKS = ROOT / "ci" / "locks"
COULD_NOT_CHECK = 3
INTERRUPTED = 130
WITH_WHEELS = ((3, 12), (3, 11))
NEEDING_A_COMPILER = ((3, 14), (3, 13))
"""SageMath's wheels stop after these, and one of its dependencies has none for them."""


class SetupError(Exception):
    """A step of the set-up failed."""


def say(message: str) -> None:
    print(f"taucheck: {message}", file=sys.stderr, flush=True)


def step(what: str, *command: str | Path, env: dict[str, str] | None = None) -> None:
    say(what)
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=env).returncode:
        raise SetupError(f"set-up failed while {what}; mend the cause above and run the command again")


def fingerprint(group: str) -> str:
    """What the environment depends on. It holds absolute paths, so the checkout's place counts too."""
    digest = hashlib.sha256(os.fsencode(ROOT))
    for path in (LOCKS / f"{group}.txt", ROOT / "pyproject.toml"):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def stamp(group: str) -> Path:
    return VENV / f"{group}.stamp"


def ready(group: str) -> bool:
    return PYTHON.exists() and stamp(group).exists() and stamp(group).read_text() == fingerprint(group)


def obstacle() -> str | None:
    """Why the packages cannot be installed for this Python."""
    version = sys.version_info[:2]
    name = f"Python {version[0]}.{version[1]}"
    if version in WITH_WHEELS:
        return None
    if version not in NEEDING_A_COMPILER or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return f"SageMath has no wheels for this {name}"
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc").split()[0]
    if not shutil.which(compiler) or not Path(sysconfig.get_path("include"), "Python.h").exists():
        return f"on {name} the package memory-allocator needs a C compiler ({compiler}) and Python's headers"
    return None


def find_python() -> str:
    """This interpreter if it will do, else an older one from the path."""
    if not (reason := obstacle()):
        return sys.executable
    for major, minor in WITH_WHEELS:
        if found := shutil.which(f"python{major}.{minor}"):
            say(f"{reason}, so {found} is used")
            return found
    raise SetupError(f"{reason}; put python3.12 or python3.11 on the path, with `uv python install 3.12` say")


def find_pip(scratch: Path) -> list[str]:
    """The interpreter's own pip, else one from `ensurepip`, else any on the path."""
    quiet = subprocess.DEVNULL
    if not subprocess.call([sys.executable, "-m", "pip", "--version"], stdout=quiet, stderr=quiet):
        return [sys.executable, "-m", "pip"]
    if not subprocess.call([sys.executable, "-m", "venv", scratch / "pip"], stdout=quiet, stderr=quiet):
        return [str(scratch / "pip" / "bin" / "python"), "-m", "pip"]
    if other := shutil.which("pip3") or shutil.which("pip"):
        return [other]
    raise SetupError("this Python has neither pip nor ensurepip; install one of them, or uv")


def find_uv(scratch: Path, env: dict[str, str]) -> Path:
    """The machine's uv, else the pinned one. A mirror that pip is set to use is passed on in `env`."""
    if found := shutil.which("uv"):
        return Path(found)
    pip = find_pip(scratch)
    setting = subprocess.run([*pip, "config", "get", "global.index-url"], capture_output=True, text=True)
    if index := env.get("PIP_INDEX_URL") or setting.stdout.strip():
        env.setdefault("UV_DEFAULT_INDEX", index)
    step(
        "fetching the installer",
        *pip,
        *("install", "--quiet", "--target", scratch / "uv", "-r", LOCKS / "installer.txt"),
        env=env | {"PIP_ROOT_USER_ACTION": "ignore", "PIP_USER": "0"},
    )
    return scratch / "uv" / "bin" / "uv"


def install(group: str) -> None:
    python = find_python()
    say(f"setting up {VENV}: SageMath, Z3, CMake and more, about 2 GB, once")
    finished = any(VENV.glob("*.stamp")) and PYTHON.exists()
    for old in VENV.glob("*.stamp"):
        old.unlink()
    env = dict(os.environ)
    with tempfile.TemporaryDirectory() as scratch:
        if not os.access(env.get("XDG_CACHE_HOME") or Path.home(), os.W_OK):
            env.setdefault("UV_CACHE_DIR", f"{scratch}/cache")
        uv = find_uv(Path(scratch), env)
        if not finished:  # a package may be half there and yet recorded as installed
            shutil.rmtree(VENV, ignore_errors=True)
            step("creating the environment", uv, "venv", "--quiet", "--python", python, VENV, env=env)
        pip: list[str | Path] = [uv, "pip", "install", "--python", PYTHON]
        step(
            "installing the pinned packages", *pip, "--require-hashes", "-r", LOCKS / f"{group}.txt", env=env
        )
        step("installing taucheck", *pip, "--quiet", "--no-deps", "--no-build-isolation", "-e", ROOT, env=env)
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    step("compiling SageMath's modules", PYTHON, "-I", "-c", "import taucheck.model.runtime", env=env)
    for done in {"runtime", group}:  # the development lock holds the runtime one
        stamp(done).write_text(fingerprint(done))


def main(group: str, program: str, *arguments: str) -> int:
    try:
        if not ready(group):
            with (ROOT / ".venv.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not ready(group):
                    install(group)
        os.execv(VENV / "bin" / program, [str(VENV / "bin" / program), *arguments])
    except (SetupError, OSError) as error:
        say(str(error))
        return COULD_NOT_CHECK
    except KeyboardInterrupt:
        say("set-up interrupted; the next run will finish it")
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
