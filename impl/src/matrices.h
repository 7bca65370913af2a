/* What the builders of a field's bit matrices share. */
#ifndef BEC_MATRICES_H
#define BEC_MATRICES_H

#include "field.h"

static inline void set_image(const bec_field *F, uint64_t *matrix, unsigned i, const bec_fe *image) {
    for (unsigned j = 0; j < F->words; j++)
        matrix[BEC_MATRIX_INDEX(F->words, i, j)] = image->w[j];
}

static inline bec_fe monomial(unsigned i) {
    bec_fe power = bec_fe_zero;
    power.w[i / 64] = UINT64_C(1) << (i % 64);
    return power;
}

static inline uint64_t *matrix_at(const bec_field *F, unsigned index) {
    return F->matrices->words + index * BEC_MATRIX_WORDS(F->m);
}

#endif
