"""The loader's AArch64 relocations: each way to reach a word gives that word, in the model and under QEMU."""

import subprocess

import pytest

from taucheck.impl.toolchain import aarch64_compiler
from taucheck.proofs.machine import elf, executor, native
from taucheck.proofs.machine.calls import Call
from taucheck.proofs.machine.programs import program_of
from taucheck.proofs.machine.words import Graph
from taucheck.spec.errors import BadInput

WORD = 0x0123456789ABCDEF
DATA = f"""
.section .rodata; .balign 16; .skip 0x1ab0
.globl word; local: word: .quad {WORD}, 0
.section .data.rel.ro, "aw"; .balign 8; pointers: .quad local, word + 8
.section .text.far, "ax"; .skip 0x1234
.globl far; .type far, %function; far: near: ldr x0, ={WORD}; ret
.text
"""
PAGE = "adrp x1, local"
ANYWHERE = {
    "add": f"{PAGE}; add x1, x1, :lo12:local; ldr x0, [x1]",
    "ldrb": f"{PAGE}; ldr x0, [x1, :lo12:local]; ldrb w2, [x1, :lo12:local + 1]; bfi x0, x2, 8, 8",
    "ldrh": f"{PAGE}; ldr x0, [x1, :lo12:local]; ldrh w2, [x1, :lo12:local + 2]; bfi x0, x2, 16, 16",
    "ldrw": f"{PAGE}; ldr x0, [x1, :lo12:local]; ldr w2, [x1, :lo12:local + 4]; bfi x0, x2, 32, 32",
    "ldrq": f"{PAGE}; ldr q0, [x1, :lo12:local]; fmov x0, d0",
    "adr": "adr x1, local + 3; ldr x0, [x1, -3]",
    "literal": "ldr x0, local",
    "got": "adrp x1, :got:word; ldr x1, [x1, :got_lo12:word]; ldr x0, [x1]",
    "small_got": "adrp x1, _GLOBAL_OFFSET_TABLE_; ldr x1, [x1, :gotpage_lo15:word]; ldr x0, [x1]",
    "tiny_got": "ldr x1, :got:word; ldr x0, [x1]",
    "relative": "ldr x1, pointers; ldr x0, [x1]",
    "absolute": "ldr x1, pointers + 8; ldr x0, [x1, -8]",
    "offset": "adr x1, 1f; ldrsw x2, [x1]; ldr x0, [x1, x2]; ret; 1: .word local - .",
    "call": "mov x9, x30; bl far; mov x30, x9",
    "jump": "b far",
    "if_zero": "mov x0, 0; cbz x0, near",
    "if_bit": "mov x0, 0; tbz x0, 0, near",
}
FIXED = {
    "quarters": "movz x1, :abs_g3:local; movk x1, :abs_g2_nc:local; movk x1, :abs_g1_nc:local; "
    "movk x1, :abs_g0_nc:local; ldr x0, [x1]"
}


def compiled(folder, text, *flags):
    (folder / "code.s").write_text(text + "\n")
    subprocess.run([aarch64_compiler(), *flags, "code.s", "-o", "code"], cwd=folder, check=True)
    return elf.load(folder / "code")


@pytest.mark.parametrize(
    ("flag", "ways"), [("-c", ANYWHERE | FIXED), ("-shared", ANYWHERE)], ids=["object", "library"]
)
def test_each_relocation_reaches_its_target(tmp_path, flag, ways):
    image = compiled(tmp_path, DATA + "\n".join(f"by_{n}: {code}; ret" for n, code in ways.items()), flag)
    entries = [image.function(f"by_{name}").address for name in ways]
    machines = (program_of(image).machine(Graph(), executor.Path([])) for _ in ways)
    modelled = [machine.call(entry, []) for machine, entry in zip(machines, entries, strict=True)]
    emulated = [back.result for back in native.run(image, [Call(entry, [], []) for entry in entries])]
    for results in (modelled, emulated):
        assert dict(zip(ways, results, strict=True)) == dict.fromkeys(ways, WORD)


def test_instructions_are_counted_as_they_run(tmp_path):
    image = compiled(tmp_path, "f: mov x0, 5; 1: subs x0, x0, 1; b.ne 1b; ret", "-c")
    machine = program_of(image).machine(Graph(), executor.Path([]))
    machine.call(image.function("f").address, [])
    assert machine.steps == 1 + 5 * 2 + 1


@pytest.mark.parametrize(("flag", "kind"), [("-mbig-endian", "big-endian"), ("-Wa,-mabi=ilp32", "32-bit")])
def test_the_other_aarch64_abis_are_refused(tmp_path, flag, kind):
    with pytest.raises(BadInput, match=f"is for .*{kind}"):
        compiled(tmp_path, "f: ret", "-c", flag)
