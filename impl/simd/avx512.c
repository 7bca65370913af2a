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

BEC_INLINE fev fev_mix(fev a, fev b, long long i, long long j, long long k, long long l) {
    const v4 words = _mm512_set_epi64(2 * l + 1, 2 * l, 2 * k + 1, 2 * k, 2 * j + 1, 2 * j, 2 * i + 1, 2 * i);
    BEC_UNROLL for (int n = 0; n < VECTORS; n++) {
        a.v[n] = v4_permute(a.v[n], b.v[n], words);
    }
    return a;
}

/* For a value below 64. */
BEC_INLINE fev_mask fev_mask_equal(const uint32_t values[LANES], uint32_t value) {
    const v4 all = v4_join(v2_join(_mm_set1_epi64x(values[0]), _mm_set1_epi64x(values[1])),
                           v2_join(_mm_set1_epi64x(values[2]), _mm_set1_epi64x(values[3])));
    return v4_signs(v4_shl(_mm512_sllv_epi64(v4_words(1, 1), all), 63 - value));
}

#include "template/instance.h"
