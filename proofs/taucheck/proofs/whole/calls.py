"""A call of a public function, on any arguments at all."""

from collections.abc import Callable
from contextlib import suppress

from taucheck.proofs.machine.words import Value
from taucheck.proofs.whole.contracts.keys import STATUS, Status
from taucheck.proofs.whole.parameters import Handle, Parameter, Refused
from taucheck.proofs.whole.paths import need
from taucheck.proofs.whole.public import Function
from taucheck.proofs.whole.run import Run


def _named(status: int) -> str:
    with suppress(ValueError):
        return "BEC_OK" if status == Status.OK else f"BEC_ERR_{Status(status).name}"
    return str(status)


class Call:
    """The buffers are distinct. They stand for overlapping ones too, as all reads come before any write."""

    possible = True

    def __init__(self, run: Run, function: Function):
        self.run, self.function = run, function
        self.handle = Handle(run, "the curve")
        self.parameters = [make(run, f"buffer {i}") for i, make in enumerate(function.parameters, 1)]
        self.registers = [word for p in (self.handle, *self.parameters) for word in p.registers]

    def check(self, result: Value) -> None:
        """Where several things are wrong, the status may name any of them."""
        self.run.notes.pop("written", None)
        status, outputs = STATUS.value(self.run, [result]), [p for p in self.parameters if p.output]
        assert isinstance(status, int)
        try:
            values = self._definition(status, outputs)
        except Refused as refusal:
            need(
                status == refusal.status,
                f"it may return {_named(status)} where {_named(refusal.status)} is due",
            )
            need(
                all(p.is_zeroed() for p in outputs), f"it returns {_named(status)} with an output not zeroed"
            )
        else:
            need(status == Status.OK, f"it may return {_named(status)} where nothing is wrong")
            right = (p.holds(value) for p, value in zip(outputs, values, strict=True))
            need(all(right), "an output is not shown to be what bec.h says")

    def _definition(self, status: int, outputs: list[Parameter]) -> list[object]:
        due: list[Status] = []

        def note(fault: Status) -> None:
            due.append(fault)
            if fault == status:
                raise Refused(fault)

        sound = []
        for p in (self.handle, *self.parameters):
            before = len(due)
            for fault in p.faults():
                note(fault)
            if len(due) == before and not p.output:
                sound.append(p)
        inputs = []
        for p in sound[1:] if self.handle in sound else ():
            try:
                inputs.append(p.read())
            except Refused as refusal:
                note(refusal.status)
        if due:
            raise Refused(due[0])
        values = list(self.function.definition(self.run, *inputs))
        for p, value in zip(outputs, values, strict=True):
            p.check_room(value)
        return values


class Getter:
    possible = True

    def __init__(self, run: Run, value: Callable[[Run], int | str]):
        self.run, self.registers, self.wanted = run, Handle(run, "the curve").registers, value(run)
        if self.registers == [0]:
            self.wanted = type(self.wanted)()

    def check(self, result: Value) -> None:
        if isinstance(self.wanted, int):
            need(result == self.wanted, "it returns another number")
        else:
            text = self.wanted.encode() + b"\0"
            found = (self.run.memory.load(self.run.g.add(result, i), 1)[0] for i in range(len(text)))
            need(
                all(byte == letter for byte, letter in zip(found, text, strict=True)),
                "it returns another text",
            )
