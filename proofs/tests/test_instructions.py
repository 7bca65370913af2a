"""Each modelled instruction, in each form that the assembler accepts, against the real CPU."""

import random
import re
import subprocess
from collections import Counter

import iced_x86 as iced
import pytest

from taucheck.impl.toolchain import default_compiler
from taucheck.proofs.machine import elf, executor, native
from taucheck.proofs.machine.calls import Block, Call
from taucheck.proofs.machine.flags import CONDITIONS, UNDEFINED
from taucheck.proofs.machine.memory import Dependence, Region, Unsupported
from taucheck.proofs.machine.words import ONES, Graph, Op, cone, evaluate
from taucheck.proofs.machine.x86 import scalar
from taucheck.proofs.machine.x86.operands import K0, NAMES
from taucheck.proofs.machine.x86.program import VECTOR_TABLE, X86
from taucheck.spec import processor

pytestmark = pytest.mark.skipif(processor.ARCHITECTURE != "x86_64", reason="needs an x86-64 assembler")

# The state: four registers, the flags, two masks, five vectors, and the memory that rdi points to.
REGISTERS, FLAGS, MEMORY, SIZE = range(4), 4, 48, 64
MASKS = {K0 + 1: 5, K0 + 2: 6}
VECTORS = {n: 8 + 8 * i for i, n in enumerate((0, 1, 2, 3, 17))}
FLAG_BITS = {"c": 0, "p": 2, "z": 6, "s": 7, "o": 11}


def vector_words():
    """How much of a vector register this processor lets the harness see."""
    return 8 if "avx512bw" in processor.flags() else 4 if "avx" in processor.flags() else 2


