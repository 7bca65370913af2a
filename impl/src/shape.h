/* The field that this translation unit is compiled for, which the build names with -DBEC_FIELD=<identifier>.
 */
#ifndef BEC_SHAPE_H
#define BEC_SHAPE_H

#include "kernels.h"

#define FIRST_(a, b, c) a
#define SECOND_(a, b, c) b
#define THIRD_(a, b, c) c
#define PICK(which, taps) which(taps)

#define FIELD_PARAMETER(name) BEC_PASTE(BEC_PASTE(BEC_, BEC_FIELD), _##name) /* see fields.h */

#define M FIELD_PARAMETER(DEGREE)
#define K3 PICK(FIRST_, FIELD_PARAMETER(TAPS))
#define K2 PICK(SECOND_, FIELD_PARAMETER(TAPS))
#define K1 PICK(THIRD_, FIELD_PARAMETER(TAPS))
#define POLYNOMIAL_IS(m, k3, k2, k1) (M == (m) && K3 == (k3) && K2 == (k2) && K1 == (k1))
#define N BEC_WORDS(M)

/* z^M = r(z), the sum of z^TAP(i) for i < TAPS. */
#define TAPS (K1 == 0 ? 2 : 4)
#define TAP(i) ((i) == 0 ? 0 : (i) == 1 ? K3 : (i) == 2 ? K2 : K1)

/* The bits of N words that a reduced element leaves free: z^(64N) = z^SPARE r(z). */
#define SPARE (64 * N - M)
#define TOP_MASK (UINT64_MAX >> SPARE)

/* To clear the top bits t of a polynomial, add q f for the q that has q + Sq = t, where S is the sum over the
 * taps of the shift to the right by M - TAP(i). Then q = (1 + S)(1 + S^2)(1 + S^4)... t, and S^(2^j) shifts
 * by GAP(i, j). No shift within t is left after QUOTIENT_ROUNDS factors, and for most f there is none at all.
 */
#define GAP(i, j) ((M - TAP(i)) << (j))
#define QUOTIENT_ROUNDS 7

#define KERNEL(name) BEC_PASTE(BEC_PASTE(BEC_PASTE(bec_, BEC_FIELD), BEC_PASTE(_, BACKEND)), _##name)

#endif
