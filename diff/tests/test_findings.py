import json
from dataclasses import replace
from pathlib import Path

import pytest

from taucheck.diff import findings
from taucheck.diff.findings import Finding

FINDING = Finding("sage", "field.add gf163 1 2", "wrong result: digit 7", "ok 3", "ok 4")


def test_the_signature_ignores_the_input_and_the_particulars():
    same = replace(FINDING, request="field.add gf163 5 6", fault="wrong result: digit 9", got="ok 0")
    assert same.signature == FINDING.signature
    others = [
        replace(FINDING, request="field.mul gf163 1 2"),
        replace(FINDING, request="field.add gf233 1 2"),
        replace(FINDING, target="portable"),
        replace(FINDING, fault="the target crashed"),
    ]
    assert len({finding.signature for finding in [FINDING, *others]}) == 5


def test_a_finding_survives_saving(tmp_path):
    path = findings.save(FINDING, tmp_path)
    assert findings.load(path) == FINDING
    assert list(path.parent.iterdir()) == [path]


def test_an_interrupted_save_keeps_the_earlier_file(tmp_path, monkeypatch):
    path = findings.save(FINDING, tmp_path)

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        findings.save(replace(FINDING, got="ok 5"), tmp_path)
    assert findings.load(path) == FINDING
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, "is not a finding"),
        ({"version": 2}, "version 1"),
        ({"request": 5}, "`request` is missing or is not text"),
        ({"request": "field.add gf164 1 2"}, "unknown curve or field 'gf164'"),
        ({"target": "nothing"}, "unknown target"),
        ({"target": "cmd:touch ran"}, "give --target"),
        ({"target": "portable", "impl": "/somewhere"}, "give --impl"),
    ],
)
def test_replay_refuses_a_bad_or_foreign_file(cli, tmp_path, change, cause):
    path = findings.save(FINDING, tmp_path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    result = cli("replay", path)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert cause in result.err
    assert not Path("ran").exists()


@pytest.mark.parametrize("content", [None, b"", b"\xff\x00", b"[" * 100_000])
def test_replay_of_something_else(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "file.json").write_bytes(content)
    result = cli("replay", "file.json")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "file.json" in result.err


def test_replay_names_the_layer_that_is_at_fault(cli, script):
    source = (Path(__file__).parents[1] / "examples" / "adapter.py").read_text()
    target = script(source.replace("    return g\n", "    return g ^ 4\n"))
    assert cli("diff", "--target", target, "--curve", "K-163", "--op", "point.add").status == 1
    result = cli("replay", *Path(".taucheck/findings").iterdir())
    assert "diverges R.x" in result.out
    assert "field.inv sect163k1" in result.out.partition("A simpler step")[2]
