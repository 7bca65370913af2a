"""Between the line protocol's values and Sage's, by kind."""

from typing import Any

from taucheck.model import encoding
from taucheck.model.structures import Curve, Domain, Refused
from taucheck.spec.kinds import Atom, Kind, Value


def to_sage(kind: Kind, domain: Domain, value: Value) -> Any:
    """Lists become tuples. Raises `Refused` for what every operation refuses."""
    if isinstance(value, tuple):
        return tuple(to_sage(kind, domain, item) for item in value)
    if isinstance(value, bytes):
        return encoding.decode(domain, value) if _holds_points(kind) and isinstance(domain, Curve) else value
    if kind.padding == "field":
        return domain.field.element(value)
    if kind.name == "wide" and value >> (2 * domain.m - 1):
        raise Refused(f"the degree is above {2 * domain.m - 2}")
    return value


def from_sage(kind: Kind, domain: Domain, value: Any) -> Value:
    def atom(item: Any) -> Any:
        if _holds_points(kind) and isinstance(domain, Curve):
            return encoding.encode(domain, item)
        if kind.padding == "field":
            return domain.field.integer(item)
        return bytes(item) if kind.atom is Atom.OCTETS else int(item)

    converted: Value = atom(value) if kind.lengths is None else tuple(map(atom, value))
    return converted


def _holds_points(kind: Kind) -> bool:
    return kind.name in ("point", "points")
