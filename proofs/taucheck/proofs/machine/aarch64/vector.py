"""The meaning of the integer and data-movement instructions of NEON, with PMULL and the logic of SHA3."""

import struct
from collections.abc import Callable
from functools import partial, reduce
from typing import TypeAlias

from taucheck.proofs.machine.aarch64.cpu import Cpu
from taucheck.proofs.machine.aarch64.operands import Reg, Shifted, Vec
from taucheck.proofs.machine.lanes import SHIFTS, Words, by_count, join, reverse, split, window
from taucheck.proofs.machine.words import ONES, Graph, Value, ones

Entry: TypeAlias = Callable[..., None]
Source: TypeAlias = Vec | Shifted | int
Meaning: TypeAlias = Callable[..., Value]
"""Takes the graph, the width of an element of the result, that element's old value, and the sources'."""


# Moves


def move(cpu: Cpu, d: Vec | Reg, s: Vec | Reg | float) -> None:
    """Compilers also make integer constants from floating-point ones."""
    if isinstance(s, Vec | Reg):
        cpu.put(d, cpu.words(s))
    else:
        assert isinstance(d, Vec)
        pattern = struct.pack({16: "<e", 32: "<f", 64: "<d"}[d.bits], s)
        cpu.put_elements(d, [int.from_bytes(pattern, "little")] * d.count)


def smov(cpu: Cpu, d: Reg, s: Vec) -> None:
    cpu.write(d, cpu.g.sign_extend(cpu.words(s)[0], s.bits))


def dup(cpu: Cpu, d: Vec, s: Vec | Reg) -> None:
    cpu.put_elements(d, cpu.words(s) * d.count)


def ext(cpu: Cpu, d: Vec, x: Vec, y: Vec, start: int) -> None:
    cpu.put(d, window(cpu.g, cpu.words(x) + cpu.words(y), start))


def _interleave(x: Words, y: Words) -> Words:
    return [element for pair in zip(x, y, strict=True) for element in pair]


PERMUTATIONS: dict[str, Callable[[Words, Words, int], Words]] = {
    "zip": lambda x, y, second: _interleave(x, y)[second * len(x) :][: len(x)],
    "uzp": lambda x, y, second: (x + y)[second::2],
    "trn": lambda x, y, second: _interleave(x[second::2], y[second::2]),
}


def permute(kind: str, second: int, cpu: Cpu, d: Vec, x: Vec, y: Vec) -> None:
    cpu.put_elements(d, PERMUTATIONS[kind](cpu.elements(x), cpu.elements(y), second))


def reverse_within(group: int, cpu: Cpu, d: Vec, s: Vec) -> None:
    g = cpu.g
    cpu.put(d, join(g, (reverse(g, e, s.bits, group) for e in split(g, cpu.words(s), group)), group))


def look_up(keep: bool, cpu: Cpu, d: Vec, table: tuple[Vec, ...], indices: Vec) -> None:
    """An index past the table gives 0 (tbl), or keeps the byte (tbx)."""
    g, entries = cpu.g, [entry for vector in table for entry in cpu.elements(vector)]
    padded = entries + [0] * 16 if len(table) == 3 else entries
    pairs = zip(cpu.elements(indices), cpu.elements(d), strict=True)
    cpu.put_elements(
        d, [g.select(g.less(i, len(entries)), g.lookup(padded, i), e if keep else 0) for i, e in pairs]
    )


# The same on each word


def _not(g: Graph, x: Value) -> Value:
    return g.xor(x, ONES)


def _blend(g: Graph, mask: Value, if_set: Value, if_clear: Value) -> Value:
    return g.xor(g.and_(if_set, mask), g.and_(if_clear, _not(g, mask)))


