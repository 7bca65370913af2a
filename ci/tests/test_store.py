"""Stored evidence adds up, and no failure is hidden by a pass that is not a repeat of its check."""

import gzip
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from taucheck.diff.findings import Finding
from taucheck.diff.scope import Scope
from taucheck.evidence import files
from taucheck.evidence.provenance import PARTS, Provenance
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.evidence.standing import standing
from taucheck.fuzz.campaign import Campaign
from taucheck.fuzz.supervisor import Result
from taucheck.gate import campaigns, provenance
from taucheck.impl.source import source_directory
from taucheck.spec.errors import BadInput, Exit

NOW = dict.fromkeys(PARTS, "now")
BEFORE = NOW | {"c": "before"}
PASS = Evidence("diff", "field.mul", "it holds", "cases", Outcome.PASSED, "gf163", "portable", 5)
FAIL, GAVE_UP, SKIP = (replace(PASS, outcome=o) for o in (Outcome.FAILED, Outcome.UNKNOWN, Outcome.NOT_RUN))
MORE, OTHER = replace(PASS, count=9), replace(PASS, domain="gf283")
BROKEN = Evidence("diff", "set-up", "the check runs to its end", "none", Outcome.UNKNOWN)
THEIR_PASS, THEIR_FAIL = (replace(record, target="cmd:adapter") for record in (PASS, FAIL))
ALL, ALL_FAIL = (replace(record, domain="") for record in (PASS, FAIL))
WHOLE, NARROW = {"stage": ["diff"]}, {"stage": ["diff"], "curve": ["gf283"]}

# name: (the older record and its run, the newer record and its run, what stands)
HISTORIES = {
    "curves add up": (PASS, {}, OTHER, {}, [OTHER, PASS]),
    "the newer replaces the older": (PASS, {}, MORE, {}, [MORE]),
    "compilers add up": (PASS, {}, MORE, {"compiler": "clang"}, [MORE, PASS]),
    "a failure replaces a pass": (PASS, {}, FAIL, {}, [FAIL]),
    "a skip replaces nothing": (PASS, {}, SKIP, {}, [SKIP, PASS]),
    "a pass replaces a skip": (SKIP, {}, PASS, {}, [PASS]),
    "other source does not replace the present": (PASS, {}, MORE, {"source": BEFORE}, [PASS]),
    "a newer failure of other source stays": (PASS, {}, FAIL, {"source": BEFORE}, [FAIL, PASS]),
    "a mended failure goes": (FAIL, {"source": BEFORE}, PASS, {}, [PASS]),
    "a repeat replaces a failure": (FAIL, {}, PASS, {}, [PASS]),
    "another seed is no repeat": (FAIL, {"seed": 1}, PASS, {}, [PASS, FAIL]),
    "another compiler is no repeat": (FAIL, {"compiler": "clang"}, PASS, {}, [PASS, FAIL]),
    "another processor is no repeat": (FAIL, {"cpu": "old"}, PASS, {}, [PASS, FAIL]),
    "another curve is no repeat": (FAIL, {"source": BEFORE}, OTHER, {"scope": NARROW}, [OTHER, FAIL]),
    "a timed run is no repeat": (FAIL, {"timed": True}, PASS, {"timed": True}, [PASS, FAIL]),
    "no verdict is no repeat": (FAIL, {"source": BEFORE}, GAVE_UP, {"scope": WHOLE}, [GAVE_UP, FAIL]),
    "a skip is no repeat": (FAIL, {"source": BEFORE}, SKIP, {"scope": WHOLE}, [SKIP, FAIL]),
    "an undated failure may be the newer": (FAIL, {"date": ""}, PASS, {}, [PASS, FAIL]),
    "one failure is shown once": (FAIL, {"date": ""}, FAIL, {}, [FAIL]),
    "an outside target may be mended": (
        THEIR_FAIL,
        {"timed": True},
        THEIR_PASS,
        {"timed": True},
        [THEIR_PASS],
    ),
    "a wider run clears a broken one": (BROKEN, {"scope": NARROW}, PASS, {"scope": WHOLE}, [PASS]),
    "a narrower run does not": (BROKEN, {"scope": WHOLE}, OTHER, {"scope": NARROW}, [OTHER, BROKEN]),
    "nor does it speak for all curves": (ALL_FAIL, {"scope": WHOLE}, ALL, {"scope": NARROW}, [ALL, ALL_FAIL]),
    "what no longer exists goes": (OTHER, {"source": BEFORE}, PASS, {"scope": WHOLE}, [PASS]),
}


@pytest.mark.parametrize("name", HISTORIES)
def test_what_stands(name):
    older, old, newer, new, expected = HISTORIES[name]
    runs = [
        files.Stored(Path(), Provenance(**{"source": NOW, "date": date} | run), [record])
        for record, run, date in ((newer, new, "2"), (older, old, "1"))
    ]
    assert [fact.record for fact in standing(runs, NOW)] == expected


def keep(tmp_path, records, *curves, **more):
    settings = Settings(Selection.named(curves), directory=tmp_path, **more)
    return provenance.begin(settings, "diff").keep(records)


