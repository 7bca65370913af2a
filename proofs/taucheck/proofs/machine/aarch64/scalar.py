"""The meaning of the instructions on general-purpose registers, under the aliases that Capstone prints."""

from collections.abc import Callable
from functools import partial

from taucheck.proofs.machine.aarch64.cpu import EXTENDED, SHIFT_KINDS, Cpu
from taucheck.proofs.machine.aarch64.operands import CONDITIONS, LINK, SP, ZERO, Reg, Scalar, Shifted
from taucheck.proofs.machine.flags import UNDEFINED, Logic, Sum
from taucheck.proofs.machine.lanes import SHIFTS, by_count, join, reverse, split
from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.words import LAYOUT, ONES, Graph, Op, Value, Word, ones, signed

Entry = Callable[..., None]


def _without_result(entry: Entry) -> Entry:
    return lambda cpu, x, *rest: entry(cpu, Reg(ZERO, x.bits), x, *rest)


def _from_zero(entry: Entry) -> Entry:
    return lambda cpu, d, *rest: entry(cpu, d, Reg(ZERO, d.bits), *rest)


# Moves


def nothing(cpu: Cpu) -> None:
    pass


def mov(cpu: Cpu, d: Reg, s: Scalar) -> None:
    cpu.write(d, cpu.read(s, d.bits))


def mvn(cpu: Cpu, d: Reg, s: Scalar) -> None:
    cpu.write(d, cpu.g.xor(cpu.read(s, d.bits), ONES))


def movk(cpu: Cpu, d: Reg, s: Shifted | int) -> None:
    kept = cpu.g.and_(cpu.read(d), ONES ^ 0xFFFF << (s.by if isinstance(s, Shifted) else 0))
    cpu.write(d, cpu.g.xor(kept, cpu.read(s)))


CHANGES: dict[str, Callable[[Graph, Value], Value]] = {
    "el": lambda g, x: x,
    "inc": lambda g, x: g.add(x, 1),
    "inv": lambda g, x: g.xor(x, ONES),
    "neg": lambda g, x: g.sub(0, x),
}


def select(change: str, cpu: Cpu, d: Reg, x: Reg, y: Reg, code: str) -> None:
    """x if the condition holds, and else y changed."""
    cpu.write(d, cpu.g.select(cpu.settle(cpu.holds(code)), cpu.read(x), CHANGES[change](cpu.g, cpu.read(y))))


def change_if(change: str, cpu: Cpu, d: Reg, x: Reg, code: str) -> None:
    g, bit, value = cpu.g, cpu.settle(cpu.holds(code)), cpu.read(x)
    cpu.write(d, g.add(value, bit) if change == "inc" else g.select(bit, CHANGES[change](g, value), value))


# Control


def jump(cpu: Cpu, target: Reg | int = Reg(LINK)) -> None:  # noqa: B008  It is immutable.
    cpu.next = cpu.read(target)


def call(cpu: Cpu, target: Reg | int) -> None:
    cpu.next, cpu.registers[LINK] = cpu.read(target), cpu.next


def jump_if(code: str, cpu: Cpu, target: int) -> None:
    if cpu.branch(cpu.holds(code)):
        cpu.next = target


def jump_if_zero(wanted: int, cpu: Cpu, s: Reg, target: int) -> None:
    if cpu.branch(cpu.g.is_zero(cpu.read(s))) == wanted:
        cpu.next = target


def jump_if_bit(wanted: int, cpu: Cpu, s: Reg, bit: int, target: int) -> None:
    if cpu.branch(cpu.g.bit(cpu.mask(cpu.registers[s.number], 1 << bit), bit)) == wanted:
        cpu.next = target


def sign_return(key: str, cpu: Cpu) -> None:
    """The signed address is opaque, which also covers the processors on which this does nothing."""
    opaque = cpu.junk(f"the signed return address {len(cpu.signed)}")
    cpu.signed[opaque] = key, cpu.registers[SP], cpu.registers[LINK]
    cpu.registers[LINK] = opaque


def authenticate_return(key: str, cpu: Cpu) -> None:
    signature = cpu.signed.get(cpu.registers[LINK])
    if signature is None or signature[:2] != (key, cpu.registers[SP]):
        raise Unsupported("authenticates a return address that was not signed with that key and stack")
    cpu.registers[LINK] = signature[2]


def authenticated_return(key: str, cpu: Cpu) -> None:
    before = cpu.registers[LINK]
    authenticate_return(key, cpu)
    cpu.next, cpu.registers[LINK] = cpu.registers[LINK], before


# Logic and bit fields


