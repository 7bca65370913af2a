"""The proofs of whole functions: on the shipped C, after harmless edits, and on planted faults."""

import json
from dataclasses import replace

import pytest

from taucheck.evidence.record import TESTED_ONLY, Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.impl.build import build
from taucheck.impl.index import index
from taucheck.proofs.kernels.library import loaded
from taucheck.proofs.machine.programs import program_of
from taucheck.proofs.scalars import sizes
from taucheck.proofs.solver import Solver
from taucheck.proofs.whole import process, stage
from taucheck.proofs.whole.contracts import CONTRACTS
from taucheck.proofs.whole.prover import Prover, Verdict
from taucheck.proofs.whole.run import Library
from taucheck.proofs.whole.sharing import Sharing
from taucheck.spec.backends import AARCH64_BACKENDS, NATIVE_BACKENDS, TABLE
from taucheck.spec.registry import BUILT_IN

slow = pytest.mark.slow
ECDSA, KEYS, POINTS, BOUNDARY = (f"src/api/{name}.c" for name in ("ecdsa", "keys", "points", "boundary"))
MULTIPLY, SCALAR, TAU, LOOPS = "src/multiply.c", "src/scalar.c", "src/tau.c", "src/template/loops.h"
SIMD = NATIVE_BACKENDS[1]


def provers(impl, curve="K-283", backends=(SIMD,)):
    """What other provers have is taken as proved: it has tests of its own."""
    selection, shared, tags = Selection.named([curve]), {}, {}
    built = build(selection.domains, ("bec_shared",), impl=impl)
    of, program = sizes.read(built), program_of(loaded(built.library))
    for backend in backends:
        library = Library(program, selection.curves[0], TABLE[backend], of, tags)
        yield Prover(library, Solver(), Sharing(library, shared), lambda _: Verdict())


def verdicts(impl, function, curve="K-283", backends=(SIMD,)):
    for prover in provers(impl, curve, backends):
        maker = "bec_element_decode" if function.startswith("bec_element") else "bec_curve_generator"
        assert prover.public(maker).outcome is Outcome.PROVED
        yield prover.public(function)


def fault(name, function, step, file, old, new, curve="K-283", marks=()):
    return pytest.param(function, step, file, old, new, curve, id=name, marks=marks)


