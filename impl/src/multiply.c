/* Constant-time scalar multiplication: what surrounds the loops of template/loops.h.
 *
 * The loops never meet an exceptional input of their formulas (the arguments stand beside them). What can be
 * exceptional is adding their results together, and that addition is made complete with masks. */
#include "curve.h"
#include "generic_formulas.h"
#include "multiword.h"
#include "secret.h"

static void select_point(const bec_field *F, bec_lambda *R, uint64_t bit, const bec_lambda *P,
                         const bec_lambda *Q) {
    for (int i = 0; i < 3; i++)
        bec_fe_select(F, &R->c[i], bit, &P->c[i], &Q->c[i]);
}

/* R = P + Q for finite points of the subgroup. The sum's x is not 0, so its X is 0 only for P = Q. For P = -Q
 * the formula itself gives Z = 0. */
static void add_finite(const bec_curve *C, bec_lambda *R, const bec_lambda *P, const bec_lambda *Q) {
    const bec_field *F = C->field;
    bec_lambda sum, twice;
    lambda_add(F, sum.c, P->c, Q->c);
    lambda_double(F, twice.c, P->c, &C->a);
    select_point(F, R, bec_fe_is_zero(F, &sum.c[0]), &twice, &sum);
}

/* R = P + Q for any points of the subgroup. */
static void add_complete(const bec_curve *C, bec_lambda *R, const bec_lambda *P, const bec_lambda *Q) {
    const bec_field *F = C->field;
    bec_lambda sum;
    add_finite(C, &sum, P, Q);
    select_point(F, &sum, bec_fe_is_zero(F, &P->c[2]), Q, &sum);
    select_point(F, R, bec_fe_is_zero(F, &Q->c[2]), P, &sum);
}

/* P = -P if the bit is set. */
static void negate_if(const bec_field *F, bec_lambda *P, uint64_t bit) {
    bec_fe step;
    bec_fe_select(F, &step, bit, &P->c[2], &bec_fe_zero);
    bec_fe_add(F, &P->c[1], &P->c[1], &step);
}

static void to_affine(const bec_field *F, bec_affine *R, const bec_lambda *P) {
    bec_fe inverse;
    bec_fe_inv(F, &inverse, &P->c[2]); /* 0 for infinity, which gives x = y = 0 */
    lambda_to_affine(F, R->xy, P->c, &inverse);
    R->infinity = bec_fe_is_zero(F, &inverse);
}

static void multiply_by_ladder(const bec_curve *C, bec_lambda *R, const bec_scalar *k, const bec_affine *P) {
    const bec_field *F = C->field;
    bec_scalar r;
    bec_fe kP[2], next[2];
    bec_lambda minus_P;
    bec_scalar_reduce(C, &r, k);
    F->loops->ladder(kP, next, r.w, C->order_bits, &P->x, &C->fourth_root_b);
    ladder_recover(F, R->c, kP, next, P->xy);
    lambda_from_affine(F, minus_P.c, P->xy);
    negate_if(F, &minus_P, 1);
    select_point(F, R, bec_fe_is_zero(F, &next[1]), &minus_P, R); /* (k + 1)P is infinity */
}

#if BEC_SMALL
#define multiply_finite multiply_by_ladder
#define multiply_generator(C, R, k) multiply_by_ladder(C, R, k, &(C)->G)
#else
/* The parts are joined from the top down. Each sum on the way is rP for what the recoding had left of k at
 * that digit, which is odd and has a norm below n, so it is finite. */
static void multiply_by_tau(const bec_curve *C, bec_lambda *R, const bec_scalar *k, const bec_affine *P) {
    const bec_field *F = C->field;
    const unsigned parts = F->loops->parts, steps = BEC_TAU_STEPS(F->m, parts);
    bec_digit digits[BEC_MAX_PARTS * BEC_TAU_STEPS(BEC_MAX_DEGREE, BEC_MAX_PARTS)];
    bec_lambda sums[BEC_MAX_PARTS];
    bec_tau_recode(digits, parts * steps, k->w, F->m, &C->tau);
    F->loops->tau(F, sums, digits, P->xy, C->mu);
    *R = sums[parts - 1];
    for (unsigned j = parts - 1; j-- > 0;) {
        for (int i = 0; i < 3; i++)
            bec_fe_multisqr(F, &R->c[i], &R->c[i], BEC_TAU_SPACING * steps);
        add_finite(C, R, &sums[j], R);
    }
}

