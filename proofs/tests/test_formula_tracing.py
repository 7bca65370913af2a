"""The formula prover reads the compiled C, proves it, and rejects faults planted in it."""

import shutil
from collections import Counter as Tally

import pytest

from taucheck.evidence.record import About, Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.impl.build import RELEASE, Build
from taucheck.model import structures
from taucheck.model.counting import Cost, Counter
from taucheck.proofs.formulas import interpreted, prover, stage
from taucheck.proofs.formulas.catalogue import C_ONLY, CLAIMS, SAGE_ONLY
from taucheck.proofs.formulas.compiled import CompiledFormula
from taucheck.proofs.formulas.group import Shape
from taucheck.proofs.formulas.replay import SageGroup, Search
from taucheck.proofs.formulas.tracer import link, prepare

K283 = Selection.named(["K-283"])
FORMULAS = "variants/coordinates/formulas/"
SAGE = {formula.key: formula for formula in interpreted.formulas()}


def compiled(impl=None, selection=K283):
    tracer = prepare(selection, RELEASE, impl)
    return {function.name: CompiledFormula(tracer, function) for function in tracer.functions}


@pytest.fixture(scope="module")
def formulas():
    return compiled()


def operations(formula, shape):
    _, reply = next(formula.traces(shape, CLAIMS[formula.key].sizes))
    return Tally(line[0] for line in reply.log)


def cost(n):
    return Cost(M=n["mul"] + n["mul_wide"], S=n["sqr"] + n["sqr_wide"])


def test_every_compiled_formula_is_proved():
    jobs = stage.jobs(Settings(K283, ("portable",), cache=False))
    records = [record for job in jobs for record in job.run()]
    assert [r for r in records if r.counts and (r.outcome is not Outcome.PROVED or not r.count)] == []
    named = {r.subject: r for r in records}
    assert (named["group law"].about, named["lambda_add"].about) == (About.MODEL, About.CODE)
    assert named["formulas"].outcome is Outcome.PASSED
    assert {"kernel/mul", "kernel/sqr", "bec_mw_is_zero", "bec_mw_select"} < {*named["bec_affine_add"].uses}
    assert named["lambda_add_mixed"].claim.startswith("if P ≠ O, T and Q ≠ O, T: gives P + Q")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["c2tnb191v3", "toy5k0"])
def test_the_formulas_are_proved_for_a_large_cofactor_and_for_one_word(name):
    jobs = stage.jobs(Settings(Selection.named([name]), ("portable",)))
    records = [record for job in jobs for record in job.run()]
    assert [r for r in records if not r.outcome.held] == []
    assert ("bec_affine_halve" in {r.subject for r in records}) == (name == "toy5k0")


def test_a_claim_whose_formula_is_not_found_fails(formulas):
    record = prover.none_missed("libbec", (f.key for f in formulas.values() if f.name != "lambda_double"))
    assert record.outcome is Outcome.FAILED
    assert record.detail == "no function was found for product.lambda_double"


def test_the_c_has_every_sage_formula_and_every_claim_is_used(formulas):
    assert {formula.key for formula in formulas.values()} == set(CLAIMS) - SAGE_ONLY
    assert set(SAGE) == set(CLAIMS) - C_ONLY


@pytest.mark.parametrize("name", ["sect283k1", "sect163k1", "sect163r2", "sect163r1"])
def test_the_c_costs_what_the_sage_code_does(name):
    formulas = compiled(selection=Selection.named([name]))
    C = structures.curve(name)
    g, shape = SageGroup(C, C.G, C.G + C.G + C.G), Shape.of(C.params)
    inversion = cost(operations(formulas["bec_formula_affine_add"], shape))
    rest = cost(operations(formulas["bec_formula_affine_add_inverted"], shape))
    bare = [f for f in formulas.values() if not f.key.startswith(("product.", "halving_step."))]
    for formula in (f for f in bare if shape in CLAIMS[f.key].shapes):
        claim, counter = CLAIMS[formula.key], Counter()
        arguments = [tuple(map(counter, values)) for values in claim.arguments(g, (C.field.z,) * 3)]
        SAGE[formula.key].function(C, *(v if len(v) > 1 else v[0] for v in arguments))
        sage = counter.take()
        products, squares = sage.M + sage.I * (inversion.M - rest.M), sage.S + sage.I * (inversion.S - rest.S)
        assert cost(operations(formula, shape)) == Cost(M=products, S=squares), formula.name


