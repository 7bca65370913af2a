/* Aranha et al. (2012), Algorithm 2: reduction by f = z^283 + (z^7 + 1)(z^5 + 1), for degrees up to 575. */
#if POLYNOMIAL_IS(283, 12, 7, 5)

/* Steps 4 to 6 and 7 to 9: (c4, c3, c2) times z^k + 1. The high word of c4 is not needed. */
BEC_INLINE void times_binomial(v1 *c4, v1 *c3, v1 *c2, int k) {
    *c4 = v1_xor(*c4, v1_shr(v1_window(*c3, *c4, 15), 8 - k));
    *c3 = v1_xor(v1_xor(*c3, v1_shl(*c3, k)), v1_shr(v1_window(*c2, *c3, 8), 64 - k));
    *c2 = v1_xor(v1_xor(*c2, v1_shl(*c2, k)), v1_shr(v1_lows(v1_zero(), *c2), 64 - k));
}

BEC_INLINE void fe_reduce_factored(fe *c, const fe_wide *a) {
    v1 c0 = fe_vector(a, 0), c1 = fe_vector(a, 1), c2 = fe_vector(a, 2), c3 = fe_vector(a, 3),
       c4 = fe_vector(a, 4);
    const v1 t2 = c2;
    v1 t0 = v1_window(c2, c3, 8), t1 = v1_window(c3, c4, 8);
    c4 = v1_shr(c4, 27);
    c3 = v1_xor(v1_shr(c3, 27), v1_shl(t1, 37));
    c2 = v1_xor(v1_shr(c2, 27), v1_shl(t0, 37));
    times_binomial(&c4, &c3, &c2, 7);
    times_binomial(&c4, &c3, &c2, 5);
    c0 = v1_xor(c0, c2);
    c1 = v1_xor(c1, c3);
    c2 = v1_xor(t2, c4);
    t0 = v1_shr(c4, 27);
    t1 = v1_xor(t0, v1_shl(t0, 5));
    t0 = v1_xor(t1, v1_shl(t1, 7));
    *c = (fe){{v1_xor(c0, t0), c1, v1_and(c2, v1_words(TOP_MASK, 0))}};
}

#endif
