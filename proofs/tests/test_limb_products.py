"""Fong et al.'s integer multiplications: their proofs, planted faults, and the paper's counts."""

from collections import Counter

import pytest

from taucheck.evidence.record import Outcome
from taucheck.impl import toolchain
from taucheck.impl.build import compiled
from taucheck.impl.source import source_directory
from taucheck.model.fields.words import join, split
from taucheck.model.multiply import integers
from taucheck.proofs.machine import elf
from taucheck.proofs.machine.programs import program_of
from taucheck.proofs.scalars import limbs, prover
from taucheck.proofs.solver import Solver
from taucheck.spec.processor import ARCHITECTURE

SOURCE = source_directory()
CONTRACTS = {contract.symbol.removeprefix("bec_mw_mul_"): contract for contract in limbs.contracts(x86=True)}
on_x86 = pytest.mark.skipif(ARCHITECTURE != "x86_64", reason="SSE2 is x86's")


def prove(name, old="", new="", compiler=toolchain.default_compiler):
    text = (
        SOURCE / "variants" / ("fragments.c" if name == "classical" else "x86/sse2_integers.c")
    ).read_text()
    assert not old or text.count(old) == 1
    folders = [f"-I{SOURCE / folder}" for folder in ("src", "variants", "variants/x86")]
    command = [compiler(), "-O2", "-fPIC", "-shared", *folders, "-xc", "-"]
    library = compiled(command, [SOURCE / "variants" / "fragments.h"], source=text.replace(old, new))
    return prover.prove(program_of(elf.load(library)), CONTRACTS[name], Solver())


@on_x86
@pytest.mark.parametrize("compiler", [toolchain.default_compiler, toolchain.clang])
@pytest.mark.parametrize("name", CONTRACTS)
def test_each_is_proved(name, compiler):
    assert prove(name, compiler=compiler) == prover.Verdict(Outcome.PROVED, 1)


def test_the_classical_one_is_proved_for_aarch64():
    assert prove("classical", compiler=toolchain.aarch64_compiler).outcome is Outcome.PROVED


@on_x86
@pytest.mark.parametrize(
    ("name", "old", "new", "told"),
    [
        ("sse2_products", "_mm_srli_epi64(sum, BITS)", "_mm_srli_epi32(sum, BITS)", "do not add up"),
        ("sse2_operands", "if (i > 0)", "if (i > 0 && i + j != 13)", "do not add up"),
        ("classical", "low += product & UINT32_MAX;", "low += product;", "may overflow"),
    ],
)
def test_a_planted_fault_is_replayed(name, old, new, told):
    verdict = prove(name, old, new)
    assert (verdict.outcome, told in verdict.detail) == (Outcome.FAILED, True), verdict.detail


@pytest.mark.parametrize(
    ("method", "bits", "printed"),
    [(integers.operand_scanning, 32, (49, 84, 49)), (integers.product_scanning, 28, (64, 63, 15))],
)
def test_the_counts_of_example_2_2(method, bits, printed):
    a, steps = 2**224 - 1, Counter()
    digits = split(a, 224 // bits, bits)
    assert join(method(digits, digits, steps), bits) == a * a
    assert (steps["multiplications"], steps["additions"], steps["shifts"]) == printed
