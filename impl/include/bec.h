/* libbec: elliptic curves over binary fields, with ECDH, ECDSA and DSTU 4145.
 *
 * What holds for every function:
 *
 * - Time. No branch or address depends on a private key, nonce, scalar, point or field element, beyond what
 * the returned status or length tells. The exceptions take public data and end in _vartime.
 * - Failure. A null pointer gives BEC_ERR_ARGUMENT, except that an input of length 0 may be null. After any
 * failure each output that could be written is all zero bytes. A zeroed point or element is not valid: every
 * function refuses it.
 * - Memory. Outputs come first and may overlap inputs. There is no heap, and a call uses less than 48 KiB of
 * stack. Stack that held a private key, nonce or scalar is zeroed before the call returns.
 * - Threads. Any functions may run at once, provided that no output is shared, and any thread may fork.
 * - Numbers are big-endian bytes. Bit i of a field element is the coefficient of z^i. */
#ifndef BEC_H
#define BEC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(BEC_BUILDING)
#define BEC_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define BEC_API __attribute__((visibility("default")))
#else
#define BEC_API
#endif

#ifdef __GNUC__
#define BEC_CHECK __attribute__((warn_unused_result))
#else
#define BEC_CHECK
#endif

#define BEC_VERSION "0.1.0"
#define BEC_VERSION_NUMBER 0x000100 /* a byte each for major, minor and patch */

/* Enough bytes on every curve. */
#define BEC_MAX_FIELD_SIZE 88
#define BEC_MAX_SCALAR_SIZE 88
#define BEC_MAX_POINT_SIZE (1 + 2 * BEC_MAX_FIELD_SIZE)
#define BEC_MAX_SIGNATURE_SIZE (2 * BEC_MAX_SCALAR_SIZE)
#define BEC_MAX_DER_SIZE (9 + 2 * BEC_MAX_SCALAR_SIZE) /* of a signature */
#define BEC_MAX_KEY_DER_SIZE (86 + BEC_MAX_SCALAR_SIZE + BEC_MAX_POINT_SIZE)

typedef enum bec_status {
    BEC_OK = 0,
    BEC_ERR_UNSUPPORTED = 1, /* no such curve in this build, or a backend that this processor cannot run */
    BEC_ERR_RANGE = 2,
    BEC_ERR_ENCODING = 3,
    BEC_ERR_NOT_ON_CURVE = 4,
    BEC_ERR_NOT_IN_SUBGROUP = 5,
    BEC_ERR_INFINITY = 6,
    BEC_ERR_DIVISION_BY_ZERO = 7,
    BEC_ERR_NO_ROOT = 8,
    BEC_ERR_ARGUMENT = 9, /* a null pointer, or a point or element that was not made for this curve */
    BEC_ERR_LENGTH = 10,
    BEC_ERR_RANDOM = 11,
    BEC_ERR_SIGNATURE = 12
} bec_status;

/* A short description in static memory; never null. */
BEC_API const char *bec_status_message(bec_status status);

/* ---- Curves ---- */

typedef enum bec_backend {
    BEC_BACKEND_AUTO = 0, /* the fastest that this processor runs */
    BEC_BACKEND_PORTABLE = 1,
    BEC_BACKEND_PCLMUL = 2,
    BEC_BACKEND_VPCLMUL = 3,
    BEC_BACKEND_PMULL = 4,
    BEC_BACKEND_AVX512 = 5
} bec_backend;

/* A curve, with the backend that computes on it. It never changes and is never freed. */
typedef struct bec_curve bec_curve;

/* Takes the names of SEC 2 ("sect283k1") and of NIST ("K-283"), in any case, with or without the hyphen; and
 * dotted OIDs ("1.3.132.0.16"). */
BEC_API BEC_CHECK bec_status bec_curve_by_name(const bec_curve **curve, const char *name,
                                               bec_backend backend);

/* For a null curve these give "" and 0. */
BEC_API const char *bec_curve_name(const bec_curve *curve);
BEC_API const char *bec_curve_oid(const bec_curve *curve); /* dotted; "" if it has none */
BEC_API const char *bec_curve_backend_name(const bec_curve *curve);
BEC_API size_t bec_field_size(const bec_curve *curve);  /* bytes of an element, and of a shared secret */
BEC_API size_t bec_scalar_size(const bec_curve *curve); /* bytes of the order n, and of a private key */

