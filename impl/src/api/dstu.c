/* Signatures and compressed keys of DSTU 4145-2002. The degree is odd, so Tr(1) = 1. */
#include <string.h>

#include "keys.h"
#include "multiword.h"

/* Clears bit `bits` and all above it. */
static void cut(const bec_field *F, uint64_t *words, unsigned bits) {
    for (unsigned i = bits / 64; i < F->words; i++)
        words[i] &= i == bits / 64 ? (UINT64_C(1) << (bits % 64)) - 1 : 0;
}

/* h = the low m bits of the digest, read little-endian. */
static BEC_STEP void dstu_digest(const bec_field *F, bec_fe *h, const uint8_t *digest, size_t length) {
    *h = bec_fe_zero;
    for (size_t i = 0; i < length && i < F->bytes; i++)
        h->w[i / 8] |= (uint64_t)digest[i] << (8 * (i % 8));
    cut(F, h->w, F->m);
}

/* The same, with 1 in place of 0. */
static bec_status read_digest(bec_status status, const bec_curve *C, bec_fe *h, const uint8_t *digest,
                              size_t length) {
    status = bec_require_input(status, digest, length);
    if (status == BEC_OK) {
        dstu_digest(C->field, h, digest, length);
        bec_fe_select(C->field, h, bec_fe_is_zero(C->field, h), &bec_fe_one, h);
    }
    return status;
}

/* r = h x(R), cut to one bit fewer than n has; 0 for infinity. */
static void challenge(const bec_curve *C, bec_scalar *r, const bec_fe *h, const bec_affine *R) {
    bec_fe y;
    bec_fe_mul(C->field, &y, h, &R->x);
    memcpy(r->w, y.w, C->field->words * sizeof *r->w);
    cut(C->field, r->w, C->order_bits - 1);
}

static BEC_STEP bec_status dstu_sign_with(const bec_curve *C, uint8_t *signature, const bec_scalar *d,
                                          const void *h, const bec_scalar *e) {
    bec_affine R;
    bec_scalar r, s;
    bec_affine_mulgen(C, &R, e);
    challenge(C, &r, h, &R);
    bec_scalar_mul(C, &s, d, &r);
    bec_scalar_add(C, &s, &s, e);
    bec_mw_encode(signature, C->order_bytes, r.w);
    bec_mw_encode(signature + C->order_bytes, C->order_bytes, s.w);
    return bec_require_secret(BEC_OK, bec_scalar_in_range(C, &r) & bec_scalar_in_range(C, &s),
                              BEC_ERR_RANDOM);
}

static BEC_NOINLINE bec_status sign(const bec_curve *C, uint8_t *signature, size_t signature_length,
                                    const uint8_t *private_key, size_t private_length, const uint8_t *digest,
                                    size_t digest_length, const bec_random *random) {
    uint8_t bytes[BEC_MAX_SIGNATURE_SIZE];
    bec_scalar d;
    bec_fe h;
    bec_status status =
        bec_require(bec_begin(C, signature), signature_length == 2 * bec_scalar_size(C), BEC_ERR_LENGTH);
    status = bec_nonzero_read(status, C, &d, private_key, private_length);
    status = read_digest(status, C, &h, digest, digest_length);
    if (status == BEC_OK)
        status = bec_sign_with_nonce(C, dstu_sign_with, bytes, &d, &h, random);
    return bec_bytes_write(status, signature, signature_length, bytes);
}

bec_status bec_dstu_sign(const bec_curve *curve, uint8_t *signature, size_t signature_length,
                         const uint8_t *private_key, size_t private_length, const uint8_t *digest,
                         size_t digest_length, const bec_random *random) {
    return bec_wiped_fixed_base(
        sign(curve, signature, signature_length, private_key, private_length, digest, digest_length, random),
        curve);
}

bec_status bec_dstu_verify(const bec_curve *curve, const bec_point *public_key, const uint8_t *digest,
                           size_t digest_length, const uint8_t *signature, size_t signature_length) {
    const bec_curve *C = curve;
    bec_affine Q;
    bec_scalar r, s;
    bec_fe h;
    bec_status status = bec_require_input(bec_begin(C, public_key), signature, signature_length);
    status = bec_require(status, signature_length == 2 * bec_scalar_size(C), BEC_ERR_LENGTH);
    status = read_digest(bec_public_read(status, C, &Q, public_key), C, &h, digest, digest_length);
    if (status != BEC_OK)
        return status;
    if (bec_signature_read(BEC_OK, C, &r, &s, signature) != BEC_OK)
        return BEC_ERR_SIGNATURE;
    bec_affine_mul2(C, &Q, &s, &r, &Q);
    challenge(C, &s, &h, &Q); /* infinity gives 0, which r is not */
    return bec_require_secret(BEC_OK, bec_mw_equal(s.w, r.w, C->field->words), BEC_ERR_SIGNATURE);
}

bec_status bec_dstu_compress(const bec_curve *curve, uint8_t *out, size_t length,
                             const bec_point *public_key) {
    uint8_t bytes[BEC_MAX_FIELD_SIZE];
    bec_affine Q;
    bec_status status = bec_require(bec_begin(curve, out), length == bec_field_size(curve), BEC_ERR_LENGTH);
    status = bec_public_read(status, curve, &Q, public_key);
    if (status == BEC_OK) {
        const bec_field *F = curve->field;
        bec_fe_div(F, &Q.y, &Q.y, &Q.x);
        Q.x.w[0] = (Q.x.w[0] & ~UINT64_C(1)) | bec_fe_trace(F, &Q.y);
        bec_fe_encode(F, bytes, &Q.x);
    }
    return bec_bytes_write(status, out, length, bytes);
}

/* A point of odd order is twice another, so Tr(x) = Tr(a). And y/x is the root of t^2 + t = x + a + b/x^2
 * whose trace is bit 0 of c. If there is no root, or x = 0, the point that comes out is off the curve. */
static void decompress(const bec_curve *C, bec_affine *Q, const bec_fe *c) {
    const bec_field *F = C->field;
    bec_fe t;
    *Q = (bec_affine){.x = *c};
    Q->x.w[0] ^= bec_fe_trace(F, c) ^ bec_fe_trace(F, &C->a);
    bec_fe_div(F, &t, &C->root_b, &Q->x);
    bec_fe_sqr(F, &t, &t);
    bec_fe_add(F, &t, &t, &Q->x);
    bec_fe_add(F, &t, &t, &C->a);
    bec_fe_halftrace(F, &t, &t);
    t.w[0] ^= bec_fe_trace(F, &t) ^ (c->w[0] & 1);
    bec_fe_mul(F, &Q->y, &t, &Q->x);
}

bec_status bec_dstu_decompress(const bec_curve *curve, bec_point *public_key, const uint8_t *in,
                               size_t length) {
    bec_affine Q;
    bec_fe c;
    bec_status status = bec_require_input(bec_begin(curve, public_key), in, length);
    status = bec_require(status, length == bec_field_size(curve), BEC_ERR_LENGTH);
    if (status == BEC_OK)
        status = bec_require_secret(status, bec_fe_decode(curve->field, &c, in), BEC_ERR_RANGE);
    if (status == BEC_OK) {
        decompress(curve, &Q, &c);
        status = bec_require_secret(status, bec_affine_on_curve(curve, &Q), BEC_ERR_NOT_ON_CURVE);
    }
    if (status == BEC_OK)
        status = bec_affine_validate(curve, &Q);
    return bec_point_write(status, curve, public_key, &Q);
}
