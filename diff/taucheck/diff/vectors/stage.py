"""Runs files of vectors on targets that are open."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from taucheck.diff import isolation
from taucheck.diff.known import Difference
from taucheck.diff.targets import Target
from taucheck.diff.vectors.cases import Interest
from taucheck.diff.vectors.files import Source
from taucheck.diff.vectors.responses import Writer
from taucheck.diff.vectors.run import Tally
from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Selection
from taucheck.spec.backends import emulated
from taucheck.spec.errors import BadInput
from taucheck.spec.parameters import Curve

STAGE = "vectors"
SHOWN_FAILURES = 10
_METHOD = "test vectors"


def interest_in(selection: Selection) -> Interest:
    return Interest(selection.registry, set(selection.domains).__contains__)


@dataclass
class Session:
    targets: Sequence[Target]
    interest: Interest
    known: Mapping[str, Sequence[Difference]] = field(default_factory=dict)
    show: Callable[[str], None] = lambda _: None
    """Is told each result as it comes."""
    response_path: Callable[[Source, Target], Path] | None = None
    records: list[Evidence] = field(default_factory=list)

    def run(self, source: Source) -> None:
        """If the file turns out malformed, what came before is recorded, and then `BadInput` is raised."""
        curves = [domain for domain in self.interest.registry.domains if isinstance(domain, Curve)]
        tallies = [Tally(target, self.known.get(target.name, ()), curves) for target in self.targets]
        failures: dict[str, list[str]] = {target.name: [] for target in self.targets}
        with ExitStack() as stack:
            for tally in tallies:
                if source.is_prompt and self.response_path:
                    tally.writer = stack.enter_context(
                        closing(Writer(self.response_path(source, tally.target)))
                    )
            try:
                self._run_cases(source, tallies, failures)
            except BadInput:
                for tally in (tally for tally in tallies if tally.passed or tally.failed):
                    tally.malformed, tally.writer = True, None
                    self._record(source, tally, failures[tally.target.name])
                raise
            for tally in tallies:
                self._record(source, tally, failures[tally.target.name])

    def _run_cases(self, source: Source, tallies: Sequence[Tally], failures: dict[str, list[str]]) -> None:
        for vector in source.vectors(self.interest):
            for tally in tallies:
                if (found := tally.run(vector)) and tally.failed <= SHOWN_FAILURES:
                    heading = ": ".join(filter(None, [f"FAILED on {found.target}", vector.label]))
                    text = (
                        f"{source.path}:{vector.line}: {heading}\n{textwrap.indent(found.describe(), '  ')}"
                    )
                    failures[found.target].append(text)
                    self.show(text)

    def _record(self, source: Source, tally: Tally, failures: Sequence[str]) -> None:
        name, remarks = tally.target.name, tally.doubts()
        if tally.writer and tally.writer.count:
            tally.writer.finish()
            remarks.append(f"{tally.writer.count} answers, held against Sage's, are in {tally.writer.path}")
        self.show("\n  ".join([f"{source.path} on {name}: {tally}", *remarks]))
        self.records.append(
            Evidence(
                STAGE,
                str(source.path),
                f"each case gives the result {'that Sage gives' if source.is_prompt else 'in the file'}",
                _METHOD,
                tally.outcome,
                target=name,
                count=tally.passed + tally.failed,
                detail="\n".join([str(tally), *remarks, *failures]),
                figures=tally.total.figures,
                about=About.MODEL if name == "sage" else About.CODE,
                emulated=emulated(name),
            )
        )

    def finish(self) -> None:
        """A target that fails as it ends has failed."""
        for target in self.targets:
            if found := isolation.at_shutdown(target):
                self.show(f"FAILED on {target.name}\n{textwrap.indent(found.describe(), '  ')}")
                claim, detail = "the target ends with exit status 0", found.describe()
                self.records.append(
                    Evidence(
                        STAGE, "shutdown", claim, _METHOD, Outcome.FAILED, target=target.name, detail=detail
                    )
                )
