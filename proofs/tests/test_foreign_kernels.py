"""`prove --object` on code that is written and built in other people's ways."""

import ctypes
import json
import platform
import random
import re
import subprocess
from functools import cache
from pathlib import Path

import pytest
import z3

from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Settings
from taucheck.impl import toolchain
from taucheck.proofs.kernels.foreign import prove_object
from taucheck.proofs.machine import elf, native
from taucheck.proofs.machine.calls import Block, Call
from taucheck.spec.errors import BadInput, CouldNotCheck
from taucheck.spec.polynomials import parse_field

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the kernels are for x86-64")

SOURCE = Path(__file__).parent / "foreign" / "kernels.c"
POLYNOMIALS = {"233": "233,74,0", "283": "283,12,7,5,0"}
QUICK = ["reduce283", "reduce283_staged", "reduce233", "sqr283", "sqr233_shuffle", "mul233_clmul"]
RIGHT = [
    *QUICK,
    *("reduce233_bitwise", "sqr233_by_mul", "mul233_masks", "mul233_spacing5", "mul233_mirrors"),
    *("mul233_serial", "mul233_horner", "mul233_shortcut", "sqr283_table", "reduce283_branch"),
]
WRONG = {
    "wrong_spacing4": ("mul233", "can carry into a bit that is used"),
    "wrong_at_one_word": ("reduce283", "123456789abcdef"),
    "wrong_at_one_pair": ("mul233", "expected = "),
    "wrong_at_two_bits": ("mul233", f"a = {1 << 232:#x}\n  b = {1 << 71:#x}\n"),
    "wrong_not_reduced": ("reduce283", "expected = 0x0"),
    "wrong_adds_to_out": ("reduce283", "out on entry"),
    "wrong_in_place": ("mul233", "with out the same buffer as"),
    "wrong_shortcut": ("mul233", "the same buffer as b"),
    "wrong_if_all_one": ("mul233", "with out the same buffer as a, with out the same buffer as b"),
    "wrong_if_unaligned": ("reduce283", "out = 0x1"),
    "wrong_writes_input": ("reduce283", "writes to byte 72 of the input a"),
    "wrong_writes_past": ("reduce283", "writes bytes 40 to 47 of out"),
    "wrong_reads_past": ("sqr283", "reads bytes 40 to 47 of a"),
    "wrong_alignment": ("reduce283", "needs 16-byte alignment"),
}
DECLINED = {
    "declined_table": ("sqr283", r"`\w+ .*` at \S+ reads memory \(as a table look-up does\)"),
    "declined_instruction": ("reduce283", "`(rdtsc|mrs .*)` at .* not modelled"),
    "declined_overlap": ("reduce283", r"`(j|b\.)\w+ .*` at \S+ depends on where the buffers lie"),
    "declined_global": ("reduce233", "reads the global exponents_in_a_variable"),
    "declined_call": ("reduce283", "calls elsewhere"),
}
PLAIN = "-O2 -g -c"
HARDENED = "-O3 -march=haswell -fPIC -shared -s -fstack-protector-all -fcf-protection -D_FORTIFY_SOURCE=2"
ARM = "-march=armv8-a+crypto"
ARM_PLAIN = f"{ARM} {PLAIN}"
ARM_HARDENED = (
    "-O3 -march=armv8.4-a+crypto+sha3 -fPIC -shared -s -fstack-protector-all -mbranch-protection=standard "
    "-D_FORTIFY_SOURCE=2"
)
ARM_WRONG = [symbol for symbol in WRONG if symbol != "wrong_alignment"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    @cache
    def build(flags=PLAIN, compiler="gcc"):
        command = [toolchain.clang() if compiler == "clang" else toolchain.default_compiler()]
        if "armv8" in flags:
            clang = compiler == "clang"
            command = [*command, *toolchain.clang_for_aarch64()] if clang else [toolchain.aarch64_compiler()]
        target = tmp_path_factory.mktemp("foreign") / "kernels.bin"
        subprocess.run([*command, *flags.split(), SOURCE, "-o", target], check=True, capture_output=True)
        return target

    return build


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    """For a contract that fits, which test_contracts.py is about."""
    monkeypatch.setattr("taucheck.proofs.kernels.conventions.MOST_STEPS", 0)


def prove(path, symbol, like=None, settings=None, **options):
    kind, degree = re.match(r"([a-z]+)(\d+)", like or symbol).groups()
    return prove_object(
        settings or Settings(cache=False), path, symbol, kind, POLYNOMIALS[degree], **options
    )[0]


@pytest.mark.parametrize(
    ("flags", "symbol"),
    [(PLAIN, s) for s in RIGHT]
    + [(f, s) for f in ("-O0 -c", "-Os -fno-pic -c", HARDENED) for s in QUICK]
    + [(f, s) for f in (ARM_PLAIN, f"{ARM} -O0 -fpic -c", ARM_HARDENED) for s in QUICK]
    + [(ARM_PLAIN, s) for s in ("mul233_spacing5", "mul233_shortcut")],
)
def test_right_kernels_are_proved(built, flags, symbol):
    record = prove(built(flags), symbol)
    assert record.outcome == Outcome.PROVED, record.detail
    assert record.figures["instructions"] > 20
    assert (record.method == "Z3") == symbol.startswith("reduce")
    assert ("bound on carries" in record.method) == bool(re.search("spacing|mirrors|by_mul", symbol))


@pytest.mark.parametrize(
    ("flags", "symbol"), [(PLAIN, s) for s in WRONG] + [(ARM_PLAIN, s) for s in ARM_WRONG]
)
def test_wrong_kernels_get_a_replayed_counterexample(built, flags, symbol):
    like, expected = WRONG[symbol]
    record = prove(built(flags), symbol, like)
    assert record.outcome == Outcome.FAILED
    assert "replayed on the compiled code" in record.detail
    assert expected in record.detail
    assert re.search(r"kernels\.c:\d+$", record.location)


@pytest.mark.parametrize("symbol", DECLINED)
@pytest.mark.parametrize("flags", [PLAIN, ARM_PLAIN])
def test_what_stops_a_proof_is_named(built, flags, symbol):
    like, expected = DECLINED[symbol]
    record = prove(built(flags), symbol, like)
    assert record.outcome == Outcome.UNKNOWN
    assert re.search(expected, record.detail)


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "flags",
    [
        *("-O0 -c", "-O2 -fPIC -ffunction-sections -c", HARDENED, ARM_HARDENED),
        *(f"{ARM} {flags} -c" for flags in ("-O0", "-O1 -mcmodel=tiny", "-O2 -fPIC -ffunction-sections")),
        f"{ARM} -O3 -fno-pic -mcmodel=large -c",
        f"{ARM} -Os -fPIC -shared",  # linked, since clang calls its runtime for a wide shift
    ],
)
def test_every_kernel_under_other_compilers_and_flags(built, compiler, flags):
    path = built(flags, compiler)
    for symbol in RIGHT:
        record = prove(path, symbol)
        assert record.outcome == Outcome.PROVED, (symbol, record.detail)
    for symbol in ARM_WRONG if "armv8" in flags else WRONG:
        record = prove(path, symbol, WRONG[symbol][0])
        assert record.outcome == Outcome.FAILED, (symbol, record.detail)
    assert {prove(path, symbol, like).outcome for symbol, (like, _) in DECLINED.items()} == {Outcome.UNKNOWN}


