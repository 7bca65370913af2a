#include "halving_step.h"

/* With c = Tr(t): x^2 = t + (1 - c)u, and lambda_P = lambda + c. */
static void choose(const bec_field *F, bec_fe P[2], const bec_fe *u, const bec_fe *lambda, const bec_fe *t) {
    const uint64_t c = bec_fe_trace(F, t);
    bec_fe term;
    bec_fe_select(F, &term, c, &bec_fe_zero, u);
    bec_fe_add(F, &term, t, &term);
    bec_fe_sqrt(F, &P[0], &term);
    bec_fe_select(F, &term, c, &bec_fe_one, &bec_fe_zero);
    bec_fe_add(F, &P[1], lambda, &term);
}

void bec_halving_step_from_affine(const bec_field *F, bec_fe P[2], const bec_fe *a, const bec_fe Q[2]) {
    const bec_fe *u = &Q[0], *v = &Q[1];
    bec_fe lambda, t;
    bec_fe_add(F, &lambda, u, a);
    bec_fe_halftrace(F, &lambda, &lambda);
    bec_fe_mul(F, &t, u, &lambda);
    bec_fe_add(F, &t, v, &t);
    choose(F, P, u, &lambda, &t);
}

void bec_halving_step_from_lambda(const bec_field *F, bec_fe P[2], const bec_fe *a, const bec_fe Q[2]) {
    const bec_fe *u = &Q[0], *lambda_Q = &Q[1];
    bec_fe lambda, t;
    bec_fe_add(F, &lambda, u, a);
    bec_fe_halftrace(F, &lambda, &lambda);
    bec_fe_add(F, &t, u, lambda_Q);
    bec_fe_add(F, &t, &t, &lambda);
    bec_fe_mul(F, &t, u, &t);
    choose(F, P, u, &lambda, &t);
}

/* The squares of the two halves' abscissas are t and t + u. */
void bec_halving_other_half(const bec_field *F, bec_fe R[2], const bec_fe *u, const bec_fe P[2]) {
    bec_fe root;
    bec_fe_sqrt(F, &root, u);
    bec_fe_add(F, &R[0], &P[0], &root);
    bec_fe_add(F, &R[1], &P[1], &bec_fe_one);
}
