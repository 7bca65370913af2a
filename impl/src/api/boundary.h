/* Between the public types and the internal ones. Each function takes the status so far, does its work only
 * if that is BEC_OK, and returns the new status, so a public function is a plain list of its steps. */
#ifndef BEC_API_BOUNDARY_H
#define BEC_API_BOUNDARY_H

#include "curve.h"

/* A public condition: `error` unless it holds. */
static inline bec_status bec_require(bec_status status, bool condition, bec_status error) {
    return status == BEC_OK && !condition ? error : status;
}

/* The first status of a call. */
static inline bec_status bec_begin(const bec_curve *C, const void *output) {
    return C != NULL && output != NULL ? BEC_OK : BEC_ERR_ARGUMENT;
}

/* An input may be null only if it is empty. */
static inline bec_status bec_require_input(bec_status status, const uint8_t *in, size_t length) {
    return bec_require(status, in != NULL || length == 0, BEC_ERR_ARGUMENT);
}

/* `bec_require` for a bit that is computed from secrets, and that the status makes public. */
bec_status bec_require_secret(bec_status status, uint64_t bit, bec_status error);

/* Checks that P was made for this curve and is on it. */
bec_status bec_point_read(bec_status status, const bec_curve *C, bec_affine *A, const bec_point *P);

/* Reads from `least` to `most` bytes, which is at most the field's length. */
bec_status bec_scalar_read(bec_status status, const bec_curve *C, bec_scalar *k, const uint8_t *bytes,
                           size_t length, size_t least, size_t most);

/* The writers zero their output, if there is one, when the status is a failure. */
bec_status bec_point_write(bec_status status, const bec_curve *C, bec_point *P, const bec_affine *A);
bec_status bec_bytes_write(bec_status status, uint8_t *out, size_t length, const uint8_t *bytes);

/* For an output of *room bytes, which becomes `length`, or 0 on failure. */
bec_status bec_sized_write(bec_status status, uint8_t *out, size_t *room, const uint8_t *bytes,
                           size_t length);

/* Ends a public function whose work, in a function that is not inlined, has handled secrets. */
bec_status bec_wiped(bec_status status, const bec_curve *C);

/* The same, with less to wipe, for work that has multiplied no point but G. */
bec_status bec_wiped_fixed_base(bec_status status, const bec_curve *C);

#endif
