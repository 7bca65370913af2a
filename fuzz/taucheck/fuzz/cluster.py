"""Workers on a Dask cluster. Each Dask worker is a host (`host.py`), and runs one for each thread."""

import logging
import pickle
import re
import time
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from taucheck.diff import findings, linked
from taucheck.fuzz import corpus, host
from taucheck.fuzz.campaign import Assignment, Campaign
from taucheck.fuzz.progress import Found, Message
from taucheck.fuzz.workers import TICK
from taucheck.impl.source import source_directory
from taucheck.runtime.digests import source_files
from taucheck.runtime.pool import Ended
from taucheck.spec.errors import BadInput, CouldNotCheck, quoted

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 5
REPLY_SECONDS = 60
"""For the scheduler, for a host, and for a first host to come back after all were lost."""
MOST_FAILURES = 3
"""Then a host is used no more."""
MAX_SOURCE_BYTES = 1 << 28
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-f:.]+\]):([0-9]{1,5})", re.ASCII)


@dataclass(frozen=True)
class _Call:
    """Unpickling it makes the call. To the scheduler it is bytes, so that needs no taucheck."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


def _call(function: Callable[..., Any], *arguments: Any) -> tuple[Any, bytes]:
    return pickle.loads, pickle.dumps(_Call(function, arguments))


def _sources(campaign: Campaign) -> dict[Path, bytes]:
    """The user's files. An adapter is built here first, which shows what it includes."""
    paths = linked.inputs(campaign.adapter) if campaign.adapter else set()
    if campaign.settings.impl:
        source = source_directory(campaign.settings.impl)
        paths = {*source_files(source), *source_files(source / "examples")}  # CMake looks for those too
    if sum(path.stat().st_size for path in paths) > MAX_SOURCE_BYTES:
        raise BadInput(f"the sources to send to the cluster have more than {MAX_SOURCE_BYTES} bytes")
    return {path: path.read_bytes() for path in paths}


@contextmanager
def connect(
    text: str, campaign: Campaign, jobs: int | None, notify: Callable[[str], None]
) -> Iterator["ClusterWorkers"]:
    """`jobs` bounds the number of fuzzing workers."""
    address = text.strip().lower().removesuffix("/")
    if not (match := _ADDRESS.fullmatch(address)) or not 0 < int(match[1]) < 1 << 16:
        raise BadInput(f"{quoted(text)} is not a scheduler's address, which has the form tcp://HOST:PORT")
    try:
        import distributed
    except ImportError:
        raise CouldNotCheck("--scheduler needs Dask's `distributed`: install `taucheck[cluster]`") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs tracebacks for what is handled here
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client: Any = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except Exception as error:
        raise CouldNotCheck(
            f"no Dask scheduler answers at {address}: {_brief(error.__cause__ or error)}"
        ) from None
    try:
        workers = ClusterWorkers(client, campaign, jobs, notify)
        try:
            yield workers
        finally:
            workers.close()
    finally:
        with suppress(Exception):
            client.close(timeout=CONNECT_SECONDS)


def _brief(error: BaseException) -> str:
    return str(error).partition("\n")[0][:300] or type(error).__name__


@dataclass
class _Host:
    threads: int
    orders: host.Orders
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    workers: dict[int, int] = field(default_factory=dict)
    """The shard of each."""
    spent: int = 0
    """Threads whose worker has had its time."""
    step: Any = None
    """The future of the step that is under way."""
    since: float = 0

    @property
    def free(self) -> int:
        return self.threads - self.spent - len(self.workers)


