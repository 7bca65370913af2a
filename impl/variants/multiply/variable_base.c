/* kP, for a point that is not known in advance. */
#include <pthread.h>
#include <string.h>

#include "loops.h"
#include "multiply.h"
#include "multiword.h"

void bec_mul_wnaf_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                          unsigned w, const bec_system *S) {
    bec_coords Q, table[BEC_ODD_MULTIPLES(BEC_NAF_MAX_WIDTH)];
    bec_term term = {.table = table};
    bec_wnaf_vartime(C, &term.digits, k, w);
    bec_system_from_point_vartime(C, S, &Q, P);
    bec_odd_multiples_vartime(C, S, table, &Q, w);
    bec_double_and_add_vartime(C, S, &Q, &term, 1);
    bec_system_to_point_vartime(C, S, R, &Q);
}

void bec_mul_halve_rtl_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                               unsigned w, const bec_system *S) {
    bec_coords Q;
    bec_digits digits;
    bec_halving_digits_vartime(C, &digits, k, C->order_bits, w);
    bec_system_from_point_vartime(C, S, &Q, P);
    bec_halve_and_add_rtl_vartime(C, S, &Q, &digits, &Q, w);
    bec_system_to_point_vartime(C, S, R, &Q);
}

void bec_mul_halve_ltr_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                               unsigned w) {
    const bec_system *S = &bec_system_affine;
    bec_coords Q, table[BEC_ODD_MULTIPLES(BEC_NAF_MAX_WIDTH)];
    bec_term term = {.table = table};
    bec_halving_digits_vartime(C, &term.digits, k, C->order_bits, w);
    bec_system_from_point_vartime(C, S, &Q, P);
    bec_odd_multiples_vartime(C, S, table, &Q, w);
    bec_halve_and_add_ltr_vartime(C, S, &Q, &term, 1);
    bec_system_to_point_vartime(C, S, R, &Q);
}

/* What the second thread is given, and its result. */
typedef struct {
    const bec_curve *C;
    const bec_system *S;
    const bec_coords *base;
    unsigned w;
    bec_digits digits;
    bec_coords halved;
} halving_share;

static void *compute_share(void *argument) {
    halving_share *s = argument;
    bec_halve_and_add_rtl_vartime(s->C, s->S, &s->halved, &s->digits, s->base, s->w);
    return NULL;
}

/* Negre and Robert (2013), Algorithm 9. */
void bec_mul_parallel_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                              unsigned w, const bec_system *S, unsigned split) {
    const unsigned t = C->order_bits * split / 100;
    bec_coords base, doubled, table[BEC_ODD_MULTIPLES(BEC_NAF_MAX_WIDTH)];
    bec_system_from_point_vartime(C, S, &base, P);

    halving_share low = {.C = C, .S = S, .base = &base, .w = w};
    bec_term high = {.table = table};
    bec_halving_digits_vartime(C, &low.digits, k, t, w);
    high.digits.count = low.digits.count - t;
    memcpy(high.digits.digit, low.digits.digit + t, high.digits.count * sizeof *high.digits.digit);
    low.digits.digit[t] = 0; /* the digit of weight 1 is the other share's */
    low.digits.count = (size_t)t + 1;

    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, compute_share, &low) == 0;
    bec_odd_multiples_vartime(C, S, table, &base, w);
    bec_double_and_add_vartime(C, S, &doubled, &high, 1);
    if (started)
        pthread_join(thread, NULL);
    else
        compute_share(&low);
    bec_system_add_vartime(C, S, &doubled, &doubled, &low.halved);
    bec_system_to_point_vartime(C, S, R, &doubled);
}

/* P2 - P1 = P throughout. */
void bec_mul_ladder_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                            bec_step_formula *step) {
    if (P->infinity) {
        *R = *P;
        return;
    }
    const bec_coords base = {{P->x, P->y, bec_fe_one}};
    bec_coords P1 = {{bec_fe_one, bec_fe_zero}}, P2 = {{P->x, bec_fe_one}};
    for (size_t i = bec_mw_bit_length_vartime(k->w, C->field->words); i-- > 0;) {
        if (bec_scalar_bit(C, k, i))
            step(C, &P1, &P2, &P1, &P2, &base);
        else
            step(C, &P2, &P1, &P2, &P1, &base);
    }
    bec_ladder_recover_vartime(C, R, &P1, &P2, &base);
}
