"""`taucheck prompt`: Python, with the specification loaded."""

import sys

import typer

from taucheck.cli import options
from taucheck.spec import parameter_files


def register(app: typer.Typer) -> None:
    app.command()(prompt)


def prompt(params: options.Params = None) -> None:
    """Start a Python prompt with the Sage specification loaded."""
    import os

    banner = "curve, field, run, formula and cost are defined; help(run) says more. Powers are **, not ^."
    start = f"from taucheck.model.prompt import *; print({banner!r}, file=__import__('sys').stderr)"
    given = parameter_files.dumps(parameter_files.load(params or ()).domains)
    start += "; __import__('taucheck.model.prompt').model.prompt.add_curves(__import__('sys').argv.pop())"
    os.execv(sys.executable, [sys.executable, "-P", "-i", "-c", start, given])
