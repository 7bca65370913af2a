"""Reads a sanitizer's report."""

import re
from dataclasses import dataclass
from pathlib import Path

from taucheck.spec.errors import printable

_START = re.compile(r"^(?:==\d+== ?(?:ERROR|WARNING): |.*: runtime error: )", re.MULTILINE)
_SUMMARY = re.compile(r"^SUMMARY: (\w+): ([A-Za-z_-]+(?: signal)?)", re.MULTILINE)
_FRAME = re.compile(r"^ +#\d+ 0x[0-9a-f]+ in (\S+) (.+?):(\d+)(?::\d+)?$", re.MULTILINE)
_CONTRACT = re.compile(r"^libbec: the contract of (\w+) is broken: .*", re.MULTILINE)
SHOWN_LINES = 12


@dataclass(frozen=True)
class Report:
    tool: str
    kind: str
    place: str
    """`FILE:LINE` of the innermost frame that is in the library."""
    text: str
    """Its first lines, without the addresses that differ from run to run."""

    def __str__(self) -> str:
        return f"{self.tool} reports {self.kind}" + (f": at {self.place}" if self.place else "")


def parse(log: str, source: Path, label: str = "impl/") -> Report | None:
    """The first report in a program's standard error. It was built from `source`, which shows as `label`."""
    if broken := _CONTRACT.search(log):
        return Report("the checking build", f"a broken contract of {broken[1]}", "", printable(broken[0]))
    if not (summary := _SUMMARY.search(log)):
        return None
    start = _START.search(log, 0, summary.start())
    body = log[start.start() if start else 0 : summary.start()]
    place = ""
    for _, file, line in _FRAME.findall(body):
        if not place and (path := Path(file).resolve()).is_relative_to(source) and path.is_file():
            place = f"{label}{path.relative_to(source)}:{line}"
    stack = body.partition("\n\n")[0].replace(f"{source}/".replace("//", "/"), label)
    stack = re.sub(r"==\d+==|(?: (?:on address|at pc|at|bp|sp))? 0x[0-9a-f]+(?: in)?", "", stack)
    lines = [line for line in stack.splitlines() if "fuzzer::" not in line and "+0x" not in line]
    return Report(summary[1], summary[2], place, printable("\n".join(lines[:SHOWN_LINES])))
