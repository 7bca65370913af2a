/* Private and public keys, for ECDH and ECDSA. The functions chain as those of boundary.h do. */
#ifndef BEC_API_KEYS_H
#define BEC_API_KEYS_H

#include "boundary.h"

/* A private key, or half a signature: exactly the order's length, and in 1..n-1. */
bec_status bec_nonzero_read(bec_status status, const bec_curve *C, bec_scalar *d, const uint8_t *bytes,
                            size_t length);

/* r and then s, each as above. */
bec_status bec_signature_read(bec_status status, const bec_curve *C, bec_scalar *r, bec_scalar *s,
                              const uint8_t *bytes);

/* Validates in full. */
bec_status bec_public_read(bec_status status, const bec_curve *C, bec_affine *A, const bec_point *Q);

/* ECDSA's e: the digest's leftmost bits, as many as n has, modulo n. */
bec_status bec_digest_read(bec_status status, const bec_curve *C, bec_scalar *e, const uint8_t *digest,
                           size_t length);

/* Uniform in 1..n-1. */
bec_status bec_scalar_draw(bec_status status, const bec_curve *C, bec_scalar *k, const bec_random *random);

/* One attempt at a signature, which fails if r or s is zero. The message has the scheme's own type. */
typedef bec_status bec_signer(const bec_curve *C, uint8_t *signature, const bec_scalar *d,
                              const void *message, const bec_scalar *k);

/* Signs with the first nonce from the generator that serves. */
bec_status bec_sign_with_nonce(const bec_curve *C, bec_signer *attempt, uint8_t *signature,
                               const bec_scalar *d, const void *message, const bec_random *random);

/* A working generator succeeds in each try with a probability of about 1/2 or more, so this many failures in
 * a row mean that it does not work. */
#define BEC_MAX_TRIES 128

#endif
