"""Deterministic ECDSA (RFC 6979, sections 3.2 and 3.6)."""

import hashlib
import hmac
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from taucheck.model.definitions import protocols
from taucheck.model.definitions.protocol_cases import key_and_nonce
from taucheck.model.definitions.protocols import digest_value
from taucheck.model.definitions.scalar import admit_units
from taucheck.model.structures import Curve, Refused

HASHES = {20: "sha1", 28: "sha224", 32: "sha256", 48: "sha384", 64: "sha512"}
"""The operation tells the hash by its digest's length."""
MAX_EXTRA = 128


def nonces(C: Curve, hash_name: str, d: int, digest: bytes, extra: bytes = b"") -> Iterator[int]:
    """The candidates in 1..n − 1, in order."""
    size, length = C.params.order_bytes, hashlib.new(hash_name).digest_size
    seed = d.to_bytes(size) + (digest_value(C, digest) % C.n).to_bytes(size) + extra
    V, K = b"\x01" * length, b"\x00" * length
    for separator in (b"\x00", b"\x01"):
        K = hmac.digest(K, V + separator + seed, hash_name)
        V = hmac.digest(K, V, hash_name)
    while True:
        T = b""
        while len(T) < size:
            V = hmac.digest(K, V, hash_name)
            T += V
        if 0 < (k := digest_value(C, T)) < C.n:
            yield k
        K = hmac.digest(K, V + b"\x00", hash_name)
        V = hmac.digest(K, V, hash_name)


def sign(C: Curve, d: int, digest: bytes, extra: bytes) -> tuple[int, int]:
    admit_units(C, d)
    if len(digest) not in HASHES:
        raise Refused("the digest has not 20, 28, 32, 48 or 64 bytes")
    if len(extra) > MAX_EXTRA:
        raise Refused(f"the extra data have more than {MAX_EXTRA} bytes")
    for k in islice(nonces(C, HASHES[len(digest)], d, digest, extra), 1000):  # with a tiny n, all may fail
        with suppress(Refused):
            return protocols.sign(C, d, k, digest)
    raise Refused("no nonce gives a signature")


def cases(C: Curve) -> Iterator[tuple[int, bytes, bytes]]:
    """Each hash, with a digest that is not below n; a short key; and the limit of the extra data."""
    d, _ = key_and_nonce(C)
    yield from ((d, b"\xff" * length, b"") for length in HASHES)
    yield 1, bytes(32), b""
    yield from ((d, bytes(64), b"\xa5" * length) for length in (1, MAX_EXTRA, MAX_EXTRA + 1, 256))
