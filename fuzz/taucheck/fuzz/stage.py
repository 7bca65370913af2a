"""The gate's stage `fuzz`: the corpus under the sanitizers, then a short seeded run.

Its lengths are counts and not times, so the same seed gives the same run.
"""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from taucheck.diff import findings
from taucheck.diff.generators.boundary import multiplies
from taucheck.diff.scope import Scope
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Job, Settings
from taucheck.fuzz import builds, corpus
from taucheck.fuzz.engine import Engine
from taucheck.fuzz.judge import Judge
from taucheck.fuzz.plan import BRIEF_CASES, UNTIMED_CASE, Lane, Mode, Plan
from taucheck.impl import index as c_index
from taucheck.impl.build import Build
from taucheck.spec.backends import NATIVE_BACKENDS, emulated
from taucheck.spec.catalogue import Operation
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Domain

STAGE = "fuzz"
CLAIM = "no sanitizer report, and no answer that differs from another backend's or from Sage's"
METHOD = "libFuzzer under ASan and UBSan"

MUTANTS = 300
"""That Sage judges, for each field and each curve."""
PRODUCT_MUTANTS = 1000
"""For each operation of the product library. Sage sees only those on which the backends differ."""
PRODUCT_MULTIPLICATIONS = 160, 32
"""The same if it multiplies points: at m = 163, and the least. Between them it falls as the cost rises."""
_CASES = {(False, False): BRIEF_CASES, (False, True): 4, (True, False): 2, (True, True): 1}
"""Boundary cases for a form, by whether it multiplies points and whether it is a variant."""


def jobs(settings: Settings) -> list[Job]:
    if not set(settings.backends) & set(NATIVE_BACKENDS):  # then nothing needs building
        return [_absent(name) for name in settings.backends]
    kept = corpus.Store(settings.directory).lines()
    stored = [*corpus.seeds(), *(line for line in kept if corpus.canonical(line, settings.registry))]
    try:
        built = builds.sanitized(settings.selection.domains, settings.impl)
    except CouldNotCheck as reason:
        return [_settled(name, Outcome.UNKNOWN, str(reason)) for name in settings.backends]
    absent = [name for name in settings.backends if name not in built.backends]
    found = [_absent(name) for name in absent]
    if len(absent) < len(settings.backends):
        domains: list[Domain] = [*settings.selection.fields, *settings.selection.curves]
        for domain in domains:
            lines = [line for line in stored if line.split()[1:2] == [domain.name]]
            cost = domain.field.m / (400 if domain == domain.field else 150)
            found.append(Job(STAGE, domain.name, partial(_check, built, settings, domain, lines), cost))
    return found


def _settled(backend: str, outcome: Outcome, detail: str) -> Job:
    record = Evidence(STAGE, backend, CLAIM, METHOD, outcome, target=backend, detail=detail)
    return Job(STAGE, backend, partial(list, [record]), 0)


def _absent(backend: str) -> Job:
    return _settled(backend, Outcome.NOT_RUN, f"this CPU cannot run the backend {backend} under libFuzzer")


def _boundary(plan: Plan) -> Iterator[str]:
    for question in plan.questions:
        for form in question.forms:
            cases = question.cases[: _CASES[multiplies(form.op), bool(form.choice)]]
            yield from (f"{form.head} {arguments}".rstrip() for arguments in cases)


def _mutants(op: Operation, domain: Domain) -> int:
    most, least = PRODUCT_MULTIPLICATIONS
    return max(least, most * 163**2 // max(163, domain.field.m) ** 2) if multiplies(op) else PRODUCT_MUTANTS


def _fuzz(
    built: Build, settings: Settings, plan: Plan, *rounds: tuple[Mode, Sequence[str], int]
) -> list[Evidence]:
    """A round is which answers go to Sage, the lines to start from, and how many mutants follow."""
    # libFuzzer takes the seed 0 to mean the clock.
    flags = [f"-seed={settings.seed + 1}", "-reload=0", "-use_value_profile=1"]
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="taucheck-fuzz-")))
        judge = Judge(plan, built, settings, stack)

        def run(mode: Mode, lines: Sequence[str], mutants: int) -> bool:
            folder = corpus.unpack(lines, Path(tempfile.mkdtemp(dir=scratch)))
            return Engine(judge).run(mode, [folder], [*flags, f"-runs={len(lines) + mutants}"], timed=False)

        return list(evidence(judge, all(run(*each) for each in rounds)))


def _check(built: Build, settings: Settings, domain: Domain, stored: list[str]) -> list[Evidence]:
    """Every form meets the sanitizers. Most of the mutants then go to the code that ships."""
    scope, backends = Scope(), [name for name in built.backends if name in settings.backends]
    questions = [pair for pair in scope.questions(settings.selection, outside=False) if pair[1] == domain]
    planned = partial(Plan, backends=backends, scope=scope, seed=settings.seed, thorough=False)
    plan = planned(questions, also=map(corpus.head, stored))
    # The stage `diff` puts the boundary cases to Sage.
    rounds = (Mode.DISPUTES, list(_boundary(plan)), 0), (Mode.ALL, stored, MUTANTS)
    records = {(r.subject, r.target): r for r in _fuzz(built, settings, plan, *rounds)}

    code = c_index.index(settings.impl)
    product = [op for op, _ in questions if code.locate(op.c).startswith("impl/src/")]
    for count in sorted({_mutants(op, domain) for op in product}):
        if all(record.outcome.held for record in records.values()):
            own = [(op, domain) for op in product if _mutants(op, domain) == count]
            plan = planned(own, variants=False, share=count * UNTIMED_CASE)
            for record in _fuzz(built, settings, plan, (Mode.DISPUTES, [], count * len(own))):
                key = record.subject, record.target
                records[key] = replace(record, count=record.count + records[key].count)
    return list(records.values())


def evidence(judge: Judge, finished: bool) -> Iterator[Evidence]:
    """A record for each operation and variant on each backend."""
    settings = judge.settings
    code = c_index.index(settings.impl)
    for index, form in enumerate(judge.plan.forms):
        for name in form.backends:
            runs = judge.shared.runs(Lane(index, judge.plan.backends.index(name)))
            record = Evidence(
                STAGE,
                form.name,
                CLAIM,
                METHOD,
                Outcome.PASSED,
                form.domain.name,
                name,
                runs,
                settings.seed,
                code.locate(form.choice.variant.c if form.choice else form.op.c),
                emulated=emulated(name),
            )
            if (index, name) in judge.found:
                finding, path = judge.found[index, name]
                yield replace(
                    record,
                    outcome=Outcome.FAILED,
                    location=finding.fault.partition(": at ")[2] or record.location,
                    detail=finding.describe(),
                    reproduce=findings.replay_command(path),
                )
            elif not finished:
                yield replace(record, outcome=Outcome.NOT_RUN, detail="the run stopped at its findings")
            elif not runs:
                yield replace(record, outcome=Outcome.UNKNOWN, detail="no input reached it")
            else:
                yield record