def kept(tmp_path):
    return [record for run in files.load(tmp_path) for record in run.records]


def test_runs_at_once_and_a_killed_one_lose_nothing(tmp_path):
    records = [replace(PASS, domain=name) for name in ("gf127", "gf163", "gf233", "gf283")]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda record: keep(tmp_path, [record], record.domain), records))
    (tmp_path / "evidence" / "killed.json.part").write_bytes(b"\x1f\x8b")
    assert set(kept(tmp_path)) == set(records)


def test_only_a_whole_repeat_removes_a_file(tmp_path):
    keep(tmp_path, [PASS, OTHER])
    keep(tmp_path, [GAVE_UP])
    keep(tmp_path, [SKIP, OTHER])
    assert len(files.load(tmp_path)) == 3
    keep(tmp_path, [FAIL], seed=1)
    keep(tmp_path, [MORE])
    assert set(kept(tmp_path)) == {FAIL, MORE}


def test_a_campaign_keeps_a_finding_at_once_and_passes_only_what_ran(tmp_path, monkeypatch):
    midway = []
    (path := tmp_path / "f.json").touch()

    def run(_campaign, _jobs, _scheduler, watch):
        finding = Finding("pclmul", "field.mul gf163 1 2", "wrong", "ok 2", "ok 3")
        watch(result := Result(findings={path: finding}))
        midway.extend((r.outcome, r.reproduce) for r in kept(tmp_path))
        runs = {"portable": 4, "pclmul": 4, "pmull": 0}
        result.progress.runs.update({("field.mul gf163", backend): n for backend, n in runs.items()})
        return result

    monkeypatch.setattr(campaigns, "run", run)
    assert campaigns.command(Campaign(Settings(directory=tmp_path, targets=()), Scope()), [], None, None) == 1
    assert midway == [(Outcome.FAILED, f"taucheck replay {path}")]
    found = sorted((r.subject, r.domain, r.target, r.outcome) for r in kept(tmp_path))
    assert found == [("field.mul", "gf163", "pclmul", "failed"), ("field.mul", "gf163", "portable", "passed")]


def test_a_folder_that_cannot_be_written_costs_only_the_copy(tmp_path, capsys):
    (tmp_path / "evidence").write_text("")
    assert keep(tmp_path, [PASS]).cpu
    assert "the evidence is not kept" in capsys.readouterr().err


def test_the_digest_follows_the_c_and_nothing_else(tmp_path):
    copy = Path(shutil.copytree(source_directory(), tmp_path / "impl"))
    (copy / "build").mkdir()
    for name in ("CMakeCache.txt", "probe.c"):
        (copy / "build" / name).write_text("")
    header = copy / "include" / "bec.h"
    header.write_bytes(header.read_bytes().replace(b"\n", b"\r\n"))
    (copy / "tests" / "test_packaging.py").unlink()  # an install lacks it
    ours = provenance.source(None)
    assert provenance.source(copy) == ours
    (copy / "tests" / "misuse.c").write_text("")
    assert provenance.source(copy) != ours
    shutil.copy(source_directory() / "tests" / "misuse.c", copy / "tests")

    run = provenance.begin(Settings(impl=copy))
    assert run.began.commit == ""
    header.write_text("")
    assert [part for part, digest in provenance.source(copy).items() if digest != ours[part]] == ["c"]
    assert run.ended().source == ours | {"c": ""}


def test_a_command_keeps_its_records_with_their_provenance(taucheck, tmp_path):
    assert taucheck("chain", "--m", 163, "--mul", 5, "--sqr", 1, "--dir", "d").returncode == 0
    (stored,) = files.load(tmp_path / "d")
    assert stored.provenance.command == "taucheck chain --m 163 --mul 5 --sqr 1 --dir d"
    assert stored.provenance.source == provenance.source(None)
    assert stored.records[0].figures == {"bytes": 0, "cost in thousandths": 1000 * (9 * 5 + 162)}


GOOD = files.document([PASS], Exit.HELD, Provenance(NOW))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_however_it_was_saved(tmp_path, encoding):
    (path := tmp_path / "e.json").write_text(json.dumps(GOOD, indent=1), encoding, newline="\r\n")
    assert files.read(path).records == [PASS]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (b"[]", "not an evidence file"),
        (gzip.compress(json.dumps(GOOD).encode())[:-20], "damaged"),
        (GOOD | {"version": 2}, "has version '2'"),
        (GOOD | {"evidence": [{"stage": "diff"}]}, "incomplete"),
        (GOOD | {"evidence": [vars(PASS) | {"outcome": "fine"}]}, "'fine' is not a valid Outcome"),
        (GOOD | {"evidence": [vars(PASS) | {"figures": {"lines": "9"}}]}, "`figures` is"),
        (GOOD | {"run": {"scope": {"stage": 1}}}, "`scope` is"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, cause):
    (path := tmp_path / "e.json").write_bytes(
        json.dumps(content).encode() if isinstance(content, dict) else content
    )
    with pytest.raises(BadInput, match=f"e.json .*{cause}"):
        files.read(path)
