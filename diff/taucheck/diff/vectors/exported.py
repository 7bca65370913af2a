"""Reads the JSON files that `vectors export` writes. schema.json describes them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from taucheck.diff.vectors.cases import OTHER_CURVES, OTHER_OPERATIONS, Check, Interest, Vector
from taucheck.diff.vectors.events import MAX_ITEMS, Reader, integer
from taucheck.spec import parameter_files
from taucheck.spec.catalogue import Operation, Slot, operations
from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.kinds import MAX_DIGITS, MAX_OCTETS, Atom, Value
from taucheck.spec.parameters import Curve, Domain
from taucheck.spec.protocol import Reply, Request, Status
from taucheck.spec.registry import Registry

FORMAT = "taucheck-vectors"
VERSION = 1
SCHEMA = f"vectors-v{VERSION}.schema.json"
SCHEMA_ID = "urn:taucheck:vectors:"
_KEPT = ("version", "field", "curve", "numberOfTests")
_NUMBERS = ("a", "b", "gx", "gy", "n")
_RESULTS = ("valid", "invalid", "acceptable")


@dataclass
class Outline:
    """All but the cases. It takes a pass of its own, since a tool that rewrites JSON may reorder keys."""

    reader: Reader
    entries: dict[str, tuple[Any, int]] = field(default_factory=dict)
    operations: list[str] = field(default_factory=list)
    count: int = 0

    @classmethod
    def read(cls, path: Path, file: TextIO) -> "Outline":
        outline = cls(Reader(path, file))
        problem = None
        try:
            outline._read()
        except BadInput as error:
            problem = error
        # Whatever else is wrong with a file of another version, this is the cause.
        version = integer(outline.get("version"))
        if version is not None and version > VERSION:
            newer = f"the format's version is {version}, and this taucheck reads up to {VERSION}; upgrade it"
            raise outline.error("version", newer)
        if problem:
            raise problem
        if version != VERSION:
            raise outline.error("version", f"`version` must be the number {VERSION}")
        if outline.count != integer(outline.get("numberOfTests")):
            stated = quoted(str(outline.get("numberOfTests")))
            raise outline.error("numberOfTests", f"numberOfTests is {stated}, and there are {outline.count}")
        return outline

    def get(self, key: str) -> Any:
        return self.entries.get(key, (None, 1))[0]

    def error(self, key: str, message: str) -> BadInput:
        return self.reader.error(message, self.entries.get(key, (None, 1))[1])

    def _read(self) -> None:
        reader = self.reader
        for key in reader.keys("the file"):
            if key in _KEPT:
                line = reader.line
                self.entries[key] = reader.value(), line
            elif key == "testGroups":
                for _ in reader.items(key):
                    self._read_group()
            else:
                reader.skip()
        reader.finish()

    def _read_group(self) -> None:
        reader, line, name = self.reader, self.reader.line, None
        for key in reader.keys("a group"):
            if key == "operation":
                name = reader.value()
            elif key == "tests":
                for _ in reader.items(key):
                    self.count += 1
                    reader.skip()
            else:
                reader.skip()
        if not isinstance(name, str) or len(name) > MAX_OCTETS:
            raise reader.error("the group does not name its `operation`", line)
        if len(self.operations) == MAX_ITEMS:
            raise reader.error(f"there are more than {MAX_ITEMS} groups", line)
        self.operations.append(name.strip().lower())

    def domain(self, registry: Registry) -> Domain:
        """The file's parameters must be those of a known name, or make a valid curve of a new one."""
        key = "curve" if self.get("curve") is not None else "field"
        stated = self.get("field").get("exponents") if isinstance(self.get("field"), dict) else None
        exponents, curve = _integers(stated), self.get("curve")
        try:
            name = _text(self.get(key), "name")
            if key == "field":
                domain: Domain = registry.find(name).field
            elif registry.get(name) or not exponents or "b" not in curve:
                domain = registry.curve(name)
            else:
                row = {k: curve[k] for k in (*_NUMBERS, "h", "oid") if k in curve}
                domain = parameter_files.curve_of(row | {"name": name, "exponents": exponents})
            for parameter in _NUMBERS if isinstance(domain, Curve) else ():
                if parameter in curve and _number(curve[parameter]) != getattr(domain, parameter):
                    raise BadInput(f"`{parameter}` is not that of {domain.name}")
        except BadInput as error:
            raise self.error(key, f"{key}: {error}") from None
        if stated is not None and exponents != domain.field.exponents:
            raise self.error("field", f"field: `exponents` are not those of {domain.field.name}")
        return domain


