/* What the test programs share. */
#ifndef BEC_TESTS_CHECK_H
#define BEC_TESTS_CHECK_H

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bec_backends.h"
#include "curve.h"

static atomic_int failures;

static inline void check(bool holds, const char *where, int line, const char *claim) {
    if (!holds && failures++ < 20)
        printf("%s: line %d: not so: %s\n", where, line, claim);
}

#define CHECK(where, claim) check(claim, where, __LINE__, #claim)

/* $BEC_TEST_ONLY, if it is set, lists the curves and the backends to test, with spaces between them. */
static inline bool is_wanted(const char *name) {
    const char *list = getenv("BEC_TEST_ONLY");
    for (const char *word = list; word != NULL; word = strchr(word, ' ')) {
        word += *word == ' ';
        if (strcspn(word, " ") == strlen(name) && strncmp(word, name, strlen(name)) == 0)
            return true;
    }
    return list == NULL;
}

/* Runs a test on every curve and every backend that this processor has. Returns how often it ran. */
static inline int on_every_curve(void (*test)(const bec_curve *)) {
    const bec_curve *C;
    int runs = 0;
    for (int backend = 1; backend <= BEC_BACKEND_COUNT; backend++) {
        for (size_t i = 0; (C = bec_curve_at(i, (bec_backend)backend)) != NULL; i++) {
            if (is_wanted(C->name) && is_wanted(bec_curve_backend_name(C))) {
                test(C);
                runs++;
            }
        }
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

/* A bec_hmac's `compute` that depends on all its input, and is no HMAC. */
static inline int stir(void *context, uint8_t *out, const uint8_t *key, size_t size, const uint8_t *message,
                       size_t length) {
    uint64_t state = 0;
    (void)context;
    for (size_t i = 0; i < size + length; i++)
        state = state * 1000003 + (i < size ? key[i] : message[i - size]);
    state |= 1;
    return fill_seeded(&state, out, size);
}

#endif