RARE = "bec_is_zero(%s ^ UINT64_C(0x123456789abcdef))"
FAULTS = [
    fault(
        "r compared on all words but the top one",
        "bec_ecdsa_verify",
        "BEC_OK where BEC_ERR_SIGNATURE is due",
        ECDSA,
        "bec_mw_equal(s.w, r.w, C->field->words)",
        "bec_mw_equal(s.w, r.w, C->field->words - 1)",
    ),
    fault(
        "eight random bytes",
        "bec_generate_key",
        "asks the generator for 8 bytes",
        "src/api/system_random.c",
        "getentropy(out, length)",
        "getentropy(out, length < 8 ? length : 8)",
    ),
    fault(
        "a length compared in one byte",
        "bec_point_decode",
        "BEC_ERR_ENCODING is due",
        "src/encoding.c",
        "|| length != 1 +",
        "|| (uint8_t)length != 1 +",
    ),
    fault(
        "a batch of division steps too few",
        "bec_ecdsa_verify",
        "in bec_scalar_inv",
        SCALAR,
        "unsigned done = 0;",
        "unsigned done = BEC_DIVSTEPS;",
    ),
    fault(
        "one word of X tested for zero",
        "bec_point_mul",
        "in multiply",
        MULTIPLY,
        "bec_fe_is_zero(F, &sum.c[0])",
        "bec_is_zero(sum.c[0].w[0])",
    ),
    fault(
        "a branch on a bit of the scalar",
        "bec_point_mulgen",
        "is a branch that depends on the data",
        MULTIPLY,
        "negate_if(F, R, even);",
        "if (even) negate_if(F, R, 1);",
    ),
    fault(
        "a recoding that is wrong for one word in 2^64",
        "bec_point_mul",
        "in bec_tau_recode",
        TAU,
        "adjustment[0] = ~(q0[0] ^ k[0]) & 1;",
        f"adjustment[0] = (~(q0[0] ^ k[0]) & 1) ^ {RARE % 'k[1]'};",
    ),
    fault(
        "no test for the subgroup",
        "bec_point_mul",
        "need not be those of a finite point of the subgroup",
        POINTS,
        "status = bec_affine_check_subgroup(C, &A);",
        "status = BEC_OK;",
    ),
    fault(
        "an output that is not zeroed",
        "bec_element_encode",
        "with an output not zeroed",
        BOUNDARY,
        "memset(out, 0, length);",
        "memset(out, 0, (uint8_t)length);",
    ),
    fault(
        "an output that is zeroed only below 4 GiB",
        "bec_element_encode",
        "a length or an address has more than",
        BOUNDARY,
        "memset(out, 0, length);",
        "memset(out, 0, (uint32_t)length);",
    ),
    fault(
        "an output written before an input is read",
        "bec_point_negate",
        "after writing an output",
        POINTS,
        "bec_point_negate(const bec_curve *curve, bec_point *R, const bec_point *P) {",
        "bec_point_negate(const bec_curve *curve, bec_point *R, const bec_point *P) {"
        " if (R) R->opaque[23] = 0;",
    ),
    fault(
        "a look-up that misses its last entry",
        "bec_point_mul",
        "in look_up_tau",
        LOOPS,
        "uint32_t i = 0; i < entries; i++",
        "uint32_t i = 0; i < entries - 1; i++",
    ),
    *(
        fault(*row, marks=slow)
        for row in (
            (
                "an addition that is wrong for one word in 2^64",
                "bec_point_mul",
                "in add_step_a0",
                LOOPS,
                "inlined_xs_add_mixed_a0(R->c, R->c, Q->c);",
                "uint64_t w; __builtin_memcpy(&w, Q, 8); inlined_xs_add_mixed_a0(R->c, R->c, Q->c);"
                " uint64_t x; __builtin_memcpy(&x, R, 8); x ^= w == 0x123456789abcdef;"
                " __builtin_memcpy(R, &x, 8);",
            ),
            (
                "the addition of the other Koblitz curve",
                "bec_point_mul",
                "not a Koblitz curve with a = 1",
                LOOPS,
                "else if (mu < 0)",
                "else if (mu > 0)",
            ),
            (
                "a table built for the other μ",
                "bec_point_mulgen",
                "μ is not the curve's",
                MULTIPLY,
                "&C->a, C->mu);",
                "&C->a, -C->mu);",
            ),
            (
                "no last swap",
                "bec_point_mul",
                "in ladder_steps",
                LOOPS,
                "swap_if(P, Q, bits & 1);",
                "",
                "B-283",
            ),
            (
                "a wrong entry",
                "bec_point_mul",
                "the table's entry",
                LOOPS,
                "alpha[7] = negated(alpha[7]);",
                "",
            ),
            (
                "a wrong row",
                "bec_point_mulgen",
                "in build_base",
                LOOPS,
                "&odd[BASE_ENTRIES - 1], &odd[0]",
                "&odd[1], &odd[0]",
            ),
            (
                "n − 1 forgotten in the ladder",
                "bec_point_mul",
                "in multiply",
                MULTIPLY,
                "select_point(F, R, bec_fe_is_zero(F, &next[1]), &minus_P, R);",
                "",
                "B-283",
            ),
            (
                "infinity forgotten",
                "bec_point_mul2",
                "in bec_affine_mul2",
                MULTIPLY,
                "add_complete(C, &kG,",
                "add_finite(C, &kG,",
            ),
            (
                "a digit too few",
                "bec_point_mul",
                "need not be a digit",
                "src/backend.h",
                "/ 4 + 1)",
                "/ 4 - 3)",
            ),
            ("a wrong jump", "bec_point_mul", "in bec_tau_recode", TAU, "399000966", "399000964"),
            (
                "a sum left above n",
                "bec_ecdsa_sign",
                "in bec_scalar_add",
                SCALAR,
                "reduce_once(C, c, sum.w);",
                "*c = sum;",
            ),
            (
                "no cofactor",
                "bec_ecdh_cofactor",
                "what bec.h says",
                KEYS,
                "if (with_cofactor)",
                "if (with_cofactor && 0)",
            ),
            ("a biased key", "bec_generate_key", "in bec_scalar_draw", KEYS, "(0xff >>", "(0x7f >>"),
            (
                "a padded INTEGER",
                "bec_signature_from_der_vartime",
                "in take_integer",
                "src/api/der.c",
                "in[3] < SIGN",
                "in[3] < 1",
            ),
            (
                "a wrong matrix",
                "bec_element_halftrace",
                "its entry for",
                "src/halftrace.c",
                "bec_fe_sqrt(F, &image, &image);",
                "",
            ),
            (
                "a matrix with gaps",
                "bec_element_halftrace",
                "an image that is not yet built",
                "src/halftrace.c",
                "i *= 2",
                "i *= 4",
            ),
            (
                "a null that is not refused",
                "bec_point_validate",
                "uses the address",
                POINTS,
                "bec_begin(curve, Q)",
                "BEC_OK",
            ),
        )
    ),
]


