#include "boundary.h"

bec_status bec_point_decode(const bec_curve *curve, bec_point *P, const uint8_t *in, size_t length) {
    bec_affine A;
    bec_status status = bec_require_input(bec_begin(curve, P), in, length);
    if (status == BEC_OK)
        status = bec_affine_decode(curve, &A, in, length);
    return bec_point_write(status, curve, P, &A);
}

bec_status bec_point_encode(const bec_curve *curve, uint8_t *out, size_t *length, const bec_point *P,
                            bec_form form) {
    const bool known =
        form == BEC_FORM_COMPRESSED || form == BEC_FORM_UNCOMPRESSED || form == BEC_FORM_HYBRID;
    uint8_t octets[BEC_MAX_POINT_SIZE];
    bec_affine A;
    const bec_status status =
        bec_point_read(bec_require(bec_begin(curve, out), known, BEC_ERR_ARGUMENT), curve, &A, P);
    return bec_sized_write(status, out, length, octets,
                           status == BEC_OK ? bec_affine_encode(curve, octets, &A, form) : 0);
}

bec_status bec_point_validate(const bec_curve *curve, const bec_point *Q) {
    bec_affine A;
    const bec_status status = bec_point_read(bec_begin(curve, Q), curve, &A, Q);
    return status == BEC_OK ? bec_affine_validate(curve, &A) : status;
}

bec_status bec_point_negate(const bec_curve *curve, bec_point *R, const bec_point *P) {
    bec_affine A;
    const bec_status status = bec_point_read(bec_begin(curve, R), curve, &A, P);
    if (status == BEC_OK)
        bec_affine_neg(curve, &A, &A);
    return bec_point_write(status, curve, R, &A);
}

bec_status bec_point_add(const bec_curve *curve, bec_point *R, const bec_point *P, const bec_point *Q) {
    bec_affine A, B;
    const bec_status status = bec_point_read(bec_point_read(bec_begin(curve, R), curve, &A, P), curve, &B, Q);
    if (status == BEC_OK)
        bec_affine_add(curve, &A, &A, &B);
    return bec_point_write(status, curve, R, &A);
}

/* One term of a product: a scalar as the caller gave it. */
typedef struct {
    const uint8_t *bytes;
    size_t length;
} multiplier;

/* R = kG + lQ, where k or l may be absent. */
static BEC_NOINLINE bec_status sum_multiples(const bec_curve *C, bec_point *R, const multiplier *of_G,
                                             const multiplier *of_Q, const bec_point *Q) {
    bec_scalar k, l;
    bec_affine A;
    bec_status status = bec_begin(C, R);
    if (of_G != NULL)
        status = bec_scalar_read(status, C, &k, of_G->bytes, of_G->length, 0, bec_field_size(C));
    if (of_Q != NULL) {
        status = bec_scalar_read(status, C, &l, of_Q->bytes, of_Q->length, 0, bec_field_size(C));
        status = bec_point_read(status, C, &A, Q);
        if (status == BEC_OK)
            status = bec_affine_check_subgroup(C, &A);
    }
    if (status == BEC_OK) {
        if (of_Q == NULL)
            bec_affine_mulgen(C, &A, &k);
        else if (of_G == NULL)
            bec_affine_mul(C, &A, &l, &A);
        else
            bec_affine_mul2(C, &A, &k, &l, &A);
    }
    return bec_point_write(status, C, R, &A);
}

bec_status bec_point_mul(const bec_curve *curve, bec_point *R, const uint8_t *k, size_t k_length,
                         const bec_point *P) {
    return bec_wiped(sum_multiples(curve, R, NULL, &(multiplier){k, k_length}, P), curve);
}

bec_status bec_point_mulgen(const bec_curve *curve, bec_point *R, const uint8_t *k, size_t k_length) {
    return bec_wiped_fixed_base(sum_multiples(curve, R, &(multiplier){k, k_length}, NULL, NULL), curve);
}

bec_status bec_point_mul2(const bec_curve *curve, bec_point *R, const uint8_t *k, size_t k_length,
                          const uint8_t *l, size_t l_length, const bec_point *Q) {
    return bec_wiped(sum_multiples(curve, R, &(multiplier){k, k_length}, &(multiplier){l, l_length}, Q),
                     curve);
}
