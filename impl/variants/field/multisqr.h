/* Multi-squaring: c = a^(2^k) for any public k. Elements are reduced, and c may alias a. */
#ifndef BEC_VARIANTS_FIELD_MULTISQR_H
#define BEC_VARIANTS_FIELD_MULTISQR_H

#include "field.h"

/* By k mod m squarings. */
void bec_fe_multisqr_repeated(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned k);

/* By one pass over a table with blocks of 1 to 16 bits (table.h), for callers that use few values of k: each
 * (m, k, block) gets its own table in the store (store.h). If the store is full, it squares repeatedly. */
void bec_fe_multisqr_by_table_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned k,
                                      unsigned block);

/* For callers with any k: by the tables for floor(m/2), floor(m/4), ..., and fewer than 12 squarings. */
void bec_fe_multisqr_tables_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned k,
                                    unsigned block);

#endif
