#include <string.h>

#include "curve.h"
#include "multiword.h"
#include "secret.h"

enum { MAX_LONG = BEC_MAX_WORDS + 2 }; /* room for a signed multiple of n by 68 bits, and a word to spare */

/* a = a - b, unless that is negative. */
static void subtract_if_possible(uint64_t *a, const uint64_t *b, size_t words) {
    uint64_t less[MAX_LONG];
    bec_mw_select(a, bec_mw_sub(less, a, b, words), a, less, words);
}

/* a = a mod n, for a quotient below 2^bits and n 2^(bits - 1) within the words. */
static void reduce_short(const bec_curve *C, uint64_t *a, size_t words, unsigned bits) {
    uint64_t multiple[MAX_LONG] = {0};
    multiple[C->field->words] = bec_mw_addmul(multiple, C->n.w, UINT64_C(1) << (bits - 1), C->field->words);
    for (; bits > 0; bits--) {
        subtract_if_possible(a, multiple, words);
        bec_mw_shift_right(multiple, multiple, 1, words + 1);
    }
}

uint64_t bec_scalar_in_range(const bec_curve *C, const bec_scalar *a) {
    bec_scalar less;
    return bec_mw_sub(less.w, a->w, C->n.w, C->field->words) & ~bec_mw_is_zero(a->w, C->field->words);
}

void bec_scalar_reduce_bits(const bec_curve *C, bec_scalar *a, unsigned bits) {
    reduce_short(C, a->w, C->field->words, bits - C->order_bits + 1);
}

void bec_scalar_reduce(const bec_curve *C, bec_scalar *c, const bec_scalar *a) {
    *c = *a;
    bec_scalar_reduce_bits(C, c, 8 * C->field->bytes);
}

/* Here and below, 2n < B: the order is below 2^m, and m is odd. */
void bec_scalar_add(const bec_curve *C, bec_scalar *c, const bec_scalar *a, const bec_scalar *b) {
    bec_mw_add(c->w, a->w, b->w, C->field->words);
    subtract_if_possible(c->w, C->n.w, C->field->words);
}

/* c = ab/B mod n. Multiples of n clear the low half of ab, and leave less than (n^2 + Bn)/B < 2n. */
static void montgomery_mul(const bec_curve *C, bec_scalar *c, const bec_scalar *a, const bec_scalar *b) {
    const size_t words = C->field->words;
    uint64_t t[2 * BEC_MAX_WORDS] = {0};
    for (size_t i = 0; i < words; i++)
        t[words + i] = bec_mw_addmul(t + i, a->w, b->w[i], words);
    for (size_t i = 0; i < words; i++) /* the cleared word keeps the carry that belongs N words higher */
        t[i] = bec_mw_addmul(t + i, C->n.w, t[i] * C->montgomery.minus_inverse, words);
    bec_mw_add(c->w, t, t + words, words);
    subtract_if_possible(c->w, C->n.w, words);
}

void bec_scalar_mul(const bec_curve *C, bec_scalar *c, const bec_scalar *a, const bec_scalar *b) {
    montgomery_mul(C, c, a, b);
    montgomery_mul(C, c, c, &C->montgomery.B_squared);
}

/* A step is (delta, f, g) -> (1 - delta, g, (g - f)/2) if delta > 0 and g is odd, and otherwise
 * (1 + delta, f, (g + (g mod 2) f)/2). Where g is halved, the row of f is doubled instead. */
BEC_STEP int64_t bec_divsteps(int64_t t[4], int64_t delta, uint64_t f, uint64_t g) {
    uint64_t u = 1, v = 0, q = 0, r = 1, minus_delta = 0 - (uint64_t)delta;
    for (int i = 0; i < BEC_DIVSTEPS; i++) {
        const uint64_t positive = bec_mask(minus_delta >> 63), odd = bec_mask(g & 1),
                       exchange = positive & odd;
        g += ((f ^ positive) - positive) & odd;
        q += ((u ^ positive) - positive) & odd;
        r += ((v ^ positive) - positive) & odd;
        minus_delta = (minus_delta ^ exchange) + ~exchange;
        f += g & exchange; /* f + (g - f) */
        u = (u + (q & exchange)) << 1;
        v = (v + (r & exchange)) << 1;
        g >>= 1;
    }
    t[0] = (int64_t)u;
    t[1] = (int64_t)v;
    t[2] = (int64_t)q;
    t[3] = (int64_t)r;
    return (int64_t)(0 - minus_delta);
}

/* x = t x/2^BEC_DIVSTEPS. With a modulus n, the multiple of n that is least in magnitude makes the division
 * exact. */
static void transform(uint64_t x[2][MAX_LONG], const int64_t t[4], const uint64_t *n, uint64_t minus_inverse,
                      size_t words) {
    uint64_t sums[2][MAX_LONG] = {{0}};
    for (size_t i = 0; i < 2; i++) {
        bec_mw_addmul_signed(sums[i], x[0], t[2 * i], words);
        bec_mw_addmul_signed(sums[i], x[1], t[2 * i + 1], words);
        if (n != NULL) {
            const int64_t multiple = (int64_t)((sums[i][0] * minus_inverse) << (64 - BEC_DIVSTEPS));
            bec_mw_addmul_signed(sums[i], n, multiple >> (64 - BEC_DIVSTEPS), words);
        }
    }
    for (size_t i = 0; i < 2; i++)
        bec_mw_shift_right(x[i], sums[i], BEC_DIVSTEPS, words);
}

/* From (f, g) = (n, a), the steps keep f = da and g = ea modulo n. By Bernstein and Yang's Theorem 11.2,
 * after (49 bits + 80)/17 of them g = 0 and f = +-gcd(n, a). Each of the at most 33 batches adds at most n/2
 * to the magnitudes of d and e, so they stay below 32n. */
#define INVERSE_STEPS(bits) ((49 * (bits) + 80) / 17)
#define GROWTH_BITS 5
#define INVERSE_WORDS(bits) BEC_WORDS((bits) + GROWTH_BITS + BEC_DIVSTEPS + 1)

void bec_scalar_inv(const bec_curve *C, bec_scalar *c, const bec_scalar *a) {
    const size_t size = C->field->words * sizeof *a->w, words = INVERSE_WORDS(C->order_bits);
    uint64_t n[MAX_LONG] = {0}, fg[2][MAX_LONG] = {{0}}, de[2][MAX_LONG] = {{0}, {1}}, result[MAX_LONG] = {0};
    memcpy(n, C->n.w, size);
    memcpy(fg[0], n, size);
    memcpy(fg[1], a->w, size);
    int64_t delta = 1, t[4];
    for (unsigned done = 0; done < INVERSE_STEPS(C->order_bits); done += BEC_DIVSTEPS) {
        delta = bec_divsteps(t, delta, fg[0][0], fg[1][0]);
        transform(fg, t, NULL, 0, words);
        transform(de, t, n, C->montgomery.minus_inverse, words);
    }
    bec_mw_addmul(result, n, 1 << GROWTH_BITS, words);
    bec_mw_addmul_signed(result, de[0], ((int64_t)fg[0][words - 1] >> 63) | 1, words);
    reduce_short(C, result, words, GROWTH_BITS + 1);
    memcpy(c->w, result, size);
}
