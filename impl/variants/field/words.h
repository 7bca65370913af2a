/* What the field variants share: bits and shifts of polynomials that are arrays of 64-bit words. */
#ifndef BEC_VARIANTS_FIELD_WORDS_H
#define BEC_VARIANTS_FIELD_WORDS_H

#include "field.h"

/* Calls function(n, ...) with n a constant, so that an inlined function's loops over words unroll. */
#define BEC_WORDS_CASE(n, function, ...) \
    case n:                              \
        function(n, __VA_ARGS__);        \
        break;
#define BEC_WORDS_LAST(n, function, ...) function(n, __VA_ARGS__);
#define BEC_WITH_CONSTANT_WORDS(n, ...) \
    switch (n) {                        \
        BEC_WORDS_CASE(1, __VA_ARGS__)  \
        BEC_WORDS_CASE(2, __VA_ARGS__)  \
        BEC_WORDS_CASE(3, __VA_ARGS__)  \
        BEC_WORDS_CASE(4, __VA_ARGS__)  \
        BEC_WORDS_CASE(5, __VA_ARGS__)  \
        BEC_WORDS_CASE(6, __VA_ARGS__)  \
        BEC_WORDS_CASE(7, __VA_ARGS__)  \
        BEC_WORDS_CASE(8, __VA_ARGS__)  \
        BEC_WORDS_CASE(9, __VA_ARGS__)  \
        BEC_WORDS_CASE(10, __VA_ARGS__) \
    default:                            \
        BEC_WORDS_LAST(11, __VA_ARGS__) \
    }

static inline uint64_t bec_poly_bit(const uint64_t *a, unsigned i) {
    return (a[i / 64] >> (i % 64)) & 1;
}

/* c += z^i */
static inline void bec_poly_flip(uint64_t *c, unsigned i) {
    c[i / 64] ^= UINT64_C(1) << (i % 64);
}

/* c += a z^shift for n words of a. It touches n + 1 words of c, from word shift / 64 on. */
static inline void bec_poly_add_shifted(uint64_t *c, const uint64_t *a, unsigned n, unsigned shift) {
    uint64_t carry = 0;
    c += shift / 64;
    shift %= 64;
    for (unsigned i = 0; i < n; i++) {
        c[i] ^= (a[i] << shift) ^ carry;
        carry = a[i] >> 1 >> (63 - shift);
    }
    c[n] ^= carry;
}

/* With f = z^m + r: the number of terms of r, and their exponents from the highest down to 0. */
static inline unsigned bec_r_terms(const bec_field *F) {
    return F->taps[1] == 0 ? 2 : 4;
}

static inline unsigned bec_r_exponent(const bec_field *F, unsigned term) {
    return term < 3 ? F->taps[term] : 0;
}

static inline bool bec_polynomial_is(const bec_field *F, unsigned m, unsigned k3, unsigned k2, unsigned k1) {
    return F->m == m && F->taps[0] == k3 && F->taps[1] == k2 && F->taps[2] == k1;
}

/* c += z^shift r */
static inline void bec_poly_add_r(const bec_field *F, uint64_t *c, unsigned shift) {
    for (unsigned term = 0; term < bec_r_terms(F); term++)
        bec_poly_flip(c, shift + bec_r_exponent(F, term));
}

/* The positions of the lowest and of the highest set bit of x, which is not 0. */
static inline unsigned bec_lowest_bit_vartime(uint64_t x) {
#ifdef __GNUC__
    return (unsigned)__builtin_ctzll(x);
#else
    unsigned i = 0;
    while (((x >> i) & 1) == 0)
        i++;
    return i;
#endif
}

static inline unsigned bec_highest_bit_vartime(uint64_t x) {
#ifdef __GNUC__
    return 63 - (unsigned)__builtin_clzll(x);
#else
    unsigned i = 63;
    while ((x >> i) == 0)
        i--;
    return i;
#endif
}

#endif
