"""A campaign's side of a Dask worker. It runs in task threads, so it never imports Sage.

The fuzzing goes on in processes of its own. A task is one short `step`, which brings them orders and takes
back what they have found.
"""

import shutil
import tempfile
import threading
import time
from dataclasses import dataclass, field, replace
from importlib import import_module, metadata
from pathlib import Path

from taucheck.fuzz import corpus
from taucheck.fuzz.campaign import Assignment
from taucheck.fuzz.progress import Message
from taucheck.fuzz.workers import LocalWorkers
from taucheck.runtime.cache import cache_directory, exclusive
from taucheck.runtime.digests import short_digest, source_digest
from taucheck.spec import resources
from taucheck.spec.errors import CouldNotCheck

STEP_SECONDS = 1
LEASE_SECONDS = 120
"""With no step for this long the campaign is taken to be gone, and its processes are ended."""
_PACKAGES = ("spec", "model", "impl", "diff", "fuzz")
_C_FOLDERS = (
    *(f"impl/{name}" for name in ("include", "src", "portable", "simd", "variants", "dispatch")),
    "fuzz",
)


def release() -> str:
    """The version, and a digest of the code and data on which a campaign's verdict depends."""
    packages = [Path(import_module(f"taucheck.{name}").__path__[0]) for name in _PACKAGES]
    sources = source_digest(*packages, *map(resources.path, _C_FOLDERS))
    return f"{metadata.version('taucheck')} ({short_digest(sources)})"


@dataclass
class Orders:
    sources: dict[Path, bytes] | None = None
    """In the first step only, and after the host was idle: the user's files, by their absolute paths."""
    start: list[Assignment] = field(default_factory=list)
    stop: list[int] = field(default_factory=list)
    entries: list[tuple[int, str]] = field(default_factory=list)
    """What other hosts have added to the corpus, each with its shard."""


@dataclass(frozen=True)
class News:
    messages: list[tuple[int, Message]]
    entries: list[tuple[int, str]]
    idle: bool
    """No worker is left, so the host has forgotten the campaign."""


def _unpack(sources: dict[Path, bytes]) -> Path:
    """Into a folder that is named for the contents, so that a resumed campaign finds its build."""
    with exclusive(cache_directory("shipped", short_digest(sorted(sources.items())))) as home:
        if not (home / "complete").exists():
            for path, content in sources.items():
                copy = home / "root" / path.relative_to("/")
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
            (home / "complete").touch()
    return (home / "root").resolve()


class _Session:
    def __init__(self, sources: dict[Path, bytes]) -> None:
        from distributed import get_worker

        self._root = _unpack(sources)
        self._folder = Path(tempfile.mkdtemp(prefix="taucheck-", dir=get_worker().local_directory))
        self._live = corpus.Store(self._folder).live
        self._workers = LocalWorkers(0)
        self._shards: set[int] = set()
        self._shared: set[tuple[int, str]] = set()
        """The shard and the name of each entry that the campaign has too."""
        self.lease: threading.Timer | None = None

    def step(self, orders: Orders) -> News:
        for assignment in orders.start:
            self._shards.add(assignment.shard)
            self._shared.update((assignment.shard, corpus.name(line)) for line in assignment.stored)
            self._workers.start(self._here(assignment))
        for worker in orders.stop:
            self._workers.stop(worker)
        for shard, line in orders.entries:
            self._shared.add((shard, corpus.name(line)))
            corpus.unpack([line], self._live / str(shard))
        messages, deadline = [], time.monotonic() + STEP_SECONDS
        while time.monotonic() < deadline and not self._workers.idle:
            messages += self._workers.gather()
        entries = [(shard, line) for shard in self._shards for line in self._fresh(shard)]
        return News(messages, entries, self._workers.idle)

    def _fresh(self, shard: int) -> list[str]:
        lines = list(corpus.entries(self._live / str(shard), lambda name: (shard, name) not in self._shared))
        self._shared.update((shard, corpus.name(line)) for line in lines)
        return lines

    def _here(self, assignment: Assignment) -> Assignment:
        campaign, settings = assignment.campaign, assignment.campaign.settings
        impl = settings.impl and self._root / settings.impl.relative_to("/")
        adapter = campaign.adapter and replace(campaign.adapter, root=self._root)
        settings = replace(settings, impl=impl, directory=self._folder)
        return replace(assignment, campaign=replace(campaign, settings=settings, adapter=adapter))

    def close(self) -> None:
        self._workers.close()
        shutil.rmtree(self._folder, ignore_errors=True)


_sessions: dict[str, _Session] = {}
"""Those that are between steps. Whoever takes one out has it alone."""


def step(key: str, orders: Orders) -> News:
    if not (session := _sessions.pop(key, None) if orders.sources is None else _Session(orders.sources)):
        raise CouldNotCheck("it has lost the campaign's processes")
    if session.lease:
        session.lease.cancel()
    try:
        news = session.step(orders)
    except BaseException:
        session.close()
        raise
    if news.idle:
        session.close()
        return news
    session.lease = threading.Timer(LEASE_SECONDS, close, [key])
    session.lease.daemon = True
    _sessions[key] = session
    session.lease.start()
    return news


def close(key: str) -> None:
    if session := _sessions.pop(key, None):
        if session.lease:
            session.lease.cancel()
        session.close()
