"""Finds the files that ship with the code: the C, the specification, the manual and the examples.

A wheel has each `FOLDER/taucheck/` of the checkout merged into `taucheck/`, and the other files in
`taucheck/share/`. `ci/hatch_build.py` puts them there.
"""

from pathlib import Path, PurePosixPath

_PACKAGE = Path(__file__).resolve().parents[1]
_SHARE = _PACKAGE / "share"


def path(name: str) -> Path:
    """The file or folder that is `name` in the checkout, such as `impl` or `docs/soundness.md`.

    It need not exist. An install has no Python tests, and its `impl`, `fuzz` and `spec` hold no `taucheck/`,
    though a file in one is found by its full name.
    """
    if not _SHARE.is_dir():
        return _PACKAGE.parents[1] / name
    parts = PurePosixPath(name).parts
    return _PACKAGE.joinpath(*parts[2:]) if parts[1:2] == ("taucheck",) else _SHARE / name
