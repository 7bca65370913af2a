#include "multiword.h"

#include <string.h>

#include "secret.h"

/* Evaluates an expression in `length`, which is n. For the lengths of scalars that is a constant, so that the
 * loops of an inlined function become straight code. */
#define LENGTH_CASE(count, ...)      \
    case count: {                    \
        const size_t length = count; \
        __VA_ARGS__;                 \
        break;                       \
    }
#if BEC_UNROLLS
#define WITH_LENGTH(n, ...)          \
    switch (n) {                     \
        LENGTH_CASE(2, __VA_ARGS__)  \
        LENGTH_CASE(3, __VA_ARGS__)  \
        LENGTH_CASE(4, __VA_ARGS__)  \
        LENGTH_CASE(5, __VA_ARGS__)  \
        LENGTH_CASE(6, __VA_ARGS__)  \
        LENGTH_CASE(7, __VA_ARGS__)  \
        LENGTH_CASE(8, __VA_ARGS__)  \
        LENGTH_CASE(9, __VA_ARGS__)  \
        LENGTH_CASE(10, __VA_ARGS__) \
    default: {                       \
        const size_t length = n;     \
        __VA_ARGS__;                 \
    }                                \
    }
#else
#define WITH_LENGTH(n, ...)  \
    const size_t length = n; \
    __VA_ARGS__
#endif

#if BEC_UNROLLS && !defined(__clang__)
#define EACH_WORD _Pragma("GCC unroll 10") for
#else
#define EACH_WORD for /* clang unrolls a short loop of constant length unasked */
#endif

/* c + B carry = a + (b xor flip) + carry */
BEC_INLINE uint64_t add(uint64_t *c, const uint64_t *a, const uint64_t *b, uint64_t flip, uint64_t carry,
                        size_t n) {
    EACH_WORD(size_t i = 0; i < n; i++) {
        c[i] = bec_mul_add(&carry, a[i], 1, b[i] ^ flip, carry);
    }
    return carry;
}

/* c + B carry = c + (a xor flip) k + carry */
BEC_INLINE uint64_t add_multiple(uint64_t *c, const uint64_t *a, uint64_t flip, uint64_t k, uint64_t carry,
                                 size_t n) {
    EACH_WORD(size_t i = 0; i < n; i++) {
        c[i] = bec_mul_add(&carry, a[i] ^ flip, k, c[i], carry);
    }
    return carry;
}

BEC_STEP uint64_t bec_mw_add(uint64_t *c, const uint64_t *a, const uint64_t *b, size_t n) {
    uint64_t carry;
    WITH_LENGTH(n, carry = add(c, a, b, 0, 0, length));
    return carry;
}

BEC_STEP uint64_t bec_mw_sub(uint64_t *c, const uint64_t *a, const uint64_t *b, size_t n) {
    uint64_t carry;
    WITH_LENGTH(n, carry = add(c, a, b, UINT64_MAX, 1, length)); /* a - b = a + ~b + 1 - B */
    return carry ^ 1;
}

BEC_STEP uint64_t bec_mw_addmul(uint64_t *c, const uint64_t *a, uint64_t k, size_t n) {
    uint64_t carry;
    WITH_LENGTH(n, carry = add_multiple(c, a, 0, k, 0, length));
    return carry;
}

BEC_STEP void bec_mw_addmul_signed(uint64_t *c, const uint64_t *a, int64_t k, size_t n) {
    const uint64_t negative = bec_mask((uint64_t)k >> 63), size = ((uint64_t)k ^ negative) - negative;
    WITH_LENGTH(n, add_multiple(c, a, negative, size, size & negative, length)); /* -a = ~a + 1 */
}

BEC_INLINE void product(uint64_t *restrict c, const uint64_t *a, const uint64_t *b, size_t n) {
    memset(c, 0, n * sizeof *c);
    for (size_t i = 0; i < n; i++)
        c[n + i] = add_multiple(c + i, a, 0, b[i], 0, n);
}

BEC_STEP void bec_mw_mul(uint64_t *c, const uint64_t *a, const uint64_t *b, size_t n) {
    WITH_LENGTH(n, product(c, a, b, length));
}

BEC_STEP void bec_mw_addmul_low(uint64_t *c, const uint64_t *a, const uint64_t *b, size_t count, size_t n) {
    for (size_t i = 0; i < count; i++) {
        WITH_LENGTH(n - i, add_multiple(c + i, a, 0, b[i], 0, length));
    }
}

BEC_STEP void bec_mw_shift_right(uint64_t *c, const uint64_t *a, unsigned shift, size_t n) {
    for (size_t i = 0; i + 1 < n; i++)
        c[i] = (a[i] >> shift) | (a[i + 1] << (64 - shift));
    c[n - 1] = (uint64_t)((int64_t)a[n - 1] >> shift);
}

BEC_INLINE void choose(uint64_t *c, uint64_t mask, const uint64_t *a, const uint64_t *b, size_t n) {
    EACH_WORD(size_t i = 0; i < n; i++) {
        c[i] = (a[i] & mask) | (b[i] & ~mask);
    }
}

BEC_STEP void bec_mw_select(uint64_t *c, uint64_t bit, const uint64_t *a, const uint64_t *b, size_t n) {
    WITH_LENGTH(n, choose(c, bec_mask(bit), a, b, length));
}

uint64_t bec_mw_is_zero(const uint64_t *a, size_t n) {
    uint64_t any = 0;
    for (size_t i = 0; i < n; i++)
        any |= a[i];
    return bec_is_zero(any);
}

uint64_t bec_mw_equal(const uint64_t *a, const uint64_t *b, size_t n) {
    uint64_t any = 0;
    for (size_t i = 0; i < n; i++)
        any |= a[i] ^ b[i];
    return bec_is_zero(any);
}

/* With a constant count, compilers make each of these one access and a byte swap. */
BEC_INLINE uint64_t decode_word(const uint8_t *bytes, size_t count) {
    uint64_t word = 0;
    BEC_UNROLL for (size_t j = 0; j < 8; j++) {
        word |= j < count ? (uint64_t)bytes[count - 1 - j] << (8 * j) : 0;
    }
    return word;
}

BEC_INLINE void encode_word(uint8_t *bytes, size_t count, uint64_t word) {
    BEC_UNROLL for (size_t j = 0; j < 8; j++) {
        if (j < count)
            bytes[count - 1 - j] = (uint8_t)(word >> (8 * j));
    }
}

BEC_STEP void bec_mw_decode(uint64_t *c, size_t n, const uint8_t *bytes, size_t length) {
    size_t i = 0;
    for (; length >= 8; length -= 8)
        c[i++] = decode_word(bytes + length - 8, 8);
    for (; i < n; i++, length = 0)
        c[i] = decode_word(bytes, length);
}

BEC_STEP void bec_mw_encode(uint8_t *bytes, size_t length, const uint64_t *a) {
    for (; length >= 8; length -= 8)
        encode_word(bytes + length - 8, 8, *a++);
    if (length > 0)
        encode_word(bytes, length, *a);
}

unsigned bec_mw_bit_length_vartime(const uint64_t *a, size_t n) {
    while (n > 1 && a[n - 1] == 0)
        n--;
    unsigned length = 64 * (unsigned)(n - 1);
    for (uint64_t top = a[n - 1]; top != 0; top >>= 1)
        length++;
    return length;
}
