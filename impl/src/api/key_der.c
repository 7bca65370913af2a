/* Keys in DER (X.690), on curves that an OID names:
 *
 *   Algorithm            = SEQUENCE { id-ecPublicKey, curve OID }                                    RFC 5480
 *   SubjectPublicKeyInfo = SEQUENCE { Algorithm, BIT STRING point }
 *   ECPrivateKey         = SEQUENCE { 1, OCTET STRING d, [0] curve OID, [1] BIT STRING point }       SEC 1,
 * C.4 PrivateKeyInfo       = SEQUENCE { 0, Algorithm, OCTET STRING ECPrivateKey, [0] attributes }      PKCS
 * #8
 *
 * What stands in brackets is optional. Tags and lengths are public; d and the point's coordinates are not. */
#include <string.h>

#include "keys.h"
#include "multiword.h"
#include "secret.h"

enum { INTEGER = 2, BIT_STRING = 3, OCTET_STRING = 4, OID = 6, SEQUENCE = 0x30, FIRST = 0xa0, SECOND = 0xa1 };
enum { LONG_FORM = 0x80, PKCS8_VERSION = 0, SEC1_VERSION = 1 };

static const uint8_t ec_public_key[] = {0x2a, 0x86, 0x48, 0xce, 0x3d, 0x02, 0x01}; /* 1.2.840.10045.2.1 */

/* ---- Reading ---- */

typedef struct {
    const uint8_t *at;
    size_t length;
} span;

/* Where a key's parts are. One that is absent is at NULL. */
typedef struct {
    span curve, d, point;
} parts;

static bool equal(span a, const uint8_t *b, size_t length) {
    return a.length == length && memcmp(a.at, b, length) == 0;
}

static bool next_is(span in, uint8_t tag) {
    return in.length > 0 && in.at[0] == tag;
}

/* Takes an item with this tag, and its length in the shortest form and below 2^16, off the front of `in`. */
static bool take(span *in, uint8_t tag, span *content) {
    if (in->length < 2 || in->at[0] != tag)
        return false;
    size_t header = 2, length = in->at[1];
    if (length >= LONG_FORM) {
        header += length - LONG_FORM;
        if (header == 2 || header > 4 || in->length < header)
            return false;
        length = header == 3 ? in->at[2] : (size_t)in->at[2] << 8 | in->at[3];
        if (length < LONG_FORM || in->at[2] == 0)
            return false;
    }
    if (in->length - header < length)
        return false;
    *content = (span){in->at + header, length};
    *in = (span){content->at + length, in->length - header - length};
    return true;
}

static bool take_last(span in, uint8_t tag, span *content) {
    return take(&in, tag, content) && in.length == 0;
}

static bool take_version(span *in, uint8_t version) {
    span rest = *in, number;
    if (!take(&rest, INTEGER, &number) || !equal(number, &version, 1))
        return false;
    *in = rest;
    return true;
}

/* A BIT STRING begins with the count of its unused bits. */
static bec_status find_point(parts *key, span in) {
    span bits;
    if (!take_last(in, BIT_STRING, &bits) || !next_is(bits, 0))
        return BEC_ERR_ENCODING;
    key->point = (span){bits.at + 1, bits.length - 1};
    return BEC_OK;
}

/* A key may name its curve twice, and then alike. */
static bec_status find_curve(parts *key, span in) {
    span oid;
    if (!next_is(in, OID))
        return BEC_ERR_UNSUPPORTED; /* explicit or implicit parameters */
    if (!take_last(in, OID, &oid) || (key->curve.at != NULL && !equal(oid, key->curve.at, key->curve.length)))
        return BEC_ERR_ENCODING;
    key->curve = oid;
    return BEC_OK;
}

static bec_status take_algorithm(parts *key, span *in) {
    span algorithm, oid;
    if (!take(in, SEQUENCE, &algorithm) || !take(&algorithm, OID, &oid))
        return BEC_ERR_ENCODING;
    return equal(oid, ec_public_key, sizeof ec_public_key) ? find_curve(key, algorithm) : BEC_ERR_UNSUPPORTED;
}

static bec_status find_in_sec1(parts *key, span body) {
    span tagged;
    if (!take_version(&body, SEC1_VERSION) || !take(&body, OCTET_STRING, &key->d))
        return BEC_ERR_ENCODING;
    bec_status status = take(&body, FIRST, &tagged) ? find_curve(key, tagged) : BEC_OK;
    if (status == BEC_OK && take(&body, SECOND, &tagged))
        status = find_point(key, tagged);
    return bec_require(status, body.length == 0, BEC_ERR_ENCODING);
}

