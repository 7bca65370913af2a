"""Puts one mutant to the gate's checks, the cheapest first, until one of them has a finding."""

import importlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.gate import ctest, provenance
from taucheck.impl.build import RELEASE, build, flavour_for
from taucheck.mutation.mutants import Mutant
from taucheck.mutation.workspace import Workspace, sources, workspace
from taucheck.proofs.stage import PROVERS
from taucheck.runtime.digests import short_digest
from taucheck.spec.errors import CouldNotCheck

FORMAT = 1
NEAR = (163, 233, 283)
"""Between them: both cofactors, both values of μ, both kinds of polynomial, odd and even numbers of words."""
_NOT_C = re.compile(r"\.[ch]:\d+:\d+: error|undefined reference")


@dataclass(frozen=True)
class Check:
    """A stage of the gate, or a part of one."""

    stage: str
    jobs: str
    """`module:function`, under `taucheck`."""
    objects: str = ""
    """It bears on a mutant that changes an object file whose path has this pattern."""


_PRODUCT = "/(src|portable|simd)/"
_PROVED = {
    "kernels": r"/(portable|simd)/|/src/(field|matrices|halftrace)",
    "formulas": r"/formulas/|/halving_step|/src/(affine|field)",
    "scalars": r"/(multiword|scalar|integer|tau|multiply)\.c|/tau/",
}
"""The objects that a prover reads, if they are not the product's."""
DIFF = Check("diff", "diff.stage:jobs")
QUICK = (DIFF, Check("ctest", "gate.ctest:release_jobs"), Check("params", "diff.parameters:jobs"))
SANITIZERS = (
    Check("ctest", "gate.ctest:sanitized_jobs", "/(src|tau|coordinates)/"),
    Check("fuzz", "fuzz.stage:jobs"),
)
SLOW = (
    Check("ctest", "gate.ctest:toy_jobs", "/(src|portable)/"),
    Check("ct", "constant_time.stage:sanitizer_jobs", _PRODUCT),
    *(
        Check("prove", f"{module.removeprefix('taucheck.')}:jobs", _PROVED.get(name, _PRODUCT))
        for name, module in PROVERS.items()
    ),
    *SANITIZERS,
)
STAGES = tuple(dict.fromkeys(check.stage for check in (*QUICK, *SLOW)))


class Result(StrEnum):
    CAUGHT = "caught"
    SURVIVED = "survived"
    NO_VERDICT = "no verdict"
    UNCHANGED = "same object code"
    BROKEN = "does not compile"


@dataclass(frozen=True)
class Verdict:
    result: Result
    stage: str = ""
    domain: str = ""
    detail: str = ""


class BaselineFailed(CouldNotCheck):
    pass


def _first_problem(records: Iterable[Evidence]) -> Evidence | None:
    """Reads no further than the first finding, which outranks a check that gave up."""
    unknown = None
    for record in records:
        if record.outcome is Outcome.FAILED:
            return record
        unknown = unknown or (record if record.outcome is Outcome.UNKNOWN else None)
    return unknown


def _describe(record: Evidence) -> str:
    title = " ".join(filter(None, (record.subject, record.domain, record.target)))
    return f"{title}: {record.detail}"


def identity(source: Path, settings: Settings) -> str:
    """A digest of what a verdict depends on: the C, the checks, the compiler, the backends and the seed."""
    checks = provenance.source(source), Path(ctest.__file__).read_bytes()
    parts = FORMAT, sources(source), checks, RELEASE.compiler.resolve(), settings.backends, settings.seed
    return short_digest(*parts)


@dataclass(frozen=True)
class Setup:
    """What the trials of one run share."""

    source: Path
    settings: Settings
    stages: tuple[str, ...]
    key: str

    def selections(self, degree: int | None = None) -> list[Selection]:
        """One for each field, in the order in which a mutant meets them."""
        whole = self.settings.selection
        fields = sorted(whole.fields, key=lambda f: (f.m != degree, f.m not in NEAR, f.m))
        return [whole.only([f, *(c for c in whole.curves if c.field == f)]) for f in fields]

    def visit(self, selection: Selection, action: Callable[["Visit"], Any]) -> Any:
        key = "-".join([self.key, selection.fields[0].name, *(curve.name for curve in selection.curves)])
        with workspace(selection.fields[0].name, self.source, key) as space:
            settings = replace(
                self.settings, selection=selection, impl=space.impl, directory=space.live / "findings"
            )
            return action(Visit(space, settings, key))

    def first_baseline(self) -> list[Evidence]:
        """A run goes no further unless the unmutated code passes these."""
        for check in (check for check in QUICK if check.stage in self.stages):
            self.visit(self.selections()[0], partial(Visit.baseline, check=check))
        return []


