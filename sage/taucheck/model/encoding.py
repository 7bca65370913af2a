"""Points as octets: SEC 1, sections 2.3.3 and 2.3.4, and the hybrid form of X9.62."""

from taucheck.model.runtime import Point
from taucheck.model.structures import Curve, Refused

INFINITY, COMPRESSED, UNCOMPRESSED, HYBRID = 0x00, 0x02, 0x04, 0x06


def _y_bit(C: Curve, P: Point) -> int:
    return C.field.integer(P[1] / P[0]) % 2 if P[0] else 0


def encode(C: Curve, P: Point, form: int = UNCOMPRESSED) -> bytes:
    if P.is_zero():
        return bytes([INFINITY])
    x, y = (C.field.integer(c).to_bytes(C.field.params.bytes) for c in (P[0], P[1]))
    prefix = form if form == UNCOMPRESSED else form + _y_bit(C, P)
    return bytes([prefix]) + (x if form == COMPRESSED else x + y)


def decode(C: Curve, octets: bytes) -> Point:
    if octets == bytes([INFINITY]):
        return C.O
    size = C.field.params.bytes
    coordinates = {COMPRESSED: 1, COMPRESSED + 1: 1, UNCOMPRESSED: 2, HYBRID: 2, HYBRID + 1: 2}
    if not octets or octets[0] not in coordinates or len(octets) != 1 + size * coordinates[octets[0]]:
        raise Refused("the point has a bad prefix or length")
    form, bit = octets[0] & ~1, octets[0] & 1
    x = C.field.element(int.from_bytes(octets[1 : 1 + size]))
    if form == COMPRESSED:
        return C.lift(x, bit)
    P = C.point(x, C.field.element(int.from_bytes(octets[1 + size :])))
    if form == HYBRID and bit != _y_bit(C, P):
        raise Refused("the hybrid prefix disagrees with y")
    return P
