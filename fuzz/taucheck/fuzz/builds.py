"""The instrumented builds of libbec."""

from collections.abc import Iterable
from pathlib import Path

from taucheck.diff import sanitizers
from taucheck.diff.launch import Launcher, Unavailable
from taucheck.diff.sanitizers import environment as environment
from taucheck.impl.build import Build, Flavour, build
from taucheck.spec import resources
from taucheck.spec.parameters import Domain

SOURCES = resources.path("fuzz")
"""The folder with the CMakeLists.txt of the fuzz target."""
SANITIZED = Flavour(
    "fuzz",
    clang=True,
    build_type="None",
    flags=(*sanitizers.INSTRUMENTATION, "-DBEC_NO_UNROLL"),
    options=("-DBEC_CHECKING=ON",),
    extra=(SOURCES,),
)


def sanitized(domains: Iterable[Domain], impl: Path | None) -> Build:
    """`bec-fuzz` and `bec-eval` as a checking build, under AddressSanitizer and UBSan."""
    return build(domains, ("bec-fuzz", "bec-eval"), flavour=SANITIZED, impl=impl)


def launcher(built: Build, backend: str, timeout: float | None = None) -> Launcher:
    """The sanitized library as a target."""
    if backend not in built.backends:
        raise Unavailable(f"this CPU cannot run the backend {backend}")
    return Launcher(
        backend, sanitizers.command(built.eval, "--backend", backend), timeout or sanitizers.TIMEOUT
    )
