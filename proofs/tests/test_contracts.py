"""`prove --contract`: each shape is proved when it is right and refuted when it is not."""

import json
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from taucheck.evidence.record import About, Outcome
from taucheck.evidence.stage import Settings
from taucheck.impl import toolchain
from taucheck.proofs.kernels.contract_file import written
from taucheck.proofs.kernels.foreign import contract_jobs
from taucheck.spec import processor
from taucheck.spec.errors import BadInput

pytestmark = pytest.mark.skipif(processor.ARCHITECTURE != "x86_64", reason="some kernels are for x86-64")

SOURCE = Path(__file__).parent / "foreign" / "shapes.c"
F127, F128, F233, F571 = [127, 63, 0], [128, 7, 2, 1, 0], [233, 74, 0], [571, 10, 5, 2, 0]
PLAIN = {"poly": F233, "args": ["c", "a", "b"], "claim": "c = a*b"}
VALUES = {"args": ["a", "b"], "layout": {"pass": "value"}}
HALVES = {"args": ["a", "b"], "layout": {"pass": "value", "bits": 32, "limb": 32}, "exact": True}
WIDE = {"args": ["a", "b"], "poly": F128, "exact": True, "arg": {"c": {"pass": "vector"}}}
LAZY = {"layout": {"bits": 256}}
ANYWHERE = {
    "output_last": {"args": ["a", "b", "c"], "arg": {"c": {"aliases": ["a", "b"]}}},
    "in_place": {"args": ["a", "b"], "claim": "a = a*b", "arg": {"a": {"aliases": ["b"]}}},
    "accumulate": {"claim": "c = c + a*b"},
    "reduce_in_place": {"args": ["a"], "claim": "c = a", "arg": {"a": {"bits": 512}, "c": {"in": "a"}}},
    "by_value": VALUES | {"poly": F127},
    "on_the_stack": VALUES | {"poly": F127, "args": [1, 2, 3, 4, 5, "a", 6, "b"]},
    "in_vectors": {"poly": F128, "args": ["a", "b"], "layout": {"pass": "vector"}},
    "large_result": {"args": ["a", "b"]},
    "with_context": {"args": ["ctx", "c", "a"], "arg": {"ctx": {"words": [4, "b"], "bytes": 80}}},
    "by_flag": {"globals": {"have_clmul": 1}},
    "hidden": {"args": ["c", "a"], "claim": "c = a^2"},
    "big_endian": {"layout": {"order": "big", "align": 1}},
    "reflected_input": {"poly": F128, "arg": {"a": {"order": "gcm"}}},
    "ghash": {"poly": F128, "layout": {"order": "gcm"}},
    "limbs32": {"poly": [131, 8, 3, 2, 0], "layout": {"limb": 32, "align": 4}},
    "unsaturated": {
        "layout": {"radix": 59, "limb_bits": 64, "bits": 241},
        "arg": {"c": {"limb_bits": 59, "bits": 233}},
    },
    "montgomery": {"poly": [128, 127, 126, 121, 0], "claim": "c = a*b/z^128"},
    "lazy": LAZY,
    "unreduced": {"exact": True},
    "square_root": {"poly": F127, "args": ["c", "a"], "claim": "c = sqrt(a)"},
    "two_results": {"args": ["r", "s", "a", "b", "c"], "claim": ["r = a^2*b + a*c", "s = a*a"]},
    "by_masks": HALVES,
    "overlapping_ors": {"exact": True, "layout": {"bits": 64}},
}
ON_X86 = {
    "aligned": {"poly": F128, "layout": {"align": 16}},
    "large_values": VALUES,
    "by_avx512": WIDE,
    "by_gfni": {"args": ["a"], "claim": "c = a^2", "exact": True, "layout": {"pass": "vector", "bits": 256}},
}
LEAKING = {
    "comb": {"poly": F571},
    "table_square": {"poly": F571, "args": ["c", "a"], "claim": "c = a^2"},
    "from_the_top": {"poly": F571},
    "from_the_bottom": {"poly": F571},
    "until_zero": VALUES | {"poly": [63, 1, 0]},
    "skips_zeros": {},
    "buckets": HALVES,
}
RIGHT = ANYWHERE | ON_X86 | LEAKING
LONG = ("comb", "from_the_top", "from_the_bottom")
WRONG = {
    "wrong_lazy": LAZY,
    "wrong_entry": {"poly": F127, "args": ["c", "a"], "claim": "c = a^2"},
    "wrong_on_one_path": RIGHT["until_zero"],
    "wrong_at_zero": {},
    "wrong_mask": WIDE,
}
ARM = "AArch64"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    @cache
    def build(kind="gcc", level="-O2"):
        compiler = {
            "gcc": toolchain.default_compiler,
            "clang": toolchain.clang,
            ARM: toolchain.aarch64_compiler,
        }
        target = tmp_path_factory.mktemp("shapes") / "shapes.o"
        flag = "-march=armv8-a+crypto" if kind == ARM else "-mpclmul"
        subprocess.run([compiler[kind](), level, flag, "-g", "-fPIC", "-c", SOURCE, "-o", target], check=True)
        return target

    return build


