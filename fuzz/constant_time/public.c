/* The functions of bec.h. All of them take a curve. */
#include "checks.h"

#include <string.h>

/* Nothing looks at these. */
static struct {
    bec_point R;
    bec_element c;
    uint8_t bytes[BEC_MAX_DER_SIZE];
    size_t room;
} results;

static size_t *room(void) {
    results.room = sizeof results.bytes;
    return &results.room;
}

/* The random bytes are a secret scalar that is in range, so the first candidate is kept. */
static int fill(void *context, uint8_t *out, size_t length) {
    memcpy(out, *(const uint8_t **)context, length);
    return 0;
}

#define RANDOM (&(bec_random){fill, (void *)&(const uint8_t *){s->key[0]}})
#define KEY(i) s->key[i], C->order_bytes
#define DIGEST s->digest, sizeof s->digest
#define A(i) (&s->public_a[i])

/* The first byte of an encoded point is public, and so is every length. */
#define EACH(X)                                                                                      \
    X(bec_point_decode, 0, &results.R, s->point[0], 1 + F->bytes)                                    \
    X(bec_point_encode, 0, results.bytes, room(), &s->public_P, BEC_FORM_COMPRESSED)                 \
    X(bec_point_validate, 0, &s->public_P)                                                           \
    X(bec_point_negate, 0, &results.R, &s->public_P)                                                 \
    X(bec_point_add, 0, &results.R, &s->public_P, &s->public_Q)                                      \
    X(bec_point_mul, MULTIPLIES, &results.R, KEY(0), &s->public_P)                                   \
    X(bec_point_mulgen, MULTIPLIES, &results.R, KEY(0))                                              \
    X(bec_point_mul2, MULTIPLIES, &results.R, KEY(0), KEY(1), &s->public_Q)                          \
    X(bec_generate_key, MULTIPLIES, results.bytes, C->order_bytes, &results.R, RANDOM)               \
    X(bec_ecdh, MULTIPLIES, results.bytes, F->bytes, KEY(0), &s->public_P)                           \
    X(bec_ecdh_cofactor, MULTIPLIES, results.bytes, F->bytes, KEY(0), &s->public_P)                  \
    X(bec_ecdsa_sign, MULTIPLIES, results.bytes, 2 * (size_t)C->order_bytes, KEY(1), DIGEST, RANDOM) \
    X(bec_ecdsa_verify, MULTIPLIES, &s->public_P, DIGEST, s->signature, 2 * (size_t)C->order_bytes)  \
    X(bec_element_decode, 0, &results.c, s->element[0], F->bytes)                                    \
    X(bec_element_encode, 0, results.bytes, F->bytes, A(0))                                          \
    X(bec_element_add, 0, &results.c, A(0), A(1))                                                    \
    X(bec_element_mul, 0, &results.c, A(0), A(1))                                                    \
    X(bec_element_sqr, 0, &results.c, A(0))                                                          \
    X(bec_element_sqrt, 0, &results.c, A(0))                                                         \
    X(bec_element_div, 0, &results.c, A(0), A(1))                                                    \
    X(bec_element_inv, 0, &results.c, A(0))                                                          \
    X(bec_element_trace, 0, &results.c, A(0))                                                        \
    X(bec_element_halftrace, 0, &results.c, A(0))                                                    \
    X(bec_element_solve, 0, &results.c, A(2))

#define DEFINE(name, flags, ...)     \
    CHECK(name) {                    \
        return name(C, __VA_ARGS__); \
    }
#define ROW(name, flags, ...) {#name, check_##name, ON_CURVE | (flags)},

EACH(DEFINE)

const check public_checks[] = {EACH(ROW){0}};

bec_status complete_secrets(const bec_curve *C, secrets *s) {
    const bec_field *F = C->field;
    uint8_t Q[BEC_MAX_POINT_BYTES];
    const bec_status steps[] = {
        bec_point_decode(C, &s->public_P, s->point[1], 1 + 2 * (size_t)F->bytes),
        bec_point_decode(C, &s->public_Q, Q, bec_affine_encode(C, Q, &s->Q, BEC_FORM_UNCOMPRESSED)),
        bec_ecdsa_sign(C, s->signature, 2 * (size_t)C->order_bytes, KEY(1), DIGEST, RANDOM),
        bec_element_decode(C, A(0), s->element[0], F->bytes),
        bec_element_decode(C, A(1), s->element[1], F->bytes),
        bec_element_decode(C, A(2), s->element[2], F->bytes),
    };
    for (size_t i = 0; i < BEC_COUNT(steps); i++)
        if (steps[i] != BEC_OK)
            return steps[i];
    return BEC_OK;
}
