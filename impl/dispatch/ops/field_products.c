/* Products, squares and reductions: the further operations, and the variants of all. */
#include "dispatch.h"

#include "field/comb.h"
#include "field/lazy.h"
#include "field/pairs.h"
#ifdef BEC_X86_VARIANTS
#include "x86/field_x86.h"
#endif

#define IN(i) (&call->in[i]->fe)
#define OUT(i) (&call->out[i]->fe)

typedef void ab_ac(const bec_field *F, bec_fe *ab, bec_fe *ac, const bec_fe *a, const bec_fe *b,
                   const bec_fe *c);
typedef void ab_cd(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *b, const bec_fe *c,
                   const bec_fe *d);
typedef void ternary(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *c, const bec_fe *d);

static bec_status mul_ab_ac(const bec_call *call) {
    ((ab_ac *)call->function)(call->field, OUT(0), OUT(1), IN(0), IN(1), IN(2));
    return BEC_OK;
}

static bec_status mul_ab_cd(const bec_call *call) {
    ((ab_cd *)call->function)(call->field, OUT(0), IN(0), IN(1), IN(2), IN(3));
    return BEC_OK;
}

static bec_status sqr_add_mul(const bec_call *call) {
    ((ternary *)call->function)(call->field, OUT(0), IN(0), IN(1), IN(2));
    return BEC_OK;
}

#define OUTS ((bec_fe *const[2]){OUT(0), OUT(1)})
#define INS(i, j) ((const bec_fe *const[2]){IN(i), IN(j)})

static bec_status mul_pair(const bec_call *call) {
    bec_fe_mul_pair(call->field, OUTS, INS(0, 2), INS(1, 3));
    return BEC_OK;
}

static bec_status sqr_pair(const bec_call *call) {
    bec_fe_sqr_pair(call->field, OUTS, INS(0, 1));
    return BEC_OK;
}

static bec_status mul_ab_cd_pair(const bec_call *call) {
    bec_fe_mul_ab_cd_pair(call->field, OUTS, INS(0, 4), INS(1, 5), INS(2, 6), INS(3, 7));
    return BEC_OK;
}

static bec_status mul_wide(const bec_call *call) {
    bec_fe_mul_wide(call->field, &call->out[0]->wide, IN(0), IN(1));
    return BEC_OK;
}

static bec_status sqr_wide(const bec_call *call) {
    bec_fe_sqr_wide(call->field, &call->out[0]->wide, IN(0));
    return BEC_OK;
}

static bec_status reduce_loose(const bec_call *call) {
    bec_fe_reduce_loose(call->field, OUT(0), &call->in[0]->wide);
    for (size_t i = call->field->words; i < 2 * (size_t)call->field->words; i++)
        call->out[0]->wide.w[i] = 0;
    return BEC_OK;
}

static bec_status mul_loose(const bec_call *call) {
    bec_fe_mul_loose(call->field, OUT(0), &call->in[0]->wide, &call->in[1]->wide);
    return BEC_OK;
}

static bool portable(const bec_call *call) {
    return call->field->backend == BEC_BACKEND_PORTABLE;
}

/* The pmull kernels multiply short operands word by word. */
static bool karatsuba(const bec_call *call) {
    return call->field->backend != BEC_BACKEND_PMULL;
}

static bool factored(const bec_call *call) {
    return call->field->kernels->reduce_factored != NULL;
}

/* In a field of a few bits, a loose element is no `wide`. */
static bool full_size(const bec_call *call) {
    return 64 * call->field->words < 2 * call->field->m;
}

static bool comb_fits(const bec_call *call) {
    return call->field->m <= BEC_COMB_MAX_DEGREE;
}

#ifdef BEC_X86_VARIANTS
static bool comb128_fits(const bec_call *call) {
    return bec_with_clmul(call) && comb_fits(call);
}

static bool five_words(const bec_call *call) {
    return bec_with_clmul(call) && call->field->words == 5;
}
#endif

