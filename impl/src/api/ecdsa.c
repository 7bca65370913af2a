/* ECDSA (SEC 1, section 4.1). */
#include <string.h>

#include "keys.h"
#include "multiword.h"

bec_status bec_digest_read(bec_status status, const bec_curve *C, bec_scalar *e, const uint8_t *digest,
                           size_t length) {
    const size_t used = length < bec_scalar_size(C) ? length : bec_scalar_size(C);
    status = bec_scalar_read(status, C, e, digest, used, 0, used);
    if (status != BEC_OK)
        return status;
    if (8 * used > C->order_bits) {
        uint64_t unsigned_words[BEC_MAX_WORDS + 1] = {0};
        memcpy(unsigned_words, e->w, C->field->words * sizeof *e->w);
        bec_mw_shift_right(unsigned_words, unsigned_words, (unsigned)(8 * used) - C->order_bits,
                           C->field->words + 1);
        memcpy(e->w, unsigned_words, sizeof e->w);
    }
    bec_scalar_reduce(C, e, e);
    return BEC_OK;
}

/* r = the abscissa of R as an integer, modulo n; 0 for infinity. */
static void abscissa(const bec_curve *C, bec_scalar *r, const bec_affine *R) {
    memcpy(r->w, R->x.w, C->field->words * sizeof *r->w);
    bec_scalar_reduce(C, r, r);
}

static BEC_STEP bec_status ecdsa_sign_with(const bec_curve *C, uint8_t *signature, const bec_scalar *d,
                                           const void *e, const bec_scalar *k) {
    bec_affine R;
    bec_scalar r, s, inverse;
    bec_affine_mulgen(C, &R, k);
    abscissa(C, &r, &R);
    bec_scalar_inv(C, &inverse, k);
    bec_scalar_mul(C, &s, &r, d);
    bec_scalar_add(C, &s, &s, e);
    bec_scalar_mul(C, &s, &s, &inverse);
    bec_mw_encode(signature, C->order_bytes, r.w);
    bec_mw_encode(signature + C->order_bytes, C->order_bytes, s.w);
    return bec_require_secret(BEC_OK, bec_scalar_in_range(C, &r) & bec_scalar_in_range(C, &s),
                              BEC_ERR_RANDOM);
}

static BEC_NOINLINE bec_status sign(const bec_curve *C, uint8_t *signature, size_t signature_length,
                                    const uint8_t *private_key, size_t private_length, const uint8_t *digest,
                                    size_t digest_length, const bec_random *random) {
    uint8_t bytes[BEC_MAX_SIGNATURE_SIZE];
    bec_scalar d, e;
    bec_status status =
        bec_require(bec_begin(C, signature), signature_length == 2 * bec_scalar_size(C), BEC_ERR_LENGTH);
    status = bec_nonzero_read(status, C, &d, private_key, private_length);
    status = bec_digest_read(status, C, &e, digest, digest_length);
    if (status == BEC_OK)
        status = bec_sign_with_nonce(C, ecdsa_sign_with, bytes, &d, &e, random);
    return bec_bytes_write(status, signature, signature_length, bytes);
}

bec_status bec_ecdsa_sign(const bec_curve *curve, uint8_t *signature, size_t signature_length,
                          const uint8_t *private_key, size_t private_length, const uint8_t *digest,
                          size_t digest_length, const bec_random *random) {
    return bec_wiped_fixed_base(
        sign(curve, signature, signature_length, private_key, private_length, digest, digest_length, random),
        curve);
}

bec_status bec_ecdsa_verify(const bec_curve *curve, const bec_point *public_key, const uint8_t *digest,
                            size_t digest_length, const uint8_t *signature, size_t signature_length) {
    const bec_curve *C = curve;
    bec_affine Q;
    bec_scalar e, r, s;
    bec_status status = bec_require_input(bec_begin(C, public_key), signature, signature_length);
    status = bec_require(status, signature_length == 2 * bec_scalar_size(C), BEC_ERR_LENGTH);
    status = bec_digest_read(bec_public_read(status, C, &Q, public_key), C, &e, digest, digest_length);
    if (status != BEC_OK)
        return status;
    if (bec_signature_read(BEC_OK, C, &r, &s, signature) != BEC_OK)
        return BEC_ERR_SIGNATURE;
    bec_scalar_inv(C, &s, &s);
    bec_scalar_mul(C, &e, &e, &s);
    bec_scalar_mul(C, &s, &r, &s);
    bec_affine_mul2(C, &Q, &e, &s, &Q);
    abscissa(C, &s, &Q); /* infinity gives 0, which r is not */
    return bec_require_secret(BEC_OK, bec_mw_equal(s.w, r.w, C->field->words), BEC_ERR_SIGNATURE);
}
