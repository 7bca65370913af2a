#include "multiply.h"

#include <stdlib.h>

#include "once.h"
#include "recoding.h"
#include "bec_config.h"

/* Stands for the sum of tau^i P_u[i], where P_0 is infinity, P_-u = -P_u, and P_u is at index u / 2. */
typedef struct lane {
    const int16_t *u;
    size_t length;
    const bec_coords *P;
    bool affine;
} lane;

static void add_digit(const bec_curve *C, const bec_system *S, bec_coords *Q, const lane *from, int u) {
    const bool affine = from->affine || abs(u) == 1;
    const bec_coords *P = &from->P[abs(u) / 2];
    bec_coords negative;
    if (u < 0) {
        (affine ? bec_system_neg_affine_vartime : bec_system_neg_vartime)(C, S, &negative, P);
        P = &negative;
    }
    (affine ? bec_system_add_mixed_vartime : bec_system_add_vartime)(C, S, Q, Q, P);
}

/* R = the sum of the lanes, which share their applications of tau. */
static void horner(const bec_curve *C, const bec_system *S, bec_affine *R, const lane *lanes, size_t count) {
    size_t longest = 0;
    for (size_t j = 0; j < count; j++)
        longest = lanes[j].length > longest ? lanes[j].length : longest;
    bec_coords Q;
    bec_system_infinity(S, &Q);
    for (size_t i = longest; i-- > 0;) {
        bec_system_frobenius_vartime(C, S, &Q, &Q);
        for (size_t j = 0; j < count; j++)
            if (i < lanes[j].length && lanes[j].u[i] != 0)
                add_digit(C, S, &Q, &lanes[j], lanes[j].u[i]);
    }
    bec_system_to_point_vartime(C, S, R, &Q);
}

/* Writes s tables one after the other, each the image of the one before under tau^q, q = floor(m/s). A
 * multi-squaring uses the inversion's tables as far as their exponents add up to q. */
static void shifted_tables(const bec_curve *C, bec_coords *tables, const bec_affine *P,
                           const bec_precomputation *how, unsigned s) {
    const size_t entries = BEC_TAU_ENTRIES(how->scheme->w);
    bec_precompute_vartime(C, tables, P, how);
    for (size_t i = entries; i < s * entries; i++) {
        const bec_coords *from = &tables[i - entries];
        for (unsigned c = 0; c < how->system->size; c++) {
            if (c == 2 && how->form != BEC_TABLE_PROJECTIVE)
                tables[i].c[c] = from->c[c]; /* 1, or 0 at infinity */
            else
                bec_fe_multisqr(C->field, &tables[i].c[c], &from->c[c], C->field->m / s);
        }
    }
}

/* Lane j has the q digits from jq on, and the last has all that remain. */
static void fold(const bec_curve *C, lane *lanes, const int16_t *u, size_t length, const bec_coords *tables,
                 const bec_precomputation *how, unsigned s) {
    const size_t q = C->field->m / s;
    for (size_t j = 0; j < s; j++) {
        const size_t taken = j + 1 < s && length > q ? q : length;
        lanes[j] =
            (lane){u, taken, tables + j * BEC_TAU_ENTRIES(how->scheme->w), how->form != BEC_TABLE_PROJECTIVE};
        u += taken;
        length -= taken;
    }
}

void bec_koblitz_evaluate_vartime(const bec_curve *C, bec_affine *R, const int16_t *u, size_t length,
                                  const bec_affine *P, const bec_precomputation *how, unsigned s) {
    bec_coords tables[BEC_MAX_INTERLEAVING * BEC_TAU_MAX_ENTRIES];
    lane lanes[BEC_MAX_INTERLEAVING];
    shifted_tables(C, tables, P, how, s);
    fold(C, lanes, u, length, tables, how, s);
    horner(C, how->system, R, lanes, s);
}

