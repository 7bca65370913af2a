/* The field variants that need SSSE3 and PCLMULQDQ. Call them only with a field whose backend is not the
 * portable one. Elements are reduced, outputs may alias inputs, and what is not named _vartime runs in
 * constant time. */
#ifndef BEC_VARIANTS_X86_FIELD_X86_H
#define BEC_VARIANTS_X86_FIELD_X86_H

#include "field.h"

/* The comb of field/comb.h in 128-bit registers. */
void bec_fe_mul_comb128_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b);
void bec_fe_mul_ab_ac_comb128_vartime(const bec_field *F, bec_fe *ab, bec_fe *ac, const bec_fe *a,
                                      const bec_fe *b, const bec_fe *c);
void bec_fe_mul_ab_cd_comb128_vartime(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *b,
                                      const bec_fe *c, const bec_fe *d);

/* Negre and Robert (2013), Algorithms 2, 5 and 4, for any number of words. */
void bec_fe_mul_karat_rec(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b);
void bec_fe_mul_ab_ac_karat_rec(const bec_field *F, bec_fe *ab, bec_fe *ac, const bec_fe *a, const bec_fe *b,
                                const bec_fe *c);
void bec_fe_mul_ab_cd_karat_rec(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *b,
                                const bec_fe *c, const bec_fe *d);

/* Aranha et al. (2012), Algorithm 1, for a field of five words. */
void bec_fe_mul_five_words(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *b);

/* c = a^2, by byte shuffles alone or by carry-less products alone. */
void bec_fe_sqr_shuffle(const bec_field *F, bec_fe *c, const bec_fe *a);
void bec_fe_sqr_clmul(const bec_field *F, bec_fe *c, const bec_fe *a);

/* field/roots.h and field/quadratic.h, with byte shuffles to part the even bits from the odd. */
void bec_fe_sqrt_shuffle(const bec_field *F, bec_fe *c, const bec_fe *a);
void bec_fe_halftrace_shuffle_vartime(const bec_field *F, bec_fe *h, const bec_fe *c, unsigned block);

#endif
