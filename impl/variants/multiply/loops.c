#include "loops.h"

#include <stdlib.h>

#include "halving.h"

void bec_odd_multiples_vartime(const bec_curve *C, const bec_system *S, bec_coords *table,
                               const bec_coords *P, unsigned w) {
    table[0] = *P;
    if (w == 2)
        return;
    bec_coords twice;
    bec_system_double_vartime(C, S, &twice, &table[0]);
    bec_system_add_mixed_vartime(C, S, &table[1], &twice, &table[0]);
    for (size_t i = 2; i < BEC_ODD_MULTIPLES(w); i++)
        bec_system_add_vartime(C, S, &table[i], &table[i - 1], &twice);
    bec_system_normalise_all_vartime(C, S, table, BEC_ODD_MULTIPLES(w));
}

/* Q = Q + P if the digit is positive, and Q - P if it is negative. */
static void add_signed(const bec_curve *C, const bec_system *S, bec_coords *Q, const bec_coords *P,
                       int digit) {
    bec_coords negated;
    if (digit < 0)
        bec_system_neg_affine_vartime(C, S, &negated, P);
    bec_system_add_mixed_vartime(C, S, Q, Q, digit < 0 ? &negated : P);
}

static size_t longest(const bec_term *terms, size_t count) {
    size_t length = 0;
    for (size_t j = 0; j < count; j++)
        length = terms[j].digits.count > length ? terms[j].digits.count : length;
    return length;
}

static int digit_at(const bec_term *term, size_t i) {
    return i < term->digits.count ? term->digits.digit[i] : 0;
}

static const bec_coords *entry(const bec_term *term, int digit) {
    return &term->table[term->columns ? digit : abs(digit) / 2];
}

void bec_double_and_add_vartime(const bec_curve *C, const bec_system *S, bec_coords *Q, const bec_term *terms,
                                size_t count) {
    bec_system_infinity(S, Q);
    for (size_t i = longest(terms, count); i-- > 0;) {
        bec_system_double_vartime(C, S, Q, Q);
        for (const bec_term *term = terms; term < terms + count; term++) {
            const int k = digit_at(term, i);
            if (k != 0)
                add_signed(C, S, Q, entry(term, k), k);
        }
    }
}

void bec_halve_and_add_ltr_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                   const bec_term *terms, size_t count) {
    const size_t length = longest(terms, count);
    bec_halvable Q = {.halved = false};
    bec_system_infinity(S, &Q.point);
    for (size_t i = 0; i < length; i++) {
        bec_halving_halve_vartime(C, S, &Q);
        for (const bec_term *term = terms; term < terms + count; term++) {
            const int k = digit_at(term, i);
            if (k != 0) {
                bec_halving_normalised_vartime(C, S, &Q.point, &Q);
                Q.halved = false;
                add_signed(C, S, &Q.point, entry(term, k), k);
            }
        }
    }
    bec_halving_normalised_vartime(C, S, R, &Q);
}

/* R = the sum of i Q_i over odd i, where Q_i is Q[i/2]. After Q_i = Q_i + Q_(i+2) from the top down, it is
 * Q_1 + 2(Q_3 + Q_5 + ...). */
static void knuth_sum(const bec_curve *C, const bec_system *S, bec_coords *R, bec_coords *Q, size_t count) {
    bec_coords total;
    bec_system_infinity(S, &total);
    for (size_t i = count - 1; i-- > 0;) {
        bec_system_add_vartime(C, S, &total, &total, &Q[i + 1]);
        bec_system_add_vartime(C, S, &Q[i], &Q[i], &Q[i + 1]);
    }
    bec_system_double_vartime(C, S, &total, &total);
    bec_system_add_vartime(C, S, R, &Q[0], &total);
}

void bec_halve_and_add_rtl_vartime(const bec_curve *C, const bec_system *S, bec_coords *R,
                                   const bec_digits *digits, const bec_coords *point, unsigned w) {
    bec_halvable P = {.point = *point, .halved = false};
    bec_coords Q[BEC_ODD_MULTIPLES(BEC_NAF_MAX_WIDTH)], operand;
    for (size_t i = 0; i < BEC_ODD_MULTIPLES(w); i++)
        bec_system_infinity(S, &Q[i]);
    for (size_t i = digits->count; i-- > 0;) {
        const int k = digits->digit[i];
        if (k != 0) {
            bec_halving_normalised_vartime(C, S, &operand, &P);
            add_signed(C, S, &Q[abs(k) / 2], &operand, k);
        }
        if (i > 0)
            bec_halving_halve_vartime(C, S, &P);
    }
    knuth_sum(C, S, R, Q, BEC_ODD_MULTIPLES(w));
}
