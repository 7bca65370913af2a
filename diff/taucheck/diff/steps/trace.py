"""Asks a tracing build, and reads what its probes wrote."""

import tempfile
from dataclasses import dataclass
from typing import NamedTuple

from taucheck.diff.process import LineProcess
from taucheck.diff.targets import Answer, Program
from taucheck.impl.build import Build
from taucheck.model.runtime import Element
from taucheck.model.structures import Field
from taucheck.spec.backends import backend_name
from taucheck.spec.protocol import Request

SECONDS = 60.0


class Cell(NamedTuple):
    address: str
    value: Element


@dataclass(frozen=True)
class Event:
    position: int
    kind: str
    place: str
    """`impl/FILE:LINE`."""
    values: list[str]


def label(value: str) -> str:
    """What a probe called these elements: a parameter, or a coordinate system."""
    return " ".join(word for word in value.split() if ":" not in word)


def lanes(value: str) -> int:
    return value.split()[-1].count(":")


def cells(F: Field, value: str, lane: int = 0) -> list[Cell]:
    """The elements in one lane. The loops keep theirs partly reduced."""

    def element(bits: int) -> Element:
        while high := bits >> F.m:
            for exponent in F.params.exponents:
                bits ^= high << exponent
        return F.element(bits)

    words = (word.split(":") for word in value.split() if ":" in word)
    return [Cell(address, element(int(digits[lane], 16))) for address, *digits in words]


def written(F: Field, *elements: Element) -> str:
    return ",".join(f"{F.integer(c):0{2 * F.params.bytes}x}" for c in elements)


def record(build: Build, target: str, request: Request) -> tuple[Answer, list[Event]]:
    """In a new process, so that the tables that are built on first use are traced too."""
    with tempfile.NamedTemporaryFile("r", encoding="utf-8", errors="replace") as file:
        environment = {"BEC_TRACE": file.name, "BEC_TRACE_WORDS": str(request.domain.field.words)}
        command = (*build.runner, str(build.eval), "--backend", backend_name(target))
        with Program(target, LineProcess(command, SECONDS, environment)) as program:
            answer = program.ask([request])[0]
        rows = (line[:-1].split("\t") for line in file if line.endswith("\n"))
        return answer, [Event(i, kind, place, values) for i, (kind, place, *values) in enumerate(rows)]
