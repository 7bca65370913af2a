/* What the test programs share. */
#ifndef BEC_TESTS_CHECK_H
#define BEC_TESTS_CHECK_H

#include <stdatomic.h>
#include <stdio.h>

#include "curve.h"

static atomic_int failures;

static inline void check(bool holds, const char *where, int line, const char *claim) {
    if (!holds && failures++ < 20)
        printf("%s: line %d: not so: %s\n", where, line, claim);
}

#define CHECK(where, claim) check(claim, where, __LINE__, #claim)

/* Runs a test on every curve and every backend that this processor has. Returns how often it ran. */
static inline int on_every_curve(void (*test)(const bec_curve *)) {
    const bec_curve *C;
    int runs = 0;
    for (int backend = 1; backend <= BEC_BACKEND_COUNT; backend++) {
        for (size_t i = 0; (C = bec_curve_at(i, (bec_backend)backend)) != NULL; i++, runs++)
            test(C);
    }
    return runs;
}

/* A bec_random's `fill` that repeats for a given state: Marsaglia's xorshift, which must not start at zero.
 */
static inline int fill_seeded(void *context, uint8_t *out, size_t length) {
    uint64_t *state = context;
    for (size_t i = 0; i < length; i++) {
        *state ^= *state << 13;
        *state ^= *state >> 7;
        *state ^= *state << 17;
        out[i] = (uint8_t)(*state >> 32);
    }
    return 0;
}

#endif
