import json
import os
import sys
import threading
import tracemalloc
from collections import Counter
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import jsonschema
import pytest

from taucheck.diff.counts import Counts
from taucheck.diff.generators import boundary
from taucheck.diff.generators.space import space
from taucheck.diff.targets import Target
from taucheck.diff.vectors import export, files, flags
from taucheck.diff.vectors.cases import Interest
from taucheck.diff.vectors.exported import SCHEMA
from taucheck.diff.vectors.run import ABANDONED, Tally
from taucheck.evidence import files as evidence_files
from taucheck.evidence.record import Outcome
from taucheck.model import encoding, oracle, structures
from taucheck.model.structures import Refused
from taucheck.model.tau import recoding, ring
from taucheck.model.tau.digits import by_rounding
from taucheck.spec.catalogue import operations
from taucheck.spec.protocol import Reply, Request, Status
from taucheck.spec.registry import BUILT_IN

C = structures.curve("K-233")
F, SIZE = C.field, C.params.field.bytes
VERSION_1 = Path(__file__).parent / "data" / "vectors-v1.json"
"""Never rewrite it: every later release must read it as it is."""
TEXT = VERSION_1.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors")
    export.write_schema(path)
    for domain in (C.params, C.params.field):
        export.write(path, 0, domain)
    return path


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def documents(folder):
    return [load(path) for path in sorted(folder.glob("*_*.json"))]


def validator(folder):
    jsonschema.Draft202012Validator.check_schema(schema := load(folder / SCHEMA))
    return jsonschema.Draft202012Validator(schema)


def group_of(document, op):
    return next(group for group in document["testGroups"] if group["operation"] == op)


@pytest.fixture
def run(cli, tmp_path):
    def with_text(text, *options):
        (tmp_path / "file.json").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli("vectors", "run", "file.json", *(options or ("--target", "sage")))

    return with_text


def test_the_files_meet_their_schema_and_explain_their_flags(folder):
    results, names = set(), set()
    for document in documents(folder):
        validator(folder).validate(document)
        tests = [test for group in document["testGroups"] for test in group["tests"]]
        assert [test["tcId"] for test in tests] == list(range(1, document["numberOfTests"] + 1))
        assert {flag for test in tests for flag in test["flags"]} == set(document["flags"])
        results |= {test["result"] for test in tests}
        names |= {group["operation"] for group in document["testGroups"]}
    assert results == {"valid", "invalid", "acceptable"}
    assert names > {name for name, op in operations().items() if op.core} | {"scalar.naf", "tau.recode"}
    assert {flag for document in documents(folder) for flag in document["flags"]} == set(flags.table())


@pytest.mark.parametrize(
    "change",
    [{"result": "invalid"}, {"result": "maybe"}, {"flags": []}, {"input": {"k": "xyz"}}, {"example": {}}],
    ids=str,
)
def test_the_schema_refuses_a_bad_case(folder, change):
    document = load(VERSION_1)
    validator(folder).validate(document)
    group_of(document, "point.mul")["tests"][0] |= change
    assert not validator(folder).is_valid(document)


def test_every_class_of_input_has_a_flag(folder):
    for document in documents(folder):
        for group in document["testGroups"]:
            op = operations()[group["operation"]]
            classes = {c for case in boundary.boundary(op, space(C.params, 0)) for c in case.classes}
            assert [c for c in classes if not flags.of_class(op, *c)] == []


def test_the_seed_alone_determines_the_bytes(taucheck, folder, tmp_path):
    name = "gf233_field.json"
    assert taucheck("vectors", "export", "--out", "a/b", "--curve", "GF233").returncode == 0
    assert sorted(path.name for path in (tmp_path / "a/b").iterdir()) == [name, SCHEMA]
    assert (tmp_path / "a/b" / name).read_bytes() == (folder / name).read_bytes()
    export.write(tmp_path, 1, C.params.field)
    assert load(tmp_path / name)["testGroups"] != load(folder / name)["testGroups"]


def test_export_to_a_file_is_refused(cli, tmp_path):
    (tmp_path / "taken").write_text("mine")
    result = cli("vectors", "export", "--out", "taken")
    assert (result.status, (tmp_path / "taken").read_text()) == (2, "mine")
    assert "not a folder" in result.err


def test_libbec_passes_a_folder(cli, folder):
    result = cli("vectors", "run", folder, "--target", "portable")
    assert result.status == 0
    for path in folder.glob("*_*.json"):
        assert f"{path} on portable: {load(path)['numberOfTests']} passed, 0 failed, 0 skipped" in result.out


