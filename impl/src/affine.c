/* The group law on affine points, halving, and membership of the subgroup. */
#include "curve.h"
#include "generic_formulas.h"
#include "secret.h"

const bec_affine bec_affine_infinity = {.infinity = 1};

uint64_t bec_affine_on_curve(const bec_curve *C, const bec_affine *P) {
    const bec_field *F = C->field;
    bec_fe xx, s, t;
    bec_fe_sqr(F, &xx, &P->x);
    bec_fe_add(F, &s, &P->x, &P->y);
    bec_fe_add(F, &t, &P->x, &C->a);
    bec_fe_mul_ab_cd(F, &t, &P->y, &s, &xx, &t); /* y(x + y) + x^2 (x + a) */
    return P->infinity | bec_fe_equal(F, &t, &C->b);
}

/* (u, v) is twice a point exactly if lambda^2 + lambda = u + a has a root, which is then the half's x + y/x.
 * The half has x^2 = v + u(lambda + 1), and the other root gives the other half. */
static void half_abscissa_squared(const bec_curve *C, bec_fe *xx, bec_fe *lambda, const bec_affine *P) {
    const bec_field *F = C->field;
    bec_fe_add(F, lambda, &P->x, &C->a);
    bec_fe_halftrace(F, lambda, lambda);
    bec_fe_mul(F, xx, &P->x, lambda);
    bec_fe_add(F, xx, xx, &P->x);
    bec_fe_add(F, xx, xx, &P->y);
}

/* nP = O, by the ladder, which takes any point but the one of order 2. */
static uint64_t killed_by_n(const bec_curve *C, const bec_affine *P) {
    const bec_field *F = C->field;
    bec_fe nP[2], next[2];
    F->loops->ladder(nP, next, C->n.w, C->order_bits, &P->x, &C->fourth_root_b);
    return bec_fe_is_zero(F, &nP[1]) & ~bec_fe_is_zero(F, &P->x);
}

/* The subgroup is 2E for cofactor 2, where Tr(a) = 1, and 4E for cofactor 4, where Tr(a) = 0. */
BEC_STEP uint64_t bec_affine_in_subgroup(const bec_curve *C, const bec_affine *P) {
    const bec_field *F = C->field;
    if (C->cofactor == 2)
        return P->infinity | bec_fe_trace(F, &P->x);
    if (C->cofactor != 4)
        return P->infinity | killed_by_n(C, P);
    bec_fe xx, lambda;
    half_abscissa_squared(C, &xx, &lambda, P);
    /* T = (0, sqrt b) has Tr(xx) = Tr(b) = 1, as it must. */
    return P->infinity | (1 ^ (bec_fe_trace(F, &P->x) | bec_fe_trace(F, &xx)));
}

bec_status bec_affine_check_subgroup(const bec_curve *C, const bec_affine *P) {
    uint64_t inside = bec_affine_in_subgroup(C, P);
    BEC_DECLASSIFY(inside);
    return inside ? BEC_OK : BEC_ERR_NOT_IN_SUBGROUP;
}

bec_status bec_affine_validate(const bec_curve *C, const bec_affine *Q) {
    uint64_t infinity = Q->infinity;
    BEC_DECLASSIFY(infinity);
    return infinity ? BEC_ERR_INFINITY : bec_affine_check_subgroup(C, Q);
}

void bec_affine_select(const bec_curve *C, bec_affine *R, uint64_t bit, const bec_affine *P,
                       const bec_affine *Q) {
    bec_fe_select(C->field, &R->x, bit, &P->x, &Q->x);
    bec_fe_select(C->field, &R->y, bit, &P->y, &Q->y);
    R->infinity = Q->infinity ^ (bec_mask(bit) & (P->infinity ^ Q->infinity));
}

void bec_affine_neg(const bec_curve *C, bec_affine *R, const bec_affine *P) {
    *R = *P;
    bec_fe_add(C->field, &R->y, &R->x, &R->y);
}

BEC_STEP void bec_affine_add(const bec_curve *C, bec_affine *R, const bec_affine *P, const bec_affine *Q) {
    const bec_field *F = C->field;
    bec_fe rise, run, tangent;
    bec_fe_add(F, &rise, &P->y, &Q->y);
    bec_fe_add(F, &run, &P->x, &Q->x);
    const uint64_t equal = bec_fe_is_zero(F, &rise) & bec_fe_is_zero(F, &run);
    bec_fe_sqr(F, &tangent, &P->x); /* the tangent's slope is (x^2 + y)/x */
    bec_fe_add(F, &tangent, &tangent, &P->y);
    bec_fe_select(F, &rise, equal, &tangent, &rise);
    bec_fe_select(F, &run, equal, &P->x, &run);
    bec_fe_div(F, &rise, &rise, &run);

    bec_affine sum = {.infinity = 0};
    affine_from_slope(F, sum.xy, P->xy, Q->xy, &rise, &C->a);
    bec_affine_select(C, &sum, bec_fe_is_zero(F, &run), &bec_affine_infinity, &sum); /* a vertical line */
    bec_affine_select(C, &sum, P->infinity, Q, &sum);
    bec_affine_select(C, R, Q->infinity, P, &sum);
}

void bec_affine_double(const bec_curve *C, bec_affine *R, const bec_affine *P) {
    bec_affine_add(C, R, P, P);
}

void bec_affine_frobenius(const bec_curve *C, bec_affine *R, const bec_affine *P) {
    bec_fe_sqr(C->field, &R->x, &P->x);
    bec_fe_sqr(C->field, &R->y, &P->y);
    R->infinity = P->infinity;
}

/* The two halves differ by the point of order 2, so exactly one is in the subgroup. */
void bec_affine_halve(const bec_curve *C, bec_affine *R, const bec_affine *P) {
    const bec_field *F = C->field;
    bec_affine halves[2] = {{.infinity = 0}, {.infinity = 0}};
    bec_fe xx, lambda;
    half_abscissa_squared(C, &xx, &lambda, P);
    for (int i = 0; i < 2; i++) {
        bec_fe_sqrt(F, &halves[i].x, &xx);
        bec_fe_mul(F, &halves[i].y, &halves[i].x, &lambda);
        bec_fe_add(F, &halves[i].y, &halves[i].y, &xx);
        bec_fe_add(F, &xx, &xx, &P->x);
        bec_fe_add(F, &lambda, &lambda, &bec_fe_one);
    }
    bec_affine_select(C, &halves[0], bec_affine_in_subgroup(C, &halves[0]), &halves[0], &halves[1]);
    bec_affine_select(C, R, P->infinity, P, &halves[0]);
}
