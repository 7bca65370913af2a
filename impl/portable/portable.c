/* The portable backend: 64-bit C, for any field. */
#include "clmul.h"
#include "secret.h"
#include "shape.h"

typedef struct {
    uint64_t w[N];
} fe;

typedef struct {
    uint64_t w[2 * N];
} fe_wide;

typedef uint64_t fe_mask;

BEC_INLINE void copy_words(uint64_t *c, const uint64_t *a, int count) {
    BEC_UNROLL for (int i = 0; i < count; i++) {
        c[i] = a[i];
    }
}

BEC_INLINE void fe_load(fe *c, const uint64_t *a) {
    copy_words(c->w, a, N);
}

BEC_INLINE void fe_store(uint64_t *c, const fe *a) {
    copy_words(c, a->w, N);
}

BEC_INLINE void fe_load_wide(fe_wide *c, const uint64_t *a) {
    copy_words(c->w, a, 2 * N);
}

BEC_INLINE void fe_store_wide(uint64_t *c, const fe_wide *a) {
    copy_words(c, a->w, 2 * N);
}

BEC_INLINE void fe_add(fe *c, const fe *a, const fe *b) {
    BEC_UNROLL for (int i = 0; i < N; i++) {
        c->w[i] = a->w[i] ^ b->w[i];
    }
}

BEC_INLINE void fe_add_wide(fe_wide *c, const fe_wide *a) {
    BEC_UNROLL for (int i = 0; i < 2 * N; i++) {
        c->w[i] ^= a->w[i];
    }
}

BEC_INLINE fe_mask fe_mask_equal(uint32_t a, uint32_t b) {
    return bec_mask(bec_is_zero(a ^ b));
}

BEC_INLINE void fe_add_masked(fe *c, const fe *a, fe_mask mask) {
    BEC_UNROLL for (int i = 0; i < N; i++) {
        c->w[i] ^= a->w[i] & mask;
    }
}

/* c = ab on n words each, with n(n + 1)/2 products: a_i b_j + a_j b_i = (a_i + a_j)(b_i + b_j) + a_i b_i +
 * a_j b_j. */
BEC_INLINE void multiply_by_pairs(uint64_t *c, const uint64_t *a, const uint64_t *b, int n) {
    BEC_UNROLL for (int i = 0; i < 2 * n; i++) {
        c[i] = 0;
    }
    BEC_UNROLL for (int i = 0; i < n; i++) {
        const double_word diagonal = clmul64(a[i], b[i]);
        BEC_UNROLL for (int j = 0; j < n; j++) {
            double_word term = diagonal;
            if (j < i) {
                const double_word cross = clmul64(a[i] ^ a[j], b[i] ^ b[j]);
                term.low ^= cross.low;
                term.high ^= cross.high;
            }
            c[i + j] ^= term.low;
            c[i + j + 1] ^= term.high;
        }
    }
}

/* Defines one level of Karatsuba's method over `inner`, for more than `least` words. */
#define KARATSUBA(name, inner, least)                                                                     \
    BEC_INLINE void name(uint64_t *c, const uint64_t *a, const uint64_t *b, int n) {                      \
        if (n <= (least)) {                                                                               \
            inner(c, a, b, n);                                                                            \
            return;                                                                                       \
        }                                                                                                 \
        const int low = (n + 1) / 2, high = n / 2;                                                        \
        uint64_t a_sum[BEC_MAX_WORDS] = {0}, b_sum[BEC_MAX_WORDS] = {0}, middle[2 * BEC_MAX_WORDS] = {0}; \
        BEC_UNROLL for (int i = 0; i < low; i++) {                                                        \
            a_sum[i] = a[i] ^ (i < high ? a[low + i] : 0);                                                \
            b_sum[i] = b[i] ^ (i < high ? b[low + i] : 0);                                                \
        }                                                                                                 \
        inner(c, a, b, low);                                                                              \
        inner(&c[low + low], a + low, b + low, high);                                                     \
        inner(middle, a_sum, b_sum, low);                                                                 \
        BEC_UNROLL for (int i = 0; i < 2 * low; i++) {                                                    \
            middle[i] ^= c[i] ^ (i < 2 * high ? c[2 * low + i] : 0);                                      \
        }                                                                                                 \
        BEC_UNROLL for (int i = 0; i < n; i++) {                                                          \
            c[low + i] ^= middle[i];                                                                      \
        }                                                                                                 \
    }

KARATSUBA(karatsuba_once, multiply_by_pairs, 3)
KARATSUBA(karatsuba_twice, karatsuba_once, 6)

static BEC_NOINLINE void fe_mul_wide(fe_wide *c, const fe *a, const fe *b) {
    karatsuba_twice(c->w, a->w, b->w, N);
}

