/* Arithmetic modulo n, and ECDH, ECDSA, DSTU 4145 and DER through the public functions. */
#include <string.h>

#include "fragments.h"
#include "hmac.h"
#include "public.h"
#include "tau.h"
#ifdef BEC_X86_VARIANTS
#include "x86/sse2_integers.h"
#endif

static bec_status signature_result(bec_status status, const bec_call *call, const uint8_t *signature) {
    const size_t size = call->curve->order_bytes;
    for (size_t i = 0; i < 2; i++)
        bec_mw_decode(call->out[i]->integer.w, BEC_INT_WORDS, signature + i * size, size);
    return status;
}

typedef bec_status agreement(const bec_curve *, uint8_t *, size_t, const uint8_t *, size_t,
                             const bec_point *);

static bec_status agree(const bec_call *call) {
    uint8_t d[BEC_MAX_SCALAR_SIZE], secret[BEC_MAX_FIELD_SIZE];
    const bec_point Q = bec_public_point(call, 1);
    const bec_status status =
        ((agreement *)call->function)(call->curve, secret, call->field->bytes,
                                      bec_residue_bytes(d, call, 0, 1), call->curve->order_bytes, &Q);
    bec_mw_decode(call->out[0]->fe.w, call->field->words, secret, call->field->bytes);
    return status;
}

/* Signing with a given nonce exists only here: as a generator that yields it once, and then fails. */
static int give_nonce(void *context, uint8_t *out, size_t length) {
    const uint8_t **nonce = (const uint8_t **)context;
    if (*nonce == NULL)
        return -1;
    memcpy(out, *nonce, length);
    *nonce = NULL;
    return 0;
}

typedef bec_status signing(const bec_curve *, uint8_t *, size_t, const uint8_t *, size_t, const uint8_t *,
                           size_t, const bec_random *);
typedef bec_status verifying(const bec_curve *, const bec_point *, const uint8_t *, size_t, const uint8_t *,
                             size_t);

static bec_status sign_by(const bec_call *call, signing *function, const bec_random *random) {
    const size_t size = call->curve->order_bytes;
    uint8_t d[BEC_MAX_SCALAR_SIZE], signature[BEC_MAX_SIGNATURE_SIZE];
    return signature_result(function(call->curve, signature, 2 * size, bec_residue_bytes(d, call, 0, 1), size,
                                     BEC_PUBLIC_BYTES(call, 2), random),
                            call, signature);
}

static bec_status sign(const bec_call *call) {
    uint8_t k[BEC_MAX_SCALAR_SIZE];
    const uint8_t *nonce = bec_residue_bytes(k, call, 1, 1);
    if (bec_int_bit_length_vartime(&call->in[1]->integer) > call->curve->order_bits)
        return BEC_ERR_RANGE; /* drawing would drop the high bits */
    const bec_status status =
        sign_by(call, (signing *)call->function, &(bec_random){give_nonce, (void *)&nonce});
    return status == BEC_ERR_RANDOM ? BEC_ERR_RANGE : status;
}

bec_status bec_sign_with_system_nonce(const bec_call *call) {
    return sign_by(call, bec_ecdsa_sign, NULL);
}

static bec_status sign_deterministically(const bec_call *call) {
    const size_t size = call->curve->order_bytes;
    const bec_hmac hmac = {bec_hmac_sha, NULL, call->in[1]->octets.count};
    uint8_t d[BEC_MAX_SCALAR_SIZE], signature[BEC_MAX_SIGNATURE_SIZE];
    return signature_result(
        bec_ecdsa_sign_deterministic(call->curve, signature, 2 * size, bec_residue_bytes(d, call, 0, 1), size,
                                     BEC_PUBLIC_BYTES(call, 1), &hmac, BEC_PUBLIC_BYTES(call, 2)),
        call, signature);
}

static bec_status verify(const bec_call *call) {
    uint8_t signature[BEC_MAX_SIGNATURE_SIZE];
    const bec_point Q = bec_public_point(call, 0);
    return ((verifying *)call->function)(call->curve, &Q, BEC_PUBLIC_BYTES(call, 1),
                                         bec_residue_bytes(signature, call, 2, 2),
                                         2 * (size_t)call->curve->order_bytes);
}

