/* One lane: a 128-bit register as two 64-bit words, low and high. */
#ifndef BEC_SIMD_SSE_H
#define BEC_SIMD_SSE_H

#include <immintrin.h>

#include "compiler.h"

typedef __m128i v1;

#define v1_zero _mm_setzero_si128
#define v1_xor _mm_xor_si128
#define v1_and _mm_and_si128
#define v1_shl _mm_slli_epi64 /* of each word */
#define v1_shr _mm_srli_epi64
#define v1_lows _mm_unpacklo_epi64  /* (a.low, b.low) */
#define v1_highs _mm_unpackhi_epi64 /* (a.high, b.high) */
#define v1_lookup _mm_shuffle_epi8  /* byte i is a[b[i]] */
#define v1_zip_low _mm_unpacklo_epi8
#define v1_zip_high _mm_unpackhi_epi8
#define v1_clmul_low(a, b) _mm_clmulepi64_si128(a, b, 0x00)
#define v1_clmul_high(a, b) _mm_clmulepi64_si128(a, b, 0x11)
#define v1_clmul_cross(a, b) _mm_clmulepi64_si128(a, b, 0x01) /* a.high b.low */
#define v1_window(a, b, start) _mm_alignr_epi8(b, a, start)   /* 16 bytes of a and then b */

BEC_INLINE v1 v1_words(uint64_t low, uint64_t high) {
    return _mm_set_epi64x((long long)high, (long long)low);
}

/* (a.high, b.low) */
BEC_INLINE v1 v1_straddle(v1 a, v1 b) {
    return _mm_castpd_si128(_mm_shuffle_pd(_mm_castsi128_pd(a), _mm_castsi128_pd(b), 1));
}

BEC_INLINE v1 v1_load(const uint64_t *words) {
    return _mm_loadu_si128((const v1 *)words);
}

BEC_INLINE v1 v1_load_low(const uint64_t *word) {
    return _mm_loadl_epi64((const v1 *)word);
}

BEC_INLINE void v1_store(uint64_t *words, v1 a) {
    _mm_storeu_si128((v1 *)words, a);
}

BEC_INLINE void v1_store_low(uint64_t *word, v1 a) {
    _mm_storel_epi64((v1 *)word, a);
}

/* All ones if a == b. The offsets make a constant b one load, where GCC would build it in three steps. */
BEC_INLINE v1 v1_equal(uint32_t a, uint32_t b) {
    const v1 offsets = _mm_set_epi32(3, 2, 1, 0);
    return _mm_cmpeq_epi32(v1_xor(_mm_set1_epi32((int)a), offsets), v1_xor(_mm_set1_epi32((int)b), offsets));
}

#endif
