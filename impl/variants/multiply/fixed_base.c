/* kG and kG + lQ, with a table for G that is built once (Fong et al. 2003, section 4.4). A normalised
 * Lopez-Dahab point is an affine one, so the tables serve both systems. */
#include "bec_backends.h"
#include "loops.h"
#include "multiply.h"
#include "bec_config.h"

/* The comb of w rows has the 2^w entries from combs[2^w] on. Memory stays untouched until it is used. */
typedef struct {
    bec_once comb_built[BEC_NAF_MAX_WIDTH + 1], multiples_built;
    bec_coords combs[2U << BEC_NAF_MAX_WIDTH], multiples[BEC_ODD_MULTIPLES(BEC_NAF_MAX_WIDTH)];
} tables;

static tables *tables_of(const bec_curve *C) {
    static tables all[BEC_CURVE_COUNT + 1][BEC_BACKEND_COUNT];
    return &all[C->index][C->field->backend - 1];
}

/* The d for which w rows of d bits hold any residue modulo n. */
static unsigned comb_width(const bec_curve *C, unsigned w) {
    return (C->order_bits + w - 1) / w;
}

/* The columns of k, written in w rows of d bits. */
static void comb_digits(const bec_curve *C, bec_digits *digits, const bec_scalar *k, unsigned w, unsigned d) {
    for (size_t i = 0; i < d; i++) {
        unsigned column = 0;
        for (size_t j = 0; j < w; j++)
            column |= bec_scalar_bit(C, k, j * d + i) << j;
        digits->digit[i] = (int16_t)column;
    }
    digits->count = d;
}

/* For each column c, the sum of 2^(jd) G over the bits j of c. */
static const bec_coords *comb_table(const bec_curve *C, unsigned w) {
    const bec_system *S = &bec_system_ld;
    const size_t size = (size_t)1 << w;
    tables *own = tables_of(C);
    bec_coords *points = own->combs + size;
    if (bec_once_begin(&own->comb_built[w])) {
        bec_coords row;
        bec_system_infinity(S, &points[0]);
        bec_system_from_point_vartime(C, S, &row, &C->G);
        for (size_t filled = 1; filled < size; filled *= 2) {
            for (size_t c = 0; c < filled; c++)
                bec_system_add_vartime(C, S, &points[filled + c], &points[c], &row);
            for (unsigned i = 0; i < comb_width(C, w); i++)
                bec_system_double_vartime(C, S, &row, &row);
        }
        bec_system_normalise_all_vartime(C, S, points, size);
        bec_once_end(&own->comb_built[w]);
    }
    return points;
}

/* The table of the greatest width begins with that of every other. */
static const bec_coords *generator_multiples(const bec_curve *C) {
    tables *own = tables_of(C);
    if (bec_once_begin(&own->multiples_built)) {
        bec_coords G;
        bec_system_from_point_vartime(C, &bec_system_ld, &G, &C->G);
        bec_odd_multiples_vartime(C, &bec_system_ld, own->multiples, &G, BEC_NAF_MAX_WIDTH);
        bec_once_end(&own->multiples_built);
    }
    return own->multiples;
}

void bec_mulgen_comb_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, unsigned w) {
    const bec_system *S = &bec_system_ld;
    bec_term term = {.table = comb_table(C, w), .columns = true};
    bec_scalar residue;
    bec_coords Q;
    bec_scalar_shift_mod_vartime(C, &residue, k, 0);
    comb_digits(C, &term.digits, &residue, w, comb_width(C, w));
    bec_double_and_add_vartime(C, S, &Q, &term, 1);
    bec_system_to_point_vartime(C, S, R, &Q);
}

/* The loop divides by 2^(d-1), so the scalar is multiplied by that first. */
void bec_mulgen_comb_halve_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, unsigned w) {
    const bec_system *S = &bec_system_affine;
    const unsigned d = comb_width(C, w);
    bec_term term = {.table = comb_table(C, w), .columns = true};
    bec_scalar residue;
    bec_coords Q;
    bec_scalar_shift_mod_vartime(C, &residue, k, d - 1);
    comb_digits(C, &term.digits, &residue, w, d);
    bec_halve_and_add_ltr_vartime(C, S, &Q, &term, 1);
    bec_system_to_point_vartime(C, S, R, &Q);
}

void bec_mul2_interleave_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k, const bec_scalar *l,
                                 const bec_affine *Q, unsigned w1, unsigned w2) {
    const bec_system *S = &bec_system_ld;
    bec_coords point, table[BEC_ODD_MULTIPLES(BEC_NAF_MAX_WIDTH)];
    bec_term terms[2] = {{.table = generator_multiples(C)}, {.table = table}};
    bec_wnaf_vartime(C, &terms[0].digits, k, w1);
    bec_wnaf_vartime(C, &terms[1].digits, l, w2);
    bec_system_from_point_vartime(C, S, &point, Q);
    bec_odd_multiples_vartime(C, S, table, &point, w2);
    bec_double_and_add_vartime(C, S, &point, terms, 2);
    bec_system_to_point_vartime(C, S, R, &point);
}

void bec_mul2_interleave_halve_vartime(const bec_curve *C, bec_affine *R, const bec_scalar *k,
                                       const bec_scalar *l, const bec_affine *Q, unsigned w1, unsigned w2) {
    const bec_system *S = &bec_system_affine;
    bec_coords point, table[BEC_ODD_MULTIPLES(BEC_NAF_MAX_WIDTH)];
    bec_term terms[2] = {{.table = generator_multiples(C)}, {.table = table}};
    bec_halving_digits_vartime(C, &terms[0].digits, k, C->order_bits, w1);
    bec_halving_digits_vartime(C, &terms[1].digits, l, C->order_bits, w2);
    bec_system_from_point_vartime(C, S, &point, Q);
    bec_odd_multiples_vartime(C, S, table, &point, w2);
    bec_halve_and_add_ltr_vartime(C, S, &point, terms, 2);
    bec_system_to_point_vartime(C, S, R, &point);
}
