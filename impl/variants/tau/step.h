/* One step of a tau-adic recoding, unrolled for each precision. */
#ifndef BEC_TAU_STEP_H
#define BEC_TAU_STEP_H

#include "compiler.h"

/* Words that hold the coordinates of a step, with their signs, while |r| < 2^(bits/2) + 39. */
#define BEC_STEP_WORDS(bits) (((bits) > 0 ? (bits) + 6 : 0) / 128 + 1)
#define BEC_MAX_STEP_WORDS 6

/* r0 + r1 tau becomes (r0 + r1 tau - g - h tau)/tau. That is, with half = (r0 - g)/2,
 *
 *     r0 = r1 - h + mu half,  r1 = -half.
 *
 * r0 and r1 are distinct arrays of n words in two's complement, and mu is 1 or -1. r0 - g must be even and
 * fit; the rest is modulo 2^(64n). There is no branch. */
typedef void bec_step(uint64_t *r0, uint64_t *r1, int64_t g, int64_t h, int64_t mu);

/* For n = 1, 2, ... */
bec_step bec_step_1, bec_step_2, bec_step_3, bec_step_4, bec_step_5, bec_step_6;

/* bec_step_n at index n - 1. */
extern bec_step *const bec_steps[BEC_MAX_STEP_WORDS];

#endif
