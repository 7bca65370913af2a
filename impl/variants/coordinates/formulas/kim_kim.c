/* Kim-Kim coordinates (X, Y, Z, T) with T = Z^2, for a = 1: Negre and Robert (2013), section 4.1.1. */
#include "steps.h"

void bec_formula_kim_kim_from_affine(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    (void)C;
    PUT4(R, &P->c[0], &P->c[1], ONE, ONE);
}

void bec_formula_kim_kim_to_affine(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    (void)C;
    PUT3(R, &P->c[0], &P->c[1], ONE);
}

void bec_formula_kim_kim_scale(const bec_curve *C, bec_coords *R, const bec_coords *P,
                               const bec_fe *inverse) {
    bec_formula_lopez_dahab_scale(C, R, P, inverse);
    R->c[3] = *ONE;
}

void bec_formula_kim_kim_neg(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    bec_formula_lopez_dahab_neg(C, R, P);
    R->c[3] = P->c[3];
}

void bec_formula_kim_kim_frobenius(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    SQR(&R->c[0], &P->c[0]);
    SQR(&R->c[1], &P->c[1]);
    R->c[2] = P->c[3];
    SQR(&R->c[3], &P->c[3]);
}

static inline void doubling(const bec_curve *C, form f, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X = &P->c[0], *Y = &P->c[1], *T = &P->c[3];
    fe A, B, X1, Y1, Z1, T1, ST, t;
    SQR(A, X);
    SQR(B, Y);
    MUL(Z1, T, A);
    SQR(T1, Z1);
    SQR(ST, T);
    if (coefficient_is(F, &C->b, 1)) { /* b T1 + T1 = 0 */
        SQR(X1, A);
        ADD(X1, X1, ST);
        ADD(t, B, X1);
        ADD(t, t, Z1);
        MUL(Y1, B, t);
    } else if (f == AB_AC) {
        bec_fe_mul_ab_ac(F, t, Y1, &C->b, ST, T1);
        SQR(X1, A);
        ADD(X1, X1, t);
        ADD(t, B, X1);
        ADD(t, t, Z1);
        MUL(t, B, t);
        ADD(Y1, Y1, t);
        ADD(Y1, Y1, T1);
    } else {
        square_plus_product(F, f, X1, A, &C->b, ST);
        ADD(t, B, X1);
        ADD(t, t, Z1);
        sum_of_products(F, f, Y1, B, t, &C->b, T1);
        ADD(Y1, Y1, T1);
    }
    PUT4(R, X1, Y1, Z1, T1);
}

void bec_formula_kim_kim_double(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    doubling(C, PLAIN, R, P);
}

void bec_formula_kim_kim_double_lazy(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    doubling(C, LAZY, R, P);
}

void bec_formula_kim_kim_double_ab_ac(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    doubling(C, AB_AC, R, P);
}

void bec_formula_kim_kim_double_ab_cd(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    doubling(C, AB_CD, R, P);
}

void bec_formula_kim_kim_add(const bec_curve *C, bec_coords *R, const bec_coords *P, const bec_coords *Q) {
    const bec_field *F = C->field;
    bec_formula_lopez_dahab_add(C, R, P, Q);
    SQR(&R->c[3], &R->c[2]);
}

static inline void add_mixed(const bec_curve *C, form f, bec_coords *R, const bec_coords *P,
                             const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *X1 = &P->c[0], *Y1 = &P->c[1], *Z1 = &P->c[2], *T1 = &P->c[3];
    const bec_fe *X2 = &Q->c[0], *Y2 = &Q->c[1];
    fe A, B, C_, D, X3, Y3, Z3, T3, t, u;
    MUL(A, X2, Z1);
    ADD(A, X1, A);
    MUL(B, Y2, T1);
    ADD(B, Y1, B);
    MUL(C_, A, Z1);
    SQR(Z3, C_);
    SQR(T3, Z3);
    ADD(t, B, C_);
    SQR(u, A);
    if (f == AB_AC) {
        bec_fe_mul_ab_ac(F, D, u, C_, t, u);
        SQR(X3, B);
        ADD(X3, X3, u);
    } else {
        MUL(D, C_, t);
        square_plus_product(F, f, X3, B, C_, u);
    }
    ADD(X3, X3, D);
    MUL(t, X2, Z3);
    ADD(t, X3, t);
    ADD(u, X2, Y2);
    sum_of_products(F, f, Y3, t, D, u, T3);
    PUT4(R, X3, Y3, Z3, T3);
}

void bec_formula_kim_kim_add_mixed(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                   const bec_coords *Q) {
    add_mixed(C, PLAIN, R, P, Q);
}

void bec_formula_kim_kim_add_mixed_lazy(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                        const bec_coords *Q) {
    add_mixed(C, LAZY, R, P, Q);
}

void bec_formula_kim_kim_add_mixed_ab_ac(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                         const bec_coords *Q) {
    add_mixed(C, AB_AC, R, P, Q);
}

void bec_formula_kim_kim_add_mixed_ab_cd(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                         const bec_coords *Q) {
    add_mixed(C, AB_CD, R, P, Q);
}
