"""`taucheck vectors`: test-vector files."""

import contextlib
import textwrap
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from taucheck.cli import options
from taucheck.spec.errors import Exit, printable

if TYPE_CHECKING:
    from taucheck.diff.vectors.cavp import Vector
    from taucheck.diff.vectors.run import Tally

SHOWN_FAILURES = 10


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Test-vector files.", no_args_is_help=True)
    group.command()(run)
    app.add_typer(group, name="vectors")


def run(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="NIST CAVP files.")],
    targets: options.Targets = None,
    curves: options.Curves = None,
    impl: options.Impl = None,
    timeout: options.Timeout = None,
) -> None:
    """Run KeyPair, PKV, SigGen, SigVer and ECC CDH files, by default on the model and on every backend."""
    from taucheck.diff import launch
    from taucheck.diff.vectors import run as runner
    from taucheck.spec.stage import Selection, Settings

    selection = Selection.named(curves or ())
    for path in files:
        path.stat()  # a mistyped name should not wait for a build
    statuses = set()
    with contextlib.ExitStack() as stack:
        opened = []
        for name in dict.fromkeys(map(launch.target_name, targets or Settings().targets)):
            try:
                opened.append(stack.enter_context(launch.prepare(name, selection, impl, timeout).open()))
            except launch.Unavailable as reason:
                print(f"{name}: not run: {reason}")
                statuses |= {Exit.COULD_NOT_CHECK} if targets else set()
        for path in files:
            for tally in runner.run(path, opened, selection.curves, partial(_report, path)):
                print(printable(f"{path} on {tally.target.name}: {tally}"), flush=True)
                statuses.add(tally.status)
    raise typer.Exit(min(statuses - {Exit.HELD}, default=Exit.HELD))


def _report(path: Path, tally: "Tally", vector: "Vector", detail: str) -> None:
    if tally.failed <= SHOWN_FAILURES:
        heading = f"{path}:{vector.line}: FAILED on {tally.target.name}"
        print(printable(f"{heading}\n{textwrap.indent(detail, '  ')}"), flush=True)
