/* Key generation and ECDH (SEC 1, sections 3.2.1 and 3.3). */
#include "keys.h"

#include "multiword.h"
#include "system_random.h"

bec_status bec_nonzero_read(bec_status status, const bec_curve *C, bec_scalar *d, const uint8_t *bytes,
                            size_t length) {
    status = bec_scalar_read(status, C, d, bytes, length, bec_scalar_size(C), bec_scalar_size(C));
    return status == BEC_OK ? bec_require_secret(status, bec_scalar_in_range(C, d), BEC_ERR_RANGE) : status;
}

bec_status bec_signature_read(bec_status status, const bec_curve *C, bec_scalar *r, bec_scalar *s,
                              const uint8_t *bytes) {
    const size_t size = bec_scalar_size(C);
    status = bec_nonzero_read(status, C, r, bytes, size);
    return status == BEC_OK ? bec_nonzero_read(status, C, s, bytes + size, size) : status;
}

bec_status bec_public_read(bec_status status, const bec_curve *C, bec_affine *A, const bec_point *Q) {
    status = bec_point_read(status, C, A, Q);
    return status == BEC_OK ? bec_affine_validate(C, A) : status;
}

/* Whether a candidate is kept becomes public, which tells nothing of the one that is. */
BEC_STEP bec_status bec_scalar_draw(bec_status status, const bec_curve *C, bec_scalar *k,
                                    const bec_random *random) {
    static const bec_random from_system = {bec_system_random, NULL};
    random = random == NULL ? &from_system : random;
    if (status != BEC_OK || random->fill == NULL)
        return bec_require(status, false, BEC_ERR_ARGUMENT);
    for (int tries = 0; tries < BEC_MAX_TRIES; tries++) {
        uint8_t bytes[BEC_MAX_SCALAR_SIZE] = {0};
        if (random->fill(random->context, bytes, C->order_bytes) != 0)
            break;
        bytes[0] &= (uint8_t)(0xff >> (8 * C->order_bytes - C->order_bits));
        if (bec_nonzero_read(BEC_OK, C, k, bytes, C->order_bytes) == BEC_OK)
            return BEC_OK;
    }
    return BEC_ERR_RANDOM;
}

BEC_STEP bec_status bec_sign_with_nonce(const bec_curve *C, bec_signer *attempt, uint8_t *signature,
                                        const bec_scalar *d, const void *message, const bec_random *random) {
    for (int tries = 0; tries < BEC_MAX_TRIES; tries++) {
        bec_scalar k;
        const bec_status status = bec_scalar_draw(BEC_OK, C, &k, random);
        if (status != BEC_OK || attempt(C, signature, d, message, &k) == BEC_OK)
            return status;
    }
    return BEC_ERR_RANDOM;
}

static BEC_NOINLINE bec_status generate(const bec_curve *C, uint8_t *private_key, size_t length,
                                        bec_point *public_key, const bec_random *random) {
    uint8_t bytes[BEC_MAX_SCALAR_SIZE];
    bec_scalar d;
    bec_affine Q;
    bec_status status = bec_require(bec_begin(C, private_key), public_key != NULL, BEC_ERR_ARGUMENT);
    status = bec_require(status, length == bec_scalar_size(C), BEC_ERR_LENGTH);
    status = bec_scalar_draw(status, C, &d, random);
    if (status == BEC_OK) {
        bec_affine_mulgen(C, &Q, &d);
        bec_mw_encode(bytes, length, d.w);
    }
    return bec_point_write(bec_bytes_write(status, private_key, length, bytes), C, public_key, &Q);
}

bec_status bec_generate_key(const bec_curve *curve, uint8_t *private_key, size_t private_length,
                            bec_point *public_key, const bec_random *random) {
    return bec_wiped_fixed_base(generate(curve, private_key, private_length, public_key, random), curve);
}

/* The peer has the prime order n, so neither product is infinity. */
static BEC_NOINLINE bec_status agree(const bec_curve *C, uint8_t *secret, size_t secret_length,
                                     const uint8_t *private_key, size_t private_length, const bec_point *peer,
                                     bool with_cofactor) {
    uint8_t bytes[BEC_MAX_FIELD_SIZE];
    bec_scalar d;
    bec_affine Q;
    bec_status status = bec_require(bec_begin(C, secret), secret_length == bec_field_size(C), BEC_ERR_LENGTH);
    status = bec_nonzero_read(status, C, &d, private_key, private_length);
    status = bec_public_read(status, C, &Q, peer);
    if (status == BEC_OK) {
        if (with_cofactor)
            bec_scalar_mul(C, &d, &C->h, &d);
        bec_affine_mul(C, &Q, &d, &Q);
        bec_fe_encode(C->field, bytes, &Q.x);
    }
    return bec_bytes_write(status, secret, secret_length, bytes);
}

bec_status bec_ecdh(const bec_curve *curve, uint8_t *secret, size_t secret_length, const uint8_t *private_key,
                    size_t private_length, const bec_point *peer) {
    return bec_wiped(agree(curve, secret, secret_length, private_key, private_length, peer, false), curve);
}

bec_status bec_ecdh_cofactor(const bec_curve *curve, uint8_t *secret, size_t secret_length,
                             const uint8_t *private_key, size_t private_length, const bec_point *peer) {
    return bec_wiped(agree(curve, secret, secret_length, private_key, private_length, peer, true), curve);
}
