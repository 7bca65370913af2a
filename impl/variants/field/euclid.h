/* Division by Euclid's algorithm and its relatives (Fong et al. 2003, section 3): c = b/a, as the paper names
 * them, and 0 for a = 0. Inversion is b = 1. Elements are reduced, and c may alias a or b. */
#ifndef BEC_VARIANTS_FIELD_EUCLID_H
#define BEC_VARIANTS_FIELD_EUCLID_H

#include "field.h"

/* How the almost-inverse algorithm removes its factor z^k. */
typedef enum bec_correction {
    BEC_CORRECT_BY_TERMS,   /* dividing by the lowest middle term of f at a time */
    BEC_CORRECT_BY_WORDS,   /* dividing by z^64 at a time */
    BEC_CORRECT_BY_MULTIPLY /* a multiplication before and one after */
} bec_correction;

/* Algorithms 3.1, 3.2 and 3.3. */
void bec_fe_div_eea_vartime(const bec_field *F, bec_fe *c, const bec_fe *b, const bec_fe *a);
void bec_fe_div_bea_vartime(const bec_field *F, bec_fe *c, const bec_fe *b, const bec_fe *a);
void bec_fe_div_aia_vartime(const bec_field *F, bec_fe *c, const bec_fe *b, const bec_fe *a,
                            bec_correction correction);

void bec_fe_inv_eea_vartime(const bec_field *F, bec_fe *c, const bec_fe *a);
void bec_fe_inv_bea_vartime(const bec_field *F, bec_fe *c, const bec_fe *a);
void bec_fe_inv_aia_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, bec_correction correction);

#endif
