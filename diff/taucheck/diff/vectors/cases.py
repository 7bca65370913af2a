"""What a file of any format is read into."""

from dataclasses import dataclass

from taucheck.spec.parameters import Domain
from taucheck.spec.protocol import Reply, Request


@dataclass(frozen=True)
class Check:
    request: Request
    expected: Reply
    may_refuse: bool = False
    example: bool = False
    """The expected values are one of several right answers, so the catalogue's judge decides."""


@dataclass(frozen=True)
class Vector:
    line: int
    domain: Domain | None
    """None for a curve that the catalogue lacks."""
    checks: tuple[Check, ...] = ()
    """The first is what the case is about, and the others use the rest of its values. There are none if the
    catalogue lacks the operation."""
    label: str = ""
