"""Shares the checks out among the methods, and turns their verdicts into evidence."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from taucheck.constant_time import driver, emulation, taint, traces
from taucheck.constant_time.driver import ABSENT, RAN, Driver, Flags, Item, Leak, Verdict
from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Job, Settings
from taucheck.impl import toolchain
from taucheck.impl.build import AARCH64, RELEASE, RELEASE_CLANG, Flavour
from taucheck.spec import processor
from taucheck.spec.backends import backend_name, cross_built, having, on_processor
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Domain, Field

STAGE = "ct"
CLAIM = "no branch and no address depends on a secret"
CONTROL = "the method reports this variable-time variant"
SAME_TRACE = "different secrets give the same trace of instructions and addresses"
STEPPED = having(["vpclmulqdq"])
"""The backends that valgrind cannot run."""
LACKING = "this processor cannot run the backend, and emulation shows nothing of the real code's timing"
STEPPED_DEGREE = 283
"""Beyond this, stepping through a scalar multiplication would take most of the gate's time."""
STEPPED_MULTIPLICATIONS = ("bec_ecdh", "bec_ecdsa_sign")
TRACING = f"traces under QEMU, {AARCH64.name} build"


@dataclass(frozen=True)
class Method:
    name: str
    driver: Driver
    run: Callable[[Driver, Sequence[Item], int], list[Verdict]]
    """From items and a seed to their verdicts."""
    settings: Settings
    claim: str = CLAIM
    calls: int = 1
    """How many calls of a function one verdict rests on."""

    def items(self, backends: Iterable[str], domains: Sequence[Domain]) -> list[Item]:
        checks = {name: flags for name, flags in self.driver.checks().items() if Flags.CONTROL not in flags}
        return [
            Item(backend, domain, name)
            for backend in backends
            for domain in domains
            for name, flags in checks.items()
            if driver.applies(flags, domain)
        ]

    def job(self, label: str, items: list[Item], cost: float) -> Job:
        return Job(STAGE, f"{label}, {self.name}", partial(self.check, items), cost)

    def control_job(self, backend: str) -> Job:
        return Job(STAGE, f"controls, {self.name}", partial(self.check_controls, backend))

    def _record(self, item: Item) -> Evidence:
        location = self.driver.locate(item.function)
        where = item.domain.name, item.backend
        return Evidence(
            STAGE,
            item.check,
            self.claim,
            self.name,
            Outcome.PASSED,
            *where,
            self.calls,
            self.settings.seed,
            location,
            emulated=cross_built(item.backend),
        )

    def _command(self, item: Item) -> str:
        impl = ["--impl", str(self.settings.impl)] if self.settings.impl else []
        options = ["--curve", item.domain.name, "--target", item.backend, "--seed", str(self.settings.seed)]
        return shlex.join(["taucheck", "gate", "--stage", STAGE, *options, *impl])

    def check(self, items: Sequence[Item]) -> list[Evidence]:
        records = []
        try:
            verdicts = self.run(self.driver, items, self.settings.seed)
        except CouldNotCheck as reason:
            whole = replace(self._record(items[0]), subject="libbec", location="", count=0)
            return [replace(whole, outcome=Outcome.UNKNOWN, detail=str(reason))]
        for index, item in enumerate(items):
            record, verdict = self._record(item), verdicts[index] if index < len(verdicts) else None
            if isinstance(verdict, Leak):
                record = replace(record, outcome=Outcome.FAILED, detail=verdict.what)
                record = replace(
                    record, location=verdict.place or record.location, reproduce=self._command(item)
                )
            elif verdict is None:
                record = replace(record, outcome=Outcome.NOT_RUN, count=0, detail="stopped at the findings")
            elif verdict not in (RAN, ABSENT):
                record = replace(record, outcome=Outcome.UNKNOWN, detail=f"the call failed: {verdict}")
            if verdict != ABSENT:
                records.append(record)
        return records

    def check_controls(self, backend: str) -> list[Evidence]:
        """A method that misses these leaks has shown nothing."""
        field = min(self.settings.selection.fields, key=lambda f: f.m)
        names = [name for name, flags in self.driver.checks().items() if Flags.CONTROL in flags]
        records = []
        for record in self.check([Item(backend, field, name) for name in names]):
            caught = record.outcome is Outcome.FAILED
            records.append(
                replace(
                    record,
                    claim=CONTROL,
                    outcome=Outcome.PASSED if caught else Outcome.UNKNOWN,
                    detail="" if caught else record.detail or "the method missed its leak",
                    reproduce="",
                    about=About.BOOKKEEPING,
                )
            )
        return records


def _settled(method: str, backends: Iterable[str], outcome: Outcome, detail: str) -> Iterator[Job]:
    if records := [
        Evidence(STAGE, name, CLAIM, method, outcome, target=name, detail=detail) for name in backends
    ]:
        yield Job(STAGE, method, partial(list, records), 0)


