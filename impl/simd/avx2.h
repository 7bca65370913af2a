/* Two lanes: a 256-bit register as two independent copies of what sse.h describes. */
#ifndef BEC_SIMD_AVX2_H
#define BEC_SIMD_AVX2_H

#include "sse.h"

typedef __m256i v2;

#define v2_zero _mm256_setzero_si256
#define v2_xor _mm256_xor_si256
#define v2_and _mm256_and_si256
#define v2_shl _mm256_slli_epi64
#define v2_shr _mm256_srli_epi64
#define v2_lows _mm256_unpacklo_epi64
#define v2_highs _mm256_unpackhi_epi64
#define v2_lookup _mm256_shuffle_epi8
#define v2_zip_low _mm256_unpacklo_epi8
#define v2_zip_high _mm256_unpackhi_epi8
#define v2_clmul_low(a, b) _mm256_clmulepi64_epi128(a, b, 0x00)
#define v2_clmul_high(a, b) _mm256_clmulepi64_epi128(a, b, 0x11)
#define v2_clmul_cross(a, b) _mm256_clmulepi64_epi128(a, b, 0x01)

BEC_INLINE v2 v2_words(uint64_t low, uint64_t high) {
    return _mm256_set_epi64x((long long)high, (long long)low, (long long)high, (long long)low);
}

BEC_INLINE v2 v2_straddle(v2 a, v2 b) {
    return _mm256_castpd_si256(_mm256_shuffle_pd(_mm256_castsi256_pd(a), _mm256_castsi256_pd(b), 5));
}

BEC_INLINE v2 v2_join(v1 first, v1 second) {
    return _mm256_set_m128i(second, first);
}

#define v2_first _mm256_castsi256_si128
#define v2_second(a) _mm256_extracti128_si256(a, 1)

#endif
