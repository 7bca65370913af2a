/* Scalar multiplication on Koblitz curves by the window tau-NAF (Aranha et al. 2012, Algorithm 3).
 *
 * Points must be in the prime-order subgroup, and that is not checked. R may be the same as an argument. The
 * loop is folded s times by tau^floor(m/s), for 1 <= s <= BEC_MAX_INTERLEAVING. The tables take up to 300 KB
 * of stack. */
#ifndef BEC_TAU_MULTIPLY_H
#define BEC_TAU_MULTIPLY_H

#include "precompute.h"

#define BEC_MAX_INTERLEAVING 4

/* R = the sum of alpha_u[i] tau^i P, for any digits of the scheme. */
void bec_koblitz_evaluate_vartime(const bec_curve *C, bec_affine *R, const int16_t *u, size_t length,
                                  const bec_affine *P, const bec_precomputation *how, unsigned s);

/* R = kP. */
void bec_koblitz_wtnaf_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                               const bec_precomputation *how, unsigned s);

/* R = kP, with one addition after every w - 1 applications of tau, for w >= 3. Addresses, negations and the
 * handling of exceptional additions still depend on k. */
void bec_koblitz_regular_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                                 const bec_precomputation *how);

/* R = kG, from tables that are built on first use. w is 6 or 8, and s is 1, 2 or 4. */
void bec_koblitz_fixed_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, unsigned w,
                               unsigned s);

/* R = kG + lQ, with wg and s as for kG, and 2 <= w <= 8. */
void bec_koblitz_double_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_scalar *l,
                                const bec_affine *Q, unsigned wg, unsigned w, unsigned s);

#endif
