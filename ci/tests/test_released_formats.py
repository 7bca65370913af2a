"""What release 0.1.0 (commit d94668a) stored still opens. That release wrote the files of `data/0.1.0`:

    taucheck diff --curve K-163 --op field.add --target 'cmd:python3 wrong.py' --json evidence.json
    taucheck fuzz --curve gf127 --op field.sqrt --no-variants --time 3
    taucheck mutate --count 1 --curve gf127 --file src/field.c --stage diff --json mutation.json
    taucheck vectors export --curve gf127        # compressed since

`known.toml` is the list that it shipped for OpenSSL. None of them may be written again.
"""

import gzip
import shutil
from pathlib import Path

import pytest

from taucheck.diff import findings, known
from taucheck.evidence import files
from taucheck.evidence.record import About, Outcome
from taucheck.fuzz import corpus
from taucheck.mutation import results

DATA = Path(__file__).parent / "data" / "0.1.0"
WRONG, LAX = sorted((DATA / "findings").iterdir())
ADAPTER = "cmd:python3 wrong.py"


@pytest.fixture
def kept(tmp_path):
    return shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)


def test_a_finding_keeps_its_signature_and_is_replayed(taucheck, kept):
    assert [path.stem.rpartition("-")[2] for path in (WRONG, LAX)] == [
        findings.load(path).signature for path in (WRONG, LAX)
    ]
    done = taucheck("replay", WRONG, "--target", ADAPTER)
    assert (done.returncode, "wrong result" in done.stdout) == (1, True), done.stderr


def test_known_differences_cover_what_they_did():
    differences = known.load(DATA / "known.toml")
    assert [any(d.covers(findings.load(path)) for d in differences) for path in (WRONG, LAX)] == [False, True]


def test_the_corpus_is_read_and_written_back_unchanged(kept):
    store = corpus.Store(kept)
    lines = corpus.read(store.file)
    assert len(lines) == 7
    assert list(map(corpus.canonical, lines)) == lines == store.fold()


def test_evidence_is_read_and_reported_as_stale(taucheck, kept):
    given = files.read(DATA / "evidence.json")
    stored, _ = files.load(DATA)
    assert stored.records == given.records
    assert stored.provenance.commit.startswith("d94668a")
    assert {(r.outcome, r.target, r.about, r.emulated) for r in given.records} == {
        (Outcome.FAILED, ADAPTER, About.CODE, False)
    }
    done = taucheck("explain", "field.add", "--dir", ".", "--curve", "K-163")
    assert (done.returncode, "stale (was: failed) diff" in done.stdout) == (0, True), done.stderr


def test_mutation_results_give_the_same_rates():
    *mutants, sample = files.read(DATA / "mutation.json").records
    again = results.rates(mutants[-sample.figures["drawn"] :], sample.figures["population"], sample.seed)
    assert (again.figures, again.outcome) == (sample.figures, Outcome.PASSED)


def test_exported_vectors_pass(taucheck, tmp_path):
    (tmp_path / "old.json").write_bytes(gzip.decompress((DATA / "gf127_field.json.gz").read_bytes()))
    done = taucheck("vectors", "run", "old.json", "--target", "sage")
    assert (done.returncode, "797 passed" in done.stdout) == (0, True), done.stdout + done.stderr
