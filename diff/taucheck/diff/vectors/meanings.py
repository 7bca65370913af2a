"""A case's named values, and the requests that the cases of the public formats come to."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache

from taucheck.diff.vectors.cases import Check
from taucheck.diff.vectors.records import Record
from taucheck.spec.catalogue import find_operation
from taucheck.spec.errors import quoted
from taucheck.spec.kinds import MAX_OCTETS, Value
from taucheck.spec.parameters import Curve, byte_length
from taucheck.spec.protocol import Reply, Request, Status

MAX_NUMBER = MAX_OCTETS // 2 - 1
"""Bytes. Two coordinates of this size still fit in a request."""
REFUSAL = Reply(Status.REFUSED)

_HASHES = {
    name.replace("_", ""): name
    for name in (
        *("sha1", "sha224", "sha256", "sha384", "sha512", "sha512_224", "sha512_256"),
        *("sha3_224", "sha3_256", "sha3_384", "sha3_512", "shake_128", "shake_256"),
    )
}
_HEX = re.compile(r"(?:0[xX])?([0-9a-fA-F]*)")


def ok(*values: Value) -> Reply:
    return Reply(Status.OK, values)


@cache
def hash_named(text: str) -> str | None:
    """Its name in hashlib, from NIST's or OpenSSL's."""
    name = _HASHES.get(re.sub(r"[\s/_-]", "", text.strip().lower().replace("sha2-", "sha")))
    return name if name in hashlib.algorithms_available else None


def hashed(name: str, message: bytes) -> bytes:
    """A SHAKE gives twice its strength, as in FIPS 186-5."""
    if name.startswith("shake"):
        return (
            hashlib.shake_128(message).digest(32) if "128" in name else hashlib.shake_256(message).digest(64)
        )
    return hashlib.new(name, message).digest()


@dataclass(frozen=True)
class Values:
    record: Record
    curve: Curve

    def __contains__(self, name: str) -> bool:
        return bool(self.record.entries.get(name, ("",))[0])

    def _digits(self, name: str) -> str:
        text = self.record.text(name)
        if match := _HEX.fullmatch("".join(text.split())):
            return match[1]
        raise self.record.error_at(name, f"{quoted(text)} is not hexadecimal")

    def number(self, name: str, limit: int = MAX_NUMBER) -> int:
        if not (digits := self._digits(name)):
            raise self.record.error_at(name, "the value is missing")
        if (value := int(digits, 16)) >> 8 * limit:
            raise self.record.error_at(name, f"the number is longer than {limit} bytes")
        return value

    def octets(self, name: str) -> bytes:
        if len(digits := self._digits(name)) % 2:
            raise self.record.error_at(name, "the bytes have an odd number of digits")
        return bytes.fromhex(digits)

    def point(self, name: str) -> bytes:
        """A coordinate that is out of range is neither reduced nor cut: the encoding grows to hold it."""
        x, y = self.number(name + "x"), self.number(name + "y")
        size = max(self.curve.field.bytes, byte_length((x | y).bit_length()))
        return b"\x04" + x.to_bytes(size) + y.to_bytes(size)

    def verdict(self, name: str) -> Reply:
        text = self.record.text(name)
        if not (match := re.match(r"(?i)(?:(p|pass|passed|true)|f|fail|failed|false)\b", text)):
            raise self.record.error_at(name, f"the result is {quoted(text)} and must be P or F")
        return ok() if match[1] else REFUSAL

    def request(self, op: str, *args: Value) -> Request:
        return Request(find_operation(op), self.curve, args)

    def check(self, op: str, args: tuple[Value, ...], expected: Reply) -> Check:
        return Check(self.request(op, *args), expected)

    def by_sage(self, op: str, *args: Value) -> Check:
        """For a question to which the file has no answer."""
        from taucheck.model import oracle  # a second's work, which most files do not need

        return Check(request := self.request(op, *args), oracle.answer(request))

    def key_pair(self, d: int, Q: bytes) -> list[Check]:
        return [self.check("point.mulgen", (d,), ok(Q)), self.check("point.validate", (Q,), ok())]

    def digest_value(self, digest: bytes) -> int:
        return int.from_bytes(digest) >> max(0, 8 * len(digest) - self.curve.n.bit_length())

    def deterministic_nonce(self, hash_name: str, d: int, digest: bytes) -> int:
        """RFC 6979's; 0 for a key that has none."""
        from taucheck.model import structures
        from taucheck.model.definitions import rfc6979

        if not 0 < d < self.curve.n:
            return 0
        return next(rfc6979.nonces(structures.curve(self.curve), hash_name, d, digest))

    def deterministic_checks(self, hash_name: str, d: int, digest: bytes, signature: Reply) -> list[Check]:
        """A target that derives no nonces is still asked to sign with the right one."""
        from taucheck.model.definitions import rfc6979

        checks = [
            self.check("ecdsa.sign", (d, self.deterministic_nonce(hash_name, d, digest), digest), signature)
        ]
        if hash_name in rfc6979.HASHES.values():
            checks.append(self.check("ecdsa.sign.rfc6979", (d, digest, b""), signature))
        return checks