def records_of(path):
    return [record for job in contract_jobs(Settings(cache=False), path) for record in job.run()]


def contract(folder, objects, symbol, keys):
    path = folder / "contract.toml"
    path.write_text("\n".join(written([str(o) for o in objects], {"symbol": symbol} | PLAIN | keys)))
    return path


@pytest.fixture
def prove(built, tmp_path):
    def run(symbol, keys, *build):
        return records_of(contract(tmp_path, [built(*build)], symbol, keys))

    return run


def cases(symbols, *build):
    slow = [pytest.mark.slow]
    return [
        pytest.param(s, build, marks=slow if s in LONG or build[1:] else [], id="-".join((s, *build)))
        for s in symbols
    ]


@pytest.mark.parametrize(
    ("symbol", "build"),
    [
        *cases(RIGHT),
        *cases(["on_the_stack", "in_vectors", "large_result", "skips_zeros"], ARM),
        *cases(RIGHT, "gcc", "-O0"),
        *cases([s for s in RIGHT if s != "by_gfni"], "clang", "-O3"),  # it passes that vector in memory
        *cases([s for s in ANYWHERE | LEAKING if s != "until_zero"], ARM, "-O3"),
    ],
)
def test_a_right_kernel_is_proved_and_its_timing_judged_apart(prove, symbol, build):
    values, *timing = prove(symbol, RIGHT[symbol], *build)
    assert values.outcome is Outcome.PROVED, values.detail
    assert ("no branch or address depends on data" in values.claim) == (symbol not in LEAKING)
    expected = [("not constant time", About.BOOKKEEPING)] if symbol in LEAKING else []
    assert [(r.claim, r.about) for r in timing] == expected


@pytest.mark.parametrize(
    ("symbol", "build"),
    [*cases(ANYWHERE | ON_X86), *cases(["on_the_stack", "in_vectors", "large_result"], ARM), *cases(LONG)],
)
def test_the_replay_passes_each_shape_as_the_proof_does(prove, monkeypatch, symbol, build):
    """With one more term the claim is false, and the real code must then give the true value."""
    monkeypatch.setattr("taucheck.proofs.kernels.foreign.Search.nearly_always_fails", lambda _: False)
    claim = (PLAIN | RIGHT[symbol])["claim"]
    first, *rest = [claim] if isinstance(claim, str) else claim
    record = prove(symbol, RIGHT[symbol] | {"claim": [f"{first} + a", *rest]}, *build)[0]
    assert record.outcome is Outcome.FAILED
    shown = [
        (name, int(value, 16)) for name, value in re.findall(r"^  (\w).* = (0x\w+)$", record.detail, re.M)
    ]
    assert shown[-2][1] ^ shown[-1][1] == dict(reversed(shown))["a"] != 0


@pytest.mark.parametrize("symbol", WRONG)
def test_a_wrong_kernel_gets_a_replayed_counterexample(prove, monkeypatch, symbol):
    monkeypatch.setattr("taucheck.proofs.kernels.conventions.MOST_STEPS", 50_000)
    record = prove(symbol, WRONG[symbol])[0]
    assert record.outcome is Outcome.FAILED
    assert "counterexample, replayed" in record.detail
    assert ("This contract fits" in record.detail) == (symbol == "wrong_lazy")  # on reduced inputs


