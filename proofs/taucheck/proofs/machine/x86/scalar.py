"""The meaning of the general-purpose instructions, with BMI and ADX."""

from collections.abc import Callable
from functools import partial, reduce
from typing import TypeAlias

from taucheck.proofs.machine.executor import STACK_BYTES
from taucheck.proofs.machine.flags import CONDITIONS, UNDEFINED, Logic, Sum, condition
from taucheck.proofs.machine.lanes import SHIFTS, by_count, reverse
from taucheck.proofs.machine.memory import Unsupported, Violation
from taucheck.proofs.machine.words import ONES, Graph, Value, Word, ones, positions, signed
from taucheck.proofs.machine.x86.cpu import Cpu
from taucheck.proofs.machine.x86.operands import RAX, RBP, RCX, RDI, RDX, RSI, RSP, Mem, Operand, Reg

Place: TypeAlias = Reg | Mem

# Moves


def nothing(cpu: Cpu, *operands: Operand) -> None:
    pass


def mov(cpu: Cpu, d: Place, s: Operand) -> None:
    cpu.write(d, cpu.read(s))


def movsx(cpu: Cpu, d: Place, s: Place) -> None:
    cpu.write(d, cpu.g.sign_extend(cpu.read(s), s.bits))


def sign_to_rdx(bits: int, cpu: Cpu) -> None:
    cpu.write(Reg(RDX, bits), cpu.g.spread(cpu.g.bit(cpu.registers[RAX], bits - 1)))


def xchg(cpu: Cpu, d: Place, s: Reg) -> None:
    x, y = cpu.read(d), cpu.read(s)
    cpu.write(d, y)
    cpu.write(s, x)


def bswap(cpu: Cpu, d: Place, s: Place | None = None) -> None:
    cpu.write(d, reverse(cpu.g, cpu.read(s or d), 8, d.bits))


def cmov(code: str, cpu: Cpu, d: Reg, s: Place) -> None:
    cpu.write(d, cpu.g.select(cpu.settle(condition(cpu.g, cpu.flags, code)), cpu.read(s), cpu.read(d)))


def string(size: int, repeat: bool, cpu: Cpu, d: Mem, s: Place) -> None:
    """movs and stos. The calling convention keeps the direction flag clear."""
    g, r = cpu.g, cpu.registers

    def advance(by: Value) -> None:
        for pointer in (RDI, RSI) if isinstance(s, Mem) else (RDI,):
            r[pointer] = g.add(r[pointer], by)

    if repeat and size == 1 and isinstance(s, Reg) and cpu.memory.cleared(r[RDI], cpu.read(s), r[RCX]):
        advance(r[RCX])
    elif (count := cpu.known(r[RCX], "repeats a number of times that") if repeat else 1) > STACK_BYTES:
        raise Violation(f"repeats {count} times")
    elif isinstance(s, Mem) and cpu.memory.is_apart(
        *(ends := (cpu.address(d), cpu.address(s))), count * size
    ):
        cpu.copy(*ends, count * size)  # which leaves words whole
        advance(count * size)
    else:
        for _ in range(count):
            cpu.write(d, cpu.read(s))
            advance(size)
    if repeat:
        r[RCX] = 0


# Control


def leave(cpu: Cpu) -> None:
    cpu.registers[RSP] = cpu.registers[RBP]
    cpu.registers[RBP] = cpu.pop()


def jmp(cpu: Cpu, target: Operand) -> None:
    cpu.next = cpu.read(target)


def jump_if(code: str, cpu: Cpu, target: int) -> None:
    if cpu.branch(condition(cpu.g, cpu.flags, code)):
        cpu.next = target


def call(cpu: Cpu, target: Operand) -> None:
    address = cpu.read(target)
    cpu.push(cpu.next)
    cpu.next = address


def ret(cpu: Cpu) -> None:
    cpu.next = cpu.pop()


# Logic


def logic(combine: Callable[[Cpu, Value, Value], Value], keep: bool, cpu: Cpu, d: Place, s: Operand) -> None:
    result = combine(cpu, cpu.read(d), cpu.read(s, d.bits))
    cpu.flags = Logic(result, d.bits)
    if keep:
        cpu.write(d, result)


def andn(cpu: Cpu, d: Reg, x: Reg, y: Place) -> None:
    result = cpu.g.and_(cpu.g.xor(cpu.read(x), ONES), cpu.read(y))
    cpu.flags = Logic(result, d.bits).but(p=None)
    cpu.write(d, result)


