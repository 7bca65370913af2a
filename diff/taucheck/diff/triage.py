"""Findings grouped by cause, and a draft of known differences from them."""

import json
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from taucheck.diff import findings, known
from taucheck.diff.findings import Finding
from taucheck.runtime.progress import say
from taucheck.spec.errors import BadInput, printable


@dataclass(frozen=True)
class Group:
    """A difference of contract in all the operations that have it, or one fault of one operation."""

    members: list[tuple[Path, Finding]]

    @property
    def first(self) -> Finding:
        return self.members[0][1]

    def _words(self, position: int) -> list[str]:
        return sorted({word for _, f in self.members for word in f.request.split()[position : position + 1]})

    @property
    def operations(self) -> list[str]:
        return self._words(0)

    def describe(self) -> str:
        first, where = self.first, f"{', '.join(self.operations)} on {', '.join(self._words(1))}"
        heading = f"{first.target} {first.cause}" if first.cause else f"{where}, {first.target}"
        lines = [f"a difference of contract in {where}"] if first.cause else []
        lines.append(first.describe())
        if command := findings.replay_command(self.members[0][0]):
            lines.append(f"replay   {command}")
        return printable(f"FAILED {heading}\n" + textwrap.indent("\n".join(lines), "  "))


def _cause(finding: Finding) -> tuple[str, ...]:
    if finding.cause:
        return finding.target, finding.cause
    at_one_place = ": at " in finding.fault  # a sanitizer's report
    return finding.target, finding.fault, "" if at_one_place else finding.request.partition(" ")[0]


def groups(found: Mapping[Path, Finding]) -> list[Group]:
    """Wrong values come first, then breakdowns, then differences of contract."""
    by_cause = defaultdict(list)
    for path, finding in sorted(found.items()):
        by_cause[_cause(finding)].append((path, finding))
    unordered = map(Group, by_cause.values())
    return sorted(unordered, key=lambda g: (bool(g.first.cause), g.first.got.startswith("(")))


def stored(directory: Path) -> dict[Path, Finding]:
    if not (directory / "findings").is_dir():
        raise BadInput(f"{directory} has no findings folder; give the --dir of a run of diff, fuzz or gate")
    found = {}
    for path in sorted((directory / "findings").glob("*.json")):
        try:
            found[path] = findings.load(path)
        except BadInput as error:
            say(f"left out: {error}")
    return found


def _entries(grouped: list[Group]) -> Iterator[str]:
    yield "# Drafted by `taucheck triage`. Keep what your library means to do, and give your own reasons."
    yield f"version = {known.VERSION}"
    for group in grouped:
        first = group.first
        if first.fault in (findings.ACCEPTED, findings.REJECTED) and first.contract in list(
            findings.InputClass
        ):
            values = {
                "reason": f"it {first.cause}",
                "input": first.contract,
                "fault": first.fault,
                "operations": group.operations,
            }
            yield "\n[[difference]]"
            yield from (f"{key} = {json.dumps(value)}" for key, value in values.items())


def draft(grouped: list[Group]) -> str:
    """Known differences that excuse the differences of contract among these, and can excuse nothing else."""
    if len(targets := sorted({group.first.target for group in grouped if group.first.cause})) > 1:
        raise BadInput(f"the findings are about {' and '.join(targets)}; choose one with --target")
    return "".join(f"{line}\n" for line in _entries(grouped))
