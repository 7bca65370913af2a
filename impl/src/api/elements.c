#include <string.h>

#include "boundary.h"
#include "secret.h"

enum { TAG = BEC_MAX_FIELD_SIZE / 8 };
_Static_assert(sizeof(bec_element) == (TAG + 1) * sizeof(uint64_t), "an element is its words and a tag");

static uint64_t tag(const bec_field *F) {
    return UINT64_C(0x6265632e66650000) + F->index;
}

static bec_status read_element(bec_status status, const bec_curve *C, bec_fe *x, const bec_element *a) {
    if (status != BEC_OK || a == NULL)
        return bec_require(status, false, BEC_ERR_ARGUMENT);
    const bec_field *F = C->field;
    memcpy(x->w, a->opaque, sizeof *x);
    const uint64_t stray = x->w[F->words - 1] >> (F->m % 64);
    return bec_require_secret(status, bec_is_zero((a->opaque[TAG] ^ tag(F)) | stray), BEC_ERR_ARGUMENT);
}

static bec_status write_element(bec_status status, const bec_curve *C, bec_element *c, const bec_fe *x) {
    if (c == NULL)
        return BEC_ERR_ARGUMENT;
    *c = (bec_element){{0}};
    if (status == BEC_OK) {
        memcpy(c->opaque, x->w, C->field->words * sizeof(uint64_t));
        c->opaque[TAG] = tag(C->field);
    }
    return status;
}

bec_status bec_element_decode(const bec_curve *curve, bec_element *c, const uint8_t *in, size_t length) {
    bec_fe x;
    bec_status status = bec_require_input(bec_begin(curve, c), in, length);
    status = bec_require(status, length == bec_field_size(curve), BEC_ERR_LENGTH);
    if (status == BEC_OK)
        status = bec_require_secret(status, bec_fe_decode(curve->field, &x, in), BEC_ERR_RANGE);
    return write_element(status, curve, c, &x);
}

bec_status bec_element_encode(const bec_curve *curve, uint8_t *out, size_t length, const bec_element *a) {
    uint8_t bytes[BEC_MAX_FIELD_SIZE];
    bec_fe x;
    bec_status status = read_element(bec_begin(curve, out), curve, &x, a);
    status = bec_require(status, length == bec_field_size(curve), BEC_ERR_LENGTH);
    if (status == BEC_OK)
        bec_fe_encode(curve->field, bytes, &x);
    return bec_bytes_write(status, out, length, bytes);
}

typedef enum { ADD, MUL, DIV, SQR, SQRT, INV, TRACE, HALFTRACE, SOLVE } operation;

/* x = x op y, or op y. */
static bec_status compute(const bec_field *F, operation op, bec_fe *x, const bec_fe *y) {
    switch (op) {
    case ADD:
        bec_fe_add(F, x, x, y);
        break;
    case MUL:
        bec_fe_mul(F, x, x, y);
        break;
    case SQR:
        bec_fe_sqr(F, x, y);
        break;
    case SQRT:
        bec_fe_sqrt(F, x, y);
        break;
    case INV:
    case DIV:
        bec_fe_div(F, x, op == INV ? &bec_fe_one : x, y);
        return bec_require_secret(BEC_OK, 1 ^ bec_fe_is_zero(F, y), BEC_ERR_DIVISION_BY_ZERO);
    case TRACE:
        *x = (bec_fe){{bec_fe_trace(F, y)}};
        break;
    case HALFTRACE:
        bec_fe_halftrace(F, x, y);
        break;
    case SOLVE:
        bec_fe_solve(F, x, y);
        return bec_require_secret(BEC_OK, 1 ^ bec_fe_trace(F, y), BEC_ERR_NO_ROOT);
    }
    return BEC_OK;
}

static bec_status apply(const bec_curve *C, operation op, bec_element *c, const bec_element *a,
                        const bec_element *b) {
    bec_fe x, y;
    bec_status status = read_element(read_element(bec_begin(C, c), C, &x, a), C, &y, b);
    if (status == BEC_OK)
        status = compute(C->field, op, &x, &y);
    return write_element(status, C, c, &x);
}

bec_status bec_element_add(const bec_curve *curve, bec_element *c, const bec_element *a,
                           const bec_element *b) {
    return apply(curve, ADD, c, a, b);
}

bec_status bec_element_mul(const bec_curve *curve, bec_element *c, const bec_element *a,
                           const bec_element *b) {
    return apply(curve, MUL, c, a, b);
}

bec_status bec_element_div(const bec_curve *curve, bec_element *c, const bec_element *a,
                           const bec_element *b) {
    return apply(curve, DIV, c, a, b);
}

bec_status bec_element_sqr(const bec_curve *curve, bec_element *c, const bec_element *a) {
    return apply(curve, SQR, c, a, a);
}

bec_status bec_element_sqrt(const bec_curve *curve, bec_element *c, const bec_element *a) {
    return apply(curve, SQRT, c, a, a);
}

bec_status bec_element_inv(const bec_curve *curve, bec_element *c, const bec_element *a) {
    return apply(curve, INV, c, a, a);
}

bec_status bec_element_trace(const bec_curve *curve, bec_element *c, const bec_element *a) {
    return apply(curve, TRACE, c, a, a);
}

bec_status bec_element_halftrace(const bec_curve *curve, bec_element *c, const bec_element *a) {
    return apply(curve, HALFTRACE, c, a, a);
}

bec_status bec_element_solve(const bec_curve *curve, bec_element *c, const bec_element *a) {
    return apply(curve, SOLVE, c, a, a);
}