@pytest.mark.slow
def test_every_curve_and_field(taucheck, tmp_path):
    assert taucheck("vectors", "export", "--out", "all").returncode == 0
    found = documents(tmp_path / "all")
    assert {d.get("curve", d["field"])["name"] for d in found} == {
        d.name for d in (*BUILT_IN.curves(), *BUILT_IN.fields())
    }
    check = validator(tmp_path / "all")
    assert all(map(check.is_valid, found))
    done = taucheck("vectors", "run", "all", "--target", "portable")
    assert (done.returncode, done.stdout.count("0 failed, 0 skipped")) == (0, len(found))


def test_a_reader_needs_only_the_file(folder):
    """Products, and the conditions on recodings, by plain integers."""
    document = load(folder / "gf233_field.json")
    m, *_ = exponents = document["field"]["exponents"]
    for test in group_of(document, "field.mul")["tests"]:
        a, b = (int(test["input"][name], 16) for name in "ab")
        assert (test["result"] == "invalid") == bool((a | b) >> m)
        if test["result"] == "valid":
            c = 0
            for i in reversed(range(m)):
                c = c << 1 ^ a * (b >> i & 1)
                c ^= sum(1 << e for e in exponents) * (c >> m)
            assert c == int(test["output"]["c"], 16)

    document = load(folder / "sect233k1_recoding.json")
    n, l, mu = int(document["curve"]["n"], 16), int(document["curve"]["lambda"], 16), document["curve"]["mu"]
    for group in filter(lambda group: "conditions" in group, document["testGroups"]):
        alpha = {int(u): g + h * l for u, (g, h) in group.get("digitSet", {"1": [1, 0]}).items()}
        alpha |= {-u: -value for u, value in alpha.items()} | {0: 0}
        for test in group["tests"]:
            if group["operation"] == "tau.reduce":
                r0, r1 = (int(test["example"][name], 16) for name in ("r0", "r1"))
                value = r0 + r1 * l
                assert 5 * (r0 * r0 + mu * r0 * r1 + 2 * r1 * r1) < 3 * n
            else:
                digits, radix = test["example"]["u"], l ** (4 if "digitSet" in group else 1)
                value = sum(alpha[u] * pow(radix, i, n) for i, u in enumerate(digits))
                if "digitSet" in group:
                    assert f"there are {len(digits)} digits" in group["conditions"][0]
                else:
                    assert not any(u and v for u, v in pairwise(digits))
            assert (value - int(test["input"]["k"], 16)) % n == 0


class Planted(Target):
    """Asked about one operation only. The model answers where the fault does not."""

    outside = True

    def __init__(self, op, fault):
        super().__init__("planted")
        self.op, self.fault = op, fault

    def ask(self, requests):
        if requests[0].op.name != self.op:
            return [Reply(Status.UNSUPPORTED)]
        try:
            return [self.fault(*requests[0].args) or oracle.answer(requests[0])]
        except Refused:
            return [Reply(Status.REFUSED)]


def ask(op, *args):
    return oracle.answer(Request(operations()[op], C.params, args))


def ok(*values):
    return Reply(Status.OK, values)


def point(octets):
    return encoding.decode(C, octets)


def coordinates(P):
    return [int.from_bytes(P[i : i + SIZE]) for i in (1, 1 + SIZE)] if len(P) == 1 + 2 * SIZE else None


def no_curve_check(P):
    return P[0] == 4 and coordinates(P) and not max(coordinates(P)) >> C.m and ok(P)


def reduced_coordinates(P):
    if P[0] == 4 and coordinates(P):
        return ok(encoding.encode(C, C.point(*(F.K(F.polynomial(c) % F.f) for c in coordinates(P)))))
    return None


def only_the_trace_checked(Q):
    return point(Q) not in (C.O, C.T) and F.trace(point(Q)[0]) == 0 and ok()


def unreduced_signature(Q, digest, r, s):
    return ask("ecdsa.verify", Q, digest, r % C.n, s % C.n)


def digest_cut_from_the_right(d, k, digest):
    return len(digest) > 32 and ask("ecdsa.sign", d, k, digest[-32:])


