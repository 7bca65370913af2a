#include "ring.h"

#include "once.h"
#include "bec_config.h"

/* c = a + mu b. */
static void add_mu(bec_int *c, const bec_int *a, int mu, const bec_int *b) {
    if (mu > 0)
        bec_int_add(c, a, b);
    else
        bec_int_sub(c, a, b);
}

bec_ztau_small bec_ztau_small_multiply(int mu, bec_ztau_small a, bec_ztau_small b) {
    return (bec_ztau_small){a.g * b.g - 2 * a.h * b.h, a.g * b.h + a.h * b.g + mu * a.h * b.h};
}

void bec_ztau_multiply_vartime(bec_ztau *c, int mu, const bec_ztau *a, const bec_ztau *b) {
    bec_int a0b0, a0b1, a1b0, a1b1;
    bec_int_mul_vartime(&a0b0, &a->r0, &b->r0);
    bec_int_mul_vartime(&a0b1, &a->r0, &b->r1);
    bec_int_mul_vartime(&a1b0, &a->r1, &b->r0);
    bec_int_mul_vartime(&a1b1, &a->r1, &b->r1);
    bec_int_sub(&c->r0, &a0b0, &a1b1);
    bec_int_sub(&c->r0, &c->r0, &a1b1);
    bec_int_add(&c->r1, &a0b1, &a1b0);
    add_mu(&c->r1, &c->r1, mu, &a1b1);
}

/* taubar = mu - tau. */
static bec_ztau conjugate(int mu, const bec_ztau *r) {
    bec_ztau c;
    add_mu(&c.r0, &r->r0, mu, &r->r1);
    bec_int_neg(&c.r1, &r->r1);
    return c;
}

void bec_ztau_norm_vartime(bec_int *N, int mu, const bec_ztau *r) {
    bec_ztau product = conjugate(mu, r);
    bec_ztau_multiply_vartime(&product, mu, &product, r);
    *N = product.r0;
}

/* tau^w = U_w tau - 2 U_(w-1) is 0 in Z/2^w, so s_w = 2 U_(w-1)/U_w. */
uint64_t bec_ztau_s_lucas(int mu, unsigned w) {
    uint64_t previous = 0, U = 1;
    for (unsigned k = 1; k < w; k++) {
        const uint64_t next = (uint64_t)mu * U - 2 * previous;
        previous = U;
        U = next;
    }
    uint64_t inverse = U; /* right modulo 8, as U is odd; Newton's step doubles the bits */
    for (unsigned bits = 3; bits < w; bits *= 2)
        inverse *= 2 - U * inverse;
    return 2 * previous * inverse & ((UINT64_C(1) << w) - 1);
}

/* The even root of s^2 - mu s + 2, a bit at a time: the derivative 2s - mu is odd. */
uint64_t bec_ztau_s_hensel(int mu, unsigned w) {
    uint64_t s = 0;
    for (unsigned i = 1; i < w; i++)
        s += (s * s - (uint64_t)mu * s + 2) & UINT64_C(1) << i;
    return s;
}

bec_ztau_small bec_ztau_small_round_off(int mu, bec_ztau_small l) {
    const int32_t one = 1 << BEC_FRACTION_BITS;
    const int32_t f0 = (l.g + one / 2) >> BEC_FRACTION_BITS, f1 = (l.h + one / 2) >> BEC_FRACTION_BITS;
    const int32_t eta0 = l.g - f0 * one, eta1 = l.h - f1 * one;
    /* In this square the candidates are 0, +-1 and +-mu tau. N(eta) - N(eta - 1) = towards_one - 1, and so
     * on. */
    const int32_t towards_one = 2 * eta0 + mu * eta1;
    const int32_t towards_tau = eta0 + 4 * mu * eta1;
    const int32_t one_over_tau = towards_one - towards_tau;
    if (towards_one >= one)
        return one_over_tau < -one ? (bec_ztau_small){f0, f1 + mu} : (bec_ztau_small){f0 + 1, f1};
    if (towards_one < -one)
        return one_over_tau >= one ? (bec_ztau_small){f0, f1 - mu} : (bec_ztau_small){f0 - 1, f1};
    if (towards_tau >= 2 * one)
        return (bec_ztau_small){f0, f1 + mu};
    return (bec_ztau_small){f0, towards_tau < -2 * one ? f1 - mu : f1};
}

