"""Keys in DER: SubjectPublicKeyInfo (RFC 5480), ECPrivateKey (SEC 1, C.4) and PrivateKeyInfo (PKCS #8)."""

from contextlib import suppress
from dataclasses import dataclass, replace

from taucheck.model.definitions.point import admit_public_key
from taucheck.model.definitions.protocols import INTEGER, SEQUENCE, der_integer, der_item, take_item
from taucheck.model.definitions.scalar import admit_units
from taucheck.model.encoding import COMPRESSED, decode, encode
from taucheck.model.runtime import Point
from taucheck.model.structures import Curve, Refused

BIT_STRING, OCTET_STRING, OID, FIRST, SECOND = 0x03, 0x04, 0x06, 0xA0, 0xA1
EC_PUBLIC_KEY = der_item(OID, bytes.fromhex("2a8648ce3d0201"))


def named(C: Curve) -> bytes:
    return der_item(OID, C.params.oid_octets)


def bit_string(octets: bytes) -> bytes:
    return der_item(BIT_STRING, b"\0" + octets)


def public_key_info(parameters: bytes, point: bytes) -> bytes:
    return der_item(SEQUENCE, der_item(SEQUENCE, EC_PUBLIC_KEY + parameters) + bit_string(point))


def ec_private_key(d: bytes, parameters: bytes | None = None, point: bytes | None = None) -> bytes:
    body = der_integer(1) + der_item(OCTET_STRING, d)
    if parameters is not None:
        body += der_item(FIRST, parameters)
    if point is not None:
        body += der_item(SECOND, bit_string(point))
    return der_item(SEQUENCE, body)


def private_key_info(parameters: bytes, key: bytes, attributes: bytes = b"") -> bytes:
    algorithm = der_item(SEQUENCE, EC_PUBLIC_KEY + parameters)
    return der_item(SEQUENCE, der_integer(0) + algorithm + der_item(OCTET_STRING, key) + attributes)


def encode_public(C: Curve, Q: Point) -> tuple[bytes, bytes]:
    return public_key_info(named(C), encode(C, Q)), public_key_info(named(C), encode(C, Q, COMPRESSED))


def encode_private(C: Curve, d: int) -> tuple[bytes, bytes]:
    digits, point = d.to_bytes(C.params.order_bytes), encode(C, C.multiply(d, C.G))
    return ec_private_key(digits, named(C), point), private_key_info(
        named(C), ec_private_key(digits, None, point)
    )


@dataclass(frozen=True)
class _Parts:
    parameters: bytes | None = None
    d: bytes | None = None
    point: bytes | None = None


def _only(tag: int, data: bytes) -> bytes:
    content, after = take_item(tag, data)
    if after:
        raise Refused("there are bytes left over")
    return content


def _point(data: bytes) -> bytes:
    if not (bits := _only(BIT_STRING, data)).startswith(b"\0"):
        raise Refused("the public key is not a whole number of bytes")
    return bits[1:]


def _take_algorithm(data: bytes) -> tuple[bytes, bytes]:
    algorithm, after = take_item(SEQUENCE, data)
    if not algorithm.startswith(EC_PUBLIC_KEY):
        raise Refused("the algorithm is not id-ecPublicKey")
    return algorithm.removeprefix(EC_PUBLIC_KEY), after


def _sec1(body: bytes) -> _Parts:
    if not body.startswith(der_integer(1)):
        raise Refused("the version of the ECPrivateKey is not 1")
    d, body = take_item(OCTET_STRING, body.removeprefix(der_integer(1)))
    parameters, body = take_item(FIRST, body) if body.startswith(bytes([FIRST])) else (None, body)
    return _Parts(parameters, d, _point(_only(SECOND, body)) if body else None)


def _pkcs8(body: bytes) -> _Parts:
    parameters, body = _take_algorithm(body)
    key, attributes = take_item(OCTET_STRING, body)
    if attributes:
        _only(FIRST, attributes)
    parts = _sec1(_only(SEQUENCE, key))
    if parts.parameters not in (None, parameters):
        raise Refused("the key names two curves")
    return replace(parts, parameters=parameters)


def _parts(C: Curve, der: bytes) -> _Parts:
    body = _only(SEQUENCE, der)
    if body.startswith(der_integer(0)):
        parts = _pkcs8(body.removeprefix(der_integer(0)))
    elif body.startswith(bytes([INTEGER])):
        parts = _sec1(body)
    else:
        parameters, body = _take_algorithm(body)
        parts = _Parts(parameters, None, _point(body))
    if parts.parameters not in (None, named(C)):
        raise Refused("the parameters are not this curve's OID")
    return parts


def curve(C: Curve, der: bytes) -> bytes:
    with suppress(Refused):
        if _parts(C, der).parameters:
            return str(C.params.oid).encode()
    return b""


def decode_public(C: Curve, der: bytes) -> Point:
    parts = _parts(C, der)
    if parts.d is not None or parts.point is None:
        raise Refused("this is a private key")
    admit_public_key(C, Q := decode(C, parts.point))
    return Q


def decode_private(C: Curve, der: bytes) -> int:
    if (parts := _parts(C, der)).d is None:
        raise Refused("this is a public key")
    admit_units(C, d := int.from_bytes(parts.d))
    if parts.point is not None and decode(C, parts.point) != C.multiply(d, C.G):
        raise Refused("the public key is not dG")
    return d
