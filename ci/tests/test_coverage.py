import json

import pytest

from taucheck.coverage import figures, measure
from taucheck.coverage.profile import Function
from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.impl.index import index
from taucheck.spec.backends import NATIVE_BACKENDS

EVEN_BITS = "BEC_INLINE uint64_t even_bits(uint64_t x) {\n"
PLANTED = f"""BEC_INLINE int never_called(int x) {{
    return x + 1;
}}

{EVEN_BITS}    if (x == UINT64_C(0x0123456789abcdee))
        x = 0;
#ifdef HAVE_CLMUL
    if (x + 1 == x)
        x = 1;
#endif
    if (x == UINT64_C(0x0123456789abcde0))
        x &= UINT64_C(0x5555555555555555);
"""


def measured(taucheck, tmp_path, *arguments):
    done = taucheck("coverage", *arguments, "--json", "out")
    assert done.returncode == 3, done.stdout + done.stderr
    assert not list(tmp_path.glob("*.profraw"))
    return {e["subject"]: e for e in json.loads((tmp_path / "out").read_text())["evidence"]}, done.stdout


@pytest.mark.slow
def test_planted_code_is_reported_unless_the_corpus_reaches_it(taucheck, planted, tmp_path):
    (corpus := tmp_path / "mine" / "corpus").mkdir(parents=True)
    (corpus / "requests.txt").write_text("# taucheck corpus, version 1\nfield.sqrt gf127 0123456789abcde0\n")
    with planted("src/template/kernel_functions.h", EVEN_BITS, PLANTED) as impl:
        records, text = measured(taucheck, tmp_path, "--curve", "gf127", "--impl", impl, "--dir", "mine")
        location = index(impl).locate("even_bits")
    assert records["never_called"]["outcome"] == "not run"
    assert records["never_called"]["figures"]["lines covered"] == 0

    record, line = records["even_bits"], int(location.rpartition(":")[2])
    assert record["location"] == location
    assert record["detail"] == (
        f"uncovered lines: {line + 2}, {line + 5}; uncovered branches: {line + 1}:9 true, {line + 4}:9 true"
    )
    assert record["detail"] in text
    assert (record["figures"]["branches"], record["figures"]["branches covered"]) == (6, 4)  # of three copies

    counted = {r["location"].split(":")[0] for r in records.values() if r["location"]}
    on_x86 = {f"impl/{path.relative_to(impl)}" for path in impl.glob("variants/x86/*.c")}
    assert on_x86
    assert (on_x86 <= counted) == ("pclmul" in NATIVE_BACKENDS)

    for name, total in records["total"]["figures"].items():
        assert total == records["product library"]["figures"][name] + records["variants"]["figures"][name]
    assert records["total"]["outcome"] == "unknown"


@pytest.mark.parametrize(
    ("lines", "branches", "outcome"),
    [(980, 950, Outcome.PASSED), (979, 1000, Outcome.FAILED), (1000, 949, Outcome.FAILED)],
)
def test_the_total_fails_below_either_threshold(lines, branches, outcome):
    ran, taken = {i: i < lines for i in range(1000)}, {(((i, 1),), True): i < branches for i in range(1000)}
    total = figures.evidence([Function("f", "src/f.c", 1, ran, taken)], seed=0)[-1]
    assert (total.subject, total.outcome) == ("total", outcome)


def test_only_a_run_on_all_curves_takes_in_the_other_shapes():
    narrow = Settings(Selection.named(["K-283"]))
    assert measure.widened(narrow) == narrow
    wide = measure.widened(Settings()).selection
    assert set(wide.domains) > set(Selection().domains)
    assert {field.words for field in wide.fields} == set(range(1, 12))


def test_no_code_is_not_a_pass():
    assert figures.evidence([], seed=0)[-1].outcome is Outcome.FAILED
