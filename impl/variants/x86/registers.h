/* Between arrays of words and 128-bit registers. */
#ifndef BEC_VARIANTS_X86_REGISTERS_H
#define BEC_VARIANTS_X86_REGISTERS_H

#include <immintrin.h>

#include "compiler.h"

/* Words 2i and 2i + 1 of the n words of a, with zeros past the end. */
BEC_INLINE __m128i load_register(const uint64_t *a, size_t n, size_t i) {
    if (2 * i >= n)
        return _mm_setzero_si128();
    const void *first = a + 2 * i;
    return 2 * i + 1 < n ? _mm_loadu_si128(first) : _mm_loadl_epi64(first);
}

BEC_INLINE void store_register(uint64_t *c, size_t i, __m128i x) {
    _mm_storeu_si128((void *)(c + 2 * i), x);
}

BEC_INLINE __m128i add(__m128i x, __m128i y) {
    return _mm_xor_si128(x, y);
}

#endif
