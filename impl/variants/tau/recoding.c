#include "recoding.h"

#include "multiword.h"
#include "step.h"

/* Enough for rho + delta, whose norm is below 2^(m+1). */
#define FULL_WORDS(m) BEC_STEP_WORDS((m) + 1)
_Static_assert(FULL_WORDS(BEC_MAX_DEGREE) <= BEC_MAX_STEP_WORDS, "a step for every precision");

/* These two read only the words that the steps keep up to date. */
static bool is_zero(const bec_ztau *r, size_t words) {
    return bec_mw_is_zero(r->r0.w, words) && bec_mw_is_zero(r->r1.w, words);
}

/* The t in 0 .. 2^w - 1 with r = t mod tau^w. */
static int residue(const bec_ztau *r, const bec_digit_set *D) {
    return (int)((r->r0.w[0] + r->r1.w[0] * D->s) & ((1U << D->w) - 1));
}

/* The same class, in -2^(w-1) .. 2^(w-1) - 1. */
static int mods(int t, unsigned w) {
    return t - (t >> (w - 1) << w);
}

/* r = (r - digit)/tau. */
static void step(int mu, bec_ztau *r, bec_ztau_small digit, size_t words) {
    bec_steps[words - 1](r->r0.w, r->r1.w, digit.g, digit.h, mu);
}

size_t bec_recode_tnaf_vartime(const bec_curve *C, int16_t u[BEC_TAU_MAX_DIGITS], const bec_ztau *rho) {
    const size_t words = FULL_WORDS(C->field->m);
    bec_ztau r = *rho;
    size_t length = 0;
    for (; !is_zero(&r, words); length++) {
        u[length] = (int16_t)(r.r0.w[0] % 2 ? 2 - (int)((r.r0.w[0] - 2 * r.r1.w[0]) % 4) : 0);
        step(C->mu, &r, (bec_ztau_small){u[length], 0}, words);
    }
    return length;
}

size_t bec_recode_wtnaf_vartime(const bec_curve *C, int16_t u[BEC_TAU_MAX_DIGITS], const bec_ztau *rho,
                                const bec_digit_set *D) {
    const size_t words = FULL_WORDS(C->field->m);
    bec_ztau r = *rho;
    size_t length = 0;
    for (; !is_zero(&r, words); length++) {
        u[length] = (int16_t)(r.r0.w[0] % 2 ? mods(residue(&r, D), D->w) : 0);
        step(C->mu, &r, bec_digits_signed(D, u[length]), words);
    }
    return length;
}

size_t bec_recode_wtnaf_branchfree_vartime(const bec_curve *C, int16_t u[BEC_TAU_MAX_DIGITS],
                                           const bec_ztau *rho, const bec_digit_set *D) {
    int16_t digit[1 << BEC_TAU_MAX_WIDTH];
    bec_ztau_small value[1 << BEC_TAU_MAX_WIDTH];
    for (int t = 0; t < 1 << D->w; t++) {
        digit[t] = (int16_t)(mods(t, D->w) * (t % 2));
        value[t] = bec_digits_signed(D, digit[t]);
    }
    const int m = (int)C->field->m;
    bec_ztau r = *rho;
    size_t length = C->field->m + D->w;
    for (size_t i = 0; i < length; i++) {
        const int t = residue(&r, D);
        u[i] = digit[t];
        step(C->mu, &r, value[t], (size_t)BEC_STEP_WORDS(m - (int)i));
    }
    while (length > 0 && u[length - 1] == 0)
        length--;
    return length;
}

size_t bec_recode_regular_vartime(const bec_curve *C, int16_t u[BEC_TAU_MAX_DIGITS], const bec_ztau *rho,
                                  const bec_digit_set *D) {
    const unsigned m = C->field->m, w = D->w;
    const size_t words = FULL_WORDS(m), length = (m + w + 1) / (w - 1) + 1;
    bec_ztau r = *rho;
    if (r.r0.w[0] % 2 == 0) { /* delta is odd, as its norm is */
        bec_int_add(&r.r0, &r.r0, &bec_ztau_delta(C)->r0);
        bec_int_add(&r.r1, &r.r1, &bec_ztau_delta(C)->r1);
    }
    for (size_t i = 0; i + 1 < length; i++) {
        u[i] = (int16_t)(residue(&r, D) -
                         (1 << (w - 1))); /* r - alpha_u = 2^(w-1), so the quotient is odd again */
        step(C->mu, &r, bec_digits_signed(D, u[i]), words);
        for (unsigned j = 2; j < w; j++)
            step(C->mu, &r, (bec_ztau_small){0, 0}, words);
    }
    u[length - 1] = (int16_t)mods(residue(&r, D), w); /* what is left is itself a digit */
    return length;
}