/* Bit i of the low half of x goes to bit 2i. */
BEC_INLINE uint64_t spread(uint64_t x) {
    x &= UINT32_MAX;
    x = (x | (x << 16)) & UINT64_C(0x0000ffff0000ffff);
    x = (x | (x << 8)) & UINT64_C(0x00ff00ff00ff00ff);
    x = (x | (x << 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    x = (x | (x << 2)) & UINT64_C(0x3333333333333333);
    return (x | (x << 1)) & UINT64_C(0x5555555555555555);
}

BEC_INLINE void fe_sqr_wide(fe_wide *c, const fe *a) {
    BEC_UNROLL for (int i = 0; i < 2 * N; i++) {
        c->w[i] = spread(a->w[i / 2] >> (i % 2 * 32));
    }
}

/* c += t z^position r(z), of which the words from `count` on are known to be zero. */
BEC_INLINE void fold(uint64_t *c, int count, uint64_t t, int position) {
    BEC_UNROLL for (int i = 0; i < TAPS; i++) {
        const int word = (position + TAP(i)) / 64, bit = (position + TAP(i)) % 64;
        c[word] ^= t << bit;
        if (bit != 0 && word + 1 < count)
            c[word + 1] ^= t >> (64 - bit);
    }
}

/* The q of shape.h, for t < 2^bits. */
BEC_INLINE uint64_t quotient(uint64_t t, int bits) {
    BEC_UNROLL for (int j = 0; j < QUOTIENT_ROUNDS; j++) {
        const uint64_t before = t;
        BEC_UNROLL for (int i = 0; i < TAPS; i++) {
            if (GAP(i, j) < bits)
                t ^= before >> (GAP(i, j) % 64);
        }
    }
    return t;
}

/* Clears the words above the low N, from the top down. */
BEC_INLINE void fe_reduce(fe *c, const fe_wide *a) {
    fe_wide t = *a;
    BEC_UNROLL for (int i = 2 * N - 1; i >= N; i--) {
        fold(t.w, 2 * N, quotient(t.w[i], 64), 64 * i - M);
    }
    fe_load(c, t.w);
}

#define fe_reduce_shift fe_reduce

BEC_INLINE void fe_normalize(fe *c) {
    fold(c->w, N, quotient(c->w[N - 1] >> (M % 64), SPARE), 0);
    c->w[N - 1] &= TOP_MASK;
}

#if POLYNOMIAL_IS(283, 12, 7, 5)
/* p += p z^k, on five words. */
BEC_INLINE void times_binomial(uint64_t *p, int k) {
    BEC_UNROLL for (int i = 4; i >= 0; i--) {
        p[i] ^= (p[i] << k) ^ (i > 0 ? p[i - 1] >> (64 - k) : 0);
    }
}

/* The idea of Aranha et al. (2012), Algorithm 2, on 64-bit words: a = p1 z^283 + p0 = p1 (z^7 + 1)(z^5 + 1) +
 * p0. */
BEC_INLINE void fe_reduce_factored(fe *c, const fe_wide *a) {
    uint64_t p1[5];
    BEC_UNROLL for (int i = 0; i < 5; i++) {
        p1[i] = (a->w[i + 4] >> 27) ^ (i < 4 ? a->w[i + 5] << 37 : 0);
    }
    times_binomial(p1, 7);
    times_binomial(p1, 5);
    uint64_t t = p1[4] >> 27;
    t ^= t << 5;
    t ^= t << 7;
    BEC_UNROLL for (int i = 0; i < 5; i++) {
        c->w[i] = a->w[i] ^ p1[i];
    }
    c->w[0] ^= t;
    c->w[4] &= TOP_MASK;
}
#endif

BEC_INLINE void apply_matrix(uint64_t *c, const uint64_t *matrix, const uint64_t *a) {
    fe sum = {{0}};
    for (int group = 0; group < (M + 3) / 4; group++) {
        const uint64_t bits = a[group / 16] >> (group % 16 * 4);
        BEC_UNROLL for (int i = 0; i < 4; i++) {
            const uint64_t mask = bec_mask((bits >> i) & 1);
            BEC_UNROLL for (int j = 0; j < N; j++) {
                sum.w[j] ^= matrix[BEC_MATRIX_INDEX(N, i, j)] & mask;
            }
        }
        matrix += BEC_MATRIX_INDEX(N, 4, 0);
    }
    fe_store(c, &sum);
}

#define FE(name) fe##name
#define PRODUCT static BEC_NOINLINE
#define SQUARE PRODUCT
#include "template/products.h"

#include "template/instance.h"
