/* The vpclmul backend: AVX2 and VPCLMULQDQ, two elements to an instruction. */
#include "avx2.h"

#include "single.h"

#include "factored.h"
#include "matrix.h"

#define FE(name) fev##name
#define VEC(name) v2##name
#include "arithmetic.h"
#undef FE
#undef VEC

BEC_INLINE void fev_join(fev *c, const fe lanes[LANES]) {
    BEC_UNROLL for (int i = 0; i < VECTORS; i++) {
        c->v[i] = v2_join(lanes[0].v[i], lanes[1].v[i]);
    }
}

BEC_INLINE void fev_split(fe lanes[LANES], const fev *a) {
    BEC_UNROLL for (int i = 0; i < VECTORS; i++) {
        lanes[0].v[i] = v2_first(a->v[i]);
        lanes[1].v[i] = v2_second(a->v[i]);
    }
}

BEC_INLINE fev_mask fev_mask_equal(const uint32_t values[LANES], uint32_t value) {
    const v2 both = v2_join(_mm_set1_epi32((int)values[0]), _mm_set1_epi32((int)values[1]));
    const v2 offsets = _mm256_set_epi32(7, 6, 5, 4, 3, 2, 1, 0); /* as in v1_equal */
    return _mm256_cmpeq_epi32(v2_xor(both, offsets), v2_xor(_mm256_set1_epi32((int)value), offsets));
}

#include "template/instance.h"