def bit_test(change: Callable[[Graph, Value], Value] | None, cpu: Cpu, d: Place, s: Operand) -> None:
    if isinstance(d, Mem) and not isinstance(s, int):
        raise Unsupported("indexes memory by bits")
    g, x = cpu.g, cpu.read(d)
    i = g.and_(cpu.read(s), d.bits - 1)
    bit = g.bit(by_count(g, x, i, lambda v, n: g.shift(v, -n)), 0)
    cpu.flags = cpu.flags.but(c=lambda: bit, o=None, s=None, p=None, z=None)  # AMD does not keep ZF
    if change:
        cpu.write(d, g.xor(x, by_count(g, g.xor(bit, change(g, bit)), i, g.shift)))


def bzhi(cpu: Cpu, d: Reg, s: Place, n: Reg) -> None:
    count = cpu.known(cpu.g.and_(cpu.read(n), 0xFF), "takes a length that")
    result = cpu.g.and_(cpu.read(s), ones(min(count, d.bits)))
    cpu.flags = Logic(result, d.bits).but(c=lambda: int(count >= d.bits), p=None)
    cpu.write(d, result)


def bextr(cpu: Cpu, d: Reg, s: Place, n: Reg) -> None:
    length, start = divmod(cpu.known(cpu.g.and_(cpu.read(n), 0xFFFF), "takes a field that"), 256)
    result = cpu.g.field(cpu.read(s), start, min(length, 64))
    cpu.flags = Logic(result, d.bits).but(s=None, p=None)
    cpu.write(d, result)


def move_bits(deposit: bool, cpu: Cpu, d: Reg, s: Reg, mask: Place) -> None:
    """pdep and pext."""
    g, x = cpu.g, cpu.read(s)
    pairs = enumerate(positions(cpu.known(cpu.read(mask), "takes a mask that")))
    moved = (g.shift(g.bit(x, i), j) if deposit else g.shift(g.bit(x, j), i) for i, j in pairs)
    cpu.write(d, reduce(g.xor, [0, *moved]))


def lowest_bit(kind: str, cpu: Cpu, d: Reg, s: Place) -> None:
    """blsr, blsi and blsmsk."""
    g, x = cpu.g, cpu.read(s)
    before = g.and_(g.sub(x, 1), ones(d.bits))
    result = {"r": g.and_(x, before), "i": g.and_(x, g.xor(before, ONES)), "msk": g.xor(x, before)}[kind]
    cpu.flags = Logic(result, d.bits).but(c=lambda: g.xor(g.is_zero(x), int(kind == "i")), p=None)
    cpu.write(d, result)


def popcnt(cpu: Cpu, d: Reg, s: Place) -> None:
    g, x = cpu.g, cpu.read(s)
    cpu.write(d, reduce(g.add, (g.bit(x, i) for i in range(d.bits))))
    cpu.flags = Logic(1, 64).but(z=lambda: g.is_zero(x))


def count_zeros(leading: bool, cpu: Cpu, d: Reg, s: Place) -> None:
    x = cpu.known(cpu.read(s), "counts the zeros of a word that")
    count = d.bits - x.bit_length() if leading or not x else positions(x)[0]
    cpu.write(d, count)
    cpu.flags = UNDEFINED.but(c=lambda: int(x == 0), z=lambda: int(count == 0))


def scan(index: int, cpu: Cpu, d: Reg, s: Place) -> None:
    """To the lowest bit that is set, or for the index −1 the highest."""
    if not (x := cpu.known(cpu.read(s), "scans the bits of a word that")):
        raise Unsupported("has an undefined result")
    cpu.write(d, positions(x)[index])
    cpu.flags = UNDEFINED.but(z=lambda: 0)


# Shifts


def _count(cpu: Cpu, n: Operand, bits: int) -> Value:
    return cpu.g.and_(cpu.read(n), 63 if bits == 64 else 31)


def shift(kind: str, cpu: Cpu, d: Place, n: Operand = 1) -> None:
    g, x, bits, count = cpu.g, cpu.read(d), d.bits, _count(cpu, n, d.bits)
    result = by_count(g, x, count, lambda v, by: SHIFTS[kind](g, v, by, bits))
    cpu.write(d, result)
    if isinstance(count, Word) or count >= bits:
        cpu.flags = UNDEFINED
    elif count and kind in ("rol", "ror"):
        cpu.flags = cpu.flags.but(c=partial(g.bit, result, 0 if kind == "rol" else bits - 1), o=None)
    elif count:
        lost = bits - count if kind == "shl" else count - 1
        cpu.flags = Logic(result, bits).but(c=partial(g.bit, x, lost), o=None)