/* The order n in exactly bec_scalar_size bytes, and the cofactor h in exactly bec_field_size. */
BEC_API BEC_CHECK bec_status bec_curve_cofactor(const bec_curve *curve, uint8_t *out, size_t length);
BEC_API BEC_CHECK bec_status bec_curve_order(const bec_curve *curve, uint8_t *out, size_t length);

/* ---- Points ---- */

/* A point of one curve, for any of its backends. Copy it freely; to store or compare it, encode it. */
typedef struct bec_point {
    uint64_t opaque[24];
} bec_point;

typedef enum bec_form { BEC_FORM_COMPRESSED = 2, BEC_FORM_UNCOMPRESSED = 4, BEC_FORM_HYBRID = 6 } bec_form;

BEC_API BEC_CHECK bec_status bec_curve_generator(const bec_curve *curve, bec_point *G);

/* Reads any form of SEC 1 or X9.62; the single byte 0 is infinity. The first byte is taken as public. The
 * result is on the curve, but need not be a valid public key. */
BEC_API BEC_CHECK bec_status bec_point_decode(const bec_curve *curve, bec_point *P, const uint8_t *in,
                                              size_t length);

/* *length is the room in `out` on entry, and the number of bytes written on return. */
BEC_API BEC_CHECK bec_status bec_point_encode(const bec_curve *curve, uint8_t *out, size_t *length,
                                              const bec_point *P, bec_form form);

/* Full validation of a public key: Q is on the curve, is not infinity, and has order n. */
BEC_API BEC_CHECK bec_status bec_point_validate(const bec_curve *curve, const bec_point *Q);

/* R = -P and R = P + Q, for any points of the curve. */
BEC_API BEC_CHECK bec_status bec_point_negate(const bec_curve *curve, bec_point *R, const bec_point *P);
BEC_API BEC_CHECK bec_status bec_point_add(const bec_curve *curve, bec_point *R, const bec_point *P,
                                           const bec_point *Q);

/* R = kP, R = kG and R = kG + lQ. A scalar is any number in at most bec_field_size bytes, 0 and n included. P
 * and Q may be infinity; outside the subgroup of order n they give BEC_ERR_NOT_IN_SUBGROUP. */
BEC_API BEC_CHECK bec_status bec_point_mul(const bec_curve *curve, bec_point *R, const uint8_t *k,
                                           size_t k_length, const bec_point *P);
BEC_API BEC_CHECK bec_status bec_point_mulgen(const bec_curve *curve, bec_point *R, const uint8_t *k,
                                              size_t k_length);
BEC_API BEC_CHECK bec_status bec_point_mul2(const bec_curve *curve, bec_point *R, const uint8_t *k,
                                            size_t k_length, const uint8_t *l, size_t l_length,
                                            const bec_point *Q);

/* ---- Keys, ECDH and ECDSA ----
 *
 * A private key is exactly bec_scalar_size bytes, with a value in 1..n-1 (else BEC_ERR_RANGE). A public key
 * is validated in full by every function that takes one. */

/* A source of random bytes: `fill` returns 0 if it has written them all. Where a function takes one, null
 * means the operating system's. Values are drawn by rejection, so they have no bias. */
typedef struct bec_random {
    int (*fill)(void *context, uint8_t *out, size_t length);
    void *context;
} bec_random;

BEC_API BEC_CHECK bec_status bec_generate_key(const bec_curve *curve, uint8_t *private_key,
                                              size_t private_length, bec_point *public_key,
                                              const bec_random *random);

/* dG. */
BEC_API BEC_CHECK bec_status bec_public_key(const bec_curve *curve, bec_point *public_key,
                                            const uint8_t *private_key, size_t private_length);

/* The abscissa of dQ, or with the cofactor h that of hdQ, in exactly bec_field_size bytes. It is not
 * uniformly random: pass it through a key derivation function. */
BEC_API BEC_CHECK bec_status bec_ecdh(const bec_curve *curve, uint8_t *secret, size_t secret_length,
                                      const uint8_t *private_key, size_t private_length,
                                      const bec_point *peer);
