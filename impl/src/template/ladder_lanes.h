/* The ladder on four lanes: the products of ladder_step (formulas.h), in three rounds that each fill the
 * lanes. Between steps, each coordinate of the points is in every lane.
 *
 *   lane     0              1            2            3
 *   first    A = P0 Q1      B = Q0 P1    C = P0 P1    D = c P1
 *   second   (A + B)^2                   C^2          (D + P0)^2
 *   third    x (A + B)^2    AB                        (D + P0)^4
 *
 * The backend has defined fev_mix(a, b, i, j, k, l), whose lanes are those so numbered in a and then b. */

BEC_INLINE fev lane_of(fev a, int lane) {
    return fev_mix(a, a, lane, lane, lane, lane);
}

BEC_INLINE fev sum_of(fev a, fev b) {
    fev_add(&a, &a, &b);
    return a;
}

BEC_INLINE fev product_of(fev a, fev b) {
    fev_wide product;
    if (LADDER_BY_WORDS) /* inlined on every field: the step has only two of these */
        fev_mul_by_words(&product, &a, &b);
    else
        fev_mul_wide(&product, &a, &b);
    fev_reduce(&a, &product);
    return a;
}

/* a in the lanes whose entry of `bits` is `bit`, and b in the others. */
BEC_INLINE fev choice_of(const uint32_t bits[LANES], uint32_t bit, fev a, fev b) {
    const fev difference = sum_of(a, b);
    const fev_mask zeros = fev_mask_equal(bits, 0),
                   set = fev_mask_equal((const uint32_t[]){bit, bit, bit, bit}, 1);
    fev_add_masked(&b, &difference, zeros ^ set);
    return b;
}

/* Exchanges P and Q if the bit is set, and takes a step. */
BEC_INLINE void ladder_step_in_lanes(fev P[2], fev Q[2], const fev *x, const fev *c, uint32_t bit) {
    const fev zero = sum_of(*x, *x);
    const fev X = choice_of((const uint32_t[]){1, 0, 1, 1}, bit, Q[0], P[0]);
    const fev Z = choice_of((const uint32_t[]){0, 1, 1, 1}, bit, Q[1], P[1]);
    const fev first = product_of(fev_mix(X, *c, 0, 1, 2, 7), Z), crossed = fev_mix(first, zero, 1, 0, 6, 7);
    fev second = sum_of(sum_of(first, fev_mix(zero, X, 0, 1, 2, 7)), crossed);
    fev_sqr(&second, &second);
    const fev third = product_of(fev_mix(fev_mix(*x, crossed, 0, 5, 2, 3), second, 0, 1, 2, 7),
                                 fev_mix(second, first, 0, 5, 2, 3));
    P[0] = lane_of(third, 3);
    P[1] = lane_of(second, 2);
    Q[0] = sum_of(lane_of(third, 0), lane_of(third, 1));
    Q[1] = lane_of(second, 0);
}
