"""The constant-time check of someone else's C: its adapter marks secrets, and memcheck follows them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from taucheck.constant_time.taint import memcheck
from taucheck.diff import linked
from taucheck.diff.generators.boundary import boundary
from taucheck.diff.generators.space import space
from taucheck.diff.process import Failure, LineProcess
from taucheck.diff.targets import Outside, Target
from taucheck.evidence.record import Evidence, Outcome
from taucheck.impl import toolchain
from taucheck.runtime import children
from taucheck.spec.catalogue import Operation
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Domain
from taucheck.spec.protocol import Request, Status

STAGE = "ct"
CLAIM = "no branch or address depends on what the adapter marks as secret"
METHOD = "valgrind's memcheck"
CASES = 12
"""For each operation. The secrets' values do not matter, but public inputs choose among paths."""
SECONDS = 120.0

_LEAK = re.compile(r"^==\d+== (Conditional jump or move depends on|Use of) uninitialised", re.MULTILINE)
_FRAME = re.compile(r"^==\d+== +(?:at|by) 0x[0-9A-F]+: (.*?)(?: \((/.*:\d+|in .*)\))?$", re.MULTILINE)


def _leak(record: Evidence, request: Request, failure: Failure) -> Evidence:
    if not (leak := _LEAK.search(failure.log)):
        detail = f"under valgrind it {failure}\nrequest  {request}\n{failure.log}".strip()
        return replace(record, outcome=Outcome.UNKNOWN, detail=detail)
    frames = _FRAME.findall(failure.log.partition("call_adapter")[0].rpartition("\n")[0])
    what = "an address" if leak[1] == "Use of" else "a branch"
    functions = ", called by ".join(function for function, _ in frames)
    place = next((place for _, place in frames if place.startswith("/")), "")
    detail = f"{what} depends on a secret, in {functions}\nrequest  {request}"
    return replace(record, outcome=Outcome.FAILED, detail=detail, location=place)


def _operation(target: Target, op: Operation, domain: Domain, seed: int) -> Evidence:
    record = Evidence(STAGE, op.name, CLAIM, METHOD, Outcome.PASSED, domain.name, target.name, seed=seed)
    count = 0
    for case in [case for case in boundary(op, space(domain, seed)) if not case.malformed][:CASES]:
        request = Request(op, domain, case.args)
        if isinstance(answer := target.ask([request])[0], Failure):
            return _leak(record, request, answer)
        if answer.status is Status.OK:  # this build says `unsupported` where nothing was marked
            count += 1
    if not count:
        return replace(record, outcome=Outcome.NOT_RUN, detail="the adapter marks no secret in it")
    return replace(record, count=count)


def check(name: str, subjects: Iterable[tuple[Operation, Domain]], seed: int) -> Iterator[Evidence]:
    absent = Evidence(STAGE, name, CLAIM, METHOD, Outcome.NOT_RUN, target=name)
    if not name.startswith(linked.PREFIX):
        yield replace(absent, detail="it needs a C adapter, given with --link")
        return
    adapter = linked.Adapter.named(name)
    if not any(b"taucheck_secret" in path.read_bytes() for path in linked.inputs(adapter)):
        yield replace(absent, detail="the adapter never calls taucheck_secret")
        return
    try:
        command = [*memcheck(), "--fullpath-after=", str(linked.build(adapter, "bec-ct").program("bec-ct"))]
    except toolchain.CannotRunHere as reason:
        yield replace(absent, detail=str(reason))
        return
    if not _LEAK.search(children.run([*command, "control"], timeout=SECONDS).stderr):
        raise CouldNotCheck("valgrind does not report the leak that is planted as a control")
    with Outside(name, LineProcess(command, SECONDS)) as target:
        for op, domain in subjects:
            yield _operation(target, op, domain, seed)
