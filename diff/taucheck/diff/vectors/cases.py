"""What a file of any format is read into."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from taucheck.spec.parameters import Curve, Domain
from taucheck.spec.protocol import Reply, Request
from taucheck.spec.registry import BUILT_IN, Registry

OTHER_CURVES = "on other curves"
OTHER_SCHEMES = "of other schemes"
OTHER_OPERATIONS = "of operations that this taucheck lacks"
FORMATS = (
    "the JSON of `vectors export`; ACVP JSON; CAVP's KeyPair, PKV, SigGen, SigVer, ECC CDH and KAS validity "
    "files; and OpenSSL's test stanzas"
)
_PRIME_CURVE = re.compile(r"(?i)(?:nist)?[\s_-]*(?:p[\s_-]*\d+|(?:secp|prime|brainpool|ed|curve)[\w-]+)")


@dataclass(frozen=True)
class Check:
    request: Request
    expected: Reply
    may_refuse: bool = False
    example: bool = False
    """The expected values are one of several right answers, so the catalogue's judge decides."""


@dataclass(frozen=True)
class Response:
    """One case of an ACVP response: the members of its vector set, of its group, and its own."""

    vector_set: dict[str, Any]
    group: dict[str, Any]
    test: dict[str, Any]


@dataclass(frozen=True)
class Vector:
    line: int
    checks: tuple[Check, ...] = ()
    """The first is what the case is about, and the others use the rest of its values."""
    label: str = ""
    skipped: str = ""
    """Why there are no checks."""
    spoiled: bool = False
    """The file says that one of the checks at least does not hold."""
    respond: Callable[[Sequence[Reply]], Response | None] | None = None
    """For a prompt: what the target's replies amount to. The expected ones are then Sage's."""


@dataclass(frozen=True)
class Interest:
    """Which curves a reader knows, and on which it should read the cases."""

    registry: Registry = BUILT_IN
    wants: Callable[[Domain], bool] = lambda _: True

    def curve(self, name: str) -> Curve | None:
        """None if it is not wanted. An unknown name is an error, lest a mistyped one hide its cases."""
        if _PRIME_CURVE.fullmatch(name.strip()) and not self.registry.get(name):
            return None
        curve = self.registry.curve(name)
        return curve if self.wants(curve) else None
