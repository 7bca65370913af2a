import re
from functools import cache

import pytest

from taucheck.diff import findings
from taucheck.diff.findings import Finding
from taucheck.diff.generators import boundary
from taucheck.diff.generators.space import is_point, space
from taucheck.diff.steps import account, formulas, probes, trace
from taucheck.diff.steps.checker import Checker
from taucheck.diff.steps.multiplications import STEPS
from taucheck.impl.index import index
from taucheck.impl.source import source_directory
from taucheck.model import oracle, structures
from taucheck.model.libbec import hooks
from taucheck.model.libbec.observation import observing
from taucheck.model.values import to_sage
from taucheck.spec.backends import NATIVE_BACKENDS
from taucheck.spec.catalogue import operations
from taucheck.spec.protocol import Reply, Request, Status
from taucheck.spec.registry import BUILT_IN

UNCHANGED = ("src/wipe.c", '#include "secret.h"', '#include "secret.h"')


@cache
def arguments(op, curve):
    return boundary.boundary(op, space(curve, 0))[0].args


def typical(name, curve="K-283"):
    op, (_, _, variant) = operations()[name.partition("/")[0]], name.partition("/")
    curve = BUILT_IN.curve(curve)
    return Request(op, curve, arguments(op, curve), op.choose(variant) if variant else None)


def traced(impl, requests, backend="portable"):
    with probes.tracing_build(requests[0].domain, backend, impl) as build:
        if backend not in build.backends:
            pytest.skip(f"this CPU cannot run {backend}")
        for request in requests:
            yield request, *trace.record(build, backend, request)


def explained(impl, request, backend="portable"):
    ((_, answer, events),) = traced(impl, [request], backend)
    assert answer != oracle.answer(request)
    return "\n".join(account.explain(request, events, impl))


def line_of(file, text):
    source = (source_directory() / file).read_text(encoding="utf-8")
    return f"impl/{file}:{source[: source.index(text)].count(chr(10)) + 1}"


def test_every_probe_finds_its_place():
    for file, rows in probes.PROBES.items():
        for name, at, probe in rows:
            assert probes.insertion(index().files[file].function(name), at, probe), name


def assert_every_step_agrees(impl, requests, backend="portable"):
    for request, _, events in traced(impl, requests, backend):
        steps = [
            event for event in events if event.kind not in ("enter", "leave")
        ]  # formulas have their test
        first = next(account.explain(request, steps, impl))
        no_steps = "/ladder" in request.name and request.args[1] == b"\x00"
        wanted = "only formulas are followed" if no_steps else "Every step agrees"
        assert wanted in first, str(request)


def test_the_library_agrees_at_every_step(planted):
    requests = [typical(name) for name in STEPS if "kim_kim" not in name and not name.startswith("ec")]
    with planted(*UNCHANGED) as impl:
        assert_every_step_agrees(impl, [*requests, typical("point.mul", "B-283"), typical("ecdsa.verify")])


@pytest.mark.slow
@pytest.mark.parametrize("curve", ["K-163", "B-163"])
def test_every_form_agrees_at_every_step_on_edge_cases(curve):
    curve, requests = BUILT_IN.curve(curve), []
    for op in (operations()[name] for name in STEPS if "/" not in name):
        if not op.applies(curve):
            continue
        cases = [c.args for c in boundary.boundary(op, space(curve, 0)) if c.rank is boundary.Rank.ESSENTIAL]
        cases = [
            a
            for a in cases
            if (c := oracle.Case(op, curve, a)).answer().status is Status.OK and not c.may_refuse
        ]
        requests += [Request(op, curve, args) for args in cases[: None if op.name.startswith("point") else 2]]
        for i, choice in enumerate(c for c in op.choices(curve) if "portable" in c.variant.backends):
            requests.append(Request(op, curve, cases[i % len(cases)], choice))
    assert_every_step_agrees(None, requests)


def c_coordinates(F, events):
    """Of the tables and the accumulators, part by part."""
    for event in events:
        if event.kind in ("table", "iteration"):
            for value in event.values[1:] if event.kind == "iteration" else event.values:
                for lane in range(trace.lanes(value)):
                    yield tuple(cell.value for cell in trace.cells(F, value, lane))


@pytest.mark.parametrize("backend", NATIVE_BACKENDS)
def test_the_loops_have_exactly_the_coordinates_of_their_sage(planted, backend):
    requests = [typical("point.mul"), typical("point.mulgen"), typical("point.mul", "B-283")]
    with planted(*UNCHANGED) as impl:
        for request, _, events in traced(impl, requests, backend):
            C, seen = structures.curve(request.domain), []
            args = [to_sage(s.kind, C, v) for s, v in zip(request.op.args, request.args, strict=True)]
            with observing(lambda step, value, seen=seen: seen.append((step, value))):
                getattr(hooks, request.op.name.removeprefix("point."))(C, *args, Checker(C, events).parts)
            tables = [
                Q for step, parts in seen if step == "table" for row in zip(*parts, strict=True) for Q in row
            ]
            sums = [R for step, value in seen if step in ("iteration", "ladder") for R in value[1]]
            assert len(sums) > 50
            first_call = list(c_coordinates(C.field, events))[: len(tables + sums)]  # of several
            assert first_call == tables + sums


