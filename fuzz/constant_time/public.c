/* The functions of bec.h. All of them take a curve. */
#include "checks.h"

#include <string.h>

/* Nothing looks at these. */
static struct {
    bec_point R;
    bec_element c;
    uint8_t bytes[BEC_MAX_KEY_DER_SIZE];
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

/* No HMAC, but as secret as its input. Its top bits keep the first candidate in range. */
static int fold(BEC_MAYBE_UNUSED void *context, uint8_t *out, const uint8_t *key, size_t size,
                const uint8_t *message, size_t length) {
    memcpy(out, key, size);
    for (size_t i = 0; i < length; i++)
        out[i % size] ^= message[i];
    out[0] = 0x20;
    return 0;
}

static const bec_hmac hmac = {fold, NULL, 32};

#define SIGNATURE(bytes) bytes, 2 * (size_t)C->order_bytes
#define RANDOM (&(bec_random){fill, (void *)&(const uint8_t *){s->key[0]}})
#define KEY(i) s->key[i], C->order_bytes
#define DIGEST s->digest, sizeof s->digest
#define A(i) (&s->public_a[i])

/* The first byte of an encoded point is public, and so is every length. */
#define EACH(X)                                                                                          \
    X(bec_point_decode, 0, &results.R, s->point[0], 1 + F->bytes)                                        \
    X(bec_point_encode, 0, results.bytes, room(), &s->public_P, BEC_FORM_COMPRESSED)                     \
    X(bec_point_validate, 0, &s->public_P)                                                               \
    X(bec_point_negate, 0, &results.R, &s->public_P)                                                     \
    X(bec_point_add, 0, &results.R, &s->public_P, &s->public_Q)                                          \
    X(bec_point_mul, MULTIPLIES, &results.R, KEY(0), &s->public_P)                                       \
    X(bec_point_mulgen, MULTIPLIES, &results.R, KEY(0))                                                  \
    X(bec_point_mul2, MULTIPLIES, &results.R, KEY(0), KEY(1), &s->public_Q)                              \
    X(bec_generate_key, MULTIPLIES, results.bytes, C->order_bytes, &results.R, RANDOM)                   \
    X(bec_ecdh, MULTIPLIES, results.bytes, F->bytes, KEY(0), &s->public_P)                               \
    X(bec_ecdh_cofactor, MULTIPLIES, results.bytes, F->bytes, KEY(0), &s->public_P)                      \
    X(bec_ecdsa_sign, MULTIPLIES, SIGNATURE(results.bytes), KEY(1), DIGEST, RANDOM)                      \
    X(bec_ecdsa_verify, MULTIPLIES, &s->public_P, DIGEST, SIGNATURE(s->signature))                       \
    X(bec_ecdsa_sign_deterministic, MULTIPLIES, SIGNATURE(results.bytes), KEY(1), DIGEST, &hmac, KEY(0)) \
    X(bec_public_key, MULTIPLIES, &results.R, KEY(0))                                                    \
    X(bec_public_key_to_der, 0, results.bytes, room(), &s->public_P, BEC_FORM_COMPRESSED)                \
    X(bec_private_key_to_der, MULTIPLIES, results.bytes, room(), KEY(0), BEC_KEY_SEC1)                   \
    X(bec_dstu_sign, MULTIPLIES, SIGNATURE(results.bytes), KEY(1), DIGEST, RANDOM)                       \
    X(bec_dstu_verify, MULTIPLIES, &s->minus_P, DIGEST, SIGNATURE(s->dstu_signature))                    \
    X(bec_dstu_compress, 0, results.bytes, F->bytes, &s->public_P)                                       \
    X(bec_dstu_decompress, 0, &results.R, s->dstu_P, F->bytes)                                           \
    X(bec_element_decode, 0, &results.c, s->element[0], F->bytes)                                        \
    X(bec_element_encode, 0, results.bytes, F->bytes, A(0))                                              \
    X(bec_element_add, 0, &results.c, A(0), A(1))                                                        \
    X(bec_element_mul, 0, &results.c, A(0), A(1))                                                        \
    X(bec_element_sqr, 0, &results.c, A(0))                                                              \
    X(bec_element_sqrt, 0, &results.c, A(0))                                                             \
    X(bec_element_div, 0, &results.c, A(0), A(1))                                                        \
    X(bec_element_inv, 0, &results.c, A(0))                                                              \
    X(bec_element_trace, 0, &results.c, A(0))                                                            \
    X(bec_element_halftrace, 0, &results.c, A(0))                                                        \
    X(bec_element_solve, 0, &results.c, A(2))

#define DEFINE(name, flags, ...)     \
    CHECK(name) {                    \
        return name(C, __VA_ARGS__); \
    }
#define ROW(name, flags, ...) {#name, check_##name, ON_CURVE | (flags)},

EACH(DEFINE)

/* What these read has just been written, so its tags and lengths are public and the rest is secret. */
CHECK(bec_public_key_from_der) {
    const bec_status status =
        bec_public_key_to_der(C, results.bytes, room(), &s->public_P, BEC_FORM_UNCOMPRESSED);
    return status == BEC_OK ? bec_public_key_from_der(C, &results.R, results.bytes, results.room) : status;
}

CHECK(bec_private_key_from_der) {
    const bec_status status = bec_private_key_to_der(C, results.bytes, room(), KEY(0), BEC_KEY_PKCS8);
    return status == BEC_OK
               ? bec_private_key_from_der(C, results.bytes, C->order_bytes, results.bytes, results.room)
               : status;
}

const check public_checks[] = {EACH(ROW) ROW(bec_public_key_from_der, 0, )
                                   ROW(bec_private_key_from_der, MULTIPLIES, ){0}};

bec_status complete_secrets(const bec_curve *C, secrets *s) {
    const bec_field *F = C->field;
    uint8_t Q[BEC_MAX_POINT_BYTES];
    const bec_status steps[] = {
        bec_point_decode(C, &s->public_P, s->point[1], 1 + 2 * (size_t)F->bytes),
        bec_point_decode(C, &s->public_Q, Q, bec_affine_encode(C, Q, &s->Q, BEC_FORM_UNCOMPRESSED)),
        bec_ecdsa_sign(C, SIGNATURE(s->signature), KEY(1), DIGEST, RANDOM),
        bec_element_decode(C, A(0), s->element[0], F->bytes),
        bec_element_decode(C, A(1), s->element[1], F->bytes),
        bec_element_decode(C, A(2), s->element[2], F->bytes),
        bec_dstu_sign(C, SIGNATURE(s->dstu_signature), KEY(1), DIGEST, RANDOM),
    };
    for (size_t i = 0; i < BEC_COUNT(steps); i++)
        if (steps[i] != BEC_OK)
            return steps[i];
    const bec_status status = bec_point_negate(C, &s->minus_P, &s->public_P);
    return status == BEC_OK ? bec_dstu_compress(C, s->dstu_P, F->bytes, &s->public_P) : status;
}
