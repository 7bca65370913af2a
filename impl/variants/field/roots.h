/* Square roots: a = even^2 + z odd^2, so sqrt(a) = even + sqrt(z) odd (Fong et al. 2003, section 4.2.3). All
 * run in constant time, and outputs may alias inputs. */
#ifndef BEC_VARIANTS_FIELD_ROOTS_H
#define BEC_VARIANTS_FIELD_ROOTS_H

#include "field.h"

/* Writes (n + 1)/2 words each of even and odd, from the n words of a. */
typedef void bec_splitter(uint64_t *even, uint64_t *odd, const uint64_t *a, unsigned n);

/* By shifts and masks. */
bec_splitter bec_even_and_odd;

/* c = sqrt(a). For a trinomial the product with sqrt(z) is a shift for each of its few terms. */
void bec_fe_sqrt_by(const bec_field *F, bec_fe *c, const bec_fe *a, bec_splitter *split);

/* The same with bec_even_and_odd. */
void bec_fe_sqrt_trinomial(const bec_field *F, bec_fe *c, const bec_fe *a);

#endif