def formula_requests(curve, *, tables=False):
    for op in operations().values():
        on_points = any(is_point(slot.kind) or slot.kind.name == "points" for slot in op.results)
        if (
            on_points
            and op.applies(curve)
            and not boundary.multiplies(op)
            and tables >= (op.name == "tau.table")
        ):
            for choice in (None, *op.choices(curve, "portable")):
                yield Request(op, curve, arguments(op, curve), choice)


def formulas_not_reached(impl, requests):
    """Each operation of the others must have its value in Sage, or a fault would be put down to it."""
    seen = set()
    for request, _, events in traced(impl, requests):
        for call in formulas.calls(structures.curve(request.domain), events):
            if (call.name, request.domain) not in seen:
                seen.add((call.name, request.domain))
                assert (call.wrong, call.first_departure(call.outputs)) == ([], None), call.name
    declared = (source_directory() / "variants/coordinates/formulas.h").read_text(encoding="utf-8")
    template = (source_directory() / "src/formulas.h").read_text(encoding="utf-8")
    names = {*re.findall(r"bec_formula_[a-z]\w+", declared), *re.findall(r"(?m)^FORMULA\((\w+)", template)}
    return names - {name for name, _ in seen}


def test_the_formulas_agree_at_every_operation(planted):
    requests = [request for name in ("K-283", "B-283") for request in formula_requests(BUILT_IN.curve(name))]
    requests += [typical("point.mul"), typical("point.mul", "B-283"), typical("point.mul/halve_ltr")]
    with planted(*UNCHANGED) as impl:
        left = formulas_not_reached(impl, requests)
    assert not left & {"xs_add_mixed_a0", "ladder_step", "bec_formula_kim_kim_add", "bec_formula_mu4_add"}


@pytest.mark.slow
def test_the_formulas_of_the_tables_agree_at_every_operation():
    requests = list(formula_requests(BUILT_IN.curve("K-163"), tables=True))
    requests += [
        typical("point.mul", "K-163"),
        typical("point.mul", "B-163"),
        typical("point.mulgen", "B-163"),
    ]
    assert formulas_not_reached(None, requests) == {
        "bec_formula_lambda_projective_mu_tau_bar_affine",  # no typical input calls it
        "xs_add_mixed_a0",  # K-283 does, above
    }


LD = "variants/coordinates/formulas/lopez_dahab.c"


@pytest.mark.parametrize(
    ("file", "old", "new", "name"),
    [
        (LD, "ADD(u, E1, B1);", "ADD(u, E1, B2);", "ld.add/formula"),
        (LD, "MUL(Z1, SX, SZ);", "MUL(Z1, SX, Z);", "ld.double/formula"),
        (
            "src/affine.c",
            "bec_fe_add(F, &rise, &P->y, &Q->y);",
            "bec_fe_add(F, &rise, &P->y, &Q->x);",
            "point.add",
        ),
    ],
)
def test_a_wrong_term_is_named_by_its_line(planted, file, old, new, name):
    request = typical(name)
    with planted(file, old, new) as impl:
        text = explained(impl, request)
    assert f"at       {line_of(file, old)}: {new}\n" in text
    assert "with this value the rest of the C gives Sage's result" in text
    if "Z1" in old:
        F = structures.field("K-283")
        X, _, Z = map(F.element, request.args[0])
        assert f"C        {trace.written(F, X * X * Z)}\n  Sage     {trace.written(F, (X * Z) ** 2)}" in text


def test_wrong_field_arithmetic_is_told_from_a_wrong_formula(planted):
    old = "    bec_fe_mul(F, c, a, &inverse);"
    with planted("src/field.c", old, "    bec_fe_add(F, c, a, &inverse);") as impl:
        text = explained(impl, typical("point.add"))
    assert "bec_fe_div(F, &rise, &rise, &run);" in text
    assert "the field arithmetic itself" in text


def test_a_missing_last_term_is_named_as_a_result(planted):
    with planted(LD, "    ADD(Y3, Y3, Y);\n    PUT3(R, X, Y3, Z);", "    PUT3(R, X, Y3, Z);") as impl:
        text = explained(impl, typical("ld.neg/formula"))
    assert "the result R[1] of bec_formula_lopez_dahab_neg" in text
    assert "MUL(Y3, X, Z);" in text


