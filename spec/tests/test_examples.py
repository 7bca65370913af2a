"""The examples in the specification's pages and in the model's docstrings, and the prompt's refusals."""

import doctest
import importlib
import pkgutil
import re
import shlex
import subprocess
import sys

import pytest

import taucheck.model
from taucheck.model.prompt import Refused, cost, curve, field, formula, run
from taucheck.spec import resources
from taucheck.spec.errors import BadInput

PAGES = {path.name: path.read_text(encoding="utf-8") for path in sorted(resources.path("spec").rglob("*.md"))}
SESSIONS = [name for name, text in PAGES.items() if ">>> " in text]
COMMANDS = re.findall(r"^\$ (?:\./)?taucheck (.*)\n([^$`]*)", "".join(PAGES.values()), re.MULTILINE)
MODULES = [module.name for module in pkgutil.walk_packages(taucheck.model.__path__, "taucheck.model.")]
# Upstream's prompt turns every literal into a Sage integer; this distribution may have no such prompt.
PREPARSED = [False, True] if importlib.util.find_spec("sage.repl") and "sage.all" in sys.modules else [False]


def failures(text, preparsed=False):
    test = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, "page", None, 0)
    if preparsed:
        from sage.repl.preparse import preparse

        exec("from sage.all import *", test.globs)
        for example in test.examples:
            example.source = preparse(example.source)
    return doctest.DocTestRunner().run(test).failed


@pytest.mark.parametrize("preparsed", PREPARSED)
@pytest.mark.parametrize("name", SESSIONS)
def test_a_page_of_examples(name, preparsed):
    assert failures(PAGES[name], preparsed) == 0


def test_a_wrong_example_is_caught():
    assert failures(PAGES["prompt.md"].replace("11M+10S", "11M+9S")) == 1


@pytest.mark.parametrize(("command", "output"), COMMANDS)
def test_a_command_on_a_page(taucheck, command, output):
    assert taucheck(*shlex.split(command)).stdout == output


def test_the_docstrings():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 20


def test_the_command_starts_a_prompt(taucheck):
    done = taucheck("prompt", stdin='run("field.sqr", field("K-163"), 3)\n')
    assert (done.returncode, done.stdout) == (0, "z^2 + 1\n")


def test_a_session_that_has_sage_keeps_its_interrupts():
    """With Python's handler in their place, Ctrl-C would not stop Sage's compiled code."""
    script = """if True:
        import cysignals, cysignals.pysignals as s, signal
        before = s.getossignal(signal.SIGINT)
        import taucheck.model.prompt
        assert s.getossignal(signal.SIGINT) == before"""
    subprocess.run([sys.executable, "-P", "-c", script], check=True)


C = curve("K-163")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: run("point.mull", C), "unknown operation"),
        (lambda: run("point.mul/comb", C, 1, C.G), "no variant"),
        (lambda: run("point.mul", 5, C.G), "takes a curve or field"),
        (lambda: run("point.mul", C, 5), "takes k, P"),
        (lambda: run("point.mul", C.field, 5, C.G), "a curve is needed"),
        (lambda: run("point.mul", C, -5, C.G), "k must be .* negative"),
        (lambda: run("point.mul", C, 0.5, C.G), "k must be"),
        (lambda: run("point.mul", C, 5, 5), "P must be"),
        (lambda: run("point.mul", C, 5, curve("B-163").G), "P must be"),
        (lambda: run("field.sqr", C, field("gf283").z), "a must be"),
        (lambda: run("ld.double", C, (1, 1)), "there must be 3"),
        (lambda: run("tau.recode", "B-163", 5), "does not apply to sect163r2"),
        (lambda: formula("mu4.triple"), "there are mu4.add, "),
        (lambda: formula("jacobian.add"), r"there are affine\.\*, "),
        (lambda: cost(formula("affine.double"), C, (1, 2, 1)), "not an element"),
    ],
)
def test_a_mistake_at_the_prompt_names_its_cause(call, cause):
    with pytest.raises(BadInput, match=cause):
        call()


def test_an_integer_is_not_reduced_on_its_way_in():
    with pytest.raises(Refused, match="bit 163"):
        run(" Field.Sqr", "k163", 1 << 163)
