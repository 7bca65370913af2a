"""Compares targets with the specification on one operation and one curve."""

import itertools
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from taucheck.diff import findings, inputs, isolation
from taucheck.diff.budget import budget
from taucheck.diff.counts import Counts
from taucheck.diff.findings import Finding
from taucheck.diff.generators import boundary
from taucheck.diff.generators.boundary import Input
from taucheck.diff.generators.search import Search
from taucheck.diff.generators.space import space
from taucheck.diff.known import Difference
from taucheck.diff.process import MAX_HANGS, Failure, hung
from taucheck.diff.shrink import shrink
from taucheck.diff.targets import Answer, Model, Target, guarded, is_unsupported, show
from taucheck.evidence.stage import Settings
from taucheck.impl.index import index
from taucheck.model.oracle import Case
from taucheck.spec.catalogue import Choice, Operation
from taucheck.spec.errors import TaucheckError
from taucheck.spec.kinds import Value
from taucheck.spec.parameters import Domain
from taucheck.spec.protocol import Request, Status

TURN = 8
"""Inputs that one operation takes before the next has its turn."""
FULL_SHRINKS = 6
BRIEF_SHRINK = 10
"""Attempts for the findings after the first `FULL_SHRINKS`. One fault in a kernel can cause hundreds."""


@dataclass(frozen=True)
class Options:
    settings: Settings
    known: Mapping[str, tuple[Difference, ...]] = field(default_factory=dict)
    """By target."""
    seconds: float | None = None
    """Search until then, with every form of every variant. Without it, the budgets are counts."""
    announce: Callable[[Finding, Path], None] | None = None
    """Called as soon as a finding is saved."""


class Run:
    """What the comparisons of one job share."""

    def __init__(self, options: Options) -> None:
        self.options, self.settings = options, options.settings
        self.thorough = options.seconds is not None
        self.hangs: Counter[str] = Counter()
        self.shrunk = 0
        self.code = index(self.settings.impl)
        self.reached: set[tuple[str, str]] = set()
        """The classes of the inputs whose answers were compared."""
        self._start = time.monotonic()

    @property
    def expired(self) -> bool:
        return self.options.seconds is not None and time.monotonic() - self._start > self.options.seconds


@dataclass(eq=False)
class Lane:
    """One implementation of the operation: a target's default, or one choice of one of its variants."""

    target: Target
    choice: Choice | None
    counts: Counts = field(default_factory=Counts)
    pending: int = 0
    """Boundary cases that it has yet to be asked."""
    excused: Counter[Difference] = field(default_factory=Counter)
    found: dict[str, tuple[Finding, Path]] = field(default_factory=dict)
    """By signature."""
    closed: bool = False


def fault(case: Case, answer: Answer, choice: Choice | None) -> str | None:
    """What is wrong with the answer, if anything."""
    if isinstance(answer, Failure):
        return f"the target {answer.kind}"
    if answer.status is Status.UNSUPPORTED:
        return "unsupported, though the catalogue says that it applies"
    if answer.status is Status.ERROR:
        return "the target reported an error"
    return case.judge(answer, choice)


def finding(
    target: Target, request: Request, case: Case, answer: Answer, impl: Path | None
) -> Finding | None:
    """The record of a wrong answer, or None if the contract allows the answer."""
    if target.outside and is_unsupported(answer):
        return None
    if not (what := fault(case, answer, request.choice)):
        return None
    exact = request.choice and request.choice.variant.canonical and not isinstance(target, Model)
    expected = guarded(partial(case.answer, request.choice if exact else None))
    classes = inputs.classes(request, what) if target.outside else ()
    return Finding(
        target.name,
        str(request),
        what,
        show(expected, request),
        show(answer, request),
        answer.log if isinstance(answer, Failure) else "",
        impl=str(impl.absolute()) if impl and not (target.outside or isinstance(target, Model)) else "",
        classes=classes,
        contract=inputs.contract_class(request, what, classes),
    )