static bec_status find_in_pkcs8(parts *key, span body) {
    span wrapped, inner, attributes;
    const bec_status status = take_algorithm(key, &body);
    if (status != BEC_OK)
        return status;
    if (!take(&body, OCTET_STRING, &wrapped) || !take_last(wrapped, SEQUENCE, &inner) ||
        (body.length > 0 && !take_last(body, FIRST, &attributes)))
        return BEC_ERR_ENCODING;
    return find_in_sec1(key, inner);
}

/* In any of the three formats. */
static bec_status find_parts(bec_status status, parts *key, const uint8_t *der, size_t length) {
    span body;
    *key = (parts){{NULL, 0}, {NULL, 0}, {NULL, 0}};
    status = bec_require_input(status, der, length);
    if (status != BEC_OK || !take_last((span){der, length}, SEQUENCE, &body))
        return bec_require(status, false, BEC_ERR_ENCODING);
    if (take_version(&body, PKCS8_VERSION))
        return find_in_pkcs8(key, body);
    if (next_is(body, INTEGER))
        return find_in_sec1(key, body);
    status = take_algorithm(key, &body);
    return status == BEC_OK ? find_point(key, body) : status;
}

static bool names(const parts *key, const bec_curve *C) {
    return C->oid_length > 0 && equal(key->curve, C->oid_octets, C->oid_length);
}

bec_status bec_curve_of_key(const bec_curve **curve, const uint8_t *der, size_t length, bec_backend backend) {
    if (curve == NULL)
        return BEC_ERR_ARGUMENT;
    parts key;
    const bec_curve *C = NULL;
    const bec_status status = find_parts(BEC_OK, &key, der, length);
    for (size_t i = 0; status == BEC_OK && (C = bec_curve_at(i, backend)) != NULL && !names(&key, C);)
        i++;
    *curve = C;
    return bec_require(status, C != NULL, BEC_ERR_UNSUPPORTED);
}

bec_status bec_public_key_from_der(const bec_curve *curve, bec_point *public_key, const uint8_t *der,
                                   size_t length) {
    parts key;
    bec_affine Q;
    bec_status status = find_parts(bec_begin(curve, public_key), &key, der, length);
    status = bec_require(status, key.d.at == NULL, BEC_ERR_ENCODING);
    if (status == BEC_OK)
        status = names(&key, curve) ? bec_affine_decode(curve, &Q, key.point.at, key.point.length)
                                    : BEC_ERR_UNSUPPORTED;
    if (status == BEC_OK)
        status = bec_affine_validate(curve, &Q);
    return bec_point_write(status, curve, public_key, &Q);
}

/* Leading zeros may be missing or in excess. */
static bec_status read_number(const bec_curve *C, bec_scalar *d, span digits) {
    uint64_t excess = 0;
    for (; digits.length > C->order_bytes; digits.length--)
        excess |= *digits.at++;
    bec_mw_decode(d->w, C->field->words, digits.at, digits.length);
    return bec_require_secret(BEC_OK, bec_is_zero(excess) & bec_scalar_in_range(C, d), BEC_ERR_RANGE);
}

static bec_status match_public_key(const bec_curve *C, const bec_scalar *d, span point) {
    bec_affine stated, Q;
    const bec_status status = bec_affine_decode(C, &stated, point.at, point.length);
    bec_affine_mulgen(C, &Q, d);
    return bec_require_secret(
        status, bec_fe_equal(C->field, &Q.x, &stated.x) & bec_fe_equal(C->field, &Q.y, &stated.y),
        BEC_ERR_ENCODING);
}

static BEC_NOINLINE bec_status read_private(const bec_curve *C, uint8_t *private_key, size_t private_length,
                                            const uint8_t *der, size_t length) {
    uint8_t bytes[BEC_MAX_SCALAR_SIZE];
    parts key;
    bec_scalar d;
    bec_status status =
        bec_require(bec_begin(C, private_key), private_length == bec_scalar_size(C), BEC_ERR_LENGTH);
    status = find_parts(status, &key, der, length);
    status = bec_require(status, key.d.at != NULL, BEC_ERR_ENCODING);
    if (status == BEC_OK)
        status = key.curve.at == NULL || names(&key, C) ? read_number(C, &d, key.d) : BEC_ERR_UNSUPPORTED;
    if (status == BEC_OK && key.point.at != NULL)
        status = match_public_key(C, &d, key.point);
    if (status == BEC_OK)
        bec_mw_encode(bytes, private_length, d.w);
    return bec_bytes_write(status, private_key, private_length, bytes);
}

bec_status bec_private_key_from_der(const bec_curve *curve, uint8_t *private_key, size_t private_length,
                                    const uint8_t *der, size_t length) {
    return bec_wiped(read_private(curve, private_key, private_length, der, length), curve);
}

/* ---- Writing, from the last byte to the first, so that an item's length is known before its header ---- */

typedef struct {
    uint8_t bytes[BEC_MAX_KEY_DER_SIZE];
    size_t length;
} writer;