def test_the_lazy_addition_costs_what_aranha_et_al_say(formulas):
    """Section 3.2: 8 unreduced multiplications, 5 unreduced squarings, 11 reductions and 10 additions."""
    n = operations(formulas["bec_formula_lopez_dahab_add_mixed_lazy"], Shape(0, 1))
    assert (n["mul"] + n["mul_wide"], n["sqr"] + n["sqr_wide"]) == (8, 5)
    assert n["mul"] + n["sqr"] + n["reduce"] == 11
    assert n["add"] == 10


@pytest.mark.slow
def test_a_replay_finds_nothing_wrong_with_right_code(formulas):
    C = structures.curve("K-283")
    for formula in formulas.values():
        if Shape.of(C.params) in (claim := CLAIMS[formula.key]).shapes:
            assert Search(formula, claim).on(C) is None, formula.name


def fault(file, old, new, name, *told):
    return pytest.param(file, old, new, name, told, id=told[0])


LD, MIXED = FORMULAS + "lopez_dahab.c", "bec_formula_lopez_dahab_add_mixed"
REPLAYED = "replayed on sect283k1"
NEG = "    ADD(Y3, Y3, Y);\n"


@pytest.mark.parametrize(
    ("file", "old", "new", "name", "told"),
    [
        fault(
            LD,
            "MUL(E, A, C_);\n    SQR(t, B);",
            "MUL(E, A, B);\n    SQR(t, B);",
            MIXED,
            "coordinate 1",
            REPLAYED,
        ),
        fault(
            LD,
            "PUT3(R, X, Y3, Z);",
            "*R = (bec_coords){0};",
            "bec_formula_lopez_dahab_neg",
            "the output is zero",
            REPLAYED,
        ),
        fault(
            LD,
            "MUL(Y3, X, Z);",
            "bec_wide w;\n    bec_fe_mul_wide(F, &w, X, Z);\n"
            "    F->kernels->reduce_loose((uint64_t *)Y3, (uint64_t *)&w);",
            "bec_formula_lopez_dahab_neg",
            "the result gets a value that is partly reduced",
        ),
        fault(
            LD,
            "SQR(y, inverse);",
            "bec_wide w;\n    bec_fe_sqr_wide(F, &w, inverse);\n    *y = *(bec_fe *)&w;",
            "bec_formula_lopez_dahab_scale",
            "mul gets a value that is unreduced",
        ),
        fault(
            LD,
            NEG,
            NEG + "    Y3->w[0] ^= X->w[0] == 12345;\n",
            "bec_formula_lopez_dahab_neg",
            "reads the words",
        ),
        fault(
            LD,
            NEG,
            "    if (F->m != 283)\n    " + NEG,
            "bec_formula_lopez_dahab_neg",
            "coordinate 2",
            REPLAYED,
        ),
        fault(
            "src/field.c",
            "(F, c, a, &inverse);",
            "(F, c, b, &inverse);",
            "bec_affine_add",
            "coordinate 1 is",
            REPLAYED,
        ),
        fault(
            "src/field.c",
            "is_zero(a->w, F->words);",
            "is_zero(a->w, 1);",
            "bec_affine_add",
            "part of an element",
        ),
        fault(
            "src/field.c",
            "bec_mw_is_zero(a->w, F->words);",
            "bec_is_zero(a->w[0] | !F);",
            "bec_affine_add",
            "impl/src/field.c",
        ),
        fault(
            "src/affine.c",
            "bec_affine_select(C, R, P->infinity, P, &halves[0]);",
            "*R = halves[0];",
            "bec_affine_halve",
            "P = O",
            REPLAYED,
        ),
        fault(
            FORMULAS + "mu4.c",
            "&P->c[2], X1);",
            "&P->c[2], &P->c[1]);",
            "bec_formula_mu4_neg",
            "with R in the memory of P",
        ),
        fault(
            FORMULAS + "affine.c",
            '#include "steps.h"\n',
            '#include "steps.h"\n#define DEFINE(name) int name(void) { return 0; }\n'
            "DEFINE(bec_formula_affine_triple)\n",
            "bec_formula_affine_triple",
            "no claim is named affine.triple",
        ),
        fault(
            "variants/multiply/halving_step.c",
            "c, &bec_fe_one, &bec_fe_zero",
            "c, &bec_fe_zero, &bec_fe_one",
            "bec_halving_step_from_lambda",
            "twice the half has the wrong y",
            REPLAYED,
        ),
        fault(
            "src/affine.c",
            "bec_fe_is_zero(F, &run), &bec_affine_infinity",
            "bec_fe_is_zero(F, &run) & ~equal, &bec_affine_infinity",
            "bec_affine_add",
            "where P = T, Q = T",
            REPLAYED,
        ),
    ],
)
def test_a_planted_fault_is_rejected(planted, file, old, new, name, told):
    with planted(file, old, new) as impl:
        (record,) = prover.prove(Settings(K283, impl=impl), "libbec", compiled(impl)[name])
    assert record.outcome is Outcome.FAILED
    assert record.location.startswith(f"impl/{'src/affine.c' if file == 'src/field.c' else file}:")
    assert [text for text in told if text not in record.detail] == [], record.detail


