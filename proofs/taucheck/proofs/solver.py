"""The one way to ask Z3. Only `unsat` is a proof, and every question can be written out as SMT-LIB."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import z3

from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Settings

Term: TypeAlias = Any
"""A Z3 expression."""


def version() -> str:
    return f"Z3 {z3.get_version_string()}"


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    """`PROVED`, `FAILED` or `UNKNOWN`."""
    model: Any = None
    """If it failed, Z3's counterexample."""
    reason: str = ""
    """If it is unknown, why."""

    def value(self, term: Term) -> int:
        """An integer or bit-vector term's value in the counterexample."""
        return int(self.model.eval(term, model_completion=True).as_long())


@dataclass(frozen=True)
class Solver:
    seconds: float = Settings.solver_seconds
    export: Path | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Solver":
        return cls(settings.solver_seconds, settings.smtlib)

    def prove(
        self,
        name: str,
        claim: Term,
        assuming: Iterable[Term] = (),
        *,
        logic: str | None = None,
        tactic: Any = None,
    ) -> Answer:
        """Whether `claim` follows from `assuming`, for all values of their free symbols.

        `name` is unique to the obligation, and names its exported file. `logic` is an SMT-LIB logic, such
        as `QF_BV`. A `z3.Tactic` replaces the solver that Z3 would pick for it.
        """
        problem = [*assuming, z3.Not(claim)]
        self.write(name, problem, logic)
        solver = tactic.solver() if tactic is not None else z3.SolverFor(logic) if logic else z3.Solver()
        solver.set("timeout", max(1, round(1000 * self.seconds)))
        solver.add(*problem)
        result = solver.check()
        if result == z3.unsat:
            return Answer(Outcome.PROVED)
        if result == z3.sat:
            return Answer(Outcome.FAILED, solver.model())
        return Answer(Outcome.UNKNOWN, reason=f"the solver gave up on {name}: {solver.reason_unknown()}")

    def values(self, name: str, term: Term, assuming: list[Term], most: int) -> list[int] | None:
        """All that a bit-vector can have, or as many as `most`. None if the solver gives up."""
        problem, found = [z3.BoolVal(True), *assuming], list[int]()
        with self._reused as solver:  # which forgets the assertions afterwards
            solver.add(*problem)
            while len(found) < most:
                if (result := solver.check()) == z3.unsat:
                    self.write(name, problem, "QF_BV")
                    return found
                if result != z3.sat:
                    return None
                found.append(solver.model().eval(term, model_completion=True).as_long())
                problem.append(term != found[-1])
                solver.add(problem[-1])
        return found

    @cached_property
    def _reused(self) -> Any:
        """For many small questions, each of which takes less time than making a solver does."""
        solver = z3.SimpleSolver()
        solver.set("timeout", max(1, round(1000 * self.seconds)))
        return solver

    def write(self, name: str, problem: list[Term], logic: str | None = None) -> None:
        """If exporting, write assertions that are unsatisfiable exactly if the obligation holds."""
        if self.export is None:
            return
        *assumptions, last = problem
        vector = (z3.Ast * len(assumptions))(*(a.as_ast() for a in assumptions))
        stem = re.sub(r"[^\w.=+-]+", "_", name).strip("._")[:200]
        text = z3.Z3_benchmark_to_smtlib_string(
            last.ctx_ref(),
            f"{stem}: holds if this is unsat",
            logic or "ALL",
            "unknown",
            "",
            len(assumptions),
            vector,
            last.as_ast(),
        )
        self.export.mkdir(parents=True, exist_ok=True)
        (self.export / f"{stem}.smt2").write_text(text, encoding="utf-8")
