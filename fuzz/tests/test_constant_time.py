"""The constant-time stage, its methods, and the page that says what is declassified."""

import platform
import re
import shlex
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from taucheck.constant_time import driver, stage, stepper, taint
from taucheck.constant_time.driver import RAN, Flags, Item
from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.impl import toolchain
from taucheck.impl.build import RELEASE, RELEASE_CLANG
from taucheck.spec.backends import NATIVE_BACKENDS, ON_AARCH64, on_processor
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.registry import BUILT_IN

ROOT = Path(__file__).parents[2]
K283 = Settings(Selection.named(["K-283"]), on_processor())
FASTEST = on_processor()[-1]
CURVE = K283.selection.curves[0]
SELECT = "    bec_mw_select(c->w, bit, a->w, b->w, F->words);\n"
LEAKS = {
    "a branch": "    if (bit)\n        bec_wipe(&F, 0);\n",
    "an address": "    static const volatile uint8_t table[2];\n    bit |= table[bit];\n",
}
EMULATED_LEAKS = LEAKS | {"an operand of a division": "    bit &= bec_opaque(7) / bec_opaque(bit + 5);\n"}
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


@pytest.fixture(autouse=True)
def tools_can_run(request):
    try:
        if "valgrind" in request.node.name:
            toolchain.valgrind()
        if "MemorySanitizer" in request.node.name:
            toolchain.require_sanitizer("memory")
    except toolchain.CannotRunHere as reason:
        pytest.skip(str(reason))


def outcomes(jobs):
    return [record for job in jobs for record in job.run()]


def test_every_public_function_is_checked_or_takes_no_secret():
    header = (ROOT / "impl/include/bec.h").read_text()
    public = {name for name in re.findall(r"^BEC_API .*?(bec_\w+)\(", header, re.M) if "_vartime" not in name}
    about_curves = {name for name in public if name.startswith("bec_curve_")}
    exempt = about_curves | {"bec_field_size", "bec_scalar_size", "bec_status_message"}
    assert public - set(driver.make([CURVE.field], RELEASE, None).checks()) == exempt


def test_every_kernel_is_checked():
    table = (ROOT / "impl/src/kernels.h").read_text().partition("typedef struct bec_kernels")[2]
    kernels = re.findall(r"^ +\w+ \(?\*(\w+)[;)]", table, re.M)
    checks = driver.make([CURVE.field], RELEASE, None).checks()
    assert {f"kernel/{name}" for name in kernels} == {name for name in checks if name.startswith("kernel/")}


def test_the_soundness_page_lists_every_use_of_the_declassifying_macro():
    """And of the function that applies it for the public interface."""
    uses = Counter()
    for path in (ROOT / "impl").glob("*/**/*.[ch]"):
        function = None
        for line in path.read_text().splitlines():
            if defined := re.match(r"\w.*?(\w+)\(", line):
                function = defined[1]
            elif line.startswith(" ") and re.search(
                r"(BEC_DECLASSIFY|bec_declassify|bec_require_secret)\(", line
            ):
                uses[str(path.relative_to(ROOT)), function] += 1
    page = (ROOT / "docs/soundness.md").read_text()
    assert uses
    assert Counter(re.findall(r"^\| `(impl/\S+)` \| `(\w+)` \|", page, re.M)) == uses


@x86_only
@pytest.mark.parametrize(
    "jobs",
    [stage.sanitizer_jobs, partial(stage.valgrind_jobs, flavour=RELEASE)],
    ids=["MemorySanitizer", "valgrind"],
)
def test_libbec_passes_and_the_variable_time_variants_do_not(jobs):
    records = [record for record in outcomes(jobs(K283)) if record.outcome is not Outcome.NOT_RUN]
    assert {record.outcome for record in records} == {Outcome.PASSED}
    assert sum("_vartime" in record.subject for record in records) == 2
    assert {"bec_ecdsa_sign", "kernel/mul"} < {record.subject for record in records}


@x86_only
@pytest.mark.parametrize("leak", LEAKS)
@pytest.mark.parametrize("method", ["MemorySanitizer", "valgrind", "stepping"])
def test_each_method_names_a_planted_leak(planted, method, leak):
    with planted("src/field.c", SELECT, LEAKS[leak] + SELECT) as impl:
        settings = replace(K283, impl=impl)
        if method == "stepping":
            check, backend = stage.stepping(settings, RELEASE, 2).check, FASTEST
        else:
            made = driver.make([CURVE.field], RELEASE if method == "valgrind" else driver.MEMORY, impl)
            run = partial(taint.run, valgrind=method == "valgrind")
            check, backend = stage.Method(method, made, run, settings).check, "portable"
        leaky, sound = check([Item(backend, CURVE.field, name) for name in ("bec_fe_select", "bec_fe_equal")])
    assert (leaky.outcome, sound.outcome) == (Outcome.FAILED, Outcome.PASSED)
    assert leaky.location.startswith("impl/src/field.c:")
    assert leak in leaky.detail
    assert "--impl" in leaky.reproduce


@pytest.mark.skipif(ON_AARCH64, reason="AArch64 is not emulated here")
@pytest.mark.parametrize("leak", EMULATED_LEAKS)
def test_the_emulator_names_a_planted_leak(planted, leak):
    with planted("src/field.c", SELECT, EMULATED_LEAKS[leak] + SELECT) as impl:
        check = stage.tracing(replace(K283, impl=impl)).check
        leaky, sound = check([Item("pmull", CURVE.field, name) for name in ("bec_fe_select", "bec_fe_equal")])
    assert (leaky.outcome, sound.outcome) == (Outcome.FAILED, Outcome.PASSED)
    assert leaky.location.startswith("impl/src/field.c:")
    assert leaky.detail.startswith(f"{leak} differs")


