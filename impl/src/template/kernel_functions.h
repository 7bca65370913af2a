/* The functions of kernels.h. Each loads all its inputs before it stores, so outputs may alias them. */

#define KERNEL_FUNCTION static BEC_NOINLINE

BEC_INLINE fe loaded(const uint64_t *a) {
    fe x;
    fe_load(&x, a);
    return x;
}

BEC_INLINE fe_wide loaded_wide(const uint64_t *a) {
    fe_wide x;
    fe_load_wide(&x, a);
    return x;
}

/* Two elements, in as few fevs as hold them. */
enum { PAIR = GROUPS(2) };

BEC_INLINE void load_pair(fev c[PAIR], const uint64_t *first, const uint64_t *second) {
    gather(c, (const fe[2]){loaded(first), loaded(second)}, 2);
}

BEC_INLINE void store_reduced(uint64_t *c, fe a) {
    fe_normalize(&a);
    fe_store(c, &a);
}

BEC_INLINE void store_reduced_pair(uint64_t *first, uint64_t *second, fev a[PAIR]) {
    fe both[2];
    BEC_UNROLL for (int g = 0; g < PAIR; g++) {
        fev_normalize(&a[g]);
    }
    scatter(both, a, 2);
    fe_store(first, &both[0]);
    fe_store(second, &both[1]);
}

KERNEL_FUNCTION void KERNEL(add)(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    fe x = loaded(a), y = loaded(b);
    fe_add(&x, &x, &y);
    fe_store(c, &x);
}

KERNEL_FUNCTION void KERNEL(mul)(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    fe x = loaded(a), y = loaded(b);
    fe_mul(&x, &x, &y);
    store_reduced(c, x);
}

KERNEL_FUNCTION void KERNEL(sqr)(uint64_t *c, const uint64_t *a) {
    fe x = loaded(a);
    fe_sqr(&x, &x);
    store_reduced(c, x);
}

KERNEL_FUNCTION void KERNEL(sqr4)(uint64_t *c, const uint64_t *a) {
    fe x = loaded(a);
    for (int i = 0; i < 4; i++)
        fe_sqr(&x, &x);
    store_reduced(c, x);
}

