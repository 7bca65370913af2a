"""Where taucheck keeps what it can make again: builds, toolchains and proof results."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from taucheck.spec.errors import CouldNotCheck

_LOCK, _INVENTORY = "lock", "inventory.json"


def preferred_cache() -> Path:
    """`$TAUCHECK_CACHE`, or else the user's cache. It may be read-only."""
    return Path(os.environ.get("TAUCHECK_CACHE") or user_cache_path("taucheck")).absolute()


def _writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder.is_dir() and os.access(folder, os.W_OK)


def _temporary_cache() -> Path:
    """Programs are run from it, so it must be this user's alone."""
    folder = Path(tempfile.gettempdir()) / f"taucheck-cache-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise CouldNotCheck(
            f"{preferred_cache()} cannot be written, and {folder} is not yours alone; set TAUCHECK_CACHE"
        )
    return folder


def cache_directory(*parts: str) -> Path:
    """A folder of the cache, created if it is missing. A read-only cache gives way to a temporary one."""
    path = preferred_cache().joinpath(*parts)
    if not _writable(path):
        path = _temporary_cache().joinpath(*parts)
        path.mkdir(parents=True, exist_ok=True)
    return path


def provide_sage_folder() -> None:
    """Sage does not start unless it can write to a folder of its own, which by default is in the home."""
    if "DOT_SAGE" not in os.environ and not _writable(Path("~/.sage").expanduser()):
        os.environ["DOT_SAGE"] = str(cache_directory("sage"))


def _states(folder: Path) -> dict[str, list[int]]:
    found = {}
    for parent, _, names in os.walk(folder):
        for name in set(names) - {_LOCK, _INVENTORY}:
            with suppress(FileNotFoundError):  # a temporary file of some program that runs from here
                status = os.lstat(path := os.path.join(parent, name))  # noqa: PTH118 (ten times as fast)
                found[path.removeprefix(f"{folder}/")] = [status.st_size, status.st_mtime_ns]
    return found


def _intact(folder: Path, present: dict[str, list[int]]) -> set[str] | None:
    """The names in the folder's inventory, if each file is as it was left."""
    try:
        inventory = dict(json.loads((folder / _INVENTORY).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    return set(inventory) if all(present.get(name) == state for name, state in inventory.items()) else None


@contextmanager
def exclusive(folder: Path) -> Iterator[Path]:
    """Lock a folder of the cache, to make files in it.

    Those files are listed with their sizes and times. If one was changed or lost since, or the run that made
    them was killed, the folder is emptied first: a damaged cache costs time, and never decides a verdict.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        before = _states(folder)
        listed = _intact(folder, before)
        if listed is None:
            for path in set(folder.iterdir()) - {folder / _LOCK}:
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink()
        try:
            yield folder
        finally:
            after = _states(folder).items()
            made = {
                name: state for name, state in after if name in (listed or ()) or state != before.get(name)
            }
            (folder / _INVENTORY).write_text(json.dumps(made), encoding="utf-8")