BEC_API BEC_CHECK bec_status bec_ecdh_cofactor(const bec_curve *curve, uint8_t *secret, size_t secret_length,
                                               const uint8_t *private_key, size_t private_length,
                                               const bec_point *peer);

/* A signature is r and then s, in exactly 2 bec_scalar_size bytes. The digest is the hash of the message,
 * never the message itself; it may have any length, and its leftmost bits count, as many as n has. (Anyone
 * can forge a signature on a digest of their own choosing, such as zero.) The nonce comes from the generator
 * alone: if that repeats itself, the key is lost. */
BEC_API BEC_CHECK bec_status bec_ecdsa_sign(const bec_curve *curve, uint8_t *signature,
                                            size_t signature_length, const uint8_t *private_key,
                                            size_t private_length, const uint8_t *digest,
                                            size_t digest_length, const bec_random *random);

/* An HMAC whose tags have `size` bytes. `compute` writes one to `out`, which overlaps nothing, and returns 0.
 * Its key and message are secret. */
#define BEC_MIN_HMAC_SIZE 16
#define BEC_MAX_HMAC_SIZE 64
typedef struct bec_hmac {
    int (*compute)(void *context, uint8_t *out, const uint8_t *key, size_t key_length, const uint8_t *message,
                   size_t message_length);
    void *context;
    size_t size;
} bec_hmac;

/* The same with the nonce of RFC 6979, which needs no generator. Give the HMAC over the digest's own hash.
 * `extra` is the additional data of section 3.6: none for the RFC's signatures, or fresh random bytes against
 * fault attacks. An HMAC that fails gives BEC_ERR_RANDOM. */
#define BEC_MAX_EXTRA_SIZE 128
BEC_API BEC_CHECK bec_status bec_ecdsa_sign_deterministic(const bec_curve *curve, uint8_t *signature,
                                                          size_t signature_length, const uint8_t *private_key,
                                                          size_t private_length, const uint8_t *digest,
                                                          size_t digest_length, const bec_hmac *hmac,
                                                          const uint8_t *extra, size_t extra_length);

/* BEC_OK only for a valid signature. One that is not, whatever its r and s, gives BEC_ERR_SIGNATURE. */
BEC_API BEC_CHECK bec_status bec_ecdsa_verify(const bec_curve *curve, const bec_point *public_key,
                                              const uint8_t *digest, size_t digest_length,
                                              const uint8_t *signature, size_t signature_length);

/* Between a signature and SEQUENCE { r INTEGER, s INTEGER } in DER. Both refuse r or s outside 1..n-1, and
 * decoding refuses all but the one shortest form. *der_length is the room on entry and the bytes written on
 * return. */
BEC_API BEC_CHECK bec_status bec_signature_to_der_vartime(const bec_curve *curve, uint8_t *der,
                                                          size_t *der_length, const uint8_t *signature,
                                                          size_t signature_length);
BEC_API BEC_CHECK bec_status bec_signature_from_der_vartime(const bec_curve *curve, uint8_t *signature,
                                                            size_t signature_length, const uint8_t *der,
                                                            size_t der_length);

/* ---- Keys in DER ----
 *
 * A public key is a SubjectPublicKeyInfo; a private key is SEC 1's ECPrivateKey or an unencrypted PKCS #8.
 * Tags and lengths are taken as public. Another algorithm or curve, explicit parameters, and a curve without
 * an OID give BEC_ERR_UNSUPPORTED. Any other structure gives BEC_ERR_ENCODING. *der_length is the room on
 * entry and the bytes written on return. */

typedef enum bec_key_format { BEC_KEY_SEC1 = 1, BEC_KEY_PKCS8 = 8 } bec_key_format;

/* The curve that a key of any of these formats names. The key itself is not checked. */
BEC_API BEC_CHECK bec_status bec_curve_of_key(const bec_curve **curve, const uint8_t *der, size_t length,
                                              bec_backend backend);

/* Both validate the key in full. The form to write is compressed or uncompressed. */
BEC_API BEC_CHECK bec_status bec_public_key_to_der(const bec_curve *curve, uint8_t *der, size_t *der_length,
                                                   const bec_point *public_key, bec_form form);
