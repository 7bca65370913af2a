/* The mu_4 normal form (X0, X1, X2, X3) of a Koblitz curve: Yu and Xu (2021), where Uij = Xi Yj. */
#include "steps.h"

void bec_formula_mu4_from_affine(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *x = &P->c[0], *y = &P->c[1];
    fe X0, X1, X3;
    SQR(X0, x);
    ADD(X1, X0, y);
    ADD(X3, X1, x);
    PUT4(R, X0, X1, ONE, X3);
}

void bec_formula_mu4_to_affine(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X0 = &P->c[0], *X1 = &P->c[1], *X3 = &P->c[3];
    fe x, y;
    ADD(x, X1, X3);
    ADD(y, X0, X1);
    PUT3(R, x, y, ONE);
}

void bec_formula_mu4_scale(const bec_curve *C, bec_coords *R, const bec_coords *P, const bec_fe *inverse) {
    const bec_field *F = C->field;
    fe X0, X1, X3;
    MUL(X0, &P->c[0], inverse);
    MUL(X1, &P->c[1], inverse);
    MUL(X3, &P->c[3], inverse);
    PUT4(R, X0, X1, ONE, X3);
}

void bec_formula_mu4_neg(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const fe X1 = {P->c[1]};
    (void)C;
    PUT4(R, &P->c[0], &P->c[3], &P->c[2], X1);
}

void bec_formula_mu4_frobenius(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    for (int i = 0; i < 4; i++)
        SQR(&R->c[i], &P->c[i]);
}

void bec_formula_mu4_frobenius_affine(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    SQR(&R->c[0], &P->c[0]);
    SQR(&R->c[1], &P->c[1]);
    SQR(&R->c[3], &P->c[3]);
    R->c[2] = *ONE;
}

/* Equation 4. */
void bec_formula_mu4_mu_tau_bar(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    const bec_fe *X0 = &P->c[0], *X1 = &P->c[1], *X2 = &P->c[2], *X3 = &P->c[3];
    fe S02, S13, R1, R3, t, u;
    ADD(t, X0, X2);
    ADD(u, X1, X3);
    SQR(S02, t);
    SQR(S13, u);
    MUL(R3, t, u);
    ADD(t, X0, X1);
    ADD(u, X2, X3);
    MUL(R1, t, u);
    ADD(R1, R1, S02);
    if (!coefficient_is(F, &C->a, 1))
        ADD(R1, R1, S13);
    ADD(R3, R3, R1);
    PUT4(R, S02, R1, S13, R3);
}

/* tau(mu tau-bar P) is 2 mu P. */
void bec_formula_mu4_double(const bec_curve *C, bec_coords *R, const bec_coords *P) {
    const bec_field *F = C->field;
    bec_formula_mu4_mu_tau_bar(C, R, P);
    bec_formula_mu4_frobenius(C, R, R);
    if (!coefficient_is(F, &C->a, 1))
        bec_formula_mu4_neg(C, R, R);
}

/* Adds aH to U and V, where H = (X1 + X3)(Y1 + Y3). Their sum stays as it is. */
static inline void add_h(const bec_curve *C, bec_fe *U, bec_fe *V, const bec_coords *P, const bec_coords *Q) {
    const bec_field *F = C->field;
    fe H, t;
    if (!coefficient_is(F, &C->a, 1))
        return;
    ADD(H, &P->c[1], &P->c[3]);
    ADD(t, &Q->c[1], &Q->c[3]);
    MUL(H, H, t);
    ADD(U, U, H);
    ADD(V, V, H);
}

/* R1 = AB + CD and R3 = (A + C)(B + D) + R1, which every law has. It returns A + C and B + D too. C is NULL
 * for 1. */
static inline void odd_coordinates(const bec_field *F, bec_coords *R, bec_fe *AC, bec_fe *BD, const bec_fe *A,
                                   const bec_fe *B, const bec_fe *C_, const bec_fe *D) {
    fe R1, R3, t;
    ADD(AC, A, C_ != NULL ? C_ : ONE);
    ADD(BD, B, D);
    MUL(R1, A, B);
    if (C_ != NULL)
        MUL(t, C_, D);
    ADD(R1, R1, C_ != NULL ? t : D);
    MUL(R3, AC, BD);
    ADD(R3, R3, R1);
    R->c[1] = *R1;
    R->c[3] = *R3;
}

