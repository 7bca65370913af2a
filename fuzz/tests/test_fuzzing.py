"""The fuzz stage and campaigns, on K-283 and its field."""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from taucheck.diff import findings
from taucheck.diff.scope import Scope
from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.fuzz import builds, corpus, stage
from taucheck.fuzz.engine import Engine
from taucheck.fuzz.judge import Judge
from taucheck.fuzz.plan import Mode, Plan
from taucheck.model import encoding, structures
from taucheck.spec.catalogue import operations

K283 = Selection.named(["K-283"])
TAUCHECK = Path(sys.executable).with_name("taucheck")
DIVISION = "    bec_fe_mul(F, c, a, &inverse);\n"
PRODUCT = "    karatsuba_twice(c->w, a->w, b->w, N);\n"


def gate(directory, impl=None, only=None):
    jobs = stage.jobs(Settings(K283, impl=impl, directory=directory))
    return [record for job in jobs if only in (None, job.label) for record in job.run()]


def failures(records):
    return [record for record in records if record.outcome is Outcome.FAILED]


def fuzz(directory, ops, mode, runs, impl=None, judge=Judge, backends=slice(None)):
    """A run of a fixed length from an empty corpus."""
    built, scope = builds.sanitized(K283.fields, impl), Scope.named(ops)
    plan = Plan(scope.questions(K283, outside=False), built.backends[backends], scope, 0, thorough=False)
    with ExitStack() as stack:
        judge = judge(plan, built, Settings(K283, impl=impl, directory=directory), stack)
        engine = Engine(judge, lambda _: not judge.found)
        engine.run(mode, [corpus.unpack([], directory / "live")], ["-seed=1", f"-runs={runs}"], timed=False)
    return judge


def test_the_stage_reaches_every_operation_and_variant_and_repeats_itself(tmp_path):
    records = gate(tmp_path)
    ran = [record for record in records if record.outcome is not Outcome.NOT_RUN]
    assert [record for record in ran if record.outcome is not Outcome.PASSED or not record.count] == []
    curve = K283.curves[0]
    ops = [op for op in operations().values() if op.applies(curve)]
    variants = {f"{op.name}/{choice}" for op in ops for choice in op.choices(curve, ran[-1].target)}
    assert {record.subject for record in ran} >= {op.name for op in ops} | variants
    runs = {record.subject: record.count for record in ran}
    assert min(runs["point.decode"], runs["field.inv"], runs["scalar.inv"]) >= stage.PRODUCT_MUTANTS
    assert min(runs["point.mul"], runs["ecdsa.verify"]) >= 50
    assert gate(tmp_path) == records


def test_the_mutator_reaches_every_class_of_point(tmp_path):
    """On its own: points that are among the boundary cases do not count."""
    C, seen = structures.curve("K-283"), []

    class Recorder(Judge):
        def weigh(self, line):
            number, arguments, *_ = line.split("\t")
            seen.append(self.plan.forms[int(number)].read(arguments))

    ops = ["point.add", "point.neg", "point.decode", "point.frobenius"]
    plan = fuzz(tmp_path, ops, Mode.ALL, 6000, judge=Recorder, backends=slice(-1, None)).plan
    given = {word for question in plan.questions for case in question.cases for word in case.split()}
    classes = set()
    for request in seen:
        if request.op.name != "point.add" or any(octets.hex() in given for octets in request.args):
            continue
        try:
            P, Q = (encoding.decode(C, octets) for octets in request.args)
        except structures.Refused as refusal:
            classes.add(str(refusal).split()[-1])
            continue
        related = {"equal": P, "opposite": -P, "Frobenius image": C.point(P[0] ** 2, P[1] ** 2) if P else P}
        classes |= {name for name, R in related.items() if R == Q} | {request.args[0][0] & ~1}
        if not classes >= {"subgroup", "other coset"}:
            classes.add("subgroup" if C.in_subgroup(P) else "other coset")
    valid = {"equal", "opposite", "Frobenius image", "subgroup", "other coset", 2, 4, 6}
    assert classes >= valid | {"length", "curve", "abscissa"}


