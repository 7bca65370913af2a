/* The vpclmul backend: AVX2 and VPCLMULQDQ, two elements to an instruction. */
#define BACKEND vpclmul
#define TWO_LANES 1

#include "avx2.h"

#include "single.h"

#include "factored.h"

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

/* As in matrix.h, with the four images of a group in one vector. */
BEC_INLINE void apply_matrix(uint64_t *c, const uint64_t *matrix, const uint64_t *a) {
    v2 sums[N];
    BEC_UNROLL for (int j = 0; j < N; j++) {
        sums[j] = v2_zero();
    }
    for (int word = 0; word < N; word++) {
        const int groups = word < N - 1 ? 16 : (M % 64 + 3) / 4;
        const uint64_t x = a[word] << (64 - 4 * groups);
        v2 bits = _mm256_sllv_epi64(v2_words(x, x), _mm256_set_epi64x(0, 1, 2, 3));
        for (int group = groups - 1; group >= 0; group--) {
            const v2 *images = (const v2 *)&matrix[BEC_MATRIX_INDEX(N, 64 * word + 4 * group, 0)];
            const v2 mask = _mm256_cmpgt_epi64(v2_zero(), bits);
            BEC_UNROLL for (int j = 0; j < N; j++) {
                sums[j] = v2_xor(sums[j], v2_and(mask, _mm256_loadu_si256(&images[j])));
            }
            bits = v2_shl(bits, 4);
        }
    }
    fe result;
    BEC_UNROLL for (int j = 0; j < N; j += 2) {
        const v2 next = sums[j + 1 < N ? j + 1 : j];
        const v2 halves = v2_xor(v2_lows(sums[j], next), v2_highs(sums[j], next));
        result.v[j / 2] = v1_xor(v2_first(halves), v2_second(halves));
    }
    fe_store(c, &result);
}

#include "template/instance.h"
