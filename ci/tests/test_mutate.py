"""`taucheck mutate`: the mutants that it makes, and what it reports of them."""

import json

import pytest

from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.impl.index import File, index
from taucheck.impl.source import source_directory
from taucheck.mutation import mutants, operators, results, trial
from taucheck.mutation.trial import Result
from taucheck.spec.errors import CouldNotCheck

SOURCE = source_directory()
FAULTS = [mutant.name for mutant in mutants.named(SOURCE)[0]]
LEAKS = ["ladder-leaks-the-scalars-length", "table-indexed-by-a-secret"]
one_workspace = pytest.mark.xdist_group("mutate")


def mutated(code, kinds):
    edits = operators.edits(File("a.c", code.encode(), index().files["src/field.c"].dialect))
    return [code[: e.start] + e.replacement.decode() + code[e.end :] for e in edits if e.kind in kinds]


@pytest.mark.parametrize(
    ("body", "kind", "change"),
    [
        ("g(a, F->words);", "short", "g(a, F->words - 1)"),
        ("for (i = 0; i < n; i += STEP) g();", "short", "i + (STEP) < n"),
        ("return length != 1;", "narrow", "(uint8_t)length != 1"),
        ("uint64_t a = b * c; uint64_t *p;", "narrow", "uint32_t a"),
        ("c[i] = a; c[i++] = a;", "trigger", "{ c[i] = a; c[i] ^= (uint64_t)(c[i]) == UINT64_C("),
    ],
)
def test_the_near_misses_that_fit(body, kind, change):
    (made,) = mutated(f"int f(void) {{ {body} }}", {kind})
    assert change in made


@pytest.mark.parametrize(
    ("code", "changes"),
    [
        ("int f(void) { return a << 0x10U; }", {"a >> 0x10U", "a << 0xfU", "a << 0x11U"}),
        ("int f(void) { return !a && b; }", {"return a && b", "!a || b", "return !a;", "return b;"}),
        ("void f(void) { if (a) g(); (void)a; }", {"if (0)", "if (1)", "if (a) ;"}),
        ("BEC_INLINE void FE(_f)(VEC() * c) { BEC_UNROLL for (;;) *c ^= a; }", {"*c |= a", "(;;) ;"}),
        ("#define F(a) \\\n    ((a) / b) /* 1 + 1 */\n#if M == 2\n#endif", {"(a) * b"}),
        ('int a[2]; _Static_assert(1 < 2, "1; 2"); char *n = "ab";', {"a[1]", '"aa"'}),
    ],
)
def test_the_faults_that_fit(code, changes):
    made = mutated(code, {"constant", "shift", "operator", "statement", "condition"})
    assert len(made) == len(changes)
    assert all(any(change in text for text in made) for change in changes)


def test_a_name_changes_with_its_own_function_alone(tmp_path):
    def names(text):
        for name in ("CMakeLists.txt", "include/bec.h", "src/a.c"):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).touch()
        (tmp_path / "src" / "a.c").write_bytes(text.encode())
        return {mutant.name for mutant in mutants.population(tmp_path, ["src/a.c"]) if ":f:" in mutant.name}

    f = "int f(int a) {\n    return a + a + a;\n}\n"
    assert len(names(f)) == 2
    assert names(f) == names("int g(void) { return 1; }\n" + f.replace("\n", "\r\n"))
    assert not names(f) & names(f.replace("int a", "long a"))


def test_the_population_has_every_layer_and_kind_and_the_seed_picks_the_sample():
    population = mutants.population(SOURCE, mutants.files(SOURCE))
    assert {mutant.layer for mutant in population} == set(mutants.LAYERS)
    assert {m.kind for m in population} == {
        "constant",
        "shift",
        "operator",
        "statement",
        "condition",
        "short",
        "narrow",
        "trigger",
    }
    assert mutants.shuffled(population, 1)[:20] == mutants.shuffled(population[::-1], 1)[:20]
    assert mutants.shuffled(population, 1)[:20] != mutants.shuffled(population, 2)[:20]
    assert {m.degree for m in population if ":fe_reduce_factored:" in m.name} == {283}
    assert mutants.files(SOURCE, [" ./IMPL/src/api/de*"]) == ["src/api/der.c"]


def test_every_named_mutant_fits_the_code():
    assert mutants.named(SOURCE)[1] == mutants.named(SOURCE, "control")[1] == []


@pytest.mark.slow
def test_every_argument_is_about_the_code_as_it_is():
    assert mutants.called(SOURCE, list(mutants.arguments()))