FAULTS = {
    "NotInSubgroup": ("point.validate", only_the_trace_checked),
    "ElementTooWide": ("point.decode", reduced_coordinates),
    "NotOnCurve": ("point.decode", no_curve_check),
    "MalformedEncoding": ("point.decode", lambda P: ask("point.decode", P[: 1 + 2 * SIZE])),
    "FullWidthElement": ("field.sqr", lambda a: a == 1 << C.m - 1 and Reply(Status.REFUSED)),
    "WordPattern": ("field.mul", lambda a, b: a == b == (1 << C.m) - 1 and ok(0)),
    "OrderTwo": ("point.neg", lambda P: point(P) == C.T and ok(b"\x04" + bytes(2 * SIZE))),
    "Infinity": ("point.add", lambda P, Q: point(P) + point(Q) == C.O and ok(P)),
    "ExceptionalAddition": ("point.add", lambda P, Q: point(P) == point(Q) and ok(b"\x00")),
    "SmallMultiple": ("point.mulgen", lambda k: k == 2 and ask("point.mulgen", C.n - 2)),
    "LongScalar": ("point.mulgen", lambda k: k >> 256 and ask("point.mulgen", k % 2**256)),
    "OutOfRange": ("ecdsa.verify", unreduced_signature),
    "DigestLength": ("ecdsa.sign", digest_cut_from_the_right),
}


def vectors_of(path):
    (source,) = files.find([path], ExitStack())
    return source.vectors(Interest())


def failures(folder, op, fault):
    """The tally, and the label of each failed case."""
    (path,) = (p for p in folder.glob("*_*.json") if f'"operation": "{op}"' in p.read_text(encoding="utf-8"))
    tally = Tally(Planted(op, fault))
    return tally, [vector.label for vector in vectors_of(path) if tally.run(vector)]


@pytest.mark.parametrize("flag", FAULTS)
def test_a_planted_fault_fails_the_cases_with_its_flag(folder, flag):
    tally, labels = failures(folder, *FAULTS[flag])
    assert tally.passed
    assert 2 * sum(flag in label for label in labels) > len(labels) > 0
    assert not any("Typical" in label for label in labels)


def test_another_right_recoding_passes_and_a_wrong_one_fails(folder):
    changed = []

    def another(k):
        """The definition makes an even remainder odd by adding δ, and this by subtracting it."""
        if k >> 8 * SIZE or (r := ring.partial_reduce(C, k))[0] % 2:
            return None
        d0, d1 = ring.delta(C.mu, C.m)
        reply = ok(tuple(recoding.regular(C.mu, (r[0] - d0, r[1] - d1), C.m, 5, by_rounding(C.mu, 5))))
        changed.append(reply != ask("tau.recode.regular", k))
        return reply

    tally, labels = failures(folder, "tau.recode.regular", another)
    assert (labels, any(changed)) == ([], True)
    tally, labels = failures(folder, "tau.recode.regular", lambda k: ask("tau.recode.regular", k + 1))
    assert (tally.passed, bool(labels)) == (0, True)


def test_an_acceptable_case_may_be_refused_and_a_valid_one_may_not(folder):
    tests = group_of(load(folder / "sect233k1_point.json"), "point.mul")["tests"]
    tally, _ = failures(folder, "point.mul", lambda *_: Reply(Status.REFUSED))
    assert tally.failed == sum(test["result"] == "valid" for test in tests)
    assert tally.passed > sum(test["result"] == "invalid" for test in tests)


def line_of(text):
    return TEXT[: TEXT.index(text)].count("\n") + 1


def reversed_keys(pairs):
    return dict(reversed(pairs))


FORMS = {
    "as exported": TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "BOM": TEXT.encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "Windows-1252": TEXT.encode("cp1252", "replace"),
    "one line": json.dumps(json.loads(TEXT)),
    "sorted keys": json.dumps(json.loads(TEXT), indent=2, sort_keys=True),
    "reversed keys": json.dumps(json.loads(TEXT, object_pairs_hook=reversed_keys)),
    "integers as 1.0": json.dumps(json.loads(TEXT, parse_int=float)),
    "integers as text": json.dumps(json.loads(TEXT, parse_int=str)),
    "further keys": TEXT.replace('{"tcId"', '{"note":{"tests":[1]},"tcId"'),
    "0x and NIST's name": TEXT.replace('"k":"', '"k":" 0X').replace('"sect163k1"', '"k163"'),
}


