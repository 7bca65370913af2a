/* A curve's parameters, and keys in DER, through the public functions. */
#include <string.h>

#include "public.h"

static bec_status domain(const bec_call *call) {
    const bec_curve *C = call->curve;
    uint8_t n[BEC_MAX_SCALAR_SIZE], h[BEC_MAX_FIELD_SIZE];
    bec_point G, Q;
    bec_status status = bec_public_key(C, &Q, BEC_PUBLIC_BYTES(call, 0));
    status = bec_require(status, bec_curve_order(C, n, C->order_bytes) == BEC_OK, BEC_ERR_ARGUMENT);
    status = bec_require(status, bec_curve_cofactor(C, h, call->field->bytes) == BEC_OK, BEC_ERR_ARGUMENT);
    status = bec_require(status, bec_curve_generator(C, &G) == BEC_OK, BEC_ERR_ARGUMENT);
    if (status != BEC_OK)
        return status;
    bec_mw_decode(call->out[2]->integer.w, BEC_INT_WORDS, n, C->order_bytes);
    bec_mw_decode(call->out[3]->integer.w, BEC_INT_WORDS, h, call->field->bytes);
    return bec_point_read(bec_public_result(status, call, &Q), C, &call->out[1]->point, &G);
}

/* A copy of the argument at the end of a buffer, so that AddressSanitizer sees a read past its length. */
static const uint8_t *at_the_end(uint8_t buffer[BEC_MAX_OCTETS], const bec_value *der) {
    const size_t length = der->octets.count;
    return length == 0 ? NULL : memcpy(buffer + BEC_MAX_OCTETS - length, der->octets.item, length);
}

static bec_status curve_of_key(const bec_call *call) {
    uint8_t buffer[BEC_MAX_OCTETS];
    const bec_curve *C = call->curve; /* a failure must overwrite it */
    if (bec_curve_of_key(&C, at_the_end(buffer, call->in[0]), call->in[0]->octets.count,
                         call->field->backend) == BEC_OK &&
        C != call->curve)
        C = NULL; /* which other curves there are depends on the build */
    bec_value *oid = call->out[0];
    oid->octets.count = strlen(bec_curve_oid(C));
    memcpy(oid->octets.item, bec_curve_oid(C), oid->octets.count);
    return BEC_OK;
}

/* To the protocol, a key of another algorithm or curve is refused like any other. */
static bec_status refusing(bec_status status) {
    return status == BEC_ERR_UNSUPPORTED ? BEC_ERR_ENCODING : status;
}

#define ROOM(value) \
    (value)->octets.item, ((value)->octets.count = BEC_MAX_KEY_DER_SIZE, &(value)->octets.count)

static bec_status encode_public(const bec_call *call) {
    const bec_point Q = bec_public_point(call, 0);
    const bec_status status =
        bec_public_key_to_der(call->curve, ROOM(call->out[0]), &Q, BEC_FORM_UNCOMPRESSED);
    return status == BEC_OK ? bec_public_key_to_der(call->curve, ROOM(call->out[1]), &Q, BEC_FORM_COMPRESSED)
                            : status;
}

static bec_status decode_public(const bec_call *call) {
    uint8_t buffer[BEC_MAX_OCTETS];
    bec_point Q;
    return refusing(bec_public_result(
        bec_public_key_from_der(call->curve, &Q, at_the_end(buffer, call->in[0]), call->in[0]->octets.count),
        call, &Q));
}

static bec_status encode_private(const bec_call *call) {
    const bec_curve *C = call->curve;
    uint8_t d[BEC_MAX_SCALAR_SIZE];
    bec_residue_bytes(d, call, 0, 1);
    const bec_status status = bec_private_key_to_der(C, ROOM(call->out[0]), d, C->order_bytes, BEC_KEY_SEC1);
    return status == BEC_OK ? bec_private_key_to_der(C, ROOM(call->out[1]), d, C->order_bytes, BEC_KEY_PKCS8)
                            : status;
}

static bec_status decode_private(const bec_call *call) {
    const size_t size = call->curve->order_bytes;
    uint8_t buffer[BEC_MAX_OCTETS], d[BEC_MAX_SCALAR_SIZE];
    const bec_status status = bec_private_key_from_der(call->curve, d, size, at_the_end(buffer, call->in[0]),
                                                       call->in[0]->octets.count);
    bec_mw_decode(call->out[0]->integer.w, BEC_INT_WORDS, d, size);
    return refusing(status);
}

static bool has_oid(const bec_call *call) {
    return call->curve->oid_length > 0;
}

#define ROW(name, kinds, result, where, function) \
    {.op = (name),                                \
     .on_curve = true,                            \
     .args = (kinds),                             \
     .results = (result),                         \
     .applies = (where),                          \
     .handler = (function)}

BEC_ROWS(keys) = {
    ROW("bytes.domain", "octets", "point point integer integer", bec_full_size, domain),
    ROW("key.curve", "octets", "octets", has_oid, curve_of_key),
    ROW("key.public.encode", "point", "octets octets", has_oid, encode_public),
    ROW("key.public.decode", "octets", "point", has_oid, decode_public),
    ROW("key.private.encode", "residue", "octets octets", has_oid, encode_private),
    ROW("key.private.decode", "octets", "residue", has_oid, decode_private),
    {0},
};
