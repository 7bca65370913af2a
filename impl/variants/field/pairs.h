/* The kernels for pairs, on separate elements. They run in constant time, and outputs may alias inputs. */
#ifndef BEC_VARIANTS_FIELD_PAIRS_H
#define BEC_VARIANTS_FIELD_PAIRS_H

#include "field.h"

/* c[i] = a[i] b[i], c[i] = a[i]^2 and r[i] = a[i] b[i] + c[i] d[i], for i = 0 and 1. */
void bec_fe_mul_pair(const bec_field *F, bec_fe *const c[2], const bec_fe *const a[2],
                     const bec_fe *const b[2]);
void bec_fe_sqr_pair(const bec_field *F, bec_fe *const c[2], const bec_fe *const a[2]);
void bec_fe_mul_ab_cd_pair(const bec_field *F, bec_fe *const r[2], const bec_fe *const a[2],
                           const bec_fe *const b[2], const bec_fe *const c[2], const bec_fe *const d[2]);

#endif