@pytest.mark.parametrize("form", FORMS)
def test_version_1_as_people_save_it(run, form):
    result = run(FORMS[form])
    assert (result.status, result.out) == (0, "file.json on sage: 12 passed, 0 failed, 0 skipped\n")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"output":{"R":"00"}', '"output":{"R":"04"}', "wrong result"),
        ('"result":"valid"', '"result":"invalid"', "answered an input that must be refused"),
        ('"example":{"u":[1]}', '"example":{"u":[-1]}', "the file's example is wrong"),
    ],
)
def test_a_tampered_case_fails_at_its_line(run, old, new, fault):
    result = run(TEXT.replace(old, new, 1))
    assert result.status == 1
    assert f"file.json:{line_of(old)}: FAILED on sage: case " in result.out
    assert fault in result.out
    assert "11 passed, 1 failed" in result.out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version is 2, and this taucheck reads up to 1"),
        ('"version": 1', '"version": 2, "testGroups": 5', "version is 2"),
        ('"version": 1', '"version": true', "must be the number 1"),
        ('"k":"01"', '"k":"0g"', "`k`: '0g' is not a hexadecimal number"),
        ('"k":"01"', '"k":1', "`k` is missing or is not text"),
        ('"k":"01"', '"k":"01","k":"02"', "has the key 'k' twice"),
        ('"k":"01"', f'"k":"{"f" * 5000}"', "longer than 1024 bytes"),
        ('"k":"01"', f'"k":"{"f" * 2_000_000}"', "a value is longer than"),
        ('"k":"01"', '"k":' + "[" * 100_000, "too deeply nested"),
        ('"k":"01"', '"k":"01",,', "this is not JSON"),
        ('"result":"valid"', '"result":"maybe"', "the result is 'maybe'"),
        ('"output":{"R":"00"}', '"outptu":{"R":"00"}', "`output` is missing"),
        ('"numberOfTests": 12', '"numberOfTests": 13', "there are 12"),
        ('"curve": {', '"curve": {"name": "K-164"}, "old": {', "unknown curve"),
        ('"curve": {', '"curve": {"name": "K-163", "b": "02"}, "old": {', "`b` is not that of sect163k1"),
    ],
    ids=lambda text: text[:30],
)
def test_a_malformed_file_gets_one_line(run, old, new, cause):
    result = run(TEXT.replace(old, new, 1))
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert f"file.json:{line_of(old)}: " in result.err
    assert cause in result.err