/* Whether all parts but one, of `bits` each, are together too short to wrap around the group. That holds
 * unless the field is tiny or the cofactor huge. */
static bool splits(const bec_curve *C, unsigned bits) {
    return C->field->m >= BEC_SPLIT_MIN_DEGREE && (C->field->loops->parts - 1) * bits + 3 < C->order_bits;
}

static void multiply_finite(const bec_curve *C, bec_lambda *R, const bec_scalar *k, const bec_affine *P) {
    if (C->mu != 0 && splits(C, BEC_TAU_SPACING * BEC_TAU_STEPS(C->field->m, C->field->loops->parts)))
        multiply_by_tau(C, R, k, P);
    else
        multiply_by_ladder(C, R, k, P);
}

/* An odd k < 2^t is the sum of (2 b_i - 1) 2^i over the t bits b_i of (k + 2^t - 1)/2, which are those of k/2
 * with the top one set. So `width` of them, of value v, make the odd digit 2v - (2^width - 1). */
static BEC_STEP void recode_odd(const bec_field *F, bec_digit *digits, unsigned count, const bec_scalar *k) {
    const unsigned width = BEC_BASE_WIDTH(F->m), top = 1U << (width - 1);
    for (unsigned i = 0; i < count; i++) {
        const unsigned word = (width * i + 1) / 64, bit = (width * i + 1) % 64;
        uint64_t v = word < F->words ? k->w[word] >> bit : 0;
        if (bit + width > 64 && word + 1 < F->words)
            v |= k->w[word + 1] << (64 - bit);
        const uint64_t negative = i == count - 1 ? 0 : (~v >> (width - 1)) & 1;
        digits[i] = (bec_digit)(((v ^ (0 - negative)) & (top - 1)) | (negative << BEC_DIGIT_SIGN_SHIFT));
    }
}

static BEC_STEP const void *base_table(const bec_curve *C) {
    if (bec_once_begin(C->base_table_built)) {
        C->field->loops->build(C->field, C->base_table, C->G.xy, &C->a, C->mu);
        bec_once_end(C->base_table_built);
    }
    return C->base_table;
}

static BEC_STEP void multiply_generator(const bec_curve *C, bec_lambda *R, const bec_scalar *k) {
    const bec_field *F = C->field;
    const unsigned parts = F->loops->parts, steps = BEC_BASE_STEPS(F->m, parts);
    if (!splits(C, BEC_BASE_WIDTH(F->m) * steps)) {
        multiply_by_ladder(C, R, k, &C->G);
        return;
    }
    bec_scalar r, opposite;
    bec_scalar_reduce(C, &r, k);
    const uint64_t even = ~r.w[0] & 1; /* then n - r is odd */
    bec_mw_sub(opposite.w, C->n.w, r.w, F->words);
    bec_mw_select(r.w, even, opposite.w, r.w, F->words);

    bec_digit digits[BEC_MAX_PARTS * BEC_BASE_STEPS(BEC_MAX_DEGREE, BEC_MAX_PARTS)];
    bec_lambda sums[BEC_MAX_PARTS];
    recode_odd(F, digits, parts * steps, &r);
    F->loops->base(sums, digits, base_table(C), C->mu);
    *R = sums[parts - 1];
    for (unsigned j = parts - 1; j-- > 0;) /* above part 0, R is a power of 2 times an odd number below n */
        add_finite(C, R, &sums[j], R);
    negate_if(F, R, even);
}
#endif

static BEC_STEP void multiply(const bec_curve *C, bec_lambda *R, const bec_scalar *k, const bec_affine *P) {
    bec_affine finite;
    bec_affine_select(C, &finite, P->infinity, &C->G, P);
    multiply_finite(C, R, k, &finite);
    bec_fe_select(C->field, &R->c[2], P->infinity, &bec_fe_zero, &R->c[2]);
}

BEC_STEP void bec_affine_mul(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P) {
    bec_lambda kP;
    multiply(C, &kP, k, P);
    to_affine(C->field, R, &kP);
}

BEC_STEP void bec_affine_mulgen(const bec_curve *C, bec_affine *R, const bec_scalar *k) {
    bec_lambda kG;
    multiply_generator(C, &kG, k);
    to_affine(C->field, R, &kG);
}

BEC_STEP void bec_affine_mul2(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_scalar *l,
                              const bec_affine *Q) {
    bec_lambda kG, lQ;
    multiply_generator(C, &kG, k);
    multiply(C, &lQ, l, Q);
    add_complete(C, &kG, &kG, &lQ);
    to_affine(C->field, R, &kG);
}
