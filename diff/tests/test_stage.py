"""The stage on libbec and on the Sage algorithms, as they are and with faults planted in them."""

import pickle
import shlex
from collections import defaultdict
from dataclasses import replace

import pytest

from taucheck.diff import stage
from taucheck.diff.campaign import compare
from taucheck.diff.comparison import Options
from taucheck.diff.scope import Scope
from taucheck.diff.targets import Program
from taucheck.evidence.record import Outcome, verdict
from taucheck.evidence.stage import Selection, Settings
from taucheck.model import encoding, oracle, structures
from taucheck.model.structures import Refused
from taucheck.spec.backends import NATIVE_BACKENDS
from taucheck.spec.catalogue import Variant, find_operation, operations
from taucheck.spec.errors import Exit
from taucheck.spec.registry import BUILT_IN

K283 = BUILT_IN.curve("K-283")


@pytest.fixture
def settings(tmp_path):
    return Settings(Selection.named([K283.name]), ("portable",), directory=tmp_path)


def evidence(settings, *ops):
    ready, _ = stage.launchers(settings)
    records = compare(stage.plan(settings, Scope.named(ops), ready), Options(settings))
    return [record for record in records if record.target]


def test_the_jobs_cover_the_catalogue(settings):
    settings = replace(settings, targets=("sage", *NATIVE_BACKENDS))
    ready, absent = stage.launchers(settings)
    assert {target.name for target in ready} | {record.target for record in absent} == set(settings.targets)
    plans = [
        job.run.args[0] for job in pickle.loads(pickle.dumps(stage.jobs(settings))) if job.run.func is compare
    ]
    asked = {
        (op, choice, target.name)
        for plan in plans
        for (op, domain), targets in plan.questions.items()
        for target in targets
        for choice in plan.scope.choices(op, domain, target.name)
    }
    for op in (op for op in operations().values() if op.applies(K283)):
        assert {(op, choice, "sage") for choice in op.choices(K283)} <= asked
        for name in (target.name for target in ready if target.library):
            assert {(op, choice, name) for choice in (None, *op.choices(K283, name))} <= asked


def test_the_essential_inputs_are_sent_to_every_form(settings, monkeypatch):
    sent, ask = defaultdict(set), Program.ask

    def recording(self, requests):
        for request in requests:
            sent[request.choice].update(request.args)
        return ask(self, requests)

    monkeypatch.setattr(Program, "ask", recording)
    assert verdict(evidence(replace(settings, targets=NATIVE_BACKENDS), "point.mul")) is Exit.HELD
    C = structures.curve(K283)
    essential = {0, 1, C.n - 1, C.n, C.n + 1, *(encoding.encode(C, P) for P in (C.O, C.T, C.G + C.T))}
    for choice in (None, *find_operation("point.mul").choices(K283, "portable")):
        assert essential <= sent[choice]


def test_evidence_is_repeatable_and_names_the_source(settings):
    records = evidence(settings, "point.frobenius")
    assert records == evidence(settings, "point.frobenius")
    assert records[0].outcome is Outcome.PASSED
    assert records[0].count > 50
    assert records[0].location.startswith("impl/src/affine.c:")


