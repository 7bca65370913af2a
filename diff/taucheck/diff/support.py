"""What a target has. The catalogue says so for ours; an outside target is asked."""

from collections.abc import Iterator

from taucheck.diff import launch
from taucheck.diff.scope import MODEL, Scope, is_outside
from taucheck.evidence.stage import Selection
from taucheck.spec.catalogue import Choice, Operation
from taucheck.spec.parameters import Domain
from taucheck.spec.protocol import Reply, Request, Status


def supported(name: str, selection: Selection) -> Iterator[tuple[Operation, Domain]]:
    questions = Scope().questions(selection, outside=is_outside(name))
    if not is_outside(name):
        yield from questions
        return
    from taucheck.diff.generators.boundary import typical
    from taucheck.diff.generators.space import space

    with launch.prepare(name, selection).open() as target:
        for op, domain in questions:
            if op.core:
                answer = target.ask([Request(op, domain, typical(op, space(domain, 0)))])[0]
                if isinstance(answer, Reply) and answer.status in (Status.OK, Status.REFUSED):
                    yield op, domain


def variants(name: str, op: Operation, domain: Domain) -> list[Choice]:
    """With their parameters covered pairwise, as in the gate."""
    return [] if is_outside(name) else list(op.choices(domain, None if name == MODEL else name))
