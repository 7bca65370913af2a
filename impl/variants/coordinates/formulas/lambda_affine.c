/* Lambda-affine coordinates (x, lambda, 1), with lambda = x + y/x. */
#include "steps.h"

void bec_formula_lambda_affine_from_affine(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *x = &P->c[0], *y = &P->c[1];
    fe lam;
    INV(lam, x);
    MUL(lam, y, lam);
    ADD(lam, x, lam);
    PUT3(R, x, lam, ONE);
}

void bec_formula_lambda_affine_to_affine(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *x = &P->c[0], *lam = &P->c[1];
    fe y;
    ADD(y, lam, x);
    MUL(y, x, y);
    PUT3(R, x, y, ONE);
}

void bec_formula_lambda_affine_neg(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *x = &P->c[0], *lam = &P->c[1];
    fe lam3;
    ADD(lam3, lam, ONE);
    PUT3(R, x, lam3, ONE);
}

void bec_formula_lambda_affine_frobenius(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    SQR(&R->c[0], &P->c[0]);
    SQR(&R->c[1], &P->c[1]);
    R->c[2] = *ONE;
}

void bec_formula_lambda_affine_double(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *x = &P->c[0], *lam = &P->c[1];
    fe S, x3, lam3, t;
    SQR(S, lam);
    ADD(S, S, &C->a);
    ADD(x3, S, lam);
    SQR(lam3, x);
    INV(t, x3);
    MUL(lam3, lam3, t);
    ADD(lam3, lam3, S);
    ADD(lam3, lam3, ONE);
    PUT3(R, x3, lam3, ONE);
}

/* Yu and Xu (2021), appendix C. */
void bec_formula_lambda_affine_add(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                   const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *xP = &P->c[0], *lamP = &P->c[1];
    const bec_fe *xQ = &Q->c[0], *lamQ = &Q->c[1];
    fe x3, lam3, t;
    MUL(x3, xP, xQ);
    ADD(t, lamP, lamQ);
    MUL(x3, x3, t);
    ADD(t, xP, xQ);
    SQR(t, t);
    INV(t, t);
    MUL(x3, x3, t);
    ADD(lam3, x3, xP);
    SQR(lam3, lam3);
    MUL(lam3, xQ, lam3);
    MUL(t, x3, xP);
    INV(t, t);
    MUL(lam3, lam3, t);
    ADD(lam3, lam3, lamP);
    ADD(lam3, lam3, ONE);
    PUT3(R, x3, lam3, ONE);
}

/* Yu and Xu (2021), appendix C.1. */
void bec_formula_lambda_affine_mu_tau_bar(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *x = &P->c[0], *lam = &P->c[1];
    fe S, S1, x3, lam3;
    SQR(S, x);
    ADD(S1, S, ONE);
    INV(x3, x);
    MUL(x3, S1, x3);
    INV(lam3, S1);
    MUL(lam3, S, lam3);
    ADD(lam3, lam3, lam);
    PUT3(R, x3, lam3, ONE);
}
