#include "inversion.h"

#include "multisqr.h"

void bec_fe_inv_table_free(const bec_field *F, bec_fe *c, const bec_fe *a) {
    bec_fe_inv_by_chain(F, c, a, &F->plain_chain);
}

void bec_fe_inv_tables_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned block) {
    const bec_chain *chain = &F->tabled_chain;
    bec_fe beta[BEC_MAX_CHAIN_STEPS + 1];
    beta[0] = *a;
    for (unsigned i = 0; i < chain->length; i++) {
        const bec_chain_step *step = &chain->steps[i];
        const bec_fe *raised = &beta[step->raised];
        bec_fe *next = &beta[i + 1];
        unsigned k = step->squarings;
        for (; step->table > 0 && k >= F->powers[step->table - 1];
             k -= F->powers[step->table - 1], raised = next)
            bec_fe_multisqr_by_table_vartime(F, next, raised, F->powers[step->table - 1], block);
        bec_fe_multisqr_repeated(F, next, raised, k);
        bec_fe_mul(F, next, next, &beta[step->other]);
    }
    bec_fe_sqr(F, c, &beta[chain->length]);
}

void bec_fe_inv_blinded_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *r,
                                unsigned block) {
    bec_fe blinded;
    bec_fe_mul(F, &blinded, r, a);
    bec_fe_inv_tables_vartime(F, &blinded, &blinded, block);
    bec_fe_mul(F, c, r, &blinded);
}

/* A zero would spoil every inverse, so it takes part as 1. */
static void inv_batch(const bec_field *F, bec_fe *c, const bec_fe *a, size_t count) {
    bec_fe products[BEC_INV_BATCH], factor, u, inverse;
    for (size_t i = 0; i < count; i++) {
        bec_fe_select(F, &products[i], bec_fe_is_zero(F, &a[i]), &bec_fe_one, &a[i]);
        if (i > 0)
            bec_fe_mul(F, &products[i], &products[i - 1], &products[i]);
    }
    bec_fe_inv(F, &u, &products[count - 1]);
    for (size_t i = count - 1; i > 0; i--) { /* u = 1 / products[i] */
        const uint64_t is_zero = bec_fe_is_zero(F, &a[i]);
        bec_fe_select(F, &factor, is_zero, &bec_fe_one, &a[i]);
        bec_fe_mul_ab_ac(F, &inverse, &u, &u, &products[i - 1], &factor);
        bec_fe_select(F, &c[i], is_zero, &bec_fe_zero, &inverse);
    }
    bec_fe_select(F, &c[0], bec_fe_is_zero(F, &a[0]), &bec_fe_zero, &u);
}

void bec_fe_inv_batch(const bec_field *F, bec_fe *c, const bec_fe *a, size_t count) {
    for (size_t i = 0; i < count; i += BEC_INV_BATCH)
        inv_batch(F, c + i, a + i, count - i < BEC_INV_BATCH ? count - i : BEC_INV_BATCH);
}
