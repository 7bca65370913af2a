#include "step.h"

#include "multiword.h"

/* a + b + carry; the carry goes on. */
BEC_INLINE uint64_t add(uint64_t *carry, uint64_t a, uint64_t b) {
    return bec_mul_add(carry, a, 1, b, *carry);
}

/* Word i of a small integer. */
BEC_INLINE uint64_t word(int64_t a, size_t i) {
    return (uint64_t)(i == 0 ? a : a >> 63);
}

/* A difference a - b is a + ~b + 1. */
BEC_INLINE void step(uint64_t *r0, uint64_t *r1, int64_t g, int64_t h, int64_t mu, const size_t n) {
    uint64_t even[BEC_MAX_STEP_WORDS + 1], carry = 1;
    BEC_UNROLL
    for (size_t i = 0; i < n; i++)
        even[i] = add(&carry, r0[i], ~word(g, i));
    even[n] = word((int64_t)even[n - 1], 1);

    const uint64_t negative = word(mu, 1);
    uint64_t carry_h = 1, carry_0 = negative & 1, carry_1 = 1;
    BEC_UNROLL
    for (size_t i = 0; i < n; i++) {
        const uint64_t half = even[i] >> 1 | even[i + 1] << 63;
        r0[i] = add(&carry_0, add(&carry_h, r1[i], ~word(h, i)), half ^ negative);
        r1[i] = add(&carry_1, 0, ~half);
    }
}

#define DEFINE_STEP(n)                                                                \
    void bec_step_##n(uint64_t *r0, uint64_t *r1, int64_t g, int64_t h, int64_t mu) { \
        step(r0, r1, g, h, mu, n);                                                    \
    }

DEFINE_STEP(1)
DEFINE_STEP(2)
DEFINE_STEP(3)
DEFINE_STEP(4)
DEFINE_STEP(5)
DEFINE_STEP(6)

bec_step *const bec_steps[BEC_MAX_STEP_WORDS] = {bec_step_1, bec_step_2, bec_step_3,
                                                 bec_step_4, bec_step_5, bec_step_6};