@dataclass
class Visit:
    """The use of one field's workspace."""

    space: Workspace
    settings: Settings
    key: str
    planted: bool = False

    @property
    def _transcript(self) -> Path:
        """The workspaces of a field share it."""
        return self.space.home.with_name(f"{self.key}.json.gz")

    def _build(self) -> list[Path]:
        fields, flavours = (
            self.settings.selection.fields,
            dict.fromkeys(map(flavour_for, self.settings.backends)),
        )
        return [
            build(
                [*fields, *(c for c in self.settings.selection.curves if c.field in fields)],
                flavour=flavour,
                impl=self.settings.impl,
            ).directory
            for flavour in flavours
        ]

    def _records(self, check: Check, *, mutated: bool) -> Iterator[Evidence]:
        if check == DIFF:
            from taucheck.mutation import transcript  # Sage is loaded in the worker alone

            yield from (transcript.replay if mutated else transcript.record)(self.settings, self._transcript)
            return
        module, _, function = check.jobs.partition(":")
        for job in getattr(importlib.import_module(f"taucheck.{module}"), function)(self.settings):
            yield from job.run()

    def baseline(self, check: Check) -> None:
        def must_pass() -> None:
            try:
                self._build()
                if problem := _first_problem(self._records(check, mutated=False)):
                    raise CouldNotCheck(_describe(problem))
            except CouldNotCheck as reason:
                raise BaselineFailed(f"the unmutated code does not pass {check.stage}: {reason}") from None

        lost = check == DIFF and not self._transcript.exists()
        self.space.baseline(check.jobs, must_pass, again=lost)

    def _plant(self, mutant: Mutant) -> None:
        if not self.planted:
            self.space.restore()
        self.space.plant(mutant)
        self.planted = True

    def compile(self, mutant: Mutant) -> list[str] | None:
        """The object files of the release build that the mutant changes, or None if it does not compile."""
        self.space.baseline("build", self._build)
        self._plant(mutant)
        try:
            return [name for built in self._build() for name in self.space.changed_objects(built)]
        except CouldNotCheck as error:
            if _NOT_C.search(str(error)):
                return None
            raise

    def finding(self, mutant: Mutant, check: Check) -> str:
        """The first, or the empty string. Raises `CouldNotCheck` if the check has no verdict."""
        self.baseline(check)
        self._plant(mutant)
        problem = _first_problem(self._records(check, mutated=True))
        if problem and problem.outcome is Outcome.UNKNOWN:
            raise CouldNotCheck(_describe(problem))
        return _describe(problem) if problem else ""


@dataclass
class Trial:
    """The result of each check is saved at once, so a run that is interrupted or widened repeats none."""

    setup: Setup
    mutant: Mutant
    argued: bool
    """There is a written argument that it is equivalent, so it is spared the last round."""
    _results: dict[str, Any] = field(default_factory=dict)
    _doubt: Verdict | None = None

    @property
    def _journal(self) -> Path:
        name = short_digest(self.mutant.file, self.mutant.text)
        return self.setup.settings.directory / "mutation" / self.setup.key / f"{name}.json"

    def _once(self, key: str, compute: Callable[[], Any]) -> Any:
        if key not in self._results:
            self._results[key] = compute()
            self._journal.parent.mkdir(parents=True, exist_ok=True)
            saved = {"version": FORMAT, "mutant": self.mutant.name, "results": self._results}
            self._journal.write_text(json.dumps(saved, indent=1), encoding="utf-8")
        return self._results[key]

    def _face(self, checks: Sequence[Check], visit: Visit) -> Verdict:
        domain, prefix = visit.settings.selection.fields[0].name, visit.key.partition("-")[2]
        changed = self._once(f"{domain} objects", partial(visit.compile, self.mutant))
        if not changed:
            return Verdict(Result.BROKEN if changed is None else Result.UNCHANGED)
        for check in checks:
            if check.stage in self.setup.stages and any(re.search(check.objects, name) for name in changed):
                try:
                    found = self._once(f"{prefix} {check.jobs}", partial(visit.finding, self.mutant, check))
                except BaselineFailed:
                    raise
                except CouldNotCheck as reason:
                    self._doubt = self._doubt or Verdict(Result.NO_VERDICT, check.stage, domain, str(reason))
                    continue
                if found:
                    return Verdict(Result.CAUGHT, check.stage, domain, found)
        return Verdict(Result.SURVIVED)

    def _rounds(self) -> Iterator[Verdict]:
        changed: list[Selection] = []

        def face(checks: Sequence[Check], selection: Selection) -> Verdict:
            verdict: Verdict = self.setup.visit(selection, partial(self._face, checks))
            if verdict.result is Result.SURVIVED and selection not in changed:
                changed.append(selection)
            return verdict

        waiting = self.setup.selections(self.mutant.degree)
        if self.mutant.degree:
            waiting = [s for s in waiting if s.fields[0].m == self.mutant.degree]
        while waiting and (waiting[0].fields[0].m in NEAR or not changed):
            yield face(QUICK, waiting.pop(0))
        kinds: set[bool] = set()  # Koblitz curves and the others run different code
        for selection in changed[:]:
            own = {curve.koblitz for curve in selection.curves}
            if selection is changed[0] or own - kinds:
                yield face(SLOW, selection)
            kinds |= own
        if changed and not self.argued:
            yield from (face(QUICK, selection) for selection in waiting)
            yield face(SANITIZERS, max(changed, key=lambda selection: selection.fields[0].m))

    def verdict(self) -> Verdict:
        with suppress(OSError, ValueError, KeyError, TypeError):
            self._results = dict(json.loads(self._journal.read_bytes())["results"])
        seen = set()
        for verdict in self._rounds():
            if verdict.result in (Result.CAUGHT, Result.BROKEN):
                return verdict
            seen.add(verdict.result)
        return self._doubt or Verdict(Result.SURVIVED if Result.SURVIVED in seen else Result.UNCHANGED)
