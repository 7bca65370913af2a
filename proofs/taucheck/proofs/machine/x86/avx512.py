"""What AVX-512 F, VL, BW, DQ, VBMI and VBMI2 add to `vector`: masks, and instructions of their own."""

import re
from collections.abc import Callable
from functools import cache, partial, reduce

from taucheck.proofs.machine.flags import Logic
from taucheck.proofs.machine.lanes import SHIFTS, Words, by_count, join, split
from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.words import ONES, Graph, Value, ones, positions
from taucheck.proofs.machine.x86 import vector
from taucheck.proofs.machine.x86.cpu import ZEROS, Cpu
from taucheck.proofs.machine.x86.operands import Mem, Operand, Reg, Vec
from taucheck.proofs.machine.x86.vector import BITWISE, UNPACKS, WIDTHS, Meaning, apply, each, permute

Run = Callable[..., None]
ELEMENTS = WIDTHS | {"ps": 32, "pd": 64}

# Ternary logic


@cache
def _monomials(table: int) -> frozenset[int]:
    """The algebraic normal form of a truth table, by Möbius's transform. A monomial is a mask of operands."""
    return frozenset(m for m in range(8) if sum(table >> i & 1 for i in range(8) if not i & ~m) % 2)


def _polynomial(g: Graph, monomials: frozenset[int], x: Words) -> Value:
    """The commonest factor is taken out, so that a choice between two words is c + a·(b + c)."""
    products = [m for m in monomials if m.bit_count() > 1]
    linear = (x[m.bit_length() - 1] if m else ONES for m in sorted(monomials - {*products}))
    total = reduce(g.xor, [0, *linear])
    while products:
        i = max(range(3), key=lambda i: sum(m >> i & 1 for m in products))
        cofactor = frozenset(m ^ 1 << i for m in products if m >> i & 1)
        total = g.xor(total, g.and_(x[i], _polynomial(g, cofactor, x)))
        products = [m for m in products if not m >> i & 1]
    return total


def _ternary(g: Graph, table: int, x: Words) -> Value:
    """Operand i gives bit i of the table's index. A constant one picks between two simpler tables."""
    for i, constant in enumerate(x):
        if not isinstance(constant, int) or not any(m >> i & 1 and m != 1 << i for m in _monomials(table)):
            continue
        clear, set_ = (sum((table >> (j & ~(1 << i) | b << i) & 1) << j for j in range(8)) for b in (0, 1))
        halves = (clear, ONES ^ constant), (set_, constant)
        return reduce(g.xor, (g.and_(_ternary(g, half, x), where) for half, where in halves))
    return _polynomial(g, _monomials(table), x)


def ternary(g: Graph, a: Words, b: Words, c: Words, table: int) -> Words:
    return [_ternary(g, table, list(x)) for x in zip(c, b, a, strict=True)]


# Moves across lanes, and shifts


def align(bits: int, g: Graph, x: Words, y: Words, imm: int) -> Words:
    count = 64 * len(x) // bits
    return join(g, split(g, y + x, bits)[imm % count :][:count], bits)


