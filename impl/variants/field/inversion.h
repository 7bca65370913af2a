/* Inversion by Itoh and Tsujii (1988) along the chains of fields.h, and of many elements at once. Elements
 * are reduced, the inverse of 0 is 0, and outputs may alias inputs. */
#ifndef BEC_VARIANTS_FIELD_INVERSION_H
#define BEC_VARIANTS_FIELD_INVERSION_H

#include "field.h"

/* By the chain without tables, in constant time. */
void bec_fe_inv_table_free(const bec_field *F, bec_fe *c, const bec_fe *a);

/* By the default chain, with look-up tables (multisqr.h) in place of its bit matrices. */
void bec_fe_inv_tables_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned block);

/* 1/a = r / (ra) by the same, for r not 0 (Maitin-Shepard 2015). The addresses depend on ra alone. If r is
 * secret, uniform and used once, they tell only whether a is 0. */
void bec_fe_inv_blinded_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *r,
                                unsigned block);

/* c[i] = 1/a[i] by Montgomery's trick, in constant time: one inversion for each BEC_INV_BATCH elements or
 * fewer, and three multiplications for each further element. */
#define BEC_INV_BATCH 64
void bec_fe_inv_batch(const bec_field *F, bec_fe *c, const bec_fe *a, size_t count);

#endif
