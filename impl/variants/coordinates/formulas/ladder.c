/* Montgomery's ladder on abscissas (X, Z), with infinity (1, 0). P is affine, and P2 - P1 is P or -P. */
#include "steps.h"

static inline void doubling(const bec_curve *C, form f, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X2 = &P->c[0], *Z2 = &P->c[1];
    fe U, V, X3, Z3;
    SQR(U, X2);
    SQR(V, Z2);
    MUL(Z3, U, V);
    SQR(V, V);
    if (coefficient_is(F, &C->b, 1)) {
        SQR(X3, U);
        ADD(X3, X3, V);
    } else {
        square_plus_product(F, f, X3, U, &C->b, V);
    }
    PUT2(R, X3, Z3);
}

void bec_formula_ladder_double(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    doubling(C, PLAIN, R, P);
}

static inline void add(const bec_curve *C, form f, bec_coords *R, const bec_coords *P1, const bec_coords *P2,
                       const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X1 = &P1->c[0], *Z1 = &P1->c[1];
    const bec_fe *X2 = &P2->c[0], *Z2 = &P2->c[1];
    const bec_fe *x = &P->c[0];
    fe A, B, X3, Z3;
    MUL(A, X1, Z2);
    MUL(B, X2, Z1);
    ADD(Z3, A, B);
    SQR(Z3, Z3);
    sum_of_products(F, f, X3, x, Z3, A, B);
    PUT2(R, X3, Z3);
}

/* R1 = P1 + P2 and R2 = 2 P2. */
static inline void step(const bec_curve *C, form f, bec_coords *R1, bec_coords *R2, const bec_coords *P1,
                        const bec_coords *P2, const bec_coords *P) {
    bec_coords sum;
    add(C, f, &sum, P1, P2, P);
    doubling(C, f, R2, P2);
    PUT2(R1, &sum.c[0], &sum.c[1]);
}

void bec_formula_ladder_step(const bec_curve *C, bec_coords *R1, bec_coords *R2, const bec_coords *P1,
                             const bec_coords *P2, const bec_coords *P) {
    step(C, PLAIN, R1, R2, P1, P2, P);
}

void bec_formula_ladder_step_lazy(const bec_curve *C, bec_coords *R1, bec_coords *R2, const bec_coords *P1,
                                  const bec_coords *P2, const bec_coords *P) {
    step(C, LAZY, R1, R2, P1, P2, P);
}

/* The same by Negre and Robert (2013), Table 7. */
static inline void step_negre_robert(const bec_curve *C, form f, bec_coords *R1, bec_coords *R2,
                                     const bec_coords *P1, const bec_coords *P2, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X1 = &P1->c[0], *Z1 = &P1->c[1];
    const bec_fe *X2 = &P2->c[0], *Z2 = &P2->c[1];
    const bec_fe *x = &P->c[0];
    fe U, XX, ZZ, X3, Z3, t;
    if (f == AB_AC) {
        bec_fe_mul_ab_ac(F, U, XX, X1, Z2, X2);
        bec_fe_mul_ab_ac(F, t, ZZ, Z1, X2, Z2);
        ADD(U, U, t);
    } else {
        sum_of_products(F, f, U, X1, Z2, X2, Z1);
        MUL(XX, X1, X2);
        MUL(ZZ, Z1, Z2);
    }
    SQR(Z3, U);
    sum_of_products(F, f, X3, x, Z3, XX, ZZ);
    doubling(C, f, R2, P2);
    PUT2(R1, X3, Z3);
}

void bec_formula_ladder_step_negre_robert_ab_ac(const bec_curve *C, bec_coords *R1, bec_coords *R2,
                                                const bec_coords *P1, const bec_coords *P2,
                                                const bec_coords *P) {
    step_negre_robert(C, AB_AC, R1, R2, P1, P2, P);
}

void bec_formula_ladder_step_negre_robert_ab_cd(const bec_curve *C, bec_coords *R1, bec_coords *R2,
                                                const bec_coords *P1, const bec_coords *P2,
                                                const bec_coords *P) {
    step_negre_robert(C, AB_CD, R1, R2, P1, P2, P);
}

/* R = P1 in affine coordinates, where P2 = P1 + P. */
void bec_formula_ladder_recover(const bec_curve *C, bec_coords *R, const bec_coords *P1, const bec_coords *P2,
                                const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X1 = &P1->c[0], *Z1 = &P1->c[1];
    const bec_fe *X2 = &P2->c[0], *Z2 = &P2->c[1];
    const bec_fe *x = &P->c[0], *y = &P->c[1];
    fe Z12, xZ2, inverse, x1, y1, t, u, v;
    MUL(Z12, Z1, Z2);
    MUL(xZ2, x, Z2);
    MUL(inverse, x, Z12);
    INV(inverse, inverse);
    MUL(x1, X1, xZ2);
    MUL(x1, x1, inverse);
    MUL(t, x, Z1);
    ADD(t, X1, t);
    ADD(u, X2, xZ2);
    SQR(v, x);
    ADD(v, v, y);
    sum_of_products(F, PLAIN, t, t, u, v, Z12);
    ADD(y1, x, x1);
    MUL(y1, y1, t);
    MUL(y1, y1, inverse);
    ADD(y1, y1, y);
    PUT3(R, x1, y1, ONE);
}