BITWISE: dict[str, Callable[..., Value]] = {
    "and": lambda g, d, x, y: g.and_(x, y),
    "orr": lambda g, d, x, y: g.or_(x, y),
    "eor": lambda g, d, x, y: g.xor(x, y),
    "bic": lambda g, d, x, y: g.and_(x, _not(g, y)),
    "orn": lambda g, d, x, y: g.or_(x, _not(g, y)),
    "mvn": lambda g, d, x: _not(g, x),
    "bsl": _blend,
    "bit": lambda g, d, x, y: _blend(g, y, x, d),
    "bif": lambda g, d, x, y: _blend(g, y, d, x),
    "eor3": lambda g, d, x, y, z: g.xor(g.xor(x, y), z),
    "bcax": lambda g, d, x, y, z: g.xor(x, g.and_(y, _not(g, z))),
}
"""Each takes the graph, a word of the destination, and those of the sources."""


def bitwise(meaning: Callable[..., Value], cpu: Cpu, d: Vec, *sources: Source) -> None:
    """With an immediate, the destination is also the first source."""
    g, vectors = cpu.g, [cpu.words(d)]
    for s in sources:
        if isinstance(s, Vec):
            vectors.append(cpu.words(s))
        else:
            vectors += [vectors[0], join(g, [cpu.read(s)] * d.count, d.bits)]
    cpu.put(d, [meaning(g, *words) for words in zip(*vectors, strict=True)])


# The same on each element


def _column(cpu: Cpu, d: Vec, s: Source, is_signed: bool) -> Words:
    """A source's element for each of d's. Of a source with twice as many, the upper half is meant."""
    if not isinstance(s, Vec):
        return [cpu.read(s)] * d.count
    elements = cpu.elements(s) * d.count if s.lane is not None else cpu.elements(s)[-d.count :]
    return [cpu.g.sign_extend(e, s.bits, d.bits) for e in elements] if is_signed else elements


def each(meaning: Meaning, is_signed: bool, cpu: Cpu, d: Vec, *sources: Source) -> None:
    """Sources with narrower elements than d's are extended."""
    columns = zip(cpu.elements(d), *(_column(cpu, d, s, is_signed) for s in sources), strict=True)
    cpu.put_elements(d, [meaning(cpu.g, d.bits, *row) for row in columns])


def narrow(cpu: Cpu, d: Vec, s: Vec, right: int = 0) -> None:
    """Into the lower half of d, or else into the upper while the lower stays."""
    half = join(cpu.g, (cpu.g.shift(e, -right) for e in cpu.elements(s)), d.bits)
    cpu.put(d, cpu.words(d)[:-1] + half)


def pmull(cpu: Cpu, d: Vec, x: Vec, y: Vec) -> None:
    if d.bits == 128:
        cpu.put(d, list(cpu.g.clmul(cpu.words(x)[-1], cpu.words(y)[-1])))
    else:
        each(ELEMENTWISE["pmul"], False, cpu, d, x, y)


def add_pairs(cpu: Cpu, d: Vec, *sources: Vec) -> None:
    """addp, and uaddlp, whose sums are wider."""
    elements = [element for s in sources for element in cpu.elements(s)]
    cpu.put_elements(d, list(map(cpu.g.add, elements[::2], elements[1::2])))


def add_across(cpu: Cpu, d: Vec, s: Vec) -> None:
    cpu.put(d, [reduce(cpu.g.add, cpu.elements(s))])


def _shift_either_way(right: str, g: Graph, bits: int, d: Value, x: Value, y: Value) -> Value:
    """Left by the low byte of y, or right if that is negative."""

    def shift(kind: str, count: Value) -> Value:
        return by_count(g, x, g.and_(count, 0xFF), lambda v, n: SHIFTS[kind](g, v, n, bits))

    return g.select(g.bit(y, 7), shift(right, g.sub(0, g.and_(y, 0xFF))), shift("shl", y))


def _comparison(holds: Callable[[Graph, Value, Value, int], Value], wanted: int = 1) -> Meaning:
    return lambda g, bits, d, x, y: g.spread(g.xor(holds(g, x, y, bits), 1 - wanted), ones(bits))


def _keeping(g: Graph, d: Value, part: Value, mask: int) -> Value:
    return g.xor(g.and_(d, ONES & ~mask), part)


