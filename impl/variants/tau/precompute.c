#include "precompute.h"

#include <stdlib.h>
#include <string.h>

/* A table in the making. */
typedef struct builder {
    const bec_curve *C;
    const bec_system *S;
    const bec_scheme_row *rows;
    size_t row_count;
    bool all_affine;
    bec_coords *Q;
    /* known[i] is 0 until Q[i] is there, and then counts it and its images: tau^j Q[i] is image[i][j - 1]. */
    uint8_t known[BEC_TAU_MAX_ENTRIES];
    bec_coords image[BEC_TAU_MAX_ENTRIES][BEC_MAX_TERM_POWER];
} builder;

static size_t index_of(int u) {
    return (size_t)abs(u) / 2;
}

static bool has(const builder *T, int u) {
    return T->known[index_of(u)] > 0;
}

static void put(builder *T, int u, const bec_coords *R) {
    T->Q[index_of(u)] = *R;
    T->known[index_of(u)] = 1;
}

static bool is_affine(const builder *T, bec_term term) {
    return T->all_affine || abs(term.u) == 1;
}

/* The term but for its sign. Each Frobenius image is computed once. */
static const bec_coords *frobenius(builder *T, bec_term term) {
    const size_t i = index_of(term.u);
    bec_system_unary *tau =
        is_affine(T, term) ? bec_system_frobenius_affine_vartime : bec_system_frobenius_vartime;
    for (size_t j = T->known[i]; j <= term.power; j = ++T->known[i])
        tau(T->C, T->S, &T->image[i][j - 1], j == 1 ? &T->Q[i] : &T->image[i][j - 2]);
    return term.power == 0 ? &T->Q[i] : &T->image[i][term.power - 1];
}

static bool is_negative(const builder *T, bec_term term) {
    return (term.u < 0) != (T->C->mu < 0 && term.power % 2 == 1);
}

static void value(builder *T, bec_coords *R, bec_term term) {
    if (is_negative(T, term))
        (is_affine(T, term) ? bec_system_neg_affine_vartime : bec_system_neg_vartime)(T->C, T->S, R,
                                                                                      frobenius(T, term));
    else
        *R = *frobenius(T, term);
}

/* The rows that apply mu taubar again and again, from this one on. */
static void chain(builder *T, size_t first) {
    int us[BEC_TAU_MAX_ENTRIES], signs[BEC_TAU_MAX_ENTRIES];
    size_t count = 0;
    const int start = abs(T->rows[first].A.u);
    for (const bec_scheme_row *row = &T->rows[first]; row < T->rows + T->row_count; row++) {
        if (row->B.u == 0 && abs(row->A.u) == (count == 0 ? start : us[count - 1])) {
            us[count] = row->u;
            signs[count++] = row->A.u > 0 ? 1 : -1;
        }
    }
    bec_coords points[BEC_TAU_MAX_ENTRIES];
    bec_system_mu_tau_bar_chain_vartime(T->C, T->S, points, &T->Q[index_of(start)], signs, count, start == 1);
    for (size_t i = 0; i < count; i++)
        put(T, us[i], &points[i]);
}

static bool same_but_for_sign(bec_term A, bec_term B) {
    return abs(A.u) == abs(B.u) && A.power == B.power;
}

/* Whether one P +- Q serves both sums: but for signs they add the same points, and the first is affine. */
static bool is_pair(const bec_scheme_row *first, const bec_scheme_row *second) {
    return abs(first->A.u) == 1 && same_but_for_sign(first->A, second->A) &&
           same_but_for_sign(first->B, second->B);
}

static void pair(builder *T, const bec_scheme_row *first, const bec_scheme_row *second) {
    bec_coords A, both[2];
    value(T, &A, first->A);
    bec_system_pair *add_sub =
        is_affine(T, first->B) ? bec_system_add_sub_affine_vartime : bec_system_add_sub_vartime;
    add_sub(T->C, T->S, &both[0], &both[1], &A, frobenius(T, first->B));
    bec_coords *other = &both[!is_negative(T, first->B)];
    put(T, first->u, &both[is_negative(T, first->B)]);
    if (second->A.u != first->A.u)
        bec_system_neg_vartime(T->C, T->S, other, other);
    put(T, second->u, other);
}

static void sum(builder *T, const bec_scheme_row *row) {
    bec_coords A, B;
    value(T, &A, row->A);
    value(T, &B, row->B);
    if (!is_affine(T, row->A))
        bec_system_add_vartime(T->C, T->S, &A, &A, &B);
    else
        (is_affine(T, row->B) ? bec_system_add_affine_vartime : bec_system_add_mixed_vartime)(T->C, T->S, &A,
                                                                                              &B, &A);
    put(T, row->u, &A);
}

