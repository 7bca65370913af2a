"""Each modelled AArch64 instruction, in each form that a walk through the encodings finds, against QEMU."""

import itertools
import random
import re
import struct
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from taucheck.impl.toolchain import aarch64_compiler
from taucheck.proofs.machine import elf, executor, native
from taucheck.proofs.machine.aarch64 import scalar, transfer, vector
from taucheck.proofs.machine.aarch64.operands import CONDITIONS, Mem, Reg, Shifted, Vec, parse
from taucheck.proofs.machine.aarch64.program import AArch64
from taucheck.proofs.machine.calls import Block, Call
from taucheck.proofs.machine.flags import UNDEFINED
from taucheck.proofs.machine.memory import Dependence, Region, Stop, Unsupported
from taucheck.proofs.machine.words import ONES, Graph, evaluate, signed

# The state: x0 to x7, v0 to v7, NZCV, and the memory that x8 points to.
REGISTERS, VECTORS, FLAGS, MEMORY, SIZE = 8, 8, 24, 26, 38
FLAG_BITS = {"o": 28, "c": 29, "z": 30, "s": 31}
HARNESS = [
    ".arch armv8.5-a+crypto+sha3",
    "harness: stp x0, x30, [sp, #-16]!; mov x9, x0; mov x10, x1",
    f"add x8, x9, #{8 * MEMORY}; ldr x0, [x9, #{8 * FLAGS}]; msr nzcv, x0",
    *(f"ldr x{n}, [x9, #{8 * n}]; ldr q{n}, [x9, #{8 * VECTORS + 16 * n}]" for n in range(REGISTERS)),
    "blr x10; ldp x9, x30, [sp], #16",
    *(f"str x{n}, [x9, #{8 * n}]; str q{n}, [x9, #{8 * VECTORS + 16 * n}]" for n in range(REGISTERS)),
    f"mrs x0, nzcv; str x0, [x9, #{8 * FLAGS}]; ret",
]
SKIP = "1f; mvn x0, x0; 1:"
COMPARISONS = ("cmp x0, x3", "cmp w0, w3", "cmn w0, #1")
CALLS = [
    ("bl 1f", "add x0, x0, x1; ret"),
    ("adr x11, 1f; blr x11", "bti c; mov x13, x30; mov x30, x1; ret x13"),
    *(("bl 1f", f"paci{key}sp; add x0, x0, x1; auti{key}sp; ret") for key in "ab"),
    *(("bl 1f", f"paci{key}sp; add x0, x0, x1; reta{key}") for key in "ab"),
]
LITERALS = ("ldrsw x1", *(f"ldr {letter}1" for letter in "xwsdq"))
TABLES = ("{v4.16b}", "{v4.16b-v5.16b}", "{v4.16b-v6.16b}", "{v4.16b-v7.16b}")
SEQUENCES = [
    *(f"{before}b.{c} {SKIP}" for c in CONDITIONS for before in ("", "cmp x1, x3; ")),
    *(f"{comparison}; cset x2, {c}" for c in CONDITIONS for comparison in COMPARISONS),
    *(f"and x1, x1, #1 << 32; {name} {r}1, {SKIP}" for name in ("cbz", "cbnz") for r in "xw"),
    *(f"{name} {bit}, {SKIP}" for name in ("tbz", "tbnz") for bit in ("w1, #0", "w1, #31", "x1, #63")),
    f"b {SKIP}",
    "adr x11, 1f; br x11; mvn x0, x0; 1: bti j; nop",
    *(f"mov x12, x30; {call}; mvn x0, x0; b 2f; 1: {body}; 2: mov x30, x12" for call, body in CALLS),
    *(f"{load}, 1f; b 2f; 1: .quad -0x123456789abcdef, 77; 2:" for load in LITERALS),
    "stp x0, x1, [sp, #-32]!; str q2, [sp, #16]; ldr w3, [sp, #20]; ldp x1, x0, [sp], #32",
    "mov x12, sp; sub x11, sp, #48; and sp, x11, #-16; str x0, [sp, #8]; orr x11, x11, #8; ldr x1, [x11]; "
    "mov sp, x12",
    "add x11, x8, #21; lsr x11, x11, #3; lsl x11, x11, #3; ldr x0, [x11]",
    "mov x1, x8; ldp x1, x2, [x1, #8]",
    *(f"mov x0, #1 << 63; mov x1, #{y}; {s}div x2, x0, x1; {s}div w3, w1, w0" for s in "su" for y in (0, -1)),
    *(f"bic v3.8h, #0xb0; {name} v0.16b, {table}, v3.16b" for name in ("tbl", "tbx") for table in TABLES),
]
"""What needs more than arbitrary operands."""
RARE = [
    *("fmov d0, x1", "fmov v0.d[1], x1", "fmov d0, d1", "fneg d0, d1", "fneg v0.2d, v1.2d", "neg d0, d1"),
    *("rev x0, x1", "umulh x0, x1, x2", "adc x0, x1, x2", "sdiv x0, x1, x2", "sxtw x0, w1", "uxtb w0, w1"),
    *("movz x0, #0, lsl #16", "ushl v0.2d, v1.2d, v2.2d", "rax1 v0.2d, v1.2d, v2.2d", "cnt v0.8b, v1.8b"),
    *("addv b0, v1.8b", "uaddlv h0, v1.8b", "addp d0, v1.2d", "mov d0, v1.d[1]", "rev64 v0.4s, v1.4s"),
    *("shll v0.2d, v1.2s, #32", "ld1 {v0.2d}, [x1]", "ld1r {v0.2d}, [x1]"),
]
"""The walk starts from random words, and from these, whose neighbourhoods are small."""
IN_SEQUENCES_ONLY = re.compile(r"(b|bl|b\.\w+|br|blr|ret\w*|[ct]bn?z|bti|paci\w+|auti\w+) |ld\w+ \w+, #")
OUTSIDE_THE_STATE = re.compile(r"\b([xwbhsdqv]([89]|\d\d)|w?sp)\b")
KNOWN_OPERANDS = re.compile(r"\b(b\.|[ct]bn?z|[us]div|clz)")
"""These are modelled only where their operands are known."""
NUMBER = re.compile(r"(?<=[#\[])-?(?:0x[0-9a-f]+|[\d.]+)")


