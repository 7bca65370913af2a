"""Weighs the answers that the fuzz target sends, and turns its crashes into findings."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from taucheck.diff import comparison, findings, isolation
from taucheck.diff.counts import Counts
from taucheck.diff.findings import Finding
from taucheck.diff.generators.boundary import multiplies
from taucheck.diff.generators.space import space
from taucheck.diff.known import Difference
from taucheck.diff.launch import Launcher
from taucheck.diff.process import Failure, hung
from taucheck.diff.shrink import shrink
from taucheck.diff.targets import Answer, Target, is_unsupported, read_answer
from taucheck.evidence.stage import Settings
from taucheck.fuzz import builds, reports
from taucheck.fuzz.definition import Definition
from taucheck.fuzz.plan import Form, Lane, Plan, Shared
from taucheck.impl.build import Build
from taucheck.model import encoding, structures
from taucheck.model.oracle import Case
from taucheck.spec.catalogue import Slot
from taucheck.spec.kinds import Value
from taucheck.spec.parameters import Curve
from taucheck.spec.protocol import Request

ORIGIN = "fuzz"
MOST_FINDINGS = 12
"""Then a run stops. One fault in a kernel can show in every operation."""
MOST_CRASHES = 3
"""Then too, since each means starting again."""
_SHRINK_WRONG, _SHRINK_MULTIPLICATION, _SHRINK_CRASH = 400, 30, 4
"""Attempts to simplify a failing input."""
_UNSUPPORTED_LIMIT = 32
"""A target is taken to lack an operation after so many cases of it, if it has supported none."""
_RECENT = 4096
"""Of the cases that a linked adapter has answered, so many are kept for a fault that needs them."""


class Judge:
    """Holds child processes, which `stack` ends."""

    def __init__(
        self,
        plan: Plan,
        built: Build,
        settings: Settings,
        stack: ExitStack,
        followers: Sequence[Launcher] = (),
        known: Mapping[str, Sequence[Difference]] | None = None,
        announce: Callable[[Finding, Path], None] = lambda *_: None,
        adapter: Launcher | None = None,
    ) -> None:
        """`followers` are further targets, which are asked what Sage is asked. `adapter` is given if the fuzz
        target holds that, and not libbec."""
        self.plan, self.built, self.settings = plan, built, settings
        self.shared = Shared(plan)
        stack.callback(self.shared.close)
        fuzzed = [adapter] if adapter else [builds.launcher(built, name) for name in plan.backends]
        self._targets = [stack.enter_context(launcher.open()) for launcher in fuzzed]
        self._followers = [stack.enter_context(follower.open()) for follower in followers]
        self._others = [launcher.name for launcher in ([adapter] if adapter else followers)]
        self._known, self._announce = known or {}, announce
        self._definitions = [None if q.op.judge else Definition(q.op, q.domain) for q in plan.questions]
        self._recent: deque[str] = deque(maxlen=_RECENT if adapter else 0)
        self._stalls: Counter[Lane] = Counter()
        self.counts: defaultdict[tuple[int, str], Counts] = defaultdict(Counts)
        """By form and target, for the targets that are not libbec's backends."""
        self.cases = 0
        self.found: dict[tuple[int, str], tuple[Finding, Path]] = {}
        self.crashes = 0
        self.timed = False

    @property
    def quick(self) -> bool:
        return not self._followers and all(question.op.on == "field" for question in self.plan.questions)

    @property
    def enough(self) -> bool:
        return len(self.found) >= MOST_FINDINGS or self.crashes >= MOST_CRASHES

    @property
    def exhausted(self) -> bool:
        """Whether every form has a finding on every target that it is run for."""
        return bool(self.found) and all(
            (index, name) in self.found
            for index, form in enumerate(self.plan.forms)
            for name in self._others or form.backends
        )

    def weigh(self, line: str) -> None:
        """One line from `send_to_judge` in `target.c`."""
        start = time.perf_counter_ns()
        number, arguments, *rest = line.split("\t")
        form = self.plan.forms[index := int(number)]
        self.cases += 1
        definition = None if self._followers or len(rest) > 2 else self._definitions[form.question]
        reply = "refused" if rest[1][:8] == "refused " else rest[1]
        if not definition or definition.reply(arguments) != reply:
            self._weigh_fully(index, form.read(arguments), zip(map(int, rest[::2]), rest[1::2], strict=True))
        elif self._others:
            self.counts[index, self._others[0]].count(read_answer(reply, form.op))
        if self._others:
            self._recent.append(f"{form.head} {arguments}".rstrip())
        if self.timed:
            self.shared.observe_cost(form.question, time.perf_counter_ns() - start)

    def _weigh_fully(self, index: int, request: Request, replies: Iterable[tuple[int, str]]) -> None:
        case = Case(request.op, request.domain, request.args)
        for backends, text in replies if self._subject_has(request) else ():
            answer = read_answer(text, request.op)
            for backend, target in enumerate(self._targets):
                if backends >> backend & 1 and self._is_wrong(target, index, request, case, answer):
                    self._condemn(Lane(index, backend), request, answer, self._recent)
        for follower in self._followers:
            self._consult(follower, index, request, case)

    def _subject_has(self, request: Request) -> bool:
        """Where libbec cannot be built, the mutator works unguided, for the followers alone."""
        return not self._followers or not request.domain.beyond_libbec

    def _is_wrong(self, target: Target, index: int, request: Request, case: Case, answer: Answer) -> bool:
        """It counts the answer too."""
        counts = self.counts[index, target.name] if target.name in self._others else Counts()
        if target.outside and is_unsupported(answer):
            counts.unsupported += 1
            return False
        wrong = bool(comparison.fault(case, answer, request.choice))
        if wrong and not self._finding(target, request, answer):
            counts.excused += 1
            return False
        counts.count(answer)
        return wrong

    def retry(self, request: Request, before: Sequence[str] = ()) -> None:
        """Put the request of an earlier finding, which the plan must have a form for, to every target."""
        head = f"{request.name} {request.domain.name}"
        index, form = next((i, form) for i, form in enumerate(self.plan.forms) if form.head == head)
        for backend, target in enumerate(self._targets if self._subject_has(request) else ()):
            lane = Lane(index, backend)
            if self.plan.backends[backend] not in form.backends or self.enough or self.shared.muted(lane):
                continue
            answer = target.ask_after(before, request) if before else target.ask([request])[0]
            if self._finding(target, request, answer):
                self._condemn(lane, request, answer, isolation.earlier(target.history, request))
        for follower in self._followers:
            self._consult(follower, index, request, Case(request.op, request.domain, request.args), before)

    def broke_down(self, lane: Lane, arguments: str, failure: Failure) -> None:
        request, target = self.plan.forms[lane.form].read(arguments), self._targets[lane.backend]
        before = list(self._recent)
        self._recent.clear()
        if hung(failure):
            self._stalls[lane] += 1
            if isinstance(target.ask_after((), request), Failure):
                before = []
            elif self._stalls[lane] == 1:  # the machine may have stalled
                return
        if self._finding(target, request, failure):
            self.crashes += 1
            self._condemn(lane, request, failure, before)
        self.shared.mute(lane)  # also if the crash is a known difference, since each means starting again

    def shut_down(self) -> None:
        """End each target's input, and see how it ends."""
        for target in (*self._targets, *self._followers):
            if (found := isolation.at_shutdown(target)) and not self._excused(found):
                found = replace(found, origin=ORIGIN)
                self._announce(found, self._save(found))

    def _condemn(self, lane: Lane, request: Request, answer: Answer, before: Iterable[str]) -> None:
        """A lane has one finding at most, and is then run no more."""
        if not self.shared.muted(lane):
            self.shared.mute(lane)
            self._record(self._targets[lane.backend], lane.form, request, answer, tuple(before))

    def _consult(
        self, follower: Target, index: int, request: Request, case: Case, before: Sequence[str] = ()
    ) -> None:
        if (index, follower.name) in self.found or not _takes(follower, self.plan.forms[index], request):
            return
        counts = self.counts[index, follower.name]
        if counts.unsupported == counts.asked >= _UNSUPPORTED_LIMIT:
            return
        answer = follower.ask_after(before, request) if before else follower.ask([request])[0]
        if follower.outside and is_unsupported(answer) and (plain := _uncompressed(request)) != request:
            request, case = plain, Case(plain.op, plain.domain, plain.args)
            answer = follower.ask([request])[0]
        if self._is_wrong(follower, index, request, case, answer):
            if hung(answer):
                self.crashes += 1
            self._record(
                follower, index, request, answer, tuple(isolation.earlier(follower.history, request))
            )

    def _save(self, found: Finding) -> Path:
        return findings.save(found, self.settings.directory, self.settings.registry)

    def _excused(self, found: Finding) -> bool:
        return any(difference.covers(found) for difference in self._known.get(found.target, ()))

    def _finding(self, target: Target, request: Request, answer: Answer) -> Finding | None:
        case = Case(request.op, request.domain, request.args)
        found = comparison.finding(target, request, case, answer, self.settings.impl)
        if not found or self._excused(found):
            return None
        label = "/" if target.outside else "impl/"
        if target in self._targets and (report := reports.parse(found.log, self.built.source, label)):
            found = replace(found, fault=str(report), got="(crashed)", log=report.text)
        return replace(found, origin=ORIGIN)

    def _record(
        self, target: Target, index: int, request: Request, answer: Answer, before: tuple[str, ...]
    ) -> None:
        original = self._finding(target, request, answer)
        assert original
        found = replace(original, before=before)
        self._announce(original, self._save(found))  # the run may be killed
        if not hung(answer):  # that has been asked again already
            shrunk = partial(self._shrunk, target, request, answer, original)
            found = isolation.isolate(
                target, request, original, before, partial(self._finding, target), shrunk
            )
        self.found[index, target.name] = found, self._save(found)
        self._announce(*self.found[index, target.name])

    def _shrunk(
        self, target: Target, request: Request, answer: Answer, original: Finding
    ) -> tuple[Request, Finding]:
        failures = {request.args: original}

        def fails(args: tuple[Value, ...]) -> bool:
            simpler = replace(request, args=args)
            found = self._finding(target, simpler, target.ask([simpler])[0])
            if found and (found.signature, found.fault) == (original.signature, original.fault):
                failures[args] = found
            return args in failures

        attempts = _SHRINK_MULTIPLICATION if multiplies(request.op) else _SHRINK_WRONG
        if isinstance(answer, Failure):
            attempts = _SHRINK_CRASH
        args = shrink(request.op, space(request.domain, self.plan.seed), request.args, fails, attempts)
        return replace(request, args=args), failures[args]


def _uncompressed(request: Request) -> Request:
    """The mutator writes most points compressed, a form that a library need not read."""

    def plain(slot: Slot, value: Value) -> Value:
        if not (slot.kind.name == "point" and isinstance(value, bytes) and isinstance(request.domain, Curve)):
            return value
        C = structures.curve(request.domain)
        try:
            return encoding.encode(C, encoding.decode(C, value))
        except structures.Refused:  # its abscissa then goes with whatever ordinate it has, or 0
            return bytes([encoding.UNCOMPRESSED]) + value[1:].ljust(2 * C.field.params.bytes, b"\0")

    return replace(request, args=tuple(map(plain, request.op.args, request.args)))


def _takes(follower: Target, form: Form, request: Request) -> bool:
    if not follower.outside:
        return bool(form.choice or form.op.judge)  # the definition cannot differ from itself
    # An empty point is written `-`, which the protocol asks outsiders to read in digests only.
    slots = zip(form.op.args, request.args, strict=True)
    return not form.choice and all(value or slot.kind.name != "point" for slot, value in slots)
