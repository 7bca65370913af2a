#include "tau.h"

#include <string.h>

#include "multiword.h"
#include "secret.h"

enum {
    MAX_HALF = BEC_TAU_WORDS(BEC_MAX_DEGREE),
    MAX_PRODUCT = BEC_MAX_WORDS + 1 + MAX_HALF,
    S_MOD_32 = 6, /* the even root of s^2 - s + 2 modulo 32, which maps Z[s]/s^5 onto Z/32 */
};

static const uint64_t zero[MAX_HALF];

/* r = k - q delta. Of k/delta, q1 is the nearest integer, and q0 the neighbour that makes r odd. The errors
 * are within 1 and 1/2 (and 2^-64 for the rounded inverse), whose norm is at most 2. Since r is small, all
 * can be done modulo 2^(64 half). */
static void reduce(uint64_t r[2][MAX_HALF], const uint64_t *k, unsigned m,
                   const bec_tau_constants *constants) {
    const size_t words = BEC_WORDS(m), half = BEC_TAU_WORDS(m), fraction = words + 1;
    uint64_t scaled[2][MAX_PRODUCT] = {{0}}, adjustment[MAX_HALF] = {0};
    scaled[1][fraction - 1] = UINT64_C(1) << 63;
    for (int i = 0; i < 2; i++)
        bec_mw_addmul_low(scaled[i], constants->inverse[i], k, words, fraction + half);
    uint64_t *q0 = scaled[0] + fraction, *q1 = scaled[1] + fraction;
    adjustment[0] = ~(q0[0] ^ k[0]) & 1;
    bec_mw_add(q0, q0, adjustment, half);
    for (int i = 0; i < 2; i++) {
        memcpy(r[i], i == 0 ? k : zero, half * sizeof *k);
        bec_mw_addmul_low(r[i], constants->minus_delta[i][0], q0, half, half);
        bec_mw_addmul_low(r[i], constants->minus_delta[i][1], q1, half, half);
    }
}

/* The digit that is congruent to the odd u modulo s^5. Index i holds the class of 2i + 1. */
static bec_digit digit_of_class(uint64_t u) {
    const uint64_t negative = (u >> 4) & 1;
    return (bec_digit)((((u ^ (0 - negative)) >> 1) & 7) | (negative << BEC_DIGIT_SIGN_SHIFT));
}

static uint64_t class_of(const int64_t r[2]) {
    return (uint64_t)r[0] + S_MOD_32 * (uint64_t)r[1];
}

/* The digit that is r itself, for an odd r with |r| < 3. */
static BEC_STEP bec_digit last_digit(const int64_t r[2]) {
    return digit_of_class(class_of(r));
}

BEC_STEP bec_digit bec_tau_step(int64_t r[2]) {
    /* Nibble (u mod 32)/2 of these is a coordinate of the digit for u - 16, in two's complement. They are
     * read by a shift, which takes the same time for any count. */
    const uint64_t coordinate_0 = UINT64_C(0x11fd1fd1f31f31ff), coordinate_1 = UINT64_C(0xd22211100fffeee3);
    const uint64_t u = class_of(r);
    const unsigned to_top = (unsigned)(~u & 30) * 2;
    const int64_t r0 = r[0] - ((int64_t)(coordinate_0 << to_top) >> 60);
    const int64_t r1 = r[1] - ((int64_t)(coordinate_1 << to_top) >> 60);
    r[0] = (-r0 - 6 * r1) >> 4; /* 1/s^4 = (3s - 1)/16 */
    r[1] = (3 * r0 + 2 * r1) >> 4;
    return digit_of_class(u ^ 16);
}

/* Write r = low + 2^57 high. As 2 = s(1 - s), fourteen steps see only `low`, and can run on single words.
 * They leave what is left of low, plus high times 2^57/s^56 = 2(1 - s)^56 = JUMP_0 + JUMP_1 s. */
enum {
    BLOCK_STEPS = 14,
    BLOCK_BITS = BEC_TAU_SPACING * BLOCK_STEPS + 1,
    JUMP_0 = -101381794,
    JUMP_1 = 399000966,
    STEP_BITS = 58, /* the range of bec_tau_step */
};

/* With `left` steps to go, |r| < 3 4^left, and each coordinate is below 2 to this power in magnitude. */
#define COORDINATE_BITS(left) (2 * (left) + 2)

static void recode_block(bec_digit *digits, uint64_t r[2][MAX_HALF], size_t half) {
    uint64_t high[2][MAX_HALF];
    int64_t low[2];
    for (int i = 0; i < 2; i++) {
        low[i] = (int64_t)(r[i][0] & ((UINT64_C(1) << BLOCK_BITS) - 1));
        bec_mw_shift_right(high[i], r[i], BLOCK_BITS, half);
    }
    for (int i = 0; i < BLOCK_STEPS; i++)
        digits[i] = bec_tau_step(low);
    for (int i = 0; i < 2; i++) {
        for (size_t j = 0; j < half; j++)
            r[i][j] = (uint64_t)(j == 0 ? low[i] : low[i] >> 63);
    }
    bec_mw_addmul_signed(r[0], high[0], JUMP_0, half);
    bec_mw_addmul_signed(r[0], high[1], -2 * (int64_t)JUMP_1, half);
    bec_mw_addmul_signed(r[1], high[0], JUMP_1, half);
    bec_mw_addmul_signed(r[1], high[1], (int64_t)JUMP_0 + JUMP_1, half);
}

BEC_STEP void bec_tau_recode(bec_digit *digits, unsigned count, const uint64_t *k, unsigned m,
                             const bec_tau_constants *constants) {
    uint64_t r[2][MAX_HALF];
    reduce(r, k, m, constants);
    unsigned left = count - 1;
    for (; COORDINATE_BITS(left) > STEP_BITS; left -= BLOCK_STEPS, digits += BLOCK_STEPS) {
        const size_t needed = BEC_WORDS(COORDINATE_BITS(left) + 1), held = BEC_TAU_WORDS(m);
        recode_block(digits, r, needed < held ? needed : held);
    }
    int64_t last[2] = {(int64_t)r[0][0], (int64_t)r[1][0]};
    for (; left > 0; left--)
        *digits++ = bec_tau_step(last);
    *digits = last_digit(last);
}