/* Lemmas 1 and 2. U22 is NULL for 1. It leaves U11 + aH and U33 + aH for P - Q to use. */
static inline void second_law(const bec_curve *C, bec_coords *R, bec_fe *U11, bec_fe *U33,
                              const bec_coords *P, const bec_coords *Q, const bec_fe *U22) {
    const bec_field *F = C->field;
    fe U00, even, odd;
    MUL(U00, &P->c[0], &Q->c[0]);
    MUL(U11, &P->c[1], &Q->c[1]);
    MUL(U33, &P->c[3], &Q->c[3]);
    add_h(C, U11, U33, P, Q);
    odd_coordinates(F, R, even, odd, U00, U11, U22, U33);
    SQR(&R->c[0], even);
    SQR(&R->c[2], odd);
}

void bec_formula_mu4_add(const bec_curve *C, bec_coords *R, const bec_coords *P, const bec_coords *Q) {
    const bec_field *F = C->field;
    fe U11, U22, U33;
    MUL(U22, &P->c[2], &Q->c[2]);
    second_law(C, R, U11, U33, P, Q, U22);
}

void bec_formula_mu4_add_mixed(const bec_curve *C, bec_coords *R, const bec_coords *P, const bec_coords *Q) {
    fe U11, U33;
    second_law(C, R, U11, U33, P, Q, &P->c[2]);
}

void bec_formula_mu4_add_affine(const bec_curve *C, bec_coords *R, const bec_coords *P, const bec_coords *Q) {
    fe U11, U33;
    second_law(C, R, U11, U33, P, Q, NULL);
}

void bec_formula_mu4_add_first_law(const bec_curve *C, bec_coords *R, const bec_coords *P,
                                   const bec_coords *Q) {
    const bec_field *F = C->field;
    const bec_fe *X0 = &P->c[0], *X1 = &P->c[1], *X2 = &P->c[2], *X3 = &P->c[3];
    const bec_fe *Y0 = &Q->c[0], *Y1 = &Q->c[1], *Y2 = &Q->c[2], *Y3 = &Q->c[3];
    fe U02, U20, U13, U31, even, odd;
    MUL(U02, X0, Y2);
    MUL(U20, X2, Y0);
    MUL(U13, X1, Y3);
    MUL(U31, X3, Y1);
    add_h(C, U13, U31, P, Q);
    odd_coordinates(F, R, even, odd, U02, U31, U20, U13);
    SQR(&R->c[0], odd);
    SQR(&R->c[2], even);
}

/* Equations 2 and 3. */
static void add_sub(const bec_curve *C, bec_coords *sum, bec_coords *difference, const bec_coords *P,
                    const bec_coords *Q, const bec_fe *U02, const bec_fe *U22) {
    const bec_field *F = C->field;
    const fe U20 = {Q->c[0]};
    fe U11, U33, even, odd;
    second_law(C, sum, U11, U33, P, Q, U22);
    odd_coordinates(F, difference, even, odd, U02, U33, U20, U11);
    difference->c[0] = sum->c[2];
    SQR(&difference->c[2], even);
}

void bec_formula_mu4_add_sub(const bec_curve *C, bec_coords *sum, bec_coords *difference, const bec_coords *P,
                             const bec_coords *Q) {
    const bec_field *F = C->field;
    fe U02;
    MUL(U02, &P->c[0], &Q->c[2]);
    add_sub(C, sum, difference, P, Q, U02, &Q->c[2]);
}

void bec_formula_mu4_add_sub_affine(const bec_curve *C, bec_coords *sum, bec_coords *difference,
                                    const bec_coords *P, const bec_coords *Q) {
    const fe U02 = {P->c[0]};
    add_sub(C, sum, difference, P, Q, U02, NULL);
}
