#include "coordinates/system.h"

/* Tests that stop at the first word which decides them. */
static bool is_bit(const bec_curve *C, const bec_fe *a, uint64_t bit) {
    bool same = a->w[0] == bit;
    for (unsigned i = 1; same && i < C->field->words; i++)
        same = a->w[i] == 0;
    return same;
}

static bool is_finite(const bec_curve *C, const bec_coords *P) {
    return !is_bit(C, &P->c[2], 0);
}

static bool same_coordinate(const bec_curve *C, const bec_coords *P, const bec_coords *Q, int i) {
    return bec_fe_equal(C->field, &P->c[i], &Q->c[i]) != 0;
}

static bool uses_lambda(const bec_system *S) {
    return S->kind == BEC_LAMBDA || S->kind == BEC_LAMBDA_AFFINE;
}

static void copy(const bec_system *S, bec_coords *R, const bec_coords *P) {
    for (unsigned i = 0; i < S->size; i++)
        R->c[i] = P->c[i];
}

bool bec_kim_kim_applies(const bec_curve *C) {
    return is_bit(C, &C->a, 1);
}

void bec_system_infinity(const bec_system *S, bec_coords *R) {
    for (size_t i = 0; i < BEC_COUNT(R->c); i++)
        R->c[i] = S->infinity[i] ? bec_fe_one : bec_fe_zero;
}

bool bec_system_is_infinity_vartime(const bec_curve *C, const bec_coords *P) {
    return !is_finite(C, P) && !is_bit(C, &P->c[0], 0);
}

/* Conversions. A is a point of the affine system: (x, y, 1), or (1, 0, 0) for infinity. */

static void from_affine(const bec_curve *C, const bec_system *S, bec_coords *R, const bec_coords *A) {
    if (!is_finite(C, A))
        bec_system_infinity(S, R);
    else if (uses_lambda(S) && is_bit(C, &A->c[0], 0))
        *R = (bec_coords){{bec_fe_zero, bec_fe_one, bec_fe_zero}};
    else if (S->from_affine != NULL)
        S->from_affine(C, R, A);
    else
        copy(S, R, A);
}

static bool needs_scaling(const bec_curve *C, const bec_system *S, const bec_coords *P) {
    return S->scale != NULL && is_finite(C, P) && !is_bit(C, &P->c[2], 1);
}

static void to_affine(const bec_curve *C, const bec_system *S, bec_coords *A, const bec_coords *P) {
    if (bec_system_is_infinity_vartime(C, P)) {
        bec_system_infinity(&bec_system_affine, A);
        return;
    }
    if (!is_finite(C, P)) {
        *A = (bec_coords){{bec_fe_zero, C->root_b, bec_fe_one}};
        return;
    }
    *A = *P;
    if (needs_scaling(C, S, A)) {
        bec_fe inverse;
        bec_fe_inv(C->field, &inverse, &A->c[2]);
        S->scale(C, A, A, &inverse);
    }
    if (S->to_affine != NULL)
        S->to_affine(C, A, A);
}

void bec_system_from_point_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                   const bec_affine *P) {
    const bec_coords A = {{P->x, P->y, P->infinity ? bec_fe_zero : bec_fe_one}};
    from_affine(C, S, R, &A);
}

void bec_system_to_point_vartime(const bec_curve *C, const bec_system *S, bec_affine *R,
                                 const bec_coords *P) {
    bec_coords A;
    to_affine(C, S, &A, P);
    *R = is_finite(C, &A) ? (bec_affine){.x = A.c[0], .y = A.c[1]} : bec_affine_infinity;
}

void bec_fe_invert_all(const bec_field *F, bec_fe *b, const bec_fe *a, size_t count) {
    if (count == 0)
        return;
    b[0] = a[0]; /* b holds the running products until it is written */
    for (size_t i = 1; i < count; i++)
        bec_fe_mul(F, &b[i], &b[i - 1], &a[i]);
    bec_fe d;
    bec_fe_inv(F, &d, &b[count - 1]);
    for (size_t i = count - 1; i > 0; i--) {
        bec_fe_mul(F, &b[i], &b[i - 1], &d);
        bec_fe_mul(F, &d, &a[i], &d);
    }
    b[0] = d;
}

static void normalise_batch(const bec_curve *C, const bec_system *S, bec_coords *points, size_t count) {
    bec_fe denominators[BEC_NORMALISE_BATCH], inverses[BEC_NORMALISE_BATCH];
    bec_coords *scaled[BEC_NORMALISE_BATCH];
    size_t n = 0;
    for (bec_coords *P = points; P < points + count; P++) {
        if (needs_scaling(C, S, P)) {
            scaled[n] = P;
            denominators[n++] = P->c[2];
        } else if (!is_finite(C, P)) {
            to_affine(C, S, P, P);
            from_affine(C, S, P, P);
        }
    }
    bec_fe_invert_all(C->field, inverses, denominators, n);
    for (size_t i = 0; i < n; i++)
        S->scale(C, scaled[i], scaled[i], &inverses[i]);
}

