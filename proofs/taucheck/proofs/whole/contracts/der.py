"""The INTEGERs of impl/src/api/der.c (X.690, sections 8.3 and 10.1). All their bytes are public."""

from typing import Any

from taucheck.proofs.machine.memory import Region
from taucheck.proofs.machine.words import PUBLIC, Value
from taucheck.proofs.whole.contract import Contract, Values
from taucheck.proofs.whole.kinds import Bytes, Kind, Octets, Raw, Span, summed_up
from taucheck.proofs.whole.paths import Words, need
from taucheck.proofs.whole.run import Run

INTEGER, SIGN = 2, 0x80


def _encoding(run: Run, digits: Words) -> list[Value]:
    bits, content = run.bits, [0, *digits]
    while (
        len(content) > 1
        and bits.holds(run.g.is_zero(content[0]))
        and bits.holds(run.g.less(content[1], SIGN))
    ):
        del content[0]
    return [INTEGER, len(content), *content]


def encoded_length(run: Run, digits: Words) -> Value:
    """To a caller it is just a function of the digits."""
    key = ("DER", *map(run.bits.canonical, digits))
    length = run.once(key, lambda: run.bits.fresh("the length of an INTEGER", 0xFF, PUBLIC))
    run.bits.assume(run.g.less(run.g.sub(length, 3), len(digits) + 1), 1)
    return length


class _Place(Kind):
    """In a caller's output, at an offset that need not be known."""

    def any(self, run: Run) -> tuple[Region, Value]:
        run.process.buffer("out", run.bits.fresh("the room", taint=PUBLIC), writable=True)
        return run.memory.regions["out"], 0

    def words(self, run: Run, value: Any) -> list[Value]:
        return [run.g.address(value[0].name)]

    def value(self, run: Run, words: Words) -> Any:
        found = run.memory.split(words[0])
        need(
            found and found[0].writable and found[0].name in run.memory.extents,
            "it is not written to an output",
        )
        return found


class _Fitting(Octets):
    def any(self, run: Run) -> list[Value]:
        digits = super().any(run)
        run.bits.assume(run.g.less(run.memory.extents["out"].length, len(_encoding(run, digits))), 0)
        return digits


def _is_put(run: Run, place: Any, digits: Words, _: int) -> bool:
    wanted = _encoding(run, digits)
    return Raw().same(run, Span(place[0], place[1], len(wanted)).octets(run, len(wanted)), wanted)


def _read_put(run: Run, place: tuple[Region, Value], digits: Words, _: int) -> Values:
    (region, offset), length = place, encoded_length(run, digits)
    earlier = run.notes.pop(("pieces", region.name), ())
    run.memory.touch("writes", region, offset, length)
    run.notes["pieces", region.name] = *earlier, (offset, length, digits)
    return []


def _decoding(run: Run, span: Span, size: int) -> tuple[list[Value], int]:
    """The digits and the length; or no digits and 0."""
    bits, g = run.bits, run.g
    if bits.holds(g.less(span.length, 3)):
        return [], 0
    tag, count, first = span.octets(run, 3)
    fits = g.and_(g.less(g.sub(count, 1), size + 1), g.xor(g.less(span.length, g.add(count, 2)), 1))
    if not all(map(bits.holds, (bits.equal([tag], [INTEGER]), fits, g.less(first, SIGN)))):
        return [], 0
    content = span.octets(run, bits.number(count), 2)
    padded = len(content) > 1 and bits.holds(g.is_zero(first))
    if (padded and bits.holds(g.less(content[1], SIGN))) or (len(content) > size and not padded):
        return [], 0
    return ([0] * size + content)[-size:], 2 + len(content)


def _is_taken(run: Run, size: int, span: Span, digits: Words, result: Words) -> bool:
    wanted, length = _decoding(run, span, size)
    return run.machine.known(result[0], "gives a length that") == length and (
        not length or Raw().same(run, digits, wanted)
    )


def taken(run: Run, span: Span, size: int) -> tuple[list[Value], Value]:
    """The digits, which mean nothing if the length is 0, and the length."""

    def token(name: str) -> tuple[list[Value], Value]:
        return [run.g.input(f"{name}[{i}]", 0xFF) for i in range(size)], run.g.input(name, 0xFF, PUBLIC)

    digits, length = summed_up(run, f"an INTEGER of {size}", span, lambda: _decoding(run, span, size), token)
    if not isinstance(length, int):
        run.bits.assume(run.g.less(span.length, length), 0)
    return digits or Octets(size).any(run), length


def _read_take(run: Run, size: int, span: Span) -> Values:
    digits, length = taken(run, span, size)
    return [digits, [length]]


CONTRACTS = {
    "integer_length": Contract(
        "returns the length of the shortest INTEGER for the digits",
        "ipr",
        lambda _, size: [Octets(size, PUBLIC), Raw()],
        holds=lambda run, digits, _, result: (
            run.machine.known(result[0], "gives a length that") == len(_encoding(run, digits))
        ),
        reading=lambda run, digits, _: [[encoded_length(run, digits)]],
    ),
    "put_integer": Contract(
        "writes the shortest INTEGER for the digits, and nothing else",
        "vip",
        lambda _, size: [_Place(), _Fitting(size, PUBLIC)],
        holds=_is_put,
        reading=_read_put,
        leaf=True,
    ),
    "take_integer": Contract(
        "reads a shortest INTEGER that is not negative and fits the digits, and returns 0 for anything else",
        "opvr",
        lambda _, size: [Octets(size), Bytes(PUBLIC), Raw()],
        holds=_is_taken,
        reading=_read_take,
    ),
}
