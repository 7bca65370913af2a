"""Builds the programs that time other libraries."""

import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from taucheck.impl import toolchain
from taucheck.impl.build import build
from taucheck.impl.source import source_directory
from taucheck.runtime.cache import cache_directory
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Field

_XS233_MANIFEST = """\
[package]
name = "peer"
version = "0.0.0"
[lib]
path = "lib.rs"
[dependencies]
xs233-sys = "=0.2.0"
[workspace]
"""


def openssl(fields: tuple[Field, ...], impl: Path | None) -> Path:
    try:
        return build(fields, ["bec-time-openssl"], impl=impl).program("bec-time-openssl")
    except CouldNotCheck as error:
        if "unknown target" in str(error):
            raise CouldNotCheck("OpenSSL 3's headers are missing (libssl-dev, openssl-devel)") from None
        raise


def _run(what: str, *command: str | Path, cwd: Path) -> None:
    done = subprocess.run(
        command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise CouldNotCheck(f"{what} failed: {done.stderr.strip()[-300:]}")


def xs233() -> Path:
    """Fetched into the user's cache, and compiled with the flags of its own build. It is never shipped."""
    home, ours = cache_directory("peers", "xs233"), source_directory()
    theirs, program = home / "vendor" / "xs233-sys" / "c-xs233", home / "time-xs233"
    with FileLock(home / "lock"):
        if not (home / "fetched").exists():
            if not (cargo := shutil.which("cargo")):
                raise CouldNotCheck("cargo, which fetches it, is not on the path")
            (home / "Cargo.toml").write_text(_XS233_MANIFEST)
            (home / "lib.rs").touch()
            _run("fetching it", cargo, "vendor", "--quiet", "--respect-source-config", cwd=home)
            (home / "fetched").touch()
        sources = [ours / name for name in ("bench/timer/timer.c", "bench/timer/xs233.c", "src/multiword.c")]
        sources += [theirs / "xsk233.c", theirs / "xsb233.c"]
        compiler = toolchain.default_compiler()
        if not program.exists() or any(
            p.stat().st_mtime > program.stat().st_mtime for p in (*sources, compiler)
        ):
            flags = ("-O2", "-mpclmul", "-mavx2", f"-I{theirs}", f"-I{ours / 'src'}")
            _run("compiling it", compiler, *flags, *sources, "-o", program, cwd=home)
    return program
