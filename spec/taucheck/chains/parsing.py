"""Degrees, costs and sizes as users type them."""

import re
from fractions import Fraction

from taucheck.chains.costs import KIB, TableKind
from taucheck.spec.errors import BadInput, quoted

MAX_DEGREE = 2048
MAX_BLOCK = 16
DEFAULT_BLOCK = 8
COST_DIGITS = 12
_NUMBER = r"(?:[0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})(?:e[+-]?[0-9]{1,3})?"


def parse_degree(text: str) -> int:
    if not re.fullmatch(r"\+?[0-9]{1,9}", text.strip()) or not 2 <= int(text) <= MAX_DEGREE:
        raise BadInput(f"the degree --m must be an integer from 2 to {MAX_DEGREE}, not {quoted(text)}")
    return int(text)


def parse_positive(text: str, name: str) -> Fraction:
    """A decimal number, such as a cost. `name` says in a refusal which one it was."""
    if not re.fullmatch(f"[+-]?{_NUMBER}", text.strip().lower()):
        raise BadInput(f"{name} must be a finite decimal number, not {quoted(text)}")
    value = Fraction(text)
    if value <= 0:
        raise BadInput(f"{name} must be positive, not {quoted(text)}")
    if not Fraction(1, 10**COST_DIGITS) <= value <= 10**COST_DIGITS:
        raise BadInput(f"{name} must be from 1e-{COST_DIGITS} to 1e{COST_DIGITS}, not {quoted(text)}")
    return value


def parse_size(text: str, name: str) -> int:
    """Bytes, from `4096`, `170KiB`, `1.5 MiB`, `64k` (binary) or `100kB` (decimal)."""
    match = re.fullmatch(rf"({_NUMBER})\s*(?:([kmg])(ib|i|b)?|b)?", text.strip().lower())
    if not match:
        raise BadInput(f"{name} must be a size such as 65536 or 170KiB, not {quoted(text)}")
    number, prefix, suffix = match.groups()
    base = 1000 if suffix == "b" else KIB
    return int(Fraction(number) * base ** ("kmg".index(prefix) + 1 if prefix else 0))


def parse_block(text: str) -> int | None:
    """A block size B, or None for `matrix`."""
    word = text.strip().lower()
    if word == "matrix":
        return None
    if not re.fullmatch("[0-9]{1,2}", word) or not 1 <= int(word) <= MAX_BLOCK:
        raise BadInput(f"a block size must be from 1 to {MAX_BLOCK}, or `matrix`, not {quoted(text)}")
    return int(word)


def parse_kinds(texts: list[str]) -> tuple[TableKind, ...]:
    """Each text is `[B=]COST[,COST...]`."""
    kinds: dict[int | None, TableKind] = {}
    for text in texts:
        name, equals, times = text.rpartition("=")
        block = parse_block(name) if equals else DEFAULT_BLOCK
        kind = TableKind(block, tuple(parse_positive(time, "a table's cost") for time in times.split(",")))
        if kinds.setdefault(block, kind) is not kind:
            raise BadInput(f"the costs for {kind.name} are given twice")
    return tuple(kinds.values())
