/* A check calls one function of libbec, with arguments that are secret unless the function's contract says
 * not. */
#ifndef CT_CHECKS_H
#define CT_CHECKS_H

#include "curve.h"

/* Every byte of this is secret. Elements and scalars are not zero, and points are of order n. */
typedef struct {
    bec_fe a[4];
    uint64_t pairs[4][2 * BEC_MAX_WORDS];
    bec_wide wide;
    uint64_t bit;
    uint8_t element[3][BEC_MAX_BYTES]; /* encoded: a[0], a[1], and a[0]^2 + a[0], which has trace 0 */

    /* On a curve only. */
    bec_scalar k, l;
    bec_affine P, Q;               /* P = lG */
    uint8_t key[2][BEC_MAX_BYTES]; /* k and l, in as many bytes as n has */
    uint8_t point[3]
                 [BEC_MAX_POINT_BYTES]; /* P compressed, uncompressed and hybrid; the first byte is public */
    uint8_t digest[64];

    /* The same in the types of bec.h, and the digest's signature with the key l and the nonce k. */
    bec_element public_a[3];
    bec_point public_P, public_Q, minus_P;
    uint8_t signature[BEC_MAX_SIGNATURE_SIZE], dstu_signature[BEC_MAX_SIGNATURE_SIZE], dstu_P[BEC_MAX_BYTES];
} secrets;

/* Fills in that last group from the rest. */
bec_status complete_secrets(const bec_curve *C, secrets *s);

/* C is NULL in a check on a field. A check that does not return BEC_OK has not reached the code it is for. */
typedef bec_status check_function(const bec_field *F, const bec_curve *C, const secrets *s);

typedef enum {
    ON_FIELD = 0,
    ON_CURVE = 1,
    KOBLITZ = 2,
    MULTIPLIES = 4, /* takes a scalar multiplication */
    CONTROL = 8,    /* leaks, and must be reported */
} check_flags;

typedef struct {
    const char *name; /* the function, and after a slash which of its uses */
    check_function *run;
    unsigned flags;
} check;

/* Each ends with an entry of zeros. */
extern const check internal_checks[], public_checks[], control_checks[];

#define CHECK(name)                                                                                          \
    static bec_status check_##name(BEC_MAYBE_UNUSED const bec_field *F, BEC_MAYBE_UNUSED const bec_curve *C, \
                                   const secrets *s)

#endif