@pytest.mark.skipif(ON_AARCH64, reason="AArch64 is not emulated here")
def test_an_emulator_that_traces_nothing_gives_no_verdict():
    method = stage.tracing(K283)
    # The shell drops the four words that load the plugin.
    runner = ("sh", "-c", f'shift 4; exec {shlex.join(method.driver.runner)} "$@"', "sh")
    blind = replace(method, driver=replace(method.driver, runner=runner))
    (record,) = blind.check([Item("pmull", CURVE.field, "kernel/mul")])
    assert (record.outcome, record.detail) == (
        Outcome.UNKNOWN,
        "the call failed: the emulator traced nothing",
    )


def test_a_method_that_sees_nothing_fails_its_controls():
    """The release build, run natively, has nothing that follows the marks."""
    blind = stage.Method(
        "none", driver.make([CURVE.field], RELEASE, None), partial(taint.run, valgrind=False), K283
    )
    assert [record.outcome for record in blind.check_controls("portable")] == [Outcome.UNKNOWN] * 2


@x86_only
def test_valgrind_never_tests_another_backend_in_place_of_the_one_asked():
    made = driver.make([CURVE.field], RELEASE, None)
    running = made.ask("backends", taint.memcheck())
    verdicts = taint.run(
        made, [Item(name, CURVE.field, "kernel/add") for name in NATIVE_BACKENDS], 0, valgrind=True
    )
    assert verdicts == [RAN if name in running else "cannot run" for name in NATIVE_BACKENDS]


@pytest.mark.parametrize(
    ("code", "addresses"),
    [
        ("c4e37544140e00", 1),  # vpclmulqdq ymm2, ymm1, [rsi + rcx], 0
        ("62f3754844140e00", 1),  # vpclmulqdq zmm2, zmm1, [rsi + rcx], 0
        ("62f3f54825d396", 0),  # vpternlogq zmm2, zmm1, zmm3, 0x96
        ("488d040e", 0),  # lea rax, [rsi + rcx]
        ("f3a4", 2),  # rep movsb
        ("48f7f1", 3),  # div rcx
    ],
)
def test_what_an_instruction_exposes(code, addresses):
    assert len(stepper.decode(bytes.fromhex(code)).exposes) == addresses


def test_an_evex_address_has_its_own_registers():
    evex, plain = bytes.fromhex("6293754844148800"), bytes.fromhex("4b8b0488")  # both at [r8 + 4 r9]
    assert stepper.decode(evex).exposes == stepper.decode(plain).exposes != ()


@pytest.mark.parametrize("code", ["c4e2ed91040f", "62f2fd4991040f"], ids=["VEX", "EVEX"])
def test_a_gather_is_refused(code):
    with pytest.raises(CouldNotCheck, match=r"[yz]mm1"):
        stepper.decode(bytes.fromhex(code))


def test_the_mask_of_a_load_is_exposed_or_else_refused():
    # kmovw k1, eax; vpcmpeqq k1, zmm0, zmm1; vmovdqu64 zmm0{k1}, [rdi]
    move, compare, load = (
        stepper.decode(bytes.fromhex(c)) for c in ("c5f892c8", "62f2fd4829c9", "62f1fe496f07")
    )
    registers, masks = list(range(100, 127)), {}
    stepper.exposed(move, registers, masks)
    assert stepper.exposed(load, registers, masks) == [114, 110]
    stepper.exposed(compare, registers, masks)
    with pytest.raises(CouldNotCheck, match="what memory"):
        stepper.exposed(load, registers, masks)


def test_a_sanitizer_that_cannot_run_here_is_not_run(monkeypatch):
    def refuse(_):
        raise toolchain.CannotRunHere("no room for its shadow")

    monkeypatch.setattr(toolchain, "require_sanitizer", refuse)
    monkeypatch.setattr(stage, "valgrind_jobs", lambda *_, **__: ())
    records = outcomes(stage.jobs(replace(K283, targets=("portable",))))
    assert [(r.method, r.outcome) for r in records] == [("MemorySanitizer", Outcome.NOT_RUN)]


@x86_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("curve", "flavour"),
    [("K-163", RELEASE), ("B-163", RELEASE), ("K-283", RELEASE), ("K-163", RELEASE_CLANG)],
)
def test_single_stepping_with_all_three_sets_of_secrets(curve, flavour):
    """The gate has no time for this. On K-283 and for clang, the two operations that it steps elsewhere."""
    whole = curve != "K-283" and flavour is RELEASE
    curve = BUILT_IN.curve(curve)
    method = stage.stepping(Settings(Selection.named([curve.name])), flavour, sets=3)
    checks = method.driver.checks()
    items = [
        item
        for item in method.items(
            sorted({FASTEST, *set(stage.STEPPED) & set(on_processor())}), [curve.field, curve]
        )
        if item.check in stage.STEPPED_MULTIPLICATIONS
        or (whole and Flags.MULTIPLIES not in checks[item.check])
    ]
    assert {record.outcome for record in method.check(items)} == {Outcome.PASSED}


@x86_only
def test_stepping_that_is_left_out_for_time_says_so_and_can_be_required(monkeypatch):
    settings = replace(K283, targets=(FASTEST,))
    monkeypatch.setattr(stage, "STEPPED_DEGREE", 239)
    *_, skipped = stage.stepping_jobs(settings)
    assert [record.outcome for record in skipped.run()] == [Outcome.NOT_RUN]
    required = stage.stepping_jobs(replace(settings, require_all=True))
    assert sum(job.label.startswith(CURVE.name) for job in required) == len(stage.STEPPED_MULTIPLICATIONS)
