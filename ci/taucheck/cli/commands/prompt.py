"""`taucheck prompt`: Python, with the specification loaded."""

import sys

import typer


def register(app: typer.Typer) -> None:
    app.command()(prompt)


def prompt() -> None:
    """Start a Python prompt with the Sage specification loaded."""
    import os

    banner = "curve, field, run, formula and cost are defined; help(run) says more. Powers are **, not ^."
    start = f"from taucheck.model.prompt import *; print({banner!r}, file=__import__('sys').stderr)"
    os.execv(sys.executable, [sys.executable, "-P", "-i", "-c", start])