void bec_ztau_round_off_vartime(bec_ztau *q, int mu, const bec_ztau *l) {
    const uint64_t fraction = (1U << BEC_FRACTION_BITS) - 1;
    const bec_ztau_small h = bec_ztau_small_round_off(
        mu, (bec_ztau_small){(int32_t)(l->r0.w[0] & fraction), (int32_t)(l->r1.w[0] & fraction)});
    bec_int_shift_right(&q->r0, &l->r0, BEC_FRACTION_BITS);
    bec_int_shift_right(&q->r1, &l->r1, BEC_FRACTION_BITS);
    bec_int_add_small(&q->r0, &q->r0, h.g);
    bec_int_add_small(&q->r1, &q->r1, h.h);
}

typedef struct constants {
    bec_once built;
    bec_ztau delta;
    bec_ztau reciprocal; /* 1/delta, each coordinate rounded down to L + 16 binary places */
} constants;

/* L, the longest scalar. */
static unsigned scalar_bits(const bec_curve *C) {
    return 8 * C->field->bytes;
}

static void derive(constants *K, const bec_curve *C) {
    bec_ztau tau, *delta = &K->delta;
    bec_int_set(&tau.r0, 0);
    bec_int_set(&tau.r1, 1);
    for (unsigned i = 0; i < C->field->m; i++) { /* from 0, to 1 + tau + ... + tau^(m-1) */
        bec_ztau_multiply_vartime(delta, C->mu, delta, &tau);
        bec_int_add_small(&delta->r0, &delta->r0, 1);
    }
    bec_int n;
    bec_int_from_words(&n, C->n.w, C->field->words);
    bec_ztau s = conjugate(C->mu, delta);
    bec_int_shift_left(&s.r0, &s.r0, scalar_bits(C) + BEC_FRACTION_BITS);
    bec_int_shift_left(&s.r1, &s.r1, scalar_bits(C) + BEC_FRACTION_BITS);
    bec_int_divide_vartime(&K->reciprocal.r0, NULL, &s.r0, &n);
    bec_int_divide_vartime(&K->reciprocal.r1, NULL, &s.r1, &n);
}

static const constants *constants_of(const bec_curve *C) {
    static constants all[BEC_CURVE_COUNT + 1];
    constants *K = &all[C->index];
    if (bec_once_begin(&K->built)) {
        derive(K, C);
        bec_once_end(&K->built);
    }
    return K;
}

const bec_ztau *bec_ztau_delta(const bec_curve *C) {
    return &constants_of(C)->delta;
}

/* Each coordinate of l/2^16 is less than 2^-15 below that of k/delta, so |rho/delta| < sqrt(4/7) + 2^-14. */
void bec_ztau_partial_reduce_vartime(const bec_curve *C, bec_ztau *rho, const bec_scalar *k) {
    const constants *K = constants_of(C);
    bec_int scalar;
    bec_ztau l, q, p;
    bec_int_from_words(&scalar, k->w, C->field->words);
    bec_int_mul_vartime(&l.r0, &scalar, &K->reciprocal.r0);
    bec_int_mul_vartime(&l.r1, &scalar, &K->reciprocal.r1);
    bec_int_shift_right(&l.r0, &l.r0, scalar_bits(C));
    bec_int_shift_right(&l.r1, &l.r1, scalar_bits(C));
    bec_ztau_round_off_vartime(&q, C->mu, &l);
    bec_ztau_multiply_vartime(&p, C->mu, &q, &K->delta);
    bec_int_sub(&rho->r0, &scalar, &p.r0);
    bec_int_neg(&rho->r1, &p.r1);
}
