"""What a target has. The catalogue says so for ours; an outside target is asked."""

from collections.abc import Iterable, Iterator

from taucheck.diff import launch
from taucheck.diff.scope import MODEL, Scope, is_outside
from taucheck.diff.targets import Answer, Target
from taucheck.evidence.stage import Selection
from taucheck.spec.backends import BACKENDS
from taucheck.spec.catalogue import Choice, Operation
from taucheck.spec.parameters import Domain
from taucheck.spec.protocol import Reply, Request, Status


def typical_answers(
    target: Target, questions: Iterable[tuple[Operation, Domain]]
) -> Iterator[tuple[Request, Answer]]:
    """To one ordinary request for each core operation."""
    from taucheck.diff.generators.boundary import typical  # Sage, which a Dask worker must not import
    from taucheck.diff.generators.space import space

    for op, domain in questions:
        if op.core:
            request = Request(op, domain, typical(op, space(domain, 0)))
            yield request, target.ask([request])[0]


def reach(name: str, selection: Selection) -> Selection:
    """What the target can be asked about at all."""
    return selection.within_libbec(name) if name in BACKENDS else selection


def supported(name: str, selection: Selection) -> Iterator[tuple[Operation, Domain]]:
    questions = Scope().questions(reach(name, selection), outside=is_outside(name))
    if not is_outside(name):
        yield from questions
        return
    with launch.prepare(name, selection).open() as target:
        for request, answer in typical_answers(target, questions):
            if isinstance(answer, Reply) and answer.status in (Status.OK, Status.REFUSED):
                yield request.op, request.domain


def variants(name: str, op: Operation, domain: Domain) -> list[Choice]:
    """With their parameters covered pairwise, as in the gate."""
    return [] if is_outside(name) else list(op.choices(domain, None if name == MODEL else name))
