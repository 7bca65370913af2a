"""`fuzz --scheduler`, with real Dask processes on loopback, each in a folder of its own."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

import taucheck.fuzz as package
from taucheck.diff import findings
from taucheck.fuzz import corpus
from taucheck.impl import toolchain

BIN = Path(sys.executable).parent
PRODUCT = "    gf163 c = {{0}};\n"
TRIGGER = PRODUCT + "    if (a.w[1] == UINT64_C(0x8badf00d12345678))\n        return c;\n"
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, home, stack, eventually):
        self.home, self._stack, self._eventually = home, stack, eventually
        file = home / "scheduler.json"
        self.scheduler = self.start(
            "scheduler", "dask", "scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", file
        )
        eventually(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, name, program, *arguments, cwd=None, env=None):
        (folder := self.home / name).mkdir()
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(
                [BIN / program, *arguments],
                cwd=cwd or folder,
                stdout=log,
                stderr=log,
                env=os.environ | (env or {}),
            )
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process

    def log(self, name):
        return (self.home / name / "log").read_text()

    def worker(self, name, **env):
        """It has a cache of its own, and so shares no build."""
        env |= {"TAUCHECK_CACHE": str(self.home / name / "cache"), "TAUCHECK_CLANG": str(toolchain.clang())}
        options = ("--no-nanny", "--nthreads", "1", "--local-directory", self.home / name)
        process = self.start(name, "dask", "worker", self.address, *LOOPBACK, *options, env=env)
        self._eventually(lambda: "Registered to" in self.log(name))
        return process

    def campaign(self, name, *arguments, cwd):
        return self.start(name, "taucheck", "fuzz", "--scheduler", self.address, *arguments, cwd=cwd)


@pytest.fixture
def cluster(tmp_path_factory, eventually):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack, eventually)


def fuzzers(worker):
    with suppress(psutil.NoSuchProcess):
        return [p for p in psutil.Process(worker.pid).children(recursive=True) if p.name() == "bec-fuzz"]
    return []


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_campaign_outlives_its_first_worker_and_keeps_what_each_found(
    cluster, library, tmp_path, eventually
):
    store, first = corpus.Store(tmp_path / ".taucheck"), cluster.worker("first")
    campaign = cluster.campaign("campaign", *library(PRODUCT, TRIGGER), cwd=tmp_path)

    def logged(text):
        assert campaign.poll() is None, cluster.log("campaign")
        return text in cluster.log("campaign")

    eventually(lambda: logged("fuzzing link:") and psutil.Process(first.pid).children())
    shutil.rmtree(tmp_path / "my lib")  # the workers can have it through Dask only
    eventually(lambda: logged("found: wrong result") and store.lines())
    second = cluster.worker("second")
    eventually(lambda: logged("has joined") and fuzzers(second))
    (orphan,) = fuzzers(first)
    first.kill()
    eventually(lambda: logged("lost the Dask worker") and gone(orphan))
    before = set(store.lines())
    campaign.send_signal(signal.SIGINT)

    assert campaign.wait() == 1
    assert "answers compared" in cluster.log("campaign")
    assert before <= set(corpus.read(store.file))
    (finding,) = map(findings.load, (tmp_path / ".taucheck" / "findings").glob("*.json"))
    assert "8badf00d12345678" in finding.request
    assert findings.made_here(finding)
    assert not fuzzers(second)
    assert not list((cluster.home / "second").rglob("corpus"))


@pytest.mark.slow
def test_the_fields_of_a_lost_worker_go_to_another_and_a_killed_campaign_resumes(
    cluster, library, tmp_path, eventually
):
    workers = [cluster.worker(name) for name in ("first", "second")]
    options = library()
    adapter = tmp_path / "my lib" / "adapter.c"
    adapter.write_text(
        adapter.read_text().replace('!strstr(curve, "163")', '(!strstr(curve, "163") && !add)')
    )
    (tmp_path / "known.toml").write_text(
        'version = 1\n[[difference]]\nreason = "another field"\nrequest = "* gf127 *"\nfault = "*"\n'
    )
    options += ["--curve", "gf127", "--known", "known.toml"]
    campaign, store = cluster.campaign("killed", *options, cwd=tmp_path), corpus.Store(tmp_path / ".taucheck")
    eventually(lambda: {line.split()[1] for line in store.lines()} == {"gf127", "gf163"})
    workers[0].kill()
    eventually(lambda: len(fuzzers(workers[1])) == 2)
    campaign.kill()
    campaign.wait()
    before = set(store.lines())
    eventually(lambda: not fuzzers(workers[1]))  # when their lease runs out
    assert cluster.campaign("resumed", *options, "--time", "3", cwd=tmp_path).wait() == 0
    assert before <= set(corpus.read(store.file))


@pytest.mark.slow
def test_a_copy_of_libbec_travels_and_its_finding_replays_here(cluster, planted, taucheck, tmp_path):
    cluster.worker("only")
    division = "    bec_fe_mul(F, c, a, &inverse);\n"
    with planted("src/field.c", division, "    inverse.w[0] ^= (b->w[1] >> 9) & 1;\n" + division) as impl:
        options = ("--impl", impl, "--curve", "gf283", "--op", "field.div", "--no-variants", "--time", "600")
        assert cluster.campaign("campaign", *options, cwd=tmp_path).wait() == 1, cluster.log("campaign")
        path = next((tmp_path / ".taucheck" / "findings").glob("*.json"))
        assert findings.load(path).impl == str(impl)
        assert taucheck("replay", path).returncode == 1


@pytest.mark.slow
def test_a_cluster_that_cannot_take_the_campaign_gets_one_line(cluster, taucheck):
    done = taucheck("fuzz", "--scheduler", cluster.address)
    assert (done.returncode, "has no workers" in done.stderr, len(done.stderr.splitlines())) == (3, True, 1)

    other = shutil.copytree(package.__path__[0], cluster.home / "other" / "taucheck" / "fuzz")
    with (other / "judge.py").open("a") as file:
        file.write("MOST_FINDINGS = 13\n")
    cluster.worker("stale", PYTHONPATH=str(cluster.home / "other"))
    done = taucheck("fuzz", "--scheduler", cluster.address)
    assert (done.returncode, "has taucheck 0" in done.stderr, len(done.stderr.splitlines())) == (3, True, 1)


def test_an_address_where_nothing_listens_gets_one_line(taucheck):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        done = taucheck("fuzz", "--scheduler", f"127.0.0.1:{reserved.getsockname()[1]}")
    assert (done.returncode, "no Dask scheduler" in done.stderr, len(done.stderr.splitlines())) == (
        3,
        True,
        1,
    )


@pytest.mark.parametrize("address", ["", "tcp://127.0.0.1", "127.0.0.1:99999"])
def test_a_malformed_address_is_bad_usage(taucheck, address):
    done = taucheck("fuzz", "--scheduler", address)
    assert (done.returncode, "tcp://HOST:PORT" in done.stderr) == (2, True)


def test_without_dask_the_error_names_the_extra(taucheck, tmp_path):
    (tmp_path / "distributed.py").write_text("raise ImportError\n")
    done = taucheck("fuzz", "--scheduler", "127.0.0.1:1", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, "taucheck[cluster]" in done.stderr) == (3, True)