def shift_quietly(kind: str, cpu: Cpu, d: Reg, s: Place, n: Operand) -> None:
    """shlx, shrx, sarx and rorx, which leave the flags alone."""
    g = cpu.g
    cpu.write(
        d, by_count(g, cpu.read(s), _count(cpu, n, d.bits), lambda v, by: SHIFTS[kind](g, v, by, d.bits))
    )


def shift_double(left: bool, cpu: Cpu, d: Place, s: Reg, n: Operand) -> None:
    g, x, y, bits = cpu.g, cpu.read(d), cpu.read(s), d.bits
    count = cpu.known(_count(cpu, n, bits), "shifts by a count that")
    if count >= bits:
        raise Unsupported("has an undefined result")
    by, fill = (count, count - bits) if left else (-count, bits - count)
    result = g.and_(g.xor(g.shift(x, by), g.shift(y, fill)), ones(bits))
    cpu.write(d, result)
    if count:
        cpu.flags = Logic(result, bits).but(c=partial(g.bit, x, bits - count if left else count - 1), o=None)


# Arithmetic


def _sum(cpu: Cpu, x: Value, y: Value, carry: Value, subtract: bool, bits: int) -> Sum:
    combine = cpu.g.sub if subtract else cpu.g.add
    result = combine(x, y) if carry == 0 else combine(combine(x, y), carry)
    return Sum(cpu.g.and_(result, ones(bits)), bits, x, y, carry, subtract)


def add(cpu: Cpu, d: Place, s: Operand, *, subtract: bool, carry: bool = False, keep: bool = True) -> None:
    carried = cpu.flags.get(cpu.g, "c") if carry else 0
    cpu.flags = total = _sum(cpu, cpu.read(d), cpu.read(s, d.bits), carried, subtract, d.bits)
    if keep:
        cpu.write(d, total.result)


def add_on_flag(flag: str, cpu: Cpu, d: Reg, s: Place) -> None:
    """adcx and adox."""
    total = _sum(cpu, cpu.read(d), cpu.read(s), cpu.flags.get(cpu.g, flag), False, d.bits)
    cpu.flags = cpu.flags.but(**{flag: partial(total.get, cpu.g, "c")})
    cpu.write(d, total.result)


def step(subtract: bool, cpu: Cpu, d: Place) -> None:
    """inc and dec, which keep CF."""
    total = _sum(cpu, cpu.read(d), 1, 0, subtract, d.bits)
    cpu.flags = cpu.flags.but(**{flag: partial(total.get, cpu.g, flag) for flag in "ozsp"})
    cpu.write(d, total.result)


def neg(cpu: Cpu, d: Place) -> None:
    cpu.flags = total = _sum(cpu, 0, cpu.read(d), 0, True, d.bits)
    cpu.write(d, total.result)


def _product(g: Graph, x: Value, y: Value, bits: int, is_signed: bool) -> tuple[Value, Value]:
    if bits < 64:
        whole = g.mul(g.sign_extend(x, bits), g.sign_extend(y, bits))[0] if is_signed else g.mul(x, y)[0]
        return g.field(whole, 0, bits), g.field(whole, bits, bits)
    low, high = g.mul(x, y)
    if is_signed:
        high = g.sub(g.sub(high, g.select(g.bit(x, 63), y, 0)), g.select(g.bit(y, 63), x, 0))
    return low, high


def multiply_wide(is_signed: bool, cpu: Cpu, s: Place) -> None:
    low, high = _product(cpu.g, cpu.read(Reg(RAX, s.bits)), cpu.read(s), s.bits, is_signed)
    cpu.write(Reg(RAX, s.bits), low)
    cpu.write(Reg(RAX, 8, 8) if s.bits == 8 else Reg(RDX, s.bits), high)
    cpu.flags = UNDEFINED


def imul(cpu: Cpu, d: Place, *sources: Operand) -> None:
    if not sources:
        return multiply_wide(True, cpu, d)
    x, y = (d, *sources)[-2:]
    cpu.write(d, cpu.g.mul(cpu.read(x), cpu.read(y, d.bits))[0])
    cpu.flags = UNDEFINED
    return None


def mulx(cpu: Cpu, high: Reg, low: Reg, s: Place) -> None:
    product = _product(cpu.g, cpu.read(Reg(RDX, s.bits)), cpu.read(s), s.bits, False)
    cpu.write(low, product[0])
    cpu.write(high, product[1])


