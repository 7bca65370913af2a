/* The vpclmul backend: AVX2 and VPCLMULQDQ, two elements to an instruction. */
#define BACKEND vpclmul
#define TWO_LANES 1

#include "avx2.h"

#include "single.h"

#include "factored.h"
#include "matrix.h"

#define FE(name) fe2##name
#define VEC(name) v2##name
#include "arithmetic.h"
#undef FE
#undef VEC

BEC_INLINE void fe2_join(fe2 *c, const fe *first, const fe *second) {
    BEC_UNROLL for (int i = 0; i < VECTORS; i++) {
        c->v[i] = v2_join(first->v[i], second->v[i]);
    }
}

BEC_INLINE void fe2_split(fe *first, fe *second, const fe2 *a) {
    BEC_UNROLL for (int i = 0; i < VECTORS; i++) {
        first->v[i] = v2_first(a->v[i]);
        second->v[i] = v2_second(a->v[i]);
    }
}

BEC_INLINE fe2_mask fe2_mask_equal(uint32_t first, uint32_t second, uint32_t value) {
    const v2 both = v2_join(_mm_set1_epi32((int)first), _mm_set1_epi32((int)second));
    return _mm256_cmpeq_epi32(both, _mm256_set1_epi32((int)value));
}

#include "template/instance.h"
