"""The proofs about scalar arithmetic in machine code, on the shipped C and on planted faults."""

import random
import subprocess

import pytest
import z3

from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.impl import toolchain
from taucheck.impl.source import source_directory
from taucheck.proofs.machine import elf
from taucheck.proofs.machine.programs import program_of
from taucheck.proofs.machine.words import ONES, Graph, evaluate
from taucheck.proofs.scalars import multiword, prover, stage, steps
from taucheck.proofs.scalars.integers import Integers
from taucheck.proofs.solver import Solver

SOURCE = source_directory()
MULTIWORD, TAU, SCALAR, STEP = "src/multiword.c", "src/tau.c", "src/scalar.c", "variants/tau/step.c"
CONTRACTS = {
    contract.symbol: contract
    for contract in (
        *multiword.contracts(7),
        *multiword.integer_contracts(24),
        steps.tau_step(),
        steps.divsteps(),
        steps.variant_step(3),
    )
}


@pytest.fixture
def compiled(tmp_path):
    def compile_(file, old="", new="", compiler=toolchain.default_compiler):
        text = (SOURCE / file).read_text(encoding="utf-8")
        assert not old or text.count(old) == 1
        (tmp_path / "code.c").write_text(text.replace(old, new), encoding="utf-8")
        folders = [f"-I{folder}" for folder in (SOURCE / "include", SOURCE / "src", (SOURCE / file).parent)]
        others = [] if file == MULTIWORD else [SOURCE / MULTIWORD]
        command = [compiler(), "-O2", "-fPIC", "-shared", "-fvisibility=hidden", *folders]
        subprocess.run([*command, tmp_path / "code.c", *others, "-o", tmp_path / "code.so"], check=True)
        return program_of(elf.load(tmp_path / "code.so"))

    return compile_


def prove(program, symbol, solver=None):
    return prover.prove(program, CONTRACTS[symbol], solver or Solver())


@pytest.mark.parametrize("compiler", [toolchain.default_compiler, toolchain.aarch64_compiler])
def test_the_helpers_are_proved(compiled, compiler):
    program = compiled(MULTIWORD, compiler=compiler)
    for symbol in (s for s in CONTRACTS if s.startswith("bec_mw_")):
        verdict = prove(program, symbol)
        assert (verdict.outcome, verdict.detail) == (Outcome.PROVED, "")
        assert verdict.count > 0


