"""The GitHub workflow: actionlint accepts it, and its commands are ones that taucheck has."""

import re
import shlex
import subprocess

import pytest
import typer.main
import yaml

from taucheck.cli.main import application
from taucheck.impl.packages import Pin
from taucheck.spec import resources

WORKFLOWS = resources.path(".github/workflows")
STARTER = resources.path("fuzz/examples/starter/workflow.yml")
TEXT = (WORKFLOWS / "gate.yml").read_text(encoding="utf-8")
WORKFLOW = yaml.safe_load(TEXT)
STEPS = WORKFLOW["jobs"]["gate"]["steps"]


def actionlint(text):
    program = Pin.named("actionlint").install()
    command = [program, "-no-color", "-shellcheck", program.with_name("shellcheck"), "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True)


@pytest.mark.parametrize("path", [*sorted(WORKFLOWS.iterdir()), STARTER], ids=lambda path: path.name)
def test_actionlint_accepts_it(path):
    done = actionlint(path.read_text(encoding="utf-8"))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("!cancelled()", "!canceled()", 'undefined function "canceled"'),
        ("contents: read", "content: read", "unknown permission scope"),
        ("--out .taucheck/report", "--out $HOME/report", "shellcheck reported"),
    ],
)
def test_actionlint_catches_a_planted_fault(right, wrong, complaint):
    done = actionlint(TEXT.replace(right, wrong))
    assert done.returncode == 1
    assert complaint in done.stdout


def test_the_results_of_a_failed_gate_are_kept_and_it_fails_the_job():
    tests = next(step for step in STEPS if step.get("run") == "ci/test")
    report = next(step for step in STEPS if step.get("run", "").startswith("./taucheck report"))
    upload = next(step for step in STEPS if "upload-artifact" in step.get("uses", ""))
    assert STEPS.index(tests) < STEPS.index(report) < STEPS.index(upload)
    assert report["if"] == upload["if"] == "${{ !cancelled() }}"
    assert "continue-on-error" not in TEXT
    junit, site = upload["with"]["path"].split()
    assert f"--junit {junit}" in resources.path("ci/test").read_text(encoding="utf-8")
    _, command, option, path = shlex.split(report["run"])
    options = typer.main.get_command(application()).commands[command].params
    assert any(option in parameter.opts for parameter in options)
    assert f"{path}/" == site


def test_it_can_only_read_and_its_actions_are_pinned():
    assert WORKFLOW["permissions"] == {"contents": "read"}
    assert all(re.search(r"@[0-9a-f]{40}$", step["uses"]) for step in STEPS if "uses" in step)
