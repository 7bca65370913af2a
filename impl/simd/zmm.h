/* Four lanes: a 512-bit register as four independent copies of what sse.h describes. */
#ifndef BEC_SIMD_ZMM_H
#define BEC_SIMD_ZMM_H

#include "avx2.h"

typedef __m512i v4;

#define v4_zero _mm512_setzero_si512
#define v4_xor _mm512_xor_si512
#define v4_and _mm512_and_si512
#define v4_shl(a, bits) _mm512_slli_epi64(a, (unsigned char)(bits))
#define v4_shr(a, bits) _mm512_srli_epi64(a, (unsigned char)(bits))
#define v4_lows _mm512_unpacklo_epi64
#define v4_highs _mm512_unpackhi_epi64
#define v4_zip_low _mm512_unpacklo_epi8
#define v4_zip_high _mm512_unpackhi_epi8
#define v4_clmul_low(a, b) _mm512_clmulepi64_epi128(a, b, 0x00)
#define v4_clmul_high(a, b) _mm512_clmulepi64_epi128(a, b, 0x11)
#define v4_clmul_cross(a, b) _mm512_clmulepi64_epi128(a, b, 0x01)

/* Each byte times an 8 by 8 bit matrix, whose byte 7 - i is the row of bit i. */
#define v1_map_bytes(a, matrix) _mm_gf2p8affine_epi64_epi8(a, v1_words(matrix, matrix), 0)
#define v2_map_bytes(a, matrix) _mm256_gf2p8affine_epi64_epi8(a, v2_words(matrix, matrix), 0)
#define v4_map_bytes(a, matrix) _mm512_gf2p8affine_epi64_epi8(a, v4_words(matrix, matrix), 0)

BEC_INLINE v4 v4_words(uint64_t low, uint64_t high) {
    return _mm512_set4_epi64((long long)high, (long long)low, (long long)high, (long long)low);
}

BEC_INLINE v4 v4_straddle(v4 a, v4 b) {
    return _mm512_castpd_si512(_mm512_shuffle_pd(_mm512_castsi512_pd(a), _mm512_castsi512_pd(b), 0x55));
}

BEC_INLINE v4 v4_join(v2 first, v2 second) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(first), second, 1);
}

/* Word i is word index[i] of a and then b. In these forms a compiler picks the best instruction for a
 * constant index. */
#ifdef __clang__
#define v4_permute(a, b, index) _mm512_permutex2var_epi64(a, index, b)
#else
#define v4_permute __builtin_shuffle
#endif

#define v4_first _mm512_castsi512_si256
#define v4_second(a) _mm512_extracti64x4_epi64(a, 1)

/* Each word's top bit, in all its bits. No secret goes into a mask register: a compiler may then put the mask
 * on a load, and which memory is read would depend on it. */
BEC_INLINE v4 v4_signs(v4 a) {
    v4 signs = a >> 63;
#if defined(__AVX512F__) && !BEC_HAS_FEATURE(memory_sanitizer)
    __asm__("" : "+v"(signs));
#endif
    return signs;
}

#endif
