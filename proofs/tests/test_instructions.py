"""Each modelled instruction, in each form that the assembler accepts, against the real CPU."""

import itertools
import platform
import random
import re
import subprocess
from pathlib import Path

import pytest

from taucheck.impl.toolchain import default_compiler
from taucheck.proofs.machine import elf, executor, native
from taucheck.proofs.machine.calls import Block, Call
from taucheck.proofs.machine.flags import CONDITIONS, UNDEFINED
from taucheck.proofs.machine.memory import Dependence, Region, Unsupported
from taucheck.proofs.machine.words import ONES, Graph, evaluate
from taucheck.proofs.machine.x86 import scalar, vector
from taucheck.proofs.machine.x86.operands import NAMES
from taucheck.proofs.machine.x86.program import X86

NEEDED = {"avx2", "bmi2", "adx", "movbe", "abm", "pclmulqdq"}
CPU = set(Path("/proc/cpuinfo").read_text().split()) if platform.system() == "Linux" else set()
pytestmark = pytest.mark.skipif(not NEEDED <= CPU, reason="needs an x86-64 CPU with AVX2, BMI2 and ADX")

# The state: four registers, the flags, four vectors, and the memory that rdi points to.
REGISTERS, FLAGS, VECTORS, MEMORY, SIZE = range(4), 4, 8, 24, 40
FLAG_BITS = {"c": 0, "p": 2, "z": 6, "s": 7, "o": 11}
HARNESS = "\n".join(
    [
        ".intel_syntax noprefix",
        "harness: push rbx; push rdi; mov r8, rsi",
        *(f"mov {NAMES[n]}, [rdi+{8 * n}]; vmovdqu ymm{n}, [rdi+{8 * VECTORS + 32 * n}]" for n in REGISTERS),
        f"push [rdi+{8 * FLAGS}]; add rdi, {8 * MEMORY}; popf; call r8",
        f"pop rdi; pushf; pop [rdi+{8 * FLAGS}]",
        *(f"mov [rdi+{8 * n}], {NAMES[n]}; vmovdqu [rdi+{8 * VECTORS + 32 * n}], ymm{n}" for n in REGISTERS),
        "pop rbx; ret",
    ]
)

