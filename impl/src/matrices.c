/* The bit matrices of repeated squarings, built on first use. */
#include "matrices.h"

#include <string.h>

/* The map respects products, so the image of z^i is the i-th power of the image of z. */
void bec_build_power_matrix(const bec_field *F, uint64_t *matrix, unsigned k) {
    bec_fe of_z = monomial(1), image = bec_fe_one;
    for (unsigned i = 0; i < k; i++)
        bec_fe_sqr(F, &of_z, &of_z);
    memset(matrix, 0, BEC_MATRIX_WORDS(F->m) * sizeof *matrix);
    for (unsigned i = 0; i < F->m; i++) {
        set_image(F, matrix, i, &image);
        bec_fe_mul(F, &image, &image, &of_z);
    }
}

BEC_STEP const uint64_t *bec_power_matrix(const bec_field *F, unsigned index) {
    if (bec_once_begin(&F->matrices->powers_built)) {
        for (unsigned i = 0; i < F->power_count; i++)
            bec_build_power_matrix(F, matrix_at(F, i), F->powers[i]);
        bec_once_end(&F->matrices->powers_built);
    }
    return matrix_at(F, index);
}