static size_t wtnaf(const bec_curve *C, int16_t u[BEC_TAU_MAX_DIGITS], const bec_scalar *k,
                    const bec_scheme *scheme) {
    bec_ztau rho;
    bec_digit_set D;
    bec_ztau_partial_reduce_vartime(C, &rho, k);
    bec_digits_of_scheme(&D, C->mu, scheme);
    return bec_recode_wtnaf_branchfree_vartime(C, u, &rho, &D);
}

void bec_koblitz_wtnaf_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                               const bec_precomputation *how, unsigned s) {
    int16_t u[BEC_TAU_MAX_DIGITS];
    const size_t length = wtnaf(C, u, k, how->scheme);
    bec_koblitz_evaluate_vartime(C, R, u, length, P, how, s);
}

void bec_koblitz_regular_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_affine *P,
                                 const bec_precomputation *how) {
    bec_ztau rho;
    bec_digit_set D;
    int16_t u[BEC_TAU_MAX_DIGITS], spread[BEC_TAU_MAX_DIGITS] = {0};
    bec_ztau_partial_reduce_vartime(C, &rho, k);
    bec_digits_of_scheme(&D, C->mu, how->scheme);
    const size_t length = bec_recode_regular_vartime(C, u, &rho, &D);
    for (size_t i = 0; i < length; i++)
        spread[(D.w - 1) * i] = u[i];
    bec_koblitz_evaluate_vartime(C, R, spread, (D.w - 1) * (length - 1) + 1, P, how, 1);
}

/* What Aranha et al. use for kG and kG + lQ. */
static bec_precomputation aranha(unsigned w, bec_table_form form) {
    return (bec_precomputation){bec_scheme_named("hmv", w), &bec_system_ld_lazy, form, true};
}

/* For one curve, indexed by w / 8 and s / 2. Those for s = 1, 2 and 4 lie one after the other. */
typedef struct generator_tables {
    bec_once built[2][3];
    bec_coords narrow[(1 + 2 + 4) * BEC_TAU_ENTRIES(6)], wide[(1 + 2 + 4) * BEC_TAU_ENTRIES(8)];
} generator_tables;

static void generator_lanes(const bec_curve *C, lane *lanes, int16_t u[BEC_TAU_MAX_DIGITS],
                            const bec_scalar *k, unsigned w, unsigned s) {
    static generator_tables all[BEC_CURVE_COUNT + 1];
    generator_tables *G = &all[C->index];
    const bec_precomputation how = aranha(w, BEC_TABLE_AFFINE);
    bec_coords *tables = (w == 8 ? G->wide : G->narrow) + (s - 1) * BEC_TAU_ENTRIES(w);
    if (bec_once_begin(&G->built[w / 8][s / 2])) {
        shifted_tables(C, tables, &C->G, &how, s);
        bec_once_end(&G->built[w / 8][s / 2]);
    }
    fold(C, lanes, u, wtnaf(C, u, k, how.scheme), tables, &how, s);
}

void bec_koblitz_fixed_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, unsigned w,
                               unsigned s) {
    int16_t u[BEC_TAU_MAX_DIGITS];
    lane lanes[BEC_MAX_INTERLEAVING];
    generator_lanes(C, lanes, u, k, w, s);
    horner(C, &bec_system_ld_lazy, R, lanes, s);
}

void bec_koblitz_double_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_scalar *l,
                                const bec_affine *Q, unsigned wg, unsigned w, unsigned s) {
    const bec_precomputation how = aranha(w, BEC_TABLE_DIRECT);
    int16_t u[BEC_TAU_MAX_DIGITS], v[BEC_TAU_MAX_DIGITS];
    bec_coords tables[BEC_MAX_INTERLEAVING * BEC_TAU_MAX_ENTRIES];
    lane lanes[2 * BEC_MAX_INTERLEAVING];
    generator_lanes(C, lanes, u, k, wg, s);
    shifted_tables(C, tables, Q, &how, s);
    fold(C, lanes + s, v, wtnaf(C, v, l, how.scheme), tables, &how, s);
    horner(C, how.system, R, lanes, 2 * (size_t)s);
}
