"""A job that breaks is never a pass, and every view says what the records say."""

import json
import os
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typer

from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Job, Selection, Settings
from taucheck.gate import completeness, runner, views
from taucheck.spec.errors import CouldNotCheck


def record(outcome, **more):
    return Evidence("diff", "field.mul", "it holds", "by hand", outcome, **more)


def test_jobs_that_raise_or_die_have_no_verdict_and_the_rest_still_run():
    good = Job("diff", "good", partial(list, [record(Outcome.PASSED)]), cost=0)
    jobs = [good, Job("diff", "dies", partial(os._exit, 7)), Job("diff", "raises", partial(int, "x")), good]
    found = runner.run_jobs(jobs, workers=1)
    assert [r.outcome for r in found] == [Outcome.PASSED, Outcome.UNKNOWN, Outcome.UNKNOWN, Outcome.PASSED]
    assert "status 7" in found[1].detail
    assert "ValueError" in found[2].detail


def test_a_stage_that_cannot_begin_has_no_verdict():
    def stage(_):
        raise CouldNotCheck("no clang")

    (found,) = runner.run_stages([("fuzz", stage)], Settings())
    assert (found.stage, found.outcome, found.detail) == ("fuzz", Outcome.UNKNOWN, "no clang")


def test_the_three_views_agree(tmp_path, capsys):
    hostile = "[bold]x\x1b[2J</failure>"
    records = [record(outcome, detail=hostile, location="impl/a.c:3") for outcome in Outcome]
    with pytest.raises(typer.Exit) as ending:
        views.conclude(records, json_file=tmp_path / "j", junit_file=tmp_path / "x")
    assert ending.value.exit_code == 1

    shown = capsys.readouterr().out
    assert "[bold]x\\x1b[2J" in shown
    assert "at: impl/a.c:3" in shown
    assert shown.endswith("FAILED: 1 proved, 1 passed, 1 failed, 1 unknown, 1 not run\n")
    document = json.loads((tmp_path / "j").read_text())
    assert (document["version"], document["exit"]) == (1, 1)
    assert [r["outcome"] for r in document["evidence"]] == list(Outcome)
    suites = ElementTree.parse(tmp_path / "x").getroot()
    assert [suites.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "1", "1", None]
    assert suites.find("testsuite").get("skipped") == "1"
    assert [child.tag for case in suites.iter("testcase") for child in case] == [
        "failure",
        "error",
        "skipped",
    ]


def concluded(records, **files):
    with pytest.raises(typer.Exit) as ending:
        views.conclude(records, **files)
    return ending.value.exit_code


def test_totals_count_models_apart_and_bookkeeping_only_if_it_fails(capsys):
    books = record(Outcome.PASSED, about=About.BOOKKEEPING)
    model = record(Outcome.PROVED, about=About.MODEL)
    assert concluded([record(Outcome.PROVED), record(Outcome.PASSED), model, model, books]) == 0
    assert capsys.readouterr().out.endswith("all held: 1 proved, 1 passed; of models: 2 proved\n")
    assert concluded([books]) == 3
    assert concluded([record(Outcome.PASSED), record(Outcome.FAILED, about=About.BOOKKEEPING)]) == 1


def test_an_emulated_backend_has_lines_of_its_own(capsys):
    concluded([record(Outcome.PASSED, target="one"), record(Outcome.PASSED, target="two", emulated=True)])
    lines = capsys.readouterr().out.splitlines()
    assert ["emulated" in line for line in lines if " one" in line] == [False]
    assert ["emulated" in line for line in lines if " two" in line] == [True, True]


@pytest.mark.parametrize(("outcome", "status"), [(Outcome.FAILED, 1), (Outcome.PASSED, 3)])
def test_a_full_disk_hides_no_finding_and_is_no_success(outcome, status, capsys):
    assert concluded([record(outcome)], json_file=Path("/dev/full")) == status
    shown = capsys.readouterr()
    assert f"1 {outcome}" in shown.out
    assert "No space left" in shown.err


@pytest.mark.parametrize(
    ("stage", "missed"), [("diff", "der.decode"), ("fuzz", "der.decode"), ("ct", "bec_ecdh")]
)
def test_what_a_stage_overlooks_fails_the_gate(stage, missed):
    settings = Settings(Selection.named(["K-283"]), ("portable",))
    duties = list(completeness._DUTIES[stage][1](settings, "portable"))
    records = [
        Evidence(stage, subject, "", "", Outcome.PASSED, domain, "portable") for subject, domain in duties
    ]
    assert [r.outcome for r in completeness.check(records, [stage], settings)] == [Outcome.PASSED]
    (found,) = completeness.check([r for r in records if r.subject != missed], [stage], settings)
    assert (found.outcome, found.detail) == (Outcome.FAILED, f"no evidence for {missed} on sect283k1\n")


def test_an_outside_target_does_not_pass_on_the_claims_about_sage():
    settings = Settings(Selection.named(["K-283"]), ("cmd:adapter",))
    records = [record(Outcome.PROVED, target="sage"), record(Outcome.NOT_RUN, target="cmd:adapter")]
    (found,) = completeness.check(records, ["params", "diff"], settings)
    assert (found.outcome, found.target) == (Outcome.UNKNOWN, "cmd:adapter")
    records.append(record(Outcome.PASSED, target="cmd:adapter"))
    assert completeness.check(records, ["params", "diff"], settings) == []