@pytest.mark.parametrize("text", ["", "[]", '{"algorithm": "ECDH"}', TEXT[: len(TEXT) // 2], TEXT + TEXT])
def test_no_case_of_another_or_a_broken_file_runs(run, text):
    result = run(text)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)


def test_what_did_not_run_is_not_a_pass_beside_what_did(cli, run, folder, tmp_path):
    (tmp_path / "prime.rsp").write_text("[P-256]\nQx = 01\nQy = 02\nResult = F\n")
    result = cli("vectors", "run", VERSION_1, "prime.rsp", "--target", "sage")
    assert result.status == 3
    assert "12 passed" in result.out
    assert "no case ran" in result.out
    assert cli("vectors", "run", folder / SCHEMA, "--target", "sage").status == 3
    assert run(TEXT.replace('"operation": "ecdh"', '"operation": "ecmqv"')).status == 3


def test_curve_narrows_an_export_but_not_to_nothing(cli, folder):
    arguments = ("vectors", "run", folder / "gf233_field.json", "--target", "sage", "--curve", "K-163")
    result = cli(*arguments, VERSION_1)
    assert (result.status, "12 passed" in result.out) == (0, True)
    assert "gf233_field.json: not run" in result.out
    assert cli(*arguments).status == 3


def test_cases_that_are_given_up_after_known_hangs_are_not_a_pass():
    tally = Tally(None, passed=1, counts={("ecdh", "sect163k1"): Counts(1, 1, excused=3)})
    assert tally.outcome is Outcome.PASSED
    tally.skipped = Counter([ABANDONED])
    assert tally.outcome is Outcome.UNKNOWN


def test_a_failed_case_outranks_a_malformed_one_after_it(run):
    wrong = {"result": "valid", "input": {"a": "01", "b": "03"}, "output": {"c": "04"}}
    document = {"format": "taucheck-vectors", "version": 1, "field": {"name": "gf163"}, "numberOfTests": 2}
    result = run(json.dumps(document | {"testGroups": [{"operation": "field.add", "tests": [wrong, {}]}]}))
    assert (result.status, "FAILED" in result.out, "`input` is missing" in result.err) == (1, True, True)
    assert "0 passed, 1 failed, 0 skipped; the rest could not be read" in result.out
    ((kept,),) = (stored.records for stored in evidence_files.load(Path(".taucheck")))
    assert (kept.subject, kept.outcome) == ("file.json", Outcome.FAILED)


@pytest.mark.parametrize(
    ("fault", "status", "text"),
    [
        ("pass", 0, "3 passed, 0 failed"),
        ("if curve != 'sect163r2': print('unsupported', flush=True); continue", 0, "3 passed, 0 failed"),
        (
            "if a > 1: print('unsupported', flush=True); continue",
            3,
            "could not check: 2 of 3 cases were unsupported",
        ),
        ("import atexit; atexit.register(os._exit, 23)", 1, "the target failed at shutdown"),
    ],
)
def test_the_rules_for_outside_targets(run, adder, fault, status, text):
    tests = [
        {"result": "valid", "input": {"a": f"{a}", "b": "0"}, "output": {"c": f"{a}"}} for a in (1, 2, 3)
    ]
    document = {"format": "taucheck-vectors", "version": 1, "field": {"name": "gf163"}, "numberOfTests": 3}
    result = run(
        json.dumps(document | {"testGroups": [{"operation": "field.add", "tests": tests}]}),
        "--target",
        adder(fault),
    )
    assert (result.status, text in result.out) == (status, True)


def test_the_example_adapter_runs_the_exported_field_vectors(cli, tmp_path):
    ((path, _),) = export.write(tmp_path, 0, BUILT_IN.find("gf163"))
    adapter = Path(__file__).parents[1] / "examples" / "adapter.py"
    assert cli("vectors", "run", path, "--target", f"cmd:{sys.executable} {adapter}").status == 0


def test_the_cases_of_a_curve_that_is_left_out_are_not_read(cli, tmp_path):
    (tmp_path / "cut.json").write_text(TEXT[: TEXT.index('"tcId"')], encoding="utf-8")
    result = cli("vectors", "run", "cut.json", "--target", "sage", "--curve", "K-233")
    assert "cut.json: not run: --curve leaves it out" in result.out


def test_a_file_carries_its_curve(run):
    assert (
        run(TEXT.replace('"sect163k1"', '"mine"')).out
        == "file.json on sage: 12 passed, 0 failed, 0 skipped\n"
    )
    result = run(TEXT.replace('"sect163k1"', '"mine"').replace('"gy": "02', '"gy": "03'))
    assert (result.status, "not on the curve" in result.err) == (2, True)


def test_a_bad_file_does_not_stop_the_others(cli, tmp_path):
    (tmp_path / "set" / "inner").mkdir(parents=True)
    for name, text in {"a.json": "{", "Readme.txt": "Hello", "._b.json": "", "inner/b.JSON": TEXT}.items():
        (tmp_path / "set" / name).write_text(text, encoding="utf-8")
    result = cli("vectors", "run", "set", "--target", "sage")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert result.out == "set/inner/b.JSON on sage: 12 passed, 0 failed, 0 skipped\n"


def test_a_pipe(cli, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[TEXT.encode()], daemon=True).start()
    assert "12 passed" in cli("vectors", "run", pipe, "--target", "sage").out


def test_known_differences_apply(run, adder, folder, tmp_path):
    text, target = (folder / "gf233_field.json").read_text(encoding="utf-8"), adder("a = b = 0")
    group = group_of(document := json.loads(text), "field.add")
    group["tests"] = [t for t in group["tests"] if t["result"] == "invalid"][:1]
    group["tests"].append({"result": "valid", "input": {"a": "01", "b": "03"}, "output": {"c": "02"}})
    text = json.dumps(document | {"field": {"name": "gf163"}, "testGroups": [group], "numberOfTests": 2})
    assert run(text, "--target", target).status == 1
    (tmp_path / "known.toml").write_text(
        'version = 1\n[[difference]]\nreason = "lax"\nrequest = "field.*"\nfault = "answered *"'
    )
    result = run(text, "--target", target, "--known", "known.toml")
    assert result.status == 0
    assert "1 passed, 0 failed, 1 skipped (1 known differences)" in result.out


def test_memory_does_not_grow_with_the_file(tmp_path):
    document = load(VERSION_1)
    group = group_of(document, "point.mul")
    group["tests"] = [group["tests"][0] | {"comment": "x" * 4000}] * 1000
    (path := tmp_path / "large.json").write_text(
        json.dumps(document | {"testGroups": [group], "numberOfTests": 1000})
    )
    assert list(vectors_of(VERSION_1))  # loads the catalogue, which is kept
    tracemalloc.start()
    try:
        assert sum(1 for _ in vectors_of(path)) == 1000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 8
    finally:
        tracemalloc.stop()