def harness():
    moves = [("mov", NAMES[n], n) for n in REGISTERS]
    move, size = {2: ("movdqu", "x"), 4: ("vmovdqu", "y"), 8: ("vmovdqu64", "z")}[vector_words()]
    moves += [(move, f"{size}mm{n}", at) for n, at in VECTORS.items() if n < 16 or size == "z"]
    moves += [("kmovq", f"k{n - K0}", at) for n, at in MASKS.items() if size == "z"]
    return "; ".join(
        [
            ".intel_syntax noprefix; harness: push rbx; push rdi; mov r8, rsi",
            *(f"{move} {register}, [rdi+{8 * at}]" for move, register, at in moves),
            f"push [rdi+{8 * FLAGS}]; add rdi, {8 * MEMORY}; popf; call r8",
            f"pop rdi; pushf; pop [rdi+{8 * FLAGS}]",
            *(f"{move} [rdi+{8 * at}], {register}" for move, register, at in moves),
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
EVEX_OPERANDS = [
    f"{first}{mask},{rest}{immediate}"
    for shape in (
        *(
            s.replace("v", v)
            for v in ("xmm", "ymm", "zmm")
            for s in (
                *("v17,v2", "v1,v17,v3", "v17,M", "M,v17", "v1,v17,M", "v17,v2,xmm3", "v17,v2,ymm3"),
                *("v17,xmm2", "v17,ymm2", "xmm17,v2", "ymm17,v2", "v17,eax", "v17,rax", "v1,k2", "k2,v1"),
                *("k2,v1,v3", "k2,v17,M"),
                *(f"{s},{size} bcst M" for s in ("v1", "v1,v2", "k2,v1") for size in ("dword", "qword")),
            )
        ),
        *("zmm1,zmm1,zmm1", "rax,xmm17", "eax,xmm17", "xmm1,xmm17,eax", "xmm1,xmm17,rax"),
        *("k1,k2", "k2,k1,k2", "k1,k1,k1", "k1,eax", "k1,rax", "eax,k2", "rax,k2", "k1,M", "M,k2"),
    )
    for first, rest in [shape.split(",", 1)]
    for mask in ("", "{k1}", "{k1}{z}")
    for immediate in ("", ",#")
]
STRINGS = [name for name in scalar.TABLE if re.search("(movs|stos)[bwdq]$", name)]
STRING_SEQUENCE = "lea rsi,[rdi+{}]; add rdi,64; mov ecx,5; {}; sub rdi,rsi; mov rdx,rdi; test edx,edx"
DOUBLE_SHIFTS = [f"{pair},{n}" for pair in ("rax,rbx", "eax,ebx", "[rdi],rbx") for n in ("cl", "#")]
BIT_TESTS = ("rax,rbx", "eax,ebx", "ax,bx", "rax,#", "dword ptr [rdi],#")
SEQUENCES = {
    **{f"j{c}": [f"j{c} 1f; not rax; 1:"] for c in CONDITIONS},
    **{name: [STRING_SEQUENCE.format(source, name) for source in (3, 61, 67)] for name in STRINGS},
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
KNOWN_OPERANDS = re.compile(
    r"^j|^bs[fr]|div|zcnt|pdep|pext |bzhi|bextr|maskmov|sh[lr]d .*cl|compress|expand|]{k1}"
)
"""These are modelled only where some operand is known."""
REFUSED = re.compile(r"bswap ax|movsxd ax.*|movsd |vmovs[sd] .*{k1}.*")


def candidates(rng, repeats):
    forms = [text for texts in SEQUENCES.values() for text in texts]
    scalars = [name for name in scalar.TABLE if name not in SEQUENCES or name == "cmp"]
    evex = [name for name in VECTOR_TABLE if name[0] in "vk"]
    for names, operands in (scalars, SCALAR_OPERANDS), (VECTOR_TABLE, VECTOR_OPERANDS), (evex, EVEX_OPERANDS):
        forms += [f"{name} {o}".replace("M", "[rdi+64]") for name in names for o in dict.fromkeys(operands)]
    return [
        form.replace("#", str(rng.randrange(rng.choice((8, 32, 256, 256)))) if "#" in form else "")
        for form in forms
        if not REFUSED.fullmatch(form)
        for _ in range(repeats if "#" in form else 1)
    ]


def assemble(forms, folder):
    """The forms that exist, each with its start and end, and their image. The assembler says which exist."""
    source, target = folder / "forms.s", folder / "forms.o"
    for _ in range(3):
        lines = (f"form{i}: {form}; end{i}: ret" for i, form in enumerate(forms))
        source.write_text("\n".join([harness(), *lines, ""]))
        done = subprocess.run(
            [default_compiler(), "-c", source, "-o", target], capture_output=True, text=True
        )
        rejected = {int(n) - 2 for n in re.findall(r"forms\.s:(\d+)", done.stderr)}
        if not rejected:
            image = elf.load(target)
            at = {s.name: s.address for s in image.symbols}
            return [(form, at[f"form{i}"], at[f"end{i}"]) for i, form in enumerate(forms)], image
        forms = [form for i, form in enumerate(forms) if i not in rejected]
    raise AssertionError(done.stderr)


def random_state(rng):
    def word():
        dense = rng.getrandbits(64)
        edge = rng.choice((0, 1, ONES, 1 << 63, ONES >> 1, 1 << 31, 0x80, 0x7FFF_8000_007F_FF80))
        return rng.choice((dense, dense, dense, dense & 0x3F, dense & 0x001F_001F_0000_001F, edge))

    state = [word() for _ in range(SIZE)]
    if rng.random() < 0.25:
        state[3], state[VECTORS[2]], state[VECTORS[3]] = state[0], *[state[VECTORS[1]]] * 2
    state[FLAGS] = rng.getrandbits(12) & sum(1 << bit for bit in FLAG_BITS.values())
    return state


def modelled(program, start, end, g, state, words=8):
    """The state after the instructions, by its index or a flag's letter. Undefined flags are left out."""
    cpu = program.machine(g, executor.Path([]))
    memory = Region("memory", range(8 * (SIZE - MEMORY)), True, 64, words=dict(enumerate(state[MEMORY:])))
    cpu.enter([cpu.memory.add(memory)])
    cpu.registers[:4] = state[:4]
    for n, at in (VECTORS | MASKS).items():
        cpu.vectors[n] = state[at : at + 8]
    cpu.flags = UNDEFINED.but(**{f: lambda bit=bit: g.bit(state[FLAGS], bit) for f, bit in FLAG_BITS.items()})
    cpu.next = start
    while cpu.next != end:
        _, cpu.next, meaning, operands = program.instructions.get(cpu.next) or program.decode(cpu.next)
        meaning(cpu, *operands)
    after = dict(enumerate(cpu.registers[:4])) | dict(enumerate(memory.words.values(), MEMORY))
    after |= {at + i: cpu.vectors[n][i] for n, at in VECTORS.items() for i in range(words)}
    after |= {at: cpu.vectors[n][0] for n, at in MASKS.items()}
    for flag in FLAG_BITS:
        try:
            after[flag] = cpu.flags.get(g, flag)
        except Unsupported:
            continue
    return after


def defined(form, state):
    """A scan of 0 has no defined result."""
    scans = form.startswith(("bsf", "bsr"))
    return [word | 0x0202020202020202 if scans and i != FLAGS else word for i, word in enumerate(state)]


def decoded(image, start, end):
    return list(iced.Decoder(64, image.read(start, end - start)))


class Forms:
    """Those that this processor runs, and a count of the others by what it lacks."""

    def __init__(self, folder, repeats, only=""):
        self.rng = random.Random(repeats)
        wanted = [form for form in candidates(self.rng, repeats) if form.startswith(only)]
        forms, self.image = assemble(wanted, folder)
        self.all = [f for f in forms if self.image.read(f[1], 2) != b"\x8f\xea"]  # TBM's bextr
        self.runnable, self.left_out = [], Counter()
        for form, start, end in self.all:
            program, at = X86(self.image), start
            while at < end:
                at = program.decode(at).after
            if program.extensions & {"avx512f", "avx512dq"}:
                program.extensions.add("avx512bw")  # for the harness
            if lacked := program.extensions - processor.flags():
                self.left_out["+".join(sorted(lacked))] += 1
            else:
                self.runnable.append((form, start, end))

    def sample(self):
        """All forms of before AVX-512; of the others, two for each mnemonic and kind of mask."""
        seen = Counter()
        for form, start, end in self.rng.sample(self.runnable, len(self.runnable)):
            seen[key := (form.split()[0], form.count("{"))] += 1
            if self.image.read(start, 1) != b"\x62":
                seen[key] -= 1
            elif seen[key] > 2:
                continue
            yield form, start, end

    def disagreements(self, forms, count):
        program, entry, words = X86(self.image), self.image.symbol("harness").address, vector_words()
        cases = [(*form, [defined(form[0], random_state(self.rng)) for _ in range(count)]) for form in forms]
        calls = [
            Call(entry, [Block(state, True, 0)], ["@0", start])
            for _, start, _, states in cases
            for state in states
        ]
        batches = (calls[i : i + 8000] for i in range(0, len(calls), 8000))
        returns, wrong = (returned for batch in batches for returned in native.run(self.image, batch)), set()
        for form, start, end, states in cases:
            g = Graph()
            inputs = [g.input(str(i)) for i in range(SIZE)]
            try:
                symbolic = modelled(program, start, end, g, inputs, words)
            except Dependence:
                symbolic = None
            assert symbolic or KNOWN_OPERANDS.search(form), form
            for n, state in enumerate(states):
                (real,) = next(returns).blocks
                real = dict(enumerate(real)) | {f: real[FLAGS] >> bit & 1 for f, bit in FLAG_BITS.items()}
                answers = [modelled(program, start, end, g, state, words)] if n == 0 or not symbolic else []
                if symbolic:
                    values = evaluate(list(symbolic.values()), dict(zip(inputs, state, strict=True)))
                    answers.append(dict(zip(symbolic, values, strict=True)))
                if any(real[place] != value for answer in answers for place, value in answer.items()):
                    wrong.add(form)
        return sorted(wrong)


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    return Forms(tmp_path_factory.mktemp("forms"), 1)


@pytest.mark.xdist_group("instructions")
class TestForms:
    def test_each_instruction_agrees_with_the_processor(self, forms):
        assert forms.disagreements(forms.sample(), 3) == []

    def test_each_modelled_instruction_has_a_form(self, forms):
        names = {name for form, _, _ in forms.all for name in re.findall(r"(?:rep (?!ret))?\w+", form)}
        assert {*scalar.TABLE, *VECTOR_TABLE} - names == set()

    def test_no_form_is_left_out(self, forms):
        assert len(forms.runnable) + forms.left_out.total() == len(forms.all)
        if forms.left_out:
            counts = ", ".join(f"{count} need {flags}" for flags, count in forms.left_out.most_common())
            pytest.skip(f"not compared, of {len(forms.all)} forms: {counts}")

    def test_no_flag_is_given_a_value_that_the_manual_leaves_undefined(self, forms):
        program, state, checked = X86(forms.image), random_state(random.Random(0)), 0
        for form, start, end in forms.all:
            last = decoded(forms.image, start, end)[-1]
            undefined = {
                f for f in FLAG_BITS if last.rflags_undefined & getattr(iced.RflagsBits, f"{f.upper()}F")
            }
            if undefined and not form.endswith("cl"):  # a count of 0 leaves the flags alone
                assert not undefined & modelled(program, start, end, Graph(), defined(form, state)).keys(), (
                    form
                )
                checked += 1
        assert checked > 100


@pytest.mark.slow
def test_every_form_agrees_with_the_processor(tmp_path):
    forms = Forms(tmp_path, 2)
    assert forms.disagreements(forms.runnable, 6) == []


def test_a_wrong_meaning_is_caught(tmp_path, monkeypatch):
    monkeypatch.setitem(VECTOR_TABLE, "psllq", VECTOR_TABLE["pslld"])
    forms = Forms(tmp_path, 4, only="psllq")
    assert forms.disagreements(forms.runnable, 3)


def test_what_a_processor_lacks_is_counted(tmp_path, monkeypatch):
    monkeypatch.setenv(processor.HIDE, "vpclmulqdq")
    forms = Forms(tmp_path, 1, only="vpclmulqdq")
    assert sum(count for flags, count in forms.left_out.items() if "vpclmulqdq" in flags) > 4
    assert not [form for form, _, _ in forms.runnable if re.search("[yz]mm", form)]


def run_symbolically(form, folder):
    ((_, start, end),), image = assemble([form], folder)
    g = Graph()
    inputs = [g.input(str(i)) for i in range(SIZE)]
    return inputs, modelled(X86(image), start, end, g, inputs)


@pytest.mark.parametrize(
    "form",
    [
        ".byte 0x66, 0x0f, 0xc8",  # bswap ax
        ".byte 0x66, 0x63, 0xc3",  # movsxd ax, bx
        ".byte 0xf3; add rax,rbx",
        ".byte 0xf2; movsb",
        ".byte 0x67; movsb",
        ".byte 0x66; ret",
        ".byte 0xf0; add rax,rbx",
        "push ax",
        "shld ax,bx,17",
        "bt rax,3; sete al",
        "mul rbx; sets al",
    ],
)
def test_a_form_that_the_manual_leaves_undefined_stops_a_proof(tmp_path, form):
    with pytest.raises(Unsupported):
        run_symbolically(form, tmp_path)


@pytest.mark.parametrize(
    "form",
    [
        "vpshufd zmm1,zmm2,0x4e",
        "valignd zmm1,zmm2,zmm3,6",
        "vpalignr zmm1,zmm2,zmm3,8",
        "vshufi32x4 zmm1,zmm2,zmm3,0x1b",
        "mov eax,0x0f33; kmovw k1,eax; vmovdqu32 zmm1{k1},[rdi]",
        "mov eax,0xff00; kmovq k1,rax; vpblendmb zmm1{k1},zmm2,zmm3",
        "vbroadcasti32x4 zmm1,[rdi]; vinserti64x4 zmm1,zmm1,ymm17,1",
    ],
)
def test_a_move_of_whole_words_keeps_the_very_words(tmp_path, form):
    inputs, after = run_symbolically(form, tmp_path)
    assert {after[VECTORS[1] + i] for i in range(8)} <= set(inputs)


@pytest.mark.parametrize(
    ("table", "ands"), [(0x96, 0), (0x78, 1), (0x28, 1), (0xCA, 1), (0xD8, 1), (0xE8, 2)]
)
def test_ternary_logic_is_a_few_xors_and_ands(tmp_path, table, ands):
    _, after = run_symbolically(f"vpternlogq zmm1,zmm2,zmm3,{table}", tmp_path)
    ops = Counter(word.op for word in cone([after[VECTORS[1]]]))
    assert ops.keys() <= {Op.INPUT, Op.XOR, Op.AND}
    assert ops[Op.AND] == ands
