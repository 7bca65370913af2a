"""The precomputation schemes, read from `data/schemes.toml`.

>>> scheme("hmv", 4)[0]
Row(u=3, A=Term(sign=-1, power=0, u=1), B=Term(sign=1, power=2, u=1))
"""

import re
import tomllib
from functools import cache
from typing import NamedTuple, TypeAlias

from taucheck.spec.parameters import DATA


class Term(NamedTuple):
    """sign·(μτ)^power·Q_u, where Q_1 = P."""

    sign: int
    power: int
    u: int


class Row(NamedTuple):
    """Q_u = A + B; without B, Q_u = μτ̄·A."""

    u: int
    A: Term
    B: Term | None


Scheme: TypeAlias = tuple[Row, ...]

_TERM = r"(t\d?)?(?:P|Q(\d+))"
_ROW = re.compile(rf"Q(\d+) = (-?)(?:T(?:P|Q(\d+))|{_TERM} ([+-]) {_TERM})")


def _term(sign: str, power: str | None, u: str | None) -> Term:
    return Term(-1 if sign == "-" else 1, int(power[1:] or 1) if power else 0, int(u or 1))


def parse(text: str) -> Row:
    match = _ROW.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not a row of a scheme")
    u, sign, source, power_A, u_A, sign_B, power_B, u_B = match.groups()
    if not sign_B:
        return Row(int(u), _term(sign, None, source), None)
    return Row(int(u), _term(sign, power_A, u_A), _term(sign_B, power_B, u_B))


@cache
def schemes() -> dict[tuple[str, int], Scheme]:
    """Every scheme, by name and width."""
    data = tomllib.loads((DATA / "schemes.toml").read_text(encoding="utf-8"))
    return {(name, int(w)): tuple(map(parse, rows)) for name in data for w, rows in data[name].items()}


def scheme(name: str, w: int) -> Scheme:
    return schemes()[name, w]
