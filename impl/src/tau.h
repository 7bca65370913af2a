/* The regular tau-adic recoding of the constant-time multiplication on Koblitz curves.
 *
 * It works with s = mu tau, for which s^2 = s - 2 on both kinds of curve and s^4 = tau^4. The norm of r0 + r1
 * s is r0^2 + r0 r1 + 2 r1^2, and |r| is its square root. An element is odd if r0 is.
 *
 * The digits are the odd elements of least norm modulo s^5, and their negatives:
 *
 *   index   0     1       2       3      4        5        6       7
 *   alpha   1   s - 3   s - 1   s + 1  2s - 3   2s - 1   2s + 1  1 - 3s
 *
 * First k becomes an odd r = k mod delta, delta = (tau^m - 1)/(tau - 1), with |r| < 1.001 sqrt(2n). A step
 * takes the digit that leaves (r - alpha)/s^4 odd. As |alpha| <= 4, L steps leave |r| < 1.001 sqrt(2n)/4^L +
 * 4/3, which is below 3 once 4L >= m - 1. Every odd element that small is itself a digit, the last one. */
#ifndef BEC_TAU_H
#define BEC_TAU_H

#include "backend.h"

/* Words that hold a coordinate of r, with its sign. */
#define BEC_TAU_WORDS(m) BEC_WORDS((m) / 2 + 4)

/* All in two's complement. */
typedef struct bec_tau_constants {
    /* Multiplying q0 + q1 s by -delta gives coordinate i as minus_delta[i][0] q0 + minus_delta[i][1] q1. */
    uint64_t minus_delta[2][2][BEC_TAU_WORDS(BEC_MAX_DEGREE)];
    /* The coordinates of 2^(64(N + 1))/delta, rounded toward zero. */
    uint64_t inverse[2][BEC_MAX_WORDS + 1 + BEC_TAU_WORDS(BEC_MAX_DEGREE)];
} bec_tau_constants;

/* Writes count >= BEC_TAU_DIGITS(m) digits whose sum of alpha(digits[i]) tau^(4i) is k modulo delta, for any
 * k of BEC_WORDS(m) words. Constant time. */
void bec_tau_recode(bec_digit *digits, unsigned count, const uint64_t *k, unsigned m,
                    const bec_tau_constants *constants);

/* One step on r[0] + r[1] s, odd and with both coordinates below 2^58 in magnitude: returns the digit. */
bec_digit bec_tau_step(int64_t r[2]);

#endif
