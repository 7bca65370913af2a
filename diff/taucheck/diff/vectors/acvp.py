"""NIST's ACVP JSON: ECDSA and the ECC CDH component.

A prompt has the questions, and its expected results the answers; an internal projection has both. Each is one
vector set, or the protocol's array of a version and vector sets. Keys may come in any order.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO, TypeAlias

from taucheck.diff.vectors.cases import OTHER_CURVES, OTHER_SCHEMES, Check, Interest, Response, Vector
from taucheck.diff.vectors.events import MAX_ITEMS, Reader, integer
from taucheck.diff.vectors.meanings import Values, hash_named, hashed, ok
from taucheck.diff.vectors.records import Record
from taucheck.diff.vectors.shelf import Shelf
from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.kinds import MAX_OCTETS, Value
from taucheck.spec.protocol import Reply, Status

Members: TypeAlias = dict[str, Any]
VERSION = "acvVersion"
_IDENTITY = ("vsId", "algorithm", "mode", "revision")
_IN_A_RESPONSES_GROUP = {"tgId", "qx", "qy", "d"}


@dataclass
class VectorSet:
    """All but the groups."""

    members: Members = field(default_factory=dict)
    has_cases: bool = False
    has_questions: bool = False
    case_keys: set[str] = field(default_factory=set)

    def text(self, key: str) -> str:
        value = self.members.get(key, "")
        return str(integer(value) if key == "vsId" else value).strip().lower()

    @property
    def kind(self) -> "_Kind | None":
        return _KINDS.get((self.text("algorithm"), self.text("mode")))

    @property
    def has_answers(self) -> bool:
        return not self.kind or not self.case_keys.isdisjoint(self.kind.answers)

    def goes_with(self, other: "VectorSet") -> bool:
        return all(
            self.text(k) == other.text(k) for k in _IDENTITY if k in self.members and k in other.members
        )


def _scalars(members: Members) -> Members:
    return {key: value for key, value in members.items() if not isinstance(value, dict | list | None)}


def _read_group(reader: Reader, into: VectorSet, place: tuple[int, int], cases: Shelf | None) -> Members:
    members = {}
    for key in reader.keys("a group"):
        if key != "tests":
            members[key] = reader.value()
            continue
        for index, _ in enumerate(reader.items(key)):
            into.has_cases = True
            if index and cases is None:
                reader.skip()
                continue
            line, case = reader.line, reader.value()
            if not isinstance(case, dict):
                raise reader.error("a case must be an object", line)
            into.case_keys |= _ANSWERS.intersection(map(str.lower, case))
            if cases is not None:
                cases[place, index] = place, line, _scalars(case)
    into.has_questions |= not members.keys() <= _IN_A_RESPONSES_GROUP
    return _scalars(members)


def read(reader: Reader, groups: Shelf | None = None, cases: Shelf | None = None) -> list[VectorSet]:
    """The file's vector sets. With shelves, their groups and cases go there."""
    sets: list[VectorSet] = []
    version = {VERSION: "1.0"} if reader.is_list else {}
    for _ in reader.items("the file") if reader.is_list else [None]:
        sets.append(found := VectorSet())
        for key in reader.keys("a vector set"):
            if key == "testGroups":
                for index, _ in enumerate(reader.items(key)):
                    members = _read_group(reader, found, place := (len(sets) - 1, index), cases)
                    if groups is not None:
                        groups[place] = members
            elif key in (*_IDENTITY, VERSION):
                found.members |= _scalars({key: reader.value()})
            else:
                reader.skip()
        if len(sets) > MAX_ITEMS:
            raise reader.error(f"there are more than {MAX_ITEMS} vector sets")
        version |= {key: value for key, value in found.members.items() if key == VERSION}
        found.members |= version
    reader.finish()
    return sets


def is_acvp(found: VectorSet) -> bool:
    return "vsId" in found.members or {"algorithm", "mode"} <= found.members.keys()