class ClusterWorkers:
    def __init__(
        self, client: Any, campaign: Campaign, jobs: int | None, notify: Callable[[str], None]
    ) -> None:
        self._client, self._settings, self._jobs, self._notify = client, campaign.settings, jobs, notify
        self._hosts: dict[str, _Host] = {}
        self._failures: Counter[str] = Counter()
        self._failure = CouldNotCheck("the cluster has lost all its workers")
        self._messages: list[tuple[int, Message]] = []
        self._release = host.release()
        deadline = time.monotonic() + FIRST_WORKER_SECONDS
        while not (present := self._present()):
            if time.monotonic() > deadline:
                raise CouldNotCheck("the scheduler has no workers; start some with `dask worker ADDRESS`")
            time.sleep(TICK)
        for address, flaw in self._flaws(list(present)).items():
            raise CouldNotCheck(f"the Dask worker {address} {flaw}")
        self._sources = _sources(campaign)
        self._hosts = {address: self._host(threads) for address, threads in present.items()}
        self._polled = self._last_had_hosts = time.monotonic()

    def free(self) -> int:
        hosts = self._hosts.values()
        idle = sum(max(0, h.free) for h in hosts)
        return min(idle, self._jobs - sum(h.threads - h.free for h in hosts)) if self._jobs else idle

    def start(self, assignment: Assignment) -> bool:
        if not (chosen := max(self._hosts.values(), key=lambda h: h.free, default=None)):
            return False
        impl = self._settings.impl and source_directory(self._settings.impl)
        campaign = replace(assignment.campaign, settings=replace(self._settings, impl=impl))
        chosen.orders.start.append(replace(assignment, campaign=campaign))
        chosen.workers[assignment.worker] = assignment.shard
        return True

    def stop(self, worker: int) -> None:
        for h in self._hosts.values():
            if worker in h.workers and worker not in h.orders.stop:
                h.orders.stop.append(worker)

    def gather(self) -> list[tuple[int, Message]]:
        if time.monotonic() > self._polled + host.STEP_SECONDS:
            self._poll_hosts()
        for address, h in list(self._hosts.items()):
            try:
                self._advance(address, h)
            except CouldNotCheck as error:
                self._fail(address, error)
                self._lose(address)
            else:
                if self._failures[address] >= MOST_FAILURES:
                    self._lose(address)
        time.sleep(0 if self._messages else TICK / 2)
        messages, self._messages = self._messages, []
        return messages

    def survives(self, error: Exception) -> bool:
        return True

    def close(self) -> None:
        """A host that does not hear this ends the campaign's processes when their lease runs out."""
        for address, h in self._hosts.items():
            with suppress(Exception):
                if h.step:
                    h.step.result(timeout=CONNECT_SECONDS)
                if h.orders.sources is None:
                    self._client.run(
                        *_call(host.close, h.key), workers=[address], callback_timeout=CONNECT_SECONDS
                    )

    def _host(self, threads: int) -> _Host:
        return _Host(threads, host.Orders(self._sources))

    def _present(self) -> dict[str, int]:
        try:
            return dict(self._client.nthreads(callback_timeout=REPLY_SECONDS))
        except Exception as error:
            self._hosts.clear()
            raise CouldNotCheck(f"the scheduler has gone: {_brief(error)}") from None

    def _flaws(self, addresses: list[str]) -> dict[str, str]:
        """Why each of these Dask workers cannot take part, if it cannot."""
        try:
            options = {"workers": addresses, "on_error": "return", "callback_timeout": REPLY_SECONDS}
            releases = self._client.run(*_call(host.release), **options)
        except Exception as error:
            releases = dict.fromkeys(addresses, error)
        return {
            address: f"has taucheck {theirs}, and this is {self._release}"
            if isinstance(theirs, str)
            else f"cannot run taucheck {self._release}: {_brief(theirs)}"
            for address, theirs in releases.items()
            if theirs != self._release
        }

    def _poll_hosts(self) -> None:
        present = self._present()
        for address in self._hosts.keys() - present.keys():
            self._notify(f"lost the Dask worker {address}; its work goes to the others")
            self._lose(address)
        usable = [address for address in present if self._failures[address] < MOST_FAILURES]
        if new := [address for address in usable if address not in self._hosts]:
            flaws = self._flaws(new)
            for address in new:
                if address in flaws:
                    self._fail(address, CouldNotCheck(f"it {flaws[address]}"))
                else:
                    self._notify(f"the Dask worker {address} has joined")
                    self._hosts[address] = self._host(present[address])
        self._polled = time.monotonic()
        if self._hosts:
            self._last_had_hosts = self._polled
        elif (present and not usable) or self._polled > self._last_had_hosts + REPLY_SECONDS:
            raise self._failure

    def _fail(self, address: str, error: Exception) -> None:
        self._failures[address] += 1
        self._failure = CouldNotCheck(f"the Dask worker {address} failed: {error}")
        if self._failures[address] == 1:
            self._notify(str(self._failure))

    def _lose(self, address: str) -> None:
        h = self._hosts.pop(address)
        self._messages += [(worker, Ended(error=CouldNotCheck("its host was lost"))) for worker in h.workers]

    def _advance(self, address: str, h: _Host) -> None:
        if h.step and h.step.done():
            try:
                news = h.step.result(timeout=REPLY_SECONDS)
            except Exception as error:
                raise CouldNotCheck(_brief(error)) from None
            h.step = None
            self._receive(address, h, news)
        if h.step and time.monotonic() > h.since + REPLY_SECONDS:
            raise CouldNotCheck(f"it has run no task of this campaign for {REPLY_SECONDS} s")
        if not h.step and h.workers:
            key = f"taucheck-{uuid.uuid4().hex}"
            h.step = self._client.submit(*_call(host.step, h.key, h.orders), key=key, workers=[address])
            h.orders, h.since = host.Orders(), time.monotonic()

    def _receive(self, address: str, h: _Host, news: host.News) -> None:
        if news.idle:
            h.orders.sources = self._sources
        for shard, line in news.entries:
            corpus.unpack([line], corpus.Store(self._settings.directory).live / str(shard))
            for other in self._hosts.values():
                if other is not h and shard in other.workers.values():
                    other.orders.entries.append((shard, line))
        for worker, message in news.messages:
            if isinstance(message, Found):
                message = self._keep(message.finding)
            elif isinstance(message, Ended):
                del h.workers[worker]
                if message.error:
                    self._fail(address, message.error)
                else:
                    h.spent += 1
            self._messages.append((worker, message))

    def _keep(self, finding: findings.Finding) -> Found:
        if finding.impl and self._settings.impl:
            finding = replace(finding, impl=str(self._settings.impl.absolute()))
        return Found(finding, findings.save(finding, self._settings.directory, self._settings.registry))