@pytest.mark.parametrize(("function", "step", "file", "old", "new", "curve"), FAULTS)
def test_a_planted_fault_is_never_proved(planted, function, step, file, old, new, curve):
    with planted(file, old, new) as impl:
        (verdict,) = verdicts(impl, function, curve)
    assert not verdict.outcome.held
    assert step in verdict.detail


def test_a_proof_is_not_shared_with_a_backend_whose_constants_differ(planted):
    old = ".bytes = (BEC_##id##_DEGREE + 7) / 8,"
    with planted("src/field_list.c", old, old.replace("8,", "8 - (BEC_BACKEND_##UPPER != 1),")) as impl:
        outcomes = [v.outcome for v in verdicts(impl, "bec_curve_cofactor", backends=("portable", SIMD))]
    assert outcomes == [Outcome.PROVED, Outcome.UNKNOWN]


HARMLESS = {
    "a helper extracted": (
        "bec_point_mulgen",
        MULTIPLY,
        "BEC_STEP void bec_affine_mulgen(const bec_curve *C, bec_affine *R, const bec_scalar *k) {",
        "static BEC_NOINLINE void helper(const bec_scalar *k, bec_affine *R, const bec_curve *C);"
        " BEC_STEP void bec_affine_mulgen(const bec_curve *C, bec_affine *R, const bec_scalar *k) {"
        " helper(k, R, C); }"
        " static BEC_NOINLINE void helper(const bec_scalar *k, bec_affine *R, const bec_curve *C) {",
    ),
    "checks reordered": (
        "bec_ecdh",
        KEYS,
        "    status = bec_nonzero_read(status, C, &d, private_key, private_length);\n"
        "    status = bec_public_read(status, C, &Q, peer);\n",
        "    status = bec_public_read(status, C, &Q, peer);\n"
        "    status = bec_nonzero_read(status, C, &d, private_key, private_length);\n",
    ),
    "a wrapper around a public function": (
        "bec_point_negate",
        POINTS,
        "bec_status bec_point_negate(const bec_curve *curve, bec_point *R, const bec_point *P) {",
        "static BEC_NOINLINE bec_status inner(const bec_point *P, const bec_curve *curve, bec_point *R);"
        " bec_status bec_point_negate(const bec_curve *C, bec_point *R, const bec_point *P) {"
        " return inner(P, C, R); }"
        " static BEC_NOINLINE bec_status inner(const bec_point *P, const bec_curve *curve, bec_point *R) {",
    ),
}


