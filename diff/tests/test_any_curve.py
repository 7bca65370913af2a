"""Random polynomials, toy curves of every class of cofactor, and a user's curve from its file to a replay."""

import json
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from taucheck.diff.adapters import libcrypto
from taucheck.diff.generators.boundary import Rank, boundary, rare
from taucheck.diff.generators.space import space
from taucheck.evidence import files
from taucheck.evidence.standing import with_parameters
from taucheck.model import derivations, oracle, structures
from taucheck.model.runtime import EllipticCurve
from taucheck.spec import parameter_files, polynomials, validation
from taucheck.spec.catalogue import find_operation, operations
from taucheck.spec.errors import CouldNotCheck
from taucheck.spec.parameters import Curve
from taucheck.spec.registry import BUILT_IN

needs_openssl = pytest.mark.skipif(not shutil.which("openssl"), reason="no openssl command")
CASES = 12


def examples(count):
    return settings(
        max_examples=count,
        deadline=None,
        derandomize=True,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def fields(draw, degrees):
    """The first irreducible polynomial from a random one on, so of any weight."""
    m = draw(degrees)
    start = draw(st.integers(0, 2**m - 1))
    f = next(filter(polynomials.is_irreducible, (1 << m | (start + i) % 2**m | 1 for i in range(2**m))))
    return BUILT_IN.field_of(tuple(e for e in range(m, -1, -1) if f >> e & 1))


def curve_over(field, a, b):
    """With a generator of the largest odd prime order that there is, or None."""
    F = structures.field(field)
    E = EllipticCurve(F.K, [1, F.element(a), 0, 0, F.element(b)])
    count = E.cardinality()
    n = count.factor()[-1][0]
    points = (P for x in range(1, 2**F.m) for P in E.lift_x(F.element(x), all=True))
    P = next((P for P in points if P.order() % n == 0), None) if n > 2 else None
    if P is None:
        return None
    x, y = map(F.integer, (P.order() // n * P).xy())
    return Curve("mine", field, a, b, x, y, int(n), int(count // n))


COFACTORS = {
    "2": lambda c: c.h == 2,
    "4": lambda c: c.h == 4,
    "a higher power of 2": lambda c: c.h > 4 and c.h.bit_count() == 1,
    "twice an odd number": lambda c: c.h > 2 and c.h % 4 == 2,
    "4 times another number": lambda c: c.h % 4 == 0 and c.h.bit_count() > 1,
    "a multiple of n": lambda c: c.h % c.n == 0,
}


@st.composite
def curves(draw, wanted):
    field = draw(fields(st.integers(4, 10)))
    start, size = draw(st.integers(0, 2**20)), 2**field.m
    candidates = (curve_over(field, (start + i) * 5 % size, (start + i) % (size - 1) + 1) for i in range(60))
    return draw(st.just(next((c for c in candidates if c and wanted(c)), None)).filter(bool))


def faults(domain):
    """Of the definitions against their contracts, and of every algorithm against the definitions."""
    for op in operations().values():
        if op.applies(domain) and (op.on == "curve") == isinstance(domain, Curve):
            inputs = [case for case in boundary(op, space(domain, 0)) if case.rank <= Rank.CLASS][:CASES]
            for choice in (None, *(v.pairwise()[0] for v in op.variants.values() if v.applies(domain))):
                for each in inputs + rare(op, space(domain, 0), choice)[:2]:
                    case = oracle.Case(op, domain, each.args)
                    if fault := case.judge(case.answer(choice), choice):
                        yield op.name, choice, each.args, fault


@examples(8)
@given(fields(st.one_of(st.integers(2, 12), st.sampled_from([63, 64, 65, 128]))))
def test_the_algorithms_agree_with_the_definitions_on_any_field(field):
    assert list(faults(field)) == []


@examples(25)
@given(fields(st.integers(2, 70)), st.data())
def test_plain_arithmetic_and_the_quadratic_solvers_agree_with_sage(field, data):
    F, plain = structures.field(field), validation.Arithmetic(field)
    a, b = (data.draw(st.integers(1, 2**field.m - 1)) for _ in "ab")
    x = F.element(a)
    assert plain.mul(a, b) == F.integer(x * F.element(b))
    assert plain.inv(a) == F.integer(1 / x)
    assert plain.trace(a) == F.trace(x)
    assert F.solve(x * x + x) in (x, x + 1)
    assert plain.solve(F.integer(x * x + x)) in (a, a ^ 1)


@pytest.mark.parametrize("kind", COFACTORS)
@examples(2)
@given(data=st.data())
def test_a_toy_curve_of_each_cofactor_class_is_valid_and_is_checked(kind, data):
    curve = data.draw(curves(COFACTORS[kind]))
    assert parameter_files.loads(parameter_files.dumps([curve])).curve("mine") == curve
    assert [fault for _, fault in derivations.derive(curve) if fault] == []
    assert list(faults(curve)) == []


def test_a_koblitz_curve_of_large_cofactor_is_recoded_modulo_delta_and_not_n():
    curve = curve_over(BUILT_IN.find("gf:113,30,0"), 0, 1)
    assert curve.h > 4
    op = find_operation("scalar.recode")
    case, other = (oracle.Case(op, curve, (k,)) for k in (2**100, 2**100 + curve.n))
    assert case.judge(case.answer()) is None
    assert case.judge(other.answer()) == "the digits do not sum to k modulo δ"


def test_points_of_small_odd_order_are_among_the_inputs():
    """They pass a subgroup test that looks at traces only."""
    found = space(BUILT_IN.curve("c2tnb191v3"), 0)
    P = next(family for family in found.group if family.name == "small odd order").values[0]
    assert P != found.C.O == P + P + P


def test_what_has_no_meaning_is_unsupported_and_libbec_says_why(cli):
    lines = b"field.halftrace gf128 1\npoint.halve c2pnb176v1 00\nfield.solve gf:8,4,3,1,0 06\n"
    assert cli("eval", stdin=lines).out.split("\n") == ["unsupported", "unsupported", "ok 02", ""]
    assert cli("eval", "--target", "portable", "field.sqr gf128 1").out.startswith(
        "unsupported libbec takes odd"
    )
    refused = cli("diff", "--target", "portable", "--curve", "c2pnb176v1")
    assert refused.status == 3
    assert "odd degrees only" in refused.err
    assert "c2pnb176v1 is weak: its degree 176 is composite" in refused.err


@pytest.fixture
def mine(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(parameter_files.dumps([curve_over(BUILT_IN.find("gf:16,5,3,1,0"), 2, 9)]))
    return path


def test_a_finding_and_the_evidence_carry_the_curve(cli, script, mine, tmp_path):
    target = script("""
        import sys
        for line in sys.stdin:
            print("ok 00" if line.startswith("point.neg mine") else "unsupported", flush=True)
        """)
    options = "--params", mine, "--curve", "MINE", "--op", "point.neg"
    assert cli("diff", "--target", target, *options).status == 1
    curve = parameter_files.load([mine]).curve("mine")
    mine.unlink()
    path = min(tmp_path.glob(".taucheck/findings/*.json"))
    assert json.loads(path.read_text())["version"] == 1
    assert cli("replay", path).status == 1
    assert cli("replay", path, "--target", "sage").status == 0

    runs = files.load(tmp_path / ".taucheck")
    (run,), registry = with_parameters(runs, BUILT_IN)
    assert registry.curve("mine") == curve
    assert run.provenance.source["catalogue"]
    (stale,), _ = with_parameters(runs, BUILT_IN.including(curve_over(curve.field, 2, 11)))
    assert not stale.provenance.source["catalogue"]


@pytest.mark.slow
def test_an_outside_target_is_fuzzed_where_libbec_cannot_be_built(cli, script):
    target = script("""
        import sys
        for line in sys.stdin:
            op, _, *args = line.split()
            a, b = (int(arg, 16) for arg in args) if op == "field.add" else (1 << 128, 0)
            print("refused" if (a | b) >> 128 else f"ok {a ^ b if a >> 64 != 2**64 - 1 else a:x}", flush=True)
        """)
    result = cli("fuzz", "--target", target, "--curve", "gf128", "--op", "field.add", "--time", 20)
    assert result.status == 1
    assert "field.add gf128 ffffffffffffffff" in result.out
    assert "1 finding(s)" in result.out


def test_openssl_is_given_a_users_parameters(cli, mine):
    line = "point.mulgen mine 1234"
    expected = cli("eval", "--params", mine, line).out
    assert expected.startswith("ok 04")
    assert cli("eval", "--params", mine, "--target", "openssl", line).out == expected


@needs_openssl
def test_every_binary_curve_of_openssl_is_built_in_with_its_numbers(tmp_path):
    def ecparam(*words):
        return subprocess.run(
            ["openssl", "ecparam", *words], capture_output=True, text=True, check=True
        ).stdout

    entries = ecparam("-list_curves").replace("\n\t", " ").splitlines()
    names = [line.partition(":")[0].strip() for line in entries if "binary field" in line]
    assert len(names) >= 40
    for name in names:
        path = tmp_path / "given.pem"
        path.write_text(ecparam("-name", name, "-param_enc", "explicit", "-conv_form", "compressed", "-text"))
        assert [curve.numbers for curve in parameter_files.read(path)] == [BUILT_IN.curve(name).numbers]


def test_a_libcrypto_without_binary_curves_gets_one_message(monkeypatch):
    monkeypatch.setenv(libcrypto.VARIABLE, "libm.so.6")
    with pytest.raises(CouldNotCheck, match="built without binary curves"):
        libcrypto.load()
    monkeypatch.delenv(libcrypto.VARIABLE)
    monkeypatch.setattr(libcrypto, "_has_a_binary_curve", lambda _: False)  # as Fedora's, which has BN_GF2m
    with pytest.raises(CouldNotCheck, match="built without binary curves"):
        libcrypto.load()


@pytest.mark.slow
def test_libbec_is_built_for_a_users_curve_whose_polynomial_folds_onto_itself(cli, tmp_path):
    curve = curve_over(BUILT_IN.find("gf:127,126,0"), 1, 1)
    assert curve.h > 4
    assert not find_operation("tau.recode").applies(curve)
    (tmp_path / "mine.toml").write_text(parameter_files.dumps([curve]))
    options = "--params", "mine.toml", "--curve", "mine", "--target", "portable", "--target", "pclmul"
    assert cli("prove", *options, "--only", "kernels").status == 0
    assert cli("gate", *options, "--stage", "params", "--stage", "diff", "--stage", "ct").status == 0
