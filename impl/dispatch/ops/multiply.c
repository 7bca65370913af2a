/* Scalar multiplication on any curve, with the recoding and the membership test that it rests on. */
#include "multiply/multiply.h"

#include <string.h>

#include "dispatch.h"
#include "multiply/halving.h"
#include "multiply/naf.h"

static unsigned number(const bec_call *call, size_t i) {
    return (unsigned)call->parameter[i];
}

static bec_status answer_digits(const bec_call *call, const bec_digits *digits) {
    call->out[0]->digits.count = digits->count;
    memcpy(call->out[0]->digits.item, digits->digit, digits->count * sizeof *digits->digit);
    return BEC_OK;
}

static bec_status naf(const bec_call *call) {
    bec_digits digits;
    bec_naf_vartime(call->curve, &digits, &call->in[0]->scalar);
    return answer_digits(call, &digits);
}

static bec_status wnaf(const bec_call *call) {
    bec_digits digits;
    bec_wnaf_vartime(call->curve, &digits, &call->in[0]->scalar, number(call, 0));
    return answer_digits(call, &digits);
}

typedef uint64_t membership(const bec_curve *C, const bec_affine *P);

static bec_status member(const bec_call *call) {
    const uint64_t inside = ((membership *)call->function)(call->curve, &call->in[0]->point);
    bec_int_set(&call->out[0]->integer, (int64_t)inside);
    return BEC_OK;
}

/* The values of the parameter `system`, which follows `w`. A row may list only the first few. */
enum { LD, LAMBDA, AFFINE };
#define SYSTEMS "ld|lambda|affine|ld_ab_ac|ld_ab_cd"
static const bec_system *const systems[] = {&bec_system_ld,       &bec_system_lambda,   &bec_system_affine,
                                            &bec_system_ld_ab_ac, &bec_system_ld_ab_cd, &bec_system_ld_lazy};

#define KIM_KIM_SYSTEMS "kim_kim|kim_kim_lazy|kim_kim_ab_ac|kim_kim_ab_cd"
static const bec_system *const kim_kim_systems[] = {&bec_system_kim_kim, &bec_system_kim_kim_lazy,
                                                    &bec_system_kim_kim_ab_ac, &bec_system_kim_kim_ab_cd};

/* Systems other than the first exist at the widths at which a paper compares them. */
static bool doubling_is_compared(const bec_call *call) {
    const int w = call->parameter[0], system = call->parameter[1];
    return system == LD || (system == AFFINE ? w == 2 || w == 5 : w == 4);
}

static bool halving_is_compared(const bec_call *call) {
    const int w = call->parameter[0], system = call->parameter[1];
    return bec_with_least_cofactor(call) && (system == LD || w == (system == AFFINE ? 2 : 4));
}

static bool kim_kim_applies(const bec_call *call) {
    return bec_kim_kim_applies(call->curve);
}

#define MUL_ARGUMENTS call->curve, &call->out[0]->point, &call->in[0]->scalar, &call->in[1]->point

static bec_status mul_wnaf(const bec_call *call) {
    bec_mul_wnaf_vartime(MUL_ARGUMENTS, number(call, 0), systems[call->parameter[1]]);
    return BEC_OK;
}

static bec_status mul_wnaf_kim_kim(const bec_call *call) {
    bec_mul_wnaf_vartime(MUL_ARGUMENTS, number(call, 0), kim_kim_systems[call->parameter[1]]);
    return BEC_OK;
}

static bec_status mul_halve_rtl(const bec_call *call) {
    bec_mul_halve_rtl_vartime(MUL_ARGUMENTS, number(call, 0), systems[call->parameter[1]]);
    return BEC_OK;
}

static bec_status mul_halve_ltr(const bec_call *call) {
    bec_mul_halve_ltr_vartime(MUL_ARGUMENTS, number(call, 0));
    return BEC_OK;
}

static bec_status mul_parallel(const bec_call *call) {
    bec_mul_parallel_vartime(MUL_ARGUMENTS, number(call, 0), systems[call->parameter[1]], number(call, 2));
    return BEC_OK;
}

static bec_status mul_ladder(const bec_call *call) {
    static bec_step_formula *const steps[] = {bec_formula_ladder_step, bec_formula_ladder_step_lazy,
                                              bec_formula_ladder_step_negre_robert_ab_ac,
                                              bec_formula_ladder_step_negre_robert_ab_cd};
    bec_mul_ladder_vartime(MUL_ARGUMENTS, steps[call->parameter[0]]);
    return BEC_OK;
}

typedef void comb(const bec_curve *C, bec_affine *R, const bec_scalar *k, unsigned w);

static bec_status mulgen(const bec_call *call) {
    ((comb *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->scalar, number(call, 0));
    return BEC_OK;
}

typedef void interleaving(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_scalar *l,
                          const bec_affine *Q, unsigned w1, unsigned w2);

static bec_status mul2(const bec_call *call) {
    ((interleaving *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->scalar,
                                     &call->in[1]->scalar, &call->in[2]->point, number(call, 0),
                                     number(call, 1));
    return BEC_OK;
}

#define MUL(name, values) .op = "point.mul", .variant = #name, .parameters = (values), .handler = mul_##name
#define MULGEN(name)                                                                      \
    .op = "point.mulgen", .variant = #name, .parameters = "w=4|2|6|8", .handler = mulgen, \
    .function = BEC_FUNCTION(comb, bec_mulgen_##name##_vartime)
#define MUL2(name)                                                                        \
    .op = "point.mul2", .variant = #name, .parameters = "w1=6|8,w2=5|2", .handler = mul2, \
    .function = BEC_FUNCTION(interleaving, bec_mul2_##name##_vartime)

BEC_ROWS(multiply) = {
    {.op = "scalar.naf", .on_curve = true, .args = "scalar", .results = "digits", .handler = naf},
    {.op = "scalar.naf", .variant = "wnaf", .parameters = "w=4|2|3|5|6|7|8", .handler = wnaf},
    {.op = "point.member",
     .on_curve = true,
     .args = "point",
     .results = "integer",
     .handler = member,
     .function = BEC_FUNCTION(membership, bec_affine_in_subgroup)},
    {.op = "point.member",
     .variant = "traces",
     .function = BEC_FUNCTION(membership, bec_member_by_traces_vartime),
     .applies = bec_with_least_cofactor},
    {.op = "point.halve",
     .variant = "fong",
     .function = BEC_FUNCTION(bec_point_unary, bec_halve_vartime),
     .applies = bec_with_least_cofactor},
    {MUL(wnaf, "w=4|2|3|5|6,system=" SYSTEMS "|ld_lazy"), .applies = doubling_is_compared},
    {MUL(wnaf_kim_kim, "w=4,system=" KIM_KIM_SYSTEMS), .applies = kim_kim_applies},
    {MUL(halve_rtl, "w=4|2|3|5,system=" SYSTEMS), .applies = halving_is_compared},
    {MUL(halve_ltr, "w=5|2|4"), .applies = bec_with_least_cofactor},
    {MUL(parallel, "w=4,system=ld|lambda,split=50|60"), .applies = bec_with_least_cofactor},
    {MUL(ladder, "form=plain|lazy|ab_ac|ab_cd")},
    {MULGEN(comb)},
    {MULGEN(comb_halve), .applies = bec_with_least_cofactor},
    {MUL2(interleave)},
    {MUL2(interleave_halve), .applies = bec_with_least_cofactor},
    {0},
};