@dataclass(frozen=True)
class _Case(Values):
    """With the members of its group."""

    deterministic: bool = False

    @property
    def hash(self) -> str:
        if not (name := hash_named(self.record.text("hashalg"))):
            raise self.record.error(f"unknown hash function {quoted(self.record.text('hashalg'))}")
        return name

    def digest(self) -> bytes:
        flags = (self.record.text(name).lower() for name in ("componenttest", "component") if name in self)
        if "true" not in flags:
            return hashed(self.hash, self.octets("message"))
        if len(digest := self.octets("message")) > MAX_OCTETS:
            raise self.record.error_at("message", f"the digest is longer than {MAX_OCTETS} bytes")
        return digest

    def outcome(self) -> Reply:
        return self.verdict("result" if "result" in self and "testpassed" not in self else "testpassed")

    def draw(self, *names: str) -> int:
        """A key or nonce for a response. It follows from the prompt, so it is no secret."""
        return random.Random(repr((names, *map(self.record.text, names)))).randrange(1, self.curve.n)

    def hex(self, value: Value, size: int = 0) -> str:
        assert isinstance(value, int)
        return f"{value:0{2 * (size or self.curve.field.bytes)}X}"

    def coordinates(self, reply: Reply, x: str, y: str) -> Members:
        (point,) = reply.values
        assert isinstance(point, bytes)
        middle = (len(point) + 1) // 2
        return {x: point[1:middle].hex().upper(), y: point[middle:].hex().upper()}


Answering: TypeAlias = Callable[[Sequence[Reply]], tuple[Members, Members]]
"""From the replies to what the response's group and case get."""


def _key_pair(c: _Case) -> list[Check]:
    return c.key_pair(c.number("d"), c.point("q"))


def _ask_key_pair(c: _Case) -> tuple[list[Check], Answering]:
    d = c.draw("tgid", "tcid")
    return [c.by_sage("point.mulgen", d)], lambda r: (
        {},
        {"d": c.hex(d, c.curve.order_bytes)} | c.coordinates(r[0], "qx", "qy"),
    )


def _verdict(replies: Sequence[Reply]) -> tuple[Members, Members]:
    return {}, {"testPassed": replies[0].status is Status.OK}


def _public_key(c: _Case) -> list[Check]:
    return [c.check("point.validate", (c.point("q"),), c.outcome())]


def _ask_public_key(c: _Case) -> tuple[list[Check], Answering]:
    return [c.by_sage("point.validate", c.point("q"))], _verdict


def _signed(c: _Case) -> tuple[Value, ...]:
    return c.point("q"), c.digest(), c.number("r"), c.number("s")


def _verification(c: _Case) -> list[Check]:
    return [c.check("ecdsa.verify", _signed(c), c.outcome())]


def _ask_verification(c: _Case) -> tuple[list[Check], Answering]:
    return [c.by_sage("ecdsa.verify", *_signed(c))], _verdict


def _signature(c: _Case) -> list[Check]:
    """The files give no nonce, but with the private key it follows from the signature."""
    verification = c.check("ecdsa.verify", _signed(c), ok())
    digest, r, s, n = c.digest(), c.number("r"), c.number("s"), c.curve.n
    if "d" not in c or s % n == 0:
        return [verification]
    if c.deterministic:
        return [*c.deterministic_checks(c.hash, c.number("d"), digest, ok(r, s)), verification]
    k = c.number("k") if "k" in c else (c.digest_value(digest) + r * c.number("d")) * pow(s, -1, n) % n
    return [c.check("ecdsa.sign", (c.number("d"), k, digest), ok(r, s)), verification]


def _ask_signature(c: _Case) -> tuple[list[Check], Answering]:
    d, digest = c.draw("tgid"), c.digest()
    k = c.deterministic_nonce(c.hash, d, digest) if c.deterministic else c.draw("tgid", "tcid", "message")

    def answer(replies: Sequence[Reply]) -> tuple[Members, Members]:
        r, s = (c.hex(value, c.curve.order_bytes) for value in replies[0].values)
        return c.coordinates(replies[1], "qx", "qy"), {"r": r, "s": s}

    return [c.by_sage("ecdsa.sign", d, k, digest), c.by_sage("point.mulgen", d)], answer


def _agreement(c: _Case) -> list[Check]:
    checks = []
    for own, other in (("iut", "server"), ("server", "iut")):
        if f"private{own}" in c:
            d = c.number(f"private{own}")
            checks.append(c.check("ecdh.cofactor", (d, c.point(f"public{other}")), ok(c.number("z"))))
            checks.append(c.check("point.mulgen", (d,), ok(c.point(f"public{own}"))))
    return checks