BEC_API BEC_CHECK bec_status bec_public_key_from_der(const bec_curve *curve, bec_point *public_key,
                                                     const uint8_t *der, size_t length);

/* Writing includes the public key. Reading takes either format, with leading zeros of the key missing or in
 * excess; a public key, if there is one, must be the right one (else BEC_ERR_ENCODING). */
BEC_API BEC_CHECK bec_status bec_private_key_to_der(const bec_curve *curve, uint8_t *der, size_t *der_length,
                                                    const uint8_t *private_key, size_t private_length,
                                                    bec_key_format format);
BEC_API BEC_CHECK bec_status bec_private_key_from_der(const bec_curve *curve, uint8_t *private_key,
                                                      size_t private_length, const uint8_t *der,
                                                      size_t length);

/* ---- DSTU 4145 ----
 *
 * The public key of d is -dG: negate the point that bec_generate_key gives. Keys, signatures and statuses are
 * otherwise as for ECDSA, and big-endian here too. Only the digest is read little-endian; its low m bits
 * count. */

BEC_API BEC_CHECK bec_status bec_dstu_sign(const bec_curve *curve, uint8_t *signature,
                                           size_t signature_length, const uint8_t *private_key,
                                           size_t private_length, const uint8_t *digest, size_t digest_length,
                                           const bec_random *random);
BEC_API BEC_CHECK bec_status bec_dstu_verify(const bec_curve *curve, const bec_point *public_key,
                                             const uint8_t *digest, size_t digest_length,
                                             const uint8_t *signature, size_t signature_length);

/* Between a valid public key and its x with bit 0 replaced by Tr(y/x), in exactly bec_field_size bytes. */
BEC_API BEC_CHECK bec_status bec_dstu_compress(const bec_curve *curve, uint8_t *out, size_t length,
                                               const bec_point *public_key);
BEC_API BEC_CHECK bec_status bec_dstu_decompress(const bec_curve *curve, bec_point *public_key,
                                                 const uint8_t *in, size_t length);

/* ---- The curve's field, GF(2^m) ---- */

/* An element, for all curves over its field. */
typedef struct bec_element {
    uint64_t opaque[12];
} bec_element;

/* Exactly bec_field_size bytes. A value of 2^m or more gives BEC_ERR_RANGE. */
BEC_API BEC_CHECK bec_status bec_element_decode(const bec_curve *curve, bec_element *c, const uint8_t *in,
                                                size_t length);
BEC_API BEC_CHECK bec_status bec_element_encode(const bec_curve *curve, uint8_t *out, size_t length,
                                                const bec_element *a);

BEC_API BEC_CHECK bec_status bec_element_add(const bec_curve *curve, bec_element *c, const bec_element *a,
                                             const bec_element *b);
BEC_API BEC_CHECK bec_status bec_element_mul(const bec_curve *curve, bec_element *c, const bec_element *a,
                                             const bec_element *b);
BEC_API BEC_CHECK bec_status bec_element_sqr(const bec_curve *curve, bec_element *c, const bec_element *a);
BEC_API BEC_CHECK bec_status bec_element_sqrt(const bec_curve *curve, bec_element *c, const bec_element *a);

/* c = a/b and c = 1/a, or BEC_ERR_DIVISION_BY_ZERO. */
BEC_API BEC_CHECK bec_status bec_element_div(const bec_curve *curve, bec_element *c, const bec_element *a,
                                             const bec_element *b);
BEC_API BEC_CHECK bec_status bec_element_inv(const bec_curve *curve, bec_element *c, const bec_element *a);

/* c = Tr(a), which is 0 or 1; and c = H(a), for which c^2 + c = a + Tr(a). */
BEC_API BEC_CHECK bec_status bec_element_trace(const bec_curve *curve, bec_element *c, const bec_element *a);
BEC_API BEC_CHECK bec_status bec_element_halftrace(const bec_curve *curve, bec_element *c,
                                                   const bec_element *a);

/* c = the root of c^2 + c = a with bit 0 clear, or BEC_ERR_NO_ROOT. */
BEC_API BEC_CHECK bec_status bec_element_solve(const bec_curve *curve, bec_element *c, const bec_element *a);

#ifdef __cplusplus
}
#endif

#endif
