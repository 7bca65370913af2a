/* Static storage for the field variants' tables. A table is built on first use, by whichever thread asks
 * first, and is shared by all backends. Memory that no table uses is never touched. */
#ifndef BEC_VARIANTS_FIELD_STORE_H
#define BEC_VARIANTS_FIELD_STORE_H

#include "field.h"

/* Enough for every table of the catalogue, on all fields at once. */
#define BEC_STORE_MIB 128
#define BEC_STORE_TABLES 1024

typedef enum bec_table_kind {
    BEC_TABLE_MULTISQR = 1,
    BEC_TABLE_HALFTRACE,
    BEC_TABLE_ODD_HALFTRACE,
    BEC_TABLE_SOLVER
} bec_table_kind;

/* With the field, this names a table. k is below 1024 and block below 32; what they mean is up to the kind.
 */
typedef struct bec_table_name {
    bec_table_kind kind;
    unsigned k, block;
} bec_table_name;

/* Fills a table that starts as zeros. */
typedef void bec_table_builder(const bec_field *F, uint64_t *table, bec_table_name name);

/* The table of that name, which has this many words; NULL if the store has no room for it. */
const uint64_t *bec_stored_table(const bec_field *F, bec_table_name name, size_t words,
                                 bec_table_builder *build);

#endif