def divide(is_signed: bool, cpu: Cpu, s: Place) -> None:
    """Of known numbers only: its time depends on its operands."""
    bits = s.bits
    places = Reg(RAX, bits), Reg(RAX, 8, 8) if bits == 8 else Reg(RDX, bits)
    low, high, divisor = (cpu.known(cpu.read(o), "is a division that") for o in (*places, s))
    dividend = high << bits | low
    if is_signed:
        dividend, divisor = signed(dividend, 2 * bits), signed(divisor, bits)
    quotient = abs(dividend) // abs(divisor) * (-1 if dividend * divisor < 0 else 1) if divisor else 1 << bits
    if quotient != (signed(quotient & ones(bits), bits) if is_signed else quotient & ones(bits)):
        raise Violation("raises a division error")
    cpu.write(places[0], quotient & ONES)
    cpu.write(places[1], (dividend - quotient * divisor) & ONES)
    cpu.flags = UNDEFINED


def set_carry(value: int, cpu: Cpu) -> None:
    cpu.flags = cpu.flags.but(c=lambda: value)


def set_if(code: str, cpu: Cpu, d: Place) -> None:
    cpu.write(d, condition(cpu.g, cpu.flags, code))


TABLE: dict[str, Callable[..., None]] = {
    **dict.fromkeys(("nop", "endbr64"), nothing),
    **dict.fromkeys(("mov", "movzx"), mov),
    **dict.fromkeys(("movsx", "movsxd"), movsx),
    **dict.fromkeys(("bswap", "movbe"), bswap),
    "cdqe": lambda cpu: movsx(cpu, Reg(RAX), Reg(RAX, 32)),
    "cwde": lambda cpu: movsx(cpu, Reg(RAX, 32), Reg(RAX, 16)),
    "cdq": partial(sign_to_rdx, 32),
    "cqo": partial(sign_to_rdx, 64),
    "lea": lambda cpu, d, s: cpu.write(d, cpu.offset(s)),
    "xchg": xchg,
    **{
        f"{prefix}{name}{letter}": partial(string, size, bool(prefix))
        for prefix in ("", "rep ")
        for name in ("movs", "stos")
        for letter, size in (("b", 1), ("w", 2), ("d", 4), ("q", 8))
    },
    "push": lambda cpu, s: cpu.push(cpu.read(s)),
    "pop": lambda cpu, d: cpu.write(d, cpu.pop()),
    "leave": leave,
    "jmp": jmp,
    "call": call,
    "ret": ret,
    **{f"j{code}": partial(jump_if, code) for code in CONDITIONS},
    **{f"cmov{code}": partial(cmov, code) for code in CONDITIONS},
    **{f"set{code}": partial(set_if, code) for code in CONDITIONS},
    "and": partial(logic, Cpu.mask, True),
    "test": partial(logic, Cpu.mask, False),
    "or": partial(logic, Cpu.set_bits, True),
    "xor": partial(logic, lambda cpu, x, y: cpu.g.xor(x, y), True),
    "not": lambda cpu, d: cpu.write(d, cpu.g.xor(cpu.read(d), ONES)),
    "andn": andn,
    "bt": partial(bit_test, None),
    "bts": partial(bit_test, lambda g, bit: 1),
    "btr": partial(bit_test, lambda g, bit: 0),
    "btc": partial(bit_test, lambda g, bit: g.xor(bit, 1)),
    "bzhi": bzhi,
    "bextr": bextr,
    "pdep": partial(move_bits, True),
    "pext": partial(move_bits, False),
    **{f"bls{kind}": partial(lowest_bit, kind) for kind in ("r", "i", "msk")},
    "popcnt": popcnt,
    "lzcnt": partial(count_zeros, True),
    "bsf": partial(scan, 0),
    "bsr": partial(scan, -1),
    "tzcnt": partial(count_zeros, False),
    **{kind: partial(shift, kind) for kind in SHIFTS},
    **{f"{kind}x": partial(shift_quietly, kind) for kind in ("shl", "shr", "sar", "ror")},
    "shld": partial(shift_double, True),
    "shrd": partial(shift_double, False),
    "add": partial(add, subtract=False),
    "adc": partial(add, subtract=False, carry=True),
    "sub": partial(add, subtract=True),
    "sbb": partial(add, subtract=True, carry=True),
    "cmp": partial(add, subtract=True, keep=False),
    "adcx": partial(add_on_flag, "c"),
    "adox": partial(add_on_flag, "o"),
    "inc": partial(step, False),
    "dec": partial(step, True),
    "neg": neg,
    "clc": partial(set_carry, 0),
    "stc": partial(set_carry, 1),
    "mul": partial(multiply_wide, False),
    "imul": imul,
    "mulx": mulx,
    "div": partial(divide, False),
    "idiv": partial(divide, True),
}
