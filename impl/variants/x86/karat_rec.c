/* Karatsuba's recursion as Negre and Robert (2013) give it. The functions for N words call those for the
 * h = ceil(N/2) words of the low half and the N - h of the high half, so the compiler can inline the
 * recursion.
 *
 * Word i of every operand sits in the low half of register i, and a product is the sum of its 2N - 1
 * registers R[i] z^(64i). These overlap by a word, which is resolved once, at the end. */
#include "field_x86.h"

#include "field/words.h"
#include "registers.h"

typedef __m128i word;

BEC_INLINE word mult64(word a, word b) {
    return _mm_clmulepi64_si128(a, b, 0x00);
}

/* A2 = A0 + A1 */
BEC_INLINE void add_halves(word *A2, const word *A, int h, int l) {
    BEC_UNROLL for (int i = 0; i < h; i++) {
        A2[i] = i < l ? add(A[i], A[h + i]) : A[i];
    }
}

/* R = R0 + (R0 + R1 + R2) X + R1 X^2 with X = z^(64h), where R0 and R1 are already in place. */
BEC_INLINE void reconstruct(word *R, word *R2, int h, int l) {
    R[h + h - 1] = _mm_setzero_si128();
    BEC_UNROLL for (int i = 0; i < 2 * h - 1; i++) {
        R2[i] = add(R2[i], i < 2 * l - 1 ? add(R[i], R[h + h + i]) : R[i]);
    }
    BEC_UNROLL for (int i = 0; i < 2 * h - 1; i++) {
        R[h + i] = add(R[h + i], R2[i]);
    }
}

static inline void karat_rec_1(word *R, const word *A, const word *B) {
    *R = mult64(*A, *B);
}

static inline void karat_rec_abac_1(word *R, word *S, const word *A, const word *B, const word *C) {
    *R = mult64(*A, *B);
    *S = mult64(*A, *C);
}

static inline void karat_rec_abcd_1(word *R, const word *A, const word *B, const word *C, const word *D) {
    *R = add(mult64(*A, *B), mult64(*C, *D));
}

#define KARAT_REC(N, h, l)                                                                                 \
    static inline void karat_rec_##N(word *R, const word *A, const word *B) {                              \
        word A2[h], B2[h], R2[(h) + (h) - 1];                                                              \
        add_halves(A2, A, h, l);                                                                           \
        add_halves(B2, B, h, l);                                                                           \
        karat_rec_##h(R, A, B);                                                                            \
        karat_rec_##l(R + (h) + (h), A + (h), B + (h));                                                    \
        karat_rec_##h(R2, A2, B2);                                                                         \
        reconstruct(R, R2, h, l);                                                                          \
    }                                                                                                      \
    /* The halves of A are added once. */                                                                  \
    static inline void karat_rec_abac_##N(word *R, word *S, const word *A, const word *B, const word *C) { \
        word A2[h], B2[h], C2[h], R2[(h) + (h) - 1], S2[(h) + (h) - 1];                                    \
        add_halves(A2, A, h, l);                                                                           \
        add_halves(B2, B, h, l);                                                                           \
        add_halves(C2, C, h, l);                                                                           \
        karat_rec_abac_##h(R, S, A, B, C);                                                                 \
        karat_rec_abac_##l(R + (h) + (h), S + (h) + (h), A + (h), B + (h), C + (h));                       \
        karat_rec_abac_##h(R2, S2, A2, B2, C2);                                                            \
        reconstruct(R, R2, h, l);                                                                          \
        reconstruct(S, S2, h, l);                                                                          \
    }                                                                                                      \
    /* The sum is taken at the leaves, so that there is one reconstruction. */                             \
    static inline void karat_rec_abcd_##N(word *R, const word *A, const word *B, const word *C,            \
                                          const word *D) {                                                 \
        word A2[h], B2[h], C2[h], D2[h], R2[(h) + (h) - 1];                                                \
        add_halves(A2, A, h, l);                                                                           \
        add_halves(B2, B, h, l);                                                                           \
        add_halves(C2, C, h, l);                                                                           \
        add_halves(D2, D, h, l);                                                                           \
        karat_rec_abcd_##h(R, A, B, C, D);                                                                 \
        karat_rec_abcd_##l(R + (h) + (h), A + (h), B + (h), C + (h), D + (h));                             \
        karat_rec_abcd_##h(R2, A2, B2, C2, D2);                                                            \
        reconstruct(R, R2, h, l);                                                                          \
    }

KARAT_REC(2, 1, 1)
KARAT_REC(3, 2, 1)
KARAT_REC(4, 2, 2)
KARAT_REC(5, 3, 2)
KARAT_REC(6, 3, 3)
KARAT_REC(7, 4, 3)
KARAT_REC(8, 4, 4)
KARAT_REC(9, 5, 4)
KARAT_REC(10, 5, 5)
KARAT_REC(11, 6, 5)

BEC_INLINE void load(size_t N, word *A, const bec_fe *a) {
    BEC_UNROLL for (size_t i = 0; i < N; i++) {
        A[i] = load_register(&a->w[i], 1, 0);
    }
}

BEC_INLINE void reduce(size_t N, const bec_field *F, bec_fe *r, const word *R) {
    bec_wide product;
    BEC_UNROLL for (size_t i = 0; i < N; i++) {
        const word below = i > 0 ? R[2 * i - 1] : _mm_setzero_si128();
        const word above = i + 1 < N ? R[2 * i + 1] : _mm_setzero_si128();
        store_register(product.w, i, add(R[2 * i], _mm_alignr_epi8(above, below, 8)));
    }
    bec_fe_reduce(F, r, &product);
}

#define MUL(N, R) (load(N, A, a), load(N, B, b), karat_rec_##N(R, A, B), reduce(N, F, c, R))

void bec_fe_mul_karat_rec(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b) {
    word A[BEC_MAX_WORDS], B[BEC_MAX_WORDS], R[2 * BEC_MAX_WORDS];
    BEC_WITH_CONSTANT_WORDS(F->words, MUL, R)
}

#define MUL_AB_AC(N, R, S)                                                                                \
    (load(N, A, a), load(N, B, b), load(N, C, c), karat_rec_abac_##N(R, S, A, B, C), reduce(N, F, ab, R), \
     reduce(N, F, ac, S))

void bec_fe_mul_ab_ac_karat_rec(const bec_field *F, bec_fe *ab, bec_fe *ac, const bec_fe *a, const bec_fe *b,
                                const bec_fe *c) {
    word A[BEC_MAX_WORDS], B[BEC_MAX_WORDS], C[BEC_MAX_WORDS], R[2 * BEC_MAX_WORDS], S[2 * BEC_MAX_WORDS];
    BEC_WITH_CONSTANT_WORDS(F->words, MUL_AB_AC, R, S)
}

#define MUL_AB_CD(N, R)                                                                             \
    (load(N, A, a), load(N, B, b), load(N, C, c), load(N, D, d), karat_rec_abcd_##N(R, A, B, C, D), \
     reduce(N, F, r, R))

void bec_fe_mul_ab_cd_karat_rec(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *b,
                                const bec_fe *c, const bec_fe *d) {
    word A[BEC_MAX_WORDS], B[BEC_MAX_WORDS], C[BEC_MAX_WORDS], D[BEC_MAX_WORDS], R[2 * BEC_MAX_WORDS];
    BEC_WITH_CONSTANT_WORDS(F->words, MUL_AB_CD, R)
}
