"""Inputs that reach the rare cases of ECDSA and DER, which random ones never would."""

from collections.abc import Iterator
from contextlib import suppress

from taucheck.model.definitions.protocols import (
    INTEGER,
    SEQUENCE,
    abscissa,
    der_encode,
    der_integer,
    der_item,
    digest_value,
)
from taucheck.model.definitions.scalar import inv
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve, Refused

_NEARBY = 128


def _digest_of(C: Curve, e: int) -> bytes:
    size = C.params.order_bytes
    return (e << (8 * size - C.n.bit_length())).to_bytes(size)


def key_and_nonce(C: Curve) -> tuple[int, int]:
    return pow(3, 1001, C.n) or 1, pow(5, 1001, C.n) or 1


def near_misses(r: int, bound: int) -> list[int]:
    """Numbers in 1..bound − 1 that differ from r in one place only: at either end of each 32 bits.

    A comparison that leaves out a word, half of one, or the first or last byte takes one of them for r.
    """
    bits = bound.bit_length()
    places = {place for start in range(0, bits, 32) for place in (start, min(start + 31, bits - 2))}
    return [r ^ 1 << place for place in sorted(places, reverse=True) if 0 < r ^ 1 << place < bound]


def _digests(C: Curve) -> list[bytes]:
    """Empty, either side of the order's length, far longer, and values that are not below n."""
    size = C.params.order_bytes
    return [b"", *(b"\xff" * length for length in (size - 1, size, size + 1, 256, 257)), _digest_of(C, C.n)]


def signing(C: Curve) -> Iterator[tuple[int, int, bytes]]:
    d, k = key_and_nonce(C)
    yield from ((d, k, digest) for digest in _digests(C))
    r = abscissa(C, C.multiply(k, C.G))
    for s in (0, 1, C.n - 1):
        yield d, k, _digest_of(C, (s * k - r * d) % C.n)
    yield d, k + 2 ** C.n.bit_length(), b"\x01"  # valid if its high bit were dropped


def _point_from(C: Curve, start: int) -> Point | None:
    """The first point of the subgroup with an abscissa of `start` or more, and not a multiple of n.

    None if there is none nearby, as with a large cofactor.
    """
    for x in range(start, start + _NEARBY):
        with suppress(Refused):
            R = C.lift(C.field.element(x % 2**C.m))
            if abscissa(C, R) and C.field.trace(R[0]) == C.field.trace(C.a) and C.in_subgroup(R):
                return R
    return None


def verification(C: Curve) -> Iterator[tuple[Point, bytes, int, int]]:
    n, (d, k) = C.n, key_and_nonce(C)
    Q, r = C.multiply(d, C.G), abscissa(C, C.multiply(k, C.G))

    def signed(digest: bytes) -> tuple[Point, bytes, int, int]:
        return Q, digest, r, (digest_value(C, digest) + r * d) * inv(C, k) % n

    yield from map(signed, _digests(C)[::2])  # the empty one has u1 = 0
    # With u1 and u2 fixed, so is R, and s and the digest can be solved for whatever r is claimed.
    u2 = pow(7, 1000, n) or 1
    for wrong in near_misses(r, n):
        fitting = wrong * inv(C, u2) % n
        yield Q, _digest_of(C, (fitting * k - wrong * d) % n), wrong, fitting
    yield signed(_digest_of(C, r * d % n))  # u1·G = u2·Q, so the last addition is a doubling
    yield signed(_digest_of(C, (k - r * d) % n))  # s = 1
    yield Q, _digest_of(C, -r * d % n), r, 1  # u1·G + u2·Q is infinity
    _, digest, _, s = signed(b"\x5a" * 20)
    yield from (
        (Q, digest, *pair) for pair in ((r, n - s), (r + n, s), (r, s + n), (0, s), (r, 0), (0, 0), (s, r))
    )
    yield Q, b"", 0, 1  # infinity again, whose abscissa a careless verifier takes for 0
    yield from ((key, digest, r, s) for key in (Q + C.T, -Q, C.O))
    # Half of all u2 cancel T, and then only the subgroup check refuses. Which half depends on the method.
    for u2 in (2, *(pow(7, 1001 + i, n) or 1 for i in range(6))):
        fitting = r * inv(C, u2) % n
        yield Q + C.T, _digest_of(C, (fitting * k - r * d) % n), r, fitting
    # A key can be made to fit any R: here r is as small as can be, with and without wrapping around n.
    for R in filter(None, (_point_from(C, 1), _point_from(C, n))):
        small = abscissa(C, R)
        fitted = C.multiply(inv(C, small), R)
        yield fitted, b"", small, 1
        yield fitted, b"", small + n, 1


def der_values(C: Curve) -> Iterator[tuple[int, int]]:
    """Either side of a padding byte, and of the length that needs the long form."""
    values = [value for value in (1, 0x7F, 0x80, 0xFF, 0x100, C.n - 1, C.n >> 8) if 0 < value < C.n]
    yield from zip(values, reversed(values), strict=True)
    yield C.n - 1, C.n - 1
    if C.n >> 8 * 63:
        yield from ((2 ** (8 * 61), 2 ** (8 * size)) for size in (59, 60, 61))


def der_strings(C: Curve) -> Iterator[tuple[bytes]]:
    yield from ((der_encode(C, r, s),) for r, s in der_values(C))
    r, s = der_integer(C.n - 1), der_integer(1)
    good = der_item(SEQUENCE, r + s)
    wrong_integers = [der_integer(value) for value in (0, C.n, 256**C.params.order_bytes + 1)]
    wrong_integers += [der_item(INTEGER, digits) for digits in (b"", b"\x00\x01", b"\x80", b"\xff\x01")]
    wrong_integers += [b"\x02\x81\x01\x01", b"\x03\x01\x01", b"\x02\x7f\x01", b"\x02", b""]
    for wrong in wrong_integers:
        yield from ((der_item(SEQUENCE, body),) for body in (wrong + s, r + wrong))
    yield from ((good[:length],) for length in (0, 1, 2, 3, 4, len(good) - 1))
    yield from ((der_item(SEQUENCE, r + s + extra),) for extra in (b"\x00", s))
    yield from ((header + s + s,) for header in (b"\x31\x06", b"\x30\x05", b"\x30\x07", b"\x30\x81\x06"))
    yield from (
        (der,)
        for der in (
            good + b"\x00",
            good + bytes(256),
            b"\x30\x80" + s + s + b"\x00\x00",
            b"\x30\x82\x00\x06" + s + s,
        )
    )
