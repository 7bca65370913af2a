/* The notation that the bare formulas are written in. F, the field, is in scope wherever it is used. */
#ifndef BEC_COORDINATES_FORMULAS_STEPS_H
#define BEC_COORDINATES_FORMULAS_STEPS_H

#include "coordinates/formulas.h"

/* A local element, which is passed by its name. */
typedef bec_fe fe[1];

#define ONE (&bec_fe_one)
#define ADD(c, a, b) bec_fe_add(F, c, a, b)
#define MUL(c, a, b) bec_fe_mul(F, c, a, b)
#define SQR(c, a) bec_fe_sqr(F, c, a)
#define INV(c, a) bec_fe_inv(F, c, a)

/* Stores a result, once every input has been read. */
#define PUT2(R, c0, c1) ((R)->c[0] = *(c0), (R)->c[1] = *(c1))
#define PUT3(R, c0, c1, c2) (PUT2(R, c0, c1), (R)->c[2] = *(c2))
#define PUT4(R, c0, c1, c2, c3) (PUT3(R, c0, c1, c2), (R)->c[3] = *(c3))

/* Whether a coefficient of the curve is the given one of 0 and 1. */
static inline bool coefficient_is(const bec_field *F, const bec_fe *k, uint64_t bit) {
    bool same = k->w[0] == bit;
    for (unsigned i = 1; same && i < F->words; i++)
        same = k->w[i] == 0;
    return same;
}

/* c += kx for a coefficient k, with no multiplication if it is 0 or 1. */
static inline void add_multiple(const bec_field *F, bec_fe *c, const bec_fe *k, const bec_fe *x) {
    fe kx;
    if (coefficient_is(F, k, 1)) {
        ADD(c, c, x);
    } else if (!coefficient_is(F, k, 0)) {
        MUL(kx, k, x);
        ADD(c, c, kx);
    }
}

/* How a formula groups its products (Negre and Robert 2013). */
typedef enum { PLAIN, LAZY, AB_AC, AB_CD } form;

/* r = ab + cd. */
static inline void sum_of_products(const bec_field *F, form f, bec_fe *r, const bec_fe *a, const bec_fe *b,
                                   const bec_fe *c, const bec_fe *d) {
    if (f == AB_CD) {
        bec_fe_mul_ab_cd(F, r, a, b, c, d);
    } else if (f == LAZY) {
        bec_wide ab, cd;
        bec_fe_mul_wide(F, &ab, a, b);
        bec_fe_mul_wide(F, &cd, c, d);
        bec_wide_add(F, &ab, &ab, &cd);
        bec_fe_reduce(F, r, &ab);
    } else {
        fe ab;
        MUL(ab, a, b);
        MUL(r, c, d);
        ADD(r, r, ab);
    }
}

/* r = a^2 + cd, with one reduction. */
static inline void lazy_square_plus_product(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *c,
                                            const bec_fe *d) {
    bec_wide aa, cd;
    bec_fe_sqr_wide(F, &aa, a);
    bec_fe_mul_wide(F, &cd, c, d);
    bec_wide_add(F, &aa, &aa, &cd);
    bec_fe_reduce(F, r, &aa);
}

/* r = a^2 + cd. */
static inline void square_plus_product(const bec_field *F, form f, bec_fe *r, const bec_fe *a,
                                       const bec_fe *c, const bec_fe *d) {
    if (f == LAZY) {
        lazy_square_plus_product(F, r, a, c, d);
    } else {
        fe aa;
        SQR(aa, a);
        MUL(r, c, d);
        ADD(r, r, aa);
    }
}

#endif
