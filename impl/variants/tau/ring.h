/* Z[tau], where tau^2 = mu tau - 2 and mu is 1 or -1. Outputs may alias inputs. */
#ifndef BEC_TAU_RING_H
#define BEC_TAU_RING_H

#include "curve.h"
#include "integer.h"

/* r0 + r1 tau. */
typedef struct bec_ztau {
    bec_int r0, r1;
} bec_ztau;

/* g + h tau, for digits and fractions. */
typedef struct bec_ztau_small {
    int32_t g, h;
} bec_ztau_small;

/* Rounding reads coordinates as multiples of 2^-16. */
#define BEC_FRACTION_BITS 16

/* The product, which must fit, as must each of its terms. */
bec_ztau_small bec_ztau_small_multiply(int mu, bec_ztau_small a, bec_ztau_small b);
void bec_ztau_multiply_vartime(bec_ztau *c, int mu, const bec_ztau *a, const bec_ztau *b);

/* N = r0^2 + mu r0 r1 + 2 r1^2, for coordinates of less than BEC_INT_BITS / 2 - 2 bits. */
void bec_ztau_norm_vartime(bec_int *N, int mu, const bec_ztau *r);

/* s_w, the image of tau in Z[tau]/tau^w = Z/2^w, for 1 <= w <= BEC_MAX_S_WIDTH. */
#define BEC_MAX_S_WIDTH 63
uint64_t bec_ztau_s_lucas(int mu, unsigned w);
uint64_t bec_ztau_s_hensel(int mu, unsigned w);

/* An element q nearest to l/2^16, so that N(l/2^16 - q) <= 4/7. A small l has coordinates below 2^30 in
 * magnitude. */
bec_ztau_small bec_ztau_small_round_off(int mu, bec_ztau_small l);
void bec_ztau_round_off_vartime(bec_ztau *q, int mu, const bec_ztau *l);

/* delta = (tau^m - 1)/(tau - 1), of norm n, for a Koblitz curve. */
const bec_ztau *bec_ztau_delta(const bec_curve *C);

/* rho = k mod delta with N(rho) < 3n/5, which is below 2^(m-1). */
void bec_ztau_partial_reduce_vartime(const bec_curve *C, bec_ztau *rho, const bec_scalar *k);

#endif