def logic(combine: Callable[[Cpu, Value, Value], Value], invert: bool, flags: bool) -> Entry:
    def entry(cpu: Cpu, d: Reg, x: Reg, y: Scalar) -> None:
        result = combine(cpu, cpu.read(x), cpu.g.xor(cpu.read(y, d.bits), ones(d.bits) * invert))
        if flags:
            cpu.flags = Logic(result, d.bits).but(c=lambda: 1)
        cpu.write(d, result)

    return entry


def _xor(cpu: Cpu, x: Value, y: Value) -> Value:
    return cpu.g.xor(x, y)


def shift(kind: str, cpu: Cpu, d: Reg, s: Reg, n: Reg | int) -> None:
    g, x, count = cpu.g, cpu.read(s), cpu.g.and_(cpu.read(n), d.bits - 1)
    if (
        kind == "shl"
        and isinstance(x, Word)
        and x.op is Op.SHIFT
        and -x.y == count
        and cpu.memory.locate(x.x)
    ):
        cpu.write(d, cpu.mask(x.x, ONES ^ ones(-x.y)))  # gcc rounds a pointer down by two shifts
    else:
        cpu.write(d, by_count(g, x, count, lambda v, by: SHIFTS[kind](g, v, by, d.bits)))


def extr(cpu: Cpu, d: Reg, high: Reg, low: Reg, by: int) -> None:
    g = cpu.g
    cpu.write(d, g.xor(g.shift(cpu.read(low), -by), g.shift(cpu.read(high), d.bits - by)))


def move_field(fill: str, up: bool, cpu: Cpu, d: Reg, s: Reg, low: int, bits: int) -> None:
    """Move a field up from bit 0, or down to it. Around it stand zeros (u), its sign (s), or what d held."""
    g, to = cpu.g, low if up else 0
    part = g.field(cpu.read(s), low - to, bits)
    if fill == "keep":
        cpu.write(d, g.insert(cpu.read(d), to, bits, part))
    else:
        cpu.write(d, g.shift(g.sign_extend(part, bits) if fill == "s" else part, to))


def extend(fill: str, bits: int, cpu: Cpu, d: Reg, s: Reg) -> None:
    move_field(fill, False, cpu, d, s, 0, bits)


def reverse_within(unit: int, group: int, cpu: Cpu, d: Reg, s: Reg) -> None:
    g, group = cpu.g, min(group, d.bits)
    cpu.write(d, join(g, (reverse(g, e, unit, group) for e in split(g, [cpu.read(s)], group)), group)[0])


def clz(cpu: Cpu, d: Reg, s: Reg) -> None:
    cpu.write(d, d.bits - cpu.known(cpu.read(s), "counts the zeros of a word that").bit_length())


# Arithmetic


def add(subtract: bool, carry: bool, flags: bool) -> Entry:
    def entry(cpu: Cpu, d: Reg, s: Reg, t: Scalar) -> None:
        g, x, y = cpu.g, cpu.read(s), cpu.read(t, d.bits)
        combine = g.sub if subtract else g.add
        carried = g.xor(cpu.flags.get(g, "c"), int(not subtract)) if carry else 0
        result = combine(combine(x, y), carried) if carry else combine(x, y)
        if flags:
            total = Sum(g.and_(result, ones(d.bits)), d.bits, x, y, carried, subtract)
            cpu.flags = total if subtract else total.but(c=lambda: g.xor(total.get(g, "c"), 1))
        cpu.write(d, result)

    return entry


def compare_if(subtract: bool, cpu: Cpu, x: Reg, y: Reg | int, nzcv: int, code: str) -> None:
    g, chosen = cpu.g, cpu.settle(cpu.holds(code))
    add(subtract, False, True)(cpu, Reg(ZERO, x.bits), x, y)
    compared, otherwise = cpu.flags, nzcv ^ 0b0010

    def flag(name: str, bit: int) -> Value:
        return g.select(chosen, compared.get(g, name), otherwise >> bit & 1)

    if chosen != 1:
        cpu.flags = UNDEFINED.but(**{name: partial(flag, name, bit) for bit, name in enumerate("oczs")})


def multiply(is_signed: bool, subtract: bool, cpu: Cpu, d: Reg, x: Reg, y: Reg, to: Reg | int = 0) -> None:
    """The low half of the product, added to `to` or taken from it. The operands may be narrower than d."""
    g = cpu.g
    u, v = (g.sign_extend(cpu.read(s), s.bits) if is_signed else cpu.read(s) for s in (x, y))
    cpu.write(d, (g.sub if subtract else g.add)(cpu.read(to), g.mul(u, v)[0]))


