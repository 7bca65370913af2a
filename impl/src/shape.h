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

/* Replacing z^M by r(z) lowers a degree by M - K3, so clearing this many bits takes FOLDS(bits) rounds. */
#define FOLDS(bits) (((bits) + M - K3 - 1) / (M - K3))

#define KERNEL(name) BEC_PASTE(BEC_PASTE(BEC_PASTE(bec_, BEC_FIELD), BEC_PASTE(_, BACKEND)), _##name)

#endif
