#include "pairs.h"

#include <string.h>

#include "words.h"

typedef uint64_t pair[2 * BEC_MAX_WORDS];

BEC_INLINE void copy_two(size_t N, uint64_t *c0, const uint64_t *a0, uint64_t *c1, const uint64_t *a1) {
    memcpy(c0, a0, N * sizeof *c0);
    memcpy(c1, a1, N * sizeof *c1);
}

static const uint64_t *join(const bec_field *F, pair both, const bec_fe *const a[2]) {
    BEC_WITH_CONSTANT_WORDS(F->words, copy_two, both, a[0]->w, both + F->words, a[1]->w)
    return both;
}

static void split(const bec_field *F, bec_fe *const c[2], const pair both) {
    BEC_WITH_CONSTANT_WORDS(F->words, copy_two, c[0]->w, both, c[1]->w, both + F->words)
}

void bec_fe_mul_pair(const bec_field *F, bec_fe *const c[2], const bec_fe *const a[2],
                     const bec_fe *const b[2]) {
    pair x, y;
    F->kernels->mul_pair(x, join(F, x, a), join(F, y, b));
    split(F, c, x);
}

void bec_fe_sqr_pair(const bec_field *F, bec_fe *const c[2], const bec_fe *const a[2]) {
    pair x;
    F->kernels->sqr_pair(x, join(F, x, a));
    split(F, c, x);
}

void bec_fe_mul_ab_cd_pair(const bec_field *F, bec_fe *const r[2], const bec_fe *const a[2],
                           const bec_fe *const b[2], const bec_fe *const c[2], const bec_fe *const d[2]) {
    pair w, x, y, z;
    F->kernels->mul_ab_cd_pair(w, join(F, w, a), join(F, x, b), join(F, y, c), join(F, z, d));
    split(F, r, w);
}
