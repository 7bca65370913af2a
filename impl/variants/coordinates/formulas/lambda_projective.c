/* Lambda-projective coordinates (X, L, Z), with x = X/Z and lambda = L/Z. The equations are Yu and Xu's
 * (2021). A chained point (X, L, Z, W) has X W^2 = Z^2. */
#include "steps.h"

void bec_formula_lambda_projective_scale(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                         const bec_fe *inverse) {
    const bec_field *F = C->field;
    const bec_fe *X = &P->c[0], *L = &P->c[1];
    fe x, lam;
    MUL(x, X, inverse);
    MUL(lam, L, inverse);
    PUT3(R, x, lam, ONE);
}

void bec_formula_lambda_projective_neg(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X = &P->c[0], *L = &P->c[1], *Z = &P->c[2];
    fe L3;
    ADD(L3, L, Z);
    PUT3(R, X, L3, Z);
}

void bec_formula_lambda_projective_frobenius(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    for (int i = 0; i < 3; i++)
        SQR(&R->c[i], &P->c[i]);
}

void bec_formula_lambda_projective_double(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X = &P->c[0], *L = &P->c[1], *Z = &P->c[2];
    fe LZ, SZ, T, X3, L3, Z3;
    MUL(LZ, L, Z);
    SQR(SZ, Z);
    SQR(T, L);
    ADD(T, T, LZ);
    add_multiple(F, T, &C->a, SZ);
    SQR(X3, T);
    MUL(Z3, T, SZ);
    MUL(L3, X, Z);
    square_plus_product(F, PLAIN, L3, L3, T, LZ);
    ADD(L3, L3, X3);
    ADD(L3, L3, Z3);
    PUT3(R, X3, L3, Z3);
}

/* The three additions from B on. ZP and ZQ are NULL for 1. */
static inline void finish_add(const bec_field *F, bec_coords *R, const bec_fe *A, const bec_fe *U,
                              const bec_fe *V, const bec_fe *LP, const bec_fe *ZP, const bec_fe *ZQ) {
    fe B, AV, AB, X3, L3, t;
    ADD(B, U, V);
    SQR(B, B);
    MUL(AV, A, V);
    MUL(AB, A, B);
    if (ZQ != NULL)
        MUL(AB, AB, ZQ);
    MUL(X3, A, U);
    MUL(X3, X3, AV);
    ADD(L3, AV, B);
    ADD(t, LP, ZP != NULL ? ZP : ONE);
    square_plus_product(F, PLAIN, L3, L3, AB, t);
    if (ZP != NULL)
        MUL(AB, AB, ZP);
    PUT3(R, X3, L3, AB);
}

void bec_formula_lambda_projective_add(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                       const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *XP = &P->c[0], *LP = &P->c[1], *ZP = &P->c[2];
    const bec_fe *XQ = &Q->c[0], *LQ = &Q->c[1], *ZQ = &Q->c[2];
    fe A, U, V;
    sum_of_products(F, PLAIN, A, LP, ZQ, LQ, ZP);
    MUL(U, XP, ZQ);
    MUL(V, XQ, ZP);
    finish_add(F, R, A, U, V, LP, ZP, ZQ);
}

void bec_formula_lambda_projective_add_mixed(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                             const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *XP = &P->c[0], *LP = &P->c[1], *ZP = &P->c[2];
    const bec_fe *xQ = &Q->c[0], *lamQ = &Q->c[1];
    fe A, V;
    MUL(A, lamQ, ZP);
    ADD(A, LP, A);
    MUL(V, xQ, ZP);
    finish_add(F, R, A, XP, V, LP, ZP, NULL);
}

void bec_formula_lambda_projective_add_affine(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                              const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *xP = &P->c[0], *lamP = &P->c[1];
    const bec_fe *xQ = &Q->c[0], *lamQ = &Q->c[1];
    fe A;
    ADD(A, lamP, lamQ);
    finish_add(F, R, A, xP, xQ, lamP, NULL, NULL);
}

/* Equation 6. */
void bec_formula_lambda_projective_add_sub(const bec_curve *C, bec_coords *sum, bec_coords *difference,
                                           const bec_coords *P, const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *xP = &P->c[0], *lamP = &P->c[1];
    const bec_fe *XQ = &Q->c[0], *LQ = &Q->c[1], *ZQ = &Q->c[2];
    fe A, B, C_, D, SZ, BZ, X, L, Z, X_, L_, Z_, t;
    MUL(A, lamP, ZQ);
    ADD(A, A, LQ);
    MUL(B, xP, ZQ);
    ADD(B, B, XQ);
    SQR(B, B);
    MUL(C_, XQ, ZQ);
    MUL(D, xP, C_);
    SQR(X, A);
    MUL(X, X, D);
    MUL(Z, B, A);
    MUL(Z, Z, ZQ);
    MUL(L, A, XQ);
    ADD(L, L, B);
    ADD(t, lamP, ONE);
    square_plus_product(F, PLAIN, L, L, Z, t);
    SQR(SZ, ZQ);
    MUL(BZ, B, SZ);
    MUL(X_, D, SZ);
    ADD(X_, X, X_);
    square_plus_product(F, PLAIN, L_, C_, BZ, t);
    ADD(L_, L, L_);
    ADD(Z_, Z, BZ);
    PUT3(sum, X, L, Z);
    PUT3(difference, X_, L_, Z_);
}