def multiply_high(is_signed: bool, cpu: Cpu, d: Reg, s: Reg, t: Reg) -> None:
    g, x, y = cpu.g, cpu.read(s), cpu.read(t)
    high = g.mul(x, y)[1]
    if is_signed:
        high = g.sub(g.sub(high, g.select(g.bit(x, 63), y, 0)), g.select(g.bit(y, 63), x, 0))
    cpu.write(d, high)


def divide(is_signed: bool, cpu: Cpu, d: Reg, s: Reg, t: Reg) -> None:
    """Not of data, since its time depends on its operands. Unoptimised code divides to test an alignment."""
    u, v = cpu.read(s), cpu.read(t)
    if (
        not is_signed
        and isinstance(u, Word)
        and u.taint == LAYOUT
        and isinstance(v, int)
        and v.bit_count() == 1
    ):
        cpu.write(d, cpu.g.shift(u, 1 - v.bit_length()))
        return
    x, y = (cpu.known(value, "is a division that") for value in (u, v))
    if is_signed:
        x, y = signed(x, d.bits), signed(y, d.bits)
    cpu.write(d, abs(x) // abs(y) * (-1 if x * y < 0 else 1) & ONES if y else 0)


_SUMS = {"add": (False, False), "adc": (False, True), "sub": (True, False), "sbc": (True, True)}
_FLAGS = (("", False), ("s", True))

TABLE: dict[str, Entry] = {
    **dict.fromkeys(("nop", "bti"), nothing),
    **dict.fromkeys(("mov", "movz", "adr", "adrp"), mov),
    **dict.fromkeys(("mvn", "movn"), mvn),
    "movk": movk,
    **{f"cs{change}": partial(select, change) for change in CHANGES},
    **{f"c{change}": partial(change_if, change) for change in ("inc", "inv", "neg")},
    "cset": _from_zero(partial(change_if, "inc")),
    "csetm": _from_zero(partial(change_if, "inv")),
    **dict.fromkeys(("b", "br", "ret"), jump),
    **dict.fromkeys(("bl", "blr"), call),
    **{f"b.{code}": partial(jump_if, code) for code in CONDITIONS},
    "cbz": partial(jump_if_zero, 1),
    "cbnz": partial(jump_if_zero, 0),
    "tbz": partial(jump_if_bit, 0),
    "tbnz": partial(jump_if_bit, 1),
    **{f"paci{key}sp": partial(sign_return, key) for key in "ab"},
    **{f"auti{key}sp": partial(authenticate_return, key) for key in "ab"},
    **{f"reta{key}": partial(authenticated_return, key) for key in "ab"},
    **{f"and{s}": logic(Cpu.mask, False, flags) for s, flags in _FLAGS},
    **{f"bic{s}": logic(Cpu.mask, True, flags) for s, flags in _FLAGS},
    "tst": _without_result(logic(Cpu.mask, False, True)),
    "orr": logic(Cpu.set_bits, False, False),
    "orn": logic(Cpu.set_bits, True, False),
    "eor": logic(_xor, False, False),
    "eon": logic(_xor, True, False),
    **{name: partial(shift, kind) for name, kind in SHIFT_KINDS.items()},
    "extr": extr,
    **{f"{fill}bfx": partial(move_field, fill, False) for fill in "us"},
    **{f"{fill}bfiz": partial(move_field, fill, True) for fill in "us"},
    "bfxil": partial(move_field, "keep", False),
    "bfi": partial(move_field, "keep", True),
    "bfc": _from_zero(partial(move_field, "keep", True)),
    **{f"{f}xt{w}": partial(extend, f, EXTENDED[w]) for f, w in ("ub", "uh", "sb", "sh", "sw")},
    **{f"rev{name}": partial(reverse_within, 8, int(name or 64)) for name in ("", "16", "32")},
    "rbit": partial(reverse_within, 1, 64),
    "clz": clz,
    **{name + s: add(*kind, flags) for name, kind in _SUMS.items() for s, flags in _FLAGS},
    **{f"neg{s}": _from_zero(add(True, False, flags)) for s, flags in _FLAGS},
    **{f"ngc{s}": _from_zero(add(True, True, flags)) for s, flags in _FLAGS},
    "cmp": _without_result(add(True, False, True)),
    "cmn": _without_result(add(False, False, True)),
    "ccmp": partial(compare_if, True),
    "ccmn": partial(compare_if, False),
    **{
        name: partial(multiply, name[0] == "s", subtract)
        for stem, subtract in (("mul", False), ("madd", False), ("mneg", True), ("msub", True))
        for name in (stem, f"u{stem}l", f"s{stem}l")
    },
    **{f"{s}mulh": partial(multiply_high, s == "s") for s in "us"},
    **{f"{s}div": partial(divide, s == "s") for s in "us"},
}
