/* Points as octets: SEC 1, sections 2.3.3 and 2.3.4, and the hybrid form of X9.62. */
#include "curve.h"
#include "secret.h"

/* The low bit of y/x, or 0 for x = 0. */
static uint64_t y_bit(const bec_field *F, const bec_affine *P) {
    bec_fe quotient;
    bec_fe_div(F, &quotient, &P->y, &P->x);
    return quotient.w[0] & 1;
}

size_t bec_affine_encode(const bec_curve *C, uint8_t *octets, const bec_affine *P, bec_form form) {
    const bec_field *F = C->field;
    uint64_t infinity = P->infinity;
    BEC_DECLASSIFY(infinity);
    if (infinity) {
        octets[0] = 0;
        return 1;
    }
    octets[0] = (uint8_t)(form + (form == BEC_FORM_UNCOMPRESSED ? 0 : y_bit(F, P)));
    bec_fe_encode(F, octets + 1, &P->x);
    if (form == BEC_FORM_COMPRESSED)
        return 1 + F->bytes;
    bec_fe_encode(F, octets + 1 + F->bytes, &P->y);
    return 1 + 2 * (size_t)F->bytes;
}

/* y/x is a root of t^2 + t = x + a + b/x^2. If there is none, the y that comes out is off the curve. */
static void decompress(const bec_curve *C, bec_affine *P, uint64_t bit) {
    const bec_field *F = C->field;
    bec_fe t;
    bec_fe_div(F, &t, &C->root_b, &P->x);
    bec_fe_sqr(F, &t, &t);
    bec_fe_add(F, &t, &t, &P->x);
    bec_fe_add(F, &t, &t, &C->a);
    bec_fe_solve(F, &t, &t);
    t.w[0] |= bit;
    bec_fe_mul(F, &t, &t, &P->x);
    bec_fe_select(F, &P->y, bec_fe_is_zero(F, &P->x), &C->root_b, &t);
}

static bec_status decode_finite(const bec_curve *C, bec_affine *P, const uint8_t *octets, size_t length) {
    const bec_field *F = C->field;
    const unsigned form = octets[0] & ~1U, bit = octets[0] & 1U;
    const bool has_y = octets[0] == BEC_FORM_UNCOMPRESSED || form == BEC_FORM_HYBRID;
    if ((!has_y && form != BEC_FORM_COMPRESSED) || length != 1 + (size_t)F->bytes * (has_y ? 2 : 1))
        return BEC_ERR_ENCODING;

    struct {
        uint64_t reduced, on_curve, consistent;
    } checks;
    P->infinity = 0;
    checks.reduced = bec_fe_decode(F, &P->x, octets + 1);
    if (has_y)
        checks.reduced &= bec_fe_decode(F, &P->y, octets + 1 + F->bytes);
    else
        decompress(C, P, bit);
    checks.on_curve = bec_affine_on_curve(C, P);
    checks.consistent = form == BEC_FORM_HYBRID ? 1 ^ bit ^ y_bit(F, P) : 1;
    BEC_DECLASSIFY(checks);
    if (!checks.reduced)
        return BEC_ERR_RANGE;
    if (!checks.on_curve)
        return BEC_ERR_NOT_ON_CURVE;
    return checks.consistent ? BEC_OK : BEC_ERR_ENCODING;
}

bec_status bec_affine_decode(const bec_curve *C, bec_affine *P, const uint8_t *octets, size_t length) {
    bec_affine point = bec_affine_infinity;
    bec_status status = BEC_ERR_ENCODING;
    if (length > 0)
        status = length == 1 && octets[0] == 0 ? BEC_OK : decode_finite(C, &point, octets, length);
    *P = status == BEC_OK ? point : bec_affine_infinity;
    return status;
}
