"""Signatures and compressed keys of DSTU 4145-2002, and inputs that reach their rare cases.

The public key of d is Q = −dG.
"""

from collections.abc import Iterator

from taucheck.model.definitions.point import admit_public_key
from taucheck.model.definitions.protocol_cases import key_and_nonce, near_misses
from taucheck.model.definitions.scalar import admit_units, inv
from taucheck.model.runtime import Element, Point
from taucheck.model.structures import Curve, Refused


def compress(C: Curve, P: Point) -> Element:
    F = C.field
    return F.element(F.integer(P[0]) & ~1 | F.trace(P[1] / P[0]))


def decompress(C: Curve, c: Element) -> Point:
    F = C.field
    P = C.lift(c if F.trace(c) == F.trace(C.a) else c + 1)
    admit_public_key(C, P)
    return P if F.trace(P[1] / P[0]) == F.integer(c) % 2 else -P


def digest_element(C: Curve, digest: bytes) -> Element:
    """The low m bits of the digest, read little-endian; 1 in place of 0."""
    return C.field.element(int.from_bytes(digest, "little") % 2**C.m or 1)


def challenge(C: Curve, digest: bytes, R: Point) -> int:
    r: int = C.field.integer(digest_element(C, digest) * R[0]) % 2 ** (C.n.bit_length() - 1)
    return r


def sign(C: Curve, d: int, e: int, digest: bytes) -> tuple[int, int]:
    admit_units(C, d, e)
    r = challenge(C, digest, C.multiply(e, C.G))
    s = (e + d * r) % C.n
    if r == 0 or s == 0:
        raise Refused("r or s is zero")
    return r, s


def verify(C: Curve, Q: Point, digest: bytes, r: int, s: int) -> None:
    admit_units(C, r, s)
    admit_public_key(C, Q)
    R = C.multiply(s, C.G) + C.multiply(r, Q)
    if R == C.O or challenge(C, digest, R) != r:
        raise Refused("the signature does not verify")


def compressed_keys(C: Curve) -> Iterator[tuple[Element]]:
    """Both bits of either parity of x, the point of order 2, and G beside the subgroup."""
    for P in (C.multiply(k, C.G) for k in range(1, min(5, C.n))):
        yield from ((P[0],), (P[0] + 1,))
    yield from ((x,) for x in (C.field.zero, C.field.one, (C.G + C.T)[0]))


def _digest_for(C: Curve, product: int, R: Point) -> bytes:
    """The digest with which h·x(R) is `product`."""
    return C.field.integer(C.field.element(product) / R[0]).to_bytes(C.field.params.bytes, "little")


def _digests(C: Curve) -> list[bytes]:
    """Those that are 0 or 1 once cut, and lengths either side of the field's."""
    size = C.field.params.bytes
    ones = (b"\xff" * length for length in (size - 1, size, size + 1, 256))
    return [b"", b"\x01", (2**C.m).to_bytes(size + 1, "little"), bytes(size) + b"\x07", *ones]


def signing(C: Curve) -> Iterator[tuple[int, int, bytes]]:
    (d, e), top = key_and_nonce(C), 2 ** (C.n.bit_length() - 1)
    R = C.multiply(e, C.G)
    yield from ((d, e, digest) for digest in _digests(C))
    yield from ((d, e, _digest_for(C, product, R)) for product in (top, top + 1, top - 1, 2**C.m - 1))
    yield from ((key, e, _digest_for(C, 1, R)) for key in (C.n - e, C.n - e + 1, C.n - e - 1))  # s = 0, 1, −1
    yield d, e + 2 * top, b"\x01"  # valid if its high bit were dropped


def verification(C: Curve) -> Iterator[tuple[Point, bytes, int, int]]:
    n, (d, e) = C.n, key_and_nonce(C)
    Q, R, top = -C.multiply(d, C.G), C.multiply(e, C.G), 2 ** (C.n.bit_length() - 1)

    def signed(digest: bytes, r: int) -> tuple[Point, bytes, int, int]:
        """sG + rQ = R, whether or not r is the right one."""
        return Q, digest, r, (e + d * r) % n

    _, digest, r, s = valid = signed(b"\x5a" * 32, challenge(C, b"\x5a" * 32, R))
    yield valid
    yield from (signed(digest, wrong) for wrong in near_misses(r, top))
    yield from (signed(other, challenge(C, other, R)) for other in _digests(C))
    yield signed(_digest_for(C, top + 1, R), 1)
    yield signed(_digest_for(C, top + 1, R), top + 1)  # right if r were not cut
    yield signed(_digest_for(C, top, R), 0)
    yield from ((Q, digest, *pair) for pair in ((r, n - s), (r + n, s), (r, s + n), (r, 0), (s, r)))
    yield Q, digest, r, d * r % n  # sG + rQ is infinity
    yield from ((key, digest, r, s) for key in (-Q, C.O))
    yield Q + C.T, *signed(_digest_for(C, 2, R), 2)[1:]  # an even r cancels T
    half = e * inv(C, 2) % n
    yield C.multiply(half, C.G), _digest_for(C, 1, R), 1, half  # sG = rQ, so the last addition is a doubling
