/* Signatures as SEQUENCE { r INTEGER, s INTEGER } in DER (X.690). */
#include <string.h>

#include "keys.h"

enum { INTEGER = 0x02, SEQUENCE = 0x30, LONG_FORM = 0x80, SIGN = 0x80 };

static bec_status check_range(bec_status status, const bec_curve *C, const uint8_t *signature) {
    bec_scalar half;
    for (size_t i = 0; status == BEC_OK && i < 2; i++)
        status = bec_nonzero_read(status, C, &half, signature + i * C->order_bytes, C->order_bytes);
    return status;
}

/* Returns the length. An integer is always short enough for a length of one byte. */
static size_t encode(uint8_t der[BEC_MAX_DER_SIZE], const uint8_t *signature, size_t size) {
    uint8_t body[BEC_MAX_DER_SIZE];
    size_t length = 0;
    for (size_t i = 0; i < 2; i++) {
        const uint8_t *digits = signature + i * size;
        size_t count = size;
        for (; count > 1 && digits[0] == 0; count--)
            digits++;
        const size_t padding = (digits[0] & SIGN) != 0;
        body[length++] = INTEGER;
        body[length++] = (uint8_t)(padding + count);
        body[length] = 0;
        memcpy(body + length + padding, digits, count);
        length += padding + count;
    }
    size_t header = 0;
    der[header++] = SEQUENCE;
    if (length >= LONG_FORM)
        der[header++] = LONG_FORM | 1;
    der[header++] = (uint8_t)length;
    memcpy(der + header, body, length);
    return header + length;
}

/* Finds the two numbers and no more: whether the rest is right shows when they are encoded again. */
static bool extract(uint8_t *signature, size_t size, const uint8_t *der, size_t length) {
    size_t at = length > 1 && der[1] >= LONG_FORM ? 3 : 2;
    for (size_t i = 0; i < 2; i++) {
        if (length < at + 2 || length - at - 2 < der[at + 1])
            return false;
        const size_t count = der[at + 1], kept = count < size ? count : size;
        at += 2 + count;
        memcpy(signature + (i + 1) * size - kept, der + at - kept, kept);
    }
    return true;
}

bec_status bec_signature_to_der_vartime(const bec_curve *curve, uint8_t *der, size_t *der_length,
                                        const uint8_t *signature, size_t signature_length) {
    uint8_t bytes[BEC_MAX_DER_SIZE];
    bec_status status =
        bec_require(bec_begin(curve, der), signature != NULL || signature_length == 0, BEC_ERR_ARGUMENT);
    status = bec_require(status, signature_length == 2 * bec_scalar_size(curve), BEC_ERR_LENGTH);
    status = check_range(status, curve, signature);
    return bec_sized_write(status, der, der_length, bytes,
                           status == BEC_OK ? encode(bytes, signature, curve->order_bytes) : 0);
}

bec_status bec_signature_from_der_vartime(const bec_curve *curve, uint8_t *signature, size_t signature_length,
                                          const uint8_t *der, size_t der_length) {
    uint8_t bytes[BEC_MAX_SIGNATURE_SIZE] = {0}, again[BEC_MAX_DER_SIZE];
    bec_status status =
        bec_require(bec_begin(curve, signature), der != NULL || der_length == 0, BEC_ERR_ARGUMENT);
    status = bec_require(status, signature_length == 2 * bec_scalar_size(curve), BEC_ERR_LENGTH);
    if (status == BEC_OK) {
        const size_t size = curve->order_bytes;
        const bool strict = extract(bytes, size, der, der_length) &&
                            encode(again, bytes, size) == der_length && memcmp(again, der, der_length) == 0;
        status = strict ? check_range(status, curve, bytes) : BEC_ERR_ENCODING;
    }
    return bec_bytes_write(status, signature, signature_length, bytes);
}
