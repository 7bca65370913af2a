"""Known differences: where a target departs from the contract, and its user has decided to live with it."""

import tomllib
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path

from taucheck.diff.findings import Finding
from taucheck.spec.errors import BadInput, quoted

VERSION = 1
MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class Difference:
    """Each entry but `reason` is a shell-style pattern for the finding's field of that name."""

    reason: str
    request: str
    fault: str
    expected: str = "*"
    got: str = "*"

    def covers(self, finding: Finding) -> bool:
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
    if not isinstance(row, dict) or not all(isinstance(value, str) for value in row.values()):
        raise BadInput(f"{where} must be a table of strings")
    for key in row:
        if key not in names:
            raise BadInput(f"{where} has the key {quoted(key)}; the keys are {', '.join(names)}")
    for key in ("reason", "request", "fault"):
        if not row.get(key):
            raise BadInput(f"{where} needs `{key}`")
    return Difference(**row)