@pytest.mark.parametrize(
    ("symbol", "keys"),
    [
        ("by_flag", {"globals": {"have_clmul": 0}}),
        ("unsaturated", {"layout": {"radix": 59}, "arg": {"c": {"radix": 58, "bytes": 32, "bits": 232}}}),
        ("two_results", RIGHT["two_results"] | {"arg": {"s": {"aliases": ["b"]}}}),
        ("lazy", {"exact": True, "arg": {"c": {"bits": 256}}}),
        ("ghash", {"poly": F128, "layout": {"order": "gcm"}, "arg": {"c": {"bits": 127}}}),
    ],
)
def test_each_key_narrows_the_claim_as_it_says(prove, monkeypatch, symbol, keys):
    monkeypatch.setattr("taucheck.proofs.kernels.conventions.MOST_STEPS", 0)
    assert prove(symbol, keys)[0].outcome is Outcome.FAILED


def test_a_processor_that_lacks_the_instructions_gives_the_same_verdicts(prove, monkeypatch):
    monkeypatch.setenv(processor.HIDE, "avx512f")
    (right,), (wrong,) = prove("by_avx512", WIDE), prove("wrong_mask", WIDE)
    assert (right.outcome, right.emulated) == (Outcome.PROVED, False)
    assert (wrong.outcome, wrong.emulated) == (Outcome.FAILED, True)
    assert "replayed on the model of the processor, since this processor lacks" in wrong.detail


def test_a_contract_may_demand_constant_time(prove):
    values, timing = prove("buckets", HALVES | {"constant_time": True})
    assert (values.outcome, timing.outcome) == (Outcome.PROVED, Outcome.FAILED)
    assert "at an address that depends on the data" in timing.detail
    assert re.search(r"shapes\.c:\d+$", timing.location)


@pytest.mark.parametrize(
    ("symbol", "poly", "expected"),
    [
        ("output_last", F233, 'args = ["a", "b", "c"]'),
        ("output_last", [233, 159, 0], "poly = [233, 74, 0]"),
        ("in_place", F233, 'claim = "a = a*b"'),
        ("accumulate", F233, 'claim = "c = c + a*b"'),
        ("montgomery", [128, 127, 126, 121, 0], 'claim = "c = a*b/z^128"'),
        ("lazy", F233, "arg.c = { bits = 256 }"),
        ("unreduced", F233, "exact = true"),
        ("aligned", F128, "align = 16"),
        ("ghash", F128, 'order = "gcm"'),
        ("big_endian", F233, 'order = "big"'),
        ("in_vectors", F128, 'pass = "vector"'),
        pytest.param("unsaturated", F233, "radix = 59", marks=pytest.mark.slow),
    ],
)
def test_a_wrong_contract_is_told_the_one_that_fits(prove, tmp_path, symbol, poly, expected):
    (record,) = prove(symbol, {"poly": poly})
    assert not record.outcome.held
    assert "a wrong contract is more likely than a bug" in record.detail
    fitting = record.detail.partition("and is proved (prove --contract):")[2]
    assert expected in fitting, record.detail
    (tmp_path / "fitting.toml").write_text(fitting)
    assert [r.outcome for r in records_of(tmp_path / "fitting.toml")] == [Outcome.PROVED]


