/* The half-trace, by a bit matrix that is built on first use; in a small build, by squarings. */
#include "matrices.h"
#include "multiword.h"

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

#if BEC_SMALL
BEC_STEP void bec_fe_halftrace(const bec_field *F, bec_fe *c, const bec_fe *a) {
    const bec_fe copy = *a;
    halftrace_by_squaring(F, c, &copy);
}
#else
/* H(a^2) = H(a)^2, so only the odd powers of z, and 1, need the long sum. Nor do most of those above m/2:
 * their squares reduce to lower powers, whose images are in the matrix by then. */
static void build_halftrace_matrix(const bec_field *F, uint64_t *matrix) {
    bec_fe image;
    halftrace_by_squaring(F, &image, &bec_fe_one);
    set_image(F, matrix, 0, &image);
    for (unsigned odd = 1; odd < F->m; odd += 2) {
        const bec_fe power = monomial(odd);
        if (2 * odd > F->m && odd + F->taps[0] < F->m) {
            bec_fe_sqr(F, &image, &power);
            F->kernels->linear(image.w, matrix, image.w);
            bec_fe_sqrt(F, &image, &image);
        } else {
            halftrace_by_squaring(F, &image, &power);
        }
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

BEC_STEP void bec_fe_halftrace(const bec_field *F, bec_fe *c, const bec_fe *a) {
    F->kernels->linear(c->w, bec_halftrace_matrix(F), a->w);
}
#endif

void bec_fe_solve(const bec_field *F, bec_fe *x, const bec_fe *c) {
    bec_fe_halftrace(F, x, c);
    x->w[0] &= ~UINT64_C(1);
}