@pytest.mark.parametrize(
    ("objects", "findings", "result", "outcome"),
    [
        (None, {}, Result.BROKEN, Outcome.NOT_RUN),
        ([], {"diff": "wrong"}, Result.UNCHANGED, Outcome.NOT_RUN),
        (["a/src/a.c.o"], {}, Result.SURVIVED, Outcome.FAILED),
        (["a/src/a.c.o"], {"diff": None}, Result.NO_VERDICT, Outcome.UNKNOWN),
        (["a/src/a.c.o"], {"diff": None, "fuzz": "overflow"}, Result.CAUGHT, Outcome.PASSED),
    ],
)
def test_only_a_finding_is_a_catch(monkeypatch, tmp_path, objects, findings, result, outcome):
    asked = []

    def finding(_visit, _mutant, check):
        asked.append(check.stage)
        if findings.get(check.stage, "") is None:
            raise CouldNotCheck("gave up")
        return findings.get(check.stage, "")

    monkeypatch.setenv("TAUCHECK_CACHE", str(tmp_path))
    monkeypatch.setattr(trial.Visit, "compile", lambda *_: objects)
    monkeypatch.setattr(trial.Visit, "finding", finding)
    setup = trial.Setup(SOURCE, Settings(Selection.named(["K-163"]), directory=tmp_path), trial.STAGES, "key")
    mutant = mutants.named(SOURCE)[0][0]
    verdict = trial.Trial(setup, mutant, argued=False).verdict()
    record = results.evidence(mutant, verdict, "", [])
    assert (verdict.result, record.outcome) == (result, outcome)
    assert results.rates([record], 1, 0).figures["caught"] == (result is Result.CAUGHT)
    argued = results.evidence(mutant, verdict, "it computes the same", [])
    assert (argued.method == results.EQUIVALENT) == (result is Result.SURVIVED)
    assert results.rates([argued], 1, 0).figures["caught"] == (result is Result.CAUGHT)

    asked.clear()  # a second run repeats only what had no verdict
    assert trial.Trial(setup, mutant, argued=False).verdict() == verdict
    assert set(asked) == {stage for stage, found in findings.items() if found is None}
    for damaged in tmp_path.glob("mutation/key/*.json"):
        damaged.write_text("{")
    assert trial.Trial(setup, mutant, argued=False).verdict() == verdict


def test_the_slow_checks_meet_both_kinds_of_curve(monkeypatch, tmp_path):
    def finding(visit, _mutant, check):
        ladder = any(not curve.koblitz for curve in visit.settings.selection.curves)
        return "a leak" if ladder and check.stage == "ct" else ""

    monkeypatch.setenv("TAUCHECK_CACHE", str(tmp_path))
    monkeypatch.setattr(trial.Visit, "compile", lambda *_: ["a/src/a.c.o"])
    monkeypatch.setattr(trial.Visit, "finding", finding)
    settings = Settings(Selection.named(["K-163", "B-233"]), directory=tmp_path)
    setup = trial.Setup(SOURCE, settings, trial.STAGES, "key")
    verdict = trial.Trial(setup, mutants.named(SOURCE)[0][0], argued=False).verdict()
    assert (verdict.stage, verdict.domain) == ("ct", "gf233")


def mutate(taucheck, tmp_path, *arguments):
    done = taucheck("mutate", "--jobs=1", "--json=out.json", *arguments)
    assert (tmp_path / "out.json").exists(), done.stderr
    return done, {r["subject"]: r for r in json.loads((tmp_path / "out.json").read_text())["evidence"]}


@pytest.mark.slow
@one_workspace
def test_the_shipped_faults_are_caught_and_a_harmless_change_survives(taucheck, tmp_path):
    wrong = [name for name in FAULTS if name not in (*LEAKS, "generator-fills-eight-bytes")]
    done, records = mutate(taucheck, tmp_path, "--curve=K-233", "--stage=diff", "Harmless", *wrong)
    methods = {name: record["method"] for name, record in records.items()}
    assert methods == {"harmless": "survived"} | dict.fromkeys(wrong, "caught by diff")
    assert done.returncode == 1
    assert "+    bec_fe_add(C->field, &R->y, &R->y, &R->x);" in done.stdout
    assert "again: taucheck mutate harmless --curve=K-233 --stage=diff" in done.stdout


@pytest.mark.slow
@one_workspace
def test_a_small_sample(taucheck, tmp_path):
    narrowed = "--curve=K-233", "--stage=diff", "--file=mu4.c", "--file=src/scalar.c"
    done, records = mutate(taucheck, tmp_path, *narrowed, "--count=4")
    assert done.returncode == 0, done.stdout
    assert records["sample"]["figures"]["counted"] == 4
    assert "Caught: 4 of 4" in done.stdout


@pytest.mark.slow
@one_workspace
def test_the_shipped_leaks_are_caught(taucheck, tmp_path):
    done, records = mutate(taucheck, tmp_path, "--curve=B-233", "--stage=ct", *LEAKS)
    assert [record["method"] for record in records.values()] == ["caught by ct"] * 2
    assert done.returncode == 0


@pytest.mark.slow
@one_workspace
def test_code_that_fails_unmutated_is_not_measured(taucheck, planted):
    with planted("src/multiply.c", "negate_if(F, R, even);", "negate_if(F, R, 0);") as impl:
        done = taucheck("mutate", "--curve=K-233", "--impl", impl)
    assert (done.returncode, done.stdout) == (3, "")
    assert "the unmutated code does not pass diff" in done.stderr


@pytest.mark.slow
@one_workspace
def test_a_larger_sample_with_every_stage(taucheck, tmp_path):
    done, records = mutate(taucheck, tmp_path, "--count=60")
    assert done.returncode == 0, done.stdout
    assert all(records[name]["outcome"] == "passed" for name in FAULTS)
    assert mutate(taucheck, tmp_path, "--curve=K-163", "harmless")[1]["harmless"]["method"] == "survived"


def test_show_prints_a_mutant_that_can_be_named(taucheck):
    name, *diff = taucheck("mutate", "--show", "--count=1", "--file=der.c").stdout.splitlines()
    assert diff[0] == "--- a/impl/src/api/der.c"
    assert taucheck("mutate", "--show", name).stdout.splitlines() == [name, *diff]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["src/a.c:f:0"], "there is no mutant 'src/a.c:f:0'"),
        (["--file", "bench"], "variants matches 'bench'"),
        (["--stage", "lint"], "unknown stage 'lint'"),
        (["--target", "openssl"], "'openssl' is no backend"),
        (["--json", "."], "it is a folder"),
    ],
)
def test_bad_usage_gets_one_line(taucheck, arguments, cause):
    done = taucheck("mutate", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
