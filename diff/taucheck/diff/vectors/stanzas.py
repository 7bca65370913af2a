"""OpenSSL's test stanzas (test/recipes/30-test_evp_data): keys in PEM, and tests that use them by name."""

import base64
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from asn1crypto import algos, core, keys

from taucheck.diff.vectors.cases import OTHER_CURVES, OTHER_SCHEMES, Check, Interest, Vector
from taucheck.diff.vectors.meanings import REFUSAL, Values, hash_named, hashed, ok
from taucheck.diff.vectors.records import Record, lines
from taucheck.diff.vectors.shelf import Shelf
from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.kinds import MAX_OCTETS
from taucheck.spec.parameters import Curve
from taucheck.spec.protocol import MAX_LINE, Status

_KEYS = ("privatekey", "publickey", "privatekeyraw", "publickeyraw")
_SIGNING = ("sign", "sign-message", "digestsign", "oneshotdigestsign")
_VERIFYING = ("verify", "verify-message", "verify-message-public", "digestverify", "oneshotdigestverify")
_TESTS = ("privpubkeypair", "derive", *_SIGNING, *_VERIFYING)
_CONDITIONS = ("availablein", "fipsversion")
"""These come before the line that begins their stanza."""
_SETTINGS = (
    *(
        "key",
        "peerkey",
        "peerkeyvalidate",
        "sharedsecret",
        "input",
        "output",
        "ctrl",
        "ctrlinit",
        "noncetype",
    ),
    *("result", "reason", "function", "securitycheck", "unapproved"),
)
OPENING = re.compile(rf"(?im)^[ \t]*({'|'.join(('title', *_KEYS, *_TESTS))})[ \t]*=")
_POLICY = "about OpenSSL's own settings"
_EC_PUBLIC_KEY = "1.2.840.10045.2.1"
_PEM = "pem"


def _stanzas(path: Path, file: TextIO) -> Iterator[tuple[str, Record]]:
    """With the name that begins each. Known names tell where, so that blank lines hardly matter."""
    kind, record, after_blank = "", Record(path, 1), True
    numbered = lines(path, file)
    for number, text in numbered:
        name, equals, value = (part.strip() for part in text.partition("="))
        name = name.lower()
        if text.startswith("-----BEGIN"):
            record.add(_PEM, _pem(record, numbered), number)
        elif text and not text.startswith("#"):
            if not equals:
                raise record.error(f"{quoted(text)} is not `name = value`", number)
            begins = name in ("title", *_KEYS, *_TESTS, *_CONDITIONS) or (
                after_blank and name not in _SETTINGS
            )
            if begins and kind:
                yield kind, record
                kind, record = "", Record(path, number)
            if not kind and name not in _CONDITIONS:
                kind, record.line = name, number
            if name.startswith("ctrl"):
                setting, _, value = value.partition(":")
                name = f"ctrl {setting.strip().lower()}"
            record.add(name, value.strip(), number)
        after_blank = not text or (after_blank and text.startswith("#"))
    if kind:
        yield kind, record


def _pem(record: Record, numbered: Iterator[tuple[int, str]]) -> str:
    body = ""
    for _, text in numbered:
        if text.startswith("-----END"):
            return body
        if len(body := body + text) > MAX_LINE:
            break
    raise record.error("the key has no END line")


@dataclass(frozen=True)
class _Key:
    curve: Curve
    der: bytes
    d: int | None
    point: bytes | None


class _Skipped(Exception):
    pass


def _parts(der: bytes) -> tuple[core.Asn1Value, int | None, bytes | None]:
    """The parameters, the private key and the public one."""
    items = core.Sequence.load(der)
    if isinstance(items[0], core.Integer) and isinstance(items[1], core.OctetString):
        private = keys.ECPrivateKey.load(der)
        parameters = private["parameters"].chosen
    else:
        is_public = isinstance(items[0], core.Sequence)
        algorithm = items[0 if is_public else 1]
        if algorithm[0].dotted != _EC_PUBLIC_KEY:
            raise _Skipped(OTHER_SCHEMES)
        parameters = algorithm[1]
        if is_public:
            return parameters, None, items[1].contents[1:]
        private = keys.ECPrivateKey.load(items[2].native)
    return parameters, private["private_key"].native, private["public_key"].native