static bec_status compress(const bec_call *call) {
    uint8_t c[BEC_MAX_FIELD_SIZE];
    const bec_point P = bec_public_point(call, 0);
    const bec_status status = bec_dstu_compress(call->curve, c, call->field->bytes, &P);
    bec_mw_decode(call->out[0]->fe.w, call->field->words, c, call->field->bytes);
    return status;
}

static bec_status decompress(const bec_call *call) {
    uint8_t c[BEC_MAX_FIELD_SIZE];
    bec_point P;
    bec_fe_encode(call->field, c, &call->in[0]->fe);
    return bec_public_result(bec_dstu_decompress(call->curve, &P, c, call->field->bytes), call, &P);
}

static bec_status der_encode(const bec_call *call) {
    uint8_t signature[BEC_MAX_SIGNATURE_SIZE];
    bec_value *der = call->out[0];
    der->octets.count = BEC_MAX_DER_SIZE;
    return bec_signature_to_der_vartime(call->curve, der->octets.item, &der->octets.count,
                                        bec_residue_bytes(signature, call, 0, 2),
                                        2 * (size_t)call->curve->order_bytes);
}

static bec_status der_decode(const bec_call *call) {
    /* At the end of the buffer, so that AddressSanitizer sees a read past the length. */
    const size_t length = call->in[0]->octets.count;
    uint8_t signature[BEC_MAX_SIGNATURE_SIZE], buffer[BEC_MAX_OCTETS], *der = buffer + sizeof buffer - length;
    memcpy(der, call->in[0]->octets.item, length);
    return signature_result(bec_signature_from_der_vartime(call->curve, signature,
                                                           2 * (size_t)call->curve->order_bytes,
                                                           length > 0 ? der : NULL, length),
                            call, signature);
}

/* A bec_int begins with the words of a bec_scalar. */
static bec_status residue_result(const bec_call *call) {
    bec_int_from_words(&call->out[0]->integer, call->out[0]->scalar.w, call->field->words);
    return BEC_OK;
}

static bec_status admit_residue(const bec_call *call, size_t i) {
    bec_int n;
    bec_int_from_words(&n, call->curve->n.w, call->field->words);
    return bec_int_compare_vartime(&call->in[i]->integer, &n) < 0 ? BEC_OK : BEC_ERR_RANGE;
}

static bec_status admit_residues(const bec_call *call) {
    return bec_require(admit_residue(call, 0), admit_residue(call, 1) == BEC_OK, BEC_ERR_RANGE);
}

static bec_status admit_unit(const bec_call *call) {
    return bec_require(admit_residue(call, 0), bec_int_sign_vartime(&call->in[0]->integer) != 0,
                       BEC_ERR_DIVISION_BY_ZERO);
}

typedef void scalar_unary(const bec_curve *, bec_scalar *, const bec_scalar *);
typedef void scalar_binary(const bec_curve *, bec_scalar *, const bec_scalar *, const bec_scalar *);

static bec_status unary(const bec_call *call) {
    ((scalar_unary *)call->function)(call->curve, &call->out[0]->scalar, &call->in[0]->scalar);
    return residue_result(call);
}

static bec_status binary(const bec_call *call) {
    ((scalar_binary *)call->function)(call->curve, &call->out[0]->scalar, &call->in[0]->scalar,
                                      &call->in[1]->scalar);
    return residue_result(call);
}

typedef void wide_product(uint64_t *, const uint64_t *, const uint64_t *);

/* These functions need their result apart from their arguments. */
static bec_status mul_wide(const bec_call *call) {
    uint64_t product[2 * BEC_MAX_WORDS];
    const size_t words = call->field->words;
    const uint64_t *a = call->in[0]->integer.w, *b = call->in[1]->integer.w;
    if (call->function == NULL)
        bec_mw_mul(product, a, b, words);
    else
        ((wide_product *)call->function)(product, a, b);
    bec_int_from_words(&call->out[0]->integer, product, 2 * words);
    return BEC_OK;
}

static bool fixed_length(const bec_call *call) {
    return call->field->words == BEC_FIXED_WORDS;
}

