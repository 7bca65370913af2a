"""What the cases of NIST's CAVP files mean, as requests and the replies that they must get."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

from taucheck.diff.vectors import kas
from taucheck.diff.vectors.cases import FORMATS, OTHER_CURVES, Check, Interest, Vector
from taucheck.diff.vectors.meanings import Values, hash_named, hashed, ok
from taucheck.diff.vectors.records import Heading, records
from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.protocol import Status

_DIGEST_SIZES = (20, 28, 32, 48, 64)
_PREAMBLE = 2048
_MQV = re.compile(r"(?i)(full|onepass)\s*mqv")


def _digest(v: Values, heading: Heading) -> bytes:
    if not (name := hash_named(heading.hash or "sha1")):  # FIPS 186-2 had no other, and its files name none
        raise v.record.error(f"unknown hash function {quoted(heading.hash)}", heading.line)
    return hashed(name, v.octets("msg"))


def _key_pair(v: Values, _: Heading) -> list[Check]:
    return v.key_pair(v.number("d"), v.point("q"))


def _public_key(v: Values, _: Heading) -> list[Check]:
    return [v.check("point.validate", (v.point("q"),), v.verdict("result"))]


def _verification(v: Values, heading: Heading) -> list[Check]:
    Q, r, s, message = v.point("q"), v.number("r"), v.number("s"), v.octets("msg")
    digest, verdict = _digest(v, heading), v.verdict("result") if "result" in v.record.entries else ok()
    if len(message) in _DIGEST_SIZES and verdict.status is Status.OK:
        component = v.by_sage("ecdsa.verify", Q, message, r, s)  # without the secrets, only verifying tells
        if component.expected.status is Status.OK:
            return [component]
    return [v.check("ecdsa.verify", (Q, digest, r, s), verdict)]


def _signature(v: Values, heading: Heading) -> list[Check]:
    d, k, r, s = map(v.number, "dkrs")
    digest, message = _digest(v, heading), v.octets("msg")
    # A component test has the same layout, but its message is the digest. The equation sk = e + dr tells.
    if len(message) in _DIGEST_SIZES and (s * k - v.digest_value(message) - d * r) % v.curve.n == 0:
        digest = message
    return [
        v.check("ecdsa.sign", (d, k, digest), ok(r, s)),
        v.check("ecdsa.verify", (v.point("q"), digest, r, s), ok()),
    ]


def _shared_secret(v: Values, _: Heading) -> list[Check]:
    return [
        v.check("ecdh.cofactor", (v.number("diut"), v.point("qcavs")), ok(v.number("ziut"))),
        v.check("point.mulgen", (v.number("diut"),), ok(v.point("qiut"))),
    ]


_LAYOUTS: dict[str, Callable[[Values, Heading], list[Check]]] = {
    "d qx qy": _key_pair,
    "qx qy result": _public_key,
    "msg d qx qy k r s": _signature,
    "msg qx qy r s": _verification,  # SigGen.rsp, which leaves out the secrets
    "msg qx qy r s result": _verification,
    "qcavsx qcavsy diut qiutx qiuty ziut": _shared_secret,
}
_QUESTIONS = ("msg", "qx qy", "qcavsx qcavsy")


def vectors(path: Path, file: TextIO, interest: Interest) -> Iterator[Vector]:
    """The file's cases, read as they are needed. Raises `BadInput` at the first line that is wrong."""
    is_mqv = bool(_MQV.search(path.name + file.read(_PREAMBLE)))
    file.seek(0)
    layout, current = "", None
    for heading, record in records(path, file):
        names, is_kas = " ".join(record.entries), kas.is_case(record)
        if heading is not current:
            layout, current = names, heading
        if names != layout and not is_kas:
            raise record.error(f"the case has {quoted(names)} where those before it have {quoted(layout)}")
        if names in _QUESTIONS or (is_kas and "result" not in record.entries):
            raise record.error("the case has no answer; give the .rsp, .txt or .fax file, not the .req")
        if names not in _LAYOUTS and not is_kas:
            raise record.error(
                f"{quoted(names)} is not a KeyPair or other known case; the formats are {FORMATS}"
            )
        try:
            curve = interest.curve(heading.curve)
        except BadInput as error:
            raise record.error(str(error), heading.line) from None
        if not curve:
            yield Vector(record.line, skipped=OTHER_CURVES)
        elif is_kas:
            yield kas.vector(Values(record, curve), is_mqv=is_mqv)
        else:
            yield Vector(record.line, tuple(_LAYOUTS[names](Values(record, curve), heading)))
    if current is None:
        raise BadInput(f"{path} holds no test vectors; the formats are {FORMATS}")
