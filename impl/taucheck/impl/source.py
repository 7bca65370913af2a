"""Where the C is."""

import shutil
from pathlib import Path

from taucheck.runtime.cache import cache_directory, exclusive
from taucheck.runtime.digests import short_digest, source_digest
from taucheck.spec import resources
from taucheck.spec.errors import BadInput


def _is_library(directory: Path) -> bool:
    return (directory / "CMakeLists.txt").is_file() and (directory / "include" / "bec.h").is_file()


def source_directory(impl: Path | None = None) -> Path:
    """The folder with libbec's CMakeLists.txt: the user's copy (or the checkout that holds it), else ours."""
    if impl is None:
        return resources.path("impl")
    for candidate in (impl, impl / "impl"):
        if _is_library(candidate):
            return candidate.resolve()
    problem = "has no CMakeLists.txt and include/bec.h" if impl.is_dir() else "is not a folder"
    raise BadInput(f"{impl} {problem}; a copy of the folder impl is needed")


def copy_source(out: Path) -> None:
    """Our C and its licence, into a new or empty folder."""
    impl = source_directory()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise BadInput(f"{out} is in the way; --out takes a new or empty folder")
    if out.resolve().is_relative_to(impl):
        raise BadInput(f"{out} is inside the folder that is to be copied")
    _copy(impl, out)
    shutil.copyfile(resources.path("LICENSE"), out / "LICENSE")


def _copy(impl: Path, out: Path) -> None:
    """Contents only: the copy is writable even if the install is not."""
    for path in sorted(impl.rglob("*")):
        name = path.relative_to(impl)
        if path.is_file() and path.suffix != ".py" and {"taucheck", "__pycache__"}.isdisjoint(name.parts):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, out / name)


def small_copy(impl: Path | None = None) -> Path:
    """A copy in the cache with `BEC_SMALL` on, so that every build of it, and every replay, is small."""
    source = source_directory(impl)
    with exclusive(cache_directory("small", short_digest(source_digest(source)))) as folder:
        if not (folder / "impl").exists():
            _copy(source, draft := folder / "draft")
            lists = draft / "CMakeLists.txt"
            lists.write_bytes(b'set(BEC_SMALL ON CACHE BOOL "")\n' + lists.read_bytes())
            draft.rename(folder / "impl")
    return folder / "impl"
