/* López-Dahab coordinates (X, Y, Z), with x = X/Z and y = Y/Z^2. */
#include "steps.h"

void bec_formula_lopez_dahab_scale(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                   const bec_fe *inverse) {
    const bec_field *F = C->field;
    const bec_fe *X = &P->c[0], *Y = &P->c[1];
    fe x, y;
    MUL(x, X, inverse);
    SQR(y, inverse);
    MUL(y, Y, y);
    PUT3(R, x, y, ONE);
}

void bec_formula_lopez_dahab_neg(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X = &P->c[0], *Y = &P->c[1], *Z = &P->c[2];
    fe Y3;
    MUL(Y3, X, Z);
    ADD(Y3, Y3, Y);
    PUT3(R, X, Y3, Z);
}

void bec_formula_lopez_dahab_frobenius(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    for (int i = 0; i < 3; i++)
        SQR(&R->c[i], &P->c[i]);
}

/* Negre and Robert (2013), Table 6. No two of its products share a factor, so it has no AB,AC form. */
static inline void doubling(const bec_curve *C, form f, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X = &P->c[0], *Y = &P->c[1], *Z = &P->c[2];
    fe SX, SZ, SY, TX, U, X1, Y1, Z1;
    SQR(SX, X);
    SQR(SZ, Z);
    SQR(SY, Y);
    SQR(TX, SX);
    SQR(U, SZ);
    if (!coefficient_is(F, &C->b, 1))
        MUL(U, &C->b, U);
    ADD(X1, TX, U);
    MUL(Z1, SX, SZ);
    ADD(Y1, SY, U);
    add_multiple(F, Y1, &C->a, Z1);
    sum_of_products(F, f, Y1, U, Z1, X1, Y1);
    PUT3(R, X1, Y1, Z1);
}

void bec_formula_lopez_dahab_double(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    doubling(C, PLAIN, R, P);
}

void bec_formula_lopez_dahab_double_lazy(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    doubling(C, LAZY, R, P);
}

void bec_formula_lopez_dahab_double_ab_cd(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    doubling(C, AB_CD, R, P);
}

void bec_formula_lopez_dahab_add(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                 const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *X1 = &P->c[0], *Y1 = &P->c[1], *Z1 = &P->c[2];
    const bec_fe *X2 = &Q->c[0], *Y2 = &Q->c[1], *Z2 = &Q->c[2];
    fe A1, A2, B1, B2, D, E1, E2, G, X3, Y3, Z3, t, u;
    MUL(A1, X1, Z2);
    MUL(A2, X2, Z1);
    SQR(B1, A1);
    SQR(B2, A2);
    ADD(D, B1, B2);
    SQR(E1, Z2);
    MUL(E1, Y1, E1);
    SQR(E2, Z1);
    MUL(E2, Y2, E2);
    ADD(t, A1, A2);
    ADD(u, E1, E2);
    MUL(G, t, u);
    MUL(Z3, Z1, Z2);
    MUL(Z3, Z3, D);
    ADD(t, E2, B2);
    ADD(u, E1, B1);
    sum_of_products(F, PLAIN, X3, A1, t, A2, u);
    sum_of_products(F, PLAIN, t, A1, G, E1, D);
    ADD(u, G, Z3);
    sum_of_products(F, PLAIN, Y3, t, D, u, X3);
    PUT3(R, X3, Y3, Z3);
}

/* Aranha et al. (2012), section 3.2, for any a. */
static inline void add_mixed(const bec_curve *C, form f, bec_coords *R, const bec_coords *P,
                             const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *X1 = &P->c[0], *Y1 = &P->c[1], *Z1 = &P->c[2];
    const bec_fe *X2 = &Q->c[0], *Y2 = &Q->c[1];
    fe A, B, C_, D, E, X3, Y3, Z3, t, u;
    SQR(A, Z1);
    MUL(A, Y2, A);
    ADD(A, Y1, A);
    MUL(B, X2, Z1);
    ADD(B, X1, B);
    MUL(C_, B, Z1);
    SQR(Z3, C_);
    MUL(D, X2, Z3);
    MUL(E, A, C_);
    SQR(t, B);
    square_plus_product(F, f, X3, A, C_, t);
    ADD(X3, E, X3);
    add_multiple(F, X3, &C->a, Z3);
    ADD(D, D, X3);
    ADD(E, E, Z3);
    ADD(t, Y2, X2);
    SQR(u, Z3);
    sum_of_products(F, f, Y3, D, E, t, u);
    PUT3(R, X3, Y3, Z3);
}

