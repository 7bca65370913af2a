"""The target `bouncycastle`, on the real library."""

import json
import os
import zipfile
from pathlib import Path

import pytest

from taucheck.diff.adapters import bouncycastle
from taucheck.spec.catalogue import operations

TARGET = ("--target", "bouncycastle")


def outcomes(file, outcome):
    evidence = json.loads(Path(file).read_text())["evidence"]
    return {(e["subject"], e["domain"]) for e in evidence if e["outcome"] == outcome and e["target"]}


def test_it_differs_only_as_listed(cli):
    result = cli("diff", "--target", "BouncyCastle", "--curve", "K-163", "--timeout", 60, "--json", "out")
    assert result.status == 0, result.out
    core = {name for name, op in operations().items() if op.core}
    assert {name for name, _ in outcomes("out", "passed")} == core - {"point.halve"}
    assert "hybrid prefix" in result.out


def test_a_fault_in_the_optimised_field_is_found_and_replayed(cli, monkeypatch, tmp_path):
    root_of_z = (0xB6DB6DB6DB6DB6B0).to_bytes(8)
    with zipfile.ZipFile(bouncycastle.jar()) as good, zipfile.ZipFile(tmp_path / "my bc.jar", "w") as bad:
        for name in filter(lambda name: name.startswith("org/"), good.namelist()):
            planted = name.endswith("/SecT163Field.class")
            bad.writestr(name, good.read(name).replace(root_of_z, bytes(8)) if planted else good.read(name))
    monkeypatch.setenv(bouncycastle.VARIABLE, "my bc.jar")
    ops = "--op=field.sqrt", "--op=field.sqr"
    domains = "--curve=gf163", "--curve=gf359"
    assert cli("diff", *TARGET, *domains, *ops, "--timeout", 60, "--json", "out").status == 1
    assert outcomes("out", "failed") == {("field.sqrt", "gf163")}
    assert len(outcomes("out", "passed")) == 3

    [finding] = Path(".taucheck/findings").iterdir()
    monkeypatch.delenv(bouncycastle.VARIABLE)
    assert cli("replay", finding, "--timeout", 60).status == 0


@pytest.mark.slow
def test_every_curve(cli):
    result = cli("diff", *TARGET, "--timeout", 60)
    assert result.status == 0, result.out


@pytest.mark.parametrize(("name", "cause"), [("absent.jar", "No such file"), (__file__, "not a jar")])
def test_a_bad_jar_is_not_a_pass(cli, monkeypatch, name, cause):
    monkeypatch.setenv(bouncycastle.VARIABLE, name)
    result = cli("eval", *TARGET, "field.add K-163 1 2")
    assert result.status == 3
    assert cause in result.err


@pytest.mark.parametrize(
    ("maven", "opt_out", "cause"),
    [
        (f"echo other > {bouncycastle.ARTIFACT}-{bouncycastle.VERSION}.jar", "", "does not have the SHA-256"),
        ("echo '[ERROR] no mirror'; exit 1", "", "no mirror"),
        ("exit 1", "1", "TAUCHECK_NO_INSTALL is set"),
    ],
)
def test_only_the_pinned_jar_is_kept(cli, monkeypatch, tmp_path, maven, opt_out, cause):
    (jars := tmp_path / "jars").mkdir()
    (tmp_path / "mvn").write_text(f"#!/bin/sh\n{maven}\n")
    (tmp_path / "mvn").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("TAUCHECK_NO_INSTALL", opt_out)
    monkeypatch.setattr(bouncycastle, "cache_directory", lambda _: jars)
    result = cli("eval", *TARGET, "field.add K-163 1 2")
    assert result.status == 3
    assert cause in result.err
    assert not list(jars.iterdir())
