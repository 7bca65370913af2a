"""Keeps the folders of the machine that made the evidence out of a site that is handed on."""

import re
from pathlib import Path, PurePosixPath

_ABSOLUTE = re.compile(r"(?<![^\s='\":(`])/(?!(?:usr|bin|lib|etc|dev|proc)/)[\w.+@-]+(?:/[\w.+@-]+)+")
_KEPT = ("findings", "evidence", "corpus")


def _portable(match: re.Match[str]) -> str:
    path = PurePosixPath(match[0])
    if path.parent.name in _KEPT:
        return f".taucheck/{path.parent.name}/{path.name}"
    if path.is_relative_to(here := Path.cwd()) and here.name:
        return str(path.relative_to(here))
    return f"PATH/TO/{path.name}"


def portable(text: str) -> str:
    """A path becomes relative to the working folder if it lies there, and otherwise keeps only its name."""
    return _ABSOLUTE.sub(_portable, text) if "/" in text else text
