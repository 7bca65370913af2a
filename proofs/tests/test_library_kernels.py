"""The kernel prover on libbec: it accepts the library, and rejects faults planted in its source and code."""

import platform
import struct
from dataclasses import replace

import pytest

from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.impl.build import NO_INT128, build
from taucheck.proofs.kernels import library, stage, tables
from taucheck.proofs.kernels.contracts import library_claims
from taucheck.proofs.kernels.prover import Prover
from taucheck.proofs.machine import elf
from taucheck.proofs.machine.x86.program import X86
from taucheck.proofs.solver import Solver
from taucheck.spec import processor
from taucheck.spec.backends import AARCH64_BACKENDS, NATIVE_BACKENDS, backend_name
from taucheck.spec.registry import BUILT_IN

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="these tests patch x86-64 code")
FIELD = BUILT_IN.find("gf283")
K283 = Settings(Selection.named(["K-283"]), cache=False)


def evidence(settings, flavour=None):
    return [record for job in stage.jobs(settings, flavour) for record in job.run()]


def failures(records):
    return {r.subject: r for r in records if r.outcome not in (Outcome.PROVED, Outcome.NOT_RUN)}


@pytest.fixture
def image():
    return elf.load(build([FIELD], ["bec_shared"]).library)


@pytest.mark.parametrize("targets", [NATIVE_BACKENDS, AARCH64_BACKENDS], ids=["x86-64", "AArch64"])
def test_every_kernel_is_proved_and_has_its_place(targets):
    records = evidence(replace(K283, targets=targets))
    assert failures(records) == {}
    proved = {r.subject: r for r in records if r.outcome == Outcome.PROVED}
    for target, backend in zip(targets, map(backend_name, targets), strict=True):
        for name in library_claims(FIELD, backend):
            record = proved[f"bec_gf283_{backend}_{name}"]
            assert record.target == target
            assert record.figures["instructions"] > 0
    assert "for a of degree below 283; c may start at a" in proved[f"bec_gf283_{backend}_sqrt"].claim
    assert {r.method for name, r in proved.items() if "reduce" in name} == {"Z3"}
    assert all(r.location.startswith("impl/") for r in proved.values())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "flavour"),
    [
        (Settings(compiler="clang"), None),
        (Settings(targets=("portable",)), NO_INT128),
        (Settings(targets=AARCH64_BACKENDS), None),
        (Settings(targets=AARCH64_BACKENDS, compiler="clang"), None),
    ],
    ids=["clang", "no-int128", "aarch64", "aarch64-clang"],
)
def test_the_other_builds_are_proved_on_every_field(settings, flavour):
    records = evidence(settings, flavour)
    assert failures(records) == {}
    assert {r.domain for r in records} == {field.name for field in settings.selection.fields}


def fault(file, old, new, backend, subject, detail, slow=True):
    marks = [pytest.mark.slow] if slow else []
    return pytest.param(file, old, new, backend, subject, detail, id=subject, marks=marks)


@pytest.mark.parametrize(
    ("file", "old", "new", "backend", "subject", "detail"),
    [
        fault(
            "simd/factored.h",
            "v1_shl(t1, 37)",
            "v1_shl(t1, 36)",
            "pclmul",
            "reduce_factored",
            "replayed",
            False,
        ),
        fault("simd/neon_matrix.h", "v1_words(4, 8)", "v1_words(4, 4)", "pmull", "linear", "replayed", False),
        fault(
            "portable/clmul.h",
            "(a & (every_fifth << i))",
            "(a & (0x1111111111111111u << i % 4))",
            "portable",
            "mul",
            "can carry",
        ),
        fault(
            "src/parameters.h",
            "gf283_TRACE 1, 0, 0, 0, 0x8000",
            "gf283_TRACE 1, 0, 0, 0, 0x4000",
            "pclmul",
            "trace",
            "replayed",
        ),
        fault("src/field.c", "k >= 4; k -= 4", "k >= 4; k -= 3", "portable", "bec_fe_inv", "it computes a^"),
        fault(
            "src/halftrace.c",
            "odd < F->m; odd",
            "odd < F->m - 2; odd",
            "portable",
            "bec_halftrace_matrix",
            "z^281",
        ),
    ],
)
def test_a_fault_in_the_source_is_found_and_placed(planted, file, old, new, backend, subject, detail):
    with planted(file, old, new) as impl:
        found = failures(evidence(replace(K283, targets=(backend,), impl=impl)))
    record = found[subject if subject.startswith("bec_") else f"bec_gf283_{backend}_{subject}"]
    assert record.outcome == Outcome.FAILED
    assert detail in record.detail
    assert subject in ("mul", "trace", "linear") or record.location.startswith(f"impl/{file}:")
    assert f"--impl={impl}" in record.reproduce