void bec_system_normalise_all_vartime(const bec_curve *C, const bec_system *S, bec_coords *points,
                                      size_t count) {
    for (size_t i = 0; i < count; i += BEC_NORMALISE_BATCH)
        normalise_batch(C, S, points + i, count - i < BEC_NORMALISE_BATCH ? count - i : BEC_NORMALISE_BATCH);
}

/* Exceptional inputs */

/* Neither P nor Q is infinity. */
static void by_affine_law(const bec_curve *C, const bec_system *S, bec_coords *R, const bec_coords *P,
                          const bec_coords *Q) {
    bec_coords A, B;
    to_affine(C, S, &A, P);
    to_affine(C, S, &B, Q);
    if (!same_coordinate(C, &A, &B, 0))
        bec_formula_affine_add(C, &A, &A, &B);
    else if (!is_bit(C, &A.c[0], 0) && same_coordinate(C, &A, &B, 1))
        bec_formula_affine_double(C, &A, &A);
    else
        bec_system_infinity(&bec_system_affine, &A);
    from_affine(C, S, R, &A);
}

/* Whether a formula's result stands. A lambda-affine formula divides by its result's x. */
static bool stands(const bec_curve *C, const bec_system *S, const bec_coords *R) {
    return !is_bit(C, &R->c[S->kind == BEC_LAMBDA_AFFINE ? 0 : 2], 0);
}

/* Runs the formula if there is one and P is finite, and says whether its result stands. R is not P. */
static bool attempt(const bec_curve *C, const bec_system *S, bec_unary_formula *formula, bec_coords *R,
                    const bec_coords *P) {
    if (formula == NULL || !is_finite(C, P))
        return false;
    formula(C, R, P);
    return stands(C, S, R);
}

static void add(const bec_curve *C, const bec_system *S, bec_binary_formula *formula, bec_coords *R,
                const bec_coords *P, const bec_coords *Q) {
    const bool divides_by_zero = S->scale == NULL && same_coordinate(C, P, Q, 0);
    if (is_finite(C, P) && is_finite(C, Q) && !divides_by_zero) {
        bec_coords sum;
        formula(C, &sum, P, Q);
        if (stands(C, S, &sum)) {
            copy(S, R, &sum);
            return;
        }
    }
    if (bec_system_is_infinity_vartime(C, P))
        copy(S, R, Q);
    else if (bec_system_is_infinity_vartime(C, Q))
        copy(S, R, P);
    else
        by_affine_law(C, S, R, P, Q);
}

static bool attempt_pair(const bec_curve *C, bec_add_sub_formula *formula, bec_coords both[2],
                         const bec_coords *P, const bec_coords *Q) {
    if (formula == NULL || !is_finite(C, P) || !is_finite(C, Q))
        return false;
    formula(C, &both[0], &both[1], P, Q);
    return is_finite(C, &both[0]) && is_finite(C, &both[1]);
}

/* For the maps that have no exceptional input and fix the points whose denominator is 0. */
static void map(const bec_curve *C, const bec_system *S, bec_unary_formula *formula, bec_coords *R,
                const bec_coords *P) {
    if (is_finite(C, P))
        formula(C, R, P);
    else
        copy(S, R, P);
}

/* The group law */

void bec_system_neg_vartime(const bec_curve *C, const bec_system *S, bec_coords *R, const bec_coords *P) {
    map(C, S, S->neg, R, P);
}

void bec_system_neg_affine_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                   const bec_coords *P) {
    map(C, S, S->neg_affine != NULL ? S->neg_affine : S->neg, R, P);
}

void bec_system_double_vartime(const bec_curve *C, const bec_system *S, bec_coords *R, const bec_coords *P) {
    bec_coords twice;
    if (!is_finite(C, P) || (S->kind == BEC_AFFINE && is_bit(C, &P->c[0], 0)))
        bec_system_infinity(S, R);
    else if (attempt(C, S, S->doubling, &twice, P))
        copy(S, R, &twice);
    else
        by_affine_law(C, S, R, P, P);
}

void bec_system_add_vartime(const bec_curve *C, const bec_system *S, bec_coords *R, const bec_coords *P,
                            const bec_coords *Q) {
    add(C, S, S->add, R, P, Q);
}

void bec_system_add_mixed_vartime(const bec_curve *C, const bec_system *S, bec_coords *R, const bec_coords *P,
                                  const bec_coords *Q) {
    add(C, S, S->add_mixed != NULL ? S->add_mixed : S->add, R, P, Q);
}

void bec_system_add_affine_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                   const bec_coords *P, const bec_coords *Q) {
    if (S->add_affine != NULL)
        add(C, S, S->add_affine, R, P, Q);
    else
        bec_system_add_mixed_vartime(C, S, R, P, Q);
}