def test_a_counterexample_that_does_not_replay_is_no_finding(built, monkeypatch):
    def cannot(*_):
        raise CouldNotCheck("this CPU lacks an instruction that the code uses")

    monkeypatch.setattr(native, "run", cannot)
    record = prove(built(), "wrong_at_two_bits", "mul233")
    assert record.outcome == Outcome.UNKNOWN
    assert "lacks an instruction" in record.detail


def test_the_loader_agrees_with_the_systems(built, tmp_path):
    (tmp_path / "rest.c").write_text("void elsewhere(void) {}\n")
    path = built(f"-O2 -fPIC -shared {tmp_path / 'rest.c'}")
    words = [random.Random(i).getrandbits(64) for i in range(7)] + [0]
    out = (ctypes.c_uint64 * 4)()
    ctypes.CDLL(str(path)).reduce233(out, (ctypes.c_uint64 * 8)(*words))
    for image in map(elf.load, (path, built())):
        blocks = [Block([0] * 4, True), Block(words, False)]
        (returned,) = native.run(image, [Call(image.function("reduce233").address, blocks, ["@0", "@1"])])
        assert returned.blocks[0] == list(out)


@pytest.mark.parametrize(("symbol", "files"), [("reduce283", 1), ("sqr283", 1), ("mul233_clmul", 2)])
def test_exported_obligations_hold_for_a_solver_that_knows_nothing_else(built, tmp_path, symbol, files):
    prove(built(), symbol, settings=Settings(cache=False, smtlib=tmp_path))
    assert len(list(tmp_path.iterdir())) == files
    for path in tmp_path.iterdir():
        text = path.read_text()
        damaged = [] if "operands" in path.name else [(text.replace("bvxor", "bvor"), z3.sat)]
        for obligation, expected in [(text, z3.unsat), *damaged]:
            solver = z3.SolverFor("QF_BV")
            solver.set(timeout=60_000)
            solver.from_string(obligation)
            assert solver.check() == expected


