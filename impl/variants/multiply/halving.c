/* A point is a double exactly when Tr(x) = Tr(a). With cofactor 2 the subgroup is the doubles. With cofactor
 * 4 it is the doubles whose halves are doubles too; both halves are or neither is. */
#include "halving.h"

#include "halving_step.h"

static bool adds_in_lambda(const bec_system *S) {
    return S->kind == BEC_LAMBDA || S->kind == BEC_LAMBDA_AFFINE;
}

/* With cofactor 4 both halves have Tr(x) = 0. The right one is that whose own t has trace 0. */
static bool is_wrong_half(const bec_curve *C, const bec_fe P[2]) {
    const bec_field *F = C->field;
    const bec_fe *x = &P[0], *lambda = &P[1];
    bec_fe t;
    bec_fe_add(F, &t, x, &C->a);
    bec_fe_halftrace(F, &t, &t);
    bec_fe_add(F, &t, &t, x);
    bec_fe_add(F, &t, &t, lambda);
    bec_fe_mul(F, &t, x, &t);
    return bec_fe_trace(F, &t) != 0;
}

void bec_halving_halve_vartime(const bec_curve *C, const bec_system *S, bec_halvable *Q) {
    if (!Q->halved && bec_system_is_infinity_vartime(C, &Q->point))
        return;
    bec_fe *P = Q->point.c;
    const bec_fe u = P[0];
    if (Q->halved || adds_in_lambda(S))
        bec_halving_step_from_lambda(C->field, P, &C->a, P);
    else
        bec_halving_step_from_affine(C->field, P, &C->a, P);
    if (C->cofactor == 4 && is_wrong_half(C, P))
        bec_halving_other_half(C->field, P, &u, P);
    Q->halved = true;
}

void bec_halving_normalised_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                    const bec_halvable *Q) {
    const bool halved = Q->halved;
    *R = Q->point; /* halving has left the denominator at 1 */
    if (!halved || adds_in_lambda(S))
        return;
    bec_formula_lambda_affine_to_affine(C, R, R);
    if (S->from_affine != NULL)
        S->from_affine(C, R, R);
}

void bec_halve_vartime(const bec_curve *C, bec_affine *R, const bec_affine *P) {
    const bec_system *S = &bec_system_affine;
    bec_halvable Q = {.halved = false};
    bec_coords half;
    bec_system_from_point_vartime(C, S, &Q.point, P);
    bec_halving_halve_vartime(C, S, &Q);
    bec_halving_normalised_vartime(C, S, &half, &Q);
    bec_system_to_point_vartime(C, S, R, &half);
}

uint64_t bec_member_by_traces_vartime(const bec_curve *C, const bec_affine *P) {
    const bec_field *F = C->field;
    if (P->infinity)
        return 1;
    if (C->cofactor == 2)
        return bec_fe_trace(F, &P->x);
    if (bec_fe_trace(F, &P->x))
        return 0;
    bec_fe t;
    bec_fe_add(F, &t, &P->x, &C->a);
    bec_fe_halftrace(F, &t, &t);
    bec_fe_mul(F, &t, &P->x, &t);
    bec_fe_add(F, &t, &P->y, &t);
    return bec_fe_trace(F, &t) ^ 1U;
}
