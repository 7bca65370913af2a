"""Replays a saved finding on the build that can show it."""

from pathlib import Path

from taucheck.diff import findings, launch, linked
from taucheck.diff.findings import Finding
from taucheck.evidence.stage import Selection
from taucheck.fuzz import builds
from taucheck.spec import parameter_files
from taucheck.spec.backends import BACKENDS, NATIVE_BACKENDS
from taucheck.spec.errors import BadInput, CouldNotCheck, Exit, printable, quoted
from taucheck.spec.protocol import Request


def _requests(path: Path, finding: Finding, selection: Selection) -> list[Request]:
    """The finding's own comes last."""
    try:
        # The finding's own parameters come first: they are what the fault was found on.
        registry = parameter_files.loads(finding.parameters) if finding.parameters else selection.registry
        requests = [Request.parse(line, registry) for line in (*finding.before, finding.request)]
        if not requests[-1].applies():
            raise BadInput(f"{requests[-1].name} does not apply to {requests[-1].domain.name}")
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    return requests


def _trusted_target(path: Path, finding: Finding, target: str | None, impl: Path | None) -> str:
    """A command, an adapter and a copy of the C are programs, and the finding may be a stranger's."""
    foreign, given = not findings.made_here(finding), finding.target.strip().lower()
    if foreign and not target and given.startswith((launch.COMMAND, linked.PREFIX)):
        raise BadInput(
            f"{path} comes from elsewhere and names {quoted(finding.target)}; to run that, give --target"
        )
    name = launch.target_name(target or finding.target)
    if foreign and not impl and finding.impl and name in BACKENDS:
        raise BadInput(f"{path} comes from elsewhere and names {quoted(finding.impl)}; give --impl")
    return name


def run(
    path: Path,
    chosen: Selection,
    narrowed: bool,
    target: str | None,
    impl: Path | None,
    timeout: float | None,
) -> Exit:
    finding = findings.load(path)
    requests = _requests(path, finding, chosen)
    request, selection = requests[-1], chosen.only(request.domain for request in requests)
    if narrowed and request.domain not in (*chosen.curves, *chosen.fields):
        raise CouldNotCheck(f"{path} is about {request.domain.name}, which --curve leaves out")
    name = _trusted_target(path, finding, target, impl)
    impl = impl or (Path(finding.impl) if finding.impl else None)

    from taucheck.diff.replay import reproduce  # Sage, which a bad file need not wait for

    if finding.origin == "fuzz" and name in NATIVE_BACKENDS:  # it may show under the sanitizers only
        launcher = builds.launcher(builds.sanitized(selection.domains, impl), name, timeout)
    else:
        launcher = launch.prepare(name, selection, impl, timeout)
    with launcher.open() as opened:
        account = reproduce(opened, finding, request, impl)
    if account is None:
        mended = (
            "ends with status 0 after" if finding.fault.startswith(findings.SHUTDOWN) else "answers correctly"
        )
        print(printable(f"{name} now {mended}: {request}"))
        return Exit.HELD
    print(printable(f"{request.name} on {request.domain.name}, {name}: " + "\n".join(account)))
    return Exit.FINDING
