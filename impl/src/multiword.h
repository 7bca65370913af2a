/* Natural numbers as n >= 1 little-endian 64-bit words, with B = 2^(64n). Read modulo B, they serve as two's
 * complement integers too. The time taken depends on lengths and shift counts only. An output may be the same
 * array as an input. */
#ifndef BEC_MULTIWORD_H
#define BEC_MULTIWORD_H

#include "compiler.h"

/* a b + c + d, which always fits in two words: returns the low one. */
static inline uint64_t bec_mul_add(uint64_t *high, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
#ifdef BEC_HAVE_INT128
    const bec_uint128 sum = (bec_uint128)a * b + c + d;
    *high = (uint64_t)(sum >> 64);
#if BEC_HAS_FEATURE(memory_sanitizer)
    /* It follows no carry, and would take the high word for public. */
    static const volatile uint64_t zero = 0;
    *high += (uint64_t)sum * zero;
#endif
    return (uint64_t)sum;
#else
    const uint64_t a0 = a & UINT32_MAX, a1 = a >> 32, b0 = b & UINT32_MAX, b1 = b >> 32;
    const uint64_t low = a0 * b0 + (c & UINT32_MAX) + (d & UINT32_MAX);
    const uint64_t left = a1 * b0 + (low >> 32) + (c >> 32);
    const uint64_t right = a0 * b1 + (left & UINT32_MAX) + (d >> 32);
    *high = a1 * b1 + (left >> 32) + (right >> 32);
    return (right << 32) | (low & UINT32_MAX);
#endif
}

/* c + B carry = a + b; returns the carry. */
uint64_t bec_mw_add(uint64_t *c, const uint64_t *a, const uint64_t *b, size_t n);

/* c - B borrow = a - b; returns the borrow. */
uint64_t bec_mw_sub(uint64_t *c, const uint64_t *a, const uint64_t *b, size_t n);

/* c + B carry = c + a k; returns the carry. */
uint64_t bec_mw_addmul(uint64_t *c, const uint64_t *a, uint64_t k, size_t n);

/* c = c + a k modulo B, for a k of either sign. */
void bec_mw_addmul_signed(uint64_t *c, const uint64_t *a, int64_t k, size_t n);

/* c = ab, in 2n words that are apart from a and b. */
void bec_mw_mul(uint64_t *c, const uint64_t *a, const uint64_t *b, size_t n);

/* c = c + ab modulo B, for b of `count` <= n words, and c apart from a and b. */
void bec_mw_addmul_low(uint64_t *c, const uint64_t *a, const uint64_t *b, size_t count, size_t n);

/* c = floor(a / 2^shift) for a signed a and 0 < shift < 64. */
void bec_mw_shift_right(uint64_t *c, const uint64_t *a, unsigned shift, size_t n);

/* c = a if the bit is set, else b. */
void bec_mw_select(uint64_t *c, uint64_t bit, const uint64_t *a, const uint64_t *b, size_t n);

/* The bits a == 0 and a == b. */
uint64_t bec_mw_is_zero(const uint64_t *a, size_t n);
uint64_t bec_mw_equal(const uint64_t *a, const uint64_t *b, size_t n);

/* Between words and `length` <= 8n big-endian bytes. Encoding drops what does not fit. */
void bec_mw_decode(uint64_t *c, size_t n, const uint8_t *bytes, size_t length);
void bec_mw_encode(uint8_t *bytes, size_t length, const uint64_t *a);

/* The number of bits of a, not counting leading zeros. */
unsigned bec_mw_bit_length_vartime(const uint64_t *a, size_t n);

#endif