def _domains(settings: Settings, field: Field) -> list[Domain]:
    return [field, *(curve for curve in settings.selection.curves if curve.field == field)]


def _native(settings: Settings) -> tuple[str, ...]:
    return tuple(b for b in settings.backends if not cross_built(b) and backend_name(b) in on_processor())


def _by_field(method: Method, backends: Sequence[str], cost: float) -> Iterator[Job]:
    if backends:
        yield method.control_job(backends[-1])
        for field in method.settings.selection.fields:
            domains = _domains(method.settings, field)
            yield method.job(field.name, method.items(backends, domains), cost * len(domains) * field.m / 283)


def sanitizer_jobs(settings: Settings) -> Iterator[Job]:
    toolchain.require_sanitizer("memory")
    made = driver.make(settings.selection.domains, driver.MEMORY, settings.impl)
    method = Method("MemorySanitizer", made, partial(taint.run, valgrind=False), settings)
    return _by_field(method, _native(settings), 0.2)


def valgrind_jobs(settings: Settings, flavour: Flavour) -> Iterator[Job]:
    if processor.ARCHITECTURE != "x86_64":
        raise toolchain.CannotRunHere("secrets are marked on x86-64 only")
    memcheck = taint.memcheck()
    made = driver.make(settings.selection.domains, flavour, settings.impl)
    method = Method(f"valgrind, {flavour.name} build", made, partial(taint.run, valgrind=True), settings)
    backends = [name for name in made.ask("backends", memcheck) if name in settings.backends]
    hidden = [name for name in settings.backends if name not in backends]
    yield from _settled(method.name, hidden, Outcome.NOT_RUN, "this valgrind cannot run the backend")
    yield from _by_field(method, backends, 0.7)


def stepping(settings: Settings, flavour: Flavour, sets: int) -> Method:
    made = driver.make(settings.selection.domains, flavour, settings.impl)
    name = f"single-stepping, {flavour.name} build"
    return Method(name, made, partial(traces.run, sets=sets), settings, SAME_TRACE, sets)


def stepping_jobs(settings: Settings) -> Iterator[Job]:
    """A step takes as long as ten thousand instructions, so the gate affords only the kernels of every field,
    and ECDH (kP) and signing (kG) on the smallest curve of each family."""
    method = stepping(settings, RELEASE, sets=2)
    yield method.control_job(settings.backends[-1])
    for field in settings.selection.fields:
        items = method.items(settings.backends, [field])
        yield method.job(field.name, [i for i in items if i.check.startswith("kernel/")], field.m / 400)
    for koblitz in (True, False):
        family = sorted(
            (c for c in settings.selection.curves if c.koblitz == koblitz), key=lambda c: c.field.m
        )
        for curve in family[:1]:
            if curve.field.m > STEPPED_DEGREE and not settings.require_all:
                reason = f"stepping ECDH and signing on {curve.name} is slow; --require-all does it"
                yield from _settled(method.name, settings.backends, Outcome.NOT_RUN, reason)
                continue
            for backend, check in product(settings.backends, STEPPED_MULTIPLICATIONS):
                yield method.job(curve.name, [Item(backend, curve, check)], (curve.field.m / 80) ** 2)


def tracing(settings: Settings) -> Method:
    made = driver.make(settings.selection.domains, AARCH64, settings.impl)
    run = partial(emulation.run, plugin=emulation.make_plugin())
    return Method(TRACING, made, run, settings, SAME_TRACE, len(traces.SETS))


def tracing_jobs(settings: Settings) -> Iterator[Job]:
    return _by_field(tracing(settings), settings.backends, 2)


def jobs(settings: Settings) -> list[Job]:
    traced = tuple(filter(cross_built, settings.backends))
    native = _native(settings)
    stepped = tuple(backend for backend in native if backend in STEPPED)
    tainted = tuple(backend for backend in native if backend not in STEPPED)
    methods: list[tuple[str, Callable[[Settings], Iterator[Job]], tuple[str, ...]]] = [
        ("MemorySanitizer", sanitizer_jobs, native),
        (f"valgrind, {RELEASE.name} build", partial(valgrind_jobs, flavour=RELEASE), tainted),
        (f"valgrind, {RELEASE_CLANG.name} build", partial(valgrind_jobs, flavour=RELEASE_CLANG), tainted),
        ("single-stepping", stepping_jobs, stepped),
        (TRACING, tracing_jobs, traced),
    ]
    lacking = [backend for backend in settings.backends if backend not in (*native, *traced)]
    found = list(_settled("none", lacking, Outcome.NOT_RUN, LACKING))
    for name, make, backends in methods:
        try:
            if backends:
                found += make(replace(settings, targets=backends))
        except toolchain.CannotRunHere as reason:
            found += _settled(name, backends, Outcome.NOT_RUN, str(reason))
        except CouldNotCheck as reason:
            found += _settled(name, backends, Outcome.UNKNOWN, str(reason))
    return found