TAU, LOOPS = "variants/tau/multiply.c", "src/template/loops.h"
FAULTS = {
    "the reduction modulo δ": ("point.mul", "src/tau.c", "i == 0 ? k : zero,", "k,"),
    "digit 14 of the recoding": ("point.mul", "src/tau.c", "JUMP_0 = -101381794", "JUMP_0 = -101381792"),
    "digit 7 of the recoding for kG": (
        "ecdsa.verify",
        "src/multiply.c",
        "i == count - 1 ? 0 : (~v >> (width - 1)) & 1;",
        "i == count - 1 ? 0 : ((~v >> (width - 1)) & 1) ^ (i == 7);",
    ),
    "the point that is put together after the loop": (
        "point.mul",
        "src/multiply.c",
        "BEC_TAU_SPACING * steps);",
        "steps);",
    ),
    "the final conversion": (
        "point.mulgen",
        "src/multiply.c",
        "&inverse, &P->c[2]);",
        "&inverse, &P->c[1]);",
    ),
    "the reduction modulo n": (
        "point.mul/halve_rtl",
        "variants/multiply/naf.c",
        "(&value, &value, t);",
        "(&value, &value, t - 1);",
    ),
    "f at the start of batch 1 of the inversion modulo n": (
        "scalar.inv",
        "src/scalar.c",
        "t[1] = (int64_t)v;",
        "t[1] = (int64_t)u;",
    ),
    "table entry 5": (
        "point.mul/wnaf",
        "variants/multiply/loops.c",
        "&table[i - 1], &twice);",
        "&table[i - 1], P);",
    ),
    "table entry 1 under τ^141": (
        "point.mul/wtnaf:s=2",
        TAU,
        "c[c], C->field->m / s);",
        "c[c], C->field->m / s + 1);",
    ),
    "loop iteration 100 (the accumulator)": (
        "point.mul/wtnaf",
        TAU,
        "        bec_system_frobenius_vartime(C, S, &Q, &Q);",
        "        if (i != 100)\n            bec_system_frobenius_vartime(C, S, &Q, &Q);",
    ),
    "table entry 11": ("point.mul", LOOPS, "{&alpha[5], &sP, &alpha[2]}", "{&alpha[5], &sP, &alpha[3]}"),
    "loop iteration 9 (the accumulator of part 0)": (
        "ecdh",
        LOOPS,
        "if (with_tau && !first)",
        "if (with_tau && !first && i != 9)",
    ),
}


def marked(step):
    """A fault in a template has every backend compiled again."""
    return pytest.param(step, marks=[pytest.mark.slow] if FAULTS[step][1] == LOOPS else [])


@pytest.mark.parametrize("step", [marked(step) for step in FAULTS])
def test_a_fault_in_a_multiplication_is_named_at_its_step(planted, step):
    name, *change = FAULTS[step]
    with planted(*change) as impl:
        text = explained(impl, typical(name))
    assert text.startswith(f"First wrong step: {step}\n")
    assert "in a formula" not in text


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["portable", "vpclmul"])
def test_a_wrong_formula_in_the_constant_time_loop(planted, backend):
    after = "\n    ADD(&V, &V, &P[1]);"
    change = "src/formulas.h", "SQR(&XX, &P[0]);" + after, (wrong := "SQR(&XX, &P[1]);") + after
    with planted(*change) as impl:
        text = explained(impl, typical("point.mul"), backend)
    assert text.startswith("First wrong step: loop iteration 34 (the accumulator of part 0)")
    assert f"of xs_add_mixed_a0\n  at       {line_of(*change[:2])}: {wrong}" in text
    assert "the rest of the C gives Sage's result" in text


def test_a_step_that_was_not_seen_is_not_named(planted):
    with planted(TAU, "size_t i = longest; i-- > 0;", "size_t i = longest; i-- > 1;") as impl:
        text = explained(impl, typical("point.mul/wtnaf"))
    assert text.startswith("No step is named: the trace lacks loop iteration 0.")


def replayed(cli, tmp_path, impl, request):
    path = findings.save(Finding("portable", str(request), "wrong result", "", "", impl=str(impl)), tmp_path)
    result = cli("replay", path)
    assert result.status == 1
    return result.out


def test_replay_shows_the_step(cli, planted, tmp_path):
    name, *change = FAULTS["the final conversion"]
    with planted(*change) as impl:
        assert "First wrong step: the final conversion" in replayed(cli, tmp_path, impl, typical(name))


def test_replay_says_when_the_tracing_build_does_not_show_the_fault(cli, planted, tmp_path):
    old = "    MUL(Z1, SX, SZ);\n"
    with planted(LD, old, f"{old}#ifdef __OPTIMIZE__\n    SQR(Z1, Z1);\n#endif\n") as impl:
        out = replayed(cli, tmp_path, impl, typical("ld.double/formula"))
    assert "does not show this fault" in out
    assert "First wrong" not in out


def test_only_libbec_is_traced():
    assert account.first_step("openssl", typical("point.mul"), Reply(Status.REFUSED), None) == []
