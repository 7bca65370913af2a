"""`taucheck replay`: reproduce a finding."""

from pathlib import Path
from typing import Annotated

import typer

from taucheck.cli import options
from taucheck.spec.errors import BadInput, CouldNotCheck, Exit, printable, quoted


def register(app: typer.Typer) -> None:
    app.command()(replay)


def replay(
    path: Annotated[
        Path, typer.Argument(metavar="FINDING", help="A file that diff, fuzz or the gate saved.")
    ],
    target: Annotated[
        str | None, typer.Option("--target", metavar="T", help="Ask this target instead.")
    ] = None,
    curves: options.Curves = None,
    impl: options.Impl = None,
    timeout: options.Timeout = None,
) -> None:
    """Reproduce a finding and show where it diverges. Exits with 0 if the fault is gone."""
    from taucheck.diff import findings, launch
    from taucheck.evidence.stage import Selection
    from taucheck.fuzz import linked
    from taucheck.spec.backends import BACKENDS, NATIVE_BACKENDS
    from taucheck.spec.protocol import Request

    finding = findings.load(path)
    try:
        request = Request.parse(finding.request)
        if not request.applies():
            raise BadInput(f"{request.name} does not apply to {request.domain.name}")
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    chosen = Selection.named(curves or [request.domain.name])
    if request.domain not in (*chosen.curves, *chosen.fields):
        raise CouldNotCheck(f"{path} is about {request.domain.name}, which --curve leaves out")
    name = target or finding.target
    name = name if name.startswith(linked.PREFIX) else launch.target_name(name)
    if not findings.made_here(finding):
        if not target and name.startswith((launch.COMMAND, linked.PREFIX)):
            raise BadInput(
                f"{path} comes from elsewhere and names {quoted(name)}; to run that, give --target"
            )
        if not impl and finding.impl and name in BACKENDS:
            raise BadInput(f"{path} comes from elsewhere and names {quoted(finding.impl)}; give --impl")
    impl = impl or (Path(finding.impl) if finding.impl else None)

    from taucheck.diff.replay import reproduce

    selection = Selection.named([request.domain.name])
    if finding.origin == "fuzz" and name in NATIVE_BACKENDS:  # it may show under the sanitizers only
        from taucheck.fuzz import builds

        launcher = builds.launcher(builds.sanitized(selection.fields, impl), name, timeout)
    elif name.startswith(linked.PREFIX):
        launcher = linked.launcher(adapter := linked.Adapter.named(name), linked.build(adapter), timeout)
    else:
        launcher = launch.prepare(name, selection, impl, timeout)
    with launcher.open() as opened:
        account = reproduce(opened, request, impl)
    if account is None:
        print(printable(f"{name} now answers correctly: {request}"))
        return
    print(printable(f"{request.name} on {request.domain.name}, {name}: " + "\n".join(account)))
    raise typer.Exit(Exit.FINDING)
