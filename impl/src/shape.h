/* The field that this translation unit is compiled for, which the build names with -DBEC_M=<degree>. */
#ifndef BEC_SHAPE_H
#define BEC_SHAPE_H

#include "kernels.h"

#define FIRST_(a, b, c) a
#define SECOND_(a, b, c) b
#define THIRD_(a, b, c) c
#define PICK(which, taps) which(taps)

#define M BEC_M
#define K3 PICK(FIRST_, BEC_PASTE(BEC_TAPS_, BEC_M))
#define K2 PICK(SECOND_, BEC_PASTE(BEC_TAPS_, BEC_M))
#define K1 PICK(THIRD_, BEC_PASTE(BEC_TAPS_, BEC_M))
#define N BEC_WORDS(M)

/* z^M = r(z), the sum of z^TAP(i) for i < TAPS. */
#define TAPS (K1 == 0 ? 2 : 4)
#define TAP(i) ((i) == 0 ? 0 : (i) == 1 ? K3 : (i) == 2 ? K2 : K1)

/* The bits of N words that a reduced element leaves free: z^(64N) = z^SPARE r(z). */
#define SPARE (64 * N - M)
#define TOP_MASK (UINT64_MAX >> SPARE)

/* Replacing z^M by r(z) lowers a degree by M - K3, so clearing this many bits takes FOLDS(bits) rounds. */
#define FOLDS(bits) (((bits) + M - K3 - 1) / (M - K3))

#define KERNEL(name) BEC_PASTE(BEC_PASTE(BEC_PASTE(bec_gf, BEC_M), BEC_PASTE(_, BACKEND)), _##name)

#endif
