/* Field arithmetic over a run-time table of kernels.
 *
 * Elements are reduced, on entry and on return. Outputs come first and may alias inputs. Everything runs in
 * time that is independent of the elements. */
#ifndef BEC_FIELD_H
#define BEC_FIELD_H

#include "backend.h"
#include "checking.h"
#include "once.h"

/* An unreduced polynomial of 2N words. */
typedef struct bec_wide {
    uint64_t w[2 * BEC_MAX_WORDS];
} bec_wide;

/* With t_i = a^(2^(e_i) - 1) and t_0 = a, a step appends t_raised^(2^squarings) t_other, where squarings is
 * e_other. Table number `table`, counted from 1, does as many of the squarings as it can; 0 is no table. */
typedef struct bec_chain_step {
    uint16_t raised, other, squarings, table;
} bec_chain_step;

#define BEC_MAX_CHAIN_STEPS (BEC_SMALL ? 13 : 20)

typedef struct bec_chain {
    const bec_chain_step *steps;
    unsigned length;
} bec_chain;

/* Bit matrices that are built on first use: one for each of the field's `powers`, then the half-trace. */
typedef struct bec_matrices {
    bec_once powers_built, halftrace_built;
    uint64_t *words;
} bec_matrices;

struct bec_field {
    const char *name;
    unsigned index; /* for bec_field_at */
    unsigned m, words, bytes;
    unsigned taps[3]; /* as in fields.h */
    bec_backend backend;
    const bec_kernels *kernels;
    const bec_loops *loops;
    bec_chain plain_chain, tabled_chain;
    const uint16_t *powers;
    unsigned power_count;
    bec_matrices *matrices;
};

/* The fields that are compiled in, by index or by exact name. NULL if there is none, or if the backend cannot
 * run. */
const bec_field *bec_field_at(size_t index, bec_backend backend);
const bec_field *bec_field_named(const char *name, bec_backend backend);

static inline void bec_fe_add(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b) {
    BEC_ASSERT_REDUCED(a, b);
    F->kernels->add(c->w, a->w, b->w);
    BEC_ASSERT_REDUCED(c);
}

static inline void bec_fe_mul(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b) {
    BEC_ASSERT_REDUCED(a, b);
    F->kernels->mul(c->w, a->w, b->w);
    BEC_ASSERT_REDUCED(c);
}

static inline void bec_fe_sqr(const bec_field *F, bec_fe *c, const bec_fe *a) {
    BEC_ASSERT_REDUCED(a);
    F->kernels->sqr(c->w, a->w);
    BEC_ASSERT_REDUCED(c);
}

static inline void bec_fe_sqrt(const bec_field *F, bec_fe *c, const bec_fe *a) {
    BEC_ASSERT_REDUCED(a);
    F->kernels->sqrt(c->w, a->w);
    BEC_ASSERT_REDUCED(c);
}

static inline uint64_t bec_fe_trace(const bec_field *F, const bec_fe *a) {
    BEC_ASSERT_REDUCED(a);
    return F->kernels->trace(a->w);
}

static inline void bec_fe_mul_ab_ac(const bec_field *F, bec_fe *ab, bec_fe *ac, const bec_fe *a,
                                    const bec_fe *b, const bec_fe *c) {
    BEC_ASSERT_REDUCED(a, b, c);
    F->kernels->mul_ab_ac(ab->w, ac->w, a->w, b->w, c->w);
    BEC_ASSERT_REDUCED(ab, ac);
}

static inline void bec_fe_mul_ab_cd(const bec_field *F, bec_fe *r, const bec_fe *a, const bec_fe *b,
                                    const bec_fe *c, const bec_fe *d) {
    BEC_ASSERT_REDUCED(a, b, c, d);
    F->kernels->mul_ab_cd(r->w, a->w, b->w, c->w, d->w);
    BEC_ASSERT_REDUCED(r);
}

static inline void bec_fe_mul_wide(const bec_field *F, bec_wide *c, const bec_fe *a, const bec_fe *b) {
    BEC_ASSERT_REDUCED(a, b);
    F->kernels->mul_wide(c->w, a->w, b->w);
}

static inline void bec_fe_sqr_wide(const bec_field *F, bec_wide *c, const bec_fe *a) {
    BEC_ASSERT_REDUCED(a);
    F->kernels->sqr_wide(c->w, a->w);
}

static inline void bec_wide_add(const bec_field *F, bec_wide *c, const bec_wide *a, const bec_wide *b) {
    F->kernels->add(c->w, a->w, b->w);
    F->kernels->add(c->w + F->words, a->w + F->words, b->w + F->words);
}

static inline void bec_fe_reduce(const bec_field *F, bec_fe *c, const bec_wide *a) {
    F->kernels->reduce(c->w, a->w);
    BEC_ASSERT_REDUCED(c);
}

extern const bec_fe bec_fe_zero, bec_fe_one;

/* Tests return a bit. */
uint64_t bec_fe_is_zero(const bec_field *F, const bec_fe *a);
uint64_t bec_fe_equal(const bec_field *F, const bec_fe *a, const bec_fe *b);

/* c = a if the bit is set, else b. */
void bec_fe_select(const bec_field *F, bec_fe *c, uint64_t bit, const bec_fe *a, const bec_fe *b);

/* Between elements and F->bytes big-endian bytes. Decoding returns the bit "is below 2^m", and else gives
 * zero. */
uint64_t bec_fe_decode(const bec_field *F, bec_fe *c, const uint8_t *bytes);
void bec_fe_encode(const bec_field *F, uint8_t *bytes, const bec_fe *a);

/* c = a^(2^k), for a public k. */
void bec_fe_multisqr(const bec_field *F, bec_fe *c, const bec_fe *a, unsigned k);

/* c = 1/a by Itoh and Tsujii (1988), along the default chain or a given one; 0 for a = 0. */
void bec_fe_inv(const bec_field *F, bec_fe *c, const bec_fe *a);
void bec_fe_inv_by_chain(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_chain *chain);

/* c = a/b; 0 for b = 0. */
void bec_fe_div(const bec_field *F, bec_fe *c, const bec_fe *a, const bec_fe *b);

/* c = H(a), so that c^2 + c = a + Tr(a). */
void bec_fe_halftrace(const bec_field *F, bec_fe *c, const bec_fe *a);

/* x = the root of x^2 + x = c with bit 0 clear, if Tr(c) = 0. */
void bec_fe_solve(const bec_field *F, bec_fe *x, const bec_fe *c);

/* The matrices (kernels.h) of a -> a^(2^powers[index]) and of the half-trace. */
const uint64_t *bec_power_matrix(const bec_field *F, unsigned index);
const uint64_t *bec_halftrace_matrix(const bec_field *F);

/* Fills BEC_MATRIX_WORDS(m) words with the matrix of a -> a^(2^k). */
void bec_build_power_matrix(const bec_field *F, uint64_t *matrix, unsigned k);

#endif
