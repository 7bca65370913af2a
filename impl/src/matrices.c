/* The bit matrices of a field's linear maps, built on first use. */
#include <string.h>

#include "field.h"
#include "multiword.h"

static void set_image(const bec_field *F, uint64_t *matrix, unsigned i, const bec_fe *image) {
    for (unsigned j = 0; j < F->words; j++)
        matrix[BEC_MATRIX_INDEX(F->words, i, j)] = image->w[j];
}

static bec_fe monomial(unsigned i) {
    bec_fe power = bec_fe_zero;
    power.w[i / 64] = UINT64_C(1) << (i % 64);
    return power;
}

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

static uint64_t *matrix_at(const bec_field *F, unsigned index) {
    return F->matrices->words + index * BEC_MATRIX_WORDS(F->m);
}

BEC_STEP const uint64_t *bec_power_matrix(const bec_field *F, unsigned index) {
    if (bec_once_begin(&F->matrices->powers_built)) {
        for (unsigned i = 0; i < F->power_count; i++)
            bec_build_power_matrix(F, matrix_at(F, i), F->powers[i]);
        bec_once_end(&F->matrices->powers_built);
    }
    return matrix_at(F, index);
}

/* H(a) = S((m + 1)/2), where S(t) is the sum of the t terms a + a^4 + a^16 + ...
 * S(2t) = S(t) + S(t)^(4^t) lets the power matrices do most of the squarings; S(t + 1) = a + S(t)^4. */
static void halftrace_by_squaring(const bec_field *F, bec_fe *c, const bec_fe *a) {
    const uint64_t n = (F->m + 1) / 2;
    *c = *a;
    for (unsigned bit = bec_mw_bit_length_vartime(&n, 1) - 1; bit > 0; bit--) {
        bec_fe raised;
        bec_fe_multisqr(F, &raised, c, 2 * (unsigned)(n >> bit));
        bec_fe_add(F, c, c, &raised);
        if ((n >> (bit - 1)) & 1) {
            bec_fe_multisqr(F, c, c, 2);
            bec_fe_add(F, c, c, a);
        }
    }
}

/* H(a^2) = H(a)^2, so only the odd powers of z, and 1, need the long sum. */
static void build_halftrace_matrix(const bec_field *F, uint64_t *matrix) {
    bec_fe image;
    halftrace_by_squaring(F, &image, &bec_fe_one);
    set_image(F, matrix, 0, &image);
    for (unsigned odd = 1; odd < F->m; odd += 2) {
        const bec_fe power = monomial(odd);
        halftrace_by_squaring(F, &image, &power);
        for (unsigned i = odd; i < F->m; i *= 2) {
            set_image(F, matrix, i, &image);
            bec_fe_sqr(F, &image, &image);
        }
    }
}

BEC_STEP const uint64_t *bec_halftrace_matrix(const bec_field *F) {
    uint64_t *matrix = matrix_at(F, F->power_count);
    if (bec_once_begin(&F->matrices->halftrace_built)) {
        build_halftrace_matrix(F, matrix);
        bec_once_end(&F->matrices->halftrace_built);
    }
    return matrix;
}
