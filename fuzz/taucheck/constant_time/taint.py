"""Secrets are marked as uninitialised memory, and MemorySanitizer or valgrind's memcheck follows them."""

import re
from collections.abc import Sequence

from taucheck.constant_time.driver import Driver, Item, Leak, Verdict, ended_early
from taucheck.fuzz import builds, reports
from taucheck.impl import toolchain

TIMEOUT = 600
MOST_LEAKS = 6
"""Each one ends the process. One leak in a kernel shows in every check, so the rest are then left out."""

_VERDICT = re.compile(r"^bec-ct: \S+ (.*)\n", re.MULTILINE)
_MEMCHECK = re.compile(r"^==\d+== (Conditional jump or move depends on|Use of) uninitialised", re.MULTILINE)
_MEMCHECK_FRAME = re.compile(r"^==\d+== +(?:at|by) 0x[0-9A-F]+: ([\w.]+)", re.MULTILINE)
_SHOWN_FRAMES = 6


def memcheck() -> list[str]:
    """The start of a command that runs under it, whatever the user's own settings are."""
    options = ("--command-line-only=yes", "--quiet", "--error-exitcode=1", "--exit-on-first-error=yes")
    return [str(toolchain.valgrind()), *options, "--vgdb=no", "--read-inline-info=no"]


def _sanitizer_leak(log: str, driver: Driver) -> Leak | None:
    report = reports.parse(log, driver.source)
    if not report or report.kind != "use-of-uninitialized-value":
        return None
    return Leak(f"a branch, an address or a divisor depends on a secret\n{report.text}", report.place)


def _memcheck_leak(log: str, driver: Driver) -> Leak | None:
    if not (found := _MEMCHECK.search(log)):
        return None
    functions = _MEMCHECK_FRAME.findall(log)[:_SHOWN_FRAMES]
    what = "an address" if found[1] == "Use of" else "a branch"
    place = next(filter(None, map(driver.locate, functions)), "")
    return Leak(f"{what} depends on a secret, in {', called by '.join(functions)}", place)


def run(driver: Driver, items: Sequence[Item], seed: int, *, valgrind: bool) -> list[Verdict]:
    """The verdicts in order. They stop short after `MOST_LEAKS`."""
    verdicts: list[Verdict] = []
    wrapper = memcheck() if valgrind else []
    while len(verdicts) < len(items) and sum(isinstance(v, Leak) for v in verdicts) < MOST_LEAKS:
        rest = items[len(verdicts) :]
        done = driver.run("taint", rest, seed, wrapper=wrapper, timeout=TIMEOUT, env=builds.environment())
        verdicts += _VERDICT.findall(done.stderr)
        log = _VERDICT.sub("", done.stderr)
        if len(verdicts) < len(items):
            if not (leak := (_memcheck_leak if valgrind else _sanitizer_leak)(log, driver)):
                raise ended_early(done.returncode, items[len(verdicts)], log)
            verdicts.append(leak)
    return verdicts
