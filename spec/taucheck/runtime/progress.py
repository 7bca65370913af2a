"""What a command says while it works. It all goes to standard error, which leaves the output to results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from taucheck.spec.errors import printable


def say(message: str) -> None:
    with suppress(OSError):  # nobody is reading
        print(f"taucheck: {printable(message)}", file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """It shows on a terminal only, and vanishes at the end."""
    console = Console(stderr=True)
    description = TextColumn("{task.description}", markup=False)
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), description
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        yield bar