def _key(record: Record, name: str, shelf: Shelf, interest: Interest) -> _Key:
    if (stored := shelf.get(name.strip())) is None:
        raise record.error(f"no key is called {quoted(name.strip())}")
    text, line = stored
    if not text:
        raise _Skipped(OTHER_SCHEMES)
    try:
        parameters, d, point = _parts(der := base64.b64decode(text))
        if not isinstance(parameters, core.ObjectIdentifier):
            raise _Skipped("with explicit parameters")
        curve = interest.registry.get(parameters.dotted)
    except (ValueError, TypeError, LookupError, AttributeError):
        raise record.error(f"the key {quoted(name.strip())} is not an unencrypted key in PEM", line) from None
    if not isinstance(curve, Curve) or not interest.wants(curve):
        raise _Skipped(OTHER_CURVES)
    if len(der) > MAX_OCTETS:
        raise record.error(f"the key is longer than {MAX_OCTETS} bytes", line)
    return _Key(curve, der, d, point)


@dataclass(frozen=True)
class _Test(Values):
    key: _Key

    def setting(self, name: str) -> str:
        return self.record.text(name).lower() if name in self else ""

    def data(self, name: str) -> bytes:
        text = self.record.text(name)
        if len(text) > 1 and text[0] == text[-1] == '"':
            return text[1:-1].replace("\\n", "\n").encode()
        return b"" if text == "NULL" else self.octets(name)

    def fails(self, *results: str) -> bool:
        """Any other error is about how OpenSSL was called."""
        if self.setting("result") not in ("", *results):
            raise _Skipped(_POLICY)
        return "result" in self

    def private(self) -> int:
        if self.key.d is None:
            raise _Skipped(_POLICY)
        return self.key.d

    def public(self, key: _Key) -> bytes:
        if key.curve != self.curve:
            raise _Skipped("with keys of two curves")
        return key.point or self.computed("point.mulgen", key.d or 0)

    def computed(self, op: str, argument: int | bytes) -> bytes:
        """Infinity if there is no such point."""
        (point,) = self.by_sage(op, argument).expected.values or (b"\0",)
        assert isinstance(point, bytes)
        return point

    def hash_and_digest(self, kind: str) -> tuple[str, bytes]:
        """The plain `Sign` and `Verify` are given a digest; the others a message."""
        _, _, algorithm = self.record.text(kind).rpartition(":")[0].partition("-")
        text = self.record.text(kind) if "digest" in kind else algorithm or self.setting("ctrl digest")
        name, given = hash_named(text) or "", self.data("input")
        if not name and (text or kind not in ("sign", "verify")):
            raise _Skipped("with other hash functions")
        if kind not in ("sign", "verify"):
            return name, hashed(name, given)
        if len(given) > MAX_OCTETS or (name and len(given) != len(hashed(name, b""))):
            raise _Skipped(_POLICY)
        return name, given

    def signature(self) -> tuple[bytes, tuple[int, int] | None]:
        """As it is written, and its numbers if that is DER."""
        if len(der := self.data("output")) > MAX_OCTETS:
            raise self.record.error_at("output", f"the signature is longer than {MAX_OCTETS} bytes")
        try:
            parsed = algos.DSASignature.load(der)
            r, s = parsed["r"].native, parsed["s"].native
        except (ValueError, TypeError, LookupError):
            return der, None
        strict = min(r, s) >= 0 and algos.DSASignature({"r": r, "s": s}).dump() == der
        return der, (r, s) if strict else None


