/* The point formulas of the constant-time multiplications: straight-line code over any element type.
 *
 * The includer defines ELEMENT; FORMULA(name, parameters...), which begins a function; and
 *
 *   ADD(c, a, b)   MUL(c, a, b)   SQR(c, a)   MUL_AB_CD(r, a, b, c, d): r = ab + cd
 *   SQR_ADD_MUL(r, a, b, c): r = a^2 + bc, which may overwrite a and c
 *   MUL_PAIR(c0, a0, b0, c1, a1, b1) and SQR_PAIR(c0, a0, c1, a1): two independent operations
 *
 * on pointers to elements. A point is an array of coordinates. In lambda coordinates (Oliveira et al. 2013)
 * it is {X, L, Z} with x = X/Z and x + y/x = L/Z, or {x, lambda} for Z = 1. These cannot hold the point
 * with x = 0. In the (x, s) coordinates of Pornin (2022) it is {X, S, Z} with x = X/Z and x^2 + y = S/Z^2, or
 * {Z, S} for X = 1. A result may be the same array as an argument, and may hold an argument of one element.
 */

/* R = P + Q for Q = {Z, S}, if a = 0 and b = 1: 6M + 2S. P - Q is not the point with x = 0. */
FORMULA(xs_add_mixed_a0, ELEMENT R[3], const ELEMENT P[3], const ELEMENT Q[2]) {
    ELEMENT ZZ, XX, U, V, t;
    MUL(&V, &P[0], &P[2]);
    MUL(&ZZ, &P[2], &Q[0]);
    MUL(&U, &P[1], &Q[1]);
    SQR(&XX, &P[0]);
    ADD(&V, &V, &P[1]);
    ADD(&t, &Q[0], &Q[1]);
    MUL(&V, &V, &t);
    SQR(&ZZ, &ZZ);
    ADD(&R[2], &U, &V);
    ADD(&R[0], &ZZ, &XX);
    MUL_AB_CD(&R[1], &XX, &U, &ZZ, &V);
}

/* The same for a = 1: 7M + 2S. */
FORMULA(xs_add_mixed_a1, ELEMENT R[3], const ELEMENT P[3], const ELEMENT Q[2]) {
    ELEMENT E, ZZ, XX, U, V, t;
    MUL(&V, &P[0], &P[2]);
    MUL(&ZZ, &P[2], &Q[0]);
    MUL(&U, &P[1], &Q[1]);
    SQR(&XX, &P[0]);
    MUL(&E, &V, &Q[0]);
    ADD(&V, &V, &P[1]);
    ADD(&t, &Q[0], &Q[1]);
    MUL(&V, &V, &t);
    SQR(&ZZ, &ZZ);
    ADD(&U, &U, &E);
    ADD(&V, &V, &E);
    ADD(&R[2], &U, &V);
    ADD(&R[0], &ZZ, &XX);
    MUL_AB_CD(&R[1], &XX, &U, &ZZ, &V);
}

/* R = P in lambda coordinates, for P with x != 0. */
FORMULA(xs_to_lambda, ELEMENT R[3], const ELEMENT P[3]) {
    MUL(&R[2], &P[0], &P[2]);
    SQR(&R[0], &P[0]);
    R[1] = P[1];
}

/* R = P + Q for Q = {x, lambda}: 8M + 2S. P and Q are finite, P is not Q or -Q, and P + Q has x != 0. */
FORMULA(lambda_add_mixed, ELEMENT R[3], const ELEMENT P[3], const ELEMENT Q[2]) {
    ELEMENT A, B, t, u, v;
    MUL(&A, &Q[1], &P[2]);
    MUL(&t, &Q[0], &P[2]);
    ADD(&A, &A, &P[1]);
    ADD(&B, &P[0], &t);
    SQR(&B, &B);
    MUL(&t, &t, &A);
    MUL(&u, &P[0], &A);
    MUL(&A, &A, &B);
    ADD(&v, &P[1], &P[2]);
    ADD(&B, &B, &t);
    MUL(&R[0], &t, &u);
    MUL(&R[2], &A, &P[2]);
    SQR_ADD_MUL(&R[1], &B, &A, &v);
}

/* R = P + Q: 11M + 2S. P and Q are finite, and P + Q has x != 0. For P = -Q the result has Z = 0 and X != 0,
 * and for P = Q it is all zero. */
FORMULA(lambda_add, ELEMENT R[3], const ELEMENT P[3], const ELEMENT Q[3]) {
    ELEMENT A, B, t, u, v;
    MUL_AB_CD(&A, &P[1], &Q[2], &Q[1], &P[2]);
    MUL_PAIR(&u, &P[0], &Q[2], &t, &Q[0], &P[2]);
    ADD(&B, &u, &t);
    SQR(&B, &B);
    MUL_PAIR(&t, &t, &A, &u, &u, &A);
    MUL_PAIR(&A, &A, &Q[2], &u, &t, &u);
    MUL(&A, &A, &B);
    ADD(&v, &P[1], &P[2]);
    ADD(&B, &B, &t);
    SQR(&B, &B);
    MUL_PAIR(&R[2], &A, &P[2], &v, &A, &v);
    ADD(&R[1], &B, &v);
    R[0] = u;
}