def test_the_cache_follows_the_files_content(built, tmp_path, monkeypatch):
    monkeypatch.setenv("TAUCHECK_CACHE", str(tmp_path))
    path, code = tmp_path / "k.o", built().read_bytes()
    path.write_bytes(code)
    assert prove(path, "reduce283", settings=Settings()).outcome == Outcome.PROVED
    path.write_bytes(code.replace(b"\xff\xff\xff\x07", b"\xff\xff\xff\x0f"))
    assert prove(path, "reduce283", settings=Settings()).outcome == Outcome.FAILED


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("283,12,7,5", "no constant term"),
        ("283,7,12,5,0", "out of order"),
        ("283,12,12,0", "repeats"),
        ("0", "degree 0"),
        ("9" * 5000 + ",1,0", "limit of 2048"),
        ("283,12,7,4,0", "is reducible"),
        ("6,5,4,3,2,1,0", "is reducible"),  # its factors' degrees divide 6
        *((text, "malformed") for text in ("", "283,,0", "283,-1,0", "x^7+x+1", "٧,1,0")),
    ],
)
def test_a_bad_polynomial_is_refused(text, reason):
    with pytest.raises(BadInput, match=reason):
        parse_field(text)


def test_a_polynomial_may_be_typed_with_spaces():
    assert parse_field(" 233, 074 0\r\n").exponents == (233, 74, 0)


def test_a_damaged_file_is_refused_or_judged(built, tmp_path):
    code, rng, path = built("-Os -fno-pic -c").read_bytes(), random.Random(0), tmp_path / "k.o"
    refused = 0
    for n in range(40):
        damaged = bytearray(code[: rng.randrange(len(code))] if n < 10 else code)
        for _ in range(8):
            damaged[-1 - rng.randrange(min(len(damaged), 6000))] = rng.getrandbits(8)
        path.write_bytes(damaged)
        try:
            prove(path, "reduce233")
        except BadInput:
            refused += 1
    assert 10 <= refused < 40


@pytest.mark.parametrize(
    ("changes", "status", "expected"),
    [
        ({}, 0, "proved reduce283: out = a mod f"),
        ({"--symbol": "wrong_not_reduced"}, 1, "replayed on the compiled code"),
        ({"--symbol": "wrong_in_place", "--as": "MUL", "--poly": "233,74,0"}, 1, "pass --no-alias"),
        ({"--symbol": "sqr283_table", "--as": "sqr"}, 0, "not constant time: sqr283_table"),
        ({"--symbol": "wrong_alignment"}, 1, "layout = { align = 16 }"),
        ({"--symbol": "declined_table", "--as": "sqr"}, 3, "table look-up"),
        ({"--timeout": "0.000001"}, 3, "gave up"),
        ({"--symbol": "reduce238"}, 2, "no symbol 'reduce238'; it has 'reduce2"),
        ({"--symbol": "exponents_in_a_variable"}, 2, "not a function"),
        ({"--object": SOURCE}, 2, "not an ELF object"),
        ({"--object": "absent.o"}, 2, "No such file"),
        ({"--poly": "283,12,7,4,0"}, 2, "reducible"),
        ({"--poly": None}, 2, "missing: --poly"),
    ],
)
def test_the_commands_exit_status(built, taucheck, changes, status, expected):
    options = {"--object": built(), "--symbol": "reduce283", "--as": "reduce", "--poly": POLYNOMIALS["283"]}
    done = taucheck("prove", "--no-cache", *(f"{k}={v}" for k, v in (options | changes).items() if v))
    assert done.returncode == status
    assert expected in (done.stderr if status == 2 else done.stdout)
    assert len(done.stderr.splitlines()) == (status == 2)


def test_no_alias_narrows_the_claim_and_says_so(built, taucheck, tmp_path):
    function = ("--object", built(), "--symbol", "wrong_in_place", "--as", "mul", "--poly", "233,74,0")
    assert taucheck("prove", *function, "--no-alias", "--no-cache", "--json", "out.json").returncode == 0
    (record,) = json.loads((tmp_path / "out.json").read_text())["evidence"]
    assert "with separate buffers" in record["claim"]
