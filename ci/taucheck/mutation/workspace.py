"""A copy of the C with its builds, which can be put back as it was before a fault was planted."""

import itertools
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from taucheck.mutation.mutants import Mutant
from taucheck.runtime.cache import cache_directory
from taucheck.runtime.digests import source_files


def sources(source: Path) -> dict[str, bytes]:
    """The files that a build reads."""
    paths = [*source_files(source), *source_files(source / "examples")]
    return {str(path.relative_to(source)): path.read_bytes() for path in paths}


def _stamps(folder: Path) -> dict[str, tuple[int, int]]:
    found = {}
    for parent, _, names in os.walk(folder):
        for path in (f"{parent}/{name}" for name in names):
            status = os.lstat(path)
            found[path.removeprefix(f"{folder}/")] = status.st_mtime_ns, status.st_size
    return found


def _mirror(origin: Path, copy: Path) -> None:
    """The files keep their times, so Ninja finds nothing to do."""
    wanted, present = _stamps(origin), _stamps(copy)
    for name in (name for name in present if present[name] != wanted.get(name)):
        (copy / name).unlink()
    for name in (name for name in wanted if wanted[name] != present.get(name)):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(origin / name, copy / name, follow_symlinks=False)


class Workspace:
    """`live` is where the stages work. `clean` is a snapshot of it without a fault."""

    def __init__(self, home: Path, source: Path, key: str) -> None:
        self.home, self._source, self._key = home, source, key
        self.live, self.clean = home / "live", home / "clean"
        self.impl = self.live / "impl"

    def baseline(self, name: str, check: Callable[[], object], *, again: bool = False) -> None:
        """Once for each key, run `check` without a fault, and keep what it builds. It raises if it fails."""
        record = self.home / "passed"  # absent while the snapshot is being written
        passed = record.read_text(encoding="utf-8").split("\n") if record.exists() else []
        if passed[:1] == [self._key] and name in passed and not again:
            return
        if not passed:
            shutil.rmtree(self.clean, ignore_errors=True)
        _mirror(self.clean, self.live)
        if passed[:1] != [self._key]:
            passed = [self._key]
            self._update()
        check()
        record.unlink(missing_ok=True)
        _mirror(self.live, self.clean)
        record.write_text("\n".join([*passed, name]), encoding="utf-8")

    def _update(self) -> None:
        wanted, present = sources(self._source), sources(self.impl)
        for name in present.keys() - wanted.keys():
            (self.impl / name).unlink()
        for name in (name for name in wanted if wanted[name] != present.get(name)):
            (self.impl / name).parent.mkdir(parents=True, exist_ok=True)
            (self.impl / name).write_bytes(wanted[name])

    def restore(self) -> None:
        _mirror(self.clean, self.live)

    def plant(self, mutant: Mutant) -> None:
        """After `restore`. Planting it again keeps what was built of it."""
        if (self.impl / mutant.file).read_bytes() != mutant.text:
            (self.impl / mutant.file).write_bytes(mutant.text)

    def changed_objects(self, build: Path) -> list[str]:
        before = self.clean / build.relative_to(self.live)
        objects = sorted(path.relative_to(build) for path in build.rglob("*.o"))
        return [str(name) for name in objects if (build / name).read_bytes() != (before / name).read_bytes()]


@contextmanager
def workspace(field: str, source: Path, key: str) -> Iterator[Workspace]:
    """The first for this field that no other process is using."""
    for slot in itertools.count():
        home = cache_directory("mutation", field, str(slot)).resolve()
        try:
            lock = FileLock(home / "lock").acquire(blocking=False)
        except Timeout:
            continue
        with lock:
            yield Workspace(home, source, key)
            return