def test_an_out_of_bounds_read_is_a_finding_that_names_its_place(planted, taucheck, tmp_path):
    with planted("src/encoding.c", "length != 1 + (size_t)F->bytes", "length > 1 + (size_t)F->bytes") as impl:
        record = failures(gate(tmp_path, impl, "sect283k1"))[0]
        file, line = record.location.removeprefix("impl/").split(":")
        assert "bytes[" in (impl / file).read_text().splitlines()[int(line) - 1]
        assert "AddressSanitizer reports stack-buffer-overflow" in record.detail
        assert "impl/src/encoding.c:" in record.detail
        path = record.reproduce.split()[-1]
        replayed = taucheck("replay", path)
    assert replayed.returncode == 1
    assert record.location in replayed.stdout
    assert taucheck("replay", path, "--impl", Path(__file__).parents[2]).returncode == 0


def test_a_broken_contract_is_a_finding_that_names_the_function(planted, tmp_path):
    with planted("src/api/ecdsa.c", "bec_scalar_reduce(C, e, e);", "") as impl:
        found = fuzz(tmp_path, ["ecdsa.sign"], Mode.DISPUTES, 1000, impl, backends=slice(-1, None)).found
    ((finding, _),) = found.values()
    assert finding.fault == "the checking build reports a broken contract of bec_scalar_add"
    assert not finding.intermittent


def test_undefined_behaviour_is_a_finding(planted, tmp_path):
    with planted(
        "src/field.c", DIVISION, DIVISION + "    c->w[0] |= (uint64_t)0 << (a->w[0] & 127);\n"
    ) as impl:
        record = failures(gate(tmp_path, impl, "gf283"))[0]
    assert "UndefinedBehaviorSanitizer reports invalid-shift-exponent" in record.detail
    assert record.location.startswith("impl/src/field.c:")


def test_sage_catches_what_all_backends_get_wrong(planted, tmp_path):
    with planted("src/field.c", DIVISION, "    inverse.w[0] ^= (b->w[1] >> 9) & 1;\n" + DIVISION) as impl:
        record = next(r for r in failures(gate(tmp_path, impl, "gf283")) if r.subject == "field.div")
    finding = findings.load(Path(record.reproduce.split()[-1]))
    assert finding.fault == "wrong result"
    assert [int(word, 16) for word in finding.request.split()[2:]] == [1, 1 << 73]


def test_backends_catch_a_fault_behind_a_64_bit_trigger(planted, tmp_path):
    if len(builds.sanitized(K283.fields, None).backends) < 2:
        pytest.skip("this CPU runs one backend only")
    fault = "    if (a->w[2] == UINT64_C(0x8badf00d12345678))\n        c->w[0] ^= 1;\n"
    with planted("portable/portable.c", PRODUCT, PRODUCT + fault) as impl:
        judge = fuzz(tmp_path, ["field.mul"], Mode.DISPUTES, 50_000, impl)
    assert {finding.target for finding, _ in judge.found.values()} == {"portable"}
    assert all("8badf00d12345678" in finding.request for finding, _ in judge.found.values())


def test_a_campaign_finds_a_trigger_behind_another(planted, taucheck, tmp_path):
    """Cheap cases run in series, out of libFuzzer's sight."""
    fault = (
        "    for (volatile uint64_t w = a->w[2]; w == UINT64_C(0x8badf00d12345678); w = 0)\n"
        "        if (b->w[1] == UINT64_C(0x0123456789abcdef))\n"
        "            c->w[0] ^= 1;\n"
    )
    options = (
        "--curve",
        "gf283",
        "--op",
        "field.mul",
        "--no-variants",
        "--target",
        "portable",
        "--jobs",
        "1",
    )
    with planted("portable/portable.c", PRODUCT, PRODUCT + fault) as impl:
        done = taucheck("fuzz", "--impl", impl, *options, "--time", "600")
    assert (done.returncode, "wrong result" in done.stdout) == (1, True)
    assert any("8badf00d12345678" in line for line in corpus.Store(tmp_path / ".taucheck").lines())


def test_a_hang_is_a_finding(planted, tmp_path, monkeypatch):
    monkeypatch.setattr("taucheck.diff.sanitizers.TIMEOUT", 1.0)
    spin = "    for (volatile uint64_t w = a->w[0]; w == 1;) {\n    }\n"
    with planted("src/field.c", DIVISION, DIVISION + spin) as impl:
        judge = fuzz(tmp_path, ["field.div"], Mode.DISPUTES, 1000, impl, backends=slice(-1, None))
    assert {finding.fault for finding, _ in judge.found.values()} == {"the target hung"}


