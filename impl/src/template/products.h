/* Products of loose elements of the type FE(), with loose results. PRODUCT and SQUARE say whether they are
 * inlined. */

PRODUCT void FE(_mul)(FE() * c, const FE() * a, const FE() * b) {
    FE(_wide) ab;
    FE(_mul_wide)(&ab, a, b);
    FE(_reduce)(c, &ab);
}

SQUARE void FE(_sqr)(FE() * c, const FE() * a) {
    FE(_wide) square;
    FE(_sqr_wide)(&square, a);
    FE(_reduce)(c, &square);
}

PRODUCT void FE(_mul_ab_cd)(FE() * r, const FE() * a, const FE() * b, const FE() * c, const FE() * d) {
    FE(_wide) ab, cd;
    FE(_mul_wide)(&ab, a, b);
    FE(_mul_wide)(&cd, c, d);
    FE(_add_wide)(&ab, &cd);
    FE(_reduce)(r, &ab);
}

PRODUCT BEC_MAYBE_UNUSED void FE(_sqr_add_mul)(FE() * r, const FE() * a, const FE() * b, const FE() * c) {
    FE(_wide) square, bc;
    FE(_mul_wide)(&bc, b, c);
    FE(_sqr_wide)(&square, a);
    FE(_add_wide)(&bc, &square);
    FE(_reduce)(r, &bc);
}
