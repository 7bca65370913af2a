/* The avx512 backend: AVX-512, VPCLMULQDQ and GFNI, four elements to an instruction. The compiler joins the
 * XORs in threes, by ternary logic. */
#define HAVE_GFNI 1

#include "zmm.h"

#include "single.h"

#include "factored.h"
#include "zmm_matrix.h"

#define FE(name) fev##name
#define VEC(name) v4##name
#include "arithmetic.h"
#undef FE
#undef VEC

BEC_INLINE void fev_join(fev *c, const fe lanes[LANES]) {
    BEC_UNROLL for (int i = 0; i < VECTORS; i++) {
        c->v[i] = v4_join(v2_join(lanes[0].v[i], lanes[1].v[i]), v2_join(lanes[2].v[i], lanes[3].v[i]));
    }
}

BEC_INLINE void fev_split(fe lanes[LANES], const fev *a) {
    BEC_UNROLL for (int i = 0; i < VECTORS; i++) {
        lanes[0].v[i] = _mm512_castsi512_si128(a->v[i]);
        lanes[1].v[i] = _mm512_extracti32x4_epi32(a->v[i], 1);
        lanes[2].v[i] = _mm512_extracti32x4_epi32(a->v[i], 2);
        lanes[3].v[i] = _mm512_extracti32x4_epi32(a->v[i], 3);
    }
}

/* Only 0 - 1 is negative. */
BEC_INLINE fev_mask fev_mask_equal(const uint32_t values[LANES], uint32_t value) {
    const v4 all = v4_join(v2_join(_mm_set1_epi64x(values[0]), _mm_set1_epi64x(values[1])),
                           v2_join(_mm_set1_epi64x(values[2]), _mm_set1_epi64x(values[3])));
    return v4_signs(_mm512_sub_epi64(v4_xor(all, v4_words(value, value)), v4_words(1, 1)));
}

#include "template/instance.h"
