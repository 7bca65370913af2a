/* Numbers in fragments of at most 32 bits, for the multiplications of Fong et al. (2003), section 2.2. */
#ifndef BEC_VARIANTS_FRAGMENTS_H
#define BEC_VARIANTS_FRAGMENTS_H

#include "compiler.h"

/* The paper's code is specialised to the length of P-224. Ours is to the nearest in 64-bit words. */
enum { BEC_FIXED_WORDS = 4 };

#define FRAGMENTS(bits) ((64 * BEC_FIXED_WORDS + (bits) - 1) / (bits))

/* Fragment i of a factor. */
BEC_INLINE uint64_t fragment(const uint64_t *a, size_t i, unsigned bits) {
    const size_t word = i * bits / 64, shift = i * bits % 64;
    uint64_t x = a[word] >> shift;
    if (shift + bits > 64 && word + 1 < BEC_FIXED_WORDS)
        x |= a[word + 1] << (64 - shift);
    return x & ((UINT64_C(1) << bits) - 1);
}

/* Makes x fragment i of a product, whose lower fragments are there. What does not fit is dropped. */
BEC_INLINE void put_fragment(uint64_t *c, size_t i, unsigned bits, uint64_t x) {
    const size_t n = 2 * (size_t)BEC_FIXED_WORDS, word = i * bits / 64, shift = i * bits % 64;
    if (word < n)
        c[word] = shift == 0 ? x : c[word] | x << shift;
    if (shift + bits > 64 && word + 1 < n)
        c[word + 1] = x >> (64 - shift);
}

/* c = ab as in x86/sse2_integers.h, by product scanning on 32-bit digits in general-purpose registers. */
void bec_mw_mul_classical(uint64_t *c, const uint64_t *a, const uint64_t *b);

#endif
