#include "digits.h"

#include <stdlib.h>

static void start(bec_digit_set *D, int mu, unsigned w) {
    D->mu = mu;
    D->w = w;
    D->s = bec_ztau_s_hensel(mu, w);
    D->alpha[0] = (bec_ztau_small){1, 0};
}

bec_ztau_small bec_digits_signed(const bec_digit_set *D, int u) {
    const int sign = (u > 0) - (u < 0);
    const bec_ztau_small alpha = D->alpha[abs(u) / 2];
    return (bec_ztau_small){sign * alpha.g, sign * alpha.h};
}

void bec_digits_by_rounding(bec_digit_set *D, int mu, unsigned w) {
    start(D, mu, w);
    bec_ztau_small power = {1, 0};
    for (unsigned i = 0; i < w; i++)
        power = bec_ztau_small_multiply(mu, power, (bec_ztau_small){0, 1});
    /* u/tau^w = u taubar^w/2^w */
    const int32_t scale = 1 << (BEC_FRACTION_BITS - w);
    const bec_ztau_small c = {scale * (power.g + mu * power.h), -scale * power.h};
    for (int32_t u = 3; 2 * u < 1 << w; u += 2) {
        const bec_ztau_small q = bec_ztau_small_round_off(mu, (bec_ztau_small){u * c.g, u * c.h});
        const bec_ztau_small p = bec_ztau_small_multiply(mu, q, power);
        D->alpha[u / 2] = (bec_ztau_small){u - p.g, -p.h};
    }
}

static bec_ztau_small value(const bec_digit_set *D, bec_term term) {
    bec_ztau_small r = bec_digits_signed(D, term.u);
    for (unsigned i = 0; i < term.power; i++)
        r = bec_ztau_small_multiply(D->mu, (bec_ztau_small){0, D->mu}, r);
    return r;
}

void bec_digits_of_scheme(bec_digit_set *D, int mu, const bec_scheme *scheme) {
    start(D, mu, scheme->w);
    for (size_t i = 0; i + 1 < BEC_TAU_ENTRIES(scheme->w); i++) {
        const bec_scheme_row *row = &scheme->rows[i];
        const bec_ztau_small A = value(D, row->A), B = value(D, row->B);
        D->alpha[row->u / 2] = row->B.u == 0 ? bec_ztau_small_multiply(mu, (bec_ztau_small){1, -mu}, A)
                                             : (bec_ztau_small){A.g + B.g, A.h + B.h};
    }
}

static int32_t isqrt(int32_t x) {
    int32_t root = 0;
    while ((root + 1) * (root + 1) <= x)
        root++;
    return root;
}

size_t bec_digits_plane_search(bec_ztau_small R[BEC_MAX_CLASS_SIZE], int mu, unsigned w, unsigned i) {
    const int32_t g_max = isqrt((4 << w) / 3), h_max = isqrt(1 << w), s = (int32_t)bec_ztau_s_hensel(mu, w);
    size_t count = 0;
    for (int32_t g = -g_max + 1 - g_max % 2; g <= g_max; g += 2)
        for (int32_t h = -h_max; h <= h_max; h++)
            if (((uint32_t)(g + h * mu * s) & ((1U << w) - 1)) == i && g * g + g * h + 2 * h * h < 1 << w)
                R[count++] = (bec_ztau_small){g, h * mu};
    return count;
}
