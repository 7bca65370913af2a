"""`taucheck triage`: the saved findings by cause."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.spec.errors import BadInput, printable


def register(app: typer.Typer) -> None:
    app.command()(triage)


def triage(
    directory: options.Directory = Path(".taucheck"),
    targets: options.Targets = None,
    params: options.Params = None,
    draft: Annotated[
        Path | None,
        typer.Option(
            "--draft", metavar="FILE", help="Write the differences of contract as known differences."
        ),
    ] = None,
) -> None:
    """Show the saved findings by cause, wrong values first."""
    from taucheck.diff import launch, triage

    options.selection(None, params)  # a finding carries its own
    if draft and draft.exists():
        raise BadInput(f"{draft} exists already; name a new file")
    options.check_writable(draft)
    names = launch.target_names(targets)
    found = {path: f for path, f in triage.stored(directory).items() if not names or f.target in names}
    groups = triage.groups(found)
    for group in groups:
        print(group.describe(), end="\n\n")
    contracts = sum(1 for group in groups if group.first.cause)
    print(
        f"{len(found)} finding(s): {len(groups) - contracts} fault(s), {contracts} difference(s) of contract"
    )
    if draft:
        draft.write_text(triage.draft(groups), encoding="utf-8")
        print(printable(f"{draft} excuses the differences of contract, and no fault; review it before use"))