#ifdef BEC_X86_VARIANTS
static bool fixed_length_on_x86(const bec_call *call) {
    return fixed_length(call) && bec_with_clmul(call);
}
#endif

#define MUL_WIDE(name, symbol) \
    .op = "scalar.mul_wide", .variant = (name), .function = BEC_FUNCTION(wide_product, symbol)

static bool splits(const bec_call *call) {
    return bec_on_koblitz(call) && call->field->m >= BEC_SPLIT_MIN_DEGREE;
}

static bec_status recode(const bec_call *call) {
    enum { PARTS = 2 }; /* on every backend, so that the operation has one answer */
    bec_digit digits[PARTS * BEC_TAU_STEPS(BEC_MAX_DEGREE, PARTS)];
    bec_value *out = call->out[0];
    const unsigned count = PARTS * BEC_TAU_STEPS(call->field->m, PARTS);
    bec_tau_recode(digits, count, call->in[0]->scalar.w, call->field->m, &call->curve->tau);
    out->digits.count = count;
    for (size_t i = 0; i < out->digits.count; i++) {
        const int size = 2 * (digits[i] & ((1 << BEC_DIGIT_SIGN_SHIFT) - 1)) + 1;
        out->digits.item[i] = (int16_t)(digits[i] >> BEC_DIGIT_SIGN_SHIFT ? -size : size);
    }
    return BEC_OK;
}

#define OPERATION(name, kinds, result) .op = (name), .on_curve = true, .args = (kinds), .results = (result)
#define SCALAR(name, kinds, shape)                                    \
    OPERATION("scalar." #name, kinds, "residue"), .handler = (shape), \
        .function = BEC_FUNCTION(scalar_##shape, bec_scalar_##name)

BEC_ROWS(protocols) = {
    {SCALAR(reduce, "scalar", unary)},
    {SCALAR(add, "residue residue", binary), .admit = admit_residues},
    {SCALAR(mul, "residue residue", binary), .admit = admit_residues},
    {OPERATION("scalar.mul_wide", "residue residue", "integer"), .handler = mul_wide,
     .admit = admit_residues},
    {MUL_WIDE("classical", bec_mw_mul_classical), .applies = fixed_length},
#ifdef BEC_X86_VARIANTS
    {MUL_WIDE("sse2-operands", bec_mw_mul_sse2_operands), .applies = fixed_length_on_x86},
    {MUL_WIDE("sse2-products", bec_mw_mul_sse2_products), .applies = fixed_length_on_x86},
#endif
    {SCALAR(inv, "residue", unary), .admit = admit_unit},
    {OPERATION("scalar.recode", "scalar", "digits"), .handler = recode, .applies = splits},
    {.op = "scalar.recode", .variant = "libbec"},
    {OPERATION("ecdh", "residue point", "element"), .handler = agree,
     .function = BEC_FUNCTION(agreement, bec_ecdh)},
    {OPERATION("ecdh.cofactor", "residue point", "element"), .handler = agree,
     .function = BEC_FUNCTION(agreement, bec_ecdh_cofactor)},
    {OPERATION("ecdsa.sign", "residue residue digest", "residue residue"), .handler = sign,
     .function = BEC_FUNCTION(signing, bec_ecdsa_sign)},
    {OPERATION("ecdsa.sign.rfc6979", "residue digest octets", "residue residue"),
     .handler = sign_deterministically, .applies = bec_full_size},
    {OPERATION("ecdsa.verify", "point digest residue residue", ""), .handler = verify,
     .function = BEC_FUNCTION(verifying, bec_ecdsa_verify)},
    {OPERATION("dstu.compress", "point", "element"), .handler = compress},
    {OPERATION("dstu.decompress", "element", "point"), .handler = decompress},
    {OPERATION("dstu.sign", "residue residue digest", "residue residue"), .handler = sign,
     .function = BEC_FUNCTION(signing, bec_dstu_sign)},
    {OPERATION("dstu.verify", "point digest residue residue", ""), .handler = verify,
     .function = BEC_FUNCTION(verifying, bec_dstu_verify)},
    {OPERATION("der.encode", "residue residue", "octets"), .handler = der_encode},
    {OPERATION("der.decode", "octets", "residue residue"), .handler = der_decode},
    {0},
};
