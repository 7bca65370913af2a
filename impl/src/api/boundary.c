#include "boundary.h"

#include <string.h>

#include "multiword.h"
#include "secret.h"

enum { X = 0, Y = BEC_MAX_FIELD_SIZE / 8, INFINITY_BIT = 2 * Y, TAG = INFINITY_BIT + 1 };
_Static_assert(sizeof(bec_point) == (TAG + 1) * sizeof(uint64_t),
               "a point is x, y, the infinity bit and a tag");
_Static_assert(BEC_MAX_FIELD_SIZE >= BEC_MAX_BYTES, "the public limits must hold the largest field");

static uint64_t tag(const bec_curve *C) {
    return UINT64_C(0x6265632e70740000) + C->index;
}

bec_status bec_require_secret(bec_status status, uint64_t bit, bec_status error) {
    BEC_DECLASSIFY(bit);
    return bec_require(status, bit != 0, error);
}

bec_status bec_point_read(bec_status status, const bec_curve *C, bec_affine *A, const bec_point *P) {
    if (status != BEC_OK || P == NULL)
        return bec_require(status, false, BEC_ERR_ARGUMENT);
    const bec_field *F = C->field;
    memcpy(A->x.w, &P->opaque[X], sizeof A->x);
    memcpy(A->y.w, &P->opaque[Y], sizeof A->y);
    A->infinity = P->opaque[INFINITY_BIT];
    const uint64_t stray = (A->x.w[F->words - 1] | A->y.w[F->words - 1]) >> (F->m % 64);
    if (bec_require_secret(status, bec_is_zero((P->opaque[TAG] ^ tag(C)) | stray), BEC_ERR_ARGUMENT) !=
        BEC_OK)
        return BEC_ERR_ARGUMENT; /* the field's functions take reduced elements only */
    const uint64_t zero = bec_fe_is_zero(F, &A->x) & bec_fe_is_zero(F, &A->y); /* (0, 0) is on no curve */
    const uint64_t formed = bec_is_zero(A->infinity ^ zero);
    return bec_require_secret(status, formed & bec_affine_on_curve(C, A), BEC_ERR_ARGUMENT);
}

bec_status bec_scalar_read(bec_status status, const bec_curve *C, bec_scalar *k, const uint8_t *bytes,
                           size_t length, size_t least, size_t most) {
    status = bec_require_input(status, bytes, length);
    status = bec_require(status, length >= least && length <= most, BEC_ERR_LENGTH);
    if (status == BEC_OK)
        bec_mw_decode(k->w, C->field->words, bytes, length);
    return status;
}

bec_status bec_point_write(bec_status status, const bec_curve *C, bec_point *P, const bec_affine *A) {
    if (P == NULL)
        return BEC_ERR_ARGUMENT;
    *P = (bec_point){{0}};
    if (status == BEC_OK) {
        memcpy(&P->opaque[X], A->x.w, C->field->words * sizeof(uint64_t));
        memcpy(&P->opaque[Y], A->y.w, C->field->words * sizeof(uint64_t));
        P->opaque[INFINITY_BIT] = A->infinity;
        P->opaque[TAG] = tag(C);
    }
    return status;
}

bec_status bec_bytes_write(bec_status status, uint8_t *out, size_t length, const uint8_t *bytes) {
    if (out == NULL)
        return BEC_ERR_ARGUMENT;
    if (status == BEC_OK)
        memcpy(out, bytes, length);
    else
        memset(out, 0, length);
    return status;
}

bec_status bec_sized_write(bec_status status, uint8_t *out, size_t *room, const uint8_t *bytes,
                           size_t length) {
    if (room == NULL)
        return BEC_ERR_ARGUMENT;
    status = bec_require(status, length <= *room, BEC_ERR_LENGTH);
    status = bec_bytes_write(status, out, status == BEC_OK ? length : *room, bytes);
    *room = status == BEC_OK ? length : 0;
    return status;
}

static size_t stack_bytes(const bec_curve *C, BEC_MAYBE_UNUSED bool variable_base) {
    return C == NULL ? BEC_STACK_BYTES(0, 0, false)
                     : BEC_STACK_BYTES(C->field->words, C->field->loops->parts, variable_base && C->mu != 0);
}

bec_status bec_wiped(bec_status status, const bec_curve *C) {
    bec_wipe_stack(stack_bytes(C, true));
    return status;
}

bec_status bec_wiped_fixed_base(bec_status status, const bec_curve *C) {
    bec_wipe_stack(stack_bytes(C, false));
    return status;
}
