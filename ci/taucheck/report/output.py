"""Writes a site into a folder, and touches no file there that an earlier report did not write.

Each file opens with a stamp that has its own path, so a user's copy of one is the user's.
"""

from collections.abc import Mapping
from pathlib import Path

from taucheck.spec.errors import BadInput

FOLDERS = ("", "curve", "op", "c", "stage", "spec", "docs", "source")


def _stamp(name: str) -> bytes:
    text = f"taucheck-report 1 {name}"
    return (f"<!-- {text} -->\n" if name.endswith(".html") else f"/* {text} */\n").encode()


def _is_ours(out: Path, name: str) -> bool:
    path, stamp = out / name, _stamp(name)
    if path.is_symlink() or not path.is_file():
        return False
    try:
        with path.open("rb") as stream:
            return stream.read(len(stamp)) == stamp
    except PermissionError:
        return False


def check(out: Path, *names: str) -> None:
    if out.exists() and not out.is_dir():
        raise BadInput(f"cannot write the report to {out}: it is not a folder")
    for name in names:
        path = out / name
        # An empty file is what a report leaves that was killed as it wrote.
        taken = path.is_symlink() or path.is_dir() or (path.exists() and path.stat().st_size)
        if taken and not _is_ours(out, name):
            raise BadInput(
                f"{path} is not from a report, so nothing was written; move it, or give another --out"
            )


def write(out: Path, files: Mapping[str, str]) -> None:
    """The pages of an earlier report that this one lacks are removed, or they would speak for it."""
    check(out, *files)
    for name, text in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(_stamp(name) + text.encode(errors="backslashreplace"))
    for path in (path for folder in FOLDERS for path in (out / folder).glob("*.html")):
        name = path.relative_to(out).as_posix()
        if name not in files and name.isascii() and _is_ours(out, name):
            path.unlink()
