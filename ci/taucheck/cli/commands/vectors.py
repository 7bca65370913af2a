"""`taucheck vectors`: test-vector files."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.spec.errors import BadInput, printable


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        help="Export JSON test vectors, or run those and others' files.", no_args_is_help=True
    )
    group.command()(export)
    group.command()(run)
    app.add_typer(group, name="vectors")


def export(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write to.")],
    curves: options.Curves = None,
    params: options.Params = None,
    seed: options.Seed = 0,
) -> None:
    """Write JSON vectors for fields, points, recodings, ECDH, ECDSA and DSTU 4145, and their schema."""
    from taucheck.diff.vectors.exported import SCHEMA

    selection = options.selection(curves, params)
    if out.exists() and not out.is_dir():
        raise BadInput(f"cannot write to {out}: it is not a folder")
    options.check_writable(out / SCHEMA)

    from taucheck.diff.vectors.export import write_all

    counts = []
    for path, count in write_all(out, seed, selection):
        print(printable(f"{path}: {count} cases"), flush=True)
        counts.append(count)
    print(printable(f"{sum(counts)} cases in {len(counts)} files, described by {out / SCHEMA}"))


def run(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Files of vectors, or folders of them.")
    ],
    targets: options.Targets = None,
    curves: options.Curves = None,
    params: options.Params = None,
    impl: options.Impl = None,
    known: options.Known = None,
    timeout: options.Timeout = None,
    link: options.Link = None,
    cflags: options.Cflags = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="Where to write the response to an ACVP prompt."),
    ] = None,
    directory: options.Directory = Path(".taucheck"),
) -> None:
    """Run exported, ACVP, CAVP and OpenSSL's vectors, by default on the model and on every backend."""
    from taucheck.diff import launch
    from taucheck.evidence.stage import Settings
    from taucheck.gate import vector_files

    selection = options.selection(curves, params)
    names = launch.target_names(targets, link, cflags)
    settings = Settings(selection, names or Settings.targets, impl=impl, directory=directory)
    options.check_writable(out)
    raise typer.Exit(
        vector_files.run(
            paths, settings, known or (), timeout, out, narrowed=bool(curves), all_needed=bool(names)
        )
    )
