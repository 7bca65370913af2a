"""The meaning of the integer and data-movement instructions of SSE to SSE4.2, AVX, AVX2 and (V)PCLMULQDQ.

A meaning maps the words of the sources, and any immediate, to the words of the result. `apply` runs it
in either encoding.
"""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any, TypeAlias

from taucheck.proofs.machine.flags import Logic
from taucheck.proofs.machine.lanes import SHIFTS, Words, by_count, join, split, window
from taucheck.proofs.machine.words import ONES, Graph, Value, may, ones
from taucheck.proofs.machine.x86.cpu import ZEROS, Cpu
from taucheck.proofs.machine.x86.operands import Mem, Operand, Vec

Meaning: TypeAlias = Callable[..., Words]
WIDTHS = {"b": 8, "w": 16, "d": 32, "q": 64}


def in_lanes(meaning: Meaning) -> Meaning:
    """The same on each 128-bit lane."""

    def lanes(g: Graph, *sources: Any) -> Words:
        return [
            word
            for i in range(0, len(sources[0]), 2)
            for word in meaning(g, *(s if isinstance(s, int) else s[i : i + 2] for s in sources))
        ]

    return lanes


def each(bits: int, meaning: Callable[..., Value]) -> Meaning:
    """The same on each element."""
    return lambda g, *sources: join(
        g,
        (meaning(g, *elements) for elements in zip(*(split(g, s, bits) for s in sources), strict=True)),
        bits,
    )


def _shift_element(kind: str, bits: int, g: Graph, x: Value, count: Value) -> Value:
    inside = by_count(g, x, g.and_(count, bits - 1), lambda v, n: SHIFTS[kind](g, v, n, bits))
    return g.select(g.less(count, bits), inside, g.shift_signed(x, bits, bits) if kind == "sar" else 0)


def shift(kind: str, bits: int, g: Graph, x: Words, count: Words | int) -> Words:
    n = count if isinstance(count, int) else count[0]
    return join(g, (_shift_element(kind, bits, g, e, n) for e in split(g, x, bits)), bits)


def clmul(g: Graph, x: Words, y: Words, imm: int) -> Words:
    return list(g.clmul(x[imm & 1], y[imm >> 4 & 1]))


def unpack(high: int, bits: int, g: Graph, x: Words, y: Words) -> Words:
    pairs = zip(split(g, [x[high]], bits), split(g, [y[high]], bits), strict=True)
    return join(g, (element for pair in pairs for element in pair), bits)


def pack(bits: int, to_signed: bool, g: Graph, x: Words, y: Words) -> Words:
    """Narrow signed elements to half their width, with saturation."""
    half = bits // 2
    top, bottom = (ones(half - 1), ones(bits) ^ ones(half - 1)) if to_signed else (ones(half), 0)

    def narrow(e: Value) -> Value:
        if may(e) <= top:
            return e
        return g.select(g.less_signed(top, e, bits), top, g.select(g.less_signed(e, bottom, bits), bottom, e))

    return join(g, map(narrow, split(g, x + y, bits)), half)


def _four(elements: Words, imm: int) -> Words:
    return [elements[imm >> 2 * i & 3] for i in range(4)]


def shuffle_dwords(g: Graph, x: Words, y: Words, imm: int) -> Words:
    return join(g, _four(split(g, x, 32), imm)[:2] + _four(split(g, y, 32), imm)[2:], 32)


def shuffle_words(high: int, g: Graph, x: Words, imm: int) -> Words:
    return [join(g, _four(split(g, [w], 16), imm), 16)[0] if i == high else w for i, w in enumerate(x)]


def shuffle_qwords(g: Graph, x: Words, y: Words, imm: int) -> Words:
    return [(y if i & 1 else x)[(i & ~1) + (imm >> i & 1)] for i in range(len(x))]


def shuffle_bytes(g: Graph, table: Words, indices: Words) -> Words:
    entries = split(g, table, 8)
    return join(g, (g.select(g.bit(i, 7), 0, g.lookup(entries, i)) for i in split(g, indices, 8)), 8)


def permute(bits: int, g: Graph, indices: Words, table: Words) -> Words:
    entries = split(g, table, bits)
    return join(g, (g.lookup(entries, i) for i in split(g, indices, bits)), bits)


def permute_qwords(g: Graph, x: Words, y: Words | int) -> Words:
    if isinstance(y, int):
        return [word for i in range(0, len(x), 4) for word in _four(x[i : i + 4], y)]
    return permute(64, g, x, y)


