"""The line protocol: a request `OP[/VARIANT] CURVE ARG...` and the reply to it."""

from dataclasses import dataclass
from enum import StrEnum

from taucheck.spec.catalogue import Choice, Operation, Slot, find_operation
from taucheck.spec.errors import BadInput, printable, quoted
from taucheck.spec.kinds import Value
from taucheck.spec.parameters import Domain
from taucheck.spec.registry import BUILT_IN, Registry

MAX_LINE = 1 << 20
"""The most characters in a request or a reply."""


def _parse_values(slots: tuple[Slot, ...], words: list[str], what: str) -> tuple[Value, ...]:
    if len(words) != len(slots):
        names = " ".join(slot.name for slot in slots) or "none"
        raise BadInput(f"{what}: expected {len(slots)} ({names}), got {len(words)}")
    values = []
    for slot, word in zip(slots, words, strict=True):
        try:
            values.append(slot.kind.parse(word))
        except BadInput as error:
            raise BadInput(f"{what}: {slot.name}: {error}") from None
    return tuple(values)


def _format_values(slots: tuple[Slot, ...], values: tuple[Value, ...], domain: Domain) -> list[str]:
    return [slot.kind.format(value, domain) for slot, value in zip(slots, values, strict=True)]


def _words(line: str) -> list[str]:
    if len(line) > MAX_LINE:
        raise BadInput(f"the line is longer than {MAX_LINE} characters")
    return line.lstrip("\ufeff").split()


@dataclass(frozen=True)
class Request:
    op: Operation
    domain: Domain
    args: tuple[Value, ...]
    choice: Choice | None = None

    @classmethod
    def parse(cls, line: str, registry: Registry = BUILT_IN) -> "Request":
        """Read a request as a person may type it; `str` gives its canonical form."""
        words = _words(line)
        if not words:
            raise BadInput("empty request; the form is OP[/VARIANT] CURVE ARG...")
        name, slash, variant = words[0].partition("/")
        op = find_operation(name)
        choice = op.choose(variant) if slash else None
        if len(words) < 2:
            raise BadInput(f"{op.name} needs a curve; the form is OP[/VARIANT] CURVE ARG...")
        domain = registry.curve(words[1]) if op.on == "curve" else registry.find(words[1])
        return cls(op, domain, _parse_values(op.args, words[2:], f"arguments of {op.name}"), choice)

    @property
    def name(self) -> str:
        """`OP` or `OP/VARIANT`."""
        return f"{self.op.name}/{self.choice}" if self.choice else self.op.name

    def applies(self) -> bool:
        """Whether the catalogue has this operation, and this variant, on this curve."""
        return self.op.applies(self.domain) and (not self.choice or self.choice.variant.applies(self.domain))

    def __str__(self) -> str:
        return " ".join([self.name, self.domain.name, *_format_values(self.op.args, self.args, self.domain)])


class Status(StrEnum):
    OK = "ok"
    REFUSED = "refused"
    UNSUPPORTED = "unsupported"
    ERROR = "error"


@dataclass(frozen=True)
class Reply:
    status: Status
    values: tuple[Value, ...] = ()
    message: str = ""

    @classmethod
    def parse(cls, line: str, op: Operation) -> "Reply":
        first, *rest = _words(line) or [""]
        try:
            status = Status(first.lower())
        except ValueError:
            raise BadInput(f"{quoted(line)} is not a reply") from None
        if status is Status.OK:
            return cls(status, _parse_values(op.results, rest, f"results of {op.name}"))
        return cls(status, message=printable(" ".join(rest)))

    def format(self, request: Request) -> str:
        if self.status is Status.OK:
            return " ".join([self.status, *_format_values(request.op.results, self.values, request.domain)])
        return f"{self.status} {self.message}".rstrip()
