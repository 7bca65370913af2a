/* The core point operations. Without a variant, they go through the public functions where there is one.
 * Points are decoded as the arguments are read. */
#include "public.h"

static bec_status encode(const bec_call *call, bec_value *out, bec_form form) {
    const bec_point P = bec_public_point(call, 0);
    out->octets.count = BEC_MAX_POINT_SIZE;
    return bec_point_encode(call->curve, out->octets.item, &out->octets.count, &P, form);
}

static bec_status compress(const bec_call *call) {
    return encode(call, call->out[0], BEC_FORM_COMPRESSED);
}

/* By way of the hybrid form, which no other operation writes. */
static bec_status decode(const bec_call *call) {
    bec_value hybrid;
    bec_point R;
    bec_status status = encode(call, &hybrid, BEC_FORM_HYBRID);
    if (status == BEC_OK)
        status = bec_point_decode(call->curve, &R, hybrid.octets.item, hybrid.octets.count);
    return bec_public_result(status, call, &R);
}

/* A handler calls its row's function, which the rows of public functions do not have. */
static bec_status validate(const bec_call *call) {
    if (call->function != NULL)
        return ((bec_point_test *)call->function)(call->curve, &call->in[0]->point);
    const bec_point Q = bec_public_point(call, 0);
    return bec_point_validate(call->curve, &Q);
}

static bec_status unary(const bec_call *call) {
    ((bec_point_unary *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->point);
    return BEC_OK;
}

static bec_status neg(const bec_call *call) {
    if (call->function != NULL)
        return unary(call);
    bec_point P = bec_public_point(call, 0);
    return bec_public_result(bec_point_negate(call->curve, &P, &P), call, &P);
}

static bec_status add(const bec_call *call) {
    if (call->function != NULL) {
        ((bec_point_binary *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->point,
                                             &call->in[1]->point);
        return BEC_OK;
    }
    bec_point P = bec_public_point(call, 0), Q = bec_public_point(call, 1);
    return bec_public_result(bec_point_add(call->curve, &P, &P, &Q), call, &P);
}

static const uint8_t *scalar_bytes(uint8_t bytes[BEC_MAX_FIELD_SIZE], const bec_call *call, size_t i) {
    bec_mw_encode(bytes, call->field->bytes, call->in[i]->scalar.w);
    return bytes;
}

static bec_status mul(const bec_call *call) {
    if (call->function != NULL) {
        ((bec_point_multiply *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->scalar,
                                               &call->in[1]->point);
        return BEC_OK;
    }
    uint8_t k[BEC_MAX_FIELD_SIZE];
    bec_point P = bec_public_point(call, 1);
    return bec_public_result(bec_point_mul(call->curve, &P, scalar_bytes(k, call, 0), call->field->bytes, &P),
                             call, &P);
}

static bec_status mulgen(const bec_call *call) {
    if (call->function != NULL) {
        ((bec_point_multiply_g *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->scalar);
        return BEC_OK;
    }
    uint8_t k[BEC_MAX_FIELD_SIZE];
    bec_point R;
    return bec_public_result(bec_point_mulgen(call->curve, &R, scalar_bytes(k, call, 0), call->field->bytes),
                             call, &R);
}

static bec_status mul2(const bec_call *call) {
    if (call->function != NULL) {
        ((bec_point_multiply_2 *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->scalar,
                                                 &call->in[1]->scalar, &call->in[2]->point);
        return BEC_OK;
    }
    const size_t size = call->field->bytes;
    uint8_t k[BEC_MAX_FIELD_SIZE], l[BEC_MAX_FIELD_SIZE];
    bec_point Q = bec_public_point(call, 2);
    return bec_public_result(
        bec_point_mul2(call->curve, &Q, scalar_bytes(k, call, 0), size, scalar_bytes(l, call, 1), size, &Q),
        call, &Q);
}

static bec_status admit_halve(const bec_call *call) {
    return bec_affine_check_subgroup(call->curve, &call->in[0]->point);
}

/* The contract lets a multiplication refuse a point outside the subgroup, and all of libbec's do. */
static bec_status admit_mul(const bec_call *call) {
    return bec_affine_check_subgroup(call->curve, &call->in[1]->point);
}

static bec_status admit_mul2(const bec_call *call) {
    return bec_affine_check_subgroup(call->curve, &call->in[2]->point);
}

#define OPERATION(name, kinds, result) \
    .op = "point." #name, .on_curve = true, .args = (kinds), .results = (result)
#define PUBLIC(name, kinds, result) OPERATION(name, kinds, result), .handler = (name), .admits_itself = true
#define INTERNAL(name)                                   \
    OPERATION(name, "point", "point"), .handler = unary, \
        .function = BEC_FUNCTION(bec_point_unary, bec_affine_##name)

BEC_ROWS(core_point) = {
    {PUBLIC(decode, "point", "point")},
    {PUBLIC(compress, "point", "octets")},
    {PUBLIC(validate, "point", "")},
    {PUBLIC(neg, "point", "point")},
    {INTERNAL(double)},
    {PUBLIC(add, "point point", "point")},
    {INTERNAL(frobenius), .applies = bec_on_koblitz},
    {INTERNAL(halve), .admit = admit_halve},
    {PUBLIC(mul, "scalar point", "point"), .admit = admit_mul},
    {PUBLIC(mulgen, "scalar", "point")},
    {PUBLIC(mul2, "scalar scalar point", "point"), .admit = admit_mul2},
    {0},
};
