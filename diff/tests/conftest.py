import io
import shlex
import sys
import textwrap
from dataclasses import dataclass

import pytest

from taucheck.cli.main import main


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs `taucheck` in this process, which saves starting Sage again, and in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*args, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["taucheck", *map(str, args)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def script(tmp_path):
    """Makes a `cmd:` target from Python source."""

    def make(source, name="target.py"):
        (tmp_path / name).write_text(textwrap.dedent(source))
        return "cmd:" + shlex.join([sys.executable, "-S", str(tmp_path / name)])

    return make


@pytest.fixture
def adder(script):
    """Makes a target that has only `field.add` in GF(2^163), and runs `fault` before it answers."""

    def make(fault="pass"):
        return script(f"""
            import os, sys, time
            for line in sys.stdin:
                op, curve, *args = line.split()
                if op != "field.add" or "163" not in curve:
                    print("unsupported", flush=True)
                    continue
                a, b = (int(arg, 16) for arg in args)
                c = a ^ b
                {fault}
                print("refused wide" if (a | b) >> 163 else f"ok {{c:x}}", flush=True)
            """)

    return make
