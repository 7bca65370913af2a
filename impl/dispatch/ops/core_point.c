/* The core point operations. Decoding happens as the arguments are read. */
#include "dispatch.h"

static bec_status decode(const bec_call *call) {
    call->out[0]->point = call->in[0]->point;
    return BEC_OK;
}

static bec_status compress(const bec_call *call) {
    bec_value *out = call->out[0];
    out->octets.count =
        bec_affine_encode(call->curve, out->octets.item, &call->in[0]->point, BEC_FORM_COMPRESSED);
    return BEC_OK;
}

static bec_status test(const bec_call *call) {
    return ((bec_point_test *)call->function)(call->curve, &call->in[0]->point);
}

static bec_status unary(const bec_call *call) {
    ((bec_point_unary *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->point);
    return BEC_OK;
}

static bec_status binary(const bec_call *call) {
    ((bec_point_binary *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->point,
                                         &call->in[1]->point);
    return BEC_OK;
}

static bec_status multiply(const bec_call *call) {
    ((bec_point_multiply *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->scalar,
                                           &call->in[1]->point);
    return BEC_OK;
}

static bec_status multiply_g(const bec_call *call) {
    ((bec_point_multiply_g *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->scalar);
    return BEC_OK;
}

static bec_status multiply_2(const bec_call *call) {
    ((bec_point_multiply_2 *)call->function)(call->curve, &call->out[0]->point, &call->in[0]->scalar,
                                             &call->in[1]->scalar, &call->in[2]->point);
    return BEC_OK;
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
#define ROW(name, kinds, result, shape)                 \
    OPERATION(name, kinds, result), .handler = (shape), \
        .function = BEC_FUNCTION(bec_point_##shape, bec_affine_##name)

BEC_ROWS(core_point) = {
    {OPERATION(decode, "point", "point"), .handler = decode},
    {OPERATION(compress, "point", "octets"), .handler = compress},
    {ROW(validate, "point", "", test)},
    {ROW(neg, "point", "point", unary)},
    {ROW(double, "point", "point", unary)},
    {ROW(add, "point point", "point", binary)},
    {ROW(frobenius, "point", "point", unary), .applies = bec_on_koblitz},
    {ROW(halve, "point", "point", unary), .admit = admit_halve},
    {ROW(mul, "scalar point", "point", multiply), .admit = admit_mul},
    {ROW(mulgen, "scalar", "point", multiply_g)},
    {ROW(mul2, "scalar scalar point", "point", multiply_2), .admit = admit_mul2},
    {0},
};