def processes_in(directory):
    """Those whose command line names it."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if os.fsencode(directory) in path.read_bytes():
                found.append(path)
        except OSError:
            continue
    return found


def test_a_killed_campaign_leaves_no_process_and_resumes(taucheck, tmp_path, eventually):
    store = corpus.Store(tmp_path / "my campaign")
    arguments = ["fuzz", "--curve", "gf283", "--op", "field.sqr", "--jobs", "1", "--dir", store.folder.parent]
    with subprocess.Popen([TAUCHECK, *arguments], stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: len(store.lines()) > 10)
            second = taucheck(*arguments, "--time", "1")
        finally:
            process.kill()
    assert (second.returncode, "another campaign" in second.stderr) == (2, True)
    eventually(lambda: not processes_in(store.live))
    before = store.lines()

    # A campaign on another operation takes these entries over untouched.
    arguments[4] = "field.add"
    with subprocess.Popen([TAUCHECK, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: any("field.add" in line for line in corpus.entries(store.live / "0")))
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate()[0].endswith("no findings\n")
    assert process.returncode == 0
    assert set(before) < set(corpus.read(store.file))
    assert not store.live.exists()


def test_a_campaign_drops_entries_that_add_nothing(taucheck, tmp_path):
    store = corpus.Store(tmp_path / ".taucheck")
    store.folder.mkdir(parents=True)
    refused = [f"field.add gf283 {1 << 400 | i:x} {0:072x}" for i in range(50)]
    store.file.write_text("\n".join(["# taucheck corpus, version 1", *refused, "field.add gf283 zz"]))
    done = taucheck(
        "fuzz", "--curve", "gf283", "--op", "field.add", "--jobs", "2", "--time", "2", "--no-variants"
    )
    assert re.search(r"[1-9][\d,]* executions a second per core", done.stdout)
    assert done.returncode == 0
    assert re.search(r"executions .* judged by Sage, coverage [1-9]", done.stdout)
    assert len(set(refused) & set(corpus.read(store.file))) < 10
    assert "field.add gf283 zz" in corpus.read(store.file)


@pytest.mark.parametrize(
    ("answer", "ending", "status", "symptom"),
    [
        ("f'ok {a ^ b:x}'", 0, 0, "reached 1 of 2 operations"),
        ("f'ok {a | b:x}'", 0, 1, "wrong result"),
        ("f'ok {a ^ b:x}'", 23, 1, "failed at shutdown: exit status 23"),
        ("'unsupported' if number % 4 else f'ok {a ^ b:x}'", 0, 3, "which is over half"),
    ],
)
def test_another_implementation_is_fuzzed_through_the_line_protocol(
    taucheck, tmp_path, answer, ending, status, symptom
):
    (tmp_path / "adder.py").write_text(
        "import sys\n"
        "for number, line in enumerate(sys.stdin):\n"
        "    op, _, *args = line.split()\n"
        "    a, b = (int(word, 16) for word in args) if op == 'field.add' else (0, 0)\n"
        f"    reply = 'refused' if (a | b) >> 283 else {answer}\n"
        "    print(reply if op == 'field.add' else 'unsupported', flush=True)\n"
        f"sys.exit({ending})\n"
    )
    target = f"cmd:{sys.executable} adder.py"
    ops = "--op", "field.add", "--op", "field.sqr"
    done = taucheck("fuzz", "--target", target, "--curve", "K-283", *ops, "--time", "2")
    assert (done.returncode, symptom in done.stdout) == (status, True), done.stdout + done.stderr


def test_a_target_without_compressed_points_gets_them_uncompressed(taucheck):
    target = f"cmd:{sys.executable} {Path(__file__).parents[2] / 'diff/examples/adapter.py'}"
    done = taucheck("fuzz", "--target", target, "--curve", "K-163", "--op", "point.add", "--time", "4")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"[1-9][\d,]* answers compared(, 0 cases unsupported)?$", done.stdout, re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--target", "avx9"], "unknown target"),
        (["--curve", "P-256"], "unknown curve"),
        (["--target", "portable", "--against", "backends", "--curve", "K-283"], "two backends"),
    ],
)
def test_bad_usage_gets_one_line(taucheck, arguments, cause):
    done = taucheck("fuzz", *arguments)
    assert (done.returncode, cause in done.stderr.splitlines()[-1]) == (2, True)
    assert "Traceback" not in done.stderr
