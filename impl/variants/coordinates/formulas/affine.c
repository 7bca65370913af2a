/* Affine coordinates (x, y, 1): the chord and tangent law. */
#include "steps.h"

void bec_formula_affine_neg(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *x = &P->c[0], *y = &P->c[1];
    fe y3;
    ADD(y3, x, y);
    PUT3(R, x, y3, ONE);
}

void bec_formula_affine_frobenius(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    SQR(&R->c[0], &P->c[0]);
    SQR(&R->c[1], &P->c[1]);
    R->c[2] = *ONE;
}

void bec_formula_affine_double(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *x1 = &P->c[0], *y1 = &P->c[1];
    fe lam, x3, y3, t;
    INV(t, x1);
    MUL(lam, y1, t);
    ADD(lam, x1, lam);
    SQR(x3, lam);
    ADD(x3, x3, lam);
    ADD(x3, x3, &C->a);
    square_plus_product(F, PLAIN, y3, x1, lam, x3);
    ADD(y3, y3, x3);
    PUT3(R, x3, y3, ONE);
}

void bec_formula_affine_add(const bec_curve *C, bec_coords *R, const bec_coords *P, const bec_coords *Q) {
    const bec_field *F = C->field;
    fe inverse;
    ADD(inverse, &P->c[0], &Q->c[0]);
    INV(inverse, inverse);
    bec_formula_affine_add_inverted(C, R, P, Q, inverse);
}

/* P + Q, given the inverse of x1 + x2, so that several additions can share an inversion. */
void bec_formula_affine_add_inverted(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                     const bec_coords *Q, const bec_fe *inverse) {
    const bec_field *F = C->field;
    const bec_fe *x1 = &P->c[0], *y1 = &P->c[1];
    const bec_fe *x2 = &Q->c[0], *y2 = &Q->c[1];
    fe lam, x3, y3;
    ADD(lam, y1, y2);
    MUL(lam, lam, inverse);
    SQR(x3, lam);
    ADD(x3, x3, lam);
    ADD(x3, x3, x1);
    ADD(x3, x3, x2);
    ADD(x3, x3, &C->a);
    ADD(y3, x1, x3);
    MUL(y3, lam, y3);
    ADD(y3, y3, x3);
    ADD(y3, y3, y1);
    PUT3(R, x3, y3, ONE);
}