@pytest.mark.parametrize(
    ("old", "new", "name", "told"),
    [
        (
            "ADD(&Q[0], &E, &A);",
            "ADD(&Q[0], &E, &B);",
            "ladder_step",
            "coordinate 1 is not that of 2P and P + Q",
        ),
        (
            "MUL(&R[1], &R[0], &t);",
            "MUL_PAIR(&R[1], &t, &t, &R[1], &R[0], &t);",
            "lambda_to_affine",
            "two lanes",
        ),
        (
            "(&t, &t, inverse, &R[0], &P[0], inverse)",
            "(&R[0], &P[0], inverse, &t, &t, inverse)",
            "lambda_to_affine",
            "R[0] in the memory of inverse",
        ),
        (
            "const ELEMENT *a) {\n    ELEMENT LZ, XZ, ZZ, T, t;\n    MUL_PAIR(&LZ, &P[1]",
            "const ELEMENT *a)\n{\n    ELEMENT LZ, XZ, ZZ, T, t;\n    MUL_PAIR(&LZ, &P[0]",
            "lambda_double",
            "coordinate 1",
        ),
    ],
)
def test_a_fault_in_the_products_template_is_rejected(formulas, tmp_path, old, new, name, told):
    """The tracer instantiates the template itself, so the library need not be built again."""
    built = formulas[name].tracer.build
    template = shutil.copytree(built.source, tmp_path / "impl") / "src" / "formulas.h"
    assert template.read_text().count(old) == 1
    template.write_text(template.read_text().replace(old, new))
    tracer = link(Build(built.directory, tmp_path / "impl"), RELEASE, K283.curves)
    (function,) = (function for function in tracer.functions if function.name == name)
    (record,) = prover.prove(Settings(K283), "libbec", CompiledFormula(tracer, function))
    assert record.outcome is Outcome.FAILED
    assert record.location.startswith("impl/src/formulas.h:")
    assert told in record.detail
    assert REPLAYED in record.detail


def test_a_formula_that_cannot_be_traced_is_not_passed(planted):
    with planted(LD, "MUL(Y3, X, Z);", "F->kernels->sqr_pair((uint64_t *)Y3, (const uint64_t *)X);") as impl:
        (record,) = prover.prove(Settings(K283), "libbec", compiled(impl)["bec_formula_lopez_dahab_neg"])
    assert record.outcome is Outcome.UNKNOWN


@pytest.mark.slow
def test_the_command_names_the_formula_and_its_place(planted, taucheck):
    with planted(LD, "ADD(G, X2, Y2);", "ADD(G, X2, X2);") as impl:
        done = taucheck("prove", "--only=formulas", "--curve=K-283", "--target=portable", "--impl", impl)
    assert done.returncode == 1
    for text in ("bec_formula_lopez_dahab_add_mixed_fong", f"impl/{LD}:", REPLAYED, "again: taucheck prove"):
        assert text in done.stdout