void bec_formula_lopez_dahab_add_mixed(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                       const bec_coords *Q) {
    add_mixed(C, PLAIN, R, P, Q);
}

void bec_formula_lopez_dahab_add_mixed_lazy(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                            const bec_coords *Q) {
    add_mixed(C, LAZY, R, P, Q);
}

/* The next two additions begin alike. This sets E, X3 and Z3. */
static inline void begin_mixed(const bec_curve *C, bec_fe *E, bec_fe *X3, bec_fe *Z3, const bec_coords *P,
                               const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *X1 = &P->c[0], *Y1 = &P->c[1], *Z1 = &P->c[2];
    const bec_fe *X2 = &Q->c[0], *Y2 = &Q->c[1];
    fe SZ, A, B, C_, D;
    SQR(SZ, Z1);
    MUL(A, Y2, SZ);
    ADD(A, A, Y1);
    MUL(B, X2, Z1);
    ADD(B, B, X1);
    MUL(C_, Z1, B);
    SQR(Z3, C_);
    MUL(E, A, C_);
    add_multiple(F, C_, &C->a, SZ);
    SQR(D, B);
    MUL(D, D, C_);
    SQR(X3, A);
    ADD(X3, X3, D);
    ADD(X3, X3, E);
}

/* Fong et al. (2003), appendix. */
void bec_formula_lopez_dahab_add_mixed_fong(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                            const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *X2 = &Q->c[0], *Y2 = &Q->c[1];
    fe E, F_, G, X3, Y3, Z3, t;
    begin_mixed(C, E, X3, Z3, P, Q);
    MUL(F_, X2, Z3);
    ADD(F_, X3, F_);
    ADD(G, X2, Y2);
    SQR(t, Z3);
    MUL(G, G, t);
    ADD(Y3, E, Z3);
    MUL(Y3, Y3, F_);
    ADD(Y3, Y3, G);
    PUT3(R, X3, Y3, Z3);
}

/* Negre and Robert (2013), Table 6, for any a. */
static inline void add_mixed_negre_robert(const bec_curve *C, form f, bec_coords *R, const bec_coords *P,
                                          const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *X2 = &Q->c[0], *Y2 = &Q->c[1];
    fe E, F_, G, X3, Y3, Z3, t;
    begin_mixed(C, E, X3, Z3, P, Q);
    ADD(F_, E, Z3);
    if (f == AB_AC) { /* X3 F + Z3 G = X3 E + Z3 (X3 + G) */
        bec_fe_mul_ab_ac(F, G, Y3, E, X2, X3);
        MUL(t, Y2, Z3);
        ADD(G, G, t);
        ADD(t, X3, G);
        MUL(t, Z3, t);
        ADD(Y3, Y3, t);
    } else {
        sum_of_products(F, f, G, X2, E, Y2, Z3);
        sum_of_products(F, f, Y3, X3, F_, Z3, G);
    }
    PUT3(R, X3, Y3, Z3);
}

void bec_formula_lopez_dahab_add_mixed_negre_robert_ab_ac(const bec_curve *C, bec_coords *R,
                                                          const bec_coords *P, const bec_coords *Q) {
    add_mixed_negre_robert(C, AB_AC, R, P, Q);
}

void bec_formula_lopez_dahab_add_mixed_negre_robert_ab_cd(const bec_curve *C, bec_coords *R,
                                                          const bec_coords *P, const bec_coords *Q) {
    add_mixed_negre_robert(C, AB_CD, R, P, Q);
}

void bec_formula_lopez_dahab_add_affine(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                        const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *X1 = &P->c[0], *Y1 = &P->c[1];
    const bec_fe *X2 = &Q->c[0], *Y2 = &Q->c[1];
    fe A, B, D, E, X3, Y3, Z3, t, u;
    ADD(A, Y1, Y2);
    ADD(B, X1, X2);
    SQR(Z3, B);
    MUL(D, X2, Z3);
    MUL(E, A, B);
    square_plus_product(F, PLAIN, X3, A, B, Z3);
    ADD(X3, E, X3);
    add_multiple(F, X3, &C->a, Z3);
    ADD(D, D, X3);
    ADD(E, E, Z3);
    ADD(t, Y2, X2);
    SQR(u, Z3);
    sum_of_products(F, PLAIN, Y3, D, E, t, u);
    PUT3(R, X3, Y3, Z3);
}

