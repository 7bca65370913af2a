"""Weighs the answers that the fuzz target sends, and turns its crashes into findings."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from taucheck.diff import comparison, findings
from taucheck.diff.findings import Finding
from taucheck.diff.generators.boundary import multiplies
from taucheck.diff.generators.space import space
from taucheck.diff.known import Difference
from taucheck.diff.launch import Launcher
from taucheck.diff.process import Breakdown, Failure
from taucheck.diff.shrink import shrink
from taucheck.diff.targets import Answer, Target, read_answer
from taucheck.evidence.stage import Settings
from taucheck.fuzz import builds, reports
from taucheck.fuzz.definition import Definition
from taucheck.fuzz.plan import MAX_BACKENDS, Form, Lane, Plan, Shared
from taucheck.impl.build import Build
from taucheck.model.oracle import Case
from taucheck.spec.kinds import Value
from taucheck.spec.protocol import Reply, Request, Status

ORIGIN = "fuzz"
MOST_FINDINGS = 12
"""Then a run stops. One fault in a kernel can show in every operation."""
MOST_CRASHES = 3
"""Then too, since each means starting again."""
_SHRINK_WRONG, _SHRINK_DEAR, _SHRINK_CRASH = 400, 30, 4
"""Attempts to simplify a failing input."""


class Judge:
    """Holds child processes, which `stack` ends."""

    def __init__(
        self,
        plan: Plan,
        built: Build,
        settings: Settings,
        stack: ExitStack,
        guests: Sequence[Launcher] = (),
        known: Mapping[str, Sequence[Difference]] | None = None,
        announce: Callable[[Finding, Path], None] = lambda *_: None,
        adapter: Launcher | None = None,
    ) -> None:
        """`guests` are further targets, which are asked what Sage is asked. `adapter` is given if the fuzz
        target holds that, and not libbec."""
        self.plan, self.built, self.settings = plan, built, settings
        self.shared = Shared(plan)
        stack.callback(self.shared.close)
        fuzzed = [adapter] if adapter else [builds.launcher(built, name) for name in plan.backends]
        self._targets = [stack.enter_context(launcher.open()) for launcher in fuzzed]
        self._guests = [stack.enter_context(guest.open()) for guest in guests]
        self._others = [launcher.name for launcher in ([adapter] if adapter else guests)]
        self._known, self._announce = known or {}, announce
        self._declined: set[tuple[int, str]] = set()
        self._definitions = [None if q.op.judge else Definition(q.op, q.domain) for q in plan.questions]
        self._verdicts: Counter[tuple[int, str]] = Counter()
        """How many of the guests' answers Sage has weighed, by form and guest."""
        self._weighed = [0] * (1 << MAX_BACKENDS)
        """And how many of the fuzz target's, by the set of backends that gave them."""
        self.cases = 0
        self.found: dict[tuple[int, str], tuple[Finding, Path]] = {}
        self.crashes = 0
        self.timed = False

    @property
    def quick(self) -> bool:
        return not self._guests and all(question.op.on == "field" for question in self.plan.questions)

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

    def unsupported(self, index: int) -> bool:
        """Whether there are guests, and all of them lack that form."""
        return bool(self._guests) and all((index, guest.name) in self._declined for guest in self._guests)

    def answers(self) -> Counter[str]:
        """How many Sage has weighed, by target."""
        counts: Counter[str] = Counter()
        for (_, guest), count in self._verdicts.items():
            counts[guest] += count
        for i, target in enumerate(self._targets):
            counts[target.name] += sum(n for givers, n in enumerate(self._weighed) if givers >> i & 1)
        return counts

    def weigh(self, line: str) -> None:
        """One line from `send_to_judge` in `target.c`."""
        start = time.perf_counter_ns()
        number, arguments, *rest = line.split("\t")
        form = self.plan.forms[index := int(number)]
        self.cases += 1
        definition = None if self._guests or len(rest) > 2 else self._definitions[form.question]
        if definition and definition.reply(arguments) == (
            "refused" if rest[1][:8] == "refused " else rest[1]
        ):
            self._weighed[int(rest[0])] += 1
        else:
            self._weigh_fully(index, form.read(arguments), zip(map(int, rest[::2]), rest[1::2], strict=True))
        if self.timed:
            self.shared.observe_cost(form.question, time.perf_counter_ns() - start)

    def _weigh_fully(self, index: int, request: Request, replies: Iterable[tuple[int, str]]) -> None:
        case = Case(request.op, request.domain, request.args)
        for givers, text in replies:
            if text == Status.UNSUPPORTED and self._targets[0].outside:
                continue
            self._weighed[givers] += 1
            if wrong := _wrong_answer(case, request, text):
                for backend, target in enumerate(self._targets):
                    if givers >> backend & 1 and self._finding(target, request, wrong):
                        self._condemn(Lane(index, backend), request, wrong)
        for guest in self._guests:
            self._consult(guest, index, request, case)

    def retry(self, request: Request) -> None:
        """Put the request of an earlier finding, which the plan must have a form for, to every target."""
        head = f"{request.name} {request.domain.name}"
        index, form = next((i, form) for i, form in enumerate(self.plan.forms) if form.head == head)
        for backend, target in enumerate(self._targets):
            lane = Lane(index, backend)
            if self.plan.backends[backend] not in form.backends or self.enough or self.shared.muted(lane):
                continue
            if self._finding(target, request, answer := target.ask([request])[0]):
                self._condemn(lane, request, answer)
        for guest in self._guests:
            self._consult(guest, index, request, Case(request.op, request.domain, request.args))

    def broke_down(self, lane: Lane, arguments: str, failure: Failure) -> None:
        request = self.plan.forms[lane.form].read(arguments)
        if self._finding(self._targets[lane.backend], request, failure):
            self.crashes += 1
            self._condemn(lane, request, failure)
        self.shared.mute(lane)  # also if the crash is a known difference, since each means starting again

    def _condemn(self, lane: Lane, request: Request, answer: Answer) -> None:
        """A lane has one finding at most, and is then run no more."""
        if not self.shared.muted(lane):
            self.shared.mute(lane)
            self._record(self._targets[lane.backend], lane.form, request, answer)

    def _consult(self, guest: Target, index: int, request: Request, case: Case) -> None:
        key = index, guest.name
        if key in self.found or key in self._declined or not _takes(guest, self.plan.forms[index], request):
            return
        answer = guest.ask([request])[0]
        if isinstance(answer, Reply) and answer.status is Status.UNSUPPORTED and guest.outside:
            if not self._verdicts[key]:
                self._declined.add(key)
        elif not comparison.fault(case, answer, request.choice):
            self._verdicts[key] += 1
        elif self._finding(guest, request, answer):
            self._verdicts[key] += 1
            self.crashes += isinstance(answer, Failure) and answer.kind is Breakdown.HANG
            self._record(guest, index, request, answer)

    def _finding(self, target: Target, request: Request, answer: Answer) -> Finding | None:
        case = Case(request.op, request.domain, request.args)
        found = comparison.finding(target, request, case, answer, self.settings.impl)
        if not found or any(known.covers(found) for known in self._known.get(target.name, ())):
            return None
        label = "/" if target.outside else "impl/"
        if target in self._targets and (report := reports.parse(found.log, self.built.source, label)):
            found = replace(found, fault=str(report), got="(crashed)", log=report.text)
        return replace(found, origin=ORIGIN)

    def _record(self, target: Target, index: int, request: Request, answer: Answer) -> None:
        original = self._finding(target, request, answer)
        assert original
        self._announce(original, findings.save(original, self.settings.directory))  # the run may be killed
        failures = {request.args: original}

        def fails(args: tuple[Value, ...]) -> bool:
            simpler = replace(request, args=args)
            found = self._finding(target, simpler, target.ask([simpler])[0])
            if found and (found.signature, found.fault) == (original.signature, original.fault):
                failures[args] = found
            return args in failures

        attempts = _SHRINK_DEAR if multiplies(request.op) else _SHRINK_WRONG
        if isinstance(answer, Failure):
            attempts = 0 if answer.kind is Breakdown.HANG else _SHRINK_CRASH
        values = space(request.domain, self.plan.seed)
        found = failures[shrink(request.op, values, request.args, fails, attempts)]
        self.found[index, target.name] = found, findings.save(found, self.settings.directory)
        self._announce(*self.found[index, target.name])


def _wrong_answer(case: Case, request: Request, text: str) -> Answer | None:
    answer = read_answer(text, request.op)
    return answer if comparison.fault(case, answer, request.choice) else None


def _takes(guest: Target, form: Form, request: Request) -> bool:
    if not guest.outside:
        return bool(form.choice or form.op.judge)  # the definition cannot differ from itself
    # An empty point is written `-`, which the protocol asks outsiders to read in digests only.
    slots = zip(form.op.args, request.args, strict=True)
    return not form.choice and all(value or slot.kind.name != "point" for slot, value in slots)
