"""Builds the programs that time other libraries."""

import shutil
from pathlib import Path

from taucheck.impl import toolchain
from taucheck.impl.build import build, compiled
from taucheck.impl.source import source_directory
from taucheck.runtime import children
from taucheck.runtime.cache import cache_directory, exclusive
from taucheck.spec import processor
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Domain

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


def openssl(domains: tuple[Domain, ...], impl: Path | None) -> Path:
    try:
        return build(domains, ["bec-time-openssl"], impl=impl).program("bec-time-openssl")
    except CouldNotCheck as error:
        if "unknown target" in str(error):
            raise CouldNotCheck("OpenSSL 3's headers are missing (libssl-dev, openssl-devel)") from None
        raise


def xs233() -> Path:
    """Fetched into the user's cache, and compiled with the flags of its own build. It is never shipped."""
    if not processor.flags() >= {"avx2", "pclmulqdq"}:
        raise CouldNotCheck("this processor lacks its instructions")
    home, ours = cache_directory("peers", "xs233"), source_directory()
    theirs = home / "vendor" / "xs233-sys" / "c-xs233"
    with exclusive(home):
        if not (home / "fetched").exists():
            if not (cargo := shutil.which("cargo")):
                raise CouldNotCheck("cargo, which fetches it, is not on the path")
            (home / "Cargo.toml").write_text(_XS233_MANIFEST)
            (home / "lib.rs").touch()
            children.output([cargo, "vendor", "--quiet", "--respect-source-config"], "fetching it", cwd=home)
            (home / "fetched").touch()
    sources = [ours / name for name in ("bench/timer/timer.c", "bench/timer/xs233.c", "dispatch/text.c")]
    sources += [theirs / "xsk233.c", theirs / "xsb233.c"]
    flags = ("-O2", "-mpclmul", "-mavx2", f"-I{theirs}", f"-I{ours / 'src'}", f"-I{ours / 'dispatch'}")
    return compiled([toolchain.default_compiler(), *flags, *sources], sources)