def _ask_agreement(c: _Case) -> tuple[list[Check], Answering]:
    d = c.draw("tgid", "tcid")
    checks = [c.by_sage("ecdh.cofactor", d, c.point("publicserver")), c.by_sage("point.mulgen", d)]
    return checks, lambda r: (
        {},
        c.coordinates(r[1], "publicIutX", "publicIutY") | {"z": c.hex(r[0].values[0])},
    )


@dataclass(frozen=True)
class _Kind:
    checks: Callable[[_Case], list[Check]]
    questions: Callable[[_Case], tuple[list[Check], Answering]]
    answers: tuple[str, ...]
    """Members that a prompt's cases lack."""


_KINDS = {
    ("ecdsa", "keygen"): _Kind(_key_pair, _ask_key_pair, ("qx",)),
    ("ecdsa", "keyver"): _Kind(_public_key, _ask_public_key, ("testpassed", "result")),
    ("ecdsa", "siggen"): _Kind(_signature, _ask_signature, ("r",)),
    ("detecdsa", "siggen"): _Kind(_signature, _ask_signature, ("r",)),
    ("ecdsa", "sigver"): _Kind(_verification, _ask_verification, ("testpassed", "result")),
    ("kas-ecc", "cdh-component"): _Kind(_agreement, _ask_agreement, ("z",)),
}
_ANSWERS = frozenset(name for kind in _KINDS.values() for name in kind.answers)


def _question(kind: _Kind, case: _Case, found: VectorSet, label: str) -> Vector:
    checks, answering = kind.questions(case)
    group_id, case_id = (integer(case.record.text(name)) for name in ("tgid", "tcid"))
    members = {key: found.members[key] for key in (VERSION, *_IDENTITY) if key in found.members}

    def respond(replies: Sequence[Reply]) -> Response | None:
        if answering is not _verdict and any(reply.status is not Status.OK for reply in replies):
            return None
        group, test = answering(replies)
        return Response(members, {"tgId": group_id} | group, {"tcId": case_id} | test)

    return Vector(case.record.line, tuple(checks), label, respond=respond)


def _vector(record: Record, found: VectorSet, interest: Interest, *, answered: bool) -> Vector:
    if not (kind := found.kind):
        return Vector(record.line, skipped=OTHER_SCHEMES)
    name = record.text("curve")
    try:
        curve = interest.curve(name)
    except BadInput as error:
        raise record.error(str(error)) from None
    if not curve:
        return Vector(record.line, skipped=OTHER_CURVES)
    case = _Case(record, curve, found.text("algorithm") == "detecdsa")
    if "randomvalue" in case or ("conformance" in case and "106" in record.text("conformance")):
        return Vector(record.line, skipped="with the randomized hashing of SP 800-106")
    label = f"case {record.text('tcid')[:20]}" + (
        f" [{record.text('reason')[:100]}]" if "reason" in case else ""
    )
    if not answered:
        return _question(kind, case, found, label)
    if not (checks := kind.checks(case)):
        return Vector(record.line, skipped="that give no private key")
    return Vector(record.line, tuple(checks), label)


def _cases(path: Path, file: TextIO) -> Iterator[tuple[VectorSet, int, Members]]:
    with closing(Shelf()) as groups, closing(Shelf()) as cases:
        sets = read(Reader(path, file), groups, cases)
        for place, line, members in cases:
            yield sets[place[0]], line, groups.get(tuple(place)) | members


def _identity(found: VectorSet, members: Members) -> tuple[str, int | None]:
    return found.text("vsId"), integer(members.get("tcId"))


def vectors(
    path: Path, file: TextIO, interest: Interest, results: tuple[Path, TextIO] | None = None
) -> Iterator[Vector]:
    """Of a projection, of a prompt with its expected `results`, or of a prompt alone."""
    with closing(Shelf()) as answers:
        for found, _, members in _cases(*results) if results else ():
            answers[_identity(found, members)] = members
        for found, line, members in _cases(path, file):
            answer = answers.get(_identity(found, members)) if results else {}
            entries = {key.lower(): (str(value), line) for key, value in ((answer or {}) | members).items()}
            try:
                yield _vector(
                    Record(path, line, entries), found, interest, answered=bool(results) or found.has_answers
                )
            except BadInput:
                if results and answer is None:
                    raise BadInput(f"{path}:{line}: {results[0]} has no result for this case") from None
                raise