ELEMENTWISE: dict[str, Meaning] = {
    "movi": lambda g, bits, d, x: x,
    "mvni": lambda g, bits, d, x: _not(g, x),
    "fneg": lambda g, bits, d, x: g.xor(x, 1 << bits - 1),
    "add": lambda g, bits, d, x, y: g.add(x, y),
    "sub": lambda g, bits, d, x, y: g.sub(x, y),
    "neg": lambda g, bits, d, x: g.sub(0, x),
    "mul": lambda g, bits, d, x, y: g.mul(x, y)[0],
    "mla": lambda g, bits, d, x, y: g.add(d, g.mul(x, y)[0]),
    "mls": lambda g, bits, d, x, y: g.sub(d, g.mul(x, y)[0]),
    "pmul": lambda g, bits, d, x, y: g.clmul(x, y)[0],
    "cnt": lambda g, bits, d, x: reduce(g.add, (g.bit(x, i) for i in range(bits))),
    "rbit": lambda g, bits, d, x: reverse(g, x, 1, bits),
    "shl": lambda g, bits, d, x, n: g.shift(x, n),
    "ushr": lambda g, bits, d, x, n: g.shift(x, -n),
    "sshr": lambda g, bits, d, x, n: g.shift_signed(x, n, bits),
    "usra": lambda g, bits, d, x, n: g.add(d, g.shift(x, -n)),
    "ssra": lambda g, bits, d, x, n: g.add(d, g.shift_signed(x, n, bits)),
    "sli": lambda g, bits, d, x, n: _keeping(g, d, g.shift(x, n), ones(bits) << n),
    "sri": lambda g, bits, d, x, n: _keeping(g, d, g.shift(x, -n), ones(bits) >> n),
    "ushl": partial(_shift_either_way, "shr"),
    "sshl": partial(_shift_either_way, "sar"),
    "xar": lambda g, bits, d, x, y, n: SHIFTS["ror"](g, g.xor(x, y), n, bits),
    "rax1": lambda g, bits, d, x, y: g.xor(x, SHIFTS["rol"](g, y, 1, bits)),
    "cmeq": _comparison(lambda g, x, y, bits: g.is_zero(g.xor(x, y))),
    "cmtst": _comparison(lambda g, x, y, bits: g.is_zero(g.and_(x, y)), 0),
    "cmhi": _comparison(lambda g, x, y, bits: g.less(y, x)),
    "cmhs": _comparison(lambda g, x, y, bits: g.less(x, y), 0),
    "cmgt": _comparison(lambda g, x, y, bits: g.less_signed(y, x, bits)),
    "cmle": _comparison(lambda g, x, y, bits: g.less_signed(y, x, bits), 0),
    "cmlt": _comparison(Graph.less_signed),
    "cmge": _comparison(Graph.less_signed, 0),
}
_WIDENING = {
    "shll": "shl",
    "addl": "add",
    "addw": "add",
    "subl": "sub",
    "subw": "sub",
    "mull": "mul",
    "mlal": "mla",
}
_HALVES: dict[str, Entry] = {
    **{
        s + name: partial(each, ELEMENTWISE[like], s == "s") for s in "us" for name, like in _WIDENING.items()
    },
    "shll": partial(each, ELEMENTWISE["shl"], False),
    **dict.fromkeys(("xtn", "shrn"), narrow),
    "pmull": pmull,
}
"""Each also has a form for the upper half of a register, which its operands tell apart."""

TABLE: dict[str, Entry] = {
    **dict.fromkeys(("mov", "fmov", "umov"), move),
    "smov": smov,
    "dup": dup,
    "ext": ext,
    **{f"{kind}{second + 1}": partial(permute, kind, second) for kind in PERMUTATIONS for second in (0, 1)},
    **{f"rev{group}": partial(reverse_within, group) for group in (16, 32, 64)},
    "tbl": partial(look_up, False),
    "tbx": partial(look_up, True),
    **{name: partial(bitwise, meaning) for name, meaning in BITWISE.items()},
    **{name: partial(each, meaning, False) for name, meaning in ELEMENTWISE.items()},
    **{name + upper: entry for name, entry in _HALVES.items() for upper in ("", "2")},
    **dict.fromkeys(("addp", "uaddlp"), add_pairs),
    **dict.fromkeys(("addv", "uaddlv"), add_across),
}
