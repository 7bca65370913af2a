#include "comb.h"

#include "words.h"

/* One product of a sum: T[u] = u A for deg u < 4, and B. */
typedef struct term {
    uint64_t T[16][BEC_MAX_WORDS];
    const uint64_t *B;
} term;

BEC_INLINE void table_of_length(unsigned L, const bec_field *F, uint64_t T[16][BEC_MAX_WORDS],
                                const uint64_t *A) {
    BEC_UNROLL for (unsigned i = 0; i < L; i++) {
        T[0][i] = 0;
        T[1][i] = i < F->words ? A[i] : 0;
    }
    for (size_t k = 1; k < 8; k++) {
        BEC_UNROLL for (unsigned i = 0; i < L; i++) {
            T[2 * k][i] = (T[k][i] << 1) ^ (i > 0 ? T[k][i - 1] >> 63 : 0);
            T[2 * k + 1][i] = T[2 * k][i] ^ T[1][i];
        }
    }
}

static void table(const bec_field *F, term *t, const bec_fe *a, const bec_fe *b) {
    BEC_WITH_CONSTANT_WORDS(BEC_COMB_WORDS(F->m), table_of_length, F, t->T, a->w)
    t->B = b->w;
}

BEC_INLINE void accumulate_of_length(unsigned L, const bec_field *F, bec_fe *r, const term *terms,
                                     size_t count) {
    const unsigned n = (F->m + 3) / 4;
    uint64_t R[2 * BEC_MAX_WORDS] = {0};
    for (unsigned k = 16; k-- > 0;) {
        for (const term *t = terms; t < terms + count; t++) {
            BEC_UNROLL for (unsigned j = 0; j < L; j++) {
                if (j + 1 < L || 16 * j + k < n) {
                    const uint64_t *entry = t->T[(t->B[j] >> (4 * k)) & 0xf];
                    BEC_UNROLL for (unsigned i = 0; i < L; i++) {
                        R[i + j] ^= entry[i];
                    }
                }
            }
        }
        if (k > 0) {
            BEC_UNROLL for (unsigned i = 2 * L - 1; i > 0; i--) {
                R[i] = (R[i] << 4) ^ (R[i - 1] >> 60);
            }
            R[0] <<= 4;
        }
    }
    bec_wide product; /* a copy, so that R can live in registers */
    BEC_UNROLL for (unsigned i = 0; i < 2 * L; i++) {
        product.w[i] = R[i];
    }
    bec_fe_reduce(F, r, &product);
}

/* r = the sum of the terms: one nibble of every word of each B, then R = R z^4. */
static void accumulate(const bec_field *F, bec_fe *r, const term *terms, size_t count) {
    BEC_WITH_CONSTANT_WORDS(BEC_COMB_WORDS(F->m), accumulate_of_length, F, r, terms, count)
}

void bec_fe_mul_comb_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b) {
    term t;
    table(F, &t, a, b);
    accumulate(F, c, &t, 1);
}

void bec_fe_mul_ab_ac_comb_vartime(const bec_field *F, bec_fe *ab, bec_fe *ac, const bec_fe *a,
                                   const bec_fe *b, const bec_fe *c) {
    const bec_fe C = *c; /* ab may be c */
    term t;
    table(F, &t, a, b);
    accumulate(F, ab, &t, 1);
    t.B = C.w;
    accumulate(F, ac, &t, 1);
}

void bec_fe_mul_ab_cd_comb_vartime(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *b,
                                   const bec_fe *c, const bec_fe *d) {
    term terms[2];
    table(F, &terms[0], a, b);
    table(F, &terms[1], c, d);
    accumulate(F, r, terms, 2);
}

BEC_INLINE void right_to_left(unsigned N, bec_wide *R, const uint64_t *A, const uint64_t *b) {
    uint64_t B[BEC_MAX_WORDS + 1] = {0};
    BEC_UNROLL for (unsigned i = 0; i < N; i++) {
        B[i] = b[i];
    }
    for (unsigned k = 0; k < 64; k++) {
        for (unsigned j = 0; j < N; j++) {
            if ((A[j] >> k) & 1) {
                BEC_UNROLL for (unsigned i = 0; i <= N; i++) {
                    R->w[i + j] ^= B[i];
                }
            }
        }
        BEC_UNROLL for (unsigned i = N; i > 0; i--) {
            B[i] = (B[i] << 1) ^ (B[i - 1] >> 63);
        }
        B[0] <<= 1;
    }
}

void bec_fe_mul_right_to_left_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b) {
    bec_wide R = {{0}};
    BEC_WITH_CONSTANT_WORDS(F->words, right_to_left, &R, a->w, b->w)
    bec_fe_reduce(F, c, &R);
}