def disassembled(program, word):
    _, text, look_up = program.disassemble(word.to_bytes(4, "little"), 0) or (0, "", None)
    if not text or IN_SEQUENCES_ONLY.match(f"{text} ") or OUTSIDE_THE_STATE.search(text):
        return None
    try:
        look_up()
    except Unsupported:
        return None
    return text


def neighbours(word):
    """One bit or one field away. Many aliases need the zero register, or one register twice."""
    yield from (word ^ 1 << i for i in range(32))
    for field in (0x3F << 10, 0xFFFF << 5, 7 << 16, 0xF << 16, 0x1F << 16, 0x3F << 16):
        yield from (word | field, word & ~field)
    yield from (word & ~(31 << low) | n << low for low in (0, 5, 10, 16) for n in (31, word >> 5 & 31))


@cache
def encodings(starts, each):
    """For each form of operands that the lifter accepts: `each` words, and those with extreme numbers.

    The forms come from the decoder and not from a list, so that none that the tables overlook goes untested.
    """
    rng, program = random.Random(starts), AArch64(elf.Image(Path(), ""))
    pending = [rng.getrandbits(32) & ~rng.choice((0x318, 0x180318, 0x186318)) for _ in range(starts)]
    with tempfile.TemporaryDirectory() as folder:
        image = assemble(["rare:", *RARE], Path(folder))
    pending += struct.unpack(f"<{len(RARE)}I", image.read(image.symbol("rare").address, 4 * len(RARE)))
    seen, kept = set(pending), {}
    while pending:
        word = pending.pop()
        if not (text := disassembled(program, word) or ""):
            continue
        numbers = [float(n) if "." in n else int(n, 0) for n in NUMBER.findall(text)]
        slots = kept.setdefault(re.sub(r"\b([xwbhsdqv])\d", r"\1", NUMBER.sub("", text)), {})
        offers = {("any", sum(k[0] == "any" for k in slots)): 0} if ("any", each - 1) not in slots else {}
        if numbers and not re.search(r"\[x|adr", text):
            offers |= {("least", 0): numbers, ("most", 0): [-n for n in numbers]}
        better = {k: (rank, word, text) for k, rank in offers.items() if k not in slots or rank < slots[k][0]}
        slots |= better
        if any(kind == "any" for kind, _ in better):
            fresh = sorted(set(neighbours(word)) - seen)
            seen.update(fresh)
            pending += rng.sample(fresh, len(fresh))
    return {text: word for slots in kept.values() for _, word, text in slots.values()}


