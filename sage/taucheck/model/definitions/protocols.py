"""ECDH and ECDSA (SEC 1, sections 3.3 and 4.1), and signatures in DER."""

from taucheck.model.definitions.point import admit_public_key
from taucheck.model.definitions.scalar import admit_units, inv
from taucheck.model.runtime import Element, Point
from taucheck.model.structures import Curve, Refused

INTEGER, SEQUENCE = 0x02, 0x30


def admit_agreement(C: Curve, d: int, Q: Point) -> None:
    admit_units(C, d)
    admit_public_key(C, Q)


def _shared_secret(R: Point) -> Element:
    """R is infinity only if n is composite, or divides h."""
    if R.is_zero():
        raise Refused("the shared point is at infinity")
    return R[0]


def ecdh(C: Curve, d: int, Q: Point) -> Element:
    return _shared_secret(C.multiply(d, Q))


def ecdh_cofactor(C: Curve, d: int, Q: Point) -> Element:
    return _shared_secret(C.multiply(C.h, C.multiply(d, Q)))


def digest_value(C: Curve, digest: bytes) -> int:
    """The digest's leftmost bits, as many as n has."""
    return int.from_bytes(digest) >> max(0, 8 * len(digest) - C.n.bit_length())


def abscissa(C: Curve, R: Point) -> int:
    return C.field.integer(R[0]) % C.n


def sign(C: Curve, d: int, k: int, digest: bytes) -> tuple[int, int]:
    admit_units(C, d, k)
    r = abscissa(C, C.multiply(k, C.G))
    s = (digest_value(C, digest) + r * d) * inv(C, k) % C.n
    if r == 0 or s == 0:
        raise Refused("r or s is zero")
    return r, s


def verify(C: Curve, Q: Point, digest: bytes, r: int, s: int) -> None:
    admit_units(C, r, s)
    admit_public_key(C, Q)
    w = inv(C, s)
    R = C.multiply(digest_value(C, digest) * w % C.n, C.G) + C.multiply(r * w % C.n, Q)
    if R == C.O or abscissa(C, R) != r:
        raise Refused("the signature does not verify")


def der_item(tag: int, content: bytes) -> bytes:
    """X.690, section 10.1: the length in as few bytes as possible."""
    size = len(content).to_bytes((len(content).bit_length() + 7) // 8)
    return (
        bytes([tag])
        + (bytes([len(content)]) if len(content) < 0x80 else bytes([0x80 + len(size)]) + size)
        + content
    )


def der_integer(value: int) -> bytes:
    return der_item(INTEGER, value.to_bytes(value.bit_length() // 8 + 1))


def der_encode(C: Curve, r: int, s: int) -> bytes:
    return der_item(SEQUENCE, der_integer(r) + der_integer(s))


def take_item(tag: int, data: bytes) -> tuple[bytes, bytes]:
    """The content of the first item, and what follows it."""
    if len(data) < 2 or data[0] != tag:
        raise Refused("an item is missing or has the wrong tag")
    start, length = 2, data[1]
    if length >= 0x80:
        start += length - 0x80
        length = int.from_bytes(data[2:start])
        if length < 0x80 or data[2] == 0:
            raise Refused("a length is not in its shortest form")
    if len(data) < start + length:
        raise Refused("an item is cut short")
    return data[start : start + length], data[start + length :]


def _take_integer(data: bytes) -> tuple[int, bytes]:
    digits, rest = take_item(INTEGER, data)
    if len(digits) > 1 and digits[0] == 0 and digits[1] < 0x80:
        raise Refused("an integer is not in its shortest form")
    return int.from_bytes(digits, signed=True), rest


def der_decode(C: Curve, der: bytes) -> tuple[int, int]:
    body, after = take_item(SEQUENCE, der)
    r, body = _take_integer(body)
    s, body = _take_integer(body)
    if body or after:
        raise Refused("there are bytes left over")
    admit_units(C, r, s)
    return r, s
