"""Known differences: where a target departs from the contract, and its user has decided to live with it."""

import tomllib
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path

from taucheck.diff.findings import Finding, InputClass
from taucheck.spec.catalogue import find_operation
from taucheck.spec.errors import BadInput, quoted

VERSION = 1
MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class Difference:
    """`request`, `fault`, `expected` and `got` are shell-style patterns for those fields of a finding."""

    reason: str
    request: str = "*"
    fault: str = "* an input that must be *"
    """By default an input is accepted or refused against the contract, which no wrong value matches."""
    expected: str = "*"
    got: str = "*"
    input: str = ""
    """A class that the input must have."""
    operations: tuple[str, ...] = ()

    def covers(self, finding: Finding) -> bool:
        if self.input and self.input not in finding.classes:
            return False
        if self.operations and finding.request.partition(" ")[0] not in self.operations:
            return False
        parts = ("request", "fault", "expected", "got")
        return all(fnmatchcase(getattr(finding, part), getattr(self, part)) for part in parts)


def load(path: Path) -> tuple[Difference, ...]:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise BadInput(f"{path} is longer than {MAX_BYTES} bytes")
    try:
        document = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not TOML in UTF-8: {error}") from None
    if document.pop("version", None) != VERSION:
        raise BadInput(f"{path} must begin with `version = {VERSION}`")
    rows = document.pop("difference", [])
    if document or not isinstance(rows, list):
        raise BadInput(f"{path} may hold only `version` and [[difference]] tables")
    return tuple(_difference(row, f"{path}: difference {number}") for number, row in enumerate(rows, 1))


def _difference(row: object, where: str) -> Difference:
    names = [field.name for field in fields(Difference)]
    if not isinstance(row, dict):
        raise BadInput(f"{where} must be a table of strings")
    for key, value in row.items():
        if key not in names:
            raise BadInput(f"{where} has the key {quoted(key)}; the keys are {', '.join(names)}")
        if key == "operations":
            row[key] = _operations(value, where)
        elif not isinstance(value, str):
            raise BadInput(f"{where} must be a table of strings")
    if "input" in row:
        row["input"] = " ".join(row["input"].lower().split())
        if row["input"] not in list(InputClass):
            raise BadInput(
                f"{where} has the input {quoted(row['input'])}; the classes are {', '.join(InputClass)}"
            )
    for key in ("reason",) if "input" in row else ("reason", "request", "fault"):
        if not row.get(key):
            raise BadInput(f"{where} needs `{key}`")
    return Difference(**row)


def _operations(names: object, where: str) -> tuple[str, ...]:
    if not isinstance(names, list) or not names or not all(isinstance(name, str) for name in names):
        raise BadInput(f"{where}: `operations` must be a list of names")
    try:
        return tuple(find_operation(name.strip()).name for name in names)
    except BadInput as error:
        raise BadInput(f"{where}: {error}") from None
