"""The instrumented builds of libbec."""

from collections.abc import Iterable
from pathlib import Path

from taucheck.diff.launch import Launcher, Unavailable
from taucheck.impl import toolchain
from taucheck.impl.build import Build, Flavour, build
from taucheck.spec import resources
from taucheck.spec.parameters import Field

SOURCES = resources.path("fuzz")
"""The folder with the CMakeLists.txt of the fuzz target."""
TIMEOUT = 60.0
"""Seconds for one request. Instrumented code is up to a hundred times slower."""

INSTRUMENTATION = (
    *("-O1", "-gline-tables-only", "-fno-omit-frame-pointer"),
    *("-fsanitize=fuzzer-no-link,address,undefined", "-fno-sanitize-recover=all"),
    "-fsanitize-address-use-after-return=never",  # dear, and the compiler warns of it
    # Both show addresses to libFuzzer, which then takes them for progress, and runs do not repeat.
    *("-fno-sanitize-coverage=stack-depth", "-fno-sanitize=pointer-overflow"),
)
SANITIZED = Flavour(
    "fuzz", clang=True, build_type="None", flags=(*INSTRUMENTATION, "-DBEC_SMALL"), extra=(SOURCES,)
)


def sanitized(fields: Iterable[Field], impl: Path | None) -> Build:
    """`bec-fuzz` and `bec-eval` under AddressSanitizer and UndefinedBehaviorSanitizer."""
    return build(fields, ("bec-fuzz", "bec-eval"), flavour=SANITIZED, impl=impl)


def environment() -> dict[str, str]:
    """Replaces the user's settings, which could silence a report. libbec has no heap to check."""
    common = f"external_symbolizer_path='{toolchain.symbolizer()}':color=never"
    return {
        "ASAN_OPTIONS": f"{common}:detect_leaks=0:print_legend=0:quarantine_size_mb=1:malloc_context_size=0",
        "UBSAN_OPTIONS": f"{common}:print_stacktrace=1:report_error_type=1",
        "MSAN_OPTIONS": common,
    }


def command(program: Path, *arguments: str) -> tuple[str, ...]:
    return ("env", *(f"{name}={value}" for name, value in environment().items()), str(program), *arguments)


def launcher(built: Build, backend: str, timeout: float | None = None) -> Launcher:
    """The sanitized library as a target."""
    if backend not in built.backends:
        raise Unavailable(f"this CPU cannot run the backend {backend}")
    return Launcher(backend, command(built.eval, "--backend", backend), timeout or TIMEOUT)