/* R = 2P: 5M + 4S. P is finite and 2P has x != 0. */
FORMULA(lambda_double, ELEMENT R[3], const ELEMENT P[3], const ELEMENT *a) {
    ELEMENT LZ, XZ, ZZ, T, t;
    MUL_PAIR(&LZ, &P[1], &P[2], &XZ, &P[0], &P[2]);
    SQR_PAIR(&T, &P[1], &ZZ, &P[2]);
    MUL(&t, a, &ZZ);
    ADD(&T, &T, &LZ);
    ADD(&T, &T, &t);
    SQR_PAIR(&R[0], &T, &XZ, &XZ);
    MUL_PAIR(&R[2], &T, &ZZ, &t, &T, &LZ);
    ADD(&t, &t, &XZ);
    ADD(&t, &t, &R[0]);
    ADD(&R[1], &t, &R[2]);
}

/* R = the point P = {x, y} with x != 0, in lambda coordinates. */
FORMULA(lambda_from_affine, ELEMENT R[3], const ELEMENT P[2]) {
    ELEMENT x = P[0], xx;
    SQR(&xx, &x);
    ADD(&R[1], &xx, &P[1]);
    R[0] = xx;
    R[2] = x;
}

/* R = {x, y} of P, given the inverse of its Z. */
FORMULA(lambda_to_affine, ELEMENT R[2], const ELEMENT P[3], const ELEMENT *inverse) {
    ELEMENT t;
    ADD(&t, &P[0], &P[1]);
    MUL_PAIR(&t, &t, inverse, &R[0], &P[0], inverse);
    MUL(&R[1], &R[0], &t);
}

/* Montgomery's step on abscissas {X, Z}, as López and Dahab (1999) give it: (P, Q) becomes (2P, P + Q), for
 * 6M + 4S in pairs. x != 0 is the abscissa of Q - P, and c^4 = b. Infinity is {X, 0} with X != 0. */
FORMULA(ladder_step, ELEMENT P[2], ELEMENT Q[2], const ELEMENT *x, const ELEMENT *c) {
    ELEMENT A, B, C, D, E;
    MUL_PAIR(&A, &P[0], &Q[1], &B, &Q[0], &P[1]);
    MUL_PAIR(&C, &P[0], &P[1], &D, c, &P[1]);
    ADD(&E, &A, &B);
    ADD(&D, &D, &P[0]);
    SQR_PAIR(&Q[1], &E, &D, &D);
    MUL_PAIR(&E, x, &Q[1], &A, &A, &B);
    SQR_PAIR(&P[1], &C, &P[0], &D);
    ADD(&Q[0], &E, &A);
}

/* R = P in lambda coordinates, from the abscissas {X, Z} of P and Q and from Q - P = D = {x, y} with x != 0.
 * The result has Z = 0 if P or Q is infinity, or if P has x = 0. */
FORMULA(ladder_recover, ELEMENT R[3], const ELEMENT P[2], const ELEMENT Q[2], const ELEMENT D[2]) {
    ELEMENT U, V, W, ZZ, X, Y, Z;
    MUL_PAIR(&U, &D[0], &P[1], &V, &D[0], &Q[1]);
    MUL_PAIR(&ZZ, &P[1], &Q[1], &Z, &V, &P[1]);
    ADD(&U, &U, &P[0]);
    ADD(&V, &V, &Q[0]);
    SQR(&W, &D[0]);
    ADD(&W, &W, &D[1]);
    MUL_AB_CD(&W, &U, &V, &W, &ZZ);
    MUL_PAIR(&X, &Z, &P[0], &Z, &Z, &P[1]);
    MUL_AB_CD(&Y, &U, &W, &D[1], &Z); /* P = (X/Z, Y/Z) */
    MUL_PAIR(&Y, &Y, &Z, &R[2], &X, &Z);
    SQR(&R[0], &X);
    ADD(&R[1], &R[0], &Y);
}

/* R = {x, y} of P + Q for affine points, given the slope of their chord, or of the tangent if P = Q. */
FORMULA(affine_from_slope, ELEMENT R[2], const ELEMENT P[2], const ELEMENT Q[2], const ELEMENT *slope,
        const ELEMENT *a) {
    ELEMENT x, t;
    SQR(&x, slope);
    ADD(&x, &x, slope);
    ADD(&x, &x, a);
    ADD(&t, &x, &Q[0]);
    ADD(&x, &t, &P[0]);
    MUL(&t, &t, slope);
    ADD(&t, &t, &x);
    ADD(&R[1], &t, &P[1]);
    R[0] = x;
}
