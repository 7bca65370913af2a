/* Comb multiplication (Lopez and Dahab 2000), and its forms AB,AC and AB+CD (Negre and Robert 2013). Elements
 * are reduced, and outputs may alias inputs. The operands choose table entries or branches. */
#ifndef BEC_VARIANTS_FIELD_COMB_H
#define BEC_VARIANTS_FIELD_COMB_H

#include "field.h"

/* An entry u A of the table has m + 3 bits: for m = 127 that is one word more than A has. */
#define BEC_COMB_WORDS(m) BEC_WORDS((m) + 3)
#define BEC_COMB_MAX_DEGREE 701
_Static_assert(BEC_COMB_WORDS(BEC_MAX_DEGREE - 2) == BEC_MAX_WORDS, "an entry must fit an element's array");

/* Left to right, four bits at a time. */
void bec_fe_mul_comb_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b);
void bec_fe_mul_ab_ac_comb_vartime(const bec_field *F, bec_fe *ab, bec_fe *ac, const bec_fe *a,
                                   const bec_fe *b, const bec_fe *c);
void bec_fe_mul_ab_cd_comb_vartime(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *b,
                                   const bec_fe *c, const bec_fe *d);

/* Right to left, a bit at a time and without a table. */
void bec_fe_mul_right_to_left_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b);

#endif