class Comparison:
    """`boundary` and `search` do their work a turn at a time, so that many comparisons can alternate."""

    def __init__(self, run: Run, op: Operation, domain: Domain, lanes: list[Lane]) -> None:
        self.run, self.op, self.domain, self.lanes = run, op, domain, lanes
        self.error = ""
        """Why no verdict was reached, if the model itself failed."""
        self._space = space(domain, run.settings.seed)
        self._budget = budget(op, thorough=run.thorough)
        self._rare = cache(partial(boundary.rare, op, self._space))
        self._cases: dict[tuple[Value, ...], Case] = {}
        self._allowed: set[tuple[Case, Answer, Choice | None]] = set()

    @property
    def active(self) -> bool:
        return not self.error and any(map(self._open, self.lanes))

    def boundary(self) -> Iterator[None]:
        yield from self._contained(self._boundary())

    def search(self, round: int) -> Iterator[None]:
        yield from self._contained(self._search(round))

    def _contained(self, turns: Iterator[None]) -> Iterator[None]:
        try:
            while self.active and not self.run.expired:
                yield next(turns)
        except StopIteration:
            pass
        except (TaucheckError, OSError):
            raise
        except Exception:
            self.error = traceback.format_exc(-3).strip()

    def _open(self, lane: Lane) -> bool:
        return not lane.closed and self.run.hangs[lane.target.name] < MAX_HANGS

    def _boundary(self) -> Iterator[None]:
        work = self._shared_out(self._budget.select(boundary.boundary(self.op, self._space)), "boundary")
        for (in_model, _), forms in self._variants().items():
            portion = self._budget.model if in_model else self._budget.code
            for choice, lanes in forms.items():
                rare = self._rare(choice)[: portion.rare] if choice else []
                for place, lane in enumerate(lanes):
                    work += [[(lane, case)] for case in portion.part(rare, place, len(lanes))]
        for lane, _ in itertools.chain.from_iterable(work):
            lane.pending += 1
        for start in range(0, len(work), TURN):
            self._turn(work[start : start + TURN], None)
            yield
        for lane in self.lanes:
            lane.closed |= not lane.counts.compared and not lane.excused

    def _search(self, round: int) -> Iterator[None]:
        search = Search(self.op, self._space, self._budget.search, round)
        work = self._shared_out(search.inputs()[::-1], round)  # the first drawn are the simplest
        for start in range(0, len(work), TURN):
            self._turn(work[start : start + TURN], search)
            yield

    def _variants(self) -> dict[tuple[bool, str], dict[Choice | None, list[Lane]]]:
        """The lanes, by whether they are the model's and by variant, and then by form."""
        variants: dict[tuple[bool, str], dict[Choice | None, list[Lane]]] = defaultdict(dict)
        for lane in self.lanes:
            key = isinstance(lane.target, Model), lane.choice.variant.name if lane.choice else ""
            variants[key].setdefault(lane.choice, []).append(lane)
        return variants

    def _shared_out(self, cases: list[Input], label: object) -> list[list[tuple[Lane, Input]]]:
        """For each input, the lanes that get it."""
        work: list[list[tuple[Lane, Input]]] = [[] for _ in cases]
        for (in_model, name), forms in self._variants().items():
            portion = self._budget.model if in_model else self._budget.code
            source = self._space.source(self.op.name, name, label)
            for lanes, hand in zip(forms.values(), portion.deal(cases, len(forms), source), strict=True):
                shift = source.below(len(lanes))
                for place, lane in enumerate(lanes[shift:] + lanes[:shift]):
                    own = {0, *portion.part(sorted(hand), place, len(lanes))} if name else range(len(cases))
                    for i in own:
                        # The protocol asks outsiders to read `-` as a digest only, not as a point.
                        if not (lane.target.outside and ("point", "no bytes") in cases[i].classes):
                            work[i].append((lane, cases[i]))
        return work

    def _case(self, args: tuple[Value, ...]) -> Case:
        if args not in self._cases:
            self._cases[args] = Case(self.op, self.domain, args)
        return self._cases[args]

    def _ask(self, target: Target, requests: Sequence[Request]) -> list[Answer]:
        if isinstance(target, Model):  # through the `Case`, which a canonical C variant is compared with too
            return [guarded(partial(self._case(requests[0].args).answer, requests[0].choice))]
        answers = target.ask(requests)
        if hung(answers[-1]):
            self.run.hangs[target.name] += 1
        return answers

    def _turn(self, work: list[list[tuple[Lane, Input]]], search: Search | None) -> None:
        queues = defaultdict(list)
        for lane, case in itertools.chain.from_iterable(work):
            queues[lane.target].append((lane, case))
        for target, queue in queues.items():
            while (queue := [item for item in queue if self._open(item[0])]) and not self.run.expired:
                batch = queue[:1] if target.outside or isinstance(target, Model) else queue
                requests = [Request(self.op, self.domain, case.args, lane.choice) for lane, case in batch]
                answers, history = self._ask(target, requests), target.history
                for (lane, case), request, answer in zip(batch, requests, answers, strict=False):
                    if search is None:
                        lane.pending -= 1
                    if not lane.closed and (found := self._weigh(lane, case, request, answer)):
                        before = isolation.earlier(history, request)
                        self._record(lane, case, found, answer, before, search)
                queue = queue[len(answers) :]
        self._cases.clear()
        self._allowed.clear()

    def _finding(self, lane: Lane, request: Request, answer: Answer) -> Finding | None:
        case = self._case(request.args)
        key = case, answer, lane.choice if self.op.judge else None
        if key in self._allowed:  # another backend or variant said the same
            return None
        found = finding(lane.target, request, case, answer, self.run.settings.impl)
        if not found and not lane.target.outside:
            self._allowed.add(key)
        return found

    def _excuse(self, lane: Lane, found: Finding) -> Difference | None:
        known = self.run.options.known.get(lane.target.name, ())
        return next((difference for difference in known if difference.covers(found)), None)

    def _weigh(self, lane: Lane, case: Input, request: Request, answer: Answer) -> Finding | None:
        """Count the answer, and give its finding if that is a new one."""
        if lane.target.outside and is_unsupported(answer):
            lane.counts.unsupported += 1
            return None
        found = self._finding(lane, request, answer)
        if found and (difference := self._excuse(lane, found)):
            lane.excused[difference] += 1
            lane.counts.excused += 1
            return None
        self.run.reached.update(case.classes)
        lane.counts.count(answer)
        # What a target does with ordinary input, it is no news that it does with some class of input.
        if not found or lane.found.keys() & {found.signature, replace(found, contract="").signature}:
            return None
        return found

    def _record(
        self,
        lane: Lane,
        case: Input,
        found: Finding,
        answer: Answer,
        before: Sequence[str],
        search: Search | None,
    ) -> None:
        directory, request = (
            self.run.settings.directory,
            Request(self.op, self.domain, case.args, lane.choice),
        )
        as_seen = replace(found, before=tuple(before))
        findings.save(as_seen, directory, self.run.settings.registry)  # now, in case the run is interrupted
        if hung(answer):  # it has been asked again already
            found = as_seen
        else:
            shrunk = partial(self._shrunk, lane, case, found, search)
            found = isolation.isolate(
                lane.target, request, found, before, partial(self._finding, lane), shrunk
            )
        lane.found[found.signature] = found, findings.save(found, directory, self.run.settings.registry)
        if announce := self.run.options.announce:
            announce(*lane.found[found.signature])
        # Someone else's library may well have several faults in one operation. Ours is mended at the first.
        lane.closed = isinstance(answer, Failure) or not lane.target.outside

    def _shrunk(
        self, lane: Lane, case: Input, original: Finding, search: Search | None
    ) -> tuple[Request, Finding]:
        failures = {case.args: original}

        def fails(args: tuple[Value, ...]) -> bool:
            if self.run.expired or not self._open(lane):
                return False
            request = Request(self.op, self.domain, args, lane.choice)
            found = self._finding(lane, request, self._ask(lane.target, [request])[0])
            if found and found.signature == original.signature and not self._excuse(lane, found):
                failures[args] = found
            return args in failures

        self.run.shrunk += 1
        attempts = self._budget.shrink if self.run.shrunk <= FULL_SHRINKS else BRIEF_SHRINK
        if search:
            case = search.shrink(case, lambda other: fails(other.args), attempts)
        args = shrink(self.op, self._space, case.args, fails, attempts)
        return Request(self.op, self.domain, args, lane.choice), failures[args]