#define ONE "element"
#define TWO "element element"
#define FOUR TWO " " TWO
#define OPERATION(name, in, out) .op = "field." #name, .args = (in), .results = (out), .handler = name
#define VARIANT(of, name, type, c, where) \
    {.op = "field." #of, .variant = (name), .applies = (where), .function = BEC_FUNCTION(type, c)}

BEC_ROWS(field_products) = {
    {OPERATION(mul_ab_ac, TWO " " ONE, TWO), .function = BEC_FUNCTION(ab_ac, bec_fe_mul_ab_ac)},
    {OPERATION(mul_ab_cd, FOUR, ONE), .function = BEC_FUNCTION(ab_cd, bec_fe_mul_ab_cd)},
    {OPERATION(sqr_add_mul, TWO " " ONE, ONE), .function = BEC_FUNCTION(ternary, bec_fe_sqr_add_mul)},
    {OPERATION(mul_pair, FOUR, TWO)},
    {OPERATION(sqr_pair, TWO, TWO)},
    {OPERATION(mul_ab_cd_pair, FOUR " " FOUR, TWO)},
    {OPERATION(mul_wide, TWO, "wide")},
    {OPERATION(sqr_wide, ONE, "wide")},
    {OPERATION(reduce_loose, "wide", "wide"), .applies = full_size},
    {OPERATION(mul_loose, "wide wide", ONE)},

    VARIANT(mul, "integer", bec_fe_binary, bec_fe_mul, portable),
    VARIANT(mul, "comb", bec_fe_binary, bec_fe_mul_comb_vartime, comb_fits),
    VARIANT(mul, "right-to-left", bec_fe_binary, bec_fe_mul_right_to_left_vartime, NULL),
    VARIANT(mul_ab_ac, "karatsuba", ab_ac, bec_fe_mul_ab_ac, karatsuba),
    VARIANT(mul_ab_ac, "comb", ab_ac, bec_fe_mul_ab_ac_comb_vartime, comb_fits),
    VARIANT(mul_ab_cd, "karatsuba", ab_cd, bec_fe_mul_ab_cd, karatsuba),
    VARIANT(mul_ab_cd, "comb", ab_cd, bec_fe_mul_ab_cd_comb_vartime, comb_fits),
    {.op = "field.mul_wide", .variant = "karatsuba", .applies = karatsuba},
    VARIANT(sqr, "spread", bec_fe_unary, bec_fe_sqr, portable),
    VARIANT(sqr_add_mul, "eager", ternary, bec_fe_sqr_add_mul_eager, NULL),
    VARIANT(sqr_add_mul, "lr1", ternary, bec_fe_sqr_add_mul, NULL),
    {.op = "field.mul_loose", .variant = "lr2"},
    VARIANT(reduce, "shift", bec_fe_reduction, bec_fe_reduce_shift, NULL),
    VARIANT(reduce, "clmul", bec_fe_reduction, bec_fe_reduce_clmul, bec_with_clmul),
    VARIANT(reduce, "factored", bec_fe_reduction, bec_fe_reduce_factored, factored),
    VARIANT(reduce, "lr2", bec_fe_reduction, bec_fe_reduce_lr2, NULL),
#ifdef BEC_X86_VARIANTS
    VARIANT(mul, "karatsuba", bec_fe_binary, bec_fe_mul, bec_with_clmul),
    VARIANT(mul, "comb128", bec_fe_binary, bec_fe_mul_comb128_vartime, comb128_fits),
    VARIANT(mul, "karat-rec", bec_fe_binary, bec_fe_mul_karat_rec, bec_with_clmul),
    VARIANT(mul, "five-words", bec_fe_binary, bec_fe_mul_five_words, five_words),
    VARIANT(mul_ab_ac, "comb128", ab_ac, bec_fe_mul_ab_ac_comb128_vartime, comb128_fits),
    VARIANT(mul_ab_ac, "karat-rec", ab_ac, bec_fe_mul_ab_ac_karat_rec, bec_with_clmul),
    VARIANT(mul_ab_cd, "comb128", ab_cd, bec_fe_mul_ab_cd_comb128_vartime, comb128_fits),
    VARIANT(mul_ab_cd, "karat-rec", ab_cd, bec_fe_mul_ab_cd_karat_rec, bec_with_clmul),
    VARIANT(sqr, "shuffle", bec_fe_unary, bec_fe_sqr_shuffle, bec_with_clmul),
    VARIANT(sqr, "clmul", bec_fe_unary, bec_fe_sqr_clmul, bec_with_clmul),
#endif
    {0},
};