def _pair(t: _Test, public: _Key) -> tuple[list[Check], bool]:
    Q, mismatched = t.public(public), t.fails("keypair_mismatch")
    whole = Q if Q.startswith(b"\x04") else t.computed("point.decode", Q)
    if mismatched:
        return [t.check("point.mulgen", (t.private(),), ok(whole))], True
    checks = [*t.key_pair(t.private(), whole), t.check("key.private.decode", (t.key.der,), ok(t.private()))]
    if public.d is None:
        checks.append(t.check("key.public.decode", (public.der,), ok(whole)))
    return checks, False


def _derivation(t: _Test, peer: _Key) -> list[Check]:
    if any(name.startswith("ctrl") and "cofactor" not in name for name in t.record.entries):
        raise _Skipped(OTHER_SCHEMES)  # a key derivation function
    op = (
        "ecdh.cofactor"
        if "1" in map(t.setting, ("ctrl ecdh_cofactor_mode", "ctrl ecdh-cofactor-mode"))
        else "ecdh"
    )
    expected = REFUSAL if t.fails("derive_error", "derive_set_peer_error") else ok(t.number("sharedsecret"))
    return [t.check(op, (t.private(), t.public(peer)), expected)]


def _verification(t: _Test, kind: str) -> list[Check]:
    expected = REFUSAL if t.fails("verify_error") else ok()
    (_, digest), (der, numbers) = t.hash_and_digest(kind), t.signature()
    if not numbers:
        return [t.check("der.decode", (der,), expected if expected.status is Status.REFUSED else ok(0, 0))]
    in_range = all(0 < number < t.curve.n for number in numbers)
    return [
        t.check("ecdsa.verify", (t.public(t.key), digest, *numbers), expected),
        t.check("der.decode", (der,), ok(*numbers) if in_range else REFUSAL),
    ]


def _signing(t: _Test, kind: str) -> list[Check]:
    t.fails()
    if t.setting("noncetype") != "deterministic" and t.setting("ctrl nonce-type") != "1":
        raise _Skipped("that sign with a random nonce")
    (name, digest), (der, numbers) = t.hash_and_digest(kind), t.signature()
    if not numbers:
        raise t.record.error_at("output", "the signature is not DER")
    if not name or name.startswith("shake"):
        raise _Skipped("with other hash functions")
    return [
        *t.deterministic_checks(name, t.private(), digest, ok(*numbers)),
        t.check("der.encode", numbers, ok(der)),
    ]


def _vector(kind: str, record: Record, shelf: Shelf, interest: Interest) -> Vector:
    if kind not in _TESTS:
        raise _Skipped(OTHER_SCHEMES)
    first, _, last = record.text(kind).rpartition(":")
    name = record.text("key") if "digest" in kind else first if kind == "privpubkeypair" else last
    key = _key(record, name, shelf, interest)
    t, spoiled = _Test(record, key.curve, key), False
    in_fips_only = "availablein" in t and "default" not in t.setting("availablein")
    if in_fips_only or "securitycheck" in t or "unapproved" in t:
        raise _Skipped(_POLICY)
    if kind == "privpubkeypair":
        checks, spoiled = _pair(t, _key(record, last, shelf, interest))
    elif kind == "derive":
        peer = record.text("peerkeyvalidate" if "peerkeyvalidate" in t else "peerkey")
        checks = _derivation(t, _key(record, peer, shelf, interest))
    else:
        checks = _signing(t, kind) if kind in _SIGNING else _verification(t, kind)
    return Vector(record.line, tuple(checks), f"{kind} with {name[:100]}", spoiled=spoiled)


def vectors(path: Path, file: TextIO, interest: Interest) -> Iterator[Vector]:
    count = 0
    with closing(Shelf()) as shelf:
        for kind, record in _stanzas(path, file):
            if kind in _KEYS:
                shelf[record.text(kind).partition(":")[0].strip()] = record.entries.get(
                    _PEM, ("", record.line)
                )
            elif kind != "title":
                count += 1
                try:
                    yield _vector(kind, record, shelf, interest)
                except _Skipped as reason:
                    yield Vector(record.line, skipped=str(reason))
    if not count:
        raise BadInput(f"{path} holds no test vectors")