SIZES = {"byte": "al bl cl", "word": "ax bx cx", "dword": "eax ebx ecx", "qword": "rax rbx rcx"}
SHAPES = "|a|M|a,b|a,a|a,M|M,a|a,#|M,#|a,b,c|a,a,b|a,b,M|a,M,c|a,b,#|a,M,#|a,cl|M,cl|a,1|a,b,cl|M,b,#"
SCALAR_OPERANDS = [
    *(
        ",".join(
            {"M": f"{size} ptr [rdi+5]", **dict(zip("abc", names.split(), strict=True))}.get(o, o)
            for o in shape.split(",")
        )
        for size, names in SIZES.items()
        for shape in SHAPES.split("|")
    ),
    *("ah,bl", "al,ch", "bh,#", "eax,bl", "eax,bh", "rax,bl", "eax,bx", "rax,bx", "rax,ebx", "ax,bl"),
    *("eax,byte ptr [rdi+3]", "rax,word ptr [rdi+7]", "rax,dword ptr [rdi+6]", "rax,-#", "ebx,-#"),
    *("rax,0x123456789abcdef0", "rbx,-0x12345678", "qword ptr [rdi],-0x12345678", "rax,rbx,-0x1234567"),
]
VECTOR_OPERANDS = [
    shape + immediate
    for immediate in ("", ",#")
    for shape in (
        *(
            s.replace("v", v)
            for v in ("xmm", "ymm")
            for s in ("v1,v2", "v1,v1", "v1,v2,v3", "v1,v2,v2", "v1")
        ),
        *(
            s.replace("v", v)
            for v in ("xmm", "ymm")
            for s in ("v1,M", "M,v1", "v1,v2,M", "M,v1,v2", "eax,v1")
        ),
        *("xmm1,xmm2,xmm3,xmm0", "ymm1,ymm2,ymm3,ymm0", "ymm1,xmm2", "xmm1,ymm2", "ymm1,ymm2,xmm3"),
        *("xmm1,eax", "xmm1,rax", "rax,xmm1", "xmm1,xmm2,eax", "xmm1,xmm2,rax", ""),
    )
]
STRINGS = [name for name in scalar.TABLE if re.search("(movs|stos)[bwdq]$", name)]
STRING_SEQUENCE = "lea rsi,[rdi+3]; add rdi,64; mov ecx,5; {}; sub rdi,rsi; mov rdx,rdi; test edx,edx"
DOUBLE_SHIFTS = [f"{pair},{n}" for pair in ("rax,rbx", "eax,ebx", "[rdi],rbx") for n in ("cl", "#")]
BIT_TESTS = ("rax,rbx", "eax,ebx", "ax,bx", "rax,#", "dword ptr [rdi],#")
SEQUENCES = {
    **{f"j{c}": [f"j{c} 1f; not rax; 1:"] for c in CONDITIONS},
    **{name: [STRING_SEQUENCE.format(name)] for name in STRINGS},
    "jmp": ["jmp 1f; not rax; 1:", "lea r8,[rip+1f]; notrack jmp r8; not rax; 1:"],
    "call": ["call 1f; not rax; jmp 2f; 1: add rax,rbx; rep ret; 2:"],
    "ret": [],
    "push": ["push rax; push -3; push [rdi]; pop rbx; pop rcx; pop [rdi+8]"],
    "pop": [],
    "leave": ["push rbp; mov rbp,rsp; and rsp,-16; push rax; push rbx; mov rcx,[rsp+8]; leave; test eax,eax"],
    "lea": [f"lea {o}" for o in ("rax,[rbx+rcx*8-9]", "eax,[rbx+rbx*4]", "rax,[ebx+ecx*2+1]", "rax,[rcx*4]")],
    "div": [f"or bl,2; xor edx,edx; mov ah,1; div {b}" for b in ("bl", "bx", "ebx", "rbx")],
    "idiv": [f"and bl,-3; or bl,4; {o}" for o in ("cdq; idiv ebx", "cqo; idiv rbx", "movsx ax,al; idiv bl")],
    **{name: [f"{name} {o}" for o in DOUBLE_SHIFTS] for name in ("shld", "shrd")},
    **{name: [f"{name} {o}" for o in BIT_TESTS] for name in ("bt", "bts", "btr", "btc")},
    "cmp": [f"cmp {o}; set{c} dl" for c in CONDITIONS for o in ("rax,rbx", "eax,ebx", "al,#", "rax,-1")],
}
"""Instructions that need more than arbitrary operands."""
KNOWN_OPERANDS = re.compile(r"^j|div|zcnt|pdep|pext |bzhi|bextr|maskmov|sh[lr]d .*cl")
"""These are modelled only where some operand is known."""


def candidates(rng, repeats):
    forms = [text for texts in SEQUENCES.values() for text in texts]
    for table, operands in ((scalar.TABLE, SCALAR_OPERANDS), (vector.TABLE, VECTOR_OPERANDS)):
        names = [name for name in table if name not in SEQUENCES or table is vector.TABLE or name == "cmp"]
        forms += [f"{name} {o}".replace("M", "[rdi+32]") for name in names for o in dict.fromkeys(operands)]
    return [
        form.replace("#", str(rng.randrange(rng.choice((8, 32, 256, 256)))))
        for form in forms
        if not re.fullmatch("(movsd |bswap ax|movsxd e?ax.*)", form)
        and ("vpclmulqdq" in CPU or "vpclmulqdq y" not in form)
        for _ in range(repeats if "#" in form else 1)
    ]


def assemble(forms, folder):
    """The forms that exist, and their image. The assembler says which those are."""
    source, target = folder / "forms.s", folder / "forms.o"
    for _ in range(3):
        lines = (f"form{i}: {form}; end{i}: ret" for i, form in enumerate(forms))
        source.write_text("\n".join([HARNESS, *lines, ""]))
        done = subprocess.run(
            [default_compiler(), "-c", source, "-o", target], capture_output=True, text=True
        )
        rejected = {int(n) - HARNESS.count("\n") - 2 for n in re.findall(r"forms\.s:(\d+)", done.stderr)}
        if not rejected:
            return forms, elf.load(target)
        forms = [form for i, form in enumerate(forms) if i not in rejected]
    raise AssertionError(done.stderr)


