"""What libbec's public functions make of unchecked bytes, and strings that reach their rare paths."""

from collections.abc import Iterator
from itertools import cycle, islice

from taucheck.model.definitions.protocols import admit_agreement, ecdh
from taucheck.model.definitions.scalar import admit_units
from taucheck.model.encoding import COMPRESSED, HYBRID, decode, encode
from taucheck.model.runtime import Element, Point
from taucheck.model.structures import Curve, Refused

CANDIDATES = 128


def _letters(name: bytes) -> bytes:
    return name.partition(b"\0")[0].lower().translate(None, b"-_ \t\r\n")


def _names(C: Curve) -> list[bytes]:
    return [name.encode() for name in C.params.names]


def curve(C: Curve, name: bytes) -> tuple[bytes, int, int]:
    if _letters(name) not in map(_letters, _names(C)):
        return b"", 0, 0
    return C.params.name.encode(), C.field.params.bytes, C.params.order_bytes


def keygen(C: Curve, random: bytes) -> tuple[Point, int]:
    source = cycle(random)
    for _ in range(CANDIDATES):
        d = int.from_bytes(islice(source, C.params.order_bytes)) % 2 ** C.n.bit_length()
        if 0 < d < C.n:
            return C.multiply(d, C.G), d
    raise Refused("no candidate is in 1..n-1")


def _number(octets: bytes, least: int, most: int) -> int:
    if not least <= len(octets) <= most:
        raise Refused("a length is wrong")
    return int.from_bytes(octets)


def _octets(C: Curve, a: Element) -> bytes:
    return C.field.integer(a).to_bytes(C.field.params.bytes)


def points(C: Curve, k: bytes, first: bytes, second: bytes) -> bytes:
    multiplier, P, Q = _number(k, 0, C.field.params.bytes), decode(C, first), decode(C, second)
    if not C.in_subgroup(P):
        raise Refused("the point is outside the prime-order subgroup")
    return encode(C, C.multiply(multiplier, P) - Q, HYBRID)


def elements(C: Curve, first: bytes, second: bytes) -> bytes:
    size = C.field.params.bytes
    a, b = (C.field.element(_number(octets, size, size)) for octets in (first, second))
    if b == 0:
        raise Refused("zero has no inverse")
    return _octets(C, a / b)


def agreement(C: Curve, private: bytes, public: bytes) -> bytes:
    d, Q = _number(private, C.params.order_bytes, C.params.order_bytes), decode(C, public)
    admit_agreement(C, d, Q)
    return _octets(C, ecdh(C, d, Q))


def domain(C: Curve, private: bytes) -> tuple[Point, Point, int, int]:
    admit_units(C, d := _number(private, C.params.order_bytes, C.params.order_bytes))
    return C.multiply(d, C.G), C.G, C.n, C.h


def private_keys(C: Curve) -> Iterator[tuple[bytes]]:
    yield from ((d.to_bytes(C.params.order_bytes),) for d in (3, 1, C.n - 1, C.n))


def names(C: Curve) -> Iterator[tuple[bytes]]:
    for name in _names(C):
        typed = name, name.swapcase(), name.replace(b"-", b""), b" " + name.replace(b"-", b"_") + b"\r\n"
        yield from ((text,) for text in (*typed, name[:-1], name[1:], name + b"1", name + b"\0x"))
    yield from ((other,) for other in (b"-", b"K-283", b"sect163r2"))


def streams(C: Curve) -> Iterator[tuple[bytes]]:
    """Candidates at the ends of the range, before and after their high bits are dropped."""
    size, n = C.params.order_bytes, C.n
    high = 256**size - 2 ** n.bit_length()
    for candidates in ((1,), (n - 1,), (n,), (0, n, n + 1, 2), (high + 3,), (high, 4)):
        yield (b"".join(d.to_bytes(size) for d in candidates),)


def _encodings(C: Curve) -> list[bytes]:
    G = encode(C, C.G)
    valid = [encode(C, C.G, COMPRESSED), encode(C, -C.G, HYBRID), encode(C, C.O), encode(C, C.G + C.T)]
    return [G, *valid, G[:-1], G + bytes(256), G[:-1] + bytes([G[-1] ^ 1])]


def point_strings(C: Curve) -> Iterator[tuple[bytes, bytes, bytes]]:
    G, *others = _encodings(C)
    yield from ((k, G, G) for k in (b"\x03", b"\x02", b"\x01", b"\x03" + bytes(256)))
    for other in others:
        yield from ((b"\x03", other, G), (b"\x03", G, other))


def element_strings(C: Curve) -> Iterator[tuple[bytes, bytes]]:
    x, y = _octets(C, C.G[0]), _octets(C, C.G[1])
    yield x, y
    for other in (b"\0" + x, x[1:], x + bytes(256), (2**C.m).to_bytes(len(x)), (2**C.m - 1).to_bytes(len(x))):
        yield from ((x, other), (other, y))


def key_strings(C: Curve) -> Iterator[tuple[bytes, bytes]]:
    d, encodings = (3).to_bytes(C.params.order_bytes), _encodings(C)
    yield from ((d, Q) for Q in encodings)
    yield from ((other, encodings[0]) for other in (d[1:], b"\0" + d, d + bytes(256)))
