/* Choices between equivalent instruction sequences. On x86-64 they were made by timing scalar multiplication
 * with each, and on AArch64 by counting instructions. */
#ifndef BEC_SIMD_TUNING_H
#define BEC_SIMD_TUNING_H

#include "shape.h"

#ifdef __aarch64__
/* A product counts no more than a sum. So Karatsuba's identity pays on long operands only, and only once. */
#define KARATSUBA_LEVELS (N > 5)
#define NORMALIZE_BY_CLMUL (K3 < 64)
#define SHUFFLED_VECTORS 0
#else
#define KARATSUBA_LEVELS 3
#define NORMALIZE_BY_CLMUL 0
#endif

/* A pentanomial's z^SPARE r(z) fits in a word: one product replaces eight shifts. */
#ifndef REDUCE_BY_CLMUL
#define REDUCE_BY_CLMUL (TAPS == 4)
#endif

/* How many vectors are squared without the multiplier. With GFNI that is always faster; with byte shuffles,
 * where reduction keeps the multiplier busy. */
#ifndef SHUFFLED_VECTORS
#ifdef HAVE_GFNI
#define SHUFFLED_VECTORS N
#else
#define SHUFFLED_VECTORS (REDUCE_BY_CLMUL ? N / 2 : 0)
#endif
#endif

/* The ladder waits for each product. On short operands, word by word is done soonest. */
#ifndef LADDER_BY_WORDS
#define LADDER_BY_WORDS (N <= (LANES == 4 ? 4 : 3))
#endif

/* Beyond this size the unrolled formulas outgrow the decoded-instruction cache. */
#ifndef INLINE_WORDS
#define INLINE_WORDS 6
#endif
#define SQUARE BEC_INLINE
#if N <= INLINE_WORDS
#define PRODUCT BEC_INLINE
#else
#define PRODUCT static BEC_NOINLINE
#endif

#endif
