/* Keys and nonces from the system's generator are random in every bit. Bytes that are left unfilled, repeated
 * or stretched by XORs keep all draws in a subspace, so the draws must span every dimension. Those of a sound
 * generator fail to with a probability below 2^-SPARE. */
#include "check.h"
#include "multiword.h"

enum { SPARE = 80 };

typedef void drawing(const bec_curve *C, bec_scalar *k);

static void private_key(const bec_curve *C, bec_scalar *d) {
    uint8_t bytes[BEC_MAX_SCALAR_SIZE];
    bec_point Q;
    CHECK(C->name, bec_generate_key(C, bytes, C->order_bytes, &Q, NULL) == BEC_OK);
    bec_mw_decode(d->w, C->field->words, bytes, C->order_bytes);
}

typedef bec_status signing(const bec_curve *, uint8_t *, size_t, const uint8_t *, size_t, const uint8_t *,
                           size_t, const bec_random *);

/* The signature of the empty digest by the key 1. */
static void sign(const bec_curve *C, signing *function, bec_scalar *r, bec_scalar *s) {
    const size_t size = C->order_bytes;
    uint8_t key[BEC_MAX_SCALAR_SIZE] = {0}, signature[BEC_MAX_SIGNATURE_SIZE];
    key[size - 1] = 1;
    CHECK(C->name, function(C, signature, 2 * size, key, size, NULL, 0, NULL) == BEC_OK);
    bec_mw_decode(r->w, C->field->words, signature, size);
    bec_mw_decode(s->w, C->field->words, signature + size, size);
}

static void ecdsa_nonce(const bec_curve *C, bec_scalar *k) {
    bec_scalar r, s;
    sign(C, bec_ecdsa_sign, &r, &s);
    bec_scalar_inv(C, &s, &s);
    bec_scalar_mul(C, k, &r, &s);
}

static void dstu_nonce(const bec_curve *C, bec_scalar *e) {
    bec_scalar r, s;
    sign(C, bec_dstu_sign, &r, &s);
    bec_mw_sub(r.w, C->n.w, r.w, C->field->words);
    bec_scalar_add(C, e, &s, &r);
}

/* The dimension that the draws' differences span in their low `bits`, by Gaussian elimination. */
static unsigned dimension(const bec_curve *C, drawing *draw, unsigned bits) {
    static bec_scalar pivots[BEC_MAX_DEGREE];
    bool found[BEC_MAX_DEGREE] = {false};
    bec_scalar first, k;
    unsigned rank = 0;
    draw(C, &first);
    for (unsigned draws = 0; draws < bits + SPARE && rank < bits; draws++) {
        draw(C, &k);
        for (unsigned j = 0; j < C->field->words; j++)
            k.w[j] ^= first.w[j];
        for (unsigned i = 0; i < bits; i++) {
            if ((k.w[i / 64] >> (i % 64) & 1) == 0)
                continue;
            if (!found[i]) {
                found[i] = true;
                pivots[i] = k;
                rank++;
            }
            for (unsigned j = 0; j < C->field->words; j++)
                k.w[j] ^= pivots[i].w[j];
        }
    }
    return rank;
}

int main(void) {
    const bec_curve *C;
    int runs = 0;
    for (size_t i = 0; (C = bec_curve_at(i, BEC_BACKEND_AUTO)) != NULL; i++) {
        if (!is_wanted(C->name))
            continue;
        const unsigned bits = C->order_bits - 1; /* the top one may be set almost never */
        CHECK(C->name, dimension(C, private_key, bits) == bits);
        CHECK(C->name, dimension(C, ecdsa_nonce, bits) == bits);
        CHECK(C->name, dimension(C, dstu_nonce, bits) == bits);
        runs++;
    }
    CHECK("all curves", runs > 0);
    return failures != 0;
}
