"""How C is compiled for, and run under, AddressSanitizer and UndefinedBehaviorSanitizer."""

from pathlib import Path

from taucheck.impl import toolchain

TIMEOUT = 60.0
"""Seconds for one request. Instrumented code is up to a hundred times slower."""

INSTRUMENTATION = (
    *("-O1", "-gline-tables-only", "-fno-omit-frame-pointer"),
    *("-fsanitize=fuzzer-no-link,address,undefined", "-fno-sanitize-recover=all"),
    "-fsanitize-address-use-after-return=never",  # slow, and the compiler warns of it
    # Both show addresses to libFuzzer, which then takes them for progress, and runs do not repeat.
    *("-fno-sanitize-coverage=stack-depth", "-fno-sanitize=pointer-overflow"),
)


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