FROBENIUS = "    bec_fe_sqr(C->field, &R->x, &P->x);\n"
FAULTS = {
    "missing subgroup check": (
        (
            "src/affine.c",
            "BEC_ERR_INFINITY : bec_affine_check_subgroup(C, Q)",
            "BEC_ERR_INFINITY : BEC_OK + !C",
        ),
        "point.validate",
        "answered an input that must be refused",
    ),
    "output cleared before an aliased input is read": (
        ("src/affine.c", FROBENIUS, "    R->x = C->b;\n" + FROBENIUS),
        "point.frobenius",
        "shares memory",
    ),
    "output left unwritten for infinity": (
        (
            "src/affine.c",
            "    R->infinity = P->infinity;\n",
            "    if (!P->infinity)\n        R->infinity = 0;\n",
        ),
        "point.frobenius",
        "point.frobenius sect283k1 00",
    ),
    "crash": (
        ("src/affine.c", "    *R = *P;\n", "    if (P->infinity)\n        __builtin_trap();\n    *R = *P;\n"),
        "point.neg",
        "crashed: signal",
    ),
    "row missing on one backend": (
        (
            "dispatch/ops/core_point.c",
            "(frobenius), .applies = bec_on_koblitz",
            "(frobenius), .applies = bec_with_clmul",
        ),
        "point.frobenius",
        "unsupported, though the catalogue",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_c_is_found_and_replays(fault, planted, settings, cli):
    change, op, symptom = FAULTS[fault]
    with planted(*change) as impl:
        record = evidence(replace(settings, impl=impl), op)[0]
        assert (record.subject, record.outcome) == (op, Outcome.FAILED)
        assert symptom in record.detail
        command = shlex.split(record.reproduce)[1:]
        assert cli(*command).status == 1
    assert cli(*command, "--target", "sage").status == 0


def test_a_row_that_the_catalogue_lacks_is_a_finding(planted, settings):
    def rows(settings):
        return [r for job in stage.dispatchers(settings, stage.launchers(settings)[0]) for r in job.run()]

    assert [record.outcome for record in rows(settings)] == [Outcome.PASSED]
    extra = '    {.op = "point.neg", .variant = "unlisted"},\n    {0},'
    with planted("dispatch/ops/core_point.c", "    {0},", extra) as impl:
        [record] = rows(replace(settings, impl=impl))
    assert record.outcome is Outcome.FAILED
    assert "the catalogue lacks 1: point.neg/unlisted sect283k1" in record.detail


def wrong_at_the_top(F, a):
    return a * a + (a == F.z ** (F.m - 1))


def raises_at_zero(F, a):
    return a / (1 / a)


def never_ends_at_zero(F, a):
    while not a:
        pass
    return a * a


@pytest.mark.parametrize(
    ("algorithm", "symptom"),
    [
        (wrong_at_the_top, "wrong result"),
        (raises_at_zero, "crashed: ZeroDivisionError"),
        (never_ends_at_zero, "hung"),
    ],
)
def test_a_fault_in_a_sage_algorithm_is_found(algorithm, symptom, settings, monkeypatch):
    hook, variant = oracle.hook, Variant("field.sqr", "planted", "", algorithm.__name__, "")
    monkeypatch.setitem(find_operation("field.sqr").variants, "planted", variant)
    monkeypatch.setattr(oracle, "hook", lambda name: algorithm if name == algorithm.__name__ else hook(name))
    monkeypatch.setattr("taucheck.diff.targets.MODEL_TIMEOUT", 0.5)
    [record] = evidence(replace(settings, targets=("sage",)), "field.sqr/planted")
    assert record.outcome is Outcome.FAILED
    assert symptom in record.detail


def test_a_definition_that_breaks_gives_no_verdict(settings, monkeypatch):
    monkeypatch.setattr(oracle, "hook", lambda _: lambda *_: 1 // 0)
    assert {record.outcome for record in evidence(settings, "field.add")} == {Outcome.UNKNOWN}


def test_the_command_on_every_backend(taucheck):
    done = taucheck("diff", "--curve", "K-283", "--op", "field.add", "--op", "point.neg")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "portable" in done.stdout
    assert "order 4n" in " ".join(done.stdout.split())


def test_a_run_with_no_time_is_not_a_pass(cli):
    assert cli("diff", "--curve", "K-283", "--target", "portable", "--time", 1e-9).status == 3


def test_refusals_alone_are_not_a_pass(settings, monkeypatch):
    def refuse(*_):
        raise Refused

    monkeypatch.setattr(oracle, "hook", lambda _: refuse)
    monkeypatch.setitem(
        find_operation("field.sqr").variants, "planted", Variant("field.sqr", "planted", "", "", "")
    )
    [record] = evidence(replace(settings, targets=("sage",)), "field.sqr/planted")
    assert (record.outcome, record.detail) == (Outcome.UNKNOWN, "only refusals were compared")