GOOD = """version = 1
object = "shapes.o"

[[kernel]]
symbol = "lazy"
poly = [233, 74, 0]
args = ["c", "a", "b"]
claim = "c = a*b"
layout = { bits = 256 }

[[kernel]]
symbol = "output_last"
poly = [233, 74, 0]
args = ["a", "b", "c"]
claim = "c = b*a"

[kernel.arg.c]
align = 16
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("version = 1", "version = 2", ":1: version: must be 1"),
        ("version = 1", "", ":1: version: is missing"),
        ('"shapes.o"', '"absent.o"', ":2: object: .*No such file"),
        ('"shapes.o"', '"contract.toml"', ":2: object: .*not an ELF"),
        ('"shapes.o"', "[]", ":2: object: names no file"),
        ('"shapes.o"', "[", r":\d+: not TOML"),
        ('"lazy"', '"lazzy"', ":5: kernel.symbol: .*it has 'lazy'"),
        ('"lazy"', '"have_clmul"', ":5: kernel.symbol: .*not a function"),
        ('symbol = "output_last"', "", ":11: kernel.symbol: is missing"),
        ("bits = 256", "bitz = 256", ":9: kernel.layout.bitz: .*did you mean bits"),
        ("bits = 256", "bits = 0", ":9: kernel.layout.bits: must be from 1"),
        ("bits = 256", "bits = true", ":9: kernel.layout.bits: must be an integer"),
        ("bits = 256", 'order = "middle"', ":9: kernel.layout.order: must be one of"),
        ("bits = 256", 'order = "gcm", radix = 7', ":9: kernel.layout.radix: does not go"),
        ("bits = 256", 'pass = "value"', ":9: kernel.layout.pass: makes c a copy"),
        ("align = 16", "align = 24", ":18: kernel.arg.c.align: must be one of"),
        ("align = 16", "bytes = 24", ":18: kernel.arg.c.bytes: must be from 32"),
        ("align = 16", 'aliases = ["d"]', ":18: kernel.arg.c.aliases: belongs"),
        ("align = 16", 'in = "a"', ":18: kernel.arg.c.in: must name"),
        ("arg.c]", "arg.d]", ":17: kernel.arg.d: is not a name"),
        ("layout = { bits = 256 }", "globals = { nothing = 1 }", ":9: kernel.globals.nothing: .*no symbol"),
        ("layout = { bits = 256 }", "globals = { f233 = 1 }", ":9: kernel.globals.f233: .*not a variable"),
        ("layout = { bits = 256 }", 'globals = { have_clmul = "0x100000000" }', ":9: .*does not fit"),
        ('0]\nargs = ["a"', '1]\nargs = ["a"', ":13: kernel.poly: .*no constant term"),
        ('["a", "b", "c"]', '["a", "c"]', ":15: kernel.claim: uses 'b', which is not among args"),
        (
            '["a", "b", "c"]',
            '["a", "b", "c", "d"]',
            ":14: kernel.args: has 'd', which the claim does not use",
        ),
        ('["a", "b", "c"]', '["a", "b", 1.5]', ":14: kernel.args: has '1.5'"),
        ('["a", "b", "c"]', '["a[4]", "b", "c"]', ":14: kernel.args: .*has 4 words"),
        *(
            ("c = b*a", claim, f":15: kernel.claim: .*{reason}")
            for claim, reason in {
                "c = b**": "malformed",
                "c = a*b*c": "more than two",
                "c = a/b": "divides",
                "c = a/0": "divides",
                "c = 2*a*b": "malformed",
                "c = b*a^(1/3)": "root",
                "c = b*a^(2^(2^99))": "exponent",
                "c + a = b": "one output",
                "a*b": "not one equation",
                "c = a; c = b": "one equation for each",
                "c = " + "(" * 240 + "a*b" + ")" * 240: "malformed",
                "c = " + "a+" * 300 + "b": "limit of 500",
            }.items()
        ),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_contract_is_refused_with_its_line_and_key(built, tmp_path, old, new, expected):
    shutil.copy(built(), tmp_path)
    assert GOOD.count(old) == 1
    (tmp_path / "contract.toml").write_text(GOOD.replace(old, new))
    with pytest.raises(BadInput, match=f"contract.toml{expected}"):
        contract_jobs(Settings(), tmp_path / "contract.toml")


@pytest.mark.parametrize(
    "claim", ["c^2 = a", "c = a^(1/2)", "c = a^(2^126)", "c*z = sqrt(z^2*a)", "c = sqrt(a)*z^-03*z^3 + a - a"]
)
def test_one_claim_may_be_written_in_many_ways(prove, claim):
    assert prove("square_root", RIGHT["square_root"] | {"claim": claim})[0].outcome is Outcome.PROVED


def test_the_command(built, taucheck, tmp_path):
    (tmp_path / "theirs").mkdir()
    shutil.copy(built(), tmp_path / "theirs")
    path = tmp_path / "theirs" / "contract.toml"
    path.write_text(
        "\ufeff" + GOOD.replace("output_last", "skips_zeros").replace('"a", "b", "c"', '"c", "a", "b"'),
        newline="\r\n",
    )
    done = taucheck("prove", "--contract", path, "--json", "out.json")
    assert done.returncode == 0
    assert "proved lazy: c = a*b modulo z^233 + z^74 + 1; a, b, c of degree below 256" in done.stdout
    assert "not constant time: skips_zeros" in done.stdout
    assert done.stdout.endswith("all held: 2 proved\n")
    assert len(json.loads((tmp_path / "out.json").read_text())["evidence"]) == 3
    path.write_text(GOOD.replace('"lazy"', '"wrong_lazy"'))
    assert taucheck("prove", "--contract", path).returncode == 1
    refused = taucheck("prove", "--contract", path, "--symbol", "lazy")
    assert (refused.returncode, len(refused.stderr.splitlines())) == (2, 1)