/* Yu and Xu (2021), equation 5, from its second line on. SB is B^2, Z is C^2 and XZ is XQ ZQ. */
static void finish_add_sub(const bec_curve *C, bec_coords *sum, bec_coords *difference, const bec_coords *P,
                           const bec_fe *A, const bec_fe *SB, const bec_fe *C_, const bec_fe *Z,
                           const bec_fe *XZ) {
    const bec_field *F = C->field;
    const bec_fe *XP = &P->c[0], *YP = &P->c[1];
    fe D, E, F_, G, H, X, Y, X_, Y_, t;
    MUL(D, Z, XP);
    ADD(E, XP, YP);
    MUL(F_, A, C_);
    ADD(t, A, SB);
    add_multiple(F, t, &C->a, C_);
    square_plus_product(F, PLAIN, X, A, C_, t);
    ADD(D, D, X);
    ADD(F_, F_, Z);
    SQR(t, Z);
    sum_of_products(F, PLAIN, Y, D, F_, t, E);
    MUL(G, XZ, C_);
    SQR(H, XZ);
    ADD(H, H, G);
    ADD(X_, X, H);
    ADD(t, G, F_);
    sum_of_products(F, PLAIN, Y_, H, t, D, G);
    ADD(Y_, Y, Y_);
    PUT3(sum, X, Y, Z);
    PUT3(difference, X_, Y_, Z);
}

void bec_formula_lopez_dahab_add_sub(const bec_curve *C, bec_coords *sum, bec_coords *difference,
                                     const bec_coords *P, const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *XP = &P->c[0], *YP = &P->c[1];
    const bec_fe *XQ = &Q->c[0], *YQ = &Q->c[1], *ZQ = &Q->c[2];
    fe A, B, SB, C_, Z, XZ;
    SQR(A, ZQ);
    MUL(A, A, YP);
    ADD(A, A, YQ);
    MUL(B, ZQ, XP);
    ADD(B, B, XQ);
    MUL(C_, ZQ, B);
    SQR(Z, C_);
    SQR(SB, B);
    MUL(XZ, XQ, ZQ);
    finish_add_sub(C, sum, difference, P, A, SB, C_, Z, XZ);
}

void bec_formula_lopez_dahab_add_sub_affine(const bec_curve *C, bec_coords *sum, bec_coords *difference,
                                            const bec_coords *P, const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *XP = &P->c[0], *YP = &P->c[1];
    const bec_fe *XQ = &Q->c[0], *YQ = &Q->c[1];
    fe A, B, Z;
    ADD(A, YP, YQ);
    ADD(B, XP, XQ);
    SQR(Z, B);
    finish_add_sub(C, sum, difference, P, A, Z, B, Z, XQ);
}

/* Yu and Xu (2021), Theorem 4, corrected for a = 0. Z is NULL for 1. */
static void mu_tau_bar(const bec_curve *C, bec_coords *R, const bec_coords *P, const bec_fe *Z,
                       bool negated) {
    const bec_field *F = C->field;
    const bec_fe *X = &P->c[0], *Y = &P->c[1];
    fe X1, Y1, Z1 = {*X}, t, u;
    ADD(X1, X, Z != NULL ? Z : ONE);
    SQR(X1, X1);
    if (Z != NULL)
        MUL(Z1, X, Z);
    ADD(t, Y, X1);
    ADD(u, negated ? Y : t, Z1);
    MUL(Y1, negated ? t : Y, u);
    if (!coefficient_is(F, &C->a, 1)) {
        SQR(t, Z1);
        ADD(Y1, Y1, t);
    }
    PUT3(R, X1, Y1, Z1);
}

void bec_formula_lopez_dahab_mu_tau_bar(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    mu_tau_bar(C, R, P, &P->c[2], false);
}

void bec_formula_lopez_dahab_mu_tau_bar_affine(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    mu_tau_bar(C, R, P, NULL, false);
}

void bec_formula_lopez_dahab_neg_mu_tau_bar(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    mu_tau_bar(C, R, P, &P->c[2], true);
}

void bec_formula_lopez_dahab_neg_mu_tau_bar_affine(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    mu_tau_bar(C, R, P, NULL, true);
}