def runnable(text, word, rng):
    """The instruction, with its address aimed at the state's memory. Nothing if it uses a register twice."""
    operands = parse(text.partition(" ")[2])
    code = f".inst {word:#x} /* {text} */"
    at = next((o for o in operands if isinstance(o, Mem)), None)
    if at is None:
        return [code]
    index, kind = (at.offset.operand, at.offset.kind) if isinstance(at.offset, Shifted) else (at.offset, "")
    named = [o for o in (*operands, at.base, index) if isinstance(o, Reg | Vec)]
    if len({(type(o), o.number) for o in named}) < len(named):
        return []
    base, offset, before = f"x{at.base.number}", signed(index) if isinstance(index, int) else 0, []
    for register in (index, operands[-1]):
        if isinstance(register, Reg) and register.number < REGISTERS:
            before.append(f"mov x{register.number}, #{1 if kind == 'uxtw' else rng.choice((-1, 1))}")
            before += [f"movk x{register.number}, #9, lsl #32"] * (register.bits == 32)
    aim = f"mov {base}, #{rng.randrange(16, 32) - offset}; add {base}, {base}, x8"
    return ["; ".join([*before, aim, code, f"sub {base}, {base}, x8"])]


def assemble(lines, folder):
    (folder / "forms.s").write_text("\n".join([*HARNESS, *lines, ""]))
    subprocess.run([aarch64_compiler(), "-c", "forms.s"], cwd=folder, check=True)
    return elf.load(folder / "forms.o")


def random_state(rng):
    def word():
        dense = rng.getrandbits(64)
        edge = rng.choice((0, 1, ONES, 1 << 63, ONES >> 1, 1 << 31, 0x80, 0x40, 0xC0, 0x7FFF_8000_007F_FF80))
        small = dense & 0x1F1F_1F1F_1F1F_1F1F
        return rng.choice((dense, dense, dense, dense & 0x3F, small, small ^ ONES, edge, edge))

    state = [word() for _ in range(SIZE)]
    if rng.random() < 0.25:  # equal operands, but for one bit of a vector
        state[:FLAGS] = [state[0]] * REGISTERS + [
            w for n in range(8) for w in (state[1], state[2] ^ 1 << 8 * n)
        ]
    state[FLAGS] = rng.getrandbits(4) << 28
    return state


def modelled(program, start, end, g, state):
    """The state after the instructions."""
    cpu = program.machine(g, executor.Path([]))
    memory = Region("memory", range(8 * (SIZE - MEMORY)), True, words=dict(enumerate(state[MEMORY:])))
    cpu.enter([])
    cpu.registers[: REGISTERS + 1] = [*state[:REGISTERS], cpu.memory.add(memory)]
    cpu.vectors[:8] = [state[i : i + 2] for i in range(VECTORS, FLAGS, 2)]
    held = g.xor(state[FLAGS], 1 << FLAG_BITS["c"])
    cpu.flags = UNDEFINED.but(**{f: lambda bit=bit: g.bit(held, bit) for f, bit in FLAG_BITS.items()})
    cpu.next = start
    while cpu.next != end:
        _, cpu.next, meaning, operands = program.instructions.get(cpu.next) or program.decode(cpu.next)
        meaning(cpu, *operands)
    nzcv = 1 << FLAG_BITS["c"]
    for flag, bit in FLAG_BITS.items():
        nzcv = g.xor(nzcv, g.shift(cpu.flags.get(g, flag), bit))
    vectors = itertools.chain(*cpu.vectors[:8])
    return [*cpu.registers[:REGISTERS], *vectors, nzcv, state[FLAGS + 1], *memory.words.values()]