void bec_formula_lambda_projective_add_sub_affine(const bec_curve *C, bec_coords *sum, bec_coords *difference,
                                                  const bec_coords *P, const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *xP = &P->c[0], *lamP = &P->c[1];
    const bec_fe *xQ = &Q->c[0], *lamQ = &Q->c[1];
    fe A, B, D, X, L, Z, X_, L_, Z_, t;
    ADD(A, lamP, lamQ);
    ADD(B, xP, xQ);
    SQR(B, B);
    MUL(D, xP, xQ);
    SQR(X, A);
    MUL(X, X, D);
    MUL(Z, B, A);
    MUL(L, A, xQ);
    ADD(L, L, B);
    ADD(t, lamP, ONE);
    square_plus_product(F, PLAIN, L, L, Z, t);
    ADD(X_, X, D);
    square_plus_product(F, PLAIN, L_, xQ, B, t);
    ADD(L_, L, L_);
    ADD(Z_, Z, B);
    PUT3(sum, X, L, Z);
    PUT3(difference, X_, L_, Z_);
}

/* Equation 7. */
void bec_formula_lambda_projective_mu_tau_bar(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X = &P->c[0], *L = &P->c[1], *Z = &P->c[2];
    fe alpha, SX, A1, X1, L1, Z1;
    MUL(alpha, X, Z);
    SQR(SX, X);
    SQR(A1, Z);
    ADD(A1, SX, A1);
    SQR(X1, A1);
    MUL(L1, X, L);
    sum_of_products(F, PLAIN, L1, alpha, SX, L1, A1);
    MUL(Z1, A1, alpha);
    PUT4(R, X1, L1, Z1, alpha);
}

/* Equations 8 and 9. */
void bec_formula_lambda_projective_mu_tau_bar_chained(const bec_curve *C, bec_coords *R,
                                                      const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X = &P->c[0], *L = &P->c[1], *Z = &P->c[2], *W = &P->c[3];
    fe A, X1, L1, Z1, W1 = {*Z};
    SQR(A, W);
    ADD(A, X, A);
    SQR(X1, A);
    sum_of_products(F, PLAIN, L1, X, Z, L, A);
    MUL(Z1, Z, A);
    PUT4(R, X1, L1, Z1, W1);
}

/* The first half of equation 10. */
static void first_step(const bec_field *F, bec_coords *R, const bec_coords *P, const bec_fe *beta) {
    const fe x = {P->c[0]};
    fe X1, L1, Z1;
    SQR(X1, beta);
    ADD(X1, X1, ONE);
    MUL(Z1, x, beta);
    ADD(Z1, Z1, x);
    ADD(L1, &P->c[1], ONE);
    MUL(L1, L1, Z1);
    ADD(L1, L1, x);
    PUT4(R, X1, L1, Z1, x);
}

void bec_formula_lambda_projective_mu_tau_bar_affine(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    fe beta;
    SQR(beta, &P->c[0]);
    first_step(F, R, P, beta);
}

/* Equation 10. */
void bec_formula_lambda_projective_mu_tau_bar_twice_affine(const bec_curve *C, bec_coords *R1, bec_coords *R2,
                                                           const bec_coords *P) {
    const bec_field *F = C->field;
    const fe x = {P->c[0]}, lam = {P->c[1]};
    const bec_fe *X1 = &R1->c[0], *Z1 = &R1->c[2];
    fe beta, A2, X2, L2, Z2;
    SQR(beta, x);
    first_step(F, R1, P, beta);
    ADD(A2, X1, beta);
    SQR(X2, A2);
    MUL(Z2, A2, Z1);
    MUL(L2, Z2, lam);
    ADD(L2, L2, x);
    PUT4(R2, X2, L2, Z2, Z1);
}

/* P + mu tau P and P - mu tau P for an affine P, at the cost of Trost and Xu (2016). */
void bec_formula_lambda_projective_add_sub_mu_tau_affine(const bec_curve *C, bec_coords *sum,
                                                         bec_coords *difference, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *x = &P->c[0], *lam = &P->c[1];
    fe SX, A1, B, cube, X1, L1, Z1, X2, L2, Z2;
    SQR(SX, x);
    ADD(A1, SX, ONE);
    ADD(B, A1, x);
    SQR(B, B);
    MUL(cube, x, SX);
    MUL(Z1, A1, x);
    MUL(Z2, B, A1);
    MUL(Z2, Z2, x);
    SQR(X2, B);
    SQR(L2, SX);
    sum_of_products(F, PLAIN, L2, cube, L2, Z2, lam);
    SQR(X1, A1);
    MUL(L1, Z1, lam);
    ADD(L1, cube, L1);
    PUT3(sum, X2, L2, Z2);
    PUT3(difference, X1, L1, Z1);
}
