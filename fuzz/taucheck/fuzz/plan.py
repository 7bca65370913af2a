"""What one libFuzzer process is to fuzz, in the form that `fuzz/harness/plan.c` reads."""

import mmap
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from taucheck.diff.generators.boundary import boundary, multiplies
from taucheck.diff.generators.space import space
from taucheck.diff.scope import Scope
from taucheck.spec.catalogue import Choice, Operation
from taucheck.spec.kinds import Atom, Kind, Value
from taucheck.spec.parameters import Curve, Domain
from taucheck.spec.protocol import Request

HEADER = "taucheck-fuzz-plan 1"
MAX_INPUT = 1 << 15
MAX_BACKENDS = 4
BRIEF_CASES = 80
"""The boundary cases of an operation in a plan that is not thorough."""
SHARE = 1_000_000
"""Nanoseconds that an operation has in each turn, and that each of its variants adds."""
UNTIMED_CASE = 2000
"""What a case that Sage does not see takes from that share in a run without a clock, as in `target.c`."""


class Mode(IntEnum):
    """Which answers go to Sage."""

    DISPUTES = 0
    HALF_THE_TIME = 1
    ALL = 2
    NO_JUDGE = 3
    """The fuzz target runs alone, and crashes on a dispute."""


@dataclass(frozen=True)
class Form:
    """The default implementation of an operation on one field or curve, or one choice of a variant."""

    op: Operation
    domain: Domain
    choice: Choice | None
    backends: tuple[str, ...]
    question: int

    def request(self, args: tuple[Value, ...]) -> Request:
        return Request(self.op, self.domain, args, self.choice)

    def read(self, arguments: str) -> Request:
        words = arguments.split()
        return self.request(tuple([s.kind.parse(w) for s, w in zip(self.op.args, words, strict=True)]))

    @property
    def name(self) -> str:
        return self.request(()).name

    @property
    def head(self) -> str:
        """How its request lines begin."""
        return f"{self.name} {self.domain.name}"


@dataclass(frozen=True)
class Question:
    op: Operation
    domain: Domain
    forms: list[Form]
    """The default comes first."""
    cases: list[str]
    """The arguments of the boundary cases: the typical ones first, then the most telling."""

    @property
    def cost(self) -> int:
        """Rough nanoseconds for Sage to judge one answer."""
        if multiplies(self.op):
            return 200 * self.domain.field.m**2
        return self.domain.field.m * (300 if self.op.on == "field" else 3000)


class Plan:
    def __init__(
        self,
        questions: Iterable[tuple[Operation, Domain]],
        backends: Sequence[str],
        scope: Scope,
        seed: int,
        *,
        thorough: bool,
        also: Iterable[str] = (),
        variants: bool = True,
        share: int = SHARE,
    ) -> None:
        """Unless it is `thorough`, a plan covers parameters pairwise, with the heads in `also` besides."""
        self.backends, self.seed = tuple(backends), seed
        self._also, self._variants, self._share = set(also), variants, share
        by_domain = defaultdict(list)
        for op, domain in questions:
            by_domain[domain].append(op)
        self.questions: list[Question] = []
        for domain, ops in by_domain.items():
            for op in ops:
                self.questions.append(self._question(op, domain, scope, thorough))
        self.forms = [form for question in self.questions for form in question.forms]
        self._body = "".join(f"{line}\n" for domain in by_domain for line in self._domain(domain))

    def _question(self, op: Operation, domain: Domain, scope: Scope, thorough: bool) -> Question:
        having: dict[Choice | None, list[str]] = {None: list(self.backends)}
        for backend in self.backends if self._variants else ():
            for choice in filter(None, scope.choices(op, domain, backend, every=thorough)):
                having.setdefault(choice, []).append(backend)
        for choice in op.choices(domain, every=True) if self._also else ():
            names = [name for name in self.backends if name in choice.variant.backends]
            if names and f"{op.name}/{choice} {domain.name}" in self._also:
                having[choice] = names
        forms = [Form(op, domain, c, tuple(names), len(self.questions)) for c, names in having.items()]
        inputs = boundary(op, space(domain, self.seed))[: None if thorough else BRIEF_CASES]
        lines = (str(Request(op, domain, case.args)) for case in inputs)
        cases = [" ".join(line.split()[2:]) for line in lines if len(line) < MAX_INPUT - 200]
        return Question(op, domain, forms, cases)

    def _domain(self, domain: Domain) -> Iterator[str]:
        questions = [question for question in self.questions if question.domain == domain]
        taken = {slot.kind for question in questions for slot in question.op.args}
        kinds = list(dict.fromkeys(s.kind for q in questions for s in (*q.op.args, *q.op.results)))
        yield f"{len(kinds)} {len(questions)}"
        for kind in kinds:
            families = space(domain, self.seed).boundary(kind) if kind in taken else []
            sound = [value for family in families if not family.malformed for value in family.values]
            values = sound + [value for family in families if family.malformed for value in family.values]
            yield f"{_describe(kind, domain)} {len(sound)} {len(values)}"
            yield from (kind.format(value, domain) for value in values)
        for question in questions:
            op, forms = question.op, question.forms
            share = self._share * len({form.choice and form.choice.variant for form in forms})
            yield f"{not op.judge:d} {bool(op.optional):d} {share} {len(question.cases)} {len(forms)}"
            for slots in (op.args, op.results):
                yield " ".join(str(kinds.index(slot.kind)) for slot in slots)
            yield from question.cases
            for form in forms:
                yield f"{sum(1 << self.backends.index(name) for name in form.backends)} {form.head}"

    def text(self, mode: Mode, *, timed: bool, judge: int, shared: int) -> str:
        """`judge` and `shared` are descriptors that the process inherits."""
        settings = f"{mode:d} {timed:d} {judge} {shared}"
        sizes = f"{len(self.questions)} {len(self.forms)}"
        return "\n".join([HEADER, settings, " ".join(self.backends), sizes, self._body])


