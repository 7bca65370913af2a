"""The families of points: as Sage points, in every encoding, in raw coordinates, and malformed."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator

from taucheck.diff.generators.families import Family, Source, drawn, listed
from taucheck.diff.generators.numbers import WORD, ones
from taucheck.model import encoding
from taucheck.model.encoding import COMPRESSED, HYBRID, UNCOMPRESSED
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve, Refused
from taucheck.spec.kinds import MAX_OCTETS

TORSION_CANDIDATES = 8


def _lifts(C: Curve, abscissas: Iterable[int], bit: int = 0) -> Iterator[Point]:
    for x in abscissas:
        with contextlib.suppress(Refused):
            yield C.lift(C.field.element(x), bit)


def _outwards(C: Curve, x: int) -> Iterator[int]:
    """Every abscissa but 0, those first that differ from x in the lowest bits only."""
    return (x ^ i for i in range(1 << C.m) if x != i)


def _near(C: Curve, x: int, bit: int = 0) -> Point:
    return next(_lifts(C, _outwards(C, x), bit))


def _anywhere(C: Curve, source: Source) -> Point:
    return _near(C, source.bits(C.m), source.below(2))


def random_point(C: Curve, source: Source) -> Point:
    """A point of order n. Clearing the cofactor costs far less than multiplying G."""
    P = _anywhere(C, source)
    Q = sum([P] * C.h, C.O) if C.h <= 4 else C.multiply(C.h, P)
    return C.G if Q == C.O else Q


def _other_cosets(C: Curve) -> list[Family]:
    """For a cofactor above 4, or of 3. A subgroup test by traces alone passes the points of odd order."""
    twos = C.h & -C.h
    candidates = list(itertools.islice(_lifts(C, _outwards(C, 0)), TORSION_CANDIDATES))
    families = [drawn("random on the whole curve", lambda s: _anywhere(C, s))]
    for name, others in (("odd order", twos), ("order a power of 2", C.h // twos)):
        images = (C.multiply(others * C.n, P) for P in candidates)
        small = list(itertools.islice((Q for Q in images if Q not in (C.O, C.T)), 2))
        families += [
            listed(f"small {name}", small, essential=True),
            listed(f"G plus a point of small {name}", [C.G + Q for Q in small], essential=True),
        ]
    return families


def fourth(C: Curve) -> list[Point]:
    """The points of order 4, if there are any: x(2P) = x² + b/x² vanishes at x = b^(1/4)."""
    return [Q for P in _lifts(C, [C.field.integer(C.b.sqrt().sqrt())]) for Q in (P, -P)]


def group(C: Curve) -> list[Family]:
    """Points of the curve, as Sage points."""
    G, T, m = C.G, C.T, C.m
    families = [
        drawn("random", lambda s: random_point(C, s)),
        listed("infinity", [C.O], essential=True),
        listed("G", [G]),
        listed("order 2", [T], essential=True),
        listed("order 2n", [G + T, T - G], essential=True),
        listed("small multiple of G", [-G, G + G, G + G + G]),
        drawn("random of order 2n", lambda s: random_point(C, s) + T),
        listed("small x", itertools.islice(_lifts(C, _outwards(C, 0)), 3)),
        listed("x with the top bit", [_near(C, 1 << m - 1), _near(C, ones(m), 1)]),
        listed("x with empty words", [_near(C, 1 << i) for i in (min(WORD, m - 2), m // 2)]),
    ]
    if quarters := fourth(C):
        families += [
            listed("order 4", quarters, essential=True),
            listed("order 4n", [G + Q for Q in quarters], essential=True),
            drawn("random of order 4n", lambda s: random_point(C, s) + s.pick(quarters)),
        ]
    if C.h not in (2, 4):
        families += _other_cosets(C)
    return families


def encoded(C: Curve, typical: Point, source: Source) -> list[Family]:
    """Points as octets. Other encodings of `typical` cost the oracle no further multiplication."""
    plain = [
        family.map(lambda P, _: encoding.encode(C, P), source)
        for family in group(C)
        if family.values or family.draw
    ]
    samples = [typical, -typical, C.G, C.G + C.T, *fourth(C)]
    forms = {"compressed": COMPRESSED, "hybrid": HYBRID}
    return [
        *plain,
        *(_in_form(C, name, form, samples) for name, form in forms.items()),
        listed("x = 0 compressed or hybrid", _order_two(C)),
        *_malformed(C, typical),
    ]


def _in_form(C: Curve, name: str, form: int, samples: list[Point]) -> Family:
    values = tuple(encoding.encode(C, P, form) for P in samples)
    return Family(name, values, lambda s: encoding.encode(C, random_point(C, s), form))


def _order_two(C: Curve) -> list[bytes]:
    compressed = encoding.encode(C, C.T, COMPRESSED)
    return [compressed, encoding.encode(C, C.T, HYBRID), b"\x03" + compressed[1:]]


def _malformed(C: Curve, P: Point) -> list[Family]:
    F, size, f = C.field, C.params.field.bytes, C.params.field.modulus
    x, y = F.integer(P[0]), F.integer(P[1])
    gx, gy = C.params.gx, C.params.gy
    top = 1 << 8 * size - 1

    def pack(prefix: int, *coordinates: int) -> bytes:
        return bytes([prefix]) + b"".join(c.to_bytes(size) for c in coordinates)

    def on_twist(start: int) -> Iterator[tuple[int, int]]:
        """Where the curve has no point, y² + xy = x³ + (a + δ)x² + b has two, for Tr(δ) = 1."""
        for u in map(F.element, _outwards(C, start)):
            if F.trace(c := u + C.a + C.b / (u * u)):
                yield F.integer(u), F.integer(u * F.solve(c + F.trace_one))

    def twist(source: Source) -> tuple[int, int]:
        return next(on_twist(source.bits(C.m)))

    def near_miss(place: int) -> Iterator[tuple[int, int]]:
        """A point of y² + xy = x³ + ax² + b + z^place, which misses the equation in that bit only."""
        for u in map(F.element, itertools.islice(_outwards(C, x), 64)):
            if not F.trace(c := u + C.a + (C.b + F.element(1 << place)) / (u * u)):
                yield F.integer(u), F.integer(u * F.solve(c))
                return

    def flipped(octets: bytes) -> bytes:
        return bytes([octets[0] ^ 1]) + octets[1:]

    def off(candidates: Iterable[tuple[int, int]]) -> Iterator[bytes]:
        for u, v in candidates:
            if not C.E.is_on_curve(F.element(u), F.element(v)):
                yield pack(UNCOMPRESSED, u, v)

    whole, short = pack(UNCOMPRESSED, x, y), encoding.encode(C, P, COMPRESSED)
    places = sorted({C.m - 1, *range(0, C.m, WORD // 2)}, reverse=True)

    def unreduced() -> dict[str, list[bytes]]:
        masked = (pack(UNCOMPRESSED, *xy) for b in (1 << C.m, top) for xy in ((x | b, y), (x, y | b)))
        return {
            "x valid once reduced": [
                pack(UNCOMPRESSED, x ^ f, y),
                pack(short[0], x ^ f),
                pack(COMPRESSED, f),
            ],
            "y valid once reduced": [pack(UNCOMPRESSED, x, y ^ f)],
            "valid once masked": [*masked, pack(short[0], x | top)],
        }

    lists: dict[str, Iterable[bytes]] = {
        "one bit flipped": off([(gx, gy ^ 1), (x, y ^ 1 << C.m - 1), (x ^ 1, y), (x, y ^ 1 << C.m // 2)]),
        "off the curve in one word": off(itertools.chain.from_iterable(map(near_miss, places))),
        "small order on another curve": off([(0, 0), (0, 1), (1, 0), (1, 1), (0, y)]),
        **(unreduced() if C.m % 8 else {}),  # else the octets have no room for bit m
        "hybrid with the wrong bit": [flipped(encoding.encode(C, Q, HYBRID)) for Q in (P, -P, C.T)],
        "bad prefix": [pack(prefix, x, y) for prefix in (5, 0, 1, 8, 0x84, 0xFF)] + [pack(1, x), b"\x01"],
        "prefix of another length": [pack(COMPRESSED, x, y), pack(UNCOMPRESSED, x), pack(HYBRID, x)],
        "truncated": [whole[:-1], short[:-1], whole[:1], short[:1], whole[1:]],
        "trailing bytes": [whole + b"\x00", short + b"\x00", (whole * 4)[:MAX_OCTETS]],
        "right length modulo 256": [octets + bytes(256) for octets in (whole, short, b"\x00")],
        "padded infinity": [bytes(2), pack(0, 0), pack(0, 0, 0)],
        "no bytes": [b""],
    }
    families = [listed(name, values, malformed=True) for name, values in lists.items()]
    if any(on_twist(0)):  # over a tiny field, every abscissa may be the curve's
        families += [
            drawn("on the twist", lambda s: pack(UNCOMPRESSED, *twist(s)), malformed=True),
            drawn("x of the twist", lambda s: pack(COMPRESSED + s.below(2), twist(s)[0]), malformed=True),
        ]
    return families
