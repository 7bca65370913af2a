#include "multisqr.h"

#include "store.h"
#include "table.h"

/* Below this many squarings a table does not pay (Aranha et al. 2012, section 2). */
enum { SHORTEST_TABLE = 6 };

void bec_fe_multisqr_repeated(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned k) {
    for (k %= F->m; k >= 4; k -= 4, a = c)
        F->kernels->sqr4(c->w, a->w);
    for (; k > 0; k--, a = c)
        bec_fe_sqr(F, c, a);
    if (a != c)
        *c = *a;
}

/* (z^i)^(2^k) = (z^(2^k))^i */
static void build(const bec_field *F, uint64_t *table, bec_table_name name) {
    bec_fe of_z = {{2}}, image = bec_fe_one;
    bec_fe_multisqr_repeated(F, &of_z, &of_z, name.k);
    for (unsigned i = 0; i < F->m; i++) {
        bec_table_append(F, table, name.block, i, &image);
        bec_fe_mul(F, &image, &image, &of_z);
    }
}

void bec_fe_multisqr_by_table_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned k,
                                      unsigned block) {
    const bec_table_name name = {BEC_TABLE_MULTISQR, k % F->m, block};
    const uint64_t *table = bec_stored_table(F, name, bec_table_words(F, F->m, block), build);
    if (table != NULL)
        bec_table_apply_vartime(F, c, table, block, a, F->m);
    else
        bec_fe_multisqr_repeated(F, c, a, k);
}

void bec_fe_multisqr_tables_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned k,
                                    unsigned block) {
    k %= F->m;
    for (unsigned step = F->m / 2; step >= SHORTEST_TABLE; step /= 2) {
        for (; k >= step; k -= step, a = c)
            bec_fe_multisqr_by_table_vartime(F, c, a, step, block);
    }
    bec_fe_multisqr_repeated(F, c, a, k);
}