def disagreements(folder, starts, each, count, only=""):
    """The forms on which the model is wrong, on symbols or on numbers; and the entries that were run."""
    rng = random.Random(count)
    found = [form for text, word in encodings(starts, each).items() for form in runnable(text, word, rng)]
    forms = [form for form in SEQUENCES * 2 + found if re.search(only, form)]
    image = assemble((f"form{i}: {form}; end{i}: ret" for i, form in enumerate(forms)), folder)
    address, program = {s.name: s.address for s in image.symbols}, AArch64(image)
    pool = [random_state(rng) for _ in range(256)]
    cases = [
        (form, address[f"form{i}"], address[f"end{i}"], rng.sample(pool, count))
        for i, form in enumerate(forms)
    ]
    calls = [
        Call(address["harness"], [Block(state, True, 0)], ["@0", start])
        for _, start, _, states in cases
        for state in states
    ]
    batches = (calls[i : i + 4000] for i in range(0, len(calls), 4000))
    returns, wrong = (returned for batch in batches for returned in native.run(image, batch)), set()
    for form, start, end, states in cases:
        g = Graph()
        inputs = [g.input(str(i)) for i in range(SIZE)]
        try:
            symbolic = modelled(program, start, end, g, inputs)
        except Dependence:
            assert KNOWN_OPERANDS.search(form), form
            symbolic = None
        for n, state in enumerate(states):
            answers = [modelled(program, start, end, g, state)] if n == 0 or not symbolic else []
            answers += [evaluate(symbolic, dict(zip(inputs, state, strict=True)))] if symbolic else []
            if answers != next(returns).blocks * len(answers):
                wrong.add(form)
    return sorted(wrong), {(i.text.split()[0], i.meaning) for i in program.instructions.values()}


QUICK = (20_000, 1, 3)


@pytest.mark.xdist_group("aarch64-instructions")
@pytest.mark.parametrize("effort", [QUICK, pytest.param((150_000, 2, 6), marks=pytest.mark.slow)])
def test_every_modelled_instruction_agrees_with_the_emulator(tmp_path, effort):
    wrong, run = disagreements(tmp_path, *effort)
    assert wrong == []
    entries = {entry for table in (scalar.TABLE, transfer.TABLE, vector.TABLE) for entry in table.items()}
    assert sorted(name for name, _ in entries - run) == []


@pytest.mark.xdist_group("aarch64-instructions")
@pytest.mark.parametrize(
    ("table", "name", "mistaken_for"),
    [
        (vector, "sri", "usra"),
        (vector, "pmull2", "umull2"),
        (scalar, "sbcs", "subs"),
        (transfer, "ldrsh", "ldrh"),
    ],
)
def test_a_wrong_meaning_is_caught(tmp_path, monkeypatch, table, name, mistaken_for):
    monkeypatch.setitem(table.TABLE, name, table.TABLE[mistaken_for])
    assert disagreements(tmp_path, *QUICK, only=rf"\* {name} ")[0]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("fadd d0, d1, d2", "not modelled"),
        (".arch armv8.2-a+sve; eor z0.d, z1.d, z2.d", "operand that is not modelled"),
        ("mrs x0, tpidr_el0", "not modelled"),
        (".inst 0xffffffff", "cannot be decoded"),
        (".inst 0xf8408421 /* ldr x1, [x1], #8 */", "unpredictable|cannot be decoded"),
        (".inst 0xa9400421 /* ldp x1, x1, [x1] */", "unpredictable|cannot be decoded"),
        ("add x0, x0, #:tprel_lo12:variable", "R_AARCH64_TLSLE_ADD_TPREL_LO12 relocation"),
        ("cbz x0, 1f; 1:", "is a branch that depends on the data"),
        ("cmp x0, #1; b.lo 1f; 1:", "is a branch that depends on the data"),
        ("b.eq 1f; 1:", "where it is undefined"),
        ("ldrb w0, [sp, x0]", "at an address that depends on the data"),
        ("br x0", "jumps to an address that depends on the data"),
        ("udiv x0, x0, x0", "is a division that depends on the data"),
        ("str x0, [sp, #-8]", "outside its own frame"),
        ("sub sp, sp, #8; str x0, [sp]; add sp, sp, #8", "not a multiple of 16"),
        ("mov x19, x0", "without having restored x19"),
        ("fmov d15, x0", "without having restored d15"),
        ("paciasp; autibsp", "not signed with that key"),
        ("paciasp", "jumps to an address that depends on an uninitialised value"),
    ],
)
def test_what_stops_a_run_is_named(tmp_path, code, reason):
    program, g = AArch64(assemble([f"f: {code}; ret"], tmp_path)), Graph()
    with pytest.raises(Stop, match=reason):
        program.machine(g, executor.Path([])).call(program.image.function("f").address, [g.input("a")])