@pytest.mark.parametrize("edit", HARMLESS)
def test_a_harmless_edit_still_proves(planted, edit):
    function, *change = HARMLESS[edit]
    with planted(*change) as impl:
        (verdict,) = verdicts(impl, function)
    assert (verdict.outcome, verdict.detail) == (Outcome.PROVED, "")


def test_a_library_that_is_linked_anew_meanwhile_is_not_proved_in_its_place(monkeypatch, tmp_path):
    selection = Selection.named(["K-283"])
    built = build(selection.domains, ("bec_shared",))
    copy, proved = replace(built, directory=tmp_path), []
    copy.library.write_bytes(content := built.library.read_bytes())
    first = loaded(copy.library).digest

    def prove(_whole, image, *_):
        proved.append(image.digest)
        copy.library.write_bytes(content + b"\0")
        return []

    monkeypatch.setattr(stage.Whole, "_prove", prove)
    whole = stage.Whole(
        Settings(selection, cache=False), copy, sizes.read(built), selection.curves[0], ("portable", SIMD)
    )
    list(whole.evidence())
    assert proved == [first, first] != [loaded(copy.library).digest] * 2


def test_every_claim_and_contract_is_of_a_function_that_the_c_has():
    code = index()
    assert {*stage.CLAIMS} <= {item.name for item in code.public}
    assert [name for name in CONTRACTS if not code.locate(name.removeprefix("kernel/"))] == []


@slow
def test_the_command_names_the_public_function_and_the_step(planted, taucheck, tmp_path):
    with planted(TAU, "0x11fd1fd1f31f31ff", "0x11fd1fd1f31f11ff") as impl:
        options = "--only=whole", "--curve=K-283", f"--target={SIMD}", f"--json={tmp_path / 'e.json'}"
        done = taucheck("prove", *options, f"--impl={impl}")
    assert done.returncode == 1
    assert f"{TESTED_ONLY}: " in done.stdout
    records = {r["subject"]: r for r in json.loads((tmp_path / "e.json").read_bytes())["evidence"]}
    assert records["bec_point_mulgen"]["outcome"] == "proved"
    assert records["bec_point_mul"]["outcome"] == "failed"
    assert "in bec_tau_step" in records["bec_point_mul"]["detail"]
    assert "counterexample, replayed on the compiled code" in records["bec_point_mul"]["detail"]


@pytest.mark.parametrize(("limit", "cause"), [("MOST_STEPS", "instructions"), ("MOST_TERMS", "terms")])
def test_a_run_past_its_limit_is_unknown(monkeypatch, limit, cause):
    (prover,) = provers(None)
    monkeypatch.setattr(process, limit, 50)
    verdict = prover.public("bec_point_mulgen")
    assert verdict.outcome is Outcome.UNKNOWN
    assert f" 50 {cause}" in verdict.detail


OTHER_BUILDS = [
    *((curve.name, None, AARCH64_BACKENDS) for curve in BUILT_IN.curves()),
    *(
        (name, "clang", (*NATIVE_BACKENDS, *AARCH64_BACKENDS))
        for name in ("K-163", "B-233", "K-283", "B-571")
    ),
    *((name, None, NATIVE_BACKENDS) for name in ("sect113r1", "c2tnb191v3", "c2tnb431r1", "dstu173")),
]


@slow
@pytest.mark.parametrize(("curve", "compiler", "targets"), OTHER_BUILDS)
def test_other_compilers_processors_and_cofactors_are_proved(curve, compiler, targets):
    settings = Settings(Selection.named([curve]), tuple(dict.fromkeys(targets)), compiler=compiler)
    records = [record for job in stage.jobs(settings) for record in job.run()]
    assert [(r.subject, r.target, r.detail) for r in records if not r.outcome.held] == []
    proved = {(r.subject, r.target) for r in records if r.method == stage.METHOD}
    assert proved == {(name, target) for name in stage.CLAIMS for target in targets}
