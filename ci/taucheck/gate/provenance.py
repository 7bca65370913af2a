"""Finds out a run's provenance: the source that it checks, the compiler and the processor."""

import os
import platform
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from taucheck.evidence import files
from taucheck.evidence.provenance import Provenance
from taucheck.evidence.record import Evidence
from taucheck.evidence.stage import Selection, Settings
from taucheck.impl import toolchain
from taucheck.impl.fingerprints import fingerprints
from taucheck.impl.source import source_directory
from taucheck.runtime import children
from taucheck.runtime.digests import source_digest
from taucheck.spec import parameter_files, resources
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Domain

_CHECKERS = (
    "proofs/taucheck/proofs",
    "diff/taucheck/diff",
    "fuzz/taucheck/fuzz",
    "fuzz/taucheck/constant_time",
    "fuzz/harness",
    "fuzz/adapter",
    "fuzz/constant_time",
)
_TOOL_SECONDS = 60


def source(impl: Path | None) -> dict[str, str]:
    return {
        "c": source_digest(source_directory(impl)),
        "sage": source_digest(resources.path("sage/taucheck/model")),
        "catalogue": source_digest(resources.path("spec/taucheck/spec")),
        "checks": source_digest(*map(resources.path, _CHECKERS)),
    }


def _output(*command: str | Path) -> str:
    try:
        return children.output(command, timeout=_TOOL_SECONDS).strip()
    except CouldNotCheck:
        return ""


def commit(impl: Path | None) -> tuple[str, bool]:
    """Of the repository that tracks the C, and whether its tracked files or that folder have changes."""
    git = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", source_directory(impl))
    if not _output(*git, "ls-files", "include/bec.h"):
        return "", False
    changes = _output(*git, "status", "--porcelain", "-uno") or _output(*git, "status", "--porcelain", ".")
    return _output(*git, "rev-parse", "HEAD"), bool(changes)


def _version(compiler: str | Path | None) -> str:
    return _output(compiler, "--version").partition("\n")[0] if compiler else ""


def _cpu() -> str:
    try:
        model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text("utf-8", "replace"), re.M)
    except OSError:
        model = None
    return f"{model[1]} ({platform.machine()})" if model else platform.machine()


@dataclass(frozen=True)
class Run:
    """A command at work, whose evidence will be kept."""

    settings: Settings
    began: Provenance

    def ended(self) -> Provenance:
        """What was edited meanwhile loses its digest, since nobody knows which version was checked."""
        now = source(self.settings.impl)
        clang = _version(toolchain.clang()) if toolchain.clang.cache_info().currsize else ""
        default = os.environ.get("CC", "").strip() or next(
            filter(None, map(shutil.which, ("cc", "gcc", "clang"))), None
        )
        return replace(
            self.began,
            source={
                part: digest if digest == now[part] else "" for part, digest in self.began.source.items()
            },
            compiler=_version(default) if default and self.settings.compiler != "clang" else clang,
            clang=clang,
            functions=fingerprints(self.settings.impl) if now["c"] == self.began.source.get("c") else {},
        )

    def keep(self, records: Sequence[Evidence]) -> Provenance:
        ended = self.ended()
        files.keep(self.settings.directory, records, ended)
        return ended


def begin(settings: Settings, *stages: str, timed: bool = False, **only: Iterable[str] | None) -> Run:
    """Call before the work. `only` has the options that narrow it further than `settings` do."""
    selection = settings.selection
    narrowed: tuple[Domain, ...] = () if selection.domains == Selection().domains else selection.domains
    named = {"stage": stages, "target": settings.targets, "curve": [d.name for d in narrowed]} | only
    scope = {key: sorted(set(values or ())) for key, values in named.items()}
    return Run(
        settings,
        Provenance(
            source(settings.impl),
            {key: values for key, values in scope.items() if values},
            timed,
            settings.seed,
            *commit(settings.impl),
            impl=str(settings.impl or ""),
            cpu=_cpu(),
            command=shlex.join(["taucheck", *sys.argv[1:]]),
            date=datetime.now(UTC).isoformat(timespec="microseconds"),
            parameters=parameter_files.dumps(selection.curves),
        ),
    )
