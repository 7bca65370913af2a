/* One element in 128-bit vectors: the type `fe` of every SIMD backend. */

#define FE(name) fe##name
#define VEC(name) v1##name
#include "arithmetic.h"
#undef FE
#undef VEC

#define HAVE_CLMUL 1

BEC_INLINE void fe_load(fe *c, const uint64_t *a) {
    BEC_UNROLL for (int i = 0; i < N; i += 2) {
        c->v[i / 2] = i + 1 < N ? v1_load(&a[i]) : v1_load_low(&a[i]);
    }
}

BEC_INLINE void fe_store(uint64_t *c, const fe *a) {
    BEC_UNROLL for (int i = 0; i < N; i += 2) {
        if (i + 1 < N)
            v1_store(&c[i], a->v[i / 2]);
        else
            v1_store_low(&c[i], a->v[i / 2]);
    }
}

BEC_INLINE void fe_load_wide(fe_wide *c, const uint64_t *a) {
    fe_clear_wide(c);
    BEC_UNROLL for (int i = 0; i < 2 * N; i += 2) {
        c->even[i / 2] = v1_load(&a[i]);
    }
}

BEC_INLINE void fe_store_wide(uint64_t *c, const fe_wide *a) {
    BEC_UNROLL for (int i = 0; i < 2 * N; i += 2) {
        v1_store(&c[i], fe_vector(a, i / 2));
    }
}

#define fe_mask_equal v1_equal