def subject(path: Path, file: TextIO, registry: Registry) -> Domain:
    """The file's curve or field. No more is read than it takes to find that."""
    outline = Outline(reader := Reader(path, file))
    for key in reader.keys("the file"):
        if key not in ("field", "curve"):
            reader.skip()
            continue
        line = reader.line
        outline.entries[key] = reader.value(), line
        if len(outline.entries) == 2:
            break
    return outline.domain(registry)


def _text(record: Any, key: str) -> str:
    if not isinstance(record, dict) or not isinstance(text := record.get(key), str):
        raise BadInput(f"`{key}` is missing or is not text")
    return text.strip()


def _integers(values: Any) -> tuple[int, ...] | None:
    found = [integer(value) for value in values] if isinstance(values, list) else [None]
    return None if None in found else tuple(n for n in found if n is not None)


def _number(value: Any) -> int | None:
    try:
        return int(value, 16)
    except (TypeError, ValueError):
        return None


def _value(slot: Slot, record: Any) -> Value:
    if slot.kind.lengths is not None:
        if (digits := _integers(record.get(slot.name))) is None or len(digits) > MAX_DIGITS:
            raise BadInput(f"`{slot.name}` must be a list of at most {MAX_DIGITS} integers")
        return digits
    text = "".join(_text(record, slot.name).split())
    if len(text) > 2 * MAX_OCTETS + len("0x"):
        raise BadInput(f"`{slot.name}` is longer than {MAX_OCTETS} bytes")
    try:
        return b"" if not text and slot.kind.atom is Atom.OCTETS else slot.kind.parse(text)
    except BadInput as error:
        raise BadInput(f"`{slot.name}`: {error}") from None


def _values(slots: tuple[Slot, ...], test: dict[str, Any], key: str) -> tuple[Value, ...]:
    if slots and not isinstance(test.get(key), dict):
        raise BadInput(f"`{key}` is missing or is not an object")
    return tuple(_value(slot, test[key]) for slot in slots)


def _check(op: Operation, domain: Domain, test: dict[str, Any]) -> Check:
    request = Request(op, domain, _values(op.args, test, "input"))
    if (result := _text(test, "result").lower()) not in _RESULTS:
        raise BadInput(f"the result is {quoted(result)} and must be one of {', '.join(_RESULTS)}")
    if result == "invalid":
        return Check(request, Reply(Status.REFUSED, message=str(test.get("reason") or "")))
    example = bool(op.judge) and test.get("example") is not None
    values = _values(op.results, test, "example" if example else "output")
    return Check(request, Reply(Status.OK, values), result == "acceptable", example)


def _vector(reader: Reader, op: Operation, domain: Domain) -> Vector:
    line, test = reader.line, reader.value()
    if not isinstance(test, dict):
        raise reader.error("a case must be an object", line)
    flags = test["flags"] if isinstance(test.get("flags"), list) else []
    name = f"case {str(test.get('tcId', '?'))[:20]}"
    try:
        checks = (_check(op, domain, test),)
    except BadInput as error:
        raise reader.error(f"{name}: {error}", line) from None
    return Vector(line, checks, f"{name} [{', '.join(map(str, flags))[:200]}]")


def vectors(path: Path, file: TextIO, interest: Interest) -> Iterator[Vector]:
    """The file's cases, read as they are needed. Raises `BadInput` at the first that is wrong."""
    outline = Outline.read(path, file)
    domain, names = outline.domain(interest.registry), iter(outline.operations)
    file.seek(0)
    reader = Reader(path, file)
    for _ in _under(reader, "testGroups"):
        op = operations().get(name := next(names))
        if op and not op.applies(domain):
            raise reader.error(f"{name} does not apply to {domain.name}")
        for _ in _under(reader, "tests"):
            if op and interest.wants(domain):
                yield _vector(reader, op, domain)
            else:
                yield Vector(reader.line, skipped=OTHER_CURVES if op else OTHER_OPERATIONS)
                reader.skip()


def _under(reader: Reader, wanted: str) -> Iterator[None]:
    """Stands on each item of one list in an object."""
    for key in reader.keys("an object"):
        if key == wanted:
            yield from reader.items(key)
        else:
            reader.skip()