ADD = "c[i] = bec_mul_add(&carry, a[i], 1, b[i] ^ flip, carry);"
FAULTS = {
    "a carry lost when b is all ones": (
        "bec_mw_add",
        MULTIWORD,
        ADD,
        "{ uint64_t t = b[i] + carry, x = a[i]; carry = x + t < t; c[i] = x + t; }",
    ),
    "a carry lost at word 5 only": (
        "bec_mw_add",
        MULTIWORD,
        ADD,
        ADD.replace("carry);", "i == 5 ? 0 : carry);"),
    ),
    "one word in 2^64": (
        "bec_mw_add",
        MULTIWORD,
        ADD,
        ADD.replace("flip,", "flip ^ (a[i] == 0x1234567890abcdef),"),
    ),
    "wrong only in place": ("bec_mw_add", MULTIWORD, ADD, f"{{ *(volatile uint64_t *)&c[i] = 0; {ADD} }}"),
    "an inverted borrow": ("bec_mw_sub", MULTIWORD, "return carry ^ 1;", "return carry;"),
    "a carry cut to 63 bits": ("bec_mw_addmul", MULTIWORD, "k, c[i], carry);", "k, c[i], carry << 1 >> 1);"),
    "a negation that lacks its 1": (
        "bec_mw_addmul_signed",
        MULTIWORD,
        "size, size & negative,",
        "size, 0,",
    ),
    "an unsigned shift": ("bec_mw_shift_right", MULTIWORD, "(int64_t)a[n - 1] >> shift", "a[n - 1] >> shift"),
    "a mask of 32 bits": ("bec_mw_select", MULTIWORD, "c, bec_mask(bit),", "c, (uint32_t)bec_mask(bit),"),
    "words that cancel": ("bec_mw_is_zero", MULTIWORD, "any |= a[i];", "any ^= a[i];"),
    "a wrong nibble": ("bec_tau_step", TAU, "0x11fd1fd1f31f31ff", "0x11fd1fd1f31f11ff"),
    "a wrong sign of the digit": ("bec_tau_step", TAU, "digit_of_class(u ^ 16)", "digit_of_class(u)"),
    "an overflow at the range's end": (
        "bec_tau_step",
        TAU,
        "(-r0 - 6 * r1) >> 4",
        "(int64_t)((uint64_t)(-r0 - 6 * r1) << 3) >> 7",
    ),
    "a step too few": ("bec_divsteps", SCALAR, "i < BEC_DIVSTEPS; i++", "i < BEC_DIVSTEPS - 1; i++"),
    "an exchange at δ = −1/2": (
        "bec_divsteps",
        SCALAR,
        "bec_mask(current >> 63)",
        "bec_mask((current - 1) >> 63)",
    ),
    "a lost sign": ("bec_step_3", STEP, "even[n] = word((int64_t)even[n - 1], 1);", "even[n] = 0;"),
    "a carry that is not passed on": (
        "bec_step_3",
        STEP,
        "r1[i] = add(&carry_1, 0, ~half);",
        "r1[i] = ~half + (i == 0); (void)carry_1;",
    ),
    "swapped operands": (
        "bec_int_sub",
        "variants/integer.c",
        "bec_mw_sub(c->w, a->w, b->w,",
        "bec_mw_sub(c->w, b->w, a->w,",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_replayed_on_the_compiled_code(compiled, fault):
    symbol, *change = FAULTS[fault]
    verdict = prove(compiled(*change), symbol)
    assert verdict.outcome is Outcome.FAILED
    assert "counterexample, replayed on the compiled code" in verdict.detail


def test_a_planted_fault_is_replayed_under_the_emulator(compiled):
    symbol, *change = FAULTS["one word in 2^64"]
    verdict = prove(compiled(*change, compiler=toolchain.aarch64_compiler), symbol)
    assert verdict.outcome is Outcome.FAILED
    assert "counterexample, replayed on the compiled code" in verdict.detail


def test_a_read_past_the_end_is_a_finding(compiled):
    verdict = prove(compiled(MULTIWORD, "i + 1 < n; i++", "i < n; i++"), "bec_mw_shift_right")
    assert verdict.outcome is Outcome.FAILED
    assert "which has 8 bytes" in verdict.detail


def test_a_branch_on_data_is_a_finding(compiled):
    verdict = prove(compiled(MULTIWORD, "any |= a[i];", "if (a[i]) return 0;"), "bec_mw_is_zero")
    assert verdict.outcome is Outcome.FAILED
    assert "depends on the data" in verdict.detail


def test_a_solver_that_gives_up_proves_nothing(compiled, monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda _: z3.unknown)
    assert prove(compiled(MULTIWORD), "bec_mw_add").outcome is Outcome.UNKNOWN


def test_exported_obligations_are_unsatisfiable(compiled, tmp_path):
    verdict = prove(compiled(MULTIWORD), "bec_mw_addmul", Solver(export=tmp_path / "smt"))
    files = list((tmp_path / "smt").iterdir())
    assert len(files) == verdict.count > 0
    for file in files:
        solver = z3.Solver()
        solver.from_file(str(file))
        assert solver.check() == z3.unsat


@pytest.mark.parametrize("seed", range(12))
def test_the_integers_admit_every_real_run(seed):
    """Facts that excluded a run could prove anything of it."""
    rng, g = random.Random(seed), Graph()
    inputs = [g.input("x"), g.input("y"), g.input("z", 0xFF0), g.input("bit", 1)]
    words = list(inputs)

    def operand():
        return rng.choice(words) if rng.random() < 0.8 else rng.choice((*prover.EDGES, 6, 0xF0F0))

    operations = [
        *(lambda f=f: f(operand(), operand()) for f in (g.add, g.sub, g.xor, g.and_, g.or_, g.less)),
        lambda: rng.choice(g.mul(operand(), operand())),
        lambda: g.shift(operand(), rng.choice((-63, -4, -1, 1, 3, 60))),
        lambda: g.shift_signed(operand(), rng.choice((1, 63))),
        lambda: g.select(g.bit(operand(), rng.choice((0, 63))), operand(), operand()),
        lambda: g.is_zero(g.xor(operand(), operand())),
    ]
    for _ in range(30):
        words.append(rng.choice(operations)())
    integers = Integers(tuple(words))
    terms = [integers(word) for word in words]
    solver = z3.Solver()
    solver.add(integers.facts)
    for _ in range(6):
        run = evaluate(words, {word: rng.choice((0, ONES, rng.getrandbits(64))) for word in inputs})
        assert solver.check([term == value for term, value in zip(terms, run, strict=True)]) == z3.sat


def evidence(**options):
    settings = Settings(Selection.named(["K-283"]), cache=False, **options)
    return [record for job in stage.jobs(settings) for record in job.run()]


@pytest.mark.slow
@pytest.mark.parametrize("compiler", [None, "clang"])
@pytest.mark.parametrize(("target", "label"), [("portable", ""), ("pmull", "pmull")])
def test_the_built_library_is_proved(compiler, target, label):
    records = evidence(compiler=compiler, targets=(target,))
    assert {r.target for r in records} == {label}
    assert [r for r in records if r.outcome is not Outcome.PROVED or not r.location or not r.count] == []
    assert {*CONTRACTS, "tau.digits"} <= {r.subject for r in records}


@pytest.mark.slow
def test_the_command_names_the_faulty_function(planted, taucheck):
    with planted(MULTIWORD, "size, size & negative,", "size, 0,") as impl:
        done = taucheck("prove", "--only=scalars", "--curve=K-283", f"--impl={impl}")
    assert done.returncode == 1
    assert "bec_mw_addmul_signed" in done.stdout
    assert "impl/src/multiword.c:" in done.stdout