/* Bit 2i of x goes to bit i. */
BEC_INLINE uint64_t even_bits(uint64_t x) {
    x &= UINT64_C(0x5555555555555555);
    x = (x | (x >> 1)) & UINT64_C(0x3333333333333333);
    x = (x | (x >> 2)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    x = (x | (x >> 4)) & UINT64_C(0x00ff00ff00ff00ff);
    x = (x | (x >> 8)) & UINT64_C(0x0000ffff0000ffff);
    return (x | (x >> 16)) & UINT32_MAX;
}

/* a = even(z)^2 + z odd(z)^2, so its root is even + sqrt(z) odd. */
KERNEL_FUNCTION void KERNEL(sqrt)(uint64_t *c, const uint64_t *a) {
    static const uint64_t root_z[N] = {FIELD_PARAMETER(ROOT_Z)};
    uint64_t even[N] = {0}, odd[N] = {0};
    BEC_UNROLL for (int i = 0; i < N; i++) {
        even[i / 2] |= even_bits(a[i]) << (i % 2 * 32);
        odd[i / 2] |= even_bits(a[i] >> 1) << (i % 2 * 32);
    }
    KERNEL(mul)(odd, odd, root_z);
    KERNEL(add)(c, even, odd);
}

KERNEL_FUNCTION uint64_t KERNEL(trace)(const uint64_t *a) {
    static const uint64_t mask[N] = {FIELD_PARAMETER(TRACE)};
    uint64_t sum = 0;
    BEC_UNROLL for (int i = 0; i < N; i++) {
        sum ^= a[i] & mask[i];
    }
    BEC_UNROLL for (int i = 0; i < 6; i++) {
        sum ^= sum >> (32 >> i);
    }
    return sum & 1;
}

KERNEL_FUNCTION void KERNEL(linear)(uint64_t *c, const uint64_t *matrix, const uint64_t *a) {
    apply_matrix(c, matrix, a);
}

KERNEL_FUNCTION void KERNEL(mul_ab_ac)(uint64_t *ab, uint64_t *ac, const uint64_t *a, const uint64_t *b,
                                       const uint64_t *c) {
    fev x[PAIR], y[PAIR];
    load_pair(x, a, a);
    load_pair(y, b, c);
    BEC_UNROLL for (int g = 0; g < PAIR; g++) {
        fev_mul(&x[g], &x[g], &y[g]);
    }
    store_reduced_pair(ab, ac, x);
}

KERNEL_FUNCTION void KERNEL(mul_ab_cd)(uint64_t *r, const uint64_t *a, const uint64_t *b, const uint64_t *c,
                                       const uint64_t *d) {
    fe w = loaded(a), x = loaded(b), y = loaded(c), z = loaded(d);
    fe_mul_ab_cd(&w, &w, &x, &y, &z);
    store_reduced(r, w);
}

KERNEL_FUNCTION void KERNEL(mul_pair)(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    fev x[PAIR], y[PAIR];
    load_pair(x, a, a + N);
    load_pair(y, b, b + N);
    BEC_UNROLL for (int g = 0; g < PAIR; g++) {
        fev_mul(&x[g], &x[g], &y[g]);
    }
    store_reduced_pair(c, c + N, x);
}

KERNEL_FUNCTION void KERNEL(sqr_pair)(uint64_t *c, const uint64_t *a) {
    fev x[PAIR];
    load_pair(x, a, a + N);
    BEC_UNROLL for (int g = 0; g < PAIR; g++) {
        fev_sqr(&x[g], &x[g]);
    }
    store_reduced_pair(c, c + N, x);
}

KERNEL_FUNCTION void KERNEL(mul_ab_cd_pair)(uint64_t *r, const uint64_t *a, const uint64_t *b,
                                            const uint64_t *c, const uint64_t *d) {
    fev w[PAIR], x[PAIR], y[PAIR], z[PAIR];
    load_pair(w, a, a + N);
    load_pair(x, b, b + N);
    load_pair(y, c, c + N);
    load_pair(z, d, d + N);
    BEC_UNROLL for (int g = 0; g < PAIR; g++) {
        fev_mul_ab_cd(&w[g], &w[g], &x[g], &y[g], &z[g]);
    }
    store_reduced_pair(r, r + N, w);
}

KERNEL_FUNCTION void KERNEL(mul_wide)(uint64_t *c, const uint64_t *a, const uint64_t *b) {
    const fe x = loaded(a), y = loaded(b);
    fe_wide product;
    fe_mul_wide(&product, &x, &y);
    fe_store_wide(c, &product);
}

KERNEL_FUNCTION void KERNEL(sqr_wide)(uint64_t *c, const uint64_t *a) {
    const fe x = loaded(a);
    fe_wide square;
    fe_sqr_wide(&square, &x);
    fe_store_wide(c, &square);
}

KERNEL_FUNCTION void KERNEL(normalize)(uint64_t *c, const uint64_t *a) {
    store_reduced(c, loaded(a));
}

#define REDUCTION(name, schedule, store)                                \
    KERNEL_FUNCTION void KERNEL(name)(uint64_t *c, const uint64_t *a) { \
        const fe_wide wide = loaded_wide(a);                            \
        fe x;                                                           \
        schedule(&x, &wide);                                            \
        store;                                                          \
    }

REDUCTION(reduce_loose, fe_reduce, fe_store(c, &x))
REDUCTION(reduce, fe_reduce, store_reduced(c, x))
REDUCTION(reduce_shift, fe_reduce_shift, store_reduced(c, x))
#ifdef HAVE_CLMUL
REDUCTION(reduce_clmul, fe_reduce_clmul, store_reduced(c, x))
#endif
#if POLYNOMIAL_IS(283, 12, 7, 5)
REDUCTION(reduce_factored, fe_reduce_factored, fe_store(c, &x))
#endif