/* The longest is a PrivateKeyInfo: 11 headers of at most 4 bytes, and 3 single bytes. */
_Static_assert(BEC_MAX_KEY_DER_SIZE >=
                   47 + sizeof ec_public_key + BEC_MAX_OID + BEC_MAX_SCALAR_SIZE + BEC_MAX_POINT_SIZE,
               "a key must fit");

static uint8_t *grow(writer *w, size_t length) {
    w->length += length;
    return w->bytes + sizeof w->bytes - w->length;
}

/* Makes an item of what was written since w->length was `start`. */
static void wrap(writer *w, uint8_t tag, size_t start) {
    const size_t length = w->length - start;
    *grow(w, 1) = (uint8_t)length;
    if (length > UINT8_MAX)
        *grow(w, 1) = (uint8_t)(length >> 8);
    const size_t octets = w->length - start - length;
    if (length >= LONG_FORM)
        *grow(w, 1) = (uint8_t)(LONG_FORM + octets);
    *grow(w, 1) = tag;
}

static void put(writer *w, uint8_t tag, const uint8_t *content, size_t length) {
    memcpy(grow(w, length), content, length);
    wrap(w, tag, w->length - length);
}

static void put_point(writer *w, const bec_curve *C, const bec_affine *Q, bec_form form) {
    const size_t length = 2 + (size_t)C->field->bytes * (form == BEC_FORM_COMPRESSED ? 1 : 2);
    uint8_t *bits = grow(w, length);
    bits[0] = 0;
    bec_affine_encode(C, bits + 1, Q, form);
    wrap(w, BIT_STRING, w->length - length);
}

static void put_algorithm(writer *w, const bec_curve *C) {
    const size_t start = w->length;
    put(w, OID, C->oid_octets, C->oid_length);
    put(w, OID, ec_public_key, sizeof ec_public_key);
    wrap(w, SEQUENCE, start);
}

static bec_status begin_writing(const bec_curve *C, const uint8_t *der, bool known) {
    const bec_status status = bec_require(bec_begin(C, der), known, BEC_ERR_ARGUMENT);
    return status == BEC_OK && C->oid_length == 0 ? BEC_ERR_UNSUPPORTED : status;
}

static bec_status end_writing(bec_status status, writer *w, uint8_t *der, size_t *room) {
    wrap(w, SEQUENCE, 0);
    return bec_sized_write(status, der, room, grow(w, 0), w->length);
}

bec_status bec_public_key_to_der(const bec_curve *curve, uint8_t *der, size_t *der_length,
                                 const bec_point *public_key, bec_form form) {
    writer w = {.length = 0};
    bec_affine Q;
    bec_status status =
        begin_writing(curve, der, form == BEC_FORM_COMPRESSED || form == BEC_FORM_UNCOMPRESSED);
    status = bec_public_read(status, curve, &Q, public_key);
    if (status == BEC_OK) {
        put_point(&w, curve, &Q, form);
        put_algorithm(&w, curve);
    }
    return end_writing(status, &w, der, der_length);
}

static void put_private(writer *w, const bec_curve *C, const bec_scalar *d, bec_key_format format) {
    bec_affine Q;
    bec_affine_mulgen(C, &Q, d);
    put_point(w, C, &Q, BEC_FORM_UNCOMPRESSED);
    wrap(w, SECOND, 0);
    if (format == BEC_KEY_SEC1) {
        const size_t start = w->length;
        put(w, OID, C->oid_octets, C->oid_length);
        wrap(w, FIRST, start);
    }
    bec_mw_encode(grow(w, C->order_bytes), C->order_bytes, d->w);
    wrap(w, OCTET_STRING, w->length - C->order_bytes);
    put(w, INTEGER, &(uint8_t){SEC1_VERSION}, 1);
    if (format == BEC_KEY_PKCS8) {
        wrap(w, SEQUENCE, 0);
        wrap(w, OCTET_STRING, 0);
        put_algorithm(w, C);
        put(w, INTEGER, &(uint8_t){PKCS8_VERSION}, 1);
    }
}

static BEC_NOINLINE bec_status write_private(const bec_curve *C, uint8_t *der, size_t *der_length,
                                             const uint8_t *private_key, size_t private_length,
                                             bec_key_format format) {
    writer w = {.length = 0};
    bec_scalar d;
    bec_status status = begin_writing(C, der, format == BEC_KEY_SEC1 || format == BEC_KEY_PKCS8);
    status = bec_nonzero_read(status, C, &d, private_key, private_length);
    if (status == BEC_OK)
        put_private(&w, C, &d, format);
    return end_writing(status, &w, der, der_length);
}

bec_status bec_private_key_to_der(const bec_curve *curve, uint8_t *der, size_t *der_length,
                                  const uint8_t *private_key, size_t private_length, bec_key_format format) {
    return bec_wiped(write_private(curve, der, der_length, private_key, private_length, format), curve);
}
