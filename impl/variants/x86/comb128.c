/* In 128-bit registers only shifts by whole bytes are cheap. So two passes take the high and then the low
 * nibble of every byte of B; within a pass R moves a byte at a time, and a single shift by four bits joins
 * the two. */
#include "field_x86.h"

#include "field/comb.h"
#include "field/words.h"
#include "registers.h"

#define REGISTERS(words) (((words) + 1) / 2)

/* One product of a sum: T[u] = u A for deg u < 4, and B. */
typedef struct term {
    __m128i T[16][REGISTERS(BEC_MAX_WORDS)];
    const uint64_t *B;
} term;

/* Register i of x z^bits, for bits < 64. */
BEC_INLINE __m128i shifted(const __m128i *x, unsigned i, int bits) {
    const __m128i below = _mm_alignr_epi8(x[i], i > 0 ? x[i - 1] : _mm_setzero_si128(), 8);
    return add(_mm_slli_epi64(x[i], bits), _mm_srli_epi64(below, 64 - bits));
}

BEC_INLINE void table_of_length(unsigned L, const bec_field *F, term *t, const uint64_t *A) {
    BEC_UNROLL for (unsigned i = 0; i < REGISTERS(L); i++) {
        t->T[0][i] = _mm_setzero_si128();
        t->T[1][i] = load_register(A, F->words, i);
    }
    for (size_t k = 1; k < 8; k++) {
        BEC_UNROLL for (unsigned i = 0; i < REGISTERS(L); i++) {
            t->T[2 * k][i] = shifted(t->T[k], i, 1);
            t->T[2 * k + 1][i] = add(t->T[2 * k][i], t->T[1][i]);
        }
    }
}

static void table(const bec_field *F, term *t, const bec_fe *a, const bec_fe *b) {
    BEC_WITH_CONSTANT_WORDS(BEC_COMB_WORDS(F->m), table_of_length, F, t, a->w)
    t->B = b->w;
}

/* Eight steps of a pass, over the odd or the even words of B: those are bytes 8 to 15, or 0 to 7, of a
 * register. */
BEC_INLINE void half_pass(unsigned L, const bec_field *F, __m128i *R, const term *terms, size_t count,
                          unsigned nibble, unsigned parity) {
    for (unsigned k = 8; k-- > 0;) {
        BEC_UNROLL for (unsigned i = L - 1; i > 0; i--) {
            R[i] = _mm_alignr_epi8(R[i], R[i - 1], 15);
        }
        R[0] = _mm_slli_si128(R[0], 1);
        for (const term *t = terms; t < terms + count; t++) {
            BEC_UNROLL for (unsigned j = parity; j < L; j += 2) {
                if (j + 1 < L || j < F->words) {
                    const __m128i *entry = t->T[(t->B[j] >> (8 * k + nibble)) & 0xf];
                    BEC_UNROLL for (unsigned i = 0; i < REGISTERS(L); i++) {
                        R[i + j / 2] = add(R[i + j / 2], entry[i]);
                    }
                }
            }
        }
    }
}

BEC_INLINE void accumulate_of_length(unsigned L, const bec_field *F, bec_fe *r, const term *terms,
                                     size_t count) {
    __m128i passes[2][BEC_MAX_WORDS];
    for (unsigned high = 0; high < 2; high++) {
        __m128i R[BEC_MAX_WORDS];
        BEC_UNROLL for (unsigned i = 0; i < L; i++) {
            R[i] = _mm_setzero_si128();
        }
        half_pass(L, F, R, terms, count, 4 * high, 1);
        half_pass(L, F, R, terms, count, 4 * high, 0);
        BEC_UNROLL for (unsigned i = 0; i < L; i++) {
            passes[high][i] = R[i];
        }
    }
    bec_wide product;
    BEC_UNROLL for (unsigned i = 0; i < L; i++) {
        store_register(product.w, i, add(passes[0][i], shifted(passes[1], i, 4)));
    }
    bec_fe_reduce(F, r, &product);
}

static void accumulate(const bec_field *F, bec_fe *r, const term *terms, size_t count) {
    BEC_WITH_CONSTANT_WORDS(BEC_COMB_WORDS(F->m), accumulate_of_length, F, r, terms, count)
}

void bec_fe_mul_comb128_vartime(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b) {
    term t;
    table(F, &t, a, b);
    accumulate(F, c, &t, 1);
}

void bec_fe_mul_ab_ac_comb128_vartime(const bec_field *F, bec_fe *ab, bec_fe *ac, const bec_fe *a,
                                      const bec_fe *b, const bec_fe *c) {
    const bec_fe C = *c; /* ab may be c */
    term t;
    table(F, &t, a, b);
    accumulate(F, ab, &t, 1);
    t.B = C.w;
    accumulate(F, ac, &t, 1);
}

void bec_fe_mul_ab_cd_comb128_vartime(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *b,
                                      const bec_fe *c, const bec_fe *d) {
    term terms[2];
    table(F, &terms[0], a, b);
    table(F, &terms[1], c, d);
    accumulate(F, r, terms, 2);
}
