"""Records as a reader wants them: alike ones in one row, with the command that shows them again."""

import shlex
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.standing import OURS, Fact
from taucheck.report.marks import PROBLEMS, State
from taucheck.spec.catalogue import operations
from taucheck.spec.registry import BUILT_IN

MAX_DETAIL = 4000
"""Characters. The evidence files have the rest."""
_STAGES = ("prove", "diff", "fuzz", "ct")


@dataclass(frozen=True)
class Row:
    facts: Sequence[Fact]

    @property
    def first(self) -> Fact:
        return self.facts[0]

    @property
    def record(self) -> Evidence:
        return self.first.record

    @property
    def state(self) -> State:
        return State.of(self.first)

    @property
    def outcome(self) -> str:
        outcome = "no verdict" if self.record.outcome is Outcome.UNKNOWN else str(self.record.outcome)
        if self.record.outcome.held:
            outcome = {About.MODEL: f"{outcome} (model)", About.BOOKKEEPING: "noted"}.get(
                self.record.about, outcome
            )
        if self.first.stale:
            return f"stale (was: {outcome})"
        return ", ".join(
            filter(
                None,
                (
                    outcome,
                    "emulated" if self.record.emulated else "",
                    "thin" if self.state is State.THIN else "",
                ),
            )
        )

    @property
    def style(self) -> str:
        """Only what held of the code itself looks like it."""
        return (
            "model"
            if self.state is State.HELD and self.record.about is not About.CODE
            else self.state.name.lower()
        )

    @property
    def count(self) -> int:
        return sum(fact.record.count for fact in self.facts)

    @property
    def unit(self) -> str:
        return {"prove": "obligations", "fuzz": "executions", "ct": "calls"}.get(self.record.stage, "cases")

    @property
    def detail(self) -> str:
        text = self.record.detail.strip()
        return text if len(text) <= MAX_DETAIL else text[:MAX_DETAIL] + " …"

    @property
    def figures(self) -> list[str]:
        """`lines` and `lines covered` make one figure."""
        given, found = self.record.figures, []
        for name, value in given.items():
            if f"{name} covered" in given:
                found.append(f"{given[f'{name} covered']:,} of {value:,} {name} covered")
            elif not (name.endswith(" covered") and name.removesuffix(" covered") in given):
                found.append(f"{name}: {value:,}")
        return found

    def named(self, attribute: str) -> list[str]:
        return list(filter(None, dict.fromkeys(getattr(fact.record, attribute) for fact in self.facts)))

    @property
    def _narrowed(self) -> list[str]:
        domains = self.named("domain") or self.first.origin.run.scope.get("curve", [])
        own = [curve for curve in BUILT_IN.curves() if curve.name in domains]
        if len(own) == len(BUILT_IN.curves()) or {f.name for f in BUILT_IN.fields()} <= {*domains}:
            return []
        return [name for name in domains if name not in {curve.field.name for curve in own}]

    @property
    def where(self) -> str:
        domains = ", ".join(self._narrowed)
        if self.record.domain and not domains:
            domains = (
                "every field" if self.record.domain in {f.name for f in BUILT_IN.fields()} else "every curve"
            )
        return "; ".join(filter(None, (domains, ", ".join(self.named("target")))))

    @property
    def command(self) -> str:
        record, run = self.record, self.first.origin.run
        if record.reproduce:
            return record.reproduce
        gated = record.stage in (*_STAGES, "params", "ctest")
        if run.command and (run.timed or not gated or record.target not in OURS):
            return run.command
        name = record.subject.partition(":")[0]
        targets = ["portable" if target == "libbec" else target for target in self.named("target")]
        if record.stage == "prove":
            kernel = record.domain.startswith("gf")
            prover = "kernels" if kernel else "formulas" if record.target in ("sage", "libbec") else "scalars"
            words = ["prove", "--no-cache"]
            if record.outcome.held and not record.method.startswith("whole function"):
                words += ["--only", prover]
            if run.clang and run.compiler == run.clang:
                words += ["--compiler", "clang"]
        elif record.stage == "diff" and name.partition("/")[0] in operations():
            words = ["diff", "--op", name]
        elif gated:
            words = ["gate", "--stage", record.stage]
        else:
            words = ["gate" if record.stage == "evidence" else record.stage]
        words += [word for domain in self._narrowed for word in ("--curve", domain)]
        if gated:
            words += [word for target in targets for word in ("--target", target)]
        for option, value in (("--seed", record.seed), ("--impl", run.impl)):
            words += [option, str(value)] if value else []
        return shlex.join(["taucheck", *words])


def rows(facts: Iterable[Fact], *, by_subject: bool = False) -> list[Row]:
    """Problems come first. Targets share a row only if they have the same curves and forms."""
    alike: dict[Hashable, dict[str, list[Fact]]] = defaultdict(lambda: defaultdict(list))
    for fact in facts:
        r = fact.record
        particular = r.target == "sage", r.detail, r.reproduce, r.about, State.of(fact), *r.figures.items()
        place = r.location if r.figures or r.stage == "prove" or not r.outcome.held else ""
        check = r.stage, r.subject if by_subject else "", r.claim, r.method, r.outcome, r.seed
        alike[fact.origin, check, place, particular][r.target].append(fact)
    found: dict[Hashable, list[Fact]] = defaultdict(list)
    for key, by_target in alike.items():
        for own in by_target.values():
            found[key, frozenset((f.record.subject.partition(":")[2], f.record.domain) for f in own)] += own

    def rank(row: Row) -> tuple[int, bool, int]:
        stage = _STAGES.index(row.record.stage) if row.record.stage in _STAGES else len(_STAGES)
        return PROBLEMS.index(row.state) if row.state in PROBLEMS else len(PROBLEMS), row.first.stale, stage

    return sorted(map(Row, found.values()), key=rank)