def shuffle_lanes(g: Graph, x: Words, y: Words, imm: int) -> Words:
    lanes = len(x) // 2
    picks = ((x if i < lanes // 2 else y, imm // lanes**i % lanes) for i in range(lanes))
    return [word for source, lane in picks for word in source[2 * lane : 2 * lane + 2]]


def insert_part(g: Graph, x: Words, y: Words, imm: int) -> Words:
    start = imm * len(y) % len(x)
    return x[:start] + y + x[start + len(y) :]


def extract_part(words: int, g: Graph, x: Words, imm: int) -> Words:
    return x[imm * words % len(x) :][:words]


def permute_two(bits: int, by_destination: bool, g: Graph, d: Words, x: Words, y: Words) -> Words:
    return permute(bits, g, d, x + y) if by_destination else permute(bits, g, x, d + y)


def truncate(bits: int, to: int, g: Graph, x: Words) -> Words:
    return join(g, split(g, x, bits), to)


def rotate(kind: str, bits: int, g: Graph, x: Words, count: Words | int) -> Words:
    def element(g: Graph, e: Value, n: Value) -> Value:
        return by_count(g, e, g.and_(n, bits - 1), lambda v, by: SHIFTS[kind](g, v, by, bits))

    counts = vector.broadcast(bits)(g, [count])[: len(x)] if isinstance(count, int) else count
    return each(bits, element)(g, x, counts)


def shift_double(left: bool, bits: int, g: Graph, x: Words, y: Words, imm: int) -> Words:
    by, fill = (imm % bits, imm % bits - bits) if left else (-(imm % bits), bits - imm % bits)
    return each(bits, lambda g, u, v: g.xor(g.shift(u, by), g.shift(v, fill)))(g, x, y)


# Comparisons, which give a mask


def compare(bits: int, is_signed: bool, g: Graph, x: Words, y: Words, imm: int) -> Words:
    """Bits 0 and 1 of the immediate pick =, <, ≤ or false, and bit 2 negates that."""

    def holds(u: Value, v: Value) -> Value:
        if imm & 3 in (0, 3):
            return 0 if imm & 3 else g.is_zero(g.xor(u, v))
        u, v = (u, v) if imm & 1 else (v, u)
        return g.xor(g.less_signed(u, v, bits) if is_signed else g.less(u, v), imm >> 1 & 1)

    return join(g, (g.xor(bit, imm >> 2 & 1) for bit in map(holds, split(g, x, bits), split(g, y, bits))), 1)


def test(bits: int, imm: int, g: Graph, x: Words, y: Words) -> Words:
    return compare(bits, False, g, list(map(g.and_, x, y)), ZEROS[: len(x)], imm)


def spread_mask(bits: int, g: Graph, k: Words) -> Words:
    return join(g, (g.spread(g.bit(k[0], i)) for i in range(512 // bits)), bits)


_INTO_MASK: dict[str, Meaning] = {
    f"vp{name.replace('_', w)}": meaning
    for w, bits in WIDTHS.items()
    for name, meaning in {
        "cmp_": partial(compare, bits, True),
        "cmpu_": partial(compare, bits, False),
        "cmpeq_": partial(compare, bits, True, imm=0),
        "cmpgt_": partial(compare, bits, True, imm=6),
        "testm_": partial(test, bits, 4),
        "testnm_": partial(test, bits, 0),
        "mov_2m": partial(vector.signs, bits),
    }.items()
}

# The mask registers


def _on_masks(bits: int, meaning: Callable[..., Value], cpu: Cpu, d: Operand, *sources: Operand) -> None:
    g = cpu.g
    x = (s & 0xFF if isinstance(s, int) else g.and_(cpu.words(s)[0], ones(bits)) for s in sources)
    cpu.put(d, [g.and_(meaning(g, *x), ones(bits))])


def _test_masks(bits: int, either: bool, cpu: Cpu, a: Vec, b: Vec) -> None:
    """kortest and ktest."""
    g = cpu.g
    x, y = (g.and_(cpu.words(k)[0], ones(bits)) for k in (a, b))
    z = g.or_(x, y) if either else g.and_(x, y)
    c = g.xor(z, ones(bits) if either else y)
    cpu.flags = Logic(1, 64).but(z=partial(g.is_zero, z), c=partial(g.is_zero, c))


def _unpack_masks(bits: int, g: Graph, x: Value, y: Value) -> Value:
    return join(g, [y, x], bits // 2)[0]


_MASK_LOGIC: dict[str, Callable[..., Value]] = {
    **BITWISE,
    "mov": lambda g, x: x,
    "not": lambda g, x: g.xor(x, ONES),
    "xnor": lambda g, x, y: g.xor(g.xor(x, y), ONES),
    "add": Graph.add,
    "shiftl": Graph.shift,
    "shiftr": lambda g, x, n: g.shift(x, -n),
}

# Masked forms


def _bits_of(cpu: Cpu, mask: Reg | Vec | None, count: int) -> Words:
    word = cpu.words(mask)[0] if mask else ONES
    return [cpu.g.bit(word, i) for i in range(count)]


def _merge(g: Graph, bits: int, selected: Words, new: Words, old: Words) -> Words:
    return join(g, map(g.select, selected, split(g, new, bits), split(g, old, bits)), bits)


def _masked(run: Run, name: str, mask: Vec, zeroing: bool, cpu: Cpu, d: Vec | Mem, *sources: Operand) -> None:
    """Only the selected elements change. `run` is `apply`, with a meaning."""
    assert isinstance(run, partial)
    (meaning, _, updating), g, bits = run.args, cpu.g, element_bits(name)
    selected, last = _bits_of(cpu, mask, d.bits // bits), sources[-2 if name.startswith("vptern") else -1]
    inputs = (d, *sources) if updating else sources
    known = all(isinstance(bit, int) for bit in selected)
    if isinstance(last, Mem) and not last.broadcast and known and _ELEMENTWISE.fullmatch(name):
        part = vector.load_some(cpu, last, bits, selected)
        result = meaning(g, *(part if s is last else vector.values(cpu, [s], d)[0] for s in inputs))
    else:
        result = meaning(g, *vector.values(cpu, inputs, d))
    if isinstance(d, Mem):
        vector.store_some(cpu, d, bits, selected, result)
    else:
        if narrowing := _NARROWING.fullmatch(name):  # the rest of the register is cleared
            assert isinstance(last, Vec)
            selected = selected[: last.bits // WIDTHS[narrowing[1]]]
        cpu.put(d, _merge(g, bits, selected, result, ZEROS if zeroing else cpu.words(d)))


def _into_mask(meaning: Meaning, mask: Vec | None, cpu: Cpu, d: Vec, *sources: Operand) -> None:
    (result,) = meaning(cpu.g, *vector.values(cpu, sources, sources[0]))
    cpu.put(d, [cpu.g.and_(result, cpu.words(mask)[0]) if mask else result])


def _blend(bits: int, mask: Vec | None, zeroing: bool, cpu: Cpu, d: Vec, *sources: Operand) -> None:
    x, y = vector.values(cpu, sources, d)
    assert isinstance(x, list)
    assert isinstance(y, list)
    cpu.put(d, _merge(cpu.g, bits, _bits_of(cpu, mask, d.bits // bits), y, ZEROS if zeroing else x))


def _pack(
    expand: bool, bits: int, mask: Vec | None, zeroing: bool, cpu: Cpu, d: Vec | Mem, s: Vec | Mem
) -> None:
    """vpexpand and vpcompress, between the selected elements and the first ones."""
    g, count = cpu.g, d.bits // bits
    chosen = positions(cpu.known(join(g, _bits_of(cpu, mask, count), 1)[0], "takes a mask that"))
    first: Words = [int(i < len(chosen)) for i in range(count)]
    x = split(g, vector.load_some(cpu, s, bits, first) if isinstance(s, Mem) else cpu.words(s), bits)
    result = split(g, ZEROS if zeroing or isinstance(d, Mem) else cpu.words(d), bits)
    for i, j in enumerate(chosen):
        result[j if expand else i] = x[i if expand else j]
    if isinstance(d, Mem):
        vector.store_some(cpu, d, bits, first, join(g, result, bits))
    else:
        cpu.put(d, join(g, result, bits))


SELECTING: dict[str, Run] = {
    **{f"v{'' if len(w) > 1 else 'p'}blendm{w}": partial(_blend, bits) for w, bits in ELEMENTS.items()},
    **{
        f"vp{name}{w}": partial(_pack, name == "expand", bits)
        for name in ("expand", "compress")
        for w, bits in WIDTHS.items()
    },
}
"""Their mask is an operand."""
_NARROWING = re.compile("vpmov([wdq])[bwd]")
_ELEMENTWISE = re.compile(r"vmov(dq[au]\d+|[au]p[sd])|vp(and|andn|or|xor|ternlog|add|sub)[bwdq]")
"""These are known not to touch the memory of an element that is masked off. Others are taken to."""


@cache
def element_bits(name: str) -> int:
    """What one bit of a mask governs."""
    if match := re.search(r"(\d+)x\d$|dq[au](\d+)$", name):
        return int(match[1] or match[2])
    if name.startswith("vpunpck"):
        return UNPACKS[name[len("vpunpckl") :]]
    odd = {"vpalignr": 8, "vmovddup": 64, "vmovsldup": 32, "vmovshdup": 32}
    odd |= {"vbroadcastss": 32, "vbroadcastsd": 64}
    return odd.get(name) or ELEMENTS.get(name[-2:]) or WIDTHS[name[-1]]


def with_mask(name: str, run: Run, mask: Reg | Vec | None, zeroing: bool) -> Run:
    """An instruction that writes a mask register, or is governed by one."""
    assert not isinstance(mask, Reg)
    if name in _INTO_MASK:
        return partial(_into_mask, _INTO_MASK[name], mask)
    if name in SELECTING:
        return partial(SELECTING[name], mask, zeroing)
    if mask is None:
        return run
    if not isinstance(run, partial) or run.func is not apply:
        raise Unsupported("is not modelled with a mask")
    return partial(_masked, run, name, mask, zeroing)


_PARTS = {"32x4": 2, "64x2": 2, "32x8": 4, "64x4": 4}
_UPDATING: dict[str, Meaning] = {
    **{f"vpternlog{w}": ternary for w in "dq"},
    **{f"vperm{t}2{w}": partial(permute_two, bits, t == "i") for t in "it" for w, bits in ELEMENTS.items()},
}
_REPLACING: dict[str, Meaning] = {
    **{f"vmovdq{form}": lambda g, x: x for form in ("a32", "a64", "u8", "u16", "u32", "u64")},
    **{f"vp{op}{w}": vector.bitwise(meaning) for op, meaning in BITWISE.items() for w in "dq"},
    **{f"valign{w}": partial(align, WIDTHS[w]) for w in "dq"},
    **{f"vshuf{t}{part}": shuffle_lanes for t in "if" for part in ("32x4", "64x2")},
    **{f"vinsert{t}{part}": insert_part for t in "if" for part in _PARTS},
    **{f"vextract{t}{part}": partial(extract_part, words) for t in "if" for part, words in _PARTS.items()},
    **{f"vbroadcast{t}{part}": lambda g, x: 4 * x for t in "if" for part in _PARTS},
    **{f"vbroadcast{t}32x2": vector.broadcast(64) for t in "if"},
    **{f"vperm{w}": partial(permute, WIDTHS[w]) for w in "bw"},
    **{f"vpmovm2{w}": partial(spread_mask, bits) for w, bits in WIDTHS.items()},
    **{
        f"vpmov{v}{w}": partial(truncate, a, b) for v, a in WIDTHS.items() for w, b in WIDTHS.items() if b < a
    },
    **{
        f"vp{kind}{v}{w}": partial(rotate, kind, WIDTHS[w])
        for kind in ("rol", "ror")
        for v in ("", "v")
        for w in "dq"
    },
    **{f"vpsh{side}d{w}": partial(shift_double, side == "l", WIDTHS[w]) for side in "lr" for w in "wdq"},
    "vpmullq": each(64, lambda g, x, y: g.mul(x, y)[0]),
}
TABLE: dict[str, Run] = {
    **SELECTING,
    **{name: partial(_into_mask, f, None) for name, f in _INTO_MASK.items() if name not in vector.TABLE},
    **{name: partial(apply, meaning, True, True) for name, meaning in _UPDATING.items()},
    **{name: partial(apply, meaning, True, False) for name, meaning in _REPLACING.items()},
    **{
        f"k{op}{w}": partial(_on_masks, bits, f)
        for op, f in _MASK_LOGIC.items()
        for w, bits in WIDTHS.items()
    },
    **{
        f"k{op}test{w}": partial(_test_masks, bits, op == "or")
        for op in ("", "or")
        for w, bits in WIDTHS.items()
    },
    **{
        f"kunpck{w}": partial(_on_masks, WIDTHS[w[1]], partial(_unpack_masks, WIDTHS[w[1]]))
        for w in ("bw", "wd", "dq")
    },
}