def random_state(rng):
    def word():
        dense = rng.getrandbits(64)
        edge = rng.choice((0, 1, ONES, 1 << 63, ONES >> 1, 1 << 31, 0x80, 0x7FFF_8000_007F_FF80))
        return rng.choice((dense, dense, dense, dense & 0x3F, dense & 0x001F_001F_0000_001F, edge))

    state = [word() for _ in range(SIZE)]
    if rng.random() < 0.25:
        state[3], state[VECTORS + 8], state[VECTORS + 12] = state[0], *[state[VECTORS + 4]] * 2
    state[FLAGS] = rng.getrandbits(12) & sum(1 << bit for bit in FLAG_BITS.values())
    return state


def modelled(program, start, end, g, state):
    """The state after the instructions, by its index or a flag's letter. Undefined flags are left out."""
    cpu = program.machine(g, executor.Path([]))
    memory = Region("memory", range(8 * (SIZE - MEMORY)), True, 64, words=dict(enumerate(state[MEMORY:])))
    cpu.enter([cpu.memory.add(memory)])
    cpu.registers[:4] = state[:4]
    cpu.vectors[:4] = [state[i : i + 4] for i in range(VECTORS, MEMORY, 4)]
    cpu.flags = UNDEFINED.but(**{f: lambda bit=bit: g.bit(state[FLAGS], bit) for f, bit in FLAG_BITS.items()})
    cpu.next = start
    while cpu.next != end:
        _, cpu.next, meaning, operands = program.instructions.get(cpu.next) or program.decode(cpu.next)
        meaning(cpu, *operands)
    after = dict(enumerate(cpu.registers[:4]))
    after |= enumerate([*itertools.chain(*cpu.vectors[:4]), *memory.words.values()], VECTORS)
    for flag in FLAG_BITS:
        try:
            after[flag] = cpu.flags.get(g, flag)
        except Unsupported:
            continue
    return after


def disagreements(folder, repeats, count, only=""):
    rng = random.Random(repeats)
    forms, image = assemble([form for form in candidates(rng, repeats) if form.startswith(only)], folder)
    address, program = {s.name: s.address for s in image.symbols}, X86(image)
    cases = [
        (form, address[f"form{i}"], address[f"end{i}"], [random_state(rng) for _ in range(count)])
        for i, form in enumerate(forms)
        if not re.match(rb"\x62|\x8f\xea", image.read(address[f"form{i}"], 2))  # AVX-512, and TBM
    ]
    calls = [
        Call(address["harness"], [Block(state, True, 0)], ["@0", start])
        for _, start, _, states in cases
        for state in states
    ]
    batches = (calls[i : i + 8000] for i in range(0, len(calls), 8000))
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
            (real,) = next(returns).blocks
            real = dict(enumerate(real)) | {f: real[FLAGS] >> bit & 1 for f, bit in FLAG_BITS.items()}
            answers = [modelled(program, start, end, g, state)] if n == 0 or not symbolic else []
            if symbolic:
                values = evaluate(list(symbolic.values()), dict(zip(inputs, state, strict=True)))
                answers.append(dict(zip(symbolic, values, strict=True)))
            if any(real[place] != value for answer in answers for place, value in answer.items()):
                wrong.add(form)
    return sorted(wrong), {i.text for i in program.instructions.values()}


@pytest.mark.parametrize(("repeats", "count"), [(1, 3), pytest.param(3, 8, marks=pytest.mark.slow)])
def test_every_modelled_instruction_agrees_with_the_cpu(tmp_path, repeats, count):
    wrong, run = disagreements(tmp_path, repeats, count)
    assert wrong == []
    mnemonics = {re.match(r"(?:repz |notrack )?((?:rep )?\w+)", text)[1] for text in run}
    assert mnemonics == {*scalar.TABLE, *vector.TABLE}


def test_a_wrong_meaning_is_caught(tmp_path, monkeypatch):
    monkeypatch.setitem(vector.TABLE, "psllq", vector.TABLE["pslld"])
    assert disagreements(tmp_path, 4, 3, only="psllq")[0]