@pytest.mark.parametrize("hidden", ["vpclmulqdq", "pclmulqdq"])
def test_a_backend_that_the_processor_lacks_is_proved_and_its_fault_is_found(image, monkeypatch, hidden):
    monkeypatch.setenv(processor.HIDE, hidden)
    claim, function = (
        library_claims(FIELD, "vpclmul")["mul_pair"],
        image.function("bec_gf283_vpclmul_mul_pair"),
    )
    program = X86(image)
    assert Prover(program, function.address, claim, Solver(), "").prove().outcome == Outcome.PROVED
    product = next(i for i in program.instructions.values() if i.text.startswith("vpclmulqdq ymm"))
    image.memory[product.after - 1 - elf.BASE] ^= 1  # another word of the operand
    verdict = Prover(X86(image), function.address, claim, Solver(), "").prove()
    assert (verdict.outcome, verdict.emulated) == (Outcome.FAILED, True)


def test_missing_unclaimed_and_miswired_kernels_and_a_wrong_chain_fail(image, monkeypatch):
    sqr, table = (image.symbol(f"bec_gf283_pclmul_{name}") for name in ("sqr", "instance"))
    image.symbols = [replace(s, name=s.name.replace("_pclmul_sqrt", "_pclmul_cube")) for s in image.symbols]
    struct.pack_into("<Q", image.memory, table.address - elf.BASE, sqr.address)
    image.memory[image.symbol("plain_gf283").address - elf.BASE + 4] += 1  # the first step's squarings
    monkeypatch.setattr(library, "_image", lambda *_: image)
    found = failures(evidence(replace(K283, targets=("pclmul",))))
    assert {name.removeprefix("bec_gf283_pclmul_"): r.detail[:20] for name, r in found.items()} == {
        "cube": "no claim is made abo",
        "sqrt": "the library has no s",
        "instance": "its entry add is bec",
        "bec_fe_inv_by_chain": found["bec_fe_inv_by_chain"].detail[:20],
    }
    assert {r.outcome for r in found.values()} == {Outcome.FAILED}


@pytest.mark.parametrize("kernel", library_claims(FIELD, "pclmul"))
def test_every_claim_fails_on_code_that_does_nothing(image, kernel):
    address = image.function(f"bec_gf283_pclmul_{kernel}").address
    image.memory[address - elf.BASE : address - elf.BASE + 3] = bytes.fromhex("31c0c3")  # xor eax, eax; ret
    verdict = Prover(X86(image), address, library_claims(FIELD, "pclmul")[kernel], Solver(), kernel).prove()
    assert verdict.outcome == Outcome.FAILED
    assert "replayed" in verdict.detail


@pytest.mark.parametrize(
    ("code", "detail"),
    [
        ("f606017400c3", "is a branch that depends on the data"),  # test byte [rsi], 1; je .+2; ret
        (
            "0fb6068a0406c3",
            "at an address that depends on the data",
        ),  # movzx eax, byte [rsi]; mov al, [rsi+rax]
        ("31dbc3", "without having restored rbx"),  # xor ebx, ebx; ret
        ("488b442408c3", "outside its own frame"),  # mov rax, [rsp+8]; ret
    ],
)
def test_in_libbec_a_leak_or_a_broken_convention_is_a_finding(image, code, detail):
    address = image.function("bec_gf283_portable_sqr").address
    image.memory[address - elf.BASE : address - elf.BASE + len(code) // 2] = bytes.fromhex(code)
    verdict = Prover(X86(image), address, library_claims(FIELD, "portable")["sqr"], Solver(), "sqr").prove()
    assert verdict.outcome == Outcome.FAILED
    assert detail in verdict.detail


def test_the_other_root_is_not_the_half_trace():
    lines = build([FIELD]).describe("--backend", "portable", "--tables")
    (line,) = (line for line in lines if line.startswith("gf283 matrix halftrace"))
    images = [int(n, 16) for n in line.split()[3:]]
    assert tables.halftrace_fault(FIELD, images) == ""
    assert "z^7 " in tables.halftrace_fault(FIELD, [*images[:7], images[7] ^ 1, *images[8:]])
    assert "z^0 " in tables.power_fault(FIELD, 35, images)