void bec_system_add_sub_vartime(const bec_curve *C, const bec_system *S, bec_coords *sum,
                                bec_coords *difference, const bec_coords *P, const bec_coords *Q) {
    bec_coords both[2];
    if (!attempt_pair(C, S->add_sub, both, P, Q)) {
        bec_system_add_mixed_vartime(C, S, &both[0], Q, P);
        bec_system_neg_vartime(C, S, &both[1], Q);
        bec_system_add_mixed_vartime(C, S, &both[1], &both[1], P);
    }
    copy(S, sum, &both[0]);
    copy(S, difference, &both[1]);
}

void bec_system_add_sub_affine_vartime(const bec_curve *C, const bec_system *S, bec_coords *sum,
                                       bec_coords *difference, const bec_coords *P, const bec_coords *Q) {
    bec_coords both[2];
    if (!attempt_pair(C, S->add_sub_affine, both, P, Q)) {
        bec_system_add_affine_vartime(C, S, &both[0], P, Q);
        bec_system_neg_affine_vartime(C, S, &both[1], Q);
        bec_system_add_affine_vartime(C, S, &both[1], P, &both[1]);
    }
    copy(S, sum, &both[0]);
    copy(S, difference, &both[1]);
}

/* Koblitz curves */

void bec_system_frobenius_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                  const bec_coords *P) {
    map(C, S, S->frobenius, R, P);
}

void bec_system_frobenius_affine_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                         const bec_coords *P) {
    map(C, S, S->frobenius_affine != NULL ? S->frobenius_affine : S->frobenius, R, P);
}

/* What is known of the point that a step of a chain starts from. */
typedef enum { PROJECTIVE, NORMALISED, CHAINED } start_kind;

/* R = sign (1 - mu tau) P, where R is not P. Negation leaves a chained point's fourth coordinate alone. */
static start_kind mu_tau_bar(const bec_curve *C, const bec_system *S, bec_coords *R, const bec_coords *P,
                             int sign, start_kind known) {
    bec_unary_formula *plus = S->mu_tau_bar, *minus = S->neg_mu_tau_bar;
    if (known == CHAINED) {
        plus = S->mu_tau_bar_chained;
    } else if (known == NORMALISED) {
        plus = S->mu_tau_bar_affine != NULL ? S->mu_tau_bar_affine : plus;
        minus = S->neg_mu_tau_bar_affine;
    }
    if (sign < 0 && attempt(C, S, minus, R, P))
        return PROJECTIVE;
    const bool by_formula = attempt(C, S, plus, R, P);
    if (!by_formula) {
        bec_system_frobenius_vartime(C, S, R, P);
        if (C->mu == 1)
            bec_system_neg_vartime(C, S, R, R);
        bec_system_add_vartime(C, S, R, P, R);
    }
    if (sign < 0)
        bec_system_neg_vartime(C, S, R, R);
    return by_formula && S->mu_tau_bar_chained != NULL ? CHAINED : PROJECTIVE;
}

void bec_system_mu_tau_bar_chain_vartime(const bec_curve *C, const bec_system *S, bec_coords *chain,
                                         const bec_coords *P, const int *signs, size_t count,
                                         bool normalised) {
    const bec_coords start = *P;
    start_kind known = normalised ? NORMALISED : PROJECTIVE;
    size_t i = 0;
    if (normalised && count > 1 && S->mu_tau_bar_twice_affine != NULL && is_finite(C, &start)) {
        S->mu_tau_bar_twice_affine(C, &chain[0], &chain[1], &start);
        if (is_finite(C, &chain[0]) && is_finite(C, &chain[1])) {
            if (signs[0] < 0)
                S->neg(C, &chain[0], &chain[0]);
            if (signs[0] != signs[1])
                S->neg(C, &chain[1], &chain[1]);
            i = 2;
            known = CHAINED;
        }
    }
    for (; i < count; i++)
        known = mu_tau_bar(C, S, &chain[i], i == 0 ? &start : &chain[i - 1], signs[i], known);
}

bool bec_system_trost_xu_vartime(const bec_curve *C, const bec_system *S, bec_coords R[3],
                                 const bec_coords *P) {
    if (S->add_sub_mu_tau_affine == NULL || !is_finite(C, P))
        return false;
    S->add_sub_mu_tau_affine(C, &R[0], &R[1], P);
    return is_finite(C, &R[1]) && attempt(C, S, S->mu_tau_bar, &R[2], &R[0]);
}

void bec_ladder_recover_vartime(const bec_curve *C, bec_affine *R, const bec_coords *P1, const bec_coords *P2,
                                const bec_coords *P) {
    bec_coords A;
    if (is_bit(C, &P1->c[1], 0))
        bec_system_infinity(&bec_system_affine, &A);
    else if (is_bit(C, &P2->c[1], 0))
        bec_formula_affine_neg(C, &A, P);
    else
        bec_formula_ladder_recover(C, &A, P1, P2, P);
    bec_system_to_point_vartime(C, &bec_system_affine, R, &A);
}