/* Which of P + tP, P - tP and P - t^2 P the row is but for its sign, with t = mu tau; or -1. */
static int special_sum(const bec_scheme_row *row) {
    if (abs(row->A.u) != 1 || row->A.power != 0 || abs(row->B.u) != 1)
        return -1;
    const bool alike = row->A.u == row->B.u;
    return row->B.power == 1 ? !alike : row->B.power == 2 && !alike ? 2 : -1;
}

/* Trost and Xu's scheme begins with all three. */
static void special_sums(builder *T) {
    bec_coords R[3];
    int which[3];
    for (size_t i = 0; i < 3; i++) {
        which[i] = i < T->row_count ? special_sum(&T->rows[i]) : -1;
        if (which[i] < 0)
            return;
    }
    if (!bec_system_trost_xu_vartime(T->C, T->S, R, &T->Q[0]))
        return;
    for (size_t i = 0; i < 3; i++) {
        const bec_scheme_row *row = &T->rows[i];
        bec_coords Q = R[which[i]];
        if (row->A.u < 0)
            bec_system_neg_vartime(T->C, T->S, &Q, &Q);
        put(T, row->u, &Q);
    }
}

static void projective(builder *T, bool pm) {
    special_sums(T);
    for (size_t i = 0; i < T->row_count; i++) {
        const bec_scheme_row *row = &T->rows[i];
        if (has(T, row->u))
            continue;
        if (row->B.u == 0)
            chain(T, i);
        else if (pm && i + 1 < T->row_count && is_pair(row, row + 1))
            pair(T, row, row + 1);
        else
            sum(T, row);
    }
}

/* mu taubar A = A - mu tau A. */
static bec_scheme_row as_sum(bec_scheme_row row) {
    if (row.B.u == 0)
        row.B = (bec_term){(int16_t)-row.A.u, 1};
    return row;
}

static bool is_chord(const bec_curve *C, const bec_coords *A, const bec_coords *B) {
    return !bec_system_is_infinity_vartime(C, A) && !bec_system_is_infinity_vartime(C, B) &&
           !bec_fe_equal(C->field, &A->c[0], &B->c[0]);
}

/* Aranha et al. (2012), section 3.4: the rows whose operands are ready share an inversion. Returns how many.
 */
static size_t direct_round(builder *T) {
    int us[BEC_TAU_MAX_ENTRIES];
    bec_coords A[BEC_TAU_MAX_ENTRIES], B[BEC_TAU_MAX_ENTRIES];
    bec_fe denominators[BEC_TAU_MAX_ENTRIES], inverses[BEC_TAU_MAX_ENTRIES];
    size_t ready = 0, chords = 0;
    for (size_t i = 0; i < T->row_count; i++) {
        const bec_scheme_row row = as_sum(T->rows[i]);
        if (has(T, row.u) || !has(T, row.A.u) || !has(T, row.B.u))
            continue;
        value(T, &A[ready], row.A);
        value(T, &B[ready], row.B);
        if (is_chord(T->C, &A[ready], &B[ready]))
            bec_fe_add(T->C->field, &denominators[chords++], &A[ready].c[0], &B[ready].c[0]);
        us[ready++] = row.u;
    }
    if (chords > 0)
        bec_fe_invert_all(T->C->field, inverses, denominators, chords);
    const bec_fe *inverse = inverses;
    for (size_t i = 0; i < ready; i++) {
        if (is_chord(T->C, &A[i], &B[i])) {
            bec_formula_affine_add_inverted(T->C, &A[i], &A[i], &B[i], inverse++);
        } else {
            bec_system_add_affine_vartime(T->C, T->S, &A[i], &A[i], &B[i]);
            bec_system_normalise_all_vartime(T->C, T->S, &A[i], 1);
        }
        put(T, us[i], &A[i]);
    }
    return ready;
}

void bec_precompute_vartime(const bec_curve *C, bec_coords *Q, const bec_affine *P,
                            const bec_precomputation *how) {
    const size_t entries = BEC_TAU_ENTRIES(how->scheme->w);
    builder T; /* too large to clear as a whole */
    T.C = C;
    T.S = how->system;
    T.rows = how->scheme->rows;
    T.row_count = entries - 1;
    T.all_affine = how->form == BEC_TABLE_DIRECT;
    T.Q = Q;
    memset(T.known, 0, sizeof T.known);
    bec_system_from_point_vartime(C, T.S, &Q[0], P);
    T.known[0] = 1;
    if (how->form == BEC_TABLE_DIRECT) {
        while (direct_round(&T) > 0) {
        }
        return;
    }
    projective(&T, how->pm);
    if (how->form == BEC_TABLE_AFFINE)
        bec_system_normalise_all_vartime(C, T.S, Q, entries);
}
