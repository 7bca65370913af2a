/* Linear maps by look-up tables (Maitin-Shepard 2015, section 4). The input is cut into blocks of 1 to 16
 * bits, and the table holds the image of every value of every block. Addresses depend on the input. */
#ifndef BEC_VARIANTS_FIELD_TABLE_H
#define BEC_VARIANTS_FIELD_TABLE_H

#include "field.h"

/* The size of a table for inputs of this many bits. */
static inline size_t bec_table_words(const bec_field *F, unsigned bits, unsigned block) {
    return ((size_t)((bits + block - 1) / block) << block) * F->words;
}

/* Enters the image of bit i, in a table that started as zeros and has had those of the bits below i. */
void bec_table_append(const bec_field *F, uint64_t *table, unsigned block, unsigned i, const bec_fe *image);

/* c = the image of a, which is below 2^bits. */
void bec_table_apply_vartime(const bec_field *F, bec_fe *c, const uint64_t *table, unsigned block,
                             const bec_fe *a, unsigned bits);

#endif
