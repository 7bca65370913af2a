/* Deterministic ECDSA (RFC 6979, sections 3.2 and 3.6): ordinary signing, with HMAC_DRBG for its generator.
 */
#include <string.h>

#include "keys.h"
#include "multiword.h"

typedef struct {
    const bec_curve *C;
    const bec_hmac *hmac;
    bool used;
    uint8_t K[BEC_MAX_HMAC_SIZE];
    uint8_t V[BEC_MAX_HMAC_SIZE + 1 + 2 * BEC_MAX_BYTES + BEC_MAX_EXTRA_SIZE]; /* then a byte, and the seed */
} generator;

/* out = HMAC_K(V, and the `more` bytes that follow it). */
static bool mac(generator *g, uint8_t *out, size_t more) {
    uint8_t tag[BEC_MAX_HMAC_SIZE] = {0};
    const size_t size = g->hmac->size;
    const int failed = g->hmac->compute(g->hmac->context, tag, g->K, size, g->V, size + more);
    memcpy(out, tag, size);
    return failed == 0;
}

/* K = HMAC_K(V || separator || seed), and V = HMAC_K(V). */
static bool update(generator *g, uint8_t separator, size_t seed_length) {
    g->V[g->hmac->size] = separator;
    return mac(g, g->K, 1 + seed_length) && mac(g, g->V, 0);
}

/* Step h: the next candidate is the leftmost bits of V || V || ..., as many as n has. */
static int fill(void *context, uint8_t *out, size_t length) {
    generator *g = context;
    const size_t size = g->hmac->size, excess = 8 * length - g->C->order_bits;
    if (g->used && !update(g, 0, 0))
        return -1;
    g->used = true;
    unsigned window = 0;
    for (size_t i = 0; i < length; i++) {
        if (i % size == 0 && !mac(g, g->V, 0))
            return -1;
        window = window << 8 | g->V[i % size];
        out[i] = (uint8_t)(window >> excess);
    }
    return 0;
}

/* Steps b to g, with the seed d || e || extra. */
static bool instantiate(generator *g, const bec_scalar *d, const bec_scalar *e, const uint8_t *extra,
                        size_t extra_length) {
    const size_t size = g->C->order_bytes;
    uint8_t *seed = g->V + g->hmac->size + 1;
    memset(g->V, 1, g->hmac->size);
    bec_mw_encode(seed, size, d->w);
    bec_mw_encode(seed + size, size, e->w);
    if (extra_length > 0)
        memcpy(seed + 2 * size, extra, extra_length);
    return update(g, 0, 2 * size + extra_length) && update(g, 1, 2 * size + extra_length);
}

static BEC_NOINLINE bec_status sign(const bec_curve *C, uint8_t *signature, size_t signature_length,
                                    const uint8_t *private_key, size_t private_length, const uint8_t *digest,
                                    size_t digest_length, const bec_hmac *hmac, const uint8_t *extra,
                                    size_t extra_length) {
    if (hmac == NULL || hmac->compute == NULL || hmac->size < BEC_MIN_HMAC_SIZE ||
        hmac->size > BEC_MAX_HMAC_SIZE || (extra == NULL && extra_length != 0))
        return bec_bytes_write(BEC_ERR_ARGUMENT, signature, signature_length, NULL);
    generator g = {.C = C, .hmac = hmac};
    bec_scalar d, e;
    bec_status status = bec_require(
        bec_begin(C, signature),
        signature_length == 2 * bec_scalar_size(C) && extra_length <= BEC_MAX_EXTRA_SIZE, BEC_ERR_LENGTH);
    status = bec_nonzero_read(status, C, &d, private_key, private_length);
    status = bec_digest_read(status, C, &e, digest, digest_length);
    if (status == BEC_OK && !instantiate(&g, &d, &e, extra, extra_length))
        status = BEC_ERR_RANDOM;
    if (status != BEC_OK)
        return bec_bytes_write(status, signature, signature_length, NULL);
    return bec_ecdsa_sign(C, signature, signature_length, private_key, private_length, digest, digest_length,
                          &(bec_random){fill, &g});
}

bec_status bec_ecdsa_sign_deterministic(const bec_curve *curve, uint8_t *signature, size_t signature_length,
                                        const uint8_t *private_key, size_t private_length,
                                        const uint8_t *digest, size_t digest_length, const bec_hmac *hmac,
                                        const uint8_t *extra, size_t extra_length) {
    return bec_wiped(sign(curve, signature, signature_length, private_key, private_length, digest,
                          digest_length, hmac, extra, extra_length),
                     curve);
}