def permute_within_lanes(bits: int, g: Graph, x: Words, control: Words | int) -> Words:
    """vpermilps and vpermilpd."""
    if isinstance(control, int):
        return shuffle_qwords(g, x, x, control) if bits == 64 else in_lanes(shuffle_dwords)(g, x, x, control)
    elements, count = split(g, x, bits), 128 // bits
    indices = (g.shift(i, -1) if bits == 64 else i for i in split(g, control, bits))
    return join(g, (g.lookup(elements[n - n % count :][:count], i) for n, i in enumerate(indices)), bits)


def permute_lanes(g: Graph, x: Words, y: Words, imm: int) -> Words:
    return [0 if c & 8 else (x + y)[2 * (c & 3) + i] for c in (imm, imm >> 4) for i in (0, 1)]


def blend(bits: int, g: Graph, x: Words, y: Words, imm: int) -> Words:
    masks = join(g, (ONES * (imm >> i % 8 & 1) for i in range(64 * len(x) // bits)), bits)
    return [g.xor(g.and_(u, g.xor(m, ONES)), g.and_(v, m)) for u, v, m in zip(x, y, masks, strict=True)]


def insert(bits: int, g: Graph, x: Words, y: Words, imm: int) -> Words:
    index, low = divmod(imm * bits % 128, 64)
    return [g.insert(w, low, bits, g.and_(y[0], ones(bits))) if i == index else w for i, w in enumerate(x)]


def extract(bits: int, g: Graph, x: Words, imm: int) -> Words:
    index, low = divmod(imm * bits % 128, 64)
    return [g.field(x[index], low, bits)]


def insertps(g: Graph, x: Words, y: Words, imm: int) -> Words:
    elements = split(g, x, 32)
    elements[imm >> 4 & 3] = split(g, y, 32)[imm >> 6 if len(y) > 1 else 0]
    return join(g, (0 if imm >> i & 1 else e for i, e in enumerate(elements)), 32)


def extend(is_signed: bool, bits: int, to: int, g: Graph, x: Words) -> Words:
    elements = split(g, x, bits)[: 512 // to]
    return join(g, (g.sign_extend(e, bits) if is_signed else e for e in elements), to)


def signs(bits: int, g: Graph, x: Words) -> Words:
    return join(g, (g.bit(e, bits - 1) for e in split(g, x, bits)), 1)


def duplicate(bits: int, odd: int, g: Graph, x: Words) -> Words:
    return join(g, (e for e in split(g, x, bits)[odd::2] for _ in range(2)), bits)


def _of_width(bits: int) -> dict[str, Meaning]:
    return {
        "padd": each(bits, Graph.add),
        "psub": each(bits, Graph.sub),
        "pcmpeq": each(bits, lambda g, x, y: g.spread(g.is_zero(g.xor(x, y)))),
        "pcmpgt": each(bits, lambda g, x, y: g.spread(g.less_signed(y, x, bits))),
        "pinsr": partial(insert, bits),
    }


def _blend_by_sign(bits: int) -> Meaning:
    return each(bits, lambda g, x, y, m: g.select(g.bit(m, bits - 1), y, x))


def broadcast(bits: int) -> Meaning:
    return lambda g, x: 8 * join(g, [x[0]] * (64 // bits), bits)


def bitwise(meaning: Callable[[Graph, Value, Value], Value]) -> Meaning:
    return lambda g, x, y: [meaning(g, u, v) for u, v in zip(x, y, strict=True)]


BITWISE: dict[str, Callable[[Graph, Value, Value], Value]] = {
    "xor": Graph.xor,
    "and": Graph.and_,
    "or": Graph.or_,
    "andn": lambda g, x, y: 0 if x is y else g.and_(g.xor(x, ONES), y),
}
_SHIFTS = [(name, kind, w) for name, kind in (("sll", "shl"), ("srl", "shr"), ("sra", "sar")) for w in "wdq"]
UNPACKS = {"bw": 8, "wd": 16, "dq": 32, "qdq": 64}

UPDATING: dict[str, Meaning] = {
    **{n: bitwise(f) for op, f in BITWISE.items() for n in (f"p{op}", f"{op}ps", f"{op}pd")},
    **{name + w: meaning for w, bits in WIDTHS.items() for name, meaning in _of_width(bits).items()},
    **{f"p{name}{w}": partial(shift, kind, WIDTHS[w]) for name, kind, w in _SHIFTS if name + w != "sraq"},
    "pslldq": in_lanes(lambda g, x, n: window(g, x, -n)),
    "psrldq": in_lanes(window),
    "palignr": in_lanes(lambda g, x, y, n: window(g, y + x, n)),
    "pclmulqdq": in_lanes(clmul),
    "pmuludq": each(64, lambda g, x, y: g.mul(g.and_(x, ones(32)), g.and_(y, ones(32)))[0]),
    "pmulld": each(32, lambda g, x, y: g.mul(x, y)[0]),
    "pmullw": each(16, lambda g, x, y: g.mul(x, y)[0]),
    **{
        name: in_lanes(partial(unpack, high, bits))
        for high, side in enumerate("lh")
        for name, bits in (
            *((f"punpck{side}{w}", bits) for w, bits in UNPACKS.items()),
            (f"unpck{side}ps", 32),
            (f"unpck{side}pd", 64),
        )
    },
    **{
        f"pack{s}s{w}": in_lanes(partial(pack, bits, s == "s"))
        for s in "su"
        for w, bits in (("wb", 16), ("dw", 32))
    },
    "pshufb": in_lanes(shuffle_bytes),
    "shufps": in_lanes(shuffle_dwords),
    "shufpd": shuffle_qwords,
    "pblendw": partial(blend, 16),
    "blendps": partial(blend, 32),
    "blendpd": partial(blend, 64),
    "pblendvb": _blend_by_sign(8),
    "blendvps": _blend_by_sign(32),
    "blendvpd": _blend_by_sign(64),
    "insertps": insertps,
    "movlhps": lambda g, x, y: [x[0], y[0]],
    "movhlps": lambda g, x, y: [y[1], x[1]],
}
"""Without VEX, the destination is also the first source."""

ALIGNED_MOVES = ("movdqa", "movaps", "movapd")
UNALIGNED_MOVES = ("movdqu", "movups", "movupd", "lddqu")
REPLACING: dict[str, Meaning] = {
    **dict.fromkeys(ALIGNED_MOVES + UNALIGNED_MOVES, lambda g, x: x),
    "movq": lambda g, x: x[:1],
    "movd": lambda g, x: [g.and_(x[0], ones(32))],
    "movddup": partial(duplicate, 64, 0),
    "movsldup": partial(duplicate, 32, 0),
    "movshdup": partial(duplicate, 32, 1),
    "pshufd": in_lanes(lambda g, x, imm: shuffle_dwords(g, x, x, imm)),
    "pshuflw": in_lanes(partial(shuffle_words, 0)),
    "pshufhw": in_lanes(partial(shuffle_words, 1)),
    **{f"pextr{w}": partial(extract, bits) for w, bits in WIDTHS.items()},
    "extractps": partial(extract, 32),
    "pmovmskb": partial(signs, 8),
    "movmskps": partial(signs, 32),
    "movmskpd": partial(signs, 64),
    **{
        f"pmov{s}x{v}{w}": partial(extend, s == "s", WIDTHS[v], WIDTHS[w])
        for s in "sz"
        for v in WIDTHS
        for w in WIDTHS
        if WIDTHS[v] < WIDTHS[w]
    },
}

VEX_ONLY: dict[str, Meaning] = {
    **{f"pbroadcast{w}": broadcast(bits) for w, bits in WIDTHS.items()},
    "broadcastss": broadcast(32),
    "broadcastsd": broadcast(64),
    **{f"broadcast{t}128": lambda g, x: x + x for t in "if"},
    **{f"insert{t}128": lambda g, x, y, imm: x[:2] + y if imm & 1 else y + x[2:] for t in "if"},
    **{f"extract{t}128": lambda g, x, imm: x[2:] if imm & 1 else x[:2] for t in "if"},
    **{f"perm2{t}128": permute_lanes for t in "if"},
    **dict.fromkeys(("permq", "permpd"), permute_qwords),
    **dict.fromkeys(("permd", "permps"), partial(permute, 32)),
    "permilps": partial(permute_within_lanes, 32),
    "permilpd": partial(permute_within_lanes, 64),
    "pblendd": partial(blend, 32),
    **{
        f"p{name}v{w}": each(WIDTHS[w], partial(_shift_element, kind, WIDTHS[w])) for name, kind, w in _SHIFTS
    },
    "psraq": partial(shift, "sar", 64),
}


def values(cpu: Cpu, sources: Iterable[Operand], like: Operand) -> list[Words | int]:
    """The sources as a meaning takes them. An element that is broadcast fills a vector as long as `like`."""
    found: list[Words | int] = []
    for source in sources:
        if isinstance(source, int):
            found.append(source & 0xFF)
        elif isinstance(source, Mem) and source.broadcast:
            assert isinstance(like, Vec)
            found.append(broadcast(source.bits)(cpu.g, cpu.words(source))[: like.bits // 64])
        else:
            found.append(cpu.words(source))
    return found


def apply(meaning: Meaning, vex: bool, updating: bool, cpu: Cpu, d: Operand, *sources: Operand) -> None:
    cpu.put(d, meaning(cpu.g, *values(cpu, (d, *sources) if updating else sources, d)), vex)


def move_part(low: int, bits: int, vex: bool, cpu: Cpu, d: Vec | Mem, *sources: Vec | Mem) -> None:
    """movlps, movhps and their like, which merge a part of a register or store it."""
    y = cpu.words(sources[-1])
    if isinstance(d, Mem):
        cpu.put(d, [y[low // 64]])
    else:
        cpu.put(d, insert(bits, cpu.g, cpu.words(sources[0] if vex else d), y, low // bits), vex)


def move_scalar(bits: int, vex: bool, cpu: Cpu, d: Vec | Mem, *sources: Vec | Mem) -> None:
    """movss and movsd, which clear the rest of the register when they load."""
    if isinstance(sources[0], Mem):
        cpu.put(d, cpu.words(sources[0]), vex)
    else:
        move_part(0, bits, vex, cpu, d, *sources)


def load_some(cpu: Cpu, source: Mem, bits: int, selected: Words) -> Words:
    """Only the selected elements are touched. The others are 0."""
    places = _places(cpu, source, bits, selected)
    return join(cpu.g, (0 if p is None else cpu.memory.load(p, bits // 8)[0] for p in places), bits)


def store_some(cpu: Cpu, target: Mem, bits: int, selected: Words, words: Words) -> None:
    for place, element in zip(_places(cpu, target, bits, selected), split(cpu.g, words, bits), strict=False):
        if place is not None:
            cpu.memory.store(place, bits // 8, [element])


def _places(cpu: Cpu, memory: Mem, bits: int, selected: Words) -> list[Value | None]:
    start, chosen = cpu.address(memory), [cpu.known(bit, "takes a mask that") for bit in selected]
    if any(chosen):
        cpu.memory.check_alignment(start, memory.alignment)
    return [cpu.g.add(start, bits // 8 * i) if on else None for i, on in enumerate(chosen)]


def masked_move(bits: int, cpu: Cpu, d: Vec | Mem, mask: Vec, s: Vec | Mem) -> None:
    """vpmaskmov."""
    selected = [cpu.g.bit(e, bits - 1) for e in split(cpu.g, cpu.words(mask), bits)]
    if isinstance(d, Mem):
        store_some(cpu, d, bits, selected, cpu.words(s))
    elif isinstance(s, Mem):
        cpu.put(d, load_some(cpu, s, bits, selected))


def ptest(cpu: Cpu, d: Vec, s: Vec | Mem) -> None:
    g, x, y = cpu.g, cpu.words(d), cpu.words(s)

    def none(name: str) -> Value:
        return g.is_zero(reduce(g.or_, bitwise(BITWISE[name])(g, x, y)))

    cpu.flags = Logic(1, 64).but(z=partial(none, "and"), c=partial(none, "andn"))


def vzeroupper(cpu: Cpu) -> None:
    cpu.vectors[:16] = [cpu.vector(n)[:2] + ZEROS[2:] for n in range(16)]


def vzeroall(cpu: Cpu) -> None:
    cpu.vectors[:16] = [list(ZEROS) for _ in range(16)]


def _both(vex: bool) -> dict[str, Callable[..., None]]:
    table: dict[str, Callable[..., None]] = {
        **{name: partial(apply, meaning, vex, not vex) for name, meaning in UPDATING.items()},
        **{name: partial(apply, meaning, vex, False) for name, meaning in REPLACING.items()},
        **{f"mov{s}p{t}": partial(move_part, low, 64, vex) for s, low in (("l", 0), ("h", 64)) for t in "sd"},
        "movss": partial(move_scalar, 32, vex),
        "movsd": partial(move_scalar, 64, vex),
        "ptest": ptest,
    }
    return {f"v{name}" if vex else name: meaning for name, meaning in table.items()}


TABLE: dict[str, Callable[..., None]] = {
    **_both(vex=False),
    **_both(vex=True),
    **{f"v{name}": partial(apply, meaning, True, False) for name, meaning in VEX_ONLY.items()},
    "vpmaskmovd": partial(masked_move, 32),
    "vpmaskmovq": partial(masked_move, 64),
    "vzeroupper": vzeroupper,
    "vzeroall": vzeroall,
}


def alignment(mnemonic: str, operand: Mem) -> int:
    """What a vector instruction demands of its memory operand's address."""
    if mnemonic.removeprefix("v").startswith(ALIGNED_MOVES):
        return operand.bits // 8
    return 16 if operand.bits == 128 and mnemonic[0] != "v" and mnemonic not in UNALIGNED_MOVES else 1
