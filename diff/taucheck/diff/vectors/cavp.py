"""What the cases of NIST's CAVP files mean, as requests and the replies that they must get."""

import hashlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

from taucheck.diff.vectors.cases import Check, Vector
from taucheck.diff.vectors.records import Record, records
from taucheck.spec.catalogue import find_operation
from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.kinds import MAX_OCTETS, Value
from taucheck.spec.parameters import Curve, byte_length
from taucheck.spec.protocol import Reply, Request, Status
from taucheck.spec.registry import BUILT_IN

_HASHES = {
    name.replace("_", ""): name
    for name in (
        *("sha1", "sha224", "sha256", "sha384", "sha512", "sha512_224", "sha512_256"),
        *("sha3_224", "sha3_256", "sha3_384", "sha3_512"),
    )
}
_HEX = re.compile(r"(?:0[xX])?([0-9a-fA-F]*)")
_OTHER_CURVE = re.compile(
    r"(?i)(?:nist)?[\s_-]*(?:p[\s_-]*\d+|(?:secp|prime|brainpool|ed|curve|sect1[13])\w+)"
)
"""Skipped. Any other name that the catalogue lacks is an error, lest a mistyped heading hide its cases."""
_DIGEST_SIZES = (20, 28, 32, 48, 64)
_MAX_NUMBER = MAX_OCTETS // 2 - 1
"""Bytes. Two coordinates of this size still fit in a request."""


class _Reader:
    def __init__(self, record: Record, curve: Curve) -> None:
        self.record, self.curve = record, curve

    def _digits(self, name: str) -> str:
        text, line = self.record.entries[name]
        if match := _HEX.fullmatch("".join(text.split())):
            return match[1]
        raise self.record.error(f"{quoted(text)} is not hexadecimal", line)

    def number(self, name: str) -> int:
        digits, line = self._digits(name), self.record.entries[name][1]
        if not digits:
            raise self.record.error("the value is missing", line)
        if (value := int(digits, 16)) >> 8 * _MAX_NUMBER:
            raise self.record.error(f"the number is longer than {_MAX_NUMBER} bytes", line)
        return value

    def message(self) -> bytes:
        if len(digits := self._digits("msg")) % 2:
            raise self.record.error("the message has an odd number of digits", self.record.entries["msg"][1])
        return bytes.fromhex(digits)

    def point(self, name: str) -> bytes:
        """A coordinate that is out of range is neither reduced nor cut: the encoding grows to hold it."""
        x, y = self.number(name + "x"), self.number(name + "y")
        size = max(self.curve.field.bytes, byte_length((x | y).bit_length()))
        return b"\x04" + x.to_bytes(size) + y.to_bytes(size)

    def digest(self) -> bytes:
        heading = self.record.heading
        spelled = re.sub(r"[\s/_-]", "", heading.hash.lower().replace("sha2-", "sha"))
        name = _HASHES.get(spelled or "sha1", "")  # FIPS 186-2 had no other, and its files name none
        if name not in hashlib.algorithms_available:
            raise self.record.error(f"unknown hash function {quoted(heading.hash)}", heading.line)
        return hashlib.new(name, self.message()).digest()

    def verdict(self) -> Reply:
        text, line = self.record.entries.get("result", ("P", 0))
        if not (match := re.match(r"(?i)(?:(p|pass|passed)|f|fail|failed)\b", text)):
            raise self.record.error(f"the result is {quoted(text)} and must be P or F", line)
        return Reply(Status.OK if match[1] else Status.REFUSED)

    def check(self, op: str, args: tuple[Value, ...], expected: Reply) -> Check:
        return Check(Request(find_operation(op), self.curve, args), expected)


def _ok(*values: Value) -> Reply:
    return Reply(Status.OK, values)


def _key_pair(r: _Reader) -> Iterator[Check]:
    yield r.check("point.mulgen", (r.number("d"),), _ok(r.point("q")))
    yield r.check("point.validate", (r.point("q"),), _ok())


def _public_key(r: _Reader) -> Iterator[Check]:
    yield r.check("point.validate", (r.point("q"),), r.verdict())


def _verification(r: _Reader) -> Iterator[Check]:
    def reading(digest: bytes) -> Check:
        return r.check("ecdsa.verify", (r.point("q"), digest, r.number("r"), r.number("s")), r.verdict())

    check, message = reading(r.digest()), r.message()
    if len(message) in _DIGEST_SIZES and check.expected.status is Status.OK:
        from taucheck.model import oracle  # without the secrets, only verifying tells a component test

        check = reading(message) if oracle.answer(reading(message).request).status is Status.OK else check
    yield check


def _signature(r: _Reader) -> Iterator[Check]:
    d, k, R, S = map(r.number, "dkrs")
    digest, message, n = r.digest(), r.message(), r.curve.n
    # A component test has the same layout, but its message is the digest. The equation sk = e + dr tells.
    e = int.from_bytes(message) >> max(0, 8 * len(message) - n.bit_length())
    if len(message) in _DIGEST_SIZES and (S * k - e - d * R) % n == 0:
        digest = message
    yield r.check("ecdsa.sign", (d, k, digest), _ok(R, S))
    yield r.check("ecdsa.verify", (r.point("q"), digest, R, S), _ok())


def _shared_secret(r: _Reader) -> Iterator[Check]:
    yield r.check("ecdh.cofactor", (r.number("diut"), r.point("qcavs")), _ok(r.number("ziut")))
    yield r.check("point.mulgen", (r.number("diut"),), _ok(r.point("qiut")))


_LAYOUTS: dict[str, Callable[[_Reader], Iterator[Check]]] = {
    "d qx qy": _key_pair,
    "qx qy result": _public_key,
    "msg d qx qy k r s": _signature,
    "msg qx qy r s": _verification,  # SigGen.rsp, which leaves out the secrets
    "msg qx qy r s result": _verification,
    "qcavsx qcavsy diut qiutx qiuty ziut": _shared_secret,
}
_QUESTIONS = ("msg", "qx qy", "qcavsx qcavsy")


def vectors(path: Path, file: TextIO) -> Iterator[Vector]:
    """The file's cases, read as they are needed. Raises `BadInput` at the first line that is wrong."""
    layout, heading = "", None
    for record in records(path, file):
        names = " ".join(record.entries)
        if record.heading is not heading:
            layout, heading = names, record.heading
        if names != layout:
            raise record.error(f"the case has {quoted(names)} where those before it have {quoted(layout)}")
        if names in _QUESTIONS:
            raise record.error("the case has no answer; give the .rsp or .txt file, not the .req")
        if names not in _LAYOUTS:
            raise record.error(f"{quoted(names)} is not a KeyPair, PKV, SigGen, SigVer or ECC CDH case")
        try:
            curve = BUILT_IN.curve(record.heading.curve)
        except BadInput as error:
            if not _OTHER_CURVE.fullmatch(record.heading.curve):
                raise record.error(str(error), record.heading.line) from None
            yield Vector(record.line, None)
        else:
            yield Vector(record.line, curve, tuple(_LAYOUTS[names](_Reader(record, curve))))
    if heading is None:
        raise BadInput(f"{path} holds no test vectors")
