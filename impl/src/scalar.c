/* Throughout, B = 2^(64N). The order is below 2^m and m is odd, so 2n < B. */
#include <string.h>

#include "curve.h"
#include "multiword.h"
#include "secret.h"

/* c = a mod n, for a < 2n. */
static BEC_STEP void reduce_once(const bec_curve *C, bec_scalar *c, const uint64_t *a) {
    bec_scalar less;
    bec_mw_select(c->w, bec_mw_sub(less.w, a, C->n.w, C->field->words), a, less.w, C->field->words);
}

/* c = ab/B mod n, for any a and a residue b (Montgomery 1985). The multiple qn clears the low half of ab, and
 * leaves less than (Bn + Bn)/B. */
static BEC_STEP void montgomery_mul(const bec_curve *C, bec_scalar *c, const bec_scalar *a,
                                    const bec_scalar *b) {
    const size_t words = C->field->words;
    uint64_t t[2 * BEC_MAX_WORDS], qn[2 * BEC_MAX_WORDS], q[BEC_MAX_WORDS] = {0};
    bec_mw_mul(t, a->w, b->w, words);
    bec_mw_addmul_low(q, C->montgomery.minus_inverse.w, t, words, words);
    bec_mw_mul(qn, q, C->n.w, words);
    bec_mw_add(t, t, qn, 2 * words);
    reduce_once(C, c, t + words);
}

BEC_STEP uint64_t bec_scalar_in_range(const bec_curve *C, const bec_scalar *a) {
    bec_scalar less;
    return bec_mw_sub(less.w, a->w, C->n.w, C->field->words) & ~bec_mw_is_zero(a->w, C->field->words);
}

BEC_STEP void bec_scalar_reduce(const bec_curve *C, bec_scalar *c, const bec_scalar *a) {
    montgomery_mul(C, c, a, &C->montgomery.B);
}

BEC_STEP void bec_scalar_add(const bec_curve *C, bec_scalar *c, const bec_scalar *a, const bec_scalar *b) {
    bec_scalar sum;
    bec_mw_add(sum.w, a->w, b->w, C->field->words);
    reduce_once(C, c, sum.w);
}

BEC_STEP void bec_scalar_mul(const bec_curve *C, bec_scalar *c, const bec_scalar *a, const bec_scalar *b) {
    montgomery_mul(C, c, a, b);
    montgomery_mul(C, c, c, &C->montgomery.B_squared);
}

/* A step is (delta, f, g) -> (1 - delta, g, (g - f)/2) if delta > 0 and g is odd, and otherwise
 * (1 + delta, f, (g + (g mod 2) f)/2). Where g is halved, the row of f is doubled instead. */
BEC_STEP int64_t bec_divsteps(int64_t t[4], int64_t eta, uint64_t f, uint64_t g) {
    uint64_t u = 1, v = 0, q = 0, r = 1, current = (uint64_t)eta;
    for (int i = 0; i < BEC_DIVSTEPS; i++) {
        const uint64_t positive = bec_mask(current >> 63), odd = bec_mask(g & 1), exchange = positive & odd;
        g += ((f ^ positive) - positive) & odd;
        q += ((u ^ positive) - positive) & odd;
        r += ((v ^ positive) - positive) & odd;
        current = (current ^ exchange) - 1;
        f += g & exchange; /* f + (g - f) */
        u = (u + (q & exchange)) << 1;
        v = (v + (r & exchange)) << 1;
        g >>= 1;
    }
    t[0] = (int64_t)u;
    t[1] = (int64_t)v;
    t[2] = (int64_t)q;
    t[3] = (int64_t)r;
    return (int64_t)current;
}

/* The words of a signed number of at most 2^64 n in magnitude. */
#define LONG_WORDS(m) BEC_WORDS((m) + 65)
enum { MAX_LONG = LONG_WORDS(BEC_MAX_DEGREE) };

/* The state is four such numbers, one after the other. After j batches on (n, a), f = 4^j da and g = 4^j ea
 * modulo n, and none exceeds n in magnitude. */
enum { F, G, D, E, NUMBERS };

/* (f, g) = t (f, g)/2^BEC_DIVSTEPS, and (d, e) = t (d, e)/2^64 modulo n. Returns the new eta. */
static BEC_STEP int64_t division_batch(const bec_curve *C, uint64_t *state, int64_t eta) {
    const size_t words = LONG_WORDS(C->field->m);
    uint64_t n[MAX_LONG] = {0}, sums[NUMBERS * MAX_LONG];
    int64_t t[4];
    memcpy(n, C->n.w, C->field->words * sizeof *n);
    memset(sums, 0, NUMBERS * words * sizeof *sums);
    eta = bec_divsteps(t, eta, state[F * words], state[G * words]);
    for (size_t i = 0; i < NUMBERS; i++) {
        for (size_t j = 0; j < 2; j++)
            bec_mw_addmul_signed(&sums[i * words], &state[(i - i % 2 + j) * words], t[i % 2 * 2 + j], words);
    }
    for (size_t i = F; i <= G; i++)
        bec_mw_shift_right(&state[i * words], &sums[i * words], BEC_DIVSTEPS, words);
    for (size_t i = D; i <= E; i++) {
        uint64_t *sum = &sums[i * words];
        bec_mw_addmul_signed(sum, n, (int64_t)(sum[0] * C->montgomery.minus_inverse.w[0]), words);
        memcpy(&state[i * words], sum + 1, (words - 1) * sizeof *sum);
        state[i * words + words - 1] = (uint64_t)((int64_t)sum[words - 1] >> 63);
    }
    return eta;
}

/* From delta = 1/2, that many steps end in g = 0 and f = +-gcd(n, a), so that 1/a = +-4^batches d. */
BEC_STEP void bec_scalar_inv(const bec_curve *C, bec_scalar *c, const bec_scalar *a) {
    const size_t words = LONG_WORDS(C->field->m), size = C->field->words * sizeof *a->w;
    uint64_t state[NUMBERS * MAX_LONG] = {0};
    memcpy(&state[F * words], C->n.w, size);
    memcpy(&state[G * words], a->w, size);
    state[E * words] = 1;
    int64_t eta = -1;
    for (unsigned done = 0; done < BEC_INVERSE_STEPS(C->order_bits); done += BEC_DIVSTEPS)
        eta = division_batch(C, state, eta);
    const int64_t sign = ((int64_t)state[F * words + words - 1] >> 63) | 1;
    bec_scalar d = C->n;
    bec_mw_addmul_signed(d.w, &state[D * words], sign, C->field->words);
    montgomery_mul(C, c, &d, &C->montgomery.inverse_scale);
}
