"""The families of every kind on one field or curve.

All operations take their boundary values from here, so that they ask the oracle for the same products.
"""

from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from taucheck.diff.generators import numbers, points
from taucheck.diff.generators.families import Family, Seeded, Source, drawn, listed
from taucheck.model import encoding, structures
from taucheck.model.coordinates.lift import lift
from taucheck.model.runtime import Point
from taucheck.model.values import from_sage
from taucheck.spec.kinds import KINDS, MAX_BATCH, Kind, Value
from taucheck.spec.parameters import Curve, Domain

ITEMS = {"elements": "element", "points": "point", "lds": "ld"}
"""The kinds that are lists of another kind."""
_ON_FIELD = {
    "element": numbers.elements,
    "wide": numbers.wides,
    "count": numbers.counts,
    "octets": numbers.octets,
}
_ON_CURVE = {
    "scalar": numbers.scalars,
    "integer": numbers.integers,
    "digits": numbers.digits,
    "digest": numbers.digests,
}


def is_point(kind: Kind) -> bool:
    """Whether it holds one point, encoded or as raw coordinates."""
    return kind.name == "point" or (kind.padding == "field" and len(kind.lengths or ()) == 1)


def _shared(kind: Kind) -> Kind:
    return KINDS["scalar"] if kind.name == "residue" else kind


class Space:
    def __init__(self, domain: Domain, seed: int) -> None:
        self.domain, self.seed = domain, seed
        self._families: dict[Kind, list[Family]] = {}
        self._boundary: dict[Kind, list[Family]] = {}

    @property
    def curve(self) -> Curve:
        assert isinstance(self.domain, Curve)
        return self.domain

    @cached_property
    def C(self) -> structures.Curve:
        return structures.curve(self.curve)

    @cached_property
    def group(self) -> list[Family]:
        return [family for family in points.group(self.C) if family.values or family.draw]

    def source(self, *labels: object) -> Source:
        return Seeded(self.seed, self.domain.name, *labels)

    def families(self, kind: Kind) -> list[Family]:
        if (kind := _shared(kind)) not in self._families:
            # A tiny field or curve has no member of some families.
            self._families[kind] = [family for family in self._make(kind) if family.values or family.draw]
        return self._families[kind]

    def boundary(self, kind: Kind) -> list[Family]:
        """The families with their members fixed."""
        if (kind := _shared(kind)) not in self._boundary:
            self._boundary[kind] = [
                replace(family, values=family.members(self.source(kind.name, family.name)))
                for family in self.families(kind)
            ]
        return self._boundary[kind]

    def point(self, index: int = 0) -> Point:
        """The typical points: random, and of order n."""
        return points.random_point(self.C, self.source("typical point", index))

    def typical(self, kind: Kind, index: int = 0) -> Any:
        """What an argument is while another is being varied. Different indices give unrelated values."""
        source = self.source("typical", _shared(kind).name, index)
        if is_point(kind):
            return self.write(kind, self.point(index), source)
        return self.families(kind)[0].sample(source)

    def write(self, kind: Kind, P: Point, source: Source, z: int | None = None) -> Value | None:
        """P as a value of this kind, scaled by z or at random. None if the kind cannot hold it."""
        C = self.C
        if kind.name == "point":
            return encoding.encode(C, P)
        scale = C.field.element(z or source.bits(C.m) or 1)
        raw = lift(kind.name, C, P, scale)
        return None if raw is None else from_sage(kind, C, raw)

    def _make(self, kind: Kind) -> list[Family]:
        if kind.name in _ON_FIELD:
            return _ON_FIELD[kind.name](self.domain.field)
        if kind.name in _ON_CURVE:
            return _ON_CURVE[kind.name](self.curve)
        if kind.name in ITEMS:
            return self._lists(KINDS[ITEMS[kind.name]])
        if kind.name == "point":
            return points.encoded(self.C, self.point(), self.source("encodings"))
        if is_point(kind):
            return self._coordinates(kind)
        raise NotImplementedError(f"no generator for arguments of the kind {kind.name}")

    def _coordinates(self, kind: Kind) -> list[Family]:
        field, source = self.domain.field, self.source(kind.name)
        typical = self.typical(kind)
        scales = [family for family in self.families(KINDS["element"]) if not family.malformed]

        def held(family: Family) -> Family:
            values = tuple(P for P in family.values if self.write(kind, P, source))
            draw = family.draw and (lambda s: self.write(kind, family.sample(s), s) or typical)
            written = tuple(self.write(kind, P, source) for P in values)
            scaled = (lambda s: self.write(kind, s.pick(values), s)) if values else None
            return replace(family, values=written, draw=draw or scaled)

        def each(change: int) -> list[Value]:
            return [(*typical[:i], c ^ change, *typical[i + 1 :]) for i, c in enumerate(typical)]

        unscaled = [self.write(kind, P, source, 1) for P in (self.point(), self.C.O, self.C.T, self.C.G)]
        return [
            *(family for family in map(held, self.group) if family.draw),
            listed("Z = 1", filter(None, unscaled)),
            drawn("patterned Z", lambda s: self.write(kind, self.point(), s, s.pick(scales).sample(s))),
            listed("off the curve", each(2), malformed=True),
            listed("all zero", [(0,) * len(typical)], malformed=True),
            listed("valid once reduced", each(field.modulus), malformed=True),
        ]

    def _lists(self, item: Kind) -> list[Family]:
        families = self.families(item)
        sound = [family for family in families if not family.malformed]
        a, b, c = (self.typical(item, index) for index in range(3))
        zero = next(family.values[0] for family in families if family.essential)  # 0, or infinity
        reducible = (family for family in families if family.name.endswith("valid once reduced"))
        bad = next(reducible, next(f for f in families if f.malformed)).values[0]

        def join(*items: Value) -> Value:
            atoms: Any = [atom for it in items for atom in (it if isinstance(it, tuple) else (it,))]
            return tuple(atoms)

        def fresh(source: Source, length: int) -> Value:
            return join(*(families[0].sample(source) for _ in range(length)))

        return [
            drawn("random", lambda s: fresh(s, 5)),
            listed("empty", [()], essential=True),
            listed("one or two items", [join(a), join(a, b)], essential=True),
            listed(
                "0 or infinity among others",
                [join(a, zero, b), join(zero, a, b), join(a, b, zero), join(a, zero, zero, b, zero, c)],
                essential=True,
            ),
            listed("only 0 or infinity", [join(zero), join(zero, zero, zero)]),
            listed("equal items", [join(a, a), join(a, b, a, a)]),
            drawn("mixed", lambda s: join(*(s.pick(sound).sample(s) for _ in range(1 + s.below(8))))),
            listed(
                "longest", [fresh(self.source("longest"), length) for length in (MAX_BATCH, MAX_BATCH - 1)]
            ),
            listed("one malformed item", [join(a, b, bad), join(bad, a)], malformed=True),
        ]


space = cache(Space)
