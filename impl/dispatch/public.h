/* Calling the public functions on the dispatcher's values. */
#ifndef BEC_DISPATCH_PUBLIC_H
#define BEC_DISPATCH_PUBLIC_H

#include <string.h>

#include "api/boundary.h"
#include "dispatch.h"
#include "multiword.h"

/* Argument i as a public point. */
static inline bec_point bec_public_point(const bec_call *call, size_t i) {
    bec_point P;
    bec_point_write(BEC_OK, call->curve, &P, &call->in[i]->point);
    return P;
}

/* Argument i as a pointer and a length. An input of length 0 may be null, so it is. */
#define BEC_PUBLIC_BYTES(call, i) \
    (call)->in[i]->octets.count > 0 ? (call)->in[i]->octets.item : NULL, (call)->in[i]->octets.count

/* `count` arguments from number `first` on, in the order's length each. One that does not fit becomes all
 * ones, which is out of range too, so that it is still the library that refuses. */
static inline const uint8_t *bec_residue_bytes(uint8_t *bytes, const bec_call *call, size_t first,
                                               size_t count) {
    const size_t size = call->curve->order_bytes;
    for (size_t i = 0; i < count; i++) {
        const bec_int *value = &call->in[first + i]->integer;
        bec_mw_encode(bytes + i * size, size, value->w);
        if (bec_int_bit_length_vartime(value) > 8 * size)
            memset(bytes + i * size, 0xff, size);
    }
    return bytes;
}

/* The result from a public point. One that the library itself would refuse shows as malformed. */
static inline bec_status bec_public_result(bec_status status, const bec_call *call, const bec_point *R) {
    if (status == BEC_OK && bec_point_read(BEC_OK, call->curve, &call->out[0]->point, R) != BEC_OK)
        call->out[0]->point.infinity = 2;
    return status;
}

static inline bool bec_full_size(const bec_call *call) {
    return call->field->words > 1;
}

/* `ecdsa.sign` as programs call it: the nonce argument is ignored. For the benchmark. */
bec_handler bec_sign_with_system_nonce;

#endif
