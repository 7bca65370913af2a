"""CAVP's validity tests of key agreement (SP 800-56A), as far as the shared secret Z.

Each party has a static key `s`, an ephemeral key `e`, or both. In the schemes without MQV, Z is the cofactor
Diffie–Hellman secret of the most ephemeral keys, then that of the static ones, where the parties have them.
"""

import re

from taucheck.diff.vectors.cases import OTHER_SCHEMES, Vector
from taucheck.diff.vectors.meanings import MAX_NUMBER, REFUSAL, Values, ok
from taucheck.diff.vectors.records import Record

_AFTER_Z = re.compile(r"(?i)\(\s*(9|10|11|12)\s*-|\b(dkm|oi|macdata|tag) changed")
"""Failures in key derivation or confirmation. The keys and Z are then right."""


def is_case(record: Record) -> bool:
    return not record.entries.keys().isdisjoint(("qscavsx", "qecavsx"))


def vector(v: Values, *, is_mqv: bool) -> Vector:
    line = v.record.line
    ours, theirs = ([kind for kind in "es" if f"q{kind}{party}x" in v] for party in ("iut", "cavs"))
    if not ours or not theirs:
        raise v.record.error("the case lacks a party's public key")
    pairs = [(ours[0], theirs[0])]
    if "s" in ours and "s" in theirs and pairs != [("s", "s")]:
        pairs.append(("s", "s"))
    if "z" not in v:
        return Vector(line, skipped="that do not give Z")
    Z, bits = v.number("z", 2 * MAX_NUMBER), 8 * v.curve.field.bytes
    if is_mqv or (len(pairs) == 2 and not Z >> bits):  # MQV has the same keys, and one secret
        return Vector(line, skipped=OTHER_SCHEMES)
    secrets = divmod(Z, 1 << bits) if len(pairs) == 2 else (Z,)
    checks = [
        v.check("ecdh.cofactor", (v.number(f"d{own}iut"), v.point(f"q{other}cavs")), ok(secret))
        for (own, other), secret in zip(pairs, secrets, strict=True)
    ]
    for own in ours:
        checks += v.key_pair(v.number(f"d{own}iut"), v.point(f"q{own}iut"))
    result = v.record.text("result")
    spoiled = v.verdict("result") == REFUSAL and not _AFTER_Z.search(result)
    if spoiled and "(" not in result and "cavshashzz" not in v:
        return Vector(line, skipped="that fail for a reason that they do not give")
    return Vector(line, tuple(checks), result[:100], spoiled=spoiled)
