#include "sse2_integers.h"

#include <emmintrin.h>

#include "fragments.h"

enum { BITS = 28, MOST = FRAGMENTS(BITS) };
_Static_assert(MOST < 1 << (64 - 2 * BITS), "a column's products and its carry must fit in 64 bits");

BEC_INLINE void load_fragments(__m128i *x, const uint64_t *a, unsigned bits) {
    BEC_UNROLL for (size_t i = 0; i < FRAGMENTS(bits); i++) {
        x[i] = _mm_cvtsi64_si128((long long)fragment(a, i, bits));
    }
}

BEC_INLINE uint64_t low_word(__m128i x) {
    return (uint64_t)_mm_cvtsi128_si64(x);
}

/* Algorithm 14.12 of Menezes et al. (1996). w + xy + carry is at most 2^64 - 1, so no sum overflows. */
void bec_mw_mul_sse2_operands(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    const size_t t = FRAGMENTS(32);
    const __m128i digit = _mm_cvtsi32_si128(-1);
    __m128i x[MOST], y[MOST], w[2 * MOST];
    load_fragments(x, a, 32);
    load_fragments(y, b, 32);
    BEC_UNROLL for (size_t i = 0; i < t; i++) {
        __m128i carry = _mm_setzero_si128();
        BEC_UNROLL for (size_t j = 0; j < t; j++) {
            __m128i sum = _mm_add_epi64(_mm_mul_epu32(x[j], y[i]), carry);
            if (i > 0)
                sum = _mm_add_epi64(sum, w[i + j]);
            w[i + j] = _mm_and_si128(sum, digit);
            carry = _mm_srli_epi64(sum, 32);
        }
        w[i + t] = carry;
    }
    BEC_UNROLL for (size_t k = 0; k < 2 * t; k++) {
        put_fragment(c, k, 32, low_word(w[k]));
    }
}

/* Example 2.2: more products, and one shift for a column in place of one for each of them. */
void bec_mw_mul_sse2_products(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    const size_t t = FRAGMENTS(BITS);
    __m128i x[MOST], y[MOST], sum = _mm_setzero_si128();
    load_fragments(x, a, BITS);
    load_fragments(y, b, BITS);
    BEC_UNROLL for (size_t k = 0; k < 2 * t; k++) {
        BEC_UNROLL for (size_t i = k < t ? 0 : k - t + 1; i <= k && i < t; i++) {
            sum = _mm_add_epi64(sum, _mm_mul_epu32(x[i], y[k - i]));
        }
        put_fragment(c, k, BITS, low_word(sum) & ((1U << BITS) - 1));
        sum = _mm_srli_epi64(sum, BITS);
    }
}
