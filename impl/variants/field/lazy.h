/* The kernels' reductions by name, and the lazy reductions of Negre and Robert (2013, section 4.2). All run
 * in constant time, and outputs may alias inputs. "Loose" is as in kernels.h. */
#ifndef BEC_VARIANTS_FIELD_LAZY_H
#define BEC_VARIANTS_FIELD_LAZY_H

#include "field.h"

/* r = a^2 + cd, reducing each term, or by LR1: only their sum. */
void bec_fe_sqr_add_mul_eager(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *c,
                              const bec_fe *d);
void bec_fe_sqr_add_mul(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *c, const bec_fe *d);

/* LR2: c is loose and congruent to a. */
void bec_fe_reduce_loose(const bec_field *F, bec_fe *c, const bec_wide *a);

/* c = ab mod f, from factors that are reduced by LR2 only. */
void bec_fe_mul_loose(const bec_field *F, bec_fe *c, const bec_wide *a, const bec_wide *b);

/* c = a mod f: by LR2 and then the rest; by shifts; by carry-less products, which the portable backend lacks;
 * and by the factors of f - z^m, for m = 283 and a degree up to 575. */
void bec_fe_reduce_lr2(const bec_field *F, bec_fe *c, const bec_wide *a);
void bec_fe_reduce_shift(const bec_field *F, bec_fe *c, const bec_wide *a);
void bec_fe_reduce_clmul(const bec_field *F, bec_fe *c, const bec_wide *a);
void bec_fe_reduce_factored(const bec_field *F, bec_fe *c, const bec_wide *a);

#endif
