"""Random programs that branch on data and index by it, followed and then compared with the processor."""

import itertools
import random
import subprocess

import pytest

from taucheck.impl.toolchain import default_compiler
from taucheck.proofs.kernels import variable_time
from taucheck.proofs.kernels.algebra import Forms
from taucheck.proofs.kernels.disjoint import with_xors
from taucheck.proofs.machine import elf, executor, native
from taucheck.proofs.machine.calls import Call
from taucheck.proofs.machine.memory import Unsupported
from taucheck.proofs.machine.narrow import Narrow
from taucheck.proofs.machine.words import ONES, Graph, evaluate
from taucheck.proofs.machine.x86.program import X86
from taucheck.spec import processor

pytestmark = pytest.mark.skipif(processor.ARCHITECTURE != "x86_64", reason="the programs are for x86-64")

REGISTERS = ("rdi", "rsi", "rdx", "rcx")
TABLE = "[rsp+8*rax-64]"


def program(rng, labels):
    def statement(depth):
        x, y, k = *rng.sample(REGISTERS, 2), rng.choice((0, 1, 2, 63))
        index = f"mov rax,{y}; shr rax,{k}; and eax,3"
        plain = [
            *(f"{op} {x},{y}" for op in ("xor", "xor", "and", "or", "add", "sub", "mov")),
            *(f"{op} {x},{k}" for op in ("shl", "shr", "and", "xor", "sub")),
            *(
                f"{index}; {access}"
                for access in (f"xor {x},{TABLE}", f"mov {TABLE},{x}", f"xor {TABLE},{x}")
            ),
            f"{index}; sub rax,{k}; mov r8,rax; neg r8; or rax,r8; sar rax,63; and {x},rax",
            f"lea rax,[rsp+{y}*8]; lea r8,[{y}*8+40]; sub rax,r8; xor {x},[rax]",
            f"mov rax,{x}; shl rax,8; shr rax,8; or {x},rax",
        ]
        if not depth or rng.random() < 0.6:
            return rng.choice(plain)
        test = rng.choice(
            (
                f"bt {x},{k}; jc",
                f"test {x},{x}; jz",
                f"test {x},3; jnz",
                f"cmp {x},{y}; jb",
                f"cmp {x},{y}; je",
                f"mov rax,{x}; or rax,{y}; jz",
            )
        )
        other, end, copied = next(labels), next(labels), rng.choice(("", f"bt {y},{k}; jc L{{}}"))
        ways = [f"{block(depth - 1)}; {copied.format(end)}; cmp {x},{y}" for _ in range(2)]
        return f"{test} L{other}; {ways[0]}; jmp L{end}; L{other}: {ways[1]}; L{end}: cmovb {y},{x}"

    def block(depth):
        return "; ".join(statement(depth) for _ in range(rng.randrange(1, 4)))

    fill = "; ".join(f"mov [rsp+{8 * i - 64}],{r}" for i, r in enumerate(REGISTERS))
    digest = "; ".join(
        f"rol rax,7; xor rax,{x}" for x in (*REGISTERS, *(f"[rsp+{8 * i - 64}]" for i in range(4)))
    )
    return f"{fill}; {block(2)}; {block(2)}; xor eax,eax; {digest}; ret"


def disagreements(folder, count):
    rng, labels = random.Random(count), itertools.count()
    texts = [program(rng, labels) for _ in range(count)]
    (folder / "f.s").write_text(
        ".intel_syntax noprefix\n" + "".join(f"f{i}: {t}\n" for i, t in enumerate(texts))
    )
    subprocess.run([default_compiler(), "-c", "f.s"], cwd=folder, check=True)
    image, wrong, followed = elf.load(folder / "f.o"), [], 0
    trials = [[rng.choice((0, 1, 2, 3, ONES, rng.getrandbits(64))) for _ in REGISTERS] for _ in range(24)]
    entries = [image.symbol(f"f{i}").address for i in range(count)]
    real = native.run(image, [Call(entry, [], trial) for entry in entries for trial in trials])
    for i, entry in enumerate(entries):
        g, forms, leaks = Graph(), Forms(), {}
        inputs = [g.input(name) for name in REGISTERS]
        try:
            result = variable_time.Follower(X86(image).machine(g, executor.Path([])), forms, leaks).call(
                entry, inputs
            )
        except Unsupported:
            continue
        followed += bool(leaks)
        ways = [result, *with_xors(g, Narrow(g).expanded([result]), forms, 60)]
        found = [evaluate(ways, dict(zip(inputs, trial, strict=True))) for trial in trials]
        if found != [[back.result] * 2 for back in real[i * len(trials) :][: len(trials)]]:
            wrong.append(texts[i])
    assert followed > 0.8 * count
    return wrong


@pytest.mark.parametrize("count", [50, pytest.param(400, marks=pytest.mark.slow)])
def test_the_followed_program_computes_what_the_processor_does(tmp_path, count):
    assert disagreements(tmp_path, count) == []


def test_a_merge_that_forgets_one_way_is_caught(tmp_path, monkeypatch):
    monkeypatch.setattr(variable_time.Follower, "_chooser", lambda *_: lambda clear, set_: clear)
    assert disagreements(tmp_path, 20)
