#include "field.h"

#include "multiword.h"
#include "secret.h"

const bec_fe bec_fe_zero = {{0}}, bec_fe_one = {{1}};

BEC_STEP uint64_t bec_fe_is_zero(const bec_field *F, const bec_fe *a) {
    return bec_mw_is_zero(a->w, F->words);
}

uint64_t bec_fe_equal(const bec_field *F, const bec_fe *a, const bec_fe *b) {
    bec_fe difference;
    bec_fe_add(F, &difference, a, b);
    return bec_fe_is_zero(F, &difference);
}

void bec_fe_select(const bec_field *F, bec_fe *c, uint64_t bit, const bec_fe *a, const bec_fe *b) {
    bec_mw_select(c->w, bit, a->w, b->w, F->words);
}

uint64_t bec_fe_decode(const bec_field *F, bec_fe *c, const uint8_t *bytes) {
    bec_mw_decode(c->w, F->words, bytes, F->bytes);
    const uint64_t reduced = bec_is_zero(c->w[F->words - 1] >> (F->m % 64));
    bec_fe_select(F, c, reduced, c, &bec_fe_zero);
    return reduced;
}

void bec_fe_encode(const bec_field *F, uint8_t *bytes, const bec_fe *a) {
    bec_mw_encode(bytes, F->bytes, a->w);
}

/* c = a^(2^k), using the first `tables` matrices, the highest power first, down to number `last`. */
static void square_repeatedly(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned k, unsigned tables,
                              unsigned last) {
    for (unsigned table = tables; !BEC_SMALL && table >= last && table > 0; table--) {
        for (; k >= F->powers[table - 1]; k -= F->powers[table - 1], a = c)
            F->kernels->linear(c->w, bec_power_matrix(F, table - 1), a->w);
    }
    for (; k >= 4; k -= 4, a = c)
        F->kernels->sqr4(c->w, a->w);
    for (; k > 0; k--, a = c)
        bec_fe_sqr(F, c, a);
    if (a != c)
        *c = *a;
}

BEC_STEP void bec_fe_multisqr(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned k) {
    square_repeatedly(F, c, a, k % F->m, F->power_count, 1);
}

void bec_fe_inv_by_chain(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_chain *chain) {
    bec_fe terms[BEC_MAX_CHAIN_STEPS + 1];
    terms[0] = *a;
    for (unsigned i = 0; i < chain->length; i++) {
        const bec_chain_step *step = &chain->steps[i];
        square_repeatedly(F, &terms[i + 1], &terms[step->raised], step->squarings, step->table, step->table);
        bec_fe_mul(F, &terms[i + 1], &terms[i + 1], &terms[step->other]);
    }
    bec_fe_sqr(F, c, &terms[chain->length]); /* (a^(2^(m-1) - 1))^2 = a^(2^m - 2) */
}

BEC_STEP void bec_fe_inv(const bec_field *F, bec_fe *c, const bec_fe *a) {
    bec_fe_inv_by_chain(F, c, a, &F->tabled_chain);
}

void bec_fe_div(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b) {
    bec_fe inverse;
    bec_fe_inv(F, &inverse, b);
    bec_fe_mul(F, c, a, &inverse);
}
