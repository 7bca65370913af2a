"""Keys in DER as other programs write them, and each way in which one can be wrong."""

from collections.abc import Iterator

from taucheck.model.definitions.keys import (
    FIRST,
    OCTET_STRING,
    OID,
    SECOND,
    ec_private_key,
    encode_private,
    named,
    private_key_info,
    public_key_info,
)
from taucheck.model.definitions.protocol_cases import key_and_nonce
from taucheck.model.definitions.protocols import SEQUENCE, der_integer, der_item, take_item
from taucheck.model.encoding import COMPRESSED, HYBRID, encode
from taucheck.model.structures import Curve


def _spoiled(der: bytes) -> Iterator[bytes]:
    """Each item at any depth: missing, repeated, retagged, longer, shorter, or not in shortest form."""
    before = b""
    while der:
        tag = der[0]
        content, after = take_item(tag, der)
        item, size = der_item(tag, content), len(content)
        wrong = [b"", item + item, der_item(tag ^ 1, content), item[:-1], item[:1]]
        wrong += [der_item(tag, c) for c in (content + b"\0", content[:-1], b"", b"\x02" + content[1:])]
        wrong += [bytes([tag, 0x80 + n]) + size.to_bytes(n) + content for n in (1, 2, 3) if size < 256**n]
        wrong += [bytes([tag, 0x80]) + content + bytes(2), bytes([tag, 0x82, 1])]
        wraps_a_key = tag == OCTET_STRING and content[:1] == bytes([SEQUENCE]) and not after
        if tag in (SEQUENCE, FIRST, SECOND) or wraps_a_key:
            wrong += [der_item(tag, inner) for inner in _spoiled(content)]
        yield from (before + other + after for other in wrong if other != item)
        before, der = before + item, after


def _other_parameters(C: Curve) -> list[bytes]:
    """A neighbouring OID, implicit parameters, and the start of explicit ones."""
    oid = C.params.oid_octets
    return [der_item(OID, oid[:-1] + bytes([oid[-1] ^ 1])), b"\x05\x00", der_item(SEQUENCE, der_integer(1))]


def _public(C: Curve) -> Iterator[bytes]:
    yield (good := public_key_info(named(C), encode(C, C.G)))
    points = [encode(C, -C.G, form) for form in (COMPRESSED, HYBRID)]
    points += [encode(C, P) for P in (C.O, C.T, C.G + C.T)]
    yield from (public_key_info(named(C), point) for point in (*points, encode(C, C.G) + bytes(256)))
    yield from (public_key_info(other, encode(C, C.G)) for other in _other_parameters(C))
    yield from (encode_private(C, 1)[0], good + bytes(256), *_spoiled(good))


def _private(C: Curve) -> Iterator[bytes]:
    size, curve, (d, _) = C.params.order_bytes, named(C), key_and_nonce(C)
    digits, Q = d.to_bytes(size), C.multiply(d, C.G)
    sec1, pkcs8 = encode_private(C, d)
    yield from (sec1, pkcs8, ec_private_key(digits), private_key_info(curve, sec1))
    yield private_key_info(curve, sec1, der_item(FIRST, der_item(SEQUENCE, bytes(300))))
    numbers = [digits[1:], b"\x01", b"\0" + digits, bytes(256) + digits, (C.n - 1).to_bytes(size)]
    numbers += [b"\x01" + digits, b"\x01\0" + digits, b"\0\x80" + digits, bytes(size), C.n.to_bytes(size)]
    yield from (ec_private_key(number, curve) for number in numbers)
    points = [encode(C, Q, form) for form in (COMPRESSED, HYBRID)] + [encode(C, P) for P in (-Q, C.G, C.O)]
    yield from (ec_private_key(digits, curve, point) for point in points)
    for other in _other_parameters(C):
        yield from (ec_private_key(digits, other), private_key_info(other, sec1))
        yield private_key_info(curve, ec_private_key(digits, other))
    yield public_key_info(curve, encode(C, Q))
    short = ec_private_key(b"\x01", curve, encode(C, C.G, COMPRESSED))
    yield from (*_spoiled(short), *_spoiled(private_key_info(curve, ec_private_key(b"\x01"))))


def public_keys(C: Curve) -> Iterator[tuple[bytes]]:
    return ((der,) for der in _public(C))


def private_keys(C: Curve) -> Iterator[tuple[bytes]]:
    return ((der,) for der in _private(C))


def any_keys(C: Curve) -> Iterator[tuple[bytes]]:
    public, bare = public_key_info(named(C), encode(C, C.G)), ec_private_key(b"\x01")
    others = [public_key_info(other, encode(C, C.G)) for other in _other_parameters(C)]
    return ((der,) for der in (public, *encode_private(C, 1), bare, public[:-1], *others))