def _describe(kind: Kind, domain: Domain) -> str:
    m, size = domain.field.m, domain.field.bytes
    order = domain.n if isinstance(domain, Curve) else 1
    atom = {Atom.NATURAL: "n", Atom.INTEGER: "i", Atom.OCTETS: "o"}[kind.atom]
    if kind.name in ("point", "points"):
        atom = "p"
    widths = {"wide": 2 * m - 1, "count": 16, "scalar": 8 * size, "digits": 3}
    bits = order.bit_length() if kind.padding == "order" else widths.get(kind.name, m)
    most = kind.lengths[-1] if kind.lengths else 0
    step = kind.lengths.step if kind.lengths and len(kind.lengths) > 1 else most
    return f"{kind.name} {atom} {bits} {step} {most} {domain.field.modulus:x} {order:x}"


class Lane(NamedTuple):
    """A form on a backend, by their positions in the plan."""

    form: int
    backend: int


class Shared:
    """The memory that the libFuzzer process shares, laid out as in `plan.h`. It outlives a crash."""

    _EXECUTIONS, _BUSY, _LENGTH, _ARGUMENTS = range(4)
    _LANES = _ARGUMENTS + MAX_INPUT // 8

    def __init__(self, plan: Plan) -> None:
        self._costs = self._LANES + 2 * MAX_BACKENDS * len(plan.forms)
        size = 8 * (self._costs + len(plan.questions))
        self.descriptor = os.memfd_create("taucheck-fuzz")
        os.ftruncate(self.descriptor, size)
        self._words = memoryview(mmap.mmap(self.descriptor, size)).cast("q")
        for index, question in enumerate(plan.questions):
            self._words[self._costs + index] = question.cost

    def close(self) -> None:
        os.close(self.descriptor)

    @property
    def executions(self) -> int:
        return self._words[self._EXECUTIONS]

    def running(self) -> tuple[Lane, str] | None:
        """Where the library is at work, and on what arguments."""
        if not (busy := self._words[self._BUSY]):
            return None
        arguments = self._words[self._ARGUMENTS : self._LANES].cast("B")[: self._words[self._LENGTH]]
        return Lane(*divmod(busy - 1, MAX_BACKENDS)), bytes(arguments).decode(errors="replace")

    def forget_running(self) -> None:
        self._words[self._BUSY] = 0

    def _lane(self, lane: Lane) -> int:
        return self._LANES + 2 * (MAX_BACKENDS * lane.form + lane.backend)

    def runs(self, lane: Lane) -> int:
        return self._words[self._lane(lane)]

    def mute(self, lane: Lane) -> None:
        self._words[self._lane(lane) + 1] = 1

    def muted(self, lane: Lane) -> bool:
        return bool(self._words[self._lane(lane) + 1])

    def observe_cost(self, question: int, nanoseconds: int) -> None:
        index = self._costs + question
        self._words[index] = (3 * self._words[index] + nanoseconds) // 4
