/* A curve's parameters, and the public key of a private one. */
#include "keys.h"
#include "multiword.h"

const char *bec_curve_oid(const bec_curve *curve) {
    return curve == NULL ? "" : curve->oid;
}

static bec_status write_number(bec_status status, uint8_t *out, size_t length, const bec_scalar *number) {
    uint8_t bytes[BEC_MAX_FIELD_SIZE];
    if (status == BEC_OK)
        bec_mw_encode(bytes, length, number->w);
    return bec_bytes_write(status, out, length, bytes);
}

bec_status bec_curve_order(const bec_curve *curve, uint8_t *out, size_t length) {
    const bec_status status =
        bec_require(bec_begin(curve, out), length == bec_scalar_size(curve), BEC_ERR_LENGTH);
    return write_number(status, out, length, curve == NULL ? NULL : &curve->n);
}

bec_status bec_curve_cofactor(const bec_curve *curve, uint8_t *out, size_t length) {
    const bec_status status =
        bec_require(bec_begin(curve, out), length == bec_field_size(curve), BEC_ERR_LENGTH);
    return write_number(status, out, length, curve == NULL ? NULL : &curve->h);
}

bec_status bec_curve_generator(const bec_curve *curve, bec_point *G) {
    return bec_point_write(bec_begin(curve, G), curve, G, curve == NULL ? NULL : &curve->G);
}

static BEC_NOINLINE bec_status derive(const bec_curve *C, bec_point *public_key, const uint8_t *private_key,
                                      size_t length) {
    bec_scalar d;
    bec_affine Q;
    const bec_status status = bec_nonzero_read(bec_begin(C, public_key), C, &d, private_key, length);
    if (status == BEC_OK)
        bec_affine_mulgen(C, &Q, &d);
    return bec_point_write(status, C, public_key, &Q);
}

bec_status bec_public_key(const bec_curve *curve, bec_point *public_key, const uint8_t *private_key,
                          size_t private_length) {
    return bec_wiped(derive(curve, public_key, private_key, private_length), curve);
}
