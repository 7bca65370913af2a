/* Signatures as SEQUENCE { r INTEGER, s INTEGER } in DER (X.690). An integer is always short enough for a
 * length of one byte. */
#include <string.h>

#include "keys.h"

enum { INTEGER = 0x02, SEQUENCE = 0x30, LONG_FORM = 0x80, SIGN = 0x80 };

static bec_status check_range(bec_status status, const bec_curve *C, const uint8_t *signature) {
    bec_scalar r, s;
    return status == BEC_OK ? bec_signature_read(BEC_OK, C, &r, &s, signature) : status;
}

/* The bytes of the INTEGER for a number of `size` digits. */
static BEC_STEP size_t integer_length(const uint8_t *digits, size_t size) {
    for (; size > 1 && digits[0] == 0; size--)
        digits++;
    return digits[0] < SIGN ? 2 + size : 3 + size;
}

/* Writes so many. */
static BEC_STEP void put_integer(uint8_t *out, const uint8_t *digits, size_t size) {
    const size_t count = integer_length(digits, size) - 2, kept = count < size ? count : size;
    out[0] = INTEGER;
    out[1] = (uint8_t)count;
    out[2] = 0;
    memcpy(out + 2 + count - kept, digits + size - kept, kept);
}

/* If `in` begins with the INTEGER for a number of `size` digits, reads it and returns its length. Else 0. */
static BEC_STEP size_t take_integer(uint8_t *digits, size_t size, const uint8_t *in, size_t length) {
    if (length < 3 || in[0] != INTEGER || in[1] == 0 || in[1] > length - 2 || in[2] >= SIGN)
        return 0;
    const size_t padding = in[1] > 1 && in[2] == 0, count = in[1] - padding;
    if (count > size || (padding && in[3] < SIGN))
        return 0;
    memset(digits, 0, size - count);
    memcpy(digits + size - count, in + 2 + padding, count);
    return 2 + padding + count;
}

bec_status bec_signature_to_der_vartime(const bec_curve *curve, uint8_t *der, size_t *der_length,
                                        const uint8_t *signature, size_t signature_length) {
    const size_t size = bec_scalar_size(curve);
    bec_status status = bec_require(bec_begin(curve, der), der_length != NULL, BEC_ERR_ARGUMENT);
    status = bec_require_input(status, signature, signature_length);
    status = check_range(bec_require(status, signature_length == 2 * size, BEC_ERR_LENGTH), curve, signature);
    if (status != BEC_OK)
        return bec_sized_write(status, der, der_length, NULL, 0);

    uint8_t r[BEC_MAX_SIGNATURE_SIZE], *const s = r + size; /* a copy, which the output cannot overlap */
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only a length of 0 may go with a null */
    memcpy(r, signature, 2 * size);
    const size_t first = integer_length(r, size), body = first + integer_length(s, size);
    const size_t header = body < LONG_FORM ? 2 : 3;
    if (header + body > *der_length)
        return bec_sized_write(BEC_ERR_LENGTH, der, der_length, NULL, 0);
    der[0] = SEQUENCE;
    der[1] = LONG_FORM | 1;
    der[header - 1] = (uint8_t)body;
    put_integer(der + header, r, size);
    put_integer(der + header + first, s, size);
    *der_length = header + body;
    return BEC_OK;
}

static bool take_signature(uint8_t *signature, size_t size, const uint8_t *der, size_t length) {
    const size_t header = length < 2 + LONG_FORM ? 2 : 3;
    if (length < header || der[0] != SEQUENCE || der[header - 1] != length - header ||
        (header == 3 && (der[1] != (LONG_FORM | 1) || der[2] < LONG_FORM)))
        return false;
    const size_t body = length - header, first = take_integer(signature, size, der + header, body);
    return first != 0 && first < body &&
           take_integer(signature + size, size, der + header + first, body - first) == body - first;
}

bec_status bec_signature_from_der_vartime(const bec_curve *curve, uint8_t *signature, size_t signature_length,
                                          const uint8_t *der, size_t der_length) {
    uint8_t bytes[BEC_MAX_SIGNATURE_SIZE];
    bec_status status = bec_require_input(bec_begin(curve, signature), der, der_length);
    status = bec_require(status, signature_length == 2 * bec_scalar_size(curve), BEC_ERR_LENGTH);
    if (status == BEC_OK && !take_signature(bytes, curve->order_bytes, der, der_length))
        status = BEC_ERR_ENCODING;
    return bec_bytes_write(check_range(status, curve, bytes), signature, signature_length, bytes);
}
