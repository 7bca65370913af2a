"""Chooses the files of the wheel and of the source archive. `taucheck.spec.resources` finds them again."""

import os
import subprocess
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from pathspec import GitIgnoreSpec

SHIPPED = ("spec", "sage", "impl", "proofs", "diff", "fuzz", "docs", "ci/taucheck", "README.md", "LICENSE")


def _sources(root: Path) -> list[str]:
    """What git tracks; in an unpacked archive, all that git would not ignore."""
    with suppress(OSError):
        listing = subprocess.run(["git", "ls-files", "-z", "--", *SHIPPED], cwd=root, capture_output=True)
        if listing.stdout:
            return os.fsdecode(listing.stdout).split("\0")
    ignored = GitIgnoreSpec.from_lines((root / ".gitignore").read_text(encoding="utf-8").splitlines())
    paths = (path for top in SHIPPED for path in (root / top, *(root / top).rglob("*")))
    return [name for path in paths if not ignored.match_file(name := path.relative_to(root).as_posix())]


def _installed(name: str) -> str:
    return name.partition("/")[2] if name.split("/")[1:2] == ["taucheck"] else f"taucheck/share/{name}"


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for name in _sources(root):
            # The gate runs the test programs that are in C.
            is_test = "tests" in PurePosixPath(name).parts and not fnmatch(name, "impl/tests/*.[ch]")
            if (root / name).is_file() and not is_test:
                build_data["force_include"][name] = _installed(name) if self.target_name == "wheel" else name
