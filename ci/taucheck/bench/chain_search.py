"""Answers one question to the chain optimiser: on the terminal, as evidence, and in the files asked for."""

import json
from dataclasses import dataclass
from pathlib import Path

from taucheck.bench import measurements
from taucheck.bench.chain_machine import Machine
from taucheck.chains import report
from taucheck.chains.costs import Costs
from taucheck.chains.optimiser import Model, frontier, optimise
from taucheck.evidence.record import Evidence
from taucheck.spec.errors import CouldNotCheck


@dataclass
class Search:
    costs: Costs
    model: Model
    whole: bool
    """The whole frontier, and not only the cheapest chain."""
    seconds: float
    machine: Machine | None
    """Where to time what is found."""

    def __post_init__(self) -> None:
        self.result = (frontier if self.whole else optimise)(self.costs, self.model, self.seconds)
        self.timings = self.machine.inversions(self.result.plans) if self.machine else {}

    def evidence(self) -> list[Evidence]:
        sought = "the time/memory frontier" if self.whole else "the cheapest chain"
        question, backend = (
            f"{sought}, {self.model.description} model",
            self.machine.backend if self.machine else "",
        )
        return list(measurements.of_chain(self.costs, self.result, self.timings, question, backend))

    def conclude(self, json_file: Path | None, plot: Path | None) -> None:
        costs, result, timings = self.costs, self.result, self.timings
        verdict = "optimal" if result.optimal else "best found, NOT PROVED OPTIMAL"
        print(f"m = {costs.m}, {self.model.description} model: {verdict}\n")
        if self.whole:
            print(*report.frontier_text(costs, result.plans, timings), sep="\n")
        else:
            print(*report.plan_text(costs, result.best, timings), sep="\n")
        if json_file:
            document = report.as_json(costs, self.model, result, timings, frontier=self.whole)
            json_file.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
        if plot:
            report.plot(costs, result, timings, plot)
        if not result.optimal:
            raise CouldNotCheck(
                f"not proved optimal within the time limit of {self.seconds:g} s; raise --time-limit"
            )
