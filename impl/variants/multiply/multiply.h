/* Scalar multiplication on any curve, as spec/multiplication.md describes it.
 *
 * P and Q are in the prime-order subgroup, which is not checked, and R may alias them. Every width is from 2
 * to BEC_NAF_MAX_WIDTH. A system S applies to the curve; one that goes with halving is not mu4. */
#ifndef BEC_VARIANTS_MULTIPLY_MULTIPLY_H
#define BEC_VARIANTS_MULTIPLY_MULTIPLY_H

#include "coordinates/system.h"

/* R = kP */
void bec_mul_wnaf_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                          unsigned w, const bec_system *S);
void bec_mul_halve_rtl_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                               unsigned w, const bec_system *S);
void bec_mul_halve_ltr_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                               unsigned w);
void bec_mul_ladder_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                            bec_step_formula *step);

/* R = kP, with `split` <= 100 percent of the digits given to halving on a second thread. If no thread can be
 * started, the calling one does both shares. */
void bec_mul_parallel_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                              unsigned w, const bec_system *S, unsigned split);

/* R = kG. The first call for a curve and a width builds a table. */
void bec_mulgen_comb_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, unsigned w);
void bec_mulgen_comb_halve_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, unsigned w);

/* R = kG + lQ. The first call for a curve builds a table. */
void bec_mul2_interleave_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_scalar *l,
                                 const bec_affine *Q, unsigned w1, unsigned w2);
void bec_mul2_interleave_halve_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k,
                                       const bec_scalar *l, const bec_affine *Q, unsigned w1, unsigned w2);

#endif
